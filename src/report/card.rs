//! What the `/debrief` card says. It is for people, so it has no refs.

use napi_derive::napi;

use crate::evidence::{Evidence, outline};

const FINDINGS_PER_KIND: usize = 3;

/// All text is redacted and on one line.
#[napi(object, object_from_js = false)]
pub struct Debrief {
    pub totals: Vec<String>,
    pub groups: Vec<DebriefGroup>,
}

/// The findings of one kind.
#[napi(object, object_from_js = false)]
pub struct DebriefGroup {
    pub title: String,
    pub findings: Vec<String>,
    /// How many are not listed.
    pub more: u32,
}

pub fn debrief(evidence: &Evidence) -> Debrief {
    let groups = outline::groups(&evidence.findings, FINDINGS_PER_KIND).map(|group| DebriefGroup {
        title: group.title,
        findings: group.shown.iter().map(|finding| finding.summary.clone()).collect(),
        more: group.more as u32,
    });
    Debrief { totals: outline::totals(evidence), groups: groups.collect() }
}
