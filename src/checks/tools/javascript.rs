use crate::checks::class::CheckClass::*;
use crate::checks::class::Language;
use crate::checks::tool::*;

const JS: Tool = Tool { language: Some(Language::JavaScript), ..TOOL };

pub(super) const TOOLS: &[Tool] = &[
    Tool {
        name: "jest",
        commands: &["jest", "react-scripts test"],
        idles: &["--listTests", "--showConfig", "--clearCache"],
        picks: &["-t", "--testNamePattern"],
        narrows: &[
            "--testPathPattern=", "--testPathPatterns=", "--testPathIgnorePatterns=",
            "--selectProjects=", "--onlyChanged", "--onlyFailures", "--findRelatedTests",
        ],
        settings: &["--maxWorkers", "--reporters", "--testTimeout", "--env"],
        signs: &[
            totals("Tests:{_}{counts} {total} total"),
            totals("Tests:{_}{total} total"),
            fails("Test Suites: {n+} failed{..}"),
            empty("No tests found, exiting with code {n}"),
            fails("● Test suite failed to run"),
            failed_test("● {nested}"),
        ],
        lines: &[
            totals("Tests:{_}{counts}"),
            heading("● Console"),
            failed_test("● {test}"),
            fails("FAIL {file}"),
            fails("FAIL {file} ({time})"),
            fails("Jest: {..}threshold{..}"),
        ],
        ..JS
    },
    Tool {
        name: "vitest",
        commands: &["vitest run", "vitest"],
        idles: &["list", "bench"],
        picks: &["-t", "--testNamePattern"],
        narrows: &["--project=", "--exclude=", "--changed"],
        settings: &["--pool", "--environment", "--maxWorkers"],
        signs: &[
            totals("Tests  {counts} ({total})"),
            fails("Test Files  {n+} failed{..}"),
            empty("No test files found, exiting with code {n}"),
            failed_test("FAIL  {file} > {test}"),
            failed_test("FAIL  |{word}| {file} > {test}"),
        ],
        lines: &[fails("FAIL  {file} [ {..} ]"), fails("Errors  {n+} error{..}")],
        ..JS
    },
    Tool {
        name: "node-test",
        stands_for: "tap",
        commands: &["node --test", "tsx --test"],
        picks: &["--test-name-pattern"],
        narrows: &["--test-skip-pattern=", "--test-only"],
        settings: &["--import", "--test-reporter", "--require"],
        signs: &[count("ℹ pass {passed}"), totals("ℹ fail {failed}"), heading("✖ failing tests:")],
        lines: &[
            count("ℹ skipped {skipped}"),
            fails("ℹ cancelled {n+}"),
            failed_test("✖ {test} ({time})"),
            heading("test at {file}:{n}:{n}"),
        ],
        reports_in_parts: true,
        ..JS
    },
    Tool {
        name: "bun-test",
        commands: &["bun test"],
        picks: &["-t", "--test-name-pattern"],
        narrows: &["--only"],
        settings: &["--preload", "--rerun-each"],
        signs: &[
            heading("Ran {n} {word} across {..}"),
            heading("bun test v{..}"),
            failed_test("(fail) {test} [{time}]"),
            totals("{failed} fail"),
        ],
        lines: &[
            count("{passed} pass"),
            count("{skipped} skip"),
            fails("{n+} error"),
            failed_test("(fail) {test}"),
            empty("No tests found!"),
            empty("error: regex {..} matched 0 tests{..}"),
            empty("The following filters did not match any test files{..}"),
        ],
        reports_in_parts: true,
        ..JS
    },
    Tool {
        name: "deno-test",
        commands: &["deno test"],
        picks: &["--filter"],
        signs: &[totals("ok | {counts} ({time})"), totals("FAILED | {counts} ({time})")],
        lines: &[
            failed_test("{test} => {file}:{n}:{n}"),
            fails("error: Type checking failed."),
            empty("error: No test modules found"),
        ],
        ..JS
    },
    Tool {
        name: "mocha",
        stands_for: "tap",
        commands: &["mocha", "_mocha"],
        picks: &["-g", "--grep", "-f", "--fgrep"],
        settings: &["-r", "--require", "-R"],
        signs: &[totals("{passed} passing ({time})"), totals("{failed} failing")],
        lines: &[
            count("{skipped} pending"),
            failed_test("{n}) {test}"),
            empty("Error: No test files found{..}"),
            fails("Exception during run: {..}"),
        ],
        reports_in_parts: true,
        ..JS
    },
    Tool {
        name: "ava",
        stands_for: "tap",
        commands: &["ava"],
        picks: &["-m", "--match"],
        signs: &[failed_test("✘ [fail]: {test}"), empty("✘ Couldn’t find any files to test")],
        lines: &[
            totals("{passed} {word} passed"),
            totals("{failed} {word} failed"),
            totals("{skipped} {word} skipped"),
            fails("Uncaught exception in {file}"),
            passed_test("✔ {test}"),
        ],
        reports_in_parts: true,
        ..JS
    },
    Tool {
        name: "playwright",
        suite: Some("e2e"),
        commands: &["playwright test"],
        picks: &["-g", "--grep"],
        narrows: &["--project=", "--grep-invert=", "--last-failed"],
        settings: &["--workers", "--retries"],
        signs: &[
            heading("Running {n} {word} using {n} worker{..}"),
            totals("{passed} passed ({time})"),
            failed_test("{n}) {file}:{n}:{n} › {test}"),
            failed_test("{n}) [{word}] › {file}:{n}:{n} › {test}"),
        ],
        lines: &[
            totals("{failed} failed"),
            totals("{skipped} skipped"),
            empty("Error: No tests found{..}"),
            fails("Error: Cannot find module {..} imported from {file}"),
        ],
        reports_in_parts: true,
        ..JS
    },
    Tool {
        name: "cypress",
        suite: Some("e2e"),
        commands: &["cypress run"],
        narrows: &["--spec="],
        ..JS
    },
    Tool {
        name: "tsc",
        class: Types,
        commands: &["tsc", "tsgo", "vue-tsc"],
        idles: &["--showConfig", "--listFilesOnly", "--clean", "-v"],
        narrows: &["-p=", "--project="],
        settings: &[
            "--target", "--module", "--moduleResolution", "--lib", "--jsx", "--outDir", "--pretty",
        ],
        signs: &[fault("{file}({n},{n}): error TS{..}"), fault("{file}:{n}:{n} - error TS{..}")],
        lines: &[
            fault("{..}): error TS{..}"),
            misfire("error TS5{n}: {..}"),
            misfire("{..}This is not the tsc command{..}"),
            misfire("tsc: The TypeScript Compiler{..}"),
        ],
        is_silent: true,
        ..JS
    },
    Tool {
        name: "typecheck",
        class: Types,
        commands: &["node --check", "deno check", "svelte-check", "astro check"],
        ..JS
    },
    Tool {
        name: "eslint",
        class: Lint,
        commands: &["eslint", "next lint"],
        fixes: &["eslint --fix"],
        idles: &["--print-config"],
        settings: &["--ext", "--max-warnings", "--rule"],
        signs: &[
            fails("✖ {n} {word} ({n+} error{..}"),
            passes("✖ {n} {word} (0 errors{..}"),
            passes("✔ No ESLint warnings or errors"),
        ],
        lines: &[
            fails("ESLint found too many warnings{..}"),
            fault("{n}:{n}{_}error{_}{..}"),
            misfire("Oops! Something went wrong!{..}"),
            heading("/{file}"),
        ],
        is_silent: true,
        ..JS
    },
    Tool {
        name: "biome",
        class: Lint,
        commands: &["biome check", "biome ci", "biome lint", "biome format"],
        fixes: &[
            "biome check --write", "biome check --fix", "biome lint --write",
            "biome format --write",
        ],
        narrows: &["--staged", "--changed", "--only="],
        signs: &[
            fails("{word} Some {word} were emitted while {..}"),
            passes("Checked {n} {word} in {time}. {..}"),
        ],
        lines: &[
            fails("Found {n+} error{..}"),
            heading("{file}:{n}:{n} {..}━━━"),
            heading("{file} {word} ━━━{..}"),
            empty("{word} No files were processed{..}"),
        ],
        reports_in_parts: true,
        ..JS
    },
    Tool {
        name: "oxlint",
        class: Lint,
        commands: &["oxlint"],
        fixes: &["oxlint --fix"],
        settings: &["-D", "-A", "-W"],
        signs: &[
            passes("Found 0 warnings and 0 errors."),
            fails("Found {n} {word} and {n+} error{..}"),
        ],
        lines: &[heading(",-[{file}:{n}:{n}]")],
        ..JS
    },
    Tool { name: "stylelint", class: Lint, commands: &["stylelint"], is_silent: true, ..JS },
    Tool {
        name: "prettier",
        class: Format,
        commands: &["prettier --check", "prettier -c", "prettier -l", "prettier --list-different"],
        fixes: &["prettier --write", "prettier -w"],
        signs: &[
            passes("All matched files use Prettier code style!"),
            fails("[warn] Code style issues found{..}"),
        ],
        lines: &[heading("[warn] {file}")],
        ..JS
    },
    Tool {
        name: "vite-build",
        class: Build,
        commands: &["vite build"],
        signs: &[passes("✓ built in {time}"), fails("error during build:")],
        ..JS
    },
    Tool {
        name: "next-build",
        class: Build,
        commands: &["next build"],
        signs: &[
            fails("Failed to compile."),
            passes("{word}{_}(Static){_}prerendered as static content"),
        ],
        ..JS
    },
    Tool {
        name: "bundler",
        class: Build,
        commands: &[
            "webpack", "esbuild", "rollup", "tsup", "tsdown", "bun build", "nuxt build",
            "astro build", "ng build",
        ],
        signs: &[
            passes("webpack {word} compiled successfully{..}"),
            passes("{..} Build success in {time}"),
        ],
        reports_in_parts: true,
        ..JS
    },
];
