//! The commands that a command runs.

use super::arg::{Arg, shown, texts};
use super::options::{Flag, Options};
use crate::analysis::catalog::program::{FlagRole, Operand, Style, Trait};
use crate::analysis::catalog::table::{
    ALIAS_SETTINGS, COMMAND_SETTINGS, FILE_PLACEHOLDERS, FREE_PATHS, IN_FOLDER_FLAGS,
    TASK_SHORTHANDS,
};
use crate::analysis::doubt::Doubt;
use crate::analysis::place::Place;
use crate::rule::wildcard::HOLE;
use crate::rule::words::base_name;
use crate::text::up_to;

/// One way in which a command is handed another to run.
pub enum Inner {
    /// A shell line, and its `$1`, `$2` and so on.
    Line {
        text: String,
        arguments: Vec<Arg>,
    },
    PowerShell(String),
    /// The arguments from `start` on, after the assignments in front of them.
    Words {
        start: usize,
        settings: Vec<Arg>,
        words: Vec<Arg>,
    },
    /// A command that gets words from standard input, at the placeholder or at its end.
    Fed {
        start: usize,
        words: Vec<Arg>,
        placeholder: Option<String>,
    },
    /// A command in which `{}` is each file that is found. With `moves` it runs in that file's
    /// folder.
    Each {
        words: Vec<Arg>,
        moves: bool,
    },
    /// Shell code on standard input.
    ShellInput,
    /// Code on standard input that the gate cannot read.
    OtherInput,
    /// A shell line in a setting, such as Git's `-c core.pager=...`.
    Setting(String),
}

/// What was found inside a command.
#[derive(Default)]
pub struct Opened {
    pub inner: Vec<Inner>,
    pub doubt: Option<Doubt>,
    /// True when it does more than run `inner`: a shell runs a script, or `env` prints.
    pub runs_more: bool,
}

pub fn open(args: &[Arg], options: &Options) -> Opened {
    let mut opened = Opened {
        inner: in_flags(args, options),
        ..Opened::default()
    };
    if options.has_hidden_flags && options.entry().is_some_and(|entry| !entry.execs.is_empty()) {
        opened.doubt = Some(Doubt::RunTime("a word that may start a command"));
    }
    let (at, kind) = options.rest().unwrap_or((args.len(), Operand::Script));
    let words = args.get(at..).unwrap_or_default();
    if options.has(Trait::Shell) {
        opened.read_shell(words, options);
    } else if matches!(kind, Operand::Command | Operand::Environment) {
        opened.read_words(at, kind, words, options);
    } else if kind == Operand::Line {
        if words.iter().any(|word| word.glob.is_some()) {
            opened.doubt = Some(Doubt::Evaluates("the names of files"));
        }
        if options.has(Trait::ManyLines) {
            opened.inner.extend(words.iter().map(line_of_its_own));
            return opened;
        }
        let text = texts(words).join(" ");
        opened.inner.push(if options.has(Trait::Powershell) {
            Inner::PowerShell(text)
        } else {
            Inner::Line {
                text,
                arguments: Vec::new(),
            }
        });
    } else if place(args, options).is_some() {
        // `ssh` starts a shell when it is given no line. A container starts its image's own
        // command.
        if opened.inner.is_empty() && options.operand_kinds().contains(&Operand::Line) {
            opened.inner.push(Inner::ShellInput);
        }
    } else if reads_code_from_input(words, options) {
        opened.inner.push(Inner::OtherInput);
    }
    opened
}

fn in_flags(args: &[Arg], options: &Options) -> Vec<Inner> {
    let mut inner = Vec::new();
    for line in options.values(FlagRole::Runs) {
        inner.push(Inner::Line {
            text: line.text.clone(),
            arguments: Vec::new(),
        });
    }
    for flag in &options.flags {
        if flag.is(FlagRole::Execs) {
            inner.push(for_each_file(flag, args, options));
        }
    }
    for setting in options.values(FlagRole::Spelled) {
        if let Some(line) = line_in_setting(setting, args, options) {
            inner.push(Inner::Setting(line));
        }
    }
    inner
}

/// True for an interpreter that is given neither a script nor code.
fn reads_code_from_input(words: &[Arg], options: &Options) -> bool {
    let has_script = words
        .first()
        .is_some_and(|script| script.text != "-" && !FREE_PATHS.contains(&script.text));
    options.has(Trait::Interactive)
        && options.flag(FlagRole::Code).is_none()
        && !has_script
        && !options
            .operands
            .iter()
            .any(|(_, kind)| *kind == Operand::Inline)
        && options.form(|form| form.does).is_none()
}

impl Opened {
    fn read_shell(&mut self, words: &[Arg], options: &Options) {
        match words.first() {
            Some(first)
                if first.text.starts_with('+') || (first.text == "-" && words.len() > 1) =>
            {
                self.doubt = Some(Doubt::Unsupported("these flags of a shell"));
            }
            Some(line) if options.has_flag("-c") => {
                if line.glob.is_some() {
                    self.doubt = Some(Doubt::Evaluates("the names of files"));
                }
                let arguments = words.get(2..).unwrap_or_default().to_vec();
                self.inner.push(Inner::Line {
                    text: line.text.clone(),
                    arguments,
                });
                // dash goes on to read its input.
                if options.has_flag("-s") {
                    self.inner.push(Inner::ShellInput);
                }
            }
            Some(script) if !options.has_flag("-s") && script.text != "-" => {
                if is_unseen(script) {
                    self.doubt = Some(Doubt::RunTime("the code that a shell reads"));
                }
                self.runs_more = true;
            }
            _ => self.inner.push(Inner::ShellInput),
        }
        if options.has_flag("-i") {
            self.doubt = Some(Doubt::Unsupported(
                "an interactive shell, with its aliases and its history",
            ));
        }
    }

