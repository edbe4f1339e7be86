//! The approval policy in `netclaw.json`. A tool's override beats its server's default, which beats
//! `DefaultMode`.

use std::mem;

use indexmap::IndexMap;
use serde_json::{Map, Value};

use super::json::{entries, get, whole_tool};
use crate::agents::import::collected::{Carried, Import, SourceEntry, Translated, Translation};
use crate::agents::import::reach::StopReach;
use crate::call::Call;
use crate::error::Result;
use crate::policy::scope::Scope;
use crate::rule::pattern::Pattern;
use crate::rule::{Rule, ToolName};
use crate::verdict::{Audience, Verdict};

/// What one key of `ToolOverrides` or `McpServerDefaults` says.
struct Setting {
    verdict: Verdict,
    spelling: String,
}

/// One audience's settings, by the tool's own name.
struct Modes {
    audience: Audience,
    default: Translated<Verdict>,
    tools: IndexMap<String, Setting>,
    servers: IndexMap<String, Setting>,
}

pub fn read_policy(tools: &Value, import: &mut Import) -> Result<()> {
    import.format = "netclaw's approval policy";
    if let Some(Value::Array(patterns)) = get(tools, "HardDenyPatterns") {
        for pattern in patterns {
            let outcome = hard_deny(pattern).ok_or_else(|| "it is not a command".to_owned());
            let reach = vec![StopReach::of(&ToolName::Exec, pattern.as_str())];
            import.take(
                SourceEntry {
                    text: format!("HardDenyPatterns {pattern}"),
                    rank: i64::MAX,
                    reach,
                },
                outcome,
            );
        }
    }
    for (name, profile) in entries(get(tools, "AudienceProfiles")) {
        match (name.parse(), get(profile, "ApprovalPolicy")) {
            (Ok(audience), Some(policy)) => Modes::read(policy, audience, import).translate(import),
            (Err(_), Some(_)) => import.leave_out(name, "it is not an audience"),
            (_, None) => {}
        }
    }
    Ok(())
}

fn hard_deny(pattern: &Value) -> Option<Vec<Carried>> {
    let start = pattern.as_str()?.trim();
    if start.is_empty() {
        return None;
    }
    let rule = Rule::command(Pattern::escape(start) + " *").ok()?;
    Some(vec![Carried::new(Verdict::Deny, rule, Scope::default())])
}

fn verdict_of(mode: &Value) -> Translated<Verdict> {
    match mode.as_str().unwrap_or_default().to_lowercase().as_str() {
        "auto" => Ok(Verdict::Allow),
        "approval" => Ok(Verdict::Ask),
        "deny" => Ok(Verdict::Deny),
        _ => Err("it has no value of Auto, Approval or Deny".to_owned()),
    }
}

fn check_key(key: &str) -> Translated<()> {
    if key.contains(':') {
        let reason = "a colon splits a key in netclaw's configuration, so it never took effect";
        return Err(reason.to_owned());
    }
    if key.contains('*') || key.is_empty() {
        return Err("it is not a name".to_owned());
    }
    Ok(())
}

/// Strictest first. Of keys that name the same tool, the stricter wins.
fn read_section(
    policy: &Value,
    section: &str,
    suffix: &str,
    import: &mut Import,
) -> IndexMap<String, Setting> {
    let mut settings = IndexMap::<String, Setting>::new();
    for (key, mode) in entries(get(policy, section)) {
        let mut new = match check_key(key).and_then(|()| verdict_of(mode)) {
            Ok(verdict) => Setting {
                verdict,
                spelling: format!("{key}{suffix}"),
            },
            Err(reason) => {
                import.leave_out(&format!("{section} {key}"), &reason);
                continue;
            }
        };
        let name = import.tool_name(&new.spelling).to_string();
        let Some(kept) = settings.get_mut(&name) else {
            settings.insert(name, new);
            continue;
        };
        if new.verdict >= kept.verdict {
            mem::swap(kept, &mut new);
        }
        let reason = format!(
            "{} names the same tool, and the stricter wins",
            kept.spelling
        );
        import.leave_out(&format!("{section} {}", new.spelling), &reason);
    }
    settings.sort_by(|_, left, _, right| right.verdict.cmp(&left.verdict));
    settings
}

