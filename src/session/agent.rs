//! The agents whose sessions we read.

use serde::Serialize;

/// The list is open: a later version may add to it.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[cfg_attr(test, derive(ts_rs::TS), ts(type = r#""pi" | "claude-code" | "codex" | (string & {})"#))]
pub(crate) enum Agent {
    #[default]
    Pi,
    ClaudeCode,
    Codex,
}

impl Agent {
    pub(crate) const ALL: [Self; 3] = [Self::Pi, Self::ClaudeCode, Self::Codex];

    /// Public, and never changed.
    pub(crate) fn name(self) -> &'static str {
        match self {
            Self::Pi => "pi",
            Self::ClaudeCode => "claude-code",
            Self::Codex => "codex",
        }
    }

    /// The command that starts it.
    pub(crate) fn program(self) -> &'static str {
        match self {
            Self::Pi => "pi",
            Self::ClaudeCode => "claude",
            Self::Codex => "codex",
        }
    }

    pub(crate) fn title(self) -> &'static str {
        match self {
            Self::Pi => "Pi",
            Self::ClaudeCode => "Claude Code",
            Self::Codex => "Codex",
        }
    }
}

impl Serialize for Agent {
    fn serialize<S: serde::Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.serialize_str(self.name())
    }
}
