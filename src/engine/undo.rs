//! Finds the steps that snapshots recorded for a saved task, for a diff or an undo from a shell.

use std::path::PathBuf;

use crate::error::{Error, Result};
use crate::records::changes::StoredChanges;
use crate::reflect::task::Task;
use crate::session::{RecordKind, Session};
use crate::store::agent_folders;
use crate::workspace::ledger::TaskSteps;
use crate::workspace::{Folders, journal};

pub(crate) fn steps_of(task: &Task) -> Result<TaskSteps> {
    let sessions: Vec<&Session> = task.attempts.iter().map(|it| &it.debrief.session).collect();
    let header = sessions.last().map(|session| &session.header);
    let Some((cwd, id)) = header.and_then(|it| Some((it.cwd.as_ref()?, it.id.as_ref()?))) else {
        let why = "The session does not give its folder and its id, so it has no snapshots.";
        return Err(Error::InvalidArgument(why.to_owned()));
    };
    let cwd = PathBuf::from(cwd);
    let folders = Folders { stores: agent_folders::snapshots(&cwd), cwd };
    let mut steps = TaskSteps { folders, session_id: id.clone(), ..TaskSteps::default() };
    for (attempt, session) in sessions.iter().enumerate() {
        add_records(session, &mut steps)?;
        // The journal also has what the session's other branches did.
        let reset_at = sessions.get(attempt + 1).and_then(|next| next.header.at);
        let id = session.header.id.as_deref().unwrap_or_default();
        for note in journal::read(&steps.folders.stores, id) {
            if reset_at.is_none_or(|reset_at| note.at <= reset_at) {
                steps.steps.extend(note.step);
                steps.gaps.extend(note.gap);
            }
        }
    }
    steps.gaps.sort();
    steps.gaps.dedup();
    Ok(steps)
}

fn add_records(session: &Session, steps: &mut TaskSteps) -> Result<()> {
    let mut starts_request = true;
    for (at, event) in session.events.iter().enumerate() {
        starts_request |= event.is_request();
        if !event.is_record(RecordKind::Changes) {
            continue;
        }
        let record =
            crate::records::read::<StoredChanges>(&session.record(at)?).map_err(|why| {
                Error::InvalidArgument(format!("A change cannot be read: {}.", why.describe()))
            })?;
        if starts_request && let Some(first) = record.steps.first() {
            steps.request_starts.push(first.clone());
            starts_request = false;
        }
        steps.steps.extend(record.steps);
        steps.gaps.extend(record.gap);
    }
    Ok(())
}
