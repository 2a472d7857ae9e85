use super::*;
use crate::session::DamageKind;

/// Each line is the child of the one before.
fn chain(name: &str, parent: &str, lines: Vec<Value>) -> Vec<Value> {
    let id = |number: usize| format!("{name}{number}");
    let parent = |number: usize| number.checked_sub(1).map_or(parent.to_owned(), id);
    lines.into_iter().zip(0..).map(|(line, at)| linked(line, &id(at), &parent(at))).collect()
}

#[test]
fn a_rewound_turn_keeps_only_its_tokens_and_is_a_gap_if_it_ran_something() {
    let start = chain("s", "", vec![user("Start"), say("Ready")]);
    let hook = json!({"type": "progress", "data": {"type": "hook_progress"}});
    let live = chain("l", "s1", vec![hook, user("Another way"), say("Done")]);
    let with_rewound =
        |rewound| debrief(&[start.clone(), chain("r", "s1", rewound), live.clone()].concat());

    let worked = with_rewound(vec![
        user("One way"),
        run("a", "npm test"),
        progress("t", run("b", "ls")),
        result("a", "", false),
        user("Go on"),
    ]);
    assert_eq!(requests(&worked), ["Start", "Another way"]);
    assert_eq!(gaps(&worked.session), [(GapKind::Rewind, 9)]);
    assert_eq!(worked.totals.tokens.output, 28);
    let talked = with_rewound(vec![user("One way"), say("Why?")]);
    assert_eq!((requests(&talked).len(), gaps(&talked.session)), (2, vec![]));
}

#[test]
fn other_forks_are_no_rewind() {
    let lines = [
        chain(
            "s",
            "",
            vec![user("Start"), run("a", "ls"), run("b", "pwd"), result("b", "", false)],
        ),
        chain("c", "s1", vec![user("<command-name>/cost</command-name>")]),
        chain("p", "s1", vec![result("a", "", false), say("Done"), user("More"), say("First try")]),
        chain("t", "p2", vec![say("Second try")]),
        // A resumed session can hang its next prompt on a stale line.
        chain("n", "s3", vec![user("Again"), say("Yes")]),
    ];
    let session = session(&lines.concat());
    assert!(session.events.iter().all(|event| event.counts()) && runs(&session).len() == 2);
}

#[test]
fn a_message_typed_mid_turn_is_one_request_if_the_model_got_it() {
    let attached = |prompt: Value| {
        let attachment = json!({"type": "queued_command", "prompt": prompt});
        json!({"type": "attachment", "attachment": attachment})
    };
    let typed = |text, after: &[Value]| {
        let start = [first(), run("a", "ls"), queue("enqueue", Some(text)), result("a", "", false)];
        requests(&debrief(&[&start[..], after, &[say("Done")]].concat())).split_off(1)
    };
    let removed = queue("remove", None);
    for after in [
        vec![removed.clone()],
        vec![removed.clone(), attached("Use pnpm".into())],
        vec![attached("Use pnpm".into()), queue("remove", Some("Use pnpm"))],
        vec![
            with(removed.clone(), "timestamp", "2026-03-01T09:00:05Z"),
            with(say("Written late"), "timestamp", "2026-03-01T09:00:01Z"),
            attached("Use pnpm".into()),
        ],
        vec![removed.clone(), queue("dequeue", None), user("Use pnpm")],
    ] {
        assert_eq!(typed("Use pnpm", &after), ["Use pnpm"]);
    }
    let with_image = attached(json!([{"type": "text", "text": "See"}, {"type": "image"}]));
    assert_eq!(typed("See", &[removed.clone(), with_image]), ["See\n[image]"]);
    assert_eq!(typed("Use pnpm", &[queue("popAll", Some("Use pnpm")), removed.clone()]), [""; 0]);
    for text in ["/exit", r#"{"task_id":"b1"}"#, "<agent-notification>x</agent-notification>"] {
        assert_eq!(typed(text, std::slice::from_ref(&removed)), [""; 0]);
    }
}

#[test]
fn a_hosts_preface_and_a_hooks_stop_are_no_requests() {
    let preface = "<system_instruction>Be brief</system_instruction>";
    let stop = user("Operation stopped by hook: another session is active");
    let lines = [first(), user(preface), stop, user(format!("{preface}\nGo on"))];
    assert_eq!(requests(&debrief(&lines)), ["Fix it", "Go on"]);
}

