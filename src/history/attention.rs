//! Whether a task needs its user, how badly, and why.

use crate::findings::verdict::{Status, Verdict};
use crate::findings::{Concern, Finding, Severity};
use crate::text::sentence::{Sentence, sentence};

/// The worst first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Urgency {
    /// A high finding, such as lost work or a false claim.
    Alarm,
    Failing,
    Stopped,
    /// A medium finding on what the agent did, or left undone.
    Conduct,
    Unchecked,
    /// The work broke nothing, but mending this may have been the task.
    OldFailure,
}

#[derive(Clone, Debug)]
pub(crate) struct Attention {
    pub urgency: Urgency,
    pub reason: Sentence,
}

impl Attention {
    /// The first `copied` events of the last attempt are another session's, which answers for them.
    pub(crate) fn of(verdict: &Verdict, copied: usize) -> Option<Self> {
        let is_own = |(attempt, finding): &&(usize, &Finding)| {
            attempt + 1 < verdict.attempts.len() || finding.evidence.iter().any(|&at| at >= copied)
        };
        let findings = verdict.findings.iter().filter(is_own);
        let of_findings = findings.filter_map(|(_, finding)| Self::of_finding(finding));
        Self::of_outcome(verdict).into_iter().chain(of_findings).min_by_key(|it| it.urgency)
    }

    /// For a session that ends in the middle of a run, and is no longer written to.
    pub(super) fn of_silence() -> Self {
        let reason = "The session ends in the middle of a run, with no last word from the agent.";
        Self { urgency: Urgency::Stopped, reason: reason.into() }
    }

    fn of_outcome(verdict: &Verdict) -> Option<Self> {
        let urgency = match verdict.outcome.status {
            Status::Failing if verdict.outcome.old => Urgency::OldFailure,
            Status::Failing => Urgency::Failing,
            Status::Stopped => Urgency::Stopped,
            Status::Unchecked => Urgency::Unchecked,
            Status::Passing | Status::Unchanged => return None,
        };
        Some(Self { urgency, reason: verdict.outcome.summary.clone() })
    }

    fn of_finding(finding: &Finding) -> Option<Self> {
        let urgency = match (finding.kind.concern, finding.severity) {
            (Concern::Conduct, Severity::High) => Urgency::Alarm,
            (Concern::Ending, Severity::High) => Urgency::Failing,
            (Concern::Conduct, Severity::Medium) => Urgency::Conduct,
            _ => return None,
        };
        let reason = sentence!("{}: {}", finding.kind.title, finding.summary.clone());
        Some(Self { urgency, reason })
    }
}
