//! Files that are not JSON lines. One that holds a session is turned into lines, and for the others
//! the error says what they are.

use serde_json::Deserializer;
use serde_json::value::RawValue;

use super::pi::Export;
use crate::error::{Error, Result};
use crate::session::Source;

const HEAD_BYTES: u64 = 512;
/// A file is converted in memory.
const MOST_CONVERTED_BYTES: u64 = 256 << 20;
const BYTE_ORDER_MARK: &[u8] = "\u{feff}".as_bytes();

/// A mark, its offset, and what to say of a file that has it.
const MARKS: &[(&[u8], usize, &str)] = &[
    (b"PK\x03\x04", 0, "it is a zip archive. Unzip it, and name a session's file from it."),
    (b"ustar\x0000", 257, TAR),
    (b"ustar  \0", 257, TAR),
    (b"\xfd7zXZ\0", 0, "it is compressed with xz. Unpack it first, with `xz -dk`."),
    (b"BZh", 0, "it is compressed with bzip2. Unpack it first, with `bzip2 -dk`."),
];
const TAR: &str = "it is a tar archive. Unpack it, and name a session's file from it.";
const EMPTY: &str = "it is empty. Check that the command that copied or made it succeeded.";
const OTHER_PAGE: &str =
    "it is a web page, and not a whole export from Pi. Name the session's .jsonl file.";
const LARGE_PAGE: &str = "it is a web page of over 256 MiB. Name the session's .jsonl file.";
const LARGE_JSON: &str =
    "it is over 256 MiB of JSON. Put each entry on a line of its own first, with `jq -c`.";
const BROKEN_JSON: &str =
    "it is pretty-printed JSON that is cut off or not valid. `jq empty FILE` shows where.";

pub(super) struct Converted {
    pub lines: Vec<u8>,
    /// Set if the file says which branch it is about.
    pub leaf: Option<String>,
}

/// `None` for a file that can be read as it is.
pub(super) fn convert(name: &str, source: &dyn Source) -> Result<Option<Converted>> {
    let refusal = |reason| Error::OtherFormat { name: name.to_owned(), reason };
    let head = start_of(name, source, HEAD_BYTES)?;
    for &(mark, offset, reason) in MARKS {
        if head.get(offset..).is_some_and(|rest| rest.starts_with(mark)) {
            return Err(refusal(reason));
        }
    }
    let head = without_lead(&head);
    if head.is_empty() && source.size() <= HEAD_BYTES {
        return Err(refusal(EMPTY));
    }
    if !is_page(head) && !is_spread_json(head) {
        return Ok(None);
    }
    if source.size() > MOST_CONVERTED_BYTES {
        return Err(refusal(if is_page(head) { LARGE_PAGE } else { LARGE_JSON }));
    }
    let whole = start_of(name, source, MOST_CONVERTED_BYTES)?;
    if is_page(head) {
        let Export { header, entries, leaf_id } = Export::of(&whole).ok_or(refusal(OTHER_PAGE))?;
        let entries = std::iter::once(&header).chain(&entries).map(Box::as_ref);
        return Ok(Some(Converted { lines: as_lines(entries), leaf: leaf_id }));
    }
    let entries = entries_of(without_lead(&whole)).map_err(|_| refusal(BROKEN_JSON))?;
    Ok(Some(Converted { lines: as_lines(entries), leaf: None }))
}

fn start_of(name: &str, source: &dyn Source, most_bytes: u64) -> Result<Vec<u8>> {
    let mut start = vec![0; source.size().min(most_bytes) as usize];
    source.read_at(&mut start, 0).map_err(|error| Error::reading(name, error))?;
    Ok(start)
}

fn without_lead(text: &[u8]) -> &[u8] {
    text.strip_prefix(BYTE_ORDER_MARK).unwrap_or(text).trim_ascii_start()
}

fn is_page(head: &[u8]) -> bool {
    let opens_with =
        |tag: &[u8]| head.get(..tag.len()).is_some_and(|it| it.eq_ignore_ascii_case(tag));
    opens_with(b"<!doctype html") || opens_with(b"<html")
}

/// True for an array of objects, and for an object whose first key is on the next line.
fn is_spread_json(head: &[u8]) -> bool {
    match head {
        [b'[', rest @ ..] => rest.trim_ascii_start().starts_with(b"{"),
        [b'{', rest @ ..] => {
            matches!(rest, [b'\n' | b'\r', ..]) && rest.trim_ascii_start().starts_with(b"\"")
        }
        _ => false,
    }
}

/// `jq .` writes one object after another, and `jq -s .` writes an array.
fn entries_of(json: &[u8]) -> serde_json::Result<Vec<&RawValue>> {
    if json.starts_with(b"[") {
        return serde_json::from_slice(json);
    }
    Deserializer::from_slice(json).into_iter().collect()
}

/// JSON allows no raw line break in a string, so taking them out changes no value.
fn as_lines<'a>(entries: impl IntoIterator<Item = &'a RawValue>) -> Vec<u8> {
    let mut lines = Vec::new();
    for entry in entries {
        for part in entry.get().split(['\n', '\r']) {
            lines.extend_from_slice(part.trim_ascii_start().as_bytes());
        }
        lines.push(b'\n');
    }
    lines
}
