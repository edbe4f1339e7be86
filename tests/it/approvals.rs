//! `callgate approvals`, with its table.

use serde_json::json;

use crate::support::{POLICY, Ran, Sandbox, assert_has, leave, press, rules};

fn approvals(sandbox: &Sandbox, arguments: &[&str]) -> Ran {
    sandbox.run(&[&["approvals"], arguments].concat())
}

#[test]
fn a_phrase_covers_arguments_but_one_word_no_subcommand() {
    for (phrase, covered, not_covered) in [
        ("git push", "git push origin main", "git pushx"),
        ("mkdir", "mkdir -p x", "mkdir x; make"),
        ("gh", "gh", "gh pr create"),
        ("acme", "acme --fast ./a.txt", "acme destroy"),
        ("docker", "docker", "docker run x"),
    ] {
        let sandbox = Sandbox::new();
        approvals(&sandbox, &["trust-verb", phrase]).ok();
        assert_eq!(
            [sandbox.verdict(covered), sandbox.verdict(not_covered)],
            ["allow", "ask"],
            "{phrase}"
        );
        approvals(&sandbox, &["revoke", phrase]).ok();
        assert_eq!(approvals(&sandbox, &[]).ok(), "No saved approvals.\n");
    }
}

#[test]
fn a_phrase_is_only_words() {
    let sandbox = Sandbox::new();
    for (phrase, cause) in [
        ("git push -f", "flag"),
        ("ls > a", "redirect"),
        ("A=1 make", "assignment"),
        ("ls; make", "compound"),
        ("./build", "relative"),
        (" ", "empty"),
    ] {
        assert_has(
            &approvals(&sandbox, &["trust-verb", phrase]).failure(),
            cause,
        );
    }
    assert_has(
        &approvals(
            &sandbox,
            &["trust-verb", "search", "--tool", "notion/search"],
        )
        .failure(),
        "full name",
    );
    assert!(!sandbox.path(POLICY).exists());
}

#[test]
fn a_covered_dangerous_or_useless_grant_says_so() {
    let sandbox = Sandbox::with_policy(&rules("rules", &["deny npm publish *"]));
    approvals(&sandbox, &["trust-verb", "git push"]).ok();
    assert_has(
        &approvals(&sandbox, &["trust-verb", "git push origin", "--repo"]).ok(),
        "no change: already allowed",
    );
    assert_has(
        &approvals(&sandbox, &["trust-verb", "python"]).err,
        "arbitrary code",
    );
    assert_has(
        &approvals(&sandbox, &["trust-verb", "npm publish"]).err,
        "useless",
    );
}

#[test]
fn tools_shells_audiences_and_time_limit_a_grant() {
    let sandbox = Sandbox::new();
    approvals(
        &sandbox,
        &[
            "trust-verb",
            "--tool",
            "notion/*",
            "--all",
            "--audience",
            "team",
            "--for",
            "2h",
        ],
    )
    .ok();
    approvals(
        &sandbox,
        &["trust-verb", "dotnet build", "--shell", "powershell"],
    )
    .ok();
    assert_eq!(
        sandbox
            .run(&["check", "--audience", "team", "mcp__notion__search({})"])
            .code,
        0
    );
    assert_eq!(sandbox.verdict("mcp__notion__search({})"), "ask");
    assert_eq!(
        [
            sandbox.verdict("PowerShell({'command': 'DOTNET Build'})"),
            sandbox.verdict("dotnet build")
        ],
        ["allow", "ask"]
    );
    assert_has(
        &approvals(&sandbox, &["list", "--audience", "team"]).ok(),
        "team / notion/*\n  notion/* anywhere  added just now  expires in 2h",
    );
}

