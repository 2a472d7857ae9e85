//! Delimits untrusted text in a prompt, with a tag that the text cannot close.

use sha2::{Digest, Sha256};

/// The tag's number comes from the text, so the text cannot hold it, and always has the same length and cost.
pub fn fence(name: &str, text: &str) -> String {
    let number =
        Sha256::digest(text).iter().fold(0u64, |number, &byte| (number * 256 + u64::from(byte)) % 10u64.pow(10));
    let line_end = if text.ends_with('\n') { "" } else { "\n" };
    format!("<{name}-{number:010}>\n{text}{line_end}</{name}-{number:010}>\n")
}
