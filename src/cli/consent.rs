//! Asks before a command changes files or runs anything.

use std::io::{self, IsTerminal};
use std::sync::mpsc::{self, RecvTimeoutError};
use std::time::Duration;

use super::error::{CommandError, CommandResult};
use super::terminal;
use crate::cancel::Cancel;

pub(super) fn agrees(cancel: &Cancel) -> CommandResult<bool> {
    if !io::stdin().is_terminal() || !io::stdout().is_terminal() {
        let why = "No file was changed. With no terminal to ask in, this needs --yes.";
        return Err(CommandError::Usage(why.to_owned()));
    }
    terminal::print("Go ahead? [y/N]")?;
    says_yes(cancel)
}

/// Reads the answer to a question that has been printed.
pub(super) fn says_yes(cancel: &Cancel) -> CommandResult<bool> {
    // Ctrl-C does not end a read, so another thread reads.
    let (sender, answers) = mpsc::channel();
    std::thread::spawn(move || sender.send(io::stdin().lines().next()));
    loop {
        cancel.check()?;
        match answers.recv_timeout(Duration::from_millis(50)) {
            Err(RecvTimeoutError::Timeout) => {}
            Ok(Some(Ok(line))) => return Ok(matches!(&*line.trim().to_lowercase(), "y" | "yes")),
            _ => return Ok(false),
        }
    }
}
