//! A step: what one batch of tool calls, or one revert, did to the files. It is stored as JSON.

use serde::{Deserialize, Serialize};

pub(super) const SCHEMA: &str = "debrief-step-v1";

#[derive(Debug, Serialize, Deserialize)]
pub(super) struct Step {
    pub schema_version: String,
    pub changes: Vec<Change>,
    /// Whether another commit was checked out afterwards.
    pub moved_head: bool,
    pub by: By,
    /// A revert or a restore is saved before it writes, and marked once it has run to its end.
    pub is_finished: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub(super) enum By {
    Agent,
    Revert,
    /// It undoes a revert.
    Restore,
}

/// `None` is a path at which there is nothing.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(super) struct Change {
    pub path: String,
    pub before: Option<State>,
    pub after: Option<State>,
}

/// `blob` is the id of the bytes in a store, and `mode` holds the permission bits.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(tag = "kind", rename_all = "kebab-case")]
pub(super) enum State {
    File {
        blob: String,
        mode: u32,
    },
    Link {
        blob: String,
    },
    Folder {
        mode: u32,
    },
    /// Something whose content no store holds. It is never touched.
    Unkept {
        why: Unkept,
    },
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub(super) enum Unkept {
    TooLarge,
    Unreadable,
    /// It changed while it was being read.
    Busy,
    /// This may be the only copy of a file from a place that no snapshot covers.
    MovedIn,
    Repository,
    Uncovered,
    /// It was not covered, and is gone.
    Vanished,
}

impl Step {
    pub(super) fn of(by: By, changes: Vec<Change>) -> Self {
        let is_finished = by == By::Agent;
        Self { schema_version: SCHEMA.to_owned(), changes, moved_head: false, by, is_finished }
    }

    pub(super) fn add_unkept(&mut self, paths: impl IntoIterator<Item = String>, why: Unkept) {
        let state = Some(State::Unkept { why });
        for path in paths {
            self.changes.push(Change { path, before: state.clone(), after: state.clone() });
        }
    }

    pub(super) fn is_unfinished(&self, by: By) -> bool {
        self.by == by && !self.is_finished
    }
}

impl Change {
    /// Folders are recorded so that they can be made and removed, but people are not shown them.
    pub(super) fn is_of_folder(&self) -> bool {
        let is_folder = |state: &Option<State>| matches!(state, None | Some(State::Folder { .. }));
        is_folder(&self.before) && is_folder(&self.after)
    }

    pub(super) fn unkept(&self) -> Option<Unkept> {
        [&self.before, &self.after].into_iter().find_map(|state| match state {
            Some(State::Unkept { why }) => Some(*why),
            _ => None,
        })
    }
}

pub(super) fn blob_of(state: &Option<State>) -> Option<&str> {
    match state {
        Some(State::File { blob, .. } | State::Link { blob }) => Some(blob),
        _ => None,
    }
}

impl Unkept {
    pub(super) fn describe(self) -> &'static str {
        match self {
            Self::TooLarge => "it is over 8 MiB, so it has no snapshot",
            Self::Unreadable => "it could not be read",
            Self::Busy => "it changed while its snapshot was taken",
            Self::MovedIn => "it may have been moved here from a place that has no snapshot",
            Self::Vanished => "the agent deleted or moved it, and what git ignores has no snapshot",
            Self::Repository => "it is a git repository of its own",
            Self::Uncovered => "it is ignored, in another repository or outside the work tree",
        }
    }
}
