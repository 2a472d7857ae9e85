//! `pi-debrief lessons`.

use std::path::{Path, PathBuf};

use super::error::CommandResult;
use super::terminal::{self, BOLD, DIM, YELLOW, hanging, paint, plain, short_path};
use crate::cancel::Cancel;
use crate::engine::history::Project;
use crate::engine::lessons::{Adoption, Lesson, Lessons, lessons};
use crate::session::paths::file_name;
use crate::store::artifacts;
use crate::text::words::count;

const REPORTS_SHOWN: usize = 5;

#[derive(clap::Args)]
pub(crate) struct Arguments {
    /// The project's folder [default: the current one]
    project: Option<PathBuf>,
    /// Print JSON, with every report that a lesson came from
    #[arg(long)]
    json: bool,
}

pub(crate) fn run(arguments: Arguments, cancel: &Cancel) -> CommandResult {
    let found =
        lessons(&Project::at(arguments.project.as_deref().unwrap_or(".".as_ref())), cancel)?;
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

/// One numbered lesson, from a report or computed.
struct Entry<'a> {
    text: &'a str,
    /// "2 tasks".
    support: String,
    adoption: &'a Adoption,
    sources: Vec<String>,
}

fn listing(Lessons { project, completed_reports, lessons, fixes, .. }: &Lessons) -> String {
    let (digits, width) = ((lessons.len() + fixes.len()).to_string().len(), terminal::width());
    let mut number = 0;
    let mut numbered = |entry: Entry| {
        number += 1;
        entry.lines(&format!("{number:digits$}. "), project, width).join("\n")
    };
    let mut parts = Vec::new();
    if !fixes.is_empty() {
        let title = format!("{} computed from the sessions", count(fixes.len(), "lesson"));
        parts.push(paint(BOLD, &title));
    }
    for fix in fixes {
        parts.push(numbered(Entry {
            text: &fix.text,
            support: format!("computed, worked in {} sessions", fix.sessions),
            adoption: &fix.adoption,
            sources: vec![fix.summary.to_string()],
        }));
    }
    if !lessons.is_empty() {
        let reports = count(*completed_reports as usize, "report");
        let title = format!("{} from {reports}", count(lessons.len(), "lesson"));
        let folder = artifacts::folder(Path::new(project), artifacts::REPORTS);
        let folder = short_path(&folder.to_string_lossy());
        parts.push(format!("{}\n{}", paint(BOLD, &title), paint(DIM, &folder)));
    }
    for lesson in lessons {
        parts.push(numbered(Entry {
            text: &lesson.text,
            support: count(lesson.tasks as usize, "task").into_string(),
            adoption: &lesson.adoption,
            sources: report_names(lesson),
        }));
    }
    let mut all = lessons.iter().map(|it| &it.adoption).chain(fixes.iter().map(|it| &it.adoption));
    if all.any(|adoption| !adoption.adopted) {
        parts.push("To add one to the project's instructions, run /lessons in Pi.".to_owned());
    }
    parts.join("\n\n")
}

fn report_names(Lesson { reports, .. }: &Lesson) -> Vec<String> {
    let mut names: Vec<String> =
        reports.iter().take(REPORTS_SHOWN).map(|it| file_name(&it.path).to_owned()).collect();
    if reports.len() > REPORTS_SHOWN {
        names.push(format!("and {} more, which --json lists", reports.len() - REPORTS_SHOWN));
    }
    names
}

impl Entry<'_> {
    fn lines(self, lead: &str, project: &str, width: Option<usize>) -> Vec<String> {
        let Adoption { adopted, adopted_as, effect, effect_summary } = self.adoption;
        // `hanging` asks for the terminal's size, which adds up over thousands of lessons.
        let line = |lead: &str, text: &str| match width {
            Some(_) => hanging(lead, &plain(text)),
            None => lead.to_owned() + &plain(text),
        };
        let indent = " ".repeat(lead.len());
        let mut status = self.support;
        if let Some(rule) = adopted_as {
            let file = Path::new(&rule.path).strip_prefix(project).unwrap_or(rule.path.as_ref());
            status += &format!(", adopted in {}", file.display());
        }
        let mut lines = vec![line(lead, self.text)];
        lines.push(paint(if *adopted { DIM } else { BOLD }, &line(&indent, &status)));
        if let Some(summary) = effect_summary {
            let goes_on = effect.is_some_and(|effect| effect.after.failed > 0);
            lines.push(paint(if goes_on { YELLOW } else { BOLD }, &line(&indent, summary)));
        }
        lines.extend(self.sources.iter().map(|source| paint(DIM, &line(&indent, source))));
        lines
    }
}
