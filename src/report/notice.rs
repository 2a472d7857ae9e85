//! What the user is told when a reflection starts or ends.

use std::path::Path;

use super::document::spelling;
use crate::reflect::checkpoint_record::{CheckpointCode, CheckpointRecord, ReflectionStatus};
use crate::reflect::material::{Cover, Scope};
use crate::reflect::review::Plan;
use crate::reflect::review_record::{ReviewRecord, ReviewStatus};
use crate::text::excerpt::one_line;
use crate::text::redact::redact;
use crate::text::words::{count, grouped};

const ERROR_LENGTH: usize = 200;
const GAPS_SHOWN: usize = 4;

/// A skip that the user chose, or can do nothing about, gets no notice.
pub fn checkpoint(record: &CheckpointRecord) -> Option<String> {
    let code = record.error_code?;
    if code == CheckpointCode::ContextBudgetExhausted {
        return Some(format!(
            "Checkpoint skipped ({}): the input budget or the model's window is too small.",
            spelling(code)
        ));
    }
    let error = one_line(record.error.as_deref().unwrap_or("It was stopped."), ERROR_LENGTH);
    (record.reflection_status == ReflectionStatus::Failed)
        .then(|| format!("Checkpoint failed ({}): {error}", spelling(code)))
}

/// Says what a review sends beyond the conversation, before it is sent.
pub fn announcement(plan: &Plan, provider: &str) -> Option<String> {
    if plan.scope != Scope::BesideContext || plan.material.text.is_empty() {
        return None;
    }
    let shown = |test: fn(&Cover) -> bool| {
        plan.material.stretches.iter().filter(|s| s.cover.is_shown() && test(&s.cover)).count()
    };
    let counts = [
        (shown(|cover| matches!(cover, Cover::Checkpoint { .. })), "checkpoint"),
        (shown(|cover| matches!(cover, Cover::Transcript(_))), "earlier transcript"),
    ];
    let added: String = counts
        .iter()
        .filter(|(number, _)| *number > 0)
        .map(|&(number, noun)| format!(", {}", count(number, noun)))
        .collect();
    Some(format!(
        "Also sending to {}: findings{added} (about {} tokens). --postmortem-no-evidence turns this off.",
        one_line(&redact(provider), ERROR_LENGTH),
        grouped(plan.estimated_tokens),
    ))
}

/// `path` is where the report was saved, if it was.
pub fn review(record: &ReviewRecord, path: Option<&Path>, plan: Option<&Plan>) -> String {
    let mut lines = Vec::new();
    if let Some(code) = record.error_code {
        let verb = if record.status == ReviewStatus::Cancelled { "cancelled" } else { "failed" };
        lines.push(format!("Postmortem {verb} ({}): {}", spelling(code), record.error.as_deref().unwrap_or_default()));
    }
    lines.push(match (path, &record.artifact_error) {
        (Some(path), _) => {
            format!("{}: {}", if lines.is_empty() { "Postmortem saved" } else { "Report saved" }, path.display())
        }
        (None, error) => format!("The report could not be saved: {}", error.as_deref().unwrap_or_default()),
    });
    if let Some(plan) = plan.filter(|_| record.status == ReviewStatus::Completed) {
        let gaps = &plan.material.gaps;
        lines.extend(gaps.iter().take(GAPS_SHOWN).map(|gap| format!("Gap: {gap}")));
        if gaps.len() > GAPS_SHOWN {
            lines.push(format!("The report lists {}.", count(gaps.len() - GAPS_SHOWN, "more gap")));
        }
        if !record.citations.unknown.is_empty() {
            lines.push(format!(
                "The report marks {} that the model was not shown.",
                count(record.citations.unknown.len(), "cited ref")
            ));
        }
        if record.session_ids.len() > 1 && plan.scope == Scope::BesideContext {
            lines.push("This review of an abandoned attempt stays in the context; /tree rewinds past it.".to_owned());
        }
    }
    redact(&lines.join("\n")).into_string()
}
