//! The agent's own todo list.

use super::{Action, Ended, Session};
use crate::error::Result;

/// An item that is neither completed nor deleted. Its text is not yet redacted.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Todo {
    pub text: String,
    /// The result that last changed the list.
    pub event: usize,
}

/// What one call says of an item.
#[derive(Default)]
pub(crate) struct TodoItem {
    pub id: Option<String>,
    pub text: Option<String>,
    pub is_open: Option<bool>,
}

pub(crate) enum TodoChange {
    WholeList(Vec<TodoItem>),
    /// Adds the item, or updates the one that has its id.
    Item(TodoItem),
}

impl Session {
    /// The main agent's open items, as the events before `before` left them.
    pub(crate) fn open_todos(&self, before: usize) -> Result<Vec<Todo>> {
        let mut list = Vec::new();
        let mut changed_at = 0;
        let mut texts = self.texts_in_order();
        for (index, event) in self.counted().take_while(|(index, _)| *index < before) {
            let is_plan =
                event.result().is_some_and(|it| it.action == Action::Plan && it.ended == Ended::Ok);
            if is_plan
                && !event.is_of_sub_agent()
                && let Some(change) = texts.todo_change(index)?
            {
                apply(change, &mut list);
                changed_at = index;
            }
        }
        let open = list.into_iter().filter(|item| item.is_open != Some(false));
        Ok(open.filter_map(|item| Some(Todo { text: item.text?, event: changed_at })).collect())
    }
}

fn apply(change: TodoChange, list: &mut Vec<TodoItem>) {
    match change {
        TodoChange::WholeList(items) => *list = items,
        TodoChange::Item(item) => {
            match list.iter_mut().find(|known| known.id.is_some() && known.id == item.id) {
                Some(known) => {
                    known.text = item.text.or(known.text.take());
                    known.is_open = item.is_open.or(known.is_open);
                }
                None => list.push(item),
            }
        }
    }
}
