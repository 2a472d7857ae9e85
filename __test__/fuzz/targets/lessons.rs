//! Any text gives lessons of one visible line each, which group, and which are found again once adopted.
#![no_main]

use pi_debrief::lessons::clean::visible;
use pi_debrief::lessons::group::group;
use pi_debrief::lessons::instructions::{Insertion, Rules};
use pi_debrief::lessons::{Report, lessons_in, read_report};

libfuzzer_sys::fuzz_target!(|text: &str| {
    let _ = read_report(text);
    let (lessons, _) = lessons_in(&format!("## Reusable Lessons\n\n{text}"));
    for lesson in &lessons {
        assert!(!lesson.contains('\n') && visible(lesson) == *lesson, "{lesson:?}");
    }
    if let Some(lesson) = lessons.first() {
        // The same text stands in for the instructions file.
        let Insertion { offset, text: lines } = Insertion::of(text.as_bytes(), lesson);
        let adopted = [&text[..offset], &lines, &text[offset..]].concat();
        assert!(Rules::of(&[adopted.as_bytes()]).find(lesson).is_some(), "{adopted:?}");
    }
    let count = lessons.len();
    assert!(group(&[Report { lessons, ..Report::default() }]).len() <= count);
});
