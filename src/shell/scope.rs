//! How much of a project a check covers, so that one passing file does not clear a failed suite.

use super::check::{CheckClass, Invocation, Language, language_of};
use super::program::Program;
use crate::session::paths;

/// Options that move a runner to another folder.
const FOLDER_OPTIONS: &[&str] = &["-C", "--prefix", "--cwd", "--dir", "--directory"];

/// Options whose value picks some of the tests or packages, or leaves some out.
const FILTER_OPTIONS: &[&str] = &[
    "-k", "-m", "-t", "-p", "-g", "-x", "-E", "-F", "-R", "-w", "-pl", "-run", "-skip", "-Dtest",
    "--grep", "--filter", "--package", "--project", "--workspace", "--test", "--tests", "--bin",
    "--example", "--skip", "--exclude", "--ignore", "--deselect", "--shard", "--testNamePattern",
    "--test-name-pattern", "--testPathPattern", "--testPathPatterns", "--testPathIgnorePatterns",
];

/// Options that narrow a run with no value.
const FILTER_FLAGS: &[&str] = &[
    "--lib", "--doc", "--bins", "--lf", "--last-failed", "--changed", "--onlyChanged",
    "--onlyFailures", "--only-failures", "--staged", "-short",
];

/// Options whose value says how to run, and not what.
const SETTING_OPTIONS: &[&str] = &[
    "-c", "-j", "-n", "-o", "-r", "-D", "-W", "-A", "-count", "-timeout", "-tags", "--config",
    "--reporter", "--format", "--output-format", "--message-format", "--tb", "--color", "--ext",
    "--timeout", "--features", "--target", "--profile", "--deny", "--cov", "--module", "--lib-dir",
    "--moduleResolution", "--logger", "--verbosity", "--configuration", "--test-reporter",
];

/// One check, apart from how it was typed.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) struct CheckCommand {
    pub class: CheckClass,
    language: Option<Language>,
    /// The files and folders that it covers, resolved. Never empty.
    paths: Box<[String]>,
    /// What narrows it besides: test names, packages, exclusions.
    filters: Box<[String]>,
}

impl CheckCommand {
    /// `folder` is where the program runs, and `cwd` is the session's.
    pub(super) fn of(
        program: &Program,
        check: Invocation,
        folder: &str,
        cwd: Option<&str>,
    ) -> Self {
        let mut folder = folder.to_owned();
        let mut filters: Vec<String> = check.qualifier.into_iter().collect();
        for (option, value) in options(program) {
            if FOLDER_OPTIONS.contains(&option) {
                folder = paths::join(&folder, value);
            } else if FILTER_FLAGS.contains(&option) {
                filters.push(option.to_owned());
            } else if is_filter(program, option) && !value.is_empty() {
                filters.push(format!("{option}={value}"));
            }
        }
        let mut covered = Vec::new();
        for operand in operands(program, check.operands) {
            covered.push(paths::resolve(cwd, &paths::join(&folder, &target(program, operand))));
        }
        if covered.is_empty() {
            covered.push(paths::resolve(cwd, &folder));
        }
        let language = language_of(program.name);
        Self { class: check.class, language, paths: covered.into(), filters: filters.into() }
    }

    /// Whether a pass of this class says that `other` would pass too.
    pub(crate) fn stands_for(&self, other: &Self) -> bool {
        match (self.class, other.class) {
            (CheckClass::Build, CheckClass::Types) => true,
            (CheckClass::General, other) => other != CheckClass::Tests,
            (own, other) => own == other,
        }
    }

    /// Whether this runs at least what `other` runs.
    pub(crate) fn includes(&self, other: &Self) -> bool {
        let is_covered = |path: &String| self.paths.iter().any(|own| paths::is_within(path, own));
        other.paths.iter().all(is_covered)
            && self.filters.iter().all(|filter| other.filters.contains(filter))
    }

    /// Whether it covers only files in the system's temporary folder, where agents try things out.
    pub(super) fn is_scratch(&self) -> bool {
        self.paths.iter().all(|path| paths::is_scratch(path))
    }

    pub(crate) fn may_share_language(&self, other: &Self) -> bool {
        self.language.zip(other.language).is_none_or(|(own, other)| own == other)
    }
}

/// Each option, with the word that is its value if it takes one.
fn options<'a>(program: &Program<'a>) -> Vec<(&'a str, &'a str)> {
    let mut options = Vec::new();
    for (at, &word) in program.arguments.iter().enumerate() {
        if word.starts_with('-') || (word == "workspace" && program.name == "yarn") {
            let next = program.arguments.get(at + 1).filter(|next| !next.starts_with('-'));
            options.push(word.split_once('=').unwrap_or((word, next.copied().unwrap_or_default())));
        }
    }
    options
}

fn is_filter(program: &Program, option: &str) -> bool {
    match (program.name, option) {
        ("yarn", "workspace") => true,
        ("pytest", "-x" | "-p" | "-s") | ("pnpm", "-w") | ("node", "--test") => false,
        ("cargo", "--workspace" | "--tests") => false,
        _ => FILTER_OPTIONS.contains(&option),
    }
}

/// A word after an unknown option counts too: taking a check for narrower than it is never makes
/// a false pass.
fn operands<'a>(program: &Program, words: &[&'a str]) -> Vec<&'a str> {
    let mut operands = Vec::new();
    let mut before = "";
    for &word in words {
        let is_value = SETTING_OPTIONS.contains(&before)
            || FOLDER_OPTIONS.contains(&before)
            || is_filter(program, before);
        let is_number = word.bytes().all(|byte| byte.is_ascii_digit());
        let is_verb = matches!(word, "run" | "discover" | "analyse");
        if !is_value && !is_number && !is_verb && !word.starts_with('-') {
            operands.push(word);
        }
        before = word;
    }
    operands
}

/// The path that an operand covers.
fn target(program: &Program, operand: &str) -> String {
    if program.name == "go" {
        // Without `...`, Go takes one package and none of those under it.
        return operand.strip_suffix("...").map_or(format!("{operand}/*.go"), str::to_owned);
    }
    let is_whole_suite = matches!(operand.trim_matches(['.', '/']), "test" | "tests" | "spec");
    if is_whole_suite { ".".to_owned() } else { operand.to_owned() }
}
