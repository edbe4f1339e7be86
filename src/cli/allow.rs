//! `callgate allow`

use super::flags::Shared;
use super::{history, render};
use crate::error::{Error, Result};
use crate::store::passes::PASS_LASTS;
use crate::text::{unmistakable, visible};
use crate::verdict::Verdict;

#[derive(clap::Args)]
pub struct Options {
    /// The id in the message about the blocked call
    id: String,
}

pub fn run(options: &Options, shared: &Shared) -> Result<()> {
    let mut service = shared.service()?;
    let mut found = None;
    history::each_record(&service.store().ledger, |record| {
        if record.id == options.id && found.is_none() {
            found = Some(record);
        }
        Ok(())
    })?;
    let record = found.ok_or_else(|| {
        Error::new(format!("the ledger has no call `{}`", options.id))
            .help("`callgate log` shows the ids")
    })?;
    let call = record.to_call();
    say!("{}", unmistakable(&call.to_string()));
    if !record.has_asked() {
        return Err(Error::new(format!(
            "that call got {}, and only an ask can be let through",
            record.verdict
        )));
    }
    let now = service
        .gate_at(&call.location)?
        .what_if()
        .attended()
        .decide(&call);
    let by_the_floor = service
        .floor()?
        .map(|floor| floor.decide(&call))
        .filter(|stop| stop.verdict != Verdict::Allow);
    if let Some(stop) = by_the_floor.or(Some(now).filter(|now| now.verdict == Verdict::Deny)) {
        return Err(Error::new(format!(
            "that cannot be overridden: {}",
            stop.message
        )));
    }
    let session = record
        .session
        .as_deref()
        .ok_or_else(|| Error::new("that call belongs to no session"))?;
    service.store().give_pass(session, &record.id)?;
    if record.truncated {
        warn!(
            "warning: the ledger kept only the start of this call, and the pass is for all of it"
        );
    }
    let folder = call
        .location
        .cwd
        .as_deref()
        .map(|cwd| format!(" in {}", render::path(cwd)))
        .unwrap_or_default();
    say!(
        "{} may make this very call once{folder}, in that session, in the next {} minutes; tell it to try again",
        visible(&record.host),
        PASS_LASTS.as_secs() / 60
    );
    Ok(())
}
