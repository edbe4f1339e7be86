//! Short text that could mean several things, or that would become a rule which never matches. Each
//! error shows the choices.

use super::command::ends_with_a_task;
use crate::analysis::catalog::Catalog;
use crate::analysis::catalog::table::CLAUDES_SHELL_FIELDS;
use crate::diagnostic::Fix;
use crate::error::{Error, Result};
use crate::rule::does::Does;
use crate::rule::words::{is_compound, unquoted};
use crate::rule::{ToolName, notation};
use crate::text::{closest, cut_at, yaml_scalar};

const SHORT_TOOLS: [&str; 4] = ["exec", "read", "write", "http"];
const FORMS: &str = "the short forms are a command, read(PATH), write(PATH) and http(HOST)";

/// A rule in the long form, with one field.
fn long(tool: &str, field: &str, pattern: &str) -> String {
    notation::print(tool, [(field, &pattern.into())])
}

pub fn in_bare_text(line: &str, catalog: &Catalog) -> Result<()> {
    let (first, rest) = cut_at(line, ' ');
    if first.contains(['(', '{']) && !first.contains(['=', '$']) {
        return Err(broken_bracket(line));
    }
    not_a_choice_of_words(line)?;
    if is_compound(line) || line.contains('\n') {
        let help = "each command of a line is judged alone, so write a list: [a, b]. A redirect is a write(PATH)";
        return Err(
            Error::new("this is a line of several commands, or it has a redirect")
                .help(help)
                .choices([format!("exec({line})")]),
        );
    }
    match rest {
        None => one_word(line, catalog),
        Some(rest) => tool_before_words(first, rest.trim(), catalog),
    }
}

fn broken_bracket(line: &str) -> Error {
    let error = Error::new("this is neither a command nor `tool(...)`").help(FORMS);
    match line
        .find(['(', '{'])
        .and_then(|at| line.split_at_checked(at))
    {
        Some((tool, rest)) if rest.starts_with('{') && !tool.is_empty() => {
            error.choices([format!("{tool}({rest})")])
        }
        Some((_, rest)) if rest.starts_with('(') && !rest.contains(')') => {
            error.choices([format!("{line})")])
        }
        _ => error,
    }
}

fn one_word(word: &str, catalog: &Catalog) -> Result<()> {
    let is_a_program = catalog.knows(word) && !SHORT_TOOLS.contains(&word) && !word.contains('/');
    let command = format!("exec({word})");
    if word.contains(['.', '/', '~']) && !is_a_program {
        let mut choices = vec![format!("read({word})"), format!("write({word})"), command];
        if word.contains("://") {
            choices = vec![format!("http({word})")];
        } else if word.starts_with(char::is_alphanumeric) && word.contains('.') {
            choices.push(format!("http({word})"));
        } else if word.starts_with(char::is_alphanumeric)
            && word.matches('/').count() == 1
            && !word.ends_with('/')
        {
            choices.push(format!("{word}()"));
        }
        return Err(Error::new(format!(
            "`{word}` could be a file, a host, a tool or a command"
        ))
        .choices(choices));
    }
    if Does::NAMES.contains(&word) || word.starts_with('@') {
        let class = long("exec", "@does", word.trim_start_matches('@'));
        return Err(
            Error::new(format!("`{word}` could be a class or a command")).choices([class, command]),
        );
    }
    // `WebFetch`, `Skill` and `my_tool` are how tools are named, and programs seldom are.
    let looks_like_a_tool = word.contains("__")
        || (word.starts_with(char::is_uppercase) && word.chars().all(char::is_alphanumeric));
    if !is_a_program && (word == "*" || looks_like_a_tool || is_a_tool(word, catalog)) {
        return Err(Error::new(format!("`{word}` could be a tool or a command"))
            .choices([format!("{word}()"), command]));
    }
    Ok(())
}

fn is_a_tool(word: &str, catalog: &Catalog) -> bool {
    let name = catalog.tool_name(word);
    catalog.tool(&name).is_some()
        || crate::policy::packaged::all_defaults().any(|default| default.tool == name)
}

