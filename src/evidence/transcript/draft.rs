//! Words one event. All of a session's text is redacted here, before anything cuts it.

use std::fmt::Write;

use super::slots::{Role, Slot};
use crate::error::Result;
use crate::evidence::failure::error_lines;
use crate::evidence::quote;
use crate::evidence::verdicts::{Failed, SUBJECT_LENGTH, TOOL_LENGTH, Verdicts, outcome};
use crate::session::{Action, CallText, Kind, Session, Stop};
use crate::text::excerpt::one_line;
use crate::text::redact::redact;
use crate::text::words::count;

const ERROR_LINES: usize = 4;
const ERROR_LINE_LENGTH: usize = 240;
const UNANSWERED_CALLS: usize = 3;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Detail {
    /// A call without its output.
    Brief,
    Full,
}

pub struct Draft {
    /// Shown whole or not at all. It ends in white space.
    pub head: String,
    /// May be cut to an excerpt. Its lines are indented, so that none can pass for an event.
    pub body: String,
    /// False if `Detail::Full` would say more.
    pub is_complete: bool,
}

impl Draft {
    pub fn with(&self, body: &str) -> String {
        format!("{}{body}\n", if body.is_empty() { self.head.trim_end() } else { &self.head })
    }

    pub fn whole(&self) -> String {
        self.with(&self.body)
    }
}

pub struct Drafter<'a> {
    pub session: &'a Session,
    pub verdicts: &'a Verdicts,
}

impl Drafter<'_> {
    pub fn draft(&self, slot: &Slot, detail: Detail) -> Result<Draft> {
        let event = &self.session.events[slot.event];
        let mut draft = match event.kind {
            Kind::ToolResult { action, is_error, .. } => self.result(slot, action, is_error, detail)?,
            Kind::Compaction { .. } => spoken("compaction: older messages were replaced by a summary", ""),
            _ => self.message(slot.event)?,
        };
        draft.head = format!("[#{}] {}", event.reference, draft.head);
        Ok(draft)
    }

    fn message(&self, index: usize) -> Result<Draft> {
        let content = self.session.content(index)?;
        let label = || quote(&content.label, SUBJECT_LENGTH);
        let role = match self.session.events[index].kind {
            Kind::Assistant { stop, .. } => {
                let role = match stop {
                    Stop::Finished => "agent".to_owned(),
                    Stop::Aborted => "agent, STOPPED by the user".to_owned(),
                    Stop::Length => "agent, CUT OFF at the output limit".to_owned(),
                    Stop::Error => format!("agent, PROVIDER ERROR ({})", quote(&content.error, ERROR_LINE_LENGTH)),
                };
                role + &self.unanswered(index)?
            }
            Kind::UserShell { failed } => {
                format!("user ran `{}`{}", label(), if failed { ", which did not succeed" } else { "" })
            }
            Kind::Note => format!("extension ({})", label()),
            Kind::BranchSummary => "rewind; summary of the abandoned branch".to_owned(),
            _ => "user".to_owned(),
        };
        Ok(spoken(&role, &content.text))
    }

    fn unanswered(&self, index: usize) -> Result<String> {
        let states = self.session.events[index].calls();
        if states.iter().all(|call| call.answered) {
            return Ok(String::new());
        }
        let calls = self.session.calls(index)?;
        let open = calls.iter().zip(states).filter(|(_, state)| !state.answered).take(UNANSWERED_CALLS);
        let open: Vec<String> =
            open.map(|(call, _)| quote(&format!("{} {}", call.tool, call.subject), SUBJECT_LENGTH / 2)).collect();
        Ok(if open.is_empty() { String::new() } else { format!(" (called with no result: {})", open.join("; ")) })
    }

    fn result(&self, slot: &Slot, action: Action, is_error: bool, detail: Detail) -> Result<Draft> {
        let call = match self.session.call_reader().of_result(slot.event)? {
            Some(call) => call.clone(),
            None => CallText { tool: self.session.content(slot.event)?.label, action, subject: String::new() },
        };
        let failed = self.verdicts.failure_at(slot.event);
        let subject = redact(&call.subject);
        let short_subject = one_line(&subject, SUBJECT_LENGTH);
        let mut head = format!("{} {}", quote(&call.tool, TOOL_LENGTH), self.outcome(slot, failed, is_error));
        if slot.times > 1 {
            let _ = write!(head, ", {} times in a row", slot.times);
        }
        let _ = write!(head, ": {short_subject}\n  ");
        if let Some(failed) = failed.filter(|_| matches!(slot.role, Role::NewFailure { .. })) {
            let _ = write!(head, "why: {}\n  ", failed.cause);
        }
        if detail == Detail::Brief {
            return Ok(Draft { head, body: String::new(), is_complete: false });
        }

        let output = redact(&self.session.content(slot.event)?.text);
        let mut body = String::new();
        if let Some(failed) = failed {
            let lines = error_lines(&outcome(&call, &output, is_error), ERROR_LINES).into_iter();
            // An excerpt keeps only both ends of a long output, and the errors may be in between.
            for line in lines.filter(|line| {
                output.len() > 600 && one_line(line, ERROR_LINE_LENGTH) != one_line(&failed.cause, ERROR_LINE_LENGTH)
            }) {
                let _ = writeln!(body, "also: {}", one_line(line, ERROR_LINE_LENGTH));
            }
        }
        if short_subject.ends_with('…') {
            let _ = writeln!(body, "(the whole call)\n{subject}\n(result)");
        }
        if let Some(at) = self.session.events[slot.event].call_at().filter(|_| action == Action::Change) {
            let _ = write!(body, "{}(result) ", redact(&self.session.change(at)?));
        }
        if failed.is_none_or(|failed| failed.cause != output.trim()) {
            body.push_str(&output);
        }
        Ok(Draft { head, body: indented(&body), is_complete: true })
    }

    fn outcome(&self, slot: &Slot, failed: Option<&Failed>, is_error: bool) -> String {
        let hidden = if failed.is_some_and(|failed| failed.hidden) { " but reported success" } else { "" };
        match slot.role {
            Role::NewFailure { later: 0 } => format!("FAILED{hidden}"),
            Role::NewFailure { later } => {
                format!("FAILED{hidden} ({} the same way)", count(later as usize, "later failure"))
            }
            Role::RepeatedFailure { first } => {
                format!("FAILED as in [#{}]{hidden}", self.session.events[first as usize].reference)
            }
            Role::Turn => "STOPPED by the user".to_owned(),
            _ if is_error => "answered no".to_owned(),
            _ => "ok".to_owned(),
        }
    }
}

fn spoken(role: &str, text: &str) -> Draft {
    let body = indented(&redact(text));
    Draft { head: format!("{role}{} ", if body.is_empty() { "" } else { ":" }), body, is_complete: true }
}

fn indented(text: &str) -> String {
    text.trim().replace(['\n', '\u{2028}', '\u{2029}'], "\n  ")
}
