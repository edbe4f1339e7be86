//! One argument, after expansion.

use std::borrow::Cow;
use std::path::{Path, PathBuf};
use std::rc::Rc;

use crate::analysis::catalog::table::HARMLESS_ASSIGNMENTS;
use crate::analysis::search::filter::SearchFilter;
use crate::rule::wildcard::HOLE;
use crate::rule::words::assignment;
use crate::text::{shell_quoted, up_to};

/// One word of a command as the program will get it, as far as that is known before the line runs.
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
    /// What that command passes over.
    pub listed_by: Option<Rc<SearchFilter>>,
    /// True for the process id of a job that the line has started.
    pub is_own_job: bool,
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
    pub fn listed(folders: Vec<PathBuf>, listed_by: Option<Rc<SearchFilter>>) -> Self {
        Self {
            listed_by,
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
            listed_by: self.listed_by.clone(),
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
        let name = up_to(&self.text, &['=']);
        let starts_unknown = self.text.starts_with(HOLE) && self.under.is_empty();
        let is_partly_known_flag = name.starts_with('-') && name.contains(HOLE);
        !self.is_number && (self.splits || starts_unknown || is_partly_known_flag)
    }

    /// True for a `NAME=value` that changes nothing of note, such as `CI=1`.
    pub fn is_harmless_assignment(&self) -> bool {
        HARMLESS_ASSIGNMENTS.contains(&self.text)
    }
}

/// The arguments as a person would write them: resolved where that is certain, with globs left as
/// globs.
pub fn shown<'a>(args: impl IntoIterator<Item = &'a Arg>) -> String {
    shown_words(args).join(" ")
}

/// As `shown`, with `~` for the home folder, so that a saved rule holds on another machine.
pub fn shown_from<'a>(args: impl IntoIterator<Item = &'a Arg>, home: Option<&Path>) -> String {
    let home = home.and_then(Path::to_str).map(|home| format!("{home}/"));
    let mut words = shown_words(args);
    for word in &mut words {
        if let Some(home) = &home
            && let Some(rest) = word.strip_prefix(home)
        {
            *word = format!("~/{rest}").into();
        }
    }
    words.join(" ")
}

fn shown_words<'a>(args: impl IntoIterator<Item = &'a Arg>) -> Vec<Cow<'a, str>> {
    let mut words = Vec::new();
    let mut last_glob = None;
    let mut is_shown_as_written = false;
    for arg in args {
        let is_further_result = arg.raw.is_empty();
        let is_further_match =
            is_further_result && arg.glob.is_some() && arg.glob.as_ref() == last_glob;
        last_glob = arg.glob.as_ref();
        if !is_further_result {
            is_shown_as_written = !arg.is_known();
        }
        // A later result of a word that has been shown as it was written is part of that.
        let is_shown_already =
            is_further_match || (is_further_result && !arg.is_known() && is_shown_as_written);
        if !is_shown_already {
            words.push(shown_word(arg));
        }
    }
    words
}

fn shown_word(arg: &Arg) -> Cow<'_, str> {
    if !arg.is_known() {
        return if arg.raw.is_empty() {
            "…".into()
        } else {
            arg.raw.as_str().into()
        };
    }
    if let Some(glob) = &arg.glob {
        let raw_hides_the_glob = arg.is_computed || arg.raw.is_empty() || arg.raw.contains('{');
        return if raw_hides_the_glob {
            glob.replace(' ', "\\ ").into()
        } else {
            arg.raw.as_str().into()
        };
    }
    match assignment(&arg.text) {
        Some((name, value)) if !value.is_empty() => {
            format!("{name}={}", shell_quoted(value)).into()
        }
        _ => shell_quoted(&arg.text),
    }
}

pub fn texts(args: &[Arg]) -> Vec<&str> {
    args.iter().map(|arg| arg.text.as_str()).collect()
}

/// `args` with another program in front.
pub fn with_program(program: &str, args: &[Arg]) -> Vec<Arg> {
    let mut words = vec![Arg::literal(program)];
    words.extend(args.iter().skip(1).cloned());
    words
}
