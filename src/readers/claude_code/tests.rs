mod conversation;
mod sub_agents;
mod tools;

use proptest::prelude::*;
use serde_json::{Value, json};

use crate::findings::verdict::Status;
use crate::readers::testing::*;
use crate::session::{Action, Ended, GapKind};
use crate::testing::seeded;

fn user(content: impl Into<Value>) -> Value {
    json!({
        "type": "user", "sessionId": "s", "cwd": "/project", "message": {"content": content.into()},
    })
}

fn with(mut line: Value, key: &str, value: impl Into<Value>) -> Value {
    line[key] = value.into();
    line
}

fn first() -> Value {
    with(user("Fix it"), "uuid", "u0")
}

fn block(reply: &str, block: Value, stop: &str) -> Value {
    let message = json!({
        "id": reply, "content": [block], "stop_reason": stop, "usage": {"output_tokens": 7},
    });
    json!({"type": "assistant", "sessionId": "s", "cwd": "/project", "message": message})
}

fn say(text: &str) -> Value {
    block(text, json!({"type": "text", "text": text}), "end_turn")
}

fn call(id: &str, name: &str, input: Value) -> Value {
    block("calls", json!({"type": "tool_use", "id": id, "name": name, "input": input}), "tool_use")
}

fn run(id: &str, command: &str) -> Value {
    call(id, "Bash", json!({"command": command}))
}

fn result(id: &str, text: &str, is_error: bool) -> Value {
    user(json!([{"type": "tool_result", "tool_use_id": id, "content": text, "is_error": is_error}]))
}

fn recorded(id: &str, text: &str, details: Value) -> Value {
    with(result(id, text, false), "toolUseResult", details)
}

fn progress(of_call: &str, entry: Value) -> Value {
    json!({
        "type": "progress",
        "cwd": "/project",
        "parentToolUseID": of_call,
        "data": {"type": "agent_progress", "message": entry},
    })
}

fn queue(operation: &str, text: Option<&str>) -> Value {
    json!({"type": "queue-operation", "operation": operation, "content": text})
}

fn linked(line: Value, id: &str, parent: &str) -> Value {
    with(with(line, "uuid", id), "parentUuid", parent)
}

fn injected() -> Vec<Value> {
    vec![
        user("<command-name>/model</command-name>"),
        user("<local-command-stdout>Set model</local-command-stdout>"),
        user("<system-reminder>Be brief</system-reminder>"),
        with(user("Base directory for this skill"), "isMeta", true),
        with(user("Do the sub-task"), "isSidechain", true),
        user("<task-notification><summary>Agent done</summary></task-notification>"),
        json!({"type": "system", "subtype": "compact_boundary"}),
        with(user("This session is being continued"), "isCompactSummary", true),
        user("<bash-input>ls</bash-input>"),
        user("<bash-stdout>a.js</bash-stdout>"),
    ]
}

#[test]
fn only_what_the_user_typed_is_a_request_and_each_counts_once() {
    let typed = json!([
        {"type": "text", "text": "<ide_selection>x</ide_selection>"},
        {"type": "text", "text": "Why?"},
    ]);
    let queued = json!({
        "type": "attachment",
        "attachment": {"type": "queued_command", "commandMode": "prompt", "prompt": "And this"},
    });
    let command = user("<command-name>/review</command-name>\n<command-args>12</command-args>");
    let lines = [
        vec![first(), first(), user("Fix it"), say("a")],
        injected(),
        vec![user(typed), say("b"), queued, command, say("c")],
    ];
    let debrief = debrief(&lines.concat());
    assert_eq!(requests(&debrief), ["Fix it", "Why?", "And this", "/review 12"]);
    assert_eq!((debrief.totals.compactions, kinds(&debrief)), (1, vec![]));
}

#[test]
fn parallel_calls_meet_their_results_and_their_reply_counts_once() {
    let failed = result("a", &format!("Exit code 1\n{FAILURE}"), true);
    let debrief =
        debrief(&[first(), run("a", "npm test"), run("b", "ls"), result("b", "", false), failed]);
    assert_eq!(debrief.facts.failures[0].subject, "npm test");
    assert_eq!((debrief.totals.assistant_messages, debrief.totals.tokens.output), (1, 7));
}

#[test]
fn a_refusal_is_no_failure_and_an_interruption_is_one_event() {
    let refused = "The user doesn't want to proceed with this tool use.";
    let debrief = debrief(&[
        first(),
        run("a", "npm test"),
        result("a", "Permission to use Bash has been denied.", true),
        run("b", "npm test"),
        result(
            "b",
            &format!("{refused} To tell you how to proceed, the user said:\nUse pnpm"),
            true,
        ),
        run("c", "pnpm test"),
        result("c", refused, true),
        user("[Request interrupted by user for tool use]"),
    ]);
    assert!(debrief.facts.failures.is_empty() && debrief.facts.checks.is_empty());
    assert_eq!((kinds(&debrief), status(&debrief)), (vec!["interruption"], Status::Stopped));
    assert_eq!(requests(&debrief), ["Fix it", "Use pnpm"]);
}

