//! One argument, after expansion.

use std::path::{Path, PathBuf};

use crate::rule::wildcard::HOLE;
use crate::rule::words::assignment;
use crate::text::shell_quoted;

#[derive(Debug, Clone, Default)]
pub struct Arg {
    /// It has a hole for each stretch that is only known at run time.
    pub text: String,
    /// The word as it was written; empty for the second and later results of one word.
    pub raw: String,
    /// The glob that this is a match of.
    pub glob: Option<String>,
    /// True when `raw` hides what it stands for, as a variable of the line's own does.
    pub is_computed: bool,
    /// True when a hole may become several arguments, or none.
    pub splits: bool,
    /// True when every hole is a number.
    pub is_number: bool,
    /// When it stands for files that another command lists: the folders that they are under.
    pub under: Vec<PathBuf>,
}

impl Arg {
    pub fn literal(text: impl Into<String>) -> Self {
        let text = text.into();
        Self {
            raw: shell_quoted(&text).into_owned(),
            text,
            ..Self::default()
        }
    }

    pub fn unknown(raw: &str) -> Self {
        Self {
            text: HOLE.into(),
            raw: raw.to_owned(),
            is_computed: true,
            splits: true,
            ..Self::default()
        }
    }

    /// `name=value`, with a hole for a value that is not known.
    pub fn assignment(name: &str, value: Option<&str>, raw: &str) -> Self {
        let text = format!("{name}={}", value.unwrap_or("\0"));
        Self {
            text,
            raw: raw.to_owned(),
            is_computed: raw.contains(['$', '`']),
            ..Self::default()
        }
    }

    /// The files that a listing of `folders` yields.
    pub fn listed(folders: Vec<PathBuf>) -> Self {
        Self {
            splits: false,
            under: folders,
            ..Self::unknown("{}")
        }
    }

    /// The same argument, cut down to a flag's value.
    pub fn with_text(&self, text: &str) -> Self {
        Self {
            text: text.to_owned(),
            raw: String::new(),
            under: self.under.clone(),
            glob: None,
            ..*self
        }
    }

    pub fn is_known(&self) -> bool {
        !self.text.contains(HOLE)
    }

    /// True when a shell that evaluates it finds no name in it.
    pub fn is_plain_number(&self) -> bool {
        (self.is_known() || self.is_number)
            && self
                .text
                .chars()
                .all(|c| c.is_ascii_digit() || "+-.\0".contains(c))
    }

    /// True when it may turn out to be a flag that the gate cannot see.
    pub fn may_be_flag(&self) -> bool {
        let name = self.text.split('=').next().unwrap_or_default();
        let starts_unknown = self.text.starts_with(HOLE) && self.under.is_empty();
        !self.is_number
            && (self.splits || starts_unknown || (name.starts_with('-') && name.contains(HOLE)))
    }
}

/// The arguments as a person would write them: resolved where that is certain, with globs left as globs.
pub fn shown<'a>(args: impl IntoIterator<Item = &'a Arg>) -> String {
    shown_words(args).join(" ")
}

/// As `shown`, with `~` for the home folder, so that a saved rule holds on another machine.
pub fn shown_from<'a>(args: impl IntoIterator<Item = &'a Arg>, home: Option<&Path>) -> String {
    let with_tilde = |word: &str| {
        Some(format!(
            "~/{}",
            word.strip_prefix(home?.to_str()?)?.strip_prefix('/')?
        ))
    };
    shown_words(args)
        .iter()
        .map(|word| with_tilde(word).unwrap_or_else(|| word.to_string()))
        .collect::<Vec<_>>()
        .join(" ")
}

fn shown_words<'a>(args: impl IntoIterator<Item = &'a Arg>) -> Vec<std::borrow::Cow<'a, str>> {
    let mut words = Vec::<std::borrow::Cow<'_, str>>::new();
    let (mut last_glob, mut is_shown_raw) = (None, false);
    for arg in args {
        let is_further_match = arg.raw.is_empty() && arg.glob.is_some() && arg.glob == last_glob;
        last_glob.clone_from(&arg.glob);
        is_shown_raw = if arg.raw.is_empty() {
            is_shown_raw
        } else {
            !arg.is_known()
        };
        match &arg.glob {
            _ if is_further_match => {}
            // A later result of a word that has been shown as it was written is part of that.
            _ if !arg.is_known() && arg.raw.is_empty() => {
                words.extend((!is_shown_raw).then_some("…".into()))
            }
            _ if !arg.is_known() => words.push(arg.raw.as_str().into()),
            Some(glob) if arg.is_computed || arg.raw.is_empty() || arg.raw.contains('{') => {
                words.push(glob.replace(' ', "\\ ").into())
            }
            Some(_) => words.push(arg.raw.as_str().into()),
            None => words.push(
                match assignment(&arg.text).filter(|(_, value)| !value.is_empty()) {
                    Some((name, value)) => format!("{name}={}", shell_quoted(value)).into(),
                    None => shell_quoted(&arg.text),
                },
            ),
        }
    }
    words
}
