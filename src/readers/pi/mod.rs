//! Reads Pi's sessions, formats 1 to 3.

mod branch;
mod content;
mod entry;
mod index;
mod link;
mod status;
#[cfg(test)]
mod tests;

pub(crate) use content::live_call;
use entry::Entry;
use index::{Node, Parent};
use serde_json::Value;

use super::jsonl::skim::{parse, skim};
use super::jsonl::{self, Entries, Parsed};
use crate::error::{Error, Result};
use crate::session::{
    CallText, Content, Damage, DamageKind, Ended, Header, Index, Input, Line, Reader, RecordKind,
    Ref, Span,
};

pub(crate) struct Pi;

impl Reader for Pi {
    fn recognises(&self, line: &[u8]) -> bool {
        let nowhere = Span { offset: 0, length: 0 };
        let is_ours = |entry: &Entry| match index::node(entry, line, nowhere, None) {
            Parsed::Entry(node) => node.event.is_message(),
            Parsed::Skipped | Parsed::Corrupt => index::header(entry).is_some(),
        };
        parse::<Entry, _>(line, is_ours).unwrap_or(false)
    }

    fn header(&self, input: &Input) -> Result<Option<Header>> {
        jsonl::find_near_start(input, |line| parse::<Entry, _>(line, index::header)?)
    }

    fn index(&self, input: &Input, leaf: Option<&str>) -> Result<Index> {
        let header = self.header(input)?;
        let cwd = header.as_ref().and_then(|header| header.cwd.as_deref());
        let Entries { entries: mut nodes, mut damage, .. } =
            jsonl::scan(input, |line, span, scratch| {
                skim::<Entry, _>(line, scratch, |entry| index::node(entry, line, span, cwd))
            })?;
        let header = header.unwrap_or_else(|| guess_header(&nodes, &mut damage));

        let mut index = Index { header, ..Index::default() };
        for node in &mut nodes {
            if index.header.format_version < 2 {
                node.id = None;
                node.parent = Parent::Unstated;
            }
            if node.id.is_none() || node.event.reference.is_empty() {
                node.event.reference = Ref::of_line(node.event.line);
            }
            index.file_cost += node.event.usage.as_ref().map_or(0.0, |usage| usage.cost);
            if node.event.is_record(RecordKind::Checkpoint) {
                index.checkpoint_records.push(node.event.span);
            }
        }
        let Some(branch) = branch::follow(nodes, leaf, &mut damage) else {
            let leaf = leaf.unwrap_or_default().to_owned();
            return Err(Error::LeafNotFound { name: input.name.to_owned(), leaf });
        };
        index.damage = damage;
        link::link(branch, &mut index);
        Ok(index)
    }

    fn content(&self, line: Line) -> Option<Content> {
        parse::<Entry, _>(line.bytes, content::content)
    }

    fn calls(&self, line: Line) -> Option<Vec<CallText>> {
        parse::<Entry, _>(line.bytes, content::calls)
    }

    fn printed<'a>(&self, output: &'a str, ended: Ended) -> &'a str {
        status::printed(output, ended)
    }

    fn record(&self, line: Line) -> Option<Value> {
        parse::<Entry, _>(line.bytes, content::data)
    }
}

fn guess_header(nodes: &[Node], damage: &mut Vec<Damage>) -> Header {
    damage.push(Damage { kind: DamageKind::MissingHeader, line: 1 });
    let has_ids = nodes.iter().any(|node| node.id.is_some());
    Header { format_version: if has_ids { 3 } else { 1 }, ..Header::default() }
}
