//! Release 1, at commit 07565ff.

use serde_json::{Value, json};

use super::folder::Release;
use crate::support::{POLICY, Sandbox, assert_has, json_lines};

const RELEASED: Release = Release("released-v1");

/// The release's home folder, with each time moved on by the age of the release.
fn released_home() -> Sandbox {
    let sandbox = Sandbox::new();
    RELEASED.copy("home", "~/.callgate", &sandbox);
    sandbox.write(".callgate/approvals.yaml", "");
    std::fs::write(
        sandbox.path(".callgate/approvals.yaml"),
        RELEASED.read("project.yaml"),
    )
    .unwrap();
    for file in ["web/a", "~/notes/a", "~/other/a"] {
        sandbox.write(file, "");
    }
    sandbox
}

#[test]
fn the_released_home_gives_the_released_verdicts() {
    let sandbox = released_home();
    let decisions =
        RELEASED.assert_verdicts(&json_lines(&RELEASED.read("expected.jsonl")), &sandbox);
    RELEASED.assert_keys("check --batch", &decisions.into());
    assert_eq!(
        sandbox.run(&["doctor", "--json"]).json()["tests"],
        RELEASED.interface()["tests"]
    );
}

#[test]
fn the_released_flags_are_still_there() {
    RELEASED.assert_flags();
}

#[test]
fn the_released_json_keys_are_still_there() {
    let sandbox = released_home();
    RELEASED.assert_keys(
        "log --json",
        &json_lines(&sandbox.run(&["log", "--json"]).ok()).into(),
    );
    RELEASED.assert_keys(
        "log --stats --json",
        &sandbox.run(&["log", "--stats", "--json"]).json(),
    );
    RELEASED.assert_keys(
        "approvals list --json",
        &sandbox.run(&["approvals", "list", "--json"]).json(),
    );
    RELEASED.assert_keys(
        "check --json",
        &json!([
            sandbox.decide("shipit destroy prod"),
            sandbox.decide("frob new")
        ]),
    );
    sandbox.write("empty.yaml", "");
    RELEASED.assert_keys(
        "diff --json",
        &sandbox
            .run(&[
                "diff",
                "empty.yaml",
                "{home}/.callgate/approvals.yaml",
                "--json",
            ])
            .json(),
    );
    sandbox.write(
        POLICY,
        &crate::support::rules("rules", &["allow frob *", "allow frob it *"]),
    );
    RELEASED.assert_keys("doctor --json", &sandbox.run(&["doctor", "--json"]).json());
}

#[test]
fn the_released_hook_commands_still_block() {
    let sandbox = released_home();
    for name in [
        "claude",
        "claude-ask",
        "claude-unattended",
        "codex",
        "gemini",
        "copilot",
        "cursor",
    ] {
        let settings: Value = RELEASED
            .read(&format!("hooks/{name}.json"))
            .replace("{callgate}", crate::support::BINARY)
            .parse()
            .unwrap();
        let (event, groups) = settings["hooks"]
            .as_object()
            .unwrap()
            .iter()
            .next()
            .unwrap();
        let hook = groups[0].get("hooks").map_or(&groups[0], |hooks| &hooks[0]);
        let command = sandbox.fill(
            hook.get("command")
                .unwrap_or(&hook["bash"])
                .as_str()
                .unwrap(),
        );
        let payload = json!({"hook_event_name": event, "cwd": sandbox.cwd, "tool_name": "Bash", "tool_input": {"command": "sudo id"}});
        let ran = crate::support::finish(
            sandbox.program("/bin/sh").args(["-c", &command]),
            payload.to_string().into(),
        );
        assert_has(&ran.out, "\"deny\"");
        RELEASED.assert_keys(
            &format!("hook {}", name.split('-').next().unwrap()),
            &json!([ran.json()]),
        );
    }
}
