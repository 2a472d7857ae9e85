//! Counts the lines that an edit adds and removes.

use imara_diff::{Algorithm, Diff, InternedInput};
use memchr::memchr_iter;

const USUAL_LINE_BYTES: usize = 24;

/// How many lines were added, and how many removed.
pub(crate) fn changed_lines(old: &str, new: &str) -> (u32, u32) {
    let (old, new) = (lines(old), lines(new));
    let (mut old, mut new) = (&old[..], &new[..]);
    // Most of an edit is context, and to compare it costs less than to hash it.
    while !old.is_empty() && old.first() == new.first() {
        (old, new) = (&old[1..], &new[1..]);
    }
    while !old.is_empty() && old.last() == new.last() {
        (old, new) = (&old[..old.len() - 1], &new[..new.len() - 1]);
    }
    if old.is_empty() || new.is_empty() || (old.len(), new.len()) == (1, 1) {
        return (new.len() as u32, old.len() as u32);
    }
    let mut input = InternedInput::default();
    input.reserve(old.len() as u32, new.len() as u32);
    input.update_before(old.iter().copied());
    input.update_after(new.iter().copied());
    let diff = Diff::compute(Algorithm::Myers, &input);
    (diff.count_additions(), diff.count_removals())
}

pub(super) fn line_count(text: &str) -> usize {
    let is_last_open = !text.is_empty() && !text.ends_with('\n');
    memchr_iter(b'\n', text.as_bytes()).count() + usize::from(is_last_open)
}

/// As `str::lines`, but quicker. They have no ends, so that a last line equals the same line with
/// more after it.
fn lines(text: &str) -> Vec<&str> {
    let mut lines = Vec::with_capacity(text.len() / USUAL_LINE_BYTES + 1);
    let mut start = 0;
    for end in memchr_iter(b'\n', text.as_bytes()) {
        let line = &text[start..end];
        lines.push(line.strip_suffix('\r').unwrap_or(line));
        start = end + 1;
    }
    if start < text.len() {
        lines.push(&text[start..]);
    }
    lines
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    proptest! {
        #![proptest_config(crate::testing::seeded(500))]

        #[test]
        fn the_shortcuts_give_what_a_whole_diff_gives(
            old in "([ab]?\r?\n){0,8}[a\r]?",
            new in "([abc]?\r?\n){0,8}[a\r]?",
        ) {
            let mut input = InternedInput::default();
            input.update_before(old.lines());
            input.update_after(new.lines());
            let diff = Diff::compute(Algorithm::Myers, &input);
            let expected = (diff.count_additions(), diff.count_removals());
            prop_assert_eq!(changed_lines(&old, &new), expected);
            prop_assert_eq!(line_count(&old), old.lines().count());
        }
    }
}
