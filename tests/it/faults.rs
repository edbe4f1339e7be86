//! Hostile input and broken surroundings never give a crash or an allow.

use std::process::Stdio;

use serde_json::json;

use crate::hooks::shell;
use crate::sandbox::{POLICY, Sandbox, assert_has, rules};

/// macOS has no such limit to set.
const LITTLE_MEMORY: &str = "ulimit -v 1000000 2>/dev/null";

#[test]
fn input_past_a_limit_is_refused_even_in_permissive_mode() {
    let sandbox = Sandbox::with_policy(&format!(
        "mode: permissive\n{}",
        rules("rules", &["deny re:^echo (a|aa)+\\1$"])
    ));
    let nested =
        |open: &str, close: &str| format!("{}ls{}", open.repeat(100_000), close.repeat(100_000));
    for call in [
        nested("(", ")"),
        nested("( ", " )"),
        nested("echo $(", ")"),
        nested("{ ", "; }"),
        nested("echo \"${x:-", "}\""),
        nested("echo $((", "))"),
        nested("if ", "; then :; fi"),
        nested("[[ ( ", " ) ]]"),
        nested("! ", ""),
        nested("env ", ""),
        nested("ls && ", ""),
        nested("ls | ", ""),
        format!("a({{'b': {}}})", nested("[", "]")),
        format!(r#"{{"tool": "a", "input": {{"b": {}}}}}"#, nested("[", "]")),
        "cat {1..999999999}".to_owned(),
        format!("cat {}", "{a,b}".repeat(40)),
        format!("x=aaaaaaaa; {}cat $x", "x=$x$x; ".repeat(60)),
        format!("echo {}c", "a".repeat(200)),
        nested("cat <(", ")"),
        nested("a=1 ", ""),
        format!("echo {}", "{".repeat(100_000)),
        format!("echo `{}`", nested("$((", "))")),
        format!("cat <<A\n{}\nA", nested("$((", "))")),
        format!("cat {}\n{}", "<<A ".repeat(50_000), "A\n".repeat(50_000)),
        format!("echo '{}'", "x".repeat(17 << 20)),
    ] {
        let ran = sandbox.run_after(LITTLE_MEMORY, &["check", "-"], &call);
        assert!(
            (1..=3).contains(&ran.code),
            "{}: {} {:.200}",
            &call[..call.len().min(40)],
            ran.code,
            ran.err
        );
    }
}

#[test]
fn a_megabyte_of_text_is_ordinary() {
    let (sandbox, text) = (
        Sandbox::with_policy(&rules("rules", &["allow write({'path': './*'})"])),
        "don't (run) $(sudo this)\n".repeat(45_000),
    );
    assert_eq!(
        sandbox.verdict(&format!("cat > a.txt <<'EOF'\n{text}EOF")),
        "allow"
    );
    assert_eq!(
        sandbox.verdict(
            &json!({"tool": "Write", "input": {"file_path": "a.txt", "content": text}}).to_string()
        ),
        "allow"
    );
}

#[test]
fn a_file_past_a_limit_is_refused() {
    let doubling: String = (1..40)
        .map(|level| format!("a{level}: &a{level} [*a{0}, *a{0}]\n", level - 1))
        .collect();
    for (text, cause) in [
        (format!("a0: &a0 [x]\n{doubling}"), "aliases expand"),
        (format!("rules: {}", "[".repeat(100_000)), "nested too deep"),
        (
            format!("rules:\n{}", "- ask: a()\n".repeat(50_001)),
            "limit of 50000 rules",
        ),
        ("# comment\n".repeat(900_000), "limit of 8 MiB"),
        (
            rules("rules", &[&format!("deny {}", "a*".repeat(300))]),
            "256 stars",
        ),
    ] {
        assert_has(
            &Sandbox::with_policy(&text)
                .run_after(LITTLE_MEMORY, &["check", "ls"], "")
                .failure(),
            cause,
        );
    }
}

#[test]
fn without_a_working_directory_a_relative_path_is_doubt() {
    let sandbox = Sandbox::new();
    assert_eq!(
        sandbox
            .run_after(
                "mkdir gone && cd gone && rmdir ../gone",
                &["check", "cat a"],
                ""
            )
            .code,
        3
    );
}

#[test]
fn a_symlink_loop_is_doubt_or_an_error() {
    let sandbox = Sandbox::new();
    sandbox.link("loop", "loop");
    assert_eq!(
        [
            sandbox.verdict("cat loop"),
            sandbox.verdict("read({'path': 'loop/a'})")
        ],
        ["ask", "ask"]
    );
    sandbox.link(POLICY, "approvals.yaml");
    assert_eq!(
        [
            sandbox.run(&["check", "ls"]).code,
            sandbox.run(&["mode", "strict"]).code
        ],
        [1, 1]
    );
}

#[test]
fn a_closed_pipe_is_no_panic_and_blocks_a_hook() {
    let sandbox = Sandbox::new();
    sandbox.write("payload.json", &shell("claude", "sudo ls").to_string());
    for (arguments, code) in [
        (&["check", "ls"][..], 1),
        (&["schema"], 1),
        (&["man"], 1),
        (&["completions", "bash"], 1),
        (&["hook", "claude"], 2),
    ] {
        let (reader, writer) = std::io::pipe().unwrap();
        drop(reader);
        let payload = std::fs::File::open(sandbox.path("payload.json")).unwrap();
        let status = sandbox
            .command(arguments)
            .stdin(payload)
            .stdout(writer)
            .stderr(Stdio::null())
            .status()
            .unwrap();
        assert_eq!(status.code(), Some(code), "{arguments:?}");
    }
}

/// The usual file system of macOS refuses such names.
#[cfg(target_os = "linux")]
#[test]
fn a_name_that_is_not_utf8_hides_nothing() {
    use std::os::unix::ffi::OsStrExt;

    let sandbox = Sandbox::new();
    let odd = sandbox.cwd.join(std::ffi::OsStr::from_bytes(b"caf\xe9"));
    std::fs::create_dir(&odd).unwrap();
    std::os::unix::fs::symlink(sandbox.path("~/.ssh/id"), odd.join("key")).unwrap();
    assert_eq!(sandbox.verdict("cat caf*/key"), "ask");
    let inside = |call| {
        sandbox
            .command(&["check", call])
            .current_dir(&odd)
            .output()
            .unwrap()
            .status
            .code()
    };
    assert_eq!(
        [inside("ls"), inside("cat key"), inside("cat k*")],
        [Some(0), Some(2), Some(2)]
    );
}
