//! `callgate approvals revoke`

use std::path::Path;
use std::sync::Arc;

use super::grant;
use crate::cli::Shared;
use crate::error::{Error, Result};
use crate::policy::entry::Entry;
use crate::policy::phrase;
use crate::rule::Rule;
use crate::text::shell_quoted;
use crate::world::with_home;

const MOST_SUGGESTED: usize = 20;

#[derive(clap::Args)]
pub struct Options {
    /// A label from `approvals list`, a rule, or a bare phrase such as "git push"
    #[arg(conflicts_with = "all")]
    label: Option<String>,
    /// Only this tool, under any of its names
    #[arg(long)]
    tool: Option<String>,
    /// Remove every grant for --tool
    #[arg(long)]
    all: bool,
    /// Revoke among the grants of the host session with this id
    #[arg(long, value_name = "ID")]
    session: Option<String>,
}

pub fn run(options: &Options, shared: &Shared) -> Result<()> {
    if options.label.is_none() && !(options.all && options.tool.is_some()) {
        let error = Error::new(if options.all {
            "--all needs --tool"
        } else {
            "name the grant to revoke"
        });
        return Err(
            error.help("callgate approvals revoke --tool exec --all\ncallgate approvals revoke 'git push * anywhere'")
        );
    }
    let removed = grant::remove(
        &shared.store()?.of_session(options.session.as_deref()),
        |policy| {
            let grants = grant::select(policy, shared.audience, options.tool.as_deref());
            let picked = match &options.label {
                Some(label) => pick(label.trim(), &grants)?,
                None => grants,
            };
            if picked.is_empty() {
                let what = options
                    .label
                    .as_ref()
                    .or(options.tool.as_ref())
                    .cloned()
                    .unwrap_or_default();
                return Err(
                    Error::new(format!("no grant matches `{what}`")).help(what_works(
                        &policy.grants.entries.iter().collect::<Vec<_>>(),
                    )),
                );
            }
            Ok(picked.into_iter().cloned().collect())
        },
    )?;
    for entry in removed {
        say!(
            "revoked for {}: {}",
            grant::audience(&entry),
            grant::label(&entry)
        );
    }
    Ok(())
}

/// A label with its place removes every grant that has it. A short form must leave no choice.
fn pick<'g>(label: &str, grants: &[&'g Arc<Entry>]) -> Result<Vec<&'g Arc<Entry>>> {
    let matching = |is_it: &dyn Fn(&Entry) -> bool| {
        grants
            .iter()
            .copied()
            .filter(|entry| is_it(entry))
            .collect::<Vec<_>>()
    };
    let exact = matching(&|entry| grant::label(entry) == label);
    if !exact.is_empty() {
        return Ok(exact);
    }
    // netclaw writes `Bash token-prefix "git push" anywhere`.
    let netclaw = label.split_once(" \"").filter(|(kind, _)| {
        ["token-prefix", "legacy-exact", "exact"]
            .iter()
            .any(|word| kind.ends_with(word))
    });
    let (shell, plain) = netclaw.map_or((None, label.to_owned()), |(kind, rest)| {
        (
            Some(kind.starts_with("PowerShell")),
            rest.replacen('"', "", 1),
        )
    });
    let found = matching(&|entry| {
        let is_for_shell = shell
            .is_none_or(|is_powershell| is_powershell == entry.rule.pattern("shell").is_some());
        let is_named = |name: &String| {
            plain
                .strip_prefix(name)
                .is_some_and(|place| place.is_empty() || is_place_of(place, entry))
        };
        is_for_shell
            && (names(entry).iter().any(is_named)
                || label.parse::<Rule>().is_ok_and(|rule| rule == entry.rule))
    });
    if found
        .iter()
        .zip(found.iter().skip(1))
        .all(|(left, right)| left.says_the_same(right))
    {
        return Ok(found);
    }
    Err(Error::new(format!(
        "`{label}` is ambiguous: it matches {} grants",
        found.len()
    ))
    .help(what_works(&found)))
}

fn names(entry: &Entry) -> Vec<String> {
    let phrase = entry.command().and_then(phrase::of);
    let tool = entry.rule.fields.is_empty().then(|| {
        [
            entry.rule.tool.clone(),
            entry.tool.replace('/', "__"),
            format!("mcp__{}", entry.tool.replace('/', "__")),
        ]
    });
    [grant::subject(entry), entry.rule.to_string()]
        .into_iter()
        .chain(phrase)
        .chain(tool.into_iter().flatten())
        .collect()
}

fn is_place_of(place: &str, entry: &Entry) -> bool {
    let home = std::env::home_dir();
    let is = |given: &str, own: &Option<std::path::PathBuf>| {
        own.as_ref().is_some_and(|own| {
            with_home(own, home.as_deref())
                == with_home(Path::new(given.trim_end_matches("/.git")), home.as_deref())
        })
    };
    match (
        place
            .strip_prefix(" in repository ")
            .or(place.strip_prefix(" in repo ")),
        place.strip_prefix(" in "),
    ) {
        (Some(repo), _) => is(repo, &entry.scope.repo),
        (None, Some(folder)) => is(folder, &entry.scope.folder),
        (None, None) => place == " anywhere" && !entry.scope.has_place(),
    }
}

fn what_works(grants: &[&Arc<Entry>]) -> String {
    let line = |entry: &&Arc<Entry>| {
        format!(
            "callgate approvals revoke {} --audience {}",
            shell_quoted(&grant::label(entry)),
            grant::audience(entry)
        )
    };
    let lines: Vec<_> = grants.iter().take(MOST_SUGGESTED).map(line).collect();
    if lines.is_empty() {
        "there are no saved approvals; `callgate approvals list` shows them".to_owned()
    } else {
        lines.join("\n")
    }
}
