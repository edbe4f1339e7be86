//! Bringing rules over from other tools.

mod claude;
mod codex;
mod cursor;
mod gemini;
mod netclaw;
mod opencode;
mod origin;
mod paths;

use std::collections::HashSet;
use std::path::Path;

use jiff::Timestamp;
use serde_json::Value;

use crate::agents::hosts::jsonc;
use crate::analysis::secret::{holds_secret, mask};
use crate::error::{Error, Result};
use crate::gate::Gate;
use crate::policy::entry::Entry;
use crate::policy::file::Section;
use crate::policy::scope::Scope;
use crate::policy::{Policy, typos};
use crate::rule::Rule;
use crate::store::document::Document;
use crate::verdict::Verdict;

/// What a source file amounts to.
pub struct Import {
    pub format: &'static str,
    /// In the order that keeps the source's precedence.
    pub entries: Vec<(Section, Entry)>,
    /// How many of the source's entries were carried over.
    pub carried: usize,
    /// Each entry that was left out, with the reason.
    pub left_out: Vec<(String, String)>,
    /// Where the meaning differs.
    pub notes: Vec<String>,
    gate: Gate,
}

/// One rule that a source's entry becomes.
struct Carried {
    section: Section,
    verdict: Verdict,
    rule: Rule,
    scope: Scope,
    added: Option<Timestamp>,
    reason: Option<String>,
}

/// The rules for one entry, or the reason to leave it out.
type Outcome = std::result::Result<Vec<Carried>, String>;

impl Carried {
    /// An allow becomes a grant, and anything else a rule.
    fn new(verdict: Verdict, rule: Rule, scope: Scope) -> Self {
        Self {
            section: if verdict == Verdict::Allow {
                Section::Grants
            } else {
                Section::Rules
            },
            verdict,
            rule,
            scope,
            added: None,
            reason: None,
        }
    }
}

impl Import {
    /// `path` is absolute. It tells a project's settings from the user's.
    pub fn read(text: &str, path: &Path, policy: &Policy) -> Result<Self> {
        let text = crate::text::without_bom(text);
        let gate = Gate::new(Policy {
            catalog: policy.catalog.clone(),
            ..Policy::default()
        });
        let mut import = Self {
            format: "",
            entries: Vec::new(),
            carried: 0,
            left_out: Vec::new(),
            notes: Vec::new(),
            gate,
        };
        import
            .read_any(text, path)
            .map(|()| import)
            .map_err(|error| error.in_file(Some(path)))
    }

    fn read_any(&mut self, text: &str, path: &Path) -> Result<()> {
        let unknown = || {
            Error::new("this is not a format that callgate imports").help(
                "it reads the rules of Claude Code and Cursor (`permissions`), Codex (.rules), Gemini CLI (.toml), \
                 opencode (`permission`) and netclaw",
            )
        };
        let extension = path
            .extension()
            .and_then(|extension| extension.to_str())
            .unwrap_or_default();
        let has_line = |start: &str| {
            text.split(['\n', '\r'])
                .any(|line| line.trim_start().starts_with(start))
        };
        if extension == "rules" || has_line("prefix_rule") {
            return codex::read(text, path, self);
        } else if has_line("[[rule]]") {
            return gemini::read(text, path, self);
        } else if extension != "json" && !has_line("{") {
            return Err(unknown());
        }
        let json = Value::Object(jsonc::parse(text, true)?);
        if let Some(permissions) = json.get("permissions") {
            if cursor::owns(permissions, path)? {
                cursor::read(permissions, path, self)
            } else {
                claude::read(permissions, path, self)
            }
        } else if let Some(permission) = json.get("permission") {
            opencode::read(permission, path, self)
        } else if json.get("audiences").is_some() {
            netclaw::read_grants(&json, self)
        } else {
            netclaw::read_policy(netclaw::get(&json, "Tools").ok_or_else(unknown)?, self)
        }
    }

    fn take(&mut self, source: &str, outcome: Outcome) {
        // A rule that does not read back as itself would break the file, or mean something else.
        let is_sound = |carried: &Carried| {
            carried
                .rule
                .to_string()
                .parse::<Rule>()
                .is_ok_and(|read| read == carried.rule)
        };
        let slip = outcome
            .iter()
            .flatten()
            .filter(|carried| carried.verdict != Verdict::Allow)
            .find_map(|carried| typos::look_alike(&carried.rule.to_string()).err());
        match slip.map_or(outcome, |slip| {
            Err(format!(
                "a character in it would never match: {}",
                slip.message()
            ))
        }) {
            _ if holds_secret(source) => self.leave_out(source, "it seems to hold a secret"),
            Ok(rules) if !rules.iter().all(is_sound) => {
                self.leave_out(source, "it cannot be written as a rule")
            }
            Ok(rules) => {
                self.carried += 1;
                for Carried {
                    section,
                    verdict,
                    rule,
                    scope,
                    added,
                    reason,
                } in rules
                {
                    let added = added.or((section == Section::Grants).then(Timestamp::now));
                    self.entries.push((
                        section,
                        Entry {
                            added,
                            reason,
                            ..Entry::new(verdict, rule, scope, &self.gate.policy.catalog)
                        },
                    ));
                }
            }
            Err(reason) => self.leave_out(source, &reason),
        }
    }

    fn leave_out(&mut self, source: &str, reason: &str) {
        self.left_out
            .push((mask(source).into_owned(), reason.to_owned()));
    }

    fn note(&mut self, note: String) {
        if !self.notes.contains(&note) {
            self.notes.push(note);
        }
    }

    /// Adds the entries that `policy` lacks, and returns them.
    ///
    /// Leading denies go first. The other rules go after the user's last deny, so that they loosen none.
    pub fn merge(&self, policy: &Policy, document: &mut Document) -> Result<Vec<Entry>> {
        let (mut first, mut later, mut grants) = (Vec::new(), Vec::new(), Vec::new());
        let mut known: HashSet<_> = policy
            .entries()
            .filter_map(|entry| Some((entry.slot()?.0.key(), entry.meaning())))
            .collect();
        let mut is_leading = true;
        for (section, entry) in &self.entries {
            is_leading &= *section == Section::Grants || entry.verdict == Verdict::Deny;
            if known.insert((section.key(), entry.meaning())) {
                let list = if *section == Section::Grants {
                    &mut grants
                } else if is_leading {
                    &mut first
                } else {
                    &mut later
                };
                list.push(entry.clone());
            }
        }
        let after_denies = policy
            .rules
            .entries
            .iter()
            .rposition(|entry| entry.verdict == Verdict::Deny)
            .map_or(0, |last| last + 1);
        document.insert(Section::Rules, after_denies, &later)?;
        document.insert(Section::Rules, 0, &first)?;
        document.insert(Section::Grants, usize::MAX, &grants)?;
        Ok([first, later, grants].concat())
    }
}
