//! The commands and paths of calls, as seen from the session's folder.

use super::{Action, CallText, EditText, Session, paths};
use crate::text::redact::{Redacted, redact, redacted};

/// The most graphemes that are shown of a command or a path, and of a tool's name.
pub(crate) const SUBJECT_LENGTH: usize = 200;
pub(crate) const TOOL_LENGTH: usize = 40;

impl Session {
    /// A command or a path on one line, without the folders that would take most of the room.
    pub(crate) fn quote_subject(&self, subject: &str, graphemes: usize) -> Redacted {
        let mut subject = redacted!(" {}", redact(subject));
        if let Some(cwd) = self.header.cwd.as_deref().filter(|cwd| cwd.len() > 1) {
            for prefix in [format!(" cd {cwd} && "), format!(" {cwd}/"), format!(" {cwd}\\")] {
                subject = subject.replace(&prefix, " ");
            }
        }
        let is_too_long = subject.chars().count() > graphemes + 1;
        if is_too_long
            && subject.starts_with(" cd ")
            && let Some(end) = subject.find(" && ")
        {
            subject = redacted!("… {}", subject.part(|subject| &subject[end + " && ".len()..]));
        }
        subject.one_line(graphemes)
    }

    pub(super) fn in_project(&self, edits: Vec<EditText>, event: usize) -> Vec<EditText> {
        let mut call = CallText { edits, ..CallText::default() };
        self.place_in_project(&mut call, event);
        call.edits
    }

    pub(super) fn place_in_project(&self, call: &mut CallText, event: usize) {
        let cwd = self.header.cwd.as_deref();
        let folder = call
            .folder
            .take()
            .map(|folder| paths::resolve(cwd, &folder))
            .filter(|folder| folder != ".");
        for edit in &mut call.edits {
            if event < self.respelled_before {
                self.reader.respell(&mut edit.path);
            }
            if let Some(folder) = &folder {
                edit.path = paths::join(folder, &edit.path);
            }
            edit.path = paths::resolve(cwd, &edit.path);
        }
        if let Some(folder) = folder
            && call.action == Action::Shell
            && !call.subject.starts_with("cd /")
        {
            let quote = if folder.contains([' ', '(', '&']) { "\"" } else { "" };
            call.subject = format!("cd {quote}{folder}{quote} && {}", call.subject);
        }
    }
}
