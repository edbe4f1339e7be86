//! What callgate says names the real cause, and gives advice that can be followed.

use serde_json::json;

use crate::support::hooks::{answer_claude, shell};
use crate::support::{POLICY, Sandbox, assert_has, batch, rules};

fn message(sandbox: &Sandbox, call: &str) -> String {
    sandbox.decide(call)["message"].as_str().unwrap().to_owned()
}

#[test]
fn a_packaged_group_is_listed_with_what_it_does() {
    let listing = Sandbox::new().feed(&[], "/rules ~/.ssh/\n").ok();
    let rows = listing
        .lines()
        .filter(|row| row.ends_with("guards:credentials"));
    let mut verdicts: Vec<_> = rows
        .filter_map(|row| row.split_whitespace().next())
        .collect();
    verdicts.dedup();
    assert_eq!(verdicts, ["ask", "deny"]);
}

#[test]
fn a_field_that_is_not_shown_is_named() {
    assert_has(
        &message(&Sandbox::new(), "send_email({'to': 'a', 'body': 'b'})"),
        "(not shown: body)",
    );
}

#[test]
fn a_folders_name_cannot_act_on_the_terminal() {
    let mut sandbox = Sandbox::new();
    sandbox.write("~/p\u{1b}[2J/.git/HEAD", "");
    sandbox.cwd = sandbox.path("~/p\u{1b}[2J");
    sandbox.set_variable("CLICOLOR_FORCE", "1");
    for arguments in [
        &["install", "claude", "--project"][..],
        &["uninstall", "--all"],
    ] {
        let ran = sandbox.run(arguments);
        assert!(
            ran.code == 0 && ran.out.contains("[2J") && !(ran.out + &ran.err).contains("\u{1b}[2J")
        );
    }
}

#[test]
fn the_way_past_a_default_deny_is_a_prompt() {
    let sandbox = Sandbox::new();
    let said = message(&sandbox, "rm -rf sub");
    sandbox.write(
        POLICY,
        &format!("rules:\n  {}\n", said.split_once("the entry ").unwrap().1),
    );
    assert_eq!(sandbox.verdict("rm -rf sub"), "ask");
    assert_has(
        &sandbox
            .feed(&["hook", "claude"], &shell("claude", "sudo ls").to_string())
            .ok(),
        "Do not try another route",
    );
}

#[test]
fn review_proposes_nothing_for_a_dialog_and_names_a_rule_that_asks() {
    let sandbox = Sandbox::with_policy(&rules("rules", &["ask frob *"]));
    sandbox.write(
        "past.jsonl",
        &format!(
            "{}{}\n",
            batch(&["frob a", "frob b"]),
            json!({"tool": "AskUserQuestion", "input": {}})
        ),
    );
    let printed = sandbox
        .run(&["review", "--print", "--history", "past.jsonl"])
        .ok();
    assert_has(
        &printed,
        "2 because of: the ask exec({'command': 'frob *'})",
    );
    assert!(!printed.contains("- allow"), "{printed}");
}

#[test]
fn each_call_counts_once_and_a_cut_one_is_reported() {
    let sandbox = Sandbox::with_policy("");
    answer_claude(&sandbox, "make", &[], "user_temporary", "cli");
    assert_eq!(
        sandbox.run(&["log", "--stats", "--json"]).json()["total"],
        1
    );
    sandbox
        .feed(
            &["check", "--batch", "--record"],
            &batch(&[&"frob; ".repeat(50_000)]),
        )
        .ok();
    let file = "{home}/.callgate/approvals.yaml";
    assert_has(
        &sandbox.run(&["diff", file, file]).err,
        "skipped 1 call that the ledger could not keep whole",
    );
}

#[test]
fn diff_names_the_allow_behind_a_fetch() {
    let sandbox = Sandbox::new();
    sandbox.write("old.yaml", "");
    sandbox.write("new.yaml", &rules("rules", &["allow curl *"]));
    sandbox.write("past.jsonl", &batch(&["curl https://example.com"]));
    for (files, change) in [
        (["old.yaml", "new.yaml"], "added"),
        (["new.yaml", "old.yaml"], "removed"),
    ] {
        let report = sandbox
            .run(&["diff", files[0], files[1], "--history", "past.jsonl"])
            .ok();
        assert_has(
            &report,
            &format!("by {change} allow exec({{'command': 'curl *'}})"),
        );
    }
}

#[test]
fn a_lapsed_trust_is_named() {
    let sandbox = Sandbox::new();
    sandbox.write(".callgate/approvals.yaml", &rules("rules", &["allow frob"]));
    assert_has(
        &sandbox.run(&["trust-project", "--yes"]).ok(),
        "in this project",
    );
    sandbox.write(
        ".callgate/approvals.yaml",
        &rules("rules", &["allow frob", "allow zork"]),
    );
    assert_has(
        &sandbox.run(&["check", "frob"]).out,
        "callgate trust-project",
    );
    assert!(!message(&sandbox, "make").contains("trust"));
}

#[test]
fn a_misindented_key_is_called_that() {
    let sandbox = Sandbox::with_policy("rules:\n  - deny: a()\n   reason: b\n");
    assert_has(
        &sandbox.run(&["check", "ls"]).failure(),
        "not indented like",
    );
}

#[test]
fn a_comment_moves_with_its_rule_and_the_editor_opens_at_a_rule() {
    let mut sandbox = Sandbox::with_policy("rules:\n  - deny: a()\n  # About b.\n  - deny: b()\n");
    sandbox.set_variable("EDITOR", "echo");
    assert_has(&sandbox.feed(&[], "/edit 2\n/move 2 1\n").ok(), "+4 /");
    assert_eq!(
        sandbox.read(POLICY),
        "rules:\n  # About b.\n  - deny: b()\n  - deny: a()\n"
    );
}

#[test]
fn help_explains_only_the_flags_that_have_an_effect() {
    let sandbox = Sandbox::new();
    for (command, has_it) in [("init", false), ("log", false), ("check", true)] {
        assert_eq!(
            sandbox
                .run(&[command, "--help"])
                .ok()
                .contains("ALLOW_AUTONOMOUS"),
            has_it,
            "{command}"
        );
    }
    assert!(
        !sandbox
            .run(&["mode", "--help"])
            .ok()
            .contains("yolo]\n\nOptions")
    );
}

#[test]
fn a_stop_from_a_body_or_a_search_names_where_it_comes_from() {
    let sandbox = Sandbox::with_policy(&crate::support::rules("rules", &["deny git push *"]));
    sandbox.write("package.json", r#"{"scripts": {"sync": "git push"}}"#);
    sandbox.write("end.sh", "cargo test\n\ngit push\n");
    sandbox.write(".env", "TOKEN=maple\n");
    for (line, words) in [
        ("npm run sync", &["git push", "package.json#sync"][..]),
        ("sh end.sh", &["git push", "end.sh, line 3"]),
        (
            "python3 -c 'import os\nos.system(\"git push\")'",
            &["inline code, line 2"],
        ),
        ("grep -r TOKEN .", &[".env", "--exclude"]),
    ] {
        let decision = sandbox.decide(line);
        for word in words {
            assert_has(decision["message"].as_str().unwrap(), word);
        }
    }
}
