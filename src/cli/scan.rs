//! `pi-debrief scan`.

use std::path::PathBuf;

use jiff::Timestamp;

use super::error::CommandResult;
use super::page::PageArgument;
use super::progress::Progress;
use super::scan_output::print;
use super::session::AgentArgument;
use super::terminal::{self, plain};
use crate::cancel::Cancel;
use crate::engine::lookup::Lookup;
use crate::engine::scan::{Filter, parse_since, scan};
use crate::engine::scan_page::scan_page;
use crate::history::scan::Scan;
use crate::store::session_folder::{self, Listing};

#[derive(clap::Args)]
pub(crate) struct Arguments {
    /// The project's folder [default: the current one]
    #[arg(conflicts_with = "all")]
    project: Option<PathBuf>,
    /// Scan the sessions of every project
    #[arg(long)]
    all: bool,
    /// Read the session files in this folder and its subfolders. With PROJECT, keep only that
    /// project's
    #[arg(long, value_name = "DIR")]
    session_dir: Option<PathBuf>,
    /// Keep the sessions that were active since this date or age: 2026-03-01,
    /// 2026-03-01T09:30Z, 12h, 7d or 2w
    #[arg(long, value_name = "DATE")]
    since: Option<String>,
    /// Print JSON, with every session and every recurring failure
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
    let saved = page.save(|| scan_page(&scan, cancel))?;
    if arguments.json { terminal::print_json(&scan) } else { print(&scan) }?;
    saved.announce();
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
    let lookup = super::session::lookup(project, &arguments.agent.chosen()?)?;
    let listing =
        if arguments.all { lookup.of_all(cancel)? } else { lookup.of_project(None, cancel)? };
    if arguments.all || !listing.files.is_empty() || !listing.unreadable.is_empty() {
        return Ok((listing, format!("in {}.", lookup.places())));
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
    let agents = arguments.agent.chosen()?;
    let progress = Progress::bar("Reading sessions", listing.files.len());
    let scan = scan(listing, &Filter { since, agents }, cancel, &|| progress.advance())?;
    if scan.sessions.is_empty() {
        let since =
            arguments.since.as_ref().map(|since| format!("since {since} ")).unwrap_or_default();
        progress.notice(&plain(&format!("No sessions {since}{place}")));
    }
    Ok(scan)
}
