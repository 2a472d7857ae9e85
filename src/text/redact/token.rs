//! Secrets that are known by their own shape.

use super::{
    cursor::{is_word, skip, skip_back, starts_word},
    rules::{Secret, Site},
    value::looks_random,
};

/// What may follow a token's prefix.
#[derive(Clone, Copy)]
pub(super) enum Alphabet {
    Alphanumeric,
    /// Letters and digits, of exactly the least length.
    Exact,
    /// Capitals and digits, of exactly the least length.
    Capitals,
    /// With `-` and `_`.
    Dashed,
    /// With `-`, `_` and `.`.
    Dotted,
    /// Either base64 alphabet, with padding.
    Base64,
}

impl Alphabet {
    /// The end of the run that starts at `from`, less any full stop that ends a sentence.
    fn run_end(self, text: &[u8], from: usize) -> usize {
        let end = skip(text, from, |b| match self {
            Self::Alphanumeric | Self::Exact => b.is_ascii_alphanumeric(),
            Self::Capitals => b.is_ascii_uppercase() || b.is_ascii_digit(),
            Self::Dashed => is_word(b) || b == b'-',
            Self::Dotted => is_word(b) || matches!(b, b'-' | b'.'),
            Self::Base64 => is_word(b) || matches!(b, b'-' | b'+' | b'/' | b'='),
        });
        skip_back(text, end, |b| b == b'.').max(from)
    }
}

pub(crate) struct Shape {
    pub kind: &'static str,
    pub alphabet: Alphabet,
    pub min: usize,
    pub whole_word: bool,
}

impl Shape {
    pub(crate) fn find(&self, site: &mut Site) -> Option<Secret> {
        let Site { text, ref anchor, .. } = *site;
        if self.whole_word
            && (!starts_word(text, anchor.start) || is_inside_blob(text, anchor.start))
        {
            return None;
        }
        let end = self.alphabet.run_end(text, anchor.end);
        let body = &text[anchor.end..end];
        let fits = match self.alphabet {
            Alphabet::Exact => body.len() == self.min && looks_random(body),
            Alphabet::Capitals => body.len() == self.min,
            _ => body.len() >= self.min && !is_phrase(body),
        };
        // The run may end in the prefix of another token, which goes on with a character that this
        // run lacks.
        *site.resume = end.saturating_sub(16);
        fits.then_some(Secret { span: anchor.start..end, kind: self.kind })
    }
}

/// In a long stretch of base64, such as an image, a short prefix follows `+` or `/` by chance.
fn is_inside_blob(text: &[u8], at: usize) -> bool {
    at.checked_sub(64).is_some_and(|from| {
        let before = &text[from..at];
        before.iter().all(|&b| b.is_ascii_alphanumeric() || matches!(b, b'+' | b'/'))
            && looks_random(before)
    })
}

/// True for joined words, as in `sk-learn-pipeline-example`.
fn is_phrase(body: &[u8]) -> bool {
    body.split(|b| !b.is_ascii_alphanumeric()).all(|part| part.len() < 16) && !looks_random(body)
}

/// A JSON Web Token: a JSON header and further parts, in base64 and joined by dots.
pub(super) fn jwt(site: &mut Site) -> Option<Secret> {
    let (text, start) = (site.text, site.anchor.start);
    if !text[start..].starts_with(b"eyJ") {
        return None;
    }
    let end = Alphabet::Dotted.run_end(text, start);
    *site.resume = end;
    let token = &text[start..end];
    let parts = token.split(|&b| b == b'.').filter(|part| part.len() >= 12).count();
    (parts >= 2 && looks_random(token)).then_some(Secret { span: start..end, kind: "jwt" })
}

/// A Telegram bot token: the bot's number, a colon and 35 characters.
pub(super) fn telegram(site: &mut Site) -> Option<Secret> {
    let (text, colon) = (site.text, site.anchor.start);
    let start = skip_back(text, colon, |b| b.is_ascii_digit());
    let end = Alphabet::Dashed.run_end(text, colon + 1);
    (colon - start >= 6 && end - colon > 32 && text[colon..].starts_with(b":AA"))
        .then_some(Secret { span: start..end, kind: "telegram-token" })
}

/// The path of a webhook, which is all that it takes to post there.
pub(super) fn webhook(site: &mut Site) -> Option<Secret> {
    let span = site.anchor.end..skip(site.text, site.anchor.end, |b| {
        is_word(b) || matches!(b, b'-' | b'/' | b'@')
    });
    let path = &site.text[span.clone()];
    (path.len() >= 24 && !is_phrase(path)).then_some(Secret { span, kind: "webhook" })
}
