//! Which files the agent changed, and whether it checked its work afterwards.

use std::collections::HashSet;
use std::path::Path;

use super::failure::is_check;
use super::quote;
use super::verdicts::{SUBJECT_LENGTH, Verdict, Verdicts, judge};
use crate::error::Result;
use crate::session::{Action, CallText, Change, Kind, Session};

/// No test or build depends on these.
const PROSE_EXTENSIONS: [&str; 8] = ["md", "mdx", "markdown", "txt", "rst", "adoc", "org", "log"];

/// The last test, build, type check or lint that ran to its end.
pub struct Check {
    pub event: usize,
    pub command: String,
    /// `None` if it passed.
    pub cause: Option<String>,
}

pub struct Ending {
    pub last_check: Option<Check>,
    /// The successful code edits since then, or since the start, each with its path.
    pub unchecked_edits: Vec<(usize, String)>,
}

pub fn ending(session: &Session, verdicts: &Verdicts) -> Result<Ending> {
    let mut ending = Ending { last_check: None, unchecked_edits: Vec::new() };
    let mut calls = session.call_reader();
    for (index, event) in session.events.iter().enumerate().rev().filter(|(_, event)| event.is_evidence()) {
        let check =
            |call: &CallText, cause| Check { event: index, command: quote(&call.subject, SUBJECT_LENGTH), cause };
        match event.kind {
            Kind::ToolResult { action: Action::Change, is_error: false, .. } => {
                if let Some(call) = calls.of_result(index)?.filter(|call| is_code(&call.subject)) {
                    ending.unchecked_edits.push((index, quote(&call.subject, SUBJECT_LENGTH)));
                }
            }
            Kind::ToolResult { action: Action::Shell, .. } if !verdicts.was_stopped(index) => {
                let cause = verdicts.failure_at(index).map(|failed| failed.cause.clone());
                ending.last_check =
                    calls.of_result(index)?.filter(|call| is_check(&call.subject)).map(|call| check(call, cause));
            }
            Kind::UserShell { failed } => {
                let content = session.content(index)?;
                let call = CallText::shell(content.label);
                ending.last_check = match is_check(&call.subject).then(|| judge(index, &call, &content.text, failed)) {
                    Some(Verdict::Fine) => Some(check(&call, None)),
                    Some(Verdict::Failed(failed)) => Some(check(&call, Some(failed.cause))),
                    Some(Verdict::Stopped) | None => None,
                };
            }
            _ => {}
        }
        if ending.last_check.is_some() {
            break;
        }
    }
    ending.unchecked_edits.reverse();
    Ok(ending)
}

/// Each replacement that succeeded, with the index of its result.
pub fn applied(session: &Session) -> impl Iterator<Item = (usize, Change)> {
    session.events.iter().enumerate().flat_map(move |(index, event)| {
        let call = match event.kind {
            Kind::ToolResult { action: Action::Change, is_error: false, call, .. } if event.is_evidence() => call,
            _ => None,
        };
        call.and_then(|at| session.call(at))
            .into_iter()
            .flat_map(|call| &call.changes)
            .map(move |change| (index, *change))
    })
}

/// The paths as the agent wrote them, not yet redacted, in order of their first change.
pub fn changed_files(session: &Session) -> Result<Vec<String>> {
    let mut seen = HashSet::new();
    let mut calls = session.call_reader();
    let mut paths = Vec::new();
    for (index, _) in applied(session).filter(|(_, change)| seen.insert(change.file)) {
        paths.extend(calls.of_result(index)?.map(|call| call.subject.clone()));
    }
    Ok(paths)
}

fn is_code(path: &str) -> bool {
    let path = Path::new(path);
    let is_prose =
        |extension: &std::ffi::OsStr| PROSE_EXTENSIONS.iter().any(|prose| extension.eq_ignore_ascii_case(prose));
    path.ends_with("CMakeLists.txt") || !path.extension().is_some_and(is_prose)
}
