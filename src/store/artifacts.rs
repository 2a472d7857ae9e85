//! The `.agent-postmortem` folder. A file there is written whole or not at all, for its owner only,
//! and only a page or a patch is ever replaced.

use std::fs::{self, DirBuilder};
use std::io::{self, Read, Write};
use std::path::{Path, PathBuf};
use std::time::Duration;

use uuid::Uuid;

use crate::error::Error;
use crate::records::document::Document;

const FOLDER: &str = ".agent-postmortem";
pub(crate) const REPORTS: &str = "reports";
pub(crate) const EDITS: &str = "edited-lessons";
pub(crate) const STATED_RULES: &str = "stated-rules";
const PAGES: &str = "pages";
const ATTEMPTS: &str = "attempts";
const MAX_FILE_BYTES: u64 = 2 << 20;
const PARTIAL_PREFIX: &str = ".partial-";
const PARTIAL_LIFETIME: Duration = Duration::from_secs(60);

/// A file's place in a workspace. It is built from ids and times, never from a stored path.
pub(crate) struct Artifact {
    folder: &'static str,
    name: String,
}

impl Artifact {
    pub(crate) fn checkpoint(id: Uuid) -> Self {
        Self { folder: "checkpoints", name: format!("{id}.md") }
    }

    pub(crate) fn report(started_at: &str, request_id: Uuid) -> Self {
        Self {
            folder: REPORTS,
            name: format!("{}_{request_id}.md", started_at.replace([':', '.'], "-")),
        }
    }

    pub(crate) fn stated_rules(found_at: &str, id: Uuid) -> Self {
        Self { folder: STATED_RULES, ..Self::report(found_at, id) }
    }

    pub(crate) fn edit(id: Uuid) -> Self {
        Self { folder: EDITS, name: format!("{id}.md") }
    }

    /// As records hold it: with forward slashes on every platform.
    pub(crate) fn relative_path(&self) -> String {
        format!("{FOLDER}/{}/{}", self.folder, self.name)
    }

    pub(crate) fn path(&self, workspace: &Path) -> PathBuf {
        folder(workspace, self.folder).join(&self.name)
    }

    /// The error names the path that failed.
    pub(crate) fn save(&self, workspace: &Path, document: &Document) -> Result<PathBuf, String> {
        let at = |path: &Path| {
            let path = path.display().to_string();
            move |error: io::Error| format!("{path}: {error}")
        };
        let (root, path) = (workspace.join(FOLDER), self.path(workspace));
        create_root(workspace, &root).map_err(at(&root))?;
        create_folder(&root.join(self.folder)).map_err(at(&root.join(self.folder)))?;
        remove_stale_partials(&root);
        write_new(&root, &path, document.as_str()).map_err(at(&path))?;
        Ok(path)
    }
}

/// Saves a session's page over its earlier one, so that a browser's tab can be reloaded.
pub(crate) fn save_page(
    workspace: &Path,
    session_id: &str,
    html: &str,
) -> crate::error::Result<PathBuf> {
    let is_plain = |it: &char| it.is_ascii_alphanumeric() || *it == '-';
    let id: String = session_id.chars().filter(is_plain).take(64).collect();
    replace(workspace, PAGES, &format!("session-{id}.html"), html.as_bytes())
}

/// Saves what a revert took out over what an earlier one did, and gives its path within the
/// workspace. `ending` follows the reset's id in the file's name.
pub(crate) fn save_attempt(
    workspace: &Path,
    reset_id: Uuid,
    ending: &str,
    bytes: &[u8],
) -> crate::error::Result<PathBuf> {
    let name = format!("{reset_id}{ending}");
    replace(workspace, ATTEMPTS, &name, bytes)?;
    Ok(folder(Path::new(""), ATTEMPTS).join(name))
}

fn replace(
    workspace: &Path,
    subfolder: &str,
    name: &str,
    bytes: &[u8],
) -> crate::error::Result<PathBuf> {
    let (root, folder) = (workspace.join(FOLDER), folder(workspace, subfolder));
    let path = folder.join(name);
    let save = || -> io::Result<()> {
        create_root(workspace, &root)?;
        create_folder(&folder)?;
        remove_stale_partials(&root);
        staged(&root, bytes)?.persist(&path).map(drop).map_err(|failure| failure.error)
    };
    save().map_err(|source| Error::writing(&path, source))?;
    Ok(path)
}

