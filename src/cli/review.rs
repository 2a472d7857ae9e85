//! `pi-debrief review`.

use std::path::Path;

use clap::builder::{NonEmptyStringValueParser, PossibleValuesParser};
use clap::value_parser;

use super::error::{CommandError, CommandResult};
use super::page::PageArgument;
use super::progress::Progress;
use super::session::SessionArgument;
use super::terminal::{self, BOLD, DIM, RED, YELLOW, paint, plain};
use crate::cancel::Cancel;
use crate::endpoint::Environment;
use crate::endpoint::api::Api;
use crate::engine::packing::{DEFAULT_TIMEOUT_MS, Reviewed};
use crate::engine::page;
use crate::engine::review::Finished;
use crate::engine::standalone::{self, Standalone, StandaloneOptions};
use crate::engine::through_agent::ThroughAgent;
use crate::engine::through_pi::ThroughPi;
use crate::records::review::{ReviewStatus, Trigger};
use crate::session::Agent;
use crate::text::redact::redact;
use crate::text::words::grouped;

const EXAMPLES: &str = "Examples:
  pi-debrief review                                     your login to the session's own agent
  pi-debrief review --via claude-code --model haiku     another model of Claude Code's
  pi-debrief review --model anthropic/claude-haiku-4-5  another model of Pi's
  pi-debrief review --model gpt-5-mini                  OpenAI's API, with OPENAI_API_KEY
  pi-debrief review --model qwen3 --base-url http://127.0.0.1:11434/v1   a local server

With --api anthropic, the key comes from ANTHROPIC_API_KEY or ANTHROPIC_AUTH_TOKEN.";

#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub(crate) struct Arguments {
    #[command(flatten)]
    session: SessionArgument,
    /// Send it with your login to this agent [default: the agent whose session it is]
    #[arg(
        long,
        value_name = "AGENT",
        conflicts_with_all = ["api", "base_url"],
        value_parser = PossibleValuesParser::new(Agent::ALL.map(Agent::name))
    )]
    via: Option<String>,
    /// provider/id for a model of Pi's, or the name that the server or the --via agent knows
    #[arg(long, value_name = "ID", value_parser = NonEmptyStringValueParser::new())]
    model: Option<String>,
    /// The API that the server speaks. Ollama, llama.cpp, vLLM and OpenRouter speak openai
    /// [default: openai]
    #[arg(long, requires = "model", value_parser = PossibleValuesParser::new(Api::NAMES))]
    api: Option<String>,
    /// Send to this server, not through Pi. It ends in /v1 for openai only [default:
    /// OPENAI_BASE_URL or ANTHROPIC_BASE_URL, else the vendor's]
    #[arg(long, value_name = "URL", requires = "model")]
    base_url: Option<String>,
    /// The model's window in tokens. The session is shortened to fit it [default: what Pi knows of
    /// the model, up to 200000; else 128000]
    #[arg(long, value_name = "N", value_parser = value_parser!(u32).range(1..))]
    context_window: Option<u32>,
    /// The limit on the reply, thinking included [default: 16384, or a quarter of a smaller window]
    #[arg(long, value_name = "N", value_parser = value_parser!(u32).range(1..))]
    max_output_tokens: Option<u32>,
    /// How long to wait for the model, retries included
    #[arg(
        long,
        value_name = "N",
        default_value_t = DEFAULT_TIMEOUT_MS,
        value_parser = value_parser!(u32).range(1..)
    )]
    timeout_ms: u32,
    /// Save the report in DIR/.agent-postmortem/reports [default: the current folder]
    #[arg(long, value_name = "DIR", value_parser = NonEmptyStringValueParser::new())]
    out: Option<String>,
    #[command(flatten)]
    page: PageArgument,
    /// Print what would be sent, and send nothing
    #[arg(long, conflicts_with = "html")]
    dry_run: bool,
}

/// A review that has sent nothing yet.
enum Planned {
    Endpoint(Box<Standalone>),
    Pi(Box<ThroughPi>),
    Agent(Box<ThroughAgent>),
}

