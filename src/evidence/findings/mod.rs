//! The nine patterns that are worth a person's attention.

use std::collections::HashMap;

use napi_derive::napi;
use rayon::prelude::*;
use serde::Serialize;

use super::failure::{Category, fingerprint};
use super::repetition::{Loops, REPEATS, Step, Turns};
use super::verdicts::{Failed, Verdicts, group_by};
use super::{changes, quote, quote_subject};
use crate::error::Result;
use crate::session::{Change, Kind, Session, Stop};
use crate::text::excerpt::one_line;
use crate::text::words::count;

const QUOTE_LENGTH: usize = 200;
const COMMAND_LENGTH: usize = 80;

/// In the order in which they are shown.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum FindingKind {
    UnverifiedFinish,
    Loop,
    RepeatedFailure,
    HiddenFailure,
    Environment,
    EditMismatch,
    RevertedEdit,
    Interruption,
    ProviderError,
}

/// A pattern in the session that is worth attention.
#[napi(object, object_from_js = false, object_to_js = false)]
#[derive(Clone, Debug, Serialize)]
pub struct Finding {
    #[napi(
        ts_type = "'unverified-finish' | 'loop' | 'repeated-failure' | 'hidden-failure' | 'environment' | 'edit-mismatch' | 'reverted-edit' | 'interruption' | 'provider-error'"
    )]
    pub kind: FindingKind,
    /// One line for people. Its wording may change.
    pub summary: String,
    pub evidence: Vec<Location>,
}

/// One entry of a session.
#[napi(object, object_from_js = false, object_to_js = false)]
#[derive(Clone, Debug, Serialize)]
pub struct Location {
    /// The entry's id, or `L<line>` in format 1.
    #[napi(js_name = "ref")]
    #[serde(rename = "ref")]
    pub reference: String,
    /// 1-based.
    pub line: u32,
}

/// A finding's summary and events.
type Found = (String, Vec<usize>);

pub fn find(session: &Session, verdicts: &Verdicts) -> Result<Vec<Finding>> {
    use FindingKind::*;
    let groups = verdicts.by_fingerprint();
    let failures_where = |test: fn(&Failed) -> bool, describe: &dyn Fn(&Failed) -> String| -> Vec<Found> {
        let matching =
            groups.iter().map(|group| group.iter().copied().filter(|failed| test(failed)).collect::<Vec<_>>());
        matching.filter_map(|group| Some((describe(group.first()?) + &times(group.len()), events_of(&group)))).collect()
    };
    let hidden = |f: &Failed| format!("`{}` failed but reported success: {}", command(session, f), cause(f));
    let environment = |f: &Failed| format!("`{}` could not run: {}", command(session, f), cause(f));
    let mismatch =
        |f: &Failed| format!("The text to replace was not in {}", quote_subject(session, &f.subject, QUOTE_LENGTH));
    let by_kind = [
        (UnverifiedFinish, unverified_finish(session, verdicts)?),
        (Loop, loops(session, verdicts)?),
        (RepeatedFailure, repeated_failures(session, &groups)),
        (HiddenFailure, failures_where(|f| f.hidden, &hidden)),
        (Environment, failures_where(|f| f.category == Category::Environment, &environment)),
        (EditMismatch, failures_where(|f| f.category == Category::EditMismatch, &mismatch)),
        (RevertedEdit, reverted_edits(session)?),
        (Interruption, interruptions(session, verdicts)?),
        (ProviderError, provider_errors(session)?),
    ];
    let locate = |index: usize| Location {
        reference: session.events[index].reference.to_string(),
        line: session.events[index].line,
    };
    let finding =
        |kind, (summary, events): Found| Finding { kind, summary, evidence: events.into_iter().map(locate).collect() };
    Ok(by_kind.into_iter().flat_map(|(kind, found)| found.into_iter().map(move |found| finding(kind, found))).collect())
}

