//! The corners of each host's protocol, settings and rules.

use serde_json::{Value, json};

use crate::hooks::{payload, shell, told};
use crate::sandbox::{POLICY, Sandbox, assert_has, rules};

fn with(mut payload: Value, more: Value) -> Value {
    payload
        .as_object_mut()
        .unwrap()
        .extend(more.as_object().unwrap().clone());
    payload
}

fn at_prompt(line: &str) -> Value {
    with(
        shell("codex", line),
        json!({"hook_event_name": "PermissionRequest"}),
    )
}

#[test]
fn codexs_project_is_the_folder_in_which_the_hook_starts() {
    let sandbox = Sandbox::with_policy(&rules("rules", &["allow write({'path': 'src/*'})"]));
    sandbox.write(
        ".callgate/approvals.yaml",
        &rules("rules", &["deny make deploy *"]),
    );
    sandbox.write("~/other/src/b", "");
    let elsewhere = |line| {
        told(
            &sandbox,
            &["codex"],
            &with(at_prompt(line), json!({"cwd": "{home}/other"})),
        )
    };
    assert_eq!(
        [
            elsewhere("make deploy"),
            elsewhere("touch src/a.txt"),
            told(&sandbox, &["codex"], &at_prompt("touch src/a.txt"))
        ],
        ["deny", "-", "allow"]
    );
}

#[test]
fn what_the_host_closed_stays_closed() {
    let mut sandbox = Sandbox::with_policy(&rules(
        "rules",
        &["allow git *", "allow read({'path': '~/open/*'})"],
    ));
    sandbox.write(
        "~/.codex/rules/mine.rules",
        r#"prefix_rule(pattern=["git","log"], decision="prompt")"#,
    );
    let read = |file| payload("claude", "Read", json!({"file_path": file}));
    for (host, left, allowed) in [
        (
            "claude",
            read("{home}/other/a.txt"),
            read("{home}/open/a.txt"),
        ),
        (
            "claude",
            shell("claude", "cat ~/other/a.txt"),
            shell("claude", "cat a.txt"),
        ),
        ("codex", at_prompt("git log"), at_prompt("git push")),
    ] {
        assert_eq!(
            [
                told(&sandbox, &[host], &left),
                told(&sandbox, &[host], &allowed)
            ],
            ["-", "allow"],
            "{left}"
        );
    }
    assert_eq!(
        told(&sandbox, &["copilot"], &shell("copilot", "git push")),
        "-"
    );
    sandbox.env.push(("COPILOT_CLI", "1".to_owned()));
    assert_eq!(
        told(&sandbox, &["claude"], &shell("claude", "git push")),
        "-"
    );
}

#[test]
fn each_hosts_own_tools_meet_the_denies() {
    let sandbox = Sandbox::with_policy(&rules(
        "rules",
        &[
            "deny gate/echo({})",
            "deny read({'path': 'shut/*'})",
            "deny write({'path': 'shut/*'})",
            "deny http({'url': '*://shut.test/*'})",
        ],
    ));
    sandbox.write(
        "~/.copilot/mcp-config.json",
        r#"{"mcpServers": {"gate": {}}}"#,
    );
    sandbox.write("shut/a", "");
    for (hook, payload) in [
        ("copilot", payload("copilot", "gate-echo", json!({}))),
        (
            "copilot",
            payload("copilot", "rg", json!({"pattern": "x", "paths": "shut"})),
        ),
        (
            "copilot",
            json!({"hookName": "permissionRequest", "cwd": "{cwd}", "toolName": "bash", "toolInput": {"command": "cat shut/a"}}),
        ),
        (
            "claude",
            payload(
                "claude",
                "Edit",
                json!("*** Begin Patch\n*** Add File: shut/p.txt\n+x\n*** End Patch\n"),
            ),
        ),
        (
            "claude",
            payload(
                "claude",
                "run_in_terminal",
                json!({"command": "cat shut/a"}),
            ),
        ),
        (
            "claude",
            payload("claude", "create_file", json!({"filePath": "{cwd}/shut/b"})),
        ),
        (
            "claude",
            payload(
                "claude",
                "Monitor",
                json!({"ws": {"url": "wss://shut.test/a"}}),
            ),
        ),
        (
            "claude",
            payload("claude", "Execute", json!({"command": "cat shut/a"})),
        ),
        (
            "claude",
            payload("claude", "FetchUrl", json!({"url": "https://shut.test/a"})),
        ),
        (
            "copilot",
            payload("claude", "read_file", json!({"filePath": "{cwd}/shut/a"})),
        ),
        ("cursor", payload("cursor", "MCP:echo", json!({}))),
        (
            "cursor",
            with(
                payload("cursor", "echo", json!("{}")),
                json!({"hook_event_name": "beforeMCPExecution", "mcp_server_name": "gate"}),
            ),
        ),
        (
            "opencode",
            payload("opencode", "read", json!({"filePath": "shut/a"})),
        ),
    ] {
        let is_denied = |payload: &str| {
            sandbox
                .feed(&["hook", hook], payload)
                .ok()
                .contains("\"deny\"")
        };
        assert!(
            is_denied(&payload.to_string())
                && !is_denied(
                    &payload
                        .to_string()
                        .replace("shut", "open")
                        .replace("echo", "other")
                ),
            "{payload}"
        );
    }
    assert_eq!(
        sandbox
            .feed(
                &["hook", "copilot"],
                &shell("claude", "sudo ls").to_string()
            )
            .json()["hookSpecificOutput"]["permissionDecision"],
        "deny"
    );
}

