//! Finds saved sessions as Pi does: those of a project, the newest, or one by the start of its id.

use std::cmp::Reverse;
use std::path::{Path, PathBuf};

use crate::cancel::Cancel;
use crate::error::{Error, Result};
use crate::readers;
use crate::session::Header;
use crate::store::session_file::SessionFile;
use crate::store::session_folder::{self, Listing, SessionFolders};

pub(crate) struct Lookup {
    pub project: PathBuf,
    pub folders: SessionFolders,
}

impl Lookup {
    pub(crate) fn new(project: &Path) -> Result<Self> {
        let project = session_folder::working_directory(project)?;
        Ok(Self { folders: SessionFolders::of(&project), project })
    }

    pub(crate) fn of_all(&self, cancel: &Cancel) -> Result<Listing> {
        list(&self.folders.of_all, cancel)
    }

    pub(crate) fn of_project(&self, cancel: &Cancel) -> Result<Listing> {
        let mut listing = list(&self.folders.of_project, cancel)?;
        if self.folders.of_project == self.folders.of_all {
            self.keep_own(&mut listing);
        }
        Ok(listing)
    }

    /// In a folder that projects share, a session's header tells whose it is. A file without one is
    /// not left out.
    pub(crate) fn keep_own(&self, listing: &mut Listing) {
        let cwd = |path: &Path| header(path)?.cwd;
        listing
            .files
            .retain(|file| cwd(&file.path).is_none_or(|cwd| Path::new(&cwd) == self.project));
    }

    /// The one that `pi -c` would continue. Pi does not look in subfolders, where extensions keep
    /// their subagents.
    pub(crate) fn newest(&self, cancel: &Cancel) -> Result<Option<PathBuf>> {
        let mut files = self.of_project(cancel)?.files;
        files.retain(|file| file.path.parent() == Some(&self.folders.of_project));
        files.sort_by_key(|file| Reverse(file.modified));
        Ok(files.into_iter().map(|file| file.path).find(|path| header(path).is_some()))
    }

    /// The ids and files that `start` could mean. A whole id wins, and then the project's sessions
    /// win over others.
    pub(crate) fn by_id(&self, start: &str, cancel: &Cancel) -> Result<Vec<(String, PathBuf)>> {
        let matching = |listing: Listing| -> Vec<_> {
            let with_ids = listing
                .files
                .into_iter()
                .filter_map(|file| Some((header(&file.path)?.id?, file.path)));
            with_ids.filter(|(id, _)| id.starts_with(start)).collect()
        };
        let mut found = matching(self.of_project(cancel)?);
        if found.is_empty() {
            found = matching(self.of_all(cancel)?);
        }
        if found.iter().any(|(id, _)| id == start) {
            found.retain(|(id, _)| id == start);
        }
        Ok(found)
    }
}

pub(crate) fn header(path: &Path) -> Option<Header> {
    readers::header(&SessionFile::open(path).ok()?)
}

/// Pi makes a folder only when it has a session for it.
fn list(folder: &Path, cancel: &Cancel) -> Result<Listing> {
    match session_folder::list(folder, cancel) {
        Err(Error::NotFound(_)) => Ok(Listing::default()),
        listing => listing,
    }
}
