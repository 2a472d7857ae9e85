//! Commands that go on in the background, and the ways in which their output is shown later.

use super::typed::inside;
use crate::session::Ended;

/// Asked for, moved there by the user, or moved there at a time limit.
const STARTS: [&str; 5] = [
    "Command running in background",
    "Command was manually backgrounded",
    "Command was moved to the background",
    "Command did not complete within its",
    "Command exceeded the assistant-mode blocking budget",
];
/// They print a file's lines, or nothing of note.
const DISPLAYS: [&str; 12] = [
    "cat", "tail", "head", "grep", "rg", "sed", "type", "Get-Content", "sleep", "echo", "wc",
    "true",
];

pub(super) fn is_start(output: &[u8]) -> bool {
    STARTS.iter().any(|opening| output.starts_with(opening.as_bytes()))
}

pub(super) fn id_in_start(output: &str) -> Option<&str> {
    output.split_once("ID: ")?.1.split(['.', ')', ' ', '\n']).next()
}

/// The task whose output is in this file.
pub(super) fn id_in_path(path: &str) -> Option<&str> {
    let (folder, id) = path.strip_suffix(".output")?.rsplit_once(['/', '\\'])?;
    folder.ends_with("tasks").then_some(id)
}

/// The one task whose output this command shows, if that is all it does.
pub(super) fn displayed_by(command: &str) -> Option<&str> {
    let mut shown = None;
    let lists = command.split([';', '\n']).flat_map(|list| list.split("&&"));
    for pipeline in lists.flat_map(|list| list.split("||")) {
        let mut words = pipeline.split_whitespace();
        let Some(program) = words.next() else { continue };
        if !DISPLAYS.contains(&program) {
            return None;
        }
        let ids = words.filter_map(|word| id_in_path(word.trim_matches(['"', '\''])));
        for id in ids.filter(|_| !matches!(program, "wc" | "echo")) {
            if *shown.get_or_insert(id) != id {
                return None;
            }
        }
    }
    shown
}

/// A field of what `TaskOutput` or `BashOutput` returned. The task's own output cannot fake one.
pub(super) fn polled<'a>(poll: &'a str, field: &str) -> Option<&'a str> {
    inside(poll.split("<output>").next()?.split("<stdout>").next()?, field).map(str::trim)
}

pub(super) fn polled_end(poll: &str) -> Option<Ended> {
    // The code of a task that was stopped on purpose says nothing of its work.
    if polled(poll, "status") == Some("killed") {
        return None;
    }
    polled(poll, "exit_code")?.parse().ok().map(Ended::with_code)
}

pub(super) fn polled_output(poll: &str) -> String {
    let streams = match inside(poll, "output") {
        Some(output) => vec![output],
        None => ["stdout", "stderr"].iter().filter_map(|name| inside(poll, name)).collect(),
    };
    streams.iter().map(|stream| stream.trim_matches('\n')).collect::<Vec<_>>().join("\n")
}

/// The file's lines in what `Read` returned. The other lines are Claude Code's own.
pub(super) fn without_line_numbers(read: &str) -> String {
    let mut lines = Vec::new();
    for line in read.lines() {
        if let Some((number, text)) = line.split_once(['\t', '→'])
            && number.trim_start().parse::<u64>().is_ok()
        {
            lines.push(text);
        }
    }
    lines.join("\n")
}
