//! What the name of a task or a script says that it checks.

use super::class::CheckClass::{self, Build, Format, General, Lint, Tests, Types};

/// Words that neither name a class nor narrow it.
const NEUTRAL_WORDS: &[&str] = &[
    "", "run", "fix", "write", "once", "cov", "type", "types", "verbose", "quiet", "race", "js",
    "ts", "sh", "py", "mjs", "ps1",
];

/// Tests that a plain run usually leaves out.
pub(super) const EXTRA_SUITES: &[&str] =
    &["e2e", "integration", "smoke", "acceptance", "functional", "slow", "browser"];

/// Stands for every extra suite and feature.
pub(super) const EVERYTHING: &str = "--all-features";

/// `test`, `type-check`, `:app:assembleDebug`, but not `build:watch`.
pub(super) fn class_of_task(task: &str) -> Option<CheckClass> {
    // Code that is run with `-e` can hold any word.
    if !task.chars().all(|it| it.is_alphanumeric() || ":-_./@#".contains(it)) {
        return None;
    }
    let words = words_of(task);
    let has = |wanted: &[&str]| words.iter().any(|word| wanted.contains(&word.as_str()));
    if has(&["watch", "clean", "install", "dev", "setup", "list", "ui", "deploy", "release"]) {
        return None;
    }
    let mut classes = words.iter().filter_map(|word| class_of_word(word));
    let first = classes.next();
    if has(&["type", "types"]) && first.is_some() || words == ["types"] {
        return Some(Types);
    }
    // In `check:lint` the second word tells more, and `compileTests` runs no test.
    match first? {
        General => Some(classes.next().unwrap_or(General)),
        Tests if has(&["compile", "classes"]) => Some(Build),
        class => Some(class),
    }
}

/// The same for the title of a CI job or of a hook, such as "E2E Tests (linux)".
pub(super) fn class_of_title(title: &str) -> Option<CheckClass> {
    let words: String =
        title.chars().map(|it| if it.is_alphanumeric() { it } else { '-' }).collect();
    class_of_task(&words)
}

/// Whether it rewrites files to mend their style: `format` and `lint:fix`, but not `format:check`.
pub(super) fn is_fixing_task(task: &str) -> bool {
    let words = words_of(task);
    let has = |wanted: &[&str]| words.iter().any(|word| wanted.contains(&word.as_str()));
    match class_of_task(task) {
        Some(Format) => !has(&["check", "verify", "lint"]),
        Some(Lint | General) => has(&["fix", "write"]),
        _ => false,
    }
}

/// The words that tell it from the plain task of its class: `unit` in `test:unit`.
pub(super) fn qualifiers(task: &str) -> Vec<String> {
    let mut words = words_of(task);
    let is_tests = class_of_task(task) == Some(Tests);
    for word in
        words.iter_mut().filter(|word| is_tests && matches!(word.as_str(), "all" | "ci" | "full"))
    {
        *word = EVERYTHING.to_owned();
    }
    let narrows = |word: &str| class_of_word(word).is_none() && !NEUTRAL_WORDS.contains(&word);
    words.retain(|word| narrows(word) || word == "e2e");
    words
}

fn class_of_word(word: &str) -> Option<CheckClass> {
    Some(match word {
        "test" | "tests" | "runtests" | "spec" | "e2e" | "coverage" => Tests,
        "build" | "compile" | "assemble" => Build,
        "typecheck" | "tsc" => Types,
        "lint" | "vet" | "analyze" | "clippy" => Lint,
        "format" | "fmt" | "prettier" => Format,
        "check" | "checks" | "verify" | "validate" | "all" | "ci" => General,
        _ => return None,
    })
}

/// In lower case. A capital after a small letter starts a new word.
fn words_of(task: &str) -> Vec<String> {
    let mut words = vec![String::new()];
    let mut follows_small = false;
    for character in task.chars() {
        let is_break = ":-_.#/ ".contains(character);
        if is_break || (follows_small && character.is_uppercase()) {
            words.push(String::new());
        }
        if let Some(word) = words.last_mut().filter(|_| !is_break) {
            word.extend(character.to_lowercase());
        }
        follows_small = character.is_lowercase();
    }
    words
}
