//! Finds, for each failure, the later call that made it good.

use foldhash::HashMap;

use super::{Facts, OpenFailures};
use crate::diagnosis::Category;
use crate::session::{Action, Ended, Session};

/// What a call set out to do.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Aim {
    /// By the digest of a program and its subcommand.
    Run(u64),
    Use(Action),
}

pub(super) fn mark(session: &Session, facts: &mut Facts) {
    let by_check = cleared_checks(facts);
    let mut next_success: HashMap<Aim, usize> = HashMap::default();
    let mut fixes = Vec::new();
    let mut commands = facts.commands.iter().rev().peekable();
    for (index, event) in session.counted().rev() {
        let Some(result) = event.result() else { continue };
        let command = commands.next_if(|command| command.event == index);
        let aim = command.map_or(Aim::Use(result.action), |it| Aim::Run(it.signature.aim));
        let Some(failure) = facts.failure_at(index) else {
            if result.ended == Ended::Ok {
                next_success.insert(aim, index);
            }
            continue;
        };
        let is_check = facts.checks_at(index).iter().any(|check| check.result.is_failure());
        let mut fixed_at =
            if is_check { by_check.get(&index) } else { next_success.get(&aim) }.copied();
        if failure.category == Category::EditMismatch {
            // An agent that cannot edit a file often writes it whole, or edits another.
            let later = facts.edits.partition_point(|edit| edit.event < index);
            fixed_at = facts.edits.get(later).map(|edit| edit.event);
        }
        fixes.push(fixed_at);
    }
    for (failure, fixed_at) in facts.failures.iter_mut().rev().zip(fixes) {
        failure.fixed_at = fixed_at;
        if failure.is_shell {
            facts.shell_fixes.extend(fixed_at);
        }
    }
}

/// By the event of a failed check: the event of the pass that cleared it.
fn cleared_checks(facts: &Facts) -> HashMap<usize, usize> {
    let mut cleared = HashMap::default();
    let mut failing = OpenFailures::default();
    for run in facts.timeline.runs_on_the_work() {
        cleared.extend(failing.add(run).iter().map(|failed| (failed.place.event, run.place.event)));
    }
    cleared
}
