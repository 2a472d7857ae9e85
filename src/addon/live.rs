//! What the extension shows of a live session without a model: the cards and the stuck hint.

use std::path::Path;

use napi::Env;
use napi::bindgen_prelude::Object;
use napi_derive::napi;

use super::job::{Cancellation, spawn};
use crate::engine::load::SessionInput;
use crate::engine::reset_facts;
use crate::engine::threads::beside_host;
use crate::evidence::watch::{LiveResult, Watch};
use crate::report::card;

#[napi(catch_unwind, ts_return_type = "Promise<Debrief>")]
pub fn debrief<'env>(
    env: &'env Env,
    session: SessionInput,
    cancel: Option<&Cancellation>,
) -> napi::Result<Object<'env>> {
    spawn(env, cancel, |cancel| beside_host(|| Ok(card::debrief(&session.evidence(cancel)?))))
}

#[napi(catch_unwind, ts_return_type = "Promise<ResetFacts>")]
pub fn reset_facts<'env>(
    env: &'env Env,
    session: SessionInput,
    handoff: String,
    workspace: String,
    cancel: Option<&Cancellation>,
) -> napi::Result<Object<'env>> {
    spawn(env, cancel, move |cancel| {
        beside_host(|| reset_facts::reset_facts(&session.open(cancel)?, &handoff, Path::new(&workspace)))
    })
}

#[napi(object, object_to_js = false)]
pub struct ObservedResult {
    /// Equal for the parallel calls of one assistant message.
    pub turn: u32,
    pub tool: String,
    /// The call's arguments, as JSON text.
    pub input: String,
    pub output: String,
    pub is_error: bool,
}

#[napi]
#[derive(Default)]
pub struct StuckWatch(Watch);

#[napi]
impl StuckWatch {
    #[napi(constructor, catch_unwind)]
    pub fn new() -> Self {
        Self::default()
    }

    #[napi(catch_unwind)]
    pub fn inherit(&mut self, fingerprints: Vec<String>) {
        self.0.inherit(&fingerprints);
    }

    #[napi(catch_unwind)]
    pub fn user_spoke(&mut self) {
        self.0.user_spoke();
    }

    /// The hint, once for each cause.
    #[napi(catch_unwind)]
    pub fn observe(&mut self, result: ObservedResult) -> Option<String> {
        let ObservedResult { turn, tool, input, output, is_error } = &result;
        self.0.observe(&LiveResult { turn: *turn as usize, tool, arguments: input, output, is_error: *is_error })
    }
}
