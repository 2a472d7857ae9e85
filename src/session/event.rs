//! What can happen in a session.

use super::{Part, Span};

#[derive(Debug)]
pub struct Event {
    /// What a citation names: the entry's id, or `L<line>` where it has none. Only letters, digits, `_` and `-`.
    pub reference: Box<str>,
    /// 1-based.
    pub line: u32,
    /// Unix time in milliseconds.
    pub at: Option<i64>,
    pub kind: Kind,
    pub presence: Presence,
    pub usage: Option<Box<Usage>>,
    pub(super) span: Span,
}

#[derive(Debug)]
pub enum Kind {
    User,
    Assistant {
        stop: Stop,
        spoke: bool,
        calls: Box<[Call]>,
    },
    ToolResult {
        action: Action,
        is_error: bool,
        digest: u64,
        call: Option<CallAt>,
        /// Where the text is one string.
        output: Option<Part>,
    },
    /// A shell command that the user ran.
    UserShell {
        failed: bool,
    },
    /// A message that an extension added to the context.
    Note,
    BranchSummary,
    /// `first_kept` is the first event that stayed in the context.
    Compaction {
        first_kept: usize,
    },
    ReviewRequest,
    ReviewRecord,
    ResetRecord,
    /// What a reset stored in its child: the message that it offered, and the requests so far.
    FreshStart,
    CheckpointRecord,
    /// Bookkeeping, or something that a later version of the agent added.
    Other,
}

/// How much of an event counts as evidence.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Presence {
    Shown,
    /// Its content was replaced; only the new content may be shown.
    Replaced,
    /// Taken out of the context, or never in it.
    Removed,
    /// A failed reply that the agent removed in order to retry: how it ended is still evidence.
    ErrorOnly,
    /// Caused by our own review or reset.
    Own,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Stop {
    Finished,
    Aborted,
    Error,
    Length,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Action {
    Shell,
    /// An edit or a write.
    Change,
    Reset,
    Other,
}

#[derive(Debug)]
pub struct Call {
    /// Of the tool and its arguments.
    pub digest: u64,
    pub answered: bool,
    pub changes: Box<[Change]>,
    pub(super) id: u64,
    /// For a call of `bash`.
    pub(super) command: Option<Part>,
}

/// One replacement in a file, as digests. A write has no `before`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Change {
    pub file: u64,
    pub before: Option<u64>,
    pub after: u64,
}

/// An assistant message, and a position among its calls.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct CallAt(pub(super) u32, pub(super) u32);

#[derive(Clone, Copy, Debug, Default)]
pub struct Usage {
    pub input: u32,
    pub output: u32,
    pub cache_read: u32,
    pub cache_write: u32,
    pub cost: f64,
}

/// An event's text as it was stored: not yet redacted.
#[derive(Debug, Default)]
pub struct Content {
    pub text: String,
    /// A result's tool, a note's type, or the command that the user ran.
    pub label: String,
    /// Why an assistant message ended in an error.
    pub error: String,
}

/// A call as it was stored: not yet redacted.
#[derive(Clone, Debug)]
pub struct CallText {
    pub tool: String,
    pub action: Action,
    /// A shell's command, a changed file's path, or else all the arguments.
    pub subject: String,
}

impl Event {
    pub fn is_evidence(&self) -> bool {
        !matches!(self.presence, Presence::Removed | Presence::Own)
    }

    pub fn calls(&self) -> &[Call] {
        if let Kind::Assistant { calls, .. } = &self.kind { calls } else { &[] }
    }

    pub fn call_at(&self) -> Option<CallAt> {
        if let Kind::ToolResult { call, .. } = self.kind { call } else { None }
    }

    /// True for what a model sees as a message.
    pub fn is_message(&self) -> bool {
        use Kind::*;
        matches!(
            self.kind,
            User | Assistant { .. } | ToolResult { .. } | UserShell { .. } | Note | BranchSummary | ReviewRequest
        )
    }
}

impl CallText {
    pub fn shell(command: String) -> Self {
        Self { tool: "bash".to_owned(), action: Action::Shell, subject: command }
    }
}

impl CallAt {
    pub fn event(self) -> usize {
        self.0 as usize
    }

    pub fn position(self) -> usize {
        self.1 as usize
    }
}
