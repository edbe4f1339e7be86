//! How a saved grant is named, and found again by its name.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use crate::error::{Error, Result};
use crate::policy::entry::Entry;
use crate::policy::phrase;
use crate::policy::phrase::Shell;
use crate::policy::scope::Scope;
use crate::rule::Rule;
use crate::text::{shell_quoted, visible};
use crate::verdict::{Audience, Verdict};
use crate::world::from_home;

const MOST_SUGGESTED: usize = 20;

pub fn audience(grant: &Entry) -> Audience {
    grant.scope.audience.unwrap_or_default()
}

/// What it allows, in short: `git push *`, `notion/search` or `write path=/tmp/*`.
pub fn subject(grant: &Entry) -> String {
    let mut words = Vec::new();
    if let Some(command) = grant.command() {
        let phrase = if command.glob().is_some() {
            None
        } else {
            phrase::of(command)
        };
        words.push(phrase.unwrap_or(command.as_str().to_owned()));
        for (field, pattern) in &grant.rule.fields {
            if field.name() != "command" {
                words.push(format!("({})", pattern.as_str()));
            }
        }
    } else {
        words.push(grant.tool.to_string());
        for (field, pattern) in &grant.rule.fields {
            words.push(format!("{}={}", field.name(), pattern.as_str()));
        }
    }
    visible(&words.join(" ")).into_owned()
}

/// What `revoke` takes.
pub fn label(grant: &Entry) -> String {
    format!("{} {}", subject(grant), visible(&grant.scope.place()))
}

/// A label with its place picks every grant that has it. A short form must leave no choice.
pub fn pick(given: &str, grants: &[Arc<Entry>]) -> Result<Vec<Arc<Entry>>> {
    let exact: Vec<_> = grants
        .iter()
        .filter(|grant| label(grant) == given)
        .cloned()
        .collect();
    if !exact.is_empty() {
        return Ok(exact);
    }
    let short = ShortLabel::read(given);
    let found: Vec<_> = grants
        .iter()
        .filter(|grant| short.names(grant))
        .cloned()
        .collect();
    if let Some(first) = found.first()
        && found.iter().any(|other| !other.says_the_same(first))
    {
        let error = Error::new(format!(
            "`{given}` is ambiguous: it matches {} grants",
            found.len()
        ));
        return Err(error.help(ways_to_revoke(&found)));
    }
    Ok(found)
}

/// A phrase, a rule or a tool's name, perhaps followed by a place.
struct ShortLabel {
    text: String,
    rule: Option<Rule>,
    shell: Option<Shell>,
}

impl ShortLabel {
    fn read(given: &str) -> Self {
        let mut label = Self {
            text: given.to_owned(),
            rule: Rule::read(given, Verdict::Allow)
                .ok()
                .and_then(|mut rules| rules.pop()),
            shell: None,
        };
        // netclaw writes `Bash token-prefix "git push" anywhere`.
        if let Some((kind, rest)) = given.split_once(" \"")
            && (kind.ends_with("token-prefix") || kind.ends_with("exact"))
        {
            label.text = rest.replacen('"', "", 1);
            label.shell = Some(if kind.starts_with("PowerShell") {
                Shell::Powershell
            } else {
                Shell::Bash
            });
        }
        label
    }

    fn names(&self, grant: &Entry) -> bool {
        let its_shell = if grant.rule.pattern("shell").is_some() {
            Shell::Powershell
        } else {
            Shell::Bash
        };
        if self.shell.is_some_and(|shell| shell != its_shell) {
            return false;
        }
        for name in short_names(grant) {
            if let Some(place) = self.text.strip_prefix(&name)
                && (place.is_empty() || is_place_of(place, &grant.scope))
            {
                return true;
            }
        }
        self.rule.as_ref() == Some(&grant.rule)
    }
}

fn short_names(grant: &Entry) -> Vec<String> {
    let mut names = vec![subject(grant), grant.rule.to_string(), grant.rule.long()];
    names.extend(grant.command().and_then(phrase::of));
    if grant.rule.fields.is_empty() {
        let with_underscores = grant.tool.replace('/', "__");
        names.extend([
            grant.rule.tool.clone(),
            format!("mcp__{with_underscores}"),
            with_underscores,
        ]);
    }
    names
}

fn is_place_of(place: &str, scope: &Scope) -> bool {
    let is = |given: &str, own: &Option<PathBuf>| {
        let given = from_home(Path::new(given.trim_end_matches("/.git")));
        own.as_deref().map(from_home) == Some(given)
    };
    if let Some(repo) = place
        .strip_prefix(" in repository ")
        .or(place.strip_prefix(" in repo "))
    {
        is(repo, &scope.repo)
    } else if let Some(folder) = place.strip_prefix(" in ") {
        is(folder, &scope.folder)
    } else {
        place == " anywhere" && !scope.has_place()
    }
}

pub fn revoke_command(grant: &Entry) -> String {
    format!("callgate approvals revoke {}", shell_quoted(&label(grant)))
}

/// For the help of an error.
pub fn ways_to_revoke(grants: &[Arc<Entry>]) -> String {
    if grants.is_empty() {
        return "there are no saved approvals; `callgate approvals list` shows them".to_owned();
    }
    let mut lines = Vec::new();
    for grant in grants.iter().take(MOST_SUGGESTED) {
        lines.push(format!(
            "{} --audience {}",
            revoke_command(grant),
            audience(grant)
        ));
    }
    lines.join("\n")
}
