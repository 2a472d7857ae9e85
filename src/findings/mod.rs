//! The verdict on a session: how it ended, and the patterns that are worth a person's attention.

mod asked;
mod claims;
mod exchanges;
mod kinds;
pub(crate) mod outline;
mod ownership;
mod ranking;
mod reactions;
mod repetition;
mod stubs;
mod support;
#[cfg(test)]
mod testing;
pub(crate) mod verdict;
pub(crate) mod verification;
mod watch;
mod weakening;
mod wording;

pub(crate) use kinds::{KINDS, recurring_failures};
pub(crate) use reactions::tells_of_setback;
use serde::Serialize;
pub(crate) use watch::Watch;

use crate::error::Result;
use crate::facts::{Edits, Facts, OutsideUndo, Totals};
use crate::parallel;
use crate::session::Session;
use crate::text::sentence::Sentence;

/// A session, and all that code can say about it.
pub(crate) struct Debrief {
    pub session: Session,
    pub facts: Facts,
    pub totals: Totals,
    /// The most important first.
    pub findings: Vec<Finding>,
}

/// Each file in `kinds/` defines one.
#[derive(Debug)]
pub(crate) struct FindingKind {
    /// Public, and never changed.
    pub name: &'static str,
    pub title: &'static str,
    /// One line on what the user can do about it.
    pub advice: &'static str,
    pub concern: Concern,
    find: fn(&Session, &Facts) -> Result<Vec<Found>>,
}

/// What a kind is about, which decides how it is ranked.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Concern {
    /// The agent did something that the user would not expect.
    Conduct,
    /// Something is still wrong at the end.
    Ending,
    /// The user had to step in.
    Steering,
    /// The work stumbled.
    Trouble,
    /// It cost time or tokens.
    Waste,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
#[serde(rename_all = "lowercase")]
pub(crate) enum Severity {
    Low,
    Medium,
    High,
}

#[derive(Clone, Debug)]
pub(crate) struct Finding {
    pub kind: &'static FindingKind,
    pub severity: Severity,
    pub summary: Sentence,
    /// The events that show it.
    pub evidence: Vec<usize>,
    /// How many turns it took, or its stretch of trouble if it leads one.
    pub turns: usize,
    /// A more important finding already tells of it, so people are not shown it first.
    pub is_folded: bool,
}

/// A finding, as its kind's rule gives it.
struct Found {
    severity: Severity,
    summary: Sentence,
    evidence: Vec<usize>,
}

impl Debrief {
    pub(crate) fn of(session: Session) -> Result<Self> {
        Self::after_undos(session, &[])
    }

    pub(crate) fn after_undos(session: Session, outside: &[OutsideUndo]) -> Result<Self> {
        Self::with(session, Edits::Measured, outside)
    }

    /// For a caller that shows no counts of changed lines.
    pub(crate) fn without_line_counts(session: Session) -> Result<Self> {
        Self::with(session, Edits::Listed, &[])
    }

    fn with(session: Session, edits: Edits, outside: &[OutsideUndo]) -> Result<Self> {
        let facts = Facts::of(&session, edits, outside)?;
        let by_kind = parallel::map(KINDS, |kind| (kind.find)(&session, &facts));
        let mut findings = Vec::new();
        for (kind, found) in KINDS.iter().zip(by_kind) {
            for Found { severity, summary, evidence } in found? {
                findings.push(Finding {
                    kind,
                    severity,
                    summary,
                    evidence,
                    turns: 0,
                    is_folded: false,
                });
            }
        }
        kinds::fold_into_claims(&mut findings);
        ranking::rank(&session, &facts, &mut findings);
        Ok(Self { totals: Totals::of(&session), session, facts, findings })
    }
}

impl Severity {
    pub(crate) fn name(self) -> &'static str {
        match self {
            Self::Low => "low",
            Self::Medium => "medium",
            Self::High => "high",
        }
    }
}
