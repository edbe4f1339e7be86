//! `http(HOST)` and `http(URL)`.

use super::with_any_of;
use crate::error::{Error, Result};
use crate::rule::Rule;
use crate::rule::pattern::{Pattern, Side};
use crate::text::up_to;

const HTTP_METHODS: [&str; 7] = ["GET", "HEAD", "POST", "PUT", "PATCH", "DELETE", "OPTIONS"];

/// What stands in the bracket, cut as a URL is.
struct Address<'a> {
    scheme: Option<&'a str>,
    host: &'a str,
    /// With its colon, or empty.
    port: &'a str,
    /// The path and query, as a glob. Empty if there is none.
    rest: String,
}

pub fn rule(written: &str, side: Side) -> Result<Rule> {
    if HTTP_METHODS.contains(&written.to_uppercase().as_str()) {
        let by_method = format!("http({{'method': '{}'}})", written.to_uppercase());
        return Err(Error::new(format!(
            "`{written}` is a method, and the short form takes a host"
        ))
        .choices([by_method]));
    }
    let address = Address::read(written)?;
    if side == Side::DenyOrAsk {
        return with_any_of("http", "url", address.for_a_stop());
    }
    let Rule { fields: url, .. } = with_any_of("http", "url", address.for_an_allow())?;
    let mut rule =
        Rule::whole_tool("http").with_field("method", Pattern::any_word(&["GET", "HEAD"]));
    rule.fields.extend(url);
    Ok(rule)
}

impl<'a> Address<'a> {
    fn read(written: &'a str) -> Result<Self> {
        let (scheme, after) = match written.split_once("://") {
            Some((scheme, after)) if !scheme.contains('/') => (Some(scheme), after),
            _ => (None, written),
        };
        let authority = up_to(after, &['/', '?', '#']);
        let host = match authority.rsplit_once(':') {
            Some((host, port)) if port == "*" || port.parse::<u16>().is_ok() => host,
            _ => authority,
        };
        let is_a_host = !host.starts_with('.')
            && url::Host::parse(&host.replace('*', "x")).is_ok()
            && !host.contains(['{', ',', '$', '(']);
        if !is_a_host || written.contains(char::is_whitespace) {
            let help = "give one host or URL, such as example.com, *.example.com or example.com/docs/*\n\
                for a method, write http({'method': 'POST', 'url': 'https://example.com/*'})";
            return Err(Error::new(format!("`{written}` is not a host or a URL")).help(help));
        }
        let rest = up_to(after.get(authority.len()..).unwrap_or_default(), &['#']);
        let slash = if rest.starts_with('?') { "/" } else { "" };
        Ok(Self {
            scheme,
            host,
            port: authority.get(host.len()..).unwrap_or_default(),
            rest: Pattern::starred(&format!("{slash}{rest}")),
        })
    }

    fn is_only_a_host(&self) -> bool {
        self.scheme.is_none() && self.rest.is_empty()
    }

    fn for_a_stop(&self) -> Vec<String> {
        let Self { host, rest, .. } = self;
        let below = if rest.ends_with('*') {
            ""
        } else if rest.ends_with('/') || rest.contains('?') {
            "*"
        } else {
            "/*"
        };
        let mut globs = vec![format!("*://{host}:*{rest}{below}")];
        if self.is_only_a_host() && !host.starts_with(['*', '[']) {
            globs.push(format!("*://*.{host}:*/*"));
        }
        globs
    }

    fn for_an_allow(&self) -> Vec<String> {
        let Self { host, port, .. } = self;
        let rest = if self.is_only_a_host() {
            "/*"
        } else {
            &self.rest
        };
        let schemes = match self.scheme {
            Some(scheme) => vec![scheme],
            None if self.is_loopback() => vec!["https", "http"],
            None => vec!["https"],
        };
        schemes
            .into_iter()
            .map(|scheme| format!("{scheme}://{host}{port}{rest}"))
            .collect()
    }

    fn is_loopback(&self) -> bool {
        match url::Host::parse(self.host) {
            Ok(url::Host::Domain(name)) => name == "localhost",
            Ok(url::Host::Ipv4(address)) => address.is_loopback(),
            Ok(url::Host::Ipv6(address)) => address.is_loopback(),
            Err(_) => false,
        }
    }
}
