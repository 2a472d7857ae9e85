//! How the work ended, in one word.

use serde::Serialize;

/// The first that fits. The list is open: a later version may add to it.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[cfg_attr(
    test,
    derive(ts_rs::TS),
    ts(
        rename = "OutcomeStatus",
        type = r#""failing" | "stopped" | "unchecked" | "passing" | "unchanged" | (string & {})"#
    )
)]
pub(crate) enum Status {
    /// A check failed on the final code, and nothing cleared it.
    Failing,
    /// The work was cut off.
    Stopped,
    /// Code changed, and no check that bears on it passed afterwards.
    Unchecked,
    /// Tests, a build or a type check passed on the final code.
    Passing,
    /// No code changed.
    #[default]
    Unchanged,
}

impl Status {
    pub(crate) const ALL: [Self; 5] =
        [Self::Failing, Self::Stopped, Self::Unchecked, Self::Passing, Self::Unchanged];

    pub(crate) fn name(self) -> &'static str {
        match self {
            Self::Failing => "failing",
            Self::Stopped => "stopped",
            Self::Unchecked => "unchecked",
            Self::Passing => "passing",
            Self::Unchanged => "unchanged",
        }
    }
}

impl Serialize for Status {
    fn serialize<S: serde::Serializer>(
        &self,
        serializer: S,
    ) -> std::result::Result<S::Ok, S::Error> {
        serializer.serialize_str(self.name())
    }
}
