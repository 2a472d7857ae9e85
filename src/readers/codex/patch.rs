//! The edits in a patch of Codex's own format.

use crate::readers::hunks;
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
            _ => edits.extend(hunks::edits(path, moved_to, section)),
        }
    }
    edits
}
