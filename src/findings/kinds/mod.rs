//! The list of kinds. CONTRIBUTING.md says how to add one.

mod edit_mismatch;
mod environment;
mod hidden_failure;
mod interruption;
mod loops;
mod provider_error;
mod repeated_failure;
mod reverted_edit;
mod unverified_finish;

pub(crate) use repeated_failure::recurring_failures;

use super::FindingKind;

/// In the order in which they are shown.
pub(crate) static KINDS: &[FindingKind] = &[
    unverified_finish::KIND,
    loops::KIND,
    repeated_failure::KIND,
    hidden_failure::KIND,
    environment::KIND,
    edit_mismatch::KIND,
    reverted_edit::KIND,
    interruption::KIND,
    provider_error::KIND,
];
