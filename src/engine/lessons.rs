//! Lists the lessons of a project's reports.

use std::cmp::Reverse;
use std::path::{Path, PathBuf};

use rayon::prelude::*;
use serde::Serialize;

use super::adoption;
use crate::cancel::Cancel;
use crate::error::{Error, Result};
use crate::lessons::clean::MAX_LENGTH;
use crate::lessons::group::{Group, group};
use crate::lessons::instructions::Rules;
use crate::lessons::{Report, read_report};
use crate::store::session_folder::working_directory;
use crate::store::{artifacts, instructions};
use crate::text::words::{count, grouped};

#[derive(Serialize)]
#[cfg_attr(test, derive(ts_rs::TS), ts(optional_fields))]
#[serde(rename_all = "camelCase")]
pub(crate) struct Lessons {
    pub project: String,
    pub completed_reports: u32,
    /// Those of the most tasks first.
    pub lessons: Vec<Lesson>,
    pub skipped: Vec<SkippedFile>,
    /// Why there are no lessons, and how to get some.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub advice: Option<String>,
}

#[derive(Serialize)]
#[cfg_attr(test, derive(ts_rs::TS), ts(optional_fields))]
#[serde(rename_all = "camelCase")]
pub(crate) struct Lesson {
    /// One line of Markdown, redacted and without citations.
    pub text: String,
    pub tasks: u32,
    pub adopted: bool,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub adopted_as: Option<AdoptedRule>,
    /// Newest first.
    pub reports: Vec<LessonSource>,
}

/// What an instructions file says.
#[derive(Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
#[serde(rename_all = "camelCase")]
pub(crate) struct AdoptedRule {
    pub path: String,
    pub text: String,
}

#[derive(Serialize)]
#[cfg_attr(test, derive(ts_rs::TS), ts(optional_fields))]
#[serde(rename_all = "camelCase")]
pub(crate) struct LessonSource {
    pub path: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub completed_at: Option<String>,
    /// The lesson in this report's words.
    pub text: String,
}

#[derive(Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
#[serde(rename_all = "camelCase")]
pub(crate) struct SkippedFile {
    pub path: String,
    pub reason: String,
}

pub(crate) fn lessons(project: &Path, cancel: &Cancel) -> Result<Lessons> {
    let project = working_directory(project)?;
    if !project.is_dir() {
        return Err(Error::NotFound(format!("The folder {}", project.display())));
    }
    let mut skipped = Vec::new();
    let (paths, reports) = completed_reports(&project, &mut skipped, cancel)?;
    let groups = group(&reports);
    cancel.check()?;

    let files = instructions::loaded(&project);
    let read = |path: &PathBuf| {
        instructions::read(path).unwrap_or_else(|error| {
            let reason = if let Error::Unreadable { source, .. } = &error {
                source.to_string()
            } else {
                error.to_string()
            };
            skipped.push(SkippedFile { path: path.display().to_string(), reason });
            Vec::new()
        })
    };
    let contents: Vec<Vec<u8>> = files.iter().map(read).collect();
    let rules = Rules::of(&contents.iter().map(Vec::as_slice).collect::<Vec<_>>());
    let edits = adoption::edits(&project);

    let lesson = |group: &Group| {
        let rule = rules.find_group(group, &edits);
        let source = |(report, text): (usize, &str)| LessonSource {
            path: paths[report].clone(),
            completed_at: reports[report].completed_at.clone(),
            text: text.to_owned(),
        };
        Lesson {
            text: group.wordings[0].text.to_owned(),
            tasks: group.tasks as u32,
            adopted: rule.is_some(),
            adopted_as: rule.map(|rule| AdoptedRule {
                path: files[rule.file].display().to_string(),
                text: rule.text.clone(),
            }),
            reports: group.sources().into_iter().map(source).collect(),
        }
    };
    Ok(Lessons {
        advice: groups.is_empty().then(|| advice(&project, reports.len())),
        project: project.display().to_string(),
        completed_reports: reports.len() as u32,
        lessons: groups.par_iter().map(lesson).collect(),
        skipped,
    })
}

/// Newest first, with their paths.
fn completed_reports(
    project: &Path,
    skipped: &mut Vec<SkippedFile>,
    cancel: &Cancel,
) -> Result<(Vec<String>, Vec<Report>)> {
    let read = |path: PathBuf| {
        cancel.check()?;
        let text = artifacts::read(&path).map_err(|error| error.to_string());
        Ok((
            path.display().to_string(),
            text.and_then(|text| read_report(&text).map_err(|why| why.to_string())),
        ))
    };
    let mut reports = Vec::new();
    for (path, outcome) in artifacts::list(project, artifacts::REPORTS)?
        .into_par_iter()
        .map(read)
        .collect::<Result<Vec<_>>>()?
    {
        match outcome {
            Ok(Some(report)) => {
                if report.too_long > 0 {
                    let (lessons, limit) =
                        (count(report.too_long, "lesson"), grouped(MAX_LENGTH as u64));
                    skipped.push(SkippedFile {
                        path: path.clone(),
                        reason: format!("{lessons} over the limit of {limit} characters"),
                    });
                }
                reports.push((path, report));
            }
            Ok(None) => {}
            Err(reason) => skipped.push(SkippedFile { path, reason }),
        }
    }
    reports.reverse();
    reports.sort_by_cached_key(|(_, report)| Reverse(report.completed_at.clone()));
    Ok(reports.into_iter().unzip())
}

fn advice(project: &Path, reports: usize) -> String {
    let state = match reports {
        0 => "No completed reports".to_owned(),
        _ => format!("No lessons in the {}", count(reports, "completed report")),
    };
    format!(
        "{state} in {}. To make a report, run /postmortem in Pi after a task, or \
             `pi-debrief review`.",
        project.display()
    )
}
