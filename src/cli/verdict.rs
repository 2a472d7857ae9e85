//! The verdict, as `analyze` prints it in a terminal.

use clap::builder::styling::Style;

use super::terminal::{BOLD, DIM, GREEN, RED, YELLOW, hanging, paint, plain};
use crate::checks::CheckResult;
use crate::findings::verdict::{Status, Verdict};
use crate::findings::{Severity, outline};
use crate::report::brief::Brief;

const TOO_FEW_TO_FOLD: usize = 3;

pub(super) fn style_of(status: Status) -> Style {
    match status {
        Status::Failing => RED,
        Status::Stopped | Status::Unchecked => YELLOW,
        Status::Passing => GREEN,
        Status::Unchanged => Style::new(),
    }
}

pub(super) fn outcome(verdict: &Verdict, brief: &Brief) -> Vec<String> {
    let heading = paint(style_of(brief.status).bold(), &format!("Outcome: {}", brief.heading));
    let summary = format!("{} {}", brief.summary.plain(), outline::places(verdict, brief.evidence));
    vec![heading, hanging("  ", &plain(summary.trim_end()))]
}

pub(super) fn checks(verdict: &Verdict, brief: &Brief) -> Vec<String> {
    if brief.checks.is_empty() {
        return vec![paint(BOLD, "No check ran")];
    }
    let mut lines = vec![paint(BOLD, "Checks")];
    for check in &brief.checks {
        let style = match check.result {
            CheckResult::Passed => GREEN,
            CheckResult::Failed => RED,
            _ => YELLOW,
        };
        let lead = format!("  {} ", paint(style, &format!("{:7}", check.result.name())));
        let text = format!(
            "{}{} {}",
            check.command,
            check.details,
            outline::places(verdict, &[check.place])
        );
        lines.push(hanging(&lead, &plain(&text)));
    }
    lines.extend(more(brief.more_checks));
    lines
}

pub(super) fn changes(brief: &Brief) -> Vec<String> {
    if brief.changes.is_empty() {
        return vec![paint(BOLD, &brief.change_total)];
    }
    let mut lines = vec![paint(BOLD, &format!("Changed: {}", brief.change_total))];
    for change in &brief.changes {
        lines.push(hanging("  ", &format!("{} {}", plain(&change.path), paint(DIM, &change.size))));
    }
    lines.extend(more(brief.more_changes));
    lines
}

pub(super) fn top_findings(verdict: &Verdict, brief: &Brief) -> Vec<String> {
    if brief.top.is_empty() {
        return vec![paint(BOLD, "No findings")];
    }
    let mut lines = Vec::new();
    for (number, &(attempt, finding)) in (1..).zip(&brief.top) {
        let style = if finding.severity == Severity::High { RED } else { YELLOW };
        let refs = outline::refs(verdict.session(attempt), &finding.evidence);
        lines.push(paint(style.bold(), &format!("{number}. {}", brief.title(attempt, finding))));
        lines.push(hanging("   ", &plain(&format!("{} {refs}", finding.summary.plain()))));
        lines.push(hanging("   ", &paint(DIM, finding.kind.advice)));
    }
    lines
}

/// A line that counts them, unless `shows_all`.
pub(super) fn other_findings(verdict: &Verdict, brief: &Brief, shows_all: bool) -> Vec<String> {
    let Some(line) = brief.rest_line() else { return Vec::new() };
    if !shows_all && brief.rest.len() > TOO_FEW_TO_FOLD {
        return vec![hanging("", &format!("{line}. --all lists them."))];
    }
    let mut lines = vec![paint(BOLD, "Other findings")];
    for &(attempt, finding) in &brief.rest {
        let refs = outline::refs(verdict.session(attempt), &finding.evidence);
        let text = format!("{}: {} {refs}", brief.title(attempt, finding), finding.summary.plain());
        lines.push(hanging("  - ", &plain(&text)));
    }
    lines
}

fn more(number: usize) -> Option<String> {
    (number > 0).then(|| format!("  and {number} more, which --json lists"))
}
