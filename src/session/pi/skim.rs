//! Parses a line for the index, which reads almost none of its text.
//!
//! serde_json passes over plain text a word at a time, but stops at each escape, and source code has a `\n` or a `\t`
//! every few words. So it is given a copy with those masked, and each value is then taken from the line itself.

use super::entry::{Entry, parse};
use super::json::{Raw, Shape, fill};

/// Text inside a string and an error outside one, so the copy is JSON exactly when the line is.
const MASK: u8 = 0x7f;

/// Like [`parse`], except that keys, and content that is a plain string, may stay masked. `copy` is scratch space.
pub fn skim<T>(line: &[u8], copy: &mut Vec<u8>, take: impl Fn(&Entry) -> T) -> Option<T> {
    mask_escapes(line, copy);
    let decode = |bytes| encoding_rs::UTF_8.decode_with_bom_removal(bytes).0;
    let (original, masked) = (decode(line), decode(copy));
    let mut entry = Entry::default();
    if !fill(&mut entry, &masked) {
        return parse(line, take);
    }
    entry.for_each_raw(&|raw| {
        if !raw.0.is_empty() {
            let start = raw.0.as_ptr().addr() - masked.as_ptr().addr();
            *raw = Raw(&original[start..start + raw.0.len()]);
        }
    });
    Some(take(&entry))
}

/// A backslash that follows another may itself be escaped, so it stays.
fn mask_escapes(line: &[u8], copy: &mut Vec<u8>) {
    copy.clear();
    let [first, middle @ .., last] = line else { return copy.extend(line) };
    // Branch-free, so that it is done with vector instructions.
    let masked = |((&before, &byte), &after): ((&u8, &u8), &u8)| {
        if (byte == b'\\') & (before != b'\\') & ((after == b'n') | (after == b't')) { MASK } else { byte }
    };
    copy.push(*first);
    copy.extend(line.iter().zip(middle).zip(&line[2..]).map(masked));
    copy.push(*last);
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    proptest! {
        #![proptest_config(crate::testing::seeded(2000))]

        #[test]
        fn gives_what_parsing_gives(text in r#"(\\n|\\t|\\\\|\\"|\\ud83d|n|t|\x7f|汉|\\|","x":"){0,8}"#, gap in r"( |\\n|\t)?") {
            let call = format!(r#"{{"text":"{text}","arguments":{{"edits":["{text}"]}}}}"#);
            let line = format!(r#"{{"cwd":"{text}",{gap}"message":{{"content":[{call}],"usage":{{"input":"{text}"}}}}}}"#);
            let fields = |entry: &Entry| format!("{entry:?}");
            prop_assert_eq!(skim(line.as_bytes(), &mut Vec::new(), fields), parse(line.as_bytes(), fields));
        }
    }
}
