//! The use cases. Each loads, lets the pure layers decide, and stores.

pub mod adoption;
pub mod analysis;
pub mod checkpoint;
pub mod lessons;
pub mod load;
pub mod lookup;
pub mod page;
pub mod reset_facts;
pub mod review;
pub mod scan;
pub mod standalone;
mod task;
pub mod threads;

use jiff::Timestamp;

/// As JavaScript's `toISOString` writes it.
fn iso(time: Timestamp) -> String {
    format!("{time:.3}")
}
