//! Reads many sessions in parallel. Only a summary of each is kept, so memory does not follow their
//! size.

use std::path::{Path, PathBuf};

use foldhash::HashSet;
use jiff::civil::DateTime;
use jiff::tz::TimeZone;
use jiff::{Timestamp, ToSpan};
use rayon::prelude::*;

use super::load::open_file;
use super::task;
use crate::cancel::Cancel;
use crate::error::{Error, Result};
use crate::history::scan::{Scan, Summary, UnreadableFile};

use crate::records::reset::StoredReset;
use crate::session::{Event, RecordKind, Session};
use crate::store::session_folder::{self, Listing};
use crate::text::redact::{quote, redact};
use crate::text::{digest, group_by};

/// A session that was read, and what tells whether it shares history with another.
struct Read {
    summary: Summary,
    /// Of its first entry. A fork's copy starts there.
    origin: Option<u64>,
    has_parent: bool,
    created_at: Option<i64>,
}

/// Every session under `folder`.
pub(crate) fn folder(folder: &Path, since: Option<Timestamp>, cancel: &Cancel) -> Result<Scan> {
    scan(session_folder::list(folder, cancel)?, since, cancel, &|| ())
}

/// `since` keeps the sessions that have an entry from then on. `advance` is called once for each
/// file.
pub(crate) fn scan(
    listing: Listing,
    since: Option<Timestamp>,
    cancel: &Cancel,
    advance: &(dyn Fn() + Sync),
) -> Result<Scan> {
    let Listing { files, mut unreadable } = listing;
    let results: Vec<Result<Option<Read>>> = files
        .par_iter()
        .with_max_len(1)
        .map(|file| {
            cancel.check()?;
            let is_old = since.zip(file.modified).is_some_and(|(since, modified)| modified < since);
            let read = if is_old { Ok(None) } else { read(&file.path, since, cancel) };
            advance();
            read
        })
        .collect();
    let mut sessions = Vec::new();
    for (file, result) in files.into_iter().zip(results) {
        match result {
            Ok(read) => sessions.extend(read),
            Err(error) => unreadable.push((file.path, error)),
        }
    }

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

fn read(path: &Path, since: Option<Timestamp>, cancel: &Cancel) -> Result<Option<Read>> {
    let session = open_file(path, None, cancel)?;
    let last = session.events.iter().filter_map(|event| event.at).max().or(session.header.at);
    if since.zip(last).is_some_and(|(since, last)| last < since.as_millisecond()) {
        return Ok(None);
    }
    Ok(Some(Read {
        origin: session.events.first().and_then(identity),
        has_parent: session.header.parent_session.is_some(),
        created_at: session.header.at,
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

/// A copy keeps an entry's id and time.
fn identity(event: &Event) -> Option<u64> {
    event.at.map(|at| digest((&event.reference, at)))
}

fn summarise(session: Session, copied: usize, cancel: &Cancel) -> Result<Summary> {
    // A reset is recorded in both sessions, and counts in the one that it left.
    let inherited = usize::from(StoredReset::that_started(&session)?.is_some());
    let records =
        session.events.iter().enumerate().filter(|(_, event)| event.is_record(RecordKind::Reset));
    let resets = records.skip(inherited).filter(|&(index, _)| index >= copied).count();
    Summary::of(&task::attempts(session, cancel)?.verdict()?, copied, resets as u32)
}
