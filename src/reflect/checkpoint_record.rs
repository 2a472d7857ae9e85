//! The `agent-postmortem-checkpoint` record: what we write of it, and what we read back.

use std::sync::LazyLock;

use napi_derive::napi;
use regex::Regex;
use serde::{Deserialize, Serialize};
use serde_json::Value;
use sha2::{Digest, Sha256};
use uuid::Uuid;

use super::checkpoint::CheckpointStart;
use super::model::{ModelName, Reply, Shortfall, error_text};
use crate::text::estimate::Estimator;
use crate::text::redact::Redacted;

pub const SCHEMA: &str = "agent-postmortem-checkpoint-v1";

#[napi(string_enum = "UPPER_SNAKE")]
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "SCREAMING_SNAKE_CASE")]
pub enum BindingStatus {
    PendingCompaction,
    Bound,
    CompactionFailed,
    Abandoned,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum ReflectionStatus {
    Completed,
    Failed,
    Skipped,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum FileStatus {
    NotWritten,
    Saved,
    Failed,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "SCREAMING_SNAKE_CASE")]
pub enum CheckpointCode {
    CheckpointSkippedOverflow,
    CheckpointDisabled,
    ContextBudgetExhausted,
    CheckpointSkippedFinalPostmortem,
    NoActiveModel,
    EmptySegment,
    TruncatedResponse,
    ModelTimeout,
    RateLimit,
    ModelError,
    EmptyResponse,
    ToolCallRejected,
    UserAbort,
    ParseFailure,
    ArtifactWriteFailure,
}

/// How the compaction ended.
#[napi(object, object_to_js = false)]
pub struct Binding {
    pub status: BindingStatus,
    pub compaction_id: Option<String>,
    pub first_kept_entry_id: Option<String>,
    pub tokens_before: Option<i64>,
    pub error: Option<String>,
}

#[derive(Clone, Debug, Serialize)]
pub struct Input {
    pub segment_messages: usize,
    pub serialized_chars: usize,
    pub supplied_chars: usize,
    pub truncated: bool,
    pub estimated_tokens: u64,
    pub token_limit: u64,
    pub fits_budget: bool,
    pub max_output_tokens: u32,
    pub timeout_ms: u32,
    pub estimator: Estimator,
}

/// A field that is `None` is left out when it is stored.
#[derive(Clone, Debug, Serialize)]
pub struct CheckpointRecord {
    pub schema_version: &'static str,
    pub checkpoint_id: Uuid,
    pub session_id: String,
    pub workspace: String,
    pub segment_leaf_id: Option<String>,
    pub first_kept_entry_id: String,
    pub compaction_id: Option<String>,
    pub started_at: String,
    pub completed_at: Option<String>,
    pub duration_ms: i64,
    pub reason: String,
    pub will_retry: bool,
    pub tokens_before: i64,
    pub prepared_tokens_before: i64,
    pub model: Option<ModelName>,
    pub session_thinking_level: String,
    pub reasoning_effort: Option<String>,
    pub usage: Option<Value>,
    pub status: BindingStatus,
    pub compaction_error: Option<String>,
    pub reflection_status: ReflectionStatus,
    pub error_code: Option<CheckpointCode>,
    pub error: Option<String>,
    pub artifact_status: FileStatus,
    pub artifact_path: Option<String>,
    pub artifact_error: Option<String>,
    pub report_sha256: Option<String>,
    pub input: Option<Input>,
}

impl CheckpointRecord {
    /// Until a reply says otherwise, the record is that of a checkpoint that was stopped.
    pub fn new(start: &CheckpointStart, checkpoint_id: Uuid, started_at: String) -> Self {
        Self {
            schema_version: SCHEMA,
            checkpoint_id,
            session_id: start.session_id.clone(),
            workspace: start.workspace.clone(),
            segment_leaf_id: start.segment_leaf_id.clone(),
            first_kept_entry_id: start.first_kept_entry_id.clone(),
            compaction_id: None,
            started_at,
            completed_at: None,
            duration_ms: 0,
            reason: start.reason.clone(),
            will_retry: start.will_retry,
            tokens_before: start.tokens_before,
            prepared_tokens_before: start.tokens_before,
            model: start.model.as_ref().map(|model| model.name()),
            session_thinking_level: start.thinking_level.clone(),
            reasoning_effort: start.reasoning(),
            usage: None,
            status: BindingStatus::PendingCompaction,
            compaction_error: None,
            reflection_status: ReflectionStatus::Failed,
            error_code: Some(CheckpointCode::UserAbort),
            error: None,
            artifact_status: FileStatus::NotWritten,
            artifact_path: None,
            artifact_error: None,
            report_sha256: None,
            input: None,
        }
    }

