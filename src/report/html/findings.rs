//! The findings of all attempts, by kind, each with links to its entries.

use std::cmp::Reverse;
use std::collections::{BTreeMap, HashMap};

use super::course::Course;
use crate::evidence::findings::{Finding, FindingKind};
use crate::report::document::spelling;

/// The rest of a kind are folded.
const OPEN_PER_KIND: usize = 3;
const MOST_PER_KIND: usize = 200;
const MOST_LINKS: usize = 12;

pub struct Group<'a> {
    pub id: String,
    pub title: &'static str,
    pub total: usize,
    /// False where the agent is not at fault.
    pub is_alarming: bool,
    pub open: Vec<Item<'a>>,
    pub folded: Vec<Item<'a>>,
    pub left_out: usize,
}

pub struct Item<'a> {
    /// The summary, in parts: true for code.
    pub parts: Vec<(bool, &'a str)>,
    /// 1-based, where there are several.
    pub attempt: Option<usize>,
    /// Each ref with its anchor.
    pub links: Vec<(&'a str, String)>,
    pub unlinked: usize,
}

pub fn groups<'a>(course: &Course<'a>) -> Vec<Group<'a>> {
    let by_line: HashMap<(usize, u32), usize> =
        course.steps.iter().enumerate().map(|(number, step)| ((step.attempt, step.event.line), number)).collect();
    let item = |(attempt, finding): (usize, &'a Finding)| {
        let linked = finding.evidence.iter().filter_map(|location| {
            Some((&*location.reference, course.anchor(*by_line.get(&(attempt, location.line))?)?))
        });
        let links: Vec<_> = linked.take(MOST_LINKS).collect();
        Item {
            parts: parts(&finding.summary),
            attempt: (course.attempts.len() > 1).then_some(attempt + 1),
            unlinked: finding.evidence.len() - links.len(),
            links,
        }
    };

    let mut by_kind: BTreeMap<FindingKind, Vec<(usize, &Finding)>> = BTreeMap::new();
    for (attempt, evidence) in course.attempts.iter().enumerate() {
        evidence.findings.iter().for_each(|finding| by_kind.entry(finding.kind).or_default().push((attempt, finding)));
    }
    let group = |(kind, mut found): (FindingKind, Vec<(usize, &'a Finding)>)| {
        found.sort_by_key(|(_, finding)| Reverse(finding.evidence.len()));
        let total = found.len();
        let mut items = found.into_iter().take(MOST_PER_KIND).map(item);
        Group {
            id: spelling(kind),
            title: kind.title(),
            total,
            is_alarming: !matches!(kind, FindingKind::Interruption | FindingKind::ProviderError),
            open: items.by_ref().take(OPEN_PER_KIND).collect(),
            folded: items.collect(),
            left_out: total.saturating_sub(MOST_PER_KIND),
        }
    };
    by_kind.into_iter().map(group).collect()
}

fn parts(summary: &str) -> Vec<(bool, &str)> {
    if summary.matches('`').count() % 2 == 1 {
        return vec![(false, summary)];
    }
    summary.split('`').enumerate().map(|(index, part)| (index % 2 == 1, part)).collect()
}
