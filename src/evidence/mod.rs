//! What happened in a session, found by code alone.

pub mod changes;
pub mod failure;
pub mod findings;
pub mod index;
pub mod mentioned_paths;
pub mod outline;
mod repetition;
pub mod scan;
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
