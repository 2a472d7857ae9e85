//! Applies the failure rules to a session's tool results.

use std::ops::Range;

use rayon::prelude::*;

use super::failure::{self, Category, Outcome};
use super::quote;
use crate::error::Result;
use crate::session::{Action, CallText, Event, Kind, Session};
use crate::text::redact::{redact, strip_escapes};

pub const SUBJECT_LENGTH: usize = 200;
pub const TOOL_LENGTH: usize = 40;
const CAUSE_LENGTH: usize = 400;

/// A tool result where something went wrong. All text is redacted and on one line.
#[derive(Clone, Debug)]
pub struct Failed {
    pub event: usize,
    pub tool: String,
    pub is_shell: bool,
    /// The command, the path or the arguments.
    pub subject: String,
    pub cause: String,
    pub fingerprint: String,
    pub category: Category,
    pub hidden: bool,
}

pub enum Verdict {
    Fine,
    /// The user stopped it.
    Stopped,
    Failed(Box<Failed>),
}

/// Both lists are in the order of the branch.
#[derive(Debug, Default)]
pub struct Verdicts {
    pub failures: Vec<Failed>,
    pub stopped: Vec<usize>,
}

impl Verdicts {
    pub fn of(session: &Session, events: Range<usize>) -> Result<Self> {
        let suspects: Vec<usize> = events.filter(|&index| can_fail(&session.events[index])).collect();
        let turn = |&index: &usize| session.events[index].call_at().map(|at| at.event());
        let judged: Vec<Self> = suspects
            .par_chunk_by(|left, right| turn(left) == turn(right))
            .try_fold(Self::default, |verdicts, results| verdicts.with_turn(session, results))
            .collect::<Result<_>>()?;
        let mut all = Self::default();
        for part in judged {
            all.failures.extend(part.failures);
            all.stopped.extend(part.stopped);
        }
        Ok(all)
    }

    pub fn failure_at(&self, event: usize) -> Option<&Failed> {
        self.failures.binary_search_by_key(&event, |failed| failed.event).ok().map(|index| &self.failures[index])
    }

    pub fn was_stopped(&self, event: usize) -> bool {
        self.stopped.binary_search(&event).is_ok()
    }

    /// The failures of each fingerprint, in order of first appearance.
    pub fn by_fingerprint(&self) -> Vec<Vec<&Failed>> {
        group_by(&self.failures, |failed| &failed.fingerprint)
    }

    fn with_turn(mut self, session: &Session, results: &[usize]) -> Result<Self> {
        let mut calls = session.call_reader();
        for &index in results {
            let Kind::ToolResult { action, is_error, .. } = session.events[index].kind else { continue };
            let call = match calls.of_result(index)? {
                Some(call) => call,
                None => &CallText { tool: session.content(index)?.label, action, subject: String::new() },
            };
            match judge(index, call, &session.output(index)?, is_error) {
                Verdict::Fine => {}
                Verdict::Stopped => self.stopped.push(index),
                Verdict::Failed(failed) => self.failures.push(*failed),
            }
        }
        Ok(self)
    }
}

/// The one place where a result is judged, for saved sessions and live ones.
pub fn judge(event: usize, call: &CallText, output: &str, is_error: bool) -> Verdict {
    if !is_error && call.action != Action::Shell {
        return Verdict::Fine;
    }
    let output = strip_escapes(output);
    let outcome = outcome(call, &output, is_error);
    if failure::was_stopped(&outcome) {
        return Verdict::Stopped;
    }
    let Some(mut found) = failure::classify(&outcome) else { return Verdict::Fine };
    // One line of a private key does not look like a secret, so the cause comes from the redacted whole.
    let redacted = redact(&output);
    if *redacted != *output && !redacted.contains(&found.cause) {
        found.cause = failure::classify(&Outcome { output: &redacted, ..outcome })
            .map_or("[REDACTED:output]".into(), |f| f.cause);
    }
    let cause = quote(&found.cause, CAUSE_LENGTH);
    Verdict::Failed(Box::new(Failed {
        event,
        tool: quote(&call.tool, TOOL_LENGTH),
        is_shell: call.action == Action::Shell,
        subject: quote(&call.subject, SUBJECT_LENGTH),
        fingerprint: found.fingerprint(&cause),
        cause,
        category: found.category,
        hidden: found.hidden,
    }))
}

pub fn outcome<'a>(call: &'a CallText, output: &'a str, is_error: bool) -> Outcome<'a> {
    Outcome { tool: &call.tool, command: (call.action == Action::Shell).then_some(&call.subject), output, is_error }
}

/// Groups in order of first appearance.
pub fn group_by<T, K: std::hash::Hash + Eq>(items: impl IntoIterator<Item = T>, key: impl Fn(&T) -> K) -> Vec<Vec<T>> {
    let mut positions = foldhash::HashMap::default();
    let mut groups: Vec<Vec<T>> = Vec::new();
    for item in items {
        let position = *positions.entry(key(&item)).or_insert(groups.len());
        if position == groups.len() {
            groups.push(Vec::new());
        }
        groups[position].push(item);
    }
    groups
}

fn can_fail(event: &Event) -> bool {
    event.is_evidence()
        && matches!(
            event.kind,
            Kind::ToolResult { action: Action::Shell, .. } | Kind::ToolResult { is_error: true, .. }
        )
}
