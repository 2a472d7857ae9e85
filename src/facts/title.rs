//! Names a session by what the user asked for.

use crate::error::Result;
use crate::session::{RecordKind, Session};
use crate::text::redact::{Redacted, quote, redacted};

const LENGTH: usize = 120;
const SHORTEST: usize = 10;
const CANDIDATES: usize = 3;

/// The start of the first thing that the user wrote from event `from` on, or failing that before
/// it.
pub(crate) fn title(session: &Session, from: usize) -> Result<Redacted> {
    let events = &session.events;
    let is_request = |&index: &usize| events[index].is_request() && events[index].counts();
    let requests = (from..events.len()).chain(0..from).filter(is_request).take(CANDIDATES);
    let texts: Vec<String> =
        requests.map(|index| Ok(session.content(index)?.text)).collect::<Result<_>>()?;
    Ok(match task_before_reset(session, texts.first())? {
        Some(task) => redacted!("After a reset: {}", task).one_line(LENGTH),
        None => telling(texts.iter().map(String::as_str)).unwrap_or_default(),
    })
}

/// Every fresh-start message opens alike, so it names nothing. A user who sent something else has
/// moved on.
fn task_before_reset(session: &Session, sent: Option<&String>) -> Result<Option<Redacted>> {
    let Some(index) =
        session.events.iter().position(|event| event.is_record(RecordKind::FreshStart))
    else {
        return Ok(None);
    };
    let start = session.record(index)?;
    let opening = start["message"].as_str().and_then(|message| message.lines().next());
    if sent.is_some_and(|sent| !opening.is_some_and(|opening| sent.contains(opening))) {
        return Ok(None);
    }
    Ok(telling(
        start["requests"].as_array().into_iter().flatten().filter_map(|request| request.as_str()),
    ))
}

/// A greeting or a mistyped command says nothing of the task.
fn telling<'a>(requests: impl Iterator<Item = &'a str>) -> Option<Redacted> {
    let titles: Vec<Redacted> = requests.take(CANDIDATES).map(|text| quote(text, LENGTH)).collect();
    titles.iter().find(|title| title.len() >= SHORTEST).or(titles.first()).cloned()
}
