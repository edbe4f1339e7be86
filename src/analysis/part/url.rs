//! A URL, normalised.

use url::Url;

use crate::analysis::doubt::Doubt;
use crate::rule::wildcard::HOLE;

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
        let doubtful = |doubt| Self {
            typed: typed.to_owned(),
            doubt: Some(doubt),
            ..Self::default()
        };
        let text = typed.trim();
        let has_scheme = text
            .split_once(':')
            .is_some_and(|(scheme, rest)| rest.starts_with('/') && !scheme.contains('/'));
        let text = if has_scheme {
            text.to_owned()
        } else {
            format!("http://{text}")
        };
        let Ok(url) = Url::parse(&text) else {
            return doubtful(if text.contains(HOLE) {
                Doubt::RunTime("the host")
            } else {
                Doubt::Unclear("the URL is not understood")
            });
        };
        let query = url
            .query()
            .map(|query| format!("?{query}"))
            .unwrap_or_default();
        let path = if url.path().is_empty() {
            "/"
        } else {
            url.path()
        };
        let before_query = text.split(['?', '#']).next().unwrap_or_default();
        let doubt = if text.contains(HOLE) {
            Some(Doubt::RunTime("the URL"))
        } else if before_query.contains(|c: char| c == '\\' || c.is_control())
            || decoded(path).split('/').any(|step| step == "..")
        {
            Some(Doubt::Unclear("clients read this URL in different ways"))
        } else {
            None
        };
        Self {
            typed: typed.to_owned(),
            scheme: url.scheme().to_owned(),
            host: url
                .host_str()
                .unwrap_or_default()
                .trim_end_matches('.')
                .to_lowercase(),
            port: url.port(),
            rest: format!("{path}{query}"),
            doubt,
        }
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

    pub fn file(&self) -> Option<String> {
        (self.scheme == "file").then(|| decoded(self.rest.split('?').next().unwrap_or_default()))
    }
}

fn decoded(text: &str) -> String {
    percent_encoding::percent_decode_str(text)
        .decode_utf8_lossy()
        .into_owned()
}

/// The URLs in a piece of prose.
pub fn find_in(text: &str) -> impl Iterator<Item = &str> {
    text.split_whitespace().flat_map(|word| {
        word.match_indices("://")
            .take(16)
            .filter_map(move |(at, _)| {
                let before = word
                    .get(..at)?
                    .trim_end_matches(|c: char| c.is_ascii_alphabetic());
                Some(
                    word.get(before.len()..)?
                        .trim_end_matches(['.', ',', ';', ':', '!', '?', ')', ']', '>', '"', '\'']),
                )
            })
    })
}
