//! Reading the flags of one word.

use super::{Flag, Options};
use crate::analysis::catalog::flags::{Declared, Takes};
use crate::analysis::catalog::program::{FlagRole, Style};
use crate::analysis::command::arg::Arg;
use crate::rule::wildcard::HOLE;

impl Options {
    /// The listings of the nearest entry that has one for which `is_it` holds.
    pub(super) fn listings(
        &self,
        needle: &str,
        is_it: impl Fn(&str) -> bool,
    ) -> Vec<(FlagRole, Declared<'_>)> {
        let found = self.sharing().find_map(|entry| {
            let lists = entry.flag_lists();
            let all = lists
                .flat_map(|(class, list)| list.flags_with(needle).map(move |flag| (class, flag)));
            Some(
                all.filter(|(class, flag)| {
                    flag.is_listed_in(*class) && flag.spellings().any(&is_it)
                })
                .collect::<Vec<_>>(),
            )
            .filter(|found| !found.is_empty())
        });
        found.unwrap_or_default()
    }

    /// Reads the flags that the word at `at` holds, and returns where the next word is. `None` if it is no flag.
    pub(super) fn read_flags(&mut self, args: &[Arg], at: usize) -> Option<usize> {
        let text = args.get(at)?.text.as_str();
        let (name, attached) = text
            .split_once('=')
            .map_or((text, None), |(name, value)| (name, Some(value)));
        let is_bundle = self.style() == Style::Bundled
            && at == 1
            && !text.starts_with('-')
            && !text.contains(HOLE);
        let mut next = at + 1;
        if text == "-" || text == "--" || text.is_empty() {
            return None;
        } else if !text.starts_with('-') && !is_bundle {
            // Some flags have no dash: `of=file`, `+nightly`, and the `(` of find.
            let is_listed = (1..16).contains(&name.len())
                && !matches!(name, "*" | "always")
                && !self.listings(name, |own| own == name).is_empty();
            is_listed.then(|| self.add_flag(name, attached, args, at, &mut next))?;
        } else if text.len() > 1
            && text.bytes().skip(1).all(|byte| byte.is_ascii_digit())
            && !self.listings("-#", |own| own == "-#").is_empty()
        {
            self.flags.push(Flag {
                span: at..next,
                names: vec![text.to_owned()],
                value: None,
                classes: vec![FlagRole::Safe],
                is_listed: true,
            });
        } else if !self.style().has_clusters() {
            self.add_flag(
                name.strip_prefix('-')
                    .filter(|name| name.starts_with('-'))
                    .unwrap_or(name),
                attached,
                args,
                at,
                &mut next,
            );
        } else if text.starts_with("--")
            || (name.len() > 2 && !self.listings(name, |own| own == name).is_empty())
        {
            self.add_flag(name, attached, args, at, &mut next);
        } else {
            self.read_cluster(
                if is_bundle { text } else { text.get(1..)? },
                is_bundle,
                args,
                at,
                &mut next,
            );
        }
        Some(next)
    }

    fn read_cluster(
        &mut self,
        letters: &str,
        is_bundle: bool,
        args: &[Arg],
        at: usize,
        next: &mut usize,
    ) {
        let is_bundle = is_bundle || matches!(self.style(), Style::Letters | Style::Shell);
        let mut rest = letters.chars();
        let mut seen = String::new();
        while let Some(letter) = rest.next() {
            let name = format!("-{letter}");
            let has_value = self
                .listings(&name, |own| own == name)
                .iter()
                .any(|(_, flag)| flag.takes != Takes::Nothing);
            if rest.as_str().starts_with('=')
                || (has_value && !is_bundle && !rest.as_str().is_empty())
            {
                let value = rest.as_str();
                return self.add_flag(
                    &name,
                    Some(value.strip_prefix('=').unwrap_or(value)),
                    args,
                    at,
                    next,
                );
            } else if has_value || !seen.contains(letter) {
                self.add_flag(&name, None, args, at, next);
                seen.push(letter);
            }
            if seen.len() > 64 {
                self.has_hidden_flags = true;
                return;
            }
        }
    }

    pub(super) fn add_flag(
        &mut self,
        name: &str,
        attached: Option<&str>,
        args: &[Arg],
        at: usize,
        next: &mut usize,
    ) {
        let mut listings = self.listings(name, |own| own == name);
        let mut is_listed = !listings.is_empty();
        if !is_listed && name.starts_with("--") {
            listings = self.listings(name, |own| own.starts_with(name));
        }
        let takes = listings
            .iter()
            .map(|(_, flag)| flag.takes)
            .min()
            .unwrap_or(Takes::Nothing);
        // `-check=false` undoes a flag that takes no value.
        is_listed &= takes != Takes::Nothing || attached.is_none();
        let mut value = attached
            .zip(args.get(at))
            .map(|(text, arg)| arg.with_text(text));
        let separate =
            usize::from(takes == Takes::Two) + usize::from(takes >= Takes::One && value.is_none());
        if separate > 0 {
            *next = (*next + separate).min(args.len());
            let is_written = listings.iter().any(|(class, _)| *class == FlagRole::Writes);
            value = args
                .get(if is_written && takes == Takes::Two {
                    at + 1
                } else {
                    *next - 1
                })
                .filter(|_| *next > at + 1)
                .cloned();
        }
        let classes = classes_for(&listings, value.as_ref());
        if classes.contains(&FlagRole::Execs) && attached.is_none() {
            let ends = |end: &usize| {
                let word = |at: usize| args.get(at).map(|arg| arg.text.as_str());
                word(*end) == Some(";")
                    || (self.style() == Style::Words
                        && word(*end) == Some("+")
                        && word(end - 1) == Some("{}"))
            };
            *next = (*next..args.len())
                .find(ends)
                .map_or(args.len(), |end| end + 1);
        }
        let spellings = listings.iter().flat_map(|(_, flag)| flag.spellings());
        let names = [name]
            .into_iter()
            .chain(spellings)
            .map(str::to_owned)
            .collect();
        self.flags.push(Flag {
            span: at..*next,
            names,
            value,
            classes,
            is_listed,
        });
    }
}

/// A listing for certain values holds when it might match, but makes a flag safe only when it must.
fn classes_for(listings: &[(FlagRole, Declared<'_>)], value: Option<&Arg>) -> Vec<FlagRole> {
    let text = value.map_or("", |value| value.text.as_str());
    let holds = |(class, flag): &&(FlagRole, Declared<'_>)| {
        flag.is_for_any_value()
            || flag.values().any(|glob| {
                if class.is_harmless() {
                    glob.matches(text)
                } else {
                    glob.could_match(text)
                }
            })
    };
    let held: Vec<_> = listings.iter().filter(holds).collect();
    let is_safe_value = held
        .iter()
        .any(|(class, flag)| *class == FlagRole::Safe && !flag.is_for_any_value());
    let is_certain = |flag: &Declared<'_>| {
        flag.is_for_any_value() || flag.values().any(|glob| glob.matches(text))
    };
    let counts = |(class, flag): &&(FlagRole, Declared<'_>)| match class {
        FlagRole::Adds(_) => Some(if is_certain(flag) {
            *class
        } else {
            FlagRole::Known
        }),
        _ => Some(*class).filter(|class| !is_safe_value || class.is_harmless()),
    };
    let classes: Vec<_> = held.iter().filter_map(counts).collect();
    if classes.is_empty() && !listings.is_empty() {
        vec![FlagRole::Known]
    } else {
        classes
    }
}
