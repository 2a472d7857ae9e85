//! Asks the user's model one question at a time, by any of the ways that a review can take.

use std::path::Path;
use std::time::Duration;

use super::packing::DEFAULT_TIMEOUT_MS;
use super::standalone::{Answer, Progress, Sender, StandaloneOptions};
use super::through_pi;
use crate::cancel::Cancel;
use crate::endpoint::Environment;
use crate::endpoint::agent_process::{AgentProgram, AgentRequest};
use crate::endpoint::pi_process::{Pi, PiAnswer, PiQuestion, PiRequest};
use crate::error::Result;
use crate::records::review::Trigger;
use crate::reflect::model::ModelInfo;
use crate::session::Agent;
use crate::text::redact::{Redacted, quote};

const OUTPUT_TOKENS: u32 = 8192;
const NAME_LENGTH: usize = 200;

pub(crate) struct Model {
    /// "anthropic/claude-haiku-4-5, through your Pi login".
    pub address: String,
    route: Route,
    max_tokens: u32,
    timeout_ms: u32,
}

enum Route {
    Endpoint(Box<Sender>),
    Pi(Pi, ModelInfo),
    Agent(AgentProgram, Option<String>),
}

impl Model {
    /// With no `login`, the options name an endpoint. Nothing is sent yet.
    pub(crate) fn find(
        login: Option<Agent>,
        options: StandaloneOptions,
        environment: &Environment,
        package_dir: &Path,
        cancel: &Cancel,
    ) -> Result<Self> {
        let fitting = options.context_window.map_or(OUTPUT_TOKENS, |it| OUTPUT_TOKENS.min(it / 4));
        let max_tokens = options.max_output_tokens.unwrap_or(fitting);
        let timeout_ms = options.timeout_ms.unwrap_or(DEFAULT_TIMEOUT_MS);
        let through = |name: &str, agent: Agent| {
            format!("{}, through your {} login", quote(name, NAME_LENGTH), agent.title())
        };
        let (address, route) = match login {
            None => {
                let sender = Sender::new(options, environment, Trigger::Cli)?;
                sender.check_key()?;
                (sender.endpoint.address(), Route::Endpoint(Box::new(sender)))
            }
            Some(Agent::Pi) => {
                let (pi, model) = through_pi::find_model(package_dir, &options.model, cancel)?;
                let name = format!("{}/{}", model.provider, model.id);
                (through(&name, Agent::Pi), Route::Pi(pi, model))
            }
            Some(agent) => {
                let model = Some(options.model).filter(|model| !model.is_empty());
                let address = through(model.as_deref().unwrap_or("the default model"), agent);
                (address, Route::Agent(AgentProgram::find(agent)?, model))
            }
        };
        Ok(Self { address, route, max_tokens, timeout_ms })
    }

    pub(crate) fn ask(
        &mut self,
        text: &Redacted,
        cancel: &Cancel,
        progress: &dyn Fn(Progress),
    ) -> Result<Answer> {
        cancel.check()?;
        let Self { max_tokens, timeout_ms, .. } = *self;
        let answer = match &mut self.route {
            Route::Endpoint(sender) => sender.ask_once(text, max_tokens, cancel, progress)?,
            Route::Pi(pi, model) => {
                let max_tokens = model.output_limit(max_tokens);
                let request = Some(PiRequest { text: text.to_string(), max_tokens, timeout_ms });
                match pi.ask(&PiQuestion { model: Some(model.name()), request }, cancel)? {
                    PiAnswer::Reply { reply, .. } => reply.into_finished_text(),
                    other => Err(through_pi::why(other)),
                }
            }
            Route::Agent(program, model) => {
                let timeout = Duration::from_millis(timeout_ms.into());
                let request = AgentRequest { text, model: model.as_deref(), max_tokens, timeout };
                program.ask(&request, cancel).reply.into_finished_text()
            }
        };
        if answer.is_err() {
            cancel.check()?;
        }
        Ok(answer)
    }
}
