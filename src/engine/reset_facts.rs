//! The record that the reset card sets beside a handoff.

use std::path::Path;

use napi_derive::napi;

use crate::error::Result;
use crate::evidence::mentioned_paths::mentioned_paths;
use crate::evidence::totals::Totals;
use crate::evidence::verdicts::{SUBJECT_LENGTH, Verdicts, group_by};
use crate::evidence::{changes, findings, quote};
use crate::session::Session;
use crate::store::workspace;

/// All text is redacted and on one line.
#[napi(object, object_from_js = false)]
pub struct ResetFacts {
    /// Relative to the workspace, where they are inside it.
    pub changed_files: Vec<String>,
    pub last_check: Option<LastCheck>,
    pub missing_paths: Vec<String>,
    pub cost: f64,
    /// The fingerprints that the attempt kept hitting.
    pub recurring_failures: Vec<String>,
}

#[napi(object, object_from_js = false)]
pub struct LastCheck {
    pub command: String,
    pub passed: bool,
    pub cause: Option<String>,
    /// How many code edits came after it.
    pub edits_after: u32,
}

pub fn reset_facts(session: &Session, handoff: &str, workspace: &Path) -> Result<ResetFacts> {
    let verdicts = Verdicts::of(session, 0..session.events.len())?;
    let changes::Ending { last_check, unchecked_edits } = changes::ending(session, &verdicts)?;
    let shown = |path: &String| {
        let path = Path::new(path.strip_prefix("./").unwrap_or(path));
        quote(&path.strip_prefix(workspace).unwrap_or(path).to_string_lossy(), SUBJECT_LENGTH)
    };
    let spellings = group_by(changes::changed_files(session)?.iter().map(shown), String::clone);
    let groups = verdicts.by_fingerprint();
    Ok(ResetFacts {
        changed_files: spellings.into_iter().filter_map(|mut same| same.pop()).collect(),
        last_check: last_check.map(|check| LastCheck {
            command: check.command,
            passed: check.cause.is_none(),
            cause: check.cause,
            edits_after: unchecked_edits.len() as u32,
        }),
        missing_paths: workspace::missing(&mentioned_paths(handoff), workspace)
            .iter()
            .map(|path| quote(path, SUBJECT_LENGTH))
            .collect(),
        cost: Totals::of(session).cost,
        recurring_failures: findings::recurring(session, &groups)
            .iter()
            .map(|(group, _)| group[0].fingerprint.clone())
            .collect(),
    })
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::testing::{Log, read};

    const ERROR: &str = "src/a.ts(3,1): error TS2304: Cannot find name 'port'.";

    fn facts(log: &Log) -> ResetFacts {
        reset_facts(&read(log.text()).unwrap(), "", Path::new("/project")).unwrap()
    }

    #[test]
    fn each_changed_file_is_named_once_however_it_was_spelt() {
        let paths = ["src/a.ts", "./src/a.ts", "/project/src/a.ts", "/elsewhere/b.ts"];
        let log = paths.iter().fold(Log::new(), |log, path| log.edit(path, "old", "new"));
        assert_eq!(facts(&log).changed_files, ["src/a.ts", "/elsewhere/b.ts"]);
    }

    #[test]
    fn the_last_check_is_the_newest_and_counts_the_code_edits_after_it() {
        let log = Log::new().bash("npm test", "ok").edit("a.ts", "1", "2").failing("npm run build", ERROR);
        let check =
            facts(&log.edit("a.ts", "2", "3").edit("README.md", "a", "b").bash("ls", "a.ts")).last_check.unwrap();
        assert_eq!((&*check.command, check.passed, check.edits_after), ("npm run build", false, 1));
        assert_eq!(check.cause.as_deref(), Some(ERROR));
    }

    #[test]
    fn only_a_failure_of_three_turns_is_passed_to_the_child() {
        let twice = Log::new().failing("tsc", ERROR).failing("tsc", ERROR);
        assert_eq!(facts(&twice).recurring_failures.len(), 0);
        assert_eq!(facts(&twice.failing("tsc", ERROR)).recurring_failures.len(), 1);
    }
}
