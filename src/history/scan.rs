//! Many sessions at a glance: a row for each, and the failures that they share.

use std::cmp::Reverse;

use jiff::Timestamp;
use serde::{Serialize, Serializer};

use crate::error::Result;
use crate::facts::{Failure, title};
use crate::findings::Debrief;
use crate::findings::verdict::{Status, Verdict};
use crate::session::{Agent, Event, Ref, Usage};
use crate::text::group_by;
use crate::text::redact::{Redacted, redact, redacted};
use crate::text::words::{compact, dollars};

/// What a folder of sessions holds. History that a fork copied counts once, in the session that had
/// it first.
#[derive(Debug, Default, Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
#[serde(rename_all = "camelCase")]
pub(crate) struct Scan {
    /// Oldest first.
    pub sessions: Vec<SessionRow>,
    /// The most frequent first.
    pub recurring: Vec<RecurringFailure>,
    pub unreadable: Vec<UnreadableFile>,
}

/// One session, along the branch that ends at its last entry.
#[derive(Clone, Debug, Default, Serialize)]
#[cfg_attr(test, derive(ts_rs::TS), ts(optional_fields))]
#[serde(rename_all = "camelCase")]
pub(crate) struct SessionRow {
    pub agent: Agent,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub id: Option<Redacted>,
    /// Absolute.
    pub path: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub cwd: Option<Redacted>,
    /// The start of the first thing that the user wrote, before the reset if one began the session.
    /// It may be empty.
    pub title: Redacted,
    /// ISO 8601, in UTC.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub started_at: Option<Moment>,
    /// From the first entry to the last, pauses included.
    pub duration_ms: i64,
    /// In US dollars. 0 unless `costKnown`.
    pub cost: f64,
    pub cost_known: bool,
    /// In and out, cached ones included.
    pub tokens: u64,
    pub tool_calls: u32,
    pub failures: u32,
    pub findings: u32,
    /// How often this session was left by a reset.
    pub resets: u32,
    /// As `analyze` gives it.
    pub outcome: Status,
    /// The summary of the most important finding.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub top: Option<Redacted>,
}

/// One error that occurs in two or more sessions.
#[derive(Clone, Debug, Serialize)]
#[cfg_attr(test, derive(ts_rs::TS), ts(optional_fields))]
#[serde(rename_all = "camelCase")]
pub(crate) struct RecurringFailure {
    /// What its occurrences have in common. It may change between versions.
    pub fingerprint: String,
    /// Of the example.
    pub tool: Redacted,
    /// Of the example: the line of the output that says why.
    pub cause: Redacted,
    /// How often it occurred, in all.
    pub count: u32,
    /// In how many sessions.
    pub sessions: u32,
    /// ISO 8601, in UTC.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub first_at: Option<Moment>,
    /// ISO 8601, in UTC.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub last_at: Option<Moment>,
    /// The latest occurrence.
    pub example: Occurrence,
}

/// One entry of one session.
#[derive(Clone, Debug, Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
#[serde(rename_all = "camelCase")]
pub(crate) struct Occurrence {
    /// The `path` of one of the scan's sessions.
    pub path: String,
    /// The entry's id, or `L<line>` in format 1.
    #[serde(rename = "ref")]
    pub reference: Ref,
    /// 1-based.
    pub line: u32,
    /// The file that holds the line, if that is a sub-agent's or one that the session continues.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[cfg_attr(test, ts(optional))]
    pub file: Option<String>,
}

/// A file or folder that the scan had to pass over.
#[derive(Clone, Debug, Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
#[serde(rename_all = "camelCase")]
pub(crate) struct UnreadableFile {
    pub path: String,
    /// The code that `analyze` would reject with.
    pub code: String,
    pub message: Redacted,
}

/// Unix time in milliseconds. In JSON it is written as JavaScript's `toISOString` writes it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
#[cfg_attr(test, derive(ts_rs::TS), ts(type = "string"))]
pub(crate) struct Moment(pub i64);

impl Moment {
    pub(crate) fn timestamp(self) -> Timestamp {
        Timestamp::from_millisecond(self.0).unwrap_or_default()
    }
}

impl Serialize for Moment {
    fn serialize<S: Serializer>(&self, serializer: S) -> std::result::Result<S::Ok, S::Error> {
        serializer.collect_str(&format_args!("{:.3}", self.timestamp()))
    }
}

/// All that a scan keeps of one session.
pub(crate) struct Summary {
    pub row: SessionRow,
    /// One for each fingerprint.
    failures: Vec<RecurringFailure>,
}

