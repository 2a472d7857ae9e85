use super::*;

const FILE: &str = "/all/s/subagents/agent-a1.jsonl";

fn delegating(kind: &str, between: &[Value], details: Value) -> Vec<Value> {
    let start = [first(), call("t", "Agent", json!({"subagent_type": kind}))];
    [&start[..], between, &[recorded("t", "Done", details)]].concat()
}

fn work() -> [Value; 2] {
    [run("a", "npm test"), result("a", &format!("Exit code 1\n{FAILURE}"), true)]
}

#[test]
fn calls_in_progress_lines_count_once_with_or_without_a_file() {
    let lines = delegating("dev", &work().map(|it| progress("t", it)), json!({"agentId": "a1"}));
    for in_file in [0, 1, 2] {
        let file = [(FILE, jsonl(&work()[..in_file]))];
        let session = session_beside(&lines, &file[..in_file.min(1)]);
        assert_eq!(runs(&session), [ran("npm test", Ended::Exit(1), FAILURE)]);
        let is_theirs = |action| session.events[results_of(&session, action)[0]].is_of_sub_agent();
        assert!(is_theirs(Action::Shell) && !is_theirs(Action::Delegate));
        assert_eq!(session.events.iter().flat_map(|event| event.calls()).count(), 2);
        assert_eq!(gaps(&session), []);
    }
}

#[test]
fn sub_agents_that_each_do_the_same_are_in_no_loop() {
    let mut lines = vec![first()];
    for id in ["a", "b", "c", "d", "e", "f"] {
        lines.extend([progress(id, run(id, "git diff")), progress(id, result(id, "x", false))]);
    }
    assert_eq!(kinds(&debrief(&lines)), [""; 0]);
}

#[test]
fn a_sub_agent_whose_work_is_missing_is_a_gap_unless_it_only_read() {
    let gaps_of = |kind, details| gaps(&session(&delegating(kind, &[], details)));
    let stats =
        |bash| json!({"agentId": "a1", "toolStats": {"bashCount": bash, "editFileCount": 0}});
    assert_eq!(gaps_of("dev", json!({"agentId": "a1"})), [(GapKind::SubAgent, 3)]);
    assert_eq!(gaps_of("dev", json!({"status": "teammate_spawned"})), [(GapKind::SubAgent, 3)]);
    assert_eq!(gaps_of("dev", stats(1)), [(GapKind::SubAgent, 3)]);
    assert_eq!(gaps_of("dev", stats(0)), []);
    assert_eq!(gaps_of("Explore", stats(1)), []);
    let lines = delegating("dev", &[], stats(1));
    assert_eq!(gaps(&session_beside(&lines, &[(FILE, jsonl(&work()))])), []);
}

#[test]
fn a_report_that_comes_later_is_part_of_the_result() {
    let mut lines = delegating("dev", &[], json!({"agentId": "a1", "isAsync": true}));
    let notice =
        "<task-notification><task-id>a1</task-id><result>Two bugs</result></task-notification>";
    lines.extend([queue("enqueue", Some(notice)), user(notice)]);
    let session = session(&lines);
    assert_eq!(
        session.output(results_of(&session, Action::Delegate)[0]).unwrap(),
        "Done\nTwo bugs"
    );
}