impl Modes {
    fn read(policy: &Value, audience: Audience, import: &mut Import) -> Self {
        Self {
            audience,
            default: get(policy, "DefaultMode").map_or(Ok(Verdict::Allow), verdict_of),
            tools: read_section(policy, "ToolOverrides", "", import),
            servers: read_section(policy, "McpServerDefaults", "/*", import),
        }
    }

    fn translate(&self, import: &mut Import) {
        let audience = self.audience;
        for (rank, settings) in [(2, &self.tools), (1, &self.servers)] {
            for (name, setting) in settings {
                let rule = self.rule_for(name, setting, import);
                let mut source = SourceEntry {
                    text: format!("{audience} {}", setting.spelling),
                    rank,
                    reach: Vec::new(),
                };
                if setting.verdict != Verdict::Allow {
                    source
                        .reach
                        .push(StopReach::of(&import.tool_name(name), None));
                }
                import.take(source, Ok(Vec::from_iter(rule)));
            }
        }
        let outcome = self.rules_for_the_default(import);
        import.take(
            SourceEntry::unranked(format!("{audience} DefaultMode")),
            outcome,
        );
    }

    fn denies_all(&self) -> bool {
        self.default == Ok(Verdict::Deny)
    }

    fn carried(&self, verdict: Verdict, rule: Rule) -> Carried {
        let scope = match verdict {
            Verdict::Allow => Scope::of_grant_for(self.audience),
            _ => Scope::default().for_audience(self.audience),
        };
        Carried::new(verdict, rule, scope)
    }

    /// The default of the server whose tool has an override.
    fn servers_default(&self, tool: &str) -> Option<Verdict> {
        let (server, _) = tool.split_once('/')?;
        self.tools.get(tool)?;
        Some(self.servers.get(&format!("{server}/*"))?.verdict)
    }

    fn rule_for(&self, name: &str, setting: &Setting, import: &mut Import) -> Option<Carried> {
        let beneath = self.servers_default(name);
        let is_under_a_deny =
            name != "exec" && beneath.map_or(self.denies_all(), |beneath| beneath == Verdict::Deny);
        let is_allowed_anyway = beneath == Some(Verdict::Allow)
            || import.gate.decide(&Call::new(name, Map::new())).verdict == Verdict::Allow;
        let carried = self.carried(setting.verdict, whole_tool(&setting.spelling, import));
        // An ask rule would outrank saved grants, so there is one only where the call would not ask
        // without it.
        if setting.verdict == Verdict::Ask && !is_under_a_deny && !is_allowed_anyway {
            return None;
        }
        Some(carried)
    }

    fn rules_for_the_default(&self, import: &mut Import) -> Translation {
        match self.default.clone()? {
            Verdict::Allow => {
                let reason =
                    "here a tool asks until it is granted; `mode: permissive` comes closest";
                return Err(reason.to_owned());
            }
            Verdict::Ask => return Ok(Vec::new()),
            Verdict::Deny => {}
        }
        // A rule that let the shell past `*` would also override the packaged denies.
        let mut tools = vec!["*"];
        if self
            .tools
            .get("exec")
            .is_some_and(|shell| shell.verdict != Verdict::Deny)
        {
            tools = vec!["*/*", "read", "write", "search", "http"];
            import.note(format!(
                "DefaultMode Deny for {} applies to MCP, file and web tools; any other tool asks",
                self.audience
            ));
        }
        Ok(tools
            .into_iter()
            .map(|tool| self.carried(Verdict::Deny, Rule::whole_tool(tool)))
            .collect())
    }
}
