//! What happened in a session, found by code alone.

pub mod failure;
