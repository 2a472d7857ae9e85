//! What the tests of the kinds share.

pub(crate) use serde_json::json;

pub(crate) use crate::testing::Log;

pub(super) const BOOM: &str = "TypeError: total is not a function";

/// Each finding's kind and lines.
pub(crate) fn found(log: &Log) -> Vec<(&'static str, Vec<u32>)> {
    let debrief = log.debrief();
    let lines =
        |events: &[usize]| events.iter().map(|&at| debrief.session.events[at].line).collect();
    debrief.findings.iter().map(|finding| (finding.kind.name, lines(&finding.evidence))).collect()
}

pub(crate) fn kinds(log: &Log) -> Vec<&'static str> {
    found(log).into_iter().map(|(kind, _)| kind).collect()
}

pub(crate) fn summary(log: &Log) -> String {
    log.debrief().findings[0].summary.plain().into_string()
}

pub(crate) fn times(count: usize, step: impl Fn(Log, usize) -> Log) -> Log {
    (0..count).fold(Log::new(), step)
}
