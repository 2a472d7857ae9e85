//! Quotes a path or an id for a command that the user may paste.

use super::redact::{Redacted, redacted};

pub(crate) fn shell_word(text: &Redacted) -> Redacted {
    let is_plain = |it: char| it.is_ascii_alphanumeric() || "/._-".contains(it);
    if !text.is_empty() && text.chars().all(is_plain) {
        return text.clone();
    }
    // cmd.exe knows only double quotes, inside which other shells still expand these.
    if cfg!(windows) && !text.contains(['"', '$', '`', '%']) {
        return redacted!("\"{}\"", text);
    }
    redacted!("'{}'", text.clone().replace("'", r"'\''"))
}
