//! The conversation, cut at each message of the user.

use std::ops::Range;

use crate::session::{Ended, Session, Stop};

/// A message of the user, and all that the agent did before the next.
pub(super) struct Exchange {
    /// The first is the message, except where a session starts without one.
    pub events: Range<usize>,
    /// The main agent's first reply with text.
    pub first_words: Option<usize>,
    /// Its last reply with text, if no call came after that.
    pub closing: Option<usize>,
    pub has_reply: bool,
    /// It ended because the user stopped the agent or refused a call.
    pub was_cut_short: bool,
}

pub(super) fn exchanges(session: &Session) -> Vec<Exchange> {
    let mut starts = vec![0];
    starts.extend(session.counted().filter(|(_, it)| it.is_request()).map(|(index, _)| index));
    starts.push(session.events.len());
    starts.dedup();
    starts.windows(2).map(|bounds| Exchange::of(session, bounds[0]..bounds[1])).collect()
}

impl Exchange {
    fn of(session: &Session, events: Range<usize>) -> Self {
        let (mut first_words, mut closing) = (None, None);
        let (mut has_reply, mut was_cut_short) = (false, false);
        for index in events.clone() {
            let event = &session.events[index];
            if !event.counts() || event.is_of_sub_agent() {
                continue;
            }
            if let Some(result) = event.result() {
                was_cut_short |= result.ended.by_user() || result.ended == Ended::Denied;
            }
            let Some(reply) = event.reply() else { continue };
            was_cut_short = reply.stop == Stop::Aborted;
            has_reply |= !reply.is_empty();
            if reply.spoke {
                first_words.get_or_insert(index);
            }
            if !reply.is_empty() {
                closing = (reply.calls.is_empty() && reply.stop == Stop::Finished).then_some(index);
            }
        }
        Self { events, first_words, closing, has_reply, was_cut_short }
    }
}
