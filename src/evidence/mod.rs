//! What happened in a session, found by code alone.

pub mod changes;
pub mod failure;
pub mod findings;
pub mod index;
pub mod mentioned_paths;
pub mod outline;
mod repetition;
pub mod scan;
pub mod title;
pub mod totals;
pub mod transcript;
pub mod verdicts;
pub mod watch;

use findings::Finding;
use totals::Totals;
use verdicts::Verdicts;

use crate::error::Result;
use crate::session::Session;
use crate::text::excerpt::one_line;
use crate::text::redact::redact;

/// A session, and all that code can say about it.
pub struct Evidence {
    pub session: Session,
    pub verdicts: Verdicts,
    pub totals: Totals,
    pub findings: Vec<Finding>,
}

impl Evidence {
    pub fn gather(session: Session) -> Result<Self> {
        let verdicts = Verdicts::of(&session, 0..session.events.len())?;
        let findings = findings::find(&session, &verdicts)?;
        Ok(Self { totals: Totals::of(&session), session, verdicts, findings })
    }
}

/// The start of a session's text, redacted and on one line. Redaction comes first, as a cut could hide a secret's shape.
pub fn quote(text: &str, graphemes: usize) -> String {
    one_line(&redact(text), graphemes)
}

/// Like `quote`, for a command or a path, without the folders that would take most of the room.
pub fn quote_subject(session: &Session, subject: &str, graphemes: usize) -> String {
    let mut subject = format!(" {}", &*redact(subject));
    if let Some(cwd) = session.header.cwd.as_deref().filter(|cwd| cwd.len() > 1) {
        for prefix in [format!(" cd {cwd} && "), format!(" {cwd}/"), format!(" {cwd}\\")] {
            subject = subject.replace(&prefix, " ");
        }
    }
    match subject.strip_prefix(" cd ").and_then(|rest| rest.split_once(" && ")) {
        Some((_, command)) if subject.chars().count() > graphemes + 1 => one_line(&format!("… {command}"), graphemes),
        _ => one_line(&subject, graphemes),
    }
}
