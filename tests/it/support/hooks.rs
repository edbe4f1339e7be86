//! The hosts' payloads, replies and transcripts.

use serde_json::{Value, json};

use super::Sandbox;

pub fn payload(host: &str, tool: &str, input: Value) -> Value {
    let mut payload = json!({"session_id": "one", "cwd": "{cwd}", "hook_event_name": "PreToolUse", "tool_name": tool, "tool_input": input});
    match host {
        "claude" => payload["permission_mode"] = "default".into(),
        "codex" => payload["turn_id"] = "turn".into(),
        "gemini" => payload["hook_event_name"] = "BeforeTool".into(),
        "cursor" => {
            (payload["hook_event_name"], payload["cursor_version"]) =
                ("preToolUse".into(), "1".into())
        }
        "copilot" => {
            payload = json!({"sessionId": "one", "cwd": "{cwd}", "toolName": tool, "toolArgs": input.to_string()})
        }
        _ => {}
    }
    payload
}

pub fn shell(host: &str, line: &str) -> Value {
    payload(
        host,
        if host == "gemini" {
            "run_shell_command"
        } else {
            "Bash"
        },
        json!({"command": line}),
    )
}

pub fn with(mut payload: Value, key: &str, value: impl Into<Value>) -> Value {
    payload[key] = value.into();
    payload
}

/// Codex's second event for a command, where it is about to prompt.
pub fn at_codexs_prompt(line: &str) -> Value {
    with(shell("codex", line), "hook_event_name", "PermissionRequest")
}

/// The verdict in a reply, or `-` for no opinion.
pub fn told(sandbox: &Sandbox, arguments: &[&str], payload: &Value) -> String {
    let reply = sandbox
        .feed(&[&["hook"], arguments].concat(), &payload.to_string())
        .ok();
    if reply.is_empty() {
        return "-".to_owned();
    }
    let reply: Value = serde_json::from_str(&reply).unwrap();
    let places = [
        "/hookSpecificOutput/permissionDecision",
        "/hookSpecificOutput/decision/behavior",
        "/decision",
        "/permissionDecision",
        "/permission",
    ];
    places
        .iter()
        .find_map(|place| reply.pointer(place)?.as_str())
        .unwrap()
        .to_owned()
}

pub const TRANSCRIPT: &str = "~/.claude/projects/app/one.jsonl";

pub fn claude_call(line: &str, id: &str) -> Value {
    let mut payload = shell("claude", line);
    (payload["tool_use_id"], payload["transcript_path"]) =
        (id.into(), "{home}/.claude/projects/app/one.jsonl".into());
    payload
}

pub fn append(sandbox: &Sandbox, file: &str, row: &Value) {
    sandbox.write(
        file,
        &format!(
            "{}{row}\n",
            std::fs::read_to_string(sandbox.path(file)).unwrap_or_default()
        ),
    );
}

pub fn write_answer(sandbox: &Sandbox, id: &str, source: &str, entrypoint: &str) {
    let mut row = json!({"type": "user", "message": {"content": [{"type": "tool_result", "tool_use_id": id}]}, "entrypoint": entrypoint});
    match source {
        "escape" => {
            (row["toolDenialKind"], row["toolDenialByPerson"]) =
                ("user-rejected".into(), true.into())
        }
        _ => row["permissionDecision"] = json!({"source": source}),
    }
    append(sandbox, TRANSCRIPT, &row);
}

/// The person answers Claude Code's prompt, which names `rules`. Returns what they are then told.
pub fn answer_claude(
    sandbox: &Sandbox,
    line: &str,
    rules: &[String],
    source: &str,
    entrypoint: &str,
) -> String {
    let id = format!("id{}", fastrand::u64(..));
    let block = json!({"type": "tool_use", "id": id, "name": "Bash", "input": {"command": line}});
    append(
        sandbox,
        TRANSCRIPT,
        &json!({"type": "assistant", "cwd": "{cwd}", "message": {"content": [block]}}),
    );
    told(sandbox, &["claude"], &claude_call(line, &id));
    if !rules.is_empty() {
        let rules: Vec<_> = rules
            .iter()
            .map(|rule| json!({"toolName": "Bash", "ruleContent": rule}))
            .collect();
        let prompt = with(
            shell("claude", line),
            "hook_event_name",
            "PermissionRequest",
        );
        let suggestions = json!([{"type": "addRules", "behavior": "allow", "rules": rules}]);
        told(
            sandbox,
            &["claude"],
            &with(prompt, "permission_suggestions", suggestions),
        );
    }
    write_answer(sandbox, &id, source, entrypoint);
    let next_event = r#"{"hook_event_name": "PostToolBatch", "session_id": "one", "cwd": "{cwd}"}"#;
    sandbox.feed(&["hook", "claude"], next_event).ok()
}

/// A call from a Codex session whose newest turn has this context.
pub fn in_codexs_turn(sandbox: &Sandbox, line: &str, context: &Value) -> Value {
    append(
        sandbox,
        "~/.codex/sessions/one.jsonl",
        &json!({"type": "turn_context", "payload": context}),
    );
    with(
        shell("codex", line),
        "transcript_path",
        "{home}/.codex/sessions/one.jsonl",
    )
}
