//! Applies the rules to an output, and orders the lines that they find by how much each tells.

use super::command::CommandLine;
use super::rule::{self, Kind, Reason};

/// An error message at most this many lines under a failed test's name is that test's reason.
const TEST_REASON_LINES: usize = 6;
/// How many lines under a cause its detail may stand.
const DETAIL_LINES: usize = 12;

/// A line that a rule matched.
#[derive(Clone, Copy)]
pub(super) struct Hit<'a> {
    pub line: &'a str,
    pub detail: Option<&'a str>,
    pub kind: Kind,
    number: usize,
    /// A program of the command line signed it, so no test logged it.
    signed: bool,
}

impl<'a> Hit<'a> {
    /// A line that was chosen by its place rather than by a rule.
    pub fn new(line: &'a str, kind: Kind) -> Self {
        Self { line, detail: None, kind, number: 0, signed: false }
    }

    pub fn proves_failure(&self) -> bool {
        self.is_firm() || matches!(self.kind, Kind::Assertion | Kind::Message)
    }

    /// Proof that stands even beside tests that passed.
    fn is_firm(&self) -> bool {
        matches!(self.kind, Kind::Diagnostic | Kind::FailedTest | Kind::FailedStep | Kind::Trailer)
    }
}

/// The lines of `text`, each with all that follows it. A carriage return ends one too, as on a terminal.
fn lines(text: &str) -> impl Iterator<Item = (&str, &str)> {
    let mut start = 0;
    memchr::memchr2_iter(b'\n', b'\r', text.as_bytes()).chain([text.len()]).filter_map(move |end| {
        let line = text[start..end].trim_end();
        start = end + 1;
        (!line.is_empty()).then(|| (line, &text[end..]))
    })
}

/// The lines that bear on a failure, in order, without those that passing tests logged.
pub(super) fn hits<'a>(output: &'a str, command: Option<&CommandLine>, failed: bool) -> Vec<Hit<'a>> {
    let only_displays = command.is_some_and(CommandLine::only_displays);
    let calls_http = command.is_none_or(CommandLine::calls_http);
    let is_signed = |line| command.is_some_and(|command| command.signed(line));
    // A utility that fails prints little but its complaint, signed or not.
    let own_words_only = only_displays && !(failed && output.len() < 500);
    let mut hits = Vec::new();
    let mut in_traceback = false;
    for (number, (line, rest)) in lines(output).enumerate() {
        let is_data = own_words_only && !is_signed(line);
        if is_data && !calls_http {
            continue;
        }
        let applies = |(rule, at): &(&rule::Rule, usize)| {
            if rule.http { calls_http } else { !is_data && !is_quoted(line, *at) }
        };
        let mut found = rule::matching(line).find(applies).map(|(rule, _)| (rule.kind, rule.reason));
        // Python's exception is the first line back at the margin, whatever its class is called.
        if in_traceback && !line.starts_with(' ') {
            in_traceback = false;
            let chained = ["During handling of", "The above exception"];
            if chained.iter().any(|start| rest.trim_start().starts_with(start)) {
                found = Some((Kind::Vague, Reason::Here));
            } else if found.is_none_or(|(kind, _)| kind == Kind::Hint) {
                found = Some((Kind::Message, Reason::Here));
            }
        }
        let Some((kind, reason)) = found else { continue };
        in_traceback |= line == "Traceback (most recent call last):";
        let mut below = lines(rest).take(DETAIL_LINES).map(|(line, _)| line.trim_start());
        let here = line.trim_start();
        let (cause, detail) = match reason {
            Reason::Here => (here, None),
            Reason::Below => below.next().map_or((here, None), |next| (next, Some(here))),
            Reason::DetailedBy(text) => (here, below.find(|line| line.contains(text))),
        };
        // Compilers in Rust's style say `error: …` and point at the source on the next line.
        let kind = if kind == Kind::Message && rest.trim_start().starts_with("--> ") { Kind::Diagnostic } else { kind };
        hits.push(Hit { line: cause, detail, kind, number, signed: kind == Kind::Message && is_signed(line) });
    }
    drop_logged(&mut hits, !failed && command.is_some_and(CommandLine::is_check));
    hits
}

