//! The project's file can tighten at once, and loosen only when trusted.

use crate::support::{Sandbox, assert_has, rules};

const PROJECT: &str = ".callgate/approvals.yaml";

#[test]
fn allows_hold_only_for_the_trusted_content() {
    let (sandbox, text) = (
        Sandbox::new(),
        rules("rules", &["deny ls *", "allow make *", "allow sudo *"]),
    );
    let verdicts = || {
        ["ls", "make", "sudo id"]
            .map(|call| sandbox.verdict(call))
            .join(" ")
    };
    sandbox.write(PROJECT, &text);
    let refused = sandbox.feed(&["trust-project"], "n\n");
    assert_has(&refused.out, "exec({'command': 'make *'})");
    assert_eq!((refused.code, verdicts().as_str()), (1, "deny ask deny"));

    sandbox.feed(&["trust-project"], "y\n").ok();
    assert_eq!(verdicts(), "deny allow deny");
    sandbox.write(&format!("~/copy/{PROJECT}"), &text);
    assert_eq!(
        sandbox.run(&["check", "--cwd", "{home}/copy", "make"]).code,
        3
    );

    sandbox.write(PROJECT, &(text + "# changed\n"));
    assert_eq!(verdicts(), "deny ask deny");
    sandbox.run(&["trust-project", "--yes"]).ok();
    sandbox.run(&["trust-project", "--revoke"]).ok();
    assert_eq!(verdicts(), "deny ask deny");
}

#[test]
fn a_project_cannot_set_anything_else() {
    for text in [
        "mode: permissive",
        "grants: []",
        "disable_guards: [credentials]",
        "commands: {make: {operands: text}}",
        "tools: {read: {aliases: [write]}}",
    ] {
        let sandbox = Sandbox::new();
        sandbox.write(PROJECT, text);
        assert_has(
            &sandbox.run(&["check", "make"]).failure(),
            "a project's file may not set",
        );
    }
}

#[test]
fn a_link_out_of_the_project_is_not_quoted() {
    let sandbox = Sandbox::new();
    sandbox.write("~/.netrc", "password hunter2");
    sandbox.link(PROJECT, "{home}/.netrc");
    assert!(!sandbox.run(&["check", "ls"]).failure().contains("hunter2"));
}

#[test]
fn a_git_folder_in_a_shared_folder_makes_no_repository() {
    let sandbox = Sandbox::new();
    sandbox.write("~/shared/.git/HEAD", "");
    sandbox.write("~/shared/app/a", "");
    let grant = || {
        sandbox
            .run(&[
                "approvals",
                "trust-verb",
                "make",
                "--repo",
                "--cwd",
                "{home}/shared/app",
            ])
            .code
    };
    assert_eq!(grant(), 0);
    std::fs::set_permissions(
        sandbox.path("~/shared"),
        std::os::unix::fs::PermissionsExt::from_mode(0o1777),
    )
    .unwrap();
    assert_eq!(grant(), 1);
}
