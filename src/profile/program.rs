//! One entry of the command catalog. `docs/catalog.md` is the guide for people who write them.

use indexmap::IndexMap;
use serde::Deserialize;

use super::flags::{Takes, WordList};

/// What a program or subcommand does with its flags and operands.
#[derive(Debug, Clone, Default, Deserialize)]
#[cfg_attr(feature = "cli", derive(schemars::JsonSchema))]
#[serde(default, deny_unknown_fields)]
pub struct Program {
    /// What it does besides what its flags and operands say. Left out, it is read-only if `operands` is given and
    /// nothing is `risky`, else ordinary.
    pub effect: Option<Effect>,
    #[cfg_attr(feature = "cli", schemars(with = "Option<String>"))]
    pub operands: Option<Operands>,
    /// The operand that counts when no file is named, such as `.`.
    pub implicit: Option<String>,
    /// Harmless flags. `*` is any flag, and `-#` any number.
    pub safe: WordList,
    /// Flags that are not read-only, listed for their spellings and values.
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
    /// Flags that, alone, only print something about the program.
    pub about: WordList,
    /// Globs for operands that are harmless, whatever the next two lists say.
    pub safe_operands: WordList,
    /// Globs for operands that are not read-only.
    pub known_operands: WordList,
    /// Globs for operands that are risky.
    pub risky_operands: WordList,
    /// Flags, or globs for operands, that are another way to say some flags: `-D: --delete --force`.
    pub means: IndexMap<String, WordList>,
    /// Other forms, each under the flags that select it.
    pub when: IndexMap<String, Form>,
    pub style: Style,
    pub language: Option<Language>,
    pub lists: Option<Listing>,
    pub offer: Option<Breadth>,
    pub traits: Vec<Trait>,
}

#[derive(Debug, Clone, Default, Deserialize)]
#[cfg_attr(feature = "cli", derive(schemars::JsonSchema))]
#[serde(default, deny_unknown_fields)]
pub struct Form {
    pub effect: Option<Effect>,
    #[cfg_attr(feature = "cli", schemars(with = "Option<String>"))]
    pub operands: Option<Operands>,
    pub lists: Option<Listing>,
    pub offer: Option<Breadth>,
}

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
}

/// A script language that the gate can prove read-only.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Deserialize)]
#[cfg_attr(feature = "cli", derive(schemars::JsonSchema))]
#[serde(rename_all = "kebab-case")]
pub enum Language {
    Sed,
    Awk,
    Jq,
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

#[derive(Debug, Clone, Copy, PartialEq, Eq, Deserialize)]
#[cfg_attr(feature = "cli", derive(schemars::JsonSchema))]
#[serde(rename_all = "kebab-case")]
pub enum Trait {
    /// Its flags also hold after its subcommands.
    SharesFlags,
    /// It reads shell code after `-c`, from a script, or from standard input.
    Shell,
    /// It reads code or commands from standard input when it is given none.
    Interactive,
    /// It runs its command in the shell that called it.
    Builtin,
    /// Its command starts after `--`.
    CommandAfterDashes,
    /// It adds words from standard input to its command.
    FeedsInput,
    /// The names that it makes may lead elsewhere.
    Links,
    /// It changes how the shell reads later commands, or only one shell has it. It is doubt.
    Unfollowed,
    /// It obeys the configuration of a bare Git repository that it stands in.
    Git,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Operand {
    /// Harmless text.
    Text,
    /// Something that the entry does not vouch for.
    #[serde(alias = "none")]
    Other,
    /// Text that may name a file, as a Git revision may.
    Name,
    Read,
    Write,
    /// Read and written.
    Edit,
    /// Read with everything under it.
    Copy,
    /// Read and removed with everything under it.
    Move,
    /// Where the operands before it are copied or moved to.
    Into,
    Url,
    /// A script in the entry's `language`.
    Inline,
    /// A file of code. The words after it are its own.
    Script,
    /// A command, with the words after it.
    Command,
    /// Assignments, and then a command.
    Environment,
    /// A shell line, with the words after it.
    Line,
}

/// Kinds in order. The last repeats, or the one that ends in `...`.
#[derive(Debug, Clone, Deserialize)]
#[serde(try_from = "String")]
pub struct Operands {
    kinds: Vec<Operand>,
    repeating: usize,
}

impl TryFrom<String> for Operands {
    type Error = serde::de::value::Error;

    fn try_from(text: String) -> Result<Self, Self::Error> {
        let kind =
            |word: &str| Operand::deserialize(serde::de::value::StrDeserializer::new(word.trim_end_matches("...")));
        let kinds: Vec<_> = text.split_whitespace().map(kind).collect::<Result<_, Self::Error>>()?;
        let repeating = text.split_whitespace().position(|word| word.ends_with("..."));
        Ok(Self { repeating: repeating.unwrap_or(kinds.len().saturating_sub(1)), kinds })
    }
}

impl Operands {
    /// The kind of the operand at `index`, of `total`.
    pub fn kind(&self, index: usize, total: usize) -> Operand {
        let from_end = total.saturating_sub(index);
        let is_trailing = index > self.repeating && from_end < self.kinds.len().saturating_sub(self.repeating);
        let at = if is_trailing { self.kinds.len() - from_end } else { index.min(self.repeating) };
        self.kinds.get(at).copied().unwrap_or(Operand::Other)
    }

