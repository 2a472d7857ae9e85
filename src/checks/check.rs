//! One run of one check.

use super::class::{CheckClass, Language};
use super::counts::Counts;
use super::scope::Scope;
use super::tool::Tool;
use crate::text::redact::Redacted;

/// A command line can hold several, and so can one task.
#[derive(Clone, Debug)]
pub(crate) struct Check {
    pub event: usize,
    /// The position of its program in the line.
    pub order: u16,
    pub command: CheckCommand,
    /// Its program as typed, without `cd`, redirections and filters. Not yet redacted.
    pub text: Box<str>,
    pub result: CheckResult,
    /// All that its program ran has passed.
    pub has_passed_whole: bool,
    /// It rewrites files to mend their style.
    pub fixes: bool,
    pub counts: Option<Counts>,
    /// The tests that failed or, if it passed, those that it lists. Not yet redacted.
    pub tests: Box<[Box<str>]>,
    /// The same for files and packages, as the tool printed them.
    pub files: Box<[Box<str>]>,
    /// Given if it failed or misfired.
    pub cause: Option<Redacted>,
}

/// A check, apart from how it was typed.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) struct CheckCommand {
    pub class: CheckClass,
    /// `None` if neither the command nor its output tells.
    pub tool: Option<&'static Tool>,
    pub language: Option<Language>,
    pub route: Route,
    pub scope: Scope,
}

/// What started a check.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Route {
    /// The tool's own command.
    Direct,
    /// A task or a script, by its name.
    Task(Box<str>),
    /// The hooks of `git commit` or `git push`, by that verb.
    Hook(Box<str>),
    /// A job of the CI, by its name.
    Ci(Box<str>),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum CheckResult {
    Passed,
    Failed,
    /// It found no test, or skipped them all.
    Empty,
    /// It checked nothing, because of a wrong folder, option or name, or a missing program.
    Misfired,
    /// Its exit code was lost, and its output does not tell.
    Unknown,
}

impl Route {
    /// Whether the check's own command starts it again.
    pub(crate) fn is_typed(&self) -> bool {
        matches!(self, Self::Direct | Self::Task(_))
    }
}

impl CheckResult {
    /// Public, and never changed.
    pub(crate) fn name(self) -> &'static str {
        match self {
            Self::Passed => "passed",
            Self::Failed => "failed",
            Self::Empty | Self::Misfired | Self::Unknown => "unknown",
        }
    }

    pub(crate) fn is_failure(self) -> bool {
        self == Self::Failed
    }
}

impl Check {
    pub(super) fn new(
        event: usize,
        order: usize,
        command: CheckCommand,
        text: &str,
        result: CheckResult,
    ) -> Self {
        Self {
            event,
            order: order as u16,
            command,
            text: text.into(),
            result,
            has_passed_whole: false,
            fixes: false,
            counts: None,
            tests: Box::default(),
            files: Box::default(),
            cause: None,
        }
    }

    /// The same check, which has passed at another place without saying more.
    pub(crate) fn passed_again(&self, event: usize, order: u16) -> Self {
        let check =
            Self::new(event, order.into(), self.command.clone(), &self.text, CheckResult::Passed);
        Self { has_passed_whole: true, ..check }
    }

    /// The names of what failed: its tests, or else its files.
    pub(crate) fn faults(&self) -> &[Box<str>] {
        match self.result {
            CheckResult::Failed if self.tests.is_empty() => &self.files,
            CheckResult::Failed => &self.tests,
            _ => &[],
        }
    }

    /// False if the output counts more failed tests than it names, as when it was cut.
    pub(crate) fn names_all_faults(&self) -> bool {
        self.counts
            .is_none_or(|counts| counts.failed as usize <= self.tests.len().max(self.files.len()))
    }
}
