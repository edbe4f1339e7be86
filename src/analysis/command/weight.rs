//! What a command's flags, operands and scripts add to its entry in the catalog.

use super::options::{Flag, is_program};
use super::{scripts, verbs};
use crate::analysis::catalog::Catalog;
use crate::analysis::catalog::program::{Effect, FlagRole, Language, Operand, Program, Trait};
use crate::analysis::catalog::table::{
    BUILD_VARIABLES, INFLUENTIAL_VARIABLES, LIVE_VALUES, OVERREACHING_FLAGS,
    PROJECT_PATH_VARIABLES, RUNNING_FLAGS,
};
use crate::analysis::command::arg::Arg;
use crate::analysis::command::options::Options;
use crate::rule::does::Does;
use crate::rule::wildcard;
use crate::rule::wildcard::{Glob, HOLE};
use crate::rule::words::{assignment, base_name};

/// The sum of what a command's words do beyond the plain command.
pub struct Weight {
    /// Read-only for as long as the entry lists every word as harmless.
    pub effect: Effect,
    pub adds: Does,
    /// What a run-time word may add.
    pub may_do: Does,
    pub may_be_risky: bool,
    pub has_unknowns: bool,
}

/// A command whose words are being weighed.
struct Scale<'a> {
    args: &'a [Arg],
    options: &'a Options,
    entry: &'a Program,
    catalog: &'a Catalog,
    sum: Weight,
}

/// An operand, ready to be held against the catalog's globs.
struct Word {
    text: String,
    lower_case: String,
}

pub fn weigh(args: &[Arg], options: &Options, entry: &Program, catalog: &Catalog) -> Weight {
    let sum = Weight {
        effect: Effect::ReadOnly,
        adds: Does::empty(),
        may_do: Does::empty(),
        may_be_risky: false,
        has_unknowns: options.is_guessed,
    };
    let mut scale = Scale {
        args,
        options,
        entry,
        catalog,
        sum,
    };
    scale.weigh_flags();
    scale.weigh_operands();
    scale.weigh_scripts();
    if scale.sum.has_unknowns {
        scale.raise_to(Effect::Ordinary);
    }
    scale.sum
}

impl Word {
    fn new(arg: &Arg) -> Self {
        let text = if arg.is_number {
            arg.text.replace(HOLE, "0")
        } else {
            arg.text.clone()
        };
        Self {
            lower_case: text.to_lowercase(),
            text,
        }
    }

    fn fits(&self, glob: &str) -> bool {
        wildcard::matches(glob, &self.text) || wildcard::matches(glob, &self.lower_case)
    }

    fn may_fit(&self, glob: &str) -> bool {
        self.fits(glob) || (self.text.contains(HOLE) && Glob::new(glob).could_match(&self.text))
    }
}

