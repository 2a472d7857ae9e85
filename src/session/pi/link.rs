//! Ties the events of a branch together: edits to their targets, results to their calls, compactions to their cut.

use std::collections::HashMap;

use super::index::{Link, Node};
use crate::session::{Action, CallAt, Kind, Presence, Span, Stop};

/// Returns, by event, the entry that holds its replacement.
pub fn link(branch: &mut [Node]) -> HashMap<usize, Span> {
    let positions = positions_of_targets(branch);
    let mut replacements = HashMap::new();
    let mut edits = HashMap::new();
    for (index, node) in branch.iter_mut().enumerate() {
        let position = |id| positions.get(&id).copied().flatten();
        let link = node.link;
        match (link, &mut node.event.kind) {
            (_, Kind::Compaction { first_kept }) => {
                let kept = match link {
                    Link::KeepsFrom(id) => position(id),
                    Link::KeepsFromIndex(kept) => Some(kept),
                    _ => None,
                };
                *first_kept = kept.unwrap_or(index).min(index);
            }
            // The latest edit of a target wins.
            (Link::Removes(id) | Link::Replaces(id), _) => edits.extend(position(id).map(|target| (target, index))),
            _ => {}
        }
    }
    for (target, edit) in edits {
        let (link, span) = (branch[edit].link, branch[edit].event.span);
        let event = &mut branch[target].event;
        event.presence = match (link, &event.kind) {
            _ if !event.is_evidence() || !event.is_message() => continue,
            (Link::Replaces(_), _) => {
                replacements.insert(target, span);
                Presence::Replaced
            }
            (_, Kind::Assistant { stop: Stop::Error | Stop::Length, .. }) => Presence::ErrorOnly,
            _ => Presence::Removed,
        };
    }
    mark_our_own(branch);
    pair_calls(branch);
    replacements
}

/// Few entries are ever pointed at, so only those are indexed.
fn positions_of_targets(branch: &[Node]) -> foldhash::HashMap<u64, Option<usize>> {
    let targets = branch.iter().filter_map(|node| match node.link {
        Link::KeepsFrom(id) | Link::Removes(id) | Link::Replaces(id) => Some((id, None)),
        _ => None,
    });
    let mut positions: foldhash::HashMap<_, _> = targets.collect();
    for (index, node) in branch.iter().enumerate() {
        if let Some(position) = node.id.and_then(|id| positions.get_mut(&id)) {
            position.get_or_insert(index);
        }
    }
    positions
}

/// A review's turn, and the aborts that end a run for a reset, say nothing about the task.
fn mark_our_own(branch: &mut [Node]) {
    let (mut reviewing, mut resetting) = (false, false);
    for Node { event, .. } in branch {
        let own = match event.kind {
            Kind::ReviewRequest => {
                reviewing = true;
                true
            }
            Kind::User | Kind::ReviewRecord => {
                reviewing = false;
                false
            }
            Kind::ResetRecord => {
                resetting = false;
                false
            }
            Kind::Assistant { stop, .. } => {
                resetting &= stop != Stop::Finished;
                reviewing || resetting
            }
            Kind::ToolResult { action, is_error, .. } => {
                resetting |= action == Action::Reset && !is_error;
                reviewing || (resetting && is_error)
            }
            _ => false,
        };
        if own && event.is_evidence() {
            event.presence = Presence::Own;
        }
    }
}

/// Some providers reuse a call's id, so a result answers the oldest open call with that id in the newest turn.
fn pair_calls(branch: &mut [Node]) {
    let mut open: foldhash::HashMap<u64, Vec<CallAt>> = foldhash::HashMap::default();
    for index in 0..branch.len() {
        let Node { event, link, .. } = &branch[index];
        if event.presence == Presence::Shown {
            for (position, call) in event.calls().iter().enumerate().rev() {
                open.entry(call.id).or_default().push(CallAt(index as u32, position as u32));
            }
        }
        let Link::Answers(id) = *link else { continue };
        let Some(mut waiting) = open.remove(&id) else { continue };
        let Some(at) = waiting.pop() else { continue };
        if !waiting.is_empty() {
            open.insert(id, waiting);
        }
        if let Kind::ToolResult { call, .. } = &mut branch[index].event.kind {
            *call = Some(at);
        }
        if let Kind::Assistant { calls, .. } = &mut branch[at.event()].event.kind {
            calls[at.position()].answered = true;
        }
    }
}
