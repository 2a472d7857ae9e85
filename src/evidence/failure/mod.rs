//! Decides whether a tool result is a failure, and why. docs/failure-rules.md says what counts.

mod check;
mod command;
mod fingerprint;
mod rank;
mod rule;
mod scan;
mod shell;
mod table;
#[cfg(test)]
mod tests;

use command::CommandLine;
pub use fingerprint::fingerprint;
use rule::Kind;
use scan::Hit;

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
    /// The line that says why, with the next one where it only introduces that: verbatim and trimmed, neither
    /// shortened nor redacted.
    pub cause: String,
    /// A digest of what tells this failure from others with the same cause: the other compiler errors and failed
    /// tests, the compared values, or the command when it printed no reason.
    pub variant: Option<u32>,
    pub category: Category,
    /// The tool reported success.
    pub hidden: bool,
}

impl Failure {
    /// What every occurrence of this failure has in common, built on the cause as it may be shown.
    pub fn fingerprint(&self, redacted_cause: &str) -> String {
        let common = fingerprint(redacted_cause);
        match self.variant {
            Some(variant) => format!("{common} [{variant:08x}]"),
            None => common,
        }
    }
}

/// The failure that `outcome` shows, whatever the tool reported.
pub fn classify<'a>(outcome: &Outcome<'a>) -> Option<Failure> {
    let hits = explain(outcome)?;
    let (cause, others) = hits.split_first()?;
    let category = (cause.line.lines().chain(cause.detail).flat_map(rule::matching))
        .map(|(rule, _)| rule.category)
        .find(|category| *category != Category::Other)
        .unwrap_or(Category::Other);
    let variant = match (category, cause.kind) {
        (Category::Other, Kind::Trailer) => fingerprint::variant(outcome.command.into_iter()),
        (Category::Other, _) => {
            // Runners name a failed test again in their summary, which is all that `| tail` leaves.
            let mut named = foldhash::HashSet::from_iter([cause.line]);
            let is_news = |hit: &&Hit<'a>| hit.identifies && (hit.kind != Kind::FailedTest || named.insert(hit.line));
            let errors = others.iter().filter(is_news);
            fingerprint::variant(errors.flat_map(Hit::lines).chain(cause.detail))
        }
        // What is missing is one failure, however much it breaks.
        _ => None,
    };
    Some(Failure { cause: cause.line.to_owned(), variant, category, hidden: !outcome.is_error })
}

/// Up to `limit` distinct error lines of a failed output, the most telling first, starting with the cause.
pub fn error_lines<'a>(outcome: &Outcome<'a>, limit: usize) -> Vec<&'a str> {
    let hits = explain(outcome).unwrap_or_default();
    let cause_and_detail = hits.iter().take(1).flat_map(Hit::lines);
    let mut seen = foldhash::HashSet::default();
    let lines = cause_and_detail.chain(hits.iter().map(|hit| hit.line));
    lines.filter(|line| !line.is_empty() && seen.insert(*line)).take(limit).collect()
}

/// Whether the user stopped the call.
pub fn was_stopped(outcome: &Outcome) -> bool {
    // A command that ends by itself gets Pi's exit line after these words, so it cannot fake them.
    let (_, last) = split_last_line(outcome.output);
    outcome.is_error
        && matches!(
            last.trim_start_matches("Error: ").trim_end_matches('.'),
            "Command aborted"
                | "Operation aborted"
                | "aborted"
                | "This operation was aborted"
                | "Request was aborted"
                | "Skipped due to queued user message"
        )
}

/// Whether the command line runs a test, a build, a type check or a linter.
pub fn is_check(command: &str) -> bool {
    CommandLine::parse(command).is_check()
}

/// The lines that explain a failure, the cause first, or `None` when nothing went wrong.
fn explain<'a>(outcome: &Outcome<'a>) -> Option<Vec<Hit<'a>>> {
    if was_stopped(outcome) || (outcome.command.is_none() && !outcome.is_error) {
        return None;
    }
    let Some(command) = outcome.command.map(CommandLine::parse) else {
        return Some(explain_tool_error(outcome.output));
    };
    let (output, ending) = Ending::split(outcome, &command);
    let silent = matches!(output.trim(), "" | "(no output)");
    let failed = match ending {
        Ending::Exit(_, 0 | BROKEN_PIPE) => false,
        Ending::Exit(_, code) => !command.answers_no(code, silent),
        Ending::Cut(_) | Ending::Unstated => outcome.is_error,
    };
    let hits = scan::hits(output, Some(&command), failed);
    let has_proof = hits.iter().any(Hit::proves_failure);
    if !failed && !has_proof {
        return None;
    }
    let mut hits = rank::rank(hits, output, failed);
    match ending {
        Ending::Cut(line) => hits.insert(0, Hit::new(line, Kind::Trailer)),
        // What a program last printed does not say why it was killed.
        Ending::Exit(line, TIMED_OUT | 129..=159) if !has_proof => hits.insert(0, Hit::new(line, Kind::Trailer)),
        Ending::Exit(line, _) if hits.is_empty() => hits.push(Hit::new(line, Kind::Trailer)),
        Ending::Unstated if hits.is_empty() => hits.push(Hit::new(split_last_line(output).1, Kind::Trailer)),
        _ => {}
    }
    Some(hits)
}

/// A tool other than the shell opens with its reason, unless it passes on a program's output.
fn explain_tool_error(output: &str) -> Vec<Hit<'_>> {
    let hits = scan::hits(output, None, true);
    let has_proof = hits.iter().any(Hit::proves_failure);
    let mut hits = rank::rank(hits, output, false);
    if !has_proof {
        hits.insert(0, Hit::new(output.trim_start().lines().next().unwrap_or_default().trim_end(), Kind::Message));
    }
    hits
}

/// The exit code of timeout(1).
const TIMED_OUT: i32 = 124;
/// The exit code of a writer whose reader, such as `head`, had seen enough.
const BROKEN_PIPE: i32 = 141;

/// The line that Pi appends to a failed command's output, or that a closing `echo $?` printed.
#[derive(Clone, Copy)]
enum Ending<'a> {
    Exit(&'a str, i32),
    /// The command timed out or was killed.
    Cut(&'a str),
    Unstated,
}

impl<'a> Ending<'a> {
    /// Parts what the command printed from what Pi says of it.
    fn split(outcome: &Outcome<'a>, command: &CommandLine) -> (&'a str, Self) {
        let (output, last) = split_last_line(outcome.output);
        if outcome.is_error {
            if let Some(code) = last.strip_prefix("Command exited with code ").and_then(|code| code.parse().ok()) {
                return (output, Self::Exit(last, code));
            }
            if last.starts_with("Command timed out") || last.starts_with("Command terminated") {
                return (output, Self::Cut(last));
            }
        } else if let Some(code) = command.echoed_exit_code(last) {
            return (output, Self::Exit(last, code));
        }
        (outcome.output, Self::Unstated)
    }
}

fn split_last_line(text: &str) -> (&str, &str) {
    let text = text.trim_end();
    let (before, last) = text.rsplit_once('\n').unwrap_or(("", text));
    (before, last.trim_start())
}
