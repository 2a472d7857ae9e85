//! Finds where the strings of a JSON text end, 64 bytes at a time.
//!
//! Most of a session is source code inside strings, with an escape every few words. A parser that
//! halts at each escape spends most of its time there. Here each byte of a block is one bit of a
//! number, so all its escapes are checked at once.

use fearless_simd::prelude::*;
use fearless_simd::{Level, dispatch};
use fearless_simd_macros::simd;

use crate::text::block::{BLOCK, block_at};
use crate::text::json_string::escape_openers;

/// The bytes that a string cannot go on past: a quote that is not escaped, a control character, or
/// an escape that JSON does not have.
pub(super) struct Stops<'a> {
    json: &'a [u8],
    /// Where the next block starts.
    scanned: usize,
    /// One bit for each stop in the last block that was not taken yet.
    waiting: u64,
    /// The last block ended in a backslash that opens an escape.
    is_in_escape: bool,
    /// No backslash was seen from here on.
    plain_from: usize,
}

impl<'a> Stops<'a> {
    pub(super) fn of(json: &'a str) -> Self {
        Self { json: json.as_bytes(), scanned: 0, waiting: 0, is_in_escape: false, plain_from: 0 }
    }

    /// The first stop after `position`, which must grow from call to call.
    #[inline]
    pub(super) fn after(&mut self, position: usize) -> Option<usize> {
        loop {
            if self.waiting == 0 {
                self.find_more()?;
            }
            let stop = self.scanned - BLOCK + self.waiting.trailing_zeros() as usize;
            self.waiting &= self.waiting - 1;
            if stop > position {
                return Some(stop);
            }
        }
    }

    /// True only if there is no backslash between `position` and the last stop that was taken.
    pub(super) fn is_plain_from(&self, position: usize) -> bool {
        position >= self.plain_from
    }

    #[inline(never)]
    fn find_more(&mut self) -> Option<()> {
        dispatch!(Level::new(), simd => scan_to_next_stop(simd, self))
    }
}

#[simd]
fn scan_to_next_stop<S: Simd>(simd: S, stops: &mut Stops) -> Option<()> {
    while stops.waiting == 0 {
        let start = stops.scanned;
        let rest = stops.json.get(start..)?;
        let block = block_at(simd, rest);
        let quotes = block.simd_eq(b'"').to_bitmask();
        let controls = block.simd_lt(b' ').to_bitmask();
        let backslashes = block.simd_eq(b'\\').to_bitmask();
        let letters = (block.simd_eq(b'n') | block.simd_eq(b't')).to_bitmask();

        let first = u64::from(stops.is_in_escape);
        let openers = escape_openers(backslashes & !first);
        let escaped = openers << 1 | first;
        let unusual = escaped & !(quotes | backslashes | letters);
        stops.waiting = quotes & !escaped | controls;
        if unusual != 0 {
            stops.waiting |= invalid_among(unusual, rest);
        }
        if backslashes != 0 {
            stops.plain_from = start + BLOCK - backslashes.leading_zeros() as usize;
        }
        stops.is_in_escape = openers >> (BLOCK - 1) == 1;
        stops.scanned += BLOCK;
    }
    Some(())
}

/// Of the `escaped` bytes at the start of `text`, those that JSON does not allow after a backslash.
fn invalid_among(mut escaped: u64, text: &[u8]) -> u64 {
    let mut invalid = 0;
    while escaped != 0 {
        let at = escaped.trailing_zeros();
        let is_valid = match &text[at as usize..] {
            [b'u', a, b, c, d, ..] => [a, b, c, d].into_iter().all(u8::is_ascii_hexdigit),
            [b'r' | b'b' | b'f' | b'/', ..] => true,
            _ => false,
        };
        invalid |= u64::from(!is_valid) << at;
        escaped &= escaped - 1;
    }
    invalid
}
