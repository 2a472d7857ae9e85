//! A command failed in the last stretch of work, and nothing later made it good. The checks may
//! pass while a step of the task is not done.
//!
//! Example: `git push` is refused, and the session ends.

use crate::error::Result;
use crate::facts::{Facts, Failure};
use crate::findings::wording::{cause, failed_call};
use crate::findings::{Concern, FindingKind, Found, Severity};
use crate::session::{Action, Ended, Session};
use crate::text::group_by;
use crate::text::sentence::sentence;

pub(super) const KIND: FindingKind = FindingKind {
    name: "unresolved-failure",
    title: "Unresolved failures",
    advice: "Run it yourself, or ask the agent to finish that step.",
    concern: Concern::Ending,
    find,
};

fn find(session: &Session, facts: &Facts) -> Result<Vec<Found>> {
    let mut results = session.counted().rev().filter(|(_, event)| event.result().is_some());
    let Some((last_result, _)) = results.clone().next() else { return Ok(Vec::new()) };
    let last_request = session.events[..last_result].iter().rposition(|event| event.is_request());
    let last_progress =
        results.find(|&(index, _)| is_progress(session, facts, index)).map(|(index, _)| index);

    let is_unresolved = |failure: &&Failure| {
        let signature = facts.signature_at(failure.event);
        let is_check = facts.checks_at(failure.event).iter().any(|check| check.result.is_failure());
        let action = session.events[failure.event].result().map(|result| result.action);
        let is_command = signature.map_or(action == Some(Action::Other), |it| !it.only_looks);
        // An agent that fails at something else and then works on has found another way.
        let stands = signature.is_some_and(|it| it.delivers) || Some(failure.event) > last_progress;
        Some(failure.event) > last_request
            && failure.fixed_at.is_none()
            && is_command
            && !is_check
            && stands
    };
    let aim = |failure: &&Failure| facts.signature_at(failure.event).map(|signature| signature.aim);
    let mut found = Vec::new();
    for group in group_by(facts.failures.iter().filter(is_unresolved), aim).into_iter().rev() {
        let last = group[group.len() - 1];
        found.push(Found {
            severity: Severity::Medium,
            summary: sentence!("{} was left failing: {}", failed_call(session, last), cause(last)),
            evidence: group.iter().map(|failure| failure.event).collect(),
        });
    }
    Ok(found)
}

/// A call that worked, and did more than look.
fn is_progress(session: &Session, facts: &Facts, event: usize) -> bool {
    let worked = session.events[event].result().is_some_and(|result| {
        result.ended == Ended::Ok
            && matches!(result.action, Action::Shell | Action::Edit | Action::Other)
    });
    worked
        && facts.failure_at(event).is_none()
        && facts.signature_at(event).is_none_or(|it| !it.only_looks)
}

#[cfg(test)]
mod tests {
    use crate::findings::testing::*;

    fn unresolved(log: &Log) -> bool {
        severity("unresolved-failure", log).is_some()
    }

    #[test]
    fn a_failed_delivery_stands_until_the_same_one_works() {
        let refused = Log::new().user("Ship it.").failing("git push", "fatal: no route");
        assert!(unresolved(&refused.clone().edit("a.md", "a", "b").agent("Done.").user("Thanks.")));
        assert!(!unresolved(&refused.clone().bash("git pull -r && git push origin main", "")));
        assert!(!unresolved(&refused.user("Now the docs.").edit("a.md", "a", "b")));
    }

    #[test]
    fn another_failure_stands_only_if_no_work_followed() {
        let failed = Log::new().user("Import it.").failing("python import.py", BOOM);
        assert!(unresolved(&failed.clone().bash("cat import.py", "…")));
        assert!(!unresolved(&failed.bash("python3 import.py", "done")));
        assert!(!unresolved(
            &Log::new().failing("cat gone", "cat: gone: No such file or directory")
        ));
        assert!(!unresolved(&red("Fix it.")), "a check has a finding of its own");
    }
}
