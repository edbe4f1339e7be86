//! `callgate approvals add`

use std::path::PathBuf;

use jiff::{SignedDuration, Timestamp};

use crate::cli::flags::Shared;
use crate::error::{Error, Result};
use crate::gate::Gate;
use crate::policy::entry::Entry;
use crate::policy::scope::Scope;
use crate::policy::short;
use crate::policy::time::parse_length;
use crate::rule::Rule;
use crate::store::grants;
use crate::text::visible;
use crate::verdict::Verdict;
use crate::workbench::lint::breadth::why_too_broad;
use crate::workbench::{description, edits};
use crate::world::from_home;
use crate::world::view::CallView;

#[derive(clap::Args)]
pub struct Options {
    /// A rule, such as "npm test *" or "write(docs/)"
    rule: String,
    #[command(flatten)]
    limits: Limits,
}

/// Where and how long a grant applies.
#[derive(clap::Args)]
pub struct Limits {
    /// Only in this folder and under it
    #[arg(long = "in", value_name = "DIR", conflicts_with = "repo")]
    folder: Option<PathBuf>,
    /// Only in this Git repository and its worktrees
    #[arg(long)]
    repo: bool,
    /// Only for this long: 30m, 2h, 7d
    #[arg(long = "for", value_name = "TIME", value_parser = parse_length)]
    length: Option<SignedDuration>,
    /// Only for the host session with this id
    #[arg(long, value_name = "ID")]
    session: Option<String>,
}

pub fn run(options: &Options, shared: &Shared) -> Result<()> {
    for rule in short::read_and_compile(
        &options.rule,
        Verdict::Allow,
        &shared.store()?.policy()?.catalog,
    )? {
        save(rule, &options.limits, shared)?;
    }
    Ok(())
}

pub fn save(rule: Rule, limits: &Limits, shared: &Shared) -> Result<()> {
    edits::refuse_secrets(&rule)?;
    let store = shared.store()?;
    let policy = store.policy()?;
    let grant = Entry::grant(rule, limits.scope(shared)?, &policy.catalog);
    let label = grants::label(&grant);
    if let Some(session) = &limits.session {
        store.grant_for_session(session, std::slice::from_ref(&grant))?;
        say!("granted for that session: {label}");
    } else {
        let edit = edits::add_grant(&grant, &store.rules)?;
        if let Some(known) = &edit.outcome {
            say!(
                "no change: already allowed by {} ({})",
                grants::label(known),
                visible(&known.source())
            );
        } else if let Some(saved) = edit.after.grants.entries.last() {
            say!(
                "granted for {}: {label} ({})",
                grants::audience(&grant),
                visible(&saved.source())
            );
        }
    }
    let gate = Gate::new(policy)
        .what_if()
        .grants(std::slice::from_ref(&grant));
    say!("it {}", description::of(&grant, &gate));
    if let Some(complaint) = why_too_broad(&grant, gate.catalog()) {
        warn!("warning: this grant {}", visible(&complaint.message));
    }
    if let Some(other) = edits::hidden_by(&grant, &gate) {
        warn!(
            "warning: this grant is useless while {} outranks it",
            visible(&other.cited())
        );
    }
    Ok(())
}

impl Limits {
    fn scope(&self, shared: &Shared) -> Result<Scope> {
        let mut scope = Scope::of_grant_for(shared.audience.unwrap_or_default());
        if let Some(folder) = &self.folder {
            let given = shared
                .cwd
                .clone()
                .unwrap_or_default()
                .join(from_home(folder));
            match given.canonicalize() {
                Ok(real) if real.is_dir() && real.to_str().is_some() => scope.folder = Some(real),
                _ => return Err(Error::io("use", &given, "it is not a folder")),
            }
        }
        if self.repo {
            let Some(repo) = CallView::here().repository(&shared.project_root()?) else {
                return Err(
                    Error::new("--repo only works inside a Git repository").help("use --in DIR")
                );
            };
            scope.repo = Some(repo);
        }
        if let Some(length) = self.length {
            scope.expires = Some(
                Timestamp::now()
                    .checked_add(length)
                    .map_err(|_| Error::new("--for is too long"))?,
            );
        }
        Ok(scope)
    }
}
