//! Finds credentials that are surely real: a known shape, and no placeholder. Redaction takes much
//! more, since it has to be safe and not sure.

use memchr::{memchr_iter, memmem};

use super::scan::find_secrets;
use crate::text::digest;

/// A token of 23 characters or more fills two aligned blocks of this size.
const BLOCK: usize = 8;
const FEWEST_DISTINCT_CHARACTERS: usize = 8;
/// How far around a long word, or before an `@`, the rules have to look.
const MARGIN: usize = 80;

const PLACEHOLDER_WORDS: &[&str] = &[
    "example", "xxxx", "0000", "123456", "abcdef", "your", "fake", "dummy", "sample", "test",
    "changeme", "secret", "password", "placeholder", "redacted",
];

/// The credential itself is not kept.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Credential {
    /// As a marker names it: `github-token`.
    pub kind: &'static str,
    pub digest: u64,
}

pub(crate) fn credentials(text: &str) -> Vec<Credential> {
    let mut found = Vec::new();
    for secret in find_secrets(text.as_bytes(), true) {
        let value = &text.as_bytes()[secret.span];
        let is_real = match secret.kind {
            "private-key" => value.len() > 200,
            _ => !is_placeholder(value),
        };
        if is_real {
            found.push(Credential { kind: secret.kind, digest: digest(value) });
        }
    }
    found
}

/// False for nearly all text, many times sooner than `credentials`. It can take a line of JSON.
pub(crate) fn may_hold_credential(bytes: &[u8]) -> bool {
    let has_shape_near = |start: usize, end: usize| {
        let window = &bytes[start.saturating_sub(MARGIN)..bytes.len().min(end + MARGIN)];
        // An escape such as `\n` would glue its letter to a token's prefix.
        let mut window = window.to_vec();
        for at in 1..window.len() {
            if window[at - 1] == b'\\' {
                window[at] = b' ';
            }
        }
        !find_secrets(&window, true).is_empty()
    };
    let mut run_start = 0;
    let (blocks, _) = bytes.as_chunks::<BLOCK>();
    for (number, block) in blocks.iter().chain([&[b' '; BLOCK]]).enumerate() {
        if block.iter().fold(true, |all, &byte| all & is_token_byte(byte)) {
            continue;
        }
        let (start, end) = (run_start * BLOCK, number * BLOCK);
        if number - run_start >= 2
            && has_digit_near(bytes, start, end)
            && has_shape_near(start, end)
        {
            return true;
        }
        run_start = number + 1;
    }
    let follows_scheme =
        |at: usize| memmem::find(&bytes[at.saturating_sub(MARGIN)..at], b"://").is_some();
    memchr_iter(b'@', bytes).any(|at| follows_scheme(at) && has_shape_near(at, at))
        || memmem::find_iter(bytes, b"AKIA").any(|at| has_shape_near(at, at))
        || memmem::find(bytes, b"PRIVATE KEY").is_some()
}

fn is_token_byte(byte: u8) -> bool {
    let is_letter = (byte | 0x20).wrapping_sub(b'a') < 26;
    is_letter | (byte.wrapping_sub(b'0') < 10) | (byte == b'_') | (byte == b'-')
}

/// Long names in code rarely have a digit, and random tokens nearly always do.
fn has_digit_near(bytes: &[u8], start: usize, end: usize) -> bool {
    bytes[start.saturating_sub(BLOCK)..bytes.len().min(end + BLOCK)].iter().any(u8::is_ascii_digit)
}

fn is_placeholder(value: &[u8]) -> bool {
    let value = String::from_utf8_lossy(value);
    let distinct: foldhash::HashSet<char> = value.chars().collect();
    let lower_case = value.to_lowercase();
    let is_one_word =
        !value.contains(|character: char| character.is_ascii_digit()) && lower_case == value;
    distinct.len() < FEWEST_DISTINCT_CHARACTERS
        || is_one_word
        || PLACEHOLDER_WORDS.iter().any(|word| lower_case.contains(word))
}
