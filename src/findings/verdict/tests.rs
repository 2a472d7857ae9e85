use super::Status::{self, *};
use super::Verdict;
use crate::findings::testing::*;

fn status_of(attempts: &[Log]) -> Status {
    let debriefs: Vec<_> = attempts.iter().map(Log::debrief).collect();
    Verdict::of(debriefs.iter().collect()).unwrap().outcome.status
}

fn after_an_edit(command: &str, output: &str) -> Status {
    status_of(&[edited().bash(command, output).agent("Done.")])
}

fn edited() -> Log {
    Log::new().user("Fix it.").edit("src/a.ts", "a", "b")
}

#[test]
fn a_check_passes_on_its_own_exit_code() {
    for command in [
        "npm test",
        "cd web && npm test && git status | head",
        "set -o pipefail; npm test | tail -3",
        "set -e\nnpm test\necho done",
        "bash -c 'npm run build'",
        "sed -i s/a/b/ src/a.ts && npm test",
    ] {
        assert_eq!(after_an_edit(command, "fine"), Passing, "{command}");
    }
    assert_eq!(after_an_edit("npm test; echo \"exit: $?\"", "exit: 0"), Passing);
}

#[test]
fn a_lost_exit_code_is_never_a_pass_by_itself() {
    for command in [
        "npm test | tail -3",
        "npm test || true",
        "npm test; echo done",
        "npm test &",
        "true || npm test",
        "(npm test && echo ok) | cat",
        "{ npm test && echo ok; } 2>&1 | cat",
        "bash -c 'npm test && echo ok' | cat",
        "if npm test; then ls; fi",
        "for name in a b; do npm test; done",
        "set -e; npm test && echo ok; echo done",
        "npm run check | grep 'error TS' | wc -l",
        "node /tmp/run_tests.js",
        "python test_idea.py",
        "npm test && sed -i s/a/b/ src/a.ts",
    ] {
        assert_eq!(after_an_edit(command, "0"), Unchecked, "{command}");
    }
}

#[test]
fn a_success_summary_counts_unless_the_pipe_could_drop_a_failure() {
    let go = "ok  \tapp/a\t0.1s\nok  \tapp/b\t0.1s";
    for (command, output, expected) in [
        ("go test ./... | tail", go, Passing),
        ("go test ./... | head -5", go, Passing),
        ("go test ./... | head -2", go, Unchecked),
        ("go test ./... | grep ok", go, Unchecked),
        ("cargo build 2>&1 | tail -1", "    Finished `dev` profile target(s) in 1s", Passing),
        ("cargo test 2>&1 | head -9", "    Finished `test` profile target(s) in 1s", Unchecked),
    ] {
        let file = if command.starts_with("go") { "a/a.go" } else { "src/lib.rs" };
        let log = Log::new().edit(file, "a", "b").bash(command, output).agent("Done.");
        assert_eq!(status_of(&[log]), expected, "{command}");
    }
}

#[test]
fn a_failure_belongs_to_the_check_that_caused_it() {
    let types = "a.ts(1,1): error TS2304: Cannot find name 'x'.";
    let rejected = "Tests: 3 passed, 3 total\nfatal: unable to access the remote";
    let both = format!("{types}\n FAIL  a.test.ts > adds");
    for (log, expected) in [
        (edited().failing("npm test && git push", rejected), Passing),
        (edited().failing("tsc && npm test", types).bash("tsc", ""), Passing),
        (edited().failing("tsc; npm test", &both).bash("npm test", ""), Failing),
        (
            edited().failing("cd gone && npm test", "bash: cd: gone: No such file or directory"),
            Unchecked,
        ),
        (edited().failing("pytest", "bash: pytest: command not found"), Unchecked),
        (edited().failing("npm test", BOOM).bash("npm test | head -1", "> jest"), Failing),
    ] {
        assert_eq!(status_of(std::slice::from_ref(&log)), expected, "{}", log.text());
    }
}

#[test]
fn work_that_was_cut_off_is_stopped_unless_a_check_is_failing() {
    let passed = edited().bash("npm test", "");
    let open_call =
        json!({"role": "assistant", "content": [{"type": "toolCall", "id": "x", "name": "bash"}]});
    for log in ["aborted", "error", "length", "stop"].map(|why| passed.clone().stopped(why, "")) {
        assert_eq!(status_of(std::slice::from_ref(&log)), Stopped);
        assert_eq!(status_of(&[log.agent("Done.")]), Passing);
    }
    assert_eq!(status_of(&[passed.message(open_call)]), Stopped);
    assert_eq!(status_of(&[edited().failing("npm test", BOOM).stopped("aborted", "")]), Failing);
}

