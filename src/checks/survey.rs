//! Finds which tools ran in a call, and gives each program the lines that they printed for it.

use super::class::CheckClass;
use super::filters::shows;
use super::invocation::{Invocation, Starter, invocations};
use super::marks::{Mark, marks_of, tools_seen, without_label};
use super::tool::Tool;
use crate::shell::CommandLine;

/// What task runners put before a command that they are about to run.
const PROMPTS: &[&str] = &["$ ", "> "];
/// No more are read of one output.
const MOST_ECHOES: usize = 40;

#[derive(Default)]
pub(crate) struct Survey<'a> {
    pub(super) started: Vec<Started<'a>>,
    pub(super) sightings: Vec<Sighting<'a>>,
    /// The tools whose commands a task runner echoed, each with its command.
    pub(super) echoes: Vec<(&'static Tool, String)>,
    /// A task runner echoed a command that checks nothing, such as `exit 0`, and no other.
    pub(super) has_only_idle_echoes: bool,
}

/// What one program may have checked.
pub(super) struct Started<'a> {
    /// The program's position.
    pub at: usize,
    pub invocation: Invocation<'a, 'a>,
}

/// One tool that ran.
pub(super) struct Sighting<'a> {
    pub tool: &'static Tool,
    pub marks: Vec<Mark<'a>>,
    /// Which of `started` ran it.
    pub owners: Vec<usize>,
}

impl<'a> Survey<'a> {
    /// Without a line, the output is a tool's that may have run anything.
    pub(crate) fn of(line: Option<&'a CommandLine<'a>>, output: &'a str) -> Self {
        let mut survey = Self::default();
        let Some(line) = line else {
            for tool in tools_seen(output) {
                survey.add(tool, Vec::new(), output);
            }
            return survey;
        };
        let displays_other_text = displays_other_text(line);
        for (at, program) in line.programs().iter().enumerate() {
            for invocation in invocations(program) {
                let is_open = invocation.class.is_none() && invocation.starter != Starter::Ci;
                if !(is_open && displays_other_text) {
                    survey.started.push(Started { at, invocation });
                }
            }
        }
        let mut tools: Vec<&Tool> = Vec::new();
        for started in &survey.started {
            if let Starter::Tool(tool) | Starter::Task(tool, _) = started.invocation.starter {
                tools.push(tool);
            }
        }
        if survey.started.iter().any(|it| it.invocation.starter != Starter::Ci) {
            tools.extend(tools_seen(output));
        }
        if survey.started.iter().any(Started::is_wrapper) {
            survey.read_echoes(output);
            tools.extend(survey.echoes.iter().map(|(tool, _)| *tool));
        }
        for tool in tools {
            if survey.sightings.iter().all(|known| known.tool != tool) {
                survey.add(tool, survey.owners_of(tool), output);
            }
        }
        survey.drop_shadowed();
        survey
    }

    pub(crate) fn may_hold_checks(&self) -> bool {
        let is_git = |it: &Started| matches!(it.invocation.starter, Starter::Ci | Starter::Hook(_));
        self.names_check() || !self.sightings.is_empty() || self.started.iter().any(is_git)
    }

    /// Whether the line's words name a check.
    pub(crate) fn names_check(&self) -> bool {
        self.started.iter().any(|started| started.invocation.class.is_some())
    }

