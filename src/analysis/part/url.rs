//! A URL, normalised.

use url::Url;

use crate::analysis::doubt::Doubt;
use crate::rule::wildcard::HOLE;
use crate::text::up_to;

/// A URL as a call gives it, and its pieces as a client will read them.
#[derive(Debug, Clone, Default)]
pub struct UrlValue {
    pub typed: String,
    pub scheme: String,
    pub host: String,
    /// `None` for the scheme's own port.
    pub port: Option<u16>,
    /// The path and query.
    pub rest: String,
    /// Why clients may not agree on where it leads.
    pub doubt: Option<Doubt>,
}

impl UrlValue {
    pub fn new(typed: &str) -> Self {
        let text = with_scheme(typed.trim());
        let Ok(url) = Url::parse(&text) else {
            let doubt = if text.contains(HOLE) {
                Doubt::RunTime("the host")
            } else {
                Doubt::Unclear("the URL is not understood")
            };
            return Self {
                typed: typed.to_owned(),
                doubt: Some(doubt),
                ..Self::default()
            };
        };
        let path = if url.path().is_empty() {
            "/"
        } else {
            url.path()
        };
        let rest = match url.query() {
            Some(query) => format!("{path}?{query}"),
            None => path.to_owned(),
        };
        let host = url.host_str().unwrap_or_default();
        Self {
            typed: typed.to_owned(),
            scheme: url.scheme().to_owned(),
            host: host.trim_end_matches('.').to_lowercase(),
            port: url.port(),
            rest,
            doubt: doubt_about(&text, path),
        }
    }

    pub fn path(&self) -> &str {
        up_to(&self.rest, &['?'])
    }

    pub fn origin(&self) -> String {
        let port = self.port.map(|port| format!(":{port}")).unwrap_or_default();
        format!("{}://{}{port}", self.scheme, self.host)
    }

    pub fn normalised(&self) -> String {
        if self.scheme.is_empty() {
            self.typed.clone()
        } else {
            self.origin() + &self.rest
        }
    }

    pub fn is_web(&self) -> bool {
        matches!(self.scheme.as_str(), "http" | "https")
    }

    /// The path and query as a server may read them: decoded, and without repeated slashes.
    pub fn decoded_rest(&self) -> String {
        let mut rest = String::new();
        for c in decoded(&self.rest).chars() {
            if c != '/' || !rest.ends_with('/') {
                rest.push(c);
            }
        }
        rest
    }

    /// The file that a `file:` URL names.
    pub fn file(&self) -> Option<String> {
        if self.scheme == "file" {
            Some(decoded(self.path()))
        } else {
            None
        }
    }
}

fn with_scheme(text: &str) -> String {
    match text.split_once(':') {
        Some((scheme, rest)) if rest.starts_with('/') && !scheme.contains('/') => text.to_owned(),
        _ => format!("http://{text}"),
    }
}

fn doubt_about(text: &str, path: &str) -> Option<Doubt> {
    if text.contains(HOLE) {
        return Some(Doubt::RunTime("the URL"));
    }
    let has_odd_character =
        up_to(text, &['?', '#']).contains(|c: char| c == '\\' || c.is_control());
    if has_odd_character || decoded(path).split('/').any(|step| step == "..") {
        return Some(Doubt::Unclear("clients read this URL in different ways"));
    }
    None
}

fn decoded(text: &str) -> String {
    percent_encoding::percent_decode_str(text)
        .decode_utf8_lossy()
        .into_owned()
}

/// The URLs in a piece of prose.
pub fn find_in(text: &str) -> Vec<&str> {
    const MOST_IN_A_WORD: usize = 16;
    const PUNCTUATION: [char; 11] = ['.', ',', ';', ':', '!', '?', ')', ']', '>', '"', '\''];
    let mut urls = Vec::new();
    for word in text.split_whitespace() {
        for (at, _) in word.match_indices("://").take(MOST_IN_A_WORD) {
            let (before, _) = word.split_at(at);
            let start = before
                .trim_end_matches(|c: char| c.is_ascii_alphabetic())
                .len();
            let (_, url) = word.split_at(start);
            urls.push(url.trim_end_matches(PUNCTUATION));
        }
    }
    urls
}
