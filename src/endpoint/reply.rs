//! Builds a model's reply from the bytes of a response, in bounded memory. A pure function, like
//! `events`.

use serde_json::Value;

use super::api::Api;
use super::events::{Event, MAX_EVENT_BYTES, Parser};
use super::fault::Fault;

/// Far above any output limit, and a report of this size can still be read back.
const MAX_TEXT_BYTES: usize = 1 << 20;

#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) enum FinishReason {
    Finished,
    Length,
    CalledTool,
    /// A refusal or a filter, in the server's word.
    Other(String),
}

/// What has arrived so far.
#[derive(Debug, Default)]
pub(crate) struct Draft {
    pub text: String,
    pub stop: Option<FinishReason>,
    /// By the server's count.
    pub input_tokens: Option<u64>,
    pub is_thinking: bool,
    /// Nothing more is to be read.
    pub is_closed: bool,
}

impl Draft {
    /// `content` is a string, or a list of blocks.
    pub(super) fn write(&mut self, content: &Value) {
        let blocks = content.as_array().into_iter().flatten();
        self.text.extend(
            content.as_str().into_iter().chain(blocks.filter_map(|block| block["text"].as_str())),
        );
        if self.text.len() > MAX_TEXT_BYTES {
            self.text.truncate(
                (0..=MAX_TEXT_BYTES).rfind(|&end| self.text.is_char_boundary(end)).unwrap_or(0),
            );
            self.stop = Some(FinishReason::Length);
            self.is_closed = true;
        }
    }

    /// Without the thinking that some local servers put in front of it.
    pub(crate) fn answer(&self) -> &str {
        let thinking = self.text.trim_start().strip_prefix("<think>");
        thinking.map_or(&self.text, |thinking| {
            thinking.split_once("</think>").map_or("", |(_, answer)| answer)
        })
    }
}

pub(crate) struct Decoder {
    api: Api,
    parser: Parser,
    /// The body, until an event shows that it is a stream: some gateways answer with plain JSON,
    /// whatever was asked.
    unstreamed: Option<Vec<u8>>,
    pub draft: Draft,
}

impl Decoder {
    pub(crate) fn new(api: Api) -> Self {
        Self {
            api,
            parser: Parser::default(),
            unstreamed: Some(Vec::new()),
            draft: Draft::default(),
        }
    }

    pub(crate) fn feed(&mut self, bytes: &[u8]) -> Result<(), Fault> {
        let mut events = Vec::new();
        let parsed = self.parser.feed(bytes, |event| events.push(event));
        events.into_iter().try_for_each(|event| self.take(&event))?;
        if let Some(body) = &mut self.unstreamed {
            body.extend(bytes.iter().take(MAX_EVENT_BYTES - body.len()));
        }
        if self.draft.is_closed {
            Ok(())
        } else {
            parsed.map_err(|_| Fault::not_the_api("a line of over 4 MiB"))
        }
    }

    /// Call this when the body has ended. `Ok` means that the draft has its `stop`.
    pub(crate) fn finish(&mut self) -> Result<(), Fault> {
        let is_whole = |event: &Event| {
            event.data == "[DONE]" || serde_json::from_str::<Value>(&event.data).is_ok()
        };
        if let Some(event) = self.parser.finish().filter(is_whole) {
            self.take(&event)?;
        }
        let body = String::from_utf8_lossy(self.unstreamed.as_deref().unwrap_or_default())
            .trim()
            .to_owned();
        let is_stream =
            body.is_empty() || [":", "data:", "event:"].iter().any(|start| body.starts_with(start));
        if !is_stream {
            self.take(&Event { name: String::new(), data: body })?;
            self.draft.is_closed = true;
        }
        if self.draft.is_closed
            && let Some(body) = &self.unstreamed
        {
            return Err(Fault::not_the_api(&String::from_utf8_lossy(body)));
        }
        if self.draft.is_closed {
            self.draft.stop.get_or_insert(FinishReason::Finished);
        }
        if self.draft.stop.is_some() {
            Ok(())
        } else {
            Err(Fault::broke_off("the server closed the connection"))
        }
    }

