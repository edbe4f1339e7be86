//! From the entries as YAML has them to [`Entry`] and [`Test`], with errors that point into the
//! file.

use std::path::PathBuf;
use std::sync::Arc;

use jiff::Timestamp;

use super::compose::Parsed;
use super::entry::{Entry, Origin};
use super::file::{RawEntry, Section, Slot};
use super::scope::Scope;
use super::source::Source;
use super::time::parse_time;
use super::{Test, short, typos};
use crate::analysis::catalog::Catalog;
use crate::call::Call;
use crate::diagnostic::Diagnostic;
use crate::error::{Error, Result};
use crate::rule::Rule;
use crate::verdict::Verdict;

/// Past this many, finding each one's line would take long, and nobody would read on.
const MOST_ERRORS: usize = 200;

/// Reads entries and tests, and keeps the errors of those that it cannot read.
pub struct Reader<'a> {
    pub catalog: &'a Catalog,
    pub errors: Vec<Diagnostic>,
}

/// One entry, and its place in its file.
struct Written<'a> {
    source: &'a Arc<Source>,
    section: Section,
    index: usize,
    raw: &'a RawEntry,
}

/// The keys that the rules of one entry share.
struct Shared {
    scope: Scope,
    except: Vec<Entry>,
    added: Option<Timestamp>,
}

fn written_in(parsed: &Parsed, section: Section) -> impl Iterator<Item = Written<'_>> {
    let list = match section {
        Section::Rules => &parsed.file.rules,
        Section::Grants => &parsed.file.grants,
        Section::Tests => &parsed.file.tests,
    };
    list.iter()
        .flatten()
        .enumerate()
        .map(move |(index, raw)| Written {
            source: &parsed.source,
            section,
            index,
            raw,
        })
}

impl Reader<'_> {
    pub fn entries(&mut self, parsed: &Parsed, section: Section) -> Vec<Arc<Entry>> {
        let mut entries = Vec::new();
        for written in written_in(parsed, section) {
            if self.errors.len() < MOST_ERRORS {
                self.add_entries(&written, &mut entries);
            }
        }
        entries
    }

    fn add_entries(&mut self, written: &Written<'_>, entries: &mut Vec<Arc<Entry>>) {
        let Some((verdict, texts)) = self.keep(written.verdict()) else {
            return;
        };
        let shared = self.keep(written.shared(verdict, self.catalog));
        for (item, text) in texts.iter().enumerate() {
            if self.errors.len() >= MOST_ERRORS {
                return;
            }
            let slot = written.slot(item);
            let rules = rules_in(text, verdict, self.catalog)
                .map_err(|error| written.source.blame_rule(error, slot));
            let (Some(rules), Some(shared)) = (self.keep(rules), &shared) else {
                continue;
            };
            for rule in rules {
                entries.push(Arc::new(Entry {
                    except: shared.except.clone(),
                    keeps_denies: written.raw.keep_denies,
                    added: shared.added,
                    reason: written.raw.reason.as_deref().map(str::to_owned),
                    origin: Origin::File {
                        source: written.source.clone(),
                        slot,
                    },
                    ..Entry::new(verdict, rule, shared.scope.clone(), self.catalog)
                }));
            }
        }
    }

    pub fn tests(&mut self, parsed: &Parsed) -> Vec<Test> {
        let mut tests = Vec::new();
        for written in written_in(parsed, Section::Tests) {
            if self.errors.len() >= MOST_ERRORS {
                break;
            }
            let Some((wanted, texts)) = self.keep(written.verdict()) else {
                continue;
            };
            for (item, text) in texts.iter().enumerate() {
                tests.extend(self.keep(written.test(wanted, text, item)));
            }
        }
        tests
    }

    fn keep<T>(&mut self, outcome: Result<T>) -> Option<T> {
        outcome
            .inspect_err(|error| self.errors.extend(error.diagnostics().cloned()))
            .ok()
    }
}

fn rules_in(text: &str, verdict: Verdict, catalog: &Catalog) -> Result<Vec<Rule>> {
    typos::yaml_escape(text)?;
    if verdict != Verdict::Allow {
        typos::look_alike(text)?;
    }
    short::read(text, verdict, catalog)
}

impl Written<'_> {
    fn slot(&self, item: usize) -> Slot {
        Slot {
            section: self.section,
            index: self.index,
            item,
        }
    }

    /// With no `key`, the error points at the whole entry.
    fn blame(&self, key: &str, error: Error) -> Error {
        self.source
            .blame(error, self.section.key(), self.index, key)
    }

    fn verdict(&self) -> Result<(Verdict, &[Box<str>])> {
        self.raw.verdict().map_err(|error| self.blame("", error))
    }

    fn shared(&self, verdict: Verdict, catalog: &Catalog) -> Result<Shared> {
        if verdict != Verdict::Allow && self.section == Section::Grants {
            let help = format!("move this {verdict} under `rules:`");
            return Err(self.blame("", Error::new("a grant can only allow").help(help)));
        }
        if self.raw.keep_denies && verdict != Verdict::Ask {
            return Err(self.blame(
                "",
                Error::new("`keep_denies` is only for an ask").help("remove that key"),
            ));
        }
        let scope = Scope {
            folder: self.folder("in", self.raw.folder.as_deref())?,
            repo: self.folder("repo", self.raw.repo.as_deref())?,
            audience: self.raw.audience,
            expires: self.time("expires", self.raw.expires.as_deref())?,
        };
        Ok(Shared {
            scope,
            except: self.exceptions(verdict, catalog)?,
            added: self.time("added", self.raw.added.as_deref())?,
        })
    }

    fn exceptions(&self, verdict: Verdict, catalog: &Catalog) -> Result<Vec<Entry>> {
        let Some(texts) = &self.raw.except else {
            return Ok(Vec::new());
        };
        if verdict == Verdict::Allow {
            return Err(self.blame(
                "",
                Error::new("`except` is only for an ask or deny")
                    .help("put an ask or deny above this allow"),
            ));
        }
        let mut exceptions = Vec::new();
        for (item, text) in texts.items().iter().enumerate() {
            let rules = short::read_and_compile(text, Verdict::Allow, catalog)
                .map_err(|error| self.blame_exception(item, error))?;
            exceptions.extend(
                rules
                    .into_iter()
                    .map(|rule| Entry::grant(rule, Scope::default(), catalog)),
            );
        }
        Ok(exceptions)
    }

    fn blame_exception(&self, item: usize, error: Error) -> Error {
        let entry = self.source.layout().item(self.section.key(), self.index);
        match entry.and_then(|entry| entry.values_of("except").get(item)) {
            Some(text) => self.source.point(error, text.span),
            None => self.blame("", error),
        }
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

    fn test(&self, wanted: Verdict, text: &str, item: usize) -> Result<Test> {
        let slot = self.slot(item);
        let call = typos::yaml_escape(text).and_then(|()| text.parse::<Call>());
        let mut call = call.map_err(|error| self.source.blame_rule(error, slot))?;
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
            slot,
        })
    }
}
