//! Fits several texts into one budget: whole if possible, else as excerpts, else without the oldest.

use super::budget::{Budget, Want, share_newest};
use super::excerpt::excerpt;
use super::words::count;

/// A shorter excerpt says too little to be worth its room.
const LEAST_CHARACTERS: u64 = 512;

pub struct Item<'a> {
    pub heading: String,
    pub text: &'a str,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Fate {
    Whole,
    Excerpted,
    Omitted,
}

pub struct Packed {
    pub text: String,
    /// One for each item, in order.
    pub fates: Vec<Fate>,
}

/// `items` are oldest first.
pub fn pack(items: &[Item], budget: Budget) -> Packed {
    let frame = |item: &Item| budget.cost(&format!("{}\n\n\n", item.heading));
    let want = |item: &Item| Want {
        least: frame(item) + budget.cost(&excerpt(item.text, Budget::characters(LEAST_CHARACTERS))),
        most: frame(item) + budget.cost(item.text),
    };
    let wants: Vec<Want> = items.iter().map(want).collect();
    let note = |omitted: usize| format!("[{} left out]\n", count(omitted, "older item"));

    let mut grants = share_newest(&wants, budget.units);
    let mut packed = Packed { text: String::new(), fates: Vec::new() };
    if grants.contains(&None) {
        let widest = note(items.len().max(2));
        grants = share_newest(&wants, budget.after(&widest).units);
        if budget.fits(&widest) {
            packed.text = note(grants.iter().filter(|grant| grant.is_none()).count());
        }
    }
    for (item, grant) in items.iter().zip(grants) {
        packed.fates.push(grant.map_or(Fate::Omitted, |units| {
            let text = excerpt(item.text, budget.of(units).minus(frame(item)));
            packed.text.extend([&item.heading, "\n", &text, "\n\n"]);
            if text == item.text { Fate::Whole } else { Fate::Excerpted }
        }));
    }
    packed
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;
    use crate::testing::{any_budget, mixed_text, seeded};
    use crate::text::estimate::Estimator;

    fn items(texts: &[String]) -> Vec<Item<'_>> {
        texts.iter().enumerate().map(|(index, text)| Item { heading: format!("[{index}]"), text }).collect()
    }

    #[test]
    fn shortens_the_long_before_it_drops_the_oldest() {
        let texts = ["a".repeat(4000), "short".into(), "c".repeat(4000)];
        let fates = |tokens| pack(&items(&texts), Budget::tokens(Estimator::HalfBytes, tokens)).fates;
        assert_eq!(fates(5000), [Fate::Whole; 3]);
        assert_eq!(fates(600), [Fate::Excerpted, Fate::Whole, Fate::Excerpted]);
        assert_eq!(fates(400), [Fate::Omitted, Fate::Whole, Fate::Excerpted]);
        assert_eq!(fates(0), [Fate::Omitted; 3]);
    }

    proptest! {
        #![proptest_config(seeded(128))]

        #[test]
        fn stays_within_budget(texts in prop::collection::vec(mixed_text(500), 0..8), budget in any_budget(3000)) {
            let packed = pack(&items(&texts), budget);
            prop_assert!(budget.fits(&packed.text));
            prop_assert!(packed.fates.is_sorted_by_key(|fate| *fate != Fate::Omitted));
            for (text, fate) in texts.iter().zip(packed.fates) {
                prop_assert!(fate != Fate::Whole || packed.text.contains(text));
            }
        }
    }
}
