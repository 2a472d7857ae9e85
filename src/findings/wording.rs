//! Pieces of wording that several kinds share.

use crate::facts::{Facts, Failure};
use crate::session::Session;
use crate::text::redact::{Redacted, redacted};
use crate::text::sentence::{Sentence, code};

use super::Found;

pub(crate) const QUOTE_LENGTH: usize = 200;
pub(super) const COMMAND_LENGTH: usize = 80;

/// The command that failed, or the tool with its arguments.
pub(super) fn failed_call(session: &Session, failure: &Failure) -> Sentence {
    if failure.is_shell && !failure.subject.is_empty() {
        return code(session.quote_subject(&failure.subject, COMMAND_LENGTH));
    }
    code(session.quote_subject(&format!("{} {}", failure.tool, failure.subject), COMMAND_LENGTH))
}

pub(crate) fn cause(failure: &Failure) -> Redacted {
    failure.cause.one_line(QUOTE_LENGTH)
}

/// " (3 times)", or nothing for once.
pub(crate) fn times(number: usize) -> Redacted {
    if number > 1 { redacted!(" ({} times)", number) } else { Redacted::default() }
}

/// One finding for each fingerprint among the failures that `is_wanted` picks.
pub(super) fn for_each_fingerprint(
    facts: &Facts,
    is_wanted: fn(&Failure) -> bool,
    describe: impl Fn(&Failure) -> Sentence,
) -> Vec<Found> {
    let mut found = Vec::new();
    for mut group in facts.by_fingerprint() {
        group.retain(|failure| is_wanted(failure));
        let Some(first) = group.first() else { continue };
        let mut summary = describe(first);
        summary.push(times(group.len()));
        found.push(Found { summary, evidence: group.iter().map(|it| it.event).collect() });
    }
    found
}
