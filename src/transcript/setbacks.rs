//! Finds the calls that no rule knows to have failed, but of which the agent's next words say so.

use std::sync::LazyLock;

use super::slots::{Role, Slot};
use crate::error::Result;
use crate::parallel;
use crate::session::{Action, Session};
use crate::text::excerpt::first_characters;
use crate::text::pattern::Pattern;

/// The agent reacts to a result before it says what it will do.
const REACTION_CHARACTERS: usize = 240;
/// Of the calls just before the words, so many may be the one that they mean.
const MOST_CALLS: usize = 3;

const SIGNS: &[&str] = &[
    r"\b(fail(ed|s|ing)|crashed|errored|timed out|hung|threw|broke)\b",
    r"\b(blocked|blocking|denied|rejected|refused|forbidden|rate.limit\w*|unauthori[sz]ed)\b",
    r"(n't|n’t|\bnot) (work|run|start|connect|load|respond|succeed|go through|allowed|available)",
    r"\b(an?|the|same|another|that) (\w+ )?error\b",
    r"\b(could ?n(o|'|’)t|unable to|went wrong|no luck)\b",
    r"失败|失敗|报错|報錯|出错|出錯|被拒|拦截|超时|无法|無法",
];

static SETBACK: LazyLock<Pattern> =
    LazyLock::new(|| Pattern::new(&format!("(?i){}", SIGNS.join("|"))));

/// Newest first: the slots of each such call, and of the words that tell of it.
pub(super) fn setbacks(session: &Session, slots: &[Slot]) -> Result<Vec<usize>> {
    let is_call = |slot: &&Slot| session.events[slot.event].result().is_some();
    let told_of = |&words: &usize| -> Result<Vec<usize>> {
        let calls = slots[..words].iter().rev().take_while(is_call).take(MOST_CALLS).count();
        let calls = words - calls..words;
        // Where a rule found a failure, the words are about that.
        let is_explained = slots[calls.clone()].iter().any(|slot| slot.role.is_failure());
        let mut found: Vec<usize> = calls.rev().filter(|&call| ran(slots[call].role)).collect();
        if is_explained || found.is_empty() {
            return Ok(Vec::new());
        }
        let text = session.content(slots[words].event)?.text;
        found.push(words);
        let tells = SETBACK.is_match(first_characters(&text, REACTION_CHARACTERS));
        Ok(if tells { found } else { Vec::new() })
    };
    let speaks = |&index: &usize| matches!(slots[index].role, Role::Remark | Role::Closing);
    let words: Vec<usize> = (0..slots.len()).rev().filter(speaks).collect();
    let found: Result<Vec<_>> = parallel::map(&words, told_of).into_iter().collect();
    Ok(found?.concat())
}

/// Whether the call's output is news, and not the text of a file or an acknowledgement.
pub(super) fn ran(role: Role) -> bool {
    use Action::{Edit, Plan, Read};
    role.is_success() && !matches!(role, Role::Success(Read | Edit | Plan))
}