pub(crate) fn run(arguments: Arguments, package_dir: &Path, cancel: &Cancel) -> CommandResult {
    let page = arguments.page.prepare()?;
    let options = StandaloneOptions {
        model: arguments.model.unwrap_or_default(),
        api: arguments.api,
        base_url: arguments.base_url,
        api_key: None,
        context_window: arguments.context_window,
        max_output_tokens: arguments.max_output_tokens,
        timeout_ms: Some(arguments.timeout_ms),
        out_dir: arguments.out,
    };
    let variables = std::env::vars_os()
        .filter_map(|(name, value)| name.into_string().ok().zip(value.into_string().ok()));
    let environment = Environment(variables.collect());
    let session = arguments.session.open(None, cancel)?;
    let file = session.name.clone();
    let named = Agent::ALL.into_iter().find(|it| Some(it.name()) == arguments.via.as_deref());
    let planned = match named.or_else(|| default_login(session.agent(), &options, &environment)) {
        Some(Agent::Pi) => {
            let _progress = Progress::spinner("Asking Pi for the model");
            Planned::Pi(Box::new(ThroughPi::plan(session, &options, package_dir, cancel)?))
        }
        Some(agent) => {
            Planned::Agent(Box::new(ThroughAgent::plan(session, agent, &options, cancel)?))
        }
        None => {
            let planned = Standalone::plan(session, options, &environment, Trigger::Cli, cancel)?;
            Planned::Endpoint(Box::new(planned))
        }
    };
    if arguments.dry_run {
        return dry_run(&planned);
    }
    terminal::notice(&paint(DIM, &format!("Reviewing {}", terminal::short_path(&file))));
    let Reviewed { finished, warning, task } = ask(planned, cancel)?;
    let saved = page.save(|| page::review(&task, &finished));
    let is_good = finished.record.status == ReviewStatus::Completed && finished.path.is_some();
    let printed = print(&finished);
    if let Some(warning) = warning {
        terminal::notice(&paint(YELLOW, &warning));
    }
    let (first, rest) =
        finished.notice.split_at(finished.notice.find('\n').unwrap_or(finished.notice.len()));
    terminal::notice(&(paint(if is_good { BOLD } else { RED }, first) + &plain(rest)));
    saved?.announce();
    if is_good { printed } else { Err(CommandError::Explained) }
}

/// `None` for an endpoint. With no model named, a session stays with its own agent's vendor.
fn default_login(
    own: Agent,
    options: &StandaloneOptions,
    environment: &Environment,
) -> Option<Agent> {
    if options.model.is_empty() {
        return Some(own);
    }
    // Routers such as OpenRouter have slashes in their own ids, so a named endpoint comes first.
    let names_endpoint = options.api.is_some()
        || options.base_url.is_some()
        || environment.get(Api::default().base_url_variable()).is_some();
    (options.model.contains('/') && !names_endpoint).then_some(Agent::Pi)
}

/// The message alone goes to stdout, so that it can be read, searched or piped to another tool.
fn dry_run(planned: &Planned) -> CommandResult {
    let (message, tokens, request) = match planned {
        Planned::Pi(review) => {
            let request = format!("To {}, through your Pi login", review.model());
            (&review.packing.message, review.packing.estimated_tokens(), request)
        }
        Planned::Agent(review) => {
            let request = format!("To {}", review.address());
            (&review.packing.message, review.packing.estimated_tokens(), request)
        }
        Planned::Endpoint(review) => {
            let (endpoint, request) = (&review.sender.endpoint, &review.sender.request);
            let mut fields = endpoint.body(request);
            fields["messages"][0]["content"] = "(on stdout)".into();
            let fields = redact(&endpoint.hide_key(&fields.to_string()));
            let post = format!("POST {}\n{fields}", endpoint.address());
            (&request.message, review.packing.estimated_tokens(), post)
        }
    };
    terminal::print(message)?;
    let tokens = grouped(tokens);
    terminal::notice(&format!(
        "Nothing was sent. The request, of about {tokens} tokens:\n{request}"
    ));
    Ok(())
}

fn ask(planned: Planned, cancel: &Cancel) -> CommandResult<Reviewed> {
    let address = match &planned {
        Planned::Endpoint(review) => review.sender.endpoint.address(),
        Planned::Agent(review) => review.address(),
        Planned::Pi(review) => format!("{}, through your Pi login", review.model()),
    };
    let progress = Progress::spinner("");
    let show = |step: standalone::Progress| match step {
        standalone::Progress::Sending(tokens) => {
            progress.notice(&paint(
                DIM,
                &format!("Sending about {} tokens to {address}", grouped(tokens)),
            ));
            progress.show("Waiting for the model");
        }
        standalone::Progress::Received(draft) => match draft.answer().len() {
            0 if draft.is_thinking || !draft.text.is_empty() => {
                progress.show("The model is thinking")
            }
            0 => {}
            bytes => {
                progress.show(&format!("The model is writing: {} bytes", grouped(bytes as u64)))
            }
        },
        standalone::Progress::Notice(text) => {
            progress.notice(&paint(YELLOW, &text));
            progress.show("Waiting for the model");
        }
    };
    Ok(match planned {
        Planned::Endpoint(review) => review.run(cancel, &show)?,
        Planned::Agent(review) => review.run(cancel, &show)?,
        Planned::Pi(review) => review.run(cancel, &show)?,
    })
}

/// Without a word from the model there is no result to print. The saved report still has the
/// evidence.
fn print(finished: &Finished) -> CommandResult {
    if finished.record.report.is_empty() {
        return Ok(());
    }
    let style =
        |line: &str| if line.starts_with("##") { paint(BOLD, line) } else { line.to_owned() };
    terminal::print(&finished.body.split('\n').map(style).collect::<Vec<_>>().join("\n"))
}
