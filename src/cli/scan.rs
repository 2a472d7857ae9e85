//! `pi-debrief scan`.

use std::collections::HashMap;
use std::path::PathBuf;

use clap::builder::styling::Style;
use console::Alignment::{Left, Right};
use jiff::Timestamp;

use super::error::CommandResult;
use super::page::PageArgument;
use super::progress::Progress;
use super::session::AgentArgument;
use super::table::table;
use super::terminal::{
    self, BOLD, DIM, RED, YELLOW, hanging, local_date, local_time, paint, plain, short_path,
};
use crate::cancel::Cancel;
use crate::engine::lookup::Lookup;
use crate::engine::page;
use crate::engine::scan::{Filter, parse_since, scan};
use crate::history::scan::{RecurringFailure, Scan, SessionRow, spent};
use crate::session::Agent;
use crate::session::paths::file_name;
use crate::store::session_folder::{self, Listing};
use crate::text::excerpt::one_line;
use crate::text::redact::Redacted;
use crate::text::words::{count, duration, grouped};

const RECURRING_SHOWN: usize = 10;
const CAUSE_LENGTH: usize = 160;
const PROJECT_LENGTH: usize = 20;
const SHORTEST_ID: usize = 8;

#[derive(clap::Args)]
pub(crate) struct Arguments {
    /// The project's folder [default: the current one]
    #[arg(conflicts_with = "all")]
    project: Option<PathBuf>,
    /// Scan the sessions of every project
    #[arg(long)]
    all: bool,
    /// Read this folder and its subfolders in place of the agent's: all of it, unless PROJECT is
    /// given
    #[arg(long, value_name = "DIR")]
    session_dir: Option<PathBuf>,
    /// Only sessions that were active since then: 2026-03-01, 2026-03-01T09:30Z, 12h, 7d or 2w
    #[arg(long, value_name = "DATE")]
    since: Option<String>,
    /// Print what the library's `scan` returns
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    agent: AgentArgument,
    #[command(flatten)]
    page: PageArgument,
}

pub(crate) fn run(arguments: Arguments, cancel: &Cancel) -> CommandResult {
    let since = arguments.since.as_deref().map(parse_since).transpose()?;
    let page = arguments.page.prepare()?;
    let scan = read(&arguments, since, cancel)?;
    let saved = page.save(|| page::scan(&scan))?;
    if arguments.json { terminal::print_json(&scan) } else { print(&scan) }?;
    saved.announce();
    Ok(())
}

fn print(scan: &Scan) -> CommandResult {
    if !scan.sessions.is_empty() {
        let ids = short_ids(&scan.sessions);
        let sections =
            [sessions(&scan.sessions, &ids), vec![total(&scan.sessions)], recurring(scan, &ids)];
        terminal::print(&sections.map(|lines| lines.join("\n")).join("\n\n"))?;
    }
    for file in &scan.unreadable {
        terminal::notice(&format!("{} {}", paint(YELLOW, "Skipped:"), plain(&file.message)));
    }
    Ok(())
}

/// The files to read, and where they were looked for.
fn find(arguments: &Arguments, cancel: &Cancel) -> CommandResult<(Listing, String)> {
    let project = arguments.project.as_deref().unwrap_or(".".as_ref());
    if let Some(folder) = &arguments.session_dir {
        let mut listing = session_folder::list(folder, cancel)?;
        if arguments.project.is_some() {
            Lookup::new(project, &[])?.keep_own(&mut listing);
        }
        return Ok((listing, format!("in {}.", folder.display())));
    }
    let mut places = Vec::new();
    for (turn, agents) in arguments.agent.turns()?.iter().enumerate() {
        let lookup = super::session::lookup(project, agents)?;
        let listing =
            if arguments.all { lookup.of_all(cancel)? } else { lookup.of_project(cancel)? };
        places.push(lookup.places());
        if !listing.files.is_empty() || !listing.unreadable.is_empty() {
            if turn > 0 {
                terminal::notice("Pi has no session here, so these are other agents' sessions.");
            }
            return Ok((listing, format!("in {}.", lookup.places())));
        }
    }
    if arguments.all {
        return Ok((Listing::default(), format!("in {}.", places.join(" or "))));
    }
    let project = session_folder::working_directory(project)?;
    // A project that was deleted may still have sessions, but with neither it is a typo.
    if !project.is_dir() {
        return Err(
            crate::error::Error::NotFound(format!("The folder {}", project.display())).into()
        );
    }
    let advice = "--all scans every project, and --session-dir a folder of session files.";
    Ok((Listing::default(), format!("for {}. {advice}", project.display())))
}

