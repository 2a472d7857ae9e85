//! Parses a line for the index, which reads almost none of its text.
//!
//! serde_json passes over plain text a word at a time, but stops at each escape, and source code
//! has a `\n` or a `\t` every few words. So it is given a copy with those masked, and each value is
//! then taken from the line itself.

use super::json::{Borrowing, Raw, Shape, fill, mend_surrogates};

/// Text inside a string and an error outside one, so the copy is JSON exactly when the line is.
const MASK: u8 = 0x7f;

/// Gives `take` the line as an `E`, or returns `None` if the line is not JSON.
pub(crate) fn parse<E: Borrowing, T>(line: &[u8], take: impl Fn(&E::From<'_>) -> T) -> Option<T> {
    let line = encoding_rs::UTF_8.decode_with_bom_removal(line).0;
    let attempt = |json: &str| {
        let mut entry = Default::default();
        fill::<E::From<'_>>(&mut entry, json).then(|| take(&entry))
    };
    attempt(&line).or_else(|| attempt(&mend_surrogates(&line)))
}

/// Like [`parse`], except that keys, and content that is a plain string, may stay masked. `copy` is
/// scratch space.
pub(crate) fn skim<E: Borrowing, T>(
    line: &[u8],
    copy: &mut Vec<u8>,
    take: impl Fn(&E::From<'_>) -> T,
) -> Option<T> {
    mask_escapes(line, copy);
    let decode = |bytes| encoding_rs::UTF_8.decode_with_bom_removal(bytes).0;
    let (original, masked) = (decode(line), decode(copy));
    let mut entry = <E::From<'_>>::default();
    if !fill(&mut entry, &masked) {
        return parse::<E, T>(line, take);
    }
    entry.for_each_raw(&|raw| {
        if !raw.0.is_empty() {
            let start = raw.0.as_ptr().addr() - masked.as_ptr().addr();
            *raw = Raw(&original[start..start + raw.0.len()]);
        }
    });
    Some(take(&entry))
}

/// Masks the backslash of `\n` and `\t`, and both bytes of `\"`. A backslash that follows another
/// may itself be escaped, so it stays.
fn mask_escapes(line: &[u8], copy: &mut Vec<u8>) {
    copy.clear();
    let [first, second, middle @ .., last] = line else { return copy.extend(line) };
    if *second == b'\\' || line.ends_with(b"\\\"") {
        return copy.extend(line);
    }
    copy.extend([first, second]);
    // Branch-free, so that it is done with vector instructions.
    let masked = |(((&earlier, &before), &byte), &after): (((&u8, &u8), &u8), &u8)| {
        let opens_escape = (byte == b'\\')
            & (before != b'\\')
            & ((after == b'n') | (after == b't') | (after == b'"'));
        let is_escaped_quote = (byte == b'"') & (before == b'\\') & (earlier != b'\\');
        if opens_escape | is_escaped_quote { MASK } else { byte }
    };
    copy.extend(line.iter().zip(&line[1..]).zip(middle).zip(&line[3..]).map(masked));
    copy.push(*last);
}
