//! The `/debrief` card.

use napi_derive::napi;

use crate::evidence::{Evidence, outline};

const FINDINGS_PER_KIND: usize = 3;

#[napi(object, object_from_js = false)]
pub struct Card {
    pub title: String,
    /// Redacted, unwrapped, and indented with spaces.
    pub lines: Vec<String>,
}

pub fn debrief(evidence: &Evidence) -> Card {
    let mut lines = outline::totals(evidence);
    lines.push(String::new());
    lines.extend(outline::findings(&evidence.findings, FINDINGS_PER_KIND));
    Card { title: "Debrief".to_owned(), lines }
}
