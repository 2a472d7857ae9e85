//! What the library tells of one session: its analysis and its transcript.

use serde::Serialize;

use crate::error::Result;
use crate::facts::{Facts, Totals};
use crate::findings::{self, Debrief};
use crate::session::{Damage, Ref, Session};
use crate::text::budget::Budget;
use crate::text::estimate::Estimator;
use crate::text::redact::{Redacted, redact};

pub(crate) const DEFAULT_TRANSCRIPT_TOKENS: u64 = 40_000;

/// What code can say about one branch of a session. All text is redacted.
#[derive(Debug, Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
#[serde(rename_all = "camelCase")]
pub(crate) struct Analysis {
    pub session: SessionInfo,
    pub totals: Totals,
    /// The cost of all branches: what Pi's `/session` shows.
    pub file_cost: f64,
    pub failures: Vec<Failure>,
    pub findings: Vec<Finding>,
    pub damage: Vec<Damage>,
}

#[derive(Debug, Serialize)]
#[cfg_attr(test, derive(ts_rs::TS), ts(optional_fields))]
#[serde(rename_all = "camelCase")]
pub(crate) struct SessionInfo {
    #[serde(skip_serializing_if = "Option::is_none")]
    pub id: Option<Redacted>,
    /// Absolute.
    pub path: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub cwd: Option<Redacted>,
    pub format_version: u32,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub parent_session: Option<Redacted>,
}

/// A tool result where something really went wrong.
#[derive(Debug, Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
#[serde(rename_all = "camelCase")]
pub(crate) struct Failure {
    /// The entry's id, or `L<line>` in format 1.
    #[serde(rename = "ref")]
    pub reference: Ref,
    /// 1-based.
    pub line: u32,
    pub tool: Redacted,
    /// True if the tool reported success, as it does when a pipe loses the exit code.
    pub hidden: bool,
    /// The line of the output that says why.
    pub cause: Redacted,
}

/// A pattern in the session that is worth attention.
#[derive(Debug, Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
pub(crate) struct Finding {
    /// The list of kinds is open: a later version may add to it.
    #[cfg_attr(test, ts(type = "FindingKind"))]
    pub kind: &'static str,
    /// One line for people. Its wording may change.
    pub summary: Redacted,
    pub evidence: Vec<Location>,
}

/// One entry of a session.
#[derive(Debug, Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
pub(crate) struct Location {
    /// The entry's id, or `L<line>` where it has none.
    #[serde(rename = "ref")]
    pub reference: Ref,
    /// 1-based.
    pub line: u32,
}

/// A session as a model is shown it.
#[derive(Debug, Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
#[serde(rename_all = "camelCase")]
pub(crate) struct Transcript {
    pub text: Redacted,
    pub estimated_tokens: i64,
    /// True if anything was left out or shortened.
    pub truncated: bool,
}

impl SessionInfo {
    pub(crate) fn of(session: &Session) -> Self {
        let clean = |text: &Option<String>| text.as_deref().map(redact);
        Self {
            id: clean(&session.header.id),
            path: session.name.clone(),
            cwd: clean(&session.header.cwd),
            format_version: session.header.format_version,
            parent_session: clean(&session.header.parent_session),
        }
    }
}

impl Finding {
    fn of(session: &Session, finding: &findings::Finding) -> Self {
        let evidence = finding.evidence.iter().map(|&event| Location::of(session, event)).collect();
        Self { kind: finding.kind.name, summary: finding.summary.plain(), evidence }
    }
}

impl Location {
    fn of(session: &Session, event: usize) -> Self {
        Self {
            reference: session.events[event].reference.clone(),
            line: session.events[event].line,
        }
    }
}

pub(crate) fn analysis(debrief: Debrief) -> Analysis {
    let Debrief { session, facts, totals, findings } = debrief;
    let mut failures = Vec::new();
    for failure in facts.failures {
        let Location { reference, line } = Location::of(&session, failure.event);
        let (tool, hidden, cause) = (failure.tool, failure.hidden, failure.cause);
        failures.push(Failure { reference, line, tool, hidden, cause });
    }
    Analysis {
        session: SessionInfo::of(&session),
        totals,
        file_cost: session.file_cost,
        failures,
        findings: findings.iter().map(|finding| Finding::of(&session, finding)).collect(),
        damage: session.damage,
    }
}

pub(crate) fn transcript(session: &Session, max_tokens: u64) -> Result<Transcript> {
    let events = 0..session.events.len();
    let facts = Facts::of(session)?;
    let written = crate::transcript::transcript(
        session,
        &facts,
        events,
        Budget::tokens(Estimator::ByteClass, max_tokens),
    )?;
    Ok(Transcript {
        estimated_tokens: Estimator::ByteClass.tokens(&written.text) as i64,
        text: written.text,
        truncated: written.truncated,
    })
}
