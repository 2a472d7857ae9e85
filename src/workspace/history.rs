//! Sorts the changes of many steps by path, and follows the files that were moved.

use std::collections::{BTreeMap, BTreeSet};

use foldhash::{HashMap, HashSet};

use super::step::{By, Change, Step, Unkept, blob_of};
use super::{is_within, name_of};

/// With more deleted files in one step, a created file is paired only with one of its own name.
const MOST_PAIRED_BLINDLY: usize = 20;

#[derive(Default)]
pub(super) struct History {
    /// Oldest first. Between two changes of a path, someone else changed the file.
    pub by_path: BTreeMap<String, Vec<Change>>,
    /// For each path, the paths whose content was moved to it.
    origins: HashMap<String, BTreeSet<String>>,
}

impl History {
    /// What is left for a revert, or for a restore, to take out. One that did not finish has
    /// settled nothing: the next one finds its work on the disk.
    pub(super) fn left_for(taker: By, steps: Vec<Step>) -> Self {
        let mut history = Self::default();
        for Step { changes, by, is_finished, .. } in steps {
            if by != taker {
                history.note_moves(&changes);
                changes.into_iter().for_each(|change| history.add(change));
            } else if is_finished {
                changes.iter().for_each(|change| history.settle(&change.path));
            }
        }
        history.by_path.retain(|_, changes| !changes.is_empty());
        history
    }

    pub(super) fn origins_of(&self, path: &str) -> impl Iterator<Item = &String> {
        self.origins.get(path).into_iter().flatten()
    }

    /// Keeps the chosen paths, all under them, the places that those were moved from, and the
    /// folders that hold any of these.
    pub(super) fn choose(&mut self, chosen: &[String]) {
        let mut kept: BTreeSet<String> = BTreeSet::new();
        for path in self.by_path.keys() {
            if chosen.iter().any(|choice| is_within(path, choice)) {
                for path in self.origins_of(path).chain([path]) {
                    kept.extend(super::folders_above(path).map(str::to_owned));
                    kept.insert(path.clone());
                }
            }
        }
        self.by_path.retain(|path, _| kept.contains(path));
    }

    fn add(&mut self, mut change: Change) {
        let changes = self.by_path.entry(change.path.clone()).or_default();
        // The agent deleted the user's file here. That one comes back, whatever has replaced it.
        let was_deleted = changes.last().is_some_and(|last| last.after.is_none());
        if was_deleted && change.unkept() == Some(Unkept::MovedIn) {
            change.before = None;
        }
        let is_kept = change.unkept().is_none();
        match changes.last_mut() {
            Some(last) if is_kept && last.unkept().is_none() && last.after == change.before => {
                last.after = change.after;
                if last.before == last.after {
                    changes.pop();
                }
            }
            _ => changes.push(change),
        }
    }

    /// Forgets what a revert took out. That ends at the last change whose content was not kept.
    fn settle(&mut self, path: &str) {
        self.origins.remove(path);
        if let Some(changes) = self.by_path.get_mut(path) {
            let unkept = changes.iter().rposition(|change| change.unkept().is_some());
            changes.truncate(unkept.map_or(0, |at| at + 1));
        }
    }

    fn note_moves(&mut self, changes: &[Change]) {
        let mut moved = Vec::new();
        for (source, path) in moves(changes) {
            let origins: Vec<String> = self.origins_of(source).chain([source]).cloned().collect();
            moved.push((path.clone(), origins));
        }
        for (path, origins) in moved {
            self.origins.entry(path).or_default().extend(origins);
        }
    }
}

/// The pairs of paths between which one step may have moved a file.
fn moves(changes: &[Change]) -> Vec<(&String, &String)> {
    let mut sources: HashMap<&str, &String> = HashMap::default();
    for change in changes {
        sources.extend(blob_of(&change.before).map(|blob| (blob, &change.path)));
    }
    let (mut moves, mut created) = (Vec::new(), Vec::new());
    for change in changes {
        let Some(blob) = blob_of(&change.after) else { continue };
        match sources.get(blob) {
            Some(&source) if *source != change.path => moves.push((source, &change.path)),
            None if change.before.is_none() => created.push(&change.path),
            _ => {}
        }
    }
    // A file that was moved and edited in one call looks like one deleted and one created.
    let kept: HashSet<&str> = changes.iter().filter_map(|change| blob_of(&change.after)).collect();
    let mut deleted = Vec::new();
    for change in changes.iter().filter(|change| change.after.is_none()) {
        if blob_of(&change.before).is_some_and(|blob| !kept.contains(blob)) {
            deleted.push(&change.path);
        }
    }
    if deleted.len() <= MOST_PAIRED_BLINDLY {
        for path in created {
            moves.extend(deleted.iter().map(|source| (*source, path)));
        }
        return moves;
    }
    let by_name: HashMap<&str, &String> = deleted.into_iter().map(|it| (name_of(it), it)).collect();
    for path in created {
        moves.extend(by_name.get(name_of(path)).map(|source| (*source, path)));
    }
    moves
}
