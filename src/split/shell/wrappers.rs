//! Opening a command that runs other commands.

use std::path::PathBuf;

use super::arg::Arg;
use super::command::Command;
use super::files::is_free;
use super::state::{Flow, State, Variable};
use super::walk::{Stdin, Walker};
use crate::profile::program::{Class, Effect, Operand, Style, Trait};
use crate::profile::table::BASH_LIKE_SHELLS;
use crate::rule::wildcard::HOLE;

impl Walker<'_> {
    /// Walks what `command`, the part at `index`, runs. The flow is returned when that happens in the calling shell.
    pub fn open(&mut self, command: &mut Command, index: usize, mut state: State, stdin: &Stdin) -> Option<Flow> {
        let (first, outer) = (self.parts.len(), self.wrapper.replace(index));
        let is_builtin =
            command.options.has(Trait::Builtin) && command.args.first().is_some_and(|name| !name.text.contains('/'));
        if !is_builtin {
            state = state.for_child();
            state.is_plain_sh = !BASH_LIKE_SHELLS.contains(&command.options.name);
        }
        for line in command.options.values(Class::Runs) {
            self.open_line(&line.text, index, state.clone(), stdin);
        }
        self.open_execs(command, index, &state);
        self.watch_flag_settings(command, &state);
        let rest = command.options.rest().and_then(|(at, kind)| Some((at, kind, command.args.get(at..)?.to_vec())));
        let flow = match rest {
            _ if command.options.has(Trait::Shell) => self.open_shell(command, index, state, stdin),
            Some((at, kind @ (Operand::Command | Operand::Environment), words)) => {
                self.open_words(command, at, kind, words, state, stdin)
            }
            Some((_, Operand::Line, words)) => {
                if words.iter().any(|word| word.glob.is_some()) {
                    self.doubt_part(index, "it runs the names of files as code");
                }
                let line: Vec<_> = words.iter().map(|word| word.text.as_str()).collect();
                self.open_line(&line.join(" "), index, state, stdin)
            }
            rest => {
                let has_code = command.options.flag(Class::Code).is_some();
                let script = rest.as_ref().and_then(|(.., words)| words.first());
                let has_script = script.is_some_and(|script| script.text != "-" && !is_free(&script.text));
                command.reads_code = command.options.has(Trait::Interactive) && !has_code && !has_script;
                None
            }
        };
        self.wrapper = outer;
        let is_inner =
            |at: &usize| self.parts.get(*at).is_some_and(|part| part.parent == Some(index) && part.command().is_some());
        command.inner = (first..self.parts.len()).filter(is_inner).collect();
        flow.filter(|_| is_builtin)
    }

    fn doubt_part(&mut self, index: usize, doubt: &str) {
        if let Some(part) = self.parts.get_mut(index) {
            part.doubt = Some(doubt.to_owned());
        }
    }

    fn open_line(&mut self, line: &str, index: usize, state: State, stdin: &Stdin) -> Option<Flow> {
        if line.contains(HOLE) {
            self.doubt_part(index, "the code that it runs is only known at run time");
            return None;
        }
        let stdin = if matches!(stdin, Stdin::Host) { stdin } else { &Stdin::Unknown };
        Some(self.line(line, state, stdin))
    }

    fn open_words(
        &mut self,
        command: &mut Command,
        at: usize,
        kind: Operand,
        mut words: Vec<Arg>,
        mut state: State,
        stdin: &Stdin,
    ) -> Option<Flow> {
        let mut prefix = command.assignments.clone();
        let is_setting = |word: &&Arg| {
            kind == Operand::Environment
                && !word.splits
                && word.text.split(HOLE).next().is_some_and(|known| known.contains('='))
        };
        let settings = words.iter().take_while(is_setting).count();
        for (name, value) in words.iter().take(settings).filter_map(|word| word.text.split_once('=')) {
            self.watch_setting(name, value, &state);
        }
        prefix.extend(words.drain(..settings));
        if prefix.iter().any(|word| word.text.starts_with("HOME=")) {
            state.set("HOME", Variable::Unknown);
        }
        if words.is_empty() {
            command.effect = command.effect.max(Effect::Ordinary);
            return None;
        }
        command.inner_start = Some(at + settings);
        if !command.options.has(Trait::FeedsInput) {
            return Some(self.run(prefix, words, state, stdin, false));
        }
        let input = match stdin {
            Stdin::Listing(folders)
                if command.effect == Effect::ReadOnly && command.options.flag(Class::Reads).is_none() =>
            {
                self.listed(folders, &state)
            }
            _ => Arg::unknown("…"),
        };
        match command.options.flag(Class::Replace) {
            Some(flag) => fill(&mut words, flag.value.as_ref().map_or("{}", |value| value.text.as_str()), &input),
            None => words.push(input),
        }
        Some(self.run(prefix, words, state, &Stdin::Unknown, false))
    }

    /// A listed name that starts with a dash would reach the next command as a flag.
    fn listed(&self, folders: &[PathBuf], state: &State) -> Arg {
        let entries = self.real_dir(state).and_then(|dir| self.site.list(&dir));
        let is_safe =
            entries.is_some_and(|entries| !entries.iter().any(|entry| entry.name.as_encoded_bytes().starts_with(b"-")));
        if is_safe { Arg::listed(folders.to_vec()) } else { Arg::unknown("…") }
    }

    fn open_execs(&mut self, command: &Command, index: usize, state: &State) {
        let spans: Vec<_> = command.options.flags.iter().filter(|flag| flag.is(Class::Execs)).collect();
        if spans.is_empty() {
            return;
        }
        let searched = self.parts.iter().skip(index).filter(|part| part.parent == Some(index) && part.tool == "read");
        let folders: Option<Vec<_>> = searched.map(|part| part.path()?.known().map(PathBuf::from)).collect();
        let found = folders.filter(|folders| !folders.is_empty()).map_or_else(|| Arg::unknown("{}"), Arg::listed);
        for flag in spans {
            let mut words = command.args.get(flag.span.start + 1..flag.span.end).unwrap_or_default().to_vec();
            words.pop_if(|end| end.text == ";" || end.text == "+");
            // fd has more placeholders than find, and adds the file when there is none.
            if command.options.entry().is_some_and(|entry| entry.style != Style::Words) {
                let has_placeholder = words.iter().any(|word| word.text.contains('{'));
                ["{/}", "{//}", "{.}", "{/.}"].iter().for_each(|mark| fill(&mut words, mark, &Arg::unknown(mark)));
                words.extend((!has_placeholder).then(|| found.clone()));
            }
            fill(&mut words, "{}", &found);
            let moves = flag.names.iter().any(|name| name.ends_with("dir"));
            self.run(
                command.assignments.clone(),
                words,
                if moves { state.in_dir(None) } else { state.clone() },
                &Stdin::Unknown,
                false,
            );
        }
    }

    fn open_shell(&mut self, command: &mut Command, index: usize, mut state: State, stdin: &Stdin) -> Option<Flow> {
        let words = command.options.rest().and_then(|(at, _)| command.args.get(at..)).unwrap_or_default();
        let reads_stdin = command.options.has_flag("-s") || words.first().is_none_or(|script| script.text == "-");
        match (words.first(), stdin) {
            (Some(first), _) if first.text.starts_with('+') || (first.text == "-" && words.len() > 1) => {
                self.doubt_part(index, "the shell's flags are not understood");
            }
            (Some(line), _) if command.options.has_flag("-c") => {
                super::functions::bind(words.get(2..).unwrap_or_default(), &mut state);
                self.open_line(&line.text, index, state, stdin);
            }
            (_, Stdin::Text(line)) if reads_stdin => drop(self.open_line(line, index, state, &Stdin::Unknown)),
            (_, Stdin::Host) if reads_stdin && !self.has_moved_stdin => command.reads_code = true,
            (Some(script), _) if !reads_stdin && script.is_known() && !is_stream(&script.text) => {
                command.effect = command.effect.max(Effect::Ordinary)
            }
            _ => self.doubt_part(index, "the shell runs code that is only known at run time"),
        }
        None
    }
}

pub fn is_stream(script: &str) -> bool {
    script.contains("dev/") && ["/stdin", "/fd/", "/tcp/", "/udp/"].iter().any(|name| script.contains(name))
        || script.starts_with("/proc/")
}

/// Puts `input` where the placeholder is a whole word, and a hole where it is part of one.
fn fill(words: &mut [Arg], placeholder: &str, input: &Arg) {
    for word in words.iter_mut().filter(|word| word.text.contains(placeholder) || placeholder.contains(HOLE)) {
        let raw = if word.raw.is_empty() { placeholder } else { &word.raw }.to_owned();
        *word = if word.text == placeholder {
            Arg { raw, splits: false, ..input.clone() }
        } else {
            Arg {
                text: word.text.replace(placeholder, "\0"),
                raw,
                is_computed: true,
                splits: word.splits,
                ..Arg::default()
            }
        };
    }
}
