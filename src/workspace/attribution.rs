//! Decides which differences between two snapshots are the agent's, and which it may not take out.

use std::time::{Duration, SystemTime};

use foldhash::HashSet;

use super::disk::is_surely_before;
use super::is_within;
use super::recorder::Calls;
use super::snapshot::{Difference, Entry};
use super::step::{Change, State, Unkept};

/// An edit changes only its own file, and a call changes nothing before it runs.
pub(super) fn is_of_calls(
    difference: &Difference,
    calls: &Calls,
    edited: &[String],
    begun_at: SystemTime,
) -> bool {
    if edited.iter().any(|path| is_within(path, &difference.path)) {
        return true;
    }
    let (Some(started_at), Some(after)) = (calls.started_at, &difference.after) else {
        return calls.may_change_any;
    };
    let started_at = SystemTime::UNIX_EPOCH + Duration::from_millis(started_at as u64);
    let changed = after.stamp.changed;
    // A file that moved with its folder keeps an even older time.
    let is_from_the_wait =
        is_surely_before(changed, started_at) && !is_surely_before(changed, begun_at);
    calls.may_change_any && !is_from_the_wait
}

/// A new path may hold the only copy of a file that no snapshot covers: if it is older than the
/// call, or if such a file went in the same call. It is marked, so that no revert deletes it.
pub(super) fn changes(
    differences: Vec<Difference>,
    begun_at: SystemTime,
    took_ignored_file: bool,
) -> Vec<Change> {
    let mut known_inodes = HashSet::default();
    let mut known_blobs = HashSet::default();
    for before in differences.iter().filter_map(|difference| difference.before.as_ref()) {
        if let State::File { blob, .. } | State::Link { blob } = &before.state {
            known_inodes.insert(before.stamp.inode);
            known_blobs.insert(blob.clone());
        }
    }
    let may_be_moved_in = |Entry { state, stamp, .. }: &Entry| {
        let (State::File { blob, .. } | State::Link { blob }) = state else { return false };
        let has_known_content = stamp.size > 0 && known_blobs.contains(blob);
        if has_known_content || known_inodes.contains(&stamp.inode) {
            return false;
        }
        took_ignored_file || is_surely_before(stamp.created, begun_at)
    };
    let mut changes = Vec::new();
    for Difference { path, before, after } in differences {
        let mut before = before.map(|entry| entry.state);
        if before.is_none() && after.as_ref().is_some_and(may_be_moved_in) {
            before = Some(State::Unkept { why: Unkept::MovedIn });
        }
        changes.push(Change { path, before, after: after.map(|entry| entry.state) });
    }
    changes
}
