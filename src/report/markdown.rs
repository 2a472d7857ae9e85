//! A report's body: the outcome, the model's text, then the Evidence section that code computes.

use crate::error::{Error, Result};
use crate::findings::verdict::Outcome;
use crate::findings::{Debrief, outline};
use crate::records::document::spelling;
use crate::records::review::ReviewRecord;
use crate::reflect::citations::Place;
use crate::reflect::material::{Cover, Material};
use crate::reflect::task::Task;
use crate::session::EventKind;
use crate::text::pack::Fate;
use crate::text::redact::{Redacted, quote, redact};
use crate::text::sentence::{Sentence, Style};

const FINDINGS_PER_KIND: usize = 10;
const QUOTE_LENGTH: usize = 140;

pub(crate) fn body(
    record: &ReviewRecord,
    outcome: Option<&Outcome>,
    evidence_section: Option<&str>,
) -> Redacted {
    let failure = record.error_code.map(|code| {
        format!(
            "**This review did not complete** ({}): {}",
            spelling(code),
            code_span(record.error.as_deref().unwrap_or_default())
        )
    });
    let text = Some(closed(&record.report)).filter(|text| !text.is_empty());
    let outcome =
        outcome.map(|it| format!("> **Outcome: {}.** {}", it.status.name(), inline(&it.summary)));
    let parts: Vec<String> = [outcome, text, failure, evidence_section.map(str::to_owned)]
        .into_iter()
        .flatten()
        .collect();
    redact(&(parts.join("\n\n") + "\n"))
}

/// `cited` holds the place of each found citation.
pub(crate) fn evidence_section(
    task: &Task,
    material: &Material,
    cited: &[Place],
    unknown: &[String],
) -> Result<String> {
    let mut parts = vec![
        "## Evidence".to_owned(),
        "Computed from the session's record by code, not by the model.".to_owned(),
    ];
    for (number, attempt) in task.attempts.iter().enumerate() {
        parts.push(format!("### {}", task.label(number)));
        let mut facts = vec![format!("File: {}", code_span(&attempt.debrief.session.name))];
        facts.extend(outline::totals(&attempt.debrief).into_iter().map(Redacted::into_string));
        facts.extend(
            attempt
                .reset_reason
                .iter()
                .map(|reason| format!("Abandoned by a reset: {}", code_span(reason))),
        );
        parts.push(list(facts));
        // No line of this starts with a fence, so the session's text cannot leave the block.
        parts.push(format!(
            "```text\n{}\n```",
            Redacted::join(outline::findings(&attempt.debrief, FINDINGS_PER_KIND), "\n")
        ));
    }

    let covered = material
        .stretches
        .iter()
        .map(|stretch| format!("{}: {}", stretch.name(task), how(&stretch.cover)));
    let coverage =
        list(task.gaps.iter().map(|gap| format!("Gap: {}", code_span(gap))).chain(covered));
    parts.extend([
        "### What the model was shown".to_owned(),
        if coverage.is_empty() { "The session has no messages.".to_owned() } else { coverage },
    ]);

    let mut citations = Vec::new();
    for &(attempt, index) in cited {
        let debrief = &task.attempts[attempt].debrief;
        let event = &debrief.session.events[index];
        let name = debrief.session.other_file_of(index).unwrap_or(&debrief.session.name);
        let file = code_span(name.rsplit(['/', '\\']).next().unwrap_or(name));
        citations.push(format!(
            "[#{}] {file}, line {}: {}",
            event.reference,
            event.line,
            code_span(&short_quote(debrief, index)?)
        ));
    }
    citations.extend(
        unknown.iter().map(|reference| {
            format!("[#{reference}] is unknown: the model was not shown this ref")
        }),
    );
    parts.push("### Citations".to_owned());
    if citations.is_empty() {
        parts.push("The review cites nothing.".to_owned());
    } else {
        parts.extend([
            "A quote shows that the entry exists, not that the claim about it is true.".to_owned(),
            list(citations),
        ]);
    }
    Ok(parts.join("\n\n"))
}

