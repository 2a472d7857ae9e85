//! Passwords after a fixed phrase: one of SQL, a call that logs in, or the word for a password
//! in another language.

use super::{
    cursor::{
        Literal, after_word, argument, behind, contains, ends_line, is_word, skip, skip_blanks,
        starts_word, tail,
    },
    login::unless_placeholder,
    rules::{Secret, Site},
    value::looks_chosen,
};

pub(super) const FOREIGN_NAMES: &[&str] = &[
    "密码", "密碼", "口令", "密钥", "秘钥", "令牌", "パスワード", "비밀번호", "пароль", "Пароль",
    "contraseña", "senha", "mot de passe", "kennwort", "wachtwoord",
];
/// What joins such a name to its value.
const JOINS: &[&str] = &[" ", "：", ":", "=", "是", "为", "為", "は", "는", "**"];
const MOST_JOINS: usize = 6;
const MOST_ARGUMENTS: usize = 4;

/// `IDENTIFIED BY 'password'`, also with `WITH plugin` between the two words.
pub(super) fn identified(site: &mut Site) -> Option<Secret> {
    let Site { text, ref anchor, .. } = *site;
    let mut at = skip_blanks(text, anchor.end);
    if let Some(plugin) = after_word(text, at, "with") {
        at = skip_blanks(text, skip(text, plugin, |b| is_word(b) || b == b'\''));
    }
    let at = after_word(text, at, "by")?;
    let is_upper_case = text[anchor.start] == b'I' && text[anchor.start + 1] == b'D';
    let span = match Literal::at(text, at) {
        Some(Literal { content, closed: true }) if is_upper_case || alters_user(text, at) => {
            content
        }
        // Oracle needs no quotes.
        None if is_upper_case && after_word(text, at, "password random values").is_none() => {
            at..skip(text, at, |b| is_word(b) || b"#$".contains(&b))
        }
        _ => return None,
    };
    unless_placeholder(text, span, "password")
}

/// Whether `at` is in a statement of SQL that can set a password.
pub(super) fn alters_user(text: &[u8], at: usize) -> bool {
    let before = behind(text, at, 160).to_ascii_lowercase();
    ["create user", "create role", "alter user", "alter role", "grant ", "set password"]
        .iter()
        .any(|statement| contains(&before, statement))
}

/// `login("ann", "hunter2")`: a string after another, which is the user's name.
pub(super) fn login_call(site: &mut Site) -> Option<Secret> {
    let (text, mut at) = (site.text, site.anchor.end);
    let mut follows_string = false;
    for _ in 0..MOST_ARGUMENTS {
        let literal = Literal::at(text, at).filter(|literal| literal.closed);
        let end = match &literal {
            Some(Literal { content, .. })
                if follows_string && looks_chosen(&text[content.clone()]) =>
            {
                return unless_placeholder(text, content.clone(), "password");
            }
            Some(literal) => literal.end(text),
            None => skip(text, at, is_word),
        };
        if text.get(end) != Some(&b',') {
            break;
        }
        follows_string = literal.is_some();
        at = skip_blanks(text, end + 1);
    }
    None
}

/// `redis> AUTH hunter2`, perhaps with a user before the password.
pub(super) fn redis_auth(site: &mut Site) -> Option<Secret> {
    let Site { text, ref anchor, .. } = *site;
    let first = argument(text, anchor.end);
    let second = argument(text, skip_blanks(text, first.end));
    let span = if ends_line(text, first.end) { first } else { second };
    let is_command = text[anchor.start..].starts_with(b"AUTH") && starts_word(text, anchor.start);
    if !is_command || !looks_chosen(&text[span.clone()]) {
        return None;
    }
    unless_placeholder(text, span, "password")
}

/// `密码：hunter2`
pub(super) fn foreign(site: &mut Site) -> Option<Secret> {
    let (text, mut at) = (site.text, site.anchor.end);
    for _ in 0..MOST_JOINS {
        let join = JOINS.iter().find(|join| tail(text, at).starts_with(join.as_bytes()));
        at += join.map_or(0, |join| join.len());
    }
    // `senhaAtual2` is a name.
    if at == site.anchor.end && text[at - 1].is_ascii() {
        return None;
    }
    let start = match Literal::at(text, at) {
        Some(_) => argument(text, at).start,
        None => at,
    };
    let end = skip(text, start, |b| b.is_ascii_graphic() && !b"\"'`\\,;".contains(&b));
    *site.resume = end;
    let end = end - usize::from(end > start && text[end - 1] == b'.');
    let value = &text[start..end];
    let is_number = value.len() >= 6 && value.iter().all(u8::is_ascii_digit);
    if !is_number && !looks_chosen(value) {
        return None;
    }
    unless_placeholder(text, start..end, "password")
}
