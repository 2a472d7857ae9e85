//! The sentences with which Pi's tools, and our own refusals, say how a call ended.

use crate::session::{Action, Ended, ToolError};
use crate::text::split_last_line;

/// `reset/tool.ts` and `postmortem/review.ts` block calls with exactly these words.
const OUR_REFUSALS: [&str; 2] = [
    "pi-debrief: not run, because the same message calls reset_context.",
    "pi-debrief: no tool runs during a postmortem.",
];

/// How a call ended that Pi marked as an error.
pub(crate) fn ended(action: Action, output: &str) -> Ended {
    let output = output.trim();
    if OUR_REFUSALS.contains(&output) {
        return Ended::BlockedByUs;
    }
    // Pi's status comes after all that a command printed, so a command cannot fake one.
    if action == Action::Shell
        && let Some(ended) = shell_status(split_last_line(output).1)
    {
        return ended;
    }
    match bare(output) {
        "Operation aborted" | "Command aborted" => Ended::Interrupted,
        "Skipped due to queued user message" => Ended::Skipped,
        _ => Ended::ToolError(tool_error(output.lines().next().unwrap_or_default())),
    }
}

/// A tool passes these on both when the user stops it and when its own request is cut off.
pub(super) fn may_be_interrupted(output: &str) -> bool {
    matches!(
        bare(split_last_line(output).1),
        "aborted" | "Operation aborted" | "This operation was aborted" | "Request was aborted"
    )
}

pub(crate) fn printed(output: &str, ended: Ended) -> &str {
    let mut printed = output;
    if matches!(ended, Ended::Exit(_) | Ended::TimedOut { .. } | Ended::Killed) {
        let (before, last) = split_last_line(printed);
        if shell_status(last).is_some() {
            printed = before;
        }
    }
    let (before, last) = split_last_line(printed);
    if last.starts_with("[Showing lines ") || last.starts_with("[Showing last ") {
        printed = before;
    }
    if printed.trim() == "(no output)" { "" } else { printed }
}

fn shell_status(line: &str) -> Option<Ended> {
    if let Some(code) = line.strip_prefix("Command exited with code ") {
        return code.parse().ok().map(Ended::Exit);
    }
    if let Some(rest) = line.strip_prefix("Command timed out") {
        let seconds = rest.split(' ').find_map(|word| word.parse().ok());
        return Some(Ended::TimedOut { seconds });
    }
    if line.starts_with("Command terminated") {
        return Some(Ended::Killed);
    }
    (bare(line) == "Command aborted").then_some(Ended::Interrupted)
}

fn tool_error(first_line: &str) -> ToolError {
    let line = bare(first_line);
    let is_unknown_tool =
        matches!(line.split(' ').collect::<Vec<_>>()[..], ["Tool", _, "not", "found"]);
    if line.starts_with("Could not find the exact") || line.starts_with("Could not find edits[") {
        ToolError::TextNotFound
    } else if is_unknown_tool
        || line.contains(" is not available as a direct tool call")
        || line.contains("is not available and could not be downloaded")
    {
        ToolError::Unavailable
    } else if line.starts_with("Validation failed for tool") {
        ToolError::InvalidArguments
    } else if line.starts_with("Working directory does not exist") {
        ToolError::NoFolder
    } else {
        ToolError::Other
    }
}

/// Early versions of Pi put `Error: ` before a tool's message.
fn bare(line: &str) -> &str {
    line.trim_start_matches("Error: ").trim_end_matches('.')
}
