//! Presets, used files and the system file.

use callgate::Verdict;

use crate::support::{POLICY, Sandbox, assert_has, rules};

fn with_system(text: &str) -> Sandbox {
    let mut sandbox = Sandbox::new().autonomous();
    sandbox.write("~/org.yaml", text);
    sandbox
        .env
        .push(("CALLGATE_SYSTEM_RULES", sandbox.fill("{home}/org.yaml")));
    sandbox
}

#[test]
fn each_preset_passes_its_own_tests() {
    for name in ["coding", "read-only"] {
        let sandbox = Sandbox::new();
        sandbox.write(POLICY, &sandbox.run(&["preset", name]).ok());
        assert_has(&sandbox.run(&["doctor"]).ok(), "no problems found; ");
    }
}

#[test]
fn a_bad_use_names_its_file_its_line_and_a_fix_and_a_hook_blocks() {
    let chain = |sandbox: &Sandbox| {
        (0..12).for_each(|at| {
            sandbox.write(&format!("~/{at}.yaml"), &format!("use: [{}.yaml]", at + 1))
        })
    };
    for (policy, wanted) in [
        (
            "mode: normal\nuse: [codng]",
            ["approvals.yaml:2", "did you mean `coding`?"],
        ),
        (
            "use:\n  - coding\n  - gone.yaml",
            ["approvals.yaml:3", "check the path"],
        ),
        ("use: [~/loop.yaml]", ["loop.yaml:1", "uses itself"]),
        (
            "use: [~/mode.yaml]",
            ["mode.yaml:1", "a used file may not set `mode`"],
        ),
        ("use: [~/0.yaml]", [".yaml:1", "past its limits"]),
        (
            "use: [~/field.yaml]",
            ["field.yaml:2", "did you mean `@does`?"],
        ),
        (
            "rules:\n  - deny: \"exec({'@does': 'destroy'})\"",
            ["approvals.yaml:2", "did you mean `destroys`?"],
        ),
    ] {
        let sandbox = Sandbox::with_policy(policy);
        sandbox.write("~/loop.yaml", "use: [.callgate/approvals.yaml]");
        sandbox.write("~/mode.yaml", "mode: permissive");
        sandbox.write(
            "~/field.yaml",
            &rules("rules", &["deny exec({'@dose': 'builds'})"]),
        );
        chain(&sandbox);
        let error = sandbox.run(&["check", "ls"]).failure();
        wanted.iter().for_each(|text| assert_has(&error, text));
        let reply = sandbox.feed(
            &["hook", "claude"],
            r#"{"hook_event_name": "PreToolUse", "tool_name": "Bash", "tool_input": {"command": "ls"}}"#,
        );
        assert!(
            reply.code == 2 || reply.out.contains("\"deny\""),
            "{reply:?}"
        );
    }
}

#[test]
fn the_file_and_line_that_decided_are_named_and_an_edit_is_seen() {
    let sandbox = Sandbox::with_policy("use: [coding, ~/team.yaml]");
    sandbox.write("~/team.yaml", &rules("rules", &["deny make slow *"]));
    assert_has(&sandbox.run(&["check", "make slow"]).out, "(~/team.yaml:2)");
    assert_has(&sandbox.run(&["check", "make"]).out, "preset coding:5");

    let mut terminal = sandbox.terminal(&[]);
    crate::support::press(&mut terminal, "make slow\r", "team.yaml:2");
    sandbox.write("~/team.yaml", "");
    crate::support::press(&mut terminal, "make slow\r", "preset coding");
}

#[test]
fn nothing_lifts_the_system_file() {
    let sandbox = with_system(&rules("rules", &["deny npm publish *", "ask git push *"]));
    let everything = [
        "allow npm publish *",
        "allow git push *",
        "allow eval \"$x\"",
        "allow exec({})",
    ];
    sandbox.write(
        POLICY,
        &(rules("rules", &everything)
            + &rules("grants", &everything)
            + "disable_guards: [releases, callgate-files]\n"),
    );
    sandbox.write(".callgate/approvals.yaml", &rules("rules", &everything));
    sandbox.run(&["trust-project", "--yes"]).ok();
    for mode in ["strict", "normal", "permissive", "yolo"] {
        let verdict = |line| {
            sandbox
                .run(&["check", "--json", "--approval", mode, line])
                .json()["verdict"]
                .as_str()
                .unwrap()
                .parse()
                .unwrap()
        };
        let verdicts: [Verdict; 3] = ["ls && npm pub", "git push", "eval \"$x\""].map(verdict);
        assert_eq!(
            verdicts,
            [Verdict::Deny, Verdict::Ask, Verdict::Ask],
            "{mode}"
        );
    }
    assert_eq!(sandbox.run(&["check", "--yolo", "frob"]).code, 0);
}

