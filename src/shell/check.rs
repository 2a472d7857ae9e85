//! Which programs are checks: tests, builds, type checks and linters.

use super::program::{after_options, base_name, subcommand};
use CheckClass::{Build, General, Lint, Tests, Types};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum CheckClass {
    Tests,
    Build,
    Types,
    Lint,
    /// A script such as `check`, `ci` or a bare `make`, which may do anything.
    General,
}

/// Passing tests in one language say nothing of those in another.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) enum Language {
    JavaScript,
    Python,
    Rust,
    Go,
    Java,
    DotNet,
    Ruby,
    Php,
}

/// A check, as one program's words name it.
pub(super) struct Invocation<'w, 'a> {
    pub class: CheckClass,
    /// What narrows a task's name: `unit` in `test:unit`.
    pub qualifier: Option<String>,
    /// The arguments that may say what is checked.
    pub operands: &'w [&'a str],
}

/// Options with which a runner checks nothing.
const INFORMATIONAL: [&str; 4] = ["--version", "--help", "--init", "--collect-only"];

pub(super) fn invocations<'w, 'a>(name: &str, arguments: &'w [&'a str]) -> Vec<Invocation<'w, 'a>> {
    if arguments.iter().any(|argument| INFORMATIONAL.contains(argument)) {
        return Vec::new();
    }
    match name {
        "make" | "gmake" | "ninja" | "rake" => {
            let is_setting = |word: &&str| word.starts_with('-') || word.contains('=');
            if after_options(arguments).iter().all(is_setting) || subcommand(arguments) == "ci" {
                return vec![Invocation { class: General, qualifier: None, operands: &[] }];
            }
            named_tasks(arguments)
        }
        "mvn" | "mvnw" => maven(arguments),
        "gradle" | "gradlew" | "sbt" | "just" | "task" | "turbo" | "nx" | "lerna" => {
            named_tasks(arguments)
        }
        _ => invocation(name, arguments).into_iter().collect(),
    }
}

fn invocation<'w, 'a>(name: &str, arguments: &'w [&'a str]) -> Option<Invocation<'w, 'a>> {
    let has = |option: &str| arguments.contains(&option);
    let after_subcommand = after_options(arguments).get(1..).unwrap_or_default();
    let of = |class, operands| Some(Invocation { class, qualifier: None, operands });
    match (name, subcommand(arguments)) {
        ("npm" | "pnpm" | "yarn" | "bun" | "deno" | "composer", _) => package_script(arguments),
        // These compile the tests, and run none.
        ("cargo", "t" | "test") if has("--no-run") => of(Build, after_subcommand),
        ("go", "test") if has("-c") || has("-exec=true") => of(Build, after_subcommand),
        ("cargo", "t") => of(Tests, after_subcommand),
        ("cargo", "nextest") => of(Tests, after_subcommand.get(1..).unwrap_or_default()),
        ("cargo", "b") => of(Build, after_subcommand),
        ("cargo", "c" | "check") => of(Types, after_subcommand),
        ("cargo", "clippy") => of(Lint, after_subcommand),
        ("cargo", _) => package_script(arguments),
        ("cmake", _) if has("--build") => of(Build, &[]),
        ("prettier" | "black" | "rustfmt", _) if has("--check") => of(Lint, arguments),
        ("biome" | "ruff", "format") if !has("--check") => None,
        ("biome" | "ruff", "check" | "ci" | "lint" | "format") => of(Lint, after_subcommand),
        ("node", _) if has("--test") => of(Tests, after_options(arguments)),
        ("node", _) if has("--check") => of(Types, after_options(arguments)),
        ("php", _) if has("-l") => of(Types, after_options(arguments)),
        ("php", _) | ("python" | "python3", "manage.py") if has("test") => {
            of(Tests, after_subcommand.get(1..).unwrap_or_default())
        }
        ("node" | "tsx" | "bash" | "sh" | "ruby" | "php" | "python" | "python3", script) => {
            program_or_file(script, after_subcommand)
        }
        (_, task) if TAKES_SUBCOMMAND.contains(&name) => named_task(task, after_subcommand),
        _ => program_or_file(name, arguments),
    }
}

