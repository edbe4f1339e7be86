//! A rule in plain words: "denies `git push --force`, with any further arguments".

use super::lint::cover::Comparer;
use crate::gate::Gate;
use crate::gate::matching::url::Pieces;
use crate::policy::entry::Entry;
use crate::policy::file::Section;
use crate::policy::packaged;
use crate::rule::condition::Condition;
use crate::rule::pattern::Pattern;
use crate::rule::wildcard::{ANY_DEPTH, STAR_IN_A_NAME};
use crate::rule::{Field, ToolName, wildcard};
use crate::text::visible;
use crate::verdict::Verdict;

/// What it does, without its scope.
pub fn of(entry: &Entry, gate: &Gate) -> String {
    let verb = match entry.verdict {
        Verdict::Allow => "allows",
        Verdict::Ask => "asks about",
        Verdict::Deny => "denies",
    };
    let mut text = format!("{verb} {}", subject(entry, gate));
    if entry.is_half_of_a_pasted_rule() {
        text = text
            .replacen("writing", "reading", 1)
            .replacen("reading", "reading and writing", 1);
    }
    let exceptions: Vec<_> = entry
        .except
        .iter()
        .map(|exception| subject(exception, gate))
        .collect();
    if !exceptions.is_empty() {
        text += &format!("; but not {}", exceptions.join(", or "));
    }
    if let Some(deny) = packaged_deny_below(entry, gate) {
        let outcome = if entry.allows() {
            "passes too"
        } else {
            "only asks"
        };
        text += &format!("; it comes before the packaged deny of `{deny}`, so that {outcome}");
    }
    visible(&text).into_owned()
}

fn subject(entry: &Entry, gate: &Gate) -> String {
    let tool = gate.catalog().tool(&entry.tool).unwrap_or_default();
    let mut main = None;
    let mut clauses = Vec::new();
    for (field, pattern) in &entry.rule.fields {
        match (&entry.tool, field, tool.field(field.name()).0) {
            (ToolName::Exec, _, "command") => main = Some(each(pattern, command)),
            (ToolName::Read, _, "path") => {
                main = Some(format!(
                    "reading {}",
                    each(pattern, |glob| path(glob, entry))
                ))
            }
            (ToolName::Write, _, "path") => {
                main = Some(format!(
                    "writing {}",
                    each(pattern, |glob| path(glob, entry))
                ))
            }
            (ToolName::Http, _, "url") => {
                main = Some(format!("requests to {}", each(pattern, url)))
            }
            (ToolName::Http, _, "method") => {
                clauses.push(format!("with {}", each(pattern, str::to_owned)))
            }
            (_, Field::Condition(condition), _) => {
                clauses.push(when(*condition, &each(pattern, quoted)))
            }
            (_, Field::Input(name), _) => {
                clauses.push(format!("if `{name}` is {}", each(pattern, quoted)))
            }
        }
    }
    clauses.insert(0, main.unwrap_or_else(|| whole_tool(&entry.tool)));
    clauses.join(", ")
}

fn whole_tool(tool: &ToolName) -> String {
    match tool {
        ToolName::Exec => "every command".to_owned(),
        ToolName::Read => "reading any file".to_owned(),
        ToolName::Write => "writing any file".to_owned(),
        ToolName::Search => "every search".to_owned(),
        ToolName::Http => "every request".to_owned(),
        ToolName::Other(name) => match name.strip_suffix("/*") {
            Some(server) if !server.contains('*') => format!("every tool of the server `{server}`"),
            _ if tool.is_glob() => format!("every call to a tool named like `{name}`"),
            _ => format!("every call to `{name}`"),
        },
    }
}

fn each(pattern: &Pattern, describe: impl Fn(&str) -> String) -> String {
    let items = pattern.items().iter().map(|item| match item {
        Pattern::Regex(regex) => format!("what the regex `{}` finds", regex.source()),
        other => describe(other.as_str()),
    });
    items.collect::<Vec<_>>().join(" or ")
}

