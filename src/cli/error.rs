//! How a command can end badly: what is printed, and the exit code.

use super::terminal::{self, RED, paint, plain};
use crate::error::Error;

pub(super) type CommandResult<T = ()> = Result<T, CommandError>;

#[derive(Debug)]
pub(super) enum CommandError {
    /// The cause, and what to do about it.
    Failed(String),
    Usage(String),
    /// What `--fail-on` asked about is there.
    ConditionMet(String),
    /// `verify` has printed an outcome other than `passing`.
    NotPassing,
    /// The command has already said why.
    Explained,
    /// The reader of our output has seen enough, as `head` does.
    ClosedPipe,
}

impl CommandError {
    /// Returns the exit code.
    pub(crate) fn report(self) -> i32 {
        let (message, code) = match self {
            Self::Failed(message) => (message, 1),
            Self::Usage(message) => (message, 2),
            Self::ConditionMet(what) => {
                terminal::notice(&format!("{} {what}", paint(RED.bold(), "--fail-on:")));
                return 3;
            }
            Self::NotPassing => return 3,
            Self::Explained => return 1,
            Self::ClosedPipe => return 0,
        };
        terminal::notice(&format!("{} {}", paint(RED.bold(), "error:"), plain(&message)));
        code
    }
}

impl From<Error> for CommandError {
    fn from(error: Error) -> Self {
        match error {
            Error::InvalidArgument(message) | Error::NoConsent(message) => Self::Usage(message),
            Error::Aborted => Self::Explained,
            Error::LeafNotFound { .. } => Self::Failed(format!(
                "{error} `pi-debrief transcript` shows the refs of the newest branch."
            )),
            _ => Self::Failed(error.to_string()),
        }
    }
}
