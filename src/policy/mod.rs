//! From the text of `approvals.yaml` to ordered lists of rules.

pub(crate) mod entry;
pub(crate) mod exact;
pub(crate) mod file;
pub(crate) mod keys;
pub(crate) mod layers;
pub(crate) mod layout;
pub(crate) mod list;
#[deny(clippy::disallowed_methods)]
pub(crate) mod matching;
pub(crate) mod packaged;
pub(crate) mod scope;
mod slips;
pub(crate) mod source;

use std::path::{Path, PathBuf};
use std::str::FromStr;
use std::sync::Arc;

use crate::call::Call;
use crate::error::{Error, Result};
use crate::limits;
use crate::profile::Profiles;
use crate::rule::Rule;
use crate::text::suggestion;
use crate::verdict::{Mode, Verdict};
use entry::{Entry, Origin, Section};
use file::{File, Written};
use list::List;
use scope::{Scope, parse_time};
use source::Source;

/// The content of one `approvals.yaml`. The default is an empty one, and it parses from the file's text.
#[derive(Debug, Clone, Default)]
pub struct Policy {
    pub(crate) source: Arc<Source>,
    pub(crate) mode: Option<Mode>,
    pub(crate) rules: Arc<List>,
    pub(crate) grants: Arc<List>,
    pub(crate) tests: Arc<[(Verdict, Call)]>,
    pub(crate) disabled_guards: Vec<String>,
    pub(crate) profiles: Arc<Profiles>,
}

impl Policy {
    /// Reads and checks a policy file, which must exist.
    pub fn load(path: impl AsRef<Path>) -> Result<Self> {
        let path = path.as_ref();
        let text = source::read_text(path)?.ok_or_else(|| Error::io("read", path, "there is no such file"))?;
        Self::read(&text, Some(path))?.compiled()
    }

    /// The mode that the file sets, or normal.
    pub fn mode(&self) -> Mode {
        self.mode.unwrap_or_default()
    }

    /// Leaves each regex to be compiled when it is first needed. One that then fails is doubt.
    pub(crate) fn read(text: &str, path: Option<&Path>) -> Result<Self> {
        Self::build(Arc::new(Source::new(text, path)), None).map_err(|error| error.in_file(path))
    }

    /// A project's file, which may hold only rules and tests, and uses the user's profiles.
    pub(crate) fn read_project(text: &str, path: &Path, user: &Self) -> Result<Self> {
        Self::build(Arc::new(Source::new(text, Some(path))), Some(user)).map_err(|error| error.in_file(Some(path)))
    }

    pub(crate) fn compiled(self) -> Result<Self> {
        for entry in self.entries() {
            if let (Err(error), Some((section, index))) = (entry.rule.compile(), entry.slot()) {
                return Err(self
                    .source
                    .blame(error, section.key(), index, entry.verdict.as_str())
                    .in_file(self.source.path.as_deref()));
            }
        }
        Ok(self)
    }

    /// The rules, and then the grants.
    pub(crate) fn entries(&self) -> impl Iterator<Item = &Arc<Entry>> {
        self.rules.entries.iter().chain(&self.grants.entries)
    }

