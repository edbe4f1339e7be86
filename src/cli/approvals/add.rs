//! `callgate approvals add`

use std::path::PathBuf;

use jiff::{SignedDuration, Timestamp};

use super::grant;
use crate::cli::{Shared, saving, time};
use crate::error::{Error, Result};
use crate::gate::Gate;
use crate::policy::entry::Entry;
use crate::policy::file::Section;
use crate::policy::scope::Scope;
use crate::rule::Rule;
use crate::store::save;
use crate::text::visible;
use crate::verdict::{Audience, Verdict};
use crate::workbench::lint::breadth::why_too_broad;
use crate::workbench::lint::cover::Comparer;
use crate::world::git;

#[derive(clap::Args)]
pub struct Options {
    /// A rule, such as "exec({'command': 'npm test *'})"
    rule: String,
    #[command(flatten)]
    limits: Limits,
}

/// Where and how long a grant holds.
#[derive(clap::Args)]
pub struct Limits {
    /// Only in this folder and under it
    #[arg(long = "in", value_name = "DIR", conflicts_with = "repo")]
    folder: Option<PathBuf>,
    /// Only in this Git repository and its worktrees
    #[arg(long)]
    repo: bool,
    /// Only for this long: 30m, 2h, 7d
    #[arg(long = "for", value_name = "TIME", value_parser = time::length)]
    length: Option<SignedDuration>,
    /// Only for the host session with this id
    #[arg(long, value_name = "ID")]
    session: Option<String>,
}

pub fn run(options: &Options, shared: &Shared) -> Result<()> {
    save(options.rule.parse()?, &options.limits, shared)
}

pub fn save(rule: Rule, options: &Limits, shared: &Shared) -> Result<()> {
    saving::refuse_secrets(&rule)?;
    let store = shared.store()?;
    let policy = store.policy()?;
    let new = Entry::new(
        Verdict::Allow,
        rule,
        scope(options, shared)?,
        &policy.catalog,
    );
    let new = Entry {
        added: Some(Timestamp::now()),
        ..new
    };
    if let Some(session) = &options.session {
        store.grant_for_session(session, &[(new.rule.clone(), new.scope.clone())], None)?;
        say!("granted for that session: {}", grant::label(&new));
    } else {
        let edit = save::edit(&store.rules, |policy, document| {
            let gate = Gate::new(policy.clone());
            let comparer = Comparer::new(&gate);
            let covers = |known: &&std::sync::Arc<Entry>| {
                known.verdict == Verdict::Allow
                    && (known.says_the_same(&new) || comparer.covers(known, &new).is_some())
            };
            let covering = policy.entries().find(covers).cloned();
            if covering.is_none() {
                document.insert(Section::Grants, usize::MAX, std::slice::from_ref(&new))?;
            }
            Ok(covering)
        })?;
        match (&edit.outcome, edit.after.grants.entries.last()) {
            (Some(known), _) => {
                say!(
                    "no change: already covered by {} ({})",
                    grant::label(known),
                    visible(&known.source())
                )
            }
            (None, saved) => say!(
                "granted for {}: {} ({})",
                grant::audience(&new),
                grant::label(&new),
                visible(&saved.map(|saved| saved.source()).unwrap_or_default())
            ),
        }
    }
    let mut gate = Gate::new(policy);
    gate.grant(new.rule.clone(), new.scope.clone());
    if let Some((reach, _)) = why_too_broad(&new, &gate.policy.catalog) {
        warn!("warning: this grant {}", visible(&reach));
    }
    if let Some(other) = saving::hidden_by(&new, &gate) {
        warn!(
            "warning: this grant is useless while {} outranks it",
            visible(&other)
        );
    }
    Ok(())
}

fn scope(options: &Limits, shared: &Shared) -> Result<Scope> {
    let folder = options.folder.as_ref().map(|folder| {
        let given = shared
            .cwd
            .clone()
            .unwrap_or_default()
            .join(crate::world::with_home(
                folder,
                std::env::home_dir().as_deref(),
            ));
        given
            .canonicalize()
            .ok()
            .filter(|real| real.is_dir() && real.to_str().is_some())
            .ok_or_else(|| Error::io("use", &given, "it is not a folder"))
    });
    let repo = options.repo.then(|| {
        git::main_tree(&shared.project_root()?).ok_or_else(|| {
            Error::new("--repo only works inside a Git repository").help("use --in DIR")
        })
    });
    Ok(Scope {
        folder: folder.transpose()?,
        repo: repo.transpose()?,
        audience: shared
            .audience
            .filter(|audience| *audience != Audience::Personal),
        expires: options
            .length
            .map(|length| {
                Timestamp::now()
                    .checked_add(length)
                    .map_err(|_| Error::new("--for is too long"))
            })
            .transpose()?,
    })
}
