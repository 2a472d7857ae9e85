//! What the reports learned: read from their Markdown, made safe, grouped, and placed in an
//! instructions file.

mod blocks;
pub(crate) mod clean;
pub(crate) mod group;
pub(crate) mod instructions;
mod list;
mod meaning;
mod report;
mod section;
#[cfg(test)]
mod tests;
mod vocabulary;

#[cfg(test)]
use report::Unusable;
pub(crate) use report::{Report, lessons_in, read_report};
