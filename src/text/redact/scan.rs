//! Runs the rules at their anchors and writes the markers.

use std::{borrow::Cow, ops::Range};

use memchr::{memchr, memrchr};

use super::{
    MARKER,
    anchors::{self, Anchor},
    rules::{Matcher, RULES, Secret, Site},
};

/// A marker can expose a neighbour that was glued to its secret, so changed lines are read again. Real text settles
/// at once. The limit keeps contrived text linear: a line that has not settled by then is replaced whole.
const MAX_PASSES: usize = 8;

pub fn replace_secrets(mut text: Cow<'_, str>) -> String {
    let mut secrets = find_secrets(text.as_bytes(), std::iter::once(0..text.len()));
    for pass in 1..=MAX_PASSES {
        if secrets.is_empty() {
            break;
        }
        if pass == MAX_PASSES {
            let lines = lines_at(text.as_bytes(), secrets.iter().map(|secret| secret.span.start).collect());
            secrets = lines.map(|span| Secret { span, kind: "line" }).collect();
        }
        let (replaced, markers) = write_markers(&text, &secrets);
        secrets = find_secrets(replaced.as_bytes(), lines_at(replaced.as_bytes(), markers));
        text = Cow::Owned(replaced);
    }
    text.into_owned()
}

/// The secrets whose anchors lie in `regions`, by start. They may overlap.
fn find_secrets(text: &[u8], regions: impl Iterator<Item = Range<usize>>) -> Vec<Secret> {
    let mut resume = [0; RULES.len()];
    let mut found = Vec::new();
    for region in regions {
        anchors::for_each(text, region, |&Anchor { rule, spelling }, at| {
            if at < resume[rule] {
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
                if !secret.span.is_empty() && !text[secret.span.start..].starts_with(MARKER.as_bytes()) {
                    found.push((rule, secret));
                }
            }
        });
    }
    found.sort_by_key(|(rule, secret)| (secret.span.start, *rule));
    found.into_iter().map(|(_, secret)| secret).collect()
}

/// Gives the new text and the offsets of its markers. Secrets that overlap share a marker.
fn write_markers(text: &str, secrets: &[Secret]) -> (String, Vec<usize>) {
    let mut replaced = String::with_capacity(text.len());
    let mut markers = Vec::new();
    let mut copied = 0;
    for Secret { span, kind } in secrets {
        if span.start >= copied {
            replaced.push_str(&text[copied..span.start]);
            markers.push(replaced.len());
            replaced.extend([MARKER, kind, "]"]);
        }
        copied = copied.max(span.end);
    }
    replaced.push_str(&text[copied..]);
    (replaced, markers)
}

/// Each line that holds one of the ascending `offsets`, once.
fn lines_at(text: &[u8], offsets: Vec<usize>) -> impl Iterator<Item = Range<usize>> {
    let mut end = 0;
    offsets.into_iter().filter_map(move |at| {
        if at < end {
            return None;
        }
        end = memchr(b'\n', &text[at..]).map_or(text.len(), |length| at + length);
        Some(memrchr(b'\n', &text[..at]).map_or(0, |before| before + 1)..end)
    })
}
