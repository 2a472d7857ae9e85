//! What happened in a session, as typed values: failures, checks, edits and totals.

mod bearing;
mod clearing;
mod commits;
mod cosmetic;
mod edits;
mod failures;
mod files;
mod gather;
mod late_results;
mod line_counts;
mod recovery;
mod shell_edits;
mod snapshots;
mod standing;
mod timeline;
mod title;
mod topics;
mod totals;

use std::ops::Range;
use std::sync::Arc;

pub(crate) use clearing::OpenFailures;
pub(crate) use commits::commits;
pub(crate) use edits::{AppliedEdit, Edits};
pub(crate) use failures::{Failure, Judgement, judge};
pub(crate) use files::{is_code, is_source, is_test};
use gather::gather;
pub(crate) use line_counts::{changed_lines, without_common_lines};
pub(crate) use snapshots::OutsideUndo;
pub(crate) use standing::Standing;
pub(crate) use timeline::{ChangeKind, CodeChange, FileChange, Place, Run, Timeline};
pub(crate) use title::{gist, title};
#[cfg(test)]
pub(crate) use topics::Topics;
pub(crate) use totals::Totals;

use crate::checks::{Check, CheckClass};
use crate::error::Result;
use crate::session::Session;
use crate::shell::{Act, Signature};
use crate::text::group_by;

/// Each list is in the order of the branch.
#[derive(Debug, Default)]
pub(crate) struct Facts {
    /// Of the agent's calls.
    pub failures: Vec<Failure>,
    /// The agent's and the user's.
    pub checks: Vec<Arc<Check>>,
    /// The agent's shell commands that ran.
    pub commands: Vec<Command>,
    /// What those commands did.
    pub acts: Vec<Act>,
    /// What the user's own commands did.
    user_acts: Vec<Act>,
    pub edits: Vec<AppliedEdit>,
    /// Commands that plainly changed code, and do not say which files.
    unnamed_writes: Vec<shell_edits::UnnamedWrite>,
    /// Of this session alone.
    pub timeline: Timeline,
    /// Those of a child, from which the user came back.
    pub child_edits: Vec<AppliedEdit>,
    reverts: Vec<snapshots::Revert>,
    steps: Vec<snapshots::StepEvents>,
    /// By path: the net lines that the whole task added and removed, as its snapshots give them.
    pub net_lines: foldhash::HashMap<String, (u32, u32)>,
    /// The results that made a failed command good.
    pub shell_fixes: foldhash::HashSet<usize>,
    /// By event: whether it has a failure, a check or an act. Few do, so this saves most searches.
    is_notable: Vec<bool>,
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct Command {
    pub event: usize,
    pub signature: Signature,
}

impl Facts {
    pub(crate) fn of(session: &Session, edits: Edits, outside: &[OutsideUndo]) -> Result<Self> {
        let mut facts = gather(session, 0..session.events.len(), edits)?;
        shell_edits::add(session, &mut facts)?;
        snapshots::add(session, outside, &mut facts)?;
        edits::mark_throwaway_files(&mut facts.edits);
        bearing::mark_work_elsewhere(&mut facts);
        late_results::add(session, &mut facts)?;
        facts.mark_notable(session);
        facts.timeline = Timeline::of(&[(session, &facts)]);
        recovery::mark(session, &mut facts);
        Ok(facts)
    }

    /// All that a transcript needs: no edits, and nothing of what later became of a failure.
    pub(crate) fn of_calls(session: &Session, events: Range<usize>) -> Result<Self> {
        gather(session, events, Edits::LeftOut)
    }

    pub(crate) fn failure_at(&self, event: usize) -> Option<&Failure> {
        self.of_event(&self.failures, event, |failure| failure.event).first()
    }

    pub(crate) fn signature_at(&self, event: usize) -> Option<Signature> {
        let index = self.commands.binary_search_by_key(&event, |command| command.event).ok()?;
        Some(self.commands[index].signature)
    }

    /// The checks that this result holds.
    pub(crate) fn checks_at(&self, event: usize) -> &[Arc<Check>] {
        self.of_event(&self.checks, event, |check| check.event)
    }

    pub(crate) fn edits_in(&self, events: Range<usize>) -> &[AppliedEdit] {
        let position = |event| self.edits.partition_point(|edit| edit.event < event);
        &self.edits[position(events.start)..position(events.end)]
    }

    pub(crate) fn acts_at(&self, event: usize) -> &[Act] {
        self.of_event(&self.acts, event, |act| act.event)
    }

    /// The edits that were made while a check of one of these classes was failing, each with the
    /// newest such failure.
    pub(crate) fn edits_while_failing(
        &self,
        classes: &[CheckClass],
    ) -> Vec<(&Check, &AppliedEdit)> {
        let mut failing = OpenFailures::default();
        let mut runs = self.timeline.runs_on_the_work().peekable();
        let mut found = Vec::new();
        for edit in &self.edits {
            while let Some(run) = runs.next_if(|run| run.place.event < edit.event) {
                failing.add(run);
            }
            let has_class = |run: &&Run| classes.contains(&run.check.command.class);
            found.extend(failing.recent().find(has_class).map(|run| (&*run.check, edit)));
        }
        found
    }

    /// The newest check that is still failing, or else the newest of all.
    pub(crate) fn deciding_check(&self) -> Option<&Check> {
        let standing = self.timeline.standing();
        let failed = standing.failing.last().or(standing.stale.last());
        failed.map(|run| &*run.check).or(self.checks.last().map(Arc::as_ref))
    }

    /// The failures of each fingerprint, in order of first appearance.
    pub(crate) fn by_fingerprint(&self) -> Vec<Vec<&Failure>> {
        group_by(&self.failures, |failure| &failure.fingerprint)
    }

    fn mark_notable(&mut self, session: &Session) {
        self.is_notable = vec![false; session.events.len()];
        let failures = self.failures.iter().map(|failure| failure.event);
        let checks = self.checks.iter().map(|check| check.event);
        for event in failures.chain(checks).chain(self.acts.iter().map(|act| act.event)) {
            self.is_notable[event] = true;
        }
    }

    /// `items` are in the order of the branch.
    fn of_event<'a, T>(
        &self,
        items: &'a [T],
        event: usize,
        event_of: impl Fn(&T) -> usize,
    ) -> &'a [T] {
        if self.is_notable.get(event) != Some(&true) {
            return &[];
        }
        let from = &items[items.partition_point(|item| event_of(item) < event)..];
        &from[..from.iter().take_while(|item| event_of(item) == event).count()]
    }
}
