//! The rows of a page's transcript. All of a session's text is redacted here, before anything cuts
//! it.

use rayon::prelude::*;

use super::blocks::{self, Block, block};
use super::course::{Course, Showing, Step};
use crate::error::Result;
use crate::records;
use crate::records::reset::StoredReset;
use crate::session::{
    Content, Ended, EventKind, Presence, RecordKind, Ref, SUBJECT_LENGTH, Stop, TOOL_LENGTH,
};
use crate::text::redact::{Redacted, quote, redact, redacted};

const MOST_CHARACTERS: usize = 20_000;
/// Divided by the number of rows, this is the most that one output may take.
const PAGE_CHARACTERS: usize = 20_000_000;
/// A message or a failure may take this many times the room of an output.
const MESSAGE_FACTOR: usize = 4;
const GIST_LENGTH: usize = 140;

/// The most characters of one text.
#[derive(Clone, Copy)]
pub(crate) struct Limits {
    pub output: usize,
    pub message: usize,
}

#[derive(Default)]
pub(crate) struct Row {
    pub step: usize,
    pub anchor: Redacted,
    pub reference: Ref,
    pub line: u32,
    pub time: Redacted,
    pub class: &'static str,
    /// Who spoke, or the tool.
    pub role: Redacted,
    /// A folded row shows this one line, and its blocks on demand.
    pub heading: Option<Redacted>,
    /// How it ended, unless it went well.
    pub remark: &'static str,
    pub cause: Redacted,
    pub blocks: Vec<Block>,
    /// The folded end of a long message.
    pub rest: Vec<Block>,
    /// What a mark says of it.
    pub gist: Redacted,
    /// The rows that were left out just before it.
    pub gap: usize,
    /// The attempt that it opens, where there are several.
    pub opens: Option<usize>,
}

impl Limits {
    pub(super) fn for_rows(rows: usize) -> Self {
        let output = (PAGE_CHARACTERS / rows.max(1) / 100 * 100).min(MOST_CHARACTERS);
        Self { output, message: (output * MESSAGE_FACTOR).min(MOST_CHARACTERS) }
    }
}

/// The rows, and how many were left out after the last.
pub(crate) fn rows(course: &Course, limits: Limits) -> Result<(Vec<Row>, usize)> {
    let shown =
        course.steps.par_iter().enumerate().filter(|(_, step)| step.showing == Showing::Row);
    let mut rows: Vec<Row> =
        shown.map(|(number, _)| placed_row(course, number, limits)).collect::<Result<_>>()?;

    let left_out =
        |steps: &[Step]| steps.iter().filter(|step| step.showing == Showing::LeftOut).count();
    let mut from = 0;
    let mut last_attempt = None;
    for row in &mut rows {
        let attempt = Some(course.steps[row.step].attempt);
        row.gap = left_out(&course.steps[from..row.step]);
        if attempt != last_attempt && course.attempts.len() > 1 {
            row.opens = attempt;
        }
        last_attempt = attempt;
        from = row.step;
    }
    Ok((rows, left_out(&course.steps[from..])))
}

fn placed_row(course: &Course, number: usize, limits: Limits) -> Result<Row> {
    let step = &course.steps[number];
    Ok(Row {
        step: number,
        anchor: course.anchor(number).unwrap_or_default(),
        reference: step.event.reference.clone(),
        line: step.event.line,
        time: course.elapsed(step),
        ..row(step, limits)?
    })
}

fn row(step: &Step, limits: Limits) -> Result<Row> {
    let content = step.debrief.session.content(step.index)?;
    let aside = |class, role, heading: &'static str| {
        folded(class, role, Redacted::of(heading), &content.text, limits)
    };
    if step.event.presence == Presence::Removed {
        return Ok(aside("aside", "Removed", "Not part of the context"));
    }
    Ok(match &step.event.kind {
        EventKind::Request => Row {
            gist: quote(&content.text, GIST_LENGTH),
            ..said("user", "User", &content.text, limits)
        },
        EventKind::Reply(reply) => reply_row(step, reply.stop, &content, limits)?,
        EventKind::Result(result) => result_row(step, &content.text, result.ended, limits)?,
        EventKind::UserCommand(ended) => Row {
            role: Redacted::of("User ran"),
            remark: if matches!(ended, Ended::Ok | Ended::Running) {
                ""
            } else {
                "did not succeed"
            },
            ..result_row(step, &content.text, Ended::Ok, limits)?
        },
        EventKind::Compaction { .. } => {
            aside("compaction", "Compaction", "Older messages were replaced by a summary")
        }
        EventKind::BranchSummary => {
            aside("aside", "Rewind", "A branch was abandoned, and summarised")
        }
        EventKind::Record(RecordKind::Review) => {
            aside("aside", "Review", "A postmortem was asked for here")
        }
        EventKind::Record(RecordKind::Reset) => reset_row(step, limits)?,
        _ => folded(
            "aside",
            "Extension",
            quote(&content.label, SUBJECT_LENGTH),
            &content.text,
            limits,
        ),
    })
}

