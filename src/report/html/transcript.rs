//! The rows of a page's transcript. All of a session's text is redacted here, before anything cuts it.

use rayon::prelude::*;

use super::course::{Course, Place, Step};
use crate::error::Result;
use crate::evidence::quote;
use crate::evidence::verdicts::{SUBJECT_LENGTH, TOOL_LENGTH};
use crate::session::{Action, CallText, Kind, Presence, Stop};
use crate::text::budget::{Budget, Want, share};
use crate::text::excerpt::{excerpt, one_line};
use crate::text::redact::redact;

const MOST_CHARACTERS: usize = 20_000;
/// Divided by the number of rows, this is the most that one output may take.
const PAGE_CHARACTERS: usize = 20_000_000;
/// A message or a failure may take this many times the room of an output.
const MESSAGE_FACTOR: usize = 4;
const GIST_LENGTH: usize = 140;
/// A message of more than twice this many lines is folded after them.
const OPEN_LINES: usize = 10;

/// The most characters of one text.
#[derive(Clone, Copy)]
pub struct Limits {
    pub output: usize,
    pub message: usize,
}

#[derive(Default)]
pub struct Row {
    pub step: usize,
    pub anchor: String,
    pub reference: String,
    pub line: u32,
    pub time: String,
    pub class: &'static str,
    /// Who spoke, or the tool.
    pub role: String,
    /// A folded row shows this one line, and its blocks on demand.
    pub heading: Option<String>,
    /// How it ended, unless it went well.
    pub outcome: &'static str,
    pub cause: String,
    pub blocks: Vec<Block>,
    /// The folded end of a long message.
    pub rest: Vec<Block>,
    /// What a mark says of it.
    pub gist: String,
    /// The rows that were left out just before it.
    pub gap: usize,
    /// The attempt that it opens, where there are several.
    pub opens: Option<usize>,
}

pub struct Block {
    pub class: &'static str,
    pub text: String,
}

impl Limits {
    pub fn for_rows(rows: usize) -> Self {
        let output = (PAGE_CHARACTERS / rows.max(1) / 100 * 100).min(MOST_CHARACTERS);
        Self { output, message: (output * MESSAGE_FACTOR).min(MOST_CHARACTERS) }
    }
}

/// The rows, and how many were left out after the last.
pub fn rows(course: &Course, limits: Limits) -> Result<(Vec<Row>, usize)> {
    let placed = |(number, step): (usize, &Step)| {
        Ok(Row {
            step: number,
            anchor: course.anchor(number).unwrap_or_default(),
            reference: step.event.reference.to_string(),
            line: step.event.line,
            time: course.elapsed(step),
            ..row(step, limits)?
        })
    };
    let shown = course.steps.par_iter().enumerate().filter(|(_, step)| step.place == Place::Row);
    let mut rows: Vec<Row> = shown.map(placed).collect::<Result<_>>()?;

    let left_out = |steps: &[Step]| steps.iter().filter(|step| step.place == Place::LeftOut).count();
    let (mut from, mut attempt) = (0, None);
    for row in &mut rows {
        let current = course.steps[row.step].attempt;
        row.gap = left_out(&course.steps[from..row.step]);
        row.opens = (attempt.replace(current) != Some(current) && course.attempts.len() > 1).then_some(current);
        from = row.step;
    }
    Ok((rows, left_out(&course.steps[from..])))
}

fn row(step: &Step, limits: Limits) -> Result<Row> {
    let session = &step.evidence.session;
    let content = session.content(step.index)?;
    let said = |class, role: &str| {
        let (blocks, rest) = message(&content.text, limits.message);
        Row { class, role: role.to_owned(), blocks, rest, ..Row::default() }
    };
    let folded = |class, role: &str, heading: &str| Row {
        class,
        role: role.to_owned(),
        heading: Some(heading.to_owned()),
        gist: one_line(heading, GIST_LENGTH),
        blocks: block("said", &content.text, limits.message).into_iter().collect(),
        ..Row::default()
    };
    Ok(match step.event.kind {
        _ if step.event.presence == Presence::Removed => folded("aside", "Removed", "Not part of the context"),
        Kind::User => Row { gist: quote(&content.text, GIST_LENGTH), ..said("user", "User") },
        Kind::Assistant { stop, .. } => {
            let (class, outcome) = match stop {
                Stop::Finished => ("agent", ""),
                Stop::Aborted => ("agent stop", "stopped by the user"),
                Stop::Length => ("agent stop", "cut off at the output limit"),
                Stop::Error => ("agent stop", "provider error"),
            };
            let cause = if stop == Stop::Error { quote(&content.error, SUBJECT_LENGTH * 2) } else { String::new() };
            let gist = one_line(&format!("{outcome}{}{cause}", if cause.is_empty() { "" } else { ": " }), GIST_LENGTH);
            let mut row = Row { outcome, cause, gist, ..said(class, "Agent") };
            row.blocks.extend(block("call", &unanswered(step)?, limits.output));
            row
        }
        Kind::ToolResult { action, is_error, .. } => {
            let call = session.call_reader().of_result(step.index)?.cloned();
            let call = call.unwrap_or(CallText { tool: content.label, action, subject: String::new() });
            result(step, &call, &content.text, is_error, limits)?
        }
        Kind::UserShell { failed } => Row {
            role: "User ran".to_owned(),
            outcome: if failed { "did not succeed" } else { "" },
            ..result(step, &CallText::shell(content.label), &content.text, false, limits)?
        },
        Kind::Compaction { .. } => folded("compaction", "Compaction", "Older messages were replaced by a summary"),
        Kind::BranchSummary => folded("aside", "Rewind", "A branch was abandoned, and summarised"),
        Kind::ReviewRecord => folded("aside", "Review", "A postmortem was asked for here"),
        Kind::ResetRecord => {
            let record = session.record(step.index)?;
            let [reason, handoff] = ["reason", "handoff"].map(|field| record[field].as_str().unwrap_or_default());
            let reason = if reason.trim().is_empty() { "No reason was given" } else { reason };
            Row {
                blocks: block("said", handoff, limits.message).into_iter().collect(),
                ..folded("reset", "Reset", &quote(reason, SUBJECT_LENGTH * 3))
            }
        }
        _ => folded("aside", "Extension", &quote(&content.label, SUBJECT_LENGTH)),
    })
}

