//! The places after which a session no longer shows all that happened to the code.

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Gap {
    pub event: usize,
    pub kind: GapKind,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum GapKind {
    /// The event is the result of a sub-agent that may have edited, and whose calls are missing.
    SubAgent,
    /// The event is the first after rewound work that had edited or run something. The session
    /// does not say whether the files were restored.
    Rewind,
}