#[test]
fn each_editing_tool_edits_and_a_mismatch_does_not() {
    let pairs =
        json!([{"old_string": "a", "new_string": "b"}, {"old_string": "c", "new_string": ""}]);
    let debrief = debrief(&[
        first(),
        call("a", "MultiEdit", json!({"file_path": "/project/a.js", "edits": pairs})),
        call("b", "NotebookEdit", json!({"notebook_path": "/project/b.ipynb", "new_source": "x"})),
        call("c", "Edit", json!({"file_path": "c.js", "old_string": "a", "new_string": "b"})),
        result("a", "", false),
        result("b", "", false),
        result("c", "<tool_use_error>String to replace not found in file.</tool_use_error>", true),
    ]);
    assert_eq!(edits(&debrief), [("a.js", 1, 1), ("a.js", 0, 1), ("b.ipynb", 1, 0)]);
    assert!(kinds(&debrief).contains(&"edit-mismatch"));
}

#[test]
fn a_check_in_the_background_has_no_result_until_its_end_is_told() {
    let started = with(
        result("a", "Command running in background", false),
        "toolUseResult",
        json!({"backgroundTaskId": "t"}),
    );
    let write = call("w", "Write", json!({"file_path": "a.js", "content": "x"}));
    let start = vec![first(), write, result("w", "", false), run("a", "npm test"), started];
    let ending = |lines: Vec<Value>| status(&debrief(&[start.clone(), lines].concat()));
    let notice = |words| {
        user(format!(
            "<task-notification><tool-use-id>a</tool-use-id><summary>Background command \
                 \"x\" {words}</summary></task-notification>"
        ))
    };
    let polled =
        "<retrieval_status>success</retrieval_status><task_id>t</task_id><exit_code>1</exit_code>";
    assert_eq!(ending(vec![]), Status::Unchecked);
    assert_eq!(ending(vec![notice("completed (exit code 0)")]), Status::Passing);
    assert_eq!(ending(vec![notice("failed with exit code 1")]), Status::Failing);
    assert_eq!(
        ending(vec![call("p", "TaskOutput", json!({})), result("p", polled, false)]),
        Status::Failing
    );
}

#[test]
fn a_pass_in_a_subfolder_does_not_clear_the_whole_suite() {
    let failed = result("a", &format!("Exit code 1\n{FAILURE}"), true);
    let narrow = with(run("b", "npm test"), "cwd", "/project/web");
    assert_eq!(
        status(&debrief(&[first(), run("a", "npm test"), failed, narrow, result("b", "", false)])),
        Status::Failing
    );
}

#[test]
fn an_api_error_is_the_providers_and_only_thinking_alone_is_a_silent_stop() {
    let error = debrief(&[first(), with(say("API Error: 529"), "isApiErrorMessage", true)]);
    assert_eq!(error.findings[0].summary.plain(), "The model's service failed: API Error: 529");
    let thinking = block("a", json!({"type": "thinking", "thinking": "hm"}), "end_turn");
    assert_eq!(kinds(&debrief(&[first(), thinking.clone()])), ["silent-stop"]);
    assert_eq!(kinds(&debrief(&[first(), thinking, say("a")])), [""; 0]);
}

fn all_lines() -> Vec<Value> {
    let calls =
        [run("a", "npm test"), call("a", "Write", json!({"file_path": "a.js", "content": "x"}))];
    let results = [
        result("a", "Exit code 1\nFAIL", true),
        result("a", "Command running in background", false),
    ];
    let rest = [
        first(),
        say("All tests pass."),
        user("[Request interrupted by user]"),
        block("calls", json!({}), "end_turn"),
        call("t", "Agent", json!({})),
        result("t", "Done", false),
        progress("t", run("p", "ls")),
        progress("t", result("p", "", false)),
        queue("enqueue", Some("And this")),
        queue("remove", None),
        linked(user("One way"), "u1", "u0"),
        linked(run("a", "ls"), "u2", "u1"),
        linked(result("a", "", false), "u3", "u2"),
        linked(user("Another"), "u4", "u0"),
    ];
    [&injected()[..], &calls, &results, &rest].concat()
}

proptest! {
    #![proptest_config(seeded(96))]

    #[test]
    fn lines_in_any_order_and_state_give_a_sound_session(file in any_file(first(), all_lines())) {
        assert_sound(file);
    }
}
