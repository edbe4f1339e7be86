//! `callgate doctor`

use crate::support::{POLICY, Sandbox, assert_has, rules};

fn codes(sandbox: &Sandbox) -> String {
    let report = sandbox.run(&["doctor", "--json"]).json();
    let code = |finding: &serde_json::Value| {
        format!("{}:{}", finding["line"], finding["code"].as_str().unwrap())
    };
    report["findings"]
        .as_array()
        .unwrap()
        .iter()
        .map(code)
        .collect::<Vec<_>>()
        .join(" ")
}

#[test]
fn each_kind_of_mistake_is_found_at_its_line() {
    for (lines, wanted) in [
        (&["deny git *", "allow git push *"][..], "3:dead-rule"),
        (
            &["allow git *", "allow re:^git (add|commit)$"],
            "3:dead-rule",
        ),
        (&["allow git *", "deny git push *"], "3:shadowed-rule"),
        (
            &["allow git push origin *", "deny git push * --force"],
            "3:defeated-rule",
        ),
        (&["deny git push *", "allow git *"], ""),
        (&["allow re:^git (?!push)", "allow git add *"], ""),
        (&["allow read({})"], "2:copied-default"),
        (
            &[
                "allow bash *",
                "allow python *",
                "allow re:make",
                "allow * --version",
            ],
            "2:no-gate 3:no-gate 4:no-gate 5:no-gate",
        ),
        (&["allow exec({})"], "2:no-gate"),
        (
            &["allow http({'url': 'https://example.com*'})"],
            "2:no-gate",
        ),
        (&["deny re:.*rm.*-[rRf].*"], "2:text-regex"),
        (
            &["deny exec({'comand': 'ls'})", "deny wirte({})"],
            "2:misspelt 3:misspelt",
        ),
        (&["allow cd * && make *"], "2:compound-allow"),
    ] {
        assert_eq!(
            codes(&Sandbox::with_policy(&rules("rules", lines))),
            wanted,
            "{lines:?}"
        );
    }
}

#[test]
fn a_text_regex_gets_an_example_and_the_precise_rule() {
    let report = Sandbox::with_policy(&rules("rules", &["deny re:.*rm.*-[rRf].*"]))
        .run(&["doctor"])
        .ok();
    assert_has(&report, "example: git log --format=%h --reverse  gets deny");
    assert_has(&report, "use exec({'command': 'rm -rf *'})");
}

#[test]
fn fix_removes_only_what_changes_no_verdict() {
    let kept = format!(
        "# mine\n{}",
        rules("rules", &["allow git *", "deny git push *"])
    );
    let grants = "grants:\n  # one\n  - allow: a()\n";
    let stale = "  - allow: \"a({'b': 'c'})\"\n  - {allow: d(), expires: 2020-01-01}\n";
    let gone = "  - {allow: e(), in: /no/such/folder}\n";
    let sandbox = Sandbox::with_policy(&format!("{kept}{grants}{stale}{gone}"));
    assert_eq!(
        codes(&sandbox),
        "4:shadowed-rule 8:covered-grant 9:expired 10:folder-gone"
    );
    sandbox.run(&["doctor", "--fix"]).ok();
    assert_eq!(sandbox.read(POLICY), format!("{kept}{grants}{gone}"));
}

#[test]
fn a_failed_test_in_either_file_is_an_error() {
    for file in [POLICY, ".callgate/approvals.yaml"] {
        let sandbox = Sandbox::new();
        sandbox.write(file, "tests:\n  - allow: ls\n  - deny: make\n");
        let ran = sandbox.run(&["doctor"]);
        assert_has(
            &ran.out,
            "approvals.yaml:3: error: test failed: wanted deny, got ask",
        );
        assert_eq!(ran.code, 1);
    }
}

#[test]
fn hooks_that_do_not_run_are_found() {
    let (sandbox, settings) = (Sandbox::new(), "~/.claude/settings.json");
    sandbox.write(settings, "{}");
    assert_eq!(codes(&sandbox), "null:hook-missing");
    sandbox.run(&["install", "claude"]).ok();
    assert_eq!(codes(&sandbox), "");
    sandbox.write(
        ".claude/settings.local.json",
        r#"{"disableAllHooks": true}"#,
    );
    sandbox.write(
        settings,
        &sandbox
            .read(settings)
            .replace(crate::support::BINARY, "/gone/callgate"),
    );
    assert_eq!(codes(&sandbox), "9:hook-binary-gone 1:hook-off");
}

#[test]
fn the_example_policies_pass_their_tests_in_silence() {
    let examples: Vec<_> =
        std::fs::read_dir(concat!(env!("CARGO_MANIFEST_DIR"), "/rules/examples"))
            .unwrap()
            .collect();
    assert!(examples.len() >= 3);
    for example in examples {
        let report =
            Sandbox::with_policy(&std::fs::read_to_string(example.unwrap().path()).unwrap())
                .run(&["doctor"])
                .ok();
        assert!(
            report.starts_with("no problems found; ") && report.ends_with("tests passed\n"),
            "{report}"
        );
    }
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
fn a_hook_that_its_host_skips_is_a_problem() {
    let sandbox = Sandbox::new();
    let config = "~/.codex/config.toml";
    let trust = |hash: &str| {
        format!(
            "[hooks.state.\"{{home}}/.codex/hooks.json:pre_tool_use:0:0\"]\ntrusted_hash = \"{hash}\"\n"
        )
    };
    sandbox.run(&["install", "codex"]).ok();
    sandbox.write(config, &trust("first"));
    assert_eq!(codes(&sandbox), "");
    let again = sandbox.run(&["install", "codex", "--wait", "10m"]);
    assert_has(&(again.out + &again.err), "trust the hook again");
    assert_has(&codes(&sandbox), "hook-off");
    sandbox.write(config, &trust("second"));
    assert_eq!(codes(&sandbox), "");
    for switch in ["enabled = false", "[features]\nhooks = false"] {
        sandbox.write(config, &(trust("second") + switch));
        assert_has(&codes(&sandbox), "hook-off");
    }
}

#[test]
fn geminis_list_of_disabled_hooks_counts() {
    let sandbox = Sandbox::new();
    let file = "~/.gemini/settings.json";
    sandbox.write(
        "~/.gemini/trustedFolders.json",
        r#"{"{cwd}": "TRUST_FOLDER"}"#,
    );
    sandbox.run(&["install", "gemini"]).ok();
    assert_eq!(codes(&sandbox), "");
    let settings: serde_json::Value = sandbox.read(file).parse().unwrap();
    let command = &settings["hooks"]["BeforeTool"][0]["hooks"][0]["command"];
    sandbox.write(
        ".gemini/settings.json",
        &serde_json::json!({"hooksConfig": {"disabled": [command]}}).to_string(),
    );
    assert_has(&codes(&sandbox), "hook-off");
}
