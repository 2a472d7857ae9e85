//! Judges one call: whether it failed, which checks it ran, and what it did.

use super::Check;
use crate::session::{Action, CallText, Ended, SUBJECT_LENGTH, TOOL_LENGTH};
use crate::shell::{
    Category, CommandLine, Diagnosis, Done, Effect, Reading, Run, Signature, check_results, effects,
};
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
    /// The later result that made it good.
    pub fixed_at: Option<usize>,
}

pub(crate) struct Judgement {
    pub failure: Option<Failure>,
    pub checks: Vec<Check>,
    /// Of a shell command.
    pub signature: Option<Signature>,
    pub effects: Vec<(Effect, Done)>,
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
    let is_read = ended != Ended::Ok || call.action.may_hide_failure();
    let reading = if is_read { Reading::of(&run) } else { Reading::default() };
    let failure = reading.diagnosis(&run).map(|diagnosis| {
        let cause = redacted_cause(&run, &diagnosis);
        Failure {
            event,
            tool: quote(&call.tool, TOOL_LENGTH),
            is_shell: call.action == Action::Shell,
            subject: quote(&call.subject, SUBJECT_LENGTH),
            fingerprint: diagnosis.fingerprint(&cause.one_line(CAUSE_LENGTH)),
            cause,
            category: diagnosis.category,
            hidden: diagnosis.hidden,
            fixed_at: None,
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
    let signature = command.as_ref().map(Signature::of);
    Judgement { failure, checks, signature, effects: effects(&run, &reading, cwd) }
}

/// A short line keeps its spaces, so that a search of the session finds it.
fn as_printed(cause: &str) -> Redacted {
    let cause = redact(cause).part(str::trim);
    let is_plain = cause.chars().all(|it| it == ' ' || !it.is_whitespace());
    if is_plain && cause.len() <= CAUSE_LENGTH { cause } else { cause.one_line(CAUSE_LENGTH) }
}

/// One line of a private key does not look like a secret, so the whole output is redacted first.
fn redacted_cause(run: &Run, diagnosis: &Diagnosis) -> Redacted {
    let redacted = redact(run.output);
    if *redacted == *run.output || redacted.contains(&diagnosis.cause) {
        return as_printed(&diagnosis.cause);
    }
    let run = Run { output: &redacted, ..*run };
    match Reading::of(&run).diagnosis(&run) {
        Some(diagnosis) => as_printed(&diagnosis.cause),
        None => Redacted::of("[REDACTED:output]"),
    }
}
