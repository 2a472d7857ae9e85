//! What a rule is, and how the table is matched against one line.

use std::sync::{LazyLock, OnceLock};

use super::table;
use crate::text::needles::Needles;
use crate::text::pattern::Pattern;

/// Rules see this much of a line, so minified code and data dumps cost no more than prose.
const LINE_PREFIX_BYTES: usize = 1024;

/// What sort of failure a cause tells of.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Category {
    /// A missing command, module, credential or permission, or a tool that does not exist.
    Environment,
    /// An edit whose old text was not found.
    EditMismatch,
    Other,
}

/// What a line says about the run that printed it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum LineKind {
    /// A compiler's, linter's or tool's own account of what is wrong.
    Diagnostic,
    /// A failed assertion or a panic.
    Assertion,
    FailedTest,
    /// A value that a failed assertion compared.
    Compared,
    /// An exception or an error message, which a passing test may also log.
    Message,
    /// What a test printed, which is its reason when it stands under its name as failed.
    TestLog,
    /// Probably the reason if the run failed, but no proof that it did.
    Hint,
    /// Part of a failure's report that many unrelated failures share, such as a traceback's
    /// heading.
    Vague,
    /// Names the script or target that failed, but not why.
    FailedStep,
    /// Proof of a failure that gives no reason.
    Trailer,
    /// A trailer that counts failed tests.
    FailedTests,
    /// The summary of a test run without failures.
    PassedRun,
    PassedTest,
    /// Never a reason, whatever later rules would say.
    Noise,
}

impl LineKind {
    pub(super) fn may_give_reason(self) -> bool {
        !matches!(self, Self::Noise | Self::FailedStep | Self::Trailer | Self::FailedTests)
    }
}

/// Where the reason stands, from the matched line.
#[derive(Clone, Copy)]
pub(super) enum Reason {
    Here,
    /// Here and on the next line with text, which completes it.
    WithNext,
    /// On the next line with text: the matched line is its heading.
    Below,
    /// On the line after the next row of `~`, which underlines the source.
    BelowUnderline,
    /// Here, but only a following line with this text tells it from others like it.
    DetailedBy(&'static str),
}

/// Whose output a rule reads.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Source {
    /// That of any program that runs something, rather than displays it.
    Runs,
    /// An HTTP client's: anywhere else such text is data.
    Http,
    /// An HTTP client's that was asked to print the status.
    HttpStatus,
}

pub(super) struct Rule {
    pub kind: LineKind,
    /// A line must hold one of these before the pattern is compiled or tried.
    pub needles: &'static [&'static str],
    /// Empty when a needle is enough.
    pattern: &'static str,
    pub category: Category,
    pub reason: Reason,
    pub source: Source,
    #[cfg_attr(not(test), expect(dead_code))]
    sample: &'static str,
}

pub(super) const fn rule(
    kind: LineKind,
    needles: &'static [&'static str],
    pattern: &'static str,
    sample: &'static str,
) -> Rule {
    Rule {
        kind,
        needles,
        pattern,
        category: Category::Other,
        reason: Reason::Here,
        source: Source::Runs,
        sample,
    }
}

impl Rule {
    pub(crate) const fn environment(self) -> Self {
        Self { category: Category::Environment, ..self }
    }

    pub(crate) const fn edit_mismatch(self) -> Self {
        Self { category: Category::EditMismatch, ..self }
    }

    pub(super) const fn with_next(self) -> Self {
        Self { reason: Reason::WithNext, ..self }
    }

    pub(super) const fn below_underline(self) -> Self {
        Self { reason: Reason::BelowUnderline, ..self }
    }

    pub(super) const fn below(self) -> Self {
        Self { reason: Reason::Below, ..self }
    }

    pub(crate) const fn detail(self, text: &'static str) -> Self {
        Self { reason: Reason::DetailedBy(text), ..self }
    }

    pub(crate) const fn http(self) -> Self {
        Self { source: Source::Http, ..self }
    }

    pub(super) const fn http_status(self) -> Self {
        Self { source: Source::HttpStatus, ..self }
    }
}

struct Index {
    rules: Vec<&'static Rule>,
    /// Each with the position of its rule.
    needles: Needles<usize>,
    patterns: Vec<OnceLock<Pattern>>,
}

static INDEX: LazyLock<Index> = LazyLock::new(|| {
    let rules = table::rules();
    let mut needles = Vec::new();
    for (at, rule) in rules.iter().enumerate() {
        needles.extend(rule.needles.iter().map(|needle| (*needle, at)));
    }
    let patterns = rules.iter().map(|_| OnceLock::new()).collect();
    Index { needles: Needles::new(needles), patterns, rules }
});

/// The first rule of the table that matches `line` and `applies`. That is given the offset of the
/// rule's needle, and is asked before the rule's pattern, which is slower.
pub(super) fn first_match(
    line: &str,
    applies: impl Fn(&Rule, usize) -> bool,
) -> Option<&'static Rule> {
    let index = &*INDEX;
    let line = &line.as_bytes()[..line.len().min(LINE_PREFIX_BYTES)];
    let mut candidates = index.needles.find_all(line);
    // The first candidate usually matches, so sorting them all would be wasted.
    while let Some(&(at, offset)) = candidates.iter().min() {
        let rule = index.rules[at];
        let pattern = || index.patterns[at].get_or_init(|| Pattern::new(rule.pattern));
        if applies(rule, offset) && (rule.pattern.is_empty() || pattern().is_match(line)) {
            return Some(rule);
        }
        candidates.retain(|(other, _)| *other != at);
    }
    None
}

#[cfg(test)]
mod tests {
    use proptest::collection::vec;
    use proptest::prelude::*;
    use proptest::sample::select;

    use super::*;

    #[test]
    fn each_rule_is_the_first_to_match_its_sample() {
        let is_first = |rule: &Rule| {
            first_match(rule.sample, |_, _| true).is_some_and(|first| std::ptr::eq(first, rule))
        };
        let wrong: Vec<_> = table::rules()
            .into_iter()
            .filter(|rule| !is_first(rule))
            .map(|rule| rule.sample)
            .collect();
        assert!(wrong.is_empty(), "unmatched, or taken by an earlier rule: {wrong:#?}");
    }

    fn all_needles() -> Vec<&'static str> {
        table::rules().iter().flat_map(|rule| rule.needles).copied().collect()
    }

    proptest! {
        #![proptest_config(crate::testing::seeded(300))]

        #[test]
        fn needles_are_found_where_a_search_at_every_offset_finds_them(
            parts in vec((select(all_needles()), 1..30usize), 0..5),
        ) {
            let cut = |&(needle, length): &(&'static str, usize)| needle.bytes().take(length);
            let line: Vec<u8> = parts.iter().flat_map(cut).collect();
            let needles = all_needles();
            let mut expected = Vec::new();
            for at in 0..line.len() {
                let here = needles.iter().filter(|it| line[at..].starts_with(it.as_bytes()));
                expected.extend(here.map(|needle| (*needle, at)));
            }
            let table = Needles::new(needles.iter().map(|needle| (*needle, *needle)).collect());
            let mut found = table.find_all(&line).into_vec();
            found.sort_unstable();
            expected.sort_unstable();
            prop_assert_eq!(found, expected);
        }
    }
}
