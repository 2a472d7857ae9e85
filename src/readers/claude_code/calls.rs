//! What Claude Code's tools do, and what a call of each asks for.

use super::entry::Entry;
use crate::readers::arguments::Arguments;
use crate::session::{Action, CallText, Change, EditText};

pub(super) fn action_of(tool: &str) -> Action {
    match tool {
        "Bash" | "PowerShell" => Action::Shell,
        "Edit" | "MultiEdit" | "Write" | "NotebookEdit" => Action::Edit,
        "Read" | "Grep" | "Glob" | "LS" | "NotebookRead" | "WebFetch" | "WebSearch"
        | "ToolSearch" | "TaskOutput" | "BashOutput" => Action::Read,
        "AskUserQuestion" | "ExitPlanMode" => Action::Question,
        "Agent" | "Task" => Action::Delegate,
        "TodoWrite" | "TaskCreate" | "TaskUpdate" => Action::Plan,
        _ => Action::Other,
    }
}

/// The call in the block at `position`.
pub(super) fn at(entry: &Entry, position: u16) -> Option<CallText> {
    let block = entry.message.content.list.get(usize::from(position))?;
    let tool = block.name.string()?;
    let arguments = &block.input;
    let action = action_of(&tool);
    let path = arguments.string("file_path").or_else(|| arguments.string("notebook_path"));
    let subject = match action {
        Action::Shell => arguments.string("command"),
        Action::Edit => path.clone(),
        _ if arguments.members.len() == 1 => path.clone(),
        _ => None,
    };
    let mut edits = Vec::new();
    if let (Action::Edit, Some(path)) = (action, path) {
        edits.extend(
            changes(arguments).into_iter().map(|change| EditText { path: path.clone(), change }),
        );
    }
    // The tools that every agent has go by one name, so that their failures compare.
    let tool = match &*tool {
        "Bash" | "PowerShell" | "Edit" | "Write" | "Read" | "Grep" => tool.to_lowercase(),
        "MultiEdit" | "NotebookEdit" => "edit".to_owned(),
        _ => tool.into_owned(),
    };
    let folder = entry.cwd.string().map(Into::into);
    Some(CallText {
        tool,
        action,
        subject: subject.unwrap_or_else(|| arguments.list()),
        edits,
        folder,
    })
}

fn changes(arguments: &Arguments) -> Vec<Change<String>> {
    if let Some(edits) = arguments.get("edits") {
        return edits.shape::<Vec<Arguments>>().iter().map(change).collect();
    }
    vec![change(arguments)]
}

fn change(arguments: &Arguments) -> Change<String> {
    match (
        arguments.string("old_string"),
        arguments.string("new_string"),
        arguments.string("content"),
    ) {
        (Some(old), Some(new), _) => Change::Replace { old, new },
        (_, _, Some(content)) => Change::Write(content),
        // A notebook's edit does not say what the cell held.
        _ => match arguments.string("new_source") {
            Some(new) => Change::Replace { old: String::new(), new },
            None => Change::Unstated,
        },
    }
}
