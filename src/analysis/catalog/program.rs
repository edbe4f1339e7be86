//! One entry of the command catalog. `docs/catalog.md` is the guide for people who write them.

use std::collections::HashMap;

use indexmap::IndexMap;
use serde::Deserialize;

pub use super::flags::FlagRole;
use super::flags::{Takes, WordList};
pub use super::operand::{Operand, Operands};
pub use super::traits::Trait;
use crate::rule::does::Does;
use crate::text::up_to;

/// What a program or subcommand does with its flags and operands.
#[derive(Debug, Clone, Default, Deserialize)]
#[cfg_attr(feature = "cli", derive(schemars::JsonSchema))]
#[serde(default, deny_unknown_fields)]
pub struct Program {
    /// Its classes. Left out, they follow from `effect`: `reads` if it is read-only, else
    /// `unknown`.
    pub does: Option<Does>,
    /// The flags, and globs for operands, that add each class.
    pub adds: IndexMap<Does, WordList>,
    /// Globs for the names of the variables that add each class when they are set for it.
    pub variables: IndexMap<Does, WordList>,
    /// For a family such as `aws`: globs for the verbs of each class, as `verb` or `group:verb`.
    /// The first that fits holds.
    pub verbs: IndexMap<Does, WordList>,
    /// The kind of place in which it runs its command: `ssh`, `docker` or `kube`.
    pub place: Option<String>,
    /// Spellings of its first operand, joined by `|`.
    pub synonyms: WordList,
    /// What it does besides what its flags and operands say. Left out, it is read-only if
    /// `operands` is given and nothing is `risky`, else ordinary.
    pub effect: Option<Effect>,
    #[cfg_attr(feature = "cli", schemars(with = "Option<String>"))]
    pub operands: Option<Operands>,
    /// The operand that counts when no file is named, such as `.`.
    pub implicit: Option<String>,
    /// Flags that keep its class. `*` is any flag, `-#` any number, and `--*` a long flag that
    /// names no program.
    pub safe: WordList,
    /// Flags that are not known to be harmless, listed for their spellings and values.
    pub known: WordList,
    /// Flags that destroy or publish more than the plain command.
    pub risky: WordList,
    /// Flags whose value is a file that is read.
    pub reads: WordList,
    /// Flags whose value is a file that is written.
    pub writes: WordList,
    /// Flags whose value is the folder that operands are copied or moved into.
    pub target: WordList,
    /// Flags whose value is the folder to work in.
    pub chdir: WordList,
    /// Flags before a subcommand that an allow sees past.
    pub decor: WordList,
    /// Flags that an allow must spell out.
    pub spelled: WordList,
    /// Flags whose value is a shell line.
    pub runs: WordList,
    /// Flags followed by a command up to `;`, as in `find -exec`.
    pub execs: WordList,
    /// Flags whose value is code that the gate cannot read.
    pub code: WordList,
    /// Flags whose value is a script in `language`.
    pub script: WordList,
    /// Flags that stand in for the first operand, as in `grep -e`.
    pub instead: WordList,
    /// Flags that make it descend into folders, or `always`.
    pub recursive: WordList,
    /// Flags that make it follow links as it descends, or `always`.
    pub follows: WordList,
    /// Flags whose value is the placeholder for arguments from standard input.
    pub replace: WordList,
    /// Flags whose value is the HTTP method.
    pub method: WordList,
    /// Flags that send data, which makes the request a POST.
    pub sends: WordList,
    /// Flags whose value is a URL to fetch.
    pub urls: WordList,
    /// Flags whose value may name a file, as a Git revision may.
    pub names: WordList,
    /// Flags whose value is the folder at which later operands start.
    pub base: WordList,
    /// Flags whose value is code or a build's settings, which must lie in the project.
    pub loads: WordList,
    /// Flags whose value is the suffix of a backup.
    pub suffix: WordList,
    /// Flags with which it only shows what it would do.
    pub rehearses: WordList,
    /// Flags whose value is a glob for the files to search.
    pub includes: WordList,
    /// Flags whose value is a glob for the files to pass over.
    pub excludes: WordList,
    /// Flags that make it search hidden or ignored files too.
    pub unhides: WordList,
    /// Flags whose value names a task, a target or a session, and so hints at what it does.
    pub task: WordList,
    /// Flags whose value is how many levels it descends.
    pub depth: WordList,
    /// Flags whose value picks the packages of a workspace.
    pub workspace: WordList,
    /// The file that holds the bodies of its tasks.
    pub tasks_in: Option<TaskFile>,
    /// What it prints, where the gate can work that out.
    pub prints: Option<Output>,
    /// Flags that, alone, only print something about the program.
    pub about: WordList,
    /// Globs for operands that are harmless, whatever the next two lists say.
    pub safe_operands: WordList,
    /// Globs for operands that are not read-only.
    pub known_operands: WordList,
    /// Globs for operands that are risky.
    pub risky_operands: WordList,
    /// Flags, or globs for operands, that are another way to say some flags: `-D: --delete
    /// --force`.
    pub means: IndexMap<String, WordList>,
    /// Other forms, each under the flags that select it, `-a+-b` for two together, `-a=GLOB` for some values, or `#0` for a
    /// count of operands.
    pub when: IndexMap<String, Form>,
    pub style: Style,
    pub language: Option<Language>,
    pub lists: Option<Listing>,
    pub offer: Option<Breadth>,
    pub traits: Vec<Trait>,
}

