//! From an entry as YAML has it to an [`Entry`] or a [`Test`], with errors that point into the
//! file.

use std::path::PathBuf;
use std::sync::Arc;

use jiff::Timestamp;

use super::compose::Parsed;
use super::entry::Origin;
use super::file::{RawEntry, Section};
use super::source::Source;
use super::time::parse_time;
use super::{Test, typos};
use crate::analysis::catalog::Catalog;
use crate::call::Call;
use crate::error::{Error, Result};
use crate::policy::entry::Entry;
use crate::policy::scope::Scope;
use crate::rule::Rule;
use crate::verdict::Verdict;

pub fn entries(parsed: &Parsed, section: Section, catalog: &Catalog) -> Result<Vec<Arc<Entry>>> {
    let written = if section == Section::Grants {
        &parsed.file.grants
    } else {
        &parsed.file.rules
    };
    let mut entries = Vec::new();
    for (index, raw) in written.iter().flatten().enumerate() {
        let slot = Slot {
            source: &parsed.source,
            section,
            index,
            raw,
        };
        entries.push(Arc::new(slot.entry(catalog)?));
    }
    Ok(entries)
}

pub fn tests(parsed: &Parsed) -> Result<Vec<Test>> {
    let mut tests = Vec::new();
    for (index, raw) in parsed.file.tests.iter().flatten().enumerate() {
        let slot = Slot {
            source: &parsed.source,
            section: Section::Tests,
            index,
            raw,
        };
        tests.push(slot.test()?);
    }
    Ok(tests)
}

/// One written entry, and its place in its file.
struct Slot<'a> {
    source: &'a Arc<Source>,
    section: Section,
    index: usize,
    raw: &'a RawEntry,
}

impl Slot<'_> {
    /// With no `key`, the error points at the whole entry.
    fn blame(&self, key: &str, error: Error) -> Error {
        self.source
            .blame(error, self.section.key(), self.index, key)
    }

    fn verdict(&self) -> Result<(Verdict, &str)> {
        let (verdict, text) = self.raw.verdict().map_err(|error| self.blame("", error))?;
        typos::yaml_escape(text).map_err(|error| self.blame(verdict.as_str(), error))?;
        Ok((verdict, text))
    }

    fn entry(&self, catalog: &Catalog) -> Result<Entry> {
        let (verdict, text) = self.verdict()?;
        let blame_the_rule = |error| self.blame(verdict.as_str(), error);
        if verdict != Verdict::Allow {
            if self.section == Section::Grants {
                let help = format!("move this {verdict} under `rules:`");
                return Err(self.blame("", Error::new("a grant can only allow").help(help)));
            }
            typos::look_alike(text).map_err(blame_the_rule)?;
        }
        if self.raw.keep_denies && verdict != Verdict::Ask {
            return Err(self.blame(
                "",
                Error::new("`keep_denies` is only for an ask").help("remove that key"),
            ));
        }
        let rule = Rule::parse_lazily(text).map_err(blame_the_rule)?;
        let scope = Scope {
            folder: self.folder("in", self.raw.folder.as_deref())?,
            repo: self.folder("repo", self.raw.repo.as_deref())?,
            audience: self.raw.audience,
            expires: self.time("expires", self.raw.expires.as_deref())?,
        };
        Ok(Entry {
            except: self.exceptions(verdict, catalog)?,
            keeps_denies: self.raw.keep_denies,
            added: self.time("added", self.raw.added.as_deref())?,
            reason: self.raw.reason.as_deref().map(str::to_owned),
            origin: Origin::File {
                source: self.source.clone(),
                section: self.section,
                index: self.index,
            },
            ..Entry::new(verdict, rule, scope, catalog)
        })
    }

    fn exceptions(&self, verdict: Verdict, catalog: &Catalog) -> Result<Vec<Entry>> {
        let mut exceptions = Vec::new();
        for text in self.raw.except.iter().flatten() {
            if verdict == Verdict::Allow {
                return Err(self.blame(
                    "",
                    Error::new("`except` is only for an ask or deny")
                        .help("put an ask or deny above this allow"),
                ));
            }
            let rule = text.parse().map_err(|error: Error| {
                self.blame("", Error::new(format!("in `except`: {}", error.message())))
            })?;
            exceptions.push(Entry::grant(rule, Scope::default(), catalog));
        }
        Ok(exceptions)
    }

    fn folder(&self, key: &str, text: Option<&str>) -> Result<Option<PathBuf>> {
        if matches!(text, Some("" | "null")) {
            let error = Error::new(format!("`{key}` names no folder"));
            return Err(self.blame("", error.help("give a folder, or remove the key")));
        }
        Ok(text.map(PathBuf::from))
    }

    fn time(&self, key: &str, text: Option<&str>) -> Result<Option<Timestamp>> {
        text.map(parse_time)
            .transpose()
            .map_err(|error| self.blame(key, error))
    }

    fn test(&self) -> Result<Test> {
        let (wanted, text) = self.verdict()?;
        let mut call: Call = text
            .parse()
            .map_err(|error| self.blame(wanted.as_str(), error))?;
        if let Some(folder) = self.raw.folder.as_deref().or(self.raw.repo.as_deref()) {
            call = call.with_cwd(folder);
        }
        if let Some(audience) = self.raw.audience {
            call = call.with_audience(audience);
        }
        Ok(Test {
            wanted,
            call,
            source: self.source.clone(),
            index: self.index,
        })
    }
}
