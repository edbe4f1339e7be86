//! The rules for requests. A sandbox opens or closes a whole host.

use std::sync::Arc;

use super::Translator;
use crate::gate::matching::url::Pieces;
use crate::policy::entry::Entry;
use crate::rule::wildcard;

impl Translator<'_> {
    pub(super) fn add_hosts(&mut self, registries: &[String]) {
        let (allows, stops): (Vec<_>, Vec<_>) = self
            .for_tool("http")
            .into_iter()
            .partition(|entry| entry.allows());
        let mut for_any_host = Vec::new();
        for stop in stops {
            match hosts_of(&stop) {
                Some(hosts) => {
                    if !hosts.iter().all(|host| is_for_all_of(&stop, host)) {
                        self.widen(&stop, "the whole host is closed");
                    }
                    self.access.closed_hosts.extend(hosts);
                }
                None if stop.tool.is_glob()
                    && stop
                        .rule
                        .inputs()
                        .any(|(name, _)| !["url", "method"].contains(&name)) => {}
                None => {
                    self.widen(
                        &stop,
                        "it may be about any host, so none below it is opened",
                    );
                    for_any_host.push(stop);
                }
            }
        }
        for allow in allows.iter().filter(|allow| !allow.is_packaged()) {
            match self.hosts_to_open(allow, &for_any_host) {
                Ok(hosts) => self.access.open_hosts.extend(hosts),
                Err(why) => self.leave_out(allow, why),
            }
        }
        for registry in registries {
            if for_any_host.is_empty() && !self.is_closed_host(registry) {
                self.access.open_hosts.insert(registry.clone());
            } else {
                self.access.left_out.insert(format!(
                    "the registry {registry}: an ask or deny may be about it"
                ));
            }
        }
    }

    fn hosts_to_open(
        &self,
        allow: &Arc<Entry>,
        for_any_host: &[Arc<Entry>],
    ) -> Result<Vec<String>, &'static str> {
        let is_for_every_method =
            self.is_plain_allow(allow, "url") && allow.rule.tool.eq_ignore_ascii_case("http");
        let hosts = hosts_of(allow).filter(|hosts| {
            is_for_every_method && hosts.iter().all(|host| is_for_all_of(allow, host))
        });
        let hosts = hosts.ok_or("a sandbox opens a host for every method, port and path")?;
        if for_any_host.iter().any(|stop| !self.outranks(allow, stop))
            || hosts.iter().any(|host| self.is_closed_host(host))
        {
            return Err("an ask or deny closes that host");
        }
        Ok(hosts)
    }

    fn is_closed_host(&self, host: &str) -> bool {
        let name = crate::text::up_to(host, &[':']);
        self.access
            .closed_hosts
            .iter()
            .any(|closed| wildcard::matches(closed, name))
    }
}

/// `None` unless each of its patterns names one host, or the subdomains of one.
fn hosts_of(entry: &Entry) -> Option<Vec<String>> {
    let mut hosts = Vec::new();
    for item in entry.rule.pattern("url")?.items() {
        let glob = item.glob()?;
        let host = Pieces::new(glob).host.trim_end_matches('.');
        let name = host.strip_prefix("*.").unwrap_or(host);
        // With no scheme, a leading star matches the URL as text.
        if name.contains(['*', '?', '[']) || (glob.starts_with('*') && !glob.contains("://")) {
            return None;
        }
        let name = url::Host::parse(name).ok()?;
        hosts.push(if host.starts_with('*') {
            format!("*.{name}")
        } else {
            name.to_string()
        });
    }
    Some(hosts)
}

fn is_for_all_of(entry: &Entry, host: &str) -> bool {
    let whole = format!("*://{host}:*/*");
    entry.rule.fields.len() == 1
        && entry
            .rule
            .pattern("url")
            .is_some_and(|urls| urls.globs().any(|glob| glob.eq_ignore_ascii_case(&whole)))
}
