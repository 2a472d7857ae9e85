//! What people read: the files, the cards and the notices.

pub(crate) mod alarm;
pub(crate) mod brief;
pub(crate) mod card;
pub(crate) mod comment;
pub(crate) mod html;
pub(crate) mod markdown;
pub(crate) mod notice;