    /// The lines of all the tools, in order.
    pub(crate) fn marks(&self) -> Vec<&Mark<'a>> {
        let mut marks: Vec<&Mark> = self.sightings.iter().flat_map(|it| &it.marks).collect();
        marks.sort_by_key(|mark| mark.at);
        marks
    }

    fn add(&mut self, tool: &'static Tool, owners: Vec<usize>, output: &'a str) {
        self.sightings.push(Sighting { tool, marks: marks_of(tool, output), owners });
    }

    /// The tools in lines such as `$ tsc --noEmit`.
    fn read_echoes(&mut self, output: &str) {
        let (mut has_idle, mut has_busy) = (false, false);
        for echo in echoes(output).take(MOST_ECHOES) {
            let line = CommandLine::parse(echo);
            for program in line.programs() {
                for invocation in invocations(program) {
                    // A formatter that rewrites files has no result to give.
                    if let Starter::Tool(tool) = invocation.starter
                        && invocation.class == Some(tool.class)
                        && !(invocation.fixes && tool.class == CheckClass::Format)
                    {
                        self.echoes.push((tool, program.text.to_owned()));
                    }
                }
            }
            let is_idle =
                line.programs().iter().all(|it| matches!(it.name, "echo" | "exit" | "true" | ":"));
            has_idle |= is_idle && !line.programs().is_empty();
            has_busy |= !is_idle;
        }
        self.has_only_idle_echoes = has_idle && !has_busy;
    }

    /// The programs that name the tool, or else the wrappers that most likely ran it.
    fn owners_of(&self, tool: &'static Tool) -> Vec<usize> {
        let fitness = |Started { invocation, .. }: &Started| {
            let (named, language) = match invocation.starter {
                Starter::Tool(named) | Starter::Task(named, _) => (Some(named), named.language),
                _ => (None, None),
            };
            let is_foreign = language.zip(tool.language).is_some_and(|(own, other)| own != other);
            match (invocation.starter, invocation.class) {
                _ if named == Some(tool) => Some(0),
                (Starter::Tool(named), _) if named.stands_for == tool.name => Some(1),
                (Starter::Tool(_) | Starter::Ci, _) => None,
                (_, Some(class)) if class == tool.class => Some(1),
                (_, Some(class)) if class.is_style() && tool.class.is_style() => Some(2),
                (_, Some(CheckClass::General)) => Some(3),
                (_, None) => Some(4),
                _ if is_foreign || invocation.fixes => None,
                _ => Some(5),
            }
        };
        let best = self.started.iter().filter_map(fitness).min();
        let is_best = |number: &usize| best.is_some() && fitness(&self.started[*number]) == best;
        (0..self.started.len()).filter(is_best).collect()
    }

    /// A runner that passes on another's lines, as nextest does for `cargo test`, speaks for both.
    fn drop_shadowed(&mut self) {
        let speakers = self.sightings.iter().filter(|sighting| !sighting.marks.is_empty());
        let shadowed: Vec<&str> = speakers.map(|sighting| sighting.tool.stands_for).collect();
        let is_named = |sighting: &Sighting| {
            self.started.iter().any(|it| it.invocation.starter == Starter::Tool(sighting.tool))
        };
        self.sightings.retain(|it| !shadowed.contains(&it.tool.name) || is_named(it));
    }
}

impl Started<'_> {
    fn is_wrapper(&self) -> bool {
        !matches!(self.invocation.starter, Starter::Tool(_) | Starter::Ci)
    }
}

/// Whether the line shows a file that none of its programs has just written.
fn displays_other_text(line: &CommandLine) -> bool {
    let programs = line.programs();
    let is_own_log =
        |viewer| programs.iter().filter_map(|it| it.sink.file()).any(|log| shows(viewer, log));
    programs.iter().any(|viewer| viewer.displays_text() && !is_own_log(viewer))
}

fn echoes(output: &str) -> impl Iterator<Item = &str> {
    let prompts = memchr::memchr2_iter(b'$', b'>', output.as_bytes());
    prompts.filter_map(|at| {
        let command = PROMPTS.iter().find_map(|prompt| output[at..].strip_prefix(prompt))?;
        let near = output.get(at.saturating_sub(60)..at)?;
        let before = near.rsplit('\n').next()?;
        if !before.is_empty() && without_label(before) != Some("") {
            return None;
        }
        let command = command.lines().next()?;
        // npm first names the package and the script: `> shop@1.0.0 test`.
        let is_title = command.split(' ').next()?.contains('@')
            || command.split(' ').count() == 1
                && output[at + 2 + command.len()..].starts_with("\n> ");
        (!is_title && command.len() < 500).then_some(command)
    })
}
