//! What the tests of the kinds share.

pub(crate) use serde_json::json;

pub(crate) use super::Severity::{self, High, Low, Medium};
pub(crate) use crate::testing::Log;

pub(super) const BOOM: &str = "TypeError: total is not a function";

/// Each finding's kind and lines. Most tests end on their failure, which need not be said each
/// time.
pub(crate) fn found(log: &Log) -> Vec<(&'static str, Vec<u32>)> {
    let debrief = log.debrief();
    let lines =
        |events: &[usize]| events.iter().map(|&at| debrief.session.events[at].line).collect();
    debrief
        .findings
        .iter()
        .filter(|finding| finding.kind.name != "unresolved-failure")
        .map(|finding| (finding.kind.name, lines(&finding.evidence)))
        .collect()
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

pub(super) fn ranked(log: &Log) -> Vec<(&'static str, Severity)> {
    log.debrief().findings.iter().map(|finding| (finding.kind.name, finding.severity)).collect()
}

/// The severity of the first finding of one kind.
pub(super) fn severity(kind: &str, log: &Log) -> Option<Severity> {
    ranked(log).into_iter().find(|(name, _)| *name == kind).map(|(_, severity)| severity)
}

/// A session in which a test has just failed.
pub(super) fn red(request: &str) -> Log {
    Log::new()
        .user(request)
        .edit("src/a.ts", "a", "b")
        .failing("npm test", " FAIL  a.test.ts > adds")
}
