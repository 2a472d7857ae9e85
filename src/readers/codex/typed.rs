//! Many messages have the user's role. This tells what the user typed from the rest.

use crate::session::Ended;

const PREFACE: (&str, &str) = ("<system_instruction>", "</system_instruction>");

/// A command that the user ran with `!`.
pub(super) struct UserCommand<'a> {
    pub command: &'a str,
    pub ended: Ended,
    pub output: &'a str,
}

impl<'a> UserCommand<'a> {
    pub(super) fn of(text: &'a str) -> Option<Self> {
        let inside = text.trim().strip_prefix("<user_shell_command>\n<command>\n")?;
        let (command, result) = inside.split_once("\n</command>\n<result>\n")?;
        let result = result.rsplit_once("\n</result>")?.0;
        let (head, output) = result.split_once("\nOutput:\n").unwrap_or((result, ""));
        let code = head.lines().find_map(|line| line.strip_prefix("Exit code: ")?.parse().ok());
        let ended = match code {
            Some(-1) if output.starts_with("command aborted by user") => Ended::Interrupted,
            Some(code) => Ended::with_code(code),
            None => Ended::Running,
        };
        Some(Self { command, ended, output })
    }
}

pub(super) fn is_instruction(text: &str) -> bool {
    let openings = ["# AGENTS.md instructions", "<user_instructions>", "<skill>"];
    openings.iter().any(|opening| text.trim_start().starts_with(opening))
}

/// Codex adds its own texts with the user's role. Each is wrapped in a tag, or has a fixed opening.
pub(super) fn typed(texts: Vec<String>) -> Vec<String> {
    let is_injected = |text: &str| {
        let tag = text.strip_prefix('<').and_then(|rest| rest.split([' ', '>']).next());
        tag.is_some_and(|tag| text.ends_with(&format!("</{tag}>")) || tag.contains("image"))
            || is_instruction(text)
    };
    let texts = texts.iter().map(|text| without_preface(text));
    texts.filter(|it| !it.trim().is_empty() && !is_injected(it.trim())).map(Into::into).collect()
}

/// Some apps that run Codex put their own instructions before the user's words.
pub(super) fn without_preface(text: &str) -> &str {
    let after = text.strip_prefix(PREFACE.0).and_then(|rest| rest.split_once(PREFACE.1));
    after.map_or(text, |(_, typed)| typed.trim_start())
}

pub(super) fn is_only_preface(text: &str) -> bool {
    !text.is_empty() && without_preface(text).is_empty()
}
