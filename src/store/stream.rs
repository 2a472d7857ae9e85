//! Input that can be read only once: stdin, or a pipe that has a path.

use std::fs::File;
use std::io::{self, Read};
use std::path::{Path, PathBuf};
use std::sync::mpsc::{self, RecvTimeoutError};
use std::time::Duration;

use crate::cancel::Cancel;
use crate::error::{Error, Result};
use crate::readers::MAX_FILE_BYTES;

const CANCEL_POLL: Duration = Duration::from_millis(25);

#[derive(Clone, PartialEq, Eq)]
pub(crate) enum Stream {
    Stdin,
    /// A named pipe, or the shell's `<(command)`.
    Pipe(PathBuf),
}

impl Stream {
    pub(crate) fn named(argument: &str) -> Option<Self> {
        if matches!(argument, "-" | "/dev/stdin") {
            return Some(Self::Stdin);
        }
        is_pipe(Path::new(argument)).then(|| Self::Pipe(argument.into()))
    }

    /// For messages, and in place of a path.
    pub(crate) fn name(&self) -> String {
        match self {
            Self::Stdin => "(stdin)".to_owned(),
            Self::Pipe(path) => path.display().to_string(),
        }
    }

    /// Copies all of it into a nameless file. The writer may never finish, so another thread does
    /// the waiting and this one can be cancelled.
    pub(super) fn save(&self, cancel: &Cancel) -> Result<(File, u64)> {
        let (sender, receiver) = mpsc::channel();
        let stream = self.clone();
        let fail = |error| Error::reading(self.name(), error);
        std::thread::Builder::new()
            .spawn(move || drop(sender.send(stream.copy())))
            .map_err(fail)?;
        loop {
            match receiver.recv_timeout(CANCEL_POLL) {
                Ok(saved) => return saved.map_err(fail),
                Err(RecvTimeoutError::Timeout) => cancel.check()?,
                Err(error) => return Err(Error::Internal(error.to_string())),
            }
        }
    }

    fn copy(self) -> io::Result<(File, u64)> {
        let input: Box<dyn Read> = match self {
            Self::Stdin => Box::new(io::stdin()),
            Self::Pipe(path) => Box::new(File::open(path)?),
        };
        let mut file = tempfile::tempfile()?;
        let size = io::copy(&mut input.take(MAX_FILE_BYTES + 1), &mut file)?;
        Ok((file, size))
    }
}

#[cfg(unix)]
fn is_pipe(path: &Path) -> bool {
    use std::os::unix::fs::FileTypeExt;
    path.metadata().is_ok_and(|metadata| metadata.file_type().is_fifo())
}

#[cfg(windows)]
fn is_pipe(path: &Path) -> bool {
    path.to_string_lossy().starts_with(r"\\.\pipe\")
}
