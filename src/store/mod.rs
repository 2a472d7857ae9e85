//! All disk access.

pub(crate) mod agent_folders;
pub(crate) mod artifacts;
pub(crate) mod instructions;
pub(crate) mod own_files;
pub(crate) mod page_file;
pub(crate) mod repository;
pub(crate) mod session_file;
pub(crate) mod session_folder;
pub(crate) mod side_records;
pub(crate) mod stream;
pub(crate) mod workspace;

use std::fs::{self, File};
use std::path::Path;

use crate::error::{Error, Result};

/// A small file of the user's, such as settings. It is often a link into a repository of dotfiles.
pub(crate) fn read_text(path: &Path) -> Option<String> {
    artifacts::read(&path.canonicalize().ok()?).ok()
}

/// Looks before it opens, since opening a pipe would wait for a writer.
fn open_regular(path: &Path) -> Result<(File, u64)> {
    let fail = |error| Error::reading(path.display(), error);
    if !fs::metadata(path).map_err(fail)?.is_file() {
        return Err(Error::NotAFile(path.display().to_string()));
    }
    let file = File::open(path).map_err(fail)?;
    let size = file.metadata().map_err(fail)?.len();
    Ok((file, size))
}
