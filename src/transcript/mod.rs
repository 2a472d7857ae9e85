//! The one serialisation of a session: in order, with refs, and within a budget that is spent by
//! priority.

mod draft;
mod layout;
mod slots;
#[cfg(test)]
mod tests;

use std::ops::Range;

use draft::{Detail, Drafter};
use layout::{Layout, Pass};
use slots::{Role, Slot};

use crate::error::Result;
use crate::facts::Facts;
use crate::session::{Action, Session};
use crate::shell::CheckResult;
use crate::text::budget::Budget;
use crate::text::redact::Redacted;

#[derive(Debug)]
pub(crate) struct Transcript {
    pub text: Redacted,
    /// Whether anything was left out or shortened.
    pub truncated: bool,
    /// How many events it shows.
    pub shown: usize,
}

pub(crate) fn transcript(
    session: &Session,
    facts: &Facts,
    events: Range<usize>,
    budget: Budget,
) -> Result<Transcript> {
    let slots = slots::collect(session, facts, events);
    let drafter = Drafter { session, facts };
    let mut layout = Layout::new(&slots, budget);
    let newest = |test: fn(Role) -> bool| -> Vec<usize> {
        (0..slots.len()).rev().filter(|&index| test(slots[index].role)).collect()
    };
    let mut spend = |order: Vec<usize>, detail, least, most| {
        let pass = Pass { least: budget.prose(least), most: budget.prose(most) };
        layout.spend(&order, pass, |slot| drafter.draft(slot, detail))
    };
    const ALL: u64 = u64::MAX;

    // 1. What the user wrote, and why each distinct failure failed.
    let mut requests = newest(|role| role == Role::User);
    // The first request is the task, so it comes before the newest.
    let first_request = requests.pop();
    let essentials = alternate(requests, newest(|role| matches!(role, Role::NewFailure { .. })));
    spend(first_request.into_iter().chain(essentials).collect(), Detail::Brief, 50, ALL)?;
    // 2. The turning points, what the agent said, and more of each failure. One long text must not
    // crowd out step 3.
    spend(
        newest(|role| matches!(role, Role::TurningPoint | Role::RepeatedFailure { .. })),
        Detail::Brief,
        40,
        120,
    )?;
    spend(telling_checks(facts, &slots), Detail::Brief, 0, 0)?;
    spend(
        newest(|role| matches!(role, Role::Agent | Role::TurningPoint | Role::NewFailure { .. })),
        Detail::Full,
        60,
        400,
    )?;
    // 3. One line for each successful call: first those that changed something, then those that ran
    // something.
    spend(newest(|role| role == Role::Success(Action::Edit)), Detail::Brief, 0, 0)?;
    spend(newest(|role| role == Role::Success(Action::Shell)), Detail::Brief, 0, 0)?;
    spend(
        newest(|role| {
            matches!(
                role,
                Role::Success(Action::Read | Action::Ask | Action::Reset | Action::Other)
            )
        }),
        Detail::Brief,
        0,
        0,
    )?;
    // 4. What step 2 held back, then the bodies of successful results.
    spend(newest(|role| !matches!(role, Role::User | Role::Success(_))), Detail::Full, 60, ALL)?;
    spend(newest(|role| matches!(role, Role::Success(_))), Detail::Full, 60, ALL)?;
    Ok(layout.finish())
}

/// How many characters the transcript would have with no budget.
pub(crate) fn whole_length(
    session: &Session,
    facts: &Facts,
    events: Range<usize>,
) -> Result<usize> {
    let drafter = Drafter { session, facts };
    let length = |slot: &Slot| Ok(drafter.draft(slot, Detail::Full)?.whole().chars().count());
    slots::collect(session, facts, events).iter().map(length).sum()
}

/// True if these events have nothing for a transcript to show.
pub(crate) fn is_empty(session: &Session, facts: &Facts, events: Range<usize>) -> bool {
    slots::collect(session, facts, events)
        .iter()
        .all(|slot| !session.events[slot.event].is_message())
}

/// The last check that passed, and each that passed first after a failure. Without them, "it works
/// now" is only a claim.
fn telling_checks(facts: &Facts, slots: &[Slot]) -> Vec<usize> {
    let mut telling = Vec::new();
    let mut earliest = None;
    for (index, slot) in slots.iter().enumerate().rev() {
        match slot.role {
            Role::NewFailure { .. } | Role::RepeatedFailure { .. } => {
                telling.extend(earliest.take())
            }
            Role::Success(_)
                if !facts
                    .checks_at(slot.event)
                    .iter()
                    .any(|it| it.result == CheckResult::Passed) => {}
            Role::Success(_) if telling.is_empty() => telling.push(index),
            Role::Success(_) => earliest = Some(index),
            _ => {}
        }
    }
    telling
}

/// Takes from both in turn, so that a flood of one kind cannot push out the other.
fn alternate(left: Vec<usize>, right: Vec<usize>) -> impl Iterator<Item = usize> {
    (0..left.len().max(right.len()))
        .flat_map(move |index| [left.get(index).copied(), right.get(index).copied()])
        .flatten()
}
