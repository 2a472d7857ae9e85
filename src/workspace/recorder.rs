//! Takes a snapshot before and after the agent's calls, and saves what differs as a step. What
//! changes at any other time is the user's, and only becomes the next step's starting point.

use std::collections::BTreeSet;
use std::fs;
use std::path::PathBuf;
use std::time::{Duration, SystemTime};

use serde::{Deserialize, Serialize};

use super::diff::{self, FileLine};
use super::disk::{FileKind, is_surely_before};
use super::project::Project;
use super::snapshot::{Difference, Entry, Snapshot};
use super::step::{By, Change, State, Step, Unkept};
use super::store::Store;
use super::{Folders, Problem, Result, is_within, retention};
use crate::cancel::Cancel;
use crate::facts::is_source;

/// The most files that a step's entry in the session lists.
const MOST_LISTED: usize = 200;

#[derive(Clone, Deserialize)]
#[cfg_attr(test, derive(ts_rs::TS), ts(rename = "RecorderOptions"))]
#[serde(rename_all = "camelCase")]
pub(crate) struct Options {
    pub folders: Folders,
    pub session_id: String,
    /// Pi's own files are never recorded, even where they lie in the work tree.
    pub agent_folder: PathBuf,
    pub session_folder: PathBuf,
}

/// What is known of the calls that have just ended.
#[derive(Default, Deserialize)]
#[cfg_attr(test, derive(ts_rs::TS), ts(optional_fields, rename = "EndedCalls"))]
#[serde(rename_all = "camelCase")]
pub(crate) struct Calls {
    /// The files that `edit` and `write` changed.
    pub edited: Vec<PathBuf>,
    /// Whether one of the calls, such as a shell's, could have changed any file.
    pub may_change_any: bool,
    /// When the first began to run, in Unix milliseconds. It may have waited for consent.
    pub started_at: Option<f64>,
}

#[derive(Debug, Serialize)]
#[cfg_attr(test, derive(ts_rs::TS), ts(rename = "RecordedStep"))]
pub(crate) struct Recorded {
    pub step: String,
    /// Source files first.
    pub files: Vec<FileLine>,
    /// How many more files changed.
    pub more: usize,
}

pub(crate) struct Recorder {
    project: Project,
    store: Store,
    snapshot: Snapshot,
    left_out_list: PathBuf,
    /// Set from a `begin` that worked until its `end`.
    begun: Option<Begun>,
}

struct Begun {
    at: SystemTime,
    head: Option<String>,
}

impl Recorder {
    /// Takes the first snapshot.
    pub(crate) fn open(options: &Options, cancel: &Cancel) -> Result<Self> {
        let Folders { cwd, stores } = &options.folders;
        retention::remove_expired(stores)?;
        let project = Project::find(cwd)?;
        let store = Store::open(stores, &project)?;

        let (left_out_list, earlier_lists) = store.left_out_lists(&options.session_id)?;
        let mut left_out = BTreeSet::new();
        for list in earlier_lists.iter().filter_map(|path| fs::read(path).ok()) {
            left_out.extend(super::git::paths(&list).map(str::to_owned));
        }
        for folder in [stores, &options.agent_folder] {
            left_out.extend(project.real_path_of(folder).filter(|path| !path.is_empty()));
        }
        let session_folder = project.real_path_of(&options.session_folder);
        let snapshot = Snapshot::new(&project, left_out, session_folder)?;

        let mut recorder = Self { project, store, snapshot, left_out_list, begun: None };
        recorder.snapshot.update(&recorder.project, &mut recorder.store, cancel)?;
        let left_out: Vec<&str> = recorder.snapshot.left_out.iter().map(String::as_str).collect();
        fs::write(&recorder.left_out_list, left_out.join("\0"))?;
        Ok(recorder)
    }

    pub(crate) fn begin(&mut self, cancel: &Cancel) -> Result<()> {
        self.begun = None;
        let at = SystemTime::now();
        let Self { project, store, snapshot, .. } = self;
        let (update, head) =
            rayon::join(|| snapshot.update(project, store, cancel), || project.head());
        update?;
        self.begun = Some(Begun { at, head });
        Ok(())
    }