fn said(class: &'static str, role: &'static str, text: &str, limits: Limits) -> Row {
    let (blocks, rest) = blocks::message(text, limits.message);
    Row { class, role: Redacted::of(role), blocks, rest, ..Row::default() }
}

fn folded(
    class: &'static str,
    role: &'static str,
    heading: Redacted,
    text: &str,
    limits: Limits,
) -> Row {
    Row {
        class,
        role: Redacted::of(role),
        gist: heading.one_line(GIST_LENGTH),
        heading: Some(heading),
        blocks: block("said", text, limits.message).into_iter().collect(),
        ..Row::default()
    }
}

fn reply_row(step: &Step, stop: Stop, content: &Content, limits: Limits) -> Result<Row> {
    let (class, remark) = match stop {
        Stop::Finished => ("agent", ""),
        Stop::Aborted => ("agent stop", "stopped by the user"),
        Stop::Length => ("agent stop", "cut off at the output limit"),
        Stop::Error => ("agent stop", "provider error"),
    };
    let mut row =
        Row { remark, gist: Redacted::of(remark), ..said(class, "Agent", &content.text, limits) };
    if stop == Stop::Error && !content.error.trim().is_empty() {
        row.cause = quote(&content.error, SUBJECT_LENGTH * 2);
        row.gist = redacted!("{}: {}", remark, row.cause).one_line(GIST_LENGTH);
    }
    let open = step.debrief.session.unanswered_calls(step.index)?;
    let open: Vec<String> =
        open.iter().map(|call| format!("No result: {}", call.with_tool())).collect();
    row.blocks.extend(block("call", &open.join("\n"), limits.output));
    Ok(row)
}

fn reset_row(step: &Step, limits: Limits) -> Result<Row> {
    let (heading, handoff) = match records::read(&step.debrief.session.record(step.index)?) {
        Ok(StoredReset { reason, handoff, .. }) => {
            let reason = reason.filter(|reason| !reason.trim().is_empty());
            (quote(reason.as_deref().unwrap_or("No reason was given"), SUBJECT_LENGTH * 3), handoff)
        }
        Err(why) => (redacted!("Not shown: {}", why.describe()), None),
    };
    Ok(folded("reset", "Reset", heading, &handoff.unwrap_or_default(), limits))
}

fn result_row(step: &Step, output: &str, ended: Ended, limits: Limits) -> Result<Row> {
    let call = step.debrief.session.call_text(step.index)?;
    let failure = step.failure();
    let room = if failure.is_some() { limits.message } else { limits.output };
    let subject = redact(&call.subject);
    let heading = subject.one_line(SUBJECT_LENGTH);
    let mut blocks = Vec::new();
    if heading != subject.trim() {
        blocks.extend(block("call", &subject, room));
    }
    blocks.extend(blocks::edits(&call.edits, room));
    let cause = failure.map(|failure| failure.cause.clone()).unwrap_or_default();
    blocks.extend(block("output", output, room).filter(|output| output.text != cause));
    let (class, remark) = match failure {
        Some(failure) if failure.hidden => ("tool failure", "hidden failure"),
        Some(_) => ("tool failure", "failed"),
        None if ended.by_user() => ("tool stop", "stopped by the user"),
        None if ended.is_error() => ("tool", "non-zero, but no failure"),
        None => ("tool", ""),
    };
    let role = quote(&call.tool, TOOL_LENGTH);
    let gist = cause.one_line(GIST_LENGTH);
    Ok(Row { class, role, heading: Some(heading), remark, cause, blocks, gist, ..Row::default() })
}
