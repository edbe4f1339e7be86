//! A pattern against a URL. A wildcard in the host stays inside the host.

use crate::analysis::part::url::UrlValue;
use crate::rule::pattern::{Fit, Pattern, RegexBudget, Side};
use crate::rule::wildcard;
use crate::rule::wildcard::HOLE;
use crate::text::up_to;

/// A glob, cut where a URL is cut.
pub struct Pieces<'a> {
    scheme: &'a str,
    pub host: &'a str,
    port: Option<&'a str>,
    /// The path and query.
    pub rest: String,
}

impl<'a> Pieces<'a> {
    pub fn new(glob: &'a str) -> Self {
        let (scheme, after) = match glob.split_once("://") {
            Some((scheme, after)) if !scheme.contains('/') => (scheme, after),
            _ => ("*", glob),
        };
        let (authority, rest) = after.split_at(after.find('/').unwrap_or(after.len()));
        let authority = authority.rsplit('@').next().unwrap_or_default();
        // The last colon of `[::1]` starts no port.
        let (host, port) = match authority.rsplit_once(':') {
            Some((host, port)) if !port.ends_with(']') || port.contains('[') => (host, Some(port)),
            _ => (authority, None),
        };
        let rest = match rest {
            "" if authority.ends_with('*') => "*",
            "" => "/",
            rest => up_to(rest, &['#']),
        };
        Self {
            scheme,
            host,
            port,
            rest: rest.to_owned(),
        }
    }

    fn matches_origin(&self, url: &UrlValue) -> bool {
        let default_port = if url.scheme == "https" { 443 } else { 80 };
        let has_port = match self.port {
            Some(port) => wildcard::matches(port, &url.port.unwrap_or(default_port).to_string()),
            None => url.port.is_none(),
        };
        has_port
            && wildcard::matches(&self.scheme.to_lowercase(), &url.scheme)
            && self.matches_host(&url.host)
    }

    fn matches_host(&self, host: &str) -> bool {
        let glob = self.host.trim_end_matches('.').to_lowercase();
        // The brackets of an IPv6 address are no class, and a name in another script has an ASCII
        // form.
        (!glob.contains(':') && wildcard::matches(&glob, host))
            || url::Host::parse(&glob).is_ok_and(|parsed| parsed.to_string() == host)
    }
}

pub fn fit(pattern: &Pattern, url: &UrlValue, side: Side, budget: &RegexBudget) -> Fit {
    match (side, pattern.glob()) {
        (_, Some("*")) => Fit::Yes,
        (Side::Allow, _) if url.doubt.is_some() => Fit::No,
        (Side::Allow, Some(glob)) => glob_allows(glob, url).into(),
        (Side::Allow, None) => pattern.fit(&url.normalised(), side, budget),
        (Side::DenyOrAsk, Some(glob)) if glob.contains("://") && url.doubt.is_none() => {
            glob_stops(glob, url).into()
        }
        (Side::DenyOrAsk, Some(glob)) if glob_stops(glob, url) || stops_its_host(glob, url) => {
            Fit::Yes
        }
        (Side::DenyOrAsk, Some(glob)) => {
            stops_as_text(pattern, url, budget).max(Fit::maybe(may_lead_there(glob, url)))
        }
        (Side::DenyOrAsk, None) => stops_as_text(pattern, url, budget),
    }
}

fn glob_allows(glob: &str, url: &UrlValue) -> bool {
    let pieces = Pieces::new(glob);
    // A pattern may spell out what the URL encodes, such as a space or an accent.
    let is_spelt_out = !pieces.rest.is_ascii() || pieces.rest.contains(' ');
    let has_path = wildcard::matches(&pieces.rest, &url.rest)
        || (is_spelt_out && wildcard::matches(&pieces.rest, &url.decoded_rest()));
    pieces.matches_origin(url) && has_path
}

fn glob_stops(glob: &str, url: &UrlValue) -> bool {
    glob_stops_pieces(&Pieces::new(glob), url)
}

fn glob_stops_pieces(pieces: &Pieces<'_>, url: &UrlValue) -> bool {
    let decoded = url.decoded_rest();
    let path = up_to(&decoded, &['?']);
    let spellings = [&url.rest, &decoded, path, &format!("{path}/")];
    pieces.matches_origin(url)
        && spellings
            .iter()
            .any(|rest| wildcard::matches(&pieces.rest, rest))
}

/// A glob that starts with a host's name holds for any port, and with no path for all of the host.
fn stops_its_host(glob: &str, url: &UrlValue) -> bool {
    if glob.contains("://") || !glob.starts_with(char::is_alphanumeric) {
        return false;
    }
    let pieces = Pieces::new(glob);
    let rest = if pieces.rest == "/" {
        "*".to_owned()
    } else {
        pieces.rest
    };
    glob_stops_pieces(
        &Pieces {
            port: pieces.port.or(Some("*")),
            rest,
            ..pieces
        },
        url,
    )
}

fn stops_as_text(pattern: &Pattern, url: &UrlValue, budget: &RegexBudget) -> Fit {
    let texts = [
        url.normalised(),
        url.typed.clone(),
        url.origin() + &url.decoded_rest(),
    ];
    Fit::any(
        texts
            .iter()
            .map(|text| pattern.fit(text, Side::DenyOrAsk, budget)),
    )
}

/// True when a run-time word in the URL could take it where the glob says.
fn may_lead_there(glob: &str, url: &UrlValue) -> bool {
    url.typed.contains(HOLE)
        && (url.host.is_empty() || url.rest == "/" || Pieces::new(glob).matches_origin(url))
}
