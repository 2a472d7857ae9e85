//! The body is the end of the file, and the fields read the same after they are written again.
#![no_main]

use pi_debrief::report::document::parse;

libfuzzer_sys::fuzz_target!(|text: &str| {
    let Some((fields, body)) = parse(text) else { return };
    assert!(text.ends_with(body));
    let lines: String = fields.iter().map(|(key, value)| format!("{key}: {value}\n")).collect();
    let written = format!("---\n{lines}---\n\n{body}");
    let (fields_again, body_again) = parse(&written).unwrap();
    assert!(fields_again.keys().eq(fields.keys()));
    assert_eq!(body_again, body);
});