    /// `None` if the calls changed nothing.
    pub(crate) fn end(&mut self, calls: &Calls, cancel: &Cancel) -> Result<Option<Recorded>> {
        let begun = self.begun.take();
        let begun = begun.ok_or_else(|| Problem::failed("the snapshot before the call failed"))?;
        let Self { project, store, snapshot, .. } = self;
        let (update, head) =
            rayon::join(|| snapshot.update(project, store, cancel), || project.head());
        let mut update = update?;

        let (edited, uncovered) = self.split_by_cover(&calls.edited);
        update.differences.retain(|difference| is_of_calls(difference, calls, &edited, begun.at));
        let mut step = Step::of(By::Agent, changes(update.differences, begun.at));
        step.changes.extend(uncovered.into_iter().map(|path| unkept(path, Unkept::Uncovered)));
        if calls.may_change_any {
            let repositories = update.new_repositories.into_iter();
            step.changes.extend(repositories.map(|path| unkept(path, Unkept::Repository)));
            step.moved_head = head != begun.head;
        }
        if step.changes.is_empty() && !step.moved_head {
            return Ok(None);
        }
        self.save(&step).map(Some)
    }

    /// The edited files that the snapshot covers, and the others.
    fn split_by_cover(&self, edited: &[PathBuf]) -> (Vec<String>, Vec<String>) {
        let (mut covered, mut uncovered) = (Vec::new(), Vec::new());
        for given in edited {
            match self.project.real_path_of(given) {
                Some(path) if self.snapshot.covers(&path) => covered.push(path),
                Some(path) => uncovered.push(path),
                None if given.exists() => uncovered.push(given.to_string_lossy().into_owned()),
                None => {}
            }
        }
        (covered, uncovered)
    }

    fn save(&mut self, step: &Step) -> Result<Recorded> {
        let id = self.store.add_step(step)?;
        let mut listed: Vec<&Change> = Vec::new();
        for change in &step.changes {
            let is_no_file =
                matches!(change.unkept(), Some(Unkept::Uncovered | Unkept::Repository));
            if !change.is_of_folder() && !is_no_file {
                listed.push(change);
            }
        }
        listed.sort_by_key(|change| !is_source(&change.path));
        let more = listed.len().saturating_sub(MOST_LISTED);
        listed.truncate(MOST_LISTED);
        Ok(Recorded { step: id, files: diff::lines(&listed, &self.project, &self.store)?, more })
    }
}

/// An edit changes only its own file, and a call changes nothing before it runs.
fn is_of_calls(
    difference: &Difference,
    calls: &Calls,
    edited: &[String],
    begun_at: SystemTime,
) -> bool {
    if edited.iter().any(|path| is_within(path, &difference.path)) {
        return true;
    }
    let (Some(started_at), Some(after)) = (calls.started_at, &difference.after) else {
        return calls.may_change_any;
    };
    let started_at = SystemTime::UNIX_EPOCH + Duration::from_millis(started_at as u64);
    let changed = after.stamp.changed;
    // A file that moved with its folder keeps an even older time.
    let is_from_the_wait =
        is_surely_before(changed, started_at) && !is_surely_before(changed, begun_at);
    calls.may_change_any && !is_from_the_wait
}

fn changes(differences: Vec<Difference>, begun_at: SystemTime) -> Vec<Change> {
    let mut known_inodes = foldhash::HashSet::default();
    let mut known_blobs = foldhash::HashSet::default();
    for before in differences.iter().filter_map(|difference| difference.before.as_ref()) {
        if let State::File { blob, .. } = &before.state {
            known_inodes.insert(before.stamp.inode);
            known_blobs.insert(blob.clone());
        }
    }
    let is_moved_in = |Entry { state, stamp, .. }: &Entry| {
        let State::File { blob, .. } = state else { return false };
        let is_known = known_inodes.contains(&stamp.inode) || known_blobs.contains(blob);
        stamp.kind == FileKind::File && !is_known && is_surely_before(stamp.created, begun_at)
    };
    let mut changes = Vec::new();
    for Difference { path, before, after } in differences {
        let before = match &after {
            Some(after) if is_moved_in(after) => Some(State::Unkept { why: Unkept::MovedIn }),
            _ => before.map(|entry| entry.state),
        };
        changes.push(Change { path, before, after: after.map(|entry| entry.state) });
    }
    changes
}

fn unkept(path: String, why: Unkept) -> Change {
    Change { path, before: Some(State::Unkept { why }), after: Some(State::Unkept { why }) }
}
