//! A review without Pi: the plan and the report of `/postmortem`, with our own call to the model
//! between them.

use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::Duration;

use serde::Deserialize;

use super::analysis::SessionInfo;
use super::review::{Finished, Review, ReviewStart};
use crate::cancel::Cancel;
use crate::endpoint::api::{Api, Request};
use crate::endpoint::call::{self, Caller, RequestEnd};
use crate::endpoint::fault::FaultKind;
use crate::endpoint::reply::{Draft, FinishReason};
use crate::endpoint::{Endpoint, Environment};
use crate::error::{Error, Result};
use crate::records::review::Trigger;
use crate::reflect::model::{ModelInfo, Reply};
use crate::reflect::review::{HostStop, PROMPT, ReviewEnd, View, room_alone};
use crate::reflect::settings::Settings;
use crate::reflect::task::Task;
use crate::session::{Event, Session};
use crate::store;
use crate::text::estimate::Estimator;
use crate::text::redact::quote;
use crate::text::words::{duration, grouped};

pub(crate) const DEFAULT_CONTEXT_WINDOW: u32 = 128_000;
pub(crate) const DEFAULT_TIMEOUT_MS: u32 = 600_000;
const DEFAULT_OUTPUT_TOKENS: u32 = 16_384;
/// With less, the model would see next to nothing of the session.
const LEAST_EVIDENCE_TOKENS: u64 = 300;
const MAX_REPACKS: u32 = 5;
const MODEL_LENGTH: usize = 200;
const ESTIMATOR: Estimator = Estimator::ByteClass;
/// Each option as the command line and the library name it.
const OPTION_NAMES: [(&str, &str); 6] = [
    ("--api", "api"),
    ("--base-url", "baseUrl"),
    ("--context-window", "contextWindow"),
    ("--max-output-tokens", "maxOutputTokens"),
    ("--model", "model"),
    ("--timeout-ms", "timeoutMs"),
];

#[derive(Deserialize)]
#[cfg_attr(test, derive(ts_rs::TS), ts(optional_fields))]
#[serde(rename_all = "camelCase")]
pub(crate) struct StandaloneOptions {
    pub model: String,
    pub api: Option<String>,
    pub base_url: Option<String>,
    pub api_key: Option<String>,
    pub context_window: Option<u32>,
    pub max_output_tokens: Option<u32>,
    pub timeout_ms: Option<u32>,
    pub out_dir: Option<String>,
}

pub(crate) enum Progress<'a> {
    /// With the estimated tokens.
    Sending(u64),
    Received(&'a Draft),
    /// Something went wrong, yet the review goes on.
    Notice(String),
}

/// A review that is planned, and has sent nothing yet.
pub(crate) struct Standalone {
    pub endpoint: Endpoint,
    pub request: Request,
    review: Review,
    task: Arc<Task>,
    options: StandaloneOptions,
    trigger: Trigger,
    workspace: PathBuf,
    authorities: Vec<String>,
    window: u32,
    evidence_tokens: u64,
}

pub(crate) struct Reviewed {
    pub finished: Finished,
    /// Set if the server seems to have dropped part of the request without an error.
    pub warning: Option<String>,
    pub task: Arc<Task>,
}

