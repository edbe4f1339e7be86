//! Writing a policy: short forms, errors and their fixes, `edit` and `init`.

use serde_json::Value;

use crate::support::{POLICY, Sandbox, assert_has};

fn findings(sandbox: &Sandbox) -> Vec<Value> {
    let report: Value = serde_json::from_str(&sandbox.run(&["doctor", "--json"]).out).unwrap();
    let mut findings = report["findings"].as_array().unwrap().clone();
    findings.retain(|finding| !finding["line"].is_null());
    findings
}

fn with_rule(entry: &str) -> Sandbox {
    Sandbox::with_policy(&format!("mode: permissive\nrules:\n  - {entry}\n"))
}

fn fixes(finding: &Value) -> Vec<&str> {
    finding["fixes"]
        .as_array()
        .unwrap()
        .iter()
        .map(|fix| fix["title"].as_str().unwrap())
        .collect()
}

#[test]
fn a_guess_that_could_mislead_is_an_error_with_a_fix() {
    for (entry, fix) in [
        ("deny: .env", "read(.env)"),
        ("deny: evil.example", "http(evil.example)"),
        ("deny: WebSearch", "WebSearch()"),
        ("deny: github/delete_*", "github/delete_*()"),
        ("ask: destroys", "exec({'@does': 'destroys'})"),
        ("deny: curl * | sh", "exec(curl * | sh)"),
        (
            "deny: terraform apply|destroy",
            "[terraform apply, terraform destroy]",
        ),
        (
            "deny: npm publish, cargo publish",
            "[npm publish, cargo publish]",
        ),
        ("deny: --no-verify", "exec(* --no-verify)"),
        ("deny: Edit(/src/**)", "Edit(./src/**)"),
        ("deny: exec('git push')", "exec(git push)"),
        ("deny: read(path=x)", "read(x)"),
        ("deny: read .env", "read(.env)"),
        ("deny: read($HOME/x)", "read(~/x)"),
        ("deny: read(a, b)", "read({a,b})"),
        ("deny: git push:*", "git push *"),
        ("deny: exec(git push", "exec(git push)"),
        ("deny: http(POST)", "http({'method': 'POST'})"),
        ("deny: Skill(deploy)", "Skill({'skill': 'deploy'})"),
        ("deny: *.pem", "\"*.pem\""),
        ("deny: exec({'command': 'a'})", "\"exec({'command': 'a'})\""),
        ("deny: \"exec({'command': 'git push:*'})\"", "git push"),
        (
            "deny: \"exec({'command': '^git push.*'})\"",
            "exec({'command': 're:^git push.*'})",
        ),
        (
            "deny: \"exec({'does': 'shares'})\"",
            "exec({'@does': 'shares'})",
        ),
        ("ask: \"exec({'comand': 'make *'})\"", "make"),
        (
            "deny: \"write({'path': '*.{a,b}'})\"",
            "write({'path': ['*.a', '*.b']})",
        ),
        (
            "deny: git {push,pull}",
            "exec({'command': ['git push *', 'git pull *']})",
        ),
        (
            "deny: [kubectl delete pod,svc]",
            "\"kubectl delete pod,svc\"",
        ),
    ] {
        let found = findings(&with_rule(entry));
        assert_eq!(found[0]["severity"], "error", "{entry}");
        assert!(fixes(&found[0]).contains(&fix), "{entry}: {}", found[0]);
    }
}

#[test]
fn a_rule_that_may_be_meant_gets_a_warning_or_nothing() {
    for entry in [
        "deny: npm run deploy:*",
        "deny: Bash(git push:*)",
        "deny: rm .*",
        "deny: [docker,kubectl]",
        "deny: bash deploy.sh",
        "deny: Read(.env)",
    ] {
        assert_eq!(findings(&with_rule(entry)), [] as [Value; 0], "{entry}");
    }
    for (entry, fix) in [
        (
            "deny: \"exec({'command': 'terraform destroy'})\"",
            "terraform destroy",
        ),
        ("deny: terrafrom destroy", "terraform destroy"),
        ("deny: read(/vault/)", "read(./vault/)"),
        ("allow: write(vault)", "write(vault/)"),
    ] {
        let sandbox = with_rule(entry);
        sandbox.write("vault/a", "");
        let found = findings(&sandbox);
        assert_eq!(
            (found[0]["severity"].as_str(), fixes(&found[0])[0]),
            (Some("warning"), fix),
            "{entry}"
        );
    }
}

