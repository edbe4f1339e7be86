//! `callgate import`

use serde_json::{Value, json};

use crate::support::{POLICY, Sandbox, assert_has};

/// Imports twice, which must be the same as once, and returns the first report.
fn import(sandbox: &Sandbox, file: &str, content: &Value) -> String {
    sandbox.write(file, &content.to_string());
    let path = sandbox.path(file).display().to_string();
    assert_has(
        &sandbox.run(&["import", &path, "--dry-run"]).ok(),
        "would add",
    );
    assert!(!sandbox.path(POLICY).exists());
    let report = sandbox.run(&["import", &path]).ok();
    let saved = sandbox.read(POLICY);
    assert_has(&sandbox.run(&["import", &path]).ok(), "added 0 new rules");
    assert_eq!(sandbox.read(POLICY), saved);
    report
}

#[track_caller]
fn assert_verdicts(sandbox: &Sandbox, table: &str) {
    for (verdict, call) in table.lines().filter_map(|line| line.trim().split_once(' ')) {
        assert_eq!(sandbox.verdict(call), verdict, "{call}");
    }
}

#[test]
fn claude_rules_keep_their_meaning_and_precedence() {
    let sandbox = Sandbox::new();
    let permissions = json!({
        "allow": ["Bash(git:*)", "Bash(make a)", "Bash(npm run test*)", "Edit(./src/**)", "Edit(docs/*.md)", "WebFetch(domain:example.com)", "mcp__notion", "Bash(done)", "Bash(deploy --token=hunter2)"],
        "ask": ["Bash(git push:*)"],
        "deny": ["Bash(git push --force:*)", "Read(.env)", "mcp__notion__delete"],
    });
    let report = import(
        &sandbox,
        "~/.claude/settings.json",
        &json!({"permissions": permissions}),
    );
    assert_has(
        &report,
        "left out: Bash(done): it is a piece of a longer script",
    );
    assert_has(&report, "carried over 11 of 13");
    assert!(!(report + &sandbox.read(POLICY)).contains("hunter2"));
    assert_verdicts(
        &sandbox,
        "allow git commit -m x
         ask git push
         deny git push --force
         allow make a
         ask make ab
         allow npm run test:unit
         allow write({'path': 'src/a/b'})
         allow write({'path': 'docs/a.md'})
         ask write({'path': 'docs/deep/a.md'})
         deny cat web/.env
         allow WebFetch({'url': 'https://example.com/a'})
         ask WebFetch({'url': 'https://example.com.evil.test/'})
         ask curl -X POST https://example.com/a
         allow notion/search({})
         deny notion/delete({})",
    );
}

#[test]
fn a_projects_allows_stay_in_its_repository() {
    let sandbox = Sandbox::new();
    let report = import(
        &sandbox,
        ".claude/settings.local.json",
        &json!({"permissions": {"allow": ["Bash(make:*)"]}}),
    );
    assert_has(
        &report,
        "apply only to commands and files inside that project",
    );
    assert_verdicts(&sandbox, "allow make\nask cd ~ && make");
}

#[test]
fn an_allow_for_a_runner_is_reported_as_narrower() {
    let sandbox = Sandbox::new();
    let permissions = json!({"allow": ["Bash(uv run:*)", "Bash(npx tsc:*)", "Bash(make:*)"]});
    let report = import(
        &sandbox,
        "~/.claude/settings.json",
        &json!({"permissions": permissions}),
    );
    let notes: Vec<_> = report
        .lines()
        .filter(|line| line.starts_with("note:"))
        .collect();
    assert_eq!(
        notes,
        ["note: `uv run *` does not allow the command that it starts, which needs a rule too"]
    );
    assert_verdicts(&sandbox, "ask uv run pytest\nallow npx tsc --noEmit");
}

#[test]
fn netclaw_grants_keep_their_scope() {
    let sandbox = Sandbox::new();
    let prefix = |words: &[&str]| json!({"shell": "Bash", "match": "TokenPrefix", "verbTokens": words, "directory": null, "createdAt": null});
    let (mut in_repo, mut with_digest) = (prefix(&["npm", "test"]), prefix(&["make", "all"]));
    (in_repo["repository"], with_digest["assignmentDigest"]) = ("{cwd}/.git".into(), "abc".into());
    let tools = json!({"shell_execute": [prefix(&["git", "push"]), prefix(&["gh"]), in_repo, with_digest], "notion/search": [{"verb": "notion/search"}]});
    assert_has(
        &import(
            &sandbox,
            "grants.json",
            &json!({"version": 3, "audiences": {"personal": tools}}),
        ),
        "variable assignments",
    );
    assert_verdicts(
        &sandbox,
        "allow git push a\nask gh pr create\nallow npm test\nask cd ~ && npm test\nask make all\nallow notion/search({})",
    );

    let sandbox = Sandbox::new();
    let old = json!([{"verb": "npm test", "directory": "{cwd}/web"}, {"verb": "npm ci", "directory": "web"}]);
    assert_has(
        &import(
            &sandbox,
            "grants.json",
            &json!({"version": 2, "audiences": {"personal": {"shell_execute": old}}}),
        ),
        "not an absolute path",
    );
    assert_verdicts(
        &sandbox,
        "allow cd web && npm test\nask npm test\nask cd web && npm ci",
    );
}

