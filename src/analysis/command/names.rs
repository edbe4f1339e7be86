//! A command's other names.

use super::arg::Arg;
use super::options::Options;
use crate::analysis::catalog::Catalog;
use crate::analysis::catalog::program::{FlagRole, Operand, Trait};
use crate::analysis::catalog::table::{AKIN, SAME};
use crate::rule::words::base_name;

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
    for (at, name) in options
        .subcommands
        .iter()
        .zip(options.name.split(' ').skip(1))
        .filter(|_| !options.is_guessed)
    {
        words
            .get_mut(*at)
            .into_iter()
            .for_each(|word| *word = Arg::literal(name));
    }
    words
}

/// Each line of `table` holds the starts that stand for one another.
fn respelt(table: &str, words: &[Arg]) -> Vec<Words> {
    let Some(program) = words
        .first()
        .filter(|program| table.contains(&program.text))
    else {
        return Vec::new();
    };
    let rest_after = |start: &str| {
        let count = start.split(' ').count();
        words
            .get(..count)
            .filter(|own| {
                own.iter()
                    .map(|word| word.text.as_str())
                    .eq(start.split(' '))
            })
            .and(words.get(count..))
    };
    let mut found = Vec::new();
    for line in table.lines().filter(|line| line.contains(&program.text)) {
        if let Some((own, rest)) = line
            .split(" = ")
            .find_map(|start| Some((start, rest_after(start)?)))
        {
            found.extend(
                line.split(" = ")
                    .filter(|start| *start != own)
                    .map(|start| joined(start, rest)),
            );
        }
    }
    found
}

/// The other ways to write what certainly runs the same.
pub fn same(args: &[Arg], options: &Options, catalog: &Catalog) -> Vec<Words> {
    let words = canonical(args, options);
    let mut found = respelt(SAME, &words);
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
    options
        .entries
        .first()
        .filter(|program| program.has(Trait::RunsTasks))?;
    let (at, _) = options
        .operands
        .first()
        .filter(|(_, kind)| *kind == Operand::Task)?;
    let program = options.name.split(' ').next()?;
    let mut words = words.to_vec();
    match options.subcommands.as_slice() {
        [] => words.insert(*at, Arg::literal("run")),
        [run]
            if options.name.ends_with(" run")
                && !catalog.knows(&format!("{program} {}", words.get(*at)?.text)) =>
        {
            drop(words.remove(*run))
        }
        _ => return None,
    }
    Some(words)
}

/// `bash x.sh` is `./x.sh`.
fn as_script(args: &[Arg], options: &Options) -> Vec<Words> {
    let is_handed = options.has(Trait::Shell) && options.rest() == Some((1, Operand::Script));
    let Some((script, rest)) = args
        .get(usize::from(is_handed)..)
        .and_then(<[_]>::split_first)
    else {
        return Vec::new();
    };
    if !script.text.ends_with(".sh")
        || script.text.contains(' ')
        || !(is_handed || script.text.contains('/'))
    {
        return Vec::new();
    }
    let name = script.text.trim_start_matches("./");
    let paths = if name.starts_with('/') {
        vec![name.to_owned()]
    } else {
        vec![name.to_owned(), format!("./{name}")]
    };
    let starts = paths.into_iter().flat_map(|path| {
        [
            Some(format!("bash {path}")),
            Some(format!("sh {path}")),
            path.contains('/').then_some(path),
        ]
    });
    starts.flatten().map(|start| joined(&start, rest)).collect()
}

/// What a deny or ask also takes the command for.
pub fn also_denied_as(args: &[Arg], options: &Options, catalog: &Catalog) -> Vec<Words> {
    let Some((program, rest)) = args.split_first() else {
        return Vec::new();
    };
    let name = base_name(&program.text);
    let mut found = Vec::new();
    if options.entries.is_empty() {
        // `RM`, `tool@2`, `git.exe` and `git-push`.
        let plain = name
            .split_once('@')
            .filter(|(name, _)| !name.is_empty())
            .map_or(name, |(name, _)| name)
            .to_lowercase();
        let plain = plain.trim_end_matches(".exe");
        let names = [plain.to_owned(), plain.replacen('-', " ", 1)];
        found.extend(
            names
                .iter()
                .find(|name| catalog.knows(name))
                .map(|name| joined(name, rest)),
        );
    }
    let is_own = |at: &usize| {
        !options
            .flags
            .iter()
            .any(|flag| flag.span.contains(at) && !flag.is(FlagRole::Rehearses))
    };
    let after = options.after_subcommands();
    let operands: Words = (after..args.len())
        .filter(is_own)
        .filter_map(|at| args.get(at).cloned())
        .collect();
    found.extend(
        options
            .form(|form| form.also_denied_as.as_deref())
            .map(|start| joined(start, &operands)),
    );

    let own_words = args.get(after..).unwrap_or_default();
    let bare = joined(&options.name, own_words);
    found.extend(respelt(AKIN, &bare));
    if after > options.subcommands.len() + 1 || name != program.text {
        found.extend(respelt(SAME, &bare));
    }
    found.extend(with_synonyms(args, options));

    // An unknown flag may take the word that seemed to end the subcommands.
    if let Some((at, _)) = options
        .operands
        .first()
        .filter(|_| options.operands.len() > 1 && catalog.has_subcommands(&options.name))
    {
        let flag = options
            .flags
            .iter()
            .find(|flag| flag.span.end == *at && flag.may_take_next());
        let without = |start: usize| {
            [
                args.get(..start).unwrap_or_default(),
                args.get(at + 1..).unwrap_or_default(),
            ]
            .concat()
        };
        found.extend(flag.map(|flag| without(flag.span.start)));
    }
    found
}

/// `kubectl delete ns/a` is `kubectl delete namespace a`.
fn with_synonyms(args: &[Arg], options: &Options) -> Vec<Words> {
    let spellings = || {
        let (at, _) = options.operands.first()?;
        let text = &args.get(*at)?.text;
        let (kind, name) = text
            .split_once('/')
            .map_or((text.as_str(), None), |(kind, name)| (kind, Some(name)));
        let mut groups = options.entry()?.synonyms.words();
        let group =
            groups.find(|group| group.split('|').any(|own| own.eq_ignore_ascii_case(kind)))?;
        let (before, after) = (args.get(..*at)?, args.get(at + 1..)?);
        let with = |kind| {
            [
                before,
                &[Some(kind), name]
                    .into_iter()
                    .flatten()
                    .map(Arg::literal)
                    .collect::<Words>(),
                after,
            ]
            .concat()
        };
        Some(
            group
                .split('|')
                .filter(|own| own != text)
                .map(with)
                .collect(),
        )
    };
    spellings().unwrap_or_default()
}
