//! Credentials that are known by their place in a URL, a command or a header.

use std::ops::Range;

use memchr::{memchr, memrchr};

use super::{
    cursor::{Literal, behind, contains, is_quote, is_word, listed, skip, skip_blanks, tail},
    rules::{Secret, Site},
    value::{is_placeholder, looks_random},
};

/// How far before a flag the name of its program is looked for.
const COMMAND_REACH: usize = 400;

fn is_unquoted(b: u8) -> bool {
    b > b' ' && !is_quote(b) && b != b'\\'
}

fn unless_placeholder(text: &[u8], span: Range<usize>, kind: &'static str) -> Option<Secret> {
    (!is_placeholder(&text[span.clone()])).then_some(Secret { span, kind })
}

/// The password in `scheme://user:password@host`, or a token that stands in for the user.
pub(crate) fn url(site: &mut Site) -> Option<Secret> {
    let (text, start) = (site.text, site.anchor.end);
    let in_url = |b| is_unquoted(b) && !matches!(b, b'<' | b'>' | b'[');
    let mut end = skip(text, start, |b| in_url(b) && b != b'/');
    let colon = memchr(b':', &text[start..end]).map(|at| start + at);
    // What follows the colon is no port, so it may be a password with an unescaped slash.
    if colon.is_some_and(|at| tail(text, at + 1).first().is_some_and(u8::is_ascii_alphabetic))
        && !text[start..end].contains(&b'@')
    {
        end = skip(text, end, |b| in_url(b) && b != b':' && b != b'?');
    }
    let host = start + memrchr(b'@', &text[start..end])?;
    match colon {
        Some(colon) if colon < host => unless_placeholder(text, colon + 1..host, "url-password"),
        _ => (host - start >= 32
            && text[start..host].iter().all(|&b| is_word(b))
            && looks_random(&text[start..host]))
        .then_some(Secret { span: start..host, kind: "url-password" }),
    }
}

/// The shell word at `at`, without its quotes.
fn argument(text: &[u8], at: usize) -> Range<usize> {
    match Literal::at(text, at) {
        Some(literal) if literal.closed => literal.content,
        _ => at..skip(text, at, is_unquoted),
    }
}

/// The command that holds the flag at `at`, up to there. It may go on over lines that end in a
/// backslash.
fn command_before(text: &[u8], at: usize) -> &[u8] {
    let before = behind(text, at, COMMAND_REACH);
    let start = memchr::memrchr3_iter(b'\n', b'|', b'&', before).find(|&at| match before[at] {
        b'\n' => !before[..at].ends_with(b"\\"),
        _ => before.get(at + 1) == Some(&b' '),
    });
    &before[start.unwrap_or(0)..]
}

/// The password in `curl -u user:password`. To `docker` and others, `-u a:b` is a user and a group.
pub(super) fn curl_user(site: &mut Site) -> Option<Secret> {
    let Site { text, ref anchor, .. } = *site;
    let login = argument(text, skip(text, anchor.end, |b| b == b' ' || b == b'='));
    let colon = login.start + memchr(b':', &text[login.clone()])?;
    let is_user_agent = tail(text, anchor.end).starts_with(b"-");
    if is_user_agent || !contains(command_before(text, anchor.start), "curl") {
        return None;
    }
    unless_placeholder(text, colon + 1..login.end, "password")
}

/// `-p`, for the few programs to which it is a password and not a port or a path.
pub(super) fn short_password_flag(site: &mut Site) -> Option<Secret> {
    let Site { text, ref anchor, .. } = *site;
    if text[anchor.end - 1] != b'p' {
        return None;
    }
    let start = skip_blanks(text, anchor.end);
    let command = command_before(text, anchor.start);
    let is_password = command.ends_with(b"sshpass")
        || if start == anchor.end {
            // Not `docker run --name mysql -p3306:3306`.
            (contains(command, "mysql") || contains(command, "mariadb"))
                && !contains(command, " run ")
        } else {
            contains(command, "docker login") || contains(command, "podman login")
        };
    is_password.then(|| unless_placeholder(text, argument(text, start), "password"))?
}

/// A token after `Bearer`, wherever it stands.
pub(super) fn bearer(site: &mut Site) -> Option<Secret> {
    let span = site.anchor.end..credential_end(site.text, site.anchor.end);
    looks_random(&site.text[span.clone()]).then_some(Secret { span, kind: "authorization" })
}

fn credential_end(text: &[u8], from: usize) -> usize {
    skip(text, from, |b| {
        is_word(b) || matches!(b, b'-' | b'.' | b'~' | b'+' | b'/' | b'=' | b'%' | b'|' | b':')
    })
}

/// The credentials after the scheme of an Authorization header whose value starts at `at`.
pub(crate) fn authorization(text: &[u8], at: usize) -> Option<Secret> {
    let scheme = &text[at..skip(text, at, |b| is_word(b) || b == b'-')];
    let start = skip_blanks(text, at + scheme.len());
    if start == at + scheme.len()
        || !listed("bearer basic token bot apikey api-key key negotiate ntlm digest oauth", scheme)
    {
        return None;
    }
    let end = credential_end(text, start);
    let value = &text[start..end];
    if listed("digest oauth", scheme) && value.contains(&b'=') {
        return Some(Secret { span: start..header_end(text, start), kind: "authorization" });
    }
    if value.len() < 12 && value.iter().skip(1).all(|&b| b.is_ascii_lowercase() || b == b'.') {
        // Prose: "Authorization: Bearer header".
        return None;
    }
    unless_placeholder(text, start..end, "authorization")
}

/// The whole value of a Cookie or Set-Cookie header that starts at `at`.
pub(super) fn cookie(text: &[u8], at: usize) -> Option<Secret> {
    let equals = skip(text, at, |b| is_word(b) || matches!(b, b'-' | b'.'));
    let [b'=', first, ..] = tail(text, equals) else { return None };
    (equals > at && !b" \n=>${<;".contains(first))
        .then(|| Secret { span: at..header_end(text, at), kind: "cookie" })
}

/// The end of a header's `name=value` list: its line, or the string that holds it.
fn header_end(text: &[u8], mut at: usize) -> usize {
    loop {
        at = skip(text, at, |b| b == b' ' || is_unquoted(b));
        // After base64 padding a quote closes the header; only one that a word follows opens a
        // value.
        match Literal::at(text, at) {
            Some(Literal { content, closed: true })
                if text[at - 1] == b'=' && is_word(text[content.start]) =>
            {
                at = skip(text, content.end, |b| b == b'\\') + 1;
            }
            _ => return at,
        }
    }
}
