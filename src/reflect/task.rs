//! Everything that a review may draw on: the session, the attempts that resets abandoned, and their checkpoints.

use std::collections::HashMap;

use serde::Deserialize;

use crate::error::Result;
use crate::evidence::Evidence;
use crate::session::{Kind, Session};
use crate::text::redact::Redacted;

pub struct Task {
    /// Oldest first. The last is the session under review.
    pub attempts: Vec<Attempt>,
    /// What could not be loaded, as sentences.
    pub gaps: Vec<String>,
    /// Checkpoints that were saved, but are missing or altered.
    pub unavailable_checkpoint_ids: Vec<String>,
}

pub struct Attempt {
    pub evidence: Evidence,
    /// The reason given for the reset that ended it, redacted and on one line.
    pub reset_reason: Option<String>,
    /// The valid ones, by the event of their compaction.
    pub checkpoints: HashMap<usize, ValidCheckpoint>,
}

pub struct ValidCheckpoint {
    pub id: String,
    pub text: Redacted,
}

impl Task {
    /// "Attempt 1 of 3" where there were resets.
    pub fn label(&self, attempt: usize) -> String {
        match self.attempts.len() {
            1 => "The session".to_owned(),
            total => format!("Attempt {} of {total}", attempt + 1),
        }
    }

    pub fn current(&self) -> Option<&Attempt> {
        self.attempts.last()
    }
}

/// The `reset-context` record, as far as a review needs it.
#[derive(Debug, Default, Deserialize)]
#[serde(default)]
pub struct StoredReset {
    pub schema_version: String,
    pub reason: Option<String>,
    pub parent_session_file: Option<String>,
    pub parent_leaf_id: Option<String>,
}

impl StoredReset {
    pub const SCHEMA: &str = "reset-context-v1";

    /// The reset that started this session. A parent's copy of the record points at its own branch, and is passed over.
    pub fn that_started(session: &Session) -> Result<Option<Self>> {
        for (index, event) in session.events.iter().enumerate() {
            match event.kind {
                Kind::ResetRecord => {
                    let reset = Self::deserialize(session.record(index)?).unwrap_or_default();
                    let ends_here = reset.parent_leaf_id.as_deref().is_some_and(|leaf| session.find(leaf).is_some());
                    if !ends_here {
                        return Ok(Some(reset));
                    }
                }
                Kind::Assistant { .. } => break,
                _ => {}
            }
        }
        Ok(None)
    }
}