    fn take(&mut self, event: &Event) -> Result<(), Fault> {
        let data = event.data.trim();
        if self.draft.is_closed || data.is_empty() {
            return Ok(());
        }
        if data == "[DONE]" {
            self.draft.is_closed = true;
            return Ok(());
        }
        let parsed = serde_json::from_str::<Value>(data).ok();
        if event.name == "error" || parsed.as_ref().is_some_and(|value| !value["error"].is_null()) {
            return Err(Fault::in_stream(data));
        }
        // Either API may add kinds of event, so an unknown one is a fault only where it comes
        // first.
        match parsed.map(|value| self.api.take(&value, &mut self.draft)) {
            Some(true) => self.unstreamed = None,
            Some(false) if self.unstreamed.is_none() => {}
            _ if event.name == "ping" => {}
            _ => return Err(Fault::not_the_api(data)),
        }
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;
    use crate::endpoint::fault::FaultKind;

    fn decode(api: Api, body: &str) -> Result<(String, FinishReason), FaultKind> {
        let mut decoder = Decoder::new(api);
        let decoded = body
            .as_bytes()
            .chunks(7)
            .try_for_each(|chunk| decoder.feed(chunk))
            .and_then(|()| decoder.finish());
        decoded
            .map(|()| (decoder.draft.answer().to_owned(), decoder.draft.stop.unwrap()))
            .map_err(|fault| fault.kind)
    }

    fn chunk(delta: Value, reason: Option<&str>) -> String {
        format!("data: {}\n\n", json!({ "choices": [{ "delta": delta, "finish_reason": reason }] }))
    }

    #[test]
    fn a_reply_is_whole_with_a_stop_reason_or_the_end_mark_and_not_without() {
        let text = chunk(json!({ "content": "hi" }), None);
        for end in
            [&*chunk(json!({}), Some("stop")), "data: [DONE]", "data: [DONE]\n\ndata: rubbish\n\n"]
        {
            assert_eq!(
                decode(Api::OpenAi, &(text.clone() + end)),
                Ok(("hi".into(), FinishReason::Finished))
            );
        }
        for cut in ["", ": waiting\n\n", &text, &text[..20], &(text.clone() + &text[..20])] {
            assert_eq!(decode(Api::OpenAi, cut), Err(FaultKind::BrokeOff), "{cut}");
        }
    }

    #[test]
    fn reads_a_reply_that_was_not_streamed() {
        let openai =
            json!({ "choices": [{ "message": { "content": "hi" }, "finish_reason": "length" }] });
        assert_eq!(
            decode(Api::OpenAi, &format!("{openai:#}")),
            Ok(("hi".into(), FinishReason::Length))
        );
        let anthropic =
            json!({ "type": "message", "content": [{ "text": "hi" }], "stop_reason": "tool_use" });
        assert_eq!(
            decode(Api::Anthropic, &anthropic.to_string()),
            Ok(("hi".into(), FinishReason::CalledTool))
        );
    }

    #[test]
    fn a_page_other_json_and_the_other_api_are_not_the_api() {
        for body in [
            "<html>Sign in</html>",
            r#"{"ok":true}"#,
            "data: [DONE]\n\n",
            &chunk(json!({}), Some("stop")),
        ] {
            assert_eq!(decode(Api::Anthropic, body), Err(FaultKind::NotTheApi), "{body}");
        }
    }

    #[test]
    fn thinking_is_not_part_of_the_answer_and_a_refusal_is_no_review() {
        let thought = chunk(json!({ "reasoning_content": "hm" }), None)
            + &chunk(json!({ "content": "<think>hm</think>hi" }), Some("stop"));
        assert_eq!(decode(Api::OpenAi, &thought), Ok(("hi".into(), FinishReason::Finished)));
        let refused = chunk(json!({ "refusal": "no" }), None) + &chunk(json!({}), Some("stop"));
        assert_eq!(
            decode(Api::OpenAi, &refused),
            Ok(("no".into(), FinishReason::Other("refusal".into())))
        );
    }
}
