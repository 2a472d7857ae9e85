//! The outcome of each request: how things stood when the user next spoke.

use std::ops::Range;

use indexmap::IndexSet;

use super::ending::last_word;
use super::outcome::status_of;
use super::status::Status;
use crate::facts::Place;
use crate::findings::Debrief;

pub(crate) struct RequestOutcome<'a> {
    /// From the request up to the next one.
    pub events: Range<usize>,
    pub status: Status,
    pub calls: usize,
    pub failures: usize,
    /// Not yet redacted.
    pub edited: IndexSet<&'a str>,
}

pub(crate) fn request_outcomes(debrief: &Debrief) -> Vec<RequestOutcome<'_>> {
    let Debrief { session, facts, .. } = debrief;
    let requests = session.counted().filter(|(_, event)| event.is_request());
    let starts: Vec<usize> = requests.map(|(index, _)| index).collect();
    let ends = starts.iter().skip(1).copied().chain([session.events.len()]);
    let mut outcomes = Vec::new();
    for (&start, end) in starts.iter().zip(ends) {
        let events = start..end;
        let checks = within(&facts.checks, &events, |check| check.event);
        let edits = within(&facts.edits, &events, |edit| edit.event);
        let since = Place { attempt: 0, event: start };
        let mut standing = facts.timeline.standing_between(since, Place { attempt: 0, event: end });
        // What earlier requests left counts against this one only if the work went on.
        if standing.changes.first().is_none_or(|change| change.place < since) {
            standing.changes.clear();
            standing.has_cosmetic_edits = false;
            standing.failing.retain(|_| !checks.is_empty());
        }
        let is_cut_off = last_word(session, events.clone()).is_some_and(|(_, why)| why.is_some());
        let status = status_of(&standing, is_cut_off);
        let results = session.events[events.clone()].iter().filter(|event| event.counts());
        outcomes.push(RequestOutcome {
            status,
            calls: results.filter(|event| event.result().is_some()).count(),
            failures: within(&facts.failures, &events, |failure| failure.event).len(),
            edited: edits.iter().map(|edit| &*edit.path).collect(),
            events,
        });
    }
    outcomes
}

/// `facts` are in the order of their events.
fn within<'a, T>(facts: &'a [T], events: &Range<usize>, event_of: fn(&T) -> usize) -> &'a [T] {
    let before = |limit: usize| facts.partition_point(|fact| event_of(fact) < limit);
    &facts[before(events.start)..before(events.end)]
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::testing::Log;

    #[test]
    fn each_request_ends_as_things_then_stood() {
        let edit = |log: Log, request| log.user(request).edit("a.ts", "1", "2");
        let log = edit(Log::new(), "untested").agent("Done.");
        let log = edit(log, "broken").failing("npm test", "TypeError: no rate").agent("Done.");
        let log = log.user("a question").agent("An answer.");
        let log = edit(log, "only linted").bash("npm run lint", "").agent("Done.");
        let log = edit(log, "mended").bash("npm test", "3 passed").agent("Done.");
        let log = edit(log, "reverted").bash("npm test", "3 passed").agent("Done.");
        let log = log.changes(serde_json::json!({"by": "kept-revert", "paths": ["a.ts"]}));
        let debrief = edit(log, "given up").stopped("aborted", "").debrief();
        let statuses: Vec<_> =
            request_outcomes(&debrief).iter().map(|outcome| outcome.status.name()).collect();
        assert_eq!(
            statuses,
            ["unchecked", "failing", "unchanged", "unchecked", "passing", "unchanged", "stopped"]
        );
    }
}
