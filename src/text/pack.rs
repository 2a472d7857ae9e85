//! Fits several texts into one budget: whole if possible, else as excerpts, else without the
//! oldest.

use super::budget::{Budget, Want, share_newest};
use super::excerpt::excerpt;
use super::redact::{Redacted, redacted};
use super::words::count;

/// A shorter excerpt says too little to be worth its room.
const LEAST_CHARACTERS: u64 = 512;

/// What can be packed. Redacted text stays redacted, and the library packs any text as it is.
pub(crate) trait Packable: std::ops::Deref<Target = str> + Default {
    fn append(&mut self, text: &Self);
    fn append_own(&mut self, text: Redacted);
    fn cut(&self, budget: Budget) -> Self;
}

impl Packable for Redacted {
    fn append(&mut self, text: &Self) {
        self.push(text);
    }

    fn append_own(&mut self, text: Redacted) {
        self.push(text);
    }

    fn cut(&self, budget: Budget) -> Self {
        self.excerpt(budget)
    }
}

impl Packable for String {
    fn append(&mut self, text: &Self) {
        self.push_str(text);
    }

    fn append_own(&mut self, text: Redacted) {
        self.push_str(&text);
    }

    fn cut(&self, budget: Budget) -> Self {
        excerpt(self, budget).into_owned()
    }
}

pub(crate) struct Item<'a, Text> {
    pub heading: Text,
    pub text: &'a Text,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Fate {
    Whole,
    Excerpted,
    Omitted,
}

pub(crate) struct Packed<Text> {
    pub text: Text,
    /// One for each item, in order.
    pub fates: Vec<Fate>,
}

/// `items` are oldest first.
pub(crate) fn pack<Text: Packable>(items: &[Item<Text>], budget: Budget) -> Packed<Text> {
    let frame = |item: &Item<Text>| budget.cost(&format!("{}\n\n\n", &*item.heading));
    let want = |item: &Item<Text>| Want {
        least: frame(item) + budget.cost(&excerpt(item.text, Budget::characters(LEAST_CHARACTERS))),
        most: frame(item) + budget.cost(item.text),
    };
    let wants: Vec<Want> = items.iter().map(want).collect();
    let note = |omitted: usize| redacted!("[{} left out]\n", count(omitted, "older item"));

    let mut grants = share_newest(&wants, budget.units);
    let mut packed = Packed { text: Text::default(), fates: Vec::new() };
    if grants.contains(&None) {
        let widest = note(items.len().max(2));
        grants = share_newest(&wants, budget.after(&widest).units);
        if budget.fits(&widest) {
            packed.text.append_own(note(grants.iter().filter(|grant| grant.is_none()).count()));
        }
    }
    for (item, grant) in items.iter().zip(grants) {
        let Some(units) = grant else {
            packed.fates.push(Fate::Omitted);
            continue;
        };
        let text = item.text.cut(budget.of(units).minus(frame(item)));
        packed.text.append(&item.heading);
        packed.text.append_own(Redacted::of("\n"));
        packed.text.append(&text);
        packed.text.append_own(Redacted::of("\n\n"));
        packed.fates.push(if *text == **item.text { Fate::Whole } else { Fate::Excerpted });
    }
    packed
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;
    use crate::testing::{any_budget, mixed_text, seeded};
    use crate::text::estimate::Estimator;

    fn items(texts: &[String]) -> Vec<Item<'_, String>> {
        texts
            .iter()
            .enumerate()
            .map(|(index, text)| Item { heading: format!("[{index}]"), text })
            .collect()
    }

    #[test]
    fn shortens_the_long_before_it_drops_the_oldest() {
        let texts = ["a".repeat(4000), "short".into(), "c".repeat(4000)];
        let fates =
            |tokens| pack(&items(&texts), Budget::tokens(Estimator::HalfBytes, tokens)).fates;
        assert_eq!(fates(5000), [Fate::Whole; 3]);
        assert_eq!(fates(600), [Fate::Excerpted, Fate::Whole, Fate::Excerpted]);
        assert_eq!(fates(400), [Fate::Omitted, Fate::Whole, Fate::Excerpted]);
        assert_eq!(fates(0), [Fate::Omitted; 3]);
    }

    proptest! {
        #![proptest_config(seeded(128))]

        #[test]
        fn stays_within_budget(
            texts in prop::collection::vec(mixed_text(500), 0..8), budget in any_budget(3000),
        ) {
            let packed = pack(&items(&texts), budget);
            prop_assert!(budget.fits(&packed.text));
            prop_assert!(packed.fates.is_sorted_by_key(|fate| *fate != Fate::Omitted));
            for (text, fate) in texts.iter().zip(packed.fates) {
                prop_assert!(fate != Fate::Whole || packed.text.contains(text));
            }
        }
    }
}
