//! Tells from the words of a name whether it holds a secret.

use super::cursor::listed;

/// What a name says of its value.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Meaning {
    /// Chosen by a person, so it can look like anything.
    Password,
    /// Surely a secret: `apiKey`, `client_secret`, `access_token`.
    Secret,
    /// A secret, unless this is a parser or a language model: `token`, `fooToken`.
    Token,
    /// A secret only if the value looks like one: `STRIPE_KEY`, `auth`.
    Perhaps,
    Authorization,
    Cookie,
}

/// Words that may follow the one that matters, as in `SECRET_KEY_BASE`.
const SUFFIXES: &str = "value base hex raw plain prod production dev staging test live old new";
/// First words of a switch or a function.
const VERBS: &str =
    "is has no use show hide need needs require requires allow enable with should ask get on";
const SECRET_KEYS: &str = "api secret private priv access account signing encryption master \
     license licence auth subscription admin role hmac jwt";
const PLAIN_KEYS: &str =
    "public pub publishable cache primary foreign sort partition storage idempotency object";
const SECRET_TOKENS: &str = "api access auth refresh bearer bot session security secret private \
     oauth personal github gh gitlab npm slack hf";
const PLAIN_TOKENS: &str = "max min num per next prev previous last first current page \
     continuation cancel cancellation eos bos pad unk sep cls mask start end stop open close \
     unexpected expected invalid";
const LOGINS: &str =
    "db database mysql pg postgres redis mongo smtp mail email ftp ssh admin root user proxy auth";
const GLUED_SECRETS: [&str; 9] = [
    "secret", "apikey", "secretkey", "accesskey", "privatekey", "authtoken", "apitoken",
    "accesstoken", "refreshtoken",
];

/// True for a JSON key or variable name that names a secret (`apiKey`, `DB_PASSWORD`; not
/// `max_tokens`, `author`).
pub(super) fn names_secret(name: &[u8]) -> bool {
    meaning(name).is_some_and(|meaning| meaning != Meaning::Perhaps)
}

/// True for `LIKE_THIS`.
pub(super) fn is_upper_case(name: &[u8]) -> bool {
    !name.iter().any(u8::is_ascii_lowercase)
}

pub(crate) fn meaning(name: &[u8]) -> Option<Meaning> {
    let mut words = words_backwards(name).skip_while(|word| listed(SUFFIXES, word));
    let last = words.next()?;
    let before = words.next();
    let is = |word: &str| last.eq_ignore_ascii_case(word.as_bytes());
    let ends = |end: &str| {
        last.len() >= end.len()
            && last[last.len() - end.len()..].eq_ignore_ascii_case(end.as_bytes())
    };
    let after = |list| before.is_some_and(|word| listed(list, word));
    let meaning = if is("token") {
        if after(PLAIN_TOKENS) {
            return None;
        }
        if after(SECRET_TOKENS) { Meaning::Secret } else { Meaning::Token }
    } else if is("key") {
        if after(SECRET_KEYS) {
            Meaning::Secret
        } else if before.is_some() && is_upper_case(name) && !after(PLAIN_KEYS) {
            Meaning::Perhaps
        } else {
            return None;
        }
    } else if ["password", "passwd", "passphrase", "sshpass"].into_iter().any(ends) {
        Meaning::Password
    } else if is("pass") || is("pwd") {
        // `Pwd` is the password of an ODBC connection string; `PWD` is the shell's directory.
        if after(LOGINS) || name == b"Pwd" { Meaning::Password } else { Meaning::Perhaps }
    } else if GLUED_SECRETS.into_iter().any(ends) {
        Meaning::Secret
    } else if is("credential") || is("credentials") {
        Meaning::Token
    } else if is("auth") {
        Meaning::Perhaps
    } else if is("authorization") || is("authorisation") {
        Meaning::Authorization
    } else if is("cookie") {
        Meaning::Cookie
    } else {
        return None;
    };
    let first = words.last().or(before);
    (!first.is_some_and(|word| listed(VERBS, word))).then_some(meaning)
}

/// The runs of letters, last first, also split where camel case starts a word: `myAPIKey2` gives
/// `Key`, `API`, `my`.
fn words_backwards(mut name: &[u8]) -> impl Iterator<Item = &[u8]> {
    std::iter::from_fn(move || {
        let end = name.iter().rposition(u8::is_ascii_alphabetic)? + 1;
        let lower = name[..end].iter().rev().take_while(|b| b.is_ascii_lowercase()).count();
        let most = if lower == 0 { usize::MAX } else { 1 };
        let upper = name[..end - lower]
            .iter()
            .rev()
            .take(most)
            .take_while(|b| b.is_ascii_uppercase())
            .count();
        let word;
        (name, word) = name[..end].split_at(end - lower - upper);
        Some(word)
    })
}
