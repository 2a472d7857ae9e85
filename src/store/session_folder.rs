//! Where Pi keeps its sessions, and which files are there.

use std::path::{Path, PathBuf};
use std::{env, fs};

use foldhash::HashSet;
use jiff::Timestamp;

use crate::cancel::Cancel;
use crate::error::{Error, Result};

/// The folders that Pi uses when it is started in one project.
#[derive(Debug)]
pub(crate) struct SessionFolders {
    pub of_project: PathBuf,
    /// The same as `of_project` where the user chose one folder for everything.
    pub of_all: PathBuf,
}

#[derive(Debug, Default)]
pub(crate) struct Listing {
    /// In order of path.
    pub files: Vec<Listed>,
    pub unreadable: Vec<(PathBuf, Error)>,
}

#[derive(Debug)]
pub(crate) struct Listed {
    pub path: PathBuf,
    pub modified: Option<Timestamp>,
}

impl SessionFolders {
    /// Pi's order: the variable, the project's setting, the user's setting, then a folder for each
    /// project.
    pub(crate) fn of(project: &Path) -> Self {
        let variable =
            |name| env::var_os(name).filter(|value| !value.is_empty()).map(PathBuf::from);
        let resolve = |path: PathBuf| match (path.strip_prefix("~"), env::home_dir()) {
            (Ok(rest), Some(home)) => home.join(rest),
            _ => project.join(path),
        };
        let agent = resolve(
            variable("PI_CODING_AGENT_DIR")
                .unwrap_or_else(|| ["~", ".pi", "agent"].iter().collect()),
        );
        let configured = variable("PI_CODING_AGENT_SESSION_DIR")
            .or_else(|| setting(&project.join(".pi")))
            .or_else(|| setting(&agent))
            .filter(|path| !path.as_os_str().is_empty());
        match configured.map(resolve) {
            Some(folder) => Self { of_project: folder.clone(), of_all: folder },
            None => {
                let of_all = agent.join("sessions");
                Self { of_project: of_all.join(folder_name(&project.to_string_lossy())), of_all }
            }
        }
    }
}

fn setting(folder: &Path) -> Option<PathBuf> {
    let text = super::read_text(&folder.join("settings.json"))?;
    serde_json::from_str::<serde_json::Value>(&text).ok()?["sessionDir"].as_str().map(PathBuf::from)
}

fn folder_name(project: &str) -> String {
    format!(
        "--{}--",
        project.strip_prefix(['/', '\\']).unwrap_or(project).replace(['/', '\\', ':'], "-")
    )
}

/// The `.jsonl` files in a folder and its subfolders. Links are followed, and what they lead to is
/// listed once.
pub(crate) fn list(root: &Path, cancel: &Cancel) -> Result<Listing> {
    let root = std::path::absolute(root).map_err(|error| Error::reading(root.display(), error))?;
    let mut listing = Listing::default();
    let mut visited = root.canonicalize().into_iter().collect::<HashSet<_>>();
    let mut folders = vec![root.clone()];
    while let Some(folder) = folders.pop() {
        cancel.check()?;
        let entries = fs::read_dir(&folder)
            .and_then(|entries| entries.map(|entry| Ok(entry?.path())).collect());
        let mut paths: Vec<PathBuf> =
            match entries.map_err(|error| Error::reading(folder.display(), error)) {
                Ok(paths) => paths,
                Err(error) if folder == root => return Err(error),
                Err(error) => {
                    listing.unreadable.push((folder, error));
                    continue;
                }
            };
        paths.sort();
        for path in paths {
            let metadata = fs::metadata(&path).ok();
            let is_folder = metadata.as_ref().is_some_and(fs::Metadata::is_dir);
            let is_wanted =
                is_folder || path.extension().is_some_and(|extension| extension == "jsonl");
            if !is_wanted || !visited.insert(path.canonicalize().unwrap_or_else(|_| path.clone())) {
                continue;
            }
            if is_folder {
                folders.push(path);
            } else {
                let modified =
                    metadata.and_then(|metadata| metadata.modified().ok()?.try_into().ok());
                listing.files.push(Listed { path, modified });
            }
        }
    }
    listing.files.sort_by(|left, right| left.path.cmp(&right.path));
    Ok(listing)
}

/// The folder as a process that runs in it names it, which is what Pi records: absolute, with no
/// links.
pub(crate) fn working_directory(folder: &Path) -> Result<PathBuf> {
    let path =
        std::path::absolute(folder).map_err(|error| Error::reading(folder.display(), error))?;
    // A project that was deleted still has sessions, so only the part that exists is resolved.
    let resolved =
        |start: &Path| Some(start.canonicalize().ok()?.join(path.strip_prefix(start).ok()?));
    // On Windows a process keeps the name that it was given.
    let real = if cfg!(unix) { path.ancestors().find_map(resolved) } else { None };
    Ok(real.as_ref().unwrap_or(&path).components().collect())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn names_a_projects_folder_as_pi_does_on_every_platform() {
        assert_eq!(folder_name("/home/ann/my app"), "--home-ann-my app--");
        assert_eq!(folder_name(r"C:\Users\ann\app"), "--C--Users-ann-app--");
    }
}
