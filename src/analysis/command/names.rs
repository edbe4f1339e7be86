//! A command's other names.

use super::arg::{Arg, texts};
use super::invocation::without_version;
use super::options::{Flag, Options};
use crate::analysis::catalog::Catalog;
use crate::analysis::catalog::program::{FlagRole, Operand, Trait};
use crate::analysis::catalog::table::{ALSO_DENIED_AS, EQUIVALENT};
use crate::rule::words::base_name;
use crate::text::{cut_at, up_to};

type Words = Vec<Arg>;

fn joined(start: &str, rest: &[Arg]) -> Words {
    start
        .split(' ')
        .map(Arg::literal)
        .chain(rest.iter().cloned())
        .collect()
}

/// With each subcommand under its own name.
pub fn canonical(args: &[Arg], options: &Options) -> Words {
    let mut words = args.to_vec();
    if options.is_guessed {
        return words;
    }
    for (at, name) in options
        .subcommands
        .iter()
        .zip(options.name.split(' ').skip(1))
    {
        if let Some(word) = words.get_mut(*at) {
            *word = Arg::literal(name);
        }
    }
    words
}

/// Each line of `table` holds the starts that stand for one another.
fn respelt(table: &str, words: &[Arg]) -> Vec<Words> {
    let mut found = Vec::new();
    let Some(program) = words.first() else {
        return found;
    };
    if !table.contains(&program.text) {
        return found;
    }
    for line in table.lines().filter(|line| line.contains(&program.text)) {
        let starts: Vec<_> = line.split(" = ").collect();
        let Some((own, rest)) = starts
            .iter()
            .find_map(|start| Some((start, after(start, words)?)))
        else {
            continue;
        };
        for start in starts.iter().filter(|start| *start != own) {
            found.push(joined(start, rest));
        }
    }
    found
}

/// The rest of `words`, if they begin with `start`.
fn after<'w>(start: &str, words: &'w [Arg]) -> Option<&'w [Arg]> {
    let start: Vec<_> = start.split(' ').collect();
    let (own, rest) = words.split_at_checked(start.len())?;
    if texts(own) == start {
        Some(rest)
    } else {
        None
    }
}

/// The other ways to write what certainly runs the same.
pub fn equivalents(args: &[Arg], options: &Options, catalog: &Catalog) -> Vec<Words> {
    let words = canonical(args, options);
    let mut found = respelt(EQUIVALENT, &words);
    found.extend(as_task(&words, options, catalog));
    found.extend(as_script(args, options));
    if words
        .iter()
        .zip(args)
        .any(|(own, given)| own.text != given.text)
    {
        found.push(words);
    }
    found
}

/// `pnpm lint` is `pnpm run lint`, unless pnpm has a `lint` of its own.
fn as_task(words: &[Arg], options: &Options, catalog: &Catalog) -> Option<Words> {
    if !options.entries.first()?.has(Trait::RunsTasks) {
        return None;
    }
    let &(task, Operand::Task) = options.operands.first()? else {
        return None;
    };
    let program = up_to(&options.name, &[' ']);
    let mut words = words.to_vec();
    match options.subcommands.as_slice() {
        [] => words.insert(task, Arg::literal("run")),
        [run] if options.name.ends_with(" run") => {
            if catalog.knows(&format!("{program} {}", words.get(task)?.text)) {
                return None;
            }
            words.remove(*run);
        }
        _ => return None,
    }
    Some(words)
}

/// `bash x.sh` is `./x.sh`.
fn as_script(args: &[Arg], options: &Options) -> Vec<Words> {
    let is_handed_to_a_shell = options.has(Trait::Shell) && options.script() == Some(1);
    let Some([script, rest @ ..]) = args.get(usize::from(is_handed_to_a_shell)..) else {
        return Vec::new();
    };
    let is_a_file = is_handed_to_a_shell || script.text.contains('/');
    if !is_a_file || !script.text.ends_with(".sh") || script.text.contains(' ') {
        return Vec::new();
    }
    let name = script.text.trim_start_matches("./");
    let mut paths = vec![name.to_owned()];
    if !name.starts_with('/') {
        paths.push(format!("./{name}"));
    }
    let mut found = Vec::new();
    for path in paths {
        found.push(joined(&format!("bash {path}"), rest));
        found.push(joined(&format!("sh {path}"), rest));
        if path.contains('/') {
            found.push(joined(&path, rest));
        }
    }
    found
}

