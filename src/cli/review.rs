//! `pi-debrief review`.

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
use crate::engine::page;
use crate::engine::review::Finished;
use crate::engine::standalone::{
    self, DEFAULT_CONTEXT_WINDOW, DEFAULT_TIMEOUT_MS, Reviewed, Standalone, StandaloneOptions,
};
use crate::records::review::{ReviewStatus, Trigger};
use crate::text::redact::redact;
use crate::text::words::grouped;

#[derive(clap::Args)]
#[command(after_help = "The key comes from OPENAI_API_KEY or ANTHROPIC_API_KEY. \
                  A local server needs none.")]
pub(crate) struct Arguments {
    #[command(flatten)]
    session: SessionArgument,
    /// The model, as the server names it
    #[arg(long, value_name = "ID", value_parser = NonEmptyStringValueParser::new())]
    model: String,
    /// The API that the server speaks. Ollama, llama.cpp, vLLM and OpenRouter speak openai
    #[arg(
        long,
        default_value = Api::default().name(),
        value_parser = PossibleValuesParser::new(Api::NAMES)
    )]
    api: String,
    /// Ends in /v1 for openai only [default: OPENAI_BASE_URL or ANTHROPIC_BASE_URL, else the
    /// vendor's]
    #[arg(long, value_name = "URL")]
    base_url: Option<String>,
    /// The model's window in tokens. The session is packed to fit it
    #[arg(
        long,
        value_name = "N",
        default_value_t = DEFAULT_CONTEXT_WINDOW,
        value_parser = value_parser!(u32).range(1..)
    )]
    context_window: u32,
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

pub(crate) fn run(arguments: Arguments, cancel: &Cancel) -> CommandResult {
    let page = arguments.page.prepare()?;
    let options = StandaloneOptions {
        model: arguments.model.clone(),
        api: Some(arguments.api),
        base_url: arguments.base_url,
        api_key: None,
        context_window: Some(arguments.context_window),
        max_output_tokens: arguments.max_output_tokens,
        timeout_ms: Some(arguments.timeout_ms),
        out_dir: arguments.out,
    };
    let variables = std::env::vars_os()
        .filter_map(|(name, value)| name.into_string().ok().zip(value.into_string().ok()));
    let session = arguments.session.open(None, cancel)?;
    let file = session.name.clone();
    let planned = Standalone::plan(
        session,
        options,
        &Environment(variables.collect()),
        Trigger::Cli,
        cancel,
    )?;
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

/// The message alone goes to stdout, so that it can be read, searched or piped to another tool.
fn dry_run(planned: &Standalone) -> CommandResult {
    let mut fields = planned.endpoint.body(&planned.request);
    fields["messages"][0]["content"] = "(on stdout)".into();
    terminal::print(&planned.request.message)?;
    let (address, tokens) = (planned.endpoint.address(), grouped(planned.estimated_tokens()));
    let fields = redact(&planned.endpoint.hide_key(&fields.to_string()));
    terminal::notice(&format!(
        "Nothing was sent. The request, of about {tokens} tokens:\nPOST {address}\n{fields}"
    ));
    Ok(())
}

fn ask(planned: Standalone, cancel: &Cancel) -> CommandResult<Reviewed> {
    let (address, progress) = (planned.endpoint.address(), Progress::spinner(""));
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
    Ok(planned.run(cancel, &show)?)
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
