//! `setup --sandbox`, and when a hook counts a call as confined.

use serde_json::{Value, json};

use crate::support::hooks::{in_codexs_turn, shell, told, with};
use crate::support::{POLICY, Sandbox, assert_has};

const CLAUDE: &str = "~/.claude/settings.json";
const CODEX: &str = "~/.codex/config.toml";
const INLINE: &str = "python3 -c 'print(1)'";

fn machine(rules: &str, codex: &str) -> Sandbox {
    let mut sandbox = Sandbox::with_policy(&format!("use: [coding]\nrules:\n{rules}"));
    // No package manager is asked for its registry.
    sandbox.env.push(("PATH", "/nowhere".to_owned()));
    sandbox.write(CLAUDE, "{}\n");
    sandbox.write(CODEX, codex);
    sandbox
}

fn set_up(sandbox: &Sandbox) -> String {
    sandbox.run(&["setup", "--yes", "--sandbox"]).ok()
}

fn claude(sandbox: &Sandbox) -> Value {
    sandbox.read(CLAUDE).parse().unwrap()
}

#[test]
fn it_says_what_it_closes_leaves_out_and_widens() {
    let rules = "  - deny: write(~/work/prod/)\n  - allow: write(~/work/)\n  - deny: write(~/keys/*.pem)\n  - allow: http(https://github.com/rust-lang/*)\n  - allow: \"http({'url': '*://docs.rs:*/*'})\"\n";
    let sandbox = machine(rules, "");
    let said = sandbox.run(&["setup", "--dry-run", "--sandbox"]).ok();
    for wanted in [
        "~/work/prod",
        "open hosts: docs.rs\n",
        "left out: ",
        "all of ~/keys",
        "`.env` is now closed",
    ] {
        assert_has(&said, wanted);
    }
    assert_eq!(sandbox.read(CODEX), "");
}

#[test]
fn a_second_run_takes_back_only_its_own_entries() {
    let sandbox = machine(
        "  - allow: write(~/old/)\n  - allow: \"http({'url': '*://docs.rs:*/*'})\"\n",
        "",
    );
    sandbox.write(
        CLAUDE,
        r#"{"sandbox": {"filesystem": {"denyRead": ["~/mine"]}}}"#,
    );
    set_up(&sandbox);
    for file in [CLAUDE, CODEX] {
        assert_has(&sandbox.read(file), "~/old");
        assert_has(&sandbox.read(file), "~/.cargo/registry");
    }
    sandbox.write(POLICY, "use: [coding]\n");
    assert_has(&sandbox.run(&["status"]).out, "out of date");
    set_up(&sandbox);
    for text in [CLAUDE, CODEX].map(|file| sandbox.read(file)) {
        assert!(
            !text.contains("~/old") && !text.contains("docs.rs"),
            "{text}"
        );
    }
    assert_eq!(
        claude(&sandbox)["sandbox"]["filesystem"]["denyRead"][0],
        "~/mine"
    );
    assert_eq!(sandbox.read(POLICY), "use: [coding]\n");
}

#[test]
fn a_read_only_codex_stays_so_and_comes_back_with_later_edits() {
    let own = "# mine\nsandbox_mode = \"read-only\"\n";
    let sandbox = machine("  - allow: write(~/work/)\n", own);
    set_up(&sandbox);
    let written = sandbox.read(CODEX);
    assert!(
        written.contains("[permissions.callgate.filesystem]") && !written.contains("\"write\""),
        "{written}"
    );
    sandbox.write(CODEX, &format!("{written}\n[tui]\ntheme = \"dark\"\n"));
    sandbox.run(&["uninstall", "--all"]).ok();
    let restored = sandbox.read(CODEX);
    assert_eq!(
        Vec::from_iter(restored.lines().filter(|line| !line.is_empty())),
        [
            "# mine",
            "sandbox_mode = \"read-only\"",
            "[tui]",
            "theme = \"dark\""
        ]
    );
    assert_eq!(sandbox.read(CLAUDE), "{}\n");
}

#[test]
fn codex_gets_no_two_entries_in_one_folder_that_may_be_missing() {
    let sandbox = machine(
        "  - deny: write(./src/gen/)\n  - deny: write(./src/old/)\n",
        "",
    );
    sandbox.write("src/gen/a", "");
    set_up(&sandbox);
    let written = sandbox.read(CODEX);
    for wanted in [
        "\".claude\" = \"read\"",
        "\"~/app/src/gen\" = \"read\"",
        "\"~/app/src/old\" = \"read\"",
    ] {
        assert_has(&written, wanted);
    }
    assert!(
        !written.contains("\".claude/") && !written.contains("\"src"),
        "{written}"
    );
}

#[test]
fn claude_code_is_left_inline_code_only_while_the_sandbox_surely_holds() {
    let mut sandbox = machine("  - deny: shred\n", "");
    sandbox.env.push(("SOME_AUTO_PIN", "0".to_owned()));
    set_up(&sandbox);
    let call = shell("claude", INLINE);
    let reply = |sandbox: &Sandbox, call: &Value| told(sandbox, &["claude"], call);
    assert_eq!(reply(&sandbox, &call), "-");
    assert_eq!(reply(&sandbox, &shell("claude", "git push")), "ask");
    assert_eq!(
        reply(
            &sandbox,
            &with(call.clone(), "permission_mode", "bypassPermissions")
        ),
        "ask"
    );
    let leaving = json!({"command": INLINE, "dangerouslyDisableSandbox": true});
    assert_eq!(
        reply(&sandbox, &with(call.clone(), "tool_input", leaving)),
        "ask"
    );
    for widening in [
        json!({"filesystem": {"allowWrite": ["~/"]}}),
        json!({"excludedCommands": ["python3 *"]}),
    ] {
        sandbox.write(
            ".claude/settings.json",
            &json!({"sandbox": widening}).to_string(),
        );
        assert_eq!(reply(&sandbox, &call), "ask", "{widening}");
    }
    sandbox.write(".claude/settings.json", "{}");
    sandbox.env.push(("NEW_TOKEN", "made-up".to_owned()));
    assert_eq!(reply(&sandbox, &call), "ask");
    sandbox.env.pop();
    sandbox.write("new.pem", "made-up");
    assert_eq!(reply(&sandbox, &call), "ask");
    assert_has(&sandbox.run(&["doctor"]).out, "new.pem");
}

#[test]
fn a_call_is_confined_in_codex_only_under_callgates_profile() {
    let sandbox = machine("  - deny: shred\n", "");
    set_up(&sandbox);
    let verdict = |profile: &str| {
        let context = json!({
            "sandbox_policy": {"type": "workspace-write"}, "active_permission_profile": {"id": profile},
            "permission_profile": {"file_system": {"entries": []}},
        });
        told(
            &sandbox,
            &["codex"],
            &in_codexs_turn(&sandbox, INLINE, &context),
        );
        sandbox.last_record()["verdict"].clone()
    };
    assert_eq!(["callgate", ":workspace"].map(verdict), ["allow", "ask"]);
    sandbox.write(".codex/config.toml", "sandbox_mode = \"workspace-write\"\n");
    assert_eq!(verdict("callgate"), "ask");
    assert_has(&sandbox.run(&["status"]).out, "`sandbox_mode` in");
}
