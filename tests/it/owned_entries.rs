//! Runs of `setup`, `install` and `uninstall` add up, whatever a person does between them.

use std::os::unix::fs::PermissionsExt;

use fastrand::Rng;
use serde_json::{Value, json};

use crate::support::{POLICY, Sandbox, assert_has};

const CLAUDE: &str = "~/.claude/settings.json";
const GEMINI: &str = "~/.gemini/settings.json";
const CODEX: &str = "~/.codex/config.toml";

fn settings(sandbox: &Sandbox, file: &str) -> Value {
    sandbox.read(file).parse().unwrap()
}

fn add_to_list(settings: &mut Value, [outer, inner]: [&str; 2], item: Value) {
    let list = &mut settings[outer][inner];
    if list.is_null() {
        *list = json!([]);
    }
    list.as_array_mut().unwrap().push(item);
}

/// What a person might change in a file, by its number.
fn edit(settings: &mut Value, kind: u8, step: usize) {
    match kind {
        0 => settings[format!("key{step}")] = step.into(),
        1 => add_to_list(
            settings,
            ["hooks", "PreToolUse"],
            json!({"hooks": [{"command": format!("mine{step}")}]}),
        ),
        _ => add_to_list(
            settings,
            ["sandbox", "excludedCommands"],
            format!("tool{step}").into(),
        ),
    }
}

#[test]
fn after_any_sequence_only_the_persons_entries_are_left() {
    let runs: [&[&str]; 7] = [
        &["setup", "--yes"],
        &["setup", "--yes", "--sandbox", "--preset", "coding"],
        &["install", "claude", "--wait", "10m"],
        &["install", "gemini", "--observe"],
        &["install", "codex"],
        &["uninstall", "claude"],
        &["uninstall", "--all"],
    ];
    for seed in 0..12 {
        let mut random = Rng::with_seed(seed);
        let sandbox = Sandbox::new();
        let mut theirs = [(CLAUDE, json!({"model": "m"})), (GEMINI, json!({}))];
        let mut their_toml = "model = \"m\" # mine\n".to_owned();
        for (file, value) in &theirs {
            sandbox.write(file, &value.to_string());
        }
        sandbox.write(CODEX, &their_toml);
        for step in 0..10 {
            match random.u8(..5) {
                0 | 1 => {
                    let (file, expected) = &mut theirs[random.usize(..2)];
                    let kind = random.u8(..3);
                    let mut current = settings(&sandbox, file);
                    edit(&mut current, kind, step);
                    edit(expected, kind, step);
                    sandbox.write(file, &format!("{current:#}"));
                }
                2 => {
                    let line = format!("key{step} = {step}\n");
                    sandbox.write(CODEX, &(line.clone() + &sandbox.read(CODEX)));
                    their_toml.insert_str(0, &line);
                }
                _ => drop(sandbox.run(random.choice(runs).unwrap()).ok()),
            }
        }
        sandbox.run(&["uninstall", "--all"]).ok();
        for (file, expected) in &theirs {
            assert_eq!(&settings(&sandbox, file), expected, "seed {seed}");
        }
        assert_eq!(
            sandbox.read(CODEX).trim_end(),
            their_toml.trim_end(),
            "seed {seed}"
        );
        assert!(!sandbox.path("~/.codex/hooks.json").exists(), "seed {seed}");
    }
}

#[test]
fn a_named_preset_replaces_the_earlier_one_and_used_files_stay() {
    let sandbox = Sandbox::with_policy("use: [team.yaml]\n");
    sandbox.write(
        "~/.callgate/team.yaml",
        "rules:\n  - allow: \"exec({'command': 'frob'})\"\n",
    );
    sandbox.write(CLAUDE, "{}");
    for (preset, verdict) in [
        ("coding", "allow"),
        ("read-only", "deny"),
        ("none", "ask"),
        ("coding", "allow"),
    ] {
        sandbox.run(&["setup", "--yes", "--preset", preset]).ok();
        assert_eq!(sandbox.verdict("rm a.txt"), verdict, "{preset}");
        assert_has(&sandbox.read(POLICY), "team.yaml");
    }
}

