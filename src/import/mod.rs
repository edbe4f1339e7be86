//! Bringing rules over from other tools.

mod claude;
mod netclaw;
pub mod phrase;

use std::path::Path;

use jiff::Timestamp;
use serde_json::Value;

use crate::error::{Error, Result};
use crate::gate::Gate;
use crate::policy::Policy;
use crate::policy::entry::{Entry, Section};
use crate::policy::scope::Scope;
use crate::rule::Rule;
use crate::secret::{holds_secret, mask};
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
}

/// The rules for one entry, or the reason to leave it out.
type Outcome = std::result::Result<Vec<Carried>, String>;

impl Carried {
    /// An allow becomes a grant, and anything else a rule.
    fn new(verdict: Verdict, rule: Rule, scope: Scope) -> Self {
        Self {
            section: if verdict == Verdict::Allow { Section::Grants } else { Section::Rules },
            verdict,
            rule,
            scope,
            added: None,
        }
    }
}

impl Import {
    /// `path` is absolute. It tells a project's settings from the user's.
    pub fn read(text: &str, path: &Path, policy: &Policy) -> Result<Self> {
        let text = crate::text::without_bom(text);
        let json: Value = serde_json::from_str(text).map_err(|cause| Error::json(cause, text).in_file(Some(path)))?;
        let gate = Gate::new(Policy { profiles: policy.profiles.clone(), ..Policy::default() });
        let mut import =
            Self { format: "", entries: Vec::new(), carried: 0, left_out: Vec::new(), notes: Vec::new(), gate };
        let read = if let Some(permissions) = json.get("permissions") {
            claude::read(permissions, path, &mut import)
        } else if json.get("audiences").is_some() {
            netclaw::read_grants(&json, &mut import)
        } else if let Some(tools) = netclaw::get(&json, "Tools") {
            netclaw::read_policy(tools, &mut import)
        } else {
            Err(Error::new("this is not a format that callgate imports")
                .help("it reads Claude Code's settings.json (with `permissions`), and netclaw's tool-approvals.json and netclaw.json"))
        };
        read.map(|()| import).map_err(|error| error.in_file(Some(path)))
    }

    fn take(&mut self, source: &str, outcome: Outcome) {
        // A rule that does not read back as itself would break the file, or mean something else.
        let is_sound =
            |carried: &Carried| carried.rule.to_string().parse::<Rule>().is_ok_and(|read| read == carried.rule);
        match outcome {
            _ if holds_secret(source) => self.leave_out(source, "it seems to hold a secret"),
            Ok(rules) if !rules.iter().all(is_sound) => self.leave_out(source, "it cannot be written as a rule"),
            Ok(rules) => {
                self.carried += 1;
                for Carried { section, verdict, rule, scope, added } in rules {
                    let added = added.or((section == Section::Grants).then(Timestamp::now));
                    self.entries.push((
                        section,
                        Entry { added, ..Entry::new(verdict, rule, scope, &self.gate.policy.profiles) },
                    ));
                }
            }
            Err(reason) => self.leave_out(source, &reason),
        }
    }

    fn leave_out(&mut self, source: &str, reason: &str) {
        self.left_out.push((mask(source).into_owned(), reason.to_owned()));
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
        let (mut rules, mut grants) = (Vec::<Entry>::new(), Vec::<Entry>::new());
        for (section, entry) in &self.entries {
            let (known, new) =
                if *section == Section::Grants { (&policy.grants, &mut grants) } else { (&policy.rules, &mut rules) };
            if !known.entries.iter().map(|known| &**known).chain(new.iter()).any(|known| known.says_the_same(entry)) {
                new.push(entry.clone());
            }
        }
        let leading = self
            .entries
            .iter()
            .filter(|(section, _)| *section == Section::Rules)
            .take_while(|(_, entry)| entry.verdict == Verdict::Deny);
        let leading: Vec<_> = leading.map(|(_, entry)| entry).collect();
        let (first, later): (Vec<_>, Vec<_>) =
            rules.iter().cloned().partition(|entry| leading.iter().any(|lead| lead.says_the_same(entry)));
        let after_denies =
            policy.rules.entries.iter().rposition(|entry| entry.verdict == Verdict::Deny).map_or(0, |last| last + 1);
        document.insert(Section::Rules, after_denies, &later)?;
        document.insert(Section::Rules, 0, &first)?;
        document.insert(Section::Grants, usize::MAX, &grants)?;
        Ok([rules, grants].concat())
    }
}
