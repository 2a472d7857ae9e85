//! The results of the CI, as GitHub's `gh` shows them.

use super::check::{Check, CheckCommand, CheckResult, Route};
use super::class::CheckClass;
use super::scope::Scope;
use super::tasks::{EXTRA_SUITES, class_of_title};
use crate::shell::Program;
use crate::text::redact::quote;

const CAUSE_LENGTH: usize = 200;

/// One for each job whose name says what it checks, or else one for the whole run.
pub(super) fn checks(event: usize, at: usize, program: &Program, output: &str) -> Vec<Check> {
    let is_old = [" day ago", " days ago", " hours ago"].iter().any(|age| output.contains(age));
    if is_old || program.has(&["--log", "--log-failed"]) {
        return Vec::new();
    }
    // While it watches, it prints all the jobs again and again.
    let mut jobs = indexmap::IndexMap::new();
    for line in output.lines() {
        if let Some((name, result)) = job(line) {
            jobs.insert(name, (result, line));
        }
    }
    let mut checks = Vec::new();
    for (name, (result, line)) in jobs {
        let Some(class) = class_of_title(name) else { continue };
        if class == CheckClass::General && name != WHOLE_RUN && result != CheckResult::Failed {
            continue;
        }
        let mut scope = Scope { folder: ".".to_owned(), ..Scope::default() };
        for suite in EXTRA_SUITES.iter().filter(|suite| name.to_lowercase().contains(**suite)) {
            scope.add_qualifiers(suite);
        }
        let command = CheckCommand {
            class,
            tool: None,
            language: None,
            route: Route::Ci(name.into()),
            scope,
        };
        let cause = result.is_failure().then(|| quote(line, CAUSE_LENGTH));
        checks.push(Check { cause, ..Check::new(event, at, command, program.text, result) });
    }
    checks
}

const WHOLE_RUN: &str = "CI";

/// `Test\tfail\t51s\t…`, `X test in 1m2s (ID 7)`, or `Run CI (1) completed with 'failure'`.
fn job(line: &str) -> Option<(&str, CheckResult)> {
    if let Some((_, conclusion)) = line.split_once("completed with '") {
        return Some((WHOLE_RUN, result_of(conclusion.trim_end_matches('\''))?));
    }
    if let [name, state, _duration, ..] = line.split('\t').collect::<Vec<_>>()[..] {
        return Some((name, result_of(state)?));
    }
    let (sign, rest) = line.split_once(' ')?;
    let (name, duration) = rest.rsplit_once(" in ")?;
    duration.starts_with(|it: char| it.is_ascii_digit()).then_some((name, result_of(sign)?))
}

fn result_of(state: &str) -> Option<CheckResult> {
    match state {
        "pass" | "success" | "✓" => Some(CheckResult::Passed),
        "fail" | "failure" | "X" => Some(CheckResult::Failed),
        "pending" => Some(CheckResult::Unknown),
        _ => None,
    }
}
