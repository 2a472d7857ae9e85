//! An index of the context that the model can already see, which shows it no refs of its own.

use std::collections::BTreeMap;
use std::ops::Range;

use crate::error::Result;
use crate::findings::Debrief;
use crate::session::{Action, Ended, EventKind};
use crate::text::budget::Budget;
use crate::text::redact::{Redacted, quote, redacted};
use crate::text::words::count;

/// A line only has to let the model recognise its entry, so lines are shortened before any is left
/// out.
const LINE_LENGTHS: [usize; 3] = [120, 80, 48];

/// A line for each request and failure, the deciding check, and each edit, while they fit.
pub(crate) fn index(debrief: &Debrief, events: Range<usize>, budget: Budget) -> Result<Redacted> {
    let wanted = by_priority(debrief, events);
    let note = |number: usize| redacted!("[{} left out of this index]\n", count(number, "line"));
    let mut lines = BTreeMap::new();
    for length in LINE_LENGTHS {
        let mut room = budget.after(&note(wanted.len().max(2)));
        lines.clear();
        for &index in &wanted {
            let reference = &debrief.session.events[index].reference;
            let line = redacted!("[#{}] {}\n", reference, describe(debrief, index, length)?);
            if !room.fits(&line) {
                break;
            }
            room = room.after(&line);
            lines.insert(index, line);
        }
        if lines.len() == wanted.len() {
            break;
        }
    }
    let mut text = Redacted::default();
    if !lines.is_empty() && lines.len() < wanted.len() {
        text.push(note(wanted.len() - lines.len()));
    }
    text.push(Redacted::join(lines.into_values(), ""));
    Ok(text)
}

/// The first request, then the newest of the rest, with the edits last.
fn by_priority(debrief: &Debrief, events: Range<usize>) -> Vec<usize> {
    let Debrief { session, facts, .. } = debrief;
    let check = facts.deciding_check().map(|check| check.event);
    let mut first_request = None;
    let mut essentials = Vec::new();
    let mut edits = Vec::new();
    for index in events.filter(|&index| session.events[index].counts()) {
        let event = &session.events[index];
        if event.is_request() && first_request.is_none() {
            first_request = Some(index);
        } else if event.is_request() || facts.failure_at(index).is_some() || check == Some(index) {
            essentials.push(index);
        } else if event
            .result()
            .is_some_and(|it| it.action == Action::Edit && it.ended == Ended::Ok)
        {
            edits.push(index);
        }
    }
    let rest = essentials.into_iter().rev().chain(edits.into_iter().rev());
    first_request.into_iter().chain(rest).collect()
}

fn describe(debrief: &Debrief, index: usize, length: usize) -> Result<Redacted> {
    let Debrief { session, facts, .. } = debrief;
    if let Some(failure) = facts.failure_at(index) {
        let subject = session.quote_subject(&failure.subject, length / 2);
        let cause = failure.cause.one_line(length);
        return Ok(redacted!("{} FAILED: {} => {}", failure.tool, subject, cause));
    }
    Ok(match session.events[index].kind {
        EventKind::Request => redacted!("user: {}", quote(&session.content(index)?.text, length)),
        EventKind::UserCommand(_) => {
            redacted!("user ran: {}", quote(&session.content(index)?.label, length))
        }
        _ => {
            // A path is known by its end, so it gets more room than a request.
            let call = session.call_text(index)?;
            let line = format!("{} ok: {}", call.tool, call.subject);
            session.quote_subject(&line, length.max(LINE_LENGTHS[1]))
        }
    })
}