fn quoted(glob: &str) -> String {
    format!("`{}`", wildcard::literal(glob).unwrap_or(glob.into()))
}

fn command(glob: &str) -> String {
    match glob.strip_suffix(" *") {
        _ if glob == "*" => "every command".to_owned(),
        Some(start) => format!("{}, with any further arguments", quoted(start)),
        None if wildcard::is_literal(glob) => format!("exactly {}", quoted(glob)),
        None => format!("commands like `{glob}`"),
    }
}

fn path(glob: &str, entry: &Entry) -> String {
    let own = glob.trim_start_matches(ANY_DEPTH);
    let place = if own != glob {
        " in any folder"
    } else if glob.starts_with('*') {
        " anywhere"
    } else if glob.starts_with(['/', '~', '$']) {
        ""
    } else {
        " at the project's root"
    };
    let own = own.trim_start_matches("./");
    let mut folder = own.strip_suffix("/*");
    if folder.is_none() && !entry.allows() {
        folder = own.strip_suffix('/');
    }
    match folder {
        _ if glob == "*" => "any file".to_owned(),
        _ if glob == "./*" => "any file in the project".to_owned(),
        Some(folder) => format!(
            "{}{place}, and all under it",
            quoted(&folder.replace(STAR_IN_A_NAME, "*"))
        ),
        None if wildcard::is_literal(own) => format!("only {}{place}", quoted(own)),
        None if own.contains(STAR_IN_A_NAME) && !own.contains("*/") => format!(
            "`{}`{place}, and not in folders below",
            own.replace(STAR_IN_A_NAME, "*")
        ),
        None => format!("paths like `{}`{place}", own.replace(STAR_IN_A_NAME, "*")),
    }
}

fn url(glob: &str) -> String {
    let pieces = Pieces::new(glob);
    let is_any_way = glob.starts_with("*://") && glob.contains(":*/");
    match (is_any_way, pieces.rest.as_str()) {
        _ if glob == "*" => "any host".to_owned(),
        (true, "/*") if pieces.host.starts_with("*.") => {
            format!("subdomains of `{}`", pieces.host.trim_start_matches("*."))
        }
        (true, "/*") => format!("`{}`", pieces.host),
        (true, rest) => format!(
            "`{}{}` and all below it",
            pieces.host,
            rest.trim_end_matches(['*', '/'])
        ),
        (false, _) if wildcard::is_literal(glob) && glob.contains("://") => {
            format!("only {}", quoted(glob))
        }
        (false, _) => format!("`{glob}`"),
    }
}

fn when(condition: Condition, values: &str) -> String {
    match condition {
        Condition::Does => format!("if its class is {values}"),
        Condition::Effect => format!("if its effect is {values}"),
        Condition::Branch => format!("on the branch {values}"),
        Condition::On => format!("if it runs on {values}"),
        Condition::In => format!("in the zone {values}"),
        Condition::To => format!("to {values}"),
        Condition::Writes => format!("if it writes only in {values}"),
        Condition::Inside => format!("inside {values}"),
        Condition::Word => format!("if it has the word {values}"),
        other => format!("if `{}` is {values}", other.name()),
    }
}

/// The command of a packaged deny that this written ask or allow keeps from holding.
fn packaged_deny_below(entry: &Entry, gate: &Gate) -> Option<String> {
    if entry.verdict == Verdict::Deny
        || entry.keeps_denies
        || !entry.is_in(Section::Rules)
        || entry.tool != ToolName::Exec
        || gate.is_the_projects(entry)
    {
        return None;
    }
    let program = crate::text::up_to(entry.command().map_or("*", Pattern::as_str), &[' ', '*']);
    let comparer = Comparer::new(gate);
    for deny in &packaged::defaults(Verdict::Deny).entries {
        if let Some(glob) = deny.command().and_then(Pattern::glob)
            && (glob.starts_with(program) || program.starts_with(glob.trim_end_matches('*')))
            && !comparer.examples(deny, entry).is_empty()
        {
            return Some(glob.trim_end_matches([' ', '*']).to_owned());
        }
    }
    None
}