/// `read .env`. A program that shares a tool's name, such as `bash` or `rg`, is a command.
fn tool_before_words(first: &str, rest: &str, catalog: &Catalog) -> Result<()> {
    let name = first.trim_end_matches(':');
    if !SHORT_TOOLS.contains(&name) && catalog.knows(name) {
        return Ok(());
    }
    let tool = match catalog.tool_name(name) {
        ToolName::Other(_) => return Ok(()),
        ToolName::Search => ToolName::Read,
        tool => tool,
    };
    let argument = rest
        .strip_prefix('(')
        .and_then(|rest| rest.strip_suffix(')'))
        .unwrap_or(rest);
    let choices = [
        format!("{tool}({argument})"),
        format!("exec({first} {rest})"),
    ];
    Err(Error::new(format!(
        "`{name}` is a tool, and what it acts on goes in a bracket"
    ))
    .choices(choices))
}

pub fn in_a_command(line: &str, catalog: &Catalog) -> Result<()> {
    not_a_regex("exec", "command", line)?;
    if let Some(start) = line.strip_suffix(":*")
        && !start.ends_with(' ')
        && !ends_with_a_task(start, catalog)
    {
        let choices = [format!("{start} *"), long("exec", "command", line)];
        return Err(Error::new(
            "`:*` is Claude Code's spelling, and here it would only match a colon",
        )
        .choices(choices));
    }
    not_a_choice_of_words(line)?;
    if line.starts_with('-') {
        return Err(
            Error::new("a command starts with its program, or with `*` for any")
                .choices([format!("exec(* {line})")]),
        );
    }
    if line.starts_with('!') {
        return Err(Error::new("a command cannot start with `!`")
            .help("for an exception, put an allow above the deny"));
    }
    if line.contains(", ") && unquoted(line).contains(", ") {
        let list = as_a_list(line.split(", ").map(str::to_owned));
        return Err(Error::new("a comma does not part two rules")
            .with_fix(list)
            .choices([long("exec", "command", line)]));
    }
    Ok(())
}

fn not_a_regex(tool: &str, field: &str, text: &str) -> Result<()> {
    if text.starts_with("re:") || text.starts_with('^') {
        let regex = format!("re:{}", text.trim_start_matches("re:"));
        return Err(Error::new("a regex needs the long form").choices([long(tool, field, &regex)]));
    }
    Ok(())
}

/// `terraform apply|destroy` would be a pipeline.
fn not_a_choice_of_words(line: &str) -> Result<()> {
    let is_a_name = |word: &str| {
        !word.is_empty()
            && word
                .chars()
                .all(|c| c.is_alphanumeric() || "-_".contains(c))
    };
    let Some(word) = line
        .split(' ')
        .find(|word| word.contains('|') && word.trim_matches(['(', ')']).split('|').all(is_a_name))
    else {
        return Ok(());
    };
    if !unquoted(line).contains(word) {
        return Ok(());
    }
    let lines = word
        .trim_matches(['(', ')'])
        .split('|')
        .map(|choice| line.replacen(word, choice, 1));
    let pipeline = format!("exec({})", line.replace('|', " | "));
    Err(Error::new("`|` could part choices, or make a pipeline")
        .with_fix(as_a_list(lines))
        .choices([pipeline]))
}

fn as_a_list(rules: impl Iterator<Item = String>) -> Fix {
    let text = format!(
        "[{}]",
        rules
            .map(|rule| yaml_scalar(&rule))
            .collect::<Vec<_>>()
            .join(", ")
    );
    Fix {
        title: text.clone(),
        text,
        span: None,
    }
}

