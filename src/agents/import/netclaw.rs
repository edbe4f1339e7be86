//! netclaw's `tool-approvals.json` (versions 2 and 3), and the approval policy in `netclaw.json`.

use std::path::Path;

use indexmap::IndexMap;
use serde::Deserialize;
use serde_json::Value;

use super::{Carried, Import, Outcome};
use crate::call::Call;
use crate::error::{Error, Result};
use crate::policy::file::Section;
use crate::policy::phrase::{
    Shell, {self},
};
use crate::policy::scope::{Scope, parse_time};
use crate::rule::pattern::Pattern;
use crate::rule::{Rule, ToolName};
use crate::verdict::{Audience, Verdict};

/// An unknown key could be a limit on the grant, so it is not ignored.
#[derive(Deserialize)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
struct Grant {
    shell: Option<String>,
    #[serde(rename = "match")]
    matching: Option<String>,
    verb: Option<String>,
    verb_tokens: Option<Vec<String>>,
    directory: Option<String>,
    repository: Option<String>,
    created_at: Option<String>,
    assignment_digest: Option<String>,
}

/// netclaw's configuration keys ignore case.
pub fn get<'a>(object: &'a Value, key: &str) -> Option<&'a Value> {
    entries(Some(object))
        .find(|(own, _)| own.eq_ignore_ascii_case(key))
        .map(|(_, value)| value)
}

fn entries(object: Option<&Value>) -> impl Iterator<Item = (&String, &Value)> {
    object.and_then(Value::as_object).into_iter().flatten()
}

fn scope_for(audience: Audience) -> Scope {
    Scope {
        audience: Some(audience).filter(|audience| *audience != Audience::Personal),
        ..Scope::default()
    }
}

pub fn read_grants(json: &Value, import: &mut Import) -> Result<()> {
    import.format = "netclaw grants";
    if !json
        .get("version")
        .is_some_and(|version| version == 2 || version == 3)
    {
        return Err(Error::new(
            "only versions 2 and 3 of tool-approvals.json can be imported",
        ));
    }
    for (audience, tools) in entries(json.get("audiences")) {
        for (tool, grants) in entries(Some(tools)) {
            for grant in grants
                .as_array()
                .map_or(std::slice::from_ref(grants), Vec::as_slice)
            {
                let outcome = translate_grant(audience, tool, grant, import);
                import.take(&format!("{audience} {tool} {grant}"), outcome);
            }
        }
    }
    Ok(())
}

fn translate_grant(audience: &str, tool: &str, grant: &Value, import: &mut Import) -> Outcome {
    let cause = |error: Error| error.message().to_owned();
    let grant = Grant::deserialize(grant).map_err(|cause| cause.to_string())?;
    let mut scope = scope_for(audience.parse().map_err(cause)?);
    if grant.assignment_digest.is_some() {
        return Err(
            "it is tied to particular variable assignments, and would be wider without them"
                .to_owned(),
        );
    } else if [&grant.directory, &grant.repository]
        .into_iter()
        .flatten()
        .any(|path| !path.starts_with('/'))
    {
        return Err("its directory is not an absolute path".to_owned());
    }
    scope.folder = grant.directory.map(Into::into);
    scope.repo = grant.repository.as_deref().map(Path::new).map(|git| {
        git.parent()
            .filter(|_| git.ends_with(".git"))
            .unwrap_or(git)
            .to_owned()
    });
    let catalog = import.gate.policy.catalog.clone();
    let rule = if catalog.tool_name(tool) == ToolName::Exec {
        let words = match (grant.matching.as_deref(), grant.verb_tokens, grant.verb) {
            (Some("TokenPrefix"), Some(tokens), _)
                if !tokens.iter().any(|token| token.contains(' ')) =>
            {
                tokens.join(" ")
            }
            (Some("LegacyExact") | None, _, Some(verb)) => verb,
            _ => return Err("its `match` and its words do not go together".to_owned()),
        };
        let shell =
            <Shell as clap::ValueEnum>::from_str(grant.shell.as_deref().unwrap_or("bash"), true)?;
        phrase::rule(&words, shell, &catalog).map_err(cause)?
    } else if tool.contains('*')
        || grant
            .verb
            .is_none_or(|verb| catalog.tool_name(&verb) != catalog.tool_name(tool))
    {
        return Err("its `verb` is not the tool's own name".to_owned());
    } else {
        whole_tool(tool, import)
    };
    let added = grant.created_at.and_then(|time| parse_time(&time).ok());
    Ok(vec![Carried {
        added,
        ..Carried::new(Verdict::Allow, rule, scope)
    }])
}

fn whole_tool(spelling: &str, import: &mut Import) -> Rule {
    let name = import.gate.policy.catalog.tool_name(spelling);
    if name == ToolName::Write {
        import.note(format!(
            "{spelling} becomes `write`, which stands for every way of writing a file"
        ));
    }
    // `web_fetch` keeps its own name, which limits an allow to GET.
    Rule::whole_tool(if name == ToolName::Http {
        spelling
    } else {
        &name
    })
}

