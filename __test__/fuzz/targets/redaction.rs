//! Redaction is idempotent, leaves no control character, and lets no key through behind any text.
#![no_main]

use pi_debrief::text::redact::redact;

const KEY_BODY: &str = "a1B2c3D4e5F6g7H8i9J0k1L2m3N4o5P6q7R8";

libfuzzer_sys::fuzz_target!(|text: &str| {
    let once = redact(text);
    assert_eq!(redact(&once), once);
    assert!(once.chars().all(|character| !character.is_control() || "\n\t".contains(character)));
    // The fuzzer learns the constants that it sees.
    if !once.contains(KEY_BODY) {
        assert!(!redact(&format!("{text}\nghp_{KEY_BODY}\n")).contains(KEY_BODY));
    }
});
