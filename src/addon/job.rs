//! Runs work off the main thread, and settles a promise with its result.

use std::panic::{AssertUnwindSafe, catch_unwind};

use napi::bindgen_prelude::{Function, JsObjectValue, Object, ToNapiValue, Unknown};
use napi::{Env, JsValue, sys};
use napi_derive::napi;
use serde::Serialize;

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

/// A thread of its own, not one of libuv's four: a long job must not hold up the host's file access.
pub fn spawn<'env, T: ToNapiValue + Send + 'static>(
    env: &'env Env,
    cancellation: Option<&Cancellation>,
    work: impl FnOnce(&Cancel) -> Result<T> + Send + 'static,
) -> napi::Result<Object<'env>> {
    let cancel = cancellation.map(|cancellation| cancellation.0.clone()).unwrap_or_default();
    let (deferred, promise) = env.create_deferred()?;
    std::thread::Builder::new().name("pi-debrief".to_owned()).spawn(move || {
        let result = catch_unwind(AssertUnwindSafe(|| work(&cancel))).unwrap_or_else(|panic| {
            let message = panic.downcast_ref::<String>().map(String::as_str).or(panic.downcast_ref::<&str>().copied());
            Err(Error::Internal(message.unwrap_or("a panic").to_owned()))
        });
        deferred.resolve(move |env| result.map_err(|error| coded(&env, &error)));
    })?;
    Ok(promise)
}

/// A JavaScript `Error` that carries our `code`.
pub fn coded(env: &Env, error: &Error) -> napi::Error {
    let built = env.create_error(napi::Error::from_reason(error.to_string())).and_then(|mut object| {
        object.set_named_property("code", error.code())?;
        Ok(object.to_unknown())
    });
    built.map_or_else(|failure| failure, napi::Error::from)
}

/// A value that crosses as JSON text: one `JSON.parse` holds the main thread far less than a call for each field.
pub struct Json(String);

impl Json {
    pub fn of(value: &impl Serialize) -> Result<Self> {
        serde_json::to_string(value).map(Self).map_err(|error| Error::Internal(error.to_string()))
    }
}

#[expect(unsafe_code, reason = "napi declares this method unsafe")]
impl ToNapiValue for Json {
    unsafe fn to_napi_value(env: sys::napi_env, json: Self) -> napi::Result<sys::napi_value> {
        let global = Env::from_raw(env);
        let parser: Object = global.get_global()?.get_named_property("JSON")?;
        let parse: Function<String, Unknown> = parser.get_named_property("parse")?;
        Ok(parse.call(json.0)?.raw())
    }
}
