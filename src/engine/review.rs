//! One review, from the request to the saved report: load, plan, then finish with the reply. The
//! caller makes the call.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use serde::Deserialize;

use jiff::Timestamp;
use uuid::Uuid;

use super::{iso, task};
use crate::cancel::Cancel;
use crate::error::Result;
use crate::lessons::lessons_in;
use crate::records::document::Document;
use crate::records::error_text;
use crate::records::review::{ReportStatus, ReviewRecord, SCHEMA, Trigger};
use crate::reflect::citations;
use crate::reflect::model::ModelInfo;
use crate::reflect::review::{self, Plan, ReviewEnd, View};
use crate::reflect::settings::Settings;
use crate::reflect::task::Task;
use crate::report::{markdown, notice};
use crate::session::Session;
use crate::store::artifacts::Artifact;
use crate::text::redact::{Redacted, redact};

#[derive(Deserialize)]
#[cfg_attr(test, derive(ts_rs::TS), ts(optional_fields))]
#[serde(rename_all = "camelCase")]
pub(crate) struct ReviewStart {
    pub session_id: Option<String>,
    pub session_file: Option<String>,
    /// Absolute. The report goes under it.
    pub workspace: String,
    pub settings: Settings,
}

#[derive(Clone)]
pub(crate) struct Review {
    settings: Settings,
    record: ReviewRecord,
    planned: Option<(Arc<Task>, Arc<Plan>)>,
}

pub(crate) struct Finished {
    pub record: ReviewRecord,
    /// The report as it was saved, without its front matter.
    pub body: Redacted,
    /// `None` if it could not be saved.
    pub path: Option<PathBuf>,
    pub notice: String,
}

impl Review {
    pub(crate) fn new(start: ReviewStart, trigger: Trigger) -> Self {
        let now = iso(Timestamp::now());
        let record = ReviewRecord {
            schema_version: SCHEMA,
            request_id: Uuid::new_v4(),
            trigger,
            session_id: start.session_id,
            session_file: start.session_file,
            workspace: start.workspace,
            requested_at: now.clone(),
            started_at: now,
            ..ReviewRecord::default()
        };
        Self { settings: start.settings, record, planned: None }
    }

    pub(crate) fn request_id(&self) -> Uuid {
        self.record.request_id
    }

    pub(crate) fn load(&self, session: Session, cancel: &Cancel) -> Result<Arc<Task>> {
        task::load(session, Path::new(&self.record.workspace), self.settings.evidence, cancel)
            .map(Arc::new)
    }

    /// May be called again, as after an overflow: the last plan counts.
    pub(crate) fn plan(
        &mut self,
        task: Arc<Task>,
        model: &ModelInfo,
        view: &View,
    ) -> Result<Arc<Plan>> {
        let plan = Arc::new(review::plan(&task, model, view, &self.settings)?);
        let context_tokens =
            if let View::Conversation { tokens, .. } = view { *tokens } else { None };
        self.record.started_at = iso(Timestamp::now());
        self.record.take_plan(&task, &plan, model, context_tokens, self.settings.estimator);
        self.planned = Some((task, plan.clone()));
        Ok(plan)
    }

    /// Always makes a report, and lets go of the session. A fault of the disk goes into the record.
    pub(crate) fn finish(&mut self, end: &ReviewEnd) -> Finished {
        let planned = self.planned.take();
        // A review that was aborted still gets its report.
        for attempt in planned.iter().flat_map(|(task, _)| &task.attempts) {
            attempt.debrief.session.ignore_cancel();
        }
        let mut record = self.record.clone();
        record.take_end(end);
        record.completed_at = iso(Timestamp::now());

        let shown = planned
            .as_ref()
            .map(|(task, plan)| citations::shown(task, &plan.material.text))
            .unwrap_or_default();
        let text = end.reply.as_ref().map(|reply| reply.clean_text()).unwrap_or_default();
        let (marked, citations) =
            citations::check(&text, |reference| shown.contains_key(reference));
        let evidence = planned.as_ref().map(|(task, plan)| {
            let cited: Vec<_> = citations
                .found
                .iter()
                .filter_map(|reference| shown.get(&**reference).copied())
                .collect();
            // The model's text was paid for, so it is saved even if the session can no longer be
            // read.
            markdown::evidence_section(task, &plan.material, &cited, &citations.unknown)
                .unwrap_or_else(|error| markdown::missing_evidence_section(&error))
        });
        record.report = redact(&marked);
        record.citations = citations;

        let artifact = Artifact::report(&record.started_at, record.request_id);
        record.artifact_status = ReportStatus::Saved;
        record.artifact_path = Some(artifact.relative_path());
        let outcome = planned
            .as_ref()
            .and_then(|(task, _)| task.verdict().ok())
            .map(|verdict| verdict.outcome);
        let body = markdown::body(&record, outcome.as_ref(), evidence.as_deref());
        let saved = artifact.save(Path::new(&record.workspace), &Document::report(&record, &body));
        if let Err(error) = &saved {
            record.artifact_status = ReportStatus::Failed;
            record.artifact_path = None;
            record.artifact_error = Some(error_text(error));
        }
        let path = saved.ok();
        let lessons = lessons_in(&body).0.len();
        let notice = notice::review(
            &record,
            path.as_deref(),
            planned.as_ref().map(|(_, plan)| &**plan),
            lessons,
        );
        Finished { record, body, path, notice }
    }
}
