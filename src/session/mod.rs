//! One branch of a saved session, as events that do not depend on the agent that wrote it.
//!
//! Events are small and hold no text. Text is read again from the source when it is wanted, so memory follows the
//! number of entries and not the size of the file.

mod event;
pub mod pi;
mod source;

use std::collections::HashMap;
use std::ops::Range;
use std::sync::atomic::{AtomicBool, Ordering};

pub use event::*;
use napi_derive::napi;
use serde::Serialize;
pub use source::{Part, Source, Span};

use crate::cancel::Cancel;
use crate::error::{Error, Result};

pub struct Session {
    /// The file's path, or a description where there is no file.
    pub name: String,
    pub header: Header,
    /// The branch, oldest first.
    pub events: Vec<Event>,
    /// The cost of all branches.
    pub file_cost: f64,
    pub damage: Vec<Damage>,
    /// Of all branches: rewinding to a compaction leaves the record that follows it behind.
    checkpoint_records: Vec<Span>,
    /// By event: the entry that holds its new content.
    replacements: HashMap<usize, Span>,
    source: Box<dyn Source>,
    cancel: Cancel,
    heeds_cancel: AtomicBool,
}

#[derive(Clone, Debug, Default)]
pub struct Header {
    pub id: Option<String>,
    pub cwd: Option<String>,
    pub parent_session: Option<String>,
    pub format_version: u32,
    /// Unix time in milliseconds.
    pub at: Option<i64>,
}

/// A fault in the file. It costs only its own line.
#[napi(object, object_from_js = false, object_to_js = false)]
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
pub struct Damage {
    #[napi(ts_type = "'missing-header' | 'corrupt-line' | 'torn-line' | 'duplicate-id' | 'missing-parent' | 'cycle'")]
    pub kind: DamageKind,
    /// 1-based.
    pub line: u32,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum DamageKind {
    MissingHeader,
    CorruptLine,
    /// The last line stops short: its writer was interrupted, or is still writing.
    TornLine,
    DuplicateId,
    MissingParent,
    Cycle,
}

/// The events that one compaction took out of the context, or those that are still in it.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Segment {
    pub events: Range<usize>,
    /// `None` for the last segment, the visible context.
    pub compaction: Option<usize>,
}

impl Session {
    /// What the event says. Text that was removed from the context is never returned.
    pub fn content(&self, event: usize) -> Result<Content> {
        let Event { span, presence, .. } = self.events[event];
        let mut content = self.read(span, pi::content)?;
        match (presence, self.replacements.get(&event)) {
            (Presence::Removed, _) => content = Content::default(),
            (Presence::ErrorOnly, _) => content = Content { error: content.error, ..Content::default() },
            (_, Some(&edit)) => content.text = self.read(edit, pi::replacement)?,
            _ => {}
        }
        Ok(content)
    }

    /// The text of a tool's result, as `content` gives it but sooner.
    pub fn output(&self, event: usize) -> Result<String> {
        match self.events[event] {
            Event { kind: Kind::ToolResult { output: Some(part), .. }, presence: Presence::Shown, span, .. } => {
                self.decode(part.within(span), pi::string)
            }
            _ => Ok(self.content(event)?.text),
        }
    }

    /// The calls of an assistant message.
    pub fn calls(&self, event: usize) -> Result<Vec<CallText>> {
        if self.events[event].presence == Presence::Shown {
            self.read(self.events[event].span, pi::calls)
        } else {
            Ok(Vec::new())
        }
    }

    pub fn call_reader(&self) -> CallReader<'_> {
        CallReader { session: self, turn: None, calls: Vec::new(), command: None }
    }

    /// What an edit or a write put into its file, as a diff.
    pub fn change(&self, at: CallAt) -> Result<String> {
        self.read(self.events[at.event()].span, |entry| pi::change(entry, at.position()))
    }

    pub fn call(&self, at: CallAt) -> Option<&Call> {
        self.events[at.event()].calls().get(at.position())
    }

    /// The data of one of our own records.
    pub fn record(&self, event: usize) -> Result<serde_json::Value> {
        self.read(self.events[event].span, pi::data)
    }

    /// The data of every checkpoint record in the file, oldest first.
    pub fn checkpoint_records(&self) -> Result<Vec<serde_json::Value>> {
        self.checkpoint_records.iter().map(|&span| self.read(span, pi::data)).collect()
    }

    pub fn find(&self, reference: &str) -> Option<usize> {
        self.events.iter().rposition(|event| *event.reference == *reference)
    }

    /// The branch, cut where each compaction cut it. There is always a last segment.
    pub fn segments(&self) -> Vec<Segment> {
        let mut segments = Vec::new();
        let mut start = 0;
        for (index, event) in self.events.iter().enumerate() {
            if let Kind::Compaction { first_kept } = event.kind {
                let end = first_kept.max(start);
                segments.push(Segment { events: start..end, compaction: Some(index) });
                start = end;
            }
        }
        segments.push(Segment { events: start..self.events.len(), compaction: None });
        segments
    }

    /// Where the segment starts that the next compaction will take.
    pub fn visible_from(&self) -> usize {
        self.segments().last().map_or(0, |segment| segment.events.start)
    }

    /// From now on, reading is no longer stopped by the signal that this session was opened with.
    pub fn ignore_cancel(&self) {
        self.heeds_cancel.store(false, Ordering::Relaxed);
    }

    fn read<T>(&self, span: Span, take: impl Fn(&pi::Entry) -> T) -> Result<T> {
        self.decode(span, |line| pi::parse(line, take))
    }

    fn decode<T>(&self, span: Span, decode: impl FnOnce(&[u8]) -> Option<T>) -> Result<T> {
        if self.heeds_cancel.load(Ordering::Relaxed) {
            self.cancel.check()?;
        }
        let mut bytes = vec![0; span.length as usize];
        self.source.read_at(&mut bytes, span.offset).map_err(|error| Error::reading(&self.name, error))?;
        decode(&bytes).ok_or_else(|| Error::reading(&self.name, std::io::Error::other("it was rewritten meanwhile")))
    }
}

/// Finds the calls behind results. It keeps the last turn that it read, since parallel results share one.
pub struct CallReader<'a> {
    session: &'a Session,
    turn: Option<usize>,
    calls: Vec<CallText>,
    command: Option<CallText>,
}

impl CallReader<'_> {
    pub fn of_result(&mut self, result: usize) -> Result<Option<&CallText>> {
        let Some(at) = self.session.events[result].call_at() else { return Ok(None) };
        if let Some(part) = self.session.call(at).and_then(|call| call.command) {
            let command = self.session.decode(part.within(self.session.events[at.event()].span), pi::string)?;
            return Ok(Some(self.command.insert(CallText::shell(command))));
        }
        if self.turn != Some(at.event()) {
            self.calls = self.session.calls(at.event())?;
            self.turn = Some(at.event());
        }
        Ok(self.calls.get(at.position()))
    }
}
