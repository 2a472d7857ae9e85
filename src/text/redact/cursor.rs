//! Steps over bytes. The rules stop only next to ASCII, so their offsets are character boundaries.

use std::ops::Range;

/// The first offset from `from` on whose byte is not `wanted`.
pub(crate) fn skip(text: &[u8], from: usize, wanted: impl Fn(u8) -> bool) -> usize {
    from + tail(text, from).iter().take_while(|&&b| wanted(b)).count()
}

/// The start of the run of `wanted` bytes that ends at `to`.
pub(super) fn skip_back(text: &[u8], to: usize, wanted: impl Fn(u8) -> bool) -> usize {
    to - text[..to].iter().rev().take_while(|&&b| wanted(b)).count()
}

pub(super) fn skip_blanks(text: &[u8], from: usize) -> usize {
    skip(text, from, |b| b == b' ' || b == b'\t')
}

pub(crate) fn tail(text: &[u8], from: usize) -> &[u8] {
    text.get(from..).unwrap_or_default()
}

/// At most `limit` bytes that end at `to`.
pub(crate) fn behind(text: &[u8], to: usize, limit: usize) -> &[u8] {
    &text[to.saturating_sub(limit)..to]
}

pub(crate) fn contains(text: &[u8], part: &str) -> bool {
    memchr::memmem::find(text, part.as_bytes()).is_some()
}

/// True if `word` is, in any case, in the space-separated, lower-case `list`.
pub(crate) fn listed(list: &str, word: &[u8]) -> bool {
    let (list, Some(first)) = (list.as_bytes(), word.first()) else { return false };
    memchr::memchr_iter(first.to_ascii_lowercase(), list).any(|at| {
        let end = at + word.len();
        matches!(list[..at], [] | [.., b' '])
            && matches!(list.get(end..), Some([] | [b' ', ..]))
            && list[at..end].eq_ignore_ascii_case(word)
    })
}

pub(crate) fn is_word(b: u8) -> bool {
    b.is_ascii_alphanumeric() || b == b'_'
}

pub(super) fn is_quote(b: u8) -> bool {
    matches!(b, b'"' | b'\'' | b'`')
}

/// True at the end of a line, real or escaped inside a JSON string.
pub(super) fn ends_line(text: &[u8], at: usize) -> bool {
    matches!(
        tail(text, at),
        [] | [b'\n', ..] | [b'\\', b'n' | b'r', ..] | [b'\\', b'\\', b'n' | b'r', ..]
    )
}

/// True unless a word runs into `at`. The last letter of `\n`, `\u003d`, `%3D` or a spelled-out
/// colour is no word.
pub(super) fn starts_word(text: &[u8], at: usize) -> bool {
    match &text[..at] {
        [.., b'\\', b'n' | b'r' | b't']
        | [.., b'\\', b'u', _, _, _, _]
        | [.., b'%', b'0'..=b'9', _] => true,
        [.., b'm'] => {
            text[..skip_back(text, at - 1, |b| b.is_ascii_digit() || b == b';')].ends_with(b"[")
        }
        [.., last] => !last.is_ascii_alphanumeric(),
        [] => true,
    }
}

/// The shell word at `at`, without its quotes.
pub(super) fn argument(text: &[u8], at: usize) -> Range<usize> {
    match Literal::at(text, at) {
        Some(literal) if literal.closed => literal.content,
        _ => at..skip(text, at, is_unquoted),
    }
}

pub(super) fn is_unquoted(b: u8) -> bool {
    b > b' ' && !is_quote(b) && b != b'\\'
}

/// The offset after the word at `at` and the blanks that follow it, if the word is in `list`.
pub(super) fn after_word(text: &[u8], at: usize, list: &str) -> Option<usize> {
    let end = skip(text, at, is_word);
    listed(list, text.get(at..end)?).then(|| skip_blanks(text, end))
}

/// A string literal that opens at some offset, perhaps inside other strings, as in `\"text\"`.
pub(super) struct Literal {
    /// Up to the closing quote, or else to the end of the line.
    pub content: Range<usize>,
    pub closed: bool,
}

impl Literal {
    /// The offset after the closing quote.
    pub(super) fn end(&self, text: &[u8]) -> usize {
        skip(text, self.content.end, |b| b == b'\\') + 1
    }

    pub(crate) fn at(text: &[u8], at: usize) -> Option<Self> {
        let open = skip(text, at, |b| b == b'\\');
        let depth = open - at;
        let quote =
            text.get(open).copied().filter(|&b| is_quote(b) && matches!(depth, 0 | 1 | 3 | 7))?;
        let start = if tail(text, open).starts_with(&[quote; 3]) { open + 3 } else { open + 1 };
        let mut end = start;
        loop {
            end = skip(text, end, |b| b != quote && b != b'\n');
            if text.get(end) != Some(&quote) {
                return Some(Self { content: start..end, closed: false });
            }
            // Each level of nesting doubles the backslashes and adds one; fewer close an outer
            // string.
            let slashes = end - skip_back(text, end, |b| b == b'\\');
            if slashes < depth || slashes % (2 * depth + 2) == depth {
                return Some(Self { content: start..end - slashes.min(depth), closed: true });
            }
            end += 1;
        }
    }
}
