use serde_json::json;

use super::FindingKind::{self, *};
use crate::testing::Log;

const BOOM: &str = "TypeError: total is not a function";

/// Each finding's kind and lines.
fn found(log: &Log) -> Vec<(FindingKind, Vec<u32>)> {
    let lines = |finding: &super::Finding| finding.evidence.iter().map(|location| location.line).collect();
    log.evidence().findings.iter().map(|finding| (finding.kind, lines(finding))).collect()
}

fn kinds(log: &Log) -> Vec<FindingKind> {
    found(log).into_iter().map(|(kind, _)| kind).collect()
}

fn summary(log: &Log) -> String {
    log.evidence().findings.remove(0).summary
}

fn times(count: usize, step: impl Fn(Log, usize) -> Log) -> Log {
    (0..count).fold(Log::new(), step)
}

#[test]
fn one_failure_in_three_turns_is_repeated_whatever_the_command_and_its_timing() {
    let run = |log: Log, n| log.failing(&format!("node {n}.js"), &format!("Error: no answer after {n}1ms"));
    assert_eq!(found(&times(2, run)), []);
    assert_eq!(found(&times(3, run)), [(RepeatedFailure, vec![3, 5, 7])]);
}

#[test]
fn parallel_calls_are_one_turn() {
    let call = ("bash", json!({"command": "node a.js"}), BOOM, true);
    assert_eq!(found(&Log::new().batch(&[call.clone(), call.clone(), call])), []);
}

#[test]
fn a_cycle_of_up_to_three_calls_is_a_loop_in_its_third_round() {
    let steps = |period: usize, count| times(count, |log, n| log.bash(&format!("ls {}", n % period), "a"));
    for period in 1..=3 {
        assert_eq!(found(&steps(period, 3 * period - 1)), []);
        assert_eq!(kinds(&steps(period, 3 * period)), [Loop]);
        assert_eq!(kinds(&steps(period, 9 * period)), [Loop]);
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
        log.edit("a.rs", names[n], "x")
            .failing("cargo build", &format!("error[E0425]: cannot find value `{}` in this scope", names[n]))
    });
    assert_eq!(found(&log.edit("a.rs", "p", "q").bash("cargo build", "Finished")), []);
}

#[test]
fn paged_reads_and_re_reads_are_normal_work() {
    let read = |log: Log, offset: usize| log.call("read", json!({"path": "a.md", "offset": offset}), "text", false);
    assert_eq!(found(&times(5, read)), []);
    assert_eq!(found(&times(5, |log, n| read(log, 1).edit("a.md", &n.to_string(), "x"))), []);
}

#[test]
fn a_lost_exit_code_is_a_hidden_failure_but_printed_source_is_not() {
    let error = "src/a.ts(3,1): error TS2304: Cannot find name 'x'.";
    assert_eq!(found(&Log::new().bash("node gen.js | head", error)), [(HiddenFailure, vec![3])]);
    assert_eq!(found(&Log::new().bash("cat old-errors.md", error)), []);
}

#[test]
fn a_missing_command_or_tool_is_the_environment() {
    assert_eq!(kinds(&Log::new().failing("jq . a.json", "bash: line 1: jq: command not found")), [Environment]);
    assert_eq!(kinds(&Log::new().call("browse", json!({}), "Tool browse not found", true)), [Environment]);
}

#[test]
fn an_edit_whose_old_text_is_absent_is_a_mismatch() {
    let error = "Could not find the exact text in a.ts. The old text must match exactly including all whitespace.";
    let log = Log::new().call("edit", json!({"path": "a.ts", "oldText": "a", "newText": "b"}), error, true);
    assert_eq!(found(&log), [(EditMismatch, vec![3])]);
}

#[test]
fn an_edit_or_a_write_that_restores_earlier_text_is_a_revert() {
    let edited = Log::new().edit("a.md", "one", "two");
    assert_eq!(found(&edited.clone().edit("a.md", "two", "one")), [(RevertedEdit, vec![3, 5])]);
    assert_eq!(found(&edited.edit("b.md", "two", "one")), []);
    let written = times(3, |log, n| log.call("write", json!({"path": "a.md", "content": n % 2}), "ok", false));
    assert_eq!(found(&written), [(RevertedEdit, vec![5, 7])]);
}

#[test]
fn one_press_of_escape_is_one_interruption_with_what_the_user_said_next() {
    let log = Log::new()
        .call("bash", json!({"command": "sleep 99"}), "Command aborted", true)
        .stopped("aborted", "Request was aborted")
        .user("Wrong folder!");
    assert_eq!(found(&log), [(Interruption, vec![3, 5])]);
    assert!(summary(&log).ends_with("Wrong folder!"));
    assert!(log.evidence().verdicts.failures.is_empty());
}

#[test]
fn equal_provider_errors_are_one_finding() {
    assert_eq!(found(&times(2, |log, _| log.stopped("error", "529 overloaded"))), [(ProviderError, vec![2, 3])]);
}

#[test]
fn work_is_unverified_after_a_failing_check_or_a_later_code_edit() {
    let passed = Log::new().edit("a.ts", "a", "b").bash("npm test", "ok");
    assert_eq!(found(&passed), []);
    assert_eq!(found(&passed.clone().edit("README.md", "a", "b")), []);
    assert_eq!(found(&passed.clone().edit("a.ts", "c", "d")), [(UnverifiedFinish, vec![5, 7])]);
    let failed = passed.failing("npm test", BOOM).agent("All tests pass.");
    assert_eq!(found(&failed), [(UnverifiedFinish, vec![7])]);
    assert!(summary(&failed).contains(BOOM));
    let by_user = json!({"role": "bashExecution", "command": "npm test", "output": "ok", "exitCode": 0});
    assert_eq!(found(&failed.message(by_user)), []);
}

#[test]
fn our_own_review_and_reset_give_no_finding() {
    let review = Log::new()
        .entry(json!({"type": "custom_message", "customType": "agent-postmortem-request", "content": BOOM}))
        .call("bash", json!({"command": "npm test"}), "pi-debrief: no tool runs during a postmortem.", true)
        .stopped("aborted", "")
        .entry(json!({"type": "custom", "customType": "agent-postmortem", "data": {"report": BOOM}}));
    let reset = review
        .batch(&[("nonesuch", json!({}), "Tool nonesuch not found", true), ("reset_context", json!({}), "ok", false)])
        .stopped("error", "This operation was aborted");
    assert_eq!(kinds(&reset), [Environment], "only the model's own mistake counts");
}

#[test]
fn a_summary_leaves_out_the_sessions_own_folder() {
    let log = Log::new().failing("cd /project && npm test /project/a.ts /old/project/b.ts", BOOM);
    assert!(summary(&log).contains("`npm test a.ts /old/project/b.ts`"), "{}", summary(&log));
    let long = Log::new().failing(&format!("cd {} && npm test", "deep/".repeat(20)), BOOM);
    assert!(summary(&long).contains("`… npm test`"), "{}", summary(&long));
}
