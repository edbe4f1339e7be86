//! Secrets that plain text gives away: by their shape, by their place in an address, or by the name before them.

use super::Span;
use super::names::{is_secret_name, may_be_value};
use crate::analysis::catalog::table::{SECRET_ADDRESSES, TOKEN_PREFIXES};

/// No value or address is followed further, so the work stays linear.
const REACH: usize = 4096;

fn ahead(text: &str, from: usize) -> &str {
    text.get(from..text.floor_char_boundary(from + REACH))
        .unwrap_or_default()
}

fn is_name_char(c: char) -> bool {
    c.is_ascii_alphanumeric() || "_-.".contains(c)
}

pub fn find(text: &str) -> Vec<Span> {
    let mut spans = Vec::new();
    if let Some(start) = text
        .find("-----BEGIN ")
        .filter(|_| text.contains("PRIVATE KEY"))
    {
        spans.push(
            start
                ..text
                    .rfind("KEY-----")
                    .filter(|end| *end > start + 40)
                    .map_or(text.len(), |end| end + 8),
        );
    }
    let (mut start, mut before) = (0, ["", ""]);
    for piece in text.split_inclusive(|c| !is_name_char(c)) {
        let word = piece.trim_end_matches(|c| !is_name_char(c));
        let (at, end) = (start, start + word.len());
        start += piece.len();
        if word.is_empty()
            || spans
                .last()
                .is_some_and(|last| last.contains(&at) && last.end >= end)
        {
            continue;
        }
        let lead = text.get(..at).and_then(|head| head.chars().next_back());
        let found = in_address(word, lead, ahead(text, end))
            .or_else(|| after_name(word, lead, before, ahead(text, end)));
        spans.extend(is_token(word).then_some(at..end));
        spans.extend(found.map(|span| end + span.start..end + span.end));
        before = [before[1], word];
    }
    spans
}

/// `rest` follows a scheme, a user's name or a host.
fn in_address(word: &str, lead: Option<char>, rest: &str) -> Option<Span> {
    let rest = rest.get(..1).filter(|mark| [":", "/"].contains(mark)).and(
        rest.split(|c: char| c.is_whitespace() || "'\"`".contains(c))
            .next(),
    )?;
    if rest.starts_with('/') {
        let path = SECRET_ADDRESSES.0.split(' ').find_map(|address| {
            address
                .strip_prefix(word)
                .filter(|path| path.starts_with('/') && rest.starts_with(path))
        })?;
        return Some(path.len()..rest.len())
            .filter(|span| rest.get(span.clone()).is_some_and(may_be_value));
    }
    let Some(address) = rest.strip_prefix("://") else {
        let (password, host) = rest.get(1..)?.rsplit_once('@')?;
        let is_other = ["npm", "jsr", "mailto", "workspace", "author", "sip"].contains(&word)
            || ["sha256:", "latest", "next"]
                .iter()
                .any(|tag| host.starts_with(tag));
        let is_login = matches!(lead, None | Some(' ' | '=' | '\'' | '"'))
            && host.starts_with(char::is_alphanumeric)
            && !password.contains(['/', ':', '%']);
        return (is_login && !is_other && may_be_value(password)).then_some(1..1 + password.len());
    };
    // A password may hold a slash, but then what follows the colon is no port.
    let authority = address.split('/').next()?;
    let is_cut = !authority.contains(['@', '[', '$'])
        && authority
            .split_once(':')
            .is_some_and(|(_, port)| !port.chars().all(|c| c.is_ascii_digit()));
    let (login, _) = if is_cut { address } else { authority }.rsplit_once('@')?;
    let (user, password) = login.split_once(':').unwrap_or((login, ""));
    if password.is_empty() || password == "x-oauth-basic" {
        let is_token = word.contains("http")
            && may_be_value(user)
            && (user.len() >= 16 || user.contains(|c: char| c.is_ascii_digit()));
        return is_token.then_some(3..3 + user.len());
    }
    may_be_value(password).then_some(4 + user.len()..3 + login.len())
}

