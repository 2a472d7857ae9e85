//! The library's text functions.

use napi::Env;
use napi_derive::napi;

use super::job::coded;
use crate::error::Error;
use crate::text;
use crate::text::budget::Budget;
use crate::text::estimate::Estimator;
use crate::text::pack::{Fate, Item};

/// One text to pack.
#[napi(object, object_to_js = false)]
pub struct PackItem {
    pub id: String,
    pub text: String,
}

/// The packed text, and what became of each item, by id.
#[napi(object, object_from_js = false)]
pub struct Packed {
    pub text: String,
    /// The items in `text`, whole or not.
    pub included: Vec<String>,
    /// Those of `included` that are excerpts.
    pub truncated: Vec<String>,
    pub omitted: Vec<String>,
}

#[napi(catch_unwind)]
pub fn estimate_tokens(env: &Env, text: String, estimator: Option<String>) -> napi::Result<i64> {
    let estimator = estimator.map_or(Some(Estimator::ByteClass), |name| Estimator::named(&name));
    let invalid = || coded(env, &Error::InvalidArgument(format!("estimator must be {}.", Estimator::CHOICES)));
    Ok(estimator.ok_or_else(invalid)?.tokens(&text) as i64)
}

#[napi(catch_unwind)]
pub fn excerpt(text: String, max_tokens: f64) -> String {
    text::excerpt::excerpt(&text, Budget::tokens(Estimator::ByteClass, max_tokens as u64)).into_owned()
}

#[napi(catch_unwind)]
pub fn pack(items: Vec<PackItem>, max_tokens: f64) -> Packed {
    let headed: Vec<Item> =
        items.iter().map(|item| Item { heading: format!("[{}]", item.id), text: &item.text }).collect();
    let packed = text::pack::pack(&headed, Budget::tokens(Estimator::ByteClass, max_tokens as u64));
    let ids = |test: fn(Fate) -> bool| {
        items.iter().zip(&packed.fates).filter(|(_, fate)| test(**fate)).map(|(item, _)| item.id.clone()).collect()
    };
    Packed {
        included: ids(|fate| fate != Fate::Omitted),
        truncated: ids(|fate| fate == Fate::Excerpted),
        omitted: ids(|fate| fate == Fate::Omitted),
        text: packed.text,
    }
}

#[napi(catch_unwind)]
pub fn redact(text: String) -> String {
    text::redact::redact(&text).into_string()
}
