//! The page of a session, together with the attempts that resets abandoned before it.

use askama::Template;
use jiff::Timestamp;

use super::chart::compact;
use super::course::{Course, MAX_ROWS, Place};
use super::findings::{self, Group};
use super::markdown::{self, Rendered};
use super::timeline::Timeline;
use super::transcript::{self, Limits, Row};
use super::{Figure, NAME_LENGTH, moment, name, render};
use crate::error::Result;
use crate::evidence::title::title;
use crate::evidence::totals::Totals;
use crate::evidence::{Evidence, outline, quote};
use crate::reflect::citations;
use crate::reflect::task::StoredReset;
use crate::text::words::{count, dollars, duration, grouped};

const DAMAGE_SHOWN: usize = 5;
/// The browser lays out a long transcript a sheet at a time, as each comes into view.
const ROWS_PER_SHEET: usize = 50;
const LONG_TRANSCRIPT: usize = 400;

/// A review's report. Nothing in it needs to be redacted yet.
#[derive(Default)]
pub struct Report {
    pub markdown: String,
    pub model: Option<String>,
    pub completed_at: Option<Timestamp>,
}

#[derive(Template)]
#[template(path = "session.html", config = "src/report/html/askama.toml")]
struct Page<'a> {
    title: &'a str,
    context: Vec<String>,
    figures: Vec<Figure>,
    notices: Vec<String>,
    timeline: Timeline<'a>,
    findings: Vec<Group<'a>>,
    report: Option<Rendered>,
    byline: String,
    rows: &'a [Row],
    last_gap: usize,
    limits: Limits,
    /// Each attempt's file and totals.
    attempts: Vec<(String, String)>,
}

/// `attempts` are oldest first.
pub fn page(attempts: &[&Evidence], report: Option<&Report>) -> Result<String> {
    page_within(attempts, report, MAX_ROWS)
}

pub(super) fn page_within(attempts: &[&Evidence], report: Option<&Report>, max_rows: usize) -> Result<String> {
    let cited = report.iter().flat_map(|report| citations::mentions(&report.markdown)).map(|(_, reference)| reference);
    let course = Course::new(attempts, &cited.collect::<Vec<_>>(), max_rows);
    let limits = Limits::for_rows(course.count(Place::Row));
    let (rows, last_gap) = transcript::rows(&course, limits)?;
    let title =
        attempts.first().map(|evidence| title(&evidence.session, 0)).transpose()?.filter(|title| !title.is_empty());
    let described = |evidence: &&Evidence| (name(&evidence.session.name), outline::totals(evidence)[..2].join(", "));
    render(&Page {
        title: title.as_deref().unwrap_or("A session with no request"),
        context: context(&course),
        figures: figures(&course),
        notices: notices(&course)?,
        timeline: Timeline::of(&course, &rows),
        findings: findings::groups(&course),
        report: report.map(|report| markdown::report(&report.markdown, &course)).transpose()?,
        byline: report.map(byline).unwrap_or_default(),
        rows: &rows,
        last_gap,
        limits,
        attempts: attempts.iter().map(described).collect(),
    })
}

fn context(course: &Course) -> Vec<String> {
    let project = course.attempts.last().and_then(|evidence| evidence.session.header.cwd.as_deref()).map(name);
    let start = course.started_at.and_then(|at| Timestamp::from_millisecond(at).ok()).map(moment);
    let attempts = (course.attempts.len() > 1).then(|| count(course.attempts.len(), "attempt"));
    [project, start, attempts].into_iter().flatten().collect()
}

fn figures(course: &Course) -> Vec<Figure> {
    let sum = |of: fn(&Totals) -> f64| course.attempts.iter().fold(0.0, |sum, evidence| sum + of(&evidence.totals));
    let tokens = sum(|Totals { tokens, .. }| (tokens.input + tokens.cache_read + tokens.cache_write) as f64);
    let peak = course.steps.iter().filter_map(|step| step.context()).max().unwrap_or(0);
    let failures = || course.attempts.iter().flat_map(|evidence| &evidence.verdicts.failures);
    let (failed, hidden) = (failures().count(), failures().filter(|failed| failed.hidden).count());
    let changes = course.steps.iter().flat_map(|step| step.event.calls()).filter(|call| !call.changes.is_empty());
    vec![
        Figure::new(
            "Duration",
            duration(sum(|totals| totals.duration_ms as f64) as i64),
            count(sum(|totals| totals.user_messages.into()) as usize, "user message"),
        ),
        Figure::new(
            "Cost",
            dollars(sum(|totals| totals.cost)),
            format!("{} in, {} out", compact(tokens), compact(sum(|totals| totals.tokens.output as f64))),
        ),
        Figure::new(
            "Peak context",
            compact(peak as f64),
            count(sum(|totals| totals.compactions.into()) as usize, "compaction"),
        ),
        Figure::new(
            "Tool calls",
            grouped(sum(|totals| totals.tool_calls.into()) as u64),
            count(changes.count(), "edit"),
        ),
        Figure {
            is_alarming: failed > 0,
            ..Figure::new("Failures", grouped(failed as u64), format!("{} reported as success", grouped(hidden as u64)))
        },
    ]
}

/// What a reader must know is missing.
fn notices(course: &Course) -> Result<Vec<String>> {
    let mut notices = Vec::new();
    if let Some(first) = course.attempts.first()
        && StoredReset::that_started(&first.session)?.is_some()
    {
        notices.push("This began with a reset. The attempt before it could not be read, and is not shown.".to_owned());
    }
    for session in course.attempts.iter().map(|evidence| &evidence.session).filter(|s| !s.damage.is_empty()) {
        let shown = session.damage.iter().take(DAMAGE_SHOWN);
        let mut lines: Vec<String> = shown.map(|at| format!("line {} ({})", at.line, at.kind.describe())).collect();
        let more = session.damage.len() - lines.len();
        lines.extend((more > 0).then(|| format!("and {more} more")));
        notices.push(format!("{} is damaged at {}.", name(&session.name), lines.join(", ")));
    }
    let left_out = course.count(Place::LeftOut);
    if left_out > 0 {
        notices.push(format!(
            "The transcript shows {} entries, and marks where {} more were left out. The figures count them all.",
            grouped(course.count(Place::Row) as u64),
            grouped(left_out as u64),
        ));
    }
    Ok(notices)
}

fn byline(report: &Report) -> String {
    let model = report.model.as_deref().map_or("a model".to_owned(), |model| quote(model, NAME_LENGTH));
    let date = report.completed_at.map(|time| format!(" on {}", moment(time))).unwrap_or_default();
    format!("Written by {model}{date}.")
}