#[test]
fn the_json_list_is_by_audience_and_tool() {
    let sandbox = Sandbox::with_policy(
        &(rules("grants", &["allow read({})", "allow make *"])
            + "    in: /srv/a\n    added: 2026-01-02T03:04:05Z\n"),
    );
    let grant = json!({"rule": "exec({'command': 'make *'})", "label": "make * in /srv/a", "directory": "/srv/a", "repository": null, "createdAt": "2026-01-02T03:04:05Z", "expiresAt": null});
    assert_eq!(
        approvals(&sandbox, &["list", "--json", "--tool", "shell_execute"]).json(),
        json!({"version": 1, "audiences": {"personal": {"shell_execute": [grant]}}})
    );
}

#[test]
fn revoke_takes_one_grant_or_shows_what_would_work() {
    let sandbox = Sandbox::new();
    for arguments in [
        &["git push", "--repo"][..],
        &["git push"],
        &["npm test"],
        &["--tool", "a/b", "--all"],
    ] {
        approvals(&sandbox, &[&["trust-verb"], arguments].concat()).ok();
    }
    assert_has(
        &approvals(&sandbox, &["revoke", "git push"]).failure(),
        "revoke 'git push * in repo ~/app'",
    );
    assert_has(
        &approvals(&sandbox, &["revoke", "git pull"]).failure(),
        "no grant matches",
    );
    assert_has(
        &approvals(&sandbox, &["revoke", "--all"]).failure(),
        "--all needs --tool",
    );
    approvals(
        &sandbox,
        &["revoke", "Bash token-prefix \"git push\" anywhere"],
    )
    .ok();
    assert_eq!(
        [
            sandbox.verdict("git push"),
            sandbox.verdict("cd ~ && git push")
        ],
        ["allow", "ask"]
    );
    approvals(&sandbox, &["revoke", "git push * in repo ~/app"]).ok();
    approvals(&sandbox, &["revoke", "--tool", "Bash", "--all"]).ok();
    assert_eq!(
        ["git push", "npm test", "a/b({})"].map(|call| sandbox.verdict(call)),
        ["ask", "ask", "allow"]
    );
}

#[test]
fn a_repo_grant_holds_in_real_worktrees_only() {
    let sandbox = Sandbox::new();
    sandbox.write(".git/worktrees/w/commondir", "../..\n");
    sandbox.write(".git/worktrees/w/gitdir", "{home}/real/.git\n");
    for tree in ["real", "forged"] {
        sandbox.write(
            &format!("~/{tree}/.git"),
            "gitdir: {cwd}/.git/worktrees/w\n",
        );
    }
    sandbox.write("vendor/clone/.git/HEAD", "");
    approvals(&sandbox, &["trust-verb", "npm test", "--repo"]).ok();
    let verdicts = ["~/real", "~/forged", "vendor", "vendor/clone"]
        .map(|folder| sandbox.verdict(&format!("cd {folder} && npm test")));
    assert_eq!(verdicts, ["allow", "ask", "allow", "ask"]);
}

const LEAVES_FULL_SCREEN: &str = "\x1b[?1049l";

#[test]
fn the_table_filters_and_revokes_after_a_confirmation() {
    let sandbox = Sandbox::with_policy(&rules(
        "grants",
        &["allow make *", "allow npm test *", "allow npm ci"],
    ));
    let mut terminal = sandbox.terminal(&["approvals"]);
    press(&mut terminal, "", "Audience");
    press(&mut terminal, "r", "confirms");
    press(
        &mut terminal,
        "n/npm\r\x1b[B\x1b[3~y\x11",
        LEAVES_FULL_SCREEN,
    );
    assert_eq!(leave(terminal).1, 0);
    assert_eq!(
        sandbox.read(POLICY),
        rules("grants", &["allow make *", "allow npm test *"])
    );
}

#[test]
fn the_table_restores_the_terminal_after_a_signal() {
    let sandbox = Sandbox::new();
    let mut terminal = sandbox.terminal(&["approvals", "tui"]);
    terminal.exp_string("approvals.").unwrap();
    terminal
        .process_mut()
        .signal(rexpect::process::Signal::SIGTERM)
        .unwrap();
    assert_has(&leave(terminal).0, LEAVES_FULL_SCREEN);
    assert_has(&approvals(&sandbox, &["tui"]).failure(), "needs a terminal");
}
