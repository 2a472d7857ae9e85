//! Any bytes are refused or read, and what is read gives evidence and a transcript within its budget.
#![no_main]

use pi_debrief::cancel::Cancel;
use pi_debrief::engine::analysis::transcript;
use pi_debrief::evidence::Evidence;
use pi_debrief::report::html;
use pi_debrief::session::pi;

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let Ok(session) = pi::read("fuzz".into(), Box::new(bytes.to_vec()), None, &Cancel::default()) else { return };
    let budget = bytes.len() as u64 % 1000;
    assert!(transcript(&session, budget).unwrap().estimated_tokens as u64 <= budget);
    html::session::page(&[&Evidence::gather(session).unwrap()], None).unwrap();
});
