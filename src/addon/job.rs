//! Runs work off the main thread, and settles a promise with its result.

use std::panic::{AssertUnwindSafe, catch_unwind};

use napi::bindgen_prelude::{JsObjectValue, Object};
use napi::{Env, JsValue};
use napi_derive::napi;
use serde::Serialize;

use super::json::ToJs;
use crate::cancel::Cancel;
use crate::error::{Error, Result};

/// Stops the work that it was passed to, which then rejects with the code `ABORTED`.
#[napi]
#[derive(Default)]
pub struct Cancellation(Cancel);

#[napi]
impl Cancellation {
    #[napi(constructor, catch_unwind)]
    pub fn new() -> Self {
        Self::default()
    }

    #[napi(catch_unwind)]
    pub fn cancel(&self) {
        self.0.cancel();
    }
}

/// A thread of its own, not one of libuv's four: a long job must not hold up the host's file
/// access.
pub(super) fn spawn<'env, T: Serialize>(
    env: &'env Env,
    cancellation: Option<&Cancellation>,
    work: impl FnOnce(&Cancel) -> Result<T> + Send + 'static,
) -> napi::Result<Object<'env>> {
    let cancel = cancellation.map(|cancellation| cancellation.0.clone()).unwrap_or_default();
    let (deferred, promise) = env.create_deferred()?;
    std::thread::Builder::new().name("pi-debrief".to_owned()).spawn(move || {
        let result = catch_unwind(AssertUnwindSafe(|| work(&cancel).map(|value| ToJs::of(&value))))
            .unwrap_or_else(|panic| {
                let message = panic
                    .downcast_ref::<String>()
                    .map(String::as_str)
                    .or(panic.downcast_ref::<&str>().copied());
                Err(Error::Internal(message.unwrap_or("a panic").to_owned()))
            });
        deferred.resolve(move |env| result.map_err(|error| coded(&env, &error)));
    })?;
    Ok(promise)
}

/// A JavaScript `Error` that carries our `code`.
pub(super) fn coded(env: &Env, error: &Error) -> napi::Error {
    let built =
        env.create_error(napi::Error::from_reason(error.to_string())).and_then(|mut object| {
            object.set_named_property("code", error.code())?;
            Ok(object.to_unknown())
        });
    built.map_or_else(|failure| failure, napi::Error::from)
}
