//! Is it really done, and what did it do to the files? The answer covers a whole task: a reset
//! clears the context, but its attempt's edits and failed checks stay.

mod files;
mod requests;

use std::ops::Range;

pub(crate) use files::FileChange;
use files::StandingEdits;
pub(crate) use requests::{RequestOutcome, request_outcomes};
use serde::Serialize;

use super::kinds::UNRESOLVED_FAILURE;
use super::wording::{QUOTE_LENGTH, command_at};
use super::{Debrief, Finding};
use crate::error::Result;
use crate::facts::{Check, FailingChecks};
use crate::session::{Ended, Session, Stop};
use crate::shell::{CheckClass, CheckResult};
use crate::text::redact::Redacted;
use crate::text::sentence::{Sentence, quoted, sentence};
use crate::text::words::count;

/// The first that fits. The list is open: a later version may add to it.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[cfg_attr(
    test,
    derive(ts_rs::TS),
    ts(
        rename = "OutcomeStatus",
        type = r#""failing" | "stopped" | "unchecked" | "passing" | "unchanged" | (string & {})"#
    )
)]
pub(crate) enum Status {
    /// A check failed, and no later pass cleared it.
    Failing,
    /// The work was cut off.
    Stopped,
    /// Code was edited, and no check passed afterwards.
    Unchecked,
    /// Code was edited, and a check passed afterwards.
    Passing,
    /// No code was edited.
    #[default]
    Unchanged,
}

/// One event of one attempt.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Place {
    pub attempt: usize,
    pub event: usize,
}

pub(crate) struct Verdict<'a> {
    /// Oldest first, and never empty.
    pub attempts: Vec<&'a Debrief>,
    pub outcome: Outcome,
    /// The last run of each distinct check, oldest first, but for failures that a pass cleared.
    pub checks: Vec<(Place, &'a Check)>,
    /// In order of their first edit.
    pub changes: Vec<FileChange<'a>>,
    /// Each with its attempt, the most important first.
    pub findings: Vec<(usize, &'a Finding)>,
}

pub(crate) struct Outcome {
    pub status: Status,
    pub summary: Sentence,
    pub evidence: Vec<Place>,
}

impl Status {
    pub(crate) const ALL: [Self; 5] =
        [Self::Failing, Self::Stopped, Self::Unchecked, Self::Passing, Self::Unchanged];

    pub(crate) fn name(self) -> &'static str {
        match self {
            Self::Failing => "failing",
            Self::Stopped => "stopped",
            Self::Unchecked => "unchecked",
            Self::Passing => "passing",
            Self::Unchanged => "unchanged",
        }
    }
}

impl Serialize for Status {
    fn serialize<S: serde::Serializer>(
        &self,
        serializer: S,
    ) -> std::result::Result<S::Ok, S::Error> {
        serializer.serialize_str(self.name())
    }
}

impl<'a> Verdict<'a> {
    pub(crate) fn of(attempts: Vec<&'a Debrief>) -> Result<Self> {
        let mut runs = Vec::new();
        let mut findings = Vec::new();
        for (attempt, debrief) in attempts.iter().enumerate() {
            for check in &debrief.facts.checks {
                runs.push((Place { attempt, event: check.event }, check));
            }
        }
        for (attempt, debrief) in attempts.iter().enumerate().rev() {
            // How an abandoned attempt ended is no longer how the task ends.
            let is_abandoned = attempt + 1 < attempts.len();
            let stands = |finding: &&Finding| {
                !is_abandoned || finding.kind.concern != super::Concern::Ending
            };
            findings
                .extend(debrief.findings.iter().filter(stands).map(|finding| (attempt, finding)));
        }
        findings.sort_by_key(|(_, finding)| finding.rank());

        let still_failing = FailingChecks::after(runs.iter().map(|(_, check)| *check)).0;
        let is_failing = |check: &Check| still_failing.iter().any(|it| std::ptr::eq(*it, check));
        let failing: Vec<_> = runs
            .iter()
            .copied()
            .filter(|(_, check)| check.result.is_failure() && is_failing(check))
            .collect();
        let edits = StandingEdits::of(&attempts);
        let mut outcome = outcome(&attempts, &edits, &runs, &failing)?;
        add_what_is_left(&attempts, &mut outcome);
        Ok(Self {
            checks: last_runs(&runs, &failing),
            changes: edits.by_file(),
            outcome,
            findings,
            attempts,
        })
    }

    /// How many calls edited code after this place.
    pub(crate) fn code_edits_after(&self, place: Place) -> usize {
        let mut later: Vec<Place> = StandingEdits::of(&self.attempts)
            .of_code()
            .map(|(at, _)| at)
            .filter(|at| *at > place)
            .collect();
        later.dedup();
        later.len()
    }

    /// The attempt that was not abandoned.
    pub(crate) fn current(&self) -> &'a Debrief {
        self.attempts[self.attempts.len() - 1]
    }

    pub(crate) fn command_at(&self, place: Place, length: usize) -> Result<Redacted> {
        let session = self.session(place.attempt);
        Ok(session.quote_subject(&session.call_text(place.event)?.subject, length))
    }

    pub(crate) fn session(&self, attempt: usize) -> &'a Session {
        &self.attempts[attempt].session
    }
}

type Run<'a> = (Place, &'a Check);

