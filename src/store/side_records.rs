//! Our records for a session of Claude Code or Codex, whose own file we never write. Each session
//! has a file of them in our folder, with a line of JSON for each.

use std::fs::{self, File};
use std::io::Write;
use std::path::PathBuf;

use serde_json::Value;

use super::own_files;
use crate::error::{Error, Result};
use crate::session::{SideKind, SideRecord};

const LONGEST_ID: usize = 100;

/// Oldest first. A line that a kill cut short, or that a later version added, is left out.
pub(crate) fn read(session_id: &str) -> Vec<SideRecord> {
    let bytes = path(session_id).and_then(|path| fs::read(path).ok()).unwrap_or_default();
    let lines = bytes.split(|&byte| byte == b'\n');
    lines.filter_map(|line| serde_json::from_slice(line).ok()).collect()
}

pub(crate) fn exist(session_id: &str) -> bool {
    path(session_id).is_some_and(|path| path.exists())
}

pub(crate) fn add(session_id: &str, kind: SideKind, data: Value) -> Result<()> {
    let odd_id = || Error::InvalidArgument("The session's id cannot name a file.".to_owned());
    let path = path(session_id).ok_or_else(odd_id)?;
    let record = SideRecord { at: jiff::Timestamp::now().as_millisecond(), kind, data };
    let append = || {
        own_files::create_folder_of(&path)?;
        // The line feed comes first, to end a line that was cut short.
        let line = format!("\n{}", serde_json::to_string(&record)?);
        File::options().append(true).create(true).open(&path)?.write_all(line.as_bytes())
    };
    append().map_err(|error| Error::writing(&path, error))
}

fn path(session_id: &str) -> Option<PathBuf> {
    let is_plain = |byte: u8| byte.is_ascii_alphanumeric() || matches!(byte, b'-' | b'_');
    let is_name = (1..=LONGEST_ID).contains(&session_id.len()) && session_id.bytes().all(is_plain);
    is_name.then(|| own_files::path("records").join(format!("{session_id}.jsonl")))
}
