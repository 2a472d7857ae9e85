//! An index of the context that the model can already see, which shows it no refs of its own.

use std::collections::BTreeMap;
use std::ops::Range;

use super::{Evidence, quote, quote_subject};
use crate::error::Result;
use crate::session::{Action, Kind};
use crate::text::budget::Budget;
use crate::text::excerpt::one_line;
use crate::text::words::count;

/// A line only has to let the model recognise its entry, so lines are shortened before any is left out.
const LINE_LENGTHS: [usize; 3] = [120, 80, 48];

/// One line for each user message and failure and for the last check, then for each edit: newest first while they fit.
pub fn index(evidence: &Evidence, events: Range<usize>, last_check: Option<usize>, budget: Budget) -> Result<String> {
    let Evidence { session, verdicts, .. } = evidence;
    let is_request = |index: usize| matches!(session.events[index].kind, Kind::User);
    let events = events.filter(|&index| session.events[index].is_evidence());
    let first_request = events.clone().find(|&index| is_request(index));
    let rank = |index: usize| match session.events[index].kind {
        _ if first_request == Some(index) => Some(0),
        _ if is_request(index) || verdicts.failure_at(index).is_some() || last_check == Some(index) => Some(1),
        Kind::ToolResult { action: Action::Change, is_error: false, .. } => Some(2),
        _ => None,
    };
    let mut wanted: Vec<(u8, usize)> = events.rev().filter_map(|index| Some((rank(index)?, index))).collect();
    wanted.sort_by_key(|(rank, _)| *rank);

    let note = |number: usize| format!("[{} left out of this index]\n", count(number, "line"));
    let mut lines = BTreeMap::new();
    for length in LINE_LENGTHS {
        let mut room = budget.after(&note(wanted.len().max(2)));
        lines.clear();
        for &(_, index) in &wanted {
            let line = format!("[#{}] {}\n", session.events[index].reference, describe(evidence, index, length)?);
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
    let left_out = wanted.len() - lines.len();
    let note = (left_out > 0 && !lines.is_empty()).then(|| note(left_out));
    Ok(note.into_iter().chain(lines.into_values()).collect())
}

fn describe(Evidence { session, verdicts, .. }: &Evidence, index: usize, length: usize) -> Result<String> {
    Ok(match (verdicts.failure_at(index), &session.events[index].kind) {
        (Some(failed), _) => {
            let subject = quote_subject(session, &failed.subject, length / 2);
            format!("{} FAILED: {subject} => {}", failed.tool, one_line(&failed.cause, length))
        }
        (_, Kind::User) => format!("user: {}", quote(&session.content(index)?.text, length)),
        (_, Kind::UserShell { .. }) => format!("user ran: {}", quote(&session.content(index)?.label, length)),
        _ => session.call_reader().of_result(index)?.map_or("a call".to_owned(), |call| {
            // A path is known by its end, so it gets more room than a request, which is known by its start.
            quote_subject(session, &format!("{} ok: {}", call.tool, call.subject), length.max(LINE_LENGTHS[1]))
        }),
    })
}
