//! netclaw's `tool-approvals.json`, versions 2 and 3.

use std::path::PathBuf;

use serde::Deserialize;
use serde_json::Value;

use super::json::{entries, whole_tool};
use crate::agents::import::collected::{Carried, Import, SourceEntry, Translated, Translation};
use crate::error::{Error, Result};
use crate::policy::phrase;
use crate::policy::phrase::Shell;
use crate::policy::scope::Scope;
use crate::policy::time::parse_time;
use crate::rule::{Rule, ToolName};
use crate::text::json_items;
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
            for grant in json_items(grants) {
                let outcome = translate_grant(audience, tool, grant, import);
                import.take(
                    SourceEntry::unranked(format!("{audience} {tool} {grant}")),
                    outcome,
                );
            }
        }
    }
    Ok(())
}

fn translate_grant(audience: &str, tool: &str, grant: &Value, import: &mut Import) -> Translation {
    let grant = Grant::deserialize(grant).map_err(|cause| cause.to_string())?;
    let scope = scope_of(&grant, audience.parse().map_err(cause_of)?)?;
    let name = import.tool_name(tool);
    let rule = if name == ToolName::Exec {
        command_rule(&grant, import)?
    } else if !tool.contains('*')
        && grant
            .verb
            .as_ref()
            .is_some_and(|verb| import.tool_name(verb) == name)
    {
        whole_tool(tool, import)
    } else {
        return Err("its `verb` is not the tool's own name".to_owned());
    };
    let added = grant.created_at.and_then(|time| parse_time(&time).ok());
    Ok(vec![Carried {
        added,
        ..Carried::new(Verdict::Allow, rule, scope)
    }])
}

fn cause_of(error: Error) -> String {
    error.message().to_owned()
}

fn scope_of(grant: &Grant, audience: Audience) -> Translated<Scope> {
    if grant.assignment_digest.is_some() {
        let reason =
            "it is tied to particular variable assignments, and would be wider without them";
        return Err(reason.to_owned());
    }
    if grant
        .directory
        .iter()
        .chain(&grant.repository)
        .any(|path| !path.starts_with('/'))
    {
        return Err("its directory is not an absolute path".to_owned());
    }
    let mut scope = Scope::of_grant_for(audience);
    scope.folder = grant.directory.as_ref().map(PathBuf::from);
    scope.repo = grant.repository.as_ref().map(PathBuf::from);
    if let Some(repo) = &mut scope.repo
        && repo.ends_with(".git")
    {
        repo.pop();
    }
    Ok(scope)
}

fn command_rule(grant: &Grant, import: &Import) -> Translated<Rule> {
    let words = match (grant.matching.as_deref(), &grant.verb_tokens, &grant.verb) {
        (Some("TokenPrefix"), Some(tokens), _)
            if !tokens.iter().any(|token| token.contains(' ')) =>
        {
            tokens.join(" ")
        }
        (Some("LegacyExact") | None, _, Some(verb)) => verb.clone(),
        _ => return Err("its `match` and its words do not go together".to_owned()),
    };
    let shell =
        <Shell as clap::ValueEnum>::from_str(grant.shell.as_deref().unwrap_or("bash"), true)?;
    phrase::rule(&words, shell, import.gate.catalog()).map_err(cause_of)
}
