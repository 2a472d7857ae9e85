//! The sentences with which Claude Code says how a call ended.

use super::tasks;
use super::typed::inside;
use crate::session::{Ended, ToolError};

const REFUSALS: [&str; 8] = [
    "The user doesn't want to proceed with this tool use",
    "The user doesn't want to take this action",
    "Permission to use ",
    "Permission for this ",
    "Claude requested permissions",
    "This command requires approval",
    "Hook PreToolUse",
    "PreToolUse:",
];

/// Words of an error that comes from the machine, and not from a rule.
const MISHAPS: [&str; 11] = [
    "ENOENT", "ENOSPC", "EMFILE", "EAGAIN", "spawn ", "No suitable shell", "no longer exists",
    "does not exist", "Command failed", "Command was killed", "Command was aborted",
];

/// Whether a shell's error that has no exit code means that the command never ran. Rules, hooks
/// and plugins refuse in words of their own. Before version 2 no error had an exit code.
pub(super) fn is_refusal(output: &str, version: &str) -> bool {
    let first_line = printed(output).lines().next().unwrap_or_default();
    !version.starts_with("0.")
        && !version.starts_with("1.")
        && !MISHAPS.iter().any(|words| first_line.contains(words))
}

/// How a call ended that is marked as an error.
pub(super) fn ended(output: &str) -> Ended {
    if let Some((code, printed)) = split_exit_code(output) {
        let first_line = printed.lines().next().unwrap_or_default();
        return match first_line {
            _ if first_line.starts_with("Command timed out") => Ended::TimedOut { seconds: None },
            _ if first_line.starts_with("[Request interrupted by user") => Ended::Interrupted,
            _ => Ended::Exit(code),
        };
    }
    let message = printed(output).trim_start_matches("Error: ");
    let starts = |openings: &[&str]| openings.iter().any(|opening| message.starts_with(opening));
    if starts(&REFUSALS) || starts(&["Sibling tool call errored", "Cancelled: parallel tool call"])
    {
        Ended::Denied
    } else if starts(&["[Request interrupted by user", "Interrupted by user"]) {
        Ended::Interrupted
    } else if starts(&["Command timed out"]) {
        Ended::TimedOut { seconds: None }
    } else if starts(&["String to replace not found"]) {
        Ended::ToolError(ToolError::TextNotFound)
    } else if starts(&["No such tool available"]) {
        Ended::ToolError(ToolError::Unavailable)
    } else if starts(&["InputValidationError"]) {
        Ended::ToolError(ToolError::InvalidArguments)
    } else {
        Ended::ToolError(ToolError::Other)
    }
}

pub(super) fn printed(output: &str) -> &str {
    if output.starts_with("<tool_use_error>") {
        return inside(output, "tool_use_error").unwrap_or(output);
    }
    if output == "(Bash completed with no output)" {
        return "";
    }
    if tasks::is_start(output.as_bytes()) {
        return output.split_once('\n').map_or("", |(_, printed)| printed);
    }
    split_exit_code(output).map_or(output, |(_, printed)| printed)
}

/// What the user typed in place of an approval.
pub(super) fn said_instead(refusal: &str) -> Option<&str> {
    let said = refusal.split_once("the user said:")?.1;
    let said = said.split("\n\nNote: The user's next message").next()?.trim();
    (!said.is_empty()).then_some(said)
}

fn split_exit_code(output: &str) -> Option<(i32, &str)> {
    let rest = output.trim_start_matches("Error: ").strip_prefix("Exit code ")?;
    let (code, printed) = rest.split_once('\n').unwrap_or((rest, ""));
    Some((code.trim().parse().ok()?, printed))
}
