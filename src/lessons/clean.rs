//! Makes a model's text one line that shows all it holds, in a terminal and as a Markdown list
//! item.

use std::borrow::Cow;
use std::collections::HashMap;
use std::ops::Range;
use std::sync::LazyLock;

use regex::Regex;

use crate::text::redact::{redact, strip_escapes};

/// In characters. A longer lesson is refused, as a cut could change what it says.
pub(crate) const MAX_LENGTH: usize = 2000;

static INVISIBLE: LazyLock<Regex> = LazyLock::new(|| {
    pattern(r"[\p{Cf}\p{Co}\p{Default_Ignorable_Code_Point}\p{Noncharacter_Code_Point}\u{2800}]+")
});
static COMMENT: LazyLock<Regex> = LazyLock::new(|| pattern(r"<!--.*?(?:-->|$)"));
static LINK: LazyLock<Regex> =
    LazyLock::new(|| pattern(r#"!?\[([^\[\]]*)\]\(([^\s()]*[./][^\s()]*)(?: +"[^"]*")?\)"#));
static QUOTED_CITATION: LazyLock<Regex> =
    LazyLock::new(|| pattern(r"`(\[#(?:[0-9a-f]{8}|L[0-9]+)\])`"));
/// A run of citations, with the marks that the check gave them and any brackets that hold nothing
/// else.
static CITATIONS: LazyLock<Regex> = LazyLock::new(|| {
    let one = r"\[#[^\[\]]*\](?: \(unknown ref[^()]*\))?";
    let lead = r"\b(?i:see|as in|(?:as )?(?:seen|shown) (?:in|at)) ";
    let label = r"(?i:evidence|refs?|sources?): |参见|证据：";
    let run = format!(r"(?:(?:{lead}|{label}) *)?{one}(?:(?:[ ,;、，–-]|and|also)*{one})*");
    pattern(&format!(r" *(?:[(（]见? *{run} *[)）]|(?:[—–] *)?{run})"))
});
static BOLD: LazyLock<Regex> =
    LazyLock::new(|| pattern(r"(^|[^/*0-9A-Za-z])\*\*([^\s/*](?:[^*]*[^\s/*])?)\*\*"));
static SPACES: LazyLock<Regex> = LazyLock::new(|| pattern(r" {2,}"));
/// What is left at the end when a citation had a sentence or a clause to itself.
static STRANDED_STOP: LazyLock<Regex> =
    LazyLock::new(|| pattern(r"(?:([^.]\.)\.|(。)。|[,;，；]([.。]))$"));
/// What would start a heading, a quote or another list inside the item.
static BLOCK_MARKERS: LazyLock<Regex> =
    LazyLock::new(|| pattern(r"^(?:[ ,，]|(?:[#>]+|[-+*•]|[0-9]{1,9}[.)])(?: |$)|~{3,})+"));

pub(super) fn pattern(source: &str) -> Regex {
    Regex::new(source).expect("a constant pattern")
}

/// Without escapes and invisible characters. Line feeds stay.
pub(crate) fn visible(text: &str) -> String {
    INVISIBLE.replace_all(&strip_escapes(text), "").into_owned()
}

/// Redacted, and without citations, comments, bold type or anything unseen. Empty if no word is
/// left.
pub(crate) fn clean(text: &str) -> String {
    let line = visible(text).replace(char::is_whitespace, " ");
    let mut line = QUOTED_CITATION.replace_all(&line, "$1").into_owned();
    for (pattern, replacement) in
        [(&COMMENT, " "), (&LINK, "$1 ($2)"), (&CITATIONS, ""), (&BOLD, "$1$2"), (&SPACES, " ")]
    {
        line = replace_in_prose(line, pattern, replacement);
    }
    let line = redact(&STRANDED_STOP.replace(line.trim_end(), "$1$2$3"));
    let line = BLOCK_MARKERS.replace(&line, "");
    if line.contains(char::is_alphanumeric) { escaped(line.trim_end()) } else { String::new() }
}

/// Comes last, so that nothing the other steps have joined can become a tag, a link or a fence.
fn escaped(line: &str) -> String {
    let (mask, mut escaped) = (masked(line), String::with_capacity(line.len()));
    let mask = mask.as_bytes();
    let mut is_escaped = false;
    for (at, character) in line.char_indices() {
        let is_markup = match mask[at] {
            b'`' => true,
            b'>' => at == 0,
            b'<' => mask.get(at + 1).is_some_and(|next| *next != b' '),
            b'(' => at > 0 && mask[at - 1] == b']',
            // `[label]: text` defines a link, and shows nothing.
            b'[' => at == 0 && line.contains("]:"),
            _ => false,
        };
        if is_markup && !is_escaped {
            escaped.push('\\');
        }
        escaped.push(character);
        is_escaped = mask[at] == b'\\' && !is_escaped;
    }
    escaped
}

/// `replacement` may name groups as `$1`. They can hold code spans, but no match starts or ends
/// inside one.
fn replace_in_prose(line: String, pattern: &Regex, replacement: &str) -> String {
    let mask = masked(&line);
    if !pattern.is_match(&mask) {
        return line;
    }
    let (mut replaced, mut done) = (String::new(), 0);
    for found in pattern.captures_iter(&mask) {
        let Some(whole) = found.get(0) else { continue };
        replaced += &line[done..whole.start()];
        let mut parts = replacement.split('$');
        replaced += parts.next().unwrap_or_default();
        for (number, text) in parts.map(|part| part.split_at(1)) {
            let group = number.parse().ok().and_then(|number| found.get(number));
            replaced.extend([group.map_or("", |group| &line[group.range()]), text]);
        }
        done = whole.end();
    }
    replaced + &line[done..]
}

/// The line with each byte of a code span as `\0`, so that offsets stay the same.
fn masked(line: &str) -> Cow<'_, str> {
    let mut mask = Cow::Borrowed(line);
    for span in code_spans(line) {
        mask.to_mut().replace_range(span.clone(), &"\0".repeat(span.len()));
    }
    mask
}

/// As CommonMark finds them, backticks included.
pub(super) fn code_spans(line: &str) -> Vec<Range<usize>> {
    let mut runs: Vec<Range<usize>> = Vec::new();
    for at in memchr::memchr_iter(b'`', line.as_bytes()) {
        match runs.last_mut().filter(|run| run.end == at) {
            Some(run) => run.end += 1,
            None => runs.push(at..at + 1),
        }
    }
    let mut ends: HashMap<usize, Vec<usize>> = HashMap::new();
    runs.iter().for_each(|run| ends.entry(run.len()).or_default().push(run.end));
    let (mut spans, mut done) = (Vec::new(), 0);
    for run in runs {
        let Some(before) = line.get(done..run.start) else { continue };
        let start = run.start + before.bytes().rev().take_while(|&byte| byte == b'\\').count() % 2;
        let closer = ends
            .get(&(run.end - start))
            .and_then(|ends| ends.get(ends.partition_point(|&end| end <= run.end)));
        if let Some(&end) = closer {
            spans.push(start..end);
            done = end;
        }
    }
    spans
}
