//! Builders and generators for the unit tests.

use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use serde_json::{Value, json};

use crate::cancel::Cancel;
use crate::findings::Debrief;
use crate::readers;
use crate::reflect::model::ModelInfo;
use crate::session::Session;
use crate::text::budget::Budget;
use crate::text::estimate::Estimator;

pub(crate) fn seeded(cases: u32) -> ProptestConfig {
    ProptestConfig {
        cases,
        rng_seed: RngSeed::Fixed(7),
        failure_persistence: None,
        ..ProptestConfig::default()
    }
}

/// Each is one grapheme, or plain ASCII.
pub(crate) const PIECES: [&str; 12] =
    ["word", "Name", " ", "42", "();", "\n", "中", "文", "👨‍👩‍👧", "🇯🇵", "e\u{301}", "я"];

pub(crate) fn mixed_text(most_pieces: usize) -> impl Strategy<Value = String> {
    prop::collection::vec(prop::sample::select(&PIECES[..]), 0..most_pieces)
        .prop_map(|pieces| pieces.concat())
}

pub(crate) fn any_estimator() -> impl Strategy<Value = Estimator> {
    prop::sample::select(&[Estimator::ByteClass, Estimator::HalfBytes][..])
}

pub(crate) fn any_budget(most_tokens: u64) -> impl Strategy<Value = Budget> {
    (any_estimator(), 0..most_tokens)
        .prop_map(|(estimator, tokens)| Budget::tokens(estimator, tokens))
}

/// A session with every kind of slot, in mixed scripts.
pub(crate) fn any_log() -> impl Strategy<Value = Log> {
    prop::collection::vec((0..7u8, mixed_text(200)), 1..30).prop_map(|steps| {
        steps.iter().fold(Log::new(), |log, (kind, text)| match kind {
            0 => log.user(text),
            1 => log.agent(text),
            2 => log.bash("make", text),
            3 => log.failing("make", &format!("error: {text}")),
            4 => log.edit("a.rs", "old", text),
            5 => log.stopped("aborted", text),
            _ => log.compaction_keeping(1),
        })
    })
}

pub(crate) fn model(context_window: u32, max_tokens: u32) -> ModelInfo {
    ModelInfo {
        provider: "mock".to_owned(),
        id: "m1".to_owned(),
        context_window,
        max_tokens,
        reasoning: false,
    }
}

pub(crate) fn read(bytes: impl Into<Vec<u8>>) -> crate::error::Result<Session> {
    readers::read(
        "test.jsonl".to_owned(),
        Box::new(bytes.into()),
        None,
        &crate::session::NoDisk,
        &Cancel::default(),
    )
}

/// Writes a Pi session of format 3. The entry on line `n` has the id `e<n>`.
#[derive(Clone, Debug)]
pub(crate) struct Log(pub Vec<Value>);

impl Log {
    pub(crate) fn new() -> Self {
        Self(vec![json!({"type": "session", "version": 3, "id": "session-1", "cwd": "/project"})])
    }

    /// A short task that goes wrong in several ways.
    pub(crate) fn troubled() -> Self {
        let error = "src/total.ts(8,3): error TS2304: Cannot find name 'rate'.";
        Self::new()
            .user("Add tax to the invoice total.")
            .call("read", json!({"path": "src/total.ts"}), "return net;", false)
            .agent("I will multiply by the rate.")
            .edit("src/total.ts", "return net;", "return net * rate;")
            .failing("npx tsc", error)
            .bash("npx tsc | head", error)
            .failing("grep -r rate config", "(no output)")
            .stopped("error", "529 overloaded")
            .stopped("aborted", "")
            .user("Stop guessing.\nThe rate is in the database.")
            .message(json!({
                "role": "bashExecution", "command": "ls db", "output": "rates.sql", "exitCode": 0,
            }))
            .compaction_keeping(2)
            .agent("Done, and it compiles.")
    }

