//! `callgate check`, `init` and `mode`.

use std::io::{BufRead, BufReader, Write};
use std::process::Stdio;

use serde_json::json;

use crate::support::{POLICY, Sandbox, Talk, assert_has, json_lines, leave, press, rules};

#[test]
fn the_exit_code_is_the_verdict() {
    let sandbox = Sandbox::new();
    let code = |arguments: &[&str]| sandbox.run(arguments).code;
    assert_eq!(code(&["check", "ls"]), 0);
    assert_eq!(code(&["check", "sudo ls"]), 2);
    assert_eq!(code(&["check", "make"]), 3);
    assert_eq!(code(&["check", "--unattended", "make"]), 2);
    assert_eq!(code(&["check", "exec({"]), 1);
    assert_eq!(code(&["check", "--no-such-flag", "ls"]), 1);
    assert_eq!(code(&["check", "--rules", "missing.yaml", "ls"]), 1);
    assert_eq!(code(&["check", "--yolo", "ls"]), 1);
    assert_eq!(
        Sandbox::new()
            .autonomous()
            .run(&["check", "--yolo", "sudo ls"])
            .code,
        0
    );
}

#[test]
fn each_part_is_shown_with_its_rule_and_line() {
    let sandbox = Sandbox::with_policy(
        &(rules("rules", &["allow make *", "deny git push *"])
            + "    reason: Open a pull request.\n"),
    );
    let wanted = "deny
  allow  make (builds)      exec({'command': 'make *'}) (~/.callgate/approvals.yaml:2)
  deny   git push (shares)  exec({'command': 'git push *'}) (~/.callgate/approvals.yaml:3)
  Open a pull request.
";
    assert_eq!(sandbox.run(&["check", "make && git push"]).out, wanted);
}

#[test]
fn doubt_is_listed_beside_a_part_with_the_same_text() {
    let decision = Sandbox::new().decide("make `coproc`");
    let reasons: Vec<_> = decision["parts"]
        .as_array()
        .unwrap()
        .iter()
        .map(|part| &part["reason"])
        .collect();
    assert_eq!(reasons, ["unmatched", "doubt"]);
}

#[test]
fn the_three_forms_of_a_call_give_the_same_json() {
    let sandbox = Sandbox::new();
    let wanted = json!({
        "version": 1, "verdict": "ask", "reason": "unmatched", "message": "no rule matches: npm test",
        "parts": [
            {"call": "exec({'command': 'ls'})", "verdict": "allow", "reason": "allowed", "rule": "exec({'@effect': 'read-only'})", "source": "defaults:read-only", "note": null, "does": ["reads"]},
            {"call": "exec({'command': 'npm test'})", "verdict": "ask", "reason": "unmatched", "rule": null, "source": null, "note": "no rule matches", "does": ["builds"]},
        ],
        "offers": [
            {"label": "any npm test", "rules": ["exec({'command': 'npm test *', '@does': 'builds'})"]},
            {"label": "this command", "rules": ["exec({'command': 'npm test'})"]},
        ],
    });
    for call in [
        "ls && npm test",
        "Bash(<'command': 'ls && npm test'>)",
        r#"{"tool": "exec", "input": {"command": "ls && npm test"}}"#,
    ] {
        assert_eq!(sandbox.decide(call), wanted, "{call}");
    }
}

#[test]
fn an_allow_names_each_rule_once() {
    let sandbox = Sandbox::with_policy(&rules("rules", &["allow make *"]));
    assert_eq!(
        sandbox.decide("ls; make; pwd")["message"],
        "allowed by defaults:read-only, exec({'command': 'make *'})"
    );
}

