//! A glob for a command, and the command's words in the same form.

use std::path::Path;

use crate::rule::wildcard::Glob;
use crate::rule::{wildcard, words};

/// Stands for a space inside a word, so that `'a b'` and `a b` stay different.
const INNER_SPACE: &str = "\u{1}";

/// A glob for a command, cut into words as the shell would cut the command.
pub struct ShellGlob {
    pub assignments: Vec<String>,
    /// Each is a glob with its quotes removed and its `~` expanded. Empty when a quote is left
    /// open.
    pub words: Vec<String>,
}

impl ShellGlob {
    pub fn new(glob: &str, home: Option<&Path>) -> Self {
        let mut words = words::split(glob).unwrap_or_default();
        for word in &mut words {
            if let Some(home) = home
                && let Some(rest) = word.strip_prefix('~').or(word.strip_prefix("$HOME"))
                && (rest.is_empty() || rest.starts_with('/'))
            {
                *word = wildcard::escape(&home.to_string_lossy()) + rest;
            }
        }
        let count = words
            .iter()
            .take_while(|word| words::assignment(word).is_some())
            .count();
        Self {
            assignments: words.drain(..count).collect(),
            words,
        }
    }

    pub fn matches<'w>(&self, words: impl IntoIterator<Item = &'w str>) -> bool {
        matches(&join(self.words.iter().map(String::as_str)), &join(words))
    }
}

fn join<'w>(words: impl IntoIterator<Item = &'w str>) -> String {
    let words: Vec<_> = words
        .into_iter()
        .map(|word| word.replace(' ', INNER_SPACE))
        .collect();
    words.join(" ")
}

/// `git push *` also matches a bare `git push`.
pub fn matches(glob: &str, text: &str) -> bool {
    Glob::new(glob).matches(text)
        || glob
            .strip_suffix(" *")
            .is_some_and(|bare| wildcard::matches(bare, text))
}
