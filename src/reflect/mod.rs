//! Reflections: what a model is asked, within which budget, and what is recorded of its answer.

pub(crate) mod checkpoint;
pub(crate) mod citations;
mod index;
pub(crate) mod material;
pub(crate) mod model;
pub(crate) mod model_verdict;
mod overview;
pub(crate) mod review;
pub(crate) mod settings;
pub(crate) mod task;
