//! Loads what a review draws on, by following resets from child to parent. What cannot be loaded becomes a stated gap.

use std::collections::{HashMap, HashSet};
use std::path::{Path, PathBuf};

use uuid::Uuid;

use super::load::open_file;
use crate::cancel::Cancel;
use crate::error::{Error, Result};
use crate::evidence::{Evidence, quote};
use crate::reflect::checkpoint_record::{self, BindingStatus, StoredCheckpoint, sha256};
use crate::reflect::task::{Attempt, StoredReset, Task, ValidCheckpoint};
use crate::report::document;
use crate::session::{Kind, Session};
use crate::store::artifacts::{self, Artifact};
use crate::text::redact::redact;

const MAX_ATTEMPTS: usize = 100;
const REASON_LENGTH: usize = 500;
const ID_LENGTH: usize = 60;

pub fn load(session: Session, workspace: &Path, follow_resets: bool, cancel: &Cancel) -> Result<Task> {
    let mut task = Task { attempts: Vec::new(), gaps: Vec::new(), unavailable_checkpoint_ids: Vec::new() };
    let mut visited = HashSet::from([identity(&session)]);
    let mut next = Some((session, None));
    while let Some((session, reset_reason)) = next.take() {
        if let Some(reset) = StoredReset::that_started(&session)?.filter(|_| follow_resets) {
            let reason = reset.reason.as_deref().filter(|reason| !reason.trim().is_empty()).unwrap_or("(none)");
            let parent = parent(&reset, &session, cancel)?.and_then(|parent| match () {
                _ if !visited.insert(identity(&parent)) => {
                    Err("the resets lead back to a session that is already covered".to_owned())
                }
                _ if visited.len() > MAX_ATTEMPTS => Err(format!("a review covers at most {MAX_ATTEMPTS} attempts")),
                _ => Ok(parent),
            });
            match parent {
                Ok(parent) => next = Some((parent, Some(quote(reason, REASON_LENGTH)))),
                Err(why) => task.gaps.push(quote(
                    &format!("An attempt before a reset is not covered: {}.", why.trim_end_matches('.')),
                    REASON_LENGTH,
                )),
            }
        }
        let checkpoints = checkpoints(&session, workspace, &mut task)?;
        task.attempts.push(Attempt { evidence: Evidence::gather(session)?, reset_reason, checkpoints });
    }
    task.attempts.reverse();
    Ok(task)
}

/// The text of a saved checkpoint and the workspace that holds it, if the file is there and unchanged.
pub fn saved_text(stored: &StoredCheckpoint, workspace: &Path) -> Option<(String, PathBuf)> {
    let artifact = Artifact::checkpoint(Uuid::try_parse(&stored.checkpoint_id).ok()?);
    let recorded = stored.workspace.as_deref().map(Path::new).filter(|path| path.is_absolute());
    recorded.into_iter().chain([workspace]).find_map(|workspace| {
        let text = artifacts::read(&artifact.path(workspace)).ok()?;
        let body = document::parse(&text)?.1;
        // git and editors turn line ends into CRLF, which changes no word.
        let matching = [body.to_owned(), body.replace("\r\n", "\n")]
            .into_iter()
            .find(|body| Some(sha256(body)) == stored.report_sha256);
        Some((matching?, workspace.to_owned()))
    })
}

fn identity(session: &Session) -> String {
    session.header.id.clone().unwrap_or_else(|| session.name.clone())
}

/// The outer error ends the review. The inner one says why this parent cannot be had.
pub fn parent(reset: &StoredReset, child: &Session, cancel: &Cancel) -> Result<std::result::Result<Session, String>> {
    if reset.schema_version != StoredReset::SCHEMA {
        return Ok(Err(unknown_schema(&reset.schema_version)));
    }
    let (Some(file), Some(leaf)) = (&reset.parent_session_file, &reset.parent_leaf_id) else {
        return Ok(Err("its session was not saved".to_owned()));
    };
    // Sessions that were moved together still find each other.
    let beside_child = Path::new(&child.name).with_file_name(file.rsplit(['/', '\\']).next().unwrap_or_default());
    let opened = open_file(Path::new(file), Some(leaf), cancel)
        .or_else(|error| open_file(&beside_child, Some(leaf), cancel).or(Err(error)));
    cancel.check()?;
    Ok(opened.map_err(|error: Error| error.to_string()))
}

fn checkpoints(session: &Session, workspace: &Path, task: &mut Task) -> Result<HashMap<usize, ValidCheckpoint>> {
    let events = session.events.iter().enumerate();
    let compactions: HashMap<&str, usize> = events
        .filter(|(_, event)| matches!(event.kind, Kind::Compaction { .. }))
        .map(|(index, event)| (&*event.reference, index))
        .collect();
    let mut valid = HashMap::new();
    for data in session.checkpoint_records()? {
        let Some(&compaction) = data["compaction_id"].as_str().and_then(|id| compactions.get(id)) else { continue };
        let id = quote(data["checkpoint_id"].as_str().unwrap_or_default(), ID_LENGTH);
        let text = match (StoredCheckpoint::read(&data), data["schema_version"].as_str().unwrap_or_default()) {
            (Some(stored), _) if stored.status != BindingStatus::Bound || !stored.has_text() => continue,
            (Some(stored), _) => saved_text(&stored, workspace).ok_or("its file is missing or was altered".to_owned()),
            (None, checkpoint_record::SCHEMA) => Err("its record is damaged".to_owned()),
            (None, schema) => Err(unknown_schema(schema)),
        };
        match text {
            Ok((text, _)) => drop(valid.insert(compaction, ValidCheckpoint { id, text: redact(&text) })),
            Err(why) => {
                task.gaps.push(format!("Checkpoint {id} is unavailable: {why}."));
                task.unavailable_checkpoint_ids.push(id);
            }
        }
    }
    Ok(valid)
}

fn unknown_schema(schema: &str) -> String {
    format!("its record has the schema {:?}, which needs a newer pi-debrief", quote(schema, ID_LENGTH))
}
