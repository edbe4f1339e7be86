//! The `permissions` of a Claude Code settings file.

use std::path::{Path, PathBuf};

use serde_json::Value;

use super::{Carried, Import, Outcome};
use crate::call::Call;
use crate::error::{Error, Result};
use crate::gate::Gate;
use crate::hosts::Host;
use crate::lint::breadth::is_compound;
use crate::part::Part;
use crate::policy::scope::Scope;
use crate::rule::ToolName;
use crate::rule::pattern::Pattern;
use crate::rule::{Rule, tool_name, wildcard};
use crate::verdict::{Reason, Verdict};
use crate::world::git;

/// Claude Code saves the pieces of a loop or a heredoc as if they were commands.
const FRAGMENTS: &[&str] = &[
    "if", "then", "elif", "else", "fi", "for", "while", "until", "do", "done", "case", "esac", "break", "continue",
    "EOF",
];

type Fields = Vec<(&'static str, String)>;
type Translated<T> = std::result::Result<T, String>;

struct Origin {
    /// The project that the file belongs to, if it is not the user's.
    project: Option<PathBuf>,
    folder: PathBuf,
}

pub fn read(permissions: &Value, path: &Path, import: &mut Import) -> Result<()> {
    import.format = "Claude Code settings";
    let permissions = permissions.as_object().ok_or_else(|| Error::new("`permissions` is not an object"))?;
    let folder = path.parent().unwrap_or(path).to_owned();
    let is_users = Host::Claude.user_folder().and_then(|own| own.canonicalize().ok()) == folder.canonicalize().ok();
    let project =
        folder.parent().filter(|_| folder.ends_with(".claude") && !is_users).and_then(|root| root.canonicalize().ok());
    if project.is_some() {
        import.note("a project's allows hold only for commands and files inside that project".to_owned());
    }
    let origin = Origin { project, folder };
    for verdict in [Verdict::Deny, Verdict::Ask, Verdict::Allow] {
        let listed = permissions.get(verdict.as_str()).filter(|listed| !listed.is_null());
        let listed = listed
            .map(|listed| listed.as_array().ok_or_else(|| Error::new(format!("`permissions.{verdict}` is not a list"))))
            .transpose()?;
        for entry in listed.into_iter().flatten() {
            let outcome = entry
                .as_str()
                .ok_or_else(|| "it is not text".to_owned())
                .and_then(|text| translate(text.trim(), verdict, &origin, import));
            import.take(&entry.as_str().map_or_else(|| entry.to_string(), str::to_owned), outcome);
        }
    }
    for key in permissions.keys().filter(|key| !Verdict::WORDS.contains(&key.as_str())) {
        import.note(format!("`{key}` is left out: it is Claude Code's own setting, and goes on working there"));
    }
    Ok(())
}

fn translate(text: &str, verdict: Verdict, origin: &Origin, import: &mut Import) -> Outcome {
    let (name, inside) = match text.split_once('(') {
        Some((name, rest)) => (
            name,
            Some(
                rest.strip_suffix(')')
                    .ok_or("its bracket is not closed")?
                    .replace("\\(", "(")
                    .replace("\\)", ")")
                    .replace("\\\\", "\\"),
            ),
        ),
        None => (text, None),
    };
    let inside = inside.filter(|inside| !matches!(inside.as_str(), "*" | ""));
    let allows = verdict == Verdict::Allow;
    let one = |name: &'static str, pattern: String| vec![vec![(name, pattern)]];
    let (tool, alternatives): (&str, Vec<Fields>) = match (name, inside.as_deref()) {
        ("Bash", Some(line)) => ("exec", one("command", command(line, allows, import)?)),
        ("PowerShell", line) => {
            let command = line.map(|line| ("command", glob(line)));
            ("exec", vec![command.into_iter().chain([("shell", "powershell".to_owned())]).collect()])
        }
        ("Read" | "Glob" | "Grep", Some(path)) => ("read", paths(path, allows, origin)?),
        ("NotebookEdit", None) => ("write", one("path", "*.ipynb".to_owned())),
        ("Edit" | "Write" | "MultiEdit", Some(path)) => ("write", paths(path, allows, origin)?),
        ("WebFetch", domain) => ("http", vec![fetch(domain, allows)?]),
        ("Skill", Some(skill)) => ("skill", one("skill", glob(skill))),
        ("SlashCommand", Some(command)) => (name, one("command", glob(command))),
        ("Task" | "Agent", Some(agent)) => ("agent", one("subagent_type", glob(agent))),
        (_, Some(_)) => return Err(format!("callgate does not know what {name}'s argument means")),
        (_, None) => (name, vec![Vec::new()]),
    };
    let tool = import.gate.policy.profiles.tool_name(tool);
    if allows && inside.is_none() && matches!(tool.as_str(), "write" | "http") {
        import.note(format!(
            "{name} becomes an allow for `{tool}`, which also covers the shell's {}",
            if tool == ToolName::Write { "redirects, cp and tee" } else { "curl" }
        ));
    }
    let scope = match &origin.project {
        Some(root) if allows && git::work_tree(root).is_some() => {
            Scope::default().in_repo(git::main_tree(root).unwrap_or_default())
        }
        Some(root) if allows => Scope::default().in_folder(root),
        Some(_) if !matches!(tool, ToolName::Read | ToolName::Write) => {
            import.note("the project's denies and asks will hold in every project; move them to its .callgate/approvals.yaml to limit them".to_owned());
            Scope::default()
        }
        _ => Scope::default(),
    };
    let tool = if tool.is_mcp() { tool_name(name) } else { tool.to_string() };
    let carry = |fields| {
        Rule::new(&tool, fields)
            .map(|rule| Carried::new(verdict, rule, scope.clone()))
            .map_err(|error| error.message().to_owned())
    };
    alternatives.into_iter().map(carry).collect()
}

/// In Claude Code only `*` is a wildcard, and `:*` at the end is a prefix.
fn glob(text: &str) -> String {
    let (text, end) = text.strip_suffix(":*").map_or((text, ""), |prefix| (prefix.trim_end(), " *"));
    let mut pieces = text.split('*');
    let first = Pattern::escape(pieces.next().unwrap_or_default());
    [first].into_iter().chain(pieces.map(wildcard::escape)).collect::<Vec<_>>().join("*") + end
}

fn command(line: &str, allows: bool, import: &mut Import) -> Translated<String> {
    let pattern = glob(line);
    if !allows {
        return Ok(pattern);
    }
    let is_exact = wildcard::literal(&pattern).is_some();
    let is_understood = || import.gate.decide(&Call::shell(line)).parts.iter().all(|part| part.reason != Reason::Doubt);
    let first = pattern.split([' ', '\n']).next().unwrap_or_default();
    let is_whole_construct = is_exact && line.contains(['\n', ';']) && is_understood();
    if (FRAGMENTS.contains(&first) && !is_whole_construct) || line.contains("__NEW_LINE") {
        Err("it is a piece of a longer script, not a command".to_owned())
    } else if is_exact && !is_understood() {
        Err("callgate cannot tell what the line does, and a grant does not cover doubt".to_owned())
    } else if !is_exact && is_compound(&pattern) {
        Err("callgate judges each command of a line alone, so a wildcard over several would never match".to_owned())
    } else {
        if pattern.strip_suffix(" *").is_some_and(|start| is_wrapper(start, &import.gate)) {
            import.note(format!("`{pattern}` does not cover the command that it starts, which needs a rule too"));
        }
        Ok(pattern)
    }
}

fn is_wrapper(start: &str, gate: &Gate) -> bool {
    gate.matching(&Call::shell(format!("{start} program")), |matcher| {
        matcher.split.parts.iter().filter_map(Part::command).any(|command| command.program() == "program")
    })
}

fn fetch(domain: Option<&str>, allows: bool) -> Translated<Fields> {
    let host = domain.map(|domain| domain.strip_prefix("domain:").ok_or("only `domain:` is understood")).transpose()?;
    let url = host
        .filter(|host| *host != "*")
        .map(|host| ("url", format!("*://{host}{}/*", if host.contains(':') { "" } else { ":*" })));
    Ok(allows.then(|| ("method", "GET".to_owned())).into_iter().chain(url).collect())
}

/// Claude Code's paths are gitignore patterns, in which `*` stays inside one folder.
fn paths(pattern: &str, allows: bool, origin: &Origin) -> Translated<Vec<Fields>> {
    let folder = |path: &Path| wildcard::escape(&path.to_string_lossy()) + "/";
    let here = origin.project.as_deref().map(folder).unwrap_or_default();
    let (start, rest) = match pattern {
        _ if pattern.starts_with("//") => ("/".to_owned(), pattern.trim_start_matches('/')),
        _ if pattern.starts_with("~/") => ("~/".to_owned(), pattern.trim_start_matches("~/")),
        _ if pattern.starts_with('/') => {
            (folder(origin.project.as_deref().unwrap_or(&origin.folder)), pattern.trim_start_matches('/'))
        }
        _ => (here, pattern.trim_start_matches("./")),
    };
    let is_at_any_depth = !pattern.trim_end_matches('/').contains('/') || rest.starts_with("**/");
    let rest = rest.strip_suffix('/').map_or(rest.to_owned(), |folder| format!("{folder}/**"));
    let field = |glob: String| vec![("path", glob)];
    if !allows {
        // A wider deny is the safe side.
        let rest = rest.trim_start_matches("**/").replace("/**/", "*/").replace("**", "*");
        let is_file = rest.ends_with('*') || rest.rsplit('/').next().is_some_and(|name| name.contains('.'));
        let rest = if is_file { rest } else { rest + "/*" };
        let deeper = (is_at_any_depth && !rest.starts_with('*')).then(|| format!("{start}*/{rest}"));
        return Ok([format!("{start}{rest}")].into_iter().chain(deeper).map(field).collect());
    }
    if origin.project.as_deref().is_some_and(|root| !format!("{start}{rest}").starts_with(&folder(root))) {
        return Err("it is outside the project, where a grant for the project never holds; add it by hand to have it everywhere".to_owned());
    }
    // A leading wildcard would match anywhere on the disk.
    let start = if start.is_empty() && (is_at_any_depth || rest.starts_with('*')) { "./".to_owned() } else { start };
    let name = rest.trim_start_matches("**/");
    let is_suffix = is_at_any_depth && name.strip_prefix('*').is_some_and(|end| !end.contains(['*', '/', '?']));
    match rest.strip_suffix("**") {
        _ if is_suffix || name == "**" => Ok(vec![field(format!("{start}{}", name.replace("**", "*")))]),
        Some(folder) if !folder.contains(['*', '?']) => Ok(vec![field(format!("{start}{folder}*"))]),
        _ if !rest.contains(['*', '?']) => Ok(vec![field(format!("{start}{rest}"))]),
        _ if start == "~/" || rest.contains('[') => {
            Err("its `*` stays inside one folder, and here it would not".to_owned())
        }
        _ => {
            let start = wildcard::literal(start.trim_start_matches("./"))
                .map(|start| fancy_regex::escape(&start).into_owned())
                .unwrap_or_default();
            let body = fancy_regex::escape(&rest)
                .replace(r"\*\*/", "([^/]+/)*")
                .replace(r"\*\*", ".*")
                .replace(r"\*", "[^/]*")
                .replace(r"\?", "[^/]");
            Ok(vec![field(format!("re:^{start}{body}$"))])
        }
    }
}
