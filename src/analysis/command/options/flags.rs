//! Reading the flags of one word.

use super::Flag;
use crate::analysis::catalog::flags::{Declared, Takes};
use crate::analysis::catalog::program::{FlagRole, Style};
use crate::analysis::command::arg::Arg;
use crate::analysis::command::options::Options;
use crate::rule::wildcard::HOLE;
use crate::text::cut_at;

/// A longer cluster of different letters is not read.
const LONGEST_CLUSTER: usize = 64;

/// A flag as one list of the catalog has it.
type Listing<'a> = (FlagRole, Declared<'a>);

/// The word whose flags are being read, and how far their values reach.
pub(super) struct Position<'a> {
    args: &'a [Arg],
    at: usize,
    /// The first word that no flag has taken as its value.
    next: usize,
}

impl<'a> Position<'a> {
    pub fn new(args: &'a [Arg], at: usize) -> Self {
        Self {
            args,
            at,
            next: at + 1,
        }
    }

    /// For a flag that no word holds, because another one stands for it.
    pub fn nowhere() -> Self {
        Self {
            args: &[],
            at: 0,
            next: 0,
        }
    }

    /// Takes the words that the flag needs as values, and returns the one that matters.
    fn take_value(&mut self, attached: Option<&str>, listings: &[Listing<'_>]) -> Option<Arg> {
        let attached = attached
            .zip(self.args.get(self.at))
            .map(|(text, word)| word.with_text(text));
        let takes = least_taken(listings);
        let needed: usize = match takes {
            Takes::Nothing | Takes::Attached => return attached,
            Takes::One => 1,
            Takes::Two => 2,
        };
        let separate = needed - usize::from(attached.is_some());
        if separate == 0 {
            return attached;
        }
        self.next = (self.next + separate).min(self.args.len());
        if self.next <= self.at + 1 {
            return None;
        }
        // Of two values, the written file is the first, as in `find -fprintf FILE FORMAT`.
        let is_first =
            takes == Takes::Two && listings.iter().any(|(role, _)| *role == FlagRole::Writes);
        self.args
            .get(if is_first { self.at + 1 } else { self.next - 1 })
            .cloned()
    }

    /// Takes the words of a command, through its `;` or find's `{} +`.
    fn take_command(&mut self, style: Style) {
        let text = |at: usize| self.args.get(at).map(|arg| arg.text.as_str());
        while self.next < self.args.len() {
            let word = text(self.next);
            let is_plus =
                style == Style::Words && word == Some("+") && text(self.next - 1) == Some("{}");
            self.next += 1;
            if word == Some(";") || is_plus {
                break;
            }
        }
    }
}

impl Options {
    /// The listings of the nearest entry that has a spelling which starts with `start` and
    /// `is_wanted`.
    fn listings(&self, start: &str, is_wanted: impl Fn(&str) -> bool) -> Vec<Listing<'_>> {
        let mut found = Vec::new();
        for entry in self.sharing() {
            for (role, list) in entry.flag_lists() {
                for flag in list.flags_with(start) {
                    if flag.is_listed_in(role) && flag.spellings().any(&is_wanted) {
                        found.push((role, flag));
                    }
                }
            }
            if !found.is_empty() {
                break;
            }
        }
        found
    }

