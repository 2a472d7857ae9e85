//! Removes terminal escapes and secrets from text. Best effort: `rules` lists what is recognised.

mod anchors;
mod assignment;
mod cursor;
mod escapes;
mod login;
mod names;
mod private_key;
mod rules;
mod scan;
#[cfg(test)]
mod tests;
mod token;
mod value;

use std::{fmt, ops::Deref};

use serde::Serialize;

pub use escapes::strip_escapes;
pub use names::is_secret_name;

/// How every replacement starts. No rule takes a value that starts so, which makes `redact` idempotent.
const MARKER: &str = "[REDACTED:";

/// Text that has been through [`redact`].
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize)]
#[serde(transparent)]
pub struct Redacted(String);

impl Redacted {
    pub fn into_string(self) -> String {
        self.0
    }
}

impl Deref for Redacted {
    type Target = str;

    fn deref(&self) -> &str {
        &self.0
    }
}

impl fmt::Display for Redacted {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.fmt(formatter)
    }
}

/// Strips escapes, which could split a secret, then replaces each secret with `[REDACTED:<kind>]`. Idempotent.
pub fn redact(text: &str) -> Redacted {
    Redacted(scan::replace_secrets(strip_escapes(text)))
}
