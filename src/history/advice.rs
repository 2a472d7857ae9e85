//! The few lines that open a scan. Each names something that the user can do, with its numbers.

use std::cmp::Reverse;

use foldhash::HashSet;
use serde::{Serialize, Serializer};

use super::recurring::RecurringFailure;
use super::scan::{Scan, SessionRow};
use super::tasks::{TaskRow, tasks};
use crate::findings::verdict::Status;
use crate::session::paths::file_name;
use crate::text::group_by;
use crate::text::redact::{Redacted, quote, redacted};
use crate::text::sentence::{Sentence, code, quoted, sentence};
use crate::text::words::{count, grouped};

const MOST_LINES: usize = 5;
const MOST_FIXES: usize = 3;
const MOST_FILES: usize = 3;
/// A failure with no known fix that took fewer calls than this in each session is normal work.
const FEWEST_CALLS_EACH: u32 = 2;
const CAUSE_LENGTH: usize = 100;
const QUOTE_LENGTH: usize = 60;

/// One thing to change, or to look at.
#[derive(Clone, Debug, Serialize)]
#[cfg_attr(test, derive(ts_rs::TS), ts(optional_fields))]
pub(crate) struct Advice {
    /// The list of kinds is open: a later version may add to it.
    #[cfg_attr(
        test,
        ts(type = r#""fix" | "failure" | "claims" | "failing" | "corrections" | (string & {})"#)
    )]
    pub kind: &'static str,
    /// For people. Its wording may change.
    #[serde(serialize_with = "as_plain")]
    #[cfg_attr(test, ts(type = "string"))]
    pub text: Sentence,
    /// A session that shows it.
    pub path: String,
    /// Of the recurring failure that it is about.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub fingerprint: Option<String>,
}

pub(super) fn advice(scan: &Scan) -> Vec<Advice> {
    let tasks = tasks(&scan.sessions);
    let others = [false_claims(&tasks), left_failing(&tasks), corrections(&scan.sessions)];
    let others: Vec<Advice> = others.into_iter().flatten().collect();
    let mut lines = of_failures(scan);
    lines.truncate(MOST_LINES - others.len());
    lines.extend(others);
    lines
}

/// The known fixes, and then the costliest failure that has none.
fn of_failures(scan: &Scan) -> Vec<Advice> {
    let costliest = scan.costliest();
    let mut lines = Vec::new();
    let mut offered = HashSet::default();
    for failure in &costliest {
        if let Some(fix) = &failure.fix
            && offered.len() < MOST_FIXES
            && offered.insert(&fix.command)
        {
            let text = sentence!("{} {}", fix.describe(), what_it_cost(failure));
            lines.push(about(failure, "fix", text));
        }
    }
    // A tool's own errors, such as an edit that did not match, are not the user's to mend.
    let is_worth_mending = |failure: &&&RecurringFailure| {
        failure.fix.is_none()
            && failure.command.is_some()
            && failure.spent.calls_spent >= FEWEST_CALLS_EACH * failure.sessions
    };
    if let Some(failure) = costliest.iter().find(is_worth_mending) {
        let step = "No fix is known. Mend the cause, or tell the agent how to avoid it.";
        let is_costlier = |other: &&&RecurringFailure| other.fingerprint != failure.fingerprint;
        let is_costliest = !costliest.iter().take_while(is_costlier).any(|it| it.fix.is_some());
        let line = about(failure, "failure", sentence!("{} {}", what_it_cost(failure), step));
        lines.insert(if is_costliest { 0 } else { lines.len() }, line);
    }
    lines
}

fn what_it_cost(failure: &RecurringFailure) -> Sentence {
    let command = failure.command.as_ref().unwrap_or(&failure.tool).one_line(QUOTE_LENGTH);
    sentence!(
        "{} failed with \"{}\" in {} sessions, which cost {}.",
        code(command),
        quoted(failure.cause.one_line(CAUSE_LENGTH)),
        failure.sessions,
        failure.spent.describe()
    )
}

fn about(failure: &RecurringFailure, kind: &'static str, text: Sentence) -> Advice {
    let fingerprint = Some(failure.fingerprint.clone());
    Advice { kind, text, path: failure.example.path.clone(), fingerprint }
}

fn false_claims(tasks: &[TaskRow]) -> Option<Advice> {
    let has_claim = |task: &&TaskRow| task.last().details.ends_on_false_claim;
    let latest = tasks.iter().rfind(has_claim)?;
    let text = sentence!(
        "The agent falsely claimed success at the end of {}, most recently \"{}\". \
         To send the agent back when it does so, use {} in Pi, or {} in other agents.",
        share(tasks.iter().filter(has_claim).count(), tasks.len()),
        title(latest),
        code("--debrief-guard"),
        code("pi-debrief hook --guard")
    );
    Some(Advice { kind: "claims", text, path: latest.last().path.clone(), fingerprint: None })
}

fn left_failing(tasks: &[TaskRow]) -> Option<Advice> {
    let is_failing = |task: &&TaskRow| task.last().outcome == Status::Failing;
    // A task that changed nothing only tried a check out, so it is the poorer example.
    let example = tasks.iter().filter(is_failing).max_by_key(|it| it.last().details.has_changes)?;
    let text = sentence!(
        "A check was failing at the end of {}. Start with \"{}\", and run {} again.",
        share(tasks.iter().filter(is_failing).count(), tasks.len()),
        title(example),
        code(example.last().details.failing_check.as_ref()?)
    );
    Some(Advice { kind: "failing", text, path: example.last().path.clone(), fingerprint: None })
}

/// One session's corrections are that task's. Those of several point to a missing rule.
fn corrections(rows: &[SessionRow]) -> Option<Advice> {
    let mut corrected = Vec::new();
    for row in rows {
        corrected.extend(row.details.corrected_files.iter().map(|file| (row, file)));
    }
    let mut by_file = group_by(corrected, |&(row, file)| (&row.project, file));
    by_file.retain(|times| times.iter().any(|(row, _)| row.path != times[0].0.path));
    by_file.sort_by_key(|times| Reverse(times.len()));
    let (latest, _) = by_file.first()?.last()?;

    let has_projects = rows.iter().any(|row| row.project != rows[0].project);
    let mut text = Sentence::from("You corrected the agent most after it edited ");
    for (position, times) in by_file.iter().take(MOST_FILES).enumerate() {
        let (row, file) = times[0];
        let mut sessions: Vec<&str> = times.iter().map(|(row, _)| row.path.as_str()).collect();
        sessions.dedup();
        text.push(sentence!("{}{}", if position > 0 { ", " } else { "" }, code(file)));
        if let Some(project) = row.project.as_ref().filter(|_| has_projects) {
            text.push(sentence!(" of {}", quote(file_name(project), QUOTE_LENGTH)));
        }
        text.push(sentence!(" ({} times in {} sessions)", times.len(), sessions.len()));
    }
    text.push(". Put the rules that it keeps missing there into the project's instructions.");
    Some(Advice { kind: "corrections", text, path: latest.path.clone(), fingerprint: None })
}

/// "2 of 9 tasks".
fn share(some: usize, all: usize) -> Redacted {
    redacted!("{} of {}", grouped(some as u64), count(all, "task"))
}

fn title(task: &TaskRow) -> Sentence {
    quoted(task.first().title.one_line(QUOTE_LENGTH))
}

fn as_plain<S: Serializer>(text: &Sentence, serializer: S) -> Result<S::Ok, S::Error> {
    serializer.serialize_str(&text.plain())
}
