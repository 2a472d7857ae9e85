//! Works out what each file would be without some steps. It changes nothing in the work tree.

use std::fs;
use std::path::PathBuf;

use foldhash::{HashMap, HashSet};

use super::disk::{self, FileKind, Stamp};
use super::history::History;
use super::project::Project;
use super::step::{Change, State};
use super::store::Store;
use super::{Result, folders_above, name_of};
use crate::cancel::Cancel;

const CONFLICT: &str = "it was changed since, in a way that conflicts";

#[derive(Default)]
pub(super) struct Plan {
    /// From what is on disk to what should be.
    pub changes: Vec<Change>,
    /// Each path whose changes stay, with the reason.
    pub left: Vec<(String, String)>,
}

/// How far a path's changes could be taken back, and why no further.
pub(super) struct TakenOut {
    pub state: Option<State>,
    pub stopped: Option<&'static str>,
}

pub(super) fn plan(
    history: &History,
    project: &Project,
    store: &mut Store,
    cancel: &Cancel,
) -> Result<Plan> {
    let mut plan = Plan::default();
    let on_disk = observe(history.by_path.keys(), project, store, cancel)?;
    let ignored = ignored_by_user(history, project)?;
    for ((path, changes), now) in history.by_path.iter().zip(on_disk) {
        cancel.check()?;
        let TakenOut { state, stopped } = if ignored.contains(path) {
            TakenOut { state: now.clone(), stopped: Some("git now ignores it") }
        } else {
            take_out(changes, now.clone(), store)?
        };
        if let Some(why) = stopped
            && !changes.iter().all(Change::is_of_folder)
        {
            plan.left.push((path.clone(), why.to_owned()));
        }
        if state != now {
            plan.changes.push(Change { path: path.clone(), before: now, after: state });
        }
    }
    keep_last_copies(&mut plan, history, project);
    Ok(plan)
}

/// Undoes a path's changes, newest first, starting from `now`. After a conflict none is undone.
pub(super) fn take_out(
    changes: &[Change],
    now: Option<State>,
    store: &mut Store,
) -> Result<TakenOut> {
    let mut state = now.clone();
    for change in changes.iter().rev() {
        if let Some(why) = change.unkept() {
            return Ok(TakenOut { state, stopped: Some(why.describe()) });
        }
        if let Some(State::Unkept { why }) = state {
            return Ok(TakenOut { state, stopped: Some(why.describe()) });
        }
        if state == change.after {
            state = change.before.clone();
        } else if state != change.before {
            let Some(merged) = merge(&state, change, store)? else {
                let why = if now.is_none() { "it was deleted since" } else { CONFLICT };
                return Ok(TakenOut { state: now, stopped: Some(why) });
            };
            state = Some(merged);
        }
    }
    Ok(TakenOut { state, stopped: None })
}

/// `now` without `change`, if git can merge the three with no conflict.
fn merge(now: &Option<State>, change: &Change, store: &mut Store) -> Result<Option<State>> {
    let (
        Some(State::File { blob: now, mode: mode_now }),
        Some(State::File { blob: after, mode: mode_after }),
        Some(State::File { blob: before, mode: mode_before }),
    ) = (now, &change.after, &change.before)
    else {
        return Ok(None);
    };
    let mode = if mode_now == mode_after { *mode_before } else { *mode_now };
    if before == after || before == now {
        return Ok(Some(State::File { blob: now.clone(), mode }));
    }
    if now == after {
        return Ok(Some(State::File { blob: before.clone(), mode }));
    }
    let scratch = store.scratch_folder()?;
    let files = ["now", "after", "before"].map(|name| scratch.path().join(name));
    store.read(&[now, after, before], |index, bytes| fs::write(&files[index], bytes))?;
    let merged = store.git()?.args(["merge-file", "--stdout", "--quiet"]).args(&files).output()?;
    // Git refuses binary files in the same way.
    if !merged.status.success() {
        return Ok(None);
    }
    Ok(Some(State::File { blob: store.keep_bytes(&merged.stdout)?, mode }))
}

/// Stores what is at each path now, and gives its state.
pub(super) fn observe<'a>(
    paths: impl Iterator<Item = &'a String>,
    project: &Project,
    store: &mut Store,
    cancel: &Cancel,
) -> Result<Vec<Option<State>>> {
    let mut listings = HashMap::default();
    let mut files: Vec<(PathBuf, Stamp)> = Vec::new();
    let mut exists = Vec::new();
    for path in paths {
        let file = project.root.join(path);
        let is_there = is_listed(path, project, &mut listings);
        let stamp = if is_there { Stamp::at(&file)? } else { None };
        exists.push(stamp.is_some());
        files.extend(stamp.map(|stamp| (file, stamp)));
    }
    let mut states = store.keep(&files, cancel)?.into_iter();
    Ok(exists.into_iter().map(|exists| if exists { states.next() } else { None }).collect())
}

/// Whether each part of `path` is in a real folder under exactly that name. Asking for the path
/// would follow links, and on some file systems would take `A.js` for `a.js`.
fn is_listed<'a>(
    path: &'a str,
    project: &Project,
    listings: &mut HashMap<&'a str, HashSet<String>>,
) -> bool {
    for (folder, name) in [""].into_iter().chain(folders_above(path)).zip(path.split('/')) {
        let names = listings.entry(folder).or_insert_with(|| {
            let folder = project.root.join(folder);
            match Stamp::at(&folder) {
                Ok(Some(Stamp { kind: FileKind::Folder, .. })) => {
                    disk::names_in(&folder).unwrap_or_default()
                }
                _ => HashSet::default(),
            }
        });
        if !names.contains(name) {
            return false;
        }
    }
    true
}

/// The paths that have become ignored, unless that may be the work of the steps themselves.
fn ignored_by_user(history: &History, project: &Project) -> Result<HashSet<String>> {
    if history.by_path.keys().any(|path| name_of(path) == ".gitignore") {
        return Ok(HashSet::default());
    }
    let mut listings = HashMap::default();
    let mut paths = Vec::new();
    for (path, changes) in &history.by_path {
        let is_kept = changes.iter().any(|change| change.unkept().is_none());
        if is_kept && is_listed(path, project, &mut listings) {
            paths.push(path.as_str());
        }
    }
    let mut ignored = project.matched_by_ignore_rules(&paths)?;
    if !ignored.is_empty() {
        let tracked = project.tracked_despite_rules()?;
        ignored.retain(|path| !tracked.contains(path));
    }
    Ok(ignored)
}

/// If the agent moved `a` to `b` and `a` cannot come back, `b` has to stay.
fn keep_last_copies(plan: &mut Plan, history: &History, project: &Project) {
    let mut checked = 0;
    while let Some((origin, _)) = plan.left.get(checked).cloned() {
        checked += 1;
        let got_it = |change: &mut Change| history.origins_of(&change.path).any(|it| *it == origin);
        for copy in plan.changes.extract_if(.., got_it) {
            let why = format!("it may hold what was in {}", project.shown(&origin));
            plan.left.push((copy.path, why));
        }
    }
}
