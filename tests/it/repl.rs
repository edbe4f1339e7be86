//! The REPL, through a pipe and through a terminal.

use crate::support::{POLICY, Sandbox, assert_has, leave, press, rules};

fn session(sandbox: &Sandbox, lines: &str) -> String {
    sandbox.feed(&[], lines).ok()
}

#[test]
fn the_transcript_in_the_readme_is_true() {
    let readme = include_str!("../../README.md");
    let transcript = readme
        .split("```")
        .find_map(|block| {
            block
                .strip_prefix("text\n")
                .filter(|text| text.starts_with("normal › "))
        })
        .unwrap();
    let (typed, shown): (Vec<_>, Vec<_>) = transcript
        .split_inclusive('\n')
        .partition(|line| line.starts_with("normal › "));
    assert_eq!(
        session(&Sandbox::new(), &typed.concat().replace("normal › ", "")),
        shown.concat()
    );
}

#[test]
fn a_terminal_gets_prompts_colour_completion_and_history() {
    let sandbox = Sandbox::new();
    let mut terminal = sandbox.terminal(&[]);
    for (keys, wanted) in [
        ("", "normal › "),
        ("touch made\r", "\x1b[33mask"),
        ("/appr\t stri\t\r", "the mode is strict"),
        ("echo 'one\r", "… "),
        ("two'\r", "one\\ntwo"),
        ("deploy --password hunter2\r", "strict mode"),
    ] {
        press(&mut terminal, keys, wanted);
        if !wanted.ends_with(' ') {
            press(&mut terminal, "", " › ");
        }
    }
    terminal.send_control('d').unwrap();
    assert_eq!(leave(terminal).1, 0);
    let history = sandbox.read("~/.callgate/history");
    assert!(
        history.contains("touch made") && !history.contains("hunter2"),
        "{history}"
    );
    assert!(!sandbox.path("made").exists() && !sandbox.path(POLICY).exists());
}

#[test]
fn no_color_is_obeyed_and_the_file_is_reloaded() {
    let mut sandbox = Sandbox::new();
    sandbox.env.push(("NO_COLOR", "1".into()));
    let mut terminal = sandbox.terminal(&[]);
    press(&mut terminal, "", "normal › ");
    sandbox.write(POLICY, &rules("rules", &["deny ls"]));
    press(
        &mut terminal,
        "ls\r",
        "reloaded ~/.callgate/approvals.yaml\r\ndeny\r\n",
    );
}

#[test]
fn a_mistake_gets_a_caret_and_the_session_goes_on() {
    let shown = session(
        &Sandbox::new(),
        "/aproval\nexec({'command' 'ls'})\n/save 1\nls\n/quit\nmake\n",
    );
    assert_has(&shown, "did you mean `/approval`?");
    assert_has(
        &shown,
        "expected `:`\n  1 | exec({'command' 'ls'})\n    |                 ^",
    );
    assert!(
        shown.ends_with("allow\n  allow  ls (reads)  read-only\n"),
        "{shown}"
    );
}

#[test]
fn yolo_needs_the_variable_and_toggles_back() {
    assert_has(
        &session(&Sandbox::new(), "/yolo\n"),
        "needs ALLOW_AUTONOMOUS=true",
    );
    let shown = session(
        &Sandbox::new().autonomous(),
        "/approval strict\n/yolo\nsudo ls\n/yolo\n",
    );
    assert_has(&shown, "yolo mode allows everything\nthe mode is strict");
}

#[test]
fn each_scope_is_saved_where_it_holds() {
    for (scope, verdicts) in [
        ("session", "ask ask ask"),
        ("here", "allow ask ask"),
        ("repo", "allow allow ask"),
        ("anywhere", "allow allow allow"),
        ("", "allow allow ask"),
    ] {
        let sandbox = Sandbox::new();
        sandbox.write("web/index.js", "");
        assert_has(
            &session(&sandbox, &format!("/cd web\nfrob it\n/save 1 {scope}\n")),
            "this call is now allowed",
        );
        let got =
            ["cd web && frob it", "frob it", "cd ~ && frob it"].map(|call| sandbox.verdict(call));
        assert_eq!(got.join(" "), verdicts, "{scope}");
    }
}

