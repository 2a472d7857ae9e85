//! The edits in the hunks of a diff.

use crate::session::{Change, EditText};

/// One replacement for each hunk.
pub(super) fn edits<'a>(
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