/// Another way in which a program works, which some flags or a number of operands select.
#[derive(Debug, Clone, Default, Deserialize)]
#[cfg_attr(feature = "cli", derive(schemars::JsonSchema))]
#[serde(default, deny_unknown_fields)]
pub struct Form {
    pub does: Option<Does>,
    /// Flags whose value is a file that is written in this form.
    pub writes: WordList,
    /// Flags that are harmless in this form.
    pub safe: WordList,
    /// What it has in this form, besides the entry's own.
    pub traits: Vec<Trait>,
    /// True when it removes the files that it writes.
    pub removes: Option<bool>,
    /// True when it may leave another branch checked out.
    pub moves_head: Option<bool>,
    /// The command that a deny or ask also takes it for.
    #[serde(rename = "akin")]
    pub also_denied_as: Option<String>,
    pub effect: Option<Effect>,
    #[cfg_attr(feature = "cli", schemars(with = "Option<String>"))]
    pub operands: Option<Operands>,
    pub lists: Option<Listing>,
    pub offer: Option<Breadth>,
}

/// How much a command may change, as `@effect` names it.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Deserialize)]
#[cfg_attr(feature = "cli", derive(schemars::JsonSchema))]
#[serde(rename_all = "kebab-case")]
pub enum Effect {
    ReadOnly,
    Ordinary,
    Risky,
}

/// How flags are written.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Deserialize)]
#[cfg_attr(feature = "cli", derive(schemars::JsonSchema))]
#[serde(rename_all = "kebab-case")]
pub enum Style {
    /// Short flags cluster, and flags may follow operands.
    #[default]
    Gnu,
    /// Flags end at the first operand.
    Posix,
    /// A flag is a whole word after one dash, as in `find` and `go`.
    Words,
    /// The first word may be a cluster without its dash, as in `tar xf`.
    Bundled,
    /// Each letter of a cluster takes a word of its own, as in `tree -Lo 2 f`.
    Letters,
    /// As `letters`, and flags end at the first operand.
    Shell,
    /// As `words`, and flags end at the first operand.
    Whole,
}

/// A script language that the gate can prove read-only.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Deserialize)]
#[cfg_attr(feature = "cli", derive(schemars::JsonSchema))]
#[serde(rename_all = "kebab-case")]
pub enum Language {
    Sed,
    Awk,
    Jq,
    Yq,
    Sqlite,
}

/// A file that gives tasks their bodies.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Deserialize)]
#[cfg_attr(feature = "cli", derive(schemars::JsonSchema))]
pub enum TaskFile {
    #[serde(rename = "package.json")]
    Package,
    #[serde(rename = "deno.json")]
    Deno,
    #[serde(rename = "composer.json")]
    Composer,
}

/// A kind of output that a later word may hold.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Deserialize)]
#[cfg_attr(feature = "cli", derive(schemars::JsonSchema))]
#[serde(rename_all = "kebab-case")]
pub enum Output {
    /// A commit's id, or a number.
    Number,
    /// A commit's id or one of Git's folders, as `git rev-parse` prints them.
    Revision,
    /// A number, if its format holds only digits.
    Time,
    /// A number, if its `--jq` picks one id.
    Id,
    BaseName,
    DirName,
    /// Its operand, with other characters in the place of the closing `X`s.
    TempFile,
}

/// What a command prints, for `xargs` to take.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Deserialize)]
#[cfg_attr(feature = "cli", derive(schemars::JsonSchema))]
#[serde(rename_all = "kebab-case")]
pub enum Listing {
    /// Paths under its operands.
    Paths,
    /// Names, which the next command looks for in the working directory.
    Names,
    /// Anything else.
    Text,
}

/// The broadest offer.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Deserialize)]
#[cfg_attr(feature = "cli", derive(schemars::JsonSchema))]
#[serde(rename_all = "kebab-case")]
pub enum Breadth {
    /// Through the subcommand.
    Prefix,
    /// Through the first operand, which names a task or script.
    Task,
    /// The files that it writes, or the site that it fetches.
    Operands,
    Exact,
}

impl Style {
    pub fn has_clusters(self) -> bool {
        !matches!(self, Self::Words | Self::Whole)
    }

    pub fn stops_at_an_operand(self) -> bool {
        matches!(self, Self::Posix | Self::Shell | Self::Whole)
    }
}

impl Language {
    pub fn can_write(self) -> bool {
        matches!(self, Self::Sed | Self::Awk | Self::Sqlite)
    }
}

impl Effect {
    /// `edits` is read-only here, since the files that it writes are parts of their own.
    pub fn of(does: Does) -> Self {
        if does.intersects(Does::GRAVE) {
            Self::Risky
        } else if does.is_only(Does::LOOKS | Does::EDITS) {
            Self::ReadOnly
        } else {
            Self::Ordinary
        }
    }

