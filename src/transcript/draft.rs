//! Words one event. All of a session's text is redacted here, before anything cuts it.

use super::slots::{Role, Slot};
use crate::error::Result;
use crate::facts::{Facts, Failure};
use crate::session::{CallText, Ended, EventKind, SUBJECT_LENGTH, Session, Stop, TOOL_LENGTH};
use crate::shell::{CommandLine, Run, error_lines};
use crate::text::redact::{Redacted, quote, redact, redacted};
use crate::text::words::count;

const ERROR_LINES: usize = 4;
const ERROR_LINE_LENGTH: usize = 240;
/// An excerpt of a longer output keeps only both ends, and the errors may be in between.
const SHORT_OUTPUT_BYTES: usize = 600;
const UNANSWERED_CALLS: usize = 3;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Detail {
    /// A call without its output.
    Brief,
    Full,
}

pub(crate) struct Draft {
    /// Shown whole or not at all. It ends in white space.
    pub head: Redacted,
    /// May be cut to an excerpt. Its lines are indented, so that none can pass for an event.
    pub body: Redacted,
    /// False if `Detail::Full` would say more.
    pub is_complete: bool,
}

impl Draft {
    pub(crate) fn with(&self, body: &Redacted) -> Redacted {
        if body.is_empty() {
            return redacted!("{}\n", self.head.part(str::trim_end));
        }
        redacted!("{}{}\n", self.head, body)
    }

    pub(crate) fn whole(&self) -> Redacted {
        self.with(&self.body)
    }
}

pub(super) struct Drafter<'a> {
    pub session: &'a Session,
    pub facts: &'a Facts,
}

impl Drafter<'_> {
    pub(crate) fn draft(&self, slot: &Slot, detail: Detail) -> Result<Draft> {
        let event = &self.session.events[slot.event];
        let mut draft = match &event.kind {
            EventKind::Result(result) => self.result(slot, result.ended, detail)?,
            EventKind::Compaction { .. } => {
                spoken(Redacted::of("compaction: older messages were replaced by a summary"), "")
            }
            _ => self.message(slot.event)?,
        };
        draft.head = redacted!("[#{}] {}", event.reference, draft.head);
        Ok(draft)
    }

    fn message(&self, index: usize) -> Result<Draft> {
        let content = self.session.content(index)?;
        let label = quote(&content.label, SUBJECT_LENGTH);
        let speaker = match &self.session.events[index].kind {
            EventKind::Reply(reply) => {
                redacted!("{}{}", agent(reply.stop, &content.error), self.unanswered(index)?)
            }
            EventKind::UserCommand(Ended::Ok | Ended::Running) => redacted!("user ran `{}`", label),
            EventKind::UserCommand(_) => redacted!("user ran `{}`, which did not succeed", label),
            EventKind::Note => redacted!("extension ({})", label),
            EventKind::BranchSummary => Redacted::of("rewind; summary of the abandoned branch"),
            _ => Redacted::of("user"),
        };
        Ok(spoken(speaker, &content.text))
    }

    fn unanswered(&self, index: usize) -> Result<Redacted> {
        let open = self.session.unanswered_calls(index)?;
        if open.is_empty() {
            return Ok(Redacted::default());
        }
        let shown = open.iter().take(UNANSWERED_CALLS);
        let shown = shown.map(|call| quote(&call.with_tool(), SUBJECT_LENGTH / 2));
        Ok(redacted!(" (called with no result: {})", Redacted::join(shown, "; ")))
    }

    fn result(&self, slot: &Slot, ended: Ended, detail: Detail) -> Result<Draft> {
        let call = self.session.call_text(slot.event)?;
        let failure = self.facts.failure_at(slot.event);
        let subject = redact(&call.subject);
        let short_subject = subject.one_line(SUBJECT_LENGTH);
        let how = self.how_it_went(slot, failure, ended);
        let mut head = redacted!("{} {}", quote(&call.tool, TOOL_LENGTH), how);
        if slot.times > 1 {
            head.push(redacted!(", {} times in a row", slot.times));
        }
        head.push(redacted!(": {}\n  ", short_subject));
        if let (Role::NewFailure { .. }, Some(failure)) = (slot.role, failure) {
            head.push(redacted!("why: {}\n  ", failure.cause));
        }
        if detail == Detail::Brief {
            return Ok(Draft { head, body: Redacted::default(), is_complete: false });
        }

        let output = redact(&self.session.content(slot.event)?.text);
        let mut body = Redacted::default();
        if let Some(failure) = failure
            && output.len() > SHORT_OUTPUT_BYTES
        {
            let printed = self.session.printed(slot.event, &output);
            body.push(other_errors(&call, printed, ended, failure));
        }
        if short_subject.ends_with('…') {
            body.push(redacted!("(the whole call)\n{}\n(result)\n", subject));
        }
        if !call.edits.is_empty() {
            body.push(redacted!("{}(result) ", edits(&call)));
        }
        if failure.is_none_or(|failure| failure.cause != output.trim()) {
            body.push(output);
        }
        Ok(Draft { head, body: indented(&body), is_complete: true })
    }

    fn how_it_went(&self, slot: &Slot, failure: Option<&Failure>, ended: Ended) -> Redacted {
        let is_hidden = failure.is_some_and(|failure| failure.hidden);
        let hidden = if is_hidden { " but reported success" } else { "" };
        match slot.role {
            Role::NewFailure { later: 0 } => redacted!("FAILED{}", hidden),
            Role::NewFailure { later } => {
                let later = count(later as usize, "later failure");
                redacted!("FAILED{} ({} the same way)", hidden, later)
            }
            Role::RepeatedFailure { first } => {
                let first = &self.session.events[first as usize].reference;
                redacted!("FAILED as in [#{}]{}", first, hidden)
            }
            _ if ended.by_user() => Redacted::of("STOPPED by the user"),
            _ if ended == Ended::Denied => Redacted::of("NOT ALLOWED to run"),
            _ if ended == Ended::Running => Redacted::of("still running"),
            _ if ended.is_error() => Redacted::of("answered no"),
            _ => Redacted::of("ok"),
        }
    }
}

