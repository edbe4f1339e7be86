//! Broken surroundings never give a crash or an allow.

use std::process::Stdio;

use crate::support::hooks::shell;
use crate::support::{POLICY, Sandbox};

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
