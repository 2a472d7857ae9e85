//! The page that Pi's `/export` and `/share` make. It holds the whole session, as JSON in base64.

use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use memchr::{memchr, memmem};
use serde::Deserialize;
use serde_json::value::RawValue;

const DATA_TAG: &str = r#"<script id="session-data" type="application/json">"#;

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub(crate) struct Export {
    pub header: Box<RawValue>,
    pub entries: Vec<Box<RawValue>>,
    /// The end of the branch that the page shows.
    pub leaf_id: Option<String>,
}

impl Export {
    pub(crate) fn of(page: &[u8]) -> Option<Self> {
        let data = &page[memmem::find(page, DATA_TAG.as_bytes())? + DATA_TAG.len()..];
        let json = STANDARD.decode(data[..memchr(b'<', data)?].trim_ascii()).ok()?;
        serde_json::from_slice(&json).ok()
    }
}
