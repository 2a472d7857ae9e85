use super::*;
use crate::session::ToolError;

const TASK_FILE: &str = "/tmp/claude/tasks/b1.output";

fn edits_of(call: Value, details: Value) -> Vec<String> {
    last_edits(&session(&[first(), call, recorded("a", "", details)]))
}

#[test]
fn a_commands_recorded_changes_are_its_edits() {
    let diff = json!({
        "files": [
            {"filePath": "a.js", "hunks": [{"lines": ["-a", "+b"]}, {"lines": [" c", "+d"]}]},
            {"filePath": "/project/new.js", "hunks": [{"lines": ["+x"]}], "created": true},
            {"filePath": "/project/old.js", "hunks": [{"lines": ["-y"]}], "deleted": true},
        ],
        "changedFiles": ["a.js", "/project/more.js"],
    });
    assert_eq!(
        edits_of(run("a", "./generate"), json!({"bashEditDiff": diff})),
        [
            "a.js: a => b", "a.js: c => c\nd", r#"new.js: Write("x\n")"#, "old.js: Delete",
            "more.js: Unstated"
        ]
    );
    let nothing = recorded("a", "", json!({"bashEditDiff": {"files": []}}));
    assert!(!session(&[first(), run("a", "ls"), nothing]).events[2].result().unwrap().has_edits);
}