impl Summary {
    /// The first `copied` events are another session's, and are not counted.
    pub(crate) fn of(verdict: &Verdict, copied: usize, resets: u32) -> Result<Self> {
        let Debrief { session, facts, findings, .. } = verdict.current();
        let own = &session.events[copied..];
        let times = || own.iter().filter_map(|event| event.at);
        let failed: Vec<&Failure> =
            facts.failures.iter().filter(|failed| failed.event >= copied).collect();
        let row = SessionRow {
            agent: session.agent(),
            cost_known: session.cost_known,
            tokens: own.iter().filter_map(|event| event.usage.as_deref()).map(Usage::tokens).sum(),
            id: session.header.id.as_deref().map(redact),
            path: session.name.clone(),
            cwd: session.header.cwd.as_deref().map(redact),
            title: title(session, copied)?,
            started_at: times().min().or(session.header.at).map(Moment),
            duration_ms: times().max().zip(times().min()).map_or(0, |(last, first)| last - first),
            cost: own
                .iter()
                .filter_map(|event| event.usage.as_deref())
                .fold(0.0, |sum, usage| sum + usage.cost),
            tool_calls: own.iter().map(|event| event.calls().len() as u32).sum(),
            failures: failed.len() as u32,
            findings: findings
                .iter()
                .filter(|found| found.evidence.iter().any(|&at| at >= copied))
                .count() as u32,
            resets,
            outcome: verdict.outcome.status,
            top: verdict.findings.first().map(|(_, finding)| finding.summary.plain()),
        };
        let occurrence = |failed: &Failure| {
            let Event { reference, line, at, .. } = &session.events[failed.event];
            RecurringFailure {
                fingerprint: failed.fingerprint.clone(),
                tool: failed.tool.clone(),
                cause: failed.cause.clone(),
                count: 1,
                sessions: 1,
                first_at: at.map(Moment),
                last_at: at.map(Moment),
                example: Occurrence {
                    path: session.name.clone(),
                    reference: reference.clone(),
                    line: *line,
                    file: session.other_file_of(failed.event).map(str::to_owned),
                },
            }
        };
        let mut failures = merged(failed.into_iter().map(occurrence));
        for failure in &mut failures {
            failure.sessions = 1;
        }
        Ok(Self { row, failures })
    }
}

/// "$1.50", with the tokens of the sessions that record no cost: "$1.50 and 2.1M tokens".
pub(crate) fn spent<'a>(rows: impl IntoIterator<Item = &'a SessionRow>) -> Redacted {
    let (priced, unpriced): (Vec<_>, Vec<_>) = rows.into_iter().partition(|row| row.cost_known);
    let cost = dollars(priced.iter().fold(0.0, |sum, row| sum + row.cost));
    let tokens =
        redacted!("{} tokens", compact(unpriced.iter().map(|row| row.tokens).sum::<u64>() as f64));
    match (priced.is_empty(), unpriced.is_empty()) {
        (_, true) => cost,
        (true, false) => tokens,
        (false, false) => redacted!("{} and {}", cost, tokens),
    }
}

impl Scan {
    /// The result does not depend on the order of the arguments.
    pub(crate) fn of(mut summaries: Vec<Summary>, mut unreadable: Vec<UnreadableFile>) -> Self {
        summaries.sort_by_cached_key(|summary| (summary.row.started_at, summary.row.path.clone()));
        unreadable.sort_by(|left, right| left.path.cmp(&right.path));
        let (sessions, failures): (Vec<_>, Vec<_>) =
            summaries.into_iter().map(|summary| (summary.row, summary.failures)).unzip();
        let mut recurring = merged(failures.into_iter().flatten());
        recurring.retain(|failure| failure.sessions > 1);
        recurring
            .sort_by_key(|failure| Reverse((failure.count, failure.sessions, failure.last_at)));
        Self { sessions, recurring, unreadable }
    }
}

/// One for each fingerprint, with the latest as its example.
fn merged(failures: impl IntoIterator<Item = RecurringFailure>) -> Vec<RecurringFailure> {
    let merge = |left: RecurringFailure, right: RecurringFailure| RecurringFailure {
        count: left.count + right.count,
        sessions: left.sessions + right.sessions,
        first_at: left.first_at.into_iter().chain(right.first_at).min(),
        ..if left.last_at > right.last_at { left } else { right }
    };
    let groups = group_by(failures, |failure| failure.fingerprint.clone());
    groups.into_iter().filter_map(|group| group.into_iter().reduce(merge)).collect()
}
