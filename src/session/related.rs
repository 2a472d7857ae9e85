//! The other files of a session: those of its sub-agents, and one that it continues.

use std::path::{Path, PathBuf};

use super::{Damage, DamageKind, Index, Input, SideRecord, Source};
use crate::error::{Error, Result};

/// Each stays open while its session is in use.
const MOST_FILES: usize = 2000;

/// How a reader reaches the files around a session.
pub(crate) trait Disk: Sync {
    /// In the folder and its subfolders, in order of path. Empty if it cannot be read.
    fn sessions_under(&self, folder: &Path) -> Vec<PathBuf>;

    /// Without subfolders: a session may have been copied to a home folder, which has many.
    fn sessions_in(&self, folder: &Path) -> Vec<PathBuf>;

    fn open(&self, path: &Path) -> Result<Box<dyn Source>>;

    /// What we keep beside the session with this id, oldest first.
    fn side_records(&self, _session_id: &str) -> Vec<SideRecord> {
        Vec::new()
    }
}

/// For a session that is only in memory.
pub(crate) struct NoDisk;

pub(crate) struct RelatedFile {
    pub name: String,
    pub source: Box<dyn Source>,
}

impl Disk for NoDisk {
    fn sessions_in(&self, _: &Path) -> Vec<PathBuf> {
        Vec::new()
    }

    fn sessions_under(&self, _: &Path) -> Vec<PathBuf> {
        Vec::new()
    }

    fn open(&self, path: &Path) -> Result<Box<dyn Source>> {
        Err(Error::NotFound(path.display().to_string()))
    }
}

impl RelatedFile {
    /// With the number that its spans will have. `None` if it is gone, or is already part of the
    /// session.
    pub(crate) fn open(
        session: &Input,
        path: &Path,
        index: &mut Index,
    ) -> Result<Option<(u16, Self)>> {
        let name = path.display().to_string();
        if name == session.name || index.files.iter().any(|file| file.name == name) {
            return Ok(None);
        }
        if index.files.len() >= MOST_FILES {
            return Err(Error::TooManyFiles(session.name.to_owned()));
        }
        match session.disk.open(path) {
            Ok(source) => Ok(Some((index.files.len() as u16 + 1, Self { name, source }))),
            Err(Error::NotFound(_)) => Ok(None),
            Err(error) => Err(error),
        }
    }

    pub(crate) fn input<'a>(&'a self, session: &Input<'a>) -> Input<'a> {
        Input { name: &self.name, source: &*self.source, ..*session }
    }
}

impl Index {
    /// A sub-agent may still be writing, so its last line is no damage.
    pub(crate) fn add_file(&mut self, file: RelatedFile, damage: &[Damage]) {
        let is_damaged = damage.iter().any(|damage| damage.kind != DamageKind::TornLine);
        let noted = Damage { kind: DamageKind::RelatedFile, line: 1 };
        if is_damaged && !self.damage.contains(&noted) {
            self.damage.push(noted);
        }
        self.files.push(file);
    }
}
