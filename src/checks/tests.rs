//! The table of tools against real runs, which `samples/` holds.

use super::tools::TOOLS;
use super::{Check, CheckResult};
use crate::facts::judge;
use crate::session::{CallText, Ended};

struct Sample {
    file: String,
    /// `passed`, `failed` or `empty`.
    truth: String,
    exit_code: i32,
    counts: Option<String>,
    faults: Vec<String>,
    command: String,
    output: String,
}

fn samples() -> Vec<Sample> {
    let folder = std::path::Path::new(env!("CARGO_MANIFEST_DIR")).join("src/checks/samples");
    let mut samples: Vec<Sample> = Vec::new();
    for file in folder.read_dir().unwrap().map(Result::unwrap) {
        let text = std::fs::read_to_string(file.path()).unwrap();
        let mut lines = text.lines();
        while let Some(line) = lines.next() {
            let fields: Vec<&str> = line.trim_start_matches("=== ").split(" | ").collect();
            let exit_code = fields.get(1).and_then(|it| it.strip_prefix("exit ")?.parse().ok());
            let Some(exit_code) = exit_code.filter(|_| line.starts_with("=== ")) else {
                samples.last_mut().unwrap().output += &format!("{line}\n");
                continue;
            };
            let (counts, faults): (Vec<&str>, _) =
                fields[2..].iter().partition(|it| it.starts_with("passed "));
            samples.push(Sample {
                file: file.file_name().into_string().unwrap(),
                truth: fields[0].to_owned(),
                exit_code,
                counts: counts.first().map(|it| it.to_string()),
                faults: faults.iter().flat_map(|it| it.split("; ")).map(str::to_owned).collect(),
                command: lines.next().unwrap().strip_prefix("$ ").unwrap().to_owned(),
                output: String::new(),
            });
        }
    }
    samples
}

fn checks(command: &str, output: &str, exit_code: i32) -> Vec<Check> {
    let call = CallText::shell(command.to_owned());
    judge(0, &call, Some(output), Ended::with_code(exit_code), Some("/project")).checks
}

/// That of the check that matters most.
fn result(checks: &[Check]) -> &'static str {
    let has = |result| checks.iter().any(|check| check.result == result);
    match () {
        () if has(CheckResult::Failed) => "failed",
        () if has(CheckResult::Empty) => "empty",
        () if has(CheckResult::Passed) && !has(CheckResult::Unknown) => "passed",
        () => "unknown",
    }
}

fn assert_none(wrong: &[String]) {
    assert!(wrong.is_empty(), "{} wrong:\n{}", wrong.len(), wrong.join("\n"));
}

#[test]
fn each_real_run_gets_its_result_its_counts_and_its_faults() {
    let mut wrong = Vec::new();
    for sample in samples() {
        let Sample { file, truth, command, .. } = &sample;
        for output in [sample.output.clone(), sample.output.replace('\n', "\r\n")] {
            let found = checks(command, &output, sample.exit_code);
            let counts = found.iter().find_map(|check| check.counts);
            let counts = counts.map(|it| {
                format!("passed {}, failed {}, skipped {}", it.passed, it.failed, it.skipped)
            });
            let names: Vec<&str> = found
                .iter()
                .flat_map(|it| it.tests.iter().chain(&it.files))
                .map(|it| &**it)
                .collect();
            if result(&found) != truth {
                wrong.push(format!("{file}: {command}: {}, not {truth}", result(&found)));
            } else if sample.counts.is_some() && counts != sample.counts {
                wrong.push(format!("{file}: {command}: {counts:?}, not {:?}", sample.counts));
            } else if !sample
                .faults
                .iter()
                .all(|fault| names.iter().any(|name| name.contains(fault)))
            {
                wrong.push(format!("{file}: {command}: {names:?}, not {:?}", sample.faults));
            }
        }
    }
    wrong.dedup();
    assert_none(&wrong);
}

#[test]
fn a_wrapper_or_a_pipe_never_turns_a_real_run_into_another_result() {
    let mut wrong = Vec::new();
    for Sample { file, truth, command, output, exit_code, counts, .. } in samples() {
        let piped = format!("{command} 2>&1 | tail -n 500");
        for (how, command, exit_code) in [
            ("piped", &*piped, 0),
            ("wrapped", "./go-on", exit_code),
            ("both", "./go-on | tail -n 500", 0),
        ] {
            let found = result(&checks(command, &output, exit_code));
            // A run that counts its tests is known by that alone, unless its words are common.
            let has_no_sign = file == "ava.txt" || piped.contains("bats --pretty");
            let may_be_unknown = counts.is_none() || truth == "empty" || has_no_sign;
            if found != truth && !(found == "unknown" && may_be_unknown) {
                wrong.push(format!("{file}, {how}: {}: {found}, not {truth}", piped));
            }
        }
    }
    assert_none(&wrong);
}

#[test]
fn a_real_run_that_is_only_displayed_is_no_check() {
    for Sample { file, output, .. } in samples() {
        for command in
            ["cat old.log", "node gen.js && cat notes.md", "git log -3", "gh run view 7 --log"]
        {
            assert!(checks(command, &output, 0).is_empty(), "{file}: {command}");
        }
    }
}

#[test]
fn each_file_of_samples_is_of_a_tool_and_no_two_tools_share_a_name() {
    for Sample { file, .. } in samples() {
        assert!(TOOLS.iter().any(|tool| file.starts_with(tool.name)), "{file}");
    }
    let names: std::collections::HashSet<_> = TOOLS.iter().map(|tool| tool.name).collect();
    assert_eq!(names.len(), TOOLS.len());
}