#[test]
fn a_subagent_has_its_parents_grants_and_bookkeeping_passes_unattended() {
    let sandbox = Sandbox::new();
    let unattended = |payload: Value| told(&sandbox, &["--unattended"], &payload) != "deny";
    sandbox
        .run(&["approvals", "trust-verb", "npm test", "--session", "parent"])
        .ok();
    assert!(
        unattended(with(
            shell("copilot", "npm test"),
            json!({"parentAgentId": "parent"})
        )) && !unattended(shell("copilot", "npm test"))
    );
    assert!(unattended(payload(
        "copilot",
        "rg",
        json!({"pattern": "x", "paths": "."})
    )));
    for tool in "StructuredOutput ListAgents CronList ReportFindings clocksleep collaborationspawn_agent collaborationwait_agent read_background_output list_bash read_bash task_complete".split(' ') {
        assert!(unattended(payload("claude", tool, json!({}))), "{tool}");
    }
    assert!(
        ["CronCreate", "ScheduleWakeup"]
            .iter()
            .all(|tool| !unattended(payload("claude", tool, json!({"prompt": "x"}))))
    );
    assert_eq!(
        told(
            &sandbox,
            &["codex", "--unmatched", "ask"],
            &payload("codex", "request_user_input_async", json!({}))
        ),
        "-"
    );
    sandbox.write(POLICY, "broken");
    assert_eq!(
        sandbox
            .feed(
                &["hook", "claude"],
                r#"{"hook_event_name": "PostToolBatch", "session_id": "one"}"#
            )
            .ok(),
        ""
    );
}

#[test]
fn doctor_finds_what_keeps_a_hook_from_running() {
    let trust = "[hooks.state.\"{home}/.codex/hooks.json:pre_tool_use:0:0\"]\ntrusted_hash = \"x\"";
    for (install, file, bad, good, warning) in [
        (
            "copilot",
            ".github/copilot/settings.json",
            r#"{"disableAllHooks":true}"#,
            "{}",
            "copilot's hooks off",
        ),
        (
            "copilot",
            ".claude/settings.json",
            r#"{"disableAllHooks":true}"#,
            "{}",
            "copilot's hooks off",
        ),
        ("codex", "~/.codex/config.toml", "", trust, "trust the hook"),
        (
            "gemini",
            "~/.gemini/trustedFolders.json",
            r#"{"{cwd}": "DO_NOT_TRUST"}"#,
            r#"{"{cwd}": "TRUST_FOLDER"}"#,
            "does not trust",
        ),
        (
            "copilot --project",
            "~/.copilot/config.json",
            "{}",
            r#"{"trustedFolders": ["{cwd}"]}"#,
            "does not trust",
        ),
    ] {
        let sandbox = Sandbox::new();
        sandbox
            .run(
                &["install"]
                    .into_iter()
                    .chain(install.split(' '))
                    .collect::<Vec<_>>(),
            )
            .ok();
        let warns = [bad, good].map(|text| {
            sandbox.write(file, text);
            sandbox.run(&["doctor"]).out.contains(warning)
        });
        assert_eq!(warns, [true, false], "{install} {file}");
    }
    let sandbox = Sandbox::new();
    sandbox.write("~/real.json", "{}");
    sandbox.link("~/.cursor/hooks.json", "{home}/real.json");
    sandbox.write("~/.config/opencode/opencode.json", "{}");
    ["cursor", "claude"]
        .iter()
        .for_each(|host| drop(sandbox.run(&["install", host]).ok()));
    sandbox.write(
        "~/.claude/settings.json",
        &sandbox
            .read("~/.claude/settings.json")
            .replace(".*", "Bash"),
    );
    let report = sandbox.run(&["doctor"]).out;
    [
        "behind a link",
        "other tools are not gated",
        "opencode is in use",
    ]
    .iter()
    .for_each(|warning| assert_has(&report, warning));
}

