//! The native half of pi-debrief. Each module imports only from those below it.

pub mod addon;

pub mod cli;

pub mod engine;

pub mod store;

pub mod endpoint;

// From here down all is pure: no files, network, clock or randomness.
pub mod lessons;

pub mod report;

pub mod reflect;

pub mod evidence;

pub mod session;

pub mod text;

pub mod cancel;

pub mod error;

#[cfg(test)]
mod testing;