const TAKES_SUBCOMMAND: &[&str] = &[
    "go", "dotnet", "swift", "zig", "mix", "dart", "flutter", "bazel", "meson", "docker", "podman",
    "vite", "next", "nuxt", "astro", "ng", "playwright", "rails", "uv", "poetry", "stack", "cabal",
];

/// A known runner, or one of the project's scripts that its name gives away.
fn program_or_file<'w, 'a>(path: &str, operands: &'w [&'a str]) -> Option<Invocation<'w, 'a>> {
    let name = base_name(path);
    if let Some(class) = class_of_runner(name) {
        let operands = operands.strip_prefix(&["run"]).unwrap_or(operands);
        return Some(Invocation { class, qualifier: None, operands });
    }
    let (stem, extension) = name.rsplit_once('.')?;
    if is_scratch_script(path, stem, extension) { None } else { named_task(stem, operands) }
}

/// An agent tries things in `test-colors.js` or `/tmp/check.sh`. A project has `scripts/lint.mjs`,
/// `test.sh`, `add.test.mjs` and `tests/test_fees.py`.
fn is_scratch_script(path: &str, stem: &str, extension: &str) -> bool {
    let is_in_project_folder =
        path.split('/').any(|part| matches!(part, "scripts" | "tests" | "tools" | "ci" | "bin"));
    let is_usual_name = matches!(extension, "sh" | "ps1")
        || [".test", ".spec", "_test", "_tests", "-tests", "runtests"]
            .iter()
            .any(|end| stem.ends_with(end))
        || matches!(stem, "build" | "lint");
    path.contains("tmp/") || !(is_in_project_folder || is_usual_name)
}

fn class_of_runner(name: &str) -> Option<CheckClass> {
    Some(match name.split_once('@').map_or(name, |(name, _version)| name) {
        "jest" | "vitest" | "mocha" | "ava" | "pytest" | "py.test" | "unittest" | "tox" | "nox"
        | "ctest" | "rspec" | "phpunit" | "pest" | "bats" => Tests,
        "webpack" | "esbuild" | "rollup" | "tsup" | "rustc" | "javac" | "kotlinc" | "gcc"
        | "g++" | "cc" | "c++" | "clang" | "clang++" | "msbuild" | "xcodebuild" => Build,
        "tsc" | "tsgo" | "vue-tsc" | "svelte-check" | "py_compile" | "compileall" | "mypy"
        | "pyright" | "phpstan" | "psalm" => Types,
        "eslint" | "oxlint" | "biome" | "ruff" | "stylelint" | "pylint" | "flake8"
        | "golangci-lint" | "staticcheck" | "clang-tidy" | "rubocop" | "shellcheck"
        | "pre-commit" => Lint,
        _ => return None,
    })
}

pub(super) fn language_of(program: &str) -> Option<Language> {
    Some(match program {
        "npm" | "pnpm" | "yarn" | "bun" | "deno" | "node" | "tsx" | "jest" | "vitest" | "mocha"
        | "tsc" | "tsgo" | "eslint" | "biome" | "prettier" | "vite" => Language::JavaScript,
        "python" | "python3" | "pytest" | "unittest" | "tox" | "mypy" | "pyright" | "ruff"
        | "black" | "flake8" | "pylint" => Language::Python,
        "cargo" | "rustc" | "rustfmt" => Language::Rust,
        "go" | "golangci-lint" | "staticcheck" => Language::Go,
        "mvn" | "mvnw" | "gradle" | "gradlew" | "sbt" | "javac" => Language::Java,
        "dotnet" | "msbuild" => Language::DotNet,
        "ruby" | "rspec" | "rubocop" | "rake" | "rails" => Language::Ruby,
        "php" | "composer" | "phpunit" | "pest" | "phpstan" => Language::Php,
        _ => return None,
    })
}

