//! The format of `approvals.yaml`, and clear words for the ways that YAML goes wrong.

use indexmap::IndexMap;
use serde::Deserialize;

use super::layout::Layout;
use crate::analysis::catalog::raw_program::RawProgram;
use crate::analysis::catalog::tool::Tool;
use crate::error::{Error, Result};
use crate::limits;
use crate::text::{most_open, suggestion};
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
    /// Presets, such as `coding`, and other policy files. They come after `rules`: first the files, then the presets.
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
    /// The ids of guards and cautions to lift.
    pub disable_guards: Option<Vec<String>>,
}

/// The lists of entries.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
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
    expecting = "an entry such as `- allow: \"read({})\"`"
)]
pub struct RawEntry {
    /// A rule, such as exec({'command': 'npm test *'}).
    pub allow: Option<Box<str>>,
    pub ask: Option<Box<str>>,
    pub deny: Option<Box<str>>,
    /// Shown to the person and to the agent.
    pub reason: Option<Box<str>>,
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
    pub fn verdict(&self) -> Result<(Verdict, &str)> {
        match (&self.allow, &self.ask, &self.deny) {
            (Some(text), None, None) => Ok((Verdict::Allow, text)),
            (None, Some(text), None) => Ok((Verdict::Ask, text)),
            (None, None, Some(text)) => Ok((Verdict::Deny, text)),
            _ => Err(
                Error::new("an entry needs exactly one of `allow`, `ask` and `deny`").help(
                    "start each entry with a dash, and line up its other keys under the first",
                ),
            ),
        }
    }
}

impl File {
    pub fn parse(text: &str) -> Result<Self> {
        let has_anchor = text
            .split('&')
            .skip(1)
            .any(|after| after.starts_with(|c: char| !c.is_whitespace() && c != '&'));
        // The YAML parser expands aliases without a bound, and takes quadratic time on open brackets.
        let depth = most_open(
            text,
            |byte| matches!(byte, b'[' | b'{'),
            |byte| matches!(byte, b']' | b'}'),
        );
        if has_anchor || depth > limits::NESTING {
            Layout::read(text)?;
        }
        let parsed = serde_yaml::from_str::<Option<Self>>(text).map(Option::unwrap_or_default);
        // A newer file may well have keys that are unknown here, so its version is the cause to name.
        let version = match &parsed {
            Ok(file) => file.version,
            Err(_) => serde_yaml::from_str::<Versioned>(text)
                .ok()
                .and_then(|file| file.version),
        };
        if let Some(version) = version.filter(|version| *version != VERSION) {
            let error = Error::new(format!(
                "the file has version {version}, and this callgate reads version {VERSION}"
            ));
            return Err(error
                .help("upgrade callgate")
                .at_offset(text, text.find("version:").unwrap_or(0)));
        }
        parsed.map_err(|cause| explain(&cause, text))
    }
}

#[derive(Deserialize)]
struct Versioned {
    version: Option<u32>,
}

fn explain(cause: &serde_yaml::Error, text: &str) -> Error {
    let said = cause.to_string();
    let said = said
        .split(" at line ")
        .next()
        .unwrap_or_default()
        .split(" at position ")
        .next()
        .unwrap_or_default();
    let second_document = || {
        text.match_indices("\n---")
            .last()
            .map(|(at, _)| text.get(..at).unwrap_or_default().lines().count() + 1)
    };
    let (mut line, mut column) = cause
        .location()
        .map_or((second_document().unwrap_or(1), 0), |at| {
            (at.line(), at.column().saturating_sub(1))
        });
    let quoted: Vec<_> = said.split('`').skip(1).step_by(2).collect();
    if let (true, Some(key)) = (said.contains("duplicate field"), quoted.first()) {
        let is_key = |text: &str| {
            text.trim_start_matches([' ', '-'])
                .starts_with(&format!("{key}:"))
                && text.find(key) == Some(column)
        };
        line = text
            .lines()
            .zip(1..)
            .skip(line.saturating_sub(1))
            .filter(|(text, _)| is_key(text))
            .nth(1)
            .map_or(line, |(_, number)| number);
    }
    let source = text.lines().nth(line.saturating_sub(1)).unwrap_or_default();
    let value = source
        .split_once(": ")
        .map_or("", |(_, value)| value.trim_start());
    let indent = source.len() - source.trim_start().len();
    let error = if let Some(tab) = source
        .find('\t')
        .filter(|tab| *tab < indent || source.trim_start().starts_with("-\t"))
    {
        column = tab;
        Error::new("a tab cannot indent YAML").help("indent with spaces")
    } else if let Some(space) = source
        .chars()
        .position(|c| c.is_whitespace() && !c.is_ascii())
    {
        column = space;
        Error::new("this is a non-breaking or other special space")
            .help("retype it as a plain space")
    } else if value.starts_with(['“', '‘', '”', '’'])
        || (value.starts_with('"') && value.trim_end().ends_with('”'))
    {
        Error::new("curly quotes do not quote text").help("use straight quotes: \"...\"")
    } else if let ([word, choices @ ..], true) = (
        quoted.as_slice(),
        said.contains("unknown field") || said.contains("unknown variant"),
    ) {
        Error::new(format!(
            "unknown {} `{word}`",
            if said.contains("unknown field") {
                "key"
            } else {
                "value"
            }
        ))
        .help(suggestion(word, choices))
    } else if said.contains("unknown escape")
        || said.contains("hexdecimal")
        || said.contains("hexadecimal")
    {
        Error::new("inside double quotes, YAML reads this backslash as an escape")
            .help("write it twice: \\\\")
    } else if value.contains('(')
        && !value.starts_with(['"', '\''])
        && said.contains("mapping values")
    {
        Error::new("a rule must be in quotes").help(format!(
            "write {}",
            crate::text::double_quoted(value.trim_end())
        ))
    } else if value.starts_with(['"', '\'']) && said.contains("expected key") {
        Error::new("the quotes around this value close too early")
            .help("use double quotes around the rule and single quotes inside it")
    } else if said.contains("duplicate field") {
        Error::new(format!(
            "`{}` is given twice",
            quoted.first().unwrap_or(&"")
        ))
        .help("merge the two, or start a new entry with a dash")
    } else {
        Error::new(said)
            .help("the form is `rules:` and under it, indented alike, lines such as `- allow: \"read({})\"`")
    };
    error.at(text, line, column)
}
