//! An ordered list of entries, indexed by tool, program and the word after it.

use std::hash::{DefaultHasher, Hasher};
use std::sync::Arc;

use super::entry::Entry;
use crate::profile::Profiles;
use crate::rule::words::base_name;
use crate::split::Split;
use crate::split::part::{Part, Value};
use crate::verdict::Verdict;

/// Two texts may share a key. That only costs a comparison.
pub type Key = u64;

#[derive(Debug, Clone, Default)]
pub struct List {
    pub entries: Vec<Arc<Entry>>,
    /// Sorted. A short list has none.
    index: Option<Vec<(Key, usize)>>,
}

impl List {
    pub fn new(entries: Vec<Arc<Entry>>, profiles: &Profiles) -> Self {
        let mut index: Vec<_> = entries.iter().enumerate().map(|(at, entry)| (key_of(entry, profiles), at)).collect();
        index.sort_unstable();
        Self { entries, index: Some(index) }
    }

    pub fn unindexed(entries: Vec<Arc<Entry>>) -> Self {
        Self { entries, index: None }
    }

    /// In order, the entries that might fit a part with these keys.
    pub fn candidates<'a>(&'a self, keys: &[Key]) -> impl Iterator<Item = &'a Arc<Entry>> + use<'a> {
        let mut places = Vec::new();
        for (index, key) in self.index.iter().flat_map(|index| keys.iter().map(move |key| (index, key))) {
            let from = index.partition_point(|(own, _)| own < key);
            places.extend(index.iter().skip(from).take_while(|(own, _)| own == key).map(|(_, at)| *at));
        }
        places.sort_unstable();
        places.dedup();
        let all = if self.index.is_none() { self.entries.as_slice() } else { &[] };
        places.into_iter().filter_map(|at| self.entries.get(at)).chain(all)
    }
}

fn key(words: &[&str]) -> Key {
    let mut hasher = DefaultHasher::new();
    for word in words {
        word.chars().flat_map(char::to_lowercase).for_each(|c| hasher.write_u32(c.into()));
        hasher.write_u8(0xff);
    }
    hasher.finish()
}

fn is_plain(word: &str) -> bool {
    !word.is_empty() && word.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"_-.:/+".contains(&byte))
}

fn key_of(entry: &Entry, profiles: &Profiles) -> Key {
    if entry.tool.contains('*') {
        return key(&[]);
    }
    let mut words = entry.command().and_then(|pattern| pattern.glob()).unwrap_or_default().split(' ');
    let Some(program) = words.next().filter(|word| is_plain(word)) else { return key(&[&entry.tool]) };
    let program = profiles.command_name(base_name(program));
    // A deny or ask also sees its second word behind flags, so only an allow is filed under it.
    match words.next().filter(|word| is_plain(word) && entry.verdict == Verdict::Allow) {
        Some(second) => key(&["exec", program, second]),
        None => key(&["exec", program]),
    }
}

/// The keys for text that is matched as it stands.
fn keys_of_line(line: &str, profiles: &Profiles, keys: &mut Vec<Key>) {
    let mut words = line.split(' ');
    let program = profiles.command_name(base_name(words.next().unwrap_or_default()));
    keys.extend([
        key(&[]),
        key(&["exec"]),
        key(&["exec", program]),
        key(&["exec", program, words.next().unwrap_or_default()]),
    ]);
}

/// The keys of every entry that might cover the whole call.
pub fn keys_of_whole(split: &Split<'_>, profiles: &Profiles) -> Vec<Key> {
    let mut keys = vec![key(&[&split.tool])];
    split.line.inspect(|line| keys_of_line(line, profiles, &mut keys));
    keys
}

/// The keys of every entry that might fit `part`.
pub fn keys_of(part: &Part, split: &Split<'_>, profiles: &Profiles) -> Vec<Key> {
    let mut keys = vec![key(&[]), key(&[&part.tool])];
    for value in part.values() {
        if let Value::Line { spellings, .. } = value {
            spellings
                .iter()
                .map(String::as_str)
                .chain(split.line)
                .for_each(|line| keys_of_line(line, profiles, &mut keys));
        }
    }
    // An allow for a wrapper covers the inner command that it names.
    let lineage = std::iter::successors(Some(part), |part| split.parts.get(part.parent?));
    for command in lineage.map_while(Part::command) {
        let program = profiles.command_name(command.program());
        keys.extend([key(&["exec", program]), key(&["exec", profiles.command_name(&command.plain_program())])]);
        let undecorated = (1..command.args.len()).find(|at| !command.is_decoration(*at));
        let seconds = [Some(1), undecorated].into_iter().filter_map(|at| command.args.get(at?));
        keys.extend(seconds.map(|second| key(&["exec", program, &second.text])));
    }
    keys
}