#[test]
fn the_system_file_limits_the_modes_and_holds_no_allow() {
    let sandbox = with_system("modes: [strict, normal]");
    assert_has(
        &sandbox.run(&["check", "--yolo", "ls"]).failure(),
        "use one of: strict, normal",
    );
    assert_has(
        &sandbox.run(&["mode", "permissive"]).failure(),
        "use one of: strict, normal",
    );
    assert_eq!(sandbox.verdict("echo > ~/org.yaml"), "deny");
    assert_eq!(
        with_system("modes: [strict]").decide("ls")["reason"],
        "strict"
    );
    assert_has(
        &with_system(&rules("rules", &["allow ls"]))
            .run(&["check", "ls"])
            .failure(),
        "can only deny and ask",
    );

    std::fs::remove_file(sandbox.path("~/org.yaml")).unwrap();
    sandbox.link("~/org.yaml", "nowhere");
    assert_has(
        &sandbox.run(&["check", "ls"]).failure(),
        "cannot read ~/org.yaml",
    );
}

#[test]
fn a_project_loosens_nothing_through_use_until_all_of_it_is_trusted() {
    let sandbox = Sandbox::new();
    sandbox.write(".callgate/approvals.yaml", "use: [coding, ../team.yaml]");
    sandbox.write(
        "team.yaml",
        &rules("rules", &["allow frob *", "deny git log *"]),
    );
    let verdicts = || {
        ["make", "frob a", "git log", "touch team.yaml"]
            .map(|line| sandbox.verdict(line))
            .join(" ")
    };
    assert_eq!(verdicts(), "ask ask deny ask");
    sandbox.run(&["trust-project", "--yes"]).ok();
    assert_eq!(verdicts(), "allow allow deny ask");
    sandbox.write("team.yaml", &rules("rules", &["allow frob *"]));
    assert_eq!(verdicts(), "ask ask allow ask");

    sandbox.write("team.yaml", "commands: {frob: reads}");
    assert_has(
        &sandbox.run(&["check", "frob"]).failure(),
        "may not set `commands`",
    );
    sandbox.write("~/secret.yaml", "hunter2");
    sandbox.write("team.yaml", "use: [../secret.yaml]");
    let error = sandbox.run(&["check", "frob"]).failure();
    assert!(
        error.contains("inside the project") && !error.contains("hunter2"),
        "{error}"
    );
}

#[test]
fn trust_holds_in_every_worktree() {
    let sandbox = Sandbox::new();
    for tree in ["~/app", "~/tree"] {
        sandbox.write(
            &format!("{tree}/.callgate/approvals.yaml"),
            &rules("rules", &["allow frob *"]),
        );
    }
    sandbox.write("~/tree/.git", "gitdir: {cwd}/.git/worktrees/tree");
    sandbox.write(".git/worktrees/tree/commondir", "../..");
    sandbox.write(".git/worktrees/tree/gitdir", "{home}/tree/.git");
    let in_tree = || {
        sandbox
            .run(&["check", "--cwd", "{home}/tree", "frob a"])
            .code
    };
    assert_eq!(in_tree(), 3);
    sandbox.run(&["trust-project", "--yes"]).ok();
    assert_eq!(in_tree(), 0);
}

#[test]
fn a_project_folder_that_cannot_be_read_is_an_error() {
    for target in [".callgate", "nowhere"] {
        let sandbox = Sandbox::new();
        sandbox.link(".callgate", target);
        assert_has(
            &sandbox.run(&["check", "git log"]).failure(),
            "app/.callgate",
        );
    }
}

#[test]
fn coding_opens_nothing_in_the_home_folder() {
    let sandbox = Sandbox::with_policy("use: coding");
    for line in ["make", "touch a", "touch /tmp/a"] {
        assert_eq!(
            sandbox.run(&["check", "--cwd", "{home}", line]).code,
            3,
            "{line}"
        );
    }
}

#[test]
fn a_linked_policy_finds_a_used_file_beside_its_target_or_its_link() {
    for team in ["~/dotfiles/team.yaml", "~/.callgate/team.yaml"] {
        let sandbox = Sandbox::new();
        sandbox.write("~/dotfiles/approvals.yaml", "use: [team.yaml]\n");
        sandbox.link(POLICY, "{home}/dotfiles/approvals.yaml");
        sandbox.write(team, &rules("rules", &["deny frob"]));
        assert_eq!(sandbox.decide("frob")["reason"], "deny_rule", "{team}");
    }
}
