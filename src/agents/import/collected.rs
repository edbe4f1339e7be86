//! What has come of a source file's entries.

use jiff::Timestamp;

use crate::analysis::secret::{holds_secret, mask};
use crate::gate::Gate;
use crate::policy::entry::Entry;
use crate::policy::file::Section;
use crate::policy::scope::Scope;
use crate::policy::{Policy, typos};
use crate::rule::{Rule, ToolName};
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
    /// A gate with the user's catalog and no rules.
    pub(super) gate: Gate,
}

/// One rule that a source's entry becomes.
pub struct Carried {
    pub section: Section,
    pub verdict: Verdict,
    pub rule: Rule,
    pub scope: Scope,
    pub added: Option<Timestamp>,
    pub reason: Option<String>,
}

/// What something of the source becomes, or the reason to leave it out.
pub type Translated<T> = std::result::Result<T, String>;
/// The rules for one entry.
pub type Translation = Translated<Vec<Carried>>;

impl Carried {
    /// An allow becomes a grant, and anything else a rule.
    pub fn new(verdict: Verdict, rule: Rule, scope: Scope) -> Self {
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

    fn check(&self) -> Translated<()> {
        let text = self.rule.to_string();
        if self.verdict != Verdict::Allow
            && let Err(typo) = typos::look_alike(&text)
        {
            return Err(format!(
                "a character in it would never match: {}",
                typo.message()
            ));
        }
        // A rule that does not read back as itself would break the file, or mean something else.
        if !text.parse::<Rule>().is_ok_and(|read| read == self.rule) {
            return Err("it cannot be written as a rule".to_owned());
        }
        Ok(())
    }
}

impl Import {
    pub(super) fn new(policy: &Policy) -> Self {
        let gate = Gate::new(Policy {
            catalog: policy.catalog.clone(),
            ..Policy::default()
        });
        Self {
            format: "",
            entries: Vec::new(),
            carried: 0,
            left_out: Vec::new(),
            notes: Vec::new(),
            gate,
        }
    }

    pub(super) fn tool_name(&self, spelling: &str) -> ToolName {
        self.gate.catalog().tool_name(spelling)
    }

    /// `source` is the entry as the source has it.
    pub(super) fn take(&mut self, source: &str, outcome: Translation) {
        let rules = match checked(source, outcome) {
            Ok(rules) => rules,
            Err(reason) => return self.leave_out(source, &reason),
        };
        self.carried += 1;
        for carried in rules {
            let mut entry = Entry::new(
                carried.verdict,
                carried.rule,
                carried.scope,
                self.gate.catalog(),
            );
            entry.reason = carried.reason;
            entry.added = carried.added;
            if carried.section == Section::Grants {
                entry.added.get_or_insert_with(Timestamp::now);
            }
            self.entries.push((carried.section, entry));
        }
    }

    pub(super) fn leave_out(&mut self, source: &str, reason: &str) {
        self.left_out
            .push((mask(source).into_owned(), reason.to_owned()));
    }

    pub(super) fn note(&mut self, note: impl Into<String>) {
        let note = note.into();
        if !self.notes.contains(&note) {
            self.notes.push(note);
        }
    }
}

fn checked(source: &str, outcome: Translation) -> Translation {
    if holds_secret(source) {
        return Err("it seems to hold a secret".to_owned());
    }
    let rules = outcome?;
    for carried in &rules {
        carried.check()?;
    }
    Ok(rules)
}
