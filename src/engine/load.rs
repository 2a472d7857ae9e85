//! Opens a session, from its file or from text.

use std::path::Path;

use napi_derive::napi;

use crate::cancel::Cancel;
use crate::error::{Error, Result};
use crate::evidence::Evidence;
use crate::session::{Session, pi};
use crate::store::session_file::SessionFile;

#[napi(object, object_to_js = false)]
#[derive(Clone, Debug, Default)]
pub struct SessionInput {
    pub file: Option<String>,
    /// By default the last entry.
    pub leaf: Option<String>,
    /// Read in place of the file, for a session that is not on disk yet.
    pub jsonl: Option<String>,
}

impl SessionInput {
    pub fn open(self, cancel: &Cancel) -> Result<Session> {
        match (self.jsonl, self.file) {
            (Some(jsonl), file) => {
                let name = file.unwrap_or_else(|| "(a session in memory)".to_owned());
                pi::read(name, Box::new(jsonl.into_bytes()), self.leaf.as_deref(), cancel)
            }
            (None, Some(file)) => open_file(Path::new(&file), self.leaf.as_deref(), cancel),
            (None, None) => Err(Error::InvalidArgument("A session needs a file or its text.".to_owned())),
        }
    }

    pub fn evidence(self, cancel: &Cancel) -> Result<Evidence> {
        Evidence::gather(self.open(cancel)?)
    }
}

pub fn open_file(path: &Path, leaf: Option<&str>, cancel: &Cancel) -> Result<Session> {
    let path = std::path::absolute(path).map_err(|error| Error::reading(path.display(), error))?;
    pi::read(path.display().to_string(), Box::new(SessionFile::open(&path)?), leaf, cancel)
}
