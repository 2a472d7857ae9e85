//! Plain text: measuring, cutting, packing and redacting.

pub mod redact;