/// Whether the text at `at` is shown rather than said: in a string, a comment, a diff or a code frame.
fn is_quoted(line: &str, at: usize) -> bool {
    let in_string = line.as_bytes()[..at].iter().filter(|&&byte| byte == b'"').count() % 2 == 1;
    let text = line.trim_start();
    let numbered = text.trim_start_matches(['>', ' ']).trim_start_matches(|c: char| c.is_ascii_digit());
    in_string || text.starts_with("//") || line.starts_with('+') || numbered.trim_start().starts_with(['|', '│'])
}

/// Drops what was printed before tests were reported as passed, and the reports themselves. One passed test is enough
/// for a check that shows no failed one, since `| head` may have cut its summary off.
fn drop_logged(hits: &mut Vec<Hit>, check_succeeded: bool) {
    let first_firm = hits.iter().position(Hit::is_firm);
    let one_is_enough = check_succeeded && first_firm.is_none();
    let passed = |hit: &&Hit| hit.kind == Kind::PassedRun || (hit.kind == Kind::PassedTest && one_is_enough);
    let passed_at = hits[..first_firm.unwrap_or(hits.len())].iter().rfind(passed).map_or(0, |hit| hit.number);
    hits.retain(|hit| {
        !matches!(hit.kind, Kind::PassedRun | Kind::PassedTest | Kind::Noise) && (hit.signed || hit.number >= passed_at)
    });
}

/// Puts the cause first, then the other lines by how much they tell. `failed` says that the exit code showed it.
pub(super) fn rank<'a>(mut hits: Vec<Hit<'a>>, output: &'a str, failed: bool) -> Vec<Hit<'a>> {
    let last_words = if failed { last_words(output) } else { None };
    let mut ranked = Vec::with_capacity(hits.len() + 1);
    let mut failed_test = None;
    for hit in &mut hits {
        let explains_test = failed_test.is_some_and(|number| hit.number - number <= TEST_REASON_LINES);
        let is_last = last_words.is_some_and(|line| std::ptr::eq(line, hit.line));
        if hit.kind == Kind::FailedTest {
            failed_test = Some(hit.number);
        } else if hit.kind == Kind::Hint && is_last {
            hit.kind = Kind::Message;
        }
        let rank = match hit.kind {
            Kind::Diagnostic | Kind::Assertion => Rank::Specific,
            Kind::Message | Kind::TestLog if explains_test => Rank::Specific,
            Kind::FailedTest => Rank::FailedTest,
            Kind::Message => Rank::Message,
            Kind::Vague if explains_test => Rank::Message,
            Kind::Hint | Kind::TestLog if failed => Rank::Hint,
            Kind::Vague | Kind::FailedStep => Rank::Vague,
            Kind::Trailer => Rank::Trailer,
            _ => Rank::Doubtful,
        };
        ranked.push((rank, *hit));
    }
    if let Some(line) = last_words {
        ranked.push((Rank::LastWords, Hit::new(line, Kind::Hint)));
    }
    ranked.sort_by_key(|(rank, _)| *rank);
    if failed {
        promote_fatal_message(&mut ranked);
    }
    // A failed test's name goes right after its assertion, ahead of the other tests' assertions.
    if let Some(at) = ranked.iter().position(|(rank, _)| *rank == Rank::FailedTest).filter(|at| *at > 1) {
        ranked[1..=at].rotate_right(1);
    }
    ranked.into_iter().map(|(_, hit)| hit).collect()
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Rank {
    Specific,
    FailedTest,
    Message,
    Hint,
    LastWords,
    Vague,
    Trailer,
    Doubtful,
}

/// A program outlives all of its error messages but the last, so that one leads. Adjacent lines are one message.
fn promote_fatal_message(ranked: &mut [(Rank, Hit)]) {
    let Some(&(best @ (Rank::Message | Rank::Hint), _)) = ranked.first() else { return };
    let equals = ranked.partition_point(|(rank, _)| *rank == best);
    let last_block = ranked[..equals].chunk_by(|(_, above), (_, below)| above.number + 1 == below.number).next_back();
    let start = equals - last_block.map_or(1, <[_]>::len);
    ranked[..=start].rotate_right(1);
}

/// The last line that is not a trailer, a stack frame, an echoed command or punctuation.
fn last_words(output: &str) -> Option<&str> {
    output.rsplit(['\n', '\r']).map(str::trim).find(|line| {
        line.contains(char::is_alphabetic)
            && !["at ", "from ", "> ", "$ "].iter().any(|start| line.starts_with(start))
            && rule::matching(line)
                .next()
                .is_none_or(|(rule, _)| !matches!(rule.kind, Kind::Noise | Kind::FailedStep | Kind::Trailer))
    })
}
