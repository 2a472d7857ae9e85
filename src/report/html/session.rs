//! The page of a session, together with the attempts that resets abandoned before it.

use askama::Template;
use jiff::Timestamp;

use super::assets::Assets;
use super::blocks::Block;
use super::changes::{ChangedFile, Changes};
use super::course::{Course, MAX_ROWS, Showing};
use super::diff::Sort;
use super::findings::Findings;
use super::markdown::{self, Rendered};
use super::timeline::Timeline;
use super::transcript::{self, Limits, Row};
use super::{Figure, NAME_LENGTH, moment, name, render};
use crate::error::Result;
use crate::facts::{Totals, title};
use crate::findings::verdict::{Place, Verdict};
use crate::findings::{Debrief, outline};
use crate::records::Unreadable;
use crate::records::reset::StoredReset;
use crate::reflect::citations;
use crate::report::brief::Brief;
use crate::text::redact::{Redacted, redacted};
use crate::text::words::{compact, count, dollars, duration, grouped};

const ASSETS: Assets = Assets {
    styles: &[
        include_str!("styles/verdict.css"),
        include_str!("styles/report.css"),
        include_str!("styles/transcript.css"),
        include_str!("styles/reply.css"),
        include_str!("styles/diff.css"),
    ],
    scripts: &[include_str!("scripts/transcript.js")],
};
const DAMAGE_SHOWN: usize = 5;
const OPEN_FILES: usize = 6;
const MOST_FILES: usize = 2000;
const OPEN_LINKS: usize = 4;
/// The browser lays out a long transcript a sheet at a time, as each comes into view.
const ROWS_PER_SHEET: usize = 50;
const LONG_TRANSCRIPT: usize = 400;

#[derive(Default)]
pub(crate) struct Report {
    pub markdown: Redacted,
    pub model: Option<Redacted>,
    pub completed_at: Option<Timestamp>,
}

/// The reviews of a session.
#[derive(Default)]
pub(crate) struct Reports {
    /// The newest that completed.
    pub newest: Option<Report>,
    /// Why one was passed over, if one was.
    pub unreadable: Option<Unreadable>,
}

#[derive(Template)]
#[template(path = "session.html", config = "src/report/html/askama.toml")]
struct Page<'a> {
    title: Redacted,
    context: Vec<Redacted>,
    figures: Vec<Figure>,
    notices: Vec<Redacted>,
    timeline: Timeline<'a>,
    brief: &'a Brief<'a>,
    course: &'a Course<'a>,
    findings: Findings<'a>,
    changes: &'a Changes,
    failures: usize,
    report: Option<Rendered>,
    byline: Redacted,
    rows: &'a [Row],
    last_gap: usize,
    limits: Limits,
    /// Each attempt's file and totals.
    attempts: Vec<(Redacted, Redacted)>,
}

impl Page<'_> {
    fn anchor(&self, place: &Place) -> Option<Redacted> {
        self.course.anchor_at(place.attempt, place.event)
    }

    /// Those that are open, and those in the fold.
    fn listed_files(&self) -> (&[ChangedFile], &[ChangedFile]) {
        let files = &self.changes.files[..self.changes.files.len().min(MOST_FILES)];
        // The fold itself takes a line.
        files.split_at(if files.len() > OPEN_FILES + 1 { OPEN_FILES } else { files.len() })
    }

    /// The request that the title was cut from, if it was cut.
    fn whole_request(&self) -> Option<&Row> {
        let start = self.title.strip_suffix('…')?;
        let mut requests = self.rows.iter().filter(|row| row.class == "user");
        requests.clone().find(|row| row.gist.starts_with(start)).or(requests.next())
    }
}

pub(crate) fn page(verdict: &Verdict, reports: &Reports) -> Result<String> {
    page_within(verdict, reports, MAX_ROWS)
}

pub(super) fn page_within(verdict: &Verdict, reports: &Reports, max_rows: usize) -> Result<String> {
    let attempts = &verdict.attempts;
    let brief = Brief::of(verdict)?;
    let report = reports.newest.as_ref();
    let cited = report
        .iter()
        .flat_map(|report| citations::mentions(&report.markdown))
        .map(|(_, reference)| reference);
    let course = Course::new(attempts, &cited.collect::<Vec<_>>(), max_rows);
    let limits = Limits::for_rows(course.count(Showing::Row));
    let changes = Changes::of(verdict, &course);
    let (rows, last_gap) = transcript::rows(&course, &changes, limits)?;
    let title = attempts
        .first()
        .map(|debrief| title(&debrief.session, 0))
        .transpose()?
        .filter(|title| !title.is_empty());
    let described = |debrief: &&Debrief| {
        (name(&debrief.session.name), Redacted::join(&outline::totals(debrief)[..2], ", "))
    };
    render(&Page {
        title: title.unwrap_or(Redacted::of("A session with no request")),
        context: context(&course),
        figures: figures(&course, changes.calls()),
        notices: notices(&course, reports)?,
        timeline: Timeline::of(&course, &rows),
        findings: Findings::of(&course, &brief),
        changes: &changes,
        failures: attempts.iter().map(|debrief| debrief.facts.failures.len()).sum(),
        brief: &brief,
        course: &course,
        report: report.map(|report| markdown::report(&report.markdown, &course)).transpose()?,
        byline: report.map(byline).unwrap_or_default(),
        rows: &rows,
        last_gap,
        limits,
        attempts: attempts.iter().map(described).collect(),
    })
}

