//! From the text of `approvals.yaml` to ordered lists of rules.

pub(crate) mod compose;
pub(crate) mod entry;

pub(crate) mod file;
pub(crate) mod keys;

pub(crate) mod layout;
pub(crate) mod list;
pub(crate) mod packaged;
pub(crate) mod phrase;
pub(crate) mod plain;
mod roles;
pub(crate) mod scope;
pub(crate) mod source;
pub(crate) mod typos;

use std::path::{Path, PathBuf};
use std::str::FromStr;
use std::sync::Arc;

use entry::{Entry, Origin};
use file::{RawEntry, Section};
use list::List;
use roles::FileRole;
use scope::{Scope, parse_time};
use source::Source;

use crate::analysis::catalog::Catalog;
use crate::call::Call;
use crate::error::{Error, Result};
use crate::rule::Rule;
use crate::verdict::{Learn, Mode, Verdict};

/// The content of one `approvals.yaml`. The default is an empty one, and it parses from the file's text.
#[derive(Debug, Clone, Default)]
pub struct Policy {
    pub(crate) source: Arc<Source>,
    pub(crate) mode: Option<Mode>,
    pub(crate) rules: Arc<List>,
    pub(crate) grants: Arc<List>,
    /// The presets and files that it uses, and their rules.
    pub(crate) used: Arc<[Arc<Source>]>,
    pub(crate) used_rules: Arc<List>,
    pub(crate) modes: Option<Vec<Mode>>,
    pub(crate) learn: Learn,
    pub(crate) tests: Arc<[Test]>,
    pub(crate) disabled_guards: Vec<String>,
    pub(crate) catalog: Arc<Catalog>,
}

/// A call, and the verdict that it must get.
#[derive(Debug)]
pub(crate) struct Test {
    pub wanted: Verdict,
    pub call: Call,
    pub source: Arc<Source>,
    pub index: usize,
}

impl Policy {
    /// Reads and checks a policy file, which must exist.
    pub fn load(path: impl AsRef<Path>) -> Result<Self> {
        let path = path.as_ref();
        let text = source::read_text(path)?
            .ok_or_else(|| Error::io("read", path, "there is no such file"))?;
        Self::read(&text, Some(path))?.compiled()
    }

    /// The mode that the file sets, or normal.
    pub fn mode(&self) -> Mode {
        self.mode.unwrap_or_default()
    }

    /// Leaves each regex to be compiled when it is first needed. One that then fails is doubt.
    pub(crate) fn read(text: &str, path: Option<&Path>) -> Result<Self> {
        Self::build(Source::new(text, path), FileRole::User, None)
    }

    /// A project's file, which uses the user's profiles. What it uses follows its own rules in one list.
    pub(crate) fn read_project(text: &str, path: &Path, user: &Self) -> Result<Self> {
        let root = path.ancestors().nth(2).unwrap_or(path);
        let policy = Self::build(
            Source::new(text, Some(path)),
            FileRole::Project(root),
            Some(user.catalog.clone()),
        )?;
        let all = policy
            .rules
            .entries
            .iter()
            .chain(&policy.used_rules.entries)
            .cloned()
            .collect();
        Ok(Self {
            rules: Arc::new(List::new(all, &policy.catalog)),
            used_rules: Arc::default(),
            ..policy
        })
    }

    pub(crate) fn read_system(text: &str, path: &Path) -> Result<Self> {
        Self::build(Source::new(text, Some(path)), FileRole::System, None)
    }

    pub(crate) fn compiled(self) -> Result<Self> {
        for entry in self.entries().chain(&self.used_rules.entries) {
            if let (
                Err(error),
                Origin::File {
                    source,
                    section,
                    index,
                },
            ) = (entry.rule.compile(), &entry.origin)
            {
                return Err(source
                    .blame(error, section.key(), *index, entry.verdict.as_str())
                    .in_file(source.path.as_deref()));
            }
        }
        Ok(self)
    }

    /// The rules, and then the grants.
    pub(crate) fn entries(&self) -> impl Iterator<Item = &Arc<Entry>> {
        self.rules.entries.iter().chain(&self.grants.entries)
    }

    /// Its own file, and those that it uses.
    pub(crate) fn files(&self) -> impl Iterator<Item = &Path> {
        [&self.source]
            .into_iter()
            .chain(self.used.iter())
            .filter_map(|source| source.path.as_deref())
    }

    /// True once a file that it uses has changed.
    pub(crate) fn is_stale(&self) -> bool {
        self.used.iter().any(|source| source.has_changed())
    }

    /// All that trust covers. A preset counts by its name, which the text holds.
    pub(crate) fn content(&self) -> String {
        let used = self.used.iter().filter(|source| source.path.is_some());
        used.fold(self.source.text.clone(), |all, source| {
            all + "\0" + &source.text
        })
    }

