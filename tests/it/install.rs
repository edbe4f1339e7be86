//! `callgate install` and `uninstall`.

use std::path::Path;

use serde_json::Value;

use crate::support::hooks::shell;
use crate::support::{BINARY, Sandbox, assert_has, finish, rules};

const SETTINGS: &str = "~/.claude/settings.json";
const THEIRS: &str = r#"{
    "zebra": 1.5,
    "hooks": {
        "PreToolUse": [
            {
                "hooks": [
                    {
                        "command": "other"
                    }
                ]
            }
        ]
    },
    "permissions": {
        "allow": [
            "Bash(make:*)"
        ]
    }
}
"#;

#[test]
fn installing_is_idempotent_backed_up_and_reversible() {
    let sandbox = Sandbox::new();
    sandbox.write(SETTINGS, THEIRS);
    assert_has(
        &sandbox.run(&["install", "claude", "--dry-run"]).ok(),
        "hook claude",
    );
    assert_eq!(sandbox.read(SETTINGS), THEIRS);

    assert_has(&sandbox.run(&["install", "claude"]).ok(), "callgate import");
    let installed = sandbox.read(SETTINGS);
    assert_has(
        &sandbox.run(&["install", "claude"]).ok(),
        "already installed",
    );
    assert_eq!(
        (
            sandbox.read(SETTINGS),
            sandbox.read("~/.claude/settings.json.bak")
        ),
        (installed, THEIRS.to_owned())
    );

    sandbox.run(&["install", "claude", "--observe"]).ok();
    assert_eq!(
        sandbox.read(SETTINGS).matches("hook claude").count(),
        sandbox.read(SETTINGS).matches("--observe").count()
    );
    sandbox.run(&["uninstall", "claude"]).ok();
    assert_eq!(sandbox.read(SETTINGS), THEIRS);
}

#[test]
fn the_installed_command_gates_and_a_missing_binary_blocks() {
    for (host, file, place) in [
        (
            "claude",
            ".claude/settings.json",
            "/hooks/PreToolUse/0/hooks/0/command",
        ),
        (
            "codex",
            ".codex/hooks.json",
            "/hooks/PermissionRequest/0/hooks/0/command",
        ),
        (
            "gemini",
            ".gemini/settings.json",
            "/hooks/BeforeTool/0/hooks/0/command",
        ),
        (
            "copilot",
            ".github/hooks/callgate.json",
            "/hooks/preToolUse/0/bash",
        ),
        (
            "cursor",
            ".cursor/hooks.json",
            "/hooks/preToolUse/0/command",
        ),
    ] {
        let sandbox = Sandbox::new();
        sandbox.write("it's $mine.yaml", "");
        sandbox
            .run(&["install", host, "--project", "--rules", "it's $mine.yaml"])
            .ok();
        let settings: Value = sandbox.read(file).parse().unwrap();
        let command = settings.pointer(place).unwrap().as_str().unwrap();
        let run = |folder: &Path| {
            finish(
                sandbox
                    .program("/bin/sh")
                    .env("PATH", folder)
                    .args(["-c", command]),
                sandbox.fill(&shell(host, "sudo ls").to_string()).into(),
            )
        };
        assert_has(
            &run(Path::new(BINARY).parent().unwrap()).ok(),
            "defaults:privilege",
        );
        assert_eq!(run(Path::new("/gone")).code, 2);
    }
}

#[test]
fn settings_that_do_not_parse_are_left_alone() {
    for text in ["{\"a\": 1,}", "[]", "{\"hooks\": 3}"] {
        let sandbox = Sandbox::new();
        sandbox.write(SETTINGS, text);
        assert_has(
            &sandbox.run(&["install", "claude"]).failure(),
            "left as it is",
        );
        assert_eq!(sandbox.read(SETTINGS), text);
    }
}

#[test]
fn the_user_is_told_what_is_left_to_do() {
    assert_has(
        &Sandbox::new().run(&["install", "codex"]).ok(),
        "trust the new hook",
    );
    assert_has(
        &Sandbox::new().run(&["install", "cursor"]).ok(),
        "not been tried",
    );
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

#[test]
fn a_guard_follows_a_moved_folder_and_takes_no_more_of_it() {
    for (variable, line, verdict) in [
        ("CLAUDE_CONFIG_DIR", "cat ~/moved/.credentials.json", "deny"),
        ("CLAUDE_CONFIG_DIR", "touch ~/moved/plans/a.md", "allow"),
        ("CODEX_HOME", "cat ~/moved/auth.json", "deny"),
        ("CODEX_HOME", "touch ~/moved/other.toml", "ask"),
        (
            "CODEX_HOME",
            "touch ~/moved/worktrees/a/Cargo.toml",
            "allow",
        ),
        (
            "GEMINI_CLI_HOME",
            "cat ~/moved/.gemini/oauth_creds.json",
            "deny",
        ),
        ("XDG_CONFIG_HOME", "cat ~/moved/gh/hosts.yml", "deny"),
        ("XDG_CONFIG_HOME", "touch ~/moved/git/config", "ask"),
        ("XDG_DATA_HOME", "cat ~/moved/opencode/auth.json", "deny"),
        ("ZDOTDIR", "touch ~/moved/.zshrc", "ask"),
    ] {
        let mut sandbox = Sandbox::with_policy(&rules("rules", &["allow write({})"]));
        sandbox.set_variable(variable, "{home}/moved");
        assert_eq!(sandbox.verdict(line), verdict, "{variable}: {line}");
    }
}
