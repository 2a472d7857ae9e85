//! A call failed but its tool reported success, so the agent may not have noticed.
//!
//! Example: `tsc | head` prints a type error and exits with 0.

use crate::error::Result;
use crate::facts::{Facts, Failure};
use crate::findings::wording::{cause, failed_call, for_each_fingerprint};
use crate::findings::{Concern, FindingKind, Found};
use crate::session::Session;
use crate::text::sentence::sentence;

pub(super) const KIND: FindingKind = FindingKind {
    name: "hidden-failure",
    title: "Hidden failures",
    advice: "Tell the agent to run checks without a pipe, or with `set -o pipefail`.",
    concern: Concern::Trouble,
    find,
};

fn find(session: &Session, facts: &Facts) -> Result<Vec<Found>> {
    let describe = |failure: &Failure| {
        sentence!(
            "{} failed but reported success: {}",
            failed_call(session, failure),
            cause(failure)
        )
    };
    Ok(for_each_fingerprint(session, facts, |failure| failure.hidden, describe))
}

#[cfg(test)]
mod tests {
    use crate::findings::testing::*;

    #[test]
    fn a_lost_exit_code_is_a_hidden_failure_but_printed_source_is_not() {
        let error = "src/a.ts(3,1): error TS2304: Cannot find name 'x'.";
        assert_eq!(
            found(&Log::new().bash("node gen.js | head", error))[0],
            ("hidden-failure", vec![3])
        );
        assert_eq!(found(&Log::new().bash("cat old-errors.md", error)), []);
    }
}
