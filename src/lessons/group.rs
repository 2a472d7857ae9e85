//! Groups the lessons of many reports, and ranks them by the number of tasks.

use std::cmp::Reverse;

use foldhash::{HashMap, HashSet};
use rayon::prelude::*;

use super::index::Index;
use super::meaning::Meaning;
use super::report::Report;

/// A newcomer must not contradict the first so many wordings of a group.
const WORDINGS_CHECKED: usize = 8;

pub struct Group<'a> {
    /// The most frequent first, and of those the newest.
    pub wordings: Vec<Wording<'a>>,
    pub tasks: usize,
}

pub struct Wording<'a> {
    pub text: &'a str,
    /// Positions among the reports.
    pub reports: Vec<usize>,
    pub(super) meaning: Meaning,
}

/// `reports` are newest first. The groups of the most tasks come first, and of those the newest.
pub fn group(reports: &[Report]) -> Vec<Group<'_>> {
    let wordings = wordings(reports);
    let mut index = Index::new(wordings.iter().map(|wording| &wording.meaning));
    let mut groups: Vec<Group> = Vec::new();
    for wording in wordings {
        // Compared with a group's first wording, so that no chain of small changes joins two different lessons.
        let home = index.candidates(&wording.meaning).into_iter().find(|&id| {
            let mut members = groups[id].wordings.iter().take(WORDINGS_CHECKED).map(|member| &member.meaning);
            members.next().is_some_and(|first| first.says_the_same(&wording.meaning))
                && !members.any(|member| member.contradicts(&wording.meaning))
        });
        match home {
            Some(id) => groups[id].wordings.push(wording),
            None => {
                index.insert(&wording.meaning, groups.len());
                groups.push(Group { wordings: vec![wording], tasks: 0 });
            }
        }
    }
    let task_of = tasks(reports);
    for group in &mut groups {
        group.tasks = group.reports().map(|report| task_of[report]).collect::<HashSet<_>>().len();
    }
    groups.sort_by_cached_key(|group| (Reverse(group.tasks), group.reports().min()));
    groups
}

impl Group<'_> {
    /// Each report once, newest first, with its wording.
    pub fn sources(&self) -> Vec<(usize, &str)> {
        let all = self.wordings.iter().flat_map(|wording| wording.reports.iter().map(|&report| (report, wording.text)));
        let mut sources: Vec<_> = all.collect();
        sources.sort_by_key(|(report, _)| *report);
        sources.dedup_by_key(|(report, _)| *report);
        sources
    }

    fn reports(&self) -> impl Iterator<Item = usize> {
        self.wordings.iter().flat_map(|wording| wording.reports.iter().copied())
    }
}

fn wordings(reports: &[Report]) -> Vec<Wording<'_>> {
    let (mut wordings, mut positions) = (Vec::new(), HashMap::default());
    for (number, report) in reports.iter().enumerate() {
        for text in &report.lessons {
            let position = *positions.entry(text).or_insert(wordings.len());
            if position == wordings.len() {
                wordings.push(Wording { text, reports: Vec::new(), meaning: Meaning::default() });
            }
            if wordings[position].reports.last() != Some(&number) {
                wordings[position].reports.push(number);
            }
        }
    }
    wordings.par_iter_mut().for_each(|wording| wording.meaning = Meaning::of(wording.text));
    wordings.sort_by_key(|wording| Reverse(wording.reports.len()));
    wordings
}

/// For each report, one report that stands for its task. Reports that share a session, even through others, share it.
fn tasks(reports: &[Report]) -> Vec<usize> {
    fn root(parents: &mut [usize], mut at: usize) -> usize {
        while parents[at] != at {
            parents[at] = parents[parents[at]];
            at = parents[at];
        }
        at
    }
    let (mut parents, mut first_of): (Vec<usize>, HashMap<&str, usize>) =
        ((0..reports.len()).collect(), HashMap::default());
    for (number, report) in reports.iter().enumerate() {
        for session in &report.sessions {
            let own = root(&mut parents, number);
            parents[own] = root(&mut parents, *first_of.entry(session).or_insert(number));
        }
    }
    (0..reports.len()).map(|number| root(&mut parents, number)).collect()
}
