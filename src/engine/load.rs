//! Opens a session, from its file or from text.

use std::path::Path;

use serde::Deserialize;

use super::lookup::{Lookup, agents_named};
use crate::cancel::Cancel;
use crate::error::{Error, Result};
use crate::findings::Debrief;
use crate::readers;
use crate::reflect::task::Task;
use crate::session::{NoDisk, Session};
use crate::store::session_file::{Files, SessionFile};
use crate::store::stream::Stream;

#[derive(Clone, Debug, Default, Deserialize)]
#[cfg_attr(test, derive(ts_rs::TS), ts(optional_fields))]
#[serde(rename_all = "camelCase")]
pub(crate) struct SessionInput {
    pub file: Option<String>,
    /// By default the last entry.
    pub leaf: Option<String>,
    /// Read in place of the file, for a session that is not on disk yet.
    pub jsonl: Option<String>,
    /// With neither a file nor text: the agent whose newest session of the current folder is meant.
    pub agent: Option<String>,
}

impl SessionInput {
    pub(crate) fn open(self, cancel: &Cancel) -> Result<Session> {
        match (self.jsonl, self.file) {
            (Some(jsonl), file) => {
                let name = file.unwrap_or_else(|| "(a session in memory)".to_owned());
                readers::read(
                    name,
                    Box::new(jsonl.into_bytes()),
                    self.leaf.as_deref(),
                    &NoDisk,
                    cancel,
                )
            }
            (None, Some(file)) => open_file(Path::new(&file), self.leaf.as_deref(), cancel),
            (None, None) => {
                open_file(&newest(self.agent.as_deref(), cancel)?, self.leaf.as_deref(), cancel)
            }
        }
    }

    pub(crate) fn task(self, cancel: &Cancel) -> Result<Task> {
        super::task::attempts(self.open(cancel)?, cancel)
    }

    pub(crate) fn debrief(self, cancel: &Cancel) -> Result<Debrief> {
        Debrief::of(self.open(cancel)?)
    }
}

fn newest(agent: Option<&str>, cancel: &Cancel) -> Result<std::path::PathBuf> {
    let missing = || Error::InvalidArgument("A session needs a file or its text.".to_owned());
    let lookup = Lookup::new(Path::new("."), &agents_named(agent.ok_or_else(missing)?)?)?;
    let what = || format!("A session for {} in {}", lookup.project.display(), lookup.places());
    lookup.newest(cancel)?.ok_or_else(|| Error::NotFound(what()))
}

pub(crate) fn open_file(path: &Path, leaf: Option<&str>, cancel: &Cancel) -> Result<Session> {
    let path = std::path::absolute(path).map_err(|error| Error::reading(path.display(), error))?;
    readers::read(
        path.display().to_string(),
        Box::new(SessionFile::open(&path)?),
        leaf,
        &Files(cancel),
        cancel,
    )
}

/// Such a session has no folder, so its sub-agents' files are not looked for.
pub(crate) fn open_stream(stream: &Stream, leaf: Option<&str>, cancel: &Cancel) -> Result<Session> {
    let source = Box::new(SessionFile::receive(stream, cancel)?);
    readers::read(stream.name(), source, leaf, &NoDisk, cancel)
}
