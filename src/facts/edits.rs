//! The edits that were applied: by an editing tool, or plainly by a command such as `sed -i`.

use rayon::prelude::*;

use super::Act;
use super::files::{is_code, is_source};
use super::line_counts::{changed_lines, line_count};
use super::snapshots::Seen;
use crate::error::Result;
use crate::session::{Action, Change, EditText, Ended, Event, Session};
use crate::shell::{Done, Effect};
use crate::text::digest;

/// All that one call did to one file, or one of its replacements there.
#[derive(Clone, Debug)]
pub(crate) struct AppliedEdit {
    /// The result of the call that made it.
    pub event: usize,
    /// Among the edits of its call.
    pub(super) position: u32,
    /// Resolved, and not yet redacted.
    pub path: String,
    /// With digests for its texts.
    pub change: Change<u64>,
    /// Lines. A write adds all of its own, since the session does not hold the file before it.
    pub added: u32,
    pub removed: u32,
    /// Whether a check could depend on it.
    pub is_code: bool,
    /// `None` where no snapshot was taken.
    pub seen: Option<Seen>,
}

impl AppliedEdit {
    /// A command changed the file without naming it.
    pub(crate) fn is_side_effect(&self) -> bool {
        self.seen.is_some_and(|seen| seen.is_side_effect)
    }

    /// The old and the new text of a replacement, read again.
    pub(crate) fn replacement(&self, session: &Session) -> Result<Option<(String, String)>> {
        if self.change.old_text().is_none() {
            return Ok(None);
        }
        match session.call_text(self.event)?.edits.into_iter().nth(self.position as usize) {
            Some(EditText { change: Change::Replace { old, new }, .. }) => Ok(Some((old, new))),
            _ => Ok(None),
        }
    }
}

/// In order, in one list for each thread's share of the work.
pub(super) fn by_tools(session: &Session) -> Result<Vec<Vec<AppliedEdit>>> {
    let is_applied = |event: &Event| {
        event
            .result()
            .is_some_and(|result| result.action == Action::Edit && result.ended == Ended::Ok)
    };
    let results: Vec<usize> =
        session.counted().filter(|(_, event)| is_applied(event)).map(|(at, _)| at).collect();
    let add_call = |mut edits: Vec<AppliedEdit>, event| {
        let texts = session.call_text(event)?.edits.into_iter().zip(0..);
        edits.extend(texts.map(|(edit, position)| measured(event, position, edit)));
        Ok(edits)
    };
    results.into_par_iter().try_fold(Vec::new, add_call).collect()
}

/// The edits by tools and those by commands, in the order of the branch.
pub(super) fn merged(by_tools: Vec<Vec<AppliedEdit>>, acts: &[Act]) -> Vec<AppliedEdit> {
    let mut others = by_commands(acts).into_iter().peekable();
    let mut edits = Vec::with_capacity(others.len() + by_tools.iter().map(Vec::len).sum::<usize>());
    for edit in by_tools.into_iter().flatten() {
        while let Some(earlier) = others.next_if(|other| other.event < edit.event) {
            edits.push(earlier);
        }
        edits.push(edit);
    }
    edits.extend(others);
    edits
}

fn measured(event: usize, position: u32, EditText { path, change }: EditText) -> AppliedEdit {
    let (added, removed) = match &change {
        Change::Replace { old, new } => changed_lines(old, new),
        Change::Write(text) => (line_count(text) as u32, 0),
        Change::Delete | Change::Unstated => (0, 0),
    };
    AppliedEdit {
        event,
        position,
        is_code: is_code(&path),
        path,
        change: change.map(digest),
        added,
        removed,
        seen: None,
    }
}

fn by_commands(acts: &[Act]) -> Vec<AppliedEdit> {
    let mut edits = Vec::new();
    for act in acts.iter().filter(|act| act.done != Done::No) {
        let (paths, change) = match &act.effect {
            Effect::Rewrites(paths) => (paths, Change::Unstated),
            Effect::Removes(paths) => (paths, Change::Delete),
            _ => continue,
        };
        for path in paths.iter().filter(|path| is_source(path)) {
            let path = path.clone();
            edits.push(AppliedEdit {
                event: act.event,
                position: 0,
                path,
                change,
                added: 0,
                removed: 0,
                is_code: true,
                seen: None,
            });
        }
    }
    edits
}

/// A file that the agent wrote whole and later deleted leaves nothing to check.
pub(super) fn mark_throwaway_files(edits: &mut [AppliedEdit]) {
    let mut ends: foldhash::HashMap<u64, (bool, bool)> = foldhash::HashMap::default();
    for edit in edits.iter() {
        let may_be_new = matches!(edit.change, Change::Write(_) | Change::Unstated);
        let is_made = edit.seen.map_or(may_be_new, |seen| seen.is_created);
        ends.entry(digest(&edit.path)).or_insert((is_made, false)).1 =
            edit.change == Change::Delete;
    }
    for edit in edits {
        if ends[&digest(&edit.path)] == (true, true) {
            edit.is_code = false;
        }
    }
}
