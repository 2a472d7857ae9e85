//! What people are shown first, wherever a session is shown: the outcome, the checks, the changed
//! files and the top findings. The card, the terminal, Markdown and the page only lay this out.

use crate::checks::CheckResult;
use crate::error::Result;
use crate::findings::Finding;
use crate::findings::verdict::{FileChange, Place, Status, Verdict};
use crate::text::redact::{Redacted, redacted};
use crate::text::sentence::Sentence;
use crate::text::words::count;

const TOP_FINDINGS: usize = 3;
const MOST_CHECKS: usize = 8;
const MOST_FILES: usize = 12;
const SUBJECT_LENGTH: usize = 100;

pub(crate) struct Brief<'a> {
    pub status: Status,
    /// The status as people see it: "passing, not tested".
    pub heading: &'static str,
    pub summary: &'a Sentence,
    pub evidence: &'a [Place],
    /// Failed ones first, then the newest.
    pub checks: Vec<CheckLine>,
    pub more_checks: usize,
    pub changes: Vec<ChangeLine>,
    pub more_changes: usize,
    /// "3 files, +40 -2".
    pub change_total: Redacted,
    /// Each with its attempt.
    pub top: Vec<(usize, &'a Finding)>,
    pub rest: Vec<(usize, &'a Finding)>,
    pub attempts: usize,
}

pub(crate) struct CheckLine {
    pub place: Place,
    pub result: CheckResult,
    pub command: Redacted,
    /// " (212 passed, 3 skipped)", or nothing.
    pub details: Redacted,
}

pub(crate) struct ChangeLine {
    pub path: Redacted,
    /// "+12 -3", "deleted" or the like.
    pub size: Redacted,
}

impl<'a> Brief<'a> {
    pub(crate) fn of(verdict: &'a Verdict) -> Result<Self> {
        let mut runs = verdict.checks.clone();
        runs.reverse();
        runs.sort_by_key(|run| !run.check.result.is_failure());
        let mut checks = Vec::new();
        for run in runs.iter().take(MOST_CHECKS) {
            let command = verdict.command_of(run, SUBJECT_LENGTH);
            let details = run.details().map(|it| redacted!(" ({})", it)).unwrap_or_default();
            checks.push(CheckLine { place: run.place, result: run.check.result, command, details });
        }
        let changes: Vec<ChangeLine> =
            verdict.changes.iter().take(MOST_FILES).map(change_line).collect();
        let mut top = Vec::new();
        let mut rest = Vec::new();
        for &(attempt, finding) in &verdict.findings {
            let leads = top.len() < TOP_FINDINGS && !finding.is_folded;
            let list = if leads { &mut top } else { &mut rest };
            list.push((attempt, finding));
        }
        Ok(Self {
            status: verdict.outcome.status,
            heading: verdict.outcome.heading(),
            summary: &verdict.outcome.summary,
            evidence: &verdict.outcome.evidence,
            more_checks: runs.len() - checks.len(),
            checks,
            more_changes: verdict.changes.len() - changes.len(),
            changes,
            change_total: change_total(&verdict.changes),
            top,
            rest,
            attempts: verdict.attempts.len(),
        })
    }

    /// "Loop", with the severity and the attempt where they matter: "Loop (high, attempt 1)".
    pub(crate) fn title(&self, attempt: usize, finding: &Finding) -> Redacted {
        if attempt + 1 < self.attempts {
            return redacted!(
                "{} ({}, attempt {})",
                finding.kind.title,
                finding.severity.name(),
                attempt + 1
            );
        }
        redacted!("{} ({})", finding.kind.title, finding.severity.name())
    }

    /// "5 more findings: Loop (2), Slow call (3)".
    pub(crate) fn rest_line(&self) -> Option<Redacted> {
        if self.rest.is_empty() {
            return None;
        }
        let by_kind = crate::text::group_by(&self.rest, |(_, finding)| finding.kind.name);
        let kinds =
            by_kind.iter().map(|group| redacted!("{} ({})", group[0].1.kind.title, group.len()));
        Some(redacted!(
            "{}: {}",
            count(self.rest.len(), "more finding"),
            Redacted::join(kinds, ", ")
        ))
    }
}

fn change_line(change: &FileChange) -> ChangeLine {
    let lines = redacted!("+{} -{}", change.added, change.removed);
    let size = match change {
        FileChange { is_deleted: true, .. } => Redacted::of("deleted"),
        FileChange { has_uncounted: false, .. } => lines,
        FileChange { added: 0, removed: 0, .. } => Redacted::of("lines not recorded"),
        _ => redacted!("{} and more", lines),
    };
    ChangeLine { path: change.shown_path(), size }
}

fn change_total(changes: &[FileChange]) -> Redacted {
    if changes.is_empty() {
        return Redacted::of("No edits were recorded");
    }
    let added: u64 = changes.iter().map(|change| u64::from(change.added)).sum();
    let removed: u64 = changes.iter().map(|change| u64::from(change.removed)).sum();
    redacted!("{}, +{} -{}", count(changes.len(), "file"), added, removed)
}
