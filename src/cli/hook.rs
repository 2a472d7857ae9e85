//! `pi-debrief hook`. Exit code 2 would block the agent, so `cli::run` makes every ending a 0.

use std::io::{self, IsTerminal, Read};

use encoding_rs_io::DecodeReaderBytesBuilder;

use super::error::{CommandError, CommandResult};
use super::terminal;
use crate::cancel::Cancel;
use crate::engine::hook::{self, HookInput};

const MOST_INPUT_BYTES: u64 = 16 << 20;

#[derive(clap::Args)]
pub(crate) struct Arguments {
    /// Send the agent back once after a contradicted claim or a weakened test
    #[arg(long)]
    guard: bool,
}

pub(crate) fn run(arguments: &Arguments, cancel: &Cancel) -> CommandResult {
    if io::stdin().is_terminal() {
        return Err(CommandError::Usage(
            "An agent runs this command as its Stop hook, with JSON on stdin.".to_owned(),
        ));
    }
    let text =
        DecodeReaderBytesBuilder::new().strip_bom(true).build(io::stdin().take(MOST_INPUT_BYTES));
    let input: HookInput = serde_json::from_reader(io::BufReader::new(text)).map_err(|error| {
        CommandError::Failed(format!("Stdin is not a Stop hook's JSON: {error}."))
    })?;
    match hook::answer(input, arguments.guard, cancel)? {
        Some(answer) => terminal::print_json(&answer),
        None => Ok(()),
    }
}