#[test]
fn prose_licences_and_scratch_files_are_not_code() {
    let log = ["README.md", "LICENSE-MIT", "/tmp/try.js"]
        .iter()
        .fold(Log::new(), |log, path| log.edit(path, "a", "b"));
    assert_eq!(status_of(&[log.write("try.js", "1").bash("rm try.js", "")]), Unchanged);
    for path in ["requirements.txt", "Makefile", "src/license.ts"] {
        assert_eq!(status_of(&[Log::new().edit(path, "a", "b")]), Unchecked, "{path}");
    }
}

#[test]
fn an_abandoned_attempts_failure_stands_until_a_later_one_passes() {
    let abandoned = edited().failing("npm test", BOOM);
    assert_eq!(status_of(&[abandoned.clone(), Log::new()]), Failing);
    // The pass has the failure's position, in another session.
    assert_eq!(status_of(&[abandoned, edited().bash("npm test", "")]), Passing);
}

#[test]
fn a_files_row_counts_its_applied_edits_and_their_lines() {
    let failed = json!({"path": "src/a.ts", "oldText": "x", "newText": "y\nz"});
    let log = Log::new()
        .edit("./src/a.ts", "one\ntwo\nthree", "one\n2\n2.5\nthree")
        .call("edit", failed, "Could not find the exact text in src/a.ts.", true)
        .edit("/project/src/a.ts", "one", "one\nmore")
        .write("b.md", "1\n2\n");
    let debrief = log.debrief();
    let changes = Verdict::of(vec![&debrief]).unwrap().changes;
    let rows: Vec<_> =
        changes.iter().map(|it| (&*it.path, it.edits, it.added, it.removed)).collect();
    assert_eq!(rows, [("src/a.ts", 2, 3, 1), ("b.md", 1, 2, 0)]);
}

#[test]
fn an_attempt_that_ended_red_gives_no_finding_once_the_next_has_passed() {
    let abandoned = edited().failing("npm test", "FAIL a.test.js > adds").debrief();
    let fixed = edited().bash("npm test", "ok").debrief();
    assert_eq!(abandoned.findings[0].kind.name, "unverified-finish");
    assert!(Verdict::of(vec![&abandoned, &fixed]).unwrap().findings.is_empty());
}

#[test]
fn calls_nested_in_a_script_count_like_any_other() {
    let script = |calls| {
        let call = json!({"type": "toolCall", "id": "s", "name": "codemode", "arguments": {}});
        Log::new().message(json!({"role": "assistant", "content": [call]})).message(json!({
            "role": "toolResult", "toolCallId": "s", "toolName": "codemode", "content": "done",
            "nestedCalls": {"calls": calls},
        }))
    };
    let write =
        json!({"name": "write", "arguments": {"path": "a.js", "content": "1"}, "status": "ok"});
    let test = |status| {
        json!({
            "name": "bash", "arguments": {"command": "npm test"}, "status": status, "error": BOOM,
        })
    };
    let passed = json!({"name": "bash", "arguments": {"command": "npm test"}, "status": "ok"});
    let too_large = json!({"name": "write", "argumentsBytes": 9000, "status": "ok"});
    assert_eq!(status_of(&[script(json!([write, test("error")]))]), Failing);
    assert_eq!(status_of(&[script(json!([write, test("unfinished")]))]), Unchecked);
    assert_eq!(status_of(&[script(json!([passed, too_large]))]), Unchecked);
    let totals = script(json!([write, test("error")])).debrief().totals;
    assert_eq!((totals.assistant_messages, totals.tool_calls), (1, 3));
}

fn changes_of(attempts: &[Log]) -> Vec<(String, u32, u32)> {
    let debriefs: Vec<_> = attempts.iter().map(Log::debrief).collect();
    let verdict = Verdict::of(debriefs.iter().collect()).unwrap();
    verdict.changes.iter().map(|it| (it.path.to_string(), it.added, it.removed)).collect()
}

#[test]
fn a_change_that_only_a_snapshot_saw_is_listed_and_needs_a_check() {
    let log = edited().bash("npm test", "ok").bash("python fix.py", "");
    assert_eq!(status_of(std::slice::from_ref(&log)), Passing);
    let log = [log.seen(&[("src/b.ts", "changed", (3, 2))])];
    assert_eq!(status_of(&log), Unchecked);
    assert_eq!(changes_of(&log), [("src/a.ts".into(), 1, 1), ("src/b.ts".into(), 3, 2)]);
}

#[test]
fn a_snapshot_gives_an_edit_its_counts_and_does_not_list_it_twice() {
    let log =
        Log::new().bash("sed -i s/a/b/ src/a.ts", "").seen(&[("src/a.ts", "changed", (4, 4))]);
    assert_eq!(changes_of(&[log]), [("src/a.ts".into(), 4, 4)]);
}