    fn build(source: Arc<Source>, user: Option<&Self>) -> Result<Self> {
        let file = File::parse(&source.text)?;
        check_settings(&file, &source, user.is_some())?;
        let (tools, commands) = (file.tools.unwrap_or_default(), file.commands.unwrap_or_default());
        let profiles = user.map_or_else(|| Arc::new(Profiles::new(tools, commands)), |user| user.profiles.clone());
        let list = |section, written: Option<Vec<Written>>| -> Result<_> {
            let entries = written.into_iter().flatten().enumerate();
            let entries = entries.map(|(index, written)| {
                Slot { source: &source, section, index }.entry(written, &profiles).map(Arc::new)
            });
            Ok(Arc::new(List::new(entries.collect::<Result<_>>()?, &profiles)))
        };
        let tests = file.tests.iter().flatten().enumerate();
        let tests =
            tests.map(|(index, written)| Slot { source: &source, section: Section::Tests, index }.test(written));
        Ok(Self {
            rules: list(Section::Rules, file.rules)?,
            grants: list(Section::Grants, file.grants)?,
            tests: tests.collect::<Result<_>>()?,
            mode: file.mode,
            disabled_guards: file.disable_guards.unwrap_or_default(),
            profiles,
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

fn check_settings(file: &File, source: &Source, is_project: bool) -> Result<()> {
    let fail = |key: &str, index, error| Err(source.blame(error, key, index, ""));
    let personal = [
        ("mode", file.mode.is_some()),
        ("grants", file.grants.is_some()),
        ("tools", file.tools.is_some()),
        ("commands", file.commands.is_some()),
        ("disable_guards", file.disable_guards.is_some()),
    ];
    if let Some((key, _)) = personal.iter().find(|(_, is_set)| is_project && *is_set) {
        let error = Error::new(format!("a project's file may not set `{key}`"));
        return fail(
            key,
            usize::MAX,
            error.help("it may hold `rules` and `tests`; the rest belongs in the user's file"),
        );
    }
    if file.mode == Some(Mode::Yolo) {
        return fail(
            "mode",
            0,
            Error::new("yolo cannot be saved in a file").help("pass --yolo, with ALLOW_AUTONOMOUS=true"),
        );
    }
    if file.rules.iter().chain(&file.grants).map(Vec::len).sum::<usize>() > limits::RULES {
        return Err(Error::new(format!("the file has more than the limit of {} rules and grants", limits::RULES)));
    }
    for (index, id) in file.disable_guards.iter().flatten().enumerate() {
        let ids = packaged::guard_ids();
        if !ids.contains(&id.as_str()) {
            return fail(
                "disable_guards",
                index,
                Error::new(format!("there is no guard `{id}`")).help(suggestion(id, &ids)),
            );
        }
    }
    for (index, (name, program)) in file.commands.iter().flatten().enumerate() {
        if let Some(fault) = program.fault() {
            // The keys and values of a mapping count as items in turn.
            return fail("commands", 2 * index, Error::new(format!("in the entry for `{name}`: {fault}")));
        }
    }
    Ok(())
}

/// The place in a file that an entry is being read from.
struct Slot<'a> {
    source: &'a Arc<Source>,
    section: Section,
    index: usize,
}

impl Slot<'_> {
    fn blame(&self, key: &str, error: Error) -> Error {
        self.source.blame(error, self.section.key(), self.index, key)
    }

    fn verdict<'w>(&self, written: &'w Written) -> Result<(Verdict, &'w str)> {
        let (verdict, text) = written.verdict().map_err(|error| self.blame("", error))?;
        slips::yaml_escape(text).map_err(|error| self.blame(verdict.as_str(), error))?;
        Ok((verdict, text))
    }

    fn entry(&self, written: Written, profiles: &Profiles) -> Result<Entry> {
        let (verdict, text) = self.verdict(&written)?;
        if self.section == Section::Grants && verdict != Verdict::Allow {
            return Err(self
                .blame("", Error::new("a grant can only allow").help(format!("move this {verdict} under `rules:`"))));
        }
        if verdict != Verdict::Allow {
            slips::look_alike(text).map_err(|error| self.blame(verdict.as_str(), error))?;
        }
        let rule = Rule::parse_lazily(text).map_err(|error| self.blame(verdict.as_str(), error))?;
        let time = |key, text: &Option<String>| {
            text.as_deref().map(parse_time).transpose().map_err(|error| self.blame(key, error))
        };
        let place = |key, text: &Option<String>| match text.as_deref() {
            Some("" | "null") => {
                Err(self
                    .blame("", Error::new(format!("`{key}` names no folder")).help("give a folder, or remove the key")))
            }
            text => Ok(text.map(PathBuf::from)),
        };
        let scope = Scope {
            folder: place("in", &written.folder)?,
            repo: place("repo", &written.repo)?,
            audience: written.audience,
            expires: time("expires", &written.expires)?,
        };
        let origin = Origin::File { source: self.source.clone(), section: self.section, index: self.index };
        Ok(Entry {
            added: time("added", &written.added)?,
            reason: written.reason,
            origin,
            ..Entry::new(verdict, rule, scope, profiles)
        })
    }

    fn test(&self, written: &Written) -> Result<(Verdict, Call)> {
        let (verdict, text) = self.verdict(written)?;
        let call: Call = text.parse().map_err(|error| self.blame(verdict.as_str(), error))?;
        let cwd = written.folder.as_ref().or(written.repo.as_ref()).map(PathBuf::from).or(call.cwd.clone());
        Ok((verdict, Call { cwd, audience: written.audience.unwrap_or(call.audience), ..call }))
    }
}
