//! The project's instructions files, found as Pi finds them, and the one write that we ever make to
//! one.

use std::fs::{self, File};
use std::io::{self, Read, Seek, SeekFrom, Write};
use std::path::{Path, PathBuf};

use crate::error::{Error, Result};
use crate::lessons::instructions::Insertion;

/// Of each folder Pi loads the first of these that is a file.
const NAMES: [&str; 5] = ["AGENTS.override.md", NEW_NAME, "AGENTS.MD", "CLAUDE.md", "CLAUDE.MD"];
const NEW_NAME: &str = "AGENTS.md";
const MAX_BYTES: u64 = 2 << 20;

/// The files that Pi loads from `project` up to the root of its repository, nearest first.
pub(crate) fn loaded(project: &Path) -> Vec<PathBuf> {
    let root = repository(project).unwrap_or(project);
    project.ancestors().take_while(|folder| folder.starts_with(root)).filter_map(file_in).collect()
}

pub(crate) fn read(path: &Path) -> Result<Vec<u8>> {
    super::open_regular(path).and_then(|(file, _)| {
        bytes_of(&file).map_err(|error| Error::reading(path.display(), error))
    })
}

/// The file that a lesson goes to.
pub(crate) struct Target {
    /// Where the bytes go, past any link.
    pub path: PathBuf,
    pub exists: bool,
}

impl Target {
    /// Refuses, with the reason, a file that we must not or cannot change. `agent_dir` holds Pi's
    /// global file.
    pub(crate) fn of(project: &Path, agent_dir: &Path) -> Result<Self> {
        let real = |path: &Path| path.canonicalize().unwrap_or_else(|_| path.to_owned());
        let found = loaded(project).into_iter().next();
        let (exists, named) = (found.is_some(), found.unwrap_or_else(|| project.join(NEW_NAME)));
        let refuse = |why: &str| Err(Error::writing(&named, io::Error::other(why)));
        let (root, place) =
            repository(project).map_or((project, "project's folder"), |root| (root, "repository"));
        let (path, root) =
            (if exists { real(&named) } else { real(project).join(NEW_NAME) }, real(root));

        let global = file_in(agent_dir).map(|file| real(&file));
        if path.parent() == Some(&real(agent_dir)) || global.as_ref() == Some(&path) {
            return refuse("it is Pi's global instructions file, which every project loads");
        }
        if !path.starts_with(&root) || path.starts_with(root.join(".git")) {
            return refuse(&format!(
                "it is a link that leads out of the {place}, to {}",
                shown(&path)
            ));
        }
        if exists {
            // The mode is asked too, since nothing stops root from opening the file.
            if fs::metadata(&path).is_ok_and(|metadata| metadata.permissions().readonly()) {
                return refuse("it is read-only");
            }
            File::options()
                .write(true)
                .open(&path)
                .map_err(|error| Error::writing(&named, error))?;
        } else if let Ok(metadata) = fs::symlink_metadata(&named) {
            return refuse(if metadata.is_symlink() {
                "it is a link that leads to no file"
            } else {
                "it is not a file"
            });
        } else if let Some(hidden) = hidden_by_new_file(project) {
            return refuse(&format!(
                "in this worktree Pi would then stop loading {}",
                hidden.display()
            ));
        }
        Ok(Self { path: shown(&path).into(), exists })
    }

    /// Inserts what `decide` makes of the bytes that the file has now, if anything. Other sessions
    /// wait meanwhile.
    pub(crate) fn insert(&self, decide: impl FnOnce(&[u8]) -> Option<Insertion>) -> Result<()> {
        let write = || -> io::Result<()> {
            let open =
                || File::options().read(true).write(true).create_new(!self.exists).open(&self.path);
            if !self.exists {
                return decide(&[]).map_or(Ok(()), |insertion| splice(&open()?, &[], &insertion));
            }
            let file = open()?;
            // Some network file systems have no locks.
            let _ = file.lock();
            let bytes = bytes_of(&file)?;
            decide(&bytes).map_or(Ok(()), |insertion| splice(&file, &bytes, &insertion))
        };
        write().map_err(|error| Error::writing(&self.path, error))
    }
}

/// In place, which keeps the owner, the mode and hard links. The file grows first, so a full disk
/// changes nothing.
fn splice(mut file: &File, old: &[u8], Insertion { offset, text }: &Insertion) -> io::Result<()> {
    let tail = [text.as_bytes(), &old[*offset..]].concat();
    let (moved, grown) = tail.split_at(old.len() - offset);
    if let Err(error) = file.write_all(grown).and_then(|()| file.sync_data()) {
        return file.set_len(old.len() as u64).and(Err(error));
    }
    file.seek(SeekFrom::Start(*offset as u64))?;
    file.write_all(moved)?;
    file.sync_data()
}

fn bytes_of(file: &File) -> io::Result<Vec<u8>> {
    let mut bytes = Vec::new();
    file.take(MAX_BYTES + 1).read_to_end(&mut bytes)?;
    match bytes[..] {
        [0xff, 0xfe, ..] | [0xfe, 0xff, ..] => {
            Err(io::Error::other("it is UTF-16, and Pi reads only UTF-8"))
        }
        _ if bytes.len() as u64 > MAX_BYTES => {
            Err(io::Error::other("it is over the limit of 2 MiB"))
        }
        _ => Ok(bytes),
    }
}

fn file_in(folder: &Path) -> Option<PathBuf> {
    NAMES.iter().map(|name| folder.join(name)).find(|path| path.is_file())
}

fn repository(project: &Path) -> Option<&Path> {
    project.ancestors().find(|folder| folder.join(".git").exists())
}

/// In a worktree inside its main checkout, Pi loads the worktree's file in place of the main one of
/// that name.
fn hidden_by_new_file(project: &Path) -> Option<PathBuf> {
    let pointer = super::read_text(&project.join(".git"))?;
    let git_dir = project.join(pointer.strip_prefix("gitdir:")?.trim()).canonicalize().ok()?;
    let main = git_dir
        .ancestors()
        .nth(3)
        .filter(|main| git_dir.starts_with(main.join(".git").join("worktrees")))?;
    file_in(main).filter(|file| {
        file.ends_with(NEW_NAME) && project.canonicalize().is_ok_and(|own| own.starts_with(main))
    })
}

/// Without the prefix that Windows gives a resolved path.
fn shown(path: &Path) -> String {
    let path = path.to_string_lossy();
    path.strip_prefix(r"\\?\").filter(|rest| !rest.starts_with("UNC")).unwrap_or(&path).to_owned()
}
