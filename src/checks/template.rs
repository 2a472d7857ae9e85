//! A line that a tool prints, written as it looks: `--- FAIL: {test} ({time})`.
//!
//! A template matches a whole line, without its indent. Its text stands for itself, apart from:
//!
//! | In braces | Stands for |
//! |---|---|
//! | `..` | anything, or nothing |
//! | `_` | spaces or tabs |
//! | `n`, `n+` | a number, and one that is not 0 |
//! | `time`, `word` | `1.5s` or `12 ms`, and anything without a space |
//! | `test`, `nested` | a test's name, and one of the form `suite › test` |
//! | `file`, `file.py` | a path or a package, and one with that ending |
//! | `passed`, `failed`, `skipped`, `total` | that number of tests |
//! | `counts` | numbers with their words: `2 failed, 1 passed` or `failures=2` |

use regex::Regex;

const PATH: &str = r#"(?:[A-Za-z]:)?[^ \t:("']+"#;

pub(super) fn compile(template: &str) -> Regex {
    let mut pattern = "^".to_owned();
    for (text, placeholder) in parts(template) {
        pattern += &regex::escape(text);
        pattern += &match placeholder {
            "" => String::new(),
            ".." => ".*?".to_owned(),
            "_" => r"[ \t]+".to_owned(),
            "n" => "[0-9]+".to_owned(),
            "n+" => "[1-9][0-9]*".to_owned(),
            "time" => "[0-9][0-9.hm]* ?(?:[mµn]?s|m|seconds?|sec)".to_owned(),
            "word" => r"[^ \t]+".to_owned(),
            "test" => r"(?<test>[^ \t].*?)".to_owned(),
            "nested" => "(?<test>.+ › .+)".to_owned(),
            "counts" => format!("(?<counts>{COUNTS})"),
            "passed" | "failed" | "skipped" | "total" => format!("(?<{placeholder}>[0-9]+)"),
            file => format!("(?<file>{PATH}{})", regex::escape(file.trim_start_matches("file"))),
        };
    }
    Regex::new(&(pattern + "$")).expect("the tests compile every template")
}

/// Words, numbers and what stands between them, with a number in the first item.
const COUNTS: &str = "(?:[0-9]+ |[A-Za-z ]+[:=] *[0-9])[A-Za-z0-9 ,|:=;]*?";

/// The longest text that every matching line holds.
pub(super) fn needle(template: &'static str) -> &'static str {
    let mut longest = "";
    for (text, placeholder) in parts(template) {
        for text in [text, placeholder.strip_prefix("file").unwrap_or_default()] {
            if text.len() > longest.len() {
                longest = text;
            }
        }
    }
    longest
}

/// Each text, with the placeholder that follows it.
fn parts(template: &str) -> impl Iterator<Item = (&str, &str)> {
    template.split('}').map(|part| part.split_once('{').unwrap_or((part, "")))
}
