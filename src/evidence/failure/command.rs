//! What a command line does: which of its programs run things, which only print data, and which ask a question.

use super::check;
use super::shell::{self, Join};

/// How far `bash -c "…"` is followed into itself.
const MAX_NESTING: usize = 4;
/// PowerShell 7 opens each of its errors with this line.
const POWERSHELL_ERROR_FRAME: &str = "Line |";

#[derive(Clone, Copy, PartialEq, Eq)]
enum Role {
    /// Its output may report anything's failure.
    Runs,
    /// It prints data or nothing, and signs its own errors.
    Utility,
    Http,
}

/// A simple command, without the wrappers that only launch it.
struct Program<'a> {
    name: &'a str,
    arguments: Vec<&'a str>,
    role: Role,
    join: Join,
    discards_errors: bool,
    writes_file: bool,
}

pub(super) struct CommandLine<'a> {
    text: &'a str,
    programs: Vec<Program<'a>>,
    /// The text before `$?` in a closing `echo`.
    exit_label: Option<&'a str>,
}

impl<'a> CommandLine<'a> {
    pub fn parse(text: &'a str) -> Self {
        let mut programs = Vec::new();
        collect(text, Join::Sequence, 0, &mut programs);
        // A closing `echo $?` only reports on the command before it.
        let exit_label = programs.last().and_then(Program::exit_label);
        if exit_label.is_some() {
            programs.pop();
        }
        Self { text, programs, exit_label }
    }

    /// The exit code in the output's last line, if the command line ends by printing it.
    pub fn echoed_exit_code(&self, last_line: &str) -> Option<i32> {
        let after = last_line.rsplit_once(self.exit_label?.trim()).map(|(_, after)| after);
        let code = after.filter(|after| !after.is_empty()).unwrap_or(last_line);
        code.trim_matches(|c: char| c.is_ascii_punctuation() || c == ' ').parse().ok()
    }

    pub fn prints_http_status(&self) -> bool {
        self.text.contains("%{http_code}")
    }

    pub fn is_check(&self) -> bool {
        self.programs.iter().any(|program| check::runs_check(program.name, &program.arguments))
    }

    pub fn calls_http(&self) -> bool {
        self.programs.iter().any(|program| program.role == Role::Http)
    }

    /// Whether errors in the output may be text that was only displayed: nothing ran, or an older log was shown.
    pub fn only_displays(&self) -> bool {
        let mut running = self.programs.iter().filter(|program| program.role == Role::Runs).peekable();
        let shows_log = || self.programs.iter().any(Program::shows_log);
        running.peek().is_none() || (shows_log() && !running.any(|program| program.writes_file) && !self.is_check())
    }

    /// Whether `line` is signed by one of these programs, or by the shell that ran them, as in `grep: …`.
    pub fn signed(&self, line: &str) -> bool {
        if line == POWERSHELL_ERROR_FRAME {
            return true;
        }
        let head = &line.as_bytes()[..line.len().min(40)];
        let Some(colon) = memchr::memchr(b':', head) else { return false };
        let (signature, message) = (line[..colon].trim_end(), &line[colon + 1..]);
        let has = |name: &str| self.programs.iter().any(|program| program.name.eq_ignore_ascii_case(name));
        if signature.starts_with(|c: char| c.is_ascii_digit() || c.is_whitespace()) {
            return false;
        }
        match base_name(signature) {
            "bash" | "sh" | "dash" | "zsh" | "(eval)" => self.is_named_in(message),
            "fatal" => has("git"),
            "regex parse error" => has("rg"),
            "parse error" => has("jq"),
            name => has(name),
        }
    }

    /// A shell's complaint about this command line names a word of it, where one from a displayed log does not.
    fn is_named_in(&self, message: &str) -> bool {
        let is_subject = |field: &str| field.contains(char::is_alphabetic) && self.text.contains(field);
        message.starts_with(" -c: ") || message.split(": ").take(4).map(str::trim).any(is_subject)
    }

    /// Whether `line` says that something is missing, to a command that was asking just that.
    pub fn expects_complaint(&self, line: &str) -> bool {
        let says_missing = line.ends_with("No such file or directory") || line.ends_with("not found");
        let mut pairs = self.programs.iter().zip(self.programs.iter().skip(1).map(Some).chain([None]));
        says_missing
            && pairs.any(|(program, next)| {
                let has_fallback = next.is_some_and(|next| next.join == Join::Or);
                program.looks_for_something(has_fallback)
                    && line.split(": ").any(|field| base_name(field) == program.name)
            })
    }

