//! The stuck hint: follows a live session one tool result at a time.

use std::collections::{HashMap, HashSet};

use super::quote;
use super::repetition::{Loops, REPEATS, Step, Turns};
use super::verdicts::{Verdict, judge};
use crate::session::pi::{is_own_block, live_call};
use crate::text::digest;
use crate::text::excerpt::one_line;

const QUOTE_LENGTH: usize = 100;

pub struct LiveResult<'a> {
    /// Equal for the parallel calls of one assistant message.
    pub turn: usize,
    pub tool: &'a str,
    /// As JSON.
    pub arguments: &'a str,
    pub output: &'a str,
    pub is_error: bool,
}

/// Causes are digests: of a failure's fingerprint, or of a loop without failures.
#[derive(Debug, Default)]
pub struct Watch {
    turns: HashMap<u64, Turns>,
    loops: Loops,
    results_since_failure: usize,
    inherited: HashSet<u64>,
    reported: HashSet<u64>,
}

impl Watch {
    /// Failures that the parent kept hitting: meeting one of them again is enough for a hint.
    pub fn inherit(&mut self, fingerprints: &[String]) {
        self.inherited.extend(fingerprints.iter().map(digest));
    }

    /// Doing something again because the user asked is no loop.
    pub fn user_spoke(&mut self) {
        self.loops = Loops::default();
    }

    /// The hint, once for each cause.
    pub fn observe(&mut self, result: &LiveResult) -> Option<String> {
        if result.is_error && is_own_block(result.output) {
            return None;
        }
        let call = live_call(result.tool, result.arguments);
        let failed = match judge(0, &call, result.output, result.is_error) {
            Verdict::Stopped => return None,
            Verdict::Fine => None,
            Verdict::Failed(failed) => Some(*failed),
        };
        let step =
            Step::new(result.turn, digest((result.tool, result.arguments)), digest(result.output), failed.as_ref());
        let cycle = self.loops.add(step);

        let (cause, sign) = if let Some(failed) = failed {
            self.results_since_failure = 0;
            let cause = digest(&failed.fingerprint);
            let turns = self.turns.entry(cause).or_default();
            turns.add(result.turn);
            let sign = match turns.count() {
                REPEATS.. => format!("The same failure in {} turns", turns.count()),
                _ if self.inherited.contains(&cause) => "The failure from before the reset is back".to_owned(),
                _ => return None,
            };
            (cause, format!("{sign}: {}", one_line(&failed.cause, QUOTE_LENGTH)))
        } else {
            self.results_since_failure += 1;
            // A loop with a failure in it is that failure, repeated, and has had its hint.
            let cycle = cycle.filter(|cycle| self.results_since_failure >= cycle.period)?;
            let call = quote(&format!("{} {}", call.tool, call.subject), QUOTE_LENGTH);
            (cycle.identity, format!("The same calls gave the same results {REPEATS} times: {call}"))
        };
        self.reported.insert(cause).then(|| format!("{sign} (stuck? /reset-context starts afresh)"))
    }
}
