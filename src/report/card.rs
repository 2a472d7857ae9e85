//! What the `/debrief` card says. It is for people, so it has no refs.

use serde::Serialize;

use crate::findings::{Debrief, outline};
use crate::text::redact::Redacted;

const FINDINGS_PER_KIND: usize = 3;

/// All text is redacted and on one line.
#[derive(Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
#[serde(rename_all = "camelCase")]
pub(crate) struct DebriefCard {
    pub totals: Vec<Redacted>,
    pub groups: Vec<DebriefGroup>,
}

/// The findings of one kind.
#[derive(Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
#[serde(rename_all = "camelCase")]
pub(crate) struct DebriefGroup {
    pub title: Redacted,
    pub findings: Vec<Redacted>,
    /// How many are not listed.
    pub more: u32,
}

pub(crate) fn debrief(debrief: &Debrief) -> DebriefCard {
    let groups = outline::groups(&debrief.findings, FINDINGS_PER_KIND).map(|group| DebriefGroup {
        title: group.title,
        findings: group.shown.iter().map(|finding| finding.summary.plain()).collect(),
        more: group.more as u32,
    });
    DebriefCard { totals: outline::totals(debrief), groups: groups.collect() }
}
