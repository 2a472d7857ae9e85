//! The `pi-debrief` command. It prints for itself, so only the `bin` launcher calls it.

use napi::Env;
use napi::bindgen_prelude::Object;
use napi_derive::napi;

use super::job::{Cancellation, spawn};

/// Resolves with the exit code.
#[napi(catch_unwind, ts_return_type = "Promise<number>")]
pub fn run_command<'env>(
    env: &'env Env,
    args: Vec<String>,
    cancel: &Cancellation,
) -> napi::Result<Object<'env>> {
    spawn(env, Some(cancel), |cancel| Ok(crate::cli::run(args, cancel)))
}
