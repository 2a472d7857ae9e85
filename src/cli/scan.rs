//! `pi-debrief scan`.

use super::error::CommandResult;
use super::page::PageArgument;
use super::scan_output::print;
use super::selection::Selection;
use super::terminal::{self, plain};
use crate::cancel::Cancel;
use crate::engine::scan::scan;
use crate::engine::scan_page::scan_page;

#[derive(clap::Args)]
pub(crate) struct Arguments {
    #[command(flatten)]
    selection: Selection,
    /// Keep the sessions that were active since this date or age: 2026-03-01,
    /// 2026-03-01T09:30Z, 12h, 7d or 2w
    #[arg(long, value_name = "DATE")]
    since: Option<String>,
    /// Print JSON, with every session and every recurring failure
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    page: PageArgument,
}

pub(crate) fn run(arguments: Arguments, cancel: &Cancel) -> CommandResult {
    let page = arguments.page.prepare()?;
    let (scan, none) = arguments.selection.read(arguments.since.as_deref(), cancel, scan)?;
    if scan.sessions.is_empty() {
        terminal::notice(&plain(&none));
    }
    let saved = page.save(|| scan_page(&scan, cancel))?;
    if arguments.json { terminal::print_json(&scan) } else { print(&scan) }?;
    saved.announce();
    Ok(())
}
