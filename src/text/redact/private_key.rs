//! Armoured private keys (PEM, OpenSSH, PGP). The body is followed as runs of base64, not as lines,
//! so that line numbers, grep prefixes, quotes and `\n` escapes between them do not matter, and
//! either end may be cut off.

use base64::prelude::{BASE64_STANDARD, Engine};

use super::{
    cursor::{contains, ends_line, is_quote, skip, skip_back, tail},
    rules::{Secret, Site},
};

/// The most text between two lines of a key: a long path from grep, or the headers of an encrypted
/// key.
const MAX_GAP: usize = 300;
/// Longer than identifiers are, and shorter than a full line of any key.
const FULL_LINE: usize = 40;

pub(crate) fn find(site: &mut Site) -> Option<Secret> {
    let Site { text, ref anchor, .. } = *site;
    let label = skip_back(text, anchor.start, |b| {
        b.is_ascii_uppercase() || b.is_ascii_digit() || b == b' '
    });
    let start = label.checked_sub(5).filter(|&start| text[start..].starts_with(b"-----"))?;
    let span = match &text[label..] {
        [b'B', b'E', b'G', b'I', b'N', ..] => start..body_end(text, anchor.end)?,
        [b'E', b'N', b'D', ..] => body_start(text, start)?..anchor.end,
        _ => return None,
    };
    Some(Secret { span, kind: "private-key" })
}

/// A whole armoured key in base64, as in a kubeconfig or a Kubernetes secret.
pub(super) fn encoded(site: &mut Site) -> Option<Secret> {
    let (text, start) = (site.text, site.anchor.start);
    let end = skip(text, start, is_base64);
    *site.resume = end;
    let first_line = BASE64_STANDARD.decode(text[start..end].get(..48)?).ok()?;
    contains(&first_line, "PRIVATE KEY").then_some(Secret { span: start..end, kind: "private-key" })
}

fn is_base64(b: u8) -> bool {
    b.is_ascii_alphanumeric() || matches!(b, b'+' | b'/' | b'=')
}

/// Paths, words and hashes have fewer capitals than base64 has.
fn is_key_data(run: &[u8], min: usize) -> bool {
    run.len() >= min && run.iter().filter(|b| b.is_ascii_uppercase()).count() * 5 >= run.len()
}

/// The end of the END line, or else of the last key data. `None` if the BEGIN line is only
/// mentioned.
fn body_end(text: &[u8], header_end: usize) -> Option<usize> {
    let (mut at, mut end) = (header_end, header_end);
    // A short last line counts only if nothing but a line break leads to it.
    let mut adjacent = true;
    while at < text.len() && at - end <= MAX_GAP {
        match &text[at..] {
            [b'-', b'-', b'-', b'-', b'-', b'E', b'N', b'D', ..] if end > header_end => {
                let label_end = skip(text, at + 5, |b| b.is_ascii_alphanumeric() || b == b' ');
                return Some(if tail(text, label_end).starts_with(b"-----") {
                    label_end + 5
                } else {
                    end
                });
            }
            [b'-', b'-', b'-', b'-', b'-', b'B' | b'E', ..] => break,
            [b'\\', b'n' | b'r', ..] => at += 2,
            [first, ..] if is_base64(*first) => {
                let run = &text[at..skip(text, at, is_base64)];
                at += run.len();
                let last_on_line =
                    ends_line(text, at) || is_quote(text[at]) || text[at..].starts_with(b"...");
                let full = is_key_data(run, FULL_LINE);
                if full
                    || (end > header_end && last_on_line && is_key_data(run, 16))
                    || (adjacent && is_key_data(run, 4))
                {
                    end = at;
                }
                adjacent = full;
            }
            other => {
                adjacent &= matches!(other, [b' ' | b'\t' | b'\n' | b'\\', ..]);
                at += 1;
            }
        }
    }
    (end > header_end).then_some(end)
}

/// The start of the key data before an END line that has no BEGIN line, as `tail` prints it.
fn body_start(text: &[u8], footer: usize) -> Option<usize> {
    let (mut at, mut start) = (footer, footer);
    while at > 0 && start - at <= MAX_GAP && !text[..at].ends_with(b"-----") {
        let run = skip_back(text, at, is_base64);
        if is_key_data(&text[run..at], FULL_LINE) {
            start = run + usize::from(text[..run].ends_with(b"\\"));
        }
        at = run.min(at - 1);
    }
    (start < footer).then_some(start)
}