/// `before` holds the two words before `name`.
fn after_name(name: &str, lead: Option<char>, before: [&str; 2], rest: &str) -> Option<Span> {
    let is = |word: &str, choices: &[&str]| {
        choices
            .iter()
            .any(|choice| word.eq_ignore_ascii_case(choice))
    };
    let place = |value: &str, found: &str| {
        // Code in a value must stay in sight of whoever approves the call.
        let literal = found.split('`').next()?.split("$(").next()?;
        may_be_value(literal)
            .then_some(rest.len() - value.len()..rest.len() - value.len() + literal.len())
    };
    let bare = |value: &'_ str| {
        value
            .split(|c: char| c.is_whitespace() || "\"'&;,)}<\\".contains(c))
            .next()
            .unwrap_or_default()
            .to_owned()
    };
    let in_quotes = |value: &str| {
        let (quote, inside) = (
            value.chars().next().filter(|c| "\"'".contains(*c))?,
            value.get(1..)?,
        );
        let (found, _) = inside.split_once(quote).filter(|(found, _)| {
            !found.starts_with([' ', ')', ';', ',', '+']) && !found.contains('\n')
        })?;
        place(inside, found.trim_end_matches('\\'))
    };

    if let Some((_, value)) = rest
        .split_once('=')
        .filter(|_| is(name, &["for"]) && is(before[0], &["set"]) && is(before[1], &["password"]))
    {
        return in_quotes(value.trim_start());
    }
    let spaced = rest.trim_start_matches([' ', '(']);
    if spaced.len() < rest.len() && !spaced.starts_with([':', '=']) {
        let is_statement = is(name, &["password", "passphrase"])
            || (is(name, &["by"]) && before.iter().any(|word| is(word, &["identified", "with"])));
        let is_bare = is(name, &["bearer"]) && bare(spaced).contains(|c: char| c.is_ascii_digit())
            || (is_statement && (is(before[0], &["login"]) || is(before[1], &["identified"])));
        return is_statement
            .then(|| in_quotes(spaced))
            .flatten()
            .or_else(|| place(spaced, &bare(spaced)).filter(|_| is_bare));
    }
    if let Some(value) = rest
        .strip_prefix('>')
        .filter(|_| lead == Some('<') && is_secret_name(name))
    {
        return place(value, value.split_once("</")?.0);
    }
    let after_key = rest
        .strip_prefix(['"', '\''])
        .map_or(rest, |rest| rest.strip_prefix(']').unwrap_or(rest));
    let marked = after_key.trim_start_matches(' ');
    let attached = ["=>", ":=", ":-", "=", ":"]
        .iter()
        .find_map(|mark| marked.strip_prefix(mark))
        .filter(|value| !value.starts_with([':', '=']))?;
    let is_parameter = (matches!(lead, Some('?' | '&'))
        && is(name, &["key", "sig", "signature", "appid"]))
        || (lead == Some(';') && is(name, &["pwd"]))
        || is(name, &["pwd"]) && name != "PWD" && !marked.starts_with(':');
    let is_paired = name.to_ascii_lowercase().ends_with("value") && is_secret_name(before[1]);
    if !(is_parameter || is_paired || is_secret_name(name)) {
        return None;
    }
    let value = attached.trim_start_matches(' ');
    if value.starts_with(['"', '\'']) {
        return in_quotes(value);
    }
    let line = value
        .split(['\n', '"', '\''])
        .next()?
        .trim_end_matches([' ', '\r', '\\']);
    if marked.starts_with(':')
        && ["authorization", "cookie"]
            .iter()
            .any(|header| name.to_ascii_lowercase().ends_with(header))
    {
        return place(value, line)
            .filter(|_| line.rsplit([' ', '=']).next().is_some_and(may_be_value));
    }
    // In code and in prose, what follows a name is seldom its value.
    let found = bare(value);
    let has_digit = found.contains(|c: char| c.is_ascii_digit());
    let is_code = found.contains(['(', '['])
        || (!has_digit && (found.contains('.') || is_secret_name(&found) && found.contains('_')));
    let is_setting =
        marked.starts_with('=') && marked.len() == rest.len() && value.len() == attached.len();
    let is_spaced_out =
        marked.starts_with('=') && marked.len() == rest.len() && value.len() < attached.len();
    let is_place = marked.starts_with(':')
        && value.len() == attached.len()
        && (name.contains('.') || lead == Some('/') || lead == Some(':') || !has_digit);
    place(value, &found).filter(|_| {
        !is_code
            && !is_spaced_out
            && (!is_place || lead == Some('{'))
            && (is_setting || has_digit || found == line || lead == Some('{'))
    })
}

fn is_token(word: &str) -> bool {
    let is_issued = |body: &str| {
        let longest = body
            .split(['.', '_', '-'])
            .max_by_key(|run| run.len())
            .unwrap_or_default();
        longest.len() >= 12
            && (longest.len() == body.len()
                || longest.contains(|c: char| c.is_ascii_digit() || c.is_ascii_uppercase()))
    };
    word.len() >= 16
        && (TOKEN_PREFIXES
            .0
            .split(' ')
            .filter_map(|prefix| word.strip_prefix(prefix))
            .any(is_issued)
            || word.split(['.', '_', '-']).any(looks_random))
}

/// Random text mixes both cases and digits, and little of it lies in pieces that could be words.
fn looks_random(run: &str) -> bool {
    let bytes = run.as_bytes();
    let class = |byte: &u8| (byte.is_ascii_uppercase(), byte.is_ascii_digit());
    let changes = bytes
        .chunk_by(|left, right| class(left) == class(right))
        .count();
    let is_word =
        |piece: &&[u8]| piece.len() >= 3 && piece.iter().any(|byte| b"aeiouAEIOU".contains(byte));
    let in_words: usize = bytes
        .chunk_by(|_, next| next.is_ascii_lowercase())
        .filter(is_word)
        .map(<[u8]>::len)
        .sum();
    let is_mixed = [
        u8::is_ascii_uppercase,
        u8::is_ascii_lowercase,
        u8::is_ascii_digit,
    ]
    .iter()
    .all(|is| bytes.iter().any(is));
    run.len() >= 20 && is_mixed && changes * 2 > run.len() && in_words * 2 < run.len()
}