/// The arguments of a package manager: `test`, `run -s lint:css`, `workspace web build`, `vitest`.
fn package_script<'w, 'a>(arguments: &'w [&'a str]) -> Option<Invocation<'w, 'a>> {
    let mut words = after_options(arguments);
    // `-w` takes a value for npm, and none for pnpm.
    if arguments.first() == Some(&"-w") && words.len() > 1 && class_of_task(words[0]).is_none() {
        words = &words[1..];
    }
    while let ["run" | "run-script" | "task" | "exec" | "turbo", rest @ ..]
    | ["workspace", _, rest @ ..] = words
    {
        words = after_options(rest);
    }
    let (&script, operands) = words.split_first()?;
    match script {
        "t" => Some(Invocation { class: Tests, qualifier: None, operands }),
        // A bare `npm ci` installs.
        "ci" if arguments.contains(&"run") => {
            Some(Invocation { class: General, qualifier: None, operands })
        }
        "fmt" if operands.contains(&"--check") => {
            Some(Invocation { class: Lint, qualifier: Some("fmt".to_owned()), operands })
        }
        _ if class_of_runner(script).is_some() => invocation(script, operands),
        _ => named_task(script, operands),
    }
}

/// Maven runs every phase up to the last that it is given.
fn maven<'w, 'a>(arguments: &'w [&'a str]) -> Vec<Invocation<'w, 'a>> {
    let has = |words: &[&str]| arguments.iter().any(|argument| words.contains(argument));
    if !has(&["package", "install", "verify"]) {
        return named_tasks(arguments);
    }
    let skips_tests = arguments.iter().any(|argument| {
        argument.starts_with("-DskipTests") || argument.starts_with("-Dmaven.test.skip")
    });
    let classes: &[CheckClass] = if skips_tests { &[Build] } else { &[Build, Tests] };
    classes.iter().map(|&class| Invocation { class, qualifier: None, operands: &[] }).collect()
}

/// `make lint test` runs two checks.
fn named_tasks<'w, 'a>(arguments: &'w [&'a str]) -> Vec<Invocation<'w, 'a>> {
    let mut tasks = Vec::new();
    let mut before = "";
    for &word in arguments {
        let is_value = matches!(before, "-C" | "-x" | "-f" | "-p" | "-pl" | "--tests");
        if !is_value && !word.starts_with('-') && !word.contains('=') {
            tasks.extend(named_task(word, &[]));
        }
        before = word;
    }
    tasks
}

fn named_task<'w, 'a>(task: &str, operands: &'w [&'a str]) -> Option<Invocation<'w, 'a>> {
    let class = class_of_task(task)?;
    let narrows = |word: &&str| class_of_word(word).is_none() && !NEUTRAL_WORDS.contains(word);
    let mut narrowing: Vec<&str> = words_of(task).filter(narrows).collect();
    if task.contains("e2e") {
        narrowing.push("e2e");
    }
    let qualifier = (!narrowing.is_empty()).then(|| narrowing.join(":"));
    Some(Invocation { class, qualifier, operands })
}

/// Words in a task's name that do not narrow it.
const NEUTRAL_WORDS: &[&str] = &["", "run", "ci", "fix", "once", "cov", "type", "types"];

/// A script or target name: `test`, `type-check`, `:app:assembleDebug`, but not `build:watch`.
fn class_of_task(task: &str) -> Option<CheckClass> {
    // Code that is run with `-e` can hold any word.
    if !task.chars().all(|it| it.is_alphanumeric() || ":-_./@#".contains(it)) {
        return None;
    }
    if words_of(task).any(|word| matches!(word, "watch" | "clean" | "install")) {
        return None;
    }
    let mut classes = words_of(task).filter_map(class_of_word);
    let first = classes.next()?;
    if words_of(task).any(|word| matches!(word, "type" | "types")) {
        return Some(Types);
    }
    // In `check:lint` the second word tells more.
    Some(if first == General { classes.next().unwrap_or(General) } else { first })
}

fn class_of_word(word: &str) -> Option<CheckClass> {
    Some(match word {
        "test" | "tests" | "spec" | "e2e" | "coverage" => Tests,
        "build" | "compile" | "assemble" => Build,
        "typecheck" => Types,
        "lint" | "vet" | "analyze" => Lint,
        "check" | "verify" | "validate" | "all" => General,
        _ => return None,
    })
}

/// Of a word in camel case, only the start counts.
fn words_of(task: &str) -> impl Iterator<Item = &str> {
    let parts = task.split([':', '-', '_', '.']);
    parts.map(|part| part.split(char::is_uppercase).next().unwrap_or_default())
}