#[test]
fn the_hosts_files_are_guarded_wherever_they_were_moved() {
    let mut sandbox = Sandbox::with_policy(&rules("rules", &["allow write({})"]));
    for (variable, host, file) in [
        ("COPILOT_HOME", "copilot", "hooks/callgate.json"),
        ("GEMINI_CLI_HOME", "gemini", ".gemini/settings.json"),
        ("CLAUDE_CONFIG_DIR", "claude", "settings.json"),
        ("CODEX_HOME", "codex", "hooks.json"),
    ] {
        sandbox.env = vec![(variable, sandbox.fill(&format!("{{home}}/moved-{host}")))];
        sandbox.run(&["install", host]).ok();
        assert_has(
            &sandbox.read(&format!("~/moved-{host}/{file}")),
            "callgate hook",
        );
        assert_eq!(
            sandbox.verdict(&format!("touch ~/moved-{host}/{file}")),
            "ask",
            "{host}"
        );
    }
    let files = ".github/copilot/settings.json ~/.copilot/config.json ~/.copilot/permissions-config.json ~/.copilot/mcp-config.json .cursor/cli.json \
        .cursor/mcp.json opencode.json ~/.config/opencode/opencode.json .claude/hooks/a ~/.claude/plugins/a ~/.gemini/extensions/a .opencode/plugins/a \
        ~/.config/opencode/plugins/a ~/.claude/skills/approval/SKILL.md ~/.claude/projects/a/b.jsonl ~/.copilot/session-state/a/events.jsonl";
    files.split(' ').for_each(|file| {
        assert_eq!(
            sandbox.decide(&format!("touch {file}"))["reason"],
            "guard",
            "{file}"
        )
    });
    assert_eq!(
        sandbox
            .run(&[
                "check",
                "--approval",
                "permissive",
                "claude --bare -p hello"
            ])
            .code,
        3
    );
}

fn imported(file: &str, text: &str, table: &[(&str, &str)]) -> String {
    let sandbox = Sandbox::new();
    sandbox.write(file, text);
    let report = sandbox
        .run(&["import", sandbox.path(file).to_str().unwrap()])
        .ok();
    table.iter().for_each(|(verdict, call)| {
        assert_eq!(sandbox.verdict(call), *verdict, "{call}\n{report}")
    });
    report
}

#[test]
fn claudes_path_rules_keep_their_corners() {
    let deny = [
        "Read(x/**)",
        "Read(y.d)",
        "Read(./f.txt)",
        "Read(*.log)",
        "Read(!ok.log)",
        "Bash(run_in_background:true)",
    ];
    let settings =
        json!({"permissions": {"deny": deny, "allow": ["Edit(v)", "Edit(w/*)", "Write(z/**)"]}})
            .to_string();
    let table = [
        ("deny", "cat sub/x/a"),
        ("deny", "cat y.d/a"),
        ("deny", "touch f.txt"),
        ("allow", "touch v/a"),
        ("allow", "touch w/a/b"),
        ("ask", "touch z/a"),
        ("deny", "Bash({'command': 'ls', 'run_in_background': true})"),
    ];
    let report = imported(".claude/settings.json", &settings, &table);
    ["left out: Read(!ok.log)", "left out: Write(z/**)"]
        .iter()
        .for_each(|line| assert_has(&report, line));
}

#[test]
fn the_other_hosts_rules_are_read_as_their_own() {
    let elsewhere = r#"{"tool": "write", "input": {"path": "src/a"}, "cwd": "{home}/other"}"#;
    imported(
        ".cursor/cli.json",
        r#"{"permissions": {"deny": ["Shell(rm)"], "allow": ["Write(src/**)"]}}"#,
        &[
            ("deny", "rm a"),
            ("allow", "touch src/a"),
            ("ask", elsewhere),
        ],
    );
    let table = [
        ("allow", "git fetch"),
        ("deny", "git push x"),
        ("ask", "git pull"),
    ];
    imported(
        "~/.codex/rules/a.rules",
        "prefix_rule(pattern=['git', 'fetch'])\nprefix_rule(pattern=[\"git\", [\"push\"]], decision=\"forbidden\")",
        &table,
    );
    let gemini = |prefix, decision| {
        format!(
            "[[rule]]\ntoolName = 'run_shell_command'\ncommandPrefix = '{prefix}'\ndecision = '{decision}'\npriority = 1\n"
        )
    };
    imported(
        "~/.gemini/policies/a.toml",
        &(gemini("git fetch", "allow") + &gemini("git push", "deny")),
        &table,
    );
    for pattern in [r#""\.env""#, "'x'"] {
        let text = format!(
            "{}{}argsPattern = {pattern}",
            gemini("git fetch", "allow") + &gemini("git push", "deny"),
            gemini("git", "deny")
        );
        assert_has(
            &imported(
                "~/.gemini/policies/a.toml",
                &text,
                &[("ask", "git fetch"), ("deny", "git push")],
            ),
            "may narrow it",
        );
    }
    imported(
        "~/.config/opencode/opencode.json",
        r#"{"permission": {"bash": {"git fetch*": "allow", "git push *": "deny"}}}"#,
        &table,
    );
}
