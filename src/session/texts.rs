//! Reads an event's text again from the source. None of it is redacted yet, but for quotes.

use std::sync::PoisonError;
use std::sync::atomic::Ordering;

use serde_json::Value;

use super::{Action, CallAt, CallText, EventKind, Line, Part, Presence, Session, Span, paths};
use crate::error::{Error, Result};
use crate::text::json_string;
use crate::text::redact::{Redacted, redact, redacted};

/// The most graphemes that are shown of a command or a path, and of a tool's name.
pub(crate) const SUBJECT_LENGTH: usize = 200;
pub(crate) const TOOL_LENGTH: usize = 40;
/// A reply with more is parsed once for all its results, not once for each.
const FEW_CALLS: usize = 8;
const SHORT_SPAN_BYTES: usize = 4 << 10;

#[derive(Debug, Default)]
pub(crate) struct Content {
    pub text: String,
    /// A result's tool, a note's type, or the command that the user ran.
    pub label: String,
    /// Why a reply ended in an error.
    pub error: String,
}

impl Session {
    /// What the event says. Text that was removed from the context is never returned.
    pub(crate) fn content(&self, event: usize) -> Result<Content> {
        if let Some(text) = &self.unsaved_reply
            && event + 1 == self.events.len()
        {
            return Ok(Content { text: text.clone(), ..Content::default() });
        }
        let content_at = |span| self.parse(span, |line| self.reader.content(line));
        let mut content = content_at(self.events[event].span)?;
        match (self.events[event].presence, self.replacements.get(&event)) {
            (Presence::Removed, _) => content = Content::default(),
            (Presence::ErrorOnly, _) => {
                content = Content { error: content.error, ..Content::default() };
            }
            (_, Some(&replacement)) => content.text = content_at(replacement)?.text,
            _ => {}
        }
        for &span in self.continuations.get(&event).into_iter().flatten() {
            if !content.text.is_empty() && !content.text.ends_with('\n') {
                content.text.push('\n');
            }
            content.text += self.printed(event, &content_at(span)?.text);
        }
        Ok(content)
    }

    /// The text of a result, sooner than `content` gives it. `printed` takes the status lines off.
    pub(crate) fn output(&self, result: usize) -> Result<String> {
        let event = &self.events[result];
        if event.presence == Presence::Shown
            && let Some(part) = event.result().and_then(|result| result.output)
            && let Some(output) = self.string(part, event.span)?
        {
            return Ok(output);
        }
        Ok(self.content(result)?.text)
    }

    /// The bytes that hold an event's text, still encoded. They are for a quick search only.
    pub(crate) fn raw(&self, event: usize) -> Result<Vec<u8>> {
        if self.continuations.contains_key(&event) {
            return Ok(self.content(event)?.text.into_bytes());
        }
        self.bytes(self.raw_span(event))
    }

    /// Like `raw`, for the call that this result answers.
    pub(crate) fn raw_call(&self, result: usize) -> Result<Vec<u8>> {
        let Some(at) = self.events[result].call_at() else { return Ok(Vec::new()) };
        let line = self.events[at.event()].span;
        if let Some(command) = self.call(at).and_then(|call| call.command) {
            return self.bytes(command.within(line));
        }
        if self.events[at.event()].calls().len() <= FEW_CALLS {
            return self.bytes(line);
        }
        // The line is too long to read again for each of its calls.
        let call = self.call_text(result)?;
        let written = call.edits.iter().filter_map(|edit| edit.change.new_text());
        Ok(written.chain([&call.subject]).flat_map(|text| text.bytes().chain(*b"\n")).collect())
    }

    /// No less than the number of characters in the event's text.
    pub(crate) fn raw_length(&self, event: usize) -> usize {
        self.raw_span(event).length as usize
    }