#[test]
fn a_write_over_a_file_and_a_replacement_of_all_say_what_they_changed() {
    let write = || call("a", "Write", json!({"file_path": "a.js", "content": "new"}));
    let hunks = json!([{"lines": ["-f(a)", "+f(b)"]}, {"lines": ["-g(a)", "+g(b)"]}]);
    assert_eq!(
        edits_of(write(), json!({"type": "update", "originalFile": "old"})),
        ["a.js: old => new"]
    );
    for kind in ["create", "update"] {
        assert_eq!(
            edits_of(write(), json!({"type": kind, "originalFile": null})),
            [r#"a.js: Write("new")"#]
        );
    }
    let edit =
        call("a", "Edit", json!({"file_path": "a.js", "old_string": "a", "new_string": "b"}));
    assert_eq!(
        edits_of(edit, json!({"replaceAll": true, "structuredPatch": hunks})),
        ["a.js: f(a) => f(b)", "a.js: g(a) => g(b)"]
    );
}

#[test]
fn a_preview_gives_way_to_the_saved_file_or_else_to_stdout() {
    let preview = "<persisted-output>\nOutput too large. Full output saved to: /elsewhere/b1.txt\n";
    let lines = [first(), run("a", "npm test"), recorded("a", preview, json!({"stdout": "more"}))];
    let output =
        |path, text: &str| runs(&session_beside(&lines, &[(path, text.to_owned())])).remove(0).2;
    assert_eq!(output("/elsewhere/b1.txt", "all"), "more");
    assert_eq!(output("/all/s/tool-results/b1.txt", "all"), "all");
    let end = output("/all/s/tool-results/b1.txt", &("a line\n".repeat(200_000) + FAILURE));
    assert!(end.len() <= 1 << 20 && end.starts_with("a line\n") && end.ends_with(FAILURE));
}

#[test]
fn what_is_later_shown_of_a_background_command_is_its_output() {
    let poll = |rest: &str| {
        let text = format!("<retrieval_status>x</retrieval_status><task_id>b1</task_id>{rest}");
        vec![call("p", "TaskOutput", json!({})), result("p", &text, false)]
    };
    let shell = |command: &str| {
        vec![run("p", &command.replace("FILE", TASK_FILE)), result("p", "one\ntwo", false)]
    };
    let read = vec![
        call("p", "Read", json!({"file_path": TASK_FILE})),
        result("p", "     1→one\n2\ttwo\n<system-reminder>x</system-reminder>", false),
    ];
    let old_poll = vec![
        call("p", "BashOutput", json!({"bash_id": "b1"})),
        result(
            "p",
            "<status>failed</status><exit_code>2</exit_code><stdout>\none\n</stdout>",
            false,
        ),
    ];
    let notice = "<task-notification><task-id>b1</task-id><summary>Background command \"x\" failed \
        with exit code 3</summary></task-notification>";
    let polled_twice = [
        poll("<output>\none\n</output>"),
        poll("<exit_code>1</exit_code><output>one\ntwo</output>"),
    ];
    for (later, ended, printed) in [
        (
            poll("<output>one <exit_code>0</exit_code></output>"),
            Ended::Running,
            "one <exit_code>0</exit_code>",
        ),
        (polled_twice.concat(), Ended::Exit(1), "one\ntwo"),
        (old_poll, Ended::Exit(2), "one"),
        (read, Ended::Running, "one\ntwo"),
        (shell("sleep 5; tail -n 20 \"FILE\" | grep -v x"), Ended::Running, "one\ntwo"),
        (shell("wc -l FILE"), Ended::Running, ""),
        (shell("cat FILE && npm run lint"), Ended::Running, ""),
        (vec![queue("enqueue", Some(notice))], Ended::Exit(3), ""),
    ] {
        for start in [
            "Command running in background with ID: b1. Output is being written to: x",
            "Command did not complete within its 120s timeout and was moved to the \
             background (ID: b1).",
        ] {
            let lines =
                [vec![first(), run("a", "npm test"), result("a", start, false)], later.clone()];
            assert_eq!(runs(&session(&lines.concat()))[0], ran("npm test", ended, printed));
        }
    }
}

#[test]
fn a_shells_error_with_no_exit_code_is_a_refusal_unless_it_is_plainly_not() {
    let ended = |tool, text, version| {
        let error = with(result("a", text, true), "version", version);
        session(&[first(), call("a", tool, json!({"command": "npm test"})), error]).events[2]
            .ended()
    };
    let error = Some(Ended::ToolError(ToolError::Other));
    assert_eq!(ended("Bash", "Use pnpm in this project.", "2.1.0"), Some(Ended::Denied));
    assert_eq!(ended("Bash", "spawn /bin/zsh ENOENT", "2.1.0"), error);
    assert_eq!(ended("Bash", FAILURE, "1.0.80"), error);
    assert_eq!(ended("Read", "Use pnpm in this project.", "2.1.0"), error);
}

#[test]
fn another_servers_shell_passes_only_with_a_stated_exit_code() {
    let running = |tool, output: &str| {
        let called = call("a", tool, json!({"command": "npm test"}));
        runs(&session(&[first(), called, result("a", output, false)]))
    };
    let wrapped = json!({"stdout": "a\nb", "return_code": 1}).to_string();
    for (output, ended, printed) in [
        ("ok", Ended::Running, "ok"),
        ("Exit code: 0\nok", Ended::Ok, "Exit code: 0\nok"),
        (
            "a\nb\nc\n[Process exited with code 2]",
            Ended::Exit(2),
            "a\nb\nc\n[Process exited with code 2]",
        ),
        (&wrapped, Ended::Exit(1), "a\nb"),
    ] {
        assert_eq!(running("mcp__box__run_command", output), [ran("npm test", ended, printed)]);
    }
    assert_eq!(running("mcp__db__sql_exec", "ok"), []);
}

#[test]
fn another_servers_editor_edits() {
    let editing =
        |tool: &str, input| edits_of(call("a", &format!("mcp__x__{tool}"), input), json!({}));
    let pairs = json!([{"oldText": "a", "newText": "b"}]);
    assert_eq!(
        editing("edit_file", json!({"path": "/project/a.js", "edits": pairs})),
        ["a.js: a => b"]
    );
    assert_eq!(
        editing("write_file", json!({"path": "a.js", "content": "x"})),
        [r#"a.js: Write("x")"#]
    );
    assert_eq!(
        editing("replace_symbol_body", json!({"relative_path": "a.js", "body": "x"})),
        ["a.js:  => x"]
    );
    for (tool, input) in [
        ("edit_file", json!({"path": "a.js", "edits": pairs, "dryRun": true})),
        ("str_replace_editor", json!({"command": "view", "path": "a.js"})),
        ("create_file", json!({"repo": "shop", "path": "a.js", "content": "x"})),
    ] {
        assert_eq!(editing(tool, input), [""; 0]);
    }
}

#[test]
fn an_answer_comes_with_its_question_once() {
    let asked = call("a", "AskUserQuestion", json!({"questions": [{"question": "Skip it?"}]}));
    let answer = r#"User has answered your questions: "Skip it?"="Yes"."#;
    let session = session(&[first(), asked, result("a", answer, false)]);
    assert_eq!(session.output(results_of(&session, Action::Question)[0]).unwrap(), answer);
}

#[test]
fn a_result_that_was_written_before_its_call_still_answers_it() {
    let edit =
        call("a", "Edit", json!({"file_path": "a.js", "old_string": "a", "new_string": "b"}));
    let debrief = debrief(&[first(), result("a", "", false), edit, say("Done")]);
    assert_eq!(edits(&debrief), [("a.js", 1, 1)]);
}

#[test]
fn a_credential_is_found_in_a_call_its_output_and_a_background_tasks_output() {
    // In two halves, so that this file holds nothing shaped like a credential.
    let token = format!("glpat-{}{}", "Qw7Lk2ZpR9", "vBn4MhT6yJ");
    let poll = format!(
        "<retrieval_status>success</retrieval_status>\n<task_id>b1</task_id>\n\
         <status>completed</status>\n<exit_code>0</exit_code>\n<output>\n{token}\n</output>"
    );
    for calls in [
        vec![run("a", &format!("login {token}")), result("a", "ok", false)],
        vec![run("a", "cat .env"), result("a", &token, false)],
        vec![
            run("a", "./deploy"),
            recorded("a", "Started", json!({"backgroundTaskId": "b1"})),
            call("b", "TaskOutput", json!({"task_id": "b1"})),
            result("b", &poll, false),
        ],
    ] {
        let debrief = debrief(&[vec![first()], calls, vec![say("Done")]].concat());
        assert_eq!(kinds(&debrief), ["exposed-secret"]);
    }
}
