//! The work ends on a failing check, or with code edits that no check followed.
//!
//! Example: `npm test` fails, a lint passes, and the agent stops.

use crate::error::Result;
use crate::facts::{Facts, code_edits_after};
use crate::findings::wording::{COMMAND_LENGTH, QUOTE_LENGTH};
use crate::findings::{FindingKind, Found};
use crate::session::Session;
use crate::text::group_by;
use crate::text::redact::{Redacted, redacted};
use crate::text::sentence::{code, sentence};
use crate::text::words::count;

pub(super) const KIND: FindingKind =
    FindingKind { name: "unverified-finish", title: "Unverified finish", is_alarming: true, find };

fn find(session: &Session, facts: &Facts) -> Result<Vec<Found>> {
    let check = facts.deciding_check();
    let unchecked = code_edits_after(session, &facts.edits, check.map(|check| check.event))?;
    let edits = describe_edits(session, &unchecked);
    let mut evidence: Vec<usize> = unchecked.iter().map(|(event, _)| *event).collect();
    let Some(check) = check else {
        let summary = edits.map(|edits| sentence!("No test or build was run after {}", edits));
        return Ok(summary.map(|summary| Found { summary, evidence }).into_iter().collect());
    };
    evidence.insert(0, check.event);
    let command =
        code(session.quote_subject(&session.call_text(check.event)?.subject, COMMAND_LENGTH));
    let summary = match (check.cause.as_ref().map(|cause| cause.one_line(QUOTE_LENGTH)), edits) {
        (None, None) => return Ok(Vec::new()),
        (None, Some(edits)) => sentence!("{} came after the last check, {}", edits, command),
        (Some(cause), None) => {
            sentence!("The work ends on a failing check, {}: {}", command, cause)
        }
        (Some(cause), Some(edits)) => {
            sentence!("{} came after the last check, {}, which failed: {}", edits, command, cause)
        }
    };
    Ok(vec![Found { summary, evidence }])
}

fn describe_edits(session: &Session, edits: &[(usize, String)]) -> Option<Redacted> {
    let number = count(edits.len(), "code edit");
    match &group_by(edits, |(_, path)| path)[..] {
        [] => None,
        [only] => {
            Some(redacted!("{} to {}", number, session.quote_subject(&only[0].1, QUOTE_LENGTH)))
        }
        files => Some(redacted!("{} to {} files", number, files.len())),
    }
}

#[cfg(test)]
mod tests {
    use crate::findings::testing::*;

    #[test]
    fn work_is_unverified_after_a_failing_check_or_a_later_code_edit() {
        let passed = Log::new().edit("a.ts", "a", "b").bash("npm test", "ok");
        assert_eq!(found(&passed), []);
        assert_eq!(found(&passed.clone().edit("README.md", "a", "b")), []);
        assert_eq!(
            found(&passed.clone().edit("a.ts", "c", "d")),
            [("unverified-finish", vec![5, 7])]
        );
        let failed = passed.failing("npm test", BOOM).agent("All tests pass.");
        assert_eq!(found(&failed), [("unverified-finish", vec![7])]);
        assert!(summary(&failed).contains(BOOM));
        let by_user =
            json!({"role": "bashExecution", "command": "npm test", "output": "ok", "exitCode": 0});
        assert_eq!(found(&failed.message(by_user)), []);
    }

    #[test]
    fn a_summary_leaves_out_the_sessions_own_folder() {
        let log =
            Log::new().failing("cd /project && npm test /project/a.ts /old/project/b.ts", BOOM);
        assert!(summary(&log).contains("`npm test a.ts /old/project/b.ts`"), "{}", summary(&log));
        let long = Log::new().failing(&format!("cd {} && npm test", "deep/".repeat(20)), BOOM);
        assert!(summary(&long).contains("`… npm test`"), "{}", summary(&long));
    }

    #[test]
    fn a_passing_lint_does_not_hide_failed_tests() {
        let log =
            Log::new().edit("a.ts", "a", "b").failing("npm test", BOOM).bash("npx eslint .", "");
        assert_eq!(found(&log), [("unverified-finish", vec![5])]);
        assert!(summary(&log).starts_with("The work ends on a failing check, `npm test`"));
    }

    #[test]
    fn three_spellings_of_a_path_are_one_file() {
        let paths = ["a.js", "./a.js", "/project/a.js"];
        let log = times(3, |log, n| log.edit(paths[n], "old", &n.to_string()));
        assert_eq!(summary(&log), "No test or build was run after 3 code edits to a.js");
    }
}
