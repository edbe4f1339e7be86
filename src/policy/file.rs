//! The format of `approvals.yaml`.

use indexmap::IndexMap;
use serde::Deserialize;

use super::layout::Layout;
use super::texts::Texts;
use super::yaml_errors;
use crate::analysis::catalog::raw_program::RawProgram;
use crate::analysis::catalog::tool::Tool;
use crate::error::{Error, Result};
use crate::limits;
use crate::text::most_open;
use crate::verdict::{Audience, Learn, Mode, Verdict};

pub const VERSION: u32 = 1;

/// A callgate policy.
#[derive(Debug, Default, Deserialize)]
#[cfg_attr(
    feature = "cli",
    derive(schemars::JsonSchema),
    schemars(title = "approvals.yaml")
)]
#[serde(
    default,
    deny_unknown_fields,
    expecting = "keys such as `rules:` at the top of the file"
)]
pub struct File {
    /// The format's version; 1 when absent.
    #[cfg_attr(feature = "cli", schemars(range(min = 1, max = 1)))]
    pub version: Option<u32>,
    /// strict, normal or permissive.
    #[cfg_attr(feature = "cli", schemars(extend("not" = {"const": "yolo"})))]
    pub mode: Option<Mode>,
    /// Presets, such as `coding`, and other policy files. They come after `rules`: first the files,
    /// then the presets.
    #[serde(rename = "use")]
    pub uses: Option<Uses>,
    /// In the system file only: the modes that may be used.
    pub modes: Option<Vec<Mode>>,
    /// What is saved from the answers to an agent's own prompts.
    pub learn: Option<Learn>,
    /// Written by people. In order; the first match wins.
    pub rules: Option<Vec<RawEntry>>,
    /// Saved approvals. They only turn an unmatched call into an allow.
    pub grants: Option<Vec<RawEntry>>,
    /// Calls with the verdict that each must get. `callgate doctor` runs them.
    pub tests: Option<Vec<RawEntry>>,
    /// More tools, or more names and fields for known ones.
    pub tools: Option<IndexMap<String, Tool>>,
    /// More entries for the command catalog.
    pub commands: Option<IndexMap<String, RawProgram>>,
    /// The ids of guards and cautions to switch off.
    pub disable_guards: Option<Vec<String>>,
}

/// The lists of entries.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Section {
    Rules,
    Grants,
    Tests,
}

impl Section {
    pub fn key(self) -> &'static str {
        match self {
            Self::Rules => "rules",
            Self::Grants => "grants",
            Self::Tests => "tests",
        }
    }
}

/// Where a rule stands in its file.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub struct Slot {
    pub section: Section,
    /// Of its entry in the section.
    pub index: usize,
    /// Of the rule in the entry's list, and 0 where there is no list.
    pub item: usize,
}

/// The value of `use`.
#[derive(Debug, Deserialize)]
#[cfg_attr(feature = "cli", derive(schemars::JsonSchema))]
#[serde(
    untagged,
    expecting = "`use` takes a list of presets and files, such as [coding, ~/team.yaml]"
)]
pub enum Uses {
    One(String),
    Many(Vec<String>),
}

impl Uses {
    pub fn items(&self) -> &[String] {
        match self {
            Self::One(item) => std::slice::from_ref(item),
            Self::Many(items) => items,
        }
    }
}

