//! Rules that load, and cannot do what they seem to. In an ask or deny, that is an error.

use super::about;
use crate::analysis::catalog::Catalog;
use crate::diagnostic::{Diagnostic, Fix, Severity, Span};
use crate::policy::entry::{Entry, Origin};
use crate::policy::short::command::ends_with_a_task;
use crate::policy::short::path::expand_braces;
use crate::policy::{Policy, packaged, short};
use crate::rule::condition::Condition;
use crate::rule::pattern::Pattern;
use crate::rule::words::{is_compound, unquoted};
use crate::rule::{Field, Rule, ToolName, wildcard};
use crate::text::{closest, double_quoted, up_to};

/// What is wrong with a rule, in words that follow it, and the rule that was probably meant.
struct Trap {
    code: &'static str,
    message: String,
    meant: Option<Rule>,
    /// False where the rule may be meant as it stands.
    is_certain: bool,
}

impl Trap {
    fn certain(code: &'static str, message: impl Into<String>, meant: Rule) -> Self {
        Self {
            code,
            message: message.into(),
            meant: Some(meant),
            is_certain: true,
        }
    }

    fn likely(code: &'static str, message: impl Into<String>, meant: Option<Rule>) -> Self {
        Self {
            code,
            message: message.into(),
            meant,
            is_certain: false,
        }
    }
}

pub fn check(policy: &Policy) -> Vec<Diagnostic> {
    let mut problems = Vec::new();
    let entries: Vec<_> = policy.entries().chain(&policy.used_rules.entries).collect();
    for entry in &entries {
        problems.extend(in_entry(entry, &policy.catalog));
    }
    for pair in entries.windows(2) {
        if let [first, second] = pair {
            problems.extend(split_by_yaml(first, second, &policy.catalog));
        }
    }
    problems
}

pub fn in_entry(entry: &Entry, catalog: &Catalog) -> Option<Diagnostic> {
    let trap = misspelt_tool(entry, catalog)
        .or_else(|| wrong_field(entry, catalog))
        .or_else(|| wrong_pattern(entry, catalog))
        .or_else(|| narrower_than_it_looks(entry, catalog))?;
    let severity = if trap.is_certain && !entry.allows() {
        Severity::Error
    } else {
        Severity::Warning
    };
    let mut problem = about(
        entry,
        severity,
        trap.code,
        format!("{} {}", entry.rule, trap.message),
    );
    problem.fixes.extend(
        trap.meant
            .map(|rule| Fix::value(short::text_of(&rule, entry.verdict))),
    );
    Some(problem)
}

fn misspelt_tool(entry: &Entry, catalog: &Catalog) -> Option<Trap> {
    if entry.tool.is_mcp() || entry.tool.is_glob() || catalog.tool(&entry.tool).is_some() {
        return None;
    }
    let defaults = packaged::all_defaults().map(|default| default.tool.as_str());
    let meant = closest(&entry.tool, catalog.tool_spellings().chain(defaults))
        .filter(|meant| *meant != entry.tool.as_str())?;
    let described = catalog.tool_or_default(meant);
    let has_its_field = entry
        .rule
        .inputs()
        .any(|(name, _)| described.fields.contains_key(name));
    let message = format!("names the tool `{}`, which looks misspelt", entry.rule.tool);
    let rule = Rule {
        tool: meant.to_owned(),
        ..entry.rule.clone()
    };
    Some(Trap {
        is_certain: has_its_field,
        ..Trap::certain("misspelt", message, rule)
    })
}