/// `exec('git push')`, `read(path=x)` and `Bash(timeout:600)`.
pub fn in_a_bracket(tool: &str, argument: &str, catalog: &Catalog) -> Result<()> {
    for [open, close] in [['\'', '\''], ['"', '"'], ['‘', '’'], ['“', '”'], ['`', '`']] {
        if let Some(inside) = argument
            .strip_prefix(open)
            .and_then(|rest| rest.strip_suffix(close))
            && !inside.contains(close)
        {
            return Err(
                Error::new("the short form takes no quotes").choices([format!("{tool}({inside})")])
            );
        }
    }
    let Some((name, value)) = argument.split_once(['=', ':']) else {
        return Ok(());
    };
    let name = name.trim().trim_matches(['\'', '"']);
    let value = value.trim().trim_matches(['\'', '"']);
    let described = catalog.tool_or_default(tool);
    let (field, _) = described.field(name);
    let error = Error::new(format!(
        "`{name}` is a field, and the short form names none"
    ));
    if matches!(field, "command" | "path" | "url") && described.fields.contains_key(field) {
        Err(error.choices([format!("{tool}({value})")]))
    } else if value == "*" && CLAUDES_SHELL_FIELDS.contains(name) {
        Err(error.choices([format!("{tool}({name} *)"), long(tool, name, value)]))
    } else if name.starts_with('@') && !name.contains('/')
        || field == "method"
        || CLAUDES_SHELL_FIELDS.contains(name)
    {
        Err(error.choices([long(tool, name, value)]))
    } else {
        Ok(())
    }
}

pub fn in_a_path(tool: &str, path: &str, is_pasted: bool) -> Result<()> {
    let rule = |path: &str| format!("{tool}({path})");
    let own = if tool.eq_ignore_ascii_case("read") {
        "read"
    } else {
        "write"
    };
    not_a_regex(own, "path", path)?;
    if path.starts_with('!') {
        return Err(Error::new("a path cannot start with `!`").help(
            "for an exception, put an allow above the deny, or list it under the deny's `except`",
        ));
    }
    if is_pasted && path.starts_with('/') && !path.starts_with("//") {
        let choices = [rule(&format!(".{path}")), rule(&format!("/{path}"))];
        return Err(Error::new(
            "Claude Code starts this path at the project, and callgate at the disk's root",
        )
        .choices(choices));
    }
    if let Some(rest) = path.strip_prefix("$HOME").or(path.strip_prefix("${HOME}")) {
        return Err(Error::new("a path takes no variable").choices([rule(&format!("~{rest}"))]));
    }
    if path.starts_with('$')
        || (path.starts_with('~')
            && path != "~"
            && !path.starts_with("~/")
            && !path.starts_with("~$"))
    {
        return Err(Error::new("a path takes no variable and no user's name")
            .help("spell it out, from ~/ or /"));
    }
    if path.contains('\\') {
        return Err(Error::new("a short path takes no backslash")
            .help("part folders with /, and write a regex in the long form")
            .choices([rule(
                &path
                    .replace("\\.", ".")
                    .replace("\\ ", " ")
                    .replace('\\', "/"),
            )]));
    }
    if path.contains([',', '|']) && !path.contains('{') {
        let names: Vec<_> = path.split([',', '|']).map(str::trim).collect();
        let choices = [
            rule(&format!("{{{}}}", names.join(","))),
            long(own, "path", path),
        ];
        return Err(Error::new("this could be one path or several").choices(choices));
    }
    if path.matches('{').count() != path.matches('}').count() {
        return Err(Error::new("a brace is not closed").help("write several names as {a,b}"));
    }
    Ok(())
}

pub fn has_no_short_form(tool: &str, argument: &str, catalog: &Catalog) -> Error {
    let described = catalog.tool_or_default(tool);
    let mut choices = Vec::new();
    match catalog.tool_name(tool) {
        ToolName::Search => choices.push(format!("read({argument})")),
        ToolName::Other(_) => {
            choices.extend(
                closest(
                    tool,
                    SHORT_TOOLS.into_iter().chain(["Bash", "Edit", "WebFetch"]),
                )
                .map(|meant| format!("{meant}({argument})")),
            );
            if let Some((field, value)) = argument
                .split_once(['=', ':'])
                .filter(|(field, value)| crate::rule::words::is_name(field) && *value != "*")
            {
                choices.push(long(tool, field, value.trim().trim_matches(['\'', '"'])));
            }
            choices.extend(
                described
                    .breadth
                    .first()
                    .map(|field| long(tool, field, argument.trim_end_matches(":*"))),
            );
            choices.push(format!("{tool}()"));
        }
        ToolName::Exec => choices.push(format!("Bash({argument})")),
        own => choices.push(format!("{own}({argument})")),
    }
    Error::new(format!("`{tool}` has no short form"))
        .help(format!(
            "{FORMS}. For one field, write {tool}({{'FIELD': 'pattern'}})"
        ))
        .choices(choices)
}
