//! Takes a snapshot before and after the agent's calls, and saves what differs as a step. What
//! changes at any other time is the user's, and only becomes the next step's starting point.

use std::collections::BTreeSet;
use std::fs;
use std::path::PathBuf;
use std::time::SystemTime;

use serde::{Deserialize, Serialize};

use super::attribution::{self, is_of_calls};
use super::diff::{self, FileLine};
use super::project::Project;
use super::snapshot::Snapshot;
use super::step::{By, Change, Step, Unkept};
use super::store::Store;
use super::{Folders, Problem, Result, retention};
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
        recorder.snapshot.watch(&recorder.project.root, recorder.snapshot.left_out.clone());
        let left_out: Vec<&str> = recorder.snapshot.left_out.iter().map(String::as_str).collect();
        fs::write(&recorder.left_out_list, left_out.join("\0"))?;
        Ok(recorder)
    }

    /// False once the user has deleted the snapshots.
    pub(crate) fn has_store(&self) -> bool {
        self.left_out_list.exists()
    }

    pub(crate) fn begin(&mut self, cancel: &Cancel) -> Result<()> {
        self.begun = None;
        let at = SystemTime::now();
        let Self { project, store, snapshot, .. } = self;
        let (update, head) =
            rayon_core::join(|| snapshot.update(project, store, cancel), || project.head());
        snapshot.watch(&project.root, update?.left_out);
        self.begun = Some(Begun { at, head });
        Ok(())
    }

    /// `None` if the calls changed nothing.
    pub(crate) fn end(&mut self, calls: &Calls, cancel: &Cancel) -> Result<Option<Recorded>> {
        let begun = self.begun.take();
        let begun = begun.ok_or_else(|| Problem::failed("the snapshot before the call failed"))?;
        let Self { project, store, snapshot, .. } = self;
        let (update, head) =
            rayon_core::join(|| snapshot.update(project, store, cancel), || project.head());
        let mut update = update?;

        let (edited, uncovered) = self.split_by_cover(&calls.edited);
        update.differences.retain(|difference| is_of_calls(difference, calls, &edited, begun.at));
        let took_ignored_file =
            calls.may_change_any && update.vanished.iter().any(|(_, is_folder)| !is_folder);
        let changes = attribution::changes(update.differences, begun.at, took_ignored_file);
        let mut step = Step::of(By::Agent, changes);
        step.add_unkept(uncovered, Unkept::Uncovered);
        if calls.may_change_any {
            step.add_unkept(update.new_repositories, Unkept::Repository);
            step.add_unkept(update.vanished.into_iter().map(|(path, _)| path), Unkept::Vanished);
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
            let is_no_file = matches!(
                change.unkept(),
                Some(Unkept::Uncovered | Unkept::Repository | Unkept::Vanished)
            );
            if !change.is_of_folder() && !is_no_file {
                listed.push(change);
            }
        }
        listed.sort_by_cached_key(|change| !is_source(&change.path));
        let more = listed.len().saturating_sub(MOST_LISTED);
        listed.truncate(MOST_LISTED);
        Ok(Recorded { step: id, files: diff::lines(&listed, &self.project, &self.store)?, more })
    }
}
