//! The text of a Pi entry. Thinking, signatures, image data and tool details are never part of it.

use std::borrow::Cow;
use std::fmt::Write;

use serde_json::Value;

use super::entry::{Arguments, Blocks, Entry, Message};
use super::json::{Raw, mend_surrogates};
use crate::session::{Action, CallText, Content};

pub fn action_of(tool: &str) -> Action {
    match tool {
        "bash" | "powershell" => Action::Shell,
        "edit" | "write" => Action::Change,
        "reset_context" => Action::Reset,
        _ => Action::Other,
    }
}

pub fn content(entry: &Entry) -> Content {
    let message = &entry.message;
    let first = |fields: &[Raw]| fields.iter().find_map(|field| field.string()).unwrap_or_default().into_owned();
    let text = match (&*entry.kind.text(), &*message.role.text()) {
        ("message", "bashExecution") => shell_output(message),
        ("message", "branchSummary") => first(&[message.summary]),
        ("message", _) => text_of(&message.content),
        ("custom_message", _) => text_of(&entry.content),
        _ => first(&[entry.summary]),
    };
    let label = first(&[message.tool_name, message.command, message.custom_type, entry.custom_type]);
    Content { text, label, error: first(&[message.error_message]) }
}

/// The text of one JSON string, given with its quotes.
pub fn string(json: &[u8]) -> Option<String> {
    Raw(encoding_rs::UTF_8.decode_without_bom_handling(json).0.as_ref()).string().map(Cow::into_owned)
}

/// The new text that a `context_edit` gives its target.
pub fn replacement(entry: &Entry) -> String {
    text_of(&Raw(&mend_surrogates(entry.replacement.0)).shape::<Message>().content)
}

pub fn data(entry: &Entry) -> Value {
    serde_json::from_str(&mend_surrogates(entry.data.0)).unwrap_or_default()
}

pub fn calls(entry: &Entry) -> Vec<CallText> {
    entry.message.content.of_kind("toolCall").map(|block| describe(&block.name.text(), &block.arguments)).collect()
}

/// A call that Pi reports while it runs, with its arguments as JSON.
pub fn live_call(tool: &str, arguments: &str) -> CallText {
    describe(tool, &Raw(arguments).shape())
}

pub fn change(entry: &Entry, position: usize) -> String {
    let mut diff = String::new();
    if let Some(call) = entry.message.content.of_kind("toolCall").nth(position) {
        call.arguments.for_each_change(|old, new| {
            // A mark on each line would hide the secrets that span lines from redaction.
            if let Some(old) = old {
                let _ = writeln!(diff, "(old text)\n{}", old.text());
            }
            let _ = writeln!(diff, "(new text)\n{}", new.text());
        });
    }
    diff
}

fn describe(tool: &str, arguments: &Arguments) -> CallText {
    let action = action_of(tool);
    let main = match action {
        Action::Shell => arguments.get("command"),
        Action::Change => arguments.path(),
        Action::Reset | Action::Other => arguments.path().filter(|_| arguments.0.len() == 1),
    };
    let subject = main.and_then(Raw::string).map_or_else(|| list(arguments), Cow::into_owned);
    CallText { tool: tool.to_owned(), action, subject }
}

/// Sorted and respaced, so that the result does not depend on how the file was saved.
fn list(arguments: &Arguments) -> String {
    let canonical = |raw: Raw| match serde_json::from_str::<Value>(&mend_surrogates(raw.0)) {
        Ok(mut value) => {
            value.sort_all_objects();
            value.to_string()
        }
        Err(_) => "(nested too deeply to show)".to_owned(),
    };
    let pairs: std::collections::BTreeMap<_, _> = arguments.0.iter().map(|(key, raw)| (key, *raw)).collect();
    pairs.into_iter().map(|(key, raw)| format!("{key}={}", canonical(raw))).collect::<Vec<_>>().join(" ")
}

fn text_of(content: &Blocks) -> String {
    let mut text = content.plain.to_string();
    for block in &content.blocks {
        let part = match &*block.kind.text() {
            "text" => block.text.text(),
            "image" => Cow::Borrowed("[image]"),
            _ => continue,
        };
        if text.is_empty() {
            text = part.into_owned();
        } else {
            text.extend(["\n", &part]);
        }
    }
    text
}

/// Ends the way the bash tool's output does, so that one set of rules reads both.
fn shell_output(message: &Message) -> String {
    let output = message.output.text();
    match message.exit_code.number() {
        _ if message.cancelled.is_true() => format!("{output}\n\nCommand aborted"),
        Some(code) if code != 0.0 => format!("{output}\n\nCommand exited with code {code}"),
        _ => output.into_owned(),
    }
}
