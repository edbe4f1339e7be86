//! A pattern against a URL. A wildcard in the host stays inside the host.

use crate::analysis::part::url::UrlValue;
use crate::rule::pattern::{Fit, Pattern, RegexBudget};
use crate::rule::wildcard::{
    HOLE, {self},
};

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
        let (scheme, after) = glob
            .split_once("://")
            .filter(|(scheme, _)| !scheme.contains('/'))
            .unwrap_or(("*", glob));
        let (authority, rest) = after
            .find('/')
            .and_then(|slash| after.split_at_checked(slash))
            .unwrap_or((after, ""));
        let authority = authority.rsplit('@').next().unwrap_or_default();
        let with_port = authority
            .rsplit_once(':')
            .filter(|(_, port)| !port.ends_with(']') || port.contains('['));
        let (host, port) = with_port.map_or((authority, None), |(host, port)| (host, Some(port)));
        let rest = if !rest.is_empty() {
            rest
        } else if authority.ends_with('*') {
            "*"
        } else {
            "/"
        };
        Self {
            scheme,
            host,
            port,
            rest: rest.split('#').next().unwrap_or_default().to_owned(),
        }
    }

    fn holds_origin(&self, url: &UrlValue) -> bool {
        let host = self.host.trim_end_matches('.').to_lowercase();
        // The brackets of an IPv6 address are no class, and a name in another script has an ASCII form.
        let is_same = || url::Host::parse(&host).is_ok_and(|parsed| parsed.to_string() == url.host);
        let default_port = if url.scheme == "https" { 443 } else { 80 };
        wildcard::matches(&self.scheme.to_lowercase(), &url.scheme)
            && (if host.contains(':') {
                is_same()
            } else {
                wildcard::matches(&host, &url.host) || is_same()
            })
            && self.port.map_or(url.port.is_none(), |port| {
                wildcard::matches(port, &url.port.unwrap_or(default_port).to_string())
            })
    }
}

pub fn fit(pattern: &Pattern, url: &UrlValue, allows: bool, budget: &RegexBudget) -> Fit {
    if pattern.as_str() == "*" {
        return Fit::Yes;
    }
    let is_certain = url.doubt.is_none();
    let texts = [
        url.normalised(),
        url.typed.clone(),
        url.origin() + &url.decoded_rest(),
    ];
    let as_text = || Fit::any(texts.iter().map(|text| pattern.may_match(text, budget)));
    let Some(glob) = pattern.glob() else {
        return if allows {
            pattern
                .must_match(&url.normalised(), budget)
                .min(is_certain.into())
        } else {
            as_text()
        };
    };
    let pieces = Pieces::new(glob);
    let holds = |rest: &str| wildcard::matches(&pieces.rest, rest);
    let decoded = url.decoded_rest();
    if allows {
        // A pattern may spell out what the URL encodes, such as a space or an accent.
        let is_spelt_out = !pieces.rest.is_ascii() || pieces.rest.contains(' ');
        return (is_certain
            && pieces.holds_origin(url)
            && (holds(&url.rest) || (is_spelt_out && holds(&decoded))))
        .into();
    }
    let path = decoded.split('?').next().unwrap_or_default();
    let fit = Fit::from(
        pieces.holds_origin(url)
            && [&url.rest, &decoded, path, &format!("{path}/")]
                .into_iter()
                .any(holds),
    );
    let may_move = url.typed.contains(HOLE)
        && (url.host.is_empty() || pieces.holds_origin(url) || url.rest == "/");
    if glob.contains("://") && is_certain {
        fit
    } else {
        fit.max(as_text()).max(Fit::maybe(may_move))
    }
}
