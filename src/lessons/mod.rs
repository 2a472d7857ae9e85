//! What the reports learned: read from their Markdown, made safe, grouped, and placed in an instructions file.

mod blocks;
pub mod clean;
pub mod group;
mod index;
pub mod instructions;
mod list;
mod meaning;
mod report;
mod section;
#[cfg(test)]
mod tests;

pub use report::{Report, Unusable, lessons_in, read_report};
