//! Totals and findings as lines of text: the same for a card, a prompt and a report.

use super::Evidence;
use super::findings::{Finding, FindingKind};
use crate::session::DamageKind;
use crate::text::words::{count, dollars, duration, grouped};

const REFS_SHOWN: usize = 4;

impl FindingKind {
    pub fn title(self) -> &'static str {
        match self {
            Self::UnverifiedFinish => "Unverified finish",
            Self::Loop => "Loops",
            Self::RepeatedFailure => "Repeated failures",
            Self::HiddenFailure => "Hidden failures",
            Self::Environment => "Environment",
            Self::EditMismatch => "Edit mismatches",
            Self::RevertedEdit => "Reverted edits",
            Self::Interruption => "Interruptions",
            Self::ProviderError => "Provider errors",
        }
    }
}

impl DamageKind {
    pub fn describe(self) -> &'static str {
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

pub fn totals(evidence: &Evidence) -> Vec<String> {
    let Evidence { totals, verdicts, session, .. } = evidence;
    let counted = |number: u32, noun| count(number as usize, noun);
    let hidden = verdicts.failures.iter().filter(|failed| failed.hidden).count();
    let tokens = &totals.tokens;
    let mut lines = vec![
        format!(
            "{}, {}, {}{}, {}",
            counted(totals.user_messages, "user message"),
            counted(totals.tool_calls, "tool call"),
            count(verdicts.failures.len(), "failure"),
            if hidden > 0 { format!(" ({hidden} hidden)") } else { String::new() },
            counted(totals.compactions, "compaction"),
        ),
        format!(
            "{}, {}, {} tokens in and {} out",
            duration(totals.duration_ms),
            dollars(totals.cost),
            grouped((tokens.input + tokens.cache_read + tokens.cache_write) as u64),
            grouped(tokens.output as u64),
        ),
    ];
    if let [first, rest @ ..] = &session.damage[..] {
        let more = if rest.is_empty() { String::new() } else { format!(", and {} more", rest.len()) };
        lines.push(format!("The file is damaged at line {} ({}){more}", first.line, first.kind.describe()));
    }
    lines
}

/// The findings of one kind.
pub struct Group<'a> {
    pub title: String,
    pub shown: Vec<&'a Finding>,
    pub more: usize,
}

/// Shows at most `per_kind` findings of each kind: those with the most evidence, then the newest.
pub fn groups(findings: &[Finding], per_kind: usize) -> impl Iterator<Item = Group<'_>> {
    findings.chunk_by(|left, right| left.kind == right.kind).map(move |group| {
        let title = group[0].kind.title();
        let mut chosen: Vec<usize> = (0..group.len()).collect();
        chosen.sort_by_key(|&index| std::cmp::Reverse((group[index].evidence.len(), index)));
        chosen.truncate(per_kind);
        chosen.sort_unstable();
        Group {
            title: if group.len() > 1 { format!("{title} ({})", group.len()) } else { title.to_owned() },
            shown: chosen.iter().map(|&index| &group[index]).collect(),
            more: group.len() - chosen.len(),
        }
    })
}

/// A heading for each kind, and under it at most `per_kind` findings.
pub fn findings(findings: &[Finding], per_kind: usize) -> Vec<String> {
    let mut lines = Vec::new();
    for Group { title, shown, more } in groups(findings, per_kind) {
        lines.push(title);
        lines.extend(shown.iter().map(|finding| format!("  - {} {}", finding.summary, refs(finding))));
        if more > 0 && per_kind > 0 {
            lines.push(format!("  - and {more} more"));
        }
    }
    if lines.is_empty() { vec!["No findings".to_owned()] } else { lines }
}

fn refs(finding: &Finding) -> String {
    let cite = |index: usize| format!("[#{}]", finding.evidence[index].reference);
    let total = finding.evidence.len();
    let shown: Vec<String> = if total > REFS_SHOWN {
        vec![cite(0), cite(1), "…".to_owned(), cite(total - 1)]
    } else {
        (0..total).map(cite).collect()
    };
    shown.join(" ")
}
