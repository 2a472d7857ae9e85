//! The edits that were applied, and the files that they changed.

use std::ops::Range;

use crate::error::Result;
use crate::session::paths::{FileId, file_name};
use crate::session::{Edit, Ended, Session};

/// No test or build depends on these.
const PROSE_EXTENSIONS: [&str; 8] = ["md", "mdx", "markdown", "txt", "rst", "adoc", "org", "log"];

#[derive(Clone, Copy, Debug)]
pub(crate) struct AppliedEdit {
    /// The result of the call that made it.
    pub event: usize,
    pub edit: Edit,
}

pub(super) fn applied(session: &Session, events: Range<usize>) -> Vec<AppliedEdit> {
    let mut applied = Vec::new();
    for index in events {
        let event = &session.events[index];
        if event.counts()
            && event.ended() == Some(Ended::Ok)
            && let Some(call) = session.call_of(index)
        {
            applied.extend(call.edits.iter().map(|&edit| AppliedEdit { event: index, edit }));
        }
    }
    applied
}

impl AppliedEdit {
    /// Resolved, and not yet redacted.
    pub(crate) fn path(&self, session: &Session) -> Result<String> {
        let cwd = session.header.cwd.as_deref();
        let mut paths = session.call_text(self.event)?.edits.into_iter().map(|edit| edit.path);
        Ok(paths.find(|path| FileId::of(cwd, path) == self.edit.file).unwrap_or_default())
    }
}

/// Each file once, in order of its first change. The paths are not yet redacted.
pub(crate) fn changed_files(session: &Session, edits: &[AppliedEdit]) -> Result<Vec<String>> {
    let mut seen = foldhash::HashSet::default();
    let firsts = edits.iter().filter(|applied| seen.insert(applied.edit.file));
    firsts.map(|applied| applied.path(session)).collect()
}

/// The calls that changed code after the event `after`, each with the file's path.
pub(crate) fn code_edits_after(
    session: &Session,
    edits: &[AppliedEdit],
    after: Option<usize>,
) -> Result<Vec<(usize, String)>> {
    let mut found = Vec::new();
    let same_call_and_file = |left: &AppliedEdit, right: &AppliedEdit| {
        left.event == right.event && left.edit.file == right.edit.file
    };
    for applied in edits.chunk_by(same_call_and_file).map(|same| same[0]) {
        if after.is_none_or(|after| applied.event > after) {
            let path = applied.path(session)?;
            if is_code(&path) {
                found.push((applied.event, path));
            }
        }
    }
    Ok(found)
}

fn is_code(path: &str) -> bool {
    let name = file_name(path);
    let extension = name.rsplit_once('.').map_or("", |(_, extension)| extension);
    let is_prose = PROSE_EXTENSIONS.iter().any(|prose| extension.eq_ignore_ascii_case(prose));
    name == "CMakeLists.txt" || !is_prose
}
