//! Plain text: measuring, cutting, packing and redacting.

pub(crate) mod block;
pub(crate) mod budget;
pub(crate) mod estimate;
pub(crate) mod excerpt;
pub(crate) mod fence;
pub(crate) mod json_string;
pub(crate) mod linked;
pub(crate) mod mentioned_paths;
pub(crate) mod needles;
pub(crate) mod pack;
pub(crate) mod pattern;
pub(crate) mod redact;
pub(crate) mod sentence;
pub(crate) mod shell_word;
pub(crate) mod words;

use std::hash::{BuildHasher, Hash, Hasher};

use indexmap::IndexMap;

/// Stands in for a value in comparisons. It may differ between builds, so it is never stored.
pub(crate) fn digest(value: impl Hash) -> u64 {
    let mut digester = digester();
    value.hash(&mut digester);
    digester.finish()
}

/// Makes a digest of values that come one at a time.
pub(crate) fn digester() -> impl Hasher {
    foldhash::quality::FixedState::default().build_hasher()
}

/// The items with each key, in order of the keys' first appearance.
pub(crate) fn group_by<T, K: Hash + Eq>(
    items: impl IntoIterator<Item = T>,
    key: impl Fn(&T) -> K,
) -> Vec<Vec<T>> {
    let mut groups: IndexMap<K, Vec<T>, foldhash::fast::RandomState> = IndexMap::default();
    for item in items {
        groups.entry(key(&item)).or_default().push(item);
    }
    groups.into_values().collect()
}

/// Whether two neighbouring bytes are such a pair. On a short text this is several times quicker
/// than `str::contains`.
#[inline]
pub(crate) fn has_pair(text: &str, is_pair: impl Fn(u8, u8) -> bool) -> bool {
    let (firsts, seconds) = (text.as_bytes(), text.as_bytes().get(1..).unwrap_or_default());
    firsts
        .iter()
        .zip(seconds)
        .fold(false, |found, (&first, &second)| found | is_pair(first, second))
}

/// What stands before the last line with text, and that line, trimmed.
pub(crate) fn split_last_line(text: &str) -> (&str, &str) {
    let text = text.trim_end();
    match memchr::memrchr(b'\n', text.as_bytes()) {
        Some(end) => (&text[..end], text[end..].trim_start()),
        None => ("", text.trim_start()),
    }
}
