//! What happened in a session, as typed values: failures, checks, edits and totals.

mod checks;
mod edits;
mod failures;
mod title;
mod totals;

use std::ops::Range;

pub(crate) use checks::{Check, still_failing};
pub(crate) use edits::{AppliedEdit, changed_files, code_edits_after};
pub(crate) use failures::{Failure, Judgement, judge};
use rayon::prelude::*;
pub(crate) use title::title;
pub(crate) use totals::Totals;

use crate::error::Result;
use crate::session::{Action, Event, EventKind, Session};
use crate::text::group_by;

/// Each list is in the order of the branch.
#[derive(Debug, Default)]
pub(crate) struct Facts {
    /// Of the agent's calls.
    pub failures: Vec<Failure>,
    /// The agent's and the user's.
    pub checks: Vec<Check>,
    pub edits: Vec<AppliedEdit>,
}

impl Facts {
    pub(crate) fn of(session: &Session) -> Result<Self> {
        Self::within(session, 0..session.events.len())
    }

    pub(crate) fn within(session: &Session, events: Range<usize>) -> Result<Self> {
        let runs: Vec<usize> = events.clone().filter(|&at| may_fail(&session.events[at])).collect();
        let parts: Vec<Self> = runs
            .into_par_iter()
            .try_fold(Self::default, |facts, event| facts.with_run(session, event))
            .collect::<Result<_>>()?;
        let mut facts = Self { edits: edits::applied(session, events), ..Self::default() };
        for part in parts {
            facts.failures.extend(part.failures);
            facts.checks.extend(part.checks);
        }
        Ok(facts)
    }

    pub(crate) fn failure_at(&self, event: usize) -> Option<&Failure> {
        let index = self.failures.binary_search_by_key(&event, |failure| failure.event).ok()?;
        Some(&self.failures[index])
    }

    /// The checks that this result holds.
    pub(crate) fn checks_at(&self, event: usize) -> &[Check] {
        let start = self.checks.partition_point(|check| check.event < event);
        let end = self.checks.partition_point(|check| check.event <= event);
        &self.checks[start..end]
    }

    /// The newest check that is still failing, or else the newest of all.
    pub(crate) fn deciding_check(&self) -> Option<&Check> {
        still_failing(&self.checks).pop().or(self.checks.last())
    }

    /// The failures of each fingerprint, in order of first appearance.
    pub(crate) fn by_fingerprint(&self) -> Vec<Vec<&Failure>> {
        group_by(&self.failures, |failure| &failure.fingerprint)
    }

    fn with_run(mut self, session: &Session, event: usize) -> Result<Self> {
        let Some(ended) = session.events[event].ended() else { return Ok(self) };
        let call = session.call_text(event)?;
        let output = session.output(event)?;
        let cwd = session.header.cwd.as_deref();
        let Judgement { failure, checks } =
            judge(event, &call, session.printed(event, &output), ended, cwd);
        self.checks.extend(checks);
        if session.events[event].result().is_some() {
            self.failures.extend(failure);
        }
        Ok(self)
    }
}

fn may_fail(event: &Event) -> bool {
    let may_fail = match &event.kind {
        EventKind::Result(result) if result.action == Action::Shell => !result.ended.by_user(),
        EventKind::Result(result) => result.ended.is_error(),
        EventKind::UserCommand(ended) => !ended.by_user(),
        _ => false,
    };
    may_fail && event.counts()
}
