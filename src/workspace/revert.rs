//! What the user can do with recorded steps: see them, list a revert, and make it.

use std::collections::BTreeMap;
use std::io;
use std::path::PathBuf;

use serde::{Deserialize, Serialize};
use uuid::Uuid;

use super::apply::{self, Proceed};
use super::diff::{self, FileLine};
use super::history::History;
use super::plan;
use super::project::Project;
use super::step::{By, Change, Step};
use super::store::Store;
use super::{Folders, Problem, Result, is_within};
use crate::cancel::Cancel;
use crate::store::artifacts;

/// The most files whose lines are counted and shown.
const MOST_LISTED: usize = 1000;
const MOST_DIFF_BYTES: usize = 1 << 20;

#[derive(Deserialize)]
#[cfg_attr(test, derive(ts_rs::TS), ts(rename = "RevertRequest"))]
#[serde(rename_all = "camelCase")]
pub(crate) struct Request {
    pub folders: Folders,
    /// The steps to take out, oldest first.
    pub steps: Vec<String>,
    /// Only these files and folders, as seen from Pi's folder. With none, all.
    pub paths: Vec<PathBuf>,
    /// The steps are reverts, and the files are to come back.
    pub brings_back: bool,
}

/// What the agent changed, or what a revert would.
#[derive(Debug, Default, Serialize)]
#[cfg_attr(test, derive(ts_rs::TS), ts(optional_fields, rename = "FileListing"))]
#[serde(rename_all = "camelCase")]
pub(crate) struct Listing {
    /// Each says what the steps did to the file, not what a revert does.
    pub files: Vec<FileLine>,
    pub more: usize,
    pub left: Vec<LeftFile>,
    pub moved_head: bool,
    /// How many steps have expired or are damaged.
    pub lost_steps: usize,
    /// The last revert, or restore, was killed. Making this one finishes it, even with no files.
    pub finishes_earlier: bool,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub diff: Option<String>,
    /// The revert's own step, which `make` takes.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub step: Option<String>,
}

#[derive(Debug, Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
pub(crate) struct LeftFile {
    pub path: String,
    pub why: String,
}

#[derive(Deserialize)]
#[cfg_attr(test, derive(ts_rs::TS), ts(optional_fields, rename = "RevertOrder"))]
#[serde(rename_all = "camelCase")]
pub(crate) struct Order {
    pub folders: Folders,
    pub step: String,
    /// This session's earlier reverts, and its steps that brought files back.
    pub earlier: Vec<String>,
    /// Names the patch. Absent where files are brought back.
    #[cfg_attr(test, ts(as = "Option<String>"))]
    pub reset_id: Option<Uuid>,
}

#[derive(Debug, Serialize)]
#[cfg_attr(test, derive(ts_rs::TS), ts(optional_fields, rename = "MadeRevert"))]
pub(crate) struct Made {
    /// The files that this revert changed.
    pub changed: Vec<String>,
    pub left: Vec<LeftFile>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub patch: Option<String>,
}

impl Request {
    fn taker(&self) -> By {
        if self.brings_back { By::Restore } else { By::Revert }
    }
}

/// The net effect of the steps, without what others changed between them.
pub(crate) fn show(request: &Request, cancel: &Cancel) -> Result<Listing> {
    let (project, mut store) = open(&request.folders)?;
    let (history, mut listing) = load(request, &project, &store)?;
    let mut changes = Vec::new();
    for (path, of_path) in history.by_path {
        cancel.check()?;
        let (first, last) = (&of_path[0], &of_path[of_path.len() - 1]);
        if let Some(why) = of_path.iter().find_map(Change::unkept) {
            listing.left.push(left_file(&project, &path, why.describe()));
            continue;
        }
        let taken_out = plan::take_out(&of_path, last.after.clone(), &mut store)?;
        let before =
            if taken_out.stopped.is_none() { taken_out.state } else { first.before.clone() };
        if before != last.after {
            changes.push(Change { path, before, after: last.after.clone() });
        }
    }
    let listed = list(&mut listing, &changes, &project, &store)?;
    let mut patch = diff::patch(&listed, &store, &[])?;
    if patch.len() > MOST_DIFF_BYTES {
        patch.truncate(MOST_DIFF_BYTES);
        patch.extend(b"\n(The diff is cut here, at 1 MiB.)");
    }
    listing.diff = Some(String::from_utf8_lossy(&patch).into_owned());
    Ok(listing)
}

/// Stores the files as they are now, and lists what a revert would do to them.
pub(crate) fn prepare(request: &Request, cancel: &Cancel) -> Result<Listing> {
    let (project, mut store) = open(&request.folders)?;
    let (history, mut listing) = load(request, &project, &store)?;
    let plan = plan::plan(&history, &project, &mut store, cancel)?;
    let taken_out: Vec<Change> = plan.changes.iter().map(reversed).collect();
    list(&mut listing, &taken_out, &project, &store)?;
    listing.left = plan.left.iter().map(|(path, why)| left_file(&project, path, why)).collect();
    listing.step = Some(store.add_step(&Step::of(request.taker(), plan.changes))?);
    Ok(listing)
}

pub(crate) fn make(order: &Order, cancel: &Cancel) -> Result<Made> {
    make_while(order, cancel, &mut || cancel.check().map_err(io::Error::other))
}

