//! The functions that see every byte of what is sent. Each returns a number that needs all its
//! work.

use crate::facts::judge;
use crate::session::{CallText, Ended};
use crate::text;
use crate::text::budget::Budget;
use crate::text::estimate::Estimator;
use crate::text::pack::Item;

pub fn estimate(text: &str) -> usize {
    Estimator::ByteClass.tokens(text) as usize
}

pub fn excerpt(text: &str, tokens: u64) -> usize {
    text::excerpt::excerpt(text, Budget::tokens(Estimator::ByteClass, tokens)).len()
}

pub fn pack(texts: &[String], tokens: u64) -> usize {
    let items: Vec<_> =
        texts.iter().map(|text| Item { heading: "[item]".to_owned(), text }).collect();
    text::pack::pack(&items, Budget::tokens(Estimator::ByteClass, tokens)).text.len()
}

pub fn redact(text: &str) -> usize {
    text::redact::redact(text).len()
}

pub fn apply_rules(command: &str, output: &str) -> usize {
    let call = CallText::shell(command.to_owned());
    judge(0, &call, Some(output), Ended::Ok, None).failure.map_or(0, |failure| failure.cause.len())
}
