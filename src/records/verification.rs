//! The last verification of a session, as it is kept in the user's own folder.

use serde::{Deserialize, Serialize};

use super::Stored;
use crate::text::redact::redact;
use crate::text::sentence::{Phrase, Sentence, Style};

#[derive(Serialize, Deserialize)]
pub(crate) struct StoredVerification {
    pub schema_version: String,
    /// Of the files that the checks ran on.
    pub fingerprint: String,
    pub status: String,
    pub tested: bool,
    pub old: bool,
    pub summary: Vec<StoredPhrase>,
    pub passes: Vec<StoredPass>,
    /// Each with its kind.
    pub findings: Vec<(String, Vec<StoredPhrase>)>,
}

#[derive(Serialize, Deserialize)]
pub(crate) struct StoredPass {
    pub command: String,
    /// From the root of the work tree.
    pub folder: String,
    pub whole_tools: Vec<String>,
}

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub(crate) enum StoredPhrase {
    Text(String),
    Code(String),
    Quote(String),
}

pub(crate) const SCHEMA: &str = "debrief-verification-v1";

impl Stored for StoredVerification {
    const SCHEMA: &str = SCHEMA;
}

pub(crate) fn phrases_of(sentence: &Sentence) -> Vec<StoredPhrase> {
    let stored = |Phrase { style, text }: &Phrase| match style {
        Style::Text => StoredPhrase::Text(text.to_string()),
        Style::Code => StoredPhrase::Code(text.to_string()),
        Style::Quote => StoredPhrase::Quote(text.to_string()),
    };
    sentence.parts.iter().map(stored).collect()
}

pub(crate) fn sentence_of(phrases: &[StoredPhrase]) -> Sentence {
    let read = |phrase: &StoredPhrase| match phrase {
        StoredPhrase::Text(text) => Phrase { style: Style::Text, text: redact(text) },
        StoredPhrase::Code(text) => Phrase { style: Style::Code, text: redact(text) },
        StoredPhrase::Quote(text) => Phrase { style: Style::Quote, text: redact(text) },
    };
    Sentence { parts: phrases.iter().map(read).collect() }
}
