//! Finds the rules' anchors in one pass, by a table of their first three bytes. Lookups do not wait
//! for one another as the steps of an automaton do, and there are too many short anchors for a
//! vectorised search.

use std::sync::LazyLock;

use super::rules::RULES;

pub(super) struct Anchor {
    /// An index into `RULES`.
    pub rule: usize,
    pub spelling: &'static [u8],
}

struct Table {
    /// Sorted by slot.
    anchors: Vec<Anchor>,
    /// For each slot, one more than the index of its first anchor, or zero.
    first: Box<[u8; SLOTS]>,
}

const SLOTS: usize = 1 << 15;

/// The low five bits of three bytes, which are the same in both cases of a letter.
fn slot(bytes: &[u8]) -> usize {
    (bytes[0] as usize & 31) << 10 | (bytes[1] as usize & 31) << 5 | bytes[2] as usize & 31
}

static TABLE: LazyLock<Table> = LazyLock::new(|| {
    let mut anchors: Vec<_> = (RULES.iter().enumerate())
        .flat_map(|(rule, entry)| {
            entry.anchors.iter().map(move |text| Anchor { rule, spelling: text.as_bytes() })
        })
        .collect();
    anchors.sort_by_key(|anchor| slot(anchor.spelling));
    let mut first = Box::new([0; SLOTS]);
    for (index, anchor) in anchors.iter().enumerate().rev() {
        first[slot(anchor.spelling)] =
            u8::try_from(index + 1).expect("there are fewer than 256 anchors");
    }
    Table { anchors, first }
});

/// Visits each anchor, in any case, in order of its offset.
pub(crate) fn for_each(text: &[u8], mut visit: impl FnMut(&Anchor, usize)) {
    let Table { anchors, first } = &*TABLE;
    let mut at = 0;
    while let Some(offset) = text[at..].windows(3).position(|bytes| first[slot(bytes)] != 0) {
        at += offset;
        let here = slot(&text[at..]);
        for anchor in anchors[usize::from(first[here]) - 1..]
            .iter()
            .take_while(|anchor| slot(anchor.spelling) == here)
        {
            if text
                .get(at..at + anchor.spelling.len())
                .is_some_and(|found| found.eq_ignore_ascii_case(anchor.spelling))
            {
                visit(anchor, at);
            }
        }
        at += 1;
    }
}
