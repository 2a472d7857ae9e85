//! The way in for the fuzz targets and the benchmarks, which are crates of their own.

pub mod bench;
pub mod fuzz;