#[test]
fn setup_brings_back_no_revoked_grant_and_holds_back_broad_ones() {
    let sandbox = Sandbox::new();
    let allow = |rules: &[&str]| {
        sandbox.write(
            CLAUDE,
            &json!({"permissions": {"allow": rules}}).to_string(),
        )
    };
    allow(&["Bash(frob:*)", "Bash(python:*)", "Bash"]);
    assert_has(
        &sandbox.run(&["setup", "--yes"]).ok(),
        "left out: exec({'command': 'python *'})",
    );
    assert_eq!(
        sandbox.verdicts(&["frob", "python -c 1", "zork"]),
        ["allow", "ask", "ask"]
    );
    sandbox.run(&["approvals", "revoke", "frob"]).ok();
    allow(&["Bash(frob:*)", "Bash(zork:*)"]);
    sandbox.run(&["setup", "--yes"]).ok();
    assert_eq!(sandbox.verdicts(&["frob", "zork"]), ["ask", "allow"]);
}

#[test]
fn uninstall_finds_a_moved_folder_and_follows_a_new_link() {
    let mut sandbox = Sandbox::new();
    sandbox.write("~/work/settings.json", "{}");
    sandbox.set_variable("CLAUDE_CONFIG_DIR", "{home}/work");
    sandbox.run(&["install", "claude"]).ok();
    sandbox.run(&["install", "gemini"]).ok();
    sandbox.env.clear();
    std::fs::rename(sandbox.path(GEMINI), sandbox.path("~/dotfile.json")).unwrap();
    sandbox.link(GEMINI, "{home}/dotfile.json");
    sandbox.run(&["uninstall", "--all"]).ok();
    assert_eq!(sandbox.read("~/work/settings.json"), "{}");
    assert!(sandbox.path(GEMINI).is_symlink());
    assert_eq!(settings(&sandbox, "~/dotfile.json"), json!({}));
}

#[test]
fn large_settings_and_their_layout_come_back() {
    let sandbox = Sandbox::new();
    let large = json!({"note": "x".repeat(4_300_000)}).to_string();
    let toml = "\u{feff}# mine\r\nmodel = \"m\"\r\n";
    for (file, text) in [(CLAUDE, large.as_str()), (GEMINI, &large), (CODEX, toml)] {
        sandbox.write(file, text);
    }
    sandbox.run(&["setup", "--yes", "--sandbox"]).ok();
    let changed = sandbox.read(CODEX);
    assert!(
        changed != toml
            && changed.starts_with('\u{feff}')
            && !changed.replace("\r\n", "").contains('\n')
    );
    sandbox.run(&["uninstall", "--all"]).ok();
    assert!(sandbox.read(CLAUDE) == large && sandbox.read(CODEX) == toml);
}

#[test]
fn a_read_only_file_does_not_keep_the_other_agents_ungated() {
    let sandbox = Sandbox::new();
    sandbox.write(CLAUDE, "{}");
    sandbox.write(GEMINI, "{}");
    std::fs::set_permissions(sandbox.path(CLAUDE), PermissionsExt::from_mode(0o444)).unwrap();
    assert_has(
        &sandbox.run(&["setup", "--yes"]).failure(),
        ".claude/settings.json",
    );
    assert_has(&sandbox.read(GEMINI), "hook gemini");
}

#[test]
fn receipts_of_the_first_format_are_migrated() {
    let sandbox = Sandbox::new();
    let before = json!({"model": "m"});
    let mut after = json!({"model": "m", "sandbox": {"enabled": true}});
    let change = json!({"path": "{home}/.claude/settings.json", "before": before.to_string(), "after": after.to_string()});
    let receipts =
        json!({"version": 1, "files": {"{home}/.claude/settings.json": change}, "folders": []});
    sandbox.write("~/.callgate/installed.json", &receipts.to_string());
    after["theme"] = "dark".into();
    sandbox.write(CLAUDE, &after.to_string());
    sandbox.run(&["install", "gemini"]).ok();
    assert_eq!(
        settings(&sandbox, "~/.callgate/installed.json")["version"],
        2
    );
    sandbox.run(&["uninstall", "--all"]).ok();
    assert_eq!(
        settings(&sandbox, CLAUDE),
        json!({"model": "m", "theme": "dark"})
    );
}
