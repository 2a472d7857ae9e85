//! The runs of tests, builds, type checks and linters, and which failures a later pass cleared.

use crate::shell::{CheckCommand, CheckResult};
use crate::text::redact::Redacted;

/// One run of one check. A command line can hold several.
#[derive(Clone, Debug)]
pub(crate) struct Check {
    pub event: usize,
    pub command: CheckCommand,
    pub result: CheckResult,
    /// Given if it failed.
    pub cause: Option<Redacted>,
}

impl Check {
    /// Whether this run shows that the fault behind `failed` is gone.
    fn clears(&self, failed: &Self) -> bool {
        if self.result != CheckResult::Passed || !self.command.stands_for(&failed.command) {
            return false;
        }
        match failed.result {
            // The agent guessed the wrong runner, folder or file, and then found the right one.
            CheckResult::NotStarted => true,
            CheckResult::FoundFault if !self.command.may_share_language(&failed.command) => false,
            _ => self.command.includes(&failed.command),
        }
    }
}

/// The last run of each check that failed and that no later pass cleared, oldest first.
#[derive(Default)]
pub(crate) struct FailingChecks<'a>(pub Vec<&'a Check>);

impl<'a> FailingChecks<'a> {
    pub(crate) fn after(checks: impl IntoIterator<Item = &'a Check>) -> Self {
        let mut failing = Self::default();
        for check in checks {
            failing.add(check);
        }
        failing
    }

    /// Takes the next run, and returns the failures that it clears.
    pub(crate) fn add(&mut self, check: &'a Check) -> Vec<&'a Check> {
        if check.result.is_failure() {
            self.0.retain(|earlier| earlier.command != check.command);
            self.0.push(check);
            return Vec::new();
        }
        self.0.extract_if(.., |earlier| check.clears(earlier)).collect()
    }

    pub(crate) fn newest(&self) -> Option<&'a Check> {
        self.0.last().copied()
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::testing::Log;

    const FAULT: &str = "FAILED tests/test_tax.py::test_rate - assert 19 == 20";

    fn is_cleared(failed: &str, output: &str, passed: &str) -> bool {
        let checks = Log::new().failing(failed, output).bash(passed, "").debrief().facts.checks;
        assert!(checks[0].result.is_failure() && checks.len() > 1, "{failed}; {passed}");
        FailingChecks::after(&checks).0.is_empty()
    }

    #[test]
    fn a_pass_clears_a_failure_of_its_class_that_it_includes() {
        for (failed, passed) in [
            ("pytest tests/test_tax.py::test_rate", "pytest -q tests/test_tax.py"),
            ("pytest -k rate", "uv run pytest -x --tb short"),
            ("pytest", "python -m pytest tests/"),
            ("cd web && npm test", "npm --prefix /project/web test"),
            ("npm run test:unit", "npm test"),
            ("npx vitest run src/a.test.ts", "npm t"),
            ("go test ./lru", "go test -count=1 ./..."),
            ("cargo test -p core adds", "cargo test --workspace"),
            ("npx tsc --noEmit", "npm run build"),
            ("npx eslint src", "npm run check"),
            ("cargo clippy", "make"),
        ] {
            assert!(is_cleared(failed, FAULT, passed), "{failed}; {passed}");
        }
    }

    #[test]
    fn a_pass_of_another_class_or_a_narrower_one_clears_nothing() {
        for (failed, passed) in [
            ("npm test", "npm run lint"),
            ("npm test", "npm run check"),
            ("npm run build", "npx tsc --noEmit"),
            ("npm test", "npm test -- src/a.test.ts"),
            ("npm test", "npm run test:unit"),
            ("npm test", "npm test -w web"),
            ("npm test", "cd web && npm test"),
            ("pytest", "pytest -k total"),
            ("pytest", "pytest --deselect tests/test_tax.py::test_rate"),
            ("go test ./...", "go test ."),
            ("go test ./lru", "go test -run TestPeek ./lru"),
            ("cargo test", "cargo test --lib"),
            ("cargo test", "cargo test --no-run"),
            ("go test ./...", "go test -exec=true ./..."),
            ("cargo test", "cargo test --release adds"),
            ("mvn test", "mvn test -Dtest=LoanTest"),
            ("mvn test", "mvn package -DskipTests"),
            ("pytest", "npm test"),
        ] {
            assert!(!is_cleared(failed, FAULT, passed), "{failed}; {passed}");
        }
    }

    #[test]
    fn inline_code_and_a_build_in_a_temporary_folder_are_no_checks() {
        for command in [
            "bun -e \"console.log(row.test_id, row.passed)\"",
            "(cd /tmp/try && go build .) | head",
        ] {
            assert!(Log::new().bash(command, "").debrief().facts.checks.is_empty(), "{command}");
        }
    }

    #[test]
    fn a_glob_that_was_expected_to_match_nothing_is_no_failure() {
        let failures = |command| {
            Log::new()
                .bash(command, "(eval):1: no matches found: a/*.json")
                .debrief()
                .facts
                .failures
                .len()
        };
        assert_eq!(
            (failures("ls a/*.json 2>/dev/null || echo none"), failures("jest a/*.json | tail")),
            (0, 1)
        );
    }

    #[test]
    fn a_check_that_never_started_is_cleared_by_the_right_one() {
        assert!(is_cleared("npm test", "npm error Missing script: \"test\"", "cd api && pytest"));
        assert!(is_cleared(
            "pytest a.py",
            "ERROR: file or directory not found: a.py",
            "pytest b.py"
        ));
    }
}
