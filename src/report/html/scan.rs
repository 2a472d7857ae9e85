//! The page of a scan: cost and failures over time, the failures that recur, and a row for each
//! session.

use std::collections::{HashMap, HashSet};

use askama::Template;

use super::chart::{Percent, Scale, Tick, axis_positions, round_dollars};
use super::{Figure, date, moment, name, render};
use crate::error::Result;
use crate::history::scan::{Moment, Scan, SessionRow, UnreadableFile, spent};
use crate::text::redact::{Redacted, redacted};
use crate::text::words::{compact, count, dollars, duration, grouped};

const MAX_SESSIONS: usize = 2000;
const MAX_RECURRING: usize = 200;
const OPEN_RECURRING: usize = 10;
const MAX_UNREADABLE: usize = 200;
const MESSAGE_LENGTH: usize = 300;
const MOST_BARS: i64 = 100;
const FEWEST_BARS: i64 = 12;
const HOUR: i64 = 3_600_000;
const DAY: i64 = 24 * HOUR;
const A_MONDAY: i64 = 4 * DAY;

#[derive(Template)]
#[template(path = "scan.html", config = "src/report/html/askama.toml")]
struct Page<'a> {
    scan: &'a Scan,
    title: Redacted,
    context: Vec<Redacted>,
    figures: Vec<Figure>,
    notices: Vec<Redacted>,
    history: Option<History>,
    /// Newest first, each with its position in the scan.
    sessions: Vec<(usize, &'a SessionRow)>,
    positions: HashMap<&'a str, usize>,
    has_many_projects: bool,
}

/// The sessions, summed by the period in which they started.
struct History {
    period: Redacted,
    cost: Option<Bars>,
    failures: Option<Bars>,
    bar_width: Percent,
    times: Vec<Tick>,
    /// As in a session's timeline.
    readings: String,
}

struct Bars {
    scale: Scale,
    /// Each one's left edge, top and height.
    bars: Vec<(Percent, Percent, Percent)>,
}

pub(crate) fn page(scan: &Scan) -> Result<String> {
    let projects: HashSet<&str> =
        scan.sessions.iter().filter_map(|row| row.cwd.as_deref()).collect();
    let place = match projects.iter().next() {
        None => Redacted::default(),
        Some(only) if projects.len() == 1 => redacted!(" in {}", name(only)),
        Some(_) => redacted!(" in {}", count(projects.len(), "project")),
    };
    let examples: HashSet<&str> =
        scan.recurring.iter().take(MAX_RECURRING).map(|it| &*it.example.path).collect();
    let oldest_shown = scan.sessions.len().saturating_sub(MAX_SESSIONS);
    let sessions: Vec<(usize, &SessionRow)> = (scan.sessions.iter().enumerate().rev())
        .filter(|(position, row)| *position >= oldest_shown || examples.contains(&*row.path))
        .collect();
    let starts = || scan.sessions.iter().filter_map(|row| row.started_at);
    let unreadable = count(scan.unreadable.len(), "file");
    render(&Page {
        scan,
        title: redacted!("{}{}", count(scan.sessions.len(), "session"), place),
        context: [Redacted::of("Scan"), span(&starts().min(), &starts().max())]
            .into_iter()
            .filter(|it| !it.is_empty())
            .collect(),
        figures: figures(scan),
        notices: (!scan.unreadable.is_empty())
            .then(|| redacted!("{} could not be read.", unreadable))
            .into_iter()
            .collect(),
        history: History::of(&scan.sessions, oldest_shown),
        positions: sessions.iter().map(|(position, row)| (&*row.path, *position)).collect(),
        sessions,
        has_many_projects: projects.len() > 1,
    })
}

impl Page<'_> {
    fn position_of(&self, path: &str) -> Option<usize> {
        self.positions.get(path).copied()
    }
}

