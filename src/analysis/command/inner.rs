//! The commands that a command runs.

use super::arg::{Arg, shown};
use super::options::{Flag, Options};
use crate::analysis::catalog::program::{FlagRole, Operand, Style, Trait};
use crate::analysis::catalog::table::{ALIAS_SETTINGS, COMMAND_SETTINGS, FREE_PATHS};
use crate::analysis::doubt::Doubt;
use crate::rule::wildcard::HOLE;
use crate::rule::words::base_name;

pub enum Inner {
    /// A shell line, and its `$1`, `$2` and so on.
    Line { text: String, arguments: Vec<Arg> },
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
    /// A command in which `{}` is each file that is found. With `moves` it runs in that file's folder.
    Each { words: Vec<Arg>, moves: bool },
    /// Shell code on standard input.
    ShellInput,
    /// Code on standard input that the gate cannot read.
    OtherInput,
    /// A shell line in a setting, such as Git's `-c core.pager=...`.
    Setting(String),
}

#[derive(Default)]
pub struct Opened {
    pub inner: Vec<Inner>,
    pub doubt: Option<Doubt>,
    /// True when it does more than run `inner`: a shell runs a script, or `env` prints.
    pub runs_more: bool,
}

pub fn open(args: &[Arg], options: &Options) -> Opened {
    let mut opened = Opened::default();
    opened
        .inner
        .extend(options.values(FlagRole::Runs).map(|line| Inner::Line {
            text: line.text.clone(),
            arguments: Vec::new(),
        }));
    opened.inner.extend(
        options
            .flags
            .iter()
            .filter(|flag| flag.is(FlagRole::Execs))
            .map(|flag| each(flag, args, options)),
    );
    opened.inner.extend(
        options
            .values(FlagRole::Spelled)
            .filter_map(|setting| in_flag(setting, args, options))
            .map(Inner::Setting),
    );
    let (at, kind) = options.rest().unwrap_or((args.len(), Operand::Script));
    let words = args.get(at..).unwrap_or_default();
    match kind {
        _ if options.has(Trait::Shell) => opened.shell(words, options),
        Operand::Command | Operand::Environment => opened.words(at, kind, words, options),
        Operand::Line => {
            opened.doubt = words
                .iter()
                .any(|word| word.glob.is_some())
                .then_some(Doubt::Evaluates("the names of files"));
            let text = words
                .iter()
                .map(|word| word.text.as_str())
                .collect::<Vec<_>>()
                .join(" ");
            opened.inner.push(Inner::Line {
                text,
                arguments: Vec::new(),
            });
        }
        _ if place(args, options).is_some() => opened.inner.push(Inner::ShellInput),
        _ => {
            let has_script = words
                .first()
                .is_some_and(|script| script.text != "-" && !FREE_PATHS.contains(&script.text));
            let reads_code = options.has(Trait::Interactive)
                && options.flag(FlagRole::Code).is_none()
                && !has_script
                && options.form(|form| form.does).is_none();
            opened.inner.extend(reads_code.then_some(Inner::OtherInput));
        }
    }
    opened
}

