//! Which programs are checks: tests, builds, type checks and linters.

use super::command::{after_options, base_name, subcommand};

pub(super) fn runs_check(name: &str, arguments: &[&str]) -> bool {
    if arguments.iter().any(|argument| matches!(*argument, "--version" | "--help" | "--init" | "--collect-only")) {
        return false;
    }
    let has = |option: &str| arguments.contains(&option);
    let names_task = || arguments.iter().any(|word| !word.starts_with('-') && is_check_task(word));
    match name {
        "npm" | "pnpm" | "yarn" | "bun" | "deno" | "composer" => is_check_script(arguments),
        "cargo" => {
            matches!(subcommand(arguments), "t" | "b" | "c" | "clippy" | "nextest") || is_check_script(arguments)
        }
        "go" | "dotnet" | "swift" | "zig" | "mix" | "dart" | "flutter" | "bazel" | "meson" | "docker" | "podman"
        | "vite" | "next" | "nuxt" | "astro" | "ng" | "playwright" | "rails" | "uv" | "poetry" | "stack" | "cabal" => {
            is_check_task(subcommand(arguments))
        }
        "make" | "gmake" | "ninja" | "rake" => {
            after_options(arguments).iter().all(|word| word.starts_with('-') || word.contains('=')) || names_task()
        }
        "mvn" | "mvnw" => names_task() || has("package") || has("install"),
        "gradle" | "gradlew" | "sbt" | "just" | "task" | "turbo" | "nx" | "lerna" => names_task(),
        "cmake" => has("--build"),
        "prettier" | "black" | "rustfmt" => has("--check"),
        "biome" | "ruff" => subcommand(arguments) != "format" || has("--check"),
        "node" if has("--test") || has("--check") => true,
        "php" if has("-l") || has("test") => true,
        "node" | "tsx" | "bash" | "sh" | "ruby" | "php" | "python" | "python3" => {
            let script = base_name(subcommand(arguments));
            is_checker(script) || is_check_file(script) || (script == "manage.py" && has("test"))
        }
        _ => is_checker(name) || is_check_file(name),
    }
}

#[rustfmt::skip]
fn is_checker(name: &str) -> bool {
    matches!(
        name.split_once('@').map_or(name, |(name, _version)| name),
        "tsc" | "tsgo" | "vue-tsc" | "svelte-check" | "jest" | "vitest" | "mocha" | "ava" | "eslint" | "oxlint" | "biome"
        | "stylelint" | "webpack" | "esbuild" | "rollup" | "tsup" | "pytest" | "py.test" | "unittest" | "py_compile"
        | "compileall" | "tox" | "nox" | "mypy" | "pyright" | "pylint" | "flake8" | "rustc" | "golangci-lint"
        | "staticcheck" | "javac" | "kotlinc" | "gcc" | "g++" | "cc" | "c++" | "clang" | "clang++" | "clang-tidy"
        | "ctest" | "msbuild" | "xcodebuild" | "rspec" | "rubocop" | "phpunit" | "pest" | "phpstan" | "psalm"
        | "shellcheck" | "bats" | "pre-commit"
    )
}

/// The arguments of a package manager: `test`, `run -s lint:css`, `workspace web build`, `vitest`.
fn is_check_script(arguments: &[&str]) -> bool {
    let mut words = after_options(arguments);
    // `-w` takes a value for npm, and none for pnpm.
    if arguments.first() == Some(&"-w") && words.len() > 1 && !is_check_task(words[0]) {
        words = &words[1..];
    }
    while let ["run" | "run-script" | "task" | "exec" | "turbo", rest @ ..] | ["workspace", _, rest @ ..] = words {
        words = after_options(rest);
    }
    words.first().is_some_and(|&script| {
        script == "t" || is_check_task(script) || is_checker(script) || (script == "fmt" && words.contains(&"--check"))
    })
}

/// A script or target name: `test`, `lint:css`, `type-check`, `:app:assembleDebug`, but not `build:watch`.
fn is_check_task(task: &str) -> bool {
    let leading_word = |part| str::split(part, char::is_uppercase).next().unwrap_or_default();
    let words = || task.split([':', '-', '_', '.']).map(leading_word);
    let is_check = |word| {
        matches!(word, "test" | "tests" | "spec" | "e2e" | "coverage" | "check" | "typecheck" | "verify" | "validate")
            || matches!(word, "build" | "compile" | "assemble" | "all" | "lint" | "vet" | "analyze")
    };
    words().any(is_check) && !words().any(|word| matches!(word, "watch" | "clean" | "install"))
}

/// A script that its name gives away: `test.sh`, `run_tests.py`, `add.test.mjs`.
fn is_check_file(name: &str) -> bool {
    name.rsplit_once('.').is_some_and(|(stem, _)| is_check_task(stem))
}
