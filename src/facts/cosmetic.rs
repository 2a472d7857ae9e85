//! Whether an edit changes only comments or layout, so that checks before it still hold.

use super::line_counts::without_common_lines;
use crate::checks::Language;
use crate::session::paths::file_name;

/// A comment that starts so tells a compiler or a runner what to do.
const DIRECTIVES: &[&str] =
    &["go:", "+build", "@ts-", "/ <reference", "!", "@jest-", "@vitest-", "type:"];

pub(super) fn is_cosmetic(path: &str, old: &str, new: &str) -> bool {
    let extension = file_name(path).rsplit('.').next().unwrap_or_default();
    let (markers, heeds_indent): (&[&str], bool) = match (Language::of_file(path), extension) {
        (Some(Language::Python), _) | (None, "yml" | "yaml") => (&["#"], true),
        (Some(Language::Ruby | Language::Elixir), _) | (None, "sh" | "toml") => (&["#"], false),
        (Some(_), _) | (None, "css" | "scss") => (&["//", "/*", "*/", "* "], false),
        (None, _) => return false,
    };
    let (old, new) = without_common_lines(old, new);
    code_lines(old, markers, heeds_indent).eq(code_lines(new, markers, heeds_indent))
}

fn code_lines<'a>(
    text: &'a str,
    markers: &'a [&str],
    heeds_indent: bool,
) -> impl Iterator<Item = &'a str> {
    text.lines().filter_map(move |line| {
        let start = line.trim_start();
        let comment = markers.iter().find_map(|marker| start.strip_prefix(marker));
        let is_directive =
            |text: &str| DIRECTIVES.iter().any(|it| text.trim_start().starts_with(it));
        // Code may follow a comment that closes on its line.
        let is_all_comment =
            |text: &str| text.split_once("*/").is_none_or(|(_, after)| after.trim().is_empty());
        if matches!(start, "" | "*")
            || comment.is_some_and(|text| !is_directive(text) && is_all_comment(text))
        {
            return None;
        }
        Some(
            without_closing_comment(if heeds_indent { line } else { start }, markers[0]).trim_end(),
        )
    })
}

/// Only where no quote could make the marker part of a string.
fn without_closing_comment<'a>(line: &'a str, marker: &str) -> &'a str {
    let start = line.rfind(marker).filter(|&at| line[..at].ends_with([' ', '\t']));
    match start {
        Some(at) if !line[at..].contains(['"', '\'', '`']) && !line[..at].trim().is_empty() => {
            &line[..at]
        }
        _ => line,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn comments_and_layout_are_cosmetic_unless_they_have_a_meaning() {
        for (path, old, new, expected) in [
            ("a.ts", "// old\nrun();", "/** New. */\n\n  run(); // why", true),
            ("a.py", "x = 1", "# Why.\nx = 1  # more", true),
            ("a.ts", "run();", "// run();", false),
            ("a.ts", "run();", "/* why */ stop();\nrun();", false),
            ("a.ts", "get('a // b')", "get('a // c')", false),
            ("a.py", "x = 1", "    x = 1", false),
            ("a.go", "package a", "//go:build e2e\npackage a", false),
            ("a.json", "1", " 1", false),
        ] {
            assert_eq!(is_cosmetic(path, old, new), expected, "{new}");
        }
    }
}
