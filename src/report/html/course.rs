//! The attempts of a task as one run of steps, and which of the steps get a row in the transcript.

use std::collections::{HashMap, HashSet};

use crate::facts::Failure;
use crate::findings::Debrief;
use crate::session::{Event, EventKind, Presence, RecordKind, Stop};
use crate::text::redact::{Redacted, redacted};
use crate::text::words::duration;

pub(super) const MAX_ROWS: usize = 20_000;

pub(super) struct Course<'a> {
    /// Oldest first.
    pub attempts: &'a [&'a Debrief],
    pub steps: Vec<Step<'a>>,
    pub started_at: Option<i64>,
    /// Where a ref is used twice, the newer step has it.
    by_reference: HashMap<&'a str, usize>,
}

pub(crate) struct Step<'a> {
    pub attempt: usize,
    pub debrief: &'a Debrief,
    pub index: usize,
    pub event: &'a Event,
    pub showing: Showing,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Showing {
    Row,
    /// Past `MAX_ROWS`.
    LeftOut,
    /// A side call, a review's own turn, or a message whose calls are shown with their results.
    Silent,
}

/// What the timeline marks.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Landmark {
    User,
    Failure,
    Stop,
    Compaction,
    Reset,
}

impl<'a> Course<'a> {
    /// `cited` are the refs that keep their rows when not all fit.
    pub(crate) fn new(attempts: &'a [&'a Debrief], cited: &[&str], max_rows: usize) -> Self {
        let mut steps = Vec::new();
        for (attempt, &debrief) in attempts.iter().enumerate() {
            let events = debrief.session.events.iter().enumerate();
            let is_step = |event: &Event| event.usage.is_some() || !is_bookkeeping(event);
            steps.extend(events.filter(|(_, event)| is_step(event)).map(|(index, event)| {
                let showing =
                    if has_something_to_show(event) { Showing::Row } else { Showing::Silent };
                Step { attempt, debrief, index, event, showing }
            }));
        }

        let cited: HashSet<&str> = cited.iter().copied().collect();
        let mut found = HashSet::new();
        for (attempt, debrief) in attempts.iter().enumerate() {
            let evidence = debrief.findings.iter().flat_map(|finding| &finding.evidence);
            found.extend(evidence.map(|&event| (attempt, event)));
        }
        let mut rows: Vec<&mut Step> =
            steps.iter_mut().rev().filter(|step| step.showing == Showing::Row).collect();
        rows.sort_by_key(|step| {
            let reference = &*step.event.reference;
            (
                !cited.contains(reference),
                step.landmark().is_none(),
                !found.contains(&(step.attempt, step.index)),
            )
        });
        for step in rows.into_iter().skip(max_rows) {
            step.showing = Showing::LeftOut;
        }

        Self {
            attempts,
            started_at: attempts
                .iter()
                .flat_map(|debrief| &debrief.session.events)
                .find_map(|event| event.at()),
            by_reference: steps
                .iter()
                .enumerate()
                .map(|(number, step)| (&*step.event.reference, number))
                .collect(),
            steps,
        }
    }

    /// The id of the row that shows this step, if one does.
    pub(crate) fn anchor(&self, number: usize) -> Option<Redacted> {
        let step = self.steps.get(number)?;
        let reference = &step.event.reference;
        match step.showing {
            Showing::Row if self.by_reference[&**reference] == number => {
                Some(redacted!("e-{}", reference))
            }
            Showing::Row => Some(redacted!("e{}-{}", number, reference)),
            Showing::LeftOut => None,
            Showing::Silent if step.event.calls().is_empty() => None,
            Showing::Silent => {
                let mut turn = self.steps[number + 1..]
                    .iter()
                    .take_while(|later| later.event.calls().is_empty());
                let result = turn.position(|later| {
                    later.event.call_at().is_some_and(|at| at.event() == step.index)
                })?;
                self.anchor(number + 1 + result)
            }
        }
    }

    pub(super) fn anchor_at(&self, attempt: usize, event: usize) -> Option<Redacted> {
        let place = |step: &Step| (step.attempt, step.index);
        self.anchor(self.steps.binary_search_by_key(&(attempt, event), place).ok()?)
    }

    pub(super) fn anchor_of(&self, reference: &str) -> Option<Redacted> {
        self.anchor(*self.by_reference.get(reference)?)
    }

    /// The time from the first entry to this one.
    pub(crate) fn elapsed(&self, step: &Step) -> Redacted {
        step.event
            .at()
            .zip(self.started_at)
            .map(|(at, start)| duration((at - start).max(0)))
            .unwrap_or_default()
    }

    pub(crate) fn is_cost_known(&self) -> bool {
        self.attempts.iter().all(|debrief| debrief.session.cost_known)
    }

    pub(crate) fn count(&self, showing: Showing) -> usize {
        self.steps.iter().filter(|step| step.showing == showing).count()
    }
}

impl<'a> Step<'a> {
    pub(crate) fn failure(&self) -> Option<&'a Failure> {
        self.debrief.facts.failure_at(self.index)
    }

    pub(super) fn landmark(&self) -> Option<Landmark> {
        match &self.event.kind {
            _ if !self.event.counts() => None,
            EventKind::Request => Some(Landmark::User),
            EventKind::Compaction { .. } => Some(Landmark::Compaction),
            EventKind::Record(RecordKind::Reset) => Some(Landmark::Reset),
            EventKind::Reply(reply) if reply.stop != Stop::Finished => Some(Landmark::Stop),
            _ => self.failure().map(|_| Landmark::Failure),
        }
    }

    /// The tokens in the context once this reply was in it. A request that failed reports none.
    pub(crate) fn context(&self) -> Option<u64> {
        self.event.reply()?;
        let tokens = self.event.usage.as_deref()?.tokens();
        (tokens > 0).then_some(tokens)
    }
}

fn has_something_to_show(event: &Event) -> bool {
    match (&event.kind, event.presence) {
        (_, Presence::Own) => false,
        (EventKind::Reply(reply), Presence::Shown) => !reply.has_only_answered_calls(),
        _ => !is_bookkeeping(event),
    }
}

fn is_bookkeeping(event: &Event) -> bool {
    matches!(
        event.kind,
        EventKind::Other
            | EventKind::Record(
                RecordKind::Checkpoint | RecordKind::FreshStart | RecordKind::Changes
            )
    )
}
