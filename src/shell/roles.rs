//! Tells the programs that run things from those that only print data.

use super::launchers::after_options;
use super::program::Role;

pub(super) fn role(name: &str, arguments: &[&str]) -> Role {
    match (name, after_options(arguments)) {
        ("curl" | "wget" | "http" | "xh" | "Invoke-WebRequest" | "Invoke-RestMethod", _)
        | ("gh", ["api", ..]) => Role::Http,
        (
            "git",
            [
                "diff" | "log" | "show" | "grep" | "blame" | "status" | "branch" | "ls-files"
                | "reflog" | "cat-file" | "rev-parse" | "remote" | "config",
                ..,
            ],
        )
        | ("git", ["stash", "show" | "list", ..])
        | (
            "docker" | "podman" | "kubectl" | "docker-compose" | "pm2",
            ["logs", ..] | ["compose", "logs", ..],
        )
        | ("gh", [_, "view" | "diff" | "list", ..])
        | ("tmux", ["capture-pane", ..]) => Role::Utility,
        _ if is_utility(name) => Role::Utility,
        _ if DISPLAYING_VERBS.iter().any(|verb| name.starts_with(verb)) => Role::Utility,
        _ => Role::Runs,
    }
}

#[rustfmt::skip]
fn is_utility(name: &str) -> bool {
    matches!(
        name,
        "cat" | "bat" | "zcat" | "head" | "tail" | "less" | "more" | "nl" | "tac" | "strings"
            | "xxd" | "od" | "hexdump" | "grep" | "egrep" | "fgrep" | "zgrep" | "rg" | "ag" | "ack"
            | "findstr" | "find" | "fd" | "ls" | "tree" | "stat" | "sed" | "awk" | "cut" | "tr"
            | "sort" | "uniq" | "wc" | "column" | "jq" | "yq" | "json.tool" | "base64" | "tee"
            | "diff" | "cmp" | "comm" | "echo" | "printf" | "pwd" | "date" | "file" | "du" | "df"
            | "ps" | "pgrep" | "lsof" | "man" | "journalctl" | "dmesg" | "printenv" | "basename"
            | "dirname" | "realpath" | "readlink" | "uname" | "cd" | "pushd" | "popd" | "export"
            | "set" | "read" | "sleep" | "true" | ":" | "test" | "[" | "[[" | "which" | "where"
            | "type" | "command" | "mkdir" | "rmdir" | "touch" | "cp" | "mv" | "rm" | "ln"
            | "chmod" | "kill" | "pkill" | "dir" | "gc" | "gci" | "sls" | "select" | "Test-Path"
            | "Set-Location" | "" | "false" | "exit" | "return" | "break" | "continue" | "wait"
            | "local" | "unset" | "gsed" | "seq" | "mktemp" | "trap" | "Remove-Item"
    )
}

/// PowerShell names a command by what it does.
const DISPLAYING_VERBS: &[&str] =
    &["Get-", "Select-", "Where-", "Sort-", "Measure-", "Format-", "Out-", "Write-"];
