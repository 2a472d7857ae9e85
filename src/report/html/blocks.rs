//! The blocks of text in a row of the transcript. Each is redacted before anything cuts it.

use crate::session::EditText;
use crate::text::budget::{Budget, Want, share};
use crate::text::redact::{Redacted, redact};

/// A message of more than twice this many lines is folded after them.
const OPEN_LINES: usize = 10;

pub(crate) struct Block {
    pub class: &'static str,
    pub text: Redacted,
}

/// `None` for a text that is blank.
pub(crate) fn block(class: &'static str, text: &str, room: usize) -> Option<Block> {
    let text = redact(text).part(|text| text.trim_end().trim_start_matches('\n'));
    let text = text.excerpt(Budget::characters(room as u64));
    (!text.is_empty()).then_some(Block { class, text })
}

/// The open and the folded part of a message. Its Markdown stays as it was typed, with fenced code
/// set apart.
pub(crate) fn message(text: &str, room: usize) -> (Vec<Block>, Vec<Block>) {
    let Some(Block { text, .. }) = block("said", text, room) else { return Default::default() };
    let is_long = text.lines().count() > 2 * OPEN_LINES;
    let mut open = Vec::new();
    let mut rest = Vec::new();
    let mut is_fenced = false;
    for (number, line) in text.redacted_lines().enumerate() {
        let is_fence = line.trim_start().starts_with("```") && line.matches("```").count() == 1;
        is_fenced ^= is_fence;
        let class = if is_fenced || is_fence { "code" } else { "said" };
        let blocks = if is_long && number >= OPEN_LINES { &mut rest } else { &mut open };
        add_line(blocks, class, line);
    }
    (trimmed(open), trimmed(rest))
}

/// The old and new texts of a call's edits, which share `room`.
pub(crate) fn edits(edits: &[EditText], room: usize) -> Vec<Block> {
    let mut blocks = Vec::new();
    for EditText { change, .. } in edits {
        blocks.extend(change.old_text().map(|old| Block { class: "old", text: redact(old) }));
        blocks.extend(change.new_text().map(|new| Block { class: "new", text: redact(new) }));
    }
    let budget = Budget::characters(room as u64);
    let want = |block: &Block| Want { least: 0, most: budget.cost(&block.text) };
    let wants: Vec<Want> = blocks.iter().map(want).collect();
    for (block, units) in blocks.iter_mut().zip(share(&wants, budget.units)) {
        block.text = block.text.part(str::trim_end).excerpt(budget.of(units));
    }
    blocks.retain(|block| !block.text.is_empty());
    blocks
}

fn add_line(blocks: &mut Vec<Block>, class: &'static str, line: Redacted) {
    match blocks.last_mut() {
        Some(last) if last.class == class => {
            last.text.push("\n");
            last.text.push(line);
        }
        _ => blocks.push(Block { class, text: line }),
    }
}

fn trimmed(mut blocks: Vec<Block>) -> Vec<Block> {
    for block in &mut blocks {
        block.text = block.text.part(|text| text.trim_matches('\n'));
    }
    blocks.retain(|block| !block.text.is_empty());
    blocks
}
