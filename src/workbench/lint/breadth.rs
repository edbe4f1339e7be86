//! Allows that let through far more than they seem to.

use crate::analysis::catalog::Catalog;
use crate::analysis::catalog::program::{Effect, FlagRole, Operand, Trait};
use crate::analysis::catalog::tool::FieldKind;
use crate::analysis::command::arg::Arg;
use crate::analysis::command::options::Options;
use crate::gate::matching::url::Pieces;
use crate::policy::entry::Entry;
use crate::policy::file::Section;
use crate::rule::condition::DOES;
use crate::rule::pattern::Pattern;
use crate::rule::{wildcard, words};
use crate::verdict::Verdict;

/// Why an allow amounts to no gate, and what to write instead.
pub fn why_too_broad(entry: &Entry, catalog: &Catalog) -> Option<(String, &'static str)> {
    if entry.verdict != Verdict::Allow {
        return None;
    }
    let is_written = entry
        .slot()
        .is_some_and(|(section, _)| section == Section::Rules);
    if entry.rule.fields.is_empty() && is_written && wildcard::matches(&entry.tool, "exec") {
        return Some((
            "allows every command, above the packaged denies".to_owned(),
            "move it under `grants:`, which keeps those denies",
        ));
    }
    let tool = catalog.tool(&entry.tool).unwrap_or_default();
    let mut patterns = entry
        .rule
        .fields
        .iter()
        .flat_map(|(name, pattern)| pattern.items().iter().map(move |item| (name, item)));
    if entry.rule.has_only_conditions()
        && entry.rule.pattern(DOES).is_some_and(|does| {
            does.items()
                .iter()
                .filter_map(Pattern::glob)
                .any(|glob| wildcard::matches(glob, "unknown"))
        })
    {
        return Some((
            "allows every program that the catalog does not know".to_owned(),
            "name the command too, or leave `unknown` out",
        ));
    }
    patterns.find_map(|(name, pattern)| match (tool.field(name).1, pattern) {
        (FieldKind::Shell | FieldKind::Url | FieldKind::Path, Pattern::Regex(regex))
            if !is_anchored(regex.source()) =>
        {
            Some((
                "has an unanchored regex, which also matches in the middle of something else"
                    .to_owned(),
                "start the regex, and each of its alternatives, with ^",
            ))
        }
        (FieldKind::Shell, Pattern::Glob(glob)) if glob.as_str().starts_with('*') => Some((
            "starts with a wildcard, so it allows any program".to_owned(),
            "start the pattern with a program's name",
        )),
        (FieldKind::Shell, Pattern::Glob(glob)) => {
            arbitrary_code(glob.as_str(), catalog).map(|name| {
                (
                    format!("lets {name} run arbitrary code"),
                    "name the script or the exact command",
                )
            })
        }
        (FieldKind::Url, Pattern::Glob(glob)) => {
            let host = Pieces::new(glob.as_str()).host;
            let is_open = host != "*"
                && (host.ends_with('*') || (host.starts_with('*') && !host.starts_with("*.")));
            let stranger = if host.ends_with('*') {
                host.replace('*', ".evil.test")
            } else {
                host.replace('*', "evil")
            };
            is_open.then(|| {
                (
                    format!("also allows hosts that anyone can register, such as {stranger}"),
                    "end the host with / and write subdomains as *.example.com",
                )
            })
        }
        _ => None,
    })
}

fn is_anchored(regex: &str) -> bool {
    use fancy_regex::{Assertion, Expr};
    fn starts_anchored(tree: &Expr) -> bool {
        match tree {
            Expr::Assertion(assertion) => *assertion == Assertion::StartText,
            Expr::Concat(items) => items
                .iter()
                .find(|item| **item != Expr::Empty)
                .is_some_and(starts_anchored),
            Expr::Alt(items) => items.iter().all(starts_anchored),
            Expr::Group(inner) => starts_anchored(inner),
            _ => false,
        }
    }
    Expr::parse_tree(regex).is_ok_and(|tree| starts_anchored(&tree.expr))
}

/// The program, if the pattern leaves it free to run any code: `bash *`, `python -c *`, `uv run python *`.
fn arbitrary_code(glob: &str, catalog: &Catalog) -> Option<String> {
    let start = glob.strip_suffix('*')?.trim_end_matches([' ', '\'', '"']);
    let words = words::split(start)?
        .into_iter()
        .skip_while(|word| words::assignment(word).is_some());
    let mut args: Vec<_> = words.map(Arg::literal).collect();
    loop {
        let options = Options::read(&args, catalog);
        let entry = options.entry()?;
        match options.rest() {
            Some((at, Operand::Command | Operand::Environment)) => drop(args.drain(..at)),
            Some(_) if options.flag(FlagRole::Code).is_none() => return None,
            _ => {
                let takes_code = options
                    .operand_kinds()
                    .is_some_and(|kinds| kinds.kinds().iter().any(|kind| kind.takes_the_rest()));
                let is_open_door = (entry.has(Trait::Interactive) && !entry.has(Trait::RunsTasks))
                    || (entry.base_effect() == Effect::Risky
                        && (options.name.ends_with(" run") || options.name.ends_with(" exec")));
                let is_task_runner = catalog.has_subcommands(&options.name)
                    || options.name.ends_with(" run")
                        && entry
                            .operands
                            .as_ref()
                            .is_some_and(|kinds| kinds.kinds() == [Operand::Script]);
                return (is_open_door || (takes_code && !is_task_runner)).then_some(options.name);
            }
        }
    }
}

/// True when the pattern holds an operator or a redirect outside quotes.
pub fn is_compound(glob: &str) -> bool {
    let mut quote = None;
    let mut chars = glob.chars();
    while let Some(c) = chars.next() {
        match (quote, c) {
            (None | Some('"'), '\\') => drop(chars.next()),
            (None, '\'' | '"') => quote = Some(c),
            (Some(open), _) if open == c => quote = None,
            (None, ';' | '|' | '&' | '<' | '>') => return true,
            _ => {}
        }
    }
    false
}
