use super::*;
use crate::session::EventKind;

#[test]
fn turns_that_were_rolled_back_keep_only_their_tokens() {
    let turns = [
        meta(),
        message("user", "One"),
        message("user", "Two"),
        run("a", "npm test"),
        process("a", "exited with code 1", FAILURE),
        tokens(5),
        message("user", "Three"),
    ];
    let after = |rest: &[Value]| debrief(&[&turns[..], rest].concat());
    assert_eq!(gaps(&after(&[rolled_back(1)]).session), []);
    for rest in [&[rolled_back(2)][..], &[rolled_back(1), rolled_back(1)]] {
        let debrief = after(rest);
        assert_eq!((requests(&debrief), runs(&debrief.session)), (vec!["One".to_owned()], vec![]));
        assert_eq!(gaps(&debrief.session), [(GapKind::Rewind, 7 + rest.len() as u32)]);
        assert_eq!(debrief.totals.tokens.output, 5);
    }
    assert_eq!(requests(&after(&[rolled_back(9), message("user", "New")])), ["New"]);
}

#[test]
fn a_command_that_the_user_ran_counts_once_and_is_no_request() {
    let text = format!(
        "<user_shell_command>\n<command>\nnpm test\n</command>\n<result>\nExit code: 1\n\
         Duration: 1.0 seconds\nOutput:\n{FAILURE}\n</result>\n</user_shell_command>"
    );
    let mut end = execution("u", 1);
    end["payload"]["item"]["source"] = "user_shell".into();
    for ends in [vec![], vec![end]] {
        let session = session(&[vec![meta()], ends, vec![message("user", &text)]].concat());
        let [event] = &session.events[..] else { panic!("one event") };
        assert!(matches!(event.kind, EventKind::UserCommand(Ended::Exit(1))));
        assert_eq!(session.call_text(0).unwrap().subject, "npm test");
        assert_eq!(session.output(0).unwrap(), FAILURE);
    }
}

#[test]
fn project_instructions_and_a_hosts_preface_are_no_requests() {
    let rules = "# AGENTS.md instructions for /project\n\nUse tabs";
    let typed = |text: &str| {
        let message = format!("<system_instruction>Be brief</system_instruction>\n{text}");
        event(json!({"type": "user_message", "message": message}))
    };
    let debrief = debrief(&[meta(), message("user", rules), typed(""), typed("Go")]);
    assert_eq!(debrief.session.instructions().unwrap(), [(0, rules.to_owned())]);
    assert_eq!(requests(&debrief), ["Go"]);
}

#[test]
fn a_fork_is_told_from_its_copy_by_ids_whatever_the_times_of_the_lines() {
    let at = |mut line: Value, time: &str| {
        line["timestamp"] = format!("2026-06-01T{time}Z").into();
        line
    };
    let turn = |id| event(json!({"type": "task_started", "turn_id": id}));
    let mut lines = [
        at(meta(), "01:00:00"),
        at(turn("01000000-0001-7000"), "00:00:01"),
        at(message("user", "Old"), "00:00:09"),
        at(turn("01000000-0003-7000"), "01:00:00.2"),
        at(message("user", "New"), "01:00:00.3"),
    ];
    assert_eq!(requests(&debrief(&lines)), ["Old", "New"]);
    lines[0]["payload"]["forked_from_id"] = "parent".into();
    assert_eq!(requests(&debrief(&lines)), ["New"]);
}

#[test]
fn a_sub_agent_with_no_file_is_a_gap_unless_it_explores() {
    let gaps_of = |kind, files: &[(&str, String)]| {
        let spawn = call("a", "spawn_agent", json!({"agent_type": kind}));
        gaps(&session_beside(&[meta(), spawn, output("a", r#"{"agent_id":"t2"}"#)], files))
    };
    assert_eq!(gaps_of("worker", &[]), [(GapKind::SubAgent, 3)]);
    assert_eq!(gaps_of("explorer", &[]), []);
    assert_eq!(gaps_of("worker", &[("/all/rollout-t2.jsonl", jsonl(&[meta()]))]), []);
}

#[test]
fn a_plan_gives_todos_and_an_answer_follows_its_question() {
    let plan =
        json!([{"step": "Fix", "status": "completed"}, {"step": "Test", "status": "pending"}]);
    let questions = json!([{"id": "skip", "question": "Skip it?"}]);
    let session = session(&[
        meta(),
        call("a", "update_plan", json!({"plan": plan})),
        output("a", "Plan updated"),
        call("b", "request_user_input", json!({"questions": questions})),
        output("b", r#"{"answers":{"skip":{"answers":["Yes"]}}}"#),
    ]);
    assert_eq!(open_todos(&session), ["Test"]);
    assert_eq!(session.output(results_of(&session, Action::Question)[0]).unwrap(), "Skip it?\nYes");
}