#[test]
fn a_broad_save_says_so() {
    assert_has(
        &session(
            &Sandbox::new(),
            "github/get_issue({'number': 1})\n/save 1\n",
        ),
        "this is broad",
    );
}

#[test]
fn a_written_rule_goes_where_it_takes_effect() {
    let sandbox = Sandbox::with_policy(&rules("rules", &["allow git *"]));
    session(&sandbox, "/deny git push *\n/allow git push origin wip\n");
    assert_eq!(
        sandbox.read(POLICY),
        "rules:\n  - allow: git push origin wip\n  - deny: git push *\n  - allow: \"exec({'command': 'git *'})\"\n"
    );
    assert_has(
        &session(&sandbox, "/allow read({'path': '~/.ssh/id_rsa'})\n"),
        "hidden by the deny",
    );
}

#[test]
fn edits_can_be_undone_to_the_byte() {
    let before = format!(
        "# mine\n{}",
        rules("rules", &["deny a *", "ask b *", "allow c *"])
    );
    let sandbox = Sandbox::with_policy(&before);
    session(
        &sandbox,
        "/move 3 1\n/remove 2\n/ask d *\n/undo\n/undo\n/undo\n",
    );
    assert_eq!(sandbox.read(POLICY), before);
    session(&sandbox, "/move 3 1\n/remove 2\n");
    assert_eq!(
        sandbox.read(POLICY),
        format!("# mine\n{}", rules("rules", &["allow c *", "ask b *"]))
    );
}

#[test]
fn why_shows_near_misses() {
    let elsewhere = rules("grants", &["allow make *"]) + "    in: /srv/other\n";
    let sandbox = Sandbox::with_policy(
        &(elsewhere
            + &rules("rules", &["ask git push *", "allow git *", "allow make *"])
            + "    audience: team\n"),
    );
    let shown = session(&sandbox, "make\n/why\ngit push\n/why\n");
    for wanted in [
        "wrong folder: it applies in /srv/other",
        "wrong audience: it is for team",
        "an earlier or stricter rule won",
    ] {
        assert_has(&shown, wanted);
    }
}

#[test]
fn an_edit_shows_its_effect_on_past_calls() {
    let sandbox = Sandbox::new();
    sandbox.write(
        "past.jsonl",
        &crate::support::batch(&["npm test a", "npm test b", "rm -rf build"]),
    );
    let shown = sandbox
        .feed(
            &["--history", "past.jsonl"],
            "npm test\n/save 1\n/allow rm -rf build\n/impact\n",
        )
        .ok();
    for wanted in [
        "2 past prompts would now pass",
        "1 call that was denied is now allowed",
        "looser: deny → allow, 1 call",
    ] {
        assert_has(&shown, wanted);
    }
}

#[test]
fn edit_opens_the_editor_and_loads_the_result() {
    let mut sandbox = Sandbox::new();
    sandbox.write("new.yaml", &rules("rules", &["deny ls"]));
    sandbox.env.push(("EDITOR", "cp new.yaml".into()));
    assert_has(
        &session(&sandbox, "/edit\nls\n"),
        "loaded 1 rule from ~/.callgate/approvals.yaml\ndeny\n",
    );
}

#[test]
fn a_newcomer_gets_from_a_call_to_a_saved_tested_and_moved_rule() {
    let sandbox = Sandbox::new();
    let typed = "git push origin main\n1\n/test\n/deny rm\nrm a\n/ask git push because It is shared.\n/move 2 1\n/undo\n/redo\n/rules\n";
    sandbox.run(&["check", "--record", "rm old.txt"]);
    let screen = session(&sandbox, typed);
    assert_eq!(screen, include_str!("../screens/newcomer.txt"));
}
