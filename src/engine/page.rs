//! Gathers what an HTML page shows: a session with its earlier attempts and its report, or a scan.

use std::path::Path;

use super::review::Finished;
use super::task;
use crate::cancel::Cancel;
use crate::error::Result;
use crate::evidence::Evidence;
use crate::evidence::scan::Scan;
use crate::reflect::review_record::ReviewStatus;
use crate::reflect::task::{Attempt, StoredReset, Task};
use crate::report::document::{self, Fields, spelling};
use crate::report::html::{self, session::Report};
use crate::session::{Kind, Session};
use crate::store::artifacts;

/// With the session's newest completed report: from the session itself, from here, or from the folder where it ran.
pub fn session(evidence: &Evidence, cancel: &Cancel) -> Result<String> {
    let session = &evidence.session;
    let cwd = session.header.cwd.as_deref().map(Path::new).filter(|cwd| cwd.is_absolute());
    let workspaces: Vec<&Path> = [Path::new(".")].into_iter().chain(cwd).collect();
    let report = newest_report(session, &workspaces)?;
    let earlier = earlier_attempts(session, cwd.unwrap_or(Path::new(".")), cancel)?;
    let attempts: Vec<&Evidence> = earlier.iter().map(|attempt| &attempt.evidence).chain([evidence]).collect();
    html::session::page(&attempts, report.as_ref())
}

/// With the review just made, if the model wrote anything.
pub fn review(task: &Task, Finished { record, body, .. }: &Finished) -> Result<String> {
    let report = (!record.report.is_empty()).then(|| Report {
        markdown: body.to_string(),
        model: record.model.as_ref().map(|model| model.id.clone()),
        completed_at: record.completed_at.parse().ok(),
    });
    let attempts: Vec<&Evidence> = task.attempts.iter().map(|attempt| &attempt.evidence).collect();
    html::session::page(&attempts, report.as_ref())
}

pub fn scan(scan: &Scan) -> Result<String> {
    html::scan::page(scan)
}

/// A review covers them and cites them. The page says so itself when one is missing.
fn earlier_attempts(session: &Session, workspace: &Path, cancel: &Cancel) -> Result<Vec<Attempt>> {
    let Some(reset) = StoredReset::that_started(session)? else { return Ok(Vec::new()) };
    let Ok(parent) = task::parent(&reset, session, cancel)? else { return Ok(Vec::new()) };
    Ok(task::load(parent, workspace, true, cancel)?.attempts)
}

fn newest_report(session: &Session, workspaces: &[&Path]) -> Result<Option<Report>> {
    let mut reports = Vec::new();
    for (index, event) in session.events.iter().enumerate() {
        if matches!(event.kind, Kind::ReviewRecord)
            && let serde_json::Value::Object(record) = session.record(index)?
        {
            reports.extend(text(&record, "report").and_then(|markdown| completed(&record, markdown)));
        }
    }
    let is_ours = |fields: &Fields| match &session.header.id {
        Some(id) => text(fields, "session_id") == Some(id),
        None => text(fields, "session_file") == Some(&session.name),
    };
    for workspace in workspaces {
        reports.extend(artifacts::report_paths(workspace).iter().rev().find_map(|path| {
            let file = artifacts::read(path).ok()?;
            let (fields, body) = document::parse(&file).filter(|(fields, _)| is_ours(fields))?;
            completed(&fields, body)
        }));
    }
    // Of equals the last wins, which is the file: it also has the Evidence section.
    Ok(reports.into_iter().max_by_key(|report| report.completed_at))
}

fn completed(fields: &Fields, markdown: &str) -> Option<Report> {
    (text(fields, "status")? == spelling(ReviewStatus::Completed)).then(|| Report {
        markdown: markdown.to_owned(),
        model: fields.get("model").and_then(|model| model["id"].as_str()).map(str::to_owned),
        completed_at: text(fields, "completed_at").and_then(|time| time.parse().ok()),
    })
}

fn text<'a>(fields: &'a Fields, name: &str) -> Option<&'a str> {
    fields.get(name)?.as_str()
}
