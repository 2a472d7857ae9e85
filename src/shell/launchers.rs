//! Finds the program behind the words that only start it, as in `CI=1 timeout 60 npx jest`.

use super::program::base_name;
use super::variables::assignment;

/// Each starts the command that follows its own options, and exits with that command's code.
const LAUNCHERS: &[&str] = &[
    "sudo", "env", "time", "nice", "nohup", "timeout", "gtimeout", "xargs", "command", "exec",
    "stdbuf", "npx", "bunx", "pnpx", "uvx", "cross-env", "xvfb-run", "caffeinate", "unbuffer",
    "chronic", "winpty",
];

/// Their command follows `--`.
const LAUNCHERS_WITH_DASHES: &[&str] = &[
    "mise", "dotenv", "dotenvx", "doppler", "op", "infisical", "aws-vault", "devbox", "flox",
    "asdf", "fnm", "volta",
];

const OPTIONS_WITH_VALUE: &[&str] = &[
    "-C", "-c", "-I", "-u", "-p", "-F", "--filter", "--prefix", "--workspace", "--cwd", "--dir",
    "--with", "--python", "--project", "--directory", "--package", "--extra", "--group",
    "--git-dir", "--work-tree",
];

const CONTAINER_OPTIONS_WITH_VALUE: &[&str] = &[
    "-v", "-w", "-e", "-u", "-p", "-f", "--volume", "--workdir", "--env", "--env-file", "--user",
    "--name", "--network", "--platform", "--mount", "--entrypoint", "--file", "--profile",
];

/// Drops assignments and launchers from the front of a command.
pub(super) fn launched<'w, 'a>(mut words: &'w [&'a str]) -> &'w [&'a str] {
    while let Some((&first, rest)) = words.split_first() {
        if assignment(first).is_some() {
            words = rest;
            continue;
        }
        match after_launcher(base_name(first), rest) {
            Some(command) if !command.is_empty() => words = command,
            _ => break,
        }
    }
    words
}

fn after_launcher<'w, 'a>(name: &str, words: &'w [&'a str]) -> Option<&'w [&'a str]> {
    match (name, words) {
        ("command", ["-v" | "-V", ..]) => None,
        ("docker" | "podman" | "docker-compose" | "podman-compose", _) => in_container(words),
        ("python" | "python3" | "py" | "coverage", _) => as_module(words),
        ("conda" | "mamba" | "micromamba", ["run", "-n" | "--name", _, rest @ ..])
        | ("direnv", ["exec", _, rest @ ..])
        | ("nix", ["develop", "-c" | "--command", rest @ ..])
        | ("rustup", ["run", _, rest @ ..]) => Some(rest),
        // A proxy that shortens a command's output for a model.
        ("rtk", ["test" | "err" | "proxy" | "summary", rest @ ..] | rest) => Some(rest),
        ("uv" | "poetry" | "pipenv" | "pipx" | "conda", _) => after_verb(words, &["run"]),
        ("npm" | "pnpm" | "yarn" | "bun" | "bundle" | "composer", _) => {
            after_verb(words, &["exec", "dlx", "x"])
        }
        _ if name.starts_with("python3.") => as_module(words),
        _ if LAUNCHERS.contains(&name) => Some(after_options(words)),
        _ if LAUNCHERS_WITH_DASHES.contains(&name)
            && !matches!(words, ["run", ..] if name == "mise") =>
        {
            Some(&words[words.iter().position(|word| *word == "--")? + 1..])
        }
        _ => None,
    }
}

fn after_verb<'w, 'a>(words: &'w [&'a str], verbs: &[&str]) -> Option<&'w [&'a str]> {
    let (verb, rest) = after_options(words).split_first()?;
    verbs.contains(verb).then(|| after_options(rest))
}

/// `python -W error -m pytest`
fn as_module<'w, 'a>(words: &'w [&'a str]) -> Option<&'w [&'a str]> {
    let at = words.iter().take(4).position(|word| *word == "-m")?;
    let names_script = words[..at].iter().any(|word| word.ends_with(".py") || *word == "-c");
    (!names_script).then(|| &words[at + 1..])
}

/// `docker compose run --rm web pytest`
fn in_container<'w, 'a>(mut words: &'w [&'a str]) -> Option<&'w [&'a str]> {
    let mut has_verb = false;
    loop {
        words = match words {
            ["-d" | "--detach", ..] => return None,
            [option, _, rest @ ..] if CONTAINER_OPTIONS_WITH_VALUE.contains(option) => rest,
            [option, rest @ ..] if option.starts_with('-') => rest,
            [_container, command @ ..] if has_verb => return Some(command),
            ["compose", rest @ ..] => rest,
            ["run" | "exec", rest @ ..] => {
                has_verb = true;
                rest
            }
            _ => return None,
        };
    }
}

/// Skips options, the values of those that usually take one, and bare numbers such as a time limit.
pub(crate) fn after_options<'w, 'a>(mut words: &'w [&'a str]) -> &'w [&'a str] {
    loop {
        words = match words {
            [option, _, rest @ ..]
                if option.starts_with('-') && OPTIONS_WITH_VALUE.contains(option) =>
            {
                rest
            }
            [word, rest @ ..]
                if word.starts_with(|it: char| matches!(it, '-' | '+' | '0'..='9')) =>
            {
                rest
            }
            _ => return words,
        };
    }
}

pub(crate) fn subcommand<'a>(arguments: &[&'a str]) -> &'a str {
    after_options(arguments).first().copied().unwrap_or_default()
}
