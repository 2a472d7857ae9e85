//! Decides which events a transcript can show, and in what role, without reading their text.

use std::collections::HashMap;
use std::ops::Range;

use crate::facts::Facts;
use crate::session::{Action, EventKind, Reply, Session, Stop};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Role {
    User,
    /// The first of its fingerprint. `later` counts the slots that repeat it.
    NewFailure {
        later: u32,
    },
    /// `first` is the event of the first.
    RepeatedFailure {
        first: u32,
    },
    /// Where the work changed course: an abort, a provider's error, a compaction, a rewind, a
    /// command of the user's.
    TurningPoint,
    Agent,
    Success(Action),
}

#[derive(Debug)]
pub(super) struct Slot {
    pub event: usize,
    pub role: Role,
    /// How many equal calls in a row it stands for.
    pub times: u32,
}

pub(crate) fn collect(session: &Session, facts: &Facts, events: Range<usize>) -> Vec<Slot> {
    let mut slots: Vec<Slot> = Vec::new();
    let mut first_slots: HashMap<&str, usize> = HashMap::new();
    let mut last_step = None;
    for index in events.filter(|&index| session.events[index].counts()) {
        let mut step = None;
        let role = match &session.events[index].kind {
            EventKind::Request => Role::User,
            EventKind::Reply(reply) if reply.has_only_answered_calls() => continue,
            EventKind::Reply(Reply { stop: Stop::Finished, .. }) | EventKind::Note => Role::Agent,
            EventKind::Reply(_)
            | EventKind::UserCommand(_)
            | EventKind::BranchSummary
            | EventKind::Compaction { .. } => Role::TurningPoint,
            EventKind::Result(result) => {
                step = session.call_of(index).map(|call| (call.digest, result.digest));
                if step.is_some()
                    && step == last_step
                    && let Some(last) = slots.last_mut()
                {
                    last.times += 1;
                    continue;
                }
                match facts.failure_at(index) {
                    Some(failure) => {
                        let first = *first_slots.entry(&failure.fingerprint).or_insert(slots.len());
                        failure_role(first, &mut slots)
                    }
                    None if result.ended.by_user() => Role::TurningPoint,
                    None => Role::Success(result.action),
                }
            }
            _ => continue,
        };
        last_step = step;
        slots.push(Slot { event: index, role, times: 1 });
    }
    slots
}

fn failure_role(first_slot: usize, slots: &mut [Slot]) -> Role {
    let Some(Slot { event, role: Role::NewFailure { later }, .. }) = slots.get_mut(first_slot)
    else {
        return Role::NewFailure { later: 0 };
    };
    *later += 1;
    Role::RepeatedFailure { first: *event as u32 }
}