    /// Whether `exit_code` can be a probe's "no". `silent` says that nothing was printed.
    pub fn answers_no(&self, exit_code: i32, silent: bool) -> bool {
        // Any link of the last `&&` chain may have ended it, and a pipeline's code is that of its last program.
        let mut ends_pipeline = true;
        for program in self.programs.iter().rev() {
            if ends_pipeline && program.answers_no(exit_code) {
                return true;
            }
            if matches!(program.join, Join::Sequence | Join::Or) || (program.role != Role::Utility && !silent) {
                break;
            }
            ends_pipeline = program.join != Join::Pipe;
        }
        false
    }
}

impl<'a> Program<'a> {
    fn exit_label(&self) -> Option<&'a str> {
        let word = self.arguments.last().filter(|_| self.name == "echo" && self.join == Join::Sequence)?;
        let label = ["$?", "$LASTEXITCODE"].iter().find_map(|variable| word.split_once(variable))?.0;
        Some(if label.is_empty() && self.arguments.len() > 1 {
            self.arguments[self.arguments.len() - 2]
        } else {
            label
        })
    }

    /// A plain `ls path` takes the path for granted. `ls -d`, a list of candidates or a fallback does not.
    fn looks_for_something(&self, has_fallback: bool) -> bool {
        let paths = self.arguments.iter().filter(|argument| !argument.starts_with('-')).count();
        let lists_entry = self.arguments.iter().any(|argument| matches!(*argument, "-d" | "-ld" | "-lad"));
        match self.name {
            "ls" | "stat" => has_fallback || lists_entry || paths > 1,
            "cat" => has_fallback,
            _ => has_fallback && self.arguments == ["--version"],
        }
    }

    fn shows_log(&self) -> bool {
        self.role == Role::Utility
            && self.join != Join::Pipe
            && matches!(self.name, "cat" | "tail" | "head" | "grep" | "rg")
            && self.arguments.iter().any(|argument| argument.ends_with(".log"))
    }

    fn answers_no(&self, exit_code: i32) -> bool {
        let has = |options: &[&str]| self.arguments.iter().any(|argument| options.contains(argument));
        if self.discards_errors && (self.role == Role::Utility || has(&["--version"])) {
            return true;
        }
        // 123 is how xargs passes on its command's 1.
        let no = matches!(exit_code, 1 | 123);
        match (self.name, subcommand(&self.arguments)) {
            ("grep" | "egrep" | "fgrep" | "zgrep" | "rg" | "ag" | "ack" | "findstr" | "diff" | "cmp", _) => no,
            ("test" | "[" | "[[" | "pgrep" | "pkill" | "pidof" | "lsof" | "ps" | "printenv", _) => no,
            // These exit with 1 for a folder that they may not enter, and sign any other complaint.
            ("find" | "du", _) => no,
            ("which" | "where" | "type" | "hash" | "command", _) => true,
            ("ls" | "stat", _) => self.looks_for_something(false),
            ("git", "grep" | "diff" | "diff-index" | "check-ignore" | "merge-base" | "show-ref" | "config") => no,
            ("git", "rev-parse") => no && has(&["-q", "--quiet"]),
            ("npm" | "pnpm" | "yarn", "outdated" | "ls" | "list" | "why") | ("pip" | "pip3", "show") => no,
            ("systemctl", "is-active" | "is-enabled" | "status") => exit_code <= 4,
            ("jq", _) => no && has(&["-e"]),
            ("nc", _) => no && has(&["-z", "-zv", "-vz"]),
            _ => false,
        }
    }
}

fn collect<'a>(text: &'a str, first_join: Join, depth: usize, programs: &mut Vec<Program<'a>>) {
    for (at, simple) in shell::split(text).into_iter().enumerate() {
        let join = if at == 0 { first_join } else { simple.join };
        // What `out=$(make)` captures is usually printed later.
        for (_, script) in simple.words.iter().filter_map(|word| word.split_once("=$(")).filter(|_| depth < MAX_NESTING)
        {
            collect(script, join, depth + 1, programs);
        }
        let Some((&name, arguments)) = launched(&simple.words).split_first() else { continue };
        let name = base_name(name);
        match (name, arguments) {
            ("bash" | "sh" | "zsh" | "dash", ["-c" | "-lc" | "-ec", script, ..])
            | ("pwsh" | "powershell", [.., "-Command" | "-c", script])
                if depth < MAX_NESTING =>
            {
                collect(script, join, depth + 1, programs);
            }
            _ => programs.push(Program {
                name,
                arguments: arguments.to_vec(),
                role: role(name, arguments),
                join,
                discards_errors: simple.discards_errors || arguments.contains(&"SilentlyContinue"),
                writes_file: simple.writes_file,
            }),
        }
    }
}