pub(crate) fn missing_evidence_section(error: &Error) -> String {
    format!("## Evidence\n\nIt could not be computed: {}", code_span(&error.to_string()))
}

fn how(cover: &Cover) -> String {
    match cover {
        Cover::Context => "in its own context".to_owned(),
        Cover::Checkpoint { id, fate: Fate::Whole } => format!("checkpoint {id}"),
        Cover::Checkpoint { id, fate: Fate::Excerpted } => format!("an excerpt of checkpoint {id}"),
        Cover::Checkpoint { id, fate: Fate::Omitted } => {
            format!("**left out**, as checkpoint {id} did not fit")
        }
        Cover::Transcript(Fate::Whole) => "the whole transcript".to_owned(),
        Cover::Transcript(Fate::Excerpted) => "a transcript, shortened to fit".to_owned(),
        Cover::Transcript(Fate::Omitted) => "**left out**".to_owned(),
    }
}

fn short_quote(debrief: &Debrief, index: usize) -> Result<Redacted> {
    let session = &debrief.session;
    if let Some(failed) = debrief.facts.failure_at(index) {
        return Ok(failed.cause.one_line(QUOTE_LENGTH));
    }
    if session.events[index].counts() && session.events[index].call_at().is_some() {
        return Ok(quote(&session.call_text(index)?.with_tool(), QUOTE_LENGTH));
    }
    let content = session.content(index)?;
    let text = match session.events[index].kind {
        EventKind::UserCommand(_) => &content.label,
        _ if content.text.trim().is_empty() => &content.error,
        _ => &content.text,
    };
    Ok(quote(text, QUOTE_LENGTH))
}

fn list(items: impl IntoIterator<Item = String>) -> String {
    items.into_iter().map(|item| format!("- {item}")).collect::<Vec<_>>().join("\n")
}

/// Whatever came from the session stands in a code span.
pub(super) fn inline(sentence: &Sentence) -> String {
    let mut text = String::new();
    for phrase in &sentence.parts {
        match phrase.style {
            Style::Text => text += &phrase.text,
            Style::Code | Style::Quote => text += &code_span(&phrase.text),
        }
    }
    text
}

/// Shows any text as it is, on one line, whatever Markdown or HTML it holds.
pub(crate) fn code_span(text: &str) -> String {
    let text =
        if text.trim().is_empty() { "(no text)".to_owned() } else { text.replace('\n', " ") };
    let longest_run = text.split(|character| character != '`').map(str::len).max().unwrap_or(0);
    let (ticks, pad) = ("`".repeat(longest_run + 1), if longest_run > 0 { " " } else { "" });
    format!("{ticks}{pad}{text}{pad}{ticks}")
}

/// A reply that was cut off inside a code block would swallow all that follows it.
fn closed(text: &str) -> String {
    let mut open: Option<&str> = None;
    for line in text.lines().map(str::trim) {
        let fence = &line[..line.len()
            - line.trim_start_matches(if line.starts_with('~') { '~' } else { '`' }).len()];
        open = match open {
            None if fence.len() >= 3 && !line[fence.len()..].contains('`') => Some(fence),
            Some(opening) if fence == line && fence.starts_with(opening) => None,
            unchanged => unchanged,
        };
    }
    open.map_or_else(|| text.to_owned(), |fence| format!("{text}\n{fence}"))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_quote_cannot_leave_its_code_span() {
        assert_eq!(code_span("a `` b\n# <b>`"), "``` a `` b # <b>` ```");
    }

    #[test]
    fn closes_only_a_code_block_that_was_left_open() {
        assert_eq!(closed("````sh\n```\nls"), "````sh\n```\nls\n````");
        assert_eq!(closed("```sh\nls\n```\n```a``` b"), "```sh\nls\n```\n```a``` b");
    }
}
