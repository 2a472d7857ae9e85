//! Tells a command that the sandbox stopped from one that failed. Codex does not record which.

use std::sync::LazyLock;

use foldhash::HashSet;

use crate::text::pattern::Pattern;

/// "Permission denied" is left out: a test can well fail with that on its own.
const DENIALS: [&str; 2] = ["peration not permitted", "ead-only file system"];

/// A compiler's or a linter's complaint, or a wrong value. A denial causes neither.
static OWN_FAULT: LazyLock<Pattern> = LazyLock::new(|| {
    Pattern::new(
        r"(?x)
          ^\S+\.[a-z]+:[0-9]+:[0-9]+:\x20
        | error\x20TS[0-9]+
        | ^error\[E[0-9]+\]
        | AssertionError
        | ^assertion\x20.*failed
        | ^\s*Expected:
        | _test\.go:[0-9]+:\x20.*(want|expected)\x20
        ",
    )
});
/// Each names one failing test.
const FAILED_TESTS: [&str; 6] = ["--- FAIL: ", "FAILED ", "not ok ", "(fail) ", "● ", "✖ "];

/// Whether a failed command's output shows a denial, and no failure that the denial cannot explain.
pub(super) fn is_only_denial(output: &str) -> bool {
    let is_denial = |line: &&str| DENIALS.iter().any(|words| line.contains(words));
    if !is_denial(&output) {
        return false;
    }
    let (denials, others): (Vec<&str>, Vec<&str>) = output.lines().partition(is_denial);
    let names_a_test = |line: &&&str| FAILED_TESTS.iter().any(|mark| line.starts_with(mark));
    let failed_tests: HashSet<_> = others.iter().filter(names_a_test).collect();
    failed_tests.len() <= denials.len() && !others.iter().any(|line| OWN_FAULT.is_match(line))
}
