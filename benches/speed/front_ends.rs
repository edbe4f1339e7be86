//! The time that the proxy and the Python client add to one call.

use std::io::{BufRead, BufReader, Write};
use std::process::{Command, Stdio};
use std::sync::Mutex;

use crate::processes::Bench;
use crate::{medians, policy};

const CALLGATE: &str = env!("CARGO_BIN_EXE_callgate");
/// Takes a line as the sign to judge one call, or with `idle` to do nothing, and then sends it
/// back.
const CLIENT: &str = r#"
import sys, callgate
gate = callgate.Gate(binary=sys.argv[1])
for line in sys.stdin:
    assert "idle" in sys.argv or gate.check("exec", {"command": "git status"})
    print(line, end="", flush=True)
"#;

/// A function that sends a call to the process, and waits until it comes back.
fn echo(bench: &Bench, words: &[&str]) -> impl Fn() + use<> {
    let home = tempfile::tempdir().unwrap();
    std::fs::create_dir(home.path().join(".callgate")).unwrap();
    std::fs::write(
        home.path().join(".callgate/approvals.yaml"),
        policy(50) + "  - allow: box/look({})\n",
    )
    .unwrap();
    let (program, arguments) = words.split_first().unwrap();
    let mut command = Command::new(program);
    command
        .args(arguments)
        .env("HOME", home.path())
        .env("PYTHONPATH", concat!(env!("CARGO_MANIFEST_DIR"), "/python"))
        .current_dir(bench.project());
    #[expect(
        clippy::zombie_processes,
        reason = "it ends with its input, when the benchmark does"
    )]
    let mut child = command
        .stdin(Stdio::piped())
        .stdout(Stdio::piped())
        .spawn()
        .expect(program);
    let pipes = Mutex::new((
        child.stdin.take().unwrap(),
        BufReader::new(child.stdout.take().unwrap()),
        home,
    ));
    let call =
        r#"{"jsonrpc":"2.0","id":1,"method":"tools/call","params":{"name":"look","arguments":{"topic":"speed"}}}"#
            .to_owned()
            + "\n";
    move || {
        let (mut pipes, mut back) = (pipes.lock().unwrap(), String::new());
        let (input, output, _) = &mut *pipes;
        input
            .write_all(call.as_bytes())
            .and_then(|()| output.read_line(&mut back))
            .unwrap();
        assert_eq!(back, call);
    }
}

pub fn report_added_time(bench: &Bench) {
    println!("time added to a call");
    for (name, with, without) in [
        (
            "the proxy",
            &[CALLGATE, "proxy", "--name", "box", "--", "cat"][..],
            &["cat"][..],
        ),
        (
            "the Python client",
            &["python3", "-Bc", CLIENT, CALLGATE],
            &["python3", "-Bc", CLIENT, CALLGATE, "idle"],
        ),
    ] {
        if let [with, without] =
            medians(2_000, &[&echo(bench, with), &echo(bench, without)]).as_slice()
        {
            println!(
                "{:6.2}x  {name} adds {:.2?} ({with:.2?} against {without:.2?})",
                with.div_duration_f64(*without),
                with.saturating_sub(*without)
            );
        }
    }
}
