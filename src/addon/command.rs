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
    package_dir: String,
    cancel: &Cancellation,
) -> napi::Result<Object<'env>> {
    spawn(env, Some(cancel), move |cancel| Ok(crate::cli::run(args, package_dir.as_ref(), cancel)))
}