fn wrong_field(entry: &Entry, catalog: &Catalog) -> Option<Trap> {
    let is_built_in = !matches!(entry.tool, ToolName::Other(_));
    let tool = catalog.tool(&entry.tool).unwrap_or_default();
    let mut known: Vec<_> = tool.breadth.iter().map(String::as_str).collect();
    for (name, field) in &tool.fields {
        known.push(name);
        known.extend(field.aliases.iter().map(String::as_str));
    }
    for (name, _) in entry.rule.inputs() {
        if known.iter().any(|own| own.eq_ignore_ascii_case(name)) {
            continue;
        }
        let condition = Condition::named(&format!("@{name}"))
            .filter(|condition| is_built_in || *condition == Condition::Does);
        if let Some(condition) = condition {
            let message = format!("never matches: `{name}` needs its `@`");
            return Some(Trap::certain(
                "missing-at",
                message,
                renamed(&entry.rule, name, condition.name()),
            ));
        }
        if let Some(meant) = closest(name, known.iter().copied()) {
            let message = format!("names the field `{name}`, which looks misspelt");
            return Some(Trap {
                is_certain: is_built_in,
                ..Trap::certain("misspelt", message, renamed(&entry.rule, name, meant))
            });
        }
        if let (Some(main), 1) = (main_field(&entry.tool), entry.rule.fields.len())
            && !crate::analysis::catalog::table::CLAUDES_SHELL_FIELDS.contains(name)
        {
            let message =
                format!("only matches calls with a field `{name}`, and callgate knows of none");
            return Some(Trap::likely(
                "unknown-field",
                message,
                Some(renamed(&entry.rule, name, main)),
            ));
        }
    }
    None
}

fn main_field(tool: &ToolName) -> Option<&'static str> {
    match tool {
        ToolName::Exec => Some("command"),
        ToolName::Read | ToolName::Write => Some("path"),
        ToolName::Http => Some("url"),
        ToolName::Search | ToolName::Other(_) => None,
    }
}

fn renamed(rule: &Rule, old: &str, new: &str) -> Rule {
    let mut rule = Rule {
        short: None,
        ..rule.clone()
    };
    for (field, _) in rule
        .fields
        .iter_mut()
        .filter(|(field, _)| field.name() == old)
    {
        *field = Field::named(new);
    }
    rule
}

fn wrong_pattern(entry: &Entry, catalog: &Catalog) -> Option<Trap> {
    let main = main_field(&entry.tool)?;
    let tool = catalog.tool(&entry.tool)?;
    let (name, pattern) = entry
        .rule
        .inputs()
        .find(|(name, _)| tool.field(name).0 == main)?;
    for glob in pattern.globs() {
        let is_a_command = entry.tool == ToolName::Exec;
        let (code, message, mended) = if is_a_command && has_claudes_ending(glob, pattern, catalog)
        {
            (
                "colon-star",
                "never matches: here `:*` stands for a colon",
                vec![format!("{} *", glob.trim_end_matches(":*"))],
            )
        } else if looks_like_a_regex(glob, is_a_command, catalog) {
            (
                "regex-as-glob",
                "never matches: it is read as a glob, and a regex starts with `re:`",
                vec![as_a_regex(glob, entry)],
            )
        } else if let Some(globs) = with_braces_expanded(glob, is_a_command) {
            ("braces", "never matches: braces do not expand here", globs)
        } else {
            continue;
        };
        let mut items: Vec<_> = pattern
            .items()
            .iter()
            .filter(|item| item.as_str() != glob)
            .cloned()
            .collect();
        items.extend(
            mended
                .into_iter()
                .filter_map(|text| Pattern::parse(text).ok()),
        );
        let meant = if items.is_empty() {
            None
        } else {
            Some(entry.rule.with_field(name, Pattern::any_of(items)))
        };
        return Some(Trap {
            code,
            message: message.to_owned(),
            meant,
            is_certain: true,
        });
    }
    None
}

/// `git push:*`, but not `npm run deploy:*` or `git push origin HEAD:*`.
fn has_claudes_ending(glob: &str, pattern: &Pattern, catalog: &Catalog) -> bool {
    let Some(start) = glob.strip_suffix(":*") else {
        return false;
    };
    let last = start.rsplit(' ').next().unwrap_or(start);
    let ends_with_no_operand = catalog.knows(start) || last == start || last.starts_with('-');
    let has_the_other_reading = pattern
        .globs()
        .any(|other| other.strip_suffix(" *") == Some(start));
    ends_with_no_operand && !has_the_other_reading && !ends_with_a_task(start, catalog)
}

