//! Names a session: by its agent's title for it, or else by what the user asked for.

use crate::error::Result;
use crate::session::{RecordKind, Session};
use crate::text::redact::{Redacted, quote, redacted};

const LENGTH: usize = 120;
const SHORTEST: usize = 10;
const CANDIDATES: usize = 3;

/// What an agent calls a session of which it knows nothing yet.
const PLACEHOLDERS: &[&str] = &["coding session", "new session", "new conversation", "untitled"];
/// An agent opens a request with one of these when the user accepts its plan.
const PLAN_OPENINGS: &[&str] = &["implement the following plan:", "please implement this plan:"];
/// Headings that any plan may have.
const PLAN_HEADINGS: &[&str] = &["plan", "implementation plan", "context", "summary", "overview"];
/// Codex's apps put the open files first, and what the user typed after this.
const TYPED_AFTER: &str = "## My request for Codex:";
/// Codex's `/review` goes on with instructions that are always the same.
const REVIEW_INSTRUCTIONS: &str = " The merge base commit for this comparison";
const CONTINUATION: &str = "This session is being continued from a previous conversation";

/// The user's requests are read from event `from` on, or failing that before it.
pub(crate) fn title(session: &Session, from: usize) -> Result<Redacted> {
    let events = &session.events;
    let fresh_start = events.iter().position(|event| event.is_record(RecordKind::FreshStart));
    // A reset names the session that it opens, before the user has said what that is for.
    if fresh_start.is_none()
        && let Some(given) = session.given_title()?
        && let given = gist(&given)
        && !given.is_empty()
        && !PLACEHOLDERS.contains(&given.to_lowercase().as_str())
    {
        return Ok(quote(&given, LENGTH));
    }
    let is_request = |&index: &usize| events[index].is_request() && events[index].counts();
    let requests = (from..events.len()).chain(0..from).filter(is_request).take(CANDIDATES);
    let texts: Vec<String> =
        requests.map(|index| Ok(session.content(index)?.text)).collect::<Result<_>>()?;
    if let Some(event) = fresh_start
        && let Some(task) = task_before_reset(session, event, texts.first())?
    {
        return Ok(redacted!("After a reset: {}", task).one_line(LENGTH));
    }
    Ok(telling(texts.iter().map(String::as_str)).unwrap_or_default())
}

/// A request without what an agent or an editor wrapped it in. Of an accepted plan, its heading.
pub(crate) fn gist(request: &str) -> String {
    let mut text = request.split_once(TYPED_AFTER).map_or(request, |(_, typed)| typed).trim();
    if text.starts_with(CONTINUATION) {
        return String::new();
    }
    let mut wrapped = "";
    while let Some((inside, rest)) = leading_element(text) {
        (wrapped, text) = (inside, rest);
    }
    if text.is_empty() {
        text = wrapped;
    }
    let opens_with = |opening: &&&str| {
        text.get(..opening.len()).is_some_and(|start| start.eq_ignore_ascii_case(opening))
    };
    if let Some(opening) = PLAN_OPENINGS.iter().find(opens_with) {
        return heading_of(&text[opening.len()..]).to_owned();
    }
    let text = text.split_once(REVIEW_INSTRUCTIONS).map_or(text, |(request, _)| request);
    without_images(text).trim().trim_start_matches(['❯', '•', ' ']).to_owned()
}

/// What is inside `<name …>…</name>` at the start of `text`, and what follows it. For a skill,
/// its name stands for its text.
fn leading_element(text: &str) -> Option<(&str, &str)> {
    let (tag, rest) = text.strip_prefix('<')?.split_once('>')?;
    let name = tag.split(' ').next()?;
    let (inside, rest) = rest.split_once(&format!("</{name}>"))?;
    let skill = tag.strip_prefix("skill name=\"").and_then(|rest| rest.split('"').next());
    Some((skill.unwrap_or(inside.trim()), rest.trim_start()))
}

