//! Reads Pi's JSONL sessions, formats 1 to 3. Nothing outside this folder knows that format.

mod branch;
mod content;
mod entry;
mod index;
mod json;
mod lines;
mod link;
mod skim;
#[cfg(test)]
mod tests;

pub use content::live_call;
pub(super) use content::{calls, change, content, data, replacement, string};
pub(super) use entry::{Entry, parse};
pub use index::is_own_block;
use index::{Line, Node, Parent};
use lines::{CHUNK_BYTES, ChunkError};
use rayon::prelude::*;
use skim::skim;

use super::{Damage, DamageKind, Header, Kind, Session, Source, Span};
use crate::cancel::Cancel;
use crate::error::{Error, Result};

const MAX_FILE_BYTES: u64 = 4 << 30;
/// Memory follows the number of entries. A real session at the limit on bytes has under half as many.
const MAX_ENTRIES: usize = 5_000_000;
const MAX_HEADER_BYTES: u64 = 16 << 10;
const LEAST_USUAL_ENTRY_BYTES: u64 = 1024;
/// Chunks are merged a batch at a time, so that the entries are never held twice.
const CHUNKS_PER_BATCH: u64 = 32;

/// Reads the branch that ends at `leaf`, or at the last entry. `name` is for messages.
pub fn read(name: String, source: Box<dyn Source>, leaf: Option<&str>, cancel: &Cancel) -> Result<Session> {
    check_size(&name, source.size())?;
    let Scanned { header, mut nodes, mut damage, .. } = scan(&name, &*source, cancel)?;
    let header = header.unwrap_or_else(|| {
        damage.push(Damage { kind: DamageKind::MissingHeader, line: 1 });
        Header { format_version: if nodes.iter().any(|node| node.id.is_some()) { 3 } else { 1 }, ..Header::default() }
    });
    for node in &mut nodes {
        if header.format_version < 2 {
            (node.id, node.parent) = (None, Parent::Unstated);
        }
        if node.id.is_none() || node.event.reference.is_empty() {
            node.name_by_line();
        }
    }

    let file_cost =
        nodes.iter().filter_map(|node| node.event.usage.as_deref()).fold(0.0, |sum, usage| sum + usage.cost);
    let is_checkpoint = |node: &&Node| matches!(node.event.kind, Kind::CheckpointRecord);
    let checkpoint_records = nodes.iter().filter(is_checkpoint).map(|node| node.event.span).collect();
    let Some(mut branch) = branch::follow(nodes, leaf, &mut damage) else {
        return Err(Error::LeafNotFound { name, leaf: leaf.unwrap_or_default().to_owned() });
    };
    damage.sort_by_key(|damage| damage.line);
    let replacements = link::link(&mut branch);
    let events = branch.into_iter().map(|node| node.event).collect();
    Ok(Session {
        name,
        header,
        events,
        file_cost,
        damage,
        checkpoint_records,
        replacements,
        source,
        cancel: cancel.clone(),
        heeds_cancel: true.into(),
    })
}

/// Only the header, which is far quicker to get than the session.
pub fn header(source: &dyn Source) -> Option<Header> {
    let mut start = vec![0; source.size().min(MAX_HEADER_BYTES) as usize];
    source.read_at(&mut start, 0).ok()?;
    let line = start.split(|byte| b"\r\n".contains(byte)).find(|line| !is_blank(line))?;
    match parse(line, |entry| index::index(entry, line, Span { offset: 0, length: 0 }))? {
        Line::Header(header) => Some(header),
        _ => None,
    }
}

pub fn check_size(name: &str, bytes: u64) -> Result<()> {
    if bytes > MAX_FILE_BYTES { Err(Error::FileTooLarge { name: name.to_owned(), bytes }) } else { Ok(()) }
}

/// What a run of lines holds. Line numbers count from the start of the run.
#[derive(Default)]
struct Scanned {
    header: Option<Header>,
    nodes: Vec<Node>,
    damage: Vec<Damage>,
    lines: u32,
}

impl Scanned {
    fn append(&mut self, mut next: Self) {
        next.nodes.iter_mut().for_each(|node| node.event.line += self.lines);
        next.damage.iter_mut().for_each(|damage| damage.line += self.lines);
        self.header = self.header.take().or(next.header);
        self.nodes.append(&mut next.nodes);
        self.damage.append(&mut next.damage);
        self.lines = self.lines.saturating_add(next.lines);
    }
}

fn scan(name: &str, source: &dyn Source, cancel: &Cancel) -> Result<Scanned> {
    let chunk = |buffer: &mut Vec<u8>, number: u64| {
        cancel.check()?;
        scan_chunk(source, number, buffer).map_err(|error| match error {
            ChunkError::Io(error) => Error::reading(name, error),
            ChunkError::LineTooLong { offset } => Error::LineTooLong { name: name.to_owned(), offset },
        })
    };
    // The first chunk decides, so that a large file of something else is refused at once.
    let mut scanned = chunk(&mut Vec::new(), 0)?;
    if scanned.header.is_none() && !scanned.nodes.iter().any(|node| node.event.is_message()) {
        return Err(Error::NotASession(name.to_owned()));
    }
    let chunks = source.size().div_ceil(CHUNK_BYTES);
    // Growing the list by copying would leave its old copies in memory. Room that is never used costs none.
    scanned.nodes.reserve((source.size() / LEAST_USUAL_ENTRY_BYTES) as usize);
    for first in (1..chunks).step_by(CHUNKS_PER_BATCH as usize) {
        let batch = (first..chunks.min(first + CHUNKS_PER_BATCH)).into_par_iter();
        for next in batch.map_init(Vec::new, chunk).collect::<Vec<_>>() {
            scanned.append(next?);
        }
        if scanned.nodes.len() + scanned.damage.len() > MAX_ENTRIES {
            return Err(Error::TooManyEntries(name.to_owned()));
        }
    }
    Ok(scanned)
}

fn scan_chunk(source: &dyn Source, number: u64, buffer: &mut Vec<u8>) -> std::result::Result<Scanned, ChunkError> {
    let mut scanned = Scanned::default();
    let mut scratch = Vec::new();
    lines::for_each_line(source, number, buffer, |bytes, span| {
        scanned.lines += 1;
        let line = scanned.lines;
        if is_blank(bytes) {
            return;
        }
        let is_unfinished = span.offset + u64::from(span.length) == source.size();
        match skim(bytes, &mut scratch, |entry| index::index(entry, bytes, span)) {
            Some(Line::Header(header)) => scanned.header = scanned.header.take().or(Some(header)),
            Some(Line::Entry(mut node)) => {
                node.event.line = line;
                scanned.nodes.push(node);
            }
            None if is_unfinished => scanned.damage.push(Damage { kind: DamageKind::TornLine, line }),
            None | Some(Line::Corrupt) => scanned.damage.push(Damage { kind: DamageKind::CorruptLine, line }),
        }
    })?;
    Ok(scanned)
}

/// A byte order mark counts as nothing, and so does the Ctrl-Z that Windows' `copy` appends.
fn is_blank(line: &[u8]) -> bool {
    line.strip_prefix("\u{feff}".as_bytes())
        .unwrap_or(line)
        .iter()
        .all(|&byte| byte.is_ascii_whitespace() || byte == 0x1A)
}

impl Node {
    fn name_by_line(&mut self) {
        self.event.reference = format!("L{}", self.event.line).into();
    }
}