pub fn read_policy(tools: &Value, import: &mut Import) -> Result<()> {
    import.format = "netclaw's approval policy";
    for pattern in get(tools, "HardDenyPatterns")
        .and_then(Value::as_array)
        .into_iter()
        .flatten()
    {
        let text = pattern
            .as_str()
            .map(str::trim)
            .filter(|text| !text.is_empty());
        let rule = text
            .and_then(|text| Rule::command(Pattern::escape(text) + " *").ok())
            .ok_or_else(|| "it is not a command".to_owned());
        import.take(
            &format!("HardDenyPatterns {pattern}"),
            rule.map(|rule| vec![Carried::new(Verdict::Deny, rule, Scope::default())]),
        );
    }
    for (name, profile) in entries(get(tools, "AudienceProfiles")) {
        match (name.parse(), get(profile, "ApprovalPolicy")) {
            (Ok(audience), Some(policy)) => read_modes(policy, audience, import),
            (Err(_), Some(_)) => import.leave_out(name, "it is not an audience"),
            (_, None) => {}
        }
    }
    Ok(())
}

fn verdict_of(mode: &Value) -> std::result::Result<Verdict, &'static str> {
    match mode.as_str().unwrap_or_default().to_lowercase().as_str() {
        "auto" => Ok(Verdict::Allow),
        "approval" => Ok(Verdict::Ask),
        "deny" => Ok(Verdict::Deny),
        _ => Err("it has no value of Auto, Approval or Deny"),
    }
}

/// By the tool's own name, strictest first. Of keys that name the same tool, the stricter wins.
fn modes_by_tool(
    policy: &Value,
    section: &str,
    suffix: &str,
    import: &mut Import,
) -> IndexMap<String, (Verdict, String)> {
    let mut modes = IndexMap::<String, (Verdict, String)>::new();
    for (key, mode) in entries(get(policy, section)) {
        let verdict = match verdict_of(mode) {
            _ if key.contains(':') => {
                Err("a colon splits a key in netclaw's configuration, so it never took effect")
            }
            _ if key.contains('*') || key.is_empty() => Err("it is not a name"),
            verdict => verdict,
        };
        let spelling = format!("{key}{suffix}");
        match verdict {
            Ok(verdict) => {
                let name = import.gate.policy.catalog.tool_name(&spelling).to_string();
                let (mut kept, mut lost) = ((verdict, spelling), modes.get(&name).cloned());
                if let Some(other) = lost.as_mut().filter(|other| other.0 > verdict) {
                    std::mem::swap(other, &mut kept);
                }
                if let Some((_, lost)) = lost {
                    import.leave_out(
                        &format!("{section} {lost}"),
                        &format!("{} names the same tool, and the stricter wins", kept.1),
                    );
                }
                modes.insert(name, kept);
            }
            Err(reason) => import.leave_out(&format!("{section} {key}"), reason),
        }
    }
    modes.sort_by(|_, left, _, right| right.0.cmp(&left.0));
    modes
}

/// A tool's override beats its server's default, which beats `DefaultMode`.
fn read_modes(policy: &Value, audience: Audience, import: &mut Import) {
    let default = get(policy, "DefaultMode").map_or(Ok(Verdict::Allow), verdict_of);
    let (tools, servers) = (
        modes_by_tool(policy, "ToolOverrides", "", import),
        modes_by_tool(policy, "McpServerDefaults", "/*", import),
    );
    let denies_all = default == Ok(Verdict::Deny);
    let scope = |verdict| {
        if verdict == Verdict::Allow {
            scope_for(audience)
        } else {
            Scope::default().for_audience(audience)
        }
    };
    for (name, (verdict, spelling)) in tools.iter().chain(&servers) {
        let server = name
            .split_once('/')
            .and_then(|(server, _)| servers.get(&format!("{server}/*")))
            .filter(|_| tools.contains_key(name));
        let beneath = server.map(|(verdict, _)| *verdict);
        let is_under_deny =
            name != "exec" && beneath.map_or(denies_all, |beneath| beneath == Verdict::Deny);
        let is_allowed_anyway = beneath == Some(Verdict::Allow)
            || import
                .gate
                .decide(&Call::new(name, Default::default()))
                .verdict
                == Verdict::Allow;
        // An ask rule would outrank saved grants, so there is one only where the call would not ask without it.
        let mut carried = Carried::new(*verdict, whole_tool(spelling, import), scope(*verdict));
        if is_under_deny
            || (*verdict == Verdict::Allow && beneath == Some(Verdict::Ask) && denies_all)
        {
            carried.section = Section::Rules;
        }
        let is_needed = *verdict != Verdict::Ask || is_under_deny || is_allowed_anyway;
        import.take(
            &format!("{audience} {spelling}"),
            Ok(is_needed.then_some(carried).into_iter().collect()),
        );
    }
    let keeps_shell = tools.get("exec").map_or(
        audience == Audience::Personal && !denies_all,
        |(verdict, _)| *verdict != Verdict::Deny,
    );
    let outcome = match default {
        Ok(Verdict::Deny) => {
            // A rule that let the shell past `*` would also lift the packaged denies.
            let names: &[&str] = if keeps_shell {
                &["*/*", "read", "write", "search", "http"]
            } else {
                &["*"]
            };
            if keeps_shell {
                import.note(format!(
                    "DefaultMode Deny for {audience} covers MCP, file and web tools; any other tool asks"
                ));
            }
            Ok(names
                .iter()
                .map(|name| {
                    Carried::new(Verdict::Deny, Rule::whole_tool(name), scope(Verdict::Deny))
                })
                .collect())
        }
        Ok(Verdict::Ask) => Ok(Vec::new()),
        Ok(Verdict::Allow) => {
            Err("here a tool asks until it is granted; `mode: permissive` comes closest".to_owned())
        }
        Err(reason) => Err(reason.to_owned()),
    };
    import.take(&format!("{audience} DefaultMode"), outcome);
}
