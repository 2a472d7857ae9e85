//! Reads many sessions in parallel. Only a summary of each is kept, so memory does not follow their
//! size.

use std::path::{Path, PathBuf};

use foldhash::HashSet;
use jiff::civil::DateTime;
use jiff::tz::TimeZone;
use jiff::{Timestamp, ToSpan};
use rayon::prelude::*;

use super::load::open_file;
use super::lookup::{Lookup, agents_named, header};
use super::task;
use crate::cancel::Cancel;
use crate::error::{Error, Result};
use crate::history::scan::{Scan, Summary, UnreadableFile};

use crate::records::reset::StoredReset;
use crate::session::{Agent, Event, RecordKind, Ref, Session};
use crate::store::session_folder::{self, Listed, Listing};
use crate::text::redact::{quote, redact};
use crate::text::{digest, group_by};

pub(crate) struct Filter {
    /// Keeps the sessions that have an entry from then on.
    pub since: Option<Timestamp>,
    pub agents: Vec<Agent>,
}

/// A session that was read, and what tells whether it shares history with another.
struct Read {
    summary: Summary,
    /// Of its first entry. A fork's copy starts there.
    origin: Option<u64>,
    has_parent: bool,
    created_at: Option<i64>,
    /// The files that count as part of it.
    related: Vec<String>,
}

/// The sessions under `folder`, or else in the agent's own folders. `agent` keeps only its own.
pub(crate) fn of_library(
    folder: Option<&str>,
    agent: Option<&str>,
    since: Option<Timestamp>,
    cancel: &Cancel,
) -> Result<Scan> {
    let agents = agents_named(agent.unwrap_or("all"))?;
    let listing = match folder {
        Some(folder) => session_folder::list(folder.as_ref(), cancel)?,
        None => Lookup::new(Path::new("."), &agents)?.of_all(cancel)?,
    };
    scan(listing, &Filter { since, agents }, cancel, &|| ())
}

/// `advance` is called once for each file.
pub(crate) fn scan(
    listing: Listing,
    filter: &Filter,
    cancel: &Cancel,
    advance: &(dyn Fn() + Sync),
) -> Result<Scan> {
    let Listing { mut files, mut unreadable } = listing;
    let is_old = |file: &Listed| {
        filter.since.zip(file.modified).is_some_and(|(since, modified)| modified < since)
    };
    files.retain(|file| !is_old(file));
    let (sub_agents, mains): (Vec<Listed>, Vec<Listed>) = files
        .into_par_iter()
        .partition(|file| header(&file.path).is_some_and(|header| header.is_sub_agent));
    let mut sessions: Vec<Read> = Vec::new();
    let mut related: HashSet<String> = HashSet::default();
    // A sub-agent gets a row only if its parent is gone.
    for mut files in [mains, sub_agents] {
        files.retain(|file| !related.contains(&*file.path.to_string_lossy()));
        let read_one = |file: &Listed| {
            let read = read(&file.path, filter, cancel);
            advance();
            read
        };
        let results: Vec<Result<Option<Read>>> =
            files.par_iter().with_max_len(1).map(read_one).collect();
        cancel.check()?;
        for (file, result) in files.into_iter().zip(results) {
            match result {
                Ok(read) => sessions.extend(read),
                Err(error) => unreadable.push((file.path, error)),
            }
        }
        related.extend(sessions.iter_mut().flat_map(|read| std::mem::take(&mut read.related)));
    }
    sessions.retain(|read| !related.contains(&read.summary.row.path));

    let families = group_by(sessions, |read| read.origin);
    let mut summaries = Vec::new();
    for result in families
        .into_par_iter()
        .flat_map_iter(|family| count_once(family, cancel))
        .collect::<Vec<_>>()
    {
        match result {
            Ok(summary) => summaries.push(summary),
            Err(fault) => unreadable.push(fault),
        }
    }
    cancel.check()?;
    let describe = |(path, error): (PathBuf, Error)| UnreadableFile {
        path: path.display().to_string(),
        code: error.code().to_owned(),
        message: redact(&error.to_string()),
    };
    Ok(Scan::of(summaries, unreadable.into_iter().map(describe).collect()))
}

