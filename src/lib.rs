//! The native half of pi-debrief. Each module imports only from those below it.

pub mod addon;

#[cfg(feature = "harness")]
pub mod harness;

mod cli;

mod engine;

mod endpoint;

mod verify;

mod workspace;

mod store;

// From here down all is pure: no files, network, clock or randomness.
mod lessons;

mod report;

mod reflect;

mod history;

mod transcript;

mod findings;

mod facts;

mod diagnosis;

mod checks;

mod shell;

mod readers;

mod records;

mod session;

mod text;

mod parallel;

mod buffer;
mod cancel;

mod error;

#[cfg(test)]
mod testing;
