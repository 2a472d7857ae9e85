//! What a command is, and what its output says. docs/failure-rules.md says what counts.

mod check;
mod check_result;
mod command;
mod diagnosis;
mod fingerprint;
mod hits;
mod program;
mod rank;
mod rule;
mod scope;
mod split;
mod table;
#[cfg(test)]
mod tests;

pub(crate) use check_result::{CheckResult, check_results};
pub(crate) use command::CommandLine;
pub(crate) use diagnosis::{Diagnosis, Reading, Run, error_lines};
pub(crate) use fingerprint::fingerprint;
pub(crate) use rule::Category;
pub(crate) use scope::CheckCommand;
