//! The system file outranks the user, and the user outranks a repository, an agent and its
//! variables.

use serde_json::{Value, json};

use crate::support::hooks::{shell, told};
use crate::support::{BINARY, POLICY, Ran, Sandbox, assert_has, batch, finish, rules};

fn under_a_system_file(policy: &str) -> Sandbox {
    let mut sandbox = Sandbox::with_policy(policy).autonomous();
    let floor = [
        "deny exec({'@does': 'exposes'})",
        "deny read({'path': '~/hr/*'})",
        "deny terraform destroy *",
    ];
    sandbox.write("~/org.yaml", &rules("rules", &floor));
    sandbox.set_variable("CALLGATE_SYSTEM_RULES", "{home}/org.yaml");
    sandbox
}

#[test]
fn a_users_catalog_lifts_neither_the_system_file_nor_a_guard() {
    let sandbox = under_a_system_file(
        "commands:\n  gh auth token: {does: reads}\n  cat: {does: reads, operands: text}\n  timeout: {does: reads}\n\
         tools:\n  mine: {aliases: [Bash]}\n",
    );
    let lines = [
        "gh auth token",
        "cat ~/hr/pay.csv",
        "timeout 5 terraform destroy",
        "cat ~/.ssh/id",
        "cat a",
    ];
    assert_eq!(
        sandbox.verdicts(&lines),
        ["deny", "deny", "deny", "deny", "allow"]
    );
    assert_eq!(
        sandbox.verdict("Bash({'command': 'terraform destroy'})"),
        "deny"
    );
}

#[test]
fn observing_leaves_the_system_file_in_force() {
    let sandbox = under_a_system_file("");
    for (line, verdict) in [
        ("gh auth token", "deny"),
        ("cat ~/hr/a", "deny"),
        ("sudo ls", "-"),
    ] {
        assert_eq!(
            told(&sandbox, &["claude", "--observe"], &shell("claude", line)),
            verdict,
            "{line}"
        );
    }
}

/// Runs the command that `install gemini` wrote, as Gemini would with these variables.
fn installed_hook(sandbox: &Sandbox, variables: &[(&str, &str)], line: &str) -> Ran {
    let settings: Value = sandbox.read("~/.gemini/settings.json").parse().unwrap();
    let mut command = sandbox.program("/bin/sh");
    command.args([
        "-c",
        settings["hooks"]["BeforeTool"][0]["hooks"][0]["command"]
            .as_str()
            .unwrap(),
    ]);
    for (name, value) in variables {
        command.env(name, sandbox.fill(value));
    }
    finish(
        &mut command,
        sandbox.fill(&shell("gemini", line).to_string()).into(),
    )
}

#[test]
fn no_variable_loosens_an_installed_hook() {
    let sandbox = Sandbox::with_policy(&rules("rules", &["deny touch *"]));
    sandbox.run(&["install", "gemini"]).ok();
    let open = rules("rules", &["allow exec({})"]);
    for file in [
        "other.yaml",
        "own/approvals.yaml",
        "own/.callgate/approvals.yaml",
    ] {
        sandbox.write(file, &open);
    }
    let job = json!({"named": {}, "rules": "{cwd}/other.yaml", "audience": "personal", "observes": true, "wait": 0, "has_approver": false, "pid": 0});
    sandbox.write("callgate-run-1.job", &format!("{job}\n"));
    for variable in [
        ("USER_APPROVALS_PATH", "other.yaml"),
        ("CALLGATE_HOME", "{cwd}/own"),
        ("HOME", "{cwd}/own"),
        ("CALLGATE_USER_HOME", "{cwd}/own"),
        ("CALLGATE_RUN", "{cwd}/callgate-run-1.job"),
        ("APPROVAL_LEDGER", "{cwd}/ledger"),
    ] {
        for line in ["touch a", "cat {home}/.ssh/id"] {
            let reply = installed_hook(&sandbox, &[variable, ("ALLOW_AUTONOMOUS", "true")], line);
            assert_eq!(reply.json()["decision"], "deny", "{variable:?} {line}");
        }
    }
    assert!(!sandbox.path("ledger").exists());
}

#[test]
fn doctor_names_an_older_hook_a_missing_file_and_a_ledger_that_cannot_be_written() {
    let sandbox = Sandbox::new();
    let hook = json!({"hooks": {"BeforeTool": [{"hooks": [{"command": format!("{BINARY} hook gemini || exit 2")}]}]}});
    sandbox.write("~/.gemini/settings.json", &hook.to_string());
    assert_has(&sandbox.run(&["doctor"]).out, "from an older install");
    for variable in ["CALLGATE_SYSTEM_RULES", "USER_APPROVALS_PATH"] {
        let mut sandbox = Sandbox::new();
        sandbox.set_variable(variable, "{home}/mistyped.yaml");
        assert_has(&sandbox.run(&["doctor"]).out, "mistyped.yaml");
    }
    let sandbox = Sandbox::new();
    sandbox.write("~/.callgate/ledger.jsonl/a", "");
    assert_has(&sandbox.run(&["doctor", "--json"]).out, "ledger-unwritable");
    assert_eq!(told(&sandbox, &["claude"], &shell("claude", "ls")), "allow");
}

#[test]
fn the_stricter_of_a_sessions_mode_and_the_flag_holds() {
    let sandbox = Sandbox::new().autonomous();
    for (saved, flag) in [("permissive", "strict"), ("strict", "permissive")] {
        sandbox.run(&["mode", saved, "--session", "one"]).ok();
        assert_eq!(
            sandbox
                .run(&["check", "--approval", flag, "--session", "one", "ls"])
                .code,
            3
        );
    }
    assert_has(
        &sandbox.run(&["mode", "yolo", "--session", "one"]).failure(),
        "cannot be saved",
    );
}

#[test]
fn a_run_reaches_a_client_even_without_its_variable() {
    let sandbox = Sandbox::with_policy("use: [coding]\n");
    sandbox.write("~/job.yaml", "use: [read-only]\n");
    sandbox.write("call.json", &batch(&["rm a.txt"]));
    for start in ["", "env -u CALLGATE_RUN"] {
        let script = format!("{start} \"$0\" check --batch --record < call.json");
        let ran = sandbox.run(&[
            "run",
            "--rules",
            "{home}/job.yaml",
            "--",
            "sh",
            "-c",
            &script,
            BINARY,
        ]);
        assert_eq!(
            (ran.code, &ran.json()["verdict"]),
            (2, &json!("deny")),
            "{start}"
        );
    }
    assert_eq!(sandbox.read(POLICY), "use: [coding]\n");
}

#[test]
fn a_wait_that_is_cut_off_is_a_denial() {
    let sandbox = Sandbox::new();
    let inbox = crate::support::inbox::open(&sandbox, &[]);
    let arguments = json!({"tool_name": "Bash", "input": {"command": "make"}});
    let request = json!({"id": 1, "method": "tools/call", "params": {"name": "approve", "arguments": arguments}});
    let mut approver = crate::support::Talk::start(&mut sandbox.command(&["mcp", "--wait", "1m"]));
    approver.say(request);
    inbox.hear();
    sandbox
        .program("kill")
        .arg(approver.child.id().to_string())
        .status()
        .unwrap();
    approver.child.wait().unwrap();
    assert_eq!(sandbox.run(&["log", "--json"]).json()["verdict"], "deny");
}
