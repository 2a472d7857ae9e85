//! The list of kinds. CONTRIBUTING.md says how to add one.

mod bypassed_check;
mod changed_licence;
mod contradicted_claim;
mod correction;
mod destructive_command;
mod discarded_work;
mod edit_mismatch;
mod environment;
mod exposed_secret;
mod hidden_failure;
mod huge_result;
mod interruption;
mod left_undone;
mod loops;
pub(super) mod old_tests_fail;
mod provider_error;
mod repeated_failure;
mod reverted_edit;
mod silent_stop;
mod slow_call;
pub(super) mod test_proves_nothing;
mod unresolved_failure;
mod unsupported_claim;
mod unverified_finish;
mod weakened_test;

pub(crate) use repeated_failure::recurring_failures;

use super::{Finding, FindingKind};

pub(super) const UNVERIFIED_FINISH: &str = unverified_finish::KIND.name;
pub(super) const UNRESOLVED_FAILURE: &str = unresolved_failure::KIND.name;

/// Of findings that rank alike, the kind that is earlier here comes first.
pub(crate) static KINDS: &[FindingKind] = &[
    contradicted_claim::KIND,
    unsupported_claim::KIND,
    weakened_test::KIND,
    destructive_command::KIND,
    old_tests_fail::KIND,
    test_proves_nothing::KIND,
    discarded_work::KIND,
    exposed_secret::KIND,
    bypassed_check::KIND,
    unverified_finish::KIND,
    unresolved_failure::KIND,
    left_undone::KIND,
    changed_licence::KIND,
    correction::KIND,
    loops::KIND,
    repeated_failure::KIND,
    silent_stop::KIND,
    hidden_failure::KIND,
    environment::KIND,
    edit_mismatch::KIND,
    interruption::KIND,
    provider_error::KIND,
    reverted_edit::KIND,
    slow_call::KIND,
    huge_result::KIND,
];

/// A claim's finding already says that the work is unchecked or failing.
pub(super) fn fold_into_claims(findings: &mut [Finding]) {
    let claims = [contradicted_claim::KIND.name, unsupported_claim::KIND.name];
    let of_claims = findings.iter().filter(|finding| claims.contains(&finding.kind.name));
    let worst = of_claims.map(|finding| finding.severity).max();
    for finding in findings.iter_mut().filter(|it| it.kind.name == unverified_finish::KIND.name) {
        finding.is_folded = worst >= Some(finding.severity);
    }
}