fn heading_of(plan: &str) -> &str {
    let mut lines = plan.lines().map(|line| line.trim_start_matches(['#', ' ']).trim());
    let is_telling = |line: &&str| !line.is_empty() && !is_plan_heading(line);
    let line = lines.find(is_telling).unwrap_or_default();
    match line.split_once(": ") {
        Some((label, rest)) if is_plan_heading(label) => rest,
        _ => line,
    }
}

fn is_plan_heading(text: &str) -> bool {
    PLAN_HEADINGS.iter().any(|heading| heading.eq_ignore_ascii_case(text))
}

/// Without `[image]`, `[Image #1]` and `[Image: source: …]`.
fn without_images(text: &str) -> String {
    let mut kept = String::with_capacity(text.len());
    for piece in text.split_inclusive(']') {
        let is_mark = |inside: &str| {
            inside == "image]" || inside.starts_with("Image #") || inside.starts_with("Image: ")
        };
        kept += match piece.rsplit_once('[') {
            Some((before, inside)) if is_mark(inside) => before,
            _ => piece,
        };
    }
    kept
}

/// Every fresh-start message opens alike, so it names nothing. A user who sent something else has
/// moved on.
fn task_before_reset(
    session: &Session,
    fresh_start: usize,
    sent: Option<&String>,
) -> Result<Option<Redacted>> {
    let start = session.record(fresh_start)?;
    let opening = start["message"].as_str().and_then(|message| message.lines().next());
    if sent.is_some_and(|sent| !opening.is_some_and(|opening| sent.contains(opening))) {
        return Ok(None);
    }
    Ok(telling(
        start["requests"].as_array().into_iter().flatten().filter_map(|request| request.as_str()),
    ))
}

/// A greeting or a mistyped command says nothing of the task. A bare slash command says too little,
/// so the next request is added to it.
fn telling<'a>(requests: impl Iterator<Item = &'a str>) -> Option<Redacted> {
    let mut titles: Vec<Redacted> =
        requests.take(CANDIDATES).map(|text| quote(&gist(text), LENGTH)).collect();
    titles.retain(|title| !title.is_empty());
    let is_command = |title: &Redacted| title.starts_with('/') && !title.contains(' ');
    let first = titles.first()?;
    Some(match titles.iter().find(|title| title.len() >= SHORTEST && !is_command(title)) {
        Some(title) if is_command(first) => redacted!("{}, then {}", first, title).one_line(LENGTH),
        Some(title) => title.clone(),
        None => first.clone(),
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_request_loses_its_wrappers() {
        for request in [
            "Implement the following plan:\n\n# Plan: Round the tax\n\n## Context\nIt is off.",
            "PLEASE IMPLEMENT THIS PLAN:\n# Plan\n\n## Summary\nRound the tax\n",
            "# Files mentioned by the user:\n\n## a.png\n\n## My request for Codex:\nRound the tax",
            "<workspace>An app</workspace>\n<rules a=\"b\">Be brief</rules> Round the tax",
            "<skill name=\"money\" location=\"/s\">\nUse cents.\n</skill>\n\nRound the tax",
            "<task>Round the tax</task>",
            "[Image #1] Round the tax\n[image]",
        ] {
            assert_eq!(gist(request), "Round the tax", "{request}");
        }
        for request in ["<div> is not closed", "Why is a[image_id] empty?"] {
            assert_eq!(gist(request), request);
        }
    }

    #[test]
    fn a_greeting_or_a_bare_command_is_not_the_whole_title() {
        let title = |requests: &[&str]| telling(requests.iter().copied()).unwrap().into_string();
        assert_eq!(title(&["hi", "Round the tax"]), "Round the tax");
        assert_eq!(title(&["/review", "ok", "Round the tax"]), "/review, then Round the tax");
        assert_eq!(title(&["/review"]), "/review");
    }
}
