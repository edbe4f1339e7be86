//! Secrets in the formats of files: a private key, a block of YAML and a line of `.pgpass`.

use super::Span;
use super::names::may_be_value;

pub fn private_keys(text: &str) -> Vec<Span> {
    const BEGIN: &str = "-----BEGIN ";
    let mut spans = Vec::<Span>::new();
    for (start, _) in text.match_indices(BEGIN) {
        if spans.last().is_some_and(|last| last.contains(&start)) {
            continue;
        }
        let rest = text.get(start + BEGIN.len()..).unwrap_or_default();
        if let Some((kind, body)) = rest.split_once("-----")
            && kind.contains("PRIVATE KEY")
            && let Some(length) = length_of_key(body)
        {
            spans.push(start..text.len() - body.len() + length);
        }
    }
    spans
}

/// How far a key runs, with its last line if it has one. `None` if no key follows its first line.
fn length_of_key(body: &str) -> Option<usize> {
    const END: &str = "-----END ";
    let may_be_in_a_key = |c: char| c.is_ascii_alphanumeric() || "+/=\\:,-.() \t\r\n".contains(c);
    let key = body.split(|c| !may_be_in_a_key(c)).next()?;
    if let Some((before, last_line)) = key.split_once(END)
        && let Some((kind, _)) = last_line.split_once("-----")
    {
        return Some(before.len() + END.len() + kind.len() + "-----".len());
    }
    // Without its last line, only what looks like a key's own lines belongs to it.
    let mut length = 0;
    let mut end = None;
    for piece in key.split_inclusive(char::is_whitespace) {
        let line = piece.trim_end();
        if line.len() >= 8 && !line.contains('.') {
            end = Some(length + line.len());
        } else if !line.is_empty() && !line.contains(':') {
            break;
        }
        length += piece.len();
    }
    end
}

/// The lines after `name: |`. `tail` starts at the bar, and the span lies in it.
pub fn yaml_block(tail: &str) -> Option<Span> {
    let (header, lines) = tail.split_once('\n')?;
    let options = header.trim_end().strip_prefix(['|', '>'])?;
    if !["", "-", "+"].contains(&options) {
        return None;
    }
    let indent = lines.len() - lines.trim_start_matches(' ').len();
    if indent == 0 {
        return None;
    }
    let margin = " ".repeat(indent);
    let mut length = 0;
    for line in lines.split_inclusive('\n') {
        if !line.starts_with(&margin) {
            break;
        }
        length += line.len();
    }
    let value = lines.get(..length)?.trim();
    let start = header.len() + 1 + indent;
    may_be_value(value).then_some(start..start + value.len())
}

/// The password of `host:port:database:user:password`. `after_host` starts at the first colon, and
/// the span lies in it.
pub fn pgpass_password(after_host: &str) -> Option<Span> {
    let line = after_host
        .split(|c: char| c.is_whitespace() || "'\"".contains(c))
        .next()?;
    let fields: Vec<&str> = line.splitn(5, ':').collect();
    let ["", port, database, user, password] = fields.as_slice() else {
        return None;
    };
    let is_a_port = *port == "*" || (port.len() >= 4 && port.parse::<u16>().is_ok());
    let is_a_name =
        |name: &str| name == "*" || name.starts_with(|c: char| c.is_ascii_alphabetic() || c == '_');
    let is_ipv6 = line.chars().all(|c| c.is_ascii_hexdigit() || c == ':');
    if is_a_port && is_a_name(database) && is_a_name(user) && !is_ipv6 && may_be_value(password) {
        Some(line.len() - password.len()..line.len())
    } else {
        None
    }
}
