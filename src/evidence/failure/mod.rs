//! Decides whether a tool result is a failure, and why.
