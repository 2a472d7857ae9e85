//! The same calls give the same results three times running, so the agent learns nothing new.
//!
//! Example: `git status` five times in a row.

use crate::error::Result;
use crate::findings::{FindingKind, Found};
use std::ops::Range;

use crate::facts::Facts;
use crate::findings::repetition::{Loops, Step};
use crate::findings::wording::COMMAND_LENGTH;
use crate::session::{EventKind, Session};
use crate::text::sentence::{Sentence, code, sentence};

pub(super) const KIND: FindingKind =
    FindingKind { name: "loop", title: "Loops", is_alarming: true, find };

struct Loop {
    /// Calls in one round.
    period: usize,
    /// Its stretch of the results.
    results: Range<usize>,
}

fn find(session: &Session, facts: &Facts) -> Result<Vec<Found>> {
    let mut tracker = Loops::default();
    let mut results = Vec::new();
    let mut loops: Vec<Loop> = Vec::new();
    for (index, event) in session.counted() {
        match &event.kind {
            EventKind::Request => tracker = Loops::default(),
            EventKind::Result(result) if !result.ended.by_user() => {
                let Some(call) = session.call_of(index) else { continue };
                results.push(index);
                let failure = facts.failure_at(index);
                let step = Step::new(session.turn_of(index), call.digest, result.digest, failure);
                if let Some(cycle) = tracker.add(step) {
                    let results = results.len() - cycle.steps..results.len();
                    loops.pop_if(|earlier| earlier.results.start == results.start);
                    loops.push(Loop { period: cycle.period, results });
                }
            }
            _ => {}
        }
    }
    loops.into_iter().map(|it| describe(session, it.period, &results[it.results])).collect()
}

fn describe(session: &Session, period: usize, events: &[usize]) -> Result<Found> {
    let mut round = Sentence::default();
    for (position, &event) in events[..period].iter().enumerate() {
        if position > 0 {
            round.push(", then ");
        }
        round.push(code(
            session.quote_subject(&session.call_text(event)?.with_tool(), COMMAND_LENGTH),
        ));
    }
    let rounds = events.len() / period;
    let summary = sentence!("{} ran {} times in a row with the same results", round, rounds);
    Ok(Found { summary, evidence: events.to_vec() })
}

#[cfg(test)]
mod tests {
    use crate::findings::testing::*;

    #[test]
    fn a_cycle_of_up_to_three_calls_is_a_loop_in_its_third_round() {
        let steps = |period: usize, count| {
            times(count, |log, n| log.bash(&format!("ls {}", n % period), "a"))
        };
        for period in 1..=3 {
            assert_eq!(found(&steps(period, 3 * period - 1)), []);
            assert_eq!(kinds(&steps(period, 3 * period)), ["loop"]);
            assert_eq!(kinds(&steps(period, 9 * period)), ["loop"]);
        }
        assert_eq!(found(&steps(4, 16)), []);
    }

    #[test]
    fn repeating_a_call_at_the_users_request_is_no_loop() {
        assert_eq!(found(&times(4, |log, _| log.user("Again.").bash("git status", "clean"))), []);
    }

    #[test]
    fn an_edit_and_build_cycle_whose_errors_change_is_normal_work() {
        let names = ["total", "rate", "sum", "tax"];
        let log = times(4, |log, n| {
            log.edit("a.rs", names[n], "x").failing(
                "cargo build",
                &format!("error[E0425]: cannot find value `{}` in this scope", names[n]),
            )
        });
        assert_eq!(found(&log.edit("a.rs", "p", "q").bash("cargo build", "Finished")), []);
    }

    #[test]
    fn paged_reads_and_re_reads_are_normal_work() {
        let read = |log: Log, offset: usize| {
            log.call("read", json!({"path": "a.md", "offset": offset}), "text", false)
        };
        assert_eq!(found(&times(5, read)), []);
        assert_eq!(found(&times(5, |log, n| read(log, 1).edit("a.md", &n.to_string(), "x"))), []);
    }
}
