//! Checking only adds marks, and the report and the page agree on what is cited.
#![no_main]

use std::collections::BTreeSet;

use pi_debrief::reflect::citations::{check, mentions};

libfuzzer_sys::fuzz_target!(|text: &str| {
    assert_eq!(check(text, |_| true).0, text);
    let (marked, citations) = check(text, |reference| reference.len() % 2 == 0);
    assert_eq!(marked == text, citations.unknown.is_empty());
    let checked: BTreeSet<&str> = citations.found.iter().chain(&citations.unknown).map(String::as_str).collect();
    assert!(mentions(text).all(|(span, reference)| text[span].contains(reference)));
    assert_eq!(mentions(text).map(|(_, reference)| reference).collect::<BTreeSet<_>>(), checked);
});
