//! Finds the lessons that may say the same as another, without comparing it to them all.
//!
//! Two lessons that share most of their words must share one of their rarest, so only those are indexed.

use foldhash::HashMap;

use super::meaning::{Meaning, spare_words};

/// Keeps the work linear even where thousands of lessons have only common words. What it misses stays apart.
const MAX_CANDIDATES_PER_WORD: usize = 500;

pub struct Index {
    frequency: HashMap<u64, u32>,
    by_word: HashMap<u64, Vec<(Sketch, usize)>>,
}

/// A bit for each word. A bit that only one sketch has is a word that only its lesson has.
#[derive(Clone, Copy)]
struct Sketch {
    bits: u128,
    spare: u32,
}

impl Sketch {
    fn of(meaning: &Meaning) -> Self {
        let bits = meaning.words().fold(0, |bits, word| bits | 1 << (word % 128));
        Self { bits, spare: spare_words(meaning.words().len()) as u32 }
    }

    fn may_match(self, other: Self) -> bool {
        (self.bits & !other.bits).count_ones() <= self.spare && (other.bits & !self.bits).count_ones() <= other.spare
    }
}

impl Index {
    /// Empty. `sample` tells which words are rare.
    pub fn new<'a>(sample: impl IntoIterator<Item = &'a Meaning>) -> Self {
        let mut frequency = HashMap::default();
        sample.into_iter().flat_map(Meaning::words).for_each(|word| *frequency.entry(word).or_default() += 1);
        Self { frequency, by_word: HashMap::default() }
    }

    pub fn insert(&mut self, meaning: &Meaning, id: usize) {
        let sketch = Sketch::of(meaning);
        for word in self.rarest(meaning) {
            self.by_word.entry(word).or_default().push((sketch, id));
        }
    }

    /// In rising order.
    pub fn candidates(&self, meaning: &Meaning) -> Vec<usize> {
        let sketch = Sketch::of(meaning);
        let lists = self.rarest(meaning).into_iter().filter_map(|word| self.by_word.get(&word));
        let entries = lists.flat_map(|list| list.iter().take(MAX_CANDIDATES_PER_WORD));
        let mut ids: Vec<usize> = entries.filter(|(other, _)| sketch.may_match(*other)).map(|(_, id)| *id).collect();
        ids.sort_unstable();
        ids.dedup();
        ids
    }

    fn rarest(&self, meaning: &Meaning) -> Vec<u64> {
        let mut words: Vec<u64> = meaning.words().collect();
        words.sort_by_cached_key(|word| self.frequency.get(word).copied());
        words.truncate(spare_words(words.len()) + 1);
        words
    }
}