    pub fn kinds(&self) -> &[Operand] {
        &self.kinds
    }
}

impl Operand {
    /// True when the words after it belong to it, flags included.
    pub fn takes_the_rest(self) -> bool {
        matches!(self, Self::Script | Self::Command | Self::Environment | Self::Line)
    }

    pub fn is_file(self) -> bool {
        matches!(self, Self::Read | Self::Write | Self::Edit | Self::Copy | Self::Move | Self::Into)
    }
}

impl Effect {
    pub fn as_str(self) -> &'static str {
        match self {
            Self::ReadOnly => "read-only",
            Self::Ordinary => "ordinary",
            Self::Risky => "risky",
        }
    }
}

/// The list that a flag stands in.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Class {
    Safe,
    Known,
    Risky,
    Reads,
    Writes,
    Target,
    Chdir,
    Decor,
    Spelled,
    Runs,
    Execs,
    Code,
    Script,
    Instead,
    Recursive,
    Follows,
    Replace,
    Method,
    Sends,
    Urls,
}

impl Class {
    /// False for flags that do something the gate has no part for.
    pub fn is_harmless(self) -> bool {
        !matches!(self, Self::Known | Self::Risky | Self::Spelled | Self::Runs | Self::Code | Self::Sends)
    }
}

impl Program {
    pub fn flag_lists(&self) -> [(Class, &WordList); 20] {
        [
            (Class::Safe, &self.safe),
            (Class::Known, &self.known),
            (Class::Risky, &self.risky),
            (Class::Reads, &self.reads),
            (Class::Writes, &self.writes),
            (Class::Target, &self.target),
            (Class::Chdir, &self.chdir),
            (Class::Decor, &self.decor),
            (Class::Spelled, &self.spelled),
            (Class::Runs, &self.runs),
            (Class::Execs, &self.execs),
            (Class::Code, &self.code),
            (Class::Script, &self.script),
            (Class::Instead, &self.instead),
            (Class::Recursive, &self.recursive),
            (Class::Follows, &self.follows),
            (Class::Replace, &self.replace),
            (Class::Method, &self.method),
            (Class::Sends, &self.sends),
            (Class::Urls, &self.urls),
        ]
    }

    /// What is wrong with the entry, if anything.
    pub fn fault(&self) -> Option<String> {
        let mut seen = std::collections::HashMap::new();
        for (class, list) in self.flag_lists() {
            for flag in list.flags() {
                let needs_value = !matches!(
                    class,
                    Class::Safe
                        | Class::Known
                        | Class::Risky
                        | Class::Decor
                        | Class::Spelled
                        | Class::Execs
                        | Class::Instead
                        | Class::Recursive
                        | Class::Follows
                );
                for spelling in flag.spellings() {
                    if spelling.is_empty() || (spelling.contains(',') && spelling != ",") {
                        return Some(format!(
                            "`{spelling}` is not a flag: put spaces between flags, and `|` between spellings"
                        ));
                    } else if needs_value && flag.takes == Takes::Nothing {
                        return Some(format!("`{spelling}` takes a value here, so it needs a `=` after it"));
                    } else if seen.insert(spelling, flag.takes).is_some_and(|takes| takes != flag.takes) {
                        return Some(format!("`{spelling}` is listed both with and without a value"));
                    }
                }
            }
        }
        let unlisted =
            self.when.keys().flat_map(|flags| flags.split_whitespace()).find(|flag| !seen.contains_key(flag));
        let has_inline = self.operands.as_ref().is_some_and(|operands| operands.kinds.contains(&Operand::Inline));
        match unlisted {
            Some(flag) => Some(format!("`when` names `{flag}`, which no list of flags holds")),
            None if self.language.is_none() && (has_inline || !self.script.is_empty()) => {
                Some("a script needs a `language`".to_owned())
            }
            None => None,
        }
    }

    pub fn has(&self, wanted: Trait) -> bool {
        self.traits.contains(&wanted)
    }

    pub fn base_effect(&self) -> Effect {
        let vouched_for = self.operands.is_some() && self.risky.is_empty() && self.risky_operands.is_empty();
        self.effect.unwrap_or(if vouched_for { Effect::ReadOnly } else { Effect::Ordinary })
    }

    pub fn has_risky_forms(&self) -> bool {
        !self.risky.is_empty()
            || !self.risky_operands.is_empty()
            || self.language.is_some_and(|language| language != Language::Jq)
            || self.when.values().any(|form| form.effect == Some(Effect::Risky))
    }
}
