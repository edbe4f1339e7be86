//! One simple command: its part, the parts of its operands, and the commands that it wraps.

use std::path::{Path, PathBuf};
use std::rc::Rc;

use super::arg::Arg;
use super::command::{Command, is_harmless, is_system_program};
use super::effect::assess;
use super::operands::Named;
use super::options::Options;
use super::state::{Flow, State, Variable};
use super::syntax::{Assignment, Redirect, Word};
use super::walk::{Stdin, Walker};
use crate::limits;
use crate::profile::program::{Class, Effect, Operand, Trait};
use crate::rule::wildcard::HOLE;
use crate::split::part::{Part, Role, Value};
use crate::split::repo;

impl Walker<'_> {
    pub fn simple(
        &mut self,
        assignments: &[Assignment],
        words: &[Word],
        redirects: &[Redirect],
        mut state: State,
        stdin: &Stdin,
    ) -> Flow {
        let declares = words.first().is_some_and(|first| super::builtins::DECLARERS.contains(&first.raw.as_str()));
        if assignments.len() + redirects.len() > limits::EXPANSION {
            self.doubt(&format!("a command has more than {} assignments and redirects", limits::EXPANSION));
            return Flow::either(state);
        }
        let mut args = Vec::new();
        for word in words {
            if self.is_exhausted() || args.len() > limits::WORDS {
                break;
            } else if declares && crate::rule::words::assignment(&word.raw).is_some() {
                let whole = self.expand_whole(&word.pieces, &mut state, stdin);
                // A tilde or braces after the `=` are not followed here.
                let is_plain = !word.raw.contains('~') && !word.raw.replace("${", "").contains('{');
                let text = if is_plain {
                    whole.text.clone()
                } else {
                    format!("{}={HOLE}", word.raw.split('=').next().unwrap_or_default())
                };
                args.push(Arg { raw: word.raw.clone(), text, ..whole });
            } else {
                args.extend(self.expand(word, &mut state, stdin));
            }
        }
        if args.is_empty() {
            for assignment in assignments {
                let value = self.assigned_value(assignment, &mut state, stdin);
                self.assign(&assignment.name, value, &assignment.raw, &mut state);
            }
        }
        let (own_stdin, files) = self.redirects(redirects, &mut state, stdin);
        let flow =
            if args.is_empty() { Flow::either(state) } else { self.run_with(assignments, args, state, &own_stdin) };
        self.add_files(files);
        flow
    }

    /// Runs a command after the assignments in front of it.
    fn run_with(&mut self, assignments: &[Assignment], args: Vec<Arg>, mut state: State, stdin: &Stdin) -> Flow {
        let mut prefix = self.inherited.clone();
        let splits_input = |assignment: &&Assignment| {
            assignment.name == "IFS" && args.first().is_some_and(|program| program.text == "read")
        };
        for assignment in assignments {
            let value = self.assigned_value(assignment, &mut state, stdin);
            if !splits_input(&assignment) {
                prefix.push(assignment_word(&assignment.name, &value, &assignment.raw));
                self.set_variable(&assignment.name, value, &mut state);
            }
        }
        let names: Vec<_> = assignments.iter().filter(|it| !splits_input(it)).map(|it| it.name.as_str()).collect();
        let mut flow = self.run(prefix, args, state, stdin, true);
        // Whether they outlive the command depends on the command and on the shell.
        for name in names {
            flow.ok.set(name, Variable::Unknown);
            flow.failed.set(name, Variable::Unknown);
        }
        flow
    }

    pub fn run(&mut self, prefix: Vec<Arg>, args: Vec<Arg>, state: State, stdin: &Stdin, sees_functions: bool) -> Flow {
        self.words += prefix.len() + args.len();
        self.nested(state, |walker, state| {
            let function =
                args.first().and_then(|name| state.functions.get(&name.text)).filter(|_| sees_functions).cloned();
            let Some(function) = function else { return walker.run_program(prefix, args, state, stdin) };
            if !prefix.iter().all(is_harmless) {
                walker.add_command(Command::new(prefix.clone(), Vec::new(), Effect::Ordinary), &state);
            }
            let flow = walker.call(&function, &args, state.clone(), stdin);
            if function.is_certain { flow } else { flow.merge(&walker.run_program(prefix, args, state, stdin)) }
        })
    }

    /// Adds a part for something that is not a program, such as an assignment.
    pub fn add_command(&mut self, command: Command, state: &State) {
        let part = Part::new(
            "exec",
            "command",
            Value::Command(Rc::new(command)),
            Role::Needed,
            self.real_dir(state).as_deref(),
        );
        self.parts.push(Part { parent: self.wrapper, ..part });
    }

    fn run_program(&mut self, prefix: Vec<Arg>, args: Vec<Arg>, state: State, stdin: &Stdin) -> Flow {
        let builtin = self.builtin(&args, &state);
        let options = Options::read(&args, self.profiles);
        let assessment = assess(&args, &options);
        let dir = self.working_dir(&options, &state);
        let mut command = Command {
            options,
            is_effect_a_guess: assessment.is_guess,
            has_unknowns: assessment.has_unknowns,
            is_fed_text: matches!(stdin, Stdin::Text(text) if !text.is_empty()),
            folds_case: self.folds_case,
            ..Command::new(prefix, args, assessment.effect)
        };
        // The command's part comes before those of its operands, but is only complete after them.
        let index = self.parts.len();
        self.parts.push(Part {
            parent: self.wrapper,
            ..Part::new("exec", "command", Value::Text(String::new()), Role::Needed, dir.as_deref())
        });
        let (mut has_effects, mut listing, mut inner_flow) = (false, None, None);
        if !assessment.is_about {
            let named = Named::by(&mut command, dir.as_deref(), self);
            (has_effects, listing) = (named.has_effects(), named.listing(&command));
            let Named { parts, relinked, .. } = named;
            self.add_files(parts.into_iter().map(|part| Part { parent: Some(index), ..part }).collect());
            self.relinked.extend(relinked.into_iter().map(|name| (name, index)));
            let inside =
                if command.options.flag(Class::Chdir).is_some() { state.in_dir(dir.clone()) } else { state.clone() };
            inner_flow = self.open(&mut command, index, inside, stdin);
        }
        let is_vouched = builtin.as_ref().is_none_or(|(_, is_plain)| *is_plain)
            && self.is_vouched(&command, dir.as_deref(), stdin, assessment.is_about);
        self.settle_effect(&mut command, is_vouched, has_effects);
        self.listing = listing.filter(|_| command.effect == Effect::ReadOnly && command.inner.is_empty());
        if let Some(part) = self.parts.get_mut(index) {
            part.doubt = part.doubt.take().or_else(|| doubt_about(&command));
            part.fields = vec![("command".to_owned(), Value::Command(Rc::new(command)))];
        }
        inner_flow.or(builtin.map(|(flow, _)| flow)).unwrap_or(Flow::either(state))
    }

    /// The directory after any `-C`.
    fn working_dir(&self, options: &Options, state: &State) -> Option<PathBuf> {
        let step = |dir: Option<PathBuf>, next: &Arg| self.path(&next.text, dir.as_deref()).known().map(Path::to_owned);
        options.values(Class::Chdir).fold(self.real_dir(state), step)
    }

    /// True when nothing around the command keeps the catalog's entry from telling the whole story.
    fn is_vouched(&self, command: &Command, dir: Option<&Path>, stdin: &Stdin, is_about: bool) -> bool {
        let options = &command.options;
        let has_holes = !command.args.iter().all(|arg| arg.is_known() || arg.is_number)
            || matches!(stdin, Stdin::Text(text) if text.contains(HOLE));
        let obeys_repository = options.entries.iter().any(|entry| entry.has(Trait::Git));
        let kinds = options.operand_kinds().map_or(&[][..], |kinds| kinds.kinds());
        let lacks_command =
            kinds.iter().any(|kind| kind.takes_the_rest()) && options.rest().is_none() && !options.has(Trait::Shell);
        // In PowerShell, `ls` and `sort` are not the programs that the catalog describes.
        let is_that_program = !self.folds_case || !options.subcommands.is_empty();
        command.args.first().is_some_and(|program| is_system_program(&program.text))
            && is_that_program
            && (command.inner_start.is_some() || command.assignments.iter().all(is_harmless))
            && !(self.has_read_secret && has_holes)
            && !(obeys_repository && dir.is_none_or(repo::is_inside_bare))
            && (is_about || !lacks_command || options.name == "exec")
            && !command.reads_code
            && command.urls.iter().all(|(_, url)| url.is_web())
    }

    /// A command is as risky as the riskiest that it runs, and is only read-only if it writes and fetches nothing.
    fn settle_effect(&self, command: &mut Command, is_vouched: bool, has_effects: bool) {
        let is_harmless = is_vouched && command.effect == Effect::ReadOnly;
        let inner = command.inner.iter().filter_map(|index| self.parts.get(*index)?.command());
        let inner = inner.map(|inner| (inner.effect, !inner.is_effect_a_guess)).max();
        command.is_transparent = is_harmless && (has_effects || inner.is_some());
        if !is_harmless || has_effects {
            command.effect = command.effect.max(Effect::Ordinary);
        }
        if let Some((effect, is_certain)) = inner.filter(|(effect, _)| *effect > command.effect) {
            (command.effect, command.is_effect_a_guess) = (effect, !is_certain);
        }
    }
}

fn doubt_about(command: &Command) -> Option<String> {
    let options = &command.options;
    let program = command.args.first()?;
    let takes_files = options.operand_kinds().is_some_and(|kinds| kinds.kinds().iter().any(|kind| kind.is_file()));
    let own_words = options.rest().map_or(command.args.len(), |(at, _)| at);
    let splits = command.args.iter().take(own_words).any(|arg| arg.splits);
    let wraps = options.rest().is_some_and(|(_, kind)| kind != Operand::Script || options.has(Trait::Shell));
    let doubt = if !program.is_known() {
        "the program is only known at run time"
    } else if takes_files && splits {
        "a run-time word may name files"
    } else if wraps && (splits || options.has_hidden_flags || options.flags.iter().any(|flag| flag.may_take_next())) {
        "an unknown flag or a run-time word hides where the inner command starts"
    } else {
        return None;
    };
    Some(doubt.to_owned())
}

pub fn assignment_word(name: &str, value: &Variable, raw: &str) -> Arg {
    let text = if let Variable::Text(text) = value { format!("{name}={text}") } else { format!("{name}={HOLE}") };
    Arg { text, raw: raw.to_owned(), is_computed: raw.contains(['$', '`']), ..Arg::default() }
}
