//! `pi-debrief lessons`.

use std::path::{Path, PathBuf};

use super::error::CommandResult;
use super::terminal::{self, BOLD, DIM, YELLOW, hanging, paint, plain, short_path};
use crate::cancel::Cancel;
use crate::engine::lessons::{Lesson, Lessons, lessons};
use crate::store::artifacts;
use crate::text::words::count;

const REPORTS_SHOWN: usize = 5;

#[derive(clap::Args)]
pub(crate) struct Arguments {
    /// The project's folder [default: the current one]
    project: Option<PathBuf>,
    /// Print the lessons as JSON, with every report and its wording
    #[arg(long)]
    json: bool,
}

pub(crate) fn run(arguments: Arguments, cancel: &Cancel) -> CommandResult {
    let found = lessons(arguments.project.as_deref().unwrap_or(".".as_ref()), cancel)?;
    if arguments.json {
        terminal::print_json(&found)?;
    } else {
        terminal::print(&listing(&found))?;
        for file in &found.skipped {
            terminal::notice(&format!(
                "{} {}: {}.",
                paint(YELLOW, "Skipped:"),
                plain(&file.path),
                plain(&file.reason)
            ));
        }
    }
    if let Some(advice) = &found.advice {
        terminal::notice(&plain(advice));
    }
    Ok(())
}

fn listing(Lessons { project, completed_reports, lessons, .. }: &Lessons) -> String {
    if lessons.is_empty() {
        return String::new();
    }
    let folder = artifacts::folder(Path::new(project), artifacts::REPORTS);
    let title = format!(
        "{} from {}",
        count(lessons.len(), "lesson"),
        count(*completed_reports as usize, "report")
    );
    let mut parts = vec![format!(
        "{}\n{}",
        paint(BOLD, &title),
        paint(DIM, &short_path(&folder.to_string_lossy()))
    )];
    let (digits, width) = (lessons.len().to_string().len(), terminal::width());
    parts.extend(
        lessons
            .iter()
            .zip(1..)
            .map(|(lesson, number)| entry(&format!("{number:digits$}. "), lesson, project, width)),
    );
    if lessons.iter().any(|lesson| !lesson.adopted) {
        parts.push("To add one to the project's instructions, run /lessons in Pi.".to_owned());
    }
    parts.join("\n\n")
}

fn entry(lead: &str, lesson: &Lesson, project: &str, width: Option<usize>) -> String {
    let indent = " ".repeat(lead.len());
    let adopted = lesson.adopted_as.as_ref().map(|rule| {
        format!(
            ", adopted in {}",
            Path::new(&rule.path).strip_prefix(project).unwrap_or(rule.path.as_ref()).display()
        )
    });
    let status = count(lesson.tasks as usize, "task").into_string() + &adopted.unwrap_or_default();
    // `hanging` asks for the terminal's size, which adds up over thousands of lessons in a pipe.
    let text = if width.is_some() {
        hanging(lead, &plain(&lesson.text))
    } else {
        lead.to_owned() + &plain(&lesson.text)
    };
    let mut lines =
        vec![text, indent.clone() + &paint(if lesson.adopted { DIM } else { BOLD }, &status)];
    for report in lesson.reports.iter().take(REPORTS_SHOWN) {
        lines.push(
            indent.clone()
                + &paint(
                    DIM,
                    &Path::new(&report.path).file_name().unwrap_or_default().to_string_lossy(),
                ),
        );
    }
    if lesson.reports.len() > REPORTS_SHOWN {
        lines.push(format!(
            "{indent}and {} more, which --json lists",
            lesson.reports.len() - REPORTS_SHOWN
        ));
    }
    lines.join("\n")
}
