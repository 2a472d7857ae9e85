//! What the files on disk add to a verdict: the result of `verify`, or that they have changed.

use super::{LastRun, Status, Verdict};
use crate::findings::Finding;
use crate::findings::kinds::UNVERIFIED_FINISH;
use crate::session::paths;
use crate::text::redact::Redacted;
use crate::text::sentence::{Sentence, code, sentence};

pub(crate) enum OnDisk {
    /// The files are those that `verify` ran the checks on.
    Verified(Verified),
    ChangedSinceVerified,
    /// With one of the files, and how many there are.
    ChangedSinceChecked(Redacted, usize),
}

pub(crate) struct Verified {
    pub status: Status,
    pub tested: bool,
    pub old: bool,
    pub summary: Sentence,
    pub passes: Vec<Pass>,
    pub findings: Vec<Finding>,
}

/// A command that passed.
pub(crate) struct Pass {
    pub command: String,
    /// From the session's folder.
    pub folder: String,
    pub whole_tools: Vec<String>,
}

impl<'a> Verdict<'a> {
    pub(crate) fn add(&mut self, on_disk: &'a OnDisk) {
        let news = match on_disk {
            OnDisk::Verified(verified) => return self.add_verified(verified),
            OnDisk::ChangedSinceVerified => {
                "The files have changed since they were verified".into()
            }
            OnDisk::ChangedSinceChecked(path, 1) => {
                sentence!("{} has changed since the last check", code(path))
            }
            OnDisk::ChangedSinceChecked(path, files) => {
                sentence!("{} and {} more have changed since the last check", code(path), files - 1)
            }
        };
        self.outcome.summary.push(sentence!(". {}", news));
    }

    fn add_verified(&mut self, verified: &'a Verified) {
        let attempt = self.attempts.len() - 1;
        self.findings.extend(verified.findings.iter().map(|finding| (attempt, finding)));
        self.findings.sort_by_key(|(_, finding)| finding.rank());
        // A pass of other checks does not mend one that failed in the session, nor finish the work.
        let is_open = |run: &LastRun| {
            run.check.result.is_failure() && !verified.passes.iter().any(|pass| pass.clears(run))
        };
        let decides = match (verified.status, self.outcome.status) {
            (Status::Failing, _) => true,
            (Status::Passing, Status::Stopped) => false,
            (Status::Passing, Status::Failing) => !self.checks.iter().any(is_open),
            (status, _) => status == Status::Passing,
        };
        let outcome = &mut self.outcome;
        if !decides {
            return outcome
                .summary
                .push(sentence!(". Verified since: {}", verified.summary.clone()));
        }
        if verified.status == Status::Passing {
            self.findings.retain(|(_, finding)| finding.kind.name != UNVERIFIED_FINISH);
        }
        let tests_passed = outcome.status == Status::Passing && outcome.tested;
        outcome.tested = verified.tested || verified.status == Status::Passing && tests_passed;
        (outcome.status, outcome.old, outcome.verified) = (verified.status, verified.old, true);
        outcome.summary = verified.summary.clone();
        outcome.evidence.clear();
    }
}

impl Pass {
    fn clears(&self, run: &LastRun) -> bool {
        let (command, scope) = (&run.check.command, &run.check.command.scope);
        let is_same = self.command == *run.check.text && self.folder == scope.folder;
        let has_tool =
            command.tool.is_some_and(|tool| self.whole_tools.iter().any(|it| it == tool.name));
        is_same
            || has_tool && scope.extras.is_empty() && paths::is_within(&scope.folder, &self.folder)
    }
}