/// The reports of a workspace, oldest first, as their names start with a time. None if the folder
/// cannot be listed.
pub(crate) fn report_paths(workspace: &Path) -> Vec<PathBuf> {
    let mut paths = list(workspace, REPORTS).unwrap_or_default();
    paths.retain(|path| path.extension().is_some_and(|extension| extension == "md"));
    paths
}

pub(crate) fn folder(workspace: &Path, name: &str) -> PathBuf {
    workspace.join(FOLDER).join(name)
}

/// All that is in one of our folders, by name, but for hidden files such as `.DS_Store`.
pub(crate) fn list(workspace: &Path, name: &str) -> crate::error::Result<Vec<PathBuf>> {
    let folder = folder(workspace, name);
    let names = fs::read_dir(&folder)
        .and_then(|entries| entries.map(|entry| Ok(entry?.file_name())).collect());
    let mut names: Vec<std::ffi::OsString> = match names {
        Err(error) if error.kind() == io::ErrorKind::NotFound => Vec::new(),
        names => names.map_err(|error| Error::reading(folder.display(), error))?,
    };
    names.retain(|name| !name.as_encoded_bytes().starts_with(b"."));
    names.sort_unstable();
    Ok(names.iter().map(|name| folder.join(name)).collect())
}

/// Makes the workspace and our folder in it, so that a fault shows before a review is paid for.
pub(crate) fn prepare(workspace: &Path) -> crate::error::Result<()> {
    let root = workspace.join(FOLDER);
    let prepared = fs::create_dir_all(workspace).and_then(|()| create_root(workspace, &root));
    prepared.map_err(|source| Error::writing(&root, source))
}

/// The text of a regular file of at most 2 MiB. A link is not followed.
pub(crate) fn read(path: &Path) -> io::Result<String> {
    let metadata = fs::symlink_metadata(path)?;
    if !metadata.is_file() {
        return Err(io::Error::other("it is not a regular file"));
    }
    if metadata.len() > MAX_FILE_BYTES {
        return Err(io::Error::other("it is over the limit of 2 MiB"));
    }
    let mut bytes = Vec::with_capacity(metadata.len() as usize + 1);
    fs::File::open(path)?.take(MAX_FILE_BYTES).read_to_end(&mut bytes)?;
    Ok(encoding_rs::UTF_8.decode(&bytes).0.into_owned())
}

/// The folder appears with its `.gitignore` already inside, so no crash can leave it without one.
fn create_root(workspace: &Path, root: &Path) -> io::Result<()> {
    if fs::symlink_metadata(root).is_err() {
        let staging = workspace.join(format!("{FOLDER}{PARTIAL_PREFIX}{}", Uuid::new_v4()));
        let staged = create_folder(&staging)
            .and_then(|()| fs::write(staging.join(".gitignore"), "*\n"))
            .and_then(|()| fs::rename(&staging, root));
        if staged.is_err() {
            let _ = fs::remove_dir_all(&staging);
            // Another process may have been quicker.
            if !root.exists() {
                return staged;
            }
        }
    }
    create_folder(root)
}

/// A link is refused: a cloned repository could point it anywhere.
fn create_folder(path: &Path) -> io::Result<()> {
    let mut builder = DirBuilder::new();
    #[cfg(unix)]
    std::os::unix::fs::DirBuilderExt::mode(&mut builder, 0o700);
    let created = builder.recursive(false).create(path);
    match fs::symlink_metadata(path) {
        Ok(metadata) if metadata.is_dir() => Ok(()),
        Ok(metadata) => Err(io::Error::other(if metadata.is_symlink() {
            "it is a link, not a folder"
        } else {
            "it is not a folder"
        })),
        Err(error) => created.and(Err(error)),
    }
}

fn write_new(root: &Path, path: &Path, text: &str) -> io::Result<()> {
    staged(root, text.as_bytes())?
        .persist_noclobber(path)
        .map(drop)
        .map_err(|failure| failure.error)
}

fn staged(root: &Path, bytes: &[u8]) -> io::Result<tempfile::NamedTempFile> {
    let mut file = tempfile::Builder::new().prefix(PARTIAL_PREFIX).tempfile_in(root)?;
    file.as_file_mut().write_all(bytes)?;
    file.as_file().sync_all()?;
    Ok(file)
}

