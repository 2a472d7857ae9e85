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
            (cause, format!("{sign}: \"{}\"", one_line(&failed.cause, QUOTE_LENGTH)))
        } else {
            self.results_since_failure += 1;
            // A loop with a failure in it is that failure, repeated, and has had its hint.
            let cycle = cycle.filter(|cycle| self.results_since_failure >= cycle.period)?;
            let call = quote(&format!("{} {}", call.tool, call.subject), QUOTE_LENGTH);
            (cycle.identity, format!("The same calls gave the same results {REPEATS} times: \"{call}\""))
        };
        self.reported.insert(cause).then(|| format!("{sign}. If the agent is stuck, stop it and run /reset-context."))
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;
    use crate::evidence::verdicts::Verdicts;
    use crate::testing::{Log, read};

    const ERROR: &str = "src/a.ts(3,1): error TS2304: Cannot find name 'port'.";

    /// A turn, a shell command, its output, and whether it failed.
    type Run<'a> = (usize, &'a str, &'a str, bool);

    fn hints(watch: &mut Watch, runs: &[Run]) -> Vec<String> {
        let observe = |&(turn, command, output, is_error): &Run| {
            let arguments = json!({"command": command}).to_string();
            watch.observe(&LiveResult { turn, tool: "bash", arguments: &arguments, output, is_error })
        };
        runs.iter().filter_map(observe).collect()
    }

    fn in_turns<'a>(count: usize, command: &'a str, output: &'a str, is_error: bool) -> Vec<Run<'a>> {
        (0..count).map(|turn| (turn, command, output, is_error)).collect()
    }

    #[test]
    fn the_third_equal_failure_gives_the_only_hint() {
        let (mut watch, runs) = (Watch::default(), in_turns(9, "tsc", ERROR, true));
        assert_eq!(hints(&mut watch, &runs[..2]), [""; 0]);
        let [hint] = &hints(&mut watch, &runs[2..3])[..] else { panic!("one hint") };
        assert!(hint.contains(ERROR) && hint.contains("/reset-context") && !hint.contains('\n'), "{hint}");
        assert_eq!(hints(&mut watch, &runs[3..]), [""; 0]);
    }

    #[test]
    fn parallel_stopped_and_blocked_calls_give_no_hint() {
        let parallel = vec![(0, "tsc", ERROR, true); 5];
        let stopped = in_turns(5, "tsc", "Command aborted", true);
        let blocked = in_turns(5, "tsc", "pi-debrief: not run", true);
        for runs in [parallel, stopped, blocked] {
            assert_eq!(hints(&mut Watch::default(), &runs), [""; 0]);
        }
    }

    #[test]
    fn a_loop_of_two_calls_gives_one_hint_unless_it_is_a_failure_repeated() {
        let cycle = |output, is_error| -> Vec<Run> {
            let rounds =
                (0..6).map(|round| [(2 * round, "tsc", output, is_error), (2 * round + 1, "ls", "a.ts", false)]);
            rounds.flatten().collect()
        };
        let [hint] = &hints(&mut Watch::default(), &cycle("", false))[..] else { panic!("one hint") };
        assert!(hint.starts_with("The same calls"), "{hint}");
        let [hint] = &hints(&mut Watch::default(), &cycle(ERROR, true))[..] else { panic!("one hint") };
        assert!(hint.starts_with("The same failure"), "{hint}");
    }

    #[test]
    fn a_call_that_the_user_asks_for_again_is_no_loop() {
        let mut watch = Watch::default();
        for run in in_turns(5, "git status", "clean", false) {
            watch.user_spoke();
            assert_eq!(hints(&mut watch, &[run]), [""; 0]);
        }
    }

    #[test]
    fn a_failure_saved_in_the_parent_is_known_at_first_sight() {
        let parent = read(Log::new().failing("tsc", ERROR).text()).unwrap();
        let saved = Verdicts::of(&parent, 0..parent.events.len()).unwrap().failures.remove(0);
        let mut watch = Watch::default();
        watch.inherit(&[saved.fingerprint]);
        assert_eq!(hints(&mut watch, &[(0, "make", "make: command not found", true)]), [""; 0]);
        let [hint] = &hints(&mut watch, &in_turns(5, "tsc", ERROR, true))[..] else { panic!("one hint") };
        assert!(hint.contains("before the reset"), "{hint}");
    }

    #[test]
    fn a_hint_holds_no_secret() {
        let key = format!("ghp_{}", "aB3x".repeat(9));
        let output = format!("a.c:1: error: bad token {key}");
        for runs in [in_turns(3, "make", &output, true), in_turns(3, &format!("echo {key}"), "", false)] {
            let [hint] = &hints(&mut Watch::default(), &runs)[..] else { panic!("one hint") };
            assert!(!hint.contains(&key), "{hint}");
        }
    }
}
