//! Finds credentials that are surely real: a known shape, and no placeholder. Redaction takes much
//! more, since it has to be safe and not sure.

use super::scan::find_secrets;
use crate::text::digest;

const FEWEST_DISTINCT_CHARACTERS: usize = 8;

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
