//! Tests and other checks that passed or failed.

use crate::shell::rule::LineKind::*;
use crate::shell::rule::{Rule, rule};

pub(super) const RULES: &[Rule] = &[
    // Tests that passed
    rule(
        PassedRun,
        &[" passed"],
        concat!(
            r"^=* ?\d+ passed\b|^\s*Tests:? +(\d+ \w+, )*\d+ passed|^(test result: ok\.",
            r"|ok \|) \d+ passed|^\s+\d+ passed \("
        ),
        "Tests:       1 passed, 1 total",
    ),
    rule(
        PassedRun,
        &[" passing", "fail 0", "0 fail"],
        r"^\s*\d+ passing\b|^(#|ℹ) fail 0$|^ 0 fail$|^\d+ (runs|examples?|tests?),.* 0 failures",
        "  1 passing (3ms)",
    ),
    rule(
        PassedRun,
        &["OK", "ok  \t", "PASS", "Passed!"],
        r"^(OK( \(.*\))?$|ok  \t|PASS$|Passed! +- )",
        "ok  \tapp/t\t0.005s",
    ),
    rule(
        PassedRun,
        &["BUILD SUCCESS", "Failures: 0, Errors: 0", "100% tests passed"],
        "",
        "BUILD SUCCESSFUL in 2s",
    ),
    rule(
        PassedTest,
        &["✓", "✔", "PASS", "(pass)", "... ok"],
        r"^\s*(✓|✔|(--- )?PASS\b|\(pass\))|(PASSED( +\[.*)?|\.\.\. ok)$",
        " ✓ log.test.mjs (1 test) 13ms",
    ),
    rule(PassedRun, &["# ok"], r"^# ok$", "# ok"),
    // Builds, type checks and lints that passed
    rule(
        PassedCheck,
        &["Finished ", "built in ", "ompiled successfully", "Build succeeded"],
        concat!(
            r"^\s*(Finished .*target\(s\) in|\S* ?built in \d",
            r"|.*[Cc]ompiled successfully|Build succeeded)"
        ),
        "    Finished `dev` profile [unoptimized] target(s) in 0.91s",
    ),
    rule(
        PassedCheck,
        &[
            "All checks passed", "no issues found", "Found 0 errors", "0 errors, ", "no offenses",
            "0 issues.",
        ],
        concat!(
            r"^(All checks|Success: no issues|Found 0 errors|0 errors, ",
            r"|\d+ files? inspected, no|0 issues)"
        ),
        "Success: no issues found in 3 source files",
    ),
    rule(
        PassedCheck,
        &["No fixes applied", ". Fixed ", "use Prettier code style"],
        r"^(Checked \d+ files? in |All matched files)",
        "Checked 12 files in 9ms. No fixes applied.",
    ),
    // Tests that failed
    rule(
        FailedTest,
        &["FAILED ", "ERROR "],
        r"^(FAILED|ERROR) \S+\.py\b(::| - |$)",
        "FAILED test_a.py::test_adds - assert 1 == 2",
    ),
    rule(
        FailedTest,
        &["FAIL: ", "ERROR: "],
        r"^(FAIL|ERROR): \w+ \([\w.]+\)|^\s*--- FAIL: ",
        "--- FAIL: TestAdds (0.00s)",
    ),
    rule(
        FailedTest,
        &[" FAILED"],
        r"^(\S.* \.\.\.|\S+::\S+|\S.* > .*) FAILED( |$)",
        "test adds ... FAILED",
    ),
    rule(
        FailedTest,
        &["FAIL ", "(fail) ", "not ok "],
        r"^\s*(FAIL +\S.* (>|\[) |\(fail\) |not ok \d)",
        " FAIL  add.test.mjs > adds",
    ),
    rule(FailedTest, &["✕ ", "● ", "✖ ", "× "], r"^\s+✕ |^  ● |^\s*(✖|×) .*\dms\)?$", "  ● adds"),
    rule(
        FailedTest,
        &["<<< ", "[  FAILED  ]", "rspec ./", "  Failed "],
        r"<<< (FAILURE|ERROR)!$|^\[  FAILED  \] \w+[./]|^rspec \./|^  Failed \S.* \[.*s\]$",
        "  Failed App.Tests.Adds [12 ms]",
    ),
    rule(FailedTest, &[") Failure:", ") Error:"], r"^\s*\d+\) \w+:$", "  1) Failure:").below(),
    rule(
        FailedTest,
        &["FAIL ["],
        r"^\s+FAIL \[ *[\d.]+s\] ",
        "        FAIL [   0.029s] (1/1) app adds",
    ),
    rule(Assertion, &["E  "], r"^E {2,7}[A-Za-z_]", "E       assert 1 == 2"),
    rule(
        Assertion,
        &["Expected values to be"],
        r"^\s*(AssertionError.*: )?Expected values to be.*:$",
        "  AssertionError [ERR_ASSERTION]: Expected values to be strictly equal:",
    )
    .with_next(),
    rule(
        Assertion,
        &["Assertion", "ComparisonFailure"],
        concat!(
            r"^\s*([\w.]+\.)?(Assertion(Failed)?Error|ComparisonFailure)( \[\w+\])?: ",
            r"|: Assertion .* failed\.$|^Assertion failed: "
        ),
        "AssertionError: expected 1 to be 2 // Object.is equality",
    ),
    rule(
        Assertion,
        &["Failed asserting", "Failure/Error:", "Assert."],
        r"^\s*(Failed asserting that |Failure/Error: |Assert\.\w+(\(\) Failure| failed))",
        "Failed asserting that 1 is identical to 2.",
    ),
    rule(
        Assertion,
        &["[ERROR]  "],
        r"^\[ERROR\] +\w[\w.]*\.\w+:\d+\S* \S",
        "[ERROR]   LoanTest.adds:27 expected: <2> but was: <1>",
    ),
    // Scripts that count or list their own results
    rule(
        Message,
        &["FAIL"],
        r"^(\[FAIL(ED)?\]|FAIL(ED)?:?) +\S+ .*\w",
        "FAIL total(3): expected 2, got 1",
    ),
    rule(
        Message,
        &["0/", "0 of "],
        concat!(
            r"(?i)^([a-z]+: *)?0(/| of )[1-9]\d* (\w+ )?(succeeded|successful|passed",
            r"|ok)\b|^(succeeded|successful|passed):? *0/[1-9]"
        ),
        "0/20 succeeded",
    ),
    rule(TestLog, &["_test.go:"], r"^\s+\S+_test\.go:\d+: ", "    add_test.go:3: got 1, want 2"),
];
