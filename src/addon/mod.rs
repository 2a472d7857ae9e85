//! The napi exports. They convert and hand over; nothing is decided here.
//!
//! Every export has `catch_unwind`, because a panic that crosses into Node ends the process.

#![expect(private_interfaces, reason = "only JavaScript calls these, with plain objects")]

pub mod command;
pub mod history;
pub mod job;
pub mod json;
pub mod lessons;
pub mod live;
mod queue;
pub mod reflections;
pub mod reports;
pub mod sessions;
pub mod standalone;
pub mod text;
#[cfg(test)]
mod types;
pub mod verify;
pub mod workspace;

use napi_derive::napi;

/// The loader refuses a binary that was built for another version.
#[napi(catch_unwind)]
pub fn version() -> &'static str {
    // The release script cannot run another platform's binary, so it looks for this text in the
    // file.
    std::hint::black_box(concat!(
        "<pi-debrief ",
        env!("CARGO_PKG_VERSION"),
        " ",
        env!("TARGET"),
        ">"
    ));
    env!("CARGO_PKG_VERSION")
}

/// Runs once in each thread that loads the addon.
#[cfg(not(test))]
#[napi(module_exports)]
pub fn set_up(_exports: napi::bindgen_prelude::Object, env: napi::Env) -> napi::Result<()> {
    // A panic reaches JavaScript as an error. The default hook would also print over Pi's screen.
    std::panic::set_hook(Box::new(|_| {}));
    env.add_env_cleanup_hook((), |()| job::cancel_all_of_this_thread()).map(drop)
}
