//! The `SESSION` argument: a path, the start of an id, or nothing for the newest.

use std::path::{Path, PathBuf};

use clap::builder::NonEmptyStringValueParser;

use super::error::{CommandError, CommandResult};
use crate::cancel::Cancel;
use crate::engine::load::open_file;
use crate::engine::lookup::Lookup;
use crate::error::Error;
use crate::session::Session;
use crate::text::redact::quote;

const CANDIDATES_SHOWN: usize = 8;
const ID_LENGTH: usize = 60;

#[derive(clap::Args)]
pub(super) struct SessionArgument {
    /// A session's file, or the start of its id [default: this folder's newest session]
    #[arg(value_parser = NonEmptyStringValueParser::new())]
    session: Option<String>,
}

impl SessionArgument {
    pub(crate) fn open(&self, leaf: Option<&str>, cancel: &Cancel) -> CommandResult<Session> {
        let path = match self.session.as_deref() {
            Some(path)
                if path.contains(['/', '\\'])
                    || path.ends_with(".jsonl")
                    || Path::new(path).is_file() =>
            {
                path.into()
            }
            Some(start) => by_id(start, cancel)?,
            None => newest(cancel)?,
        };
        open_file(&path, leaf, cancel).map_err(|error| match error {
            Error::NotFound(_) => CommandError::Failed(format!(
                "{error}\n`pi-debrief scan --all` lists Pi's sessions."
            )),
            Error::NotAFile(_) if path.is_dir() => CommandError::Failed(format!(
                "{error}\n`pi-debrief scan --session-dir DIR` reads a folder of sessions."
            )),
            _ => error.into(),
        })
    }
}

fn newest(cancel: &Cancel) -> CommandResult<PathBuf> {
    let lookup = Lookup::new(Path::new("."))?;
    lookup.newest(cancel)?.ok_or_else(|| {
        CommandError::Failed(format!(
            "Pi has no session for {} in {}.\nRun this in the folder where Pi ran, or name a \
             session's file or id. `pi-debrief scan --all` lists them.",
            lookup.project.display(),
            lookup.folders.of_all.display()
        ))
    })
}

fn by_id(start: &str, cancel: &Cancel) -> CommandResult<PathBuf> {
    let lookup = Lookup::new(Path::new("."))?;
    let found = lookup.by_id(start, cancel)?;
    let start = quote(start, ID_LENGTH).into_string();
    let message = match &found[..] {
        [(_, path)] => return Ok(path.clone()),
        [] => format!(
            "{start:?} is not a file, and no session's id in {} starts with \
                 it.\n`pi-debrief scan --all` lists the ids.",
            lookup.folders.of_all.display()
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
