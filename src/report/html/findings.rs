//! The findings of all attempts, by kind, each with links to its entries.

use std::cmp::Reverse;

use super::course::Course;
use crate::findings::{Finding, FindingKind, KINDS};
use crate::session::Ref;
use crate::text::redact::Redacted;
use crate::text::sentence::Sentence;

/// The rest of a kind are folded.
const OPEN_PER_KIND: usize = 3;
const MOST_PER_KIND: usize = 200;
const MOST_LINKS: usize = 12;

pub(crate) struct Group<'a> {
    pub kind: &'static FindingKind,
    pub total: usize,
    pub open: Vec<Item<'a>>,
    pub folded: Vec<Item<'a>>,
    pub left_out: usize,
}

pub(crate) struct Item<'a> {
    pub summary: &'a Sentence,
    /// 1-based, where there are several.
    pub attempt: Option<usize>,
    /// Each ref with its anchor.
    pub links: Vec<(&'a Ref, Redacted)>,
    pub unlinked: usize,
}

pub(crate) fn groups<'a>(course: &Course<'a>) -> Vec<Group<'a>> {
    let mut groups = Vec::new();
    for kind in KINDS {
        let mut found = Vec::new();
        for (attempt, debrief) in course.attempts.iter().enumerate() {
            let of_kind = debrief.findings.iter().filter(|finding| finding.kind.name == kind.name);
            found.extend(of_kind.map(|finding| (attempt, finding)));
        }
        if found.is_empty() {
            continue;
        }
        found.sort_by_key(|(_, finding)| Reverse(finding.evidence.len()));
        let shown = found.iter().take(MOST_PER_KIND);
        let mut items = shown.map(|&(attempt, finding)| item(course, attempt, finding));
        groups.push(Group {
            kind,
            total: found.len(),
            open: items.by_ref().take(OPEN_PER_KIND).collect(),
            folded: items.collect(),
            left_out: found.len().saturating_sub(MOST_PER_KIND),
        });
    }
    groups
}

fn item<'a>(course: &Course<'a>, attempt: usize, finding: &'a Finding) -> Item<'a> {
    let events = &course.attempts[attempt].session.events;
    let link = |&event: &usize| Some((&events[event].reference, course.anchor_at(attempt, event)?));
    let links: Vec<_> = finding.evidence.iter().filter_map(link).take(MOST_LINKS).collect();
    Item {
        summary: &finding.summary,
        attempt: (course.attempts.len() > 1).then_some(attempt + 1),
        unlinked: finding.evidence.len() - links.len(),
        links,
    }
}