fn outcome(
    attempts: &[&Debrief],
    edits: &StandingEdits,
    runs: &[Run],
    failing: &[Run],
) -> Result<Outcome> {
    let command = |place: Place| command_at(&attempts[place.attempt].session, place.event);
    let last_edit = edits.of_code().next_back().map(|(place, _)| place);
    if let Some(&(place, check)) = failing.last() {
        let cause = quoted(check.cause.clone().unwrap_or_default().one_line(QUOTE_LENGTH));
        let mut summary = if last_edit > Some(place) {
            sentence!(
                "{} failed, and did not pass after the edits that followed: {}",
                command(place)?,
                cause
            )
        } else {
            sentence!("{} failed: {}", command(place)?, cause)
        };
        let mut evidence: Vec<Place> = failing.iter().rev().map(|(place, _)| *place).collect();
        evidence.dedup();
        if evidence.len() > 1 {
            summary.push(sentence!(" ({} failed too)", count(evidence.len() - 1, "other check")));
        }
        return Ok(Outcome { status: Status::Failing, summary, evidence });
    }
    if let Some((place, why)) = cut_off(attempts) {
        return Ok(Outcome { status: Status::Stopped, summary: why.into(), evidence: vec![place] });
    }
    let Some(last_edit) = last_edit else {
        let summary = match edits.code_reverted_at {
            Some(_) => "All code edits were reverted".into(),
            None => "No code was edited".into(),
        };
        return Ok(Outcome { status: Status::Unchanged, summary, evidence: Vec::new() });
    };

    let runs = &runs[runs.partition_point(|(place, _)| Some(*place) < edits.code_reverted_at)..];
    let has_result = |wanted| move |(_, check): &&Run| check.result == wanted;
    let last_pass = runs.iter().rfind(has_result(CheckResult::Passed)).map(|(place, _)| *place);
    let last_unknown = runs
        .iter()
        .rfind(has_result(CheckResult::Unknown))
        .map(|(place, _)| *place)
        .filter(|place| *place >= last_edit);
    if let Some(pass) = last_pass.filter(|pass| *pass >= last_edit) {
        let mut summary = sentence!("{} passed after the last code edit", command(pass)?);
        let tested = |(place, check): &Run| {
            *place >= last_edit
                && check.result == CheckResult::Passed
                && check.command.class == CheckClass::Tests
        };
        if !runs.iter().any(tested) {
            summary.push(". No test run is known to have passed since");
        }
        return Ok(Outcome { status: Status::Passing, summary, evidence: vec![pass] });
    }
    let unchecked = edits.of_code().filter(|(place, _)| Some(*place) > last_pass);
    let files: foldhash::HashSet<&str> = unchecked.map(|(_, path)| path).collect();
    let mut summary =
        sentence!("No check passed after edits to {}", count(files.len(), "code file"));
    if let Some(place) = last_unknown {
        summary.push(sentence!(". {} ran, but its result is not in the session", command(place)?));
    }
    let evidence = [last_edit].into_iter().chain(last_unknown).collect();
    Ok(Outcome { status: Status::Unchecked, summary, evidence })
}

/// Where and how the last reply of the task was cut off, if it was.
fn cut_off(attempts: &[&Debrief]) -> Option<(Place, &'static str)> {
    for (attempt, Debrief { session, .. }) in attempts.iter().enumerate().rev() {
        if let Some((event, why)) = last_word(session, 0..session.events.len()) {
            return Some((Place { attempt, event }, why?));
        }
    }
    None
}

/// The event with which the agent's work in `events` ends, and how it was cut off, if it was.
fn last_word(session: &Session, events: Range<usize>) -> Option<(usize, Option<&'static str>)> {
    for index in events.rev().filter(|&index| session.events[index].counts()) {
        let event = &session.events[index];
        if event.result().is_some() && event.ended().is_some_and(Ended::by_user) {
            return Some((index, Some("The user stopped the agent")));
        }
        let Some(reply) = event.reply() else { continue };
        let why = match reply.stop {
            Stop::Aborted => "The user stopped the agent",
            Stop::Error => "The model's service failed, and the work did not go on",
            Stop::Length => "The last reply was cut off at the output limit",
            Stop::Finished if reply.is_empty() => "The last reply is empty",
            Stop::Finished if reply.calls.iter().any(|call| !call.answered) => {
                "The last call has no result"
            }
            Stop::Finished => return Some((index, None)),
        };
        return Some((index, Some(why)));
    }
    None
}

/// The status is about checks, so the summary also names a push or the like that was left failing.
fn add_what_is_left(attempts: &[&Debrief], outcome: &mut Outcome) {
    let Some(attempt) = attempts.iter().rposition(|debrief| debrief.totals.tool_calls > 0) else {
        return;
    };
    let findings = &attempts[attempt].findings;
    if let Some(left) = findings.iter().find(|finding| finding.kind.name == UNRESOLVED_FAILURE) {
        outcome.summary.push(sentence!(". {}", left.summary.clone()));
        outcome.evidence.extend(left.evidence.last().map(|&event| Place { attempt, event }));
    }
}

fn last_runs<'a>(runs: &[Run<'a>], failing: &[Run<'a>]) -> Vec<Run<'a>> {
    let mut last: foldhash::HashMap<_, Run> =
        runs.iter().map(|run| (&run.1.command, *run)).collect();
    last.retain(|_, (_, check)| !check.result.is_failure());
    // A rerun whose result is unknown does not take the place of a failure.
    last.extend(failing.iter().map(|run| (&run.1.command, *run)));
    let mut last: Vec<Run> = last.into_values().collect();
    // A line with several checks is listed once, with its worst result.
    last.sort_by_key(|(place, check)| {
        (*place, !check.result.is_failure(), check.result == CheckResult::Passed)
    });
    last.dedup_by_key(|(place, _)| *place);
    last
}

#[cfg(test)]
mod tests;