pub(super) fn make_while(order: &Order, cancel: &Cancel, proceed: Proceed) -> Result<Made> {
    let (project, mut store) = open(&order.folders)?;
    let mut step = store.step(&order.step).ok_or_else(|| Problem::failed("its list is gone"))?;
    let earlier: Vec<Step> = order.earlier.iter().filter_map(|id| store.step(id)).collect();
    let unfinished = finished_by_earlier(&earlier, &step, &project, &mut store, cancel)?;
    let mut patch = keep_patch(order, &earlier, &step, &project, &store)?;

    let only_revert = store.lock_all()?;
    for change in earlier.iter().flat_map(|step| &step.changes) {
        apply::remove_partial(&change.path, &project.root);
    }
    let failed = apply::apply(&step.changes, &project.root, &store, proceed)?;
    drop(only_revert);
    proceed()?;

    let mut left = Vec::new();
    let mut unchanged = foldhash::HashSet::default();
    for (change, why) in failed {
        let is_full_folder = change.is_of_folder() && change.after.is_none();
        let why = if is_full_folder { "the folder still holds other files" } else { &why };
        left.push(left_file(&project, &change.path, why));
        unchanged.insert(change.path.clone());
    }
    step.changes.retain(|change| !unchanged.contains(&change.path));
    step.is_finished = true;
    // Both only tidy up: on a full disk, what was written before the files changed still holds.
    let _ = store.write_step(&order.step, &step);
    if !left.is_empty() {
        patch = keep_patch(order, &earlier, &step, &project, &store).unwrap_or(patch);
    }
    let files = unfinished.iter().chain(&step.changes).filter(|change| !change.is_of_folder());
    Ok(Made { changed: files.map(|change| project.shown(&change.path)).collect(), left, patch })
}

fn open(folders: &Folders) -> Result<(Project, Store)> {
    let project = Project::find(&folders.cwd)?;
    let store = Store::open(&folders.stores, &project)?.with_earlier_days()?;
    Ok((project, store))
}

fn load(request: &Request, project: &Project, store: &Store) -> Result<(History, Listing)> {
    let steps: Vec<Step> = request.steps.iter().filter_map(|id| store.step(id)).collect();
    let listing = Listing {
        lost_steps: request.steps.len() - steps.len(),
        moved_head: steps.iter().any(|step| step.moved_head),
        finishes_earlier: steps.last().is_some_and(|it| it.is_unfinished(request.taker())),
        ..Listing::default()
    };
    let mut history = History::left_for(request.taker(), steps);
    let mut chosen = Vec::new();
    for given in &request.paths {
        let spellings = [project.path_of(given), project.real_path_of(given)];
        let has_changes =
            |choice: &String| history.by_path.keys().any(|path| is_within(path, choice));
        let Some(choice) = spellings.into_iter().flatten().find(has_changes) else {
            return Err(Problem::failed(format!("{} has no change to revert", given.display())));
        };
        chosen.push(choice);
    }
    if !chosen.is_empty() {
        history.choose(&chosen);
    }
    Ok((history, listing))
}

/// Fills in the listing's files, and gives the changes that it now shows.
fn list<'a>(
    listing: &mut Listing,
    changes: &'a [Change],
    project: &Project,
    store: &Store,
) -> Result<Vec<&'a Change>> {
    let mut files: Vec<&Change> = changes.iter().filter(|it| !it.is_of_folder()).collect();
    // What happened to the user's own files matters most, and new files can be many.
    files.sort_by_key(|change| change.before.is_none());
    listing.more = files.len().saturating_sub(MOST_LISTED);
    files.truncate(MOST_LISTED);
    listing.files = diff::lines(&files, project, store)?;
    Ok(files)
}

/// The changes that the last revert made before it was killed. The user was never told of them.
fn finished_by_earlier(
    earlier: &[Step],
    step: &Step,
    project: &Project,
    store: &mut Store,
    cancel: &Cancel,
) -> Result<Vec<Change>> {
    let Some(last) = earlier.last().filter(|last| last.is_unfinished(step.by)) else {
        return Ok(Vec::new());
    };
    let planned: foldhash::HashSet<&str> = step.changes.iter().map(|it| &*it.path).collect();
    let paths = last.changes.iter().map(|change| &change.path);
    let mut made = Vec::new();
    for (change, now) in last.changes.iter().zip(plan::observe(paths, project, store, cancel)?) {
        if now == change.after && !planned.contains(&*change.path) {
            made.push(change.clone());
        }
    }
    Ok(made)
}

/// Saves what all of this reset's reverts take out, and gives the patch's path.
fn keep_patch(
    order: &Order,
    earlier: &[Step],
    step: &Step,
    project: &Project,
    store: &Store,
) -> Result<Option<String>> {
    let Some(reset_id) = order.reset_id else { return Ok(None) };
    let mut by_path: BTreeMap<&str, Change> = BTreeMap::new();
    for Step { by, changes, .. } in earlier.iter().chain([step]) {
        for change in changes {
            match by {
                By::Restore => by_path.remove(&*change.path),
                _ => by_path.insert(&change.path, reversed(change)),
            };
        }
    }
    let patch = diff::patch(&by_path.values().collect::<Vec<_>>(), store, &["--binary"])?;
    // The agent may have moved the folder that Pi runs in.
    let path = if order.folders.cwd.is_dir() {
        artifacts::save_patch(&order.folders.cwd, reset_id, &patch)?
    } else {
        project.root.join(artifacts::save_patch(&project.root, reset_id, &patch)?)
    };
    Ok(Some(path.display().to_string()))
}

fn reversed(change: &Change) -> Change {
    Change { path: change.path.clone(), before: change.after.clone(), after: change.before.clone() }
}

fn left_file(project: &Project, path: &str, why: &str) -> LeftFile {
    LeftFile { path: project.shown(path), why: why.to_owned() }
}
