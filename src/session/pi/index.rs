//! Reduces a Pi entry to an event, plus the ids that tie it to others.

use super::content::action_of;
use super::entry::{self, Block, Entry, Message};
use super::json::Raw;
use crate::session::{Action, Call, Change, Event, Header, Kind, Part, Presence, Span, Stop, Usage};
use crate::text::digest;

pub enum Line {
    Header(Header),
    Entry(Node),
    /// JSON, but no entry.
    Corrupt,
}

/// An event and its ids, as digests.
pub struct Node {
    pub event: Event,
    pub id: Option<u64>,
    pub parent: Parent,
    pub link: Link,
}

#[derive(Clone, Copy)]
pub enum Parent {
    Root,
    Id(u64),
    Unstated,
}

#[derive(Clone, Copy)]
pub enum Link {
    None,
    Answers(u64),
    KeepsFrom(u64),
    /// Format 1 counts lines that hold JSON, from the header as 0.
    KeepsFromIndex(usize),
    Removes(u64),
    Replaces(u64),
}

/// `line` holds the bytes that `entry` was parsed from.
pub fn index(entry: &Entry, line: &[u8], span: Span) -> Line {
    let Some(kind) = entry.kind.string() else { return Line::Corrupt };
    let mut presence = Presence::Shown;
    let (kind, link, usage) = match &*kind {
        "session" => return Line::Header(header(entry)),
        "message" => {
            let Some((kind, link)) = message(&entry.message, line, &mut presence) else { return Line::Corrupt };
            (kind, link, usage(&entry.message.usage))
        }
        "compaction" => (Kind::Compaction { first_kept: 0 }, kept_from(entry), usage(&entry.usage)),
        "branch_summary" => (Kind::BranchSummary, Link::None, usage(&entry.usage)),
        "usage" => (Kind::Other, Link::None, usage(&entry.usage)),
        "custom_message" => (note(entry.custom_type), Link::None, None),
        "custom" => (record(entry.custom_type), Link::None, None),
        "context_edit" => {
            let edit = if entry.replacement.0.starts_with('{') { Link::Replaces } else { Link::Removes };
            (Kind::Other, key(entry.target_id).map_or(Link::None, edit), None)
        }
        _ => (Kind::Other, Link::None, None),
    };
    let id = entry.id.text();
    let reference = if is_citable(&id) { id.into() } else { Box::default() };
    let at = time(entry);
    let unlinked = if entry.parent_id.is_null() { Parent::Root } else { Parent::Unstated };
    Line::Entry(Node {
        event: Event { reference, line: 0, at, kind, presence, usage, span },
        id: key(entry.id),
        parent: key(entry.parent_id).map_or(unlinked, Parent::Id),
        link,
    })
}

/// True for the result of a call that our reset or review blocked.
pub fn is_own_block(output: &str) -> bool {
    output.starts_with("pi-debrief: ")
}

fn key(id: Raw) -> Option<u64> {
    id.string().map(|id| digest(&*id))
}

fn time(entry: &Entry) -> Option<i64> {
    entry.timestamp.text().parse().ok().map(jiff::Timestamp::as_millisecond)
}

fn is_citable(id: &str) -> bool {
    id.len() <= 36
        && id.split('-').all(|part| !part.is_empty() && part.bytes().all(|b| b.is_ascii_alphanumeric() || b == b'_'))
}

fn header(entry: &Entry) -> Header {
    let text = |raw: Raw| raw.string().map(Into::into);
    Header {
        id: text(entry.id),
        cwd: text(entry.cwd),
        parent_session: text(entry.parent_session).or_else(|| text(entry.branched_from)),
        format_version: entry.version.number().map_or(1, |version| version as u32),
        at: time(entry),
    }
}