#[test]
fn a_batch_answers_each_line_at_once_and_sees_edits() {
    let sandbox = Sandbox::new();
    let mut child = sandbox
        .command(&["check", "--batch"])
        .stdin(Stdio::piped())
        .stdout(Stdio::piped())
        .spawn()
        .unwrap();
    let mut answers = BufReader::new(child.stdout.take().unwrap()).lines();
    let mut ask = |line: &str| {
        writeln!(child.stdin.as_ref().unwrap(), "{line}").unwrap();
        let answer = json_lines(&answers.next().unwrap().unwrap()).remove(0);
        format!(
            "{} {}",
            answer["verdict"].as_str().unwrap(),
            answer["reason"].as_str().unwrap()
        )
    };
    let make = r#"{"tool": "exec", "input": {"command": "make"}}"#;
    assert_eq!(ask(make), "ask unmatched");
    assert_eq!(ask("not json"), "deny error");
    assert_eq!(
        ask(r#"{"tool": "read", "input": {"path": "a"}, "audiance": "public"}"#),
        "deny error"
    );
    sandbox.write(POLICY, &rules("rules", &["allow make"]));
    assert_eq!(ask(make), "allow allowed");
    sandbox.write(POLICY, "rules: [");
    assert_eq!(ask(make), "deny error");
    assert!(child.wait().unwrap().success());
}

#[test]
fn hidden_characters_are_escaped_wherever_a_call_is_shown() {
    let sandbox = Sandbox::new();
    for arguments in [&["check", "-"][..], &["check", "--json", "-"], &[]] {
        let shown = sandbox.feed(arguments, "frob '\x1b[2J\u{202e}txt.exe'").out;
        assert!(!shown.contains(['\x1b', '\u{202e}']), "{shown:?}");
        assert_has(&shown, "u202e");
    }
}

#[test]
fn no_offer_holds_a_secret_or_a_volatile_field() {
    let sandbox = Sandbox::new();
    for call in [
        "deploy --token ghp_abcdefghijklmnop0123456789ABCDEFGHIJ",
        "API_KEY=hunter2 make",
        "http({'method': 'POST', 'url': 'https://me:hunter2@example.com/a', 'body': 'hunter2'})",
        "mail/send({'to': 'me', 'password': 'hunter2'})",
    ] {
        let offers = sandbox.decide(call)["offers"].to_string();
        assert!(
            !offers.contains("hunter2") && !offers.contains("ghp_"),
            "{offers}"
        );
    }
}

fn answer_prompt(sandbox: &Sandbox, keys: &str) -> (String, i32) {
    let mut terminal = sandbox.terminal(&["check", "--prompt", "npm test -- auth"]);
    press(&mut terminal, "", "choice › ");
    press(&mut terminal, keys, "");
    leave(terminal)
}

#[test]
fn a_prompt_allows_once_denies_or_saves() {
    let sandbox = Sandbox::new();
    assert_eq!(answer_prompt(&sandbox, "y\n").1, 0);
    assert_eq!(answer_prompt(&sandbox, "\x04").1, 2);
    let (screen, code) = answer_prompt(&sandbox, "\n7\nn too slow\n");
    assert_has(&screen, "the user refused: too slow");
    assert_eq!((code, sandbox.path(POLICY).exists()), (2, false));

    assert_eq!(answer_prompt(&sandbox, "1 repo\n").1, 0);
    assert_eq!(sandbox.verdict("npm test"), "allow");
    assert_eq!(sandbox.verdict("cd ~ && npm test"), "ask");
}

#[test]
fn init_writes_no_rule_and_never_overwrites() {
    let sandbox = Sandbox::new();
    sandbox.run(&["init"]).ok();
    assert_eq!(sandbox.run(&["doctor"]).ok(), "no problems found\n");
    assert_eq!(
        sandbox.read("~/.callgate/approvals.schema.json"),
        sandbox.run(&["schema"]).ok()
    );
    sandbox.write(POLICY, "# mine\n");
    assert_has(&sandbox.run(&["init"]).failure(), "already exists");
    assert_eq!(sandbox.read(POLICY), "# mine\n");
}

#[test]
fn the_mode_is_saved_but_never_yolo() {
    let sandbox = Sandbox::with_policy("mode: normal  # mine\n").autonomous();
    sandbox.run(&["mode", "strict"]).ok();
    assert_has(
        &sandbox.run(&["mode", "yolo"]).failure(),
        "yolo cannot be saved",
    );
    assert_eq!(sandbox.read(POLICY), "mode: strict  # mine\n");
    assert_eq!(
        (
            sandbox.run(&["mode"]).ok().as_str(),
            sandbox.verdict("ls").as_str()
        ),
        ("strict\n", "ask")
    );
}

#[test]
fn variables_and_the_flag_move_the_file() {
    let mut sandbox = Sandbox::new();
    for (file, verdict) in [
        ("a/approvals.yaml", "allow"),
        ("b.yaml", "ask"),
        ("c.yaml", "deny"),
    ] {
        sandbox.write(file, &rules("rules", &[&format!("{verdict} make")]));
    }
    sandbox.env.push(("CALLGATE_HOME", sandbox.fill("{cwd}/a")));
    assert_eq!(
        (
            sandbox.verdict("make"),
            sandbox.verdict("touch a/trust.json")
        ),
        ("allow".into(), "deny".into())
    );
    sandbox.env.push(("USER_APPROVALS_PATH", "b.yaml".into()));
    assert_eq!(
        (
            sandbox.decide("make")["reason"].clone(),
            sandbox.verdict("touch b.yaml")
        ),
        ("ask_rule".into(), "deny".into())
    );
    assert_eq!(sandbox.run(&["check", "--rules", "c.yaml", "make"]).code, 2);
}

#[test]
fn completions_and_the_man_page_list_the_commands() {
    let sandbox = Sandbox::new();
    for arguments in [
        &["completions", "bash"][..],
        &["completions", "zsh"],
        &["completions", "fish"],
        &["man"],
    ] {
        assert_has(&sandbox.run(arguments).ok(), "uninstall");
    }
}

#[test]
fn a_batch_echoes_ids_even_for_a_bad_call() {
    let lines = "{\"id\": 7, \"tool\": \"exec\", \"input\": {\"command\": \"ls\"}}\n{\"id\": \"b\", \"input\": 1e999}\n";
    let answers =
        crate::support::json_lines(&Sandbox::new().feed(&["check", "--batch"], lines).ok());
    assert_eq!(
        answers
            .iter()
            .map(|answer| json!([answer["id"], answer["verdict"]]))
            .collect::<Vec<_>>(),
        [json!([7, "allow"]), json!(["b", "deny"])]
    );
}

#[test]
fn a_batch_sees_a_link_that_was_made_after_the_last_answer() {
    let sandbox = Sandbox::new();
    sandbox.write("~/dotfiles/keys/id", "made-up");
    let batch = Talk::start(&mut sandbox.command(&["check", "--batch"]));
    let verdict = || {
        batch.say(json!({"tool": "read", "input": {"path": "~/dotfiles/keys/id"}}));
        batch.hear()["verdict"].clone()
    };
    assert_eq!(verdict(), "allow");
    sandbox.link("~/.ssh", "{home}/dotfiles/keys");
    assert_eq!(verdict(), "deny");
}
