mod conversation;
mod tools;

use proptest::prelude::*;
use serde_json::{Value, json};

use crate::findings::verdict::Status;
use crate::readers::testing::*;
use crate::session::{Action, Ended, GapKind};
use crate::testing::{read, seeded};

const PATCH: &str = concat!(
    "*** Begin Patch\n*** Update File: a.js\n@@\n one\n-two\n+three\n*** Add File: b.js\n",
    "+x\n*** Delete File: c.js\n*** End Patch"
);

fn meta() -> Value {
    json!({"type": "session_meta", "payload": {"id": "01000000-0002-7000", "cwd": "/project"}})
}

fn item(payload: Value) -> Value {
    json!({"type": "response_item", "payload": payload})
}

fn event(payload: Value) -> Value {
    json!({"type": "event_msg", "payload": payload})
}

fn completed(item: Value) -> Value {
    event(json!({"type": "item_completed", "item": item}))
}

fn message(role: &str, text: &str) -> Value {
    item(
        json!({"type": "message", "role": role, "content": [{"type": "input_text", "text": text}]}),
    )
}

fn call(id: &str, name: &str, arguments: Value) -> Value {
    item(json!({
        "type": "function_call",
        "call_id": id,
        "name": name,
        "arguments": arguments.to_string(),
    }))
}

fn run(id: &str, command: &str) -> Value {
    call(id, "exec_command", json!({"cmd": command}))
}

fn output(id: &str, text: &str) -> Value {
    item(json!({"type": "function_call_output", "call_id": id, "output": text}))
}

fn process(id: &str, state: &str, text: &str) -> Value {
    output(id, &format!("Chunk ID: 1\nWall time: 1 seconds\nProcess {state}\nOutput:\n{text}"))
}

fn execution(id: &str, code: i32) -> Value {
    completed(json!({
        "type": "CommandExecution",
        "id": id,
        "command": ["/bin/bash", "-lc", "npm test"],
        "cwd": "file:///project",
        "exit_code": code,
        "aggregated_output": FAILURE,
    }))
}

fn tokens(output: u32) -> Value {
    event(json!({
        "type": "token_count",
        "info": {"total_token_usage": {"input_tokens": 0, "output_tokens": output}},
    }))
}

fn rolled_back(turns: u32) -> Value {
    event(json!({"type": "thread_rolled_back", "num_turns": turns}))
}

fn causes(lines: &[Value]) -> Vec<String> {
    debrief(lines).facts.failures.iter().map(|failure| failure.cause.to_string()).collect()
}

#[test]
fn a_request_counts_once_in_each_format_and_nothing_injected_does() {
    let items = [
        meta(),
        message("user", "# AGENTS.md instructions for /project"),
        message("user", "<hook_prompt id=\"1\">x</hook_prompt>"),
        message("user", "Fix it"),
    ];
    let legacy = event(json!({"type": "user_message", "message": "Fix it"}));
    let paginated =
        completed(json!({"type": "UserMessage", "content": [{"type": "text", "text": "Fix it"}]}));
    for events in [vec![], vec![legacy], vec![paginated]] {
        assert_eq!(requests(&debrief(&[&items[..], &events].concat())), ["Fix it"]);
    }
}

#[test]
fn every_shape_of_a_shell_result_gives_its_failure() {
    let wrapped = json!({"output": FAILURE, "metadata": {"exit_code": 1}}).to_string();
    let shell = call("a", "shell", json!({"command": ["bash", "-lc", "npm test"]}));
    let plain = format!("Exit code: 1\nWall time: 2 seconds\nOutput:\n{FAILURE}");
    for result in
        [output("a", &wrapped), output("a", &plain), process("a", "exited with code 1", FAILURE)]
    {
        let lines = [meta(), shell.clone(), execution("a", 1), result];
        assert_eq!(
            (causes(&lines), status(&debrief(&lines))),
            (vec![FAILURE.to_owned()], Status::Failing)
        );
    }
}

#[test]
fn a_long_command_ends_as_a_later_call_or_event_says() {
    let start = [meta(), run("a", "npm test"), process("a", "running with session ID 7", FAILURE)];
    let poll = [
        call("b", "write_stdin", json!({"session_id": 7})),
        process("b", "exited with code 1", ""),
    ];
    let end = [execution("a", 1)];
    for rest in [&poll[..], &end, &[&poll[..1], &end, &poll[1..]].concat()] {
        let debrief = debrief(&[&start[..], rest].concat());
        let [failure] = &debrief.facts.failures[..] else { panic!("one failure") };
        assert_eq!((&*failure.subject, &*failure.cause), ("npm test", FAILURE));
    }
}

#[test]
fn a_command_that_does_not_say_how_it_ended_has_not_passed() {
    let patch = item(
        json!({"type": "custom_tool_call", "call_id": "p", "name": "apply_patch", "input": PATCH}),
    );
    let lines = [
        meta(),
        patch,
        output("p", "Success."),
        run("a", "npm test"),
        output("a", "something new"),
    ];
    assert_eq!(status(&debrief(&lines)), Status::Unchecked);
}

#[test]
fn a_patch_edits_its_files_as_a_tool_or_through_the_shell() {
    let by_shell = call(
        "a",
        "exec_command",
        json!({"cmd": format!("apply_patch <<'EOF'\n{PATCH}\nEOF"), "workdir": "/project/web"}),
    );
    let applied =
        debrief(&[meta(), by_shell.clone(), output("a", "Exit code: 0\nOutput:\nSuccess.")]);
    assert_eq!(edits(&applied), [("web/a.js", 1, 1), ("web/b.js", 1, 0), ("web/c.js", 0, 0)]);
    let refused = debrief(&[
        meta(),
        by_shell,
        output("a", "apply_patch verification failed: Failed to find expected lines"),
    ]);
    assert!(edits(&refused).is_empty() && kinds(&refused).contains(&"edit-mismatch"));
}

