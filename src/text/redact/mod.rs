//! Removes terminal escapes and secrets from text.