impl Standalone {
    pub(crate) fn plan(
        session: Session,
        options: StandaloneOptions,
        environment: &Environment,
        trigger: Trigger,
        cancel: &Cancel,
    ) -> Result<Self> {
        let api = options.api.as_deref().map_or(Some(Api::default()), Api::named);
        let api =
            api.ok_or_else(|| invalid(trigger, r#"--api must be "openai" or "anthropic"."#))?;
        if options.model.trim().is_empty() {
            return Err(invalid(trigger, "--model must name a model."));
        }
        let endpoint = Endpoint::new(
            api,
            options.base_url.as_deref(),
            options.api_key.as_deref(),
            environment,
        )?;
        let workspace = store::session_folder::working_directory(Path::new(
            options.out_dir.as_deref().unwrap_or("."),
        ))?;
        let start = ReviewStart {
            session_id: SessionInfo::of(&session).id.map(|id| id.to_string()),
            session_file: Some(session.name.clone()),
            workspace: workspace.display().to_string(),
            settings: Settings { estimator: ESTIMATOR, ..Settings::default() },
        };
        let review = Review::new(start, trigger);
        // As in Node, a file of certificates that cannot be read is passed over.
        let files = ["NODE_EXTRA_CA_CERTS", "SSL_CERT_FILE"]
            .into_iter()
            .filter_map(|name| environment.get(name));
        let mut planned = Self {
            authorities: files.filter_map(|file| store::read_text(Path::new(file))).collect(),
            request: Request {
                model: options.model.clone(),
                message: String::new(),
                max_output_tokens: 0,
            },
            task: review.load(session, cancel)?,
            window: options.context_window.unwrap_or(DEFAULT_CONTEXT_WINDOW),
            evidence_tokens: 0,
            endpoint,
            review,
            options,
            trigger,
            workspace,
        };
        if planned.room(planned.window) < LEAST_EVIDENCE_TOKENS {
            let (window, output) = (planned.window, planned.model(planned.window).max_tokens);
            let message = format!(
                "A window of {} tokens with {} for the reply leaves no room for the session. \
                 Raise --context-window, or lower --max-output-tokens.",
                grouped(window.into()),
                grouped(output.into())
            );
            return Err(invalid(trigger, &message));
        }
        planned.pack()?;
        Ok(planned)
    }

    pub(crate) fn estimated_tokens(&self) -> u64 {
        ESTIMATOR.tokens(&self.request.message)
    }

    /// An error means that nothing was sent. From the first request on, every ending makes a
    /// report.
    pub(crate) fn run(mut self, cancel: &Cancel, progress: &dyn Fn(Progress)) -> Result<Reviewed> {
        if self.endpoint.lacks_key() {
            let variable = self.endpoint.api.key_variable();
            return Err(invalid(
                self.trigger,
                &format!("Set {variable}, or point --base-url at a local server."),
            ));
        }
        cancel.check()?;
        store::artifacts::prepare(&self.workspace)?;
        let stopped = |error: String| ReviewEnd {
            host_stop: Some(HostStop::StartFailed),
            error: Some(error),
            ..ReviewEnd::default()
        };
        let mut events =
            self.task.attempts.iter().flat_map(|attempt| &attempt.debrief.session.events);
        let (end, input_tokens) = match events
            .any(Event::is_message)
            .then(|| self.ask(cancel, progress))
        {
            None => (
                stopped("The session has no messages, so there is nothing to review.".to_owned()),
                None,
            ),
            Some(Ok((draft, ending))) => (self.end(&draft, &ending), draft.input_tokens),
            Some(Err(Error::Aborted)) => {
                (self.end(&Draft::default(), &RequestEnd::Cancelled), None)
            }
            Some(Err(error)) => (stopped(error.to_string()), None),
        };
        let warning = input_tokens.and_then(|counted| self.silent_cut(counted));
        Ok(Reviewed { finished: self.review.finish(&end), warning, task: self.task })
    }

    fn ask(&mut self, cancel: &Cancel, progress: &dyn Fn(Progress)) -> Result<(Draft, RequestEnd)> {
        let relay = |step: call::Progress| match step {
            call::Progress::Received(draft) => progress(Progress::Received(draft)),
            call::Progress::Retrying { cause, wait } => {
                progress(Progress::Notice(format!(
                    "{cause} Trying again in {}.",
                    rounded_up(wait)
                )));
            }
        };
        let mut caller = Caller::new(std::mem::take(&mut self.authorities), self.timeout());
        let mut repacks = 0;
        loop {
            progress(Progress::Sending(self.estimated_tokens()));
            let (draft, ending) = caller.call(&self.endpoint, &self.request, cancel, &relay)?;
            let RequestEnd::Failed(fault) = &ending else { return Ok((draft, ending)) };
            if let FaultKind::OutputLimit(limit) = fault.kind
                && self.options.max_output_tokens.is_none()
                && limit < self.request.max_output_tokens
            {
                let notice = format!("The model writes at most {} tokens.", grouped(limit.into()));
                progress(Progress::Notice(notice + " Trying again with that limit."));
                self.options.max_output_tokens = Some(limit);
                self.request.max_output_tokens = limit;
                continue;
            }
            let FaultKind::Overflow(stated) = fault.kind else { return Ok((draft, ending)) };
            if repacks == MAX_REPACKS {
                return Ok((draft, ending));
            }
            let Some(window) = self.smaller_window(stated) else { return Ok((draft, ending)) };
            progress(Progress::Notice(format!(
                "{} Packing it smaller.",
                fault.cause(&self.endpoint)
            )));
            self.window = window;
            repacks += 1;
            self.pack()?;
        }
    }

    /// The window that the server named, or else one in which half as much evidence fits.
    fn smaller_window(&self, stated: Option<u32>) -> Option<u32> {
        let mut smaller =
            std::iter::successors(Some(self.window), |window| Some(window - window.div_ceil(20)));
        let halved =
            || smaller.find(|&window| window == 0 || self.room(window) <= self.evidence_tokens / 2);
        let window = stated.filter(|&stated| stated < self.window).or_else(halved);
        window.filter(|&window| window > 0 && self.room(window) >= LEAST_EVIDENCE_TOKENS)
    }

    fn pack(&mut self) -> Result<()> {
        let model = self.model(self.window);
        let plan = self.review.plan(self.task.clone(), &model, &View::Nothing)?;
        self.evidence_tokens = plan.estimated_tokens;
        self.request.message = self.endpoint.hide_key(&format!("{}\n{PROMPT}", plan.material.text));
        self.request.max_output_tokens = model.max_tokens;
        Ok(())
    }

    fn model(&self, window: u32) -> ModelInfo {
        ModelInfo {
            provider: self.endpoint.api.name().to_owned(),
            id: quote(&self.endpoint.hide_key(&self.options.model), MODEL_LENGTH).into_string(),
            context_window: window,
            max_tokens: self
                .options
                .max_output_tokens
                .unwrap_or(DEFAULT_OUTPUT_TOKENS.min(window / 4)),
            reasoning: false,
        }
    }

    fn room(&self, window: u32) -> u64 {
        room_alone(&self.model(window), ESTIMATOR)
    }

    fn timeout(&self) -> Duration {
        Duration::from_millis(self.options.timeout_ms.unwrap_or(DEFAULT_TIMEOUT_MS).into())
    }

    fn end(&self, draft: &Draft, ending: &RequestEnd) -> ReviewEnd {
        let endpoint = &self.endpoint;
        let advise = |cause: String, advice: &str| {
            Some(format!("{cause} {}", spelled(self.trigger, advice)))
        };
        let (stop_reason, error) = match (ending, &draft.stop) {
            (RequestEnd::Cancelled, _) => ("aborted", None),
            (RequestEnd::TimedOut, _) => {
                let cause = format!("The model did not finish in {}.", rounded_up(self.timeout()));
                ("timeout", advise(cause, "Raise --timeout-ms."))
            }
            (RequestEnd::Failed(fault), _) => {
                ("error", advise(fault.cause(endpoint), &fault.advice(endpoint)))
            }
            (RequestEnd::Postponed(fault, wait), _) => {
                let cause = format!(
                    "{} It asks for a wait of {}.",
                    fault.cause(endpoint),
                    rounded_up(*wait)
                );
                ("error", advise(cause, "Try again then, or raise --timeout-ms."))
            }
            (RequestEnd::Answered, Some(FinishReason::Length)) => {
                let limit = grouped(self.request.max_output_tokens.into());
                let cause =
                    format!("The reply was cut off, with an output limit of {limit} tokens.");
                ("length", advise(cause, "Raise --max-output-tokens."))
            }
            (RequestEnd::Answered, Some(FinishReason::Unstated)) => {
                let cause = "The server did not say why the reply ended, so it may be cut off.";
                ("length", advise(cause.to_owned(), "Check how the report ends, or try again."))
            }
            (RequestEnd::Answered, Some(FinishReason::Other(reason))) => {
                let cause = format!(
                    "The model stopped with {:?}.",
                    &*quote(&endpoint.hide_key(reason), MODEL_LENGTH)
                );
                ("error", advise(cause, "Try again, or choose another --model."))
            }
            (RequestEnd::Answered, Some(FinishReason::CalledTool)) => ("toolUse", None),
            (RequestEnd::Answered, _) => ("stop", None),
        };
        let reply = Reply {
            text: endpoint.hide_key(draft.answer()),
            stop_reason: stop_reason.to_owned(),
            called_tool: stop_reason == "toolUse",
            ..Reply::default()
        };
        ReviewEnd { reply: Some(reply), error, ..ReviewEnd::default() }
    }

    /// Ollama cuts a request down to its window and answers as if all were well. Our estimate is
    /// never double the truth.
    fn silent_cut(&self, counted: u64) -> Option<String> {
        let sent = self.estimated_tokens();
        (counted > 0 && counted < sent / 2).then(|| {
            let advice = "Raise the server's context length, or lower --context-window.";
            format!(
                "The server counted {} tokens of the about {} that were sent, so the \
                     model may have seen only a part. {}",
                grouped(counted),
                grouped(sent),
                spelled(self.trigger, advice)
            )
        })
    }
}

fn rounded_up(time: Duration) -> String {
    duration(i64::try_from(time.as_millis().div_ceil(1000) * 1000).unwrap_or(i64::MAX))
        .into_string()
}

fn invalid(trigger: Trigger, message: &str) -> Error {
    Error::InvalidArgument(spelled(trigger, message))
}

/// Advice names the command line's flags. The library's callers get the names that they know.
fn spelled(trigger: Trigger, advice: &str) -> String {
    let mut advice = advice.to_owned();
    if trigger == Trigger::Library {
        for (flag, option) in OPTION_NAMES {
            advice = advice.replace(flag, &format!("`{option}`"));
        }
    }
    advice
}
