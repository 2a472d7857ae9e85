//! Reflections: what a model is asked, within which budget, and what is recorded of its answer.

pub mod checkpoint;
pub mod checkpoint_record;
pub mod citations;
pub mod material;
pub mod model;
pub mod review;
pub mod review_record;
pub mod settings;
pub mod task;
