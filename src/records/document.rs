//! The form of a checkpoint's or a report's file: `key: <JSON>` lines between two rules, then the
//! body.

use serde::Serialize;
use serde_json::{Map, Value};

use crate::records::checkpoint::CheckpointRecord;
use crate::records::review::ReviewRecord;
use crate::records::stated_rules::StatedRulesRecord;
use crate::text::redact::Redacted;

const OPENING: &str = "---\n";
const CLOSING: &str = "\n---\n\n";

type Fields = Map<String, Value>;

/// The text of a file. Its body can only be redacted text.
pub(crate) struct Document(String);

impl Document {
    pub(crate) fn checkpoint(record: &CheckpointRecord, body: &Redacted) -> Self {
        let mut fields = fields(record);
        // The file is written before the compaction ends, so only the session's entry knows the
        // final status.
        let status = fields.shift_remove("status");
        fields.extend(status.map(|status| ("binding_status_at_write".to_owned(), status)));
        Self::new(&fields, body)
    }

    pub(crate) fn report(record: &ReviewRecord, body: &Redacted) -> Self {
        let mut fields = fields(record);
        fields.shift_remove("report");
        fields.shift_insert(0, "schema".to_owned(), record.schema_version.into());
        Self::new(&fields, body)
    }

    /// Says when the user adopted `lesson`, and in which words.
    pub(crate) fn adoption(lesson: &Redacted, edited: &Redacted, adopted_at: &str) -> Self {
        let fields = [("lesson", &**lesson), ("adopted_at", adopted_at)];
        Self::new(
            &fields.into_iter().map(|(key, value)| (key.into(), value.into())).collect(),
            edited,
        )
    }

    pub(crate) fn stated_rules(record: &StatedRulesRecord) -> Self {
        let body = "`pi-debrief lessons` lists these rules. To be rid of them, delete this file.\n";
        Self::new(&fields(record), &Redacted::of(body))
    }

    pub(crate) fn as_str(&self) -> &str {
        &self.0
    }

    fn new(fields: &Fields, body: &Redacted) -> Self {
        let lines: Vec<String> =
            fields.iter().map(|(key, value)| format!("{key}: {value}")).collect();
        Self([OPENING, &lines.join("\n"), CLOSING, body].concat())
    }
}

/// A record as it is stored, in a session or in front matter: without its absent fields.
pub(crate) fn fields(record: &impl Serialize) -> Fields {
    let Ok(Value::Object(mut fields)) = serde_json::to_value(record) else { return Fields::new() };
    fields.retain(|_, value| !value.is_null());
    fields
}

/// The front matter and the body, or `None` for a file of another form. A line that is not `key:
/// <JSON>` is ignored.
pub(crate) fn parse(text: &str) -> Option<(Fields, &str)> {
    let mut lines = text.split_inclusive('\n');
    let mut length = lines.next().filter(|line| line.trim_end() == OPENING.trim())?.len();
    let mut fields = Fields::new();
    loop {
        let line = lines.next()?;
        length += line.len();
        if line.trim_end() == CLOSING.trim() {
            let blank = lines.next().filter(|line| line.trim().is_empty()).map_or(0, str::len);
            return Some((fields, &text[length + blank..]));
        }
        fields
            .extend(line.split_once(':').and_then(|(key, value)| {
                Some((key.to_owned(), serde_json::from_str(value).ok()?))
            }));
    }
}

/// How a code or a status is spelled in a record.
pub(crate) fn spelling(value: impl Serialize) -> String {
    serde_json::to_value(value)
        .ok()
        .and_then(|value| value.as_str().map(str::to_owned))
        .unwrap_or_default()
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::text::redact::redact;

    #[test]
    fn neither_a_value_nor_the_body_can_end_the_front_matter() {
        let fields = Fields::from_iter([("error".to_owned(), Value::from("a\n---\n\nb: 1"))]);
        let body = redact("\n---\n\nstatus: \"completed\"\n");
        assert_eq!(parse(Document::new(&fields, &body).as_str()), Some((fields, &*body)));
    }

    #[test]
    fn reads_crlf_and_refuses_other_files() {
        let (fields, body) = parse("---\r\na: 1\r\n---\r\n\r\ntext").unwrap();
        assert_eq!((&fields["a"], body), (&Value::from(1), "text"));
        assert_eq!([parse("# Notes\n"), parse("---\na: 1\n"), parse("")], [None, None, None]);
    }
}
