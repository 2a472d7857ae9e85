//! What the library tells of one session: its analysis and its transcript.

use napi_derive::napi;
use serde::Serialize;

use crate::error::Result;
use crate::evidence::findings::Finding;
use crate::evidence::totals::Totals;
use crate::evidence::verdicts::{Failed, Verdicts};
use crate::evidence::{self, Evidence};
use crate::session::{Damage, Session};
use crate::text::budget::Budget;
use crate::text::estimate::Estimator;
use crate::text::redact::redact;

pub const DEFAULT_TRANSCRIPT_TOKENS: u64 = 40_000;

/// What code can say about one branch of a session. All text is redacted.
#[napi(object, object_from_js = false, object_to_js = false)]
#[derive(Debug, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Analysis {
    pub session: SessionInfo,
    pub totals: Totals,
    /// The cost of all branches: what Pi's `/session` shows.
    pub file_cost: f64,
    pub failures: Vec<Failure>,
    pub findings: Vec<Finding>,
    pub damage: Vec<Damage>,
}

#[napi(object, object_from_js = false, object_to_js = false)]
#[derive(Debug, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct SessionInfo {
    #[serde(skip_serializing_if = "Option::is_none")]
    pub id: Option<String>,
    /// Absolute.
    pub path: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub cwd: Option<String>,
    pub format_version: u32,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub parent_session: Option<String>,
}

/// A tool result where something really went wrong.
#[napi(object, object_from_js = false, object_to_js = false)]
#[derive(Debug, Serialize)]
pub struct Failure {
    /// The entry's id, or `L<line>` in format 1.
    #[napi(js_name = "ref")]
    #[serde(rename = "ref")]
    pub reference: String,
    /// 1-based.
    pub line: u32,
    pub tool: String,
    /// True if the tool reported success, as it does when a pipe loses the exit code.
    pub hidden: bool,
    /// The line of the output that says why.
    pub cause: String,
}

/// A session as a model is shown it.
#[napi(object, object_from_js = false)]
#[derive(Debug)]
pub struct Transcript {
    pub text: String,
    pub estimated_tokens: i64,
    /// True if anything was left out or shortened.
    pub truncated: bool,
}

impl SessionInfo {
    pub fn of(session: &Session) -> Self {
        let clean = |text: &Option<String>| text.as_deref().map(|text| redact(text).into_string());
        Self {
            id: clean(&session.header.id),
            path: session.name.clone(),
            cwd: clean(&session.header.cwd),
            format_version: session.header.format_version,
            parent_session: clean(&session.header.parent_session),
        }
    }
}

pub fn analysis(evidence: Evidence) -> Analysis {
    let Evidence { session, verdicts, totals, findings } = evidence;
    let failure = |Failed { event, tool, hidden, cause, .. }| {
        let event = &session.events[event];
        Failure { reference: event.reference.to_string(), line: event.line, tool, hidden, cause }
    };
    let failures = verdicts.failures.into_iter().map(failure).collect();
    Analysis {
        session: SessionInfo::of(&session),
        totals,
        file_cost: session.file_cost,
        failures,
        findings,
        damage: session.damage,
    }
}

pub fn transcript(session: &Session, max_tokens: u64) -> Result<Transcript> {
    let events = 0..session.events.len();
    let verdicts = Verdicts::of(session, events.clone())?;
    let written =
        evidence::transcript::transcript(session, &verdicts, events, Budget::tokens(Estimator::ByteClass, max_tokens))?;
    Ok(Transcript {
        estimated_tokens: Estimator::ByteClass.tokens(&written.text) as i64,
        text: written.text,
        truncated: written.truncated,
    })
}
