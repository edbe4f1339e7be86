//! From the text of `approvals.yaml` to ordered lists of rules.

pub(crate) mod compose;
pub(crate) mod entry;

pub(crate) mod file;
pub(crate) mod keys;

pub(crate) mod layout;
pub(crate) mod list;
pub(crate) mod packaged;
pub(crate) mod phrase;

mod recovery;
pub(crate) mod roles;
pub(crate) mod scope;
pub(crate) mod short;
pub(crate) mod source;
mod texts;
pub(crate) mod time;
pub(crate) mod typos;
mod written;
mod yaml_errors;

use std::path::Path;
use std::str::FromStr;
use std::sync::Arc;

use compose::Parsed;
use entry::{Entry, Origin};
use file::{Section, Slot};
use list::List;
use roles::FileRole;
use source::Source;
use written::Reader;

use crate::analysis::catalog::Catalog;
use crate::call::Call;
use crate::error::{Error, Result};
use crate::input::read_existing;
use crate::verdict::{Learn, Mode, Verdict};

/// The content of one `approvals.yaml`. The default is an empty one, and it parses from the file's
/// text.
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
    pub slot: Slot,
}

impl Policy {
    /// Reads and checks a policy file, which must exist.
    pub fn load(path: impl AsRef<Path>) -> Result<Self> {
        let path = path.as_ref();
        Self::read(&read_existing(path)?, Some(path))?.compiled()
    }

    /// The mode that the file sets, or normal.
    pub fn mode(&self) -> Mode {
        self.mode.unwrap_or_default()
    }

    /// Leaves each regex to be compiled when it is first needed. One that then fails is doubt.
    pub(crate) fn read(text: &str, path: Option<&Path>) -> Result<Self> {
        Self::build(Source::new(text, path), FileRole::User, None)
    }

    /// A project's file, which uses the user's catalog. What it uses follows its own rules in one
    /// list.
    pub(crate) fn read_project(text: &str, path: &Path, user: &Self) -> Result<Self> {
        let root = path.ancestors().nth(2).unwrap_or(path);
        let source = Source::new(text, Some(path));
        let mut policy = Self::build(source, FileRole::Project(root), Some(user.catalog.clone()))?;
        let all = [policy.rules.entries.as_slice(), &policy.used_rules.entries].concat();
        policy.rules = Arc::new(List::new(all, &policy.catalog));
        policy.used_rules = Arc::default();
        Ok(policy)
    }

    pub(crate) fn read_system(text: &str, path: &Path) -> Result<Self> {
        Self::build(Source::new(text, Some(path)), FileRole::System, None)
    }

    /// As `read`, for a file that another one uses.
    pub(crate) fn read_used(text: &str, path: &Path) -> Result<Self> {
        Self::build(Source::new(text, Some(path)), FileRole::Used, None)
    }

    /// Compiles every regex now, so that a broken one is an error with its line.
    pub(crate) fn compiled(self) -> Result<Self> {
        let mut errors = Vec::new();
        for entry in self.entries().chain(&self.used_rules.entries) {
            if let Err(error) = entry.rule.compile()
                && let Origin::File { source, slot } = &entry.origin
            {
                errors.extend(source.blame_rule(error, *slot).diagnostics().cloned());
            }
        }
        Error::of_all(errors).map_or(Ok(self), Err)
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

    /// The text that `trust-project` trusts. A preset counts by its name, which the file holds.
    pub(crate) fn content(&self) -> String {
        let mut content = self.source.text.clone();
        for source in self.used.iter().filter(|source| source.preset.is_none()) {
            content.push('\0');
            content.push_str(&source.text);
        }
        content
    }

    /// The names of the presets that it uses.
    pub(crate) fn presets(&self) -> Vec<&str> {
        self.used
            .iter()
            .filter_map(|source| source.preset.as_deref())
            .collect()
    }

    /// Without a `catalog`, its own files describe tools and programs.
    fn build(source: Source, role: FileRole<'_>, catalog: Option<Arc<Catalog>>) -> Result<Self> {
        let source = Arc::new(source);
        Self::build_once(source.clone(), role, catalog.clone()).map_err(|error| {
            if error.file() != source.path.as_deref() {
                return error;
            }
            recovery::all_errors(error, &source.text, |text| {
                let rest = Arc::new(Source::new(text, source.path.as_deref()));
                Self::build_once(rest, role, catalog.clone())
                    .and_then(Self::compiled)
                    .err()
            })
        })
    }

    fn build_once(
        source: Arc<Source>,
        role: FileRole<'_>,
        catalog: Option<Arc<Catalog>>,
    ) -> Result<Self> {
        let mut top = compose::parse(source, role)?;
        let mut used = compose::used_by(&top, role)?;
        let catalog = catalog.unwrap_or_else(|| catalog_of(&mut top, &mut used));
        let mut reader = Reader {
            catalog: &catalog,
            errors: Vec::new(),
        };
        let rules = reader.entries(&top, Section::Rules);
        let grants = reader.entries(&top, Section::Grants);
        let mut tests = reader.tests(&top);
        let mut used_rules = Vec::new();
        for parsed in &used {
            used_rules.extend(reader.entries(parsed, Section::Rules));
            // A preset's tests are for the preset alone, and a person's rules may well change their
            // verdicts.
            if parsed.source.preset.is_none() {
                tests.extend(reader.tests(parsed));
            }
        }
        if let Some(error) = Error::of_all(reader.errors) {
            return Err(error);
        }
        Ok(Self {
            rules: Arc::new(List::new(rules, &catalog)),
            grants: Arc::new(List::new(grants, &catalog)),
            used_rules: Arc::new(List::new(used_rules, &catalog)),
            used: used.into_iter().map(|used| used.source).collect(),
            tests: tests.into(),
            mode: top.file.mode,
            modes: top.file.modes,
            learn: top.file.learn.unwrap_or_default(),
            disabled_guards: top.file.disable_guards.unwrap_or_default(),
            catalog,
            source: top.source,
        })
    }
}

/// An earlier file's descriptions come in front of a later one's.
fn catalog_of(top: &mut Parsed, used: &mut [Parsed]) -> Arc<Catalog> {
    let mut catalog = Catalog::default();
    for Parsed { file, .. } in used.iter_mut().rev().chain([top]) {
        catalog.add(
            file.tools.take().unwrap_or_default(),
            file.commands.take().unwrap_or_default(),
        );
    }
    Arc::new(catalog)
}

impl FromStr for Policy {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        Self::read(text, None)?.compiled()
    }
}