#[test]
fn skills_commands_and_project_files_are_instructions() {
    let added = |text| with(user(text), "isMeta", true);
    let attached = |attachment| json!({"type": "attachment", "attachment": attachment});
    let files = json!([{"content": "Use tabs"}, {"type": "AutoMem", "content": "My own note"}]);
    let session = session(&[
        first(),
        attached(json!({"type": "instructions", "files": files})),
        user("<command-name>/ship</command-name>"),
        added("Commit and push"),
        say("Yes"),
        added("Continue from where you left off."),
        with(added("Write tests first"), "sourceToolUseID", "k"),
        attached(json!({"type": "nested_memory", "content": {"content": "No semicolons"}})),
    ]);
    let expected =
        [(1, "Use tabs"), (1, "Commit and push"), (3, "Write tests first"), (3, "No semicolons")];
    assert_eq!(session.instructions().unwrap(), expected.map(|(at, text)| (at, text.to_owned())));
}

#[test]
fn dollars_are_known_when_a_total_covers_every_reply() {
    let total = |dollars: f64| json!({"type": "cost-state", "totalCostUSD": dollars});
    let cost = |lines: &[Value]| {
        let totals = debrief(&[&[first(), say("a")], lines].concat()).totals;
        totals.cost_known.then_some(totals.cost)
    };
    assert_eq!(cost(&[total(0.5), say("b"), total(2.0)]), Some(2.0));
    assert_eq!(cost(&[total(2.0), say("b"), total(0.5)]), Some(2.5));
    assert_eq!(cost(&[total(0.5), say("b")]), None);
    assert_eq!(cost(&[with(total(0.5), "hasUnknownModelCost", true)]), None);
}

#[test]
fn entries_glued_on_one_line_are_all_read() {
    let text = format!(
        "{}\n{}{}\n{}{{\"ty\n",
        first(),
        run("a", "ls"),
        result("a", "x", false),
        say("Done")
    );
    let session = crate::testing::read(text).unwrap();
    assert_eq!(runs(&session), [ran("ls", Ended::Ok, "x")]);
    assert_eq!(session.content(3).unwrap().text, "Done");
    let damage: Vec<_> = session.damage.iter().map(|it| (it.kind, it.line)).collect();
    assert_eq!(damage, [(DamageKind::CorruptLine, 3)]);
}

#[test]
fn todos_are_open_until_any_agent_completes_or_deletes_them() {
    let planning = |tool, input, output| vec![call("p", tool, input), result("p", output, false)];
    let pending = json!({"content": "Test", "status": "pending"});
    let list = |status| json!({"todos": [{"content": "Fix", "status": status}, pending]});
    let written = session(
        &[
            vec![first()],
            planning("TodoWrite", list("in_progress"), ""),
            planning("TodoWrite", list("completed"), ""),
            planning("TodoWrite", json!({"todos": []}), "")
                .into_iter()
                .map(|it| progress("t", it))
                .collect(),
        ]
        .concat(),
    );
    assert_eq!(open_todos(&written), ["Test"]);
    assert_eq!(written.open_todos(usize::MAX).unwrap()[0].event, 4);
    assert_eq!(written.open_todos(4).unwrap().len(), 2);

    let created = session(
        &[
            vec![first()],
            planning("TaskCreate", json!({"subject": "A"}), "Task #4 created successfully: A"),
            planning("TaskCreate", json!({"subject": "B"}), "Task #5 created successfully: B"),
            planning("TaskCreate", json!({"subject": "C"}), "Task #6 created successfully: C"),
            planning("TaskCreate", json!({"subject": "D"}), "Task #7 created successfully: D"),
            planning("TaskUpdate", json!({"taskId": "4", "status": "deleted"}), ""),
            planning("TaskUpdate", json!({"taskId": "5", "subject": "B2"}), ""),
            planning("TaskList", json!({}), "#5 [pending] B2\n#6 [completed] C"),
            planning("TaskUpdate", json!({"taskId": "7", "status": "completed"}), "")
                .into_iter()
                .map(|it| progress("t", it))
                .collect(),
        ]
        .concat(),
    );
    assert_eq!(open_todos(&created), ["B2"]);
}
