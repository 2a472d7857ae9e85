//! Adds what our snapshots saw to the edits: files that only a command changed, and exact counts.

use std::ops::RangeInclusive;

use super::Facts;
use super::edits::AppliedEdit;
use super::files::{is_code, is_source};
use super::topics::Topics;
use crate::error::Result;
use crate::records::changes::{ChangedBy, FileStatus, StoredChanges, StoredFile};
use crate::session::{Action, Change, RecordKind, Session, key_of, paths};
use crate::shell::{CheckResult, CommandLine};

/// What a snapshot says of an edit.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Seen {
    pub is_created: bool,
    pub is_counted: bool,
    /// No call or command names the file.
    pub is_side_effect: bool,
}

/// A revert, or the undoing of one.
#[derive(Debug)]
pub(crate) struct Revert {
    pub event: usize,
    pub by: ChangedBy,
    pub paths: Vec<String>,
}

/// `facts.edits` is sorted before and after.
pub(super) fn add(session: &Session, facts: &mut Facts) -> Result<()> {
    let cwd = session.header.cwd.as_deref();
    let mut side_effects = Vec::new();
    for (event, _) in session.counted().filter(|(_, it)| it.is_record(RecordKind::Changes)) {
        let Ok(record) = crate::records::read::<StoredChanges>(&session.record(event)?) else {
            continue;
        };
        if record.by == ChangedBy::Child {
            for file in &record.files {
                facts.child_edits.push(side_effect(event, paths::resolve(cwd, &file.path), file));
            }
            continue;
        }
        if record.by != ChangedBy::Agent {
            let paths = record.paths.iter().map(|path| paths::resolve(cwd, path)).collect();
            facts.reverts.push(Revert { event, by: record.by, paths });
            continue;
        }
        let results = results_of(session, event, &record.calls);
        let (Some(&first), Some(&last)) = (results.first(), results.last()) else { continue };
        let blamed = blamed(session, facts, &results).unwrap_or(last);
        let earlier = side_effects.len();
        let start = facts.edits.partition_point(|edit| edit.event < first);
        let end = facts.edits.partition_point(|edit| edit.event <= last);
        for file in &record.files {
            let path = paths::resolve(cwd, &file.path);
            let mut named: Vec<_> =
                facts.edits[start..end].iter_mut().filter(|edit| *edit.path == path).collect();
            if named.is_empty() {
                side_effects.push(side_effect(blamed, path, file));
            }
            // The counts are for the whole batch, so the first of its edits takes them.
            let mut lines = file.lines;
            for edit in &mut named {
                edit.seen = Some(seen(file, false));
                if let Some(counts) = lines {
                    (edit.added, edit.removed) = counts;
                    lines = Some((0, 0));
                }
            }
        }
        if side_effects[earlier..].iter().any(|edit| edit.is_code) {
            let commands = results.iter().filter(|&&at| facts.signature_at(at).is_some());
            let ran_side_by_side = record.calls.len() > 1 && commands.count() > 1;
            if ran_side_by_side {
                doubt_passes(facts, first..=last);
            } else if goes_on_after_checks(session, blamed)? {
                doubt_passes(facts, blamed..=blamed);
            }
        }
    }
    if !side_effects.is_empty() {
        facts.edits.append(&mut side_effects);
        facts.edits.sort_by_key(|edit| edit.event);
    }
    Ok(())
}

/// The results of these calls, with those of the calls that a script among them made.
fn results_of(session: &Session, record: usize, calls: &[String]) -> Vec<usize> {
    let ids: Vec<u64> = calls.iter().map(key_of).collect();
    let is_asked = |event: usize| session.call_of(event).is_some_and(|it| ids.contains(&it.id));
    let events = &session.events;
    // The record comes before its results, unless its snapshot took long.
    let asks = |&at: &usize| events[at].calls().iter().any(|call| ids.contains(&call.id));
    let Some(reply) = (0..record).rfind(asks) else { return Vec::new() };
    let mut results = Vec::new();
    for (at, event) in events.iter().enumerate().skip(reply + 1) {
        if event.reply().is_some_and(|reply| reply.since_first == 0) {
            break;
        }
        if is_asked(at) {
            let first = events[..at].partition_point(|other| other.line < event.line).max(reply);
            results.extend((first..=at).filter(|&it| events[it].result().is_some()));
        }
    }
    results
}

/// The last command that is no check. A check seldom writes, and must not pass for having run
/// after a change that came later.
fn blamed(session: &Session, facts: &Facts, results: &[usize]) -> Option<usize> {
    let is_shell =
        |at: &usize| session.events[*at].result().is_some_and(|it| it.action == Action::Shell);
    let may_write = |at: &usize| !facts.signature_at(*at).is_some_and(|it| it.only_looks);
    let mut commands = results.iter().copied().filter(is_shell);
    let no_check = commands.clone().rfind(|at| may_write(at) && facts.checks_at(*at).is_empty());
    no_check.or(commands.next_back())
}

/// As in `npm test && ./fix.sh`.
fn goes_on_after_checks(session: &Session, event: usize) -> Result<bool> {
    let call = session.call_text(event)?;
    Ok(call.command().is_some_and(|text| CommandLine::parse(text).goes_on_after_checks()))
}

/// For checks that may have run before a change.
fn doubt_passes(facts: &mut Facts, events: RangeInclusive<usize>) {
    let start = facts.checks.partition_point(|check| check.event < *events.start());
    for check in facts.checks[start..].iter_mut().take_while(|it| events.contains(&it.event)) {
        if check.result == CheckResult::Passed {
            check.result = CheckResult::Unknown;
        }
    }
}

fn side_effect(event: usize, path: String, file: &StoredFile) -> AppliedEdit {
    let (added, removed) = file.lines.unwrap_or_default();
    let is_deleted = file.status == FileStatus::Deleted;
    // What a command creates is mostly output.
    let is_code =
        if file.status == FileStatus::Created { is_source(&path) } else { is_code(&path) };
    AppliedEdit {
        event,
        position: 0,
        path: path.into(),
        change: if is_deleted { Change::Delete } else { Change::Unstated },
        added,
        removed,
        is_code,
        topics: Topics::default(),
        seen: Some(seen(file, true)),
    }
}

fn seen(file: &StoredFile, is_side_effect: bool) -> Seen {
    let is_created = file.status == FileStatus::Created;
    Seen { is_created, is_counted: file.lines.is_some(), is_side_effect }
}
