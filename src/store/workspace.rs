//! Whether the paths that a handoff names exist.

use std::collections::VecDeque;
use std::fs;
use std::path::{Component, Path, PathBuf};

use crate::evidence::mentioned_paths::Mention;

const MAX_FOLDERS: usize = 5000;
const UNSEARCHED: [&str; 6] = [".git", "node_modules", "target", ".venv", "venv", "__pycache__"];

/// A relative path counts as present under any folder of the workspace: handoffs often leave out a package's folder.
pub fn missing<'a>(mentions: &[Mention<'a>], workspace: &Path) -> Vec<&'a str> {
    let resolve = |path: &str| match (path.strip_prefix("~/"), std::env::home_dir()) {
        (Some(rest), Some(home)) => home.join(rest),
        _ => workspace.join(path),
    };
    let starts_in_a_real_folder = |path: &str| {
        let parts = Path::new(path).components();
        let depth =
            parts.clone().position(|part| matches!(part, Component::Normal(_))).map_or(0, |position| position + 1);
        workspace.join(parts.take(depth).collect::<PathBuf>()).is_dir()
    };
    let paths = mentions.iter().filter(|mention| mention.is_certain || starts_in_a_real_folder(mention.path));
    let mut missing: Vec<&str> = paths.map(|mention| mention.path).filter(|path| !resolve(path).exists()).collect();

    let mut folders = VecDeque::from([workspace.to_owned()]);
    for _ in 0..MAX_FOLDERS {
        let Some(folder) = folders.pop_front().filter(|_| !missing.is_empty()) else { return missing };
        missing.retain(|path| !folder.join(path).exists());
        for entry in fs::read_dir(folder).into_iter().flatten().flatten() {
            if entry.file_type().is_ok_and(|kind| kind.is_dir())
                && !UNSEARCHED.iter().any(|name| entry.file_name() == *name)
            {
                folders.push_back(entry.path());
            }
        }
    }
    // The search gave up, so a bare name may well be somewhere.
    missing.retain(|path| path.contains(['/', '\\']));
    missing
}
