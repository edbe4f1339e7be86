//! Allows that let through far more than they seem to.

use fancy_regex::{Assertion, Expr};

use crate::analysis::catalog::Catalog;
use crate::analysis::catalog::program::{Effect, FlagRole, Operand, Program, Trait};
use crate::analysis::catalog::tool::FieldKind;
use crate::analysis::command::arg::Arg;
use crate::analysis::command::options::Options;
use crate::gate::matching::url::Pieces;
use crate::policy::entry::Entry;
use crate::policy::file::Section;
use crate::rule::condition::Condition;
use crate::rule::pattern::Pattern;
use crate::rule::{wildcard, words};

/// What is wrong with an entry, in words that follow its rule, and what to write instead.
pub struct Complaint {
    pub message: String,
    pub help: String,
}

impl Complaint {
    pub fn new(message: impl Into<String>, help: impl Into<String>) -> Self {
        Self {
            message: message.into(),
            help: help.into(),
        }
    }
}

/// Why an allow amounts to no gate.
pub fn why_too_broad(entry: &Entry, catalog: &Catalog) -> Option<Complaint> {
    if !entry.allows() {
        return None;
    }
    let rule = &entry.rule;
    if rule.fields.is_empty()
        && entry.is_in(Section::Rules)
        && wildcard::matches(&entry.tool, "exec")
    {
        return Some(Complaint::new(
            "allows every command, above the packaged denies",
            "move it under `grants:`, which keeps those denies",
        ));
    }
    let is_for_a_sandbox = rule
        .condition(Condition::Confined)
        .is_some_and(|confined| confined.as_str() == "true");
    if rule.has_only_conditions()
        && !is_for_a_sandbox
        && let Some(classes) = rule.condition(Condition::Does)
        && classes
            .globs()
            .any(|glob| wildcard::matches(glob, "unknown"))
    {
        return Some(Complaint::new(
            "allows every program that the catalog does not know",
            "name the command too, or leave `unknown` out",
        ));
    }
    let tool = catalog.tool(&entry.tool).unwrap_or_default();
    for (name, pattern) in rule.inputs() {
        for item in pattern.items() {
            if let Some(complaint) = about_a_pattern(item, tool.kind_of(name), catalog) {
                return Some(complaint);
            }
        }
    }
    None
}

fn about_a_pattern(pattern: &Pattern, kind: FieldKind, catalog: &Catalog) -> Option<Complaint> {
    match (kind, pattern) {
        (FieldKind::Shell | FieldKind::Url | FieldKind::Path, Pattern::Regex(regex))
            if !is_anchored(regex.source()) =>
        {
            Some(Complaint::new(
                "has an unanchored regex, which also matches in the middle of something else",
                "start the regex, and each of its alternatives, with ^",
            ))
        }
        (FieldKind::Shell, Pattern::Glob(glob)) if glob.as_str().starts_with('*') => {
            Some(Complaint::new(
                "starts with a wildcard, so it allows any program",
                "start the pattern with a program's name",
            ))
        }
        (FieldKind::Shell, Pattern::Glob(glob)) => {
            let program = arbitrary_code(glob.as_str(), catalog)?;
            Some(Complaint::new(
                format!("lets {program} run arbitrary code"),
                "name the script or the exact command",
            ))
        }
        (FieldKind::Url, Pattern::Glob(glob)) => {
            let stranger = strangers_host(Pieces::new(glob.as_str()).host)?;
            Some(Complaint::new(
                format!("also allows hosts that anyone can register, such as {stranger}"),
                "end the host with / and write subdomains as *.example.com",
            ))
        }
        _ => None,
    }
}

/// A host that the glob matches by accident.
fn strangers_host(glob: &str) -> Option<String> {
    if glob == "*" {
        None
    } else if glob.ends_with('*') {
        Some(glob.replace('*', ".evil.test"))
    } else if glob.starts_with('*') && !glob.starts_with("*.") {
        Some(glob.replace('*', "evil"))
    } else {
        None
    }
}

fn is_anchored(regex: &str) -> bool {
    Expr::parse_tree(regex).is_ok_and(|tree| starts_anchored(&tree.expr))
}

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

/// The program, if the pattern leaves it free to run any code: `bash *`, `python -c *`, `uv run
/// python *`.
fn arbitrary_code(glob: &str, catalog: &Catalog) -> Option<String> {
    let start = glob.strip_suffix('*')?.trim_end_matches([' ', '\'', '"']);
    let words = words::split(start)?
        .into_iter()
        .skip_while(|word| words::assignment(word).is_some());
    let mut args: Vec<_> = words.map(Arg::literal).collect();
    let mut options = Options::read(&args, catalog);
    while let Some((at, Operand::Command | Operand::Environment)) = options.rest() {
        args.drain(..at);
        options = Options::read(&args, catalog);
    }
    let names_its_script = options.rest().is_some() && options.flag(FlagRole::Code).is_none();
    if !names_its_script && takes_any_code(&options, options.entry()?, catalog) {
        Some(options.name)
    } else {
        None
    }
}

fn takes_any_code(options: &Options, entry: &Program, catalog: &Catalog) -> bool {
    let is_run = options.name.ends_with(" run");
    let is_an_interpreter = entry.has(Trait::Interactive) && !entry.has(Trait::RunsTasks);
    let runs_anything =
        entry.base_effect() == Effect::Risky && (is_run || options.name.ends_with(" exec"));
    let takes_code = options
        .operand_kinds()
        .iter()
        .any(|kind| kind.takes_the_rest());
    let runs_tasks = catalog.has_subcommands(&options.name)
        || (is_run && entry.operand_kinds() == [Operand::Script]);
    is_an_interpreter || runs_anything || (takes_code && !runs_tasks)
}
