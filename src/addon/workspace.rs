//! Snapshots and reverts. A problem is a value here, since the extension acts on its kind.

use std::sync::{Arc, Mutex, PoisonError};

use napi::Env;
use napi::bindgen_prelude::Object;
use napi_derive::napi;

use super::job::{Cancellation, spawn};
use super::json::FromJs;
use crate::cancel::Cancel;
use crate::workspace::recorder::{Calls, Options, Recorder};
use crate::workspace::{Result, revert};

/// Call one method at a time. The first one that works takes the first snapshot.
#[napi]
pub struct WorkspaceRecorder {
    options: Options,
    recorder: Arc<Mutex<Option<Recorder>>>,
    cancellation: Cancel,
}

#[napi]
impl WorkspaceRecorder {
    #[napi(constructor, catch_unwind)]
    pub fn new(#[napi(ts_arg_type = "RecorderOptions")] options: FromJs<Options>) -> Self {
        Self { options: options.0, recorder: Arc::default(), cancellation: Cancel::default() }
    }

    #[napi(catch_unwind, ts_return_type = "Promise<{ Ok: null } | { Err: WorkspaceProblem }>")]
    pub fn begin<'env>(&self, env: &'env Env) -> napi::Result<Object<'env>> {
        self.with_recorder(env, Recorder::begin)
    }

    #[napi(
        catch_unwind,
        ts_return_type = "Promise<{ Ok: RecordedStep | null } | { Err: WorkspaceProblem }>"
    )]
    pub fn end<'env>(
        &self,
        env: &'env Env,
        #[napi(ts_arg_type = "EndedCalls")] calls: FromJs<Calls>,
    ) -> napi::Result<Object<'env>> {
        self.with_recorder(env, move |recorder, cancel| recorder.end(&calls.0, cancel))
    }

    /// Stops its work, and frees its memory and its store.
    #[napi(catch_unwind)]
    pub fn close(&mut self) {
        self.cancellation.cancel();
        self.recorder = Arc::default();
    }

    fn with_recorder<'env, T: serde::Serialize>(
        &self,
        env: &'env Env,
        work: impl FnOnce(&mut Recorder, &Cancel) -> Result<T> + Send + 'static,
    ) -> napi::Result<Object<'env>> {
        let (options, shared) = (self.options.clone(), Arc::clone(&self.recorder));
        let cancel = self.cancellation.clone();
        let run = move || {
            let mut slot = shared.lock().unwrap_or_else(PoisonError::into_inner);
            // Taken out meanwhile, so that a panic leaves no half-updated snapshot behind.
            let mut recorder = match slot.take().filter(Recorder::has_store) {
                Some(recorder) => recorder,
                None => Recorder::open(&options, &cancel)?,
            };
            let result = work(&mut recorder, &cancel);
            *slot = Some(recorder);
            result
        };
        spawn(env, None, |_| Ok(run()))
    }
}

#[napi(catch_unwind, ts_return_type = "Promise<{ Ok: FileListing } | { Err: WorkspaceProblem }>")]
pub fn show_steps<'env>(
    env: &'env Env,
    #[napi(ts_arg_type = "RevertRequest")] request: FromJs<revert::Request>,
    cancel: Option<&Cancellation>,
) -> napi::Result<Object<'env>> {
    spawn(env, cancel, move |cancel| Ok(revert::show(&request.0, cancel)))
}

#[napi(catch_unwind, ts_return_type = "Promise<{ Ok: FileListing } | { Err: WorkspaceProblem }>")]
pub fn prepare_revert<'env>(
    env: &'env Env,
    #[napi(ts_arg_type = "RevertRequest")] request: FromJs<revert::Request>,
) -> napi::Result<Object<'env>> {
    spawn(env, None, move |cancel| Ok(revert::prepare(&request.0, cancel)))
}

#[napi(catch_unwind, ts_return_type = "Promise<{ Ok: MadeRevert } | { Err: WorkspaceProblem }>")]
pub fn make_revert<'env>(
    env: &'env Env,
    #[napi(ts_arg_type = "RevertOrder")] order: FromJs<revert::Order>,
) -> napi::Result<Object<'env>> {
    spawn(env, None, move |cancel| Ok(revert::make(&order.0, cancel)))
}

#[cfg(test)]
pub(super) fn declare_types(all: &mut impl ts_rs::TypeVisitor) {
    all.visit::<Options>();
    all.visit::<Calls>();
    all.visit::<crate::workspace::recorder::Recorded>();
    all.visit::<crate::workspace::Problem>();
    all.visit::<revert::Request>();
    all.visit::<revert::Listing>();
    all.visit::<revert::Order>();
    all.visit::<revert::Made>();
}