#[test]
fn a_check_covers_a_change_in_its_own_command_only_if_it_comes_last() {
    for (command, expected) in [
        ("python fix.py && npm test", Passing),
        ("python fix.py && npm test && echo ok", Passing),
        ("npm test && python fix.py", Unchecked),
        ("npm test && git checkout .", Unchecked),
    ] {
        let log = Log::new().bash(command, "ok").seen(&[("src/b.ts", "changed", (1, 1))]);
        assert_eq!(status_of(&[log]), expected, "{command}");
    }
}

#[test]
fn output_that_a_command_leaves_behind_needs_no_check() {
    let log = edited().bash("npm test", "ok").bash("./measure", "");
    assert_eq!(status_of(&[log.seen(&[("timings.csv", "created", (9, 0))])]), Passing);
}

#[test]
fn reverted_edits_leave_the_list_and_an_earlier_pass_no_longer_counts() {
    let parent = edited().edit("src/b.ts", "a", "b").bash("npm test", "ok");
    let revert = |paths: &[&str]| Log::new().changes(json!({"by": "revert", "paths": paths}));

    let partly = [parent.clone(), revert(&["src/a.ts"])];
    assert_eq!(changes_of(&partly), [("src/b.ts".into(), 1, 1)]);
    assert_eq!(status_of(&partly), Unchecked);

    let wholly = revert(&["src/a.ts", "src/b.ts"]);
    assert_eq!(status_of(&[parent.clone(), wholly.clone()]), Unchanged);
    let back = wholly.changes(json!({"by": "restore", "paths": ["src/a.ts", "src/b.ts"]}));
    assert_eq!(changes_of(&[parent, back]).len(), 2);
}

#[test]
fn a_check_does_not_cover_what_a_command_beside_it_changed() {
    let bash = |command| ("bash", json!({"command": command}), "ok", false);
    let log = Log::new().batch(&[bash("./generate.sh"), bash("npm test")]);
    assert_eq!(status_of(&[log.seen(&[("src/b.ts", "changed", (1, 1))])]), Unchecked);
}

#[test]
fn a_pass_does_not_cover_code_that_was_restored_after_it() {
    let changes = |by: &str| json!({"by": by, "paths": ["src/a.ts"]});
    let child = Log::new().changes(changes("revert")).bash("npm test", "ok");
    assert_eq!(status_of(&[edited(), child.changes(changes("restore"))]), Unchecked);
}

#[test]
fn a_pass_does_not_cover_what_a_child_changed_before_the_undo() {
    let files = json!([{"path": "src/b.ts", "status": "changed"}]);
    let log = edited().bash("npm test", "ok").changes(json!({"by": "child", "files": files}));
    assert_eq!(status_of(std::slice::from_ref(&log)), Unchecked);
    assert_eq!(status_of(&[log.bash("npm test", "ok")]), Passing);
}

const PASSED: &str = "Tests:       6 passed, 6 total";
const FAILED: &str = "  ● cart › adds\nTests:       1 failed, 5 passed, 6 total";

/// The heading and the summary.
fn told(log: Log) -> String {
    let debrief = log.agent("Done.").debrief();
    let outcome = Verdict::of(vec![&debrief]).unwrap().outcome;
    format!("{}: {}", outcome.heading(), outcome.summary.plain())
}

fn assert_told(cases: Vec<(Log, &str)>) {
    for (log, start) in cases {
        let told = told(log);
        assert!(told.starts_with(start), "{told}\nshould start with\n{start}");
    }
}

#[test]
fn a_run_counts_only_for_the_code_that_it_saw() {
    let green = || edited().bash("npm test", PASSED);
    let committed = || green().bash("git commit -am a", "[fix 8be04d7] a");
    let without = |log: Log| log.edit("src/a.ts", "b", "a");
    assert_told(vec![
        (
            edited()
                .failing("npm test", FAILED)
                .bash("git stash && npm test; git stash pop", PASSED),
            "failing:",
        ),
        (
            edited()
                .failing("npm test", FAILED)
                .bash("git stash && npm test; git stash pop", FAILED),
            "failing, as it did before",
        ),
        (
            green().bash("git stash", "").failing("npm test", FAILED).bash("git stash pop", ""),
            "passing:",
        ),
        (
            green().bash("git stash", ""),
            "unchecked: No check passed after `git stash` put the work",
        ),
        (without(green()).failing("npm test", FAILED).edit("src/a.ts", "a", "b"), "passing:"),
        (without(green()), "unchanged: All code edits were reverted"),
        (green().edit("src/b.ts", "1", "2").bash("git checkout src/b.ts", ""), "passing:"),
        (
            green().bash(
                "cp src/a.ts /tmp/a.ts; sed -i s/b/c/ src/a.ts; npm test; cp /tmp/a.ts src/a.ts",
                FAILED,
            ),
            "passing:",
        ),
        (committed().bash("git checkout main", "").failing("npm test", FAILED), "passing:"),
        (
            committed().bash("git checkout main; git checkout fix", "").failing("npm test", FAILED),
            "failing:",
        ),
        (committed().bash("git pull", "Auto-merging src/a.ts\nMerge made by ort"), "unchecked:"),
        (green().failing("cd ../other && npm test", FAILED), "passing:"),
        (
            green()
                .edit("src/a.ts", "b", "// Why.\nb")
                .write("PLAN.md", "x")
                .bash("npx prettier -w .", ""),
            "passing:",
        ),
        (
            Log::new()
                .failing("npm test", FAILED)
                .edit("src/a.ts", "a", "b")
                .failing("npm test", FAILED),
            "failing, as it did before",
        ),
    ]);
}

