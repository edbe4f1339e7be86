//! The policy that `setup` proposes, and what it would have made of the agents' past calls.

use crate::agents::history::History;
use crate::agents::hosts::Host;
use crate::agents::import::Import;
use crate::cli::import;
use crate::cli::output::Progress;
use crate::error::Result;
use crate::policy::{Policy, compose};
use crate::store::Store;
use crate::store::document::Document;
use crate::store::service::Service;
use crate::text::{clip, count, home_as_tilde, visible};
use crate::verdict::Verdict;

pub struct Draft(Vec<Import>);

impl Draft {
    /// Reads the hosts' own rules, and says what comes of them.
    pub fn new(hosts: &[Host], store: &Store) -> Result<Self> {
        let (policy, mut imports) = (store.policy()?, Vec::new());
        for file in hosts.iter().flat_map(|host| host.rule_files()) {
            let name = visible(&home_as_tilde(&file)).into_owned();
            let Ok(import) = import::read(&file, &policy)
                .inspect_err(|error| warn!("warning: no rules were taken from {name}: {error}"))
            else {
                continue;
            };
            say!(
                "{name}: {} of {} carry over",
                import.carried,
                count(import.carried + import.left_out.len(), "rule")
            );
            for (entry, reason) in &import.left_out {
                say!("  left out: {}: {}", clip(entry, 200), visible(reason));
            }
            imports.push(import);
        }
        Ok(Self(imports))
    }

    pub fn write(
        &self,
        preset: Option<&str>,
        policy: &Policy,
        document: &mut Document,
    ) -> Result<()> {
        for import in &self.0 {
            import.merge(
                &Policy::read(&document.text(), policy.source.path.as_deref())?,
                document,
            )?;
        }
        preset
            .filter(|preset| presets(policy).all(|used| used != *preset))
            .map_or(Ok(()), |preset| document.add_use(preset))
    }
}

pub fn presets(policy: &Policy) -> impl Iterator<Item = &'static str> {
    let is_used = |name: &&str| {
        policy
            .used
            .iter()
            .any(|source| source.is_preset && source.name().ends_with(*name))
    };
    compose::PRESETS
        .iter()
        .map(|(name, _)| *name)
        .filter(is_used)
}

pub fn replay(
    hosts: &[Host],
    service: &Service,
    plain: Policy,
    coding: Option<Policy>,
) -> Result<()> {
    let history = History::of_hosts(hosts);
    let mut trials: Vec<_> = [Some(plain), coding]
        .into_iter()
        .flatten()
        .map(|policy| (service.with_policy(policy), 0))
        .collect();
    let mut progress = Progress::new(history.bytes());
    let tally = history.each(|call, done| {
        progress.reach(done);
        trials.iter_mut().for_each(|(service, stops)| {
            *stops += usize::from(service.decide(&call).verdict != Verdict::Allow)
        });
    });
    drop(progress);
    let Some(calls) = tally
        .inspect_err(|error| warn!("warning: the past calls were not replayed: {error}"))
        .ok()
        .map(|tally| tally.calls)
        .filter(|calls| *calls > 0)
    else {
        return Ok(());
    };
    say!(
        "of {}, callgate would have asked about or denied",
        count(calls, "past call")
    );
    let labels = if trials.len() > 1 {
        ["without a preset", "with the `coding` preset"]
    } else {
        ["with your policy", ""]
    };
    for ((_, stops), label) in trials.iter().zip(labels) {
        say!(
            "  {stops:6} ({}%) {label}",
            (100 * stops + calls / 2) / calls
        );
    }
    Ok(())
}