    /// What the program printed: this result's `output` without the agent's own status lines.
    pub(crate) fn printed<'a>(&self, result: usize, output: &'a str) -> &'a str {
        match self.events[result].ended() {
            Some(ended) => self.reader.printed(output, ended),
            None => output,
        }
    }

    /// The calls of a reply, with the paths of their edits resolved.
    pub(crate) fn calls(&self, reply: usize) -> Result<Vec<CallText>> {
        if self.events[reply].presence != Presence::Shown {
            return Ok(Vec::new());
        }
        let mut calls = self.parse(self.events[reply].span, |line| self.reader.calls(line))?;
        for call in &mut calls {
            self.place_in_project(call);
        }
        Ok(calls)
    }

    /// The calls of a reply that never got a result.
    pub(crate) fn unanswered_calls(&self, reply: usize) -> Result<Vec<CallText>> {
        let states = self.events[reply].calls();
        if states.iter().all(|call| call.answered) {
            return Ok(Vec::new());
        }
        let calls = self.calls(reply)?.into_iter().zip(states);
        Ok(calls.filter(|(_, state)| !state.answered).map(|(call, _)| call).collect())
    }

    /// What this result answers. Where the call is lost, only its tool is known.
    pub(crate) fn call_text(&self, result: usize) -> Result<CallText> {
        let event = &self.events[result];
        if let EventKind::UserCommand(_) = event.kind {
            return Ok(CallText::shell(self.content(result)?.label));
        }
        if let Some(at) = event.call_at()
            && let Some(call) = self.call_text_at(at)?
        {
            return Ok(call);
        }
        let action = event.result().map(|result| result.action).unwrap_or_default();
        Ok(CallText { tool: self.content(result)?.label, action, ..CallText::default() })
    }

    /// The data of one of our own records.
    pub(crate) fn record(&self, event: usize) -> Result<Value> {
        self.parse(self.events[event].span, |line| self.reader.record(line))
    }

    /// The data of every checkpoint record in the file, oldest first.
    pub(crate) fn checkpoint_records(&self) -> Result<Vec<Value>> {
        let read = |&span| self.parse(span, |line| self.reader.record(line));
        self.checkpoint_records.iter().map(read).collect()
    }

    /// A command or a path on one line, without the folders that would take most of the room.
    pub(crate) fn quote_subject(&self, subject: &str, graphemes: usize) -> Redacted {
        let mut subject = redacted!(" {}", redact(subject));
        if let Some(cwd) = self.header.cwd.as_deref().filter(|cwd| cwd.len() > 1) {
            for prefix in [format!(" cd {cwd} && "), format!(" {cwd}/"), format!(" {cwd}\\")] {
                subject = subject.replace(&prefix, " ");
            }
        }
        let is_too_long = subject.chars().count() > graphemes + 1;
        if is_too_long
            && subject.starts_with(" cd ")
            && let Some(end) = subject.find(" && ")
        {
            subject = redacted!("… {}", subject.part(|subject| &subject[end + " && ".len()..]));
        }
        subject.one_line(graphemes)
    }

    /// From now on, reading is no longer stopped by the signal that this session was opened with.
    pub(crate) fn ignore_cancel(&self) {
        self.heeds_cancel.store(false, Ordering::Relaxed);
    }

    fn place_in_project(&self, call: &mut CallText) {
        let cwd = self.header.cwd.as_deref();
        let folder = call
            .folder
            .take()
            .map(|folder| paths::resolve(cwd, &folder))
            .filter(|folder| folder != ".");
        for edit in &mut call.edits {
            if let Some(folder) = &folder {
                edit.path = paths::join(folder, &edit.path);
            }
            edit.path = paths::resolve(cwd, &edit.path);
        }
        if let Some(folder) = folder
            && call.action == Action::Shell
            && !call.subject.starts_with("cd /")
        {
            let quote = if folder.contains([' ', '(', '&']) { "\"" } else { "" };
            call.subject = format!("cd {quote}{folder}{quote} && {}", call.subject);
        }
    }

    fn raw_span(&self, event: usize) -> Span {
        let span = self.events[event].span;
        let output = self.events[event].result().and_then(|result| result.output);
        output.map_or(span, |part| part.within(span))
    }

    fn call_text_at(&self, at: CallAt) -> Result<Option<CallText>> {
        let span = self.events[at.event()].span;
        if let Some(part) = self.call(at).and_then(|call| call.command)
            && let Some(command) = self.string(part, span)?
        {
            return Ok(Some(CallText::shell(command)));
        }
        if self.events[at.event()].calls().len() <= FEW_CALLS {
            return Ok(self.calls(at.event())?.into_iter().nth(at.position()));
        }
        let mut kept = self.wide_reply.lock().unwrap_or_else(PoisonError::into_inner);
        if kept.as_ref().is_none_or(|(reply, _)| *reply != at.event()) {
            *kept = Some((at.event(), self.calls(at.event())?));
        }
        Ok(kept.as_ref().and_then(|(_, calls)| calls.get(at.position()).cloned()))
    }

    /// `None` if no string is there any more, because the file was rewritten.
    fn string(&self, part: Part, line: Span) -> Result<Option<String>> {
        self.with_bytes(part.within(line), |bytes| {
            json_string::decode(bytes.strip_prefix(b"\"")?.strip_suffix(b"\"")?)
        })
    }

    fn parse<T>(&self, span: Span, parse: impl FnOnce(Line) -> Option<T>) -> Result<T> {
        let parsed = self.with_bytes(span, |bytes| parse(Line { bytes, item: span.item }))?;
        let rewritten = || std::io::Error::other("it was rewritten meanwhile");
        parsed.ok_or_else(|| Error::reading(&self.name, rewritten()))
    }

    fn bytes(&self, span: Span) -> Result<Vec<u8>> {
        let mut bytes = vec![0; span.length as usize];
        self.read_into(&mut bytes, span)?;
        Ok(bytes)
    }

    /// Most spans are short, and those are read onto the stack.
    fn with_bytes<T>(&self, span: Span, take: impl FnOnce(&[u8]) -> T) -> Result<T> {
        let mut room = [0; SHORT_SPAN_BYTES];
        let Some(bytes) = room.get_mut(..span.length as usize) else {
            return Ok(take(&self.bytes(span)?));
        };
        self.read_into(bytes, span)?;
        Ok(take(bytes))
    }

    fn read_into(&self, bytes: &mut [u8], span: Span) -> Result<()> {
        if self.heeds_cancel.load(Ordering::Relaxed) {
            self.cancel.check()?;
        }
        let (name, source) =
            match usize::from(span.file).checked_sub(1).and_then(|number| self.files.get(number)) {
                Some(file) => (&file.name, &file.source),
                None => (&self.name, &self.source),
            };
        source.read_at(bytes, span.offset).map_err(|error| Error::reading(name, error))
    }
}
