//! A response decodes the same, however the network cuts it.
#![no_main]

use pi_debrief::endpoint::api::Api;
use pi_debrief::endpoint::reply::{Decoder, Stop};

fn decode(api: Api, bytes: &[u8], chunk: usize) -> Option<(String, Stop)> {
    let mut decoder = Decoder::new(api);
    bytes.chunks(chunk).try_for_each(|chunk| decoder.feed(chunk)).and_then(|()| decoder.finish()).ok()?;
    Some((decoder.draft.answer().to_owned(), decoder.draft.stop.unwrap()))
}

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    for api in [Api::OpenAi, Api::Anthropic] {
        assert_eq!(decode(api, bytes, 1 + bytes.len() % 7), decode(api, bytes, usize::MAX));
    }
});
