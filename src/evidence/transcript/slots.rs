//! Decides which events a transcript can show, and in what role, without reading their text.

use std::collections::HashMap;
use std::ops::Range;

use crate::evidence::verdicts::Verdicts;
use crate::session::{Action, Kind, Session, Stop};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Role {
    User,
    /// The first of its fingerprint. `later` counts the slots that repeat it.
    NewFailure {
        later: u32,
    },
    /// `first` is the event of the first.
    RepeatedFailure {
        first: u32,
    },
    /// Where the work changed course: an abort, a provider's error, a compaction, a rewind, a command of the user's.
    Turn,
    Agent,
    Success(Action),
}

#[derive(Debug)]
pub struct Slot {
    pub event: usize,
    pub role: Role,
    /// How many equal calls in a row it stands for.
    pub times: u32,
}

pub fn collect(session: &Session, verdicts: &Verdicts, events: Range<usize>) -> Vec<Slot> {
    let mut slots: Vec<Slot> = Vec::new();
    let mut first_slots: HashMap<&str, usize> = HashMap::new();
    let mut last_step = None;
    for index in events.filter(|&index| session.events[index].is_evidence()) {
        let mut step = None;
        let role = match session.events[index].kind {
            Kind::User => Role::User,
            Kind::Assistant { stop: Stop::Finished, spoke: false, ref calls }
                if calls.iter().all(|call| call.answered) =>
            {
                continue;
            }
            Kind::Assistant { stop: Stop::Finished, .. } | Kind::Note => Role::Agent,
            Kind::Assistant { .. } | Kind::UserShell { .. } | Kind::BranchSummary | Kind::Compaction { .. } => {
                Role::Turn
            }
            Kind::ToolResult { action, digest, call, .. } => {
                step = call.and_then(|at| session.call(at)).map(|call| (call.digest, digest));
                if let Some(last) = slots.last_mut().filter(|_| step.is_some() && step == last_step) {
                    last.times += 1;
                    continue;
                }
                match verdicts.failure_at(index) {
                    Some(failed) => {
                        failure_role(*first_slots.entry(&failed.fingerprint).or_insert(slots.len()), &mut slots)
                    }
                    None if verdicts.was_stopped(index) => Role::Turn,
                    None => Role::Success(action),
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
    let Some(Slot { event, role: Role::NewFailure { later }, .. }) = slots.get_mut(first_slot) else {
        return Role::NewFailure { later: 0 };
    };
    *later += 1;
    Role::RepeatedFailure { first: *event as u32 }
}