fn context(course: &Course) -> Vec<Redacted> {
    let project =
        course.attempts.last().and_then(|debrief| debrief.session.header.cwd.as_deref()).map(name);
    let start = course.started_at.and_then(|at| Timestamp::from_millisecond(at).ok()).map(moment);
    let attempts = (course.attempts.len() > 1).then(|| count(course.attempts.len(), "attempt"));
    let agent = course.attempts.last().map(|debrief| Redacted::of(debrief.session.agent().title()));
    [agent, project, start, attempts].into_iter().flatten().collect()
}

fn figures(course: &Course, edits: usize) -> Vec<Figure> {
    let sum = |of: fn(&Totals) -> f64| {
        course.attempts.iter().fold(0.0, |sum, debrief| sum + of(&debrief.totals))
    };
    let tokens =
        sum(|Totals { tokens, .. }| (tokens.input + tokens.cache_read + tokens.cache_write) as f64);
    let peak = course.steps.iter().filter_map(|step| step.context()).max().unwrap_or(0);
    let failures = || course.attempts.iter().flat_map(|debrief| &debrief.facts.failures);
    let (failed, hidden) = (failures().count(), failures().filter(|failed| failed.hidden).count());
    let output = sum(|totals| totals.tokens.output as f64);
    let in_and_out = redacted!("{} in, {} out", compact(tokens), compact(output));
    let spending = if course.is_cost_known() {
        Figure::new("Cost", dollars(sum(|totals| totals.cost)), in_and_out)
    } else {
        Figure::new("Tokens", compact(tokens + output), in_and_out)
    };
    vec![
        Figure::new(
            "Duration",
            duration(sum(|totals| totals.duration_ms as f64) as i64),
            count(sum(|totals| totals.user_messages.into()) as usize, "user message"),
        ),
        spending,
        Figure::new(
            "Peak context",
            compact(peak as f64),
            count(sum(|totals| totals.compactions.into()) as usize, "compaction"),
        ),
        Figure::new(
            "Tool calls",
            grouped(sum(|totals| totals.tool_calls.into()) as u64),
            count(edits, "edit"),
        ),
        Figure {
            is_alarming: failed > 0,
            ..Figure::new(
                "Failures",
                grouped(failed as u64),
                redacted!("{} reported as success", grouped(hidden as u64)),
            )
        },
    ]
}

/// What a reader must know is missing.
fn notices(course: &Course, reports: &Reports) -> Result<Vec<Redacted>> {
    let mut notices = Vec::new();
    if let Some(first) = course.attempts.first()
        && StoredReset::that_started(&first.session)?.is_some()
    {
        notices.push(Redacted::of(
            "This began with a reset. The attempt before it could not be read, and is not shown.",
        ));
    }
    if let Some(why) = &reports.unreadable {
        notices.push(redacted!("A review is not shown: {}.", why.describe()));
    }
    for session in
        course.attempts.iter().map(|debrief| &debrief.session).filter(|s| !s.damage.is_empty())
    {
        let shown = session.damage.iter().take(DAMAGE_SHOWN);
        let mut lines: Vec<Redacted> =
            shown.map(|at| redacted!("line {} ({})", at.line, at.kind.describe())).collect();
        let more = session.damage.len() - lines.len();
        if more > 0 {
            lines.push(redacted!("and {} more, which analyze --json lists", more));
        }
        notices.push(redacted!(
            "{} is damaged at {}.",
            name(&session.name),
            Redacted::join(&lines, ", ")
        ));
    }
    let left_out = course.count(Showing::LeftOut);
    if left_out > 0 {
        notices.push(redacted!(
            "The transcript shows {} entries, and marks where {} more were left out. The \
                 figures count them all.",
            grouped(course.count(Showing::Row) as u64),
            grouped(left_out as u64),
        ));
    }
    Ok(notices)
}

fn byline(report: &Report) -> Redacted {
    let model = report.model.clone().unwrap_or(Redacted::of("a model")).one_line(NAME_LENGTH);
    match report.completed_at {
        Some(time) => redacted!("Written by {} on {}.", model, moment(time)),
        None => redacted!("Written by {}.", model),
    }
}
