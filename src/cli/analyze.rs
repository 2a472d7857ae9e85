//! `pi-debrief analyze`.

use std::cmp::Reverse;

use super::error::CommandResult;
use super::page::PageArgument;
use super::session::SessionArgument;
use super::terminal::{
    self, BOLD, DIM, RED, YELLOW, hanging, local_time, paint, plain, short_path,
};
use crate::cancel::Cancel;
use crate::engine::analysis::analysis;
use crate::engine::page;
use crate::facts::title;
use crate::findings::{Debrief, outline};
use crate::history::scan::Moment;
use crate::text::excerpt::one_line;
use crate::text::redact::{Redacted, quote};
use crate::text::words::{count, dollars};

const FINDINGS_PER_KIND: usize = 5;
const FAILURES_SHOWN: usize = 10;
const CAUSE_LENGTH: usize = 160;
const SUBJECT_LENGTH: usize = 56;

#[derive(clap::Args)]
pub(crate) struct Arguments {
    #[command(flatten)]
    session: SessionArgument,
    /// Print what the library's `analyze` returns
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    page: PageArgument,
    /// Follow the branch that ends at this entry [default: the last entry]
    #[arg(long, value_name = "ID")]
    leaf: Option<String>,
}

pub(crate) fn run(arguments: Arguments, cancel: &Cancel) -> CommandResult {
    let page = arguments.page.prepare()?;
    let debrief = Debrief::of(arguments.session.open(arguments.leaf.as_deref(), cancel)?)?;
    let saved = page.save(|| page::session(&debrief, cancel))?;
    if arguments.json { terminal::print_json(&analysis(debrief)) } else { print(&debrief) }?;
    saved.announce();
    Ok(())
}

fn print(debrief: &Debrief) -> CommandResult {
    let sections = [heading(debrief)?, findings(debrief), failures(debrief)];
    let sections: Vec<String> =
        sections.iter().filter(|lines| !lines.is_empty()).map(|lines| lines.join("\n")).collect();
    terminal::print(&sections.join("\n\n"))
}

fn heading(debrief: &Debrief) -> CommandResult<Vec<String>> {
    let session = &debrief.session;
    let started = session.events.iter().find_map(|event| event.at).map(|at| local_time(Moment(at)));
    let project = session.header.cwd.as_deref().map(|cwd| short_path(&quote(cwd, CAUSE_LENGTH)));
    let context: Vec<String> = [started, project].into_iter().flatten().collect();
    let mut lines = Vec::new();
    for (style, text) in [
        (BOLD, title(session, 0)?.into_string()),
        (DIM, context.join(" in ")),
        (DIM, short_path(&session.name)),
    ] {
        if !text.is_empty() {
            lines.push(paint(style, &text));
        }
    }
    lines.push(String::new());
    lines.extend(outline::totals(debrief).iter().map(|line| plain(line)));
    if dollars(session.file_cost) != dollars(debrief.totals.cost) {
        lines.push(format!(
            "{} with the branches that were left behind",
            dollars(session.file_cost)
        ));
    }
    Ok(lines)
}

fn findings(debrief: &Debrief) -> Vec<String> {
    let heading = if debrief.findings.is_empty() { BOLD } else { YELLOW.bold() };
    let style = |line: &Redacted| match line.strip_prefix("  - ") {
        Some(finding) => hanging("  - ", &plain(finding)),
        None => paint(heading, line),
    };
    outline::findings(debrief, FINDINGS_PER_KIND).iter().map(style).collect()
}

/// Each distinct error once, the most frequent first, with the place where it first occurred.
fn failures(debrief: &Debrief) -> Vec<String> {
    let mut groups = debrief.facts.by_fingerprint();
    groups.sort_by_key(|group| Reverse(group.len()));
    let Some(digits) = groups.first().map(|group| group.len().to_string().len()) else {
        return Vec::new();
    };
    let mut lines =
        vec![paint(RED.bold(), &format!("All failures ({})", debrief.facts.failures.len()))];
    for group in groups.iter().take(FAILURES_SHOWN) {
        let (failed, event) = (group[0], &debrief.session.events[group[0].event]);
        lines.push(hanging(
            &format!("  {:digits$}× ", group.len()),
            &plain(&one_line(&failed.cause, CAUSE_LENGTH)),
        ));
        let subject = one_line(&format!("{} {}", failed.tool, failed.subject), SUBJECT_LENGTH);
        let line = if *event.reference == format!("L{}", event.line) {
            String::new()
        } else {
            format!(" line {}", event.line)
        };
        lines.push(paint(
            DIM,
            &format!("    {:digits$}[#{}]{line}: {subject}", "", event.reference),
        ));
    }
    if groups.len() > FAILURES_SHOWN {
        lines.push(format!(
            "  and {}, which --json lists",
            count(groups.len() - FAILURES_SHOWN, "other error")
        ));
    }
    lines
}