fn message(message: &Message, line: &[u8], presence: &mut Presence) -> Option<(Kind, Link)> {
    let texts = || message.content.of_kind("text").map(|block| block.text.0);
    let kind = match &*message.role.string()? {
        "user" => Kind::User,
        "assistant" => Kind::Assistant {
            stop: stop(message),
            spoke: !message.content.plain.is_empty() || texts().any(has_words),
            calls: message.content.of_kind("toolCall").map(|block| call(block, line)).collect(),
        },
        "toolResult" => {
            let is_error = message.is_error.is_true();
            if is_error && texts().any(|text| is_own_block(text.trim_start_matches('"'))) {
                *presence = Presence::Own;
            }
            let start = digest((is_error, &message.content.plain));
            let digest = texts().fold(start, |so_far, text| digest((so_far, text)));
            let output = match &message.content.blocks[..] {
                [only] if only.kind.text() == "text" => string_in(line, only.text),
                _ => None,
            };
            let action = action_of(&message.tool_name.text());
            let kind = Kind::ToolResult { action, is_error, digest, call: None, output };
            return Some((kind, key(message.tool_call_id).map_or(Link::None, Link::Answers)));
        }
        "bashExecution" => {
            if message.exclude_from_context.is_true() {
                *presence = Presence::Removed;
            }
            Kind::UserShell {
                failed: message.cancelled.is_true() || message.exit_code.number().is_some_and(|code| code != 0.0),
            }
        }
        "custom" | "hookMessage" => note(message.custom_type),
        "branchSummary" => Kind::BranchSummary,
        _ => Kind::Other,
    };
    Some((kind, Link::None))
}

/// Models often send a few blank lines before a call. Only a short text is worth unescaping to find out.
fn has_words(text: &str) -> bool {
    text.len() > 32 || !Raw(text).text().trim().is_empty()
}

fn stop(message: &Message) -> Stop {
    match &*message.stop_reason.text() {
        "aborted" => Stop::Aborted,
        "length" => Stop::Length,
        // Pi 0.85 records a request that was aborted before it was sent as an error.
        "error" => match message.error_message.text().trim_end_matches('.') {
            "This operation was aborted" | "The operation was aborted" | "Request was aborted" => Stop::Aborted,
            _ => Stop::Error,
        },
        _ => Stop::Finished,
    }
}

fn call(block: &Block, line: &[u8]) -> Call {
    let tool = block.name.text();
    let mut changes = Vec::new();
    if let (Action::Change, Some(path)) = (action_of(&tool), block.arguments.path()) {
        block.arguments.for_each_change(|old, new| {
            changes.push(Change { file: digest(path.0), before: old.map(|old| digest(old.0)), after: digest(new.0) });
        });
    }
    let arguments = block.arguments.0.iter().map(|(name, raw)| digest((name, raw.0)));
    Call {
        // A sum, so that the order of the arguments does not matter.
        digest: arguments.fold(digest(&tool), u64::wrapping_add),
        answered: false,
        changes: changes.into(),
        id: key(block.id).unwrap_or_default(),
        command: block.arguments.get("command").filter(|_| tool == "bash").and_then(|raw| string_in(line, raw)),
    }
}

fn string_in(line: &[u8], value: Raw) -> Option<Part> {
    Part::of(line, value.0).filter(|_| value.0.starts_with('"'))
}

fn kept_from(entry: &Entry) -> Link {
    let by_index = entry.first_kept_index.number().map(|index| Link::KeepsFromIndex(index as usize));
    by_index.or(key(entry.first_kept_id).map(Link::KeepsFrom)).unwrap_or(Link::None)
}

fn note(custom_type: Raw) -> Kind {
    if custom_type.text() == "agent-postmortem-request" { Kind::ReviewRequest } else { Kind::Note }
}

fn record(custom_type: Raw) -> Kind {
    match &*custom_type.text() {
        "agent-postmortem" => Kind::ReviewRecord,
        "agent-postmortem-checkpoint" => Kind::CheckpointRecord,
        "reset-context" => Kind::ResetRecord,
        "debrief-fresh-start" => Kind::FreshStart,
        _ => Kind::Other,
    }
}

fn usage(usage: &entry::Usage) -> Option<Box<Usage>> {
    let tokens = |raw: Raw| raw.number().unwrap_or(0.0) as u32;
    (!usage.input.0.is_empty() || !usage.output.0.is_empty() || !usage.cost.total.0.is_empty()).then(|| {
        Box::new(Usage {
            input: tokens(usage.input),
            output: tokens(usage.output),
            cache_read: tokens(usage.cache_read),
            cache_write: tokens(usage.cache_write),
            cost: usage.cost.total.number().unwrap_or(0.0),
        })
    })
}