fn looks_like_a_regex(glob: &str, is_a_command: bool, catalog: &Catalog) -> bool {
    if glob.starts_with('^') {
        return true;
    }
    if !is_a_command {
        return glob.contains("\\.");
    }
    let start = glob.split(".*").next().unwrap_or(glob);
    let first_words: Vec<_> = glob.split(' ').take(2).collect();
    let follows_a_command =
        start != glob && (start.is_empty() || (catalog.knows(start) && !start.starts_with("mkfs")));
    follows_a_command
        || up_to(glob, &[' ']).contains("\\s")
        || first_words
            .iter()
            .any(|word| word.starts_with('(') && word.contains('|'))
}

fn as_a_regex(glob: &str, entry: &Entry) -> String {
    let glob = if entry.rule.short.is_some() {
        glob.trim_end_matches(" *")
    } else {
        glob
    };
    format!("re:{glob}")
}

fn with_braces_expanded(glob: &str, is_a_command: bool) -> Option<Vec<String>> {
    // The gate expands a command's braces before it matches, unless they are quoted.
    let plain = if is_a_command {
        unquoted(glob)
    } else {
        glob.to_owned()
    };
    let is_exact_line = is_a_command && wildcard::is_literal(glob);
    if is_exact_line || !plain.contains(',') || expand_braces(&plain).ok()?.len() < 2 {
        return None;
    }
    expand_braces(glob).ok()
}

/// An exact ask or deny in the long form misses the same command with one more flag, or the site's
/// other pages.
fn narrower_than_it_looks(entry: &Entry, catalog: &Catalog) -> Option<Trap> {
    let [(field, Pattern::Glob(glob))] = entry.rule.fields.as_slice() else {
        return None;
    };
    if entry.allows() {
        return None;
    }
    let text = wildcard::literal(glob.as_str())?;
    let (message, wider) = match (&entry.tool, field.name()) {
        (ToolName::Exec, "command") if !is_compound(&text) => (
            "does not stop that command with further arguments",
            text.to_string(),
        ),
        (ToolName::Http, "url") => {
            let host = text.split_once("://")?.1.trim_end_matches('/');
            if host.contains('/') {
                return None;
            }
            ("only stops that site's first page", format!("http({host})"))
        }
        _ => return None,
    };
    let wider = short::read(&wider, entry.verdict, catalog)
        .or_else(|_| short::read(&format!("exec({wider})"), entry.verdict, catalog));
    Some(Trap::likely("exact-stop", message, wider.ok()?.pop()))
}

/// `[kubectl delete pod,svc]` is two rules to YAML.
fn split_by_yaml(first: &Entry, second: &Entry, catalog: &Catalog) -> Option<Diagnostic> {
    let Origin::File { source, slot } = &first.origin else {
        return None;
    };
    let (left, right) = (first.rule.short.as_deref()?, second.rule.short.as_deref()?);
    let is_in_one_list = second
        .slot()
        .is_some_and(|next| next.index == slot.index && next.item == slot.item + 1);
    if !is_in_one_list || !left.contains(' ') || left.ends_with([')', '*']) || right.contains('(') {
        return None;
    }
    let (start, end) = (first.span()?, second.span()?);
    let touches = end.start.line == start.end.line && end.start.column == start.end.column + 1;
    let is_a_command = right.contains(' ') && catalog.knows(up_to(right, &[' ']));
    if !touches
        || is_a_command
        || source.has_a_quote_at(start.start)
        || source.has_a_quote_at(end.start)
    {
        return None;
    }
    let severity = if first.allows() {
        Severity::Warning
    } else {
        Severity::Error
    };
    let message = format!("YAML ends this rule at the comma, and takes `{right}` for another");
    let mut problem = about(first, severity, "split-rule", message)
        .help("if they are two rules, put a space after the comma");
    let joined = double_quoted(&format!("{left},{right}"));
    problem.fixes.push(Fix {
        title: joined.clone(),
        text: joined,
        span: Some(Span {
            start: start.start,
            end: end.end,
        }),
    });
    Some(problem)
}
