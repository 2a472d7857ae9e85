//! Finds a few hundred short strings in a line, in one pass.
//!
//! An automaton for them takes a megabyte, and milliseconds to build. Here the needles are dealt
//! into 64 buckets, one for each bit of a number. A small table says which buckets allow a byte as
//! a needle's first, second and so on. Needles are compared only where a bucket allows all of them.

const BUCKETS: usize = u64::BITS as usize;
/// How many bytes of a needle the table knows.
const HEAD: usize = 4;

pub(super) struct Needles<T> {
    /// By byte, then by place in the head.
    allowed: [[u64; HEAD]; 256],
    buckets: [Vec<(&'static [u8], T)>; BUCKETS],
}

impl<T: Copy> Needles<T> {
    /// Each needle comes with the value that stands for it. None may be empty.
    pub(super) fn new(mut needles: Vec<(&'static str, T)>) -> Self {
        // Needles that start alike share a bucket, so that it allows little else.
        needles.sort_by_key(|(needle, _)| (needle.len().min(HEAD), *needle));
        let mut table = Self { allowed: [[0; HEAD]; 256], buckets: [const { Vec::new() }; _] };
        for (index, &(needle, value)) in needles.iter().enumerate() {
            let bucket = index * BUCKETS / needles.len();
            table.buckets[bucket].push((needle.as_bytes(), value));
            for place in 0..HEAD {
                let bytes = needle.as_bytes().get(place).map_or(0..=255, |&byte| byte..=byte);
                for byte in bytes {
                    table.allowed[usize::from(byte)][place] |= 1 << bucket;
                }
            }
        }
        table
    }

    /// Each occurrence with its offset, in order of offset. They may overlap.
    pub(super) fn find_all(&self, line: &[u8]) -> Vec<(T, usize)> {
        let mut found = Vec::new();
        // The buckets that allow the last byte, the last two and the last three as a head's start.
        let (mut one, mut two, mut three) = (0, 0, 0);
        let mut step = |end: usize, byte: u8| {
            let [first, second, third, fourth] = self.allowed[usize::from(byte)];
            if three & fourth != 0 {
                self.compare(three & fourth, line, end + 1 - HEAD, &mut found);
            }
            (one, two, three) = (first, one & second, two & third);
        };
        for (end, &byte) in line.iter().enumerate() {
            step(end, byte);
        }
        // A short needle may stand at the very end.
        for end in line.len()..line.len() + HEAD - 1 {
            step(end, 0);
        }
        found
    }

    #[inline(never)]
    fn compare(&self, mut buckets: u64, line: &[u8], at: usize, found: &mut Vec<(T, usize)>) {
        let rest = &line[at..];
        while buckets != 0 {
            for &(needle, value) in &self.buckets[buckets.trailing_zeros() as usize] {
                if rest.get(needle.len() - 1) == needle.last() && rest.starts_with(needle) {
                    found.push((value, at));
                }
            }
            buckets &= buckets - 1;
        }
    }
}

#[cfg(test)]
mod tests {
    use proptest::collection::vec;
    use proptest::prelude::*;
    use proptest::sample::select;

    use super::*;
    use crate::shell::table;

    fn of_the_rules() -> Vec<&'static str> {
        table::rules().iter().flat_map(|rule| rule.needles).copied().collect()
    }

    proptest! {
        #![proptest_config(crate::testing::seeded(300))]

        #[test]
        fn finds_what_a_search_at_every_offset_finds(
            parts in vec((select(of_the_rules()), 1..30usize), 0..5),
        ) {
            let cut = |&(needle, length): &(&'static str, usize)| needle.bytes().take(length);
            let line: Vec<u8> = parts.iter().flat_map(cut).collect();
            let needles = of_the_rules();
            let mut expected = Vec::new();
            for at in 0..line.len() {
                let here = needles.iter().filter(|it| line[at..].starts_with(it.as_bytes()));
                expected.extend(here.map(|needle| (*needle, at)));
            }
            let table = Needles::new(needles.iter().map(|needle| (*needle, *needle)).collect());
            let mut found = table.find_all(&line);
            found.sort_unstable();
            expected.sort_unstable();
            prop_assert_eq!(found, expected);
        }
    }
}
