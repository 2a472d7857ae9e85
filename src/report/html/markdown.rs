//! A report as HTML. A model wrote it, so raw HTML shows as text, no image loads, and only web
//! links stay links.

use askama::Template;
use comrak::nodes::{Node, NodeValue};
use comrak::{Arena, Options};

use super::course::Course;
use super::render;
use crate::error::{Error, Result};
use crate::reflect::citations;
use crate::text::redact::{Redacted, redact};

const EVIDENCE_HEADING: &str = "\n## Evidence\n";

/// Each part is safe HTML.
pub(super) struct Rendered {
    /// The first paragraph under "Outcome".
    pub outcome: Option<String>,
    pub text: String,
    /// The section that code appended to the model's text.
    pub evidence: Option<String>,
}

#[derive(Template)]
#[template(path = "citation.html", config = "src/report/html/askama.toml")]
struct Citation<'a> {
    reference: &'a str,
    anchor: Option<Redacted>,
}

pub(crate) fn report(body: &Redacted, course: &Course) -> Result<Rendered> {
    let (text, evidence) = body
        .rsplit_once(EVIDENCE_HEADING)
        .map_or((&**body, None), |(text, rest)| (text, Some(rest)));
    let arena = Arena::new();
    let root = parse(&arena, text, course)?;
    let is_outcome = |node: &Node| {
        matches!(node.data().value, NodeValue::Heading(_)) && plain(node) == "Outcome"
    };
    let outcome = root.children().find(is_outcome).and_then(|heading| heading.next_sibling());
    Ok(Rendered {
        outcome: outcome
            .filter(|node| matches!(node.data().value, NodeValue::Paragraph))
            .map(html)
            .transpose()?,
        text: html(root)?,
        evidence: evidence.map(|section| html(parse(&arena, section, course)?)).transpose()?,
    })
}

fn options() -> Options<'static> {
    let mut options = Options::default();
    options.extension.table = true;
    options.extension.strikethrough = true;
    options.render.escape = true;
    options
}

fn html(node: Node) -> Result<String> {
    let mut html = String::new();
    comrak::format_html(node, &options(), &mut html)
        .map_err(|error| Error::Internal(error.to_string()))?;
    Ok(html)
}

fn parse<'a>(arena: &'a Arena<'a>, markdown: &str, course: &Course) -> Result<Node<'a>> {
    let root = comrak::parse_document(arena, markdown, &options());
    for node in root.descendants().collect::<Vec<_>>() {
        if let Some(text) = as_text(node) {
            for child in node.children().collect::<Vec<_>>() {
                child.detach();
            }
            node.data_mut().value = NodeValue::Text(text.into());
        } else if let NodeValue::Heading(heading) = &mut node.data_mut().value {
            heading.level = (heading.level + 1).clamp(3, 6);
        }
    }
    for node in root.descendants().collect::<Vec<_>>() {
        // Markdown's own escapes, as in `ghp\_…`, hid a secret's shape until now.
        let Some(text) = node.data().value.text().map(redact) else { continue };
        let is_in_link =
            node.parent().is_some_and(|parent| matches!(parent.data().value, NodeValue::Link(_)));
        let add = |value: NodeValue| node.insert_before(arena.alloc(value.into()));
        let mut copied = 0;
        let citable = if is_in_link { "" } else { &text };
        for (span, reference) in citations::mentions(citable) {
            add(NodeValue::Text(text[copied..span.start].to_owned().into()));
            add(NodeValue::Raw(render(&Citation {
                reference,
                anchor: course.anchor_of(reference),
            })?));
            copied = span.end;
        }
        node.data_mut().value = NodeValue::Text(text[copied..].to_owned().into());
    }
    Ok(root)
}

/// The text that takes the place of a node which must not stay what it is.
fn as_text(node: Node) -> Option<String> {
    let is_web = |url: &str| url.starts_with("https://") || url.starts_with("http://");
    match &node.data().value {
        NodeValue::Image(image) => Some(format!("[image: {}] ({})", plain(node), image.url)),
        NodeValue::Link(link) if !is_web(&link.url) => {
            Some(format!("[{}] ({})", plain(node), link.url))
        }
        // Models often set a citation as code.
        NodeValue::Code(code) => {
            let is_citation = citations::mentions(&code.literal)
                .any(|(span, _)| span.len() == code.literal.len());
            is_citation.then(|| code.literal.clone())
        }
        _ => None,
    }
}

fn plain(node: Node) -> String {
    let words = |node: Node| match &node.data().value {
        NodeValue::Code(code) => Some(code.literal.clone()),
        value => value.text().map(str::to_owned),
    };
    node.descendants().filter_map(words).collect()
}
