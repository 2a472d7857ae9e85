//! What followed one failure of a command: whether it passed in the end, and what was run first.

use std::ops::Range;
use std::rc::Rc;

use foldhash::HashMap;

use super::fix::{Remedy, Way};
use super::nature::Nature;
use super::step::{Step, steps};
use crate::checks::CheckResult;
use crate::diagnosis::Category;
use crate::error::Result;
use crate::facts::{AppliedEdit, Facts, Failure};
use crate::session::{Action, Ended, EventKind, Session};
use crate::text::redact::redact;

/// A pass that comes more than this many commands after a failure says nothing of a fix.
const MOST_COMMANDS: usize = 20;
/// Nor does one that comes this many entries later.
const MOST_EVENTS: usize = 400;

pub(super) enum Sequel {
    /// It worked at this event, with no edit that could explain that.
    Passed { at: usize, changes: Changes },
    /// It failed in the same way, although these were run.
    FailedAgain(Changes),
    /// The session does not show what a command did for it.
    Unclear,
}

/// What was done between a failure and the next run of its command.
#[derive(Default)]
pub(super) struct Changes {
    /// Oldest first.
    pub remedies: Vec<Remedy>,
    /// Something else ran too, which may have been what helped.
    pub has_others: bool,
}

/// Follows the failures of one session, and parses each command once.
pub(super) struct Follower<'a> {
    session: &'a Session,
    facts: &'a Facts,
    parsed: HashMap<usize, Rc<[Step]>>,
}

/// The step of a line that failed.
struct Failed<'a> {
    failure: &'a Failure,
    step: Step,
    line: Rc<[Step]>,
    /// Its program could not be started, which no edit mends.
    is_missing: bool,
    found_fault: bool,
}

impl<'a> Follower<'a> {
    pub(super) fn new(session: &'a Session, facts: &'a Facts) -> Self {
        Self { session, facts, parsed: HashMap::default() }
    }

    pub(super) fn follow(&mut self, failure: &Failure) -> Result<Sequel> {
        if !failure.is_shell {
            return Ok(Sequel::Unclear);
        }
        // Most failures are followed by an edit, and then no command need be read.
        let next_edit = self.next_code_edit(failure.event);
        let first = self.commands_after(failure.event).next();
        let may_be_missing = failure.category == Category::Environment;
        if first.is_none_or(|first| next_edit <= first && !may_be_missing) {
            return Ok(Sequel::Unclear);
        }
        let Some(failed) = self.failed_step(failure)? else { return Ok(Sequel::Unclear) };

        let mut changes = Changes::default();
        let mut is_explained = false;
        for event in self.commands_after(failure.event) {
            is_explained |= next_edit <= event;
            if is_explained && !failed.is_missing {
                break;
            }
            let worked = self.worked(event);
            for step in self.steps_at(event)?.iter() {
                if self.reruns(&failed, step, event) {
                    return Ok(self.of_rerun(&failed, event, changes, is_explained));
                }
                if worked && let Some(remedy) = failed.replaced_by(step) {
                    if failed.is_missing {
                        changes = Changes::default();
                    } else if is_explained {
                        return Ok(Sequel::Unclear);
                    }
                    changes.remedies.push(remedy);
                    return Ok(Sequel::Passed { at: event, changes });
                }
                if step.could_mend(&failed.step) && !failed.line.iter().any(|it| it.repeats(step)) {
                    is_explained |= match step.nature {
                        Nature::Unknown => self.code_edits(event..event + 1).next().is_some(),
                        nature => nature == Nature::Risky,
                    };
                    // The failure of a later step in the line is not this step's.
                    let has_run = worked || self.fails_alike(&failed, event);
                    changes.add(has_run.then(|| failed.preceded_by(step)).flatten());
                }
            }
        }
        Ok(Sequel::Unclear)
    }

    fn of_rerun(&self, failed: &Failed, at: usize, changes: Changes, is_explained: bool) -> Sequel {
        if self.fails_alike(failed, at) {
            Sequel::FailedAgain(changes)
        } else if self.worked(at) && !is_explained {
            Sequel::Passed { at, changes }
        } else {
            Sequel::Unclear
        }
    }

    /// A wider run of a check counts too: the whole suite after one of its files.
    fn reruns(&self, failed: &Failed, step: &Step, event: usize) -> bool {
        let clears = failed.failure.fixed_at == Some(event)
            && step.check.is_some()
            && step.check == failed.step.check
            && failed.failure.category != Category::Environment
            && !step.stands_in_for(&failed.step);
        clears || step.repeats(&failed.step)
    }

