//! Plain text: measuring, cutting, packing and redacting.

pub mod budget;
pub mod estimate;
pub mod excerpt;
pub mod fence;
pub mod pack;
pub mod redact;
pub mod words;

use std::hash::{BuildHasher, Hash};

/// Stands in for a value in comparisons. It may differ between builds, so it is never stored.
pub fn digest(value: impl Hash) -> u64 {
    foldhash::quality::FixedState::default().hash_one(value)
}