    pub fn as_str(self) -> &'static str {
        match self {
            Self::ReadOnly => "read-only",
            Self::Ordinary => "ordinary",
            Self::Risky => "risky",
        }
    }
}

impl Program {
    pub fn flag_lists(&self) -> impl Iterator<Item = (FlagRole, &WordList)> {
        let adds = self
            .adds
            .iter()
            .map(|(does, list)| (FlagRole::Adds(*does), list));
        [
            (FlagRole::Safe, &self.safe),
            (FlagRole::Known, &self.known),
            (FlagRole::Risky, &self.risky),
            (FlagRole::Reads, &self.reads),
            (FlagRole::Writes, &self.writes),
            (FlagRole::Target, &self.target),
            (FlagRole::Chdir, &self.chdir),
            (FlagRole::Decor, &self.decor),
            (FlagRole::Spelled, &self.spelled),
            (FlagRole::Runs, &self.runs),
            (FlagRole::Execs, &self.execs),
            (FlagRole::Code, &self.code),
            (FlagRole::Script, &self.script),
            (FlagRole::Instead, &self.instead),
            (FlagRole::Recursive, &self.recursive),
            (FlagRole::Follows, &self.follows),
            (FlagRole::Replace, &self.replace),
            (FlagRole::Method, &self.method),
            (FlagRole::Sends, &self.sends),
            (FlagRole::Urls, &self.urls),
            (FlagRole::Names, &self.names),
            (FlagRole::Base, &self.base),
            (FlagRole::Loads, &self.loads),
            (FlagRole::Suffix, &self.suffix),
            (FlagRole::Rehearses, &self.rehearses),
            (FlagRole::Includes, &self.includes),
            (FlagRole::Excludes, &self.excludes),
            (FlagRole::Unhides, &self.unhides),
            (FlagRole::Task, &self.task),
            (FlagRole::Depth, &self.depth),
            (FlagRole::Workspace, &self.workspace),
        ]
        .into_iter()
        .chain(adds)
        .filter(|(_, list)| !list.is_empty())
    }

    /// What is wrong with the entry, if anything.
    pub fn fault(&self) -> Option<String> {
        let mut seen = HashMap::new();
        for (role, list) in self.flag_lists() {
            for flag in list.flags().filter(|flag| flag.is_listed_in(role)) {
                for spelling in flag.spellings() {
                    let earlier = seen.insert(spelling, flag.takes);
                    if let Some(fault) = fault_of_flag(spelling, role, flag.takes, earlier) {
                        return Some(format!("`{spelling}` {fault}"));
                    }
                }
            }
        }
        for flag in self.when.keys().flat_map(|flags| flags.split([' ', '+'])) {
            if !flag.starts_with('#') && !seen.contains_key(up_to(flag, &['='])) {
                return Some(format!(
                    "`when` names `{flag}`, which no list of flags holds"
                ));
            }
        }
        let takes_a_script =
            self.operand_kinds().contains(&Operand::Inline) || !self.script.is_empty();
        if takes_a_script && self.language.is_none() {
            return Some("a script needs a `language`".to_owned());
        }
        None
    }

    pub fn operand_kinds(&self) -> &[Operand] {
        self.operands.as_ref().map_or(&[], Operands::kinds)
    }

    /// True for an entry such as `git` or `wrangler secret`, which leaves all to the words after
    /// it.
    pub fn is_only_a_group(&self) -> bool {
        self.does.is_none() && self.operands.is_none()
    }

    pub fn has(&self, wanted: Trait) -> bool {
        self.traits.contains(&wanted)
    }

    /// Its effect before any flag or operand is weighed.
    pub fn base_effect(&self) -> Effect {
        if let Some(effect) = self.effect.or(self.does.map(Effect::of)) {
            return effect;
        }
        if self.operands.is_some() && self.risky.is_empty() && self.risky_operands.is_empty() {
            Effect::ReadOnly
        } else {
            Effect::Ordinary
        }
    }

    pub fn has_risky_forms(&self) -> bool {
        !self.risky.is_empty()
            || !self.risky_operands.is_empty()
            || self.adds.keys().any(|does| does.intersects(Does::GRAVE))
            || self.language.is_some_and(|language| language.can_write())
            || self
                .when
                .values()
                .any(|form| form.effect == Some(Effect::Risky))
    }
}

/// `earlier` is what the same spelling takes in another list.
fn fault_of_flag(
    spelling: &str,
    role: FlagRole,
    takes: Takes,
    earlier: Option<Takes>,
) -> Option<&'static str> {
    if spelling.is_empty() || (spelling.contains(',') && spelling != ",") {
        Some("is not a flag: put spaces between flags, and `|` between spellings")
    } else if role.needs_value() && takes == Takes::Nothing {
        Some("takes a value here, so it needs a `=` after it")
    } else if earlier.is_some_and(|earlier| earlier != takes) {
        Some("is listed both with and without a value")
    } else {
        None
    }
}
