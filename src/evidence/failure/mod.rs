//! Decides whether a tool result is a failure, and why.

/// A finished tool call.
#[derive(Clone, Copy, Debug)]
pub struct Outcome<'a> {
    pub tool: &'a str,
    /// The command line, exactly when the call is a shell command.
    pub command: Option<&'a str>,
    /// The result's text, without terminal escapes and not yet redacted.
    pub output: &'a str,
    pub is_error: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Category {
    /// A missing command, module, credential or permission, or a tool that does not exist.
    Environment,
    /// An edit whose old text was not found.
    EditMismatch,
    Other,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Failure {
    /// The line that says why: verbatim and trimmed, neither shortened nor redacted.
    pub cause: String,
    pub category: Category,
    /// The tool reported success.
    pub hidden: bool,
}

pub fn classify(outcome: &Outcome) -> Option<Failure> {
    if was_stopped(outcome) {
        return None;
    }
    let last_line = || outcome.output.lines().map(str::trim).rfind(|line| !line.is_empty()).unwrap_or_default();
    let cause = error_lines(outcome, 1).pop().or_else(|| outcome.is_error.then(last_line))?;
    let category = match cause {
        _ if cause.starts_with("Could not find") && outcome.tool == "edit" => Category::EditMismatch,
        _ if cause.contains("command not found") => Category::Environment,
        _ => Category::Other,
    };
    Some(Failure { cause: cause.to_owned(), category, hidden: !outcome.is_error })
}

/// What two occurrences of one error have in common.
pub fn fingerprint(cause: &str) -> String {
    cause.replace(|c: char| c.is_ascii_digit(), "")
}

/// Up to `limit` distinct error lines of a failed output, the cause first.
pub fn error_lines<'a>(outcome: &Outcome<'a>, limit: usize) -> Vec<&'a str> {
    let signs = ["error TS", ": error:", "command not found", "No such file or directory"];
    outcome
        .output
        .lines()
        .map(str::trim)
        .filter(|line| signs.iter().any(|sign| line.contains(sign)))
        .take(limit)
        .collect()
}

/// Whether the user stopped the call.
pub fn was_stopped(outcome: &Outcome) -> bool {
    outcome.is_error && ["Command aborted", "Operation aborted"].iter().any(|end| outcome.output.ends_with(end))
}

/// Whether the command line runs a test, a build, a type check or a linter.
pub fn is_check(command: &str) -> bool {
    command.split_whitespace().take(3).any(|word| matches!(word, "test" | "build" | "check" | "lint" | "tsc"))
}