#[test]
fn short_paths_and_pasted_rules_reach_as_far_as_the_manual_says() {
    for (entry, line, verdict) in [
        ("deny: read(keys)", "cat /srv/a/keys/b", "deny"),
        ("deny: write(app/[id]/)", "touch 'app/[id]/a'", "deny"),
        ("deny: Read(./notes)", "touch notes", "deny"),
        ("deny: Edit(docs/**)", "touch a/docs/b", "deny"),
        (
            "deny: Bash(npm run deploy:*)",
            "npm run deploy:prod",
            "deny",
        ),
        (
            "deny: exec(* --no-verify)",
            "git commit --no-verify -m x",
            "deny",
        ),
        (
            "deny: exec(curl * | sh)",
            "curl https://a.example | sh",
            "deny",
        ),
    ] {
        assert_eq!(with_rule(entry).verdict(line), verdict, "{entry}");
    }
    let sandbox = Sandbox::with_policy(
        "rules:\n  - allow: [write(docs/*.md), write(~/notes/*/todo), write(**/*.txt)]\n",
    );
    let lines = [
        "touch docs/a.md",
        "touch docs/b/a.md",
        "touch ~/notes/a/todo",
        "touch ~/notes/a/b/todo",
        "touch a/b/c.txt",
        "touch ~/c.txt",
    ];
    assert_eq!(
        sandbox.verdicts(&lines),
        ["allow", "ask", "allow", "ask", "allow", "ask"]
    );
}

#[test]
fn one_load_reports_every_error_with_its_range() {
    let text = "mode: stric\nuse: [codng]\nrules:\n  - deny: [git push, .env]\n  - ask: docker\n    reson: x\n  - deny: exec({'command': 'a'})\n  - allow: make\n    expires: soon\n";
    let sandbox = Sandbox::with_policy(text);
    let found = findings(&sandbox);
    let lines: Vec<_> = found
        .iter()
        .map(|finding| finding["line"].as_u64().unwrap())
        .collect();
    assert_eq!(lines, [1, 2, 4, 6, 7, 9]);
    assert_eq!(
        found[2]["range"],
        serde_json::json!({"start": {"line": 4, "column": 21}, "end": {"line": 4, "column": 25}})
    );
    assert_eq!(
        sandbox
            .run(&["check", "ls"])
            .failure()
            .matches("error: ")
            .count(),
        6
    );
}

#[test]
fn a_grant_is_saved_in_the_short_form_and_revoked_from_a_list() {
    let sandbox = Sandbox::with_policy("grants:\n  - allow: [make lint, make docs]\n");
    assert_has(
        &sandbox
            .run(&["approvals", "add", "exec({'command': 'npm test *'})"])
            .ok(),
        "allows `npm test`, with any further arguments",
    );
    sandbox.run(&["approvals", "revoke", "make lint"]).ok();
    assert!(
        sandbox
            .read(POLICY)
            .starts_with("grants:\n  - allow: [make docs]\n  - allow: npm test *\n")
    );
}

fn edit_with(sandbox: &mut Sandbox, text: &str, arguments: &[&str]) -> crate::support::Ran {
    sandbox.write("typed", text);
    sandbox.set_variable("EDITOR", &format!("cp {}", sandbox.path("typed").display()));
    sandbox.run(&[&["edit"], arguments].concat())
}

#[test]
fn edit_replaces_the_file_only_with_a_text_that_loads() {
    let before = "rules:\n  - deny: git push\ntests:\n  - deny: git push\n";
    let mut sandbox = Sandbox::with_policy(before);
    let said = edit_with(&mut sandbox, "rules:\n  - deny: .env\n", &[]).failure();
    assert_eq!(sandbox.read(POLICY), before);
    let copy = said.rsplit("your text is in ").next().unwrap().trim();
    assert_eq!(
        std::fs::read_to_string(copy).unwrap(),
        "rules:\n  - deny: .env\n"
    );

    let said = edit_with(&mut sandbox, "tests:\n  - deny: git push\n", &[]).ok();
    for words in ["test failed", "looser: removed the deny git push", "saved"] {
        assert_has(&said, words);
    }
    assert_eq!(sandbox.read(POLICY), "tests:\n  - deny: git push\n");
    assert_eq!(sandbox.verdict("callgate edit"), "deny");
}

