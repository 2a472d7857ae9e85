//! Finds credentials that are surely real: a known shape, and no placeholder. Redaction takes much
//! more, since it has to be safe and not sure.

use std::ops::Range;
use std::sync::LazyLock;

use memchr::memchr_iter;
use memchr::memmem::Finder;

use super::anchors;
use super::rules::RULES;
use super::scan::find_secrets;
use crate::text::digest;

/// A token of 23 characters or more fills two aligned blocks of this size.
const BLOCK: usize = 8;
const STRIDE: usize = 8 * BLOCK;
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
    static MARKS: LazyLock<[Finder; 3]> =
        LazyLock::new(|| ["://", "AKIA", "PRIVATE KEY"].map(Finder::new));
    let [scheme, aws_key, private_key] = &*MARKS;
    let may_be_token = |word: &Range<usize>| {
        is_random(bytes, word)
            && follows_anchor(bytes, word.start)
            && has_shape_near(bytes, word.clone())
    };
    let follows_scheme = |at: usize| scheme.find(&bytes[at.saturating_sub(MARGIN)..at]).is_some();
    long_words(bytes).iter().any(may_be_token)
        || memchr_iter(b'@', bytes).any(|at| follows_scheme(at) && has_shape_near(bytes, at..at))
        || aws_key.find_iter(bytes).any(|at| has_shape_near(bytes, at..at))
        || private_key.find(bytes).is_some()
}

/// The runs of two or more aligned blocks that hold only a token's bytes.
fn long_words(bytes: &[u8]) -> Vec<Range<usize>> {
    let mut words = Vec::new();
    let mut start = 0;
    let mut end = 0;
    let (wholes, rest) = bytes.as_chunks::<STRIDE>();
    let mut last = [b' '; STRIDE];
    last[..rest.len()].copy_from_slice(rest);
    for stride in wholes.iter().chain([&last]) {
        // Branch-free, so that it is done with vector instructions.
        let flags = stride.map(|byte| u8::from(is_token_byte(byte)));
        for block in flags.as_chunks::<BLOCK>().0 {
            let is_full = *block == [1; BLOCK];
            if !is_full && end - start >= 2 * BLOCK {
                words.push(start..end);
            }
            end += BLOCK;
            start = if is_full { start } else { end };
        }
    }
    words
}

fn follows_anchor(bytes: &[u8], at: usize) -> bool {
    let window = &bytes[at.saturating_sub(MARGIN)..bytes.len().min(at + 2 * BLOCK)];
    let mut is_found = false;
    anchors::for_each(window, |anchor, at| {
        is_found |= RULES[anchor.rule].is_shape && window[at..].starts_with(anchor.spelling)
    });
    is_found
}

fn has_shape_near(bytes: &[u8], part: Range<usize>) -> bool {
    let mut window =
        bytes[part.start.saturating_sub(MARGIN)..bytes.len().min(part.end + MARGIN)].to_vec();
    // An escape such as `\n` would glue its letter to a token's prefix.
    for at in 1..window.len() {
        if window[at - 1] == b'\\' {
            window[at] = b' ';
        }
    }
    !find_secrets(&window, true).is_empty()
}

fn is_token_byte(byte: u8) -> bool {
    let is_letter = (byte | 0x20).wrapping_sub(b'a') < 26;
    is_letter | (byte.wrapping_sub(b'0') < 10) | (byte == b'_') | (byte == b'-')
}

/// Long names in code rarely have a digit, and random tokens nearly always do.
fn is_random(bytes: &[u8], word: &Range<usize>) -> bool {
    bytes[word.start.saturating_sub(BLOCK)..bytes.len().min(word.end + BLOCK)]
        .iter()
        .any(u8::is_ascii_digit)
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
