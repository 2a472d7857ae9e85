//! The `agent-postmortem` record.

use napi_derive::napi;
use serde::Serialize;
use uuid::Uuid;

use super::citations::Citations;
use super::material::{Cover, Scope};
use super::model::{ModelInfo, ModelName, Reply, Shortfall, error_text};
use super::review::Plan;
use super::task::Task;
use crate::session::Kind;
use crate::text::estimate::Estimator;
use crate::text::pack::Fate;
use crate::text::redact::Redacted;

pub const SCHEMA: &str = "agent-postmortem-v1";

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Trigger {
    #[default]
    Manual,
    Cli,
    Library,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum ReviewStatus {
    Completed,
    #[default]
    Failed,
    Cancelled,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum ReportStatus {
    #[default]
    Pending,
    Saved,
    Failed,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
pub enum ReviewCode {
    #[serde(rename = "POSTMORTEM_TOOL_CALL")]
    ToolCall,
    #[serde(rename = "POSTMORTEM_ABORTED")]
    Aborted,
    #[serde(rename = "POSTMORTEM_TRUNCATED")]
    Truncated,
    #[serde(rename = "POSTMORTEM_MODEL_ERROR")]
    ModelError,
    #[serde(rename = "POSTMORTEM_EMPTY_RESPONSE")]
    EmptyResponse,
    #[serde(rename = "POSTMORTEM_REQUEST_NOT_DELIVERED")]
    RequestNotDelivered,
    #[serde(rename = "POSTMORTEM_INTERLEAVED_MESSAGE")]
    InterleavedMessage,
    #[serde(rename = "POSTMORTEM_SESSION_CHANGED")]
    SessionChanged,
    #[serde(rename = "POSTMORTEM_SESSION_SHUTDOWN")]
    SessionShutdown,
    #[serde(rename = "POSTMORTEM_START_FAILED")]
    StartFailed,
}

/// What the host did to a review, whatever the model said.
#[napi(string_enum = "UPPER_SNAKE")]
#[derive(Clone, Copy, Debug)]
pub enum Interruption {
    RequestNotDelivered,
    InterleavedMessage,
    SessionChanged,
    SessionShutdown,
    StartFailed,
}

#[napi(object, object_to_js = false)]
#[derive(Clone, Debug, Default)]
pub struct ReviewEnd {
    pub reply: Option<Reply>,
    pub response_entry_id: Option<String>,
    pub compactions: u32,
    pub interruption: Option<Interruption>,
    pub error: Option<String>,
}

#[derive(Clone, Debug, Default, Serialize)]
pub struct Context {
    pub session_leaf_id: Option<String>,
    pub branch_entry_count: usize,
    pub compaction_count: u32,
    pub latest_compaction_id: Option<String>,
    pub context_tokens: Option<u64>,
    pub context_window: u32,
}

#[derive(Clone, Debug, Serialize)]
pub struct InputBudget {
    pub token_limit: u64,
    pub estimated_tokens: u64,
    pub estimator: Estimator,
}

/// A field that is `None` is left out when it is stored.
#[derive(Clone, Debug, Default, Serialize)]
pub struct ReviewRecord {
    pub schema_version: &'static str,
    pub request_id: Uuid,
    pub trigger: Trigger,
    pub session_id: Option<String>,
    pub session_file: Option<String>,
    /// The sessions that the review covered, oldest first.
    pub session_ids: Vec<String>,
    pub workspace: String,
    pub model: Option<ModelName>,
    pub requested_at: String,
    pub started_at: String,
    pub completed_at: String,
    pub assistant_stop_reason: Option<String>,
    pub response_entry_id: Option<String>,
    pub compactions_during_postmortem: u32,
    pub context: Option<Context>,
    pub status: ReviewStatus,
    pub error_code: Option<ReviewCode>,
    pub error: Option<String>,
    pub report: Redacted,
    pub citations: Citations,
    pub checkpoint_ids: Vec<String>,
    pub truncated_checkpoint_ids: Vec<String>,
    pub budget_omitted_checkpoint_ids: Vec<String>,
    pub unavailable_checkpoint_ids: Vec<String>,
    pub checkpoint_input_budget: Option<InputBudget>,
    pub artifact_status: ReportStatus,
    pub artifact_path: Option<String>,
    pub artifact_error: Option<String>,
}

impl ReviewRecord {
    pub fn take_plan(
        &mut self,
        task: &Task,
        plan: &Plan,
        model: &ModelInfo,
        context_tokens: Option<u64>,
        estimator: Estimator,
    ) {
        let checkpoints = |test: fn(Fate) -> bool| -> Vec<String> {
            let stretches = plan.material.stretches.iter();
            stretches
                .filter_map(|s| {
                    if let Cover::Checkpoint { id, fate } = &s.cover { test(*fate).then(|| id.clone()) } else { None }
                })
                .collect()
        };
        self.checkpoint_ids = checkpoints(|fate| fate != Fate::Omitted);
        self.truncated_checkpoint_ids = checkpoints(|fate| fate == Fate::Excerpted);
        self.budget_omitted_checkpoint_ids = checkpoints(|fate| fate == Fate::Omitted);
        self.unavailable_checkpoint_ids = task.unavailable_checkpoint_ids.clone();
        self.checkpoint_input_budget =
            Some(InputBudget { token_limit: plan.token_limit, estimated_tokens: plan.estimated_tokens, estimator });
        self.model = Some(model.name());

        let is_covered = |number: usize| {
            let is_in_view = number + 1 == task.attempts.len() && plan.scope != Scope::Standalone;
            is_in_view
                || plan.material.stretches.iter().any(|stretch| stretch.attempt == number && stretch.cover.is_shown())
        };
        let covered = task.attempts.iter().enumerate().filter(|(number, _)| is_covered(*number));
        self.session_ids = covered.filter_map(|(_, attempt)| attempt.evidence.session.header.id.clone()).collect();
        self.context = task.current().map(|attempt| {
            let events = &attempt.evidence.session.events;
            let compaction = events.iter().rfind(|event| matches!(event.kind, Kind::Compaction { .. }));
            Context {
                session_leaf_id: events.last().map(|event| event.reference.to_string()),
                branch_entry_count: events.len(),
                compaction_count: attempt.evidence.totals.compactions,
                latest_compaction_id: compaction.map(|event| event.reference.to_string()),
                context_tokens,
                context_window: model.context_window,
            }
        });
    }

    pub fn take_end(&mut self, end: &ReviewEnd) {
        self.assistant_stop_reason = end.reply.as_ref().map(|reply| reply.stop_reason.clone());
        self.response_entry_id = end.response_entry_id.clone();
        self.compactions_during_postmortem = end.compactions;
        let fault = match (end.interruption, &end.reply) {
            (Some(interruption), _) => Some(interrupted(interruption)),
            (None, None) => Some(interrupted(Interruption::RequestNotDelivered)),
            (None, Some(reply)) => reply.shortfall().map(|shortfall| (code_of(shortfall), reply.explain(shortfall))),
        };
        self.error_code = fault.as_ref().map(|(code, _)| *code);
        self.error = fault.map(|(_, error)| end.error.as_deref().map_or(error, error_text));
        self.status = match self.error_code {
            None => ReviewStatus::Completed,
            Some(
                ReviewCode::Aborted
                | ReviewCode::InterleavedMessage
                | ReviewCode::SessionChanged
                | ReviewCode::SessionShutdown,
            ) => ReviewStatus::Cancelled,
            Some(_) => ReviewStatus::Failed,
        };
    }
}

fn code_of(shortfall: Shortfall) -> ReviewCode {
    match shortfall {
        Shortfall::Aborted => ReviewCode::Aborted,
        Shortfall::TimedOut | Shortfall::Error => ReviewCode::ModelError,
        Shortfall::CalledTool => ReviewCode::ToolCall,
        Shortfall::Truncated => ReviewCode::Truncated,
        Shortfall::Empty => ReviewCode::EmptyResponse,
    }
}

fn interrupted(interruption: Interruption) -> (ReviewCode, String) {
    let (code, error) = match interruption {
        Interruption::RequestNotDelivered => (ReviewCode::RequestNotDelivered, "The request never reached the model."),
        Interruption::InterleavedMessage => {
            (ReviewCode::InterleavedMessage, "Another message came before the review was done.")
        }
        Interruption::SessionChanged => (ReviewCode::SessionChanged, "The session changed before the review was done."),
        Interruption::SessionShutdown => {
            (ReviewCode::SessionShutdown, "The session was closed before the review was done.")
        }
        Interruption::StartFailed => (ReviewCode::StartFailed, "The review could not be started."),
    };
    (code, error.to_owned())
}