/// Exactly one of allow, ask and deny, with an optional reason and scope.
#[derive(Debug, Default, Deserialize)]
#[cfg_attr(
    feature = "cli",
    derive(schemars::JsonSchema),
    schemars(rename = "Entry")
)]
#[cfg_attr(feature = "cli", schemars(extend("oneOf" = [{"required": ["allow"]}, {"required": ["ask"]}, {"required": ["deny"]}])))]
#[serde(
    default,
    deny_unknown_fields,
    expecting = "an entry such as `- deny: git push`"
)]
pub struct RawEntry {
    /// What may run, such as `npm test *` or `write(docs/)`. A list shares the other keys.
    pub allow: Option<Texts>,
    /// What a person must approve, such as `docker` or `write(migrations/)`.
    pub ask: Option<Texts>,
    /// What must not run, such as `git push --force`, `read(secrets/)` or `http(example.com)`.
    pub deny: Option<Texts>,
    /// Shown to the person and to the agent.
    pub reason: Option<Box<str>>,
    /// For an ask or deny: rules for the calls that it leaves to the rules after it.
    pub except: Option<Texts>,
    /// For an ask: what the rules after it deny stays denied.
    pub keep_denies: bool,
    /// A folder and all under it. In a test, the working directory.
    #[serde(rename = "in", deserialize_with = "folder")]
    pub folder: Option<Box<str>>,
    /// A Git repository and its worktrees.
    #[serde(deserialize_with = "folder")]
    pub repo: Option<Box<str>>,
    pub audience: Option<Audience>,
    /// A time, such as 2027-01-31T12:00:00Z.
    pub expires: Option<Box<str>>,
    pub added: Option<Box<str>>,
}

/// To YAML a bare `~` is null, which would drop the scope. Read as text, it is the home folder.
fn folder<'de, D: serde::Deserializer<'de>>(
    value: D,
) -> std::result::Result<Option<Box<str>>, D::Error> {
    Box::deserialize(value).map(Some)
}

impl RawEntry {
    pub fn verdict(&self) -> Result<(Verdict, &[Box<str>])> {
        match (&self.allow, &self.ask, &self.deny) {
            (Some(text), None, None) => Ok((Verdict::Allow, text.items())),
            (None, Some(text), None) => Ok((Verdict::Ask, text.items())),
            (None, None, Some(text)) => Ok((Verdict::Deny, text.items())),
            _ => {
                let error = Error::new("an entry needs exactly one of `allow`, `ask` and `deny`");
                let help =
                    "start each entry with a dash, and line up its other keys under the first";
                Err(error.help(help))
            }
        }
    }
}

impl File {
    pub fn parse(text: &str) -> Result<Self> {
        // The YAML parser expands aliases without a bound, and takes quadratic time on open
        // brackets.
        if may_have_an_anchor(text) || most_open(text) > limits::NESTING {
            Layout::read(text)?;
        }
        match serde_yaml::from_str::<Option<Self>>(text) {
            Ok(file) => {
                let file = file.unwrap_or_default();
                check_version(file.version, text)?;
                Ok(file)
            }
            Err(cause) => {
                // A newer file may well have keys that are unknown here, so its version is the
                // cause to name.
                if let Ok(file) = serde_yaml::from_str::<Versioned>(text) {
                    check_version(file.version, text)?;
                }
                Err(yaml_errors::explain(&cause, text))
            }
        }
    }

    pub fn count_entries(&self) -> usize {
        let entries = self.rules.iter().chain(&self.grants).flatten();
        entries
            .map(|entry| entry.verdict().map_or(1, |(_, texts)| texts.len()))
            .sum()
    }
}

fn may_have_an_anchor(text: &str) -> bool {
    let pieces = text.split('&');
    // Neither `a && b` nor `2>&1` is one.
    pieces.clone().zip(pieces.skip(1)).any(|(before, after)| {
        !before.ends_with('>') && after.starts_with(|c: char| !c.is_whitespace())
    })
}

/// What the text amounts to with its aliases expanded.
pub fn expanded_size(text: &str) -> Result<usize> {
    let expanded = if may_have_an_anchor(text) {
        Layout::read(text)?.bytes
    } else {
        0
    };
    Ok(expanded.max(text.len()))
}

fn check_version(version: Option<u32>, text: &str) -> Result<()> {
    let version = version.unwrap_or(VERSION);
    if version == VERSION {
        return Ok(());
    }
    let message =
        format!("the file has version {version}, and this callgate reads version {VERSION}");
    Err(Error::new(message)
        .help("upgrade callgate")
        .at_offset(text, text.find("version:").unwrap_or(0)))
}

#[derive(Deserialize)]
struct Versioned {
    version: Option<u32>,
}
