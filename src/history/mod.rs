//! What many sessions show together: their tasks, the failures that recur and what those cost, the
//! fixes that worked, and whether a lesson helped.

pub(crate) mod advice;
pub(crate) mod attention;
pub(crate) mod effect;
pub(crate) mod fix;
pub(crate) mod inbox;
mod misuse;
mod nature;
pub(crate) mod recurring;
pub(crate) mod scan;
mod sequel;
mod slips;
pub(crate) mod spending;
mod step;
pub(crate) mod summary;
pub(crate) mod tasks;
#[cfg(test)]
mod tests;
