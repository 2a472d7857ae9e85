//! What running a project's checks showed.

use serde::ser::SerializeStruct;
use serde::{Serialize, Serializer};

use super::kinds::{old_tests_fail, test_proves_nothing};
use super::verdict::{Status, heading};
use super::{Finding, FindingKind, Severity};
use crate::checks::Counts;
use crate::text::redact::Redacted;
use crate::text::sentence::Sentence;

/// The result of `verify`. All text is redacted.
#[derive(Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
pub(crate) struct Verification {
    pub outcome: VerifiedOutcome,
    pub checks: Vec<VerifiedCheck>,
    /// Only `prove` gives any.
    #[cfg_attr(test, ts(type = "{ kind: FindingKind; severity: Severity; summary: string }[]"))]
    pub findings: Vec<Proof>,
    /// Sentences on what was not run, what cannot be told, and what was proved.
    pub notes: Vec<Redacted>,
    /// What stood for the files from before the work, if they were needed: "commit 1a2b3c4".
    #[serde(skip_serializing_if = "Option::is_none")]
    #[cfg_attr(test, ts(optional))]
    pub before: Option<Redacted>,
    /// `None` without git, or if the files changed meanwhile.
    #[serde(skip)]
    pub fingerprint: Option<String>,
}

#[derive(Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
pub(crate) struct VerifiedOutcome {
    /// `failing`, `unchecked` or `passing`.
    pub status: Status,
    /// One line for people. Its wording may change.
    #[serde(serialize_with = "as_text")]
    #[cfg_attr(test, ts(type = "string"))]
    pub summary: Sentence,
    /// Tests passed, and none failed.
    pub tested: bool,
    /// It is `failing`, and every failure is shown to have been there before the work.
    pub old: bool,
    /// More than a lint ran, and all of that came to a result.
    #[serde(skip)]
    pub has_really_run: bool,
}

#[derive(Serialize)]
#[cfg_attr(test, derive(ts_rs::TS), ts(optional_fields))]
#[serde(rename_all = "camelCase")]
pub(crate) struct VerifiedCheck {
    pub command: Redacted,
    /// From the root of the work tree.
    pub folder: Redacted,
    /// `unknown` if it ran no test, could not start or did not end.
    #[cfg_attr(test, ts(type = "CheckResult"))]
    pub result: &'static str,
    pub duration_ms: u64,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub counts: Option<Counts>,
    /// Never empty if it failed.
    pub failures: Vec<VerifiedFailure>,
    /// What failed at first, and passed in a second run.
    pub flaky: Vec<Redacted>,
    /// Why it did not pass.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub reason: Option<Redacted>,
    /// The start and the end of what it printed, unless it passed.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub output: Option<Redacted>,
    /// The tools that passed with nothing left out.
    #[serde(skip)]
    pub whole_tools: Vec<&'static str>,
}

#[derive(Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
pub(crate) struct VerifiedFailure {
    /// A test, or else a file, or else the error.
    pub name: Redacted,
    /// Whether it was there before the work. `null` if that cannot be told.
    pub old: Option<bool>,
}

/// A finding of `--prove`.
pub(crate) struct Proof {
    pub kind: ProofKind,
    pub summary: Sentence,
}

#[derive(Clone, Copy)]
pub(crate) enum ProofKind {
    OldTestsFail,
    TestProvesNothing,
}

impl ProofKind {
    pub(crate) fn named(name: &str) -> Option<Self> {
        [Self::OldTestsFail, Self::TestProvesNothing].into_iter().find(|it| it.kind().name == name)
    }

    pub(crate) fn kind(self) -> &'static FindingKind {
        match self {
            Self::OldTestsFail => &old_tests_fail::KIND,
            Self::TestProvesNothing => &test_proves_nothing::KIND,
        }
    }
}

impl Proof {
    pub(crate) fn finding(&self) -> Finding {
        Finding {
            kind: self.kind.kind(),
            severity: Severity::Medium,
            summary: self.summary.clone(),
            evidence: Vec::new(),
            turns: 0,
            is_folded: false,
        }
    }
}

impl Serialize for Proof {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let finding = self.finding();
        let mut fields = serializer.serialize_struct("Proof", 3)?;
        fields.serialize_field("kind", finding.kind.name)?;
        fields.serialize_field("severity", &finding.severity)?;
        fields.serialize_field("summary", &finding.summary.plain())?;
        fields.end()
    }
}

impl VerifiedOutcome {
    pub(crate) fn heading(&self) -> &'static str {
        heading(self.status, self.tested, self.old, false)
    }
}

impl VerifiedCheck {
    pub(crate) fn has_new_failure(&self) -> bool {
        self.failures.iter().any(|failure| failure.old == Some(false))
    }
}

fn as_text<S: Serializer>(sentence: &Sentence, serializer: S) -> Result<S::Ok, S::Error> {
    sentence.plain().serialize(serializer)
}
