//! The attempts of a task as one run of steps, and which of the steps get a row in the transcript.

use std::collections::{HashMap, HashSet};

use crate::evidence::Evidence;
use crate::evidence::verdicts::Failed;
use crate::session::{Event, Kind, Presence, Stop};
use crate::text::words::duration;

pub const MAX_ROWS: usize = 20_000;

pub struct Course<'a> {
    /// Oldest first.
    pub attempts: &'a [&'a Evidence],
    pub steps: Vec<Step<'a>>,
    pub started_at: Option<i64>,
    /// Where a ref is used twice, the newer step has it.
    by_reference: HashMap<&'a str, usize>,
}

pub struct Step<'a> {
    pub attempt: usize,
    pub evidence: &'a Evidence,
    pub index: usize,
    pub event: &'a Event,
    pub place: Place,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Place {
    Row,
    /// Past `MAX_ROWS`.
    LeftOut,
    /// A side call, a review's own turn, or a message whose calls are shown with their results.
    Silent,
}

/// What the timeline marks.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Landmark {
    User,
    Failure,
    Stop,
    Compaction,
    Reset,
}

impl<'a> Course<'a> {
    /// `cited` are the refs that keep their rows when not all fit.
    pub fn new(attempts: &'a [&'a Evidence], cited: &[&str], max_rows: usize) -> Self {
        let mut steps = Vec::new();
        for (attempt, &evidence) in attempts.iter().enumerate() {
            let events = evidence.session.events.iter().enumerate();
            let is_step = |event: &Event| event.usage.is_some() || !is_bookkeeping(event);
            steps.extend(events.filter(|(_, event)| is_step(event)).map(|(index, event)| {
                let place = if has_something_to_show(event) { Place::Row } else { Place::Silent };
                Step { attempt, evidence, index, event, place }
            }));
        }

        let cited: HashSet<&str> = cited.iter().copied().collect();
        let findings = attempts.iter().flat_map(|evidence| &evidence.findings);
        let found: HashSet<&str> = findings.flat_map(|finding| &finding.evidence).map(|at| &*at.reference).collect();
        let mut rows: Vec<&mut Step> = steps.iter_mut().rev().filter(|step| step.place == Place::Row).collect();
        rows.sort_by_cached_key(|step| {
            let reference = &*step.event.reference;
            (!cited.contains(reference), step.landmark().is_none(), !found.contains(reference))
        });
        rows.into_iter().skip(max_rows).for_each(|step| step.place = Place::LeftOut);

        Self {
            attempts,
            started_at: attempts.iter().flat_map(|evidence| &evidence.session.events).find_map(|event| event.at),
            by_reference: steps.iter().enumerate().map(|(number, step)| (&*step.event.reference, number)).collect(),
            steps,
        }
    }

    /// The id of the row that shows this step, if one does.
    pub fn anchor(&self, number: usize) -> Option<String> {
        let step = self.steps.get(number)?;
        let reference = &step.event.reference;
        match step.place {
            Place::Row if self.by_reference[&**reference] == number => Some(format!("e-{reference}")),
            Place::Row => Some(format!("e{number}-{reference}")),
            Place::LeftOut => None,
            Place::Silent if step.event.calls().is_empty() => None,
            Place::Silent => {
                let mut turn = self.steps[number + 1..].iter().take_while(|later| later.event.calls().is_empty());
                let result = turn.position(|later| later.event.call_at().is_some_and(|at| at.event() == step.index))?;
                self.anchor(number + 1 + result)
            }
        }
    }

    pub fn anchor_of(&self, reference: &str) -> Option<String> {
        self.anchor(*self.by_reference.get(reference)?)
    }

    /// The time from the first entry to this one.
    pub fn elapsed(&self, step: &Step) -> String {
        step.event.at.zip(self.started_at).map(|(at, start)| duration((at - start).max(0))).unwrap_or_default()
    }

    pub fn count(&self, place: Place) -> usize {
        self.steps.iter().filter(|step| step.place == place).count()
    }
}

impl<'a> Step<'a> {
    pub fn failure(&self) -> Option<&'a Failed> {
        self.evidence.verdicts.failure_at(self.index)
    }

    pub fn landmark(&self) -> Option<Landmark> {
        match self.event.kind {
            _ if !self.event.is_evidence() => None,
            Kind::User => Some(Landmark::User),
            Kind::Compaction { .. } => Some(Landmark::Compaction),
            Kind::ResetRecord => Some(Landmark::Reset),
            Kind::Assistant { stop, .. } if stop != Stop::Finished => Some(Landmark::Stop),
            _ => self.failure().map(|_| Landmark::Failure),
        }
    }

    /// The tokens in the context once this reply was in it. A request that failed reports none.
    pub fn context(&self) -> Option<u64> {
        let usage = self.event.usage.as_deref().filter(|_| matches!(self.event.kind, Kind::Assistant { .. }))?;
        let tokens = [usage.input, usage.cache_read, usage.cache_write, usage.output].map(u64::from).iter().sum();
        (tokens > 0).then_some(tokens)
    }
}

fn has_something_to_show(event: &Event) -> bool {
    match (&event.kind, event.presence) {
        (_, Presence::Own) => false,
        (Kind::Assistant { stop: Stop::Finished, spoke: false, calls }, Presence::Shown) => {
            calls.iter().any(|call| !call.answered)
        }
        _ => !is_bookkeeping(event),
    }
}

fn is_bookkeeping(event: &Event) -> bool {
    matches!(event.kind, Kind::Other | Kind::CheckpointRecord | Kind::FreshStart)
}
