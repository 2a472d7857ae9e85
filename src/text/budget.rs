//! An amount of room for text, and the fair way to share it.

use super::estimate::{Estimator, Ruler, UNIT};
use crate::error::Result;

#[derive(Clone, Copy, Debug)]
pub(crate) struct Budget {
    pub ruler: Ruler,
    pub units: u64,
}

impl Budget {
    pub(crate) fn tokens(estimator: Estimator, count: u64) -> Self {
        Self { ruler: Ruler::Tokens(estimator), units: count.saturating_mul(UNIT) }
    }

    pub(crate) fn characters(count: u64) -> Self {
        Self { ruler: Ruler::Characters, units: count.saturating_mul(UNIT) }
    }

    pub(crate) fn cost(self, text: &str) -> u64 {
        self.ruler.cost(text)
    }

    pub(crate) fn fits(self, text: &str) -> bool {
        self.cost(text) <= self.units
    }

    pub(crate) fn of(self, units: u64) -> Self {
        Self { units, ..self }
    }

    pub(crate) fn minus(self, units: u64) -> Self {
        self.of(self.units.saturating_sub(units))
    }

    /// What is left once `text` is paid for.
    pub(crate) fn after(self, text: &str) -> Self {
        self.minus(self.cost(text))
    }

    /// About as much room as this many tokens of English take, whatever the ruler.
    pub(crate) fn prose(self, tokens: u64) -> u64 {
        let scale = match self.ruler {
            Ruler::Tokens(Estimator::ByteClass) => 2,
            Ruler::Tokens(Estimator::HalfBytes) => 3,
            Ruler::Characters => 6,
        };
        tokens.saturating_mul(UNIT / 2 * scale)
    }
}

/// The least that is worth having, and the most that can be used.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Want {
    pub least: u64,
    pub most: u64,
}

/// Gives each its least, then raises one common ceiling as far as `units` allow: short texts stay
/// whole.
pub(crate) fn share(wants: &[Want], units: u64) -> Vec<u64> {
    let grants =
        |ceiling: u64| wants.iter().map(move |want| ceiling.max(want.least).min(want.most));
    let (mut low, mut high) = (0, wants.iter().map(|want| want.most).max().unwrap_or(0));
    while low < high {
        let middle = low + (high - low).div_ceil(2);
        if grants(middle).fold(0, u64::saturating_add) <= units {
            low = middle;
        } else {
            high = middle - 1;
        }
    }
    grants(low).collect()
}

/// Like `share`, for wants in order of age: the oldest get `None` until the rest can have their
/// least.
pub(crate) fn share_newest(wants: &[Want], units: u64) -> Vec<Option<u64>> {
    let mut needed = 0;
    let affordable = wants.iter().rev().take_while(|want| {
        needed += want.least.min(want.most);
        needed <= units
    });
    let first = wants.len() - affordable.count();
    std::iter::repeat_n(None, first)
        .chain(share(&wants[first..], units).into_iter().map(Some))
        .collect()
}

/// Writes within a budget of tokens and a cap on characters, shrinking the budget while the cap is
/// passed.
pub(crate) fn within_both<T>(
    mut budget: Budget,
    characters: u64,
    write: impl Fn(Budget) -> Result<T>,
    text: impl Fn(&T) -> &str,
) -> Result<T> {
    loop {
        let written = write(budget)?;
        let length = text(&written).chars().count() as u64;
        if length <= characters || budget.units == 0 {
            return Ok(written);
        }
        let used = budget.cost(text(&written)).min(budget.units);
        budget = budget.of(used * characters / length).minus(used / 200 + UNIT);
    }
}
