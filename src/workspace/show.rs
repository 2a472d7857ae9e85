//! The agent's net change, as a list and a diff. It changes nothing in the work tree.

use super::Result;
use super::caution::Caution;
use super::choice::{self, Scope};
use super::diff;
use super::history::History;
use super::ledger::{self, Ledger, Record, TaskSteps};
use super::listing::{self, Listing};
use super::project::Project;
use super::step::{Change, Maker};
use super::store::Store;
use crate::cancel::Cancel;

const MOST_DIFF_BYTES: usize = 1 << 20;
const MOST_IN_DIFF: usize = 1000;

pub(crate) fn show(task: &TaskSteps, scope: &Scope, cancel: &Cancel) -> Result<Listing> {
    let (project, mut store) = ledger::open(&task.folders)?;
    let (mut listing, changes) = list(task, scope, &project, &mut store)?;
    cancel.check()?;
    let mut diff = Vec::new();
    for (heading, changes) in ["", "\nPerhaps not the agent's:\n\n"].into_iter().zip(changes) {
        if !changes.is_empty() {
            diff.extend(heading.bytes());
            diff.extend(diff::patch(
                &changes.iter().take(MOST_IN_DIFF).collect::<Vec<_>>(),
                &store,
                &[],
            )?);
        }
        if changes.len() > MOST_IN_DIFF {
            diff.extend(b"(The diff is cut here, at 1,000 files.)\n");
        }
    }
    if diff.len() > MOST_DIFF_BYTES {
        diff.truncate(MOST_DIFF_BYTES);
        diff.extend(b"\n(The diff is cut here, at 1 MiB.)");
    }
    listing.diff = Some(String::from_utf8_lossy(&diff).into_owned());
    Ok(listing)
}

/// The lines that `show` counts as added and removed in each file. This makes no store.
pub(crate) fn count_lines(task: &TaskSteps) -> Result<Vec<(String, (u32, u32))>> {
    let is_stored = |id: &String| Store::holds_step(&task.folders.stores, id);
    if !task.steps.iter().any(is_stored) {
        return Ok(Vec::new());
    }
    let project = Project::find(&task.folders.cwd)?;
    let Some(store) = Store::newest(&task.folders.stores, &project)? else { return Ok(Vec::new()) };
    let (listing, _) = list(task, &Scope::default(), &project, &mut store.with_earlier_days()?)?;
    // For a file that is in both, the later row holds.
    let rows = listing.optional.into_iter().chain(listing.files);
    Ok(rows.filter_map(|row| Some((row.path, row.lines?))).collect())
}

/// With the changes that are the agent's, and those that may be.
fn list(
    task: &TaskSteps,
    scope: &Scope,
    project: &Project,
    store: &mut Store,
) -> Result<(Listing, [Vec<Change>; 2])> {
    let ledger = Ledger::load(task, store);
    let records: Vec<Record> = choice::for_diff(&ledger, scope, project)?;
    let (mut agents, mut unsure, mut left) = (Vec::new(), Vec::new(), Vec::new());
    for &record in &records {
        match Caution::of_maker(record.change) {
            _ if record.change.maker == Maker::Git || record.change.unkept().is_some() => {
                left.push(record)
            }
            Some(caution) => unsure.push((record, caution)),
            None => agents.push(record),
        }
    }
    let mut listing = Listing::default();
    let changes = listing::net_changes(History::of(agents.iter()), store)?;
    listing.files = listing::rows(&changes, project, store)?;
    let optional = listing.list_optional(&unsure, project, store)?;
    listing.list_left(&left, project);
    listing.add_notes(&ledger, &task.gaps, ledger.steps_of_requests(&records));
    Ok((listing, [changes, optional]))
}
