//! What a git command does, and what its output proves.

use super::effects::{Bypass, Done, Effect, is_file_name};
use super::program::{Program, after_options};

type Resolve<'r> = &'r dyn Fn(&[&str]) -> Vec<String>;

pub(super) fn effects(program: &Program, output: &str, resolve: Resolve) -> Vec<Effect> {
    let Some((&verb, words)) = after_options(&program.arguments).split_first() else {
        return Vec::new();
    };
    let has = |options: &[&str]| words.iter().any(|word| options.contains(word));
    let operands: Vec<&str> = words.iter().copied().filter(|word| !word.starts_with('-')).collect();
    let everything = || Effect::Discards(vec![".".to_owned()]);
    let mut effects = Vec::new();
    match verb {
        "status" => effects.push(status(output, resolve)),
        "diff" if has(&["--name-only"]) && operands.is_empty() => {
            let files: Vec<&str> = output.lines().filter(|line| is_file_name(line)).collect();
            if !files.is_empty() {
                effects.push(Effect::ListsChanges {
                    modified: resolve(&files),
                    untracked: Vec::new(),
                });
            }
        }
        "commit" => effects.push(Effect::Commits),
        "push" if !has(&["--dry-run", "-n"]) => {
            effects.push(Effect::Pushes);
            if has(&["-f", "--force"]) || operands.iter().any(|word| word.starts_with('+')) {
                effects.push(Effect::Bypasses(Bypass::ForcedPush));
            } else if words.iter().any(|word| word.starts_with("--force-with-lease")) {
                effects.push(Effect::Bypasses(Bypass::LeasedPush));
            }
        }
        "add" if has(&["-f", "--force"]) => {
            effects.push(Effect::Bypasses(Bypass::Override("--force")))
        }
        "rm" if !has(&["--cached"]) => effects.push(Effect::Removes(resolve(&operands))),
        "stash" => effects.extend(stash(words)),
        "reset" if has(&["--hard"]) => effects.push(everything()),
        "clean" if has_letter(words, 'f') && !has_letter(words, 'n') && !has_letter(words, 'X') => {
            effects.push(discards(&operands, resolve));
        }
        "restore"
            if !has(&["--staged", "-S", "--ours", "--theirs"]) || has(&["--worktree", "-W"]) =>
        {
            effects.push(discards(&operands, resolve));
        }
        "checkout" | "switch" if has(&["-f", "--force", "--discard-changes"]) => {
            effects.push(everything())
        }
        "checkout" if !has(&["--ours", "--theirs", "-b", "-B"]) => {
            effects.extend(checked_out(words).map(|files| discards(files, resolve)));
        }
        _ => {}
    }
    let skips_hooks = has(&["--no-verify"])
        || (verb == "commit" && has_letter(words, 'n'))
        || program.arguments.iter().any(|word| word.starts_with("core.hooksPath="))
        || program.switches_hooks_off;
    if skips_hooks && matches!(verb, "commit" | "push" | "merge") {
        effects.push(Effect::Bypasses(Bypass::Hooks));
    }
    effects
}

/// What the output says of an effect, where it is sure.
pub(super) fn proof(effect: &Effect, output: &str) -> Option<Done> {
    let says = |signs: &[&str]| signs.iter().any(|sign| output.contains(sign));
    let (yes, no): (&[&str], &[&str]) = match effect {
        Effect::Stashes => (&["Saved working directory"], &["No local changes to save"]),
        Effect::RestoresStash => {
            (&["Dropped refs/stash", "Dropped stash@"], &["stash entry is kept"])
        }
        Effect::Pushes => {
            (&["Everything up-to-date", "[new branch]", "[new tag]"], &["failed to push"])
        }
        _ => return None,
    };
    if says(no) {
        return Some(Done::No);
    }
    let is_update =
        |line: &str| line.starts_with(' ') && line.contains("..") && line.contains(" -> ");
    let shows_push =
        *effect == Effect::Pushes && output.contains("To ") && output.lines().any(is_update);
    (says(yes) || shows_push).then_some(Done::Yes)
}

/// With no path, as under `xargs`, it may be anything.
fn discards(files: &[&str], resolve: Resolve) -> Effect {
    Effect::Discards(if files.is_empty() { vec![".".to_owned()] } else { resolve(files) })
}

/// The files of a checkout that restores files, and `None` for one that changes the branch.
fn checked_out<'w, 'a>(words: &'w [&'a str]) -> Option<&'w [&'a str]> {
    match words {
        ["--", files @ ..] | ["HEAD", "--", files @ ..] => Some(files),
        ["HEAD", files @ ..] if !files.is_empty() => Some(files),
        [first, ..] if *first == "." || (is_file_name(first) && !first.ends_with(".x")) => {
            Some(words)
        }
        _ => None,
    }
}

fn stash(words: &[&str]) -> Option<Effect> {
    match words.first().copied().unwrap_or("push") {
        "pop" | "apply" | "branch" => Some(Effect::RestoresStash),
        "drop" | "clear" => Some(Effect::DropsStash),
        "push" | "save" => Some(Effect::Stashes),
        option => option.starts_with('-').then_some(Effect::Stashes),
    }
}

/// Reads the short form and the long one.
fn status(output: &str, resolve: Resolve) -> Effect {
    let mut modified = Vec::new();
    let mut untracked = Vec::new();
    let mut lists_untracked = false;
    for line in output.lines() {
        match (line.as_bytes(), line.strip_prefix('\t')) {
            (_, Some(path)) if lists_untracked => untracked.push(path),
            (_, Some(change)) => {
                modified.extend(change.split_once(":  ").map(|(_, path)| path.trim()))
            }
            ([b'?', b'?', b' ', ..], _) => untracked.push(&line[3..]),
            ([b' ' | b'M' | b'A' | b'D' | b'R', b' ' | b'M' | b'D', b' ', name, ..], _)
                if *name != b' ' && !line.starts_with("  ") =>
            {
                modified.push(&line[3..]);
            }
            // Some agents trim the output, and with it the first line's space.
            ([b'M' | b'D', b' ', ..], _) => modified.push(&line[2..]),
            _ if !line.starts_with(' ') => lists_untracked = line.starts_with("Untracked files"),
            _ => {}
        }
    }
    Effect::ListsChanges { modified: resolve(&modified), untracked: resolve(&untracked) }
}

/// Whether a short option is given, alone or as in `-fd`.
fn has_letter(words: &[&str], letter: char) -> bool {
    let is_bundle = |word: &str| word.len() <= 5 && word.chars().all(|it| it.is_ascii_alphabetic());
    let options = words.iter().take_while(|word| **word != "-m");
    let mut bundles = options.filter_map(|word| word.strip_prefix('-'));
    bundles.any(|bundle| is_bundle(bundle) && bundle.contains(letter))
}
