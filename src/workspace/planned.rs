//! What a command was told to write, by a plain reading of its words.

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Wipe {
    Tracked,
    Untracked,
}

#[derive(Default)]
pub(super) struct PlannedWrites {
    pub targets: Vec<String>,
    pub wipes: Vec<Wipe>,
    pub may_write_more: bool,
}

pub(super) fn planned_writes(command: &str, _cwd: &str) -> PlannedWrites {
    let mut planned = PlannedWrites { may_write_more: command.contains('$'), ..Default::default() };
    for program in command.split([';', '&', '|', '\n']) {
        let (program, written) = program.split_once('>').unwrap_or((program, ""));
        let unquoted = |word: &str| word.trim_matches(['\'', '"', '>', ' ']).to_owned();
        planned.targets.extend(Some(unquoted(written)).filter(|it| !it.is_empty()));
        let words: Vec<&str> =
            program.split_whitespace().filter(|it| !it.starts_with('-')).collect();
        let files = match words[..] {
            ["git", "rm" | "mv" | "restore", ref files @ ..] => files,
            ["git", "checkout", ref files @ ..] if program.contains(" -- ") => files,
            ["rm" | "mv" | "tee" | "touch" | "mkdir", ref files @ ..] => files,
            ["sed", _, ref files @ ..] if program.contains(" -i") => files,
            ["cp", .., _] => &words[words.len() - 1..],
            [] | ["echo" | "cat" | "sleep" | "true" | "ls" | "seq" | "printf", ..] => &[],
            _ => {
                let wipes = |name| program.contains(name);
                if wipes("reset --hard") || wipes("git stash") {
                    planned.wipes.push(Wipe::Tracked);
                }
                if wipes("git clean") || wipes("git stash -u") {
                    planned.wipes.push(Wipe::Untracked);
                }
                planned.may_write_more = true;
                &[]
            }
        };
        planned.targets.extend(files.iter().map(|word| unquoted(word)));
    }
    planned
}
