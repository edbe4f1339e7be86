//! `callgate approvals trust-verb`

use std::path::PathBuf;

use jiff::{SignedDuration, Timestamp};

use super::grant;
use crate::cli::{Shared, saving, time};
use crate::error::{Error, Result};
use crate::gate::Gate;
use crate::import::phrase::{self, Shell};
use crate::lint::breadth::no_gate;
use crate::lint::cover::Comparer;
use crate::policy::entry::{Entry, Section};
use crate::policy::scope::Scope;
use crate::profile::Profiles;
use crate::rule::Rule;
use crate::rule::ToolName;
use crate::store::save;
use crate::text::visible;
use crate::verdict::{Audience, Verdict};
use crate::world::git;

#[derive(clap::Args)]
pub struct Options {
    /// A program and its subcommands, such as "git push"; for another tool, its full name
    #[arg(required_unless_present = "all", conflicts_with = "all")]
    phrase: Option<String>,
    /// The tool [default: exec]
    #[arg(long)]
    tool: Option<String>,
    /// Grant the whole of --tool, which may be server/*
    #[arg(long, requires = "tool")]
    all: bool,
    /// The shell that the phrase is for [default: bash]
    #[arg(long, ignore_case = true)]
    shell: Option<Shell>,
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
    let store = shared.store()?;
    let policy = store.policy()?;
    let new = Entry::new(Verdict::Allow, rule(options, &policy.profiles)?, scope(options, shared)?, &policy.profiles);
    let new = Entry { added: Some(Timestamp::now()), ..new };
    if let Some(session) = &options.session {
        store.grant_for_session(session, &[(new.rule.clone(), new.scope.clone())])?;
        say!("granted for that session: {}", grant::label(&new));
    } else {
        let edit = save::edit(&store.rules, |policy, document| {
            let gate = Gate::new(policy.clone());
            let comparer = Comparer::new(&gate);
            let covers = |known: &&std::sync::Arc<Entry>| {
                known.verdict == Verdict::Allow && (known.says_the_same(&new) || comparer.covers(known, &new).is_some())
            };
            let covering = policy.entries().find(covers).cloned();
            if covering.is_none() {
                document.insert(Section::Grants, usize::MAX, std::slice::from_ref(&new))?;
            }
            Ok(covering)
        })?;
        match (&edit.outcome, edit.after.grants.entries.last()) {
            (Some(known), _) => {
                say!("no change: already covered by {} ({})", grant::label(known), visible(&known.source()))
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
    if let Some((reach, _)) = no_gate(&new, &gate.policy.profiles) {
        warn!("warning: this grant {}", visible(&reach));
    }
    if let Some(other) = saving::hidden_by(&new, &gate) {
        warn!("warning: this grant is useless while {} outranks it", visible(&other));
    }
    Ok(())
}

fn rule(options: &Options, profiles: &Profiles) -> Result<Rule> {
    let tool = profiles.tool_name(options.tool.as_deref().unwrap_or("exec"));
    let is_powershell = options.tool.as_ref().is_some_and(|tool| tool.eq_ignore_ascii_case("powershell"));
    match &options.phrase {
        Some(phrase) if tool == ToolName::Exec => phrase::rule(
            phrase,
            options.shell.unwrap_or(if is_powershell { Shell::Powershell } else { Shell::Bash }),
            profiles,
        ),
        _ if options.shell.is_some() => Err(Error::new("--shell is only for a command phrase")),
        Some(phrase) if profiles.tool_name(phrase.trim()) != tool || tool.contains('*') => {
            Err(Error::new(format!("for this tool the phrase must be its full name, `{tool}`"))
                .help("or grant it with --all in place of the phrase"))
        }
        // `WebFetch` keeps its own name, which limits the grant to GET.
        _ => format!("{}({{}})", options.tool.as_deref().filter(|_| tool == ToolName::Http).unwrap_or(&tool))
            .parse()
            .ok()
            .filter(|rule: &Rule| rule.fields.is_empty())
            .ok_or_else(|| Error::new(format!("`{tool}` is not a tool's name"))),
    }
}

fn scope(options: &Options, shared: &Shared) -> Result<Scope> {
    let folder = options.folder.as_ref().map(|folder| {
        let given = shared
            .cwd
            .clone()
            .unwrap_or_default()
            .join(crate::world::with_home(folder, std::env::home_dir().as_deref()));
        given
            .canonicalize()
            .ok()
            .filter(|real| real.is_dir() && real.to_str().is_some())
            .ok_or_else(|| Error::io("use", &given, "it is not a folder"))
    });
    let repo = options.repo.then(|| {
        git::main_tree(&shared.project_root()?)
            .ok_or_else(|| Error::new("--repo only works inside a Git repository").help("use --in DIR"))
    });
    Ok(Scope {
        folder: folder.transpose()?,
        repo: repo.transpose()?,
        audience: shared.audience.filter(|audience| *audience != Audience::Personal),
        expires: options
            .length
            .map(|length| Timestamp::now().checked_add(length).map_err(|_| Error::new("--for is too long")))
            .transpose()?,
    })
}