/// A process that was killed in mid-write leaves one behind.
fn remove_stale_partials(root: &Path) {
    for entry in fs::read_dir(root).into_iter().flatten().flatten() {
        let age = || entry.metadata().ok()?.modified().ok()?.elapsed().ok();
        if entry.file_name().to_string_lossy().starts_with(PARTIAL_PREFIX)
            && age().is_some_and(|age| age > PARTIAL_LIFETIME)
        {
            let _ = fs::remove_file(entry.path());
        }
    }
}

#[cfg(test)]
mod tests {
    use std::time::SystemTime;

    use super::*;
    use crate::records::review::ReviewRecord;
    use crate::text::redact::redact;

    fn save(id: Uuid, workspace: &Path, body: &str) -> Result<PathBuf, String> {
        Artifact::checkpoint(id)
            .save(workspace, &Document::report(&ReviewRecord::default(), &redact(body)))
    }

    fn names(folder: &Path) -> Vec<String> {
        let mut names: Vec<_> = fs::read_dir(folder)
            .unwrap()
            .map(|entry| entry.unwrap().file_name().into_string().unwrap())
            .collect();
        names.sort();
        names
    }

    #[test]
    fn a_file_is_never_replaced_and_the_refused_one_leaves_nothing() {
        let (workspace, id) = (tempfile::tempdir().unwrap(), Uuid::new_v4());
        let path = save(id, workspace.path(), "first").unwrap();
        assert!(save(id, workspace.path(), "second").unwrap_err().contains(&id.to_string()));
        assert!(read(&path).unwrap().ends_with("first"));
        assert_eq!(names(workspace.path()), [FOLDER]);
        assert_eq!(names(&workspace.path().join(FOLDER)), [".gitignore", "checkpoints"]);
    }

    #[test]
    fn a_gitignore_that_the_user_deleted_stays_deleted() {
        let workspace = tempfile::tempdir().unwrap();
        let root = workspace.path().join(FOLDER);
        save(Uuid::new_v4(), workspace.path(), "first").unwrap();
        fs::remove_file(root.join(".gitignore")).unwrap();
        save(Uuid::new_v4(), workspace.path(), "second").unwrap();
        assert_eq!(names(&root), ["checkpoints"]);
    }

    #[test]
    fn what_a_killed_process_left_is_removed_but_not_what_another_is_writing() {
        let workspace = tempfile::tempdir().unwrap();
        let root = workspace.path().join(FOLDER);
        fs::create_dir(&root).unwrap();
        for (name, age) in
            [(".partial-old", PARTIAL_LIFETIME * 2), (".partial-new", Duration::ZERO)]
        {
            fs::File::create(root.join(name))
                .unwrap()
                .set_modified(SystemTime::now() - age)
                .unwrap();
        }
        save(Uuid::new_v4(), workspace.path(), "text").unwrap();
        assert_eq!(names(&root), [".partial-new", "checkpoints"]);
    }

    #[test]
    fn threads_that_create_the_folder_at_once_all_save() {
        let (workspace, start) = (tempfile::tempdir().unwrap(), std::sync::Barrier::new(8));
        std::thread::scope(|scope| {
            for _ in 0..8 {
                scope.spawn(|| {
                    start.wait();
                    save(Uuid::new_v4(), workspace.path(), "text").unwrap()
                });
            }
        });
        assert_eq!(names(workspace.path()), [FOLDER]);
        assert_eq!(names(&workspace.path().join(FOLDER).join("checkpoints")).len(), 8);
    }

    #[cfg(unix)]
    #[test]
    fn a_link_in_place_of_an_inner_folder_is_refused() {
        let (workspace, elsewhere) = (tempfile::tempdir().unwrap(), tempfile::tempdir().unwrap());
        let root = workspace.path().join(FOLDER);
        fs::create_dir(&root).unwrap();
        std::os::unix::fs::symlink(elsewhere.path(), root.join("checkpoints")).unwrap();
        assert!(save(Uuid::new_v4(), workspace.path(), "text").unwrap_err().contains("link"));
        assert!(names(elsewhere.path()).is_empty());
    }
}