    fn listings_of(&self, name: &str) -> Vec<Listing<'_>> {
        self.listings(name, |own| own == name)
    }

    pub(super) fn lists(&self, name: &str) -> bool {
        !self.listings_of(name).is_empty()
    }

    /// Reads the flags that the word at `at` holds, and returns where the next word is. `None` if
    /// it is no flag.
    pub(super) fn read_flags(&mut self, args: &[Arg], at: usize) -> Option<usize> {
        let text = args.get(at)?.text.as_str();
        if matches!(text, "" | "-" | "--") {
            return None;
        }
        let (name, attached) = cut_at(text, '=');
        let is_bundle = self.style() == Style::Bundled && at == 1 && !text.contains(HOLE);
        let mut position = Position::new(args, at);
        match text.strip_prefix('-') {
            None if is_bundle => self.read_cluster(text, Style::Letters, &mut position),
            None if self.lists_without_dash(name) => self.add_flag(name, attached, &mut position),
            None => return None,
            Some(digits)
                if digits.bytes().all(|byte| byte.is_ascii_digit()) && self.lists("-#") =>
            {
                self.flags.push(Flag {
                    span: at..at + 1,
                    names: vec![text.to_owned()],
                    value: None,
                    roles: vec![FlagRole::Safe],
                    is_listed: true,
                });
            }
            Some(_) if !self.style().has_clusters() => {
                let with_one_dash = if name.starts_with("--") {
                    name.get(1..)?
                } else {
                    name
                };
                self.add_flag(with_one_dash, attached, &mut position);
            }
            Some(_) if text.starts_with("--") || (name.len() > 2 && self.lists(name)) => {
                self.add_flag(name, attached, &mut position)
            }
            Some(letters) => self.read_cluster(letters, self.style(), &mut position),
        }
        Some(position.next)
    }

    /// Some flags have no dash: `of=file`, `+nightly`, and the `(` of find.
    fn lists_without_dash(&self, name: &str) -> bool {
        (1..16).contains(&name.len()) && !matches!(name, "*" | "always") && self.lists(name)
    }

    fn read_cluster(&mut self, letters: &str, style: Style, position: &mut Position<'_>) {
        let attaches_values = !matches!(style, Style::Letters | Style::Shell);
        let mut rest = letters.chars();
        let mut seen = String::new();
        while let Some(letter) = rest.next() {
            let name = format!("-{letter}");
            let takes_a_value = self
                .listings_of(&name)
                .iter()
                .any(|(_, flag)| flag.takes != Takes::Nothing);
            if let Some(value) = rest.as_str().strip_prefix('=') {
                return self.add_flag(&name, Some(value), position);
            }
            if takes_a_value && attaches_values && !rest.as_str().is_empty() {
                return self.add_flag(&name, Some(rest.as_str()), position);
            }
            if takes_a_value || !seen.contains(letter) {
                self.add_flag(&name, None, position);
                seen.push(letter);
            }
            if seen.len() > LONGEST_CLUSTER {
                self.has_hidden_flags = true;
                return;
            }
        }
    }

    pub(super) fn add_flag(
        &mut self,
        name: &str,
        attached: Option<&str>,
        position: &mut Position<'_>,
    ) {
        let mut listings = self.listings_of(name);
        let is_spelt_out = !listings.is_empty();
        if !is_spelt_out && name.starts_with("--") {
            listings = self.listings(name, |own| own.starts_with(name));
        }
        // `-check=false` undoes a flag that takes no value.
        let is_undone = least_taken(&listings) == Takes::Nothing && attached.is_some();
        let value = position.take_value(attached, &listings);
        let roles = roles_for(&listings, value.as_ref().map_or("", |value| &value.text));
        if roles.contains(&FlagRole::Execs) && attached.is_none() {
            position.take_command(self.style());
        }
        let mut names = vec![name.to_owned()];
        for (_, flag) in &listings {
            names.extend(flag.spellings().map(str::to_owned));
        }
        self.flags.push(Flag {
            span: position.at..position.next,
            names,
            value,
            roles,
            is_listed: is_spelt_out && !is_undone,
        });
    }
}

fn least_taken(listings: &[Listing<'_>]) -> Takes {
    listings
        .iter()
        .map(|(_, flag)| flag.takes)
        .min()
        .unwrap_or(Takes::Nothing)
}

/// A listing for certain values counts when it might match, but makes a flag safe only when it
/// must.
fn roles_for(listings: &[Listing<'_>], value: &str) -> Vec<FlagRole> {
    let is_safe_value = listings.iter().any(|(role, flag)| {
        *role == FlagRole::Safe && !flag.is_for_any_value() && flag.is_for(value)
    });
    let mut roles = Vec::new();
    for &(role, flag) in listings {
        let counts = if role.is_harmless() {
            flag.is_for(value)
        } else {
            flag.may_be_for(value)
        };
        match role {
            _ if !counts => {}
            FlagRole::Adds(_) if flag.is_for(value) => roles.push(role),
            FlagRole::Adds(_) => roles.push(FlagRole::Known),
            _ if is_safe_value && !role.is_harmless() => {}
            _ => roles.push(role),
        }
    }
    if roles.is_empty() && !listings.is_empty() {
        roles.push(FlagRole::Known);
    }
    roles
}
