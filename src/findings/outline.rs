//! Totals and findings as lines of text: the same for a card, a prompt and a report.

use super::{Debrief, Finding};
use crate::session::{DamageKind, Session};
use crate::text::redact::{Redacted, redacted};
use crate::text::words::{count, dollars, duration, grouped};

const REFS_SHOWN: usize = 4;

impl DamageKind {
    pub(crate) fn describe(self) -> &'static str {
        match self {
            Self::MissingHeader => "no header",
            Self::CorruptLine => "not an entry, skipped",
            Self::TornLine => "stops short, skipped",
            Self::DuplicateId => "an id that is already taken",
            Self::MissingParent => "its parent is missing",
            Self::Cycle => "its parents form a cycle",
        }
    }
}

pub(crate) fn totals(debrief: &Debrief) -> Vec<Redacted> {
    let Debrief { totals, facts, session, .. } = debrief;
    let mut failures = count(facts.failures.len(), "failure");
    let hidden = facts.failures.iter().filter(|failure| failure.hidden).count();
    if hidden > 0 {
        failures.push(redacted!(" ({} hidden)", hidden));
    }
    let tokens = &totals.tokens;
    let mut lines = vec![
        redacted!(
            "{}, {}, {}, {}",
            count(totals.user_messages as usize, "user message"),
            count(totals.tool_calls as usize, "tool call"),
            failures,
            count(totals.compactions as usize, "compaction"),
        ),
        redacted!(
            "{}, {}, {} tokens in and {} out",
            duration(totals.duration_ms),
            dollars(totals.cost),
            grouped((tokens.input + tokens.cache_read + tokens.cache_write) as u64),
            grouped(tokens.output as u64),
        ),
    ];
    if let [first, rest @ ..] = &session.damage[..] {
        let mut line =
            redacted!("The file is damaged at line {} ({})", first.line, first.kind.describe());
        if !rest.is_empty() {
            line.push(redacted!(", and {} more", rest.len()));
        }
        lines.push(line);
    }
    lines
}

/// The findings of one kind.
pub(crate) struct Group<'a> {
    pub title: Redacted,
    pub shown: Vec<&'a Finding>,
    pub more: usize,
}

/// Shows at most `per_kind` findings of each kind: those with the most evidence, then the newest.
pub(crate) fn groups(findings: &[Finding], per_kind: usize) -> impl Iterator<Item = Group<'_>> {
    findings.chunk_by(|left, right| left.kind.name == right.kind.name).map(move |group| {
        let title = group[0].kind.title;
        let mut chosen: Vec<usize> = (0..group.len()).collect();
        chosen.sort_by_key(|&index| std::cmp::Reverse((group[index].evidence.len(), index)));
        chosen.truncate(per_kind);
        chosen.sort_unstable();
        Group {
            title: if group.len() > 1 {
                redacted!("{} ({})", title, group.len())
            } else {
                Redacted::of(title)
            },
            shown: chosen.iter().map(|&index| &group[index]).collect(),
            more: group.len() - chosen.len(),
        }
    })
}

/// A heading for each kind, and under it at most `per_kind` findings.
pub(crate) fn findings(debrief: &Debrief, per_kind: usize) -> Vec<Redacted> {
    let mut lines = Vec::new();
    for Group { title, shown, more } in groups(&debrief.findings, per_kind) {
        lines.push(title);
        for finding in shown {
            let refs = refs(&debrief.session, &finding.evidence);
            lines.push(redacted!("  - {} {}", finding.summary.plain(), refs));
        }
        if more > 0 && per_kind > 0 {
            lines.push(redacted!("  - and {} more", more));
        }
    }
    if lines.is_empty() { vec![Redacted::of("No findings")] } else { lines }
}

/// "[#a] [#b] … [#z]".
pub(crate) fn refs(session: &Session, events: &[usize]) -> Redacted {
    let cite = |&event: &usize| redacted!("[#{}]", session.events[event].reference);
    match events {
        [first, second, .., last] if events.len() > REFS_SHOWN => {
            redacted!("{} {} … {}", cite(first), cite(second), cite(last))
        }
        _ => Redacted::join(events.iter().map(cite), " "),
    }
}
