//! Secrets that plain text gives away: by their shape, by their place in an address, or by the name
//! before them.

use super::after_name::{Blanks, Name};
use super::names::may_be_value;
use super::{Span, blocks};
use crate::analysis::catalog::table::{SECRET_ADDRESSES, TOKEN_PREFIXES};
use crate::text::{cut_at, up_to};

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
    find_with(text, Blanks::AreText)
}

/// For a whole shell line, in which a blank ends an argument.
pub fn find_across_words(line: &str) -> Vec<Span> {
    find_with(line, Blanks::EndWords)
}

fn find_with(text: &str, blanks: Blanks) -> Vec<Span> {
    let mut spans = Vec::<Span>::new();
    let mut next = 0;
    let mut before = ["", ""];
    for piece in text.split_inclusive(|c| !is_name_char(c)) {
        let word = piece.trim_end_matches(|c| !is_name_char(c));
        let start = next;
        let end = start + word.len();
        next += piece.len();
        let is_hidden_already = spans
            .last()
            .is_some_and(|last| last.contains(&start) && last.end >= end);
        if piece == "*"
            && let Some(span) = blocks::pgpass_password(ahead(text, next))
        {
            spans.push(next + span.start..next + span.end);
        }
        if word.is_empty() || is_hidden_already {
            continue;
        }
        if is_token(word) {
            spans.push(start..end);
        }
        let lead = text.get(..start).and_then(|head| head.chars().next_back());
        let name = Name {
            text: word,
            lead,
            before,
            rest: ahead(text, end),
            blanks,
        };
        if let Some(span) = in_address(&name).or_else(|| name.secret_after_it()) {
            spans.push(end + span.start..end + span.end);
        }
        before = [before[1], word];
    }
    spans.extend(blocks::private_keys(text));
    spans
}

/// The name may be a scheme, a user's name or a host. The span lies in what follows it.
fn in_address(name: &Name<'_>) -> Option<Span> {
    if !name.rest.starts_with([':', '/']) {
        return None;
    }
    let rest = name
        .rest
        .split(|c: char| c.is_whitespace() || "'\"`".contains(c))
        .next()?;
    if rest.starts_with('/') {
        in_webhook(name.text, up_to(rest, &[';', '|', '&', '<', '>', ')']))
    } else if let Some(address) = rest.strip_prefix("://") {
        let span = in_url(name.text, address)?;
        Some(span.start + "://".len()..span.end + "://".len())
    } else {
        blocks::pgpass_password(rest).or_else(|| in_login(name, rest.strip_prefix(':')?))
    }
}

/// For an address whose path is its secret.
fn in_webhook(host: &str, path: &str) -> Option<Span> {
    let mut starts = SECRET_ADDRESSES
        .iter()
        .filter_map(|address| address.strip_prefix(host));
    let start = starts.find(|start| start.starts_with('/') && path.starts_with(start))?;
    if may_be_value(path.strip_prefix(start)?) {
        Some(start.len()..path.len())
    } else {
        None
    }
}

/// For `user:password@host` with no scheme.
fn in_login(user: &Name<'_>, after_colon: &str) -> Option<Span> {
    let (password, host) = after_colon.rsplit_once('@')?;
    let is_something_else = ["npm", "jsr", "mailto", "workspace", "author", "sip"]
        .contains(&user.text)
        || ["sha256:", "latest", "next"]
            .iter()
            .any(|tag| host.starts_with(tag));
    let is_login = matches!(user.lead, None | Some(' ' | '=' | '\'' | '"'))
        && host.starts_with(char::is_alphanumeric)
        && !password.contains(['/', ':', '%']);
    if is_login && !is_something_else && may_be_value(password) {
        Some(1..1 + password.len())
    } else {
        None
    }
}

/// `address` is what follows `://`.
fn in_url(scheme: &str, address: &str) -> Option<Span> {
    // A password may hold a slash, but then what follows the colon is no port.
    let authority = up_to(address, &['/']);
    let (_, port) = cut_at(authority, ':');
    let has_odd_port = port.is_some_and(|port| !port.chars().all(|c| c.is_ascii_digit()));
    let is_cut_short = has_odd_port && !authority.contains(['@', '[', '$']);
    let searched = if is_cut_short { address } else { authority };
    let (login, _) = searched.rsplit_once('@')?;
    let (user, password) = login.split_once(':').unwrap_or((login, ""));
    if password.is_empty() || password == "x-oauth-basic" {
        let looks_issued = user.len() >= 16 || user.contains(|c: char| c.is_ascii_digit());
        if scheme.contains("http") && may_be_value(user) && looks_issued {
            return Some(0..user.len());
        }
    } else if may_be_value(password) {
        return Some(user.len() + 1..login.len());
    }
    None
}

fn is_token(word: &str) -> bool {
    if word.len() < 16 {
        return false;
    }
    let mut bodies = TOKEN_PREFIXES
        .iter()
        .filter_map(|prefix| word.strip_prefix(prefix));
    bodies.any(is_a_tokens_body) || word.split(['.', '_', '-']).any(looks_random)
}

/// For what follows a prefix such as `ghp_`.
fn is_a_tokens_body(body: &str) -> bool {
    let longest = body
        .split(['.', '_', '-'])
        .max_by_key(|run| run.len())
        .unwrap_or_default();
    let is_no_word = longest.contains(|c: char| c.is_ascii_digit() || c.is_ascii_uppercase());
    longest.len() >= 12 && (longest.len() == body.len() || is_no_word)
}

/// Random text mixes both cases and digits, and little of it lies in pieces that could be words.
fn looks_random(run: &str) -> bool {
    let bytes = run.as_bytes();
    let is_mixed = bytes.iter().any(u8::is_ascii_uppercase)
        && bytes.iter().any(u8::is_ascii_lowercase)
        && bytes.iter().any(u8::is_ascii_digit);
    if run.len() < 20 || !is_mixed {
        return false;
    }
    let kind = |byte: &u8| (byte.is_ascii_uppercase(), byte.is_ascii_digit());
    let changes = bytes
        .chunk_by(|left, right| kind(left) == kind(right))
        .count();
    let mut in_words = 0;
    for piece in bytes.chunk_by(|_, next| next.is_ascii_lowercase()) {
        if piece.len() >= 3 && piece.iter().any(|byte| b"aeiouAEIOU".contains(byte)) {
            in_words += piece.len();
        }
    }
    changes * 2 > run.len() && in_words * 2 < run.len()
}