fn result(step: &Step, call: &CallText, output: &str, is_error: bool, limits: Limits) -> Result<Row> {
    let failure = step.failure();
    let room = if failure.is_some() { limits.message } else { limits.output };
    let subject = redact(&call.subject);
    let heading = one_line(&subject, SUBJECT_LENGTH);
    let mut blocks = Vec::new();
    if heading != subject.trim() {
        blocks.extend(block("call", &subject, room));
    }
    if let Some(at) = step.event.call_at().filter(|_| call.action == Action::Change) {
        blocks.extend(change(&redact(&step.evidence.session.change(at)?), room));
    }
    let cause = failure.map(|failed| failed.cause.clone()).unwrap_or_default();
    blocks.extend(block("output", output, room).filter(|output| output.text != cause));
    let (class, outcome) = match failure {
        Some(failed) if failed.hidden => ("tool failure", "hidden failure"),
        Some(_) => ("tool failure", "failed"),
        None if step.evidence.verdicts.was_stopped(step.index) => ("tool stop", "stopped by the user"),
        None => ("tool", if is_error { "non-zero, but no failure" } else { "" }),
    };
    let (role, gist) = (quote(&call.tool, TOOL_LENGTH), one_line(&cause, GIST_LENGTH));
    Ok(Row { class, role, heading: Some(heading), outcome, cause, blocks, gist, ..Row::default() })
}

fn unanswered(step: &Step) -> Result<String> {
    let states = step.event.calls();
    if states.iter().all(|call| call.answered) {
        return Ok(String::new());
    }
    let calls = step.evidence.session.calls(step.index)?;
    let open = calls.iter().zip(states).filter(|(_, state)| !state.answered);
    Ok(open.map(|(call, _)| format!("No result: {} {}\n", call.tool, call.subject)).collect())
}

/// The open and the folded part of a message. Its Markdown stays as it was typed, with fenced code set apart.
fn message(text: &str, room: usize) -> (Vec<Block>, Vec<Block>) {
    let text = block("said", text, room).map(|block| block.text).unwrap_or_default();
    let fold = Some(OPEN_LINES).filter(|open| text.lines().count() > 2 * open);
    let mut is_fenced = false;
    let classed = |(number, line): (usize, &str)| {
        let is_fence = line.trim_start().starts_with("```") && line.matches("```").count() == 1;
        is_fenced ^= is_fence;
        (fold.is_some_and(|fold| number >= fold), if is_fenced || is_fence { "code" } else { "said" })
    };
    let lines: Vec<_> = text.lines().enumerate().map(classed).zip(text.lines()).collect();
    let (mut open, mut rest) = (Vec::new(), Vec::new());
    for run in lines.chunk_by(|left, right| left.0 == right.0) {
        let (is_folded, class) = run[0].0;
        let text = run.iter().map(|(_, line)| *line).collect::<Vec<_>>().join("\n").trim_matches('\n').to_owned();
        if is_folded { &mut rest } else { &mut open }.extend((!text.is_empty()).then_some(Block { class, text }));
    }
    (open, rest)
}

/// The old and new texts of `Session::change`, which share `room`.
fn change(diff: &str, room: usize) -> Vec<Block> {
    let mut blocks: Vec<Block> = Vec::new();
    for line in diff.split_inclusive('\n') {
        match (line, blocks.last_mut()) {
            ("(old text)\n", _) => blocks.push(Block { class: "old", text: String::new() }),
            ("(new text)\n", _) => blocks.push(Block { class: "new", text: String::new() }),
            (_, Some(block)) => block.text.push_str(line),
            (_, None) => {}
        }
    }
    let budget = Budget::characters(room as u64);
    let wants: Vec<Want> = blocks.iter().map(|block| Want { least: 0, most: budget.cost(&block.text) }).collect();
    for (block, units) in blocks.iter_mut().zip(share(&wants, budget.units)) {
        block.text = excerpt(block.text.trim_end(), budget.of(units)).into_owned();
    }
    blocks.retain(|block| !block.text.is_empty());
    blocks
}

fn block(class: &'static str, text: &str, room: usize) -> Option<Block> {
    let text = redact(text);
    let text = excerpt(text.trim_end().trim_start_matches('\n'), Budget::characters(room as u64));
    (!text.is_empty()).then(|| Block { class, text: text.into_owned() })
}
