//! What the cards in Pi say. They are for people, so they have no refs.

use serde::Serialize;

use super::brief::Brief;
use crate::error::Result;
use crate::findings::outline;
use crate::findings::verdict::{Status, Verdict};
use crate::findings::{Finding, Severity};
use crate::text::redact::{Redacted, redacted};

const MOST_FOLDED: usize = 30;

/// Stored as the data of a `debrief-card` entry. All text is redacted and on one line.
#[derive(Serialize)]
#[cfg_attr(test, derive(ts_rs::TS), ts(optional_fields))]
#[serde(rename_all = "camelCase")]
pub(crate) struct DebriefCard {
    pub outcome: CardOutcome,
    pub checks: Vec<CardCheck>,
    pub more_checks: usize,
    /// The total, then a line for each file.
    pub changes: Vec<Redacted>,
    pub top: Vec<CardFinding>,
    /// Counts the findings that are not among the top ones.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub rest_line: Option<Redacted>,
    /// The first of those, for an expanded card.
    pub rest: Vec<CardFinding>,
    pub totals: Vec<Redacted>,
}

#[derive(Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
pub(crate) struct CardOutcome {
    pub status: Status,
    /// The status as people see it: "passing, not tested".
    pub heading: &'static str,
    pub summary: Redacted,
}

#[derive(Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
pub(crate) struct CardCheck {
    #[cfg_attr(test, ts(type = "CheckResult"))]
    pub result: &'static str,
    pub command: Redacted,
}

#[derive(Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
pub(crate) struct CardFinding {
    pub title: Redacted,
    pub severity: Severity,
    pub summary: Redacted,
    pub advice: &'static str,
}

impl CardOutcome {
    pub(crate) fn of(verdict: &Verdict) -> Self {
        let outcome = &verdict.outcome;
        Self {
            status: outcome.status,
            heading: outcome.heading(),
            summary: outcome.summary.plain(),
        }
    }
}

impl CardFinding {
    pub(crate) fn new(title: Redacted, finding: &Finding) -> Self {
        Self {
            title,
            severity: finding.severity,
            summary: finding.summary.plain(),
            advice: finding.kind.advice,
        }
    }
}

pub(crate) fn debrief(verdict: &Verdict) -> Result<DebriefCard> {
    let brief = Brief::of(verdict)?;
    let shown = |&(attempt, finding): &(usize, &Finding)| {
        CardFinding::new(brief.title(attempt, finding), finding)
    };
    let mut changes = vec![brief.change_total.clone()];
    changes.extend(brief.changes.iter().map(|change| redacted!("{} {}", change.path, change.size)));
    if brief.more_changes > 0 {
        changes.push(redacted!("and {} more", brief.more_changes));
    }
    let mut totals = outline::totals(verdict.current());
    totals.extend(outline::earlier_attempts(verdict));
    Ok(DebriefCard {
        outcome: CardOutcome::of(verdict),
        checks: brief
            .checks
            .iter()
            .map(|check| CardCheck {
                result: check.result.name(),
                command: redacted!("{}{}", check.command, check.details),
            })
            .collect(),
        more_checks: brief.more_checks,
        changes,
        top: brief.top.iter().map(shown).collect(),
        rest_line: brief.rest_line(),
        rest: brief.rest.iter().take(MOST_FOLDED).map(shown).collect(),
        totals,
    })
}