/// Reads a date, a date and time, or an age such as `7d`. Without an offset, a date is local.
pub(crate) fn parse_since(text: &str) -> Result<Timestamp> {
    let local = || {
        text.parse::<DateTime>()
            .ok()?
            .to_zoned(TimeZone::system())
            .ok()
            .map(|time| time.timestamp())
    };
    let age = || {
        let (number, unit) = text.split_at_checked(text.len().checked_sub(1)?)?;
        let hours =
            [("h", 1), ("d", 24), ("w", 168)].into_iter().find(|(name, _)| *name == unit)?.1;
        Timestamp::now().checked_sub((i64::from(number.parse::<u16>().ok()?) * hours).hours()).ok()
    };
    text.parse().ok().or_else(local).or_else(age).ok_or_else(|| {
        let given = quote(text, 40).into_string();
        Error::InvalidArgument(format!(
            "{given:?} is not a date. Write 2026-03-01, 2026-03-01T09:30Z, 12h, 7d or 2w."
        ))
    })
}

fn read(path: &Path, filter: &Filter, cancel: &Cancel) -> Result<Option<Read>> {
    cancel.check()?;
    let session = open_file(path, None, cancel)?;
    let last = session.events.iter().filter_map(|event| event.at).max().or(session.header.at);
    let is_old = filter.since.zip(last).is_some_and(|(since, last)| last < since.as_millisecond());
    // Claude Code leaves files that hold only its own bookkeeping.
    let is_blank =
        session.events.is_empty() && session.header.id.is_none() && session.damage.is_empty();
    if is_old || is_blank || !filter.agents.contains(&session.agent()) {
        return Ok(None);
    }
    Ok(Some(Read {
        origin: session.events.first().and_then(identity),
        has_parent: session.header.parent_session.is_some(),
        created_at: session.header.at,
        related: session.files.iter().map(|file| file.name.clone()).collect(),
        summary: summarise(session, 0, cancel)?,
    }))
}

/// Sessions that start with the same entry are read again in order of age, each fork without what
/// came before it. Comparing entries works even when a parent was deleted, moved or rewound.
fn count_once(
    mut family: Vec<Read>,
    cancel: &Cancel,
) -> Vec<std::result::Result<Summary, (PathBuf, Error)>> {
    if family.len() == 1 || !family.iter().any(|read| read.has_parent && read.origin.is_some()) {
        return family.into_iter().map(|read| Ok(read.summary)).collect();
    }
    family.sort_by_cached_key(|read| {
        (read.has_parent, read.created_at, read.summary.row.path.clone())
    });
    let mut seen = HashSet::default();
    let mut recount = |path: &Path, read: Read| {
        let session = open_file(path, None, cancel)?;
        let was_seen =
            |event: &Event| identity(event).is_some_and(|identity| seen.contains(&identity));
        let copied = if read.has_parent { session.events.iter().rposition(was_seen) } else { None };
        seen.extend(session.events.iter().filter_map(identity));
        copied.map_or(Ok(read.summary), |last| summarise(session, last + 1, cancel))
    };
    let recounted = family.into_iter().map(|read| {
        let path = PathBuf::from(&read.summary.row.path);
        recount(&path, read).map_err(|error| (path, error))
    });
    recounted.collect()
}

/// A copy keeps an entry's id and time, but not its line.
fn identity(event: &Event) -> Option<u64> {
    let has_id = event.reference != Ref::of_line_in(event.span.file, event.line);
    let id = if has_id { &*event.reference } else { "" };
    event.at.map(|at| digest((id, at, std::mem::discriminant(&event.kind))))
}

fn summarise(session: Session, copied: usize, cancel: &Cancel) -> Result<Summary> {
    // A reset is recorded in both sessions, and counts in the one that it left.
    let inherited = usize::from(StoredReset::that_started(&session)?.is_some());
    let records =
        session.events.iter().enumerate().filter(|(_, event)| event.is_record(RecordKind::Reset));
    let resets = records.skip(inherited).filter(|&(index, _)| index >= copied).count();
    Summary::of(&task::attempts(session, cancel)?.verdict()?, copied, resets as u32)
}
