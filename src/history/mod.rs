//! Many sessions at a glance.

pub(crate) mod scan;
