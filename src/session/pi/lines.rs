//! Cuts a source into chunks of whole lines, so that threads can read them independently.

use std::io;

use memchr::{memchr2, memchr2_iter, memrchr2};

use crate::session::{Source, Span};

pub const CHUNK_BYTES: u64 = 512 << 10;
const MAX_LINE_BYTES: u64 = 256 << 20;
const LOOK_AHEAD_BYTES: u64 = 16 << 10;

pub enum ChunkError {
    Io(io::Error),
    LineTooLong { offset: u64 },
}

impl From<io::Error> for ChunkError {
    fn from(error: io::Error) -> Self {
        Self::Io(error)
    }
}

/// Visits each line that starts in chunk `number`, blank ones too. A line ends in LF, CRLF or CR.
pub fn for_each_line(
    source: &dyn Source,
    number: u64,
    buffer: &mut Vec<u8>,
    mut visit: impl FnMut(&[u8], Span),
) -> Result<(), ChunkError> {
    // The byte before the chunk tells whether a line starts at its first byte.
    let base = (number * CHUNK_BYTES).saturating_sub(1);
    let chunk_end = ((number + 1) * CHUNK_BYTES).min(source.size());
    let length = (chunk_end - base) as usize;
    buffer.resize(length, 0);
    source.read_at(buffer, base)?;

    let next_start = |end: usize, bytes: &[u8]| end + if bytes[end..].starts_with(b"\r\n") { 2 } else { 1 };
    let mut start =
        if number == 0 { 0 } else { memchr2(b'\n', b'\r', buffer).map_or(length, |end| next_start(end, buffer)) };
    if start >= length {
        return Ok(());
    }
    let last_start = memrchr2(b'\n', b'\r', buffer).map_or(0, |end| end + 1);
    if last_start < length {
        let line_end = end_of_line(source, base + last_start as u64, chunk_end)?;
        buffer.resize((line_end - base) as usize, 0);
        source.read_at(&mut buffer[length..], chunk_end)?;
    }
    for end in memchr2_iter(b'\n', b'\r', &buffer[..length]).chain((last_start < length).then_some(buffer.len())) {
        if end >= start {
            visit(&buffer[start..end], Span { offset: base + start as u64, length: (end - start) as u32 });
            start = next_start(end, buffer);
        }
    }
    // One long line must not keep its memory for the rest of the file.
    buffer.truncate(length);
    buffer.shrink_to(2 * CHUNK_BYTES as usize);
    Ok(())
}

/// Looks ahead without keeping what it reads, so that an endless line is refused in constant memory.
fn end_of_line(source: &dyn Source, line_start: u64, mut position: u64) -> Result<u64, ChunkError> {
    let mut block = [0; LOOK_AHEAD_BYTES as usize];
    let mut found = false;
    while !found && position < source.size() && position - line_start <= MAX_LINE_BYTES {
        let block = &mut block[..LOOK_AHEAD_BYTES.min(source.size() - position) as usize];
        source.read_at(block, position)?;
        let end = memchr2(b'\n', b'\r', block);
        found = end.is_some();
        position += end.unwrap_or(block.len()) as u64;
    }
    if position - line_start > MAX_LINE_BYTES {
        Err(ChunkError::LineTooLong { offset: line_start })
    } else {
        Ok(position)
    }
}
