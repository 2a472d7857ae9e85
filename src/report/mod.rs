//! What people read: the files, the cards and the notices.

pub mod card;
pub mod document;
pub mod html;
pub mod markdown;
pub mod notice;