impl Opened {
    fn shell(&mut self, words: &[Arg], options: &Options) {
        match words.first() {
            Some(first)
                if first.text.starts_with('+') || (first.text == "-" && words.len() > 1) =>
            {
                self.doubt = Some(Doubt::Unsupported("these flags of a shell"));
            }
            Some(line) if options.has_flag("-c") => {
                self.doubt = line
                    .glob
                    .as_ref()
                    .map(|_| Doubt::Evaluates("the names of files"));
                self.inner.push(Inner::Line {
                    text: line.text.clone(),
                    arguments: words.get(2..).unwrap_or_default().to_vec(),
                });
                // dash goes on to read its input.
                self.inner
                    .extend(options.has_flag("-s").then_some(Inner::ShellInput));
            }
            Some(script) if !options.has_flag("-s") && script.text != "-" => {
                self.doubt =
                    is_unseen(script).then_some(Doubt::RunTime("the code that a shell reads"));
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

    fn words(&mut self, at: usize, kind: Operand, words: &[Arg], options: &Options) {
        let is_setting = |word: &&Arg| {
            !word.splits
                && word
                    .text
                    .split(HOLE)
                    .next()
                    .is_some_and(|known| known.contains('='))
        };
        let count = words
            .iter()
            .take_while(|_| kind == Operand::Environment)
            .take_while(is_setting)
            .count();
        let (settings, words) = words.split_at(count);
        let (start, settings, words) = (at + count, settings.to_vec(), words.to_vec());
        if words.is_empty() {
            self.runs_more = true;
        } else if options.has(Trait::FeedsInput) {
            let placeholder = |flag: &Flag| {
                flag.value
                    .as_ref()
                    .map_or("{}".to_owned(), |value| value.text.clone())
            };
            self.inner.push(Inner::Fed {
                start,
                words,
                placeholder: options.flag(FlagRole::Replace).map(placeholder),
            });
        } else {
            self.inner.push(Inner::Words {
                start,
                settings,
                words,
            });
        }
    }
}

fn each(flag: &Flag, args: &[Arg], options: &Options) -> Inner {
    let mut words = args
        .get(flag.span.start + 1..flag.span.end)
        .unwrap_or_default()
        .to_vec();
    let is_find = options
        .entry()
        .is_some_and(|entry| entry.style == Style::Words);
    words.pop_if(|end| end.text == ";" || (is_find && end.text == "+"));
    words.extend(flag.value.clone());
    // fd has more placeholders than find, and adds the file when there is none.
    if !is_find {
        let has_placeholder = words.iter().any(|word| word.text.contains('{'));
        ["{/}", "{//}", "{.}", "{/.}"]
            .iter()
            .for_each(|mark| fill(&mut words, mark, &Arg::unknown(mark)));
        words.extend((!has_placeholder).then(|| Arg::literal("{}")));
    }
    Inner::Each {
        words,
        moves: flag.names.iter().any(|name| name.ends_with("dir")),
    }
}

/// Where the inner command runs, as `@on` spells it, if that is not here.
pub fn place(args: &[Arg], options: &Options) -> Option<String> {
    let kind = options.entry()?.place.as_ref()?;
    let name = options
        .given(args)
        .find(|(_, kind)| *kind == Operand::Place)?
        .0
        .text
        .as_str();
    let name = name
        .trim_start_matches("ssh://")
        .trim_start_matches("pods/")
        .trim_start_matches("pod/");
    let name = name.rsplit('@').next()?.split(':').next()?;
    // Host names ignore case.
    Some(format!(
        "{kind}:{}",
        if kind == "ssh" {
            name.to_lowercase()
        } else {
            name.to_owned()
        }
    ))
}

/// The line in a variable or setting that holds a command, such as `GIT_SSH_COMMAND`.
pub fn command_in_setting<'v>(name: &str, value: &'v str) -> Option<&'v str> {
    COMMAND_SETTINGS
        .contains(name)
        .then(|| value.trim_start_matches('!'))
}

/// The names of Git's settings ignore case.
fn in_flag(setting: &Arg, args: &[Arg], options: &Options) -> Option<String> {
    let (name, value) = setting.text.split_once('=')?;
    if !ALIAS_SETTINGS.contains(&name.to_lowercase()) {
        return command_in_setting(&name.to_lowercase(), value).map(str::to_owned);
    }
    let after = options
        .operands
        .first()
        .and_then(|(alias, _)| args.get(alias + 1..))
        .unwrap_or_default();
    let start = value.strip_prefix('!').map_or(
        format!("{} {value}", base_name(&args.first()?.text)),
        str::to_owned,
    );
    Some(format!(
        "{start} {}",
        shown(after.iter().filter(|word| word.is_known()))
    ))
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
    for word in words
        .iter_mut()
        .filter(|word| word.text.contains(placeholder) || placeholder.contains(HOLE))
    {
        let raw = if word.raw.is_empty() {
            placeholder
        } else {
            &word.raw
        }
        .to_owned();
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