    pub fn skip(&mut self, code: CheckpointCode) {
        (self.reflection_status, self.error_code) = (ReflectionStatus::Skipped, Some(code));
    }

    pub fn fail(&mut self, code: CheckpointCode, error: &str) {
        (self.reflection_status, self.error_code, self.error) =
            (ReflectionStatus::Failed, Some(code), Some(error_text(error)));
    }

    pub fn complete(&mut self) {
        (self.reflection_status, self.error_code, self.error) = (ReflectionStatus::Completed, None, None);
    }

    /// Returns the text to save, if any. A reply that was cut off is saved for people, though no review uses it.
    pub fn take_reply(&mut self, reply: &Reply) -> Option<Redacted> {
        self.usage = reply.usage.clone();
        let shortfall = reply.shortfall();
        match shortfall {
            Some(shortfall) => self.fail(code_of(shortfall, reply), &reply.explain(shortfall)),
            None => self.complete(),
        }
        Some(reply.clean_text())
            .filter(|text| !text.is_empty() && matches!(shortfall, None | Some(Shortfall::Truncated)))
    }

    pub fn bind(&mut self, binding: Binding) {
        self.status = binding.status;
        self.compaction_id = binding.compaction_id;
        self.compaction_error = binding.error.as_deref().map(error_text);
        self.tokens_before = binding.tokens_before.unwrap_or(self.tokens_before);
        if let Some(first_kept) = binding.first_kept_entry_id {
            self.first_kept_entry_id = first_kept;
        }
    }
}

fn code_of(shortfall: Shortfall, reply: &Reply) -> CheckpointCode {
    static RATE_LIMIT: LazyLock<Regex> = LazyLock::new(|| {
        Regex::new(r"(?i-u)\b429\b|rate[ _-]?limit|too many requests|throttl").expect("a constant pattern")
    });
    match shortfall {
        Shortfall::Aborted => CheckpointCode::UserAbort,
        Shortfall::TimedOut => CheckpointCode::ModelTimeout,
        Shortfall::Error if reply.error_message.as_ref().is_some_and(|error| RATE_LIMIT.is_match(error)) => {
            CheckpointCode::RateLimit
        }
        Shortfall::Error => CheckpointCode::ModelError,
        Shortfall::CalledTool => CheckpointCode::ToolCallRejected,
        Shortfall::Truncated => CheckpointCode::TruncatedResponse,
        Shortfall::Empty => CheckpointCode::EmptyResponse,
    }
}

/// The fields that decide whether a stored checkpoint can be used. All others are ignored.
#[derive(Clone, Debug, Deserialize)]
pub struct StoredCheckpoint {
    pub checkpoint_id: String,
    pub workspace: Option<String>,
    pub first_kept_entry_id: Option<String>,
    pub compaction_id: Option<String>,
    pub model: Option<ModelName>,
    pub status: BindingStatus,
    pub reflection_status: ReflectionStatus,
    pub artifact_status: FileStatus,
    pub report_sha256: Option<String>,
}

impl StoredCheckpoint {
    /// `None` for a record of another schema, or one that lacks these fields.
    pub fn read(data: &Value) -> Option<Self> {
        Self::deserialize(data).ok().filter(|_| data["schema_version"] == SCHEMA)
    }

    pub fn has_text(&self) -> bool {
        self.reflection_status == ReflectionStatus::Completed && self.artifact_status == FileStatus::Saved
    }
}

pub fn sha256(body: &str) -> String {
    format!("{:x}", Sha256::digest(body))
}
