//! Runs an agent's own program, away from the project.

use std::io;
use std::path::PathBuf;
use std::process::Child;
use std::time::{Duration, Instant};

use tempfile::TempDir;

pub(super) const POLL: Duration = Duration::from_millis(25);
const ENDINGS: &[&str] = if cfg!(windows) { &[".exe", ".cmd"] } else { &[""] };

/// A relative entry of `PATH` is passed over, since it could name a file of the project.
pub(crate) fn find(name: &str) -> Option<PathBuf> {
    let path = std::env::var_os("PATH")?;
    let folders = std::env::split_paths(&path).filter(|folder| folder.is_absolute());
    let in_folder =
        |folder: PathBuf| ENDINGS.iter().map(move |it| folder.join([name, it].concat()));
    folders.flat_map(in_folder).find(|program| program.is_file())
}

/// An empty folder that only the user can read.
pub(super) fn private_folder() -> io::Result<TempDir> {
    let mut builder = tempfile::Builder::new();
    #[cfg(unix)]
    builder.permissions(std::os::unix::fs::PermissionsExt::from_mode(0o700));
    builder.prefix("pi-debrief-").tempdir()
}

/// Until the child exits, the time is up or `is_over`.
pub(super) fn wait(child: &mut Child, limit: Duration, is_over: impl Fn() -> bool) {
    let start = Instant::now();
    while matches!(child.try_wait(), Ok(None)) && start.elapsed() < limit && !is_over() {
        std::thread::sleep(POLL);
    }
}