/// What a deny or ask also takes the command for.
pub fn also_denied_as(args: &[Arg], options: &Options, catalog: &Catalog) -> Vec<Words> {
    let Some(program) = args.first() else {
        return Vec::new();
    };
    let mut found = Vec::new();
    if options.entries.is_empty() {
        found.extend(as_a_known_program(args, catalog));
    }
    if let Some(start) = options.form(|form| form.also_denied_as.as_deref()) {
        found.push(joined(start, &without_flags(args, options)));
    }
    let after = options.after_subcommands();
    let bare = joined(&options.name, args.get(after..).unwrap_or_default());
    found.extend(respelt(ALSO_DENIED_AS, &bare));
    let has_global_flags = after > options.subcommands.len() + 1;
    if has_global_flags || program.text.contains('/') {
        found.extend(respelt(EQUIVALENT, &bare));
    }
    found.extend(as_a_task_of_that_name(args, options));
    found.extend(with_synonyms(args, options).unwrap_or_default());
    found.extend(without_an_unknown_flag(args, options, catalog));
    found
}

/// `yarn prisma` starts that tool, unless the project has a script of that name.
fn as_a_task_of_that_name(args: &[Arg], options: &Options) -> Option<Words> {
    let (at, _) = options.rest()?;
    if !options.subcommands.is_empty() || !options.has(Trait::RunsTasks) {
        return None;
    }
    Some(joined(&format!("{} run", options.name), args.get(at..)?))
}

/// For `RM`, `tool@2`, `git.exe` and `git-push`.
fn as_a_known_program(args: &[Arg], catalog: &Catalog) -> Option<Words> {
    let (program, rest) = args.split_first()?;
    let plain = without_version(base_name(&program.text)).to_lowercase();
    let plain = plain.trim_end_matches(".exe");
    let names = [plain.to_owned(), plain.replacen('-', " ", 1)];
    let name = names.iter().find(|name| catalog.knows(name))?;
    Some(joined(name, rest))
}

/// The words after the subcommands, without any flag but one that rehearses.
fn without_flags(args: &[Arg], options: &Options) -> Words {
    let mut words = Vec::new();
    for (at, arg) in args.iter().enumerate().skip(options.after_subcommands()) {
        let is_dropped = |flag: &Flag| flag.span.contains(&at) && !flag.is(FlagRole::Rehearses);
        if !options.flags.iter().any(is_dropped) {
            words.push(arg.clone());
        }
    }
    words
}

/// An unknown flag may take the word that seemed to end the subcommands.
fn without_an_unknown_flag(args: &[Arg], options: &Options, catalog: &Catalog) -> Option<Words> {
    if options.operands.len() < 2 || !catalog.has_subcommands(&options.name) {
        return None;
    }
    let (at, _) = options.operands.first()?;
    let flag = options
        .flags
        .iter()
        .find(|flag| flag.span.end == *at && flag.may_take_next())?;
    Some([args.get(..flag.span.start)?, args.get(at + 1..)?].concat())
}

/// `kubectl delete ns/a` is `kubectl delete namespace a`.
fn with_synonyms(args: &[Arg], options: &Options) -> Option<Vec<Words>> {
    let (at, _) = options.operands.first()?;
    let (before, [operand, after @ ..]) = args.split_at_checked(*at)? else {
        return None;
    };
    let (kind, name) = cut_at(&operand.text, '/');
    let mut groups = options.entry()?.synonyms.words();
    let group = groups.find(|group| group.split('|').any(|own| own.eq_ignore_ascii_case(kind)))?;
    let mut found = Vec::new();
    for synonym in group.split('|').filter(|own| *own != operand.text) {
        let mut words = before.to_vec();
        words.push(Arg::literal(synonym));
        words.extend(name.map(Arg::literal));
        words.extend_from_slice(after);
        found.push(words);
    }
    Some(found)
}
