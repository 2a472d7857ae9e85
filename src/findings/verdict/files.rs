//! What a task did to its files: the edits of all its attempts, less those that were reverted.

use foldhash::HashMap;
use indexmap::IndexMap;

use super::Place;
use crate::facts::AppliedEdit;
use crate::findings::Debrief;
use crate::records::changes::ChangedBy;
use crate::session::Change;
use crate::session::paths::is_scratch;
use crate::text::redact::{Redacted, quote};

const PATH_LENGTH: usize = 1000;

#[derive(Default)]
pub(crate) struct FileChange<'a> {
    /// Not yet redacted.
    pub path: &'a str,
    /// How many calls edited it.
    pub edits: u32,
    pub added: u32,
    pub removed: u32,
    pub is_deleted: bool,
    /// A command changed it too, by lines that the session does not give.
    pub has_uncounted: bool,
    last_edit: Option<Place>,
}

/// The edits that are still in the files, oldest first.
pub(super) struct StandingEdits<'a> {
    edits: Vec<(Place, &'a AppliedEdit)>,
    /// Where a revert or a restore last changed code. A check from before then ran on other code.
    pub code_reverted_at: Option<Place>,
}

impl FileChange<'_> {
    pub(crate) fn shown_path(&self) -> Redacted {
        quote(self.path, PATH_LENGTH)
    }
}

impl<'a> StandingEdits<'a> {
    pub(super) fn of(attempts: &[&'a Debrief]) -> Self {
        // By path: the place before which its edits are gone, and the revert's own place.
        let mut reverted: HashMap<&str, (Place, Place)> = HashMap::default();
        let mut restored: HashMap<&str, Place> = HashMap::default();
        for (attempt, debrief) in attempts.iter().enumerate() {
            for revert in &debrief.facts.reverts {
                let at = Place { attempt, event: revert.event };
                for path in &revert.paths {
                    if revert.by == ChangedBy::Restore {
                        reverted.remove(path.as_str());
                        restored.insert(path, at);
                    } else if revert.by == ChangedBy::KeptRevert {
                        reverted.insert(path, (at, at));
                    } else {
                        reverted.insert(path, (Place { event: 0, ..at }, at));
                    }
                }
            }
        }
        let most = attempts.iter().map(|debrief| debrief.facts.edits.len()).sum();
        let mut standing = Self { edits: Vec::with_capacity(most), code_reverted_at: None };
        for (attempt, debrief) in attempts.iter().enumerate() {
            for edit in debrief.facts.edits.iter().chain(&debrief.facts.child_edits) {
                let place = Place { attempt, event: edit.event };
                if edit.is_code {
                    let restored_at = restored.get(&*edit.path).copied();
                    standing.code_reverted_at = standing.code_reverted_at.max(restored_at);
                }
                match reverted.get(&*edit.path) {
                    Some(&(until, at)) if place < until && edit.is_code => {
                        standing.code_reverted_at = standing.code_reverted_at.max(Some(at));
                    }
                    Some(&(until, _)) if place < until => {}
                    _ => standing.edits.push((place, edit)),
                }
            }
        }
        if !standing.edits.is_sorted_by_key(|(place, _)| *place) {
            standing.edits.sort_by_key(|(place, _)| *place);
        }
        standing
    }

    pub(super) fn of_code(&self) -> impl DoubleEndedIterator<Item = (Place, &'a str)> {
        let of_code = self.edits.iter().filter(|(_, edit)| edit.is_code);
        of_code.map(|(place, edit)| (*place, &*edit.path))
    }

    pub(super) fn by_file(&self) -> Vec<FileChange<'a>> {
        let mut by_path: IndexMap<&str, FileChange, foldhash::fast::RandomState> =
            IndexMap::default();
        for &(place, edit) in &self.edits {
            let change = by_path.entry(&edit.path).or_default();
            change.path = &edit.path;
            change.edits += u32::from(change.last_edit != Some(place));
            change.last_edit = Some(place);
            change.added += edit.added;
            change.removed += edit.removed;
            change.is_deleted = edit.change == Change::Delete;
            let is_counted = edit.seen.is_some_and(|seen| seen.is_counted);
            change.has_uncounted |= edit.change == Change::Unstated && !is_counted;
        }
        let mut changes: Vec<FileChange> = by_path.into_values().collect();
        changes.sort_by_cached_key(|change| is_scratch(change.path));
        changes
    }
}
