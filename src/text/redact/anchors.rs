//! Finds the rules' anchors in one pass, by a table of their first three bytes. Lookups do not wait
//! for one another as the steps of an automaton do, and there are too many short anchors for a
//! vectorised search.

use std::sync::LazyLock;

use super::rules::RULES;

pub(super) struct Anchor {
    /// An index into `RULES`.
    pub rule: usize,
    pub spelling: &'static [u8],
    slot: usize,
}

struct Table {
    /// Sorted by slot.
    anchors: Vec<Anchor>,
    /// For each slot, one more than the index of its first anchor, or zero.
    first: Box<[u8; SLOTS]>,
}

const SLOTS: usize = 1 << 15;

/// How many offsets are tried between two tests of the text's end.
const CELL: usize = 8;

/// A hash of three bytes, which is the same in both cases of a letter.
fn slot(bytes: &[u8]) -> usize {
    slot_of_four([bytes[0], bytes[1], bytes[2], 0])
}

/// The fourth byte does not count, but lets one load fetch the others.
fn slot_of_four(bytes: [u8; 4]) -> usize {
    let folded = u32::from_le_bytes(bytes) & 0x00df_dfdf;
    (folded.wrapping_mul(0x9e37_79b1) >> (u32::BITS - SLOTS.ilog2())) as usize
}

static TABLE: LazyLock<Table> = LazyLock::new(|| {
    let mut anchors: Vec<_> = (RULES.iter().enumerate())
        .flat_map(|(rule, entry)| {
            let spellings = entry.anchors.iter().map(|text| text.as_bytes());
            spellings.map(move |spelling| Anchor { rule, spelling, slot: slot(spelling) })
        })
        .collect();
    anchors.sort_by_key(|anchor| anchor.slot);
    let mut first = Box::new([0; SLOTS]);
    for (index, anchor) in anchors.iter().enumerate().rev() {
        first[anchor.slot] = u8::try_from(index + 1).expect("there are fewer than 256 anchors");
    }
    Table { anchors, first }
});

/// Visits each anchor, in any case, in order of its offset.
pub(crate) fn for_each(text: &[u8], mut visit: impl FnMut(&Anchor, usize)) {
    let Table { anchors, first } = &*TABLE;
    let mut at = 0;
    while let Some(offset) = next_slot_in_use(first, &text[at..]) {
        at += offset;
        let here = slot(&text[at..]);
        let from_first = anchors[usize::from(first[here]) - 1..].iter();
        for anchor in from_first.take_while(|anchor| anchor.slot == here) {
            if starts_in_any_case(&text[at..], anchor.spelling) {
                visit(anchor, at);
            }
        }
        at += 1;
    }
}

/// The first three bytes nearly always match, so the last is tried before them.
fn starts_in_any_case(text: &[u8], start: &[u8]) -> bool {
    let last = start.len() - 1;
    text.get(last).is_some_and(|b| b | 0x20 == start[last] | 0x20)
        && text[..=last].eq_ignore_ascii_case(start)
}

fn next_slot_in_use(first: &[u8; SLOTS], text: &[u8]) -> Option<usize> {
    let mut start = 0;
    while let Some(cell) = text[start..].first_chunk::<{ CELL + 3 }>() {
        for at in 0..CELL {
            if first[slot_of_four(*cell[at..].first_chunk()?)] != 0 {
                return Some(start + at);
            }
        }
        start += CELL;
    }
    text[start..].windows(3).position(|bytes| first[slot(bytes)] != 0).map(|at| start + at)
}
