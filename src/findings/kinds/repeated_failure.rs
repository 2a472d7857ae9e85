//! One failure comes back in three or more turns, so what the agent tries does not reach its cause.
//!
//! Example: the same missing file, from three different commands.

use crate::error::Result;
use crate::facts::{Facts, Failure};
use crate::findings::repetition::{REPEATS, Turns};
use crate::findings::wording::cause;
use crate::findings::{Concern, FindingKind, Found, Severity};
use crate::session::Session;
use crate::text::sentence::sentence;

pub(super) const KIND: FindingKind = FindingKind {
    name: "repeated-failure",
    title: "Repeated failures",
    advice: "Give the agent the fact that it lacks, or start it afresh.",
    concern: Concern::Trouble,
    find,
};

/// The failures of each fingerprint that appears in enough turns, with the number of turns.
pub(crate) fn recurring_failures<'a>(
    session: &Session,
    facts: &'a Facts,
) -> Vec<(Vec<&'a Failure>, usize)> {
    let mut recurring = Vec::new();
    for group in facts.by_fingerprint() {
        let mut turns = Turns::default();
        for failure in &group {
            turns.add(session.turn_of(failure.event));
        }
        if turns.count() >= REPEATS {
            recurring.push((group, turns.count()));
        }
    }
    recurring
}

fn find(session: &Session, facts: &Facts) -> Result<Vec<Found>> {
    let mut found = Vec::new();
    for (group, turns) in recurring_failures(session, facts) {
        found.push(Found {
            severity: Severity::Medium,
            summary: sentence!("The same failure in {} turns: {}", turns, cause(group[0])),
            evidence: group.iter().map(|failure| failure.event).collect(),
        });
    }
    Ok(found)
}

#[cfg(test)]
mod tests {
    use crate::findings::testing::*;

    #[test]
    fn one_failure_in_three_turns_is_repeated_whatever_the_command_and_its_timing() {
        let run = |log: Log, n| {
            log.failing(&format!("node {n}.js"), &format!("Error: no answer after {n}1ms"))
        };
        assert_eq!(found(&times(2, run)), []);
        assert_eq!(found(&times(3, run)), [("repeated-failure", vec![3, 5, 7])]);
    }

    #[test]
    fn parallel_calls_are_one_turn() {
        let call = ("bash", json!({"command": "node a.js"}), BOOM, true);
        assert_eq!(found(&Log::new().batch(&[call.clone(), call.clone(), call])), []);
    }
}
