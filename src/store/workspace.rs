//! Whether the paths that a handoff names exist.

use std::collections::VecDeque;
use std::fs;
use std::path::{Component, Path, PathBuf};

use crate::text::mentioned_paths::Mention;

const MAX_FOLDERS: usize = 5000;
const UNSEARCHED: [&str; 6] = [".git", "node_modules", "target", ".venv", "venv", "__pycache__"];

/// A relative path counts as present under any folder of the workspace: handoffs often leave out a
/// package's folder.
pub(crate) fn missing<'a>(mentions: &[Mention<'a>], workspace: &Path) -> Vec<&'a str> {
    let resolve = |path: &str| match (path.strip_prefix("~/"), std::env::home_dir()) {
        (Some(rest), Some(home)) => home.join(rest),
        _ => workspace.join(path),
    };
    let starts_in_a_real_folder = |path: &str| {
        let parts = Path::new(path).components();
        let depth = parts
            .clone()
            .position(|part| matches!(part, Component::Normal(_)))
            .map_or(0, |position| position + 1);
        workspace.join(parts.take(depth).collect::<PathBuf>()).is_dir()
    };
    // Looking at `\\host\share` would make Windows log in to a host that the model chose.
    let is_local = |path: &str| !path.bytes().take(2).all(|byte| b"/\\".contains(&byte));
    let paths = mentions.iter().filter(|mention| {
        is_local(mention.path) && (mention.is_certain || starts_in_a_real_folder(mention.path))
    });
    let mut missing: Vec<&str> =
        paths.map(|mention| mention.path).filter(|path| !resolve(path).exists()).collect();

    let mut folders = VecDeque::from([workspace.to_owned()]);
    for _ in 0..MAX_FOLDERS {
        if missing.is_empty() {
            break;
        }
        let Some(folder) = folders.pop_front() else { return missing };
        for entry in fs::read_dir(&folder).into_iter().flatten().flatten() {
            let name = entry.file_name();
            missing.retain(|path| {
                let path = Path::new(path.trim_start_matches("./").trim_start_matches("../"));
                !(path.starts_with(&name) && folder.join(path).exists())
            });
            if entry.file_type().is_ok_and(|kind| kind.is_dir())
                && !UNSEARCHED.iter().any(|skip| name == *skip)
            {
                folders.push_back(entry.path());
            }
        }
    }
    // The search gave up, so a bare name may well be somewhere.
    missing.retain(|path| path.contains(['/', '\\']));
    missing
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::text::mentioned_paths::mentioned_paths;

    fn missing_in<'a>(files: &[&str], handoff: &'a str) -> Vec<&'a str> {
        let workspace = tempfile::tempdir().unwrap();
        for file in files {
            let path = workspace.path().join(file);
            fs::create_dir_all(path.parent().unwrap()).unwrap();
            fs::write(path, "").unwrap();
        }
        missing(&mentioned_paths(handoff), workspace.path())
    }

    #[test]
    fn a_path_may_lie_under_any_folder_but_those_of_dependencies() {
        let files = ["packages/app/src/配置.ts", "packages/app/lib.ts", "node_modules/x/dep.js"];
        let handoff = "See src/配置.ts, ./lib.ts, ../lib.ts, lib.ts, src/lib.ts and dep.js.";
        assert_eq!(missing_in(&files, handoff), ["src/lib.ts", "dep.js"]);
    }

    #[test]
    fn words_with_a_slash_count_only_if_they_start_in_a_real_folder() {
        assert_eq!(
            missing_in(&["src/a.ts"], "Move read/write code and/or src/utils"),
            ["src/utils"]
        );
    }

    #[test]
    fn a_path_with_two_leading_slashes_is_not_looked_up() {
        assert_eq!(
            missing_in(&[], "//localhost/share/a.ts and /no-such-folder/a.ts"),
            ["/no-such-folder/a.ts"]
        );
    }
}