#[test]
fn a_netclaw_override_beats_its_server_and_the_stricter_spelling_wins() {
    let sandbox = Sandbox::new();
    let policy = json!({
        "ToolOverrides": {"notion/search": "Auto", "github/merge": "Approval", "GitHub/Delete": "Auto", "github/delete": "Deny", "a:b": "Auto", "c": null},
        "McpServerDefaults": {"notion": "Deny", "github": "Auto"},
    });
    let report = import(
        &sandbox,
        "netclaw.json",
        &json!({"Tools": {"HardDenyPatterns": ["docker rm"], "AudienceProfiles": {"Personal": {"ApprovalPolicy": policy}}}}),
    );
    for wanted in ["a:b: a colon", "c: it has no value", "the stricter wins"] {
        assert_has(&report, wanted);
    }
    assert_verdicts(
        &sandbox,
        "allow notion/search({})\ndeny notion/create({})\nallow github/get({})\nask github/merge({})\ndeny github/delete({})\ndeny docker rm a",
    );
}

#[test]
fn another_format_is_an_error() {
    let sandbox = Sandbox::new();
    for (text, cause) in [
        ("{}", "not a format"),
        ("{", "bad JSON"),
        (r#"{"version": 4, "audiences": {}}"#, "versions 2 and 3"),
    ] {
        sandbox.write("a.json", text);
        assert_has(&sandbox.run(&["import", "a.json"]).failure(), cause);
    }
}

#[test]
fn a_deny_with_a_look_alike_space_is_left_out_with_a_word() {
    let sandbox = Sandbox::new();
    let permissions = json!({"deny": ["Bash(frob\u{a0}it:*)", "Bash(zork:*)"]});
    let report = import(
        &sandbox,
        "~/.claude/settings.json",
        &json!({"permissions": permissions}),
    );
    assert_has(&report, "special space");
    assert_eq!(sandbox.verdict("zork"), "deny");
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

#[test]
fn a_deny_that_cannot_be_carried_as_it_is_still_narrows_its_allow() {
    let opencode = r#"{"permission": {"bash": "allow", "external_directory": "deny"}}"#;
    imported(
        "~/.config/opencode/opencode.json",
        opencode,
        &[
            ("deny", "rm /opt/b"),
            ("deny", "cat ~/other/a"),
            ("allow", "frob"),
        ],
    );
    let claude =
        r#"{"permissions": {"allow": ["Bash(frob:*)"], "deny": ["Bash(frob --token=maple42x)"]}}"#;
    let report = imported(
        "~/.claude/settings.json",
        claude,
        &[("deny", "frob --token=maple42x"), ("allow", "frob a")],
    );
    assert!(!report.contains("maple42x"));
}

#[test]
fn a_deny_of_a_runners_word_leaves_its_short_forms_alone() {
    let settings = r#"{"permissions": {"allow": ["Bash(pnpm check)", "Bash(yarn lint)"], "ask": ["Bash(pnpm seed)"],
        "deny": ["Bash(pnpm run:*)", "Bash(yarn run seed:*)"]}}"#;
    let table = [
        ("allow", "pnpm check"),
        ("ask", "pnpm seed"),
        ("deny", "pnpm run check"),
        ("allow", "yarn lint"),
        ("deny", "yarn seed"),
    ];
    imported("~/.claude/settings.json", settings, &table);
}

#[test]
fn a_colon_or_a_field_in_claudes_rules_is_read_as_it_is_there() {
    let settings = r#"{"permissions": {"allow": ["Bash(git push origin topic)"], "deny": ["Bash(git push * :*)", "Agent(model:opus)"]}}"#;
    let table = [
        ("allow", "git push origin topic"),
        ("deny", "git push origin :topic"),
        ("deny", "Agent({'model': 'opus'})"),
    ];
    imported("~/.claude/settings.json", settings, &table);
}

#[test]
fn opencodes_later_allows_win_and_a_prefix_names_a_server() {
    let settings = r#"{"permission": {"skill": {"*": "ask", "notes": "allow"}, "read": {"*": "ask", "src/*": "allow"}, "gate_*": "deny"}}"#;
    let table = [
        ("allow", "skill({'skill': 'notes'})"),
        ("ask", "skill({'skill': 'other'})"),
        ("allow", "read({'path': 'src/a'})"),
        ("ask", "read({'path': 'a'})"),
        ("deny", "gate/echo({})"),
    ];
    imported("~/.config/opencode/opencode.json", settings, &table);
}

#[test]
fn geminis_patterns_for_the_command_are_carried() {
    let rule = |decision: &str, pattern: &str| {
        format!("[[rule]]\ntoolName = 'run_shell_command'\ndecision = '{decision}'\n{pattern}\n")
    };
    let text = rule("allow", r#"argsPattern = '"command":"make (check|docs)'"#)
        + &rule("deny", r#"commandRegex = 'touch a"'"#);
    let table = [
        ("allow", "make docs"),
        ("ask", "make seed"),
        ("deny", "touch a"),
        ("ask", "touch ab"),
    ];
    imported("~/.gemini/policies/a.toml", &text, &table);
}

#[test]
fn rules_that_would_multiply_past_the_limit_are_refused() {
    let sandbox = Sandbox::new();
    let rule = format!("prefix_rule(pattern=[{}])\n", "['a','b'],".repeat(9));
    sandbox.write("a.rules", &rule.repeat(2000));
    assert_has(
        &sandbox.run(&["import", "a.rules"]).failure(),
        "past the limit",
    );
}
