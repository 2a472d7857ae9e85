//! The patterns in a session that are worth a person's attention.

mod kinds;
pub(crate) mod outline;
mod repetition;
#[cfg(test)]
mod testing;
mod watch;
mod wording;

pub(crate) use kinds::{KINDS, recurring_failures};
pub(crate) use watch::Watch;

use crate::error::Result;
use crate::facts::{Facts, Totals};
use crate::session::Session;
use crate::text::sentence::Sentence;

/// A session, and all that code can say about it.
pub(crate) struct Debrief {
    pub session: Session,
    pub facts: Facts,
    pub totals: Totals,
    pub findings: Vec<Finding>,
}

/// Each file in `kinds/` defines one.
#[derive(Debug)]
pub(crate) struct FindingKind {
    /// Public, and never changed.
    pub name: &'static str,
    pub title: &'static str,
    /// False where the agent is not at fault.
    pub is_alarming: bool,
    find: fn(&Session, &Facts) -> Result<Vec<Found>>,
}

#[derive(Clone, Debug)]
pub(crate) struct Finding {
    pub kind: &'static FindingKind,
    pub summary: Sentence,
    /// The events that show it.
    pub evidence: Vec<usize>,
}

/// A finding, as its kind's rule gives it.
struct Found {
    summary: Sentence,
    evidence: Vec<usize>,
}

impl Debrief {
    pub(crate) fn of(session: Session) -> Result<Self> {
        let facts = Facts::of(&session)?;
        let mut findings = Vec::new();
        for kind in KINDS {
            for Found { summary, evidence } in (kind.find)(&session, &facts)? {
                findings.push(Finding { kind, summary, evidence });
            }
        }
        Ok(Self { totals: Totals::of(&session), session, facts, findings })
    }
}
