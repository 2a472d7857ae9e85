//! Finds saved sessions as their agents do: those of a project, the newest, or one by the start of
//! its id.

use std::cmp::Reverse;
use std::path::{Path, PathBuf};

use crate::cancel::Cancel;
use crate::error::{Error, Result};
use crate::parallel;
use crate::readers;
use crate::session::{Agent, Header};
use crate::store::agent_folders::AgentFolders;
use crate::store::session_file::SessionFile;
use crate::store::session_folder::{self, Listed, Listing};

pub(crate) struct Lookup {
    pub project: PathBuf,
    folders: Vec<AgentFolders>,
}

/// An agent's name, or `all`.
pub(crate) fn agents_named(name: &str) -> Result<Vec<Agent>> {
    let agents: Vec<Agent> =
        Agent::ALL.into_iter().filter(|agent| name == "all" || agent.name() == name).collect();
    if agents.is_empty() {
        return Err(Error::InvalidArgument(
            "The agent must be pi, claude-code, codex or all.".to_owned(),
        ));
    }
    Ok(agents)
}

impl Lookup {
    pub(crate) fn new(project: &Path, agents: &[Agent]) -> Result<Self> {
        let project = session_folder::working_directory(project)?;
        let folders = agents.iter().map(|&agent| AgentFolders::of(agent, &project)).collect();
        Ok(Self { project, folders })
    }

    /// "/home/a/.pi/agent/sessions or /home/a/.codex/sessions", for messages.
    pub(crate) fn places(&self) -> String {
        let first = self.folders.iter().filter_map(|folders| folders.of_all.first());
        first.map(|folder| folder.display().to_string()).collect::<Vec<_>>().join(" or ")
    }

    /// Why `places` may not be where the sessions are.
    pub(crate) fn warnings(&self) -> impl Iterator<Item = &String> {
        self.folders.iter().flat_map(|folders| &folders.warnings)
    }

    pub(crate) fn of_all(&self, cancel: &Cancel) -> Result<Listing> {
        list(self.folders.iter().flat_map(|folders| &folders.of_all), cancel)
    }

    pub(crate) fn of_project(&self, cancel: &Cancel) -> Result<Listing> {
        let mut all = Listing::default();
        for folders in &self.folders {
            let mut listing = list(&folders.of_project, cancel)?;
            if folders.is_shared {
                self.keep_own(&mut listing);
            }
            all.append(listing);
        }
        Ok(all)
    }

    /// In a folder that projects share, a session's header tells whose it is. A file without one is
    /// not left out.
    pub(crate) fn keep_own(&self, listing: &mut Listing) {
        let is_kept = |file: &Listed| header(&file.path).is_none_or(|header| self.is_own(&header));
        let mut are_kept = parallel::map(&listing.files, is_kept).into_iter();
        listing.files.retain(|_| are_kept.next() == Some(true));
    }

    /// The one that its agent would continue, which is never a sub-agent's.
    pub(crate) fn newest(&self, cancel: &Cancel) -> Result<Option<PathBuf>> {
        let mut newest: Vec<Listed> = Vec::new();
        for folders in &self.folders {
            let mut files = list(&folders.of_project, cancel)?.files;
            if folders.agent == Agent::Pi {
                // Pi does not look in subfolders, where extensions keep their sub-agents.
                files.retain(|file| {
                    folders.of_project.iter().any(|folder| file.path.parent() == Some(folder))
                });
            }
            files.sort_by_key(|file| Reverse(file.modified));
            let fits = |header: Header| {
                !header.is_sub_agent && (!folders.is_shared || self.is_own(&header))
            };
            newest.extend(files.into_iter().find(|file| header(&file.path).is_some_and(fits)));
        }
        Ok(newest.into_iter().max_by_key(|file| file.modified).map(|file| file.path))
    }

    /// The ids and files that `start` could mean. A whole id wins, and then the project's sessions
    /// win over others.
    pub(crate) fn by_id(&self, start: &str, cancel: &Cancel) -> Result<Vec<(String, PathBuf)>> {
        let mut found = with_id(self.of_project(cancel)?, start);
        if found.is_empty() {
            found = with_id(self.of_all(cancel)?, start);
        }
        if found.iter().any(|(id, _)| id == start) {
            found.retain(|(id, _)| id == start);
        }
        Ok(found)
    }

    fn is_own(&self, header: &Header) -> bool {
        header.cwd.as_ref().is_none_or(|cwd| Path::new(cwd) == self.project)
    }
}

pub(crate) fn header(path: &Path) -> Option<Header> {
    readers::header(&SessionFile::open_start(path).ok()?)
}

fn with_id(listing: Listing, start: &str) -> Vec<(String, PathBuf)> {
    let id_of = |file: &Listed| {
        let header = header(&file.path).filter(|header| !header.is_sub_agent)?;
        // A session that starts with a copy of another has its own id only in its name.
        let stem = file.path.file_stem()?.to_string_lossy().into_owned();
        let id = if uuid::Uuid::try_parse(&stem).is_ok() { stem } else { header.id? };
        id.starts_with(start).then(|| (id, file.path.clone()))
    };
    parallel::filter_map(&listing.files, id_of)
}

/// An agent makes a folder only when it has a session for it.
fn list<'a>(folders: impl IntoIterator<Item = &'a PathBuf>, cancel: &Cancel) -> Result<Listing> {
    let mut all = Listing::default();
    for folder in folders {
        match session_folder::list(folder, cancel) {
            Err(Error::NotFound(_)) => {}
            listing => all.append(listing?),
        }
    }
    Ok(all)
}
