//! What the tests of the readers without branches share.

use proptest::prelude::*;
use serde_json::Value;

use crate::findings::Debrief;
use crate::findings::verdict::{Status, Verdict};
use crate::testing::read;

pub(super) const FAILURE: &str = "FAIL a.test.js > adds";

pub(super) fn debrief(lines: &[Value]) -> Debrief {
    let text: String = lines.iter().map(|line| format!("{line}\n")).collect();
    Debrief::of(read(text).unwrap()).unwrap()
}

pub(super) fn status(debrief: &Debrief) -> Status {
    Verdict::of(vec![debrief]).unwrap().outcome.status
}

pub(super) fn kinds(debrief: &Debrief) -> Vec<&'static str> {
    debrief.findings.iter().map(|finding| finding.kind.name).collect()
}

pub(super) fn requests(debrief: &Debrief) -> Vec<String> {
    let requests = debrief.session.counted().filter(|(_, event)| event.is_request());
    requests.map(|(index, _)| debrief.session.content(index).unwrap().text).collect()
}

/// Each edit's path, with its added and removed lines.
pub(super) fn edits(debrief: &Debrief) -> Vec<(&str, u32, u32)> {
    debrief.facts.edits.iter().map(|edit| (&*edit.path, edit.added, edit.removed)).collect()
}

/// `first`, then any of `lines` in any order, some of them cut short.
pub(super) fn any_file(first: Value, lines: Vec<Value>) -> impl Strategy<Value = Vec<u8>> {
    let line = (prop::sample::select(lines), prop::option::weighted(0.1, 0..200usize));
    prop::collection::vec(line, 0..40).prop_map(move |lines| {
        let mut file = format!("{first}\n").into_bytes();
        for (line, cut) in lines {
            file.extend(line.to_string().bytes().take(cut.unwrap_or(usize::MAX)));
            file.push(b'\n');
        }
        file
    })
}

/// Every event can be read again, every call has at most one result, and each view can be made.
pub(super) fn assert_sound(file: Vec<u8>) {
    let debrief = Debrief::of(read(file).unwrap()).unwrap();
    let session = &debrief.session;
    let mut answered = Vec::new();
    for (index, event) in session.events.iter().enumerate() {
        session.content(index).unwrap();
        if let Some(call) = event.call_at() {
            assert!(call.event() < index && !answered.contains(&call));
            answered.push(call);
        }
    }
    assert!(crate::engine::analysis::transcript(session, 300).unwrap().estimated_tokens <= 300);
    crate::report::html::session::page(&Verdict::of(vec![&debrief]).unwrap(), &Default::default())
        .unwrap();
}