fn read(arguments: &Arguments, since: Option<Timestamp>, cancel: &Cancel) -> CommandResult<Scan> {
    let (listing, place) = find(arguments, cancel)?;
    let agents = arguments.agent.chosen()?.unwrap_or(Agent::ALL.into());
    let progress = Progress::bar("Reading sessions", listing.files.len());
    let scan = scan(listing, &Filter { since, agents }, cancel, &|| progress.advance())?;
    if scan.sessions.is_empty() {
        let since =
            arguments.since.as_ref().map(|since| format!("since {since} ")).unwrap_or_default();
        progress.notice(&plain(&format!("No sessions {since}{place}")));
    }
    Ok(scan)
}

/// By path: a start of each id that is long enough to name its session. Pi's ids start with the
/// time, so may be alike.
fn short_ids(rows: &[SessionRow]) -> HashMap<&str, String> {
    let mut ids: Vec<&str> = rows.iter().filter_map(|row| row.id.as_deref()).collect();
    ids.sort_unstable();
    ids.dedup();
    let shared = |pair: &[&str]| {
        pair[0].chars().zip(pair[1].chars()).take_while(|(left, right)| left == right).count()
    };
    let length =
        ids.windows(2).map(|pair| shared(pair) + 1).max().unwrap_or(0).clamp(SHORTEST_ID, 36);
    rows.iter()
        .map(|row| (&*row.path, row.id.as_deref().unwrap_or("-").chars().take(length).collect()))
        .collect()
}

/// Oldest first, so that the newest end up beside the prompt.
fn sessions(rows: &[SessionRow], ids: &HashMap<&str, String>) -> Vec<String> {
    let has_projects = rows.iter().any(|row| row.cwd != rows[0].cwd);
    let mut columns = vec![("Session", Left), ("Started", Left), ("Outcome", Left)];
    let has_agents = rows.iter().any(|row| row.agent != rows[0].agent);
    if has_agents {
        columns.insert(1, ("Agent", Left));
    }
    columns
        .extend(["Time", "Cost", "Failures", "Findings", "Resets"].map(|heading| (heading, Right)));
    columns.push((if has_projects { "Project: task" } else { "Task" }, Left));
    let number = |style: Style, number: u32| {
        (if number == 0 { DIM } else { style }, grouped(number.into()).into_string())
    };
    let cells = |row: &SessionRow| {
        let project = match &row.cwd {
            Some(cwd) if has_projects => one_line(file_name(cwd), PROJECT_LENGTH) + ": ",
            _ => String::new(),
        };
        let mut cells = vec![
            (DIM, ids[&*row.path].clone()),
            (Style::new(), row.started_at.map(local_time).unwrap_or_default()),
            (super::verdict::style_of(row.outcome), row.outcome.name().to_owned()),
            (Style::new(), duration(row.duration_ms).into_string()),
            (Style::new(), spent([row]).into_string()),
            number(RED, row.failures),
            number(YELLOW, row.findings),
            number(BOLD, row.resets),
            (Style::new(), project + &row.title),
        ];
        if has_agents {
            cells.insert(1, (DIM, row.agent.name().to_owned()));
        }
        cells
    };
    table(&columns, rows.iter().map(cells).collect())
}

fn total(rows: &[SessionRow]) -> String {
    let sum = |noun, of: fn(&SessionRow) -> u32| {
        count(rows.iter().map(|row| of(row) as usize).sum(), noun)
    };
    let parts = [
        count(rows.len(), "session"),
        spent(rows),
        sum("failure", |row| row.failures),
        sum("finding", |row| row.findings),
        sum("reset", |row| row.resets),
    ];
    paint(BOLD, &Redacted::join(parts, ", "))
}

fn recurring(scan: &Scan, ids: &HashMap<&str, String>) -> Vec<String> {
    let Some(digits) = scan.recurring.first().map(|failure| failure.count.to_string().len()) else {
        return vec!["No failure recurs across sessions".to_owned()];
    };
    let mut lines =
        vec![paint(RED.bold(), &format!("Recurring failures ({})", scan.recurring.len()))];
    for RecurringFailure { cause, count, sessions, first_at, last_at, example, .. } in
        scan.recurring.iter().take(RECURRING_SHOWN)
    {
        lines
            .push(hanging(&format!("  {count:digits$}× "), &plain(&one_line(cause, CAUSE_LENGTH))));
        let mut dates: Vec<String> =
            [first_at, last_at].into_iter().flatten().map(|at| local_date(*at)).collect();
        dates.dedup();
        let id = Some(&ids[&*example.path])
            .filter(|id| *id != "-")
            .cloned()
            .unwrap_or_else(|| short_path(&example.path));
        let parts = [
            format!("in {sessions} sessions"),
            dates.join(" to "),
            format!("last in {id} [#{}]", example.reference),
        ];
        let parts: Vec<String> = parts.into_iter().filter(|part| !part.is_empty()).collect();
        lines.push(paint(DIM, &format!("    {:digits$}{}", "", parts.join(", "))));
    }
    if scan.recurring.len() > RECURRING_SHOWN {
        lines.push(format!(
            "  and {} more, which --json lists",
            scan.recurring.len() - RECURRING_SHOWN
        ));
    }
    lines
}
