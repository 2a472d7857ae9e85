//! A record of ours that is kept beside a session. In Pi, the same data is an entry of the session.

use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::RecordKind;

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct SideRecord {
    /// Unix time in milliseconds.
    pub at: i64,
    pub kind: SideKind,
    #[serde(default, skip_serializing_if = "Value::is_null")]
    pub data: Value,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub(crate) enum SideKind {
    /// The hooks saw the user send a message.
    Prompt,
    Changes,
    Checkpoint,
    Reset,
    FreshStart,
}

impl SideKind {
    /// `None` for what is no event of the session.
    pub(crate) fn as_event(self) -> Option<RecordKind> {
        match self {
            Self::Changes => Some(RecordKind::Changes),
            Self::Reset => Some(RecordKind::Reset),
            Self::FreshStart => Some(RecordKind::FreshStart),
            Self::Prompt | Self::Checkpoint => None,
        }
    }
}