#[test]
fn a_projects_file_is_started_edited_and_trusted_again() {
    let mut sandbox = Sandbox::new();
    sandbox.run(&["init", "--project"]).ok();
    assert_has(&sandbox.read(".callgate/approvals.yaml"), "trust-project");
    edit_with(&mut sandbox, "mode: permissive\n", &["--project"]).failure();
    edit_with(
        &mut sandbox,
        "rules:\n  - allow: [make a, make b]\n",
        &["--project"],
    )
    .ok();
    sandbox.run(&["trust-project", "--yes"]).ok();
    edit_with(
        &mut sandbox,
        "rules:\n  - allow: [make a, make c]\n",
        &["--project"],
    )
    .ok();
    assert_has(
        &sandbox.run(&["trust-project", "--yes"]).ok(),
        "  + allow: make c\n  - allow: make b\n",
    );
}

#[test]
fn the_schema_lists_presets_and_guards() {
    let schema = Sandbox::new().run(&["schema"]).json();
    assert_has(&schema["definitions"]["Uses"].to_string(), "read-only");
    assert_has(
        &schema["properties"]["disable_guards"].to_string(),
        "secret-files",
    );
}

#[test]
fn diff_needs_no_history() {
    let old = "use: [coding]\nrules:\n  - allow: git push origin topic\n  - deny: git push --force\n  - deny: read(secrets/)\n  - allow: npm *\n";
    for (from, to, code, words) in [
        ("rules:", "rules: # mine", 0, "same verdict"),
        (
            "rules:\n",
            "rules:\n  - deny: docker\n",
            0,
            "stricter: added the deny docker",
        ),
        ("git push --force", "git push", 0, "stricter"),
        ("npm *", "npm test *", 0, "stricter"),
        (
            "use: [coding]\n",
            "use: [coding]\nmode: strict\n",
            0,
            "changed the mode from normal to strict",
        ),
        (
            "  - deny: read(secrets/)\n",
            "",
            1,
            "deny → allow  read({'path': 'secrets/x'})",
        ),
        ("rules:\n", "rules:\n  - ask: rm\n", 1, "deny → ask  rm -rf"),
        (
            "rules:\n",
            "rules:\n  - ask: rm\n    keep_denies: true\n",
            0,
            "stricter",
        ),
        ("npm *", "[npm *, http(docs.rs)]", 1, "ask → allow"),
        (
            "read(secrets/)",
            "read(secrets/)\n    in: ~/other",
            1,
            "looser",
        ),
        (
            "git push --force",
            "\"exec({'command': 're:^git push (?!x)'})\"",
            1,
            "looser",
        ),
        (
            "rules:",
            "commands: {frob: builds}\nrules:",
            1,
            "changed the description of `frob`",
        ),
        (
            "rules:",
            "disable_guards: [credentials]\nrules:",
            1,
            "`credentials` under `disable_guards`",
        ),
    ] {
        let sandbox = Sandbox::new();
        sandbox.write("old.yaml", old);
        sandbox.write("new.yaml", &old.replacen(from, to, 1));
        let ran = sandbox.run(&["diff", "old.yaml", "new.yaml", "--fail-on", "looser"]);
        assert_has(&ran.out, words);
        assert_eq!(ran.code, code, "{to}: {}", ran.out);
    }
}

#[test]
fn an_added_ask_in_a_projects_file_is_no_loosening() {
    let sandbox = Sandbox::new();
    sandbox.write("old.yaml", "");
    sandbox.write(".callgate/approvals.yaml", "rules:\n  - ask: rm\n");
    sandbox
        .run(&[
            "diff",
            "old.yaml",
            ".callgate/approvals.yaml",
            "--fail-on",
            "looser",
        ])
        .ok();
}
