//! Saving loses nothing.

use std::os::unix::fs::PermissionsExt;
use std::process::Stdio;
use std::time::Duration;

use crate::support::{POLICY, Sandbox, assert_has, rules};

const GRANT: [&str; 3] = ["approvals", "trust-verb", "npm test"];

fn grants(sandbox: &Sandbox) -> usize {
    sandbox.run(&["approvals", "list", "--json"]).json()["audiences"]["personal"]["exec"]
        .as_array()
        .map_or(0, Vec::len)
}

#[test]
fn other_bytes_the_mode_and_a_link_are_kept() {
    let (sandbox, before) = (
        Sandbox::new(),
        "\u{feff}# é\r\nrules:\r\n- deny: 'a()'   # why\r\n\r\ngrants: # mine\r\n",
    );
    sandbox.write("~/dotfiles/policy.yaml", before);
    sandbox.link(POLICY, "../dotfiles/policy.yaml");
    std::fs::set_permissions(sandbox.path(POLICY), PermissionsExt::from_mode(0o640)).unwrap();
    sandbox.run(&GRANT).ok();
    let after = sandbox.read("~/dotfiles/policy.yaml");
    assert!(
        after.starts_with(&format!("{before}  - allow: npm test *\r\n")),
        "{after:?}"
    );
    assert!(sandbox.path(POLICY).is_symlink());
    assert_eq!(
        sandbox
            .path(POLICY)
            .metadata()
            .unwrap()
            .permissions()
            .mode()
            & 0o777,
        0o640
    );

    assert_has(&sandbox.run(&GRANT).ok(), "no change");
    assert_eq!(sandbox.read(POLICY), after);
}

#[test]
fn a_malformed_or_newer_file_is_never_rewritten() {
    for text in [
        "rules:\n  - alow: x\n",
        "version: 2\nrules: []\n",
        "grants: [\n",
    ] {
        let sandbox = Sandbox::with_policy(text);
        sandbox.write(
            "settings.json",
            r#"{"permissions": {"allow": ["Bash(make:*)"]}}"#,
        );
        for arguments in [
            &GRANT[..],
            &["mode", "strict"],
            &["approvals", "revoke", "--tool", "exec", "--all"],
            &["import", "settings.json"],
            &["doctor", "--fix"],
        ] {
            assert_eq!(sandbox.run(arguments).code, 1, "{arguments:?}");
        }
        assert_has(&sandbox.feed(&[], "/deny make\n").ok(), "error: ");
        assert_eq!(sandbox.read(POLICY), text);
    }
}

#[test]
fn a_read_only_file_is_left_alone() {
    let sandbox = Sandbox::with_policy("# mine\n");
    std::fs::set_permissions(sandbox.path(POLICY), PermissionsExt::from_mode(0o444)).unwrap();
    assert_has(&sandbox.run(&GRANT).failure(), "read-only");
    assert_eq!(sandbox.read(POLICY), "# mine\n");
}

#[test]
fn a_write_that_fails_halfway_leaves_the_old_file() {
    let before = "# mine\n".repeat(1_000);
    let sandbox = Sandbox::with_policy(&before);
    assert_has(
        &sandbox
            .run_after("trap '' XFSZ; ulimit -f 1", &GRANT, "")
            .failure(),
        "cannot save",
    );
    assert_eq!(sandbox.read(POLICY), before);
    assert_eq!(sandbox.path("~/.callgate").read_dir().unwrap().count(), 1);
}

#[test]
fn fifty_savers_at_once_lose_no_grant() {
    let sandbox = Sandbox::new();
    let start = |number| {
        sandbox
            .command(&["approvals", "trust-verb", &format!("make target{number}")])
            .stdout(Stdio::null())
            .spawn()
            .unwrap()
    };
    for mut child in (0..50).map(start).collect::<Vec<_>>() {
        assert!(child.wait().unwrap().success());
    }
    assert_eq!(grants(&sandbox), 50);
}

#[test]
fn a_killed_saver_leaves_the_old_file_or_the_new() {
    let (sandbox, before) = (Sandbox::new(), rules("grants", &["allow make *"]));
    for wait in 0..60 {
        sandbox.write(POLICY, &before);
        let mut child = sandbox
            .command(&GRANT)
            .stdout(Stdio::null())
            .spawn()
            .unwrap();
        std::thread::sleep(Duration::from_micros(wait * 250));
        child.kill().unwrap();
        child.wait().unwrap();
        assert!(sandbox.read(POLICY) == before || grants(&sandbox) == 2);
    }
    sandbox.run(&GRANT).ok();
    assert_eq!(grants(&sandbox), 2);
}

#[test]
fn a_file_with_carriage_returns_for_line_ends_can_be_edited() {
    let text = crate::support::rules("grants", &["allow a *", "allow b *"]).replace('\n', "\r");
    let sandbox = Sandbox::with_policy(&text);
    sandbox
        .run(&["approvals", "add", "exec({'command': 'c *'})"])
        .ok();
    assert_eq!(["a", "c"].map(|line| sandbox.verdict(line)), ["allow"; 2]);
    sandbox.run(&["approvals", "revoke", "c"]).ok();
    assert_eq!(sandbox.read(POLICY), text);
    sandbox.write(POLICY, "mode: normal\rrule: x\r");
    assert_has(&sandbox.run(&["check", "ls"]).failure(), "2 | rule: x");
}

#[test]
fn a_deny_that_ends_up_below_an_allow_is_warned_of() {
    let sandbox = Sandbox::with_policy(&crate::support::rules(
        "rules",
        &["deny npm publish *", "allow npm *"],
    ));
    let ran = sandbox.feed(&[], "/move 1 2\n");
    assert_has(&(ran.out + &ran.err), "warning");
    sandbox.write(
        "~/.claude/settings.json",
        r#"{"permissions": {"deny": ["Bash(npm publish:*)"]}}"#,
    );
    assert_has(
        &sandbox
            .run(&["import", "{home}/.claude/settings.json"])
            .ok(),
        "outranked",
    );
}
