use serde_json::{Value, json};

use crate::readers::testing::*;
use crate::session::{Action, Ended, GapKind, Session, ToolError};
use crate::testing::{Log, read};

fn session_of(log: &Log) -> Session {
    read(log.text()).unwrap()
}

fn with_details(tool: &str, details: Value) -> Session {
    let call = json!({"type": "toolCall", "id": "a", "name": tool, "arguments": {}});
    session_of(&Log::new().message(json!({"role": "assistant", "content": [call]})).message(
        json!({"role": "toolResult", "toolCallId": "a", "toolName": tool, "details": details}),
    ))
}

#[test]
fn a_path_is_taken_as_written_only_where_pi_1_11_can_have_run() {
    let edits = |log: Log, day: &str| {
        let text = log.write("@types/a\u{3000}b.ts", "x").text().replace("2023-11-14", day);
        last_edits(&read(text).unwrap())
    };
    let recent = || Log::new().message(json!({"role": "system", "content": ""}));
    assert_eq!(edits(recent(), "2026-12-21"), ["@types/a\u{3000}b.ts: Write(\"x\")"]);
    assert_eq!(edits(recent(), "2026-12-20"), [r#"types/a b.ts: Write("x")"#]);
    assert_eq!(edits(Log::new(), "2026-12-21"), [r#"types/a b.ts: Write("x")"#]);

    let asked = json!({"path": "a\u{a0}b.ts", "oldText": "x", "newText": "y"});
    let found = recent().call("edit", asked, "Successfully replaced 1 block(s) in a b.ts.", false);
    let session = read(found.text().replace("2023-11-14", "2026-12-21")).unwrap();
    assert_eq!(last_edits(&session), ["a b.ts: x => y"]);
}

#[test]
fn a_tool_that_only_scripts_reach_is_unavailable() {
    let refusal = "Tool search is not available as a direct tool call: call it from a script";
    let session = session_of(&Log::new().call("search", json!({}), refusal, true));
    assert_eq!(session.events[1].ended(), Some(Ended::ToolError(ToolError::Unavailable)));
}

#[test]
fn an_extensions_shell_and_editor_run_and_edit() {
    let log = Log::new()
        .call("box_run_command", json!({"command": "npm test"}), "ok", false)
        .call("shell", json!({"query": "npm"}), "ok", false)
        .call("str_replace", json!({"path": "a.js", "old_str": "a", "new_str": "b"}), "ok", false);
    let session = session_of(&log);
    assert_eq!(runs(&session), [ran("npm test", Ended::Running, "ok")]);
    assert_eq!(
        (results_of(&session, Action::Edit), last_edits(&session)),
        (vec![5], vec!["a.js: a => b".to_owned()])
    );
}

#[test]
fn todos_come_from_a_results_details_or_from_the_call() {
    let kept = json!({"todos": [{"text": "Fix", "done": true}, {"text": "Test", "done": false}]});
    assert_eq!(open_todos(&with_details("todo", kept)), ["Test"]);
    let written = json!({"todos": [{"content": "Ship", "status": "pending"}]});
    assert_eq!(
        open_todos(&session_of(&Log::new().call("TodoWrite", written, "", false))),
        ["Ship"]
    );
}

#[test]
fn a_sub_agent_is_a_gap_unless_its_messages_show_that_it_only_read() {
    let calling = |tool| {
        let message = json!({"role": "assistant", "content": [{"type": "toolCall", "name": tool}]});
        gaps(&with_details("subagent", json!({"results": [{"messages": [message]}]})))
    };
    assert_eq!((calling("read"), calling("edit")), (vec![], vec![(GapKind::SubAgent, 3)]));
    assert_eq!(gaps(&with_details("subagent", Value::Null)), [(GapKind::SubAgent, 3)]);
}

#[test]
fn a_system_message_gives_instructions_and_an_answer_follows_its_question() {
    let log = Log::new()
        .message(json!({"role": "system", "sections": {"project_context": "Use tabs"}}))
        .call("question", json!({"question": "Skip it?"}), "User selected: Yes", false);
    let session = session_of(&log);
    assert_eq!(session.instructions().unwrap(), [(0, "Use tabs".to_owned())]);
    assert_eq!(session.output(2).unwrap(), "Skip it?\nUser selected: Yes");
}
