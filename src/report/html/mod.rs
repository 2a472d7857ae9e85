//! The HTML pages: one file each, which loads nothing. Templates escape every value; only `markdown` and our own
//! style and script bypass that.

mod chart;
mod course;
mod findings;
mod markdown;
pub mod scan;
pub mod session;
#[cfg(test)]
mod tests;
mod timeline;
mod transcript;

use askama::Template;
use base64::prelude::{BASE64_STANDARD, Engine};
use jiff::Timestamp;
use sha2::{Digest, Sha256};

use crate::error::{Error, Result};
use crate::text::excerpt::one_line;
use crate::text::redact::redact;

const NAME_LENGTH: usize = 100;
const STYLE: &str = concat!(
    include_str!("styles/frame.css"),
    include_str!("styles/chart.css"),
    include_str!("styles/findings.css"),
    include_str!("styles/report.css"),
    include_str!("styles/transcript.css"),
    include_str!("styles/scan.css")
);
const SCRIPT: &str = include_str!("page.js");

/// One figure of the summary at the top.
struct Figure {
    label: &'static str,
    value: String,
    detail: String,
    is_alarming: bool,
}

impl Figure {
    fn new(label: &'static str, value: String, detail: String) -> Self {
        // A zero needs no breakdown.
        let detail = if value == "0" { String::new() } else { detail };
        Self { label, value, detail, is_alarming: false }
    }
}

/// Lets our own style and script run, and nothing else run or load, should escaping ever fail.
fn policy() -> String {
    let [style, script] = [STYLE, SCRIPT].map(|asset| BASE64_STANDARD.encode(Sha256::digest(asset)));
    format!(
        "default-src 'none'; style-src 'sha256-{style}'; script-src 'sha256-{script}'; base-uri 'none'; form-action 'none'"
    )
}

fn render(page: &impl Template) -> Result<String> {
    page.render().map_err(|error| Error::Internal(error.to_string()))
}

/// "3 Mar 2026, 14:05 UTC".
fn moment(time: Timestamp) -> String {
    time.strftime("%-d %b %Y, %H:%M UTC").to_string()
}

/// A page is made to be shared, so it names files and folders without the path to them.
fn name(path: &str) -> String {
    let path = redact(path);
    one_line(path.rsplit(['/', '\\']).find(|part| !part.is_empty()).unwrap_or(&path), NAME_LENGTH)
}
