//! The `debrief-changes` record: the files that snapshots saw change. The extension writes it.

use std::collections::BTreeMap;

use serde::Deserialize;

use super::Stored;

#[derive(Debug, Default, Deserialize)]
pub(crate) struct StoredChanges {
    pub by: ChangedBy,
    /// The ids of the agent's calls.
    #[serde(default)]
    pub calls: Vec<String>,
    #[serde(default)]
    pub files: Vec<StoredFile>,
    /// What a revert put back or a restore brought back.
    #[serde(default)]
    pub paths: Vec<String>,
    /// Their ids in the snapshot store.
    #[serde(default)]
    pub steps: Vec<String>,
    /// Why the calls have no snapshot.
    pub gap: Option<String>,
    /// The step of the undo or the redo that is now done. Release 6fa8fe3 has none, and no `edits`.
    pub finishes: Option<String>,
    /// By step of the agent's: the files of which it took all changes out.
    #[serde(default)]
    pub edits: BTreeMap<String, Vec<String>>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub(crate) enum ChangedBy {
    #[default]
    Agent,
    /// It took out the edits of earlier attempts.
    Revert,
    /// It undid a revert.
    Restore,
    /// It took out edits of this task, with no reset.
    Undo,
    Redo,
    /// The reset was undone, but not its revert, so this session's own edits are gone too.
    KeptRevert,
    /// The reset was undone, and what its child's agent changed is still in the files.
    Child,
}

#[derive(Debug, Deserialize)]
pub(crate) struct StoredFile {
    pub path: String,
    pub status: FileStatus,
    /// Added and removed.
    pub lines: Option<(u32, u32)>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "lowercase")]
pub(crate) enum FileStatus {
    Created,
    Deleted,
    #[serde(other)]
    Changed,
}

impl Stored for StoredChanges {
    const SCHEMA: &str = "debrief-changes-v1";
}
