//! Delimits untrusted text in a prompt, with a tag that the text cannot close.

use sha2::{Digest, Sha256};

use super::redact::{Redacted, redacted};
use super::words::Padded;

const DIGITS: u32 = 10;

/// The tag's number comes from the text, so the text cannot hold it. Every tag costs the same.
pub(crate) fn fence(name: &'static str, text: &Redacted) -> Redacted {
    let mut number = 0;
    for byte in Sha256::digest(text.as_bytes()) {
        number = (number * 256 + u64::from(byte)) % 10u64.pow(DIGITS);
    }
    let tag = redacted!("{}-{}", name, Padded(number, DIGITS as usize));
    let line_end = if text.ends_with('\n') { "" } else { "\n" };
    redacted!("<{}>\n{}{}</{}>\n", tag, text, line_end, tag)
}
