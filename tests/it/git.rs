//! What Git's configuration and ignore files mean for a verdict.

use crate::support::{Sandbox, rules};

const UPSTREAM: &str = "[push]\n\tdefault = upstream\n";

/// On a branch `topic` that tracks `origin/main`, under a policy that protects `main`.
fn protected() -> Sandbox {
    let deny = "deny exec({'command': 'git push *', '@branch': 'main'})";
    let sandbox = Sandbox::with_policy(&rules("rules", &[deny, "allow git push *"]));
    sandbox.write(".git/HEAD", "ref: refs/heads/topic\n");
    sandbox.write(
        ".git/config",
        "[branch \"topic\"]\n\tremote = origin\n\tmerge = refs/heads/main\n",
    );
    sandbox
}

#[test]
fn a_setting_counts_in_every_file_that_git_reads() {
    for (variable, file) in [
        (None, "~/.gitconfig"),
        (None, "~/.config/git/config"),
        (
            Some(("XDG_CONFIG_HOME", "{home}/moved")),
            "~/moved/git/config",
        ),
        (Some(("GIT_CONFIG_GLOBAL", "{home}/own")), "~/own"),
        (Some(("GIT_CONFIG_SYSTEM", "{home}/own")), "~/own"),
    ] {
        let mut sandbox = protected();
        if let Some((name, value)) = variable {
            sandbox.env.push((name, sandbox.fill(value)));
        }
        assert_eq!(sandbox.verdict("git push"), "allow", "{file}");
        sandbox.write(file, UPSTREAM);
        assert_ne!(sandbox.verdict("git push"), "allow", "{file}");
    }
}

#[test]
fn a_setting_counts_through_an_include() {
    for section in [
        "include",
        "includeIf \"gitdir:~/app/\"",
        "includeIf \"onbranch:topic\"",
    ] {
        let sandbox = protected();
        sandbox.write("~/.gitconfig", &format!("[{section}]\n\tpath = more\n"));
        sandbox.write("~/more", "[user]\n\tname = me\n");
        assert_eq!(sandbox.verdict("git push"), "allow", "{section}");
        sandbox.write("~/more", UPSTREAM);
        assert_ne!(sandbox.verdict("git push"), "allow", "{section}");
    }
}

#[test]
fn a_setting_counts_in_the_environment() {
    let mut sandbox = protected();
    for (name, value) in [
        ("GIT_CONFIG_COUNT", "1"),
        ("GIT_CONFIG_KEY_0", "push.default"),
        ("GIT_CONFIG_VALUE_0", "upstream"),
    ] {
        sandbox.env.push((name, value.to_owned()));
    }
    assert_ne!(sandbox.verdict("git push"), "allow");
}

#[test]
fn a_setting_counts_in_a_worktrees_own_file() {
    let sandbox = protected();
    sandbox.write(
        ".git/config",
        &(sandbox.read(".git/config") + "[extensions]\n\tworktreeConfig = true\n"),
    );
    sandbox.write(".git/config.worktree", UPSTREAM);
    assert_ne!(sandbox.verdict("git push"), "allow");
}

#[test]
fn a_setting_counts_where_the_git_folder_lies_elsewhere() {
    let sandbox = protected();
    std::fs::rename(sandbox.path(".git"), sandbox.path("~/store")).unwrap();
    sandbox.write(".git", "gitdir: ../store\n");
    assert_eq!(sandbox.verdict("git push"), "allow");
    sandbox.write(
        "~/store/config",
        &(sandbox.read("~/store/config") + UPSTREAM),
    );
    assert_ne!(sandbox.verdict("git push"), "allow");
}

#[test]
fn an_odd_or_broken_file_is_not_an_empty_one() {
    let long = "# comment\n".repeat(10_000) + UPSTREAM;
    for text in [
        &b"[user]\n\tname = Ren\xe9\n[push]\n\tdefault = upstream\n"[..],
        long.as_bytes(),
        b"[push] default = upstream\n",
        b"[push\n",
    ] {
        let sandbox = protected();
        std::fs::write(sandbox.path("~/.gitconfig"), text).unwrap();
        assert_ne!(sandbox.verdict("git push"), "allow");
    }
}

#[test]
fn a_harmless_setting_causes_no_doubt() {
    for text in [
        "[color]\n\tpush = auto\n",
        "[remote \"origin\"]\n\tmirror = false\n",
        "[alias]\n\tpush = push\n",
        "[push]\n\tdefault = matching\n\tdefault = simple\n",
    ] {
        let sandbox = protected();
        sandbox.write("~/.gitconfig", text);
        assert_eq!(sandbox.verdict("git push origin topic"), "allow", "{text}");
    }
}

#[test]
fn a_search_sees_a_file_that_a_nearer_ignore_file_brings_back() {
    for file in ["sub/.gitignore", ".ignore", "sub/.rgignore"] {
        let sandbox =
            Sandbox::with_policy(&rules("rules", &["deny read({'path': '*/secret.txt'})"]));
        sandbox.write(".gitignore", "secret.txt\n");
        sandbox.write("sub/secret.txt", "TOP");
        assert_eq!(sandbox.verdict("rg TOP"), "allow");
        sandbox.write(file, "!secret.txt\n");
        assert_eq!(sandbox.verdict("rg TOP"), "ask", "{file}");
    }
}

#[test]
fn a_push_of_main_is_seen_without_a_plain_head_file() {
    let on_main = || {
        let sandbox = protected();
        sandbox.write(".git/HEAD", "ref: refs/heads/main\n");
        sandbox
    };
    let mut inherited = on_main();
    std::fs::rename(inherited.path(".git"), inherited.path("~/store")).unwrap();
    inherited.set_variable("GIT_DIR", "{home}/store");
    let bare = on_main();
    bare.write("~/bare/HEAD", "ref: refs/heads/main\n");
    bare.write("~/bare/objects/a", "");
    bare.write("~/bare/refs/a", "");
    let linked = protected();
    std::fs::remove_file(linked.path(".git/HEAD")).unwrap();
    linked.link(".git/HEAD", "refs/heads/main");
    let symbolic = protected();
    symbolic.write(".git/refs/heads/topic", "ref: refs/heads/main\n");
    for (sandbox, line) in [
        (inherited, "git push origin HEAD"),
        (bare, "cd ~/bare && git push origin HEAD"),
        (linked, "git push origin HEAD"),
        (symbolic, "git push origin topic"),
    ] {
        assert_ne!(sandbox.verdict(line), "allow", "{line}");
    }
}
