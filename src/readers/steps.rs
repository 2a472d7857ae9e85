//! What the readers of formats without branches share. A reader turns each file into steps, in file
//! order, and this ties them into the events of one session.

use foldhash::HashMap;

use super::pairing::{OpenCalls, answer, time_by_clock};
use crate::error::{Error, Result};
use crate::session::{
    Action, Call, CallResult, Ended, Event, EventKind, Index, Input, Presence, Ref, Reply, Span,
    Stop, Time, Usage,
};

/// An event that is not yet tied to others. Ids are digests.
pub(super) struct Step {
    pub event: Event,
    /// Equal for the steps of one reply.
    pub reply: u64,
    /// Of its call.
    pub action: Action,
    /// The call that it is the result of.
    pub answers: Option<u64>,
    /// The lines that hold the rest of its text.
    pub continued_in: Vec<Span>,
}

impl Step {
    pub(super) fn new(kind: EventKind) -> Self {
        let event = Event {
            reference: Ref::default(),
            line: 0,
            time: Time::of(None),
            kind,
            presence: Presence::Shown,
            by_sub_agent: false,
            usage: None,
            span: Span::new(0, 0),
        };
        Self { event, reply: 0, action: Action::Other, answers: None, continued_in: Vec::new() }
    }

    pub(super) fn reply(stop: Stop, spoke: bool) -> Self {
        Self::new(EventKind::Reply(Reply { stop, spoke, ..Reply::default() }))
    }

    pub(super) fn call(id: u64, digest: u64, action: Action) -> Self {
        let calls = Box::new([Call { id, digest: digest as u32, ..Call::default() }]);
        let reply = Reply { calls, ..Reply::default() };
        Self { action, ..Self::new(EventKind::Reply(reply)) }
    }

    pub(super) fn result(call: u64, result: CallResult) -> Self {
        Self { answers: Some(call), ..Self::new(EventKind::Result(result)) }
    }

    pub(super) fn set_ended(&mut self, ended: Ended) {
        if let EventKind::Result(result) = &mut self.event.kind {
            result.ended = ended;
        }
    }

    /// More of this result's output is in `line`.
    pub(super) fn continue_in(&mut self, line: Span) {
        if let EventKind::Result(result) = &mut self.event.kind {
            result.output = None;
            result.digest ^= line.offset() as u32;
        }
        self.continued_in.push(line);
    }

    /// `usage` is counted, and nothing else is said.
    pub(super) fn of_usage(usage: Usage, beside: &Event) -> Self {
        let mut step = Self::new(EventKind::Other);
        step.event = Event {
            usage: Some(Box::new(usage)),
            line: beside.line,
            time: beside.time,
            span: beside.span,
            by_sub_agent: beside.by_sub_agent,
            ..step.event
        };
        step
    }
}

/// Of a sub-agent, only its calls, their results and its tokens belong to the parent. What it was
/// asked is no request of the user's, and what it said is no reply to them.
pub(super) fn of_sub_agent(steps: Vec<Step>) -> Vec<Step> {
    let mut kept = Vec::new();
    for mut step in steps {
        step.event.by_sub_agent = true;
        // On a reply, its tokens would pass for the size of the parent's context.
        if let Some(usage) = step.event.usage.take() {
            kept.push(Step::of_usage(*usage, &step.event));
        }
        if step.event.ended().is_some_and(Ended::by_user) {
            step.set_ended(Ended::Denied);
        }
        if step.answers.is_some() || !step.event.calls().is_empty() {
            kept.push(step);
        }
    }
    kept
}

/// Puts the steps of sub-agents among the parent's, by time. Each list keeps its own order.
pub(super) fn interleave(lists: Vec<Vec<Step>>) -> Vec<Step> {
    let mut lists: Vec<Vec<Step>> = lists.into_iter().filter(|list| !list.is_empty()).collect();
    if lists.len() < 2 {
        return lists.pop().unwrap_or_default();
    }
    let mut timed = Vec::new();
    for list in lists {
        let mut latest = None;
        for step in list {
            latest = latest.max(step.event.at());
            timed.push((latest, step));
        }
    }
    timed.sort_by_key(|(at, _)| *at);
    timed.into_iter().map(|(_, step)| step).collect()
}

/// Fills in the index's events, up to `leaf`.
pub(super) fn tie(
    mut steps: Vec<Step>,
    input: &Input,
    leaf: Option<&str>,
    index: &mut Index,
) -> Result<()> {
    for Step { event, .. } in &mut steps {
        event.reference = Ref::of_line_in(event.span.file, event.line);
    }
    if let Some(leaf) = leaf {
        let last = steps.iter().rposition(|step| *step.event.reference == *leaf);
        let missing = || Error::LeafNotFound { name: input.name.to_owned(), leaf: leaf.to_owned() };
        steps.truncate(last.ok_or_else(missing)? + 1);
    }
    let mut open = OpenCalls::default();
    let mut first_of_reply: HashMap<u64, usize> = HashMap::default();
    let mut actions = Vec::with_capacity(steps.len());
    index.events.reserve_exact(steps.len());
    for (position, step) in steps.into_iter().enumerate() {
        let mut event = step.event;
        let call = step.answers.and_then(|id| open.take(id));
        match &mut event.kind {
            EventKind::Reply(reply) => {
                reply.since_first =
                    (position - *first_of_reply.entry(step.reply).or_insert(position)) as u32
            }
            EventKind::Result(result) => {
                result.action = call.map_or(Action::Other, |call| actions[call.event()])
            }
            EventKind::Compaction { first_kept } => *first_kept = position,
            _ => {}
        }
        actions.push(step.action);
        open.open(position, &event);
        index.file_cost += event.usage.as_ref().map_or(0.0, |usage| usage.cost);
        index.events.push(event);
        if let Some(call) = call {
            answer(&mut index.events, call, position);
            time_by_clock(&mut index.events, position);
        }
        if !step.continued_in.is_empty() {
            index.continuations.insert(position, step.continued_in);
        }
    }
    Ok(())
}