    fn read_words(&mut self, at: usize, kind: Operand, words: &[Arg], options: &Options) {
        let is_setting = |word: &&Arg| !word.splits && up_to(&word.text, &[HOLE]).contains('=');
        let count = if kind == Operand::Environment {
            words.iter().take_while(is_setting).count()
        } else {
            0
        };
        let (settings, words) = words.split_at(count);
        let start = at + count;
        if words.is_empty() {
            self.runs_more = true;
        } else if options.has(Trait::FeedsInput) {
            let placeholder = options
                .flag(FlagRole::Replace)
                .map(|flag| match &flag.value {
                    Some(value) => value.text.clone(),
                    None => "{}".to_owned(),
                });
            self.inner.push(Inner::Fed {
                start,
                words: words.to_vec(),
                placeholder,
            });
        } else {
            let mut words = words.to_vec();
            if options.has(Trait::EntersWorkspace) {
                words.insert(0, Arg::literal(up_to(&options.name, &[' '])));
            }
            self.inner.push(Inner::Words {
                start,
                settings: settings.to_vec(),
                words,
            });
        }
    }
}

/// The command of `find -exec` or `fd -x`.
fn for_each_file(flag: &Flag, args: &[Arg], options: &Options) -> Inner {
    let mut words = args
        .get(flag.span.start + 1..flag.span.end)
        .unwrap_or_default()
        .to_vec();
    let is_in_finds_style = options
        .entry()
        .is_some_and(|entry| entry.style == Style::Words);
    words.pop_if(|end| end.text == ";" || (is_in_finds_style && end.text == "+"));
    words.extend(flag.value.clone());
    // Others have more placeholders than find, and add the file when there is none.
    if !is_in_finds_style {
        let has_placeholder = words.iter().any(|word| word.text.contains('{'));
        for placeholder in FILE_PLACEHOLDERS.iter() {
            fill(&mut words, placeholder, &Arg::unknown(placeholder));
        }
        if !has_placeholder {
            words.push(Arg::literal("{}"));
        }
    }
    Inner::Each {
        words,
        moves: flag.names.iter().any(|name| IN_FOLDER_FLAGS.contains(name)),
    }
}

/// Where the inner command runs, if that is not here.
pub fn place(args: &[Arg], options: &Options) -> Option<Place> {
    let kind = options.entry()?.place.as_deref()?;
    if !options.operand_kinds().contains(&Operand::Place) {
        return Some(Place::at(kind, up_to(&options.name, &[' '])));
    }
    let (address, _) = options
        .given(args)
        .find(|(_, kind)| *kind == Operand::Place)?;
    Some(Place::at(kind, &address.text))
}

/// The line in a variable or setting that holds a command, such as `GIT_SSH_COMMAND`.
pub fn command_in_setting<'v>(name: &str, value: &'v str) -> Option<&'v str> {
    if COMMAND_SETTINGS.contains(name) {
        Some(value.trim_start_matches('!'))
    } else {
        None
    }
}

/// The line that a flag such as Git's `-c alias.x=...` makes the command run.
fn line_in_setting(setting: &Arg, args: &[Arg], options: &Options) -> Option<String> {
    let (name, value) = setting.text.split_once('=')?;
    // The names of Git's settings ignore case.
    let name = name.to_lowercase();
    if !ALIAS_SETTINGS.contains(&name) {
        return command_in_setting(&name, value).map(str::to_owned);
    }
    let start = match value.strip_prefix('!') {
        Some(line) => line.to_owned(),
        None => format!("{} {value}", base_name(&args.first()?.text)),
    };
    let after_alias = options
        .operands
        .first()
        .map_or(args.len(), |(alias, _)| alias + 1);
    let words = args.iter().skip(after_alias).filter(|word| word.is_known());
    Some(format!("{start} {}", shown(words)))
}

/// True for a script that is a stream, or whose name is only known at run time.
pub fn is_unseen(script: &Arg) -> bool {
    let is_device = script.text.contains("dev/")
        && ["/stdin", "/fd/", "/tcp/", "/udp/"]
            .iter()
            .any(|name| script.text.contains(name));
    !script.is_known() || is_device || script.text.starts_with("/proc/")
}

/// Puts `input` where the placeholder is a whole word, and a hole where it is part of one.
pub fn fill(words: &mut [Arg], placeholder: &str, input: &Arg) {
    for word in words {
        if !word.text.contains(placeholder) && !placeholder.contains(HOLE) {
            continue;
        }
        let raw = if word.raw.is_empty() {
            placeholder.to_owned()
        } else {
            word.raw.clone()
        };
        *word = if word.text == placeholder {
            Arg {
                raw,
                splits: false,
                ..input.clone()
            }
        } else {
            Arg {
                text: word.text.replace(placeholder, "\0"),
                splits: word.splits,
                ..Arg::unknown(&raw)
            }
        };
    }
}

fn line_of_its_own(word: &Arg) -> Inner {
    let text = match word.text.split_once(':') {
        Some((runner, task)) if TASK_SHORTHANDS.contains(runner) => format!("{runner} run {task}"),
        _ => word.text.clone(),
    };
    Inner::Line {
        text,
        arguments: Vec::new(),
    }
}
