//! `callgate mcp` and `callgate run`.

use std::io::{BufRead, BufReader, Lines, Write};
use std::os::unix::fs::PermissionsExt;
use std::process::{Child, ChildStdout, Stdio};

use serde_json::{Value, json};

use crate::support::hooks::shell;
use crate::support::{BINARY, POLICY, Ran, Sandbox, assert_has, rules};

struct Client {
    server: Child,
    replies: Lines<BufReader<ChildStdout>>,
}

impl Client {
    fn connect(sandbox: &Sandbox, arguments: &[&str]) -> Self {
        let mut server = sandbox
            .command(arguments)
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .spawn()
            .unwrap();
        let mut client = Self {
            replies: BufReader::new(server.stdout.take().unwrap()).lines(),
            server,
        };
        let hello = json!({"protocolVersion": "2025-11-25", "capabilities": {}, "clientInfo": {"name": "test", "version": "1"}});
        assert_eq!(
            client.request("initialize", hello)["serverInfo"]["name"],
            "callgate"
        );
        client.send(&json!({"jsonrpc": "2.0", "method": "notifications/initialized"}));
        client
    }

    fn send(&self, message: &Value) {
        writeln!(self.server.stdin.as_ref().unwrap(), "{message}").unwrap();
    }

    fn request(&mut self, method: &str, params: Value) -> Value {
        self.send(&json!({"jsonrpc": "2.0", "id": 1, "method": method, "params": params}));
        self.replies
            .next()
            .unwrap()
            .unwrap()
            .parse::<Value>()
            .unwrap()["result"]
            .take()
    }

    fn approve(&mut self, arguments: Value) -> Value {
        self.request(
            "tools/call",
            json!({"name": "approve", "arguments": arguments}),
        )["content"][0]["text"]
            .as_str()
            .unwrap()
            .parse()
            .unwrap()
    }

    fn shell(&mut self, line: &str) -> Value {
        self.approve(json!({"tool_name": "Bash", "input": {"command": line, "timeout": 5}, "tool_use_id": "1"}))
    }
}

impl Drop for Client {
    fn drop(&mut self) {
        self.server.wait().unwrap();
    }
}

#[test]
fn the_approver_denies_by_default_and_sees_edits() {
    let sandbox = Sandbox::new();
    let mut client = Client::connect(&sandbox, &["mcp"]);
    assert_eq!(
        client.request("tools/list", json!({}))["tools"][0]["name"],
        "approve"
    );
    assert_eq!(
        client.shell("ls"),
        json!({"behavior": "allow", "updatedInput": {"command": "ls", "timeout": 5}})
    );
    assert_has(
        client.shell("make")["message"].as_str().unwrap(),
        "approval_required_unattended",
    );
    assert_eq!(client.approve(json!({"input": 3}))["behavior"], "deny");
    sandbox.write(POLICY, &rules("rules", &["allow make"]));
    assert_eq!(client.shell("make")["behavior"], "allow");
    sandbox.write(POLICY, "rules: [");
    assert_eq!(client.shell("ls")["behavior"], "deny");
}

#[test]
fn observing_allows_everything_and_records_the_real_verdict() {
    assert_has(
        &Sandbox::new().run(&["mcp", "--observe"]).failure(),
        "ALLOW_AUTONOMOUS",
    );
    let sandbox = Sandbox::new().autonomous();
    assert_eq!(
        Client::connect(&sandbox, &["mcp", "--observe"]).shell("sudo ls")["behavior"],
        "allow"
    );
    let record = sandbox.run(&["log", "--json"]).json();
    assert_eq!(
        (&record["verdict"], &record["observed"]),
        (&json!("deny"), &json!(true))
    );
}

/// Runs a job that asks the hook about one line, and then exits with `code`.
fn job(sandbox: &Sandbox, line: &str, code: u8) -> Ran {
    sandbox.write("payload.json", &shell("gemini", line).to_string());
    sandbox.run(&[
        "run",
        "--",
        "sh",
        "-c",
        &format!("\"$0\" hook <payload.json; exit {code}"),
        BINARY,
    ])
}

#[test]
fn a_run_counts_only_its_own_denials() {
    let sandbox = Sandbox::new();
    let denied = job(&sandbox, "make all", 0);
    assert_eq!(denied.code, 2);
    assert_has(&denied.err, "1 call denied:\n  make all");
    assert_eq!(
        [
            job(&sandbox, "ls", 0).code,
            job(&sandbox, "ls", 7).code,
            job(&sandbox, "make", 7).code
        ],
        [0, 1, 1]
    );
    assert_has(
        &sandbox.run(&["run", "--", "./missing"]).failure(),
        "cannot start",
    );
}

