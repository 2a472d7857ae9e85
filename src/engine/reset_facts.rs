//! What the reset card sets beside a handoff: the outcome, the last check, the changed files and
//! the cost.

use std::path::Path;

use serde::Serialize;

use crate::error::Result;
use crate::findings::verdict::{FileChange, Verdict};
use crate::findings::{Debrief, recurring_failures};
use crate::report::card::CardOutcome;
use crate::session::SUBJECT_LENGTH;
use crate::store::workspace;
use crate::text::mentioned_paths::mentioned_paths;
use crate::text::redact::{Redacted, quote};

/// All text is redacted and on one line.
#[derive(Serialize)]
#[cfg_attr(test, derive(ts_rs::TS), ts(optional_fields))]
#[serde(rename_all = "camelCase")]
pub(crate) struct ResetFacts {
    pub outcome: CardOutcome,
    /// Relative to the session's folder, where they are inside it.
    pub changed_files: Vec<Redacted>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub last_check: Option<LastCheck>,
    pub missing_paths: Vec<Redacted>,
    pub cost: f64,
    /// The fingerprints that the attempt kept hitting.
    pub recurring_failures: Vec<String>,
}

#[derive(Serialize)]
#[cfg_attr(test, derive(ts_rs::TS), ts(optional_fields))]
#[serde(rename_all = "camelCase")]
pub(crate) struct LastCheck {
    pub command: Redacted,
    #[cfg_attr(test, ts(type = "CheckResult"))]
    pub result: &'static str,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub cause: Option<Redacted>,
    /// How many code edits came after it.
    pub edits_after: u32,
}

pub(crate) fn reset_facts(
    verdict: &Verdict,
    handoff: &str,
    workspace: &Path,
) -> Result<ResetFacts> {
    let Debrief { session, facts, totals, .. } = verdict.current();
    let missing = workspace::missing(&mentioned_paths(handoff), workspace);
    let recurring = recurring_failures(session, facts);
    Ok(ResetFacts {
        outcome: CardOutcome::of(verdict),
        changed_files: verdict.changes.iter().map(FileChange::shown_path).collect(),
        last_check: last_check(verdict),
        missing_paths: missing.into_iter().map(|path| quote(path, SUBJECT_LENGTH)).collect(),
        cost: totals.cost,
        recurring_failures: recurring
            .iter()
            .map(|(group, _)| group[0].fingerprint.clone())
            .collect(),
    })
}

/// The newest check that is still failing, or else the newest of all.
fn last_check(verdict: &Verdict) -> Option<LastCheck> {
    let failing = verdict.checks.iter().rfind(|run| run.check.result.is_failure());
    let run = failing.or(verdict.checks.last())?;
    Some(LastCheck {
        command: verdict.command_of(run, SUBJECT_LENGTH),
        result: run.check.result.name(),
        cause: run.check.cause.clone(),
        edits_after: run.edits_after as u32,
    })
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::testing::Log;

    const ERROR: &str = "src/a.ts(3,1): error TS2304: Cannot find name 'port'.";

    fn facts(log: &Log) -> ResetFacts {
        reset_facts(&Verdict::of(vec![&log.debrief()]).unwrap(), "", Path::new("/project")).unwrap()
    }

    #[test]
    fn each_changed_file_is_named_once_however_it_was_spelt() {
        let paths = ["src/a.ts", "./src/a.ts", "/project/src/a.ts", "/elsewhere/b.ts"];
        let log = paths.iter().fold(Log::new(), |log, path| log.edit(path, "old", "new"));
        assert_eq!(facts(&log).changed_files, ["src/a.ts", "/elsewhere/b.ts"]);
    }

    #[test]
    fn the_last_check_is_the_newest_and_counts_the_code_edits_after_it() {
        let log = Log::new()
            .bash("npm test", "ok")
            .edit("a.ts", "1", "2")
            .failing("npm run build", ERROR);
        let check =
            facts(&log.edit("a.ts", "2", "3").edit("README.md", "a", "b").bash("ls", "a.ts"))
                .last_check
                .unwrap();
        assert_eq!(
            (&*check.command, check.result, check.edits_after),
            ("npm run build", "failed", 1)
        );
        assert_eq!(check.cause.as_deref(), Some(ERROR));
    }

    #[test]
    fn failed_tests_stay_the_last_check_when_a_lint_passes() {
        let log = Log::new().failing("npm test", "FAIL a.test.js > adds").bash("npm run lint", "");
        let check = facts(&log).last_check.unwrap();
        assert_eq!((&*check.command, check.result), ("npm test", "failed"));
    }

    #[test]
    fn only_a_failure_of_three_turns_is_passed_to_the_child() {
        let twice = Log::new().failing("tsc", ERROR).failing("tsc", ERROR);
        assert_eq!(facts(&twice).recurring_failures.len(), 0);
        assert_eq!(facts(&twice.failing("tsc", ERROR)).recurring_failures.len(), 1);
    }
}