    pub(crate) fn entry(mut self, mut entry: Value) -> Self {
        let line = self.0.len() + 1;
        entry["id"] = json!(format!("e{line}"));
        if entry.get("parentId").is_none() {
            entry["parentId"] =
                if line > 2 { json!(format!("e{}", line - 1)) } else { Value::Null };
        }
        entry["timestamp"] =
            json!(jiff::Timestamp::from_second(1_700_000_000 + line as i64).unwrap().to_string());
        self.0.push(entry);
        self
    }

    pub(crate) fn message(self, message: Value) -> Self {
        self.entry(json!({"type": "message", "message": message}))
    }

    pub(crate) fn user(self, text: &str) -> Self {
        self.message(json!({"role": "user", "content": [{"type": "text", "text": text}]}))
    }

    pub(crate) fn agent(self, text: &str) -> Self {
        self.message(json!({
            "role": "assistant", "content": [{"type": "text", "text": text}], "stopReason": "stop",
        }))
    }

    pub(crate) fn stopped(self, reason: &str, error: &str) -> Self {
        self.message(json!({
            "role": "assistant", "content": [], "stopReason": reason, "errorMessage": error,
        }))
    }

    /// One assistant message with these calls, then their results.
    pub(crate) fn batch(self, calls: &[(&str, Value, &str, bool)]) -> Self {
        let blocks = calls.iter().enumerate().map(|(id, call)| {
            json!({
                "type": "toolCall", "id": id.to_string(), "name": call.0, "arguments": call.1,
            })
        });
        let log = self.message(json!({
            "role": "assistant", "content": blocks.collect::<Value>(), "stopReason": "toolUse",
        }));
        calls.iter().enumerate().fold(log, |log, (id, (tool, _, text, is_error))| {
            let content = json!([{"type": "text", "text": text}]);
            log.message(json!({
                "role": "toolResult",
                "toolCallId": id.to_string(),
                "toolName": tool,
                "content": content,
                "isError": is_error,
            }))
        })
    }

    pub(crate) fn call(self, tool: &str, arguments: Value, output: &str, is_error: bool) -> Self {
        self.batch(&[(tool, arguments, output, is_error)])
    }

    pub(crate) fn bash(self, command: &str, output: &str) -> Self {
        self.call("bash", json!({"command": command}), output, false)
    }

    pub(crate) fn failing(self, command: &str, output: &str) -> Self {
        self.call(
            "bash",
            json!({"command": command}),
            &format!("{output}\n\nCommand exited with code 1"),
            true,
        )
    }

    pub(crate) fn edit(self, path: &str, old: &str, new: &str) -> Self {
        self.call(
            "edit",
            json!({"path": path, "edits": [{"oldText": old, "newText": new}]}),
            "Successfully replaced",
            false,
        )
    }

    pub(crate) fn write(self, path: &str, content: &str) -> Self {
        self.call("write", json!({"path": path, "content": content}), "Successfully wrote", false)
    }

    /// What snapshots saw the last reply's calls change: each file's path, status and lines.
    pub(crate) fn seen(self, files: &[(&str, &str, (u32, u32))]) -> Self {
        let files = files
            .iter()
            .map(|(path, status, lines)| json!({"path": path, "status": status, "lines": lines}));
        self.changes(json!({"by": "agent", "calls": ["0", "1"], "files": files.collect::<Value>()}))
    }

    pub(crate) fn changes(self, mut data: Value) -> Self {
        data["schema_version"] = json!("debrief-changes-v1");
        self.entry(json!({"type": "custom", "customType": "debrief-changes", "data": data}))
    }

    pub(crate) fn compaction_keeping(self, entries: usize) -> Self {
        let first_kept = format!("e{}", self.0.len() + 1 - entries);
        self.entry(
            json!({"type": "compaction", "summary": "A summary.", "firstKeptEntryId": first_kept}),
        )
    }

    pub(crate) fn text(&self) -> String {
        self.0.iter().map(|entry| format!("{entry}\n")).collect()
    }

    pub(crate) fn debrief(&self) -> Debrief {
        Debrief::of(read(self.text()).unwrap()).unwrap()
    }
}
