//! The commits that the agent made, as git's output names them.

use super::Facts;
use crate::error::Result;
use crate::session::Session;
use crate::shell::{Done, Effect};
use crate::text::redact::{Redacted, quote, strip_escapes};

const SUBJECT_LENGTH: usize = 200;

pub(crate) struct Commit {
    pub event: usize,
    /// As git shortened it. `None` after `git commit --quiet`.
    pub sha: Option<Redacted>,
    pub subject: Option<Redacted>,
}

/// Oldest first. A cherry-pick and a revert make one too.
pub(crate) fn commits(session: &Session, facts: &Facts) -> Result<Vec<Commit>> {
    let mut commits = Vec::new();
    for acts in facts.acts.chunk_by(|left, right| left.event == right.event) {
        let own = || acts.iter().filter(|act| matches!(act.effect, Effect::Commits { .. }));
        let moves_head = acts.iter().any(|act| matches!(act.effect, Effect::MovesHead { .. }));
        if own().next().is_none() && !moves_head {
            continue;
        }
        let (event, before) = (acts[0].event, commits.len());
        let output = session.output(event)?;
        let output = strip_escapes(&output);
        let commit = |named: Option<(&str, &str)>| Commit {
            event,
            sha: named.map(|(sha, _)| quote(sha, SUBJECT_LENGTH)),
            subject: named.map(|(_, subject)| quote(subject, SUBJECT_LENGTH)),
        };
        commits.extend(output.lines().filter_map(announced).map(|named| commit(Some(named))));
        if commits.len() == before && own().any(|act| act.done == Done::Yes) {
            // A log that the same line printed shows the commit, if its subject is the one typed.
            let command = session.call_text(event)?.subject;
            let mut logged = output.lines().filter_map(|line| line.split_once(' '));
            let is_own = |(sha, subject): &(&str, &str)| {
                is_sha(sha) && !subject.is_empty() && command.contains(subject)
            };
            commits.push(commit(logged.find(is_own)));
        }
    }
    Ok(commits)
}

/// The sha and the subject in `[main 8be04d7] Round fees`, which git prints in any language.
fn announced(line: &str) -> Option<(&str, &str)> {
    let (inside, subject) = line.strip_prefix('[')?.split_once("] ")?;
    let (_, sha) = inside.rsplit_once(' ')?;
    is_sha(sha).then_some((sha, subject))
}

fn is_sha(word: &str) -> bool {
    word.len() >= 7 && word.bytes().all(|byte| byte.is_ascii_hexdigit())
}
