//! A quick way to pass over most of the packaged rules for paths, of which there are hundreds.
//!
//! `~/.aws/*` can only match a path that contains `.aws`, or the name to which a link there leads.

use std::sync::Arc;

use super::Matcher;
use super::file_names::without_firmlink;
use crate::analysis::part::path::Reach;
use crate::analysis::part::{Part, Value};
use crate::policy::entry::Entry;
use crate::rule::wildcard::{self, Token};

/// For each entry of a list, the words of which a path must contain one. An empty word is in every
/// path.
pub struct Sieve(Vec<(Arc<Entry>, Vec<String>)>);

impl Matcher<'_> {
    /// `entries` without some that cannot match the part.
    pub(in crate::gate) fn sift<'e>(
        &self,
        entries: Vec<&'e Arc<Entry>>,
        part: &Part,
    ) -> Vec<&'e Arc<Entry>> {
        let (Some(first), Some(spellings)) = (entries.first(), all_spellings(part)) else {
            return entries;
        };
        if !first.is_packaged() {
            return entries;
        }
        let sieve = self.anchored_globs().sieve(first, || {
            Sieve(
                entries
                    .iter()
                    .map(|entry| (Arc::clone(entry), self.words_for(entry)))
                    .collect(),
            )
        });
        let mut known = sieve.0.iter();
        let mut kept = Vec::new();
        for entry in entries {
            let may_match = match known.next() {
                Some((own, words)) if Arc::ptr_eq(own, entry) => {
                    words.iter().any(|word| spellings.contains(word.as_str()))
                }
                _ => true,
            };
            if may_match {
                kept.push(entry);
            }
        }
        kept
    }

    fn words_for(&self, entry: &Entry) -> Vec<String> {
        let glob = entry
            .rule
            .pattern("path")
            .and_then(|pattern| pattern.glob());
        let (Some(glob), false) = (glob, entry.allows()) else {
            return vec![String::new()];
        };
        let mut words = vec![last_word(glob)];
        words.extend(self.anchored(glob).texts().map(last_word));
        words.dedup();
        words
    }
}

/// In lower case, for a part that touches one file alone. Other letters than ASCII have more
/// spellings.
fn all_spellings(part: &Part) -> Option<String> {
    let mut paths = part.fields.iter().filter(|(name, _)| name == "path");
    let (Some((_, Value::Path(path))), None) = (paths.next(), paths.next()) else {
        return None;
    };
    let mut text = path.typed.clone();
    for spelling in path.absolute_spellings() {
        text.extend(["\n", spelling]);
    }
    if path.reach != Reach::Itself || !text.is_ascii() {
        return None;
    }
    text.make_ascii_lowercase();
    Some(text)
}

/// The last run of a glob's characters that has no wildcard and no slash, in lower case.
fn last_word(glob: &str) -> String {
    let mut word = String::new();
    let mut has_ended = false;
    for token in wildcard::tokens(without_firmlink(glob)) {
        match token {
            Token::Char(c) if c != '/' => {
                if has_ended {
                    word.clear();
                }
                has_ended = false;
                word.push(c.to_ascii_lowercase());
            }
            _ => has_ended = true,
        }
    }
    if word.is_ascii() { word } else { String::new() }
}

#[cfg(test)]
mod tests {
    use super::last_word;

    #[test]
    fn the_word_is_in_all_that_the_glob_matches() {
        let globs = [
            "~/.aws/*",
            "*.PEM",
            "/dev/sd*",
            "*/a[bc]d?",
            "/*",
            "*/ſſh",
            "/System/Volumes/Data/*",
        ];
        assert_eq!(
            globs.map(last_word),
            [".aws", ".pem", "sd", "d", "", "", ""]
        );
    }
}