    fn build(source: Source, role: FileRole<'_>, catalog: Option<Arc<Catalog>>) -> Result<Self> {
        let mut top = compose::parse(source, role)?;
        let mut used = compose::used_by(&top, role)?;
        let catalog = catalog.unwrap_or_else(|| {
            let mut catalog = Catalog::default();
            for (_, file) in used.iter_mut().rev().chain([&mut top]) {
                catalog.add(
                    file.tools.take().unwrap_or_default(),
                    file.commands.take().unwrap_or_default(),
                );
            }
            Arc::new(catalog)
        });
        let entries = |source: &Arc<Source>, section, written: Option<Vec<RawEntry>>| {
            let entry = |(index, written)| {
                Slot {
                    source,
                    section,
                    index,
                }
                .entry(written, &catalog)
                .map(Arc::new)
            };
            written
                .unwrap_or_default()
                .into_iter()
                .enumerate()
                .map(entry)
                .collect::<Result<Vec<_>>>()
        };
        let (mut used_rules, mut tests) = (Vec::new(), Vec::new());
        for (source, file) in &mut used {
            used_rules.extend(entries(source, Section::Rules, file.rules.take())?);
        }
        // A preset's tests hold for the preset alone, and a person's rules may well change their verdicts.
        for (source, file) in [&top]
            .into_iter()
            .chain(used.iter().filter(|(source, _)| source.path.is_some()))
        {
            for (index, written) in file.tests.iter().flatten().enumerate() {
                tests.push(
                    Slot {
                        source,
                        section: Section::Tests,
                        index,
                    }
                    .test(written)?,
                );
            }
        }
        let (source, file) = top;
        let list = |entries| Arc::new(List::new(entries, &catalog));
        Ok(Self {
            rules: list(entries(&source, Section::Rules, file.rules)?),
            grants: list(entries(&source, Section::Grants, file.grants)?),
            used_rules: list(used_rules),
            used: used.into_iter().map(|(source, _)| source).collect(),
            tests: tests.into(),
            mode: file.mode,
            modes: file.modes,
            learn: file.learn.unwrap_or_default(),
            disabled_guards: file.disable_guards.unwrap_or_default(),
            catalog,
            source,
        })
    }
}

impl FromStr for Policy {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        Self::read(text, None)?.compiled()
    }
}

/// The place in a file that an entry is being read from.
struct Slot<'a> {
    source: &'a Arc<Source>,
    section: Section,
    index: usize,
}

impl Slot<'_> {
    fn blame(&self, key: &str, error: Error) -> Error {
        self.source
            .blame(error, self.section.key(), self.index, key)
            .in_file(self.source.path.as_deref())
    }

    fn verdict<'w>(&self, written: &'w RawEntry) -> Result<(Verdict, &'w str)> {
        let (verdict, text) = written.verdict().map_err(|error| self.blame("", error))?;
        typos::yaml_escape(text).map_err(|error| self.blame(verdict.as_str(), error))?;
        Ok((verdict, text))
    }

    fn entry(&self, written: RawEntry, catalog: &Catalog) -> Result<Entry> {
        let (verdict, text) = self.verdict(&written)?;
        if self.section == Section::Grants && verdict != Verdict::Allow {
            return Err(self.blame(
                "",
                Error::new("a grant can only allow")
                    .help(format!("move this {verdict} under `rules:`")),
            ));
        }
        if verdict != Verdict::Allow {
            typos::look_alike(text).map_err(|error| self.blame(verdict.as_str(), error))?;
        }
        let rule = Rule::parse_lazily(text).map_err(|error| self.blame(verdict.as_str(), error))?;
        let time = |key, text: &Option<Box<str>>| {
            text.as_deref()
                .map(parse_time)
                .transpose()
                .map_err(|error| self.blame(key, error))
        };
        let place = |key, text: &Option<Box<str>>| match text.as_deref() {
            Some("" | "null") => Err(self.blame(
                "",
                Error::new(format!("`{key}` names no folder"))
                    .help("give a folder, or remove the key"),
            )),
            text => Ok(text.map(PathBuf::from)),
        };
        let scope = Scope {
            folder: place("in", &written.folder)?,
            repo: place("repo", &written.repo)?,
            audience: written.audience,
            expires: time("expires", &written.expires)?,
        };
        let origin = Origin::File {
            source: self.source.clone(),
            section: self.section,
            index: self.index,
        };
        Ok(Entry {
            added: time("added", &written.added)?,
            reason: written.reason.map(String::from),
            origin,
            ..Entry::new(verdict, rule, scope, catalog)
        })
    }

    fn test(&self, written: &RawEntry) -> Result<Test> {
        let (verdict, text) = self.verdict(written)?;
        let call: Call = text
            .parse()
            .map_err(|error| self.blame(verdict.as_str(), error))?;
        let cwd = written
            .folder
            .as_deref()
            .or(written.repo.as_deref())
            .map(PathBuf::from)
            .or(call.cwd.clone());
        let call = Call {
            cwd,
            audience: written.audience.unwrap_or(call.audience),
            ..call
        };
        Ok(Test {
            wanted: verdict,
            call,
            source: self.source.clone(),
            index: self.index,
        })
    }
}
