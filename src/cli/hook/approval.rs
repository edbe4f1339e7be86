//! `/approval`, as it is typed in an agent.

use std::fs::File;
use std::io::{BufRead, BufReader};

use crate::call::Call;
use crate::cli::approvals::grant;
use crate::cli::{mode, render};
use crate::error::{Error, Result};
use crate::store::ledger::{
    Record, {self},
};
use crate::store::service::Service;
use crate::text::shell_quoted;
use crate::verdict::{Mode, Verdict};

/// `is_typed` is false wherever a model could have sent the words.
pub fn run(service: &mut Service, here: &Call, words: &str, is_typed: bool) -> Result<String> {
    let session = here
        .session
        .as_ref()
        .ok_or_else(|| Error::new("the agent named no session"))?;
    let now = service.for_call(here)?.mode;
    if words.is_empty() {
        return status(service, session, now);
    }
    let mode: Mode = words.parse()?;
    if !is_typed && mode > now {
        let error = Error::new(format!(
            "the mode stays {now}, since a model could have sent this"
        ));
        return Err(error.help(format!(
            "to loosen it, run in a terminal: callgate mode {mode} --session {}",
            shell_quoted(session)
        )));
    }
    if is_typed || mode < now {
        mode::set_for_session(service, session, mode, !is_typed)?;
    }
    Ok(format!("callgate: the mode of this session is now {mode}"))
}

fn status(service: &Service, session: &str, mode: Mode) -> Result<String> {
    let policy = service.store.clone().of_session(Some(session)).policy()?;
    let grants: Vec<_> = policy
        .grants
        .entries
        .iter()
        .filter(|entry| !entry.scope.has_expired())
        .map(|entry| grant::subject(entry))
        .collect();
    let last_in = |path| {
        let lines = BufReader::new(File::open(path).ok()?)
            .lines()
            .map_while(std::io::Result::ok);
        let records = lines
            .filter(|line| line.contains(r#""verdict":"deny""#))
            .filter_map(|line| Record::parse(&line));
        records
            .filter(|record| {
                record.session.as_deref() == Some(session) && record.verdict == Verdict::Deny
            })
            .last()
    };
    let refusal = ledger::files(&service.store.ledger)
        .into_iter()
        .rev()
        .take(2)
        .find_map(last_in);
    let refusal = refusal.map(|record| {
        format!(
            "{} ({}; `callgate review {}`)",
            render::call(&record.to_call()),
            record.reason,
            record.id
        )
    });
    Ok(format!(
        "callgate: the mode of this session is {mode}\nsession grants: {}\nlast refusal: {}",
        if grants.is_empty() {
            "none".to_owned()
        } else {
            grants.join(", ")
        },
        refusal.as_deref().unwrap_or("none")
    ))
}
