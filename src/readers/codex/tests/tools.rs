use super::*;

const DENIAL: &str = "listen: operation not permitted";

fn ended_in_sandbox(lines: &[Value]) -> Ended {
    let policy =
        json!({"type": "turn_context", "payload": {"sandbox_policy": {"type": "read-only"}}});
    runs(&session(&[&[meta(), policy], lines].concat()))[0].1
}

#[test]
fn a_poll_ends_a_command_where_that_command_ran() {
    let ended = |permissions| {
        ended_in_sandbox(&[
            call(
                "a",
                "exec_command",
                json!({"cmd": "npm test", "sandbox_permissions": permissions}),
            ),
            process("a", "running with session ID 7", ""),
            call("b", "write_stdin", json!({"session_id": 7})),
            process("b", "exited with code 1", DENIAL),
        ])
    };
    assert_eq!((ended("use_default"), ended("require_escalated")), (Ended::Denied, Ended::Exit(1)));
}

#[test]
fn a_denial_does_not_erase_a_failure_beside_it() {
    let ended = |rest: &str| {
        let text = format!("--- FAIL: TestServe (0.00s)\npanic: {DENIAL}\n{rest}\nFAIL");
        ended_in_sandbox(&[run("a", "go test ./..."), process("a", "exited with code 1", &text)])
    };
    assert_eq!(ended("FAIL\tshop/server\t0.2s"), Ended::Denied);
    for failure in [
        "--- FAIL: TestTotal (0.00s)",
        "cart/total.go:4:2: undefined: tax",
        "    total_test.go:9: got 10, want 9",
        "AssertionError: 10 != 9",
    ] {
        assert_eq!(ended(failure), Ended::Exit(1), "{failure}");
    }
}

#[test]
fn another_servers_tools_run_and_edit() {
    let blocks = json!([{"type": "text", "text": "a\nExit code: 1"}]).to_string();
    let session = session(&[
        meta(),
        call("a", "mcp__box__bash", json!({"command": "npm test", "cwd": "/project/web"})),
        output("a", &format!("Wall time: 1 seconds\nOutput:\n{blocks}")),
        call("b", "mcp__box__write_file", json!({"path": "a.js", "content": "x"})),
        output("b", "ok"),
    ]);
    assert_eq!(runs(&session), [ran("cd web && npm test", Ended::Exit(1), "a\nExit code: 1")]);
    assert_eq!(last_edits(&session), [r#"a.js: Write("x")"#]);
}