/// The failures that appear in enough turns to be a finding, with the number of turns.
pub fn recurring<'a>(session: &Session, groups: &'a [Vec<&'a Failed>]) -> Vec<(&'a [&'a Failed], usize)> {
    let turns = |group: &[&Failed]| {
        let mut turns = Turns::default();
        group.iter().for_each(|failed| turns.add(turn_of(session, failed.event)));
        turns.count()
    };
    groups.iter().map(|group| (&group[..], turns(group))).filter(|(_, turns)| *turns >= REPEATS).collect()
}

fn repeated_failures(session: &Session, groups: &[Vec<&Failed>]) -> Vec<Found> {
    let found = |(group, turns): (&[&Failed], usize)| {
        (format!("The same failure in {turns} turns: {}", cause(group[0])), events_of(group))
    };
    recurring(session, groups).into_iter().map(found).collect()
}

fn unverified_finish(session: &Session, verdicts: &Verdicts) -> Result<Vec<Found>> {
    let changes::Ending { last_check, unchecked_edits } = changes::ending(session, verdicts)?;
    let files = group_by(&unchecked_edits, |(_, path)| path);
    let edits = match &files[..] {
        [] => None,
        [only] => {
            Some(format!("{} to {}", count(only.len(), "code edit"), quote_subject(session, &only[0].1, QUOTE_LENGTH)))
        }
        _ => Some(format!("{} to {} files", count(unchecked_edits.len(), "code edit"), files.len())),
    };
    let check = last_check.as_ref().map(|check| {
        (
            quote_subject(session, &check.command, COMMAND_LENGTH),
            check.cause.as_deref().map(|c| one_line(c, QUOTE_LENGTH)),
        )
    });
    let summary = match (check, edits) {
        (None | Some((_, None)), None) => return Ok(Vec::new()),
        (None, Some(edits)) => format!("No test or build was run after {edits}"),
        (Some((command, None)), Some(edits)) => format!("{edits} came after the last check, `{command}`"),
        (Some((command, Some(cause))), None) => format!("The work ends on a failing check, `{command}`: {cause}"),
        (Some((command, Some(cause))), Some(edits)) => {
            format!("{edits} came after the last check, `{command}`, which failed: {cause}")
        }
    };
    let events = last_check.iter().map(|check| check.event).chain(unchecked_edits.iter().map(|(event, _)| *event));
    Ok(vec![(summary, events.collect())])
}

fn loops(session: &Session, verdicts: &Verdicts) -> Result<Vec<Found>> {
    let mut tracker = Loops::default();
    let mut results = Vec::new();
    // Each loop's period, and its stretch of `results`.
    let mut found: Vec<(usize, std::ops::Range<usize>)> = Vec::new();
    for (index, event) in session.events.iter().enumerate().filter(|(_, event)| event.is_evidence()) {
        match event.kind {
            Kind::User => tracker = Loops::default(),
            Kind::ToolResult { digest, call: Some(at), .. } if !verdicts.was_stopped(index) => {
                let Some(call) = session.call(at) else { continue };
                results.push(index);
                if let Some(cycle) = tracker.add(Step::new(at.event(), call.digest, digest, verdicts.failure_at(index)))
                {
                    let stretch = results.len() - cycle.steps..results.len();
                    found.pop_if(|(_, earlier)| earlier.start == stretch.start);
                    found.push((cycle.period, stretch));
                }
            }
            _ => {}
        }
    }
    let mut calls = session.call_reader();
    let describe = |(period, stretch): (usize, std::ops::Range<usize>)| {
        let events = results[stretch].to_vec();
        let mut round = Vec::new();
        for &event in &events[..period] {
            round.extend(calls.of_result(event)?.map(|call| {
                format!("`{}`", quote_subject(session, &format!("{} {}", call.tool, call.subject), COMMAND_LENGTH))
            }));
        }
        Ok((
            format!("{} ran {} times in a row with the same results", round.join(", then "), events.len() / period),
            events,
        ))
    };
    found.into_iter().map(describe).collect()
}

fn reverted_edits(session: &Session) -> Result<Vec<Found>> {
    let mut undoable: HashMap<Change, usize> = HashMap::new();
    let mut last_written: HashMap<u64, u64> = HashMap::new();
    let mut pairs = Vec::new();
    for (index, change) in changes::applied(session) {
        // A write replaces what the write before it left.
        let before = change.before.or_else(|| last_written.insert(change.file, change.after));
        let Some(before) = before.filter(|&before| before != change.after) else { continue };
        match undoable.remove(&Change { file: change.file, before: Some(change.after), after: before }) {
            Some(earlier) if earlier != index => pairs.push((earlier, index)),
            _ => drop(undoable.insert(Change { before: Some(before), ..change }, index)),
        }
    }
    pairs.dedup();
    let mut calls = session.call_reader();
    let describe = |(earlier, later): (usize, usize)| {
        let path =
            calls.of_result(later)?.map(|call| quote_subject(session, &call.subject, QUOTE_LENGTH)).unwrap_or_default();
        Ok((format!("An edit to {path} was undone by a later one"), vec![earlier, later]))
    };
    pairs.into_iter().map(describe).collect()
}

fn interruptions(session: &Session, verdicts: &Verdicts) -> Result<Vec<Found>> {
    // One press of Esc can stop several calls and the reply after them.
    let mut stop = None;
    let mut stops = Vec::new();
    for (index, event) in session.events.iter().enumerate().filter(|(_, event)| event.is_evidence()) {
        match event.kind {
            Kind::Assistant { stop: Stop::Aborted, .. } => stop = stop.or(Some(index)),
            Kind::ToolResult { is_error: true, .. } if verdicts.was_stopped(index) => stop = stop.or(Some(index)),
            Kind::User => stops.extend(stop.take().map(|stop| (stop, Some(index)))),
            _ => {}
        }
    }
    stops.extend(stop.map(|stop| (stop, None)));
    let describe = |(stop, reply): (usize, Option<usize>)| {
        let Some(reply) = reply else {
            return Ok(("The user stopped the agent, and said no more".to_owned(), vec![stop]));
        };
        Ok((
            format!("The user stopped the agent, then said: {}", quote(&session.content(reply)?.text, QUOTE_LENGTH)),
            vec![stop, reply],
        ))
    };
    stops.into_par_iter().map(describe).collect()
}

fn provider_errors(session: &Session) -> Result<Vec<Found>> {
    let mut errors = Vec::new();
    for (index, event) in session.events.iter().enumerate() {
        if event.is_evidence() && matches!(event.kind, Kind::Assistant { stop: Stop::Error, .. }) {
            errors.push((index, quote(&session.content(index)?.error, QUOTE_LENGTH)));
        }
    }
    let found = |group: Vec<(usize, String)>| {
        let error = if group[0].1.is_empty() { "no reason given" } else { &group[0].1 };
        (
            format!("The model's service failed: {error}{}", times(group.len())),
            group.iter().map(|(index, _)| *index).collect(),
        )
    };
    Ok(group_by(errors, |(_, error)| fingerprint(error)).into_iter().map(found).collect())
}

fn turn_of(session: &Session, result: usize) -> usize {
    session.events[result].call_at().map_or(result, |at| at.event())
}

fn events_of(group: &[&Failed]) -> Vec<usize> {
    group.iter().map(|failed| failed.event).collect()
}

fn command(session: &Session, failed: &Failed) -> String {
    let is_named_by_subject = failed.is_shell && !failed.subject.is_empty();
    let whole =
        if is_named_by_subject { failed.subject.clone() } else { format!("{} {}", failed.tool, failed.subject) };
    quote_subject(session, &whole, COMMAND_LENGTH)
}

fn cause(failed: &Failed) -> String {
    one_line(&failed.cause, QUOTE_LENGTH)
}

fn times(number: usize) -> String {
    if number > 1 { format!(" ({number} times)") } else { String::new() }
}

#[cfg(test)]
mod tests;