impl History {
    /// `sessions` are oldest first, and those before `oldest_shown` have no row to go to.
    fn of(sessions: &[SessionRow], oldest_shown: usize) -> Option<Self> {
        let dated = sessions
            .iter()
            .enumerate()
            .filter_map(|(position, row)| Some((row.started_at?.0, position, row)));
        let dated: Vec<(i64, usize, &SessionRow)> = dated.collect();
        let (first, last) = (dated.first()?.0, dated.last()?.0);
        let (length, period, format) = match (last - first) / DAY {
            ..2 => (HOUR, Redacted::of("hour"), "%-d %b %H:%M"),
            2..MOST_BARS => (DAY, Redacted::of("day"), "%-d %b"),
            days => {
                let weeks = days / 7 / MOST_BARS + 1;
                (
                    weeks * 7 * DAY,
                    if weeks == 1 { Redacted::of("week") } else { redacted!("{} weeks", weeks) },
                    "%-d %b %Y",
                )
            }
        };
        let origin = first - (first - A_MONDAY).rem_euclid(length.min(7 * DAY));
        let slot = |at: i64| (at - origin) / length;
        let slots = (slot(last) + 1).max(FEWEST_BARS);
        let width = 100.0 / slots as f64;
        let date = |slot: i64| date(Moment(origin + slot * length).timestamp(), format);

        let mut costs = Vec::new();
        let mut failures = Vec::new();
        let mut readings = Vec::new();
        for group in dated.chunk_by(|left, right| slot(left.0) == slot(right.0)) {
            let (at, newest, _) = group[group.len() - 1];
            let middle = (slot(at) as f64 + 0.5) * width;
            let cost = group.iter().fold(0.0, |sum, (.., row)| sum + row.cost);
            let failed: usize = group.iter().map(|(.., row)| row.failures as usize).sum();
            costs.push((middle, cost));
            failures.push((middle, failed as f64));
            let anchor =
                if newest >= oldest_shown { format!("s-{newest}") } else { "older".to_owned() };
            let text = format!(
                "{}, {}, {}",
                count(group.len(), "session"),
                spent(group.iter().map(|(.., row)| *row)),
                count(failed, "failure")
            );
            readings.push(serde_json::json!([middle, anchor, date(slot(at)), text]));
        }

        let bar_width = width * 0.7;
        let bars = |values: &[(f64, f64)], least_top: f64, label| {
            let peak =
                values.iter().map(|value| value.1).reduce(f64::max).filter(|&peak| peak > 0.0)?;
            let scale = Scale::reaching(peak.max(least_top), 3, label)?;
            let bar = |&(middle, value): &(f64, f64)| {
                let height = scale.height(value);
                (Percent(middle - bar_width / 2.0), Percent(100.0 - height), Percent(height))
            };
            Some(Bars { bars: values.iter().map(bar).collect(), scale })
        };
        let time = |(at, slot): (Percent, usize)| Tick { at, label: date(slot as i64) };
        Some(Self {
            period,
            cost: bars(&costs, 0.0, round_dollars),
            // Any lower, and the axis would count fractions of a failure.
            failures: bars(&failures, 2.0, compact),
            bar_width: Percent(bar_width),
            times: axis_positions(slots as usize).map(time).collect(),
            readings: serde_json::Value::from(readings).to_string(),
        })
    }
}

fn figures(scan: &Scan) -> Vec<Figure> {
    let sum = |of: fn(&SessionRow) -> u32| {
        scan.sessions.iter().map(|row| u64::from(of(row))).sum::<u64>()
    };
    let within = |of: fn(&SessionRow) -> u32| {
        redacted!("in {}", count(scan.sessions.iter().filter(|row| of(row) > 0).count(), "session"))
    };
    let tallied = |label, of| Figure::new(label, grouped(sum(of)), within(of));

    let repeats: usize = scan.recurring.iter().map(|failure| failure.count as usize).sum();
    vec![
        spending(&scan.sessions),
        tallied("Tool calls", |row| row.tool_calls),
        tallied("Failures", |row| row.failures),
        tallied("Resets", |row| row.resets),
        Figure {
            is_alarming: repeats > 0,
            ..Figure::new(
                "Recurring errors",
                grouped(scan.recurring.len() as u64),
                redacted!("behind {}", count(repeats, "failure")),
            )
        },
    ]
}

fn spending(rows: &[SessionRow]) -> Figure {
    let (priced, unpriced): (Vec<_>, Vec<_>) = rows.iter().partition(|row| row.cost_known);
    let cost = priced.iter().fold(0.0, |sum, row| sum + row.cost);
    if unpriced.is_empty() {
        return Figure::new(
            "Cost",
            dollars(cost),
            redacted!("{} a session", dollars(cost / rows.len().max(1) as f64)),
        );
    }
    if priced.is_empty() {
        return Figure::new(
            "Tokens",
            compact(rows.iter().map(|row| row.tokens as f64).sum()),
            Redacted::of("No cost is recorded"),
        );
    }
    Figure::new("Cost", dollars(cost), redacted!("and {} with no cost recorded", spent(unpriced)))
}

fn spent_by(row: &SessionRow) -> Redacted {
    spent([row])
}

/// "3 Mar 2026 to 9 Mar 2026", or one date.
fn span(first: &Option<Moment>, last: &Option<Moment>) -> Redacted {
    let day = |at: &Moment| date(at.timestamp(), "%-d %b %Y");
    let mut days: Vec<Redacted> = first.iter().chain(last).map(day).collect();
    days.dedup();
    Redacted::join(days, " to ")
}

fn why_unreadable(file: &UnreadableFile) -> Redacted {
    file.message.replace(&file.path, name(&file.path)).one_line(MESSAGE_LENGTH)
}

fn started(row: &SessionRow) -> Redacted {
    row.started_at.map(|at| moment(at.timestamp())).unwrap_or_default()
}
