//! Keeps the account of a transcript: what is shown, what each gap's marker costs, and what room is
//! left.

use std::collections::BTreeMap;
use std::ops::Range;

use super::Transcript;
use super::draft::Draft;
use super::slots::{Role, Slot};
use crate::error::Result;
use crate::text::budget::{Budget, Want, share};
use crate::text::redact::{Redacted, redacted};
use crate::text::words::count;

/// A smaller event may still fit after a larger one did not, but reading on to find out has a cost.
const MISSES_PER_PASS: usize = 16;
const GAP_NOUNS: [&str; 4] = ["user message", "failure", "message", "call"];

/// How much of a body a pass shows at least, if it shows the event at all, and at most.
#[derive(Clone, Copy)]
pub(super) struct Pass {
    pub least: u64,
    pub most: u64,
}

#[derive(Default)]
struct Shown {
    text: Redacted,
    cost: u64,
    is_whole: bool,
}

pub(super) struct Layout<'a> {
    slots: &'a [Slot],
    /// For each slot, how many of each gap noun come before it.
    counts_before: Vec<[u32; 4]>,
    shown: BTreeMap<usize, Shown>,
    budget: Budget,
    /// The shown events, and the markers of the gaps between them.
    spent: u64,
}

impl<'a> Layout<'a> {
    pub(crate) fn new(slots: &'a [Slot], budget: Budget) -> Self {
        let mut counts = [0; 4];
        let mut counts_before = vec![counts];
        for slot in slots {
            let noun = match slot.role {
                Role::User => 0,
                Role::NewFailure { .. } | Role::RepeatedFailure { .. } => 1,
                Role::Agent | Role::TurningPoint => 2,
                Role::Success(_) => 3,
            };
            counts[noun] += slot.times;
            counts_before.push(counts);
        }
        let mut layout = Self { slots, counts_before, shown: BTreeMap::new(), budget, spent: 0 };
        layout.spent = layout.gap_cost(0..slots.len());
        layout
    }

    /// Admits the slots in `order` while each can have its least, then shares the remaining room
    /// among them.
    pub(super) fn spend(
        &mut self,
        order: &[usize],
        pass: Pass,
        draft: impl Fn(&Slot) -> Result<Draft>,
    ) -> Result<()> {
        let mut admitted = Vec::new();
        let mut wants = Vec::new();
        let mut misses = 0;
        for &index in order {
            let before = self.shown.get(&index).map(|shown| (shown.cost, shown.is_whole));
            if before.is_some_and(|(_, is_whole)| is_whole) {
                continue;
            }
            let draft = draft(&self.slots[index])?;
            let (frame, whole) = (self.frame_cost(&draft), self.budget.cost(&draft.whole()));
            let paid = before.map_or(0, |(cost, _)| cost);
            let least = frame.saturating_add(pass.least).min(whole).max(paid);
            let (gaps_before, gaps_after) =
                if before.is_some() { (0, 0) } else { self.gap_costs_around(index) };
            let spent = self.spent + least + gaps_after - paid - gaps_before;
            if spent > self.budget.units {
                misses += 1;
                if misses == MISSES_PER_PASS {
                    break;
                }
                continue;
            }
            self.spent = spent;
            self.shown.entry(index).or_default().cost = least;
            wants.push(Want { least, most: frame.saturating_add(pass.most).min(whole).max(least) });
            admitted.push((index, draft, whole));
        }

        let reserved: u64 = wants.iter().map(|want| want.least).sum();
        let grants = share(&wants, self.budget.units.saturating_sub(self.spent - reserved));
        self.spent -= reserved;
        for ((index, draft, whole), grant) in admitted.into_iter().zip(grants) {
            let fits = whole <= grant;
            let room = self.budget.of(grant).minus(self.frame_cost(&draft));
            let text = if fits { draft.whole() } else { draft.with(&draft.body.excerpt(room)) };
            let cost = self.budget.cost(&text);
            self.spent += cost;
            self.shown.insert(index, Shown { text, cost, is_whole: fits && draft.is_complete });
        }
        Ok(())
    }

    pub(crate) fn finish(self) -> Transcript {
        let mut text = Redacted::default();
        let mut next = 0;
        for (&index, shown) in &self.shown {
            text.push(self.gap(next..index));
            text.push(&shown.text);
            next = index + 1;
        }
        text.push(self.gap(next..self.slots.len()));
        // Only a budget too small for a single marker is ever overspent.
        if self.spent > self.budget.units {
            text = Redacted::default();
        }
        let truncated =
            self.shown.values().filter(|shown| shown.is_whole).count() < self.slots.len();
        Transcript { text, truncated, shown: self.shown.len() }
    }

    /// All but the body. A body's first byte can cost more after the head's space than it does
    /// alone.
    fn frame_cost(&self, draft: &Draft) -> u64 {
        let step = |before, byte| self.budget.ruler.step(before, byte);
        let joint = draft
            .body
            .bytes()
            .next()
            .map_or(0, |first| step(b' ', first).saturating_sub(step(b'\n', first)));
        self.budget.cost(&draft.head) + joint + self.budget.cost("\n")
    }

    /// The cost of the gap that holds this slot, and of the two that showing it would leave.
    fn gap_costs_around(&self, index: usize) -> (u64, u64) {
        let start = self.shown.range(..index).next_back().map_or(0, |(before, _)| before + 1);
        let end = self.shown.range(index..).next().map_or(self.slots.len(), |(after, _)| *after);
        (self.gap_cost(start..end), self.gap_cost(start..index) + self.gap_cost(index + 1..end))
    }

    fn gap_cost(&self, slots: Range<usize>) -> u64 {
        self.budget.cost(&self.gap(slots))
    }

    fn gap(&self, slots: Range<usize>) -> Redacted {
        let mut parts = Vec::new();
        for (index, noun) in GAP_NOUNS.into_iter().enumerate() {
            let number =
                self.counts_before[slots.end][index] - self.counts_before[slots.start][index];
            if number > 0 {
                parts.push(count(number as usize, noun));
            }
        }
        if parts.is_empty() {
            return Redacted::default();
        }
        redacted!("[left out: {}]\n", Redacted::join(parts, ", "))
    }
}