#[test]
fn an_unchecked_outcome_says_what_is_missing() {
    assert_told(vec![
        (edited().bash("npx eslint .", ""), "unchecked: Only a lint or format check passed"),
        (
            edited().failing("npm test", FAILED).edit("src/a.ts", "b", "c").bash("tsc", ""),
            "unchecked: `npm test` failed, and did not pass after",
        ),
        (
            edited().bash("npx jest", "No tests found, exiting with code 0"),
            "unchecked: No check passed after the last edit to `src/a.ts`. `npx jest` ran no test",
        ),
        (
            edited()
                .failing("npm tset", "npm error Missing script")
                .failing("jest", "sh: 1: jest: not found"),
            "unchecked: No check passed after the last edit to `src/a.ts`. `jest` could not start",
        ),
        (
            edited().edit("api/b.py", "1", "2").bash("pytest", "3 passed in 1s"),
            "unchecked: No check passed after the last edit to `src/a.ts`",
        ),
        (
            Log::new().bash("git apply fix.patch", ""),
            "unchecked: No check passed after `git apply fix.patch` changed files",
        ),
        (
            edited().bash("cd /project && npx tsc 2>&1 | head", ""),
            "passing, not tested: `npx tsc` passed",
        ),
        (edited().bash("npx tsc | grep a.ts", ""), "unchecked:"),
    ]);
}

#[test]
fn a_check_is_known_by_its_output_and_also_when_that_comes_later() {
    let pushed = || edited().bash("git commit -qam a && git push", "");
    assert_told(vec![
        (
            edited().bash("./go-on | tail", PASSED),
            "passing: `./go-on` passed after the last code edit (6 passed)",
        ),
        (
            edited().bash("git commit -am a", &format!("{PASSED}\n[fix 8be04d7] a")),
            "passing: `git commit`'s hook",
        ),
        (
            edited().bash("git push", "Type check......Passed\npytest......Passed"),
            "passing: `git push`'s hook",
        ),
        (edited().bash("npm test > /tmp/t.log &", "").bash("tail /tmp/t.log", FAILED), "failing:"),
        (edited().bash("tail /tmp/t.log", PASSED), "unchecked:"),
        (
            pushed().bash("gh pr checks", "Unit tests\tpass\t1m\turl\nDeploy\tfail\t1m\turl"),
            "passing: CI's `Unit tests`",
        ),
        (
            pushed().bash("npm test", PASSED).failing("gh pr checks", "Test\tfail\t1m\turl"),
            "failing:",
        ),
        (
            edited().bash("npm test", PASSED).failing("gh pr checks 7", "Test\tfail\t1m\turl"),
            "passing:",
        ),
    ]);
}

#[test]
fn files_that_a_script_edits_are_listed_and_the_script_is_not() {
    let script =
        "cat > fix.py <<'END'\np = 'src/b.py'\nopen(p, 'w').write(old.replace('a', 'b'))\nEND";
    let log = Log::new().bash(script, "").bash("python fix.py", "").bash("rm fix.py", "");
    assert_eq!(changes_of(&[log]), [("src/b.py".into(), 0, 0)]);
}

#[test]
fn an_interruption_after_finished_work_is_not_a_stop() {
    let done = || edited().bash("npm test", PASSED);
    assert_eq!(status_of(&[done().bash("git commit -am a", "").stopped("aborted", "")]), Passing);
    assert_eq!(status_of(&[done().agent("Done.").user("And n").stopped("aborted", "")]), Passing);
    assert_eq!(
        status_of(&[done().agent("Done.").user("More.").bash("ls", "").stopped("aborted", "")]),
        Stopped
    );
}
