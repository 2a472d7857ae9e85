//! Runs the rules at their anchors and writes the markers.

use std::borrow::Cow;

use memchr::{memchr, memrchr};

use super::{
    MARKER,
    anchors::{self, Anchor},
    rules::{Matcher, RULES, Secret, Site},
    stray::find_strays,
};

/// A marker can expose a neighbour that was glued to its secret, or bring the lines of a key
/// together, so changed text is read again. Real text settles at once. The limit keeps contrived
/// text linear: lines that have not settled by then are replaced whole.
const MAX_PASSES: usize = 8;

pub(super) fn replace_secrets(mut text: Cow<'_, str>) -> String {
    for pass in 1..=MAX_PASSES {
        let mut secrets = find_secrets(text.as_bytes(), false);
        secrets.extend(find_strays(text.as_bytes(), &secrets));
        secrets.sort_by_key(|secret| secret.span.start);
        if secrets.is_empty() {
            break;
        }
        if pass == MAX_PASSES {
            widen_to_lines(text.as_bytes(), &mut secrets);
        }
        text = Cow::Owned(write_markers(&text, &secrets));
    }
    text.into_owned()
}

/// By start. They may overlap. `by_shape_only` leaves out those that only a name gives away.
pub(super) fn find_secrets(text: &[u8], by_shape_only: bool) -> Vec<Secret> {
    let mut resume = [0; RULES.len()];
    let mut found = Vec::new();
    anchors::for_each(text, |&Anchor { rule, spelling, .. }, at| {
        if at < resume[rule] || (by_shape_only && !RULES[rule].is_shape) {
            return;
        }
        let mut site = Site { text, anchor: at..at + spelling.len(), resume: &mut resume[rule] };
        let secret = match &RULES[rule].matcher {
            Matcher::Token(shape) if text[at..].starts_with(spelling) => shape.find(&mut site),
            Matcher::Token(_) => None,
            Matcher::Context(find) => find(&mut site),
        };
        if let Some(secret) = secret {
            resume[rule] = resume[rule].max(secret.span.end);
            let (before, rest) = text.split_at(secret.span.start);
            let is_marker =
                rest.starts_with(MARKER.as_bytes()) || before.ends_with(MARKER.as_bytes());
            if !secret.span.is_empty() && !is_marker {
                found.push((rule, secret));
            }
        }
    });
    found.sort_by_key(|(rule, secret)| (secret.span.start, *rule));
    found.into_iter().map(|(_, secret)| secret).collect()
}

/// Secrets that overlap share a marker.
fn write_markers(text: &str, secrets: &[Secret]) -> String {
    let mut replaced = String::with_capacity(text.len());
    let mut copied = 0;
    for Secret { span, kind } in secrets {
        if span.start >= copied {
            replaced.extend([&text[copied..span.start], MARKER, kind, "]"]);
        }
        copied = copied.max(span.end);
    }
    replaced.push_str(&text[copied..]);
    replaced
}

fn widen_to_lines(text: &[u8], secrets: &mut [Secret]) {
    let mut covered = 0;
    for Secret { span, kind } in secrets {
        // A line is searched once, however many secrets it holds.
        if span.start >= covered {
            span.start = memrchr(b'\n', &text[..span.start]).map_or(0, |before| before + 1);
        }
        if span.end > covered {
            covered =
                memchr(b'\n', &text[span.end..]).map_or(text.len(), |length| span.end + length);
        }
        span.end = covered;
        *kind = "line";
    }
}