fn agent(stop: Stop, error: &str) -> Redacted {
    match stop {
        Stop::Finished => Redacted::of("agent"),
        Stop::Aborted => Redacted::of("agent, STOPPED by the user"),
        Stop::Length => Redacted::of("agent, CUT OFF at the output limit"),
        Stop::Error => redacted!("agent, PROVIDER ERROR ({})", quote(error, ERROR_LINE_LENGTH)),
    }
}

fn other_errors(call: &CallText, output: &str, ended: Ended, failure: &Failure) -> Redacted {
    let command = call.command().map(CommandLine::parse);
    let cause = failure.cause.one_line(ERROR_LINE_LENGTH);
    let mut lines = Redacted::default();
    for line in error_lines(&Run { command: command.as_ref(), output, ended }, ERROR_LINES) {
        let line = quote(&line, ERROR_LINE_LENGTH);
        if line != cause {
            lines.push(redacted!("also: {}\n", line));
        }
    }
    lines
}

/// A mark on each line, as in a diff, would hide the secrets that span lines from redaction.
fn edits(call: &CallText) -> Redacted {
    let mut text = Redacted::default();
    for edit in &call.edits {
        if let Some(old) = edit.change.old_text() {
            text.push(redacted!("(old text)\n{}\n", redact(old)));
        }
        if let Some(new) = edit.change.new_text() {
            text.push(redacted!("(new text)\n{}\n", redact(new)));
        }
    }
    text
}

fn spoken(speaker: Redacted, text: &str) -> Draft {
    let body = indented(&redact(text));
    let colon = if body.is_empty() { "" } else { ":" };
    Draft { head: redacted!("{}{} ", speaker, colon), body, is_complete: true }
}

fn indented(text: &Redacted) -> Redacted {
    let text = text.part(str::trim).replace("\u{2028}", "\n").replace("\u{2029}", "\n");
    text.replace("\n", "\n  ")
}