#[test]
fn the_calls_of_a_script_count_once() {
    let script =
        item(json!({"type": "custom_tool_call", "call_id": "s", "name": "exec", "input": "…"}));
    let change = completed(json!({
        "type": "FileChange",
        "id": "exec-1",
        "status": "completed",
        "changes": {"/project/a.js": {
            "type": "update", "unified_diff": "@@ -1 +1 @@\n-a\n+b\n",
        }},
    }));
    let lines = [
        meta(),
        script,
        change,
        execution("exec-2", 1),
        output("s", "Script completed\nOutput:\nError: failed"),
    ];
    assert_eq!(
        (causes(&lines), edits(&debrief(&lines))),
        (vec![FAILURE.to_owned()], vec![("a.js", 1, 1)])
    );
}

#[test]
fn what_the_user_or_a_sandbox_denies_is_no_failure() {
    let policy =
        |kind| json!({"type": "turn_context", "payload": {"sandbox_policy": {"type": kind}}});
    let blocked = process("a", "exited with code 1", "listen: operation not permitted");
    assert!(
        causes(&[meta(), run("a", "npm test"), output("a", "exec command rejected by user")])
            .is_empty()
    );
    assert!(
        causes(&[meta(), policy("workspace-write"), run("a", "npm test"), blocked.clone()])
            .is_empty()
    );
    assert_eq!(
        causes(&[meta(), policy("danger-full-access"), run("a", "npm test"), blocked]).len(),
        1
    );
}

#[test]
fn a_failure_stands_unless_the_command_then_runs_outside_the_sandbox() {
    let outside = call(
        "b",
        "exec_command",
        json!({"cmd": "npm test", "sandbox_permissions": "require_escalated"}),
    );
    let start =
        [meta(), run("a", "npm test"), process("a", "exited with code 1", FAILURE), outside];
    let ending = |result| causes(&[&start[..], &[result]].concat()).len();
    assert_eq!(ending(process("b", "exited with code 0", "")), 0);
    assert_eq!(ending(output("b", "exec command rejected by user")), 1);
}

#[test]
fn a_scripts_check_has_not_passed_for_an_edit_made_while_it_ran() {
    let mut change = completed(json!({
        "type": "FileChange",
        "id": "exec-1",
        "status": "completed",
        "changes": {"a.js": {"type": "add"}},
    }));
    change["timestamp"] = "2026-03-01T09:00:05Z".into();
    let after_running_for = |seconds: u32| {
        let mut check = completed(json!({
            "type": "CommandExecution",
            "id": "exec-2",
            "command": "npm test",
            "exit_code": 0,
            "duration": {"secs": seconds},
        }));
        check["timestamp"] = "2026-03-01T09:00:10Z".into();
        status(&debrief(&[meta(), change.clone(), check]))
    };
    assert_eq!((after_running_for(2), after_running_for(8)), (Status::Passing, Status::Unchecked));
}

#[test]
fn a_fork_counts_only_its_own_part() {
    let turn = |id| event(json!({"type": "task_started", "turn_id": id}));
    let mut fork = meta();
    fork["payload"]["forked_from_id"] = "parent".into();
    let copied = [fork, meta(), turn("01000000-0001-7000"), message("user", "Old"), tokens(50)];
    let own = [
        turn("01000000-0003-7000"),
        message("user", "New"),
        message("assistant", "Done"),
        tokens(57),
        tokens(57),
    ];
    let debrief = debrief(&[copied, own].concat());
    assert_eq!((requests(&debrief), debrief.totals.tokens.output), (vec!["New".to_owned()], 7));
}

#[test]
fn a_turn_can_end_in_silence_or_in_an_error() {
    let ending = |payload| kinds(&debrief(&[meta(), message("user", "Go"), event(payload)]));
    assert_eq!(ending(json!({"type": "task_complete"})), ["silent-stop"]);
    assert_eq!(
        ending(json!({"type": "task_complete", "error": {"message": "400"}})),
        ["provider-error"]
    );
}

#[test]
fn an_unknown_mode_of_history_is_too_new() {
    let mut newer = meta();
    newer["payload"]["history_mode"] = "sharded".into();
    assert_eq!(read(newer.to_string()).err().unwrap().code(), "FORMAT_TOO_NEW");
}

fn all_lines() -> Vec<Value> {
    vec![
        meta(),
        message("user", "Go"),
        message("assistant", "All tests pass."),
        run("a", "npm test"),
        run("b", &format!("apply_patch {PATCH}")),
        call("b", "write_stdin", json!({"session_id": 7})),
        process("a", "running with session ID 7", "é"),
        process("b", "exited with code 1", FAILURE),
        execution("a", 1),
        execution("c", 0),
        tokens(5),
        tokens(9),
        rolled_back(1),
        message("user", "# AGENTS.md instructions"),
        json!({"type": "compacted"}),
        event(json!({"type": "task_complete"})),
        event(json!({"type": "turn_aborted", "reason": "interrupted"})),
    ]
}

proptest! {
    #![proptest_config(seeded(96))]

    #[test]
    fn lines_in_any_order_and_state_give_a_sound_session(file in any_file(meta(), all_lines())) {
        assert_sound(file);
    }
}
