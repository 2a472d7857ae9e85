//! An index of the context that the model can already see, which shows it no refs of its own.

use std::collections::BTreeMap;
use std::ops::Range;

use super::{Evidence, quote};
use crate::error::Result;
use crate::session::{Action, Kind};
use crate::text::budget::Budget;
use crate::text::excerpt::one_line;
use crate::text::words::count;

const LINE_LENGTH: usize = 120;
const COMMAND_LENGTH: usize = 60;

/// One line for each user message and failure, then for each edit, and for the last check: newest first while they fit.
pub fn index(evidence: &Evidence, events: Range<usize>, last_check: Option<usize>, budget: Budget) -> Result<String> {
    let Evidence { session, verdicts, .. } = evidence;
    let rank = |index: usize| match session.events[index].kind {
        _ if !session.events[index].is_evidence() => None,
        Kind::User => Some(0),
        _ if verdicts.failure_at(index).is_some() || last_check == Some(index) => Some(0),
        Kind::ToolResult { action: Action::Change, is_error: false, .. } => Some(1),
        _ => None,
    };
    let mut wanted: Vec<(u8, usize)> = events.rev().filter_map(|index| Some((rank(index)?, index))).collect();
    wanted.sort_by_key(|(rank, _)| *rank);

    let note = |number: usize| format!("[{} left out of this index]\n", count(number, "line"));
    let mut room = budget.after(&note(wanted.len().max(2)));
    let mut lines = BTreeMap::new();
    let mut calls = session.call_reader();
    for &(_, index) in &wanted {
        let text = match (verdicts.failure_at(index), &session.events[index].kind) {
            (Some(failed), _) => {
                format!(
                    "{} FAILED: {} => {}",
                    failed.tool,
                    one_line(&failed.subject, COMMAND_LENGTH),
                    one_line(&failed.cause, LINE_LENGTH)
                )
            }
            (_, Kind::User) => format!("user: {}", quote(&session.content(index)?.text, LINE_LENGTH)),
            (_, Kind::UserShell { .. }) => format!("user ran: {}", quote(&session.content(index)?.label, LINE_LENGTH)),
            _ => calls
                .of_result(index)?
                .map_or("a call".to_owned(), |call| quote(&format!("{} ok: {}", call.tool, call.subject), LINE_LENGTH)),
        };
        let line = format!("[#{}] {text}\n", session.events[index].reference);
        if !room.fits(&line) {
            break;
        }
        room = room.after(&line);
        lines.insert(index, line);
    }
    let left_out = wanted.len() - lines.len();
    let note = (left_out > 0 && !lines.is_empty()).then(|| note(left_out));
    Ok(note.into_iter().chain(lines.into_values()).collect())
}