    fn fails_alike(&self, failed: &Failed, event: usize) -> bool {
        self.facts.failure_at(event).is_some_and(|it| it.fingerprint == failed.failure.fingerprint)
    }

    fn worked(&self, event: usize) -> bool {
        self.session.events[event].ended() == Some(Ended::Ok)
            && self.facts.failure_at(event).is_none()
            && self.facts.checks_at(event).iter().all(|check| check.result == CheckResult::Passed)
    }

    /// What a command wrote by itself, as a code generator does, is that command's work.
    fn next_code_edit(&self, after: usize) -> usize {
        let mut near = self.code_edits(after + 1..after + MOST_EVENTS);
        near.find(|edit| !edit.is_side_effect()).map_or(usize::MAX, |edit| edit.event)
    }

    fn code_edits(&self, events: Range<usize>) -> impl Iterator<Item = &AppliedEdit> {
        self.facts.edits_in(events).iter().filter(|edit| edit.is_code)
    }

    /// The agent's and the user's, but for those that never ran.
    fn commands_after(&self, event: usize) -> impl Iterator<Item = usize> + use<'a> {
        let events = &self.session.events;
        let is_command = move |&at: &usize| {
            let ended = match &events[at].kind {
                EventKind::Result(result) if result.action == Action::Shell => result.ended,
                EventKind::UserCommand(ended) => *ended,
                _ => return false,
            };
            events[at].counts()
                && !matches!(ended, Ended::Skipped | Ended::Denied | Ended::BlockedByUs)
        };
        (event + 1..events.len()).take(MOST_EVENTS).filter(is_command).take(MOST_COMMANDS)
    }

    fn steps_at(&mut self, event: usize) -> Result<Rc<[Step]>> {
        if let Some(steps) = self.parsed.get(&event) {
            return Ok(steps.clone());
        }
        let line = self.session.call_text(event)?.subject;
        let steps: Rc<[Step]> = steps(&line, self.session.header.cwd.as_deref()).into();
        self.parsed.insert(event, steps.clone());
        Ok(steps)
    }

    /// The step that the cause blames, else the check that failed, else the last that does work.
    fn failed_step<'f>(&mut self, failure: &'f Failure) -> Result<Option<Failed<'f>>> {
        let line = self.steps_at(failure.event)?;
        let checks = self.facts.checks_at(failure.event);
        let blamed = line.iter().find(|step| step.is_blamed_by(&failure.cause));
        let failed_check =
            checks.iter().find(|check| check.cause.is_some()).map(|it| usize::from(it.order));
        let step = blamed
            .or_else(|| line.iter().find(|step| Some(step.order) == failed_check))
            .or_else(|| line.iter().rfind(|step| step.nature != Nature::Looks));
        Ok(step.map(|step| Failed {
            failure,
            step: step.clone(),
            line: line.clone(),
            is_missing: blamed.is_some() && failure.category == Category::Environment,
            found_fault: checks.iter().any(|check| !check.faults().is_empty()),
        }))
    }
}

impl Failed<'_> {
    fn preceded_by(&self, step: &Step) -> Option<Remedy> {
        if !step.may_be_offered() {
            return None;
        }
        // A lesson names the failed command too, so one that is unfit to show is left out of it.
        let is_shown = self.step.is_plain() && self.step.nature != Nature::Risky;
        let failed = if is_shown { self.step.command() } else { String::new() };
        Some(Remedy { command: redact(&step.command()), way: Way::Before, failed: redact(&failed) })
    }

    fn replaced_by(&self, step: &Step) -> Option<Remedy> {
        let is_elsewhere = !step.shares_folder_with(&self.step);
        // Tests that pass in another folder are other tests.
        if !step.stands_in_for(&self.step) || (is_elsewhere && self.found_fault) {
            return None;
        }
        let (command, failed) = if self.failure.category == Category::Environment && !is_elsewhere {
            if step.nature == Nature::Looks {
                return None;
            }
            step.launchers(&self.step)?
        } else if step.may_be_offered() && self.step.is_plain() {
            (step.command(), self.step.command())
        } else {
            return None;
        };
        Some(Remedy { command: redact(&command), way: Way::Instead, failed: redact(&failed) })
    }
}

impl Changes {
    /// `None` for a change that cannot be offered.
    fn add(&mut self, remedy: Option<Remedy>) {
        let Some(remedy) = remedy else {
            self.has_others = true;
            return;
        };
        self.remedies.retain(|earlier| earlier.command != remedy.command);
        self.remedies.push(remedy);
    }
}
