//! The sentences with which Claude Code says how a call ended.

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
    split_exit_code(output).map_or(output, |(_, printed)| printed)
}

/// What the user typed in place of an approval.
pub(super) fn said_instead(refusal: &str) -> Option<&str> {
    let said = refusal.split_once("the user said:")?.1;
    let said = said.split("\n\nNote: The user's next message").next()?.trim();
    (!said.is_empty()).then_some(said)
}

/// How a background command ended, from the result of a call that asked for its output.
pub(super) fn polled_end(output: &str) -> Option<Ended> {
    let before_output = output.split("<output>").next()?.split("<stdout>").next()?;
    inside(before_output, "exit_code")?.trim().parse().ok().map(Ended::with_code)
}

fn split_exit_code(output: &str) -> Option<(i32, &str)> {
    let rest = output.trim_start_matches("Error: ").strip_prefix("Exit code ")?;
    let (code, printed) = rest.split_once('\n').unwrap_or((rest, ""));
    Some((code.trim().parse().ok()?, printed))
}
