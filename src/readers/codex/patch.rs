//! The edits in a patch of Codex's own format, and in a unified diff.

use crate::session::{Change, EditText};

pub(super) const OPENING: &str = "*** Begin Patch";

pub(super) fn edits(patch: &str) -> Vec<EditText> {
    let body = patch.split_once(OPENING).map_or(patch, |(_, body)| body);
    let mut edits = Vec::new();
    let mut lines = body.lines().take_while(|line| line.trim_end() != "*** End Patch").peekable();
    while let Some(line) = lines.next() {
        let Some((verb, path)) =
            line.strip_prefix("*** ").and_then(|line| line.split_once(" File: "))
        else {
            continue;
        };
        let path = path.trim();
        let moved_to = lines
            .next_if(|line| line.starts_with("*** Move to: "))
            .map(|line| line["*** Move to: ".len()..].trim());
        let section = std::iter::from_fn(|| {
            lines.next_if(|line| !line.starts_with("*** ") || *line == "*** End of File")
        });
        match verb {
            "Add" => {
                let text = section
                    .flat_map(|line| [line.strip_prefix('+').unwrap_or(line), "\n"])
                    .collect();
                edits.push(EditText { path: path.to_owned(), change: Change::Write(text) });
            }
            "Delete" => edits.push(EditText { path: path.to_owned(), change: Change::Delete }),
            _ => edits.extend(of_update(path, moved_to, section)),
        }
    }
    edits
}

/// One replacement for each hunk.
pub(super) fn of_update<'a>(
    path: &str,
    moved_to: Option<&str>,
    lines: impl Iterator<Item = &'a str>,
) -> Vec<EditText> {
    let mut hunks: Vec<(Vec<&str>, Vec<&str>)> = vec![Default::default()];
    for line in lines {
        if line.starts_with("@@") {
            hunks.push(Default::default());
        }
        let Some((old, new)) = hunks.last_mut() else { continue };
        match line.split_at_checked(1).unwrap_or((" ", "")) {
            ("-", text) => old.push(text),
            ("+", text) => new.push(text),
            (" ", text) => {
                old.push(text);
                new.push(text);
            }
            _ => {}
        }
    }
    let mut changes: Vec<Change<String>> = Vec::new();
    for (old, new) in hunks.into_iter().filter(|(old, new)| old != new) {
        changes.push(Change::Replace { old: old.join("\n"), new: new.join("\n") });
    }
    if changes.is_empty() {
        changes.push(Change::Unstated);
    }
    let target = moved_to.unwrap_or(path);
    let mut edits: Vec<EditText> =
        changes.into_iter().map(|change| EditText { path: target.to_owned(), change }).collect();
    if target != path {
        edits.push(EditText { path: path.to_owned(), change: Change::Delete });
    }
    edits
}
