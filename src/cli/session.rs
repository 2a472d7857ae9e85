//! The `SESSION` argument: a path, the start of an id, `-` for stdin, or nothing for the newest.

use std::io::{self, IsTerminal};
use std::path::{Path, PathBuf};

use clap::builder::{NonEmptyStringValueParser, PossibleValuesParser};

use super::error::{CommandError, CommandResult};
use super::terminal::{self, YELLOW, paint};
use crate::cancel::Cancel;
use crate::engine::load::{open_file, open_stream};
use crate::engine::lookup::{Lookup, agents_named};
use crate::error::{Error, Result};
use crate::session::{Agent, Session};
use crate::store::stream::Stream;
use crate::text::redact::quote;
use crate::text::words::count;

const CANDIDATES_SHOWN: usize = 8;
const DAMAGE_SHOWN: usize = 5;
const ID_LENGTH: usize = 60;

#[derive(clap::Args)]
pub(super) struct SessionArgument {
    /// A session's file, the start of its id, or - for stdin [default: this folder's newest]
    #[arg(value_parser = NonEmptyStringValueParser::new())]
    session: Option<String>,
    #[command(flatten)]
    agent: AgentArgument,
}

#[derive(clap::Args)]
pub(super) struct AgentArgument {
    /// Whose sessions to look for [default: pi, or another agent if Pi has none]
    #[arg(long, value_parser = agent_names())]
    agent: Option<String>,
}

impl AgentArgument {
    pub(super) fn chosen(&self) -> Result<Option<Vec<Agent>>> {
        self.agent.as_deref().map(agents_named).transpose()
    }

    /// The agents to look among, in turn, until one look finds something.
    pub(super) fn turns(&self) -> Result<Vec<Vec<Agent>>> {
        let others = Agent::ALL.into_iter().filter(|agent| *agent != Agent::Pi).collect();
        Ok(self.chosen()?.map_or(vec![vec![Agent::Pi], others], |agents| vec![agents]))
    }

    fn lookups(&self) -> Result<Vec<Lookup>> {
        self.turns()?.iter().map(|agents| lookup(Path::new("."), agents)).collect()
    }
}

impl SessionArgument {
    pub(crate) fn open(&self, leaf: Option<&str>, cancel: &Cancel) -> CommandResult<Session> {
        let session = match self.session.as_deref().and_then(Stream::named) {
            Some(Stream::Stdin) if io::stdin().is_terminal() => {
                return Err(CommandError::Usage(
                    "`-` reads a session from stdin, but nothing is piped in.".to_owned(),
                ));
            }
            Some(stream) => open_stream(&stream, leaf, cancel)?,
            None => self.open_saved(leaf, cancel)?,
        };
        warn_of_damage(&session);
        Ok(session)
    }

    fn open_saved(&self, leaf: Option<&str>, cancel: &Cancel) -> CommandResult<Session> {
        let path = match self.session.as_deref() {
            Some(path) if is_path(path) => path.into(),
            Some(start) => by_id(&self.agent.lookups()?, start, cancel)?,
            None => newest(&self.agent.lookups()?, cancel)?,
        };
        let session = open_file(&path, leaf, cancel).map_err(|error| match error {
            Error::NotFound(_) => CommandError::Failed(format!(
                "{error}\n`pi-debrief scan --all --agent all` lists the sessions."
            )),
            Error::NotAFile(_) if path.is_dir() => CommandError::Failed(format!(
                "{error}\n`pi-debrief scan --session-dir DIR` reads a folder of sessions."
            )),
            _ => error.into(),
        })?;
        if self.session.is_none() && self.agent.agent.is_none() && session.agent() != Agent::Pi {
            terminal::notice(&format!(
                "Pi has no session for this folder, so this is {}'s newest.",
                session.agent().title()
            ));
        }
        Ok(session)
    }
}

/// Where `agents` keep the project's sessions. It warns of settings that it could not use.
pub(super) fn lookup(project: &Path, agents: &[Agent]) -> Result<Lookup> {
    let lookup = Lookup::new(project, agents)?;
    for warning in lookup.warnings() {
        terminal::notice(&paint(YELLOW, warning));
    }
    Ok(lookup)
}

fn warn_of_damage(session: &Session) {
    let mut damage: Vec<_> = session.damage.iter().collect();
    damage.dedup_by_key(|damage| damage.line);
    if damage.is_empty() {
        return;
    }
    let name = terminal::short_path(&session.name);
    let mut warning = format!("{name} has {}:", count(damage.len(), "damaged line"));
    for damage in damage.iter().take(DAMAGE_SHOWN) {
        warning += &format!("\n  line {}: {}", damage.line, damage.kind.describe());
    }
    if damage.len() > DAMAGE_SHOWN {
        let more = damage.len() - DAMAGE_SHOWN;
        warning += &format!("\n  and {more} more, which `analyze --json` lists");
    }
    terminal::notice(&paint(YELLOW, &warning));
}

fn agent_names() -> PossibleValuesParser {
    PossibleValuesParser::new(Agent::ALL.map(Agent::name).into_iter().chain(["all"]))
}

fn is_path(text: &str) -> bool {
    text.contains(['/', '\\'])
        || [".jsonl", ".zst", ".gz", ".json", ".html"].iter().any(|end| text.ends_with(end))
        || Path::new(text).is_file()
}

fn places(lookups: &[Lookup]) -> String {
    lookups.iter().map(Lookup::places).collect::<Vec<_>>().join(" or ")
}

fn newest(lookups: &[Lookup], cancel: &Cancel) -> CommandResult<PathBuf> {
    for lookup in lookups {
        if let Some(path) = lookup.newest(cancel)? {
            return Ok(path);
        }
    }
    Err(CommandError::Failed(format!(
        "There is no session for {} in {}.\nRun this in the folder where the agent ran, \
             or name a session's file or id. `pi-debrief scan --all --agent all` lists them.",
        lookups[0].project.display(),
        places(lookups)
    )))
}

fn by_id(lookups: &[Lookup], start: &str, cancel: &Cancel) -> CommandResult<PathBuf> {
    let mut found = Vec::new();
    for lookup in lookups {
        if found.is_empty() {
            found = lookup.by_id(start, cancel)?;
        }
    }
    let start = quote(start, ID_LENGTH).into_string();
    let message = match &found[..] {
        [(_, path)] => return Ok(path.clone()),
        [] => format!(
            "{start:?} is not a file, and no session's id in {} starts with \
                 it.\n`pi-debrief scan --all --agent all` lists the ids.",
            places(lookups)
        ),
        _ => {
            let line = |(id, path): &(String, PathBuf)| {
                format!("\n  {}  {}", quote(id, ID_LENGTH), path.display())
            };
            let lines: String = found.iter().take(CANDIDATES_SHOWN).map(line).collect();
            let more = if found.len() > CANDIDATES_SHOWN { "\n  …" } else { "" };
            format!(
                "{start:?} starts the ids of {} sessions. Give more of the id, or a \
                     file:{lines}{more}",
                found.len()
            )
        }
    };
    Err(CommandError::Failed(message))
}