/// Drops keywords, assignments and launchers from the front of a command.
fn launched<'w, 'a>(mut words: &'w [&'a str]) -> &'w [&'a str] {
    while let Some((&first, rest)) = words.split_first() {
        words = match (base_name(first), rest) {
            _ if first.contains('=') => rest,
            ("for" | "case" | "done" | "fi" | "esac" | "}", _) => &[],
            ("command", ["-v" | "-V", ..]) => break,
            ("if" | "then" | "elif" | "else" | "while" | "until" | "do" | "!" | "{", _) => rest,
            ("docker" | "podman", ["exec", rest @ ..] | ["compose", "exec", rest @ ..]) => {
                after_options(rest).get(1..).unwrap_or_default()
            }
            ("sudo" | "env" | "time" | "nice" | "nohup" | "timeout" | "gtimeout" | "xargs" | "command", _)
            | ("exec" | "stdbuf" | "npx" | "bunx" | "pnpx" | "uvx" | "cross-env" | "xvfb-run", _) => {
                after_options(rest)
            }
            ("uv" | "poetry" | "pipenv" | "pdm" | "hatch" | "pipx" | "conda" | "pixi", ["run", rest @ ..])
            | ("npm" | "pnpm" | "yarn" | "bun" | "bundle" | "composer", ["exec" | "dlx" | "x", rest @ ..]) => {
                after_options(rest)
            }
            (name, ["-m", rest @ ..]) if name.starts_with("python") || name == "py" => rest,
            _ => break,
        };
    }
    words
}

/// Skips options, the values of those that usually take one, and bare numbers such as a time limit.
pub(super) fn after_options<'w, 'a>(mut words: &'w [&'a str]) -> &'w [&'a str] {
    loop {
        words = match words {
            [
                "-C" | "-c" | "-I" | "-u" | "-p" | "-F" | "--filter" | "--prefix" | "--workspace" | "--cwd" | "--dir"
                | "--with" | "--python" | "--project" | "--directory" | "--package" | "--extra" | "--group",
                _,
                rest @ ..,
            ] => rest,
            [word, rest @ ..] if word.starts_with(|c: char| matches!(c, '-' | '+' | '0'..='9')) => rest,
            _ => return words,
        };
    }
}

pub(super) fn subcommand<'a>(arguments: &[&'a str]) -> &'a str {
    after_options(arguments).first().copied().unwrap_or_default()
}

pub(super) fn base_name(path: &str) -> &str {
    let name = path.rsplit(['/', '\\']).next().unwrap_or(path);
    [".exe", ".cmd", ".bat"].iter().find_map(|extension| name.strip_suffix(extension)).unwrap_or(name)
}

#[rustfmt::skip]
fn role(name: &str, arguments: &[&str]) -> Role {
    match (name, after_options(arguments)) {
        ("curl" | "wget" | "http" | "xh" | "Invoke-WebRequest" | "Invoke-RestMethod", _) | ("gh", ["api", ..]) => Role::Http,
        ("cat" | "bat" | "zcat" | "head" | "tail" | "less" | "more" | "nl" | "tac" | "strings" | "xxd" | "od" | "hexdump"
        | "grep" | "egrep" | "fgrep" | "zgrep" | "rg" | "ag" | "ack" | "findstr" | "find" | "fd" | "ls" | "tree" | "stat"
        | "sed" | "awk" | "cut" | "tr" | "sort" | "uniq" | "wc" | "column" | "jq" | "yq" | "json.tool" | "base64" | "tee"
        | "diff" | "cmp" | "comm" | "echo" | "printf" | "pwd" | "date" | "file" | "du" | "df" | "ps" | "pgrep" | "lsof"
        | "man" | "journalctl" | "dmesg" | "printenv" | "basename" | "dirname" | "realpath" | "readlink" | "uname"
        | "cd" | "pushd" | "popd" | "export" | "set" | "read" | "sleep" | "true" | ":" | "test" | "[" | "[["
        | "which" | "where" | "type" | "command" | "mkdir" | "rmdir" | "touch" | "cp" | "mv" | "rm" | "ln" | "chmod"
        | "kill" | "pkill" | "dir" | "gc" | "gci" | "sls" | "select" | "Test-Path" | "Set-Location", _)
        | ("git", ["diff" | "log" | "show" | "grep" | "blame" | "status" | "branch" | "ls-files" | "reflog" | "cat-file"
            | "rev-parse" | "remote" | "config", ..])
        | ("git", ["stash", "show" | "list", ..])
        | ("docker" | "podman" | "kubectl" | "docker-compose" | "pm2", ["logs", ..] | ["compose", "logs", ..])
        | ("gh", [_, "view" | "diff" | "list", ..])
        | ("tmux", ["capture-pane", ..]) => Role::Utility,
        _ if DISPLAYING_VERBS.iter().any(|verb| name.starts_with(verb)) => Role::Utility,
        _ => Role::Runs,
    }
}

/// PowerShell names a command by what it does.
const DISPLAYING_VERBS: &[&str] = &["Get-", "Select-", "Where-", "Sort-", "Measure-", "Format-", "Out-", "Write-"];