impl Scale<'_> {
    fn raise_to(&mut self, effect: Effect) {
        self.sum.effect = self.sum.effect.max(effect);
    }

    fn weigh_flags(&mut self) {
        let options = self.options;
        let takes_any = options.sharing().any(|entry| entry.safe.has("*"));
        if options.has_hidden_flags && (!takes_any || options.sharing().any(has_a_harmful_flag)) {
            self.sum.has_unknowns = true;
            self.sum.may_be_risky = self.entry.has_risky_forms();
            self.sum.may_do.extend(self.entry.adds.keys().copied());
        }
        let safe_in_this_form =
            options.form(|form| Some(&form.safe).filter(|flags| !flags.is_empty()));
        for flag in &options.flags {
            if flag.is_listed
                && safe_in_this_form
                    .is_some_and(|safe| flag.names.iter().any(|name| safe.has(name)))
            {
                continue;
            }
            if !flag.is_listed && !takes_any && !self.is_plain_long_flag(flag) {
                self.sum.has_unknowns = true;
            }
            for role in &flag.roles {
                match role {
                    FlagRole::Adds(does) => self.sum.adds |= *does,
                    FlagRole::Risky | FlagRole::Code => self.raise_to(Effect::Risky),
                    role if !role.is_harmless() => self.raise_to(Effect::Ordinary),
                    _ => {}
                }
            }
        }
    }

    /// What `--*` stands for: neither the flag's name nor its value suggests another program.
    fn is_plain_long_flag(&self, flag: &Flag) -> bool {
        let Some(name) = flag.names.first() else {
            return false;
        };
        let next = self
            .args
            .get(flag.span.end)
            .filter(|next| !next.text.starts_with('-'));
        let value = flag.value.as_ref().or(next);
        name.len() > 2
            // What only looks does not take the flags of the builds beside it.
&& (self.entry.safe.has("--*") || self.entry.base_effect() != Effect::ReadOnly) && self.options.sharing().any(|entry| entry.safe.has("--*"))
            && !RUNNING_FLAGS.contains(&verbs::pieces(name))
            && !OVERREACHING_FLAGS.contains(&verbs::pieces(name)) && verbs::of_task(name).is_empty()
            && value.is_none_or(|value| is_plain_value(&value.text, self.catalog))
    }

    fn weigh_operands(&mut self) {
        let options = self.options;
        let is_read_only_form = options.effect_of_form() == Some(Effect::ReadOnly);
        let has_a_verb = verbs::of_family(self.args, options).is_some();
        for (arg, kind) in options.given(self.args) {
            let word = Word::new(arg);
            if self.is_inner_command(kind) || self.is_listed_as_safe(arg, &word, kind) {
                continue;
            }
            if !is_read_only_form {
                self.add_classes_of(&word);
                self.weigh_risk_of(&word, kind);
            }
            let is_address = kind == Operand::Remote && word.text.contains([':', '/']);
            if is_address && self.entry.has_risky_forms() {
                self.raise_to(Effect::Risky);
            }
            let is_unexpected = kind == Operand::Other && !has_a_verb;
            let mut known = options
                .sharing()
                .flat_map(|entry| entry.known_operands.words());
            if is_unexpected
                || self.is_opaque(arg, &word, kind)
                || known.any(|glob| word.may_fit(glob))
                || self.sum.may_do != self.sum.adds
            {
                self.raise_to(Effect::Ordinary);
            }
        }
    }

    /// Such an operand becomes a part of its own, and is weighed there.
    fn is_inner_command(&self, kind: Operand) -> bool {
        kind.takes_the_rest() && (kind != Operand::Script || self.entry.has(Trait::Shell))
    }

    fn is_listed_as_safe(&self, arg: &Arg, word: &Word, kind: Operand) -> bool {
        let mut globs = self.entry.safe_operands.words();
        if arg.splits {
            false
        } else if kind == Operand::Key {
            globs.any(|glob| word.fits(glob))
        } else {
            globs.any(|glob| wildcard::matches(glob, &arg.text))
        }
    }

    fn add_classes_of(&mut self, word: &Word) {
        // A group that says nothing of its own, such as `wrangler secret`, has its program's verbs.
        let levels = if self.entry.is_only_a_group() {
            usize::MAX
        } else {
            1
        };
        for entry in self.options.entries.iter().rev().take(levels) {
            for (does, list) in &entry.adds {
                if list.globs().any(|glob| word.fits(glob)) {
                    self.sum.adds |= *does;
                }
                if list.globs().any(|glob| word.may_fit(glob)) {
                    self.sum.may_do |= *does;
                    self.sum.may_be_risky |= does.intersects(Does::GRAVE);
                }
            }
        }
    }

    fn weigh_risk_of(&mut self, word: &Word, kind: Operand) {
        let risky = &self.entry.risky_operands;
        if kind == Operand::Key || risky.words().any(|glob| word.fits(glob)) {
            self.raise_to(Effect::Risky);
        }
        if risky.words().any(|glob| word.may_fit(glob)) {
            self.sum.may_be_risky = true;
        }
    }

    /// True when the operand may be something other than its kind says.
    fn is_opaque(&self, arg: &Arg, word: &Word, kind: Operand) -> bool {
        let text = &word.text;
        match kind {
            Operand::Name => text.contains(HOLE) && arg.under.is_empty(),
            Operand::Task => {
                !arg.is_known() || (text.contains('=') && !is_plain_setting(text, self.catalog))
            }
            Operand::Remote => text.contains([':', '/', HOLE]),
            _ => false,
        }
    }

    fn weigh_scripts(&mut self) {
        let mut pieces: Vec<_> = self.options.values(FlagRole::Script).collect();
        for (arg, kind) in self.options.given(self.args) {
            if kind == Operand::Inline {
                pieces.push(arg);
            }
        }
        let language = self.entry.language;
        if pieces.is_empty() || language.is_some_and(|language| all_only_read(language, &pieces)) {
            return;
        }
        if language.is_some_and(|language| {
            pieces
                .iter()
                .any(|piece| scripts::prints_secrets(language, &piece.text))
        }) {
            self.sum.adds |= Does::EXPOSES;
        }
        self.sum.has_unknowns = true;
        if language.is_none_or(Language::can_write) {
            self.raise_to(Effect::Risky);
        }
    }
}

fn has_a_harmful_flag(entry: &Program) -> bool {
    entry.flag_lists().any(|(role, _)| !role.is_harmless())
}

fn all_only_read(language: Language, pieces: &[&Arg]) -> bool {
    let mut texts = Vec::new();
    for piece in pieces {
        let text = piece.text.replace(HOLE, "1");
        if !(piece.is_known() || piece.is_number) || !scripts::only_reads(language, &text) {
            return false;
        }
        texts.push(text);
    }
    // sed joins its pieces before it parses them.
    scripts::only_reads(language, &texts.join("\n"))
}

/// True for a value that is neither a line of code nor the name of a program.
fn is_plain_value(value: &str, catalog: &Catalog) -> bool {
    let is_code = value.contains(|c: char| c.is_whitespace() || ";|&`$\0".contains(c));
    let names_a_program = |piece: &str| {
        !matches!(piece, "true" | "false" | ".") && is_program(base_name(piece), catalog)
    };
    !is_code && !value.split([',', '=']).any(names_a_program)
}

/// True for a `NAME=value` that steers a build without changing what runs.
pub fn is_plain_setting(word: &str, catalog: &Catalog) -> bool {
    let Some((name, value)) = assignment(word) else {
        return false;
    };
    let is_influential = (INFLUENTIAL_VARIABLES.contains(name) || BUILD_VARIABLES.contains(name))
        && !PROJECT_PATH_VARIABLES.contains(name);
    !is_influential
        && is_plain_value(value, catalog)
        && !LIVE_VALUES.contains(&value.to_lowercase())
}