/// Runs a stand-in for Claude Code that saves its arguments and prints `last_line`.
fn claude(sandbox: &Sandbox, last_line: &Value, flags: &[&str]) -> Ran {
    sandbox.write(
        "claude",
        &format!("#!/bin/sh\nprintf '%s\\n' \"$@\" >arguments\necho '{last_line}'\n"),
    );
    std::fs::set_permissions(sandbox.path("claude"), PermissionsExt::from_mode(0o755)).unwrap();
    sandbox.run(&[&["run", "--", "./claude", "-p", "go"], flags].concat())
}

#[test]
fn claude_is_wired_to_the_approver_and_its_result_decides() {
    let sandbox = Sandbox::new();
    let clean = json!({"type": "result", "is_error": false, "result": "done"});
    assert_eq!(
        claude(&sandbox, &clean, &["--settings", r#"{"model": "m"}"#]).ok(),
        "done\n"
    );
    for wanted in [
        "--permission-prompt-tool\nmcp__callgate__approve\n",
        r#"{"model":"m","permissions":{"ask":["*"]}}"#,
    ] {
        assert_has(&sandbox.read("arguments"), wanted);
    }
    assert_has(
        &claude(&sandbox, &clean, &["--allowedTools", "Bash"]).err,
        "bypass the gate",
    );
    assert_has(
        &claude(&sandbox, &json!({"type": "system"}), &[]).failure(),
        "no result",
    );
    assert_eq!(
        claude(&sandbox, &json!({"type": "result", "is_error": true}), &[]).code,
        1
    );
    let denials = json!([{"tool_name": "Bash", "tool_input": {"command": "make"}}]);
    assert_eq!(
        claude(
            &sandbox,
            &json!({"type": "result", "permission_denials": denials}),
            &[]
        )
        .code,
        2
    );
}

#[test]
fn a_run_warns_when_its_host_has_no_hook() {
    let sandbox = Sandbox::new();
    sandbox.link("gemini", "/usr/bin/true");
    assert_has(
        &sandbox.run(&["run", "--", "./gemini"]).err,
        "nothing gates this run",
    );
    sandbox.run(&["install", "gemini"]).ok();
    assert_eq!(sandbox.run(&["run", "--", "./gemini"]).err, "");
}

#[test]
fn a_signal_reaches_the_job() {
    let script = "trap 'echo stopped; exit 3' TERM; kill $PPID; for i in 1 2 3 4 5 6 7 8 9; do sleep 1; done";
    let ran = Sandbox::new().run(&["run", "--", "sh", "-c", script]);
    assert_eq!((ran.code, ran.out.as_str()), (1, "stopped\n"));
}

#[test]
fn a_denial_counts_even_where_it_cannot_be_noted() {
    let mut sandbox = Sandbox::new();
    sandbox.write("~/tmp/x", "");
    sandbox.write(
        "call.json",
        &crate::support::hooks::shell("claude", "make").to_string(),
    );
    sandbox.env.push(("TMPDIR", sandbox.fill("{home}/tmp")));
    for job in [
        "trap '' XFSZ; ulimit -f 0; HOOK",
        "HOOK; rm ~/tmp/*",
        "rm ~/tmp/*; HOOK",
    ] {
        let job = job.replace("HOOK", "\"$0\" hook claude < call.json");
        assert_eq!(
            sandbox
                .run(&["run", "--", "sh", "-c", &job, crate::support::BINARY])
                .code,
            2,
            "{job}"
        );
    }
}

#[test]
fn signals_reach_the_job_once_and_a_stopped_run_is_no_success() {
    let sandbox = Sandbox::new();
    let job = |signal: &str| {
        format!(
            "trap 'echo caught; exit 0' {signal}; kill -{signal} $PPID; for i in 1 2 3 4 5 6 7 8 9; do sleep 0.3; done"
        )
    };
    for (setup, signal, code, out) in [
        (":", "USR1", 0, "caught\n"),
        (":", "TERM", 1, "caught\n"),
        ("trap '' HUP", "HUP", 0, ""),
    ] {
        let ran = sandbox.run_after(setup, &["run", "--", "sh", "-c", &job(signal)], "");
        assert_eq!((ran.code, ran.out.as_str()), (code, out), "{signal}");
    }
    let mut terminal = sandbox.terminal(&[
        "run",
        "--",
        "sh",
        "-c",
        "trap 'echo caught' INT; echo ready; sleep 30 & wait; sleep 1; kill $!",
    ]);
    crate::support::press(&mut terminal, "", "ready");
    crate::support::press(&mut terminal, "\u{3}", "caught");
    assert!(!crate::support::leave(terminal).0.contains("caught"));
}
