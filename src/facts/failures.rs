//! Judges one call: whether it failed, and which checks it ran.

use super::Check;
use crate::session::{Action, CallText, Ended, SUBJECT_LENGTH, TOOL_LENGTH};
use crate::shell::{Category, CommandLine, Diagnosis, Reading, Run, check_results};
use crate::text::redact::{Redacted, quote, redact, strip_escapes};

const CAUSE_LENGTH: usize = 400;

/// A call in which something really went wrong. Each text is on one line.
#[derive(Clone, Debug)]
pub(crate) struct Failure {
    pub event: usize,
    pub tool: Redacted,
    pub is_shell: bool,
    /// The command, the path or the arguments.
    pub subject: Redacted,
    pub cause: Redacted,
    pub fingerprint: String,
    pub category: Category,
    pub hidden: bool,
}

pub(crate) struct Judgement {
    pub failure: Option<Failure>,
    pub checks: Vec<Check>,
}

/// The one place where a call is judged, for saved sessions and live ones.
pub(crate) fn judge(
    event: usize,
    call: &CallText,
    printed: &str,
    ended: Ended,
    cwd: Option<&str>,
) -> Judgement {
    let output = strip_escapes(printed);
    let command = call.command().map(CommandLine::parse);
    let run = Run { command: command.as_ref(), output: &output, ended };
    let reading = Reading::of(&run);
    let failure = reading.diagnosis(&run).map(|diagnosis| {
        let cause = redacted_cause(&run, &diagnosis);
        Failure {
            event,
            tool: quote(&call.tool, TOOL_LENGTH),
            is_shell: call.action == Action::Shell,
            subject: quote(&call.subject, SUBJECT_LENGTH),
            fingerprint: diagnosis.fingerprint(&cause),
            cause,
            category: diagnosis.category,
            hidden: diagnosis.hidden,
        }
    });
    let mut checks = Vec::new();
    for (command, result) in check_results(&run, &reading, cwd) {
        let cause = match &failure {
            Some(failure) if result.is_failure() => Some(failure.cause.clone()),
            _ => None,
        };
        checks.push(Check { event, command, result, cause });
    }
    Judgement { failure, checks }
}

/// One line of a private key does not look like a secret, so the whole output is redacted first.
fn redacted_cause(run: &Run, diagnosis: &Diagnosis) -> Redacted {
    let redacted = redact(run.output);
    if *redacted == *run.output || redacted.contains(&diagnosis.cause) {
        return quote(&diagnosis.cause, CAUSE_LENGTH);
    }
    let run = Run { output: &redacted, ..*run };
    match Reading::of(&run).diagnosis(&run) {
        Some(diagnosis) => quote(&diagnosis.cause, CAUSE_LENGTH),
        None => Redacted::of("[REDACTED:output]"),
    }
}
