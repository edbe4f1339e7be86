//! Policy files as people save them, and the errors for those that cannot be read.

use crate::support::{POLICY, Sandbox, assert_has};

const CLEAN: &str = "mode: normal\nrules:\n  - deny: \"exec({'command': 'ls *'})\"\n";

#[test]
fn untidy_files_load_like_clean_ones() {
    for text in [
        format!("\u{feff}{CLEAN}"),
        CLEAN.replace('\n', "\r\n"),
        CLEAN.replace("  -", "-"),
        CLEAN.replace("normal", "Normal"),
        CLEAN.replace('\n', "  \n\n"),
        format!("---\nversion: 1\n{CLEAN}grants:\ntests: []"),
    ] {
        assert_eq!(
            Sandbox::with_policy(&text).verdict("ls"),
            "deny",
            "{text:?}"
        );
    }
    for text in ["", "\u{feff}", "# nothing\n", "rules:\n", "rules: []", "{}"] {
        assert_eq!(
            Sandbox::with_policy(text).verdict("ls"),
            "allow",
            "{text:?}"
        );
    }
}

#[test]
fn a_look_alike_can_be_meant() {
    let sandbox = Sandbox::with_policy(r#"rules: [deny: "read({'path': 'a\\u00a0b – c'})"]"#);
    assert_eq!(sandbox.verdict("cat 'a\u{a0}b – c'"), "deny");
}

#[test]
fn an_error_has_the_file_the_line_a_caret_and_a_fix() {
    let wanted = "error: ~/.callgate/approvals.yaml:2: unknown key `alow`
  2 |   - alow: \"read({})\"
    |     ^
  help: did you mean `allow`?
  write: allow
";
    assert_eq!(
        Sandbox::with_policy("rules:\n  - alow: \"read({})\"\n")
            .run(&["check", "ls"])
            .failure(),
        wanted
    );
}

#[test]
fn each_mistake_is_named_with_its_line() {
    for (line, cause) in [
        ("\t- deny: \"a({})\"", "tab"),
        ("  - deny: exec({'command': 'ls'})", "must be in quotes"),
        ("  - deny: “exec({'command': 'ls'})”", "curly quotes"),
        ("  - deny: \"exec({‘command’: ‘ls’})\"", "curly quotes"),
        ("  - deny: \"exec({'command': 're:\\bls'})\"", "backspace"),
        ("  - deny: \"exec({'command': 're:\\d'})\"", "backslash"),
        (
            "  - deny: \"exec({'command': 'git\u{a0}push *'})\"",
            "special space",
        ),
        (
            "  - ask: \"exec({'command': 'git\u{200b} push *'})\"",
            "invisible character",
        ),
        (
            "  - deny: \"exec({'command': 'git reset –hard *'})\"",
            "typographic dash",
        ),
        ("  - deny: \"exec({'command': 're:(ls'})\"", "broken regex"),
        (
            "  - deny: \"exec({'command': 're:[z-a]'})\"",
            "broken regex",
        ),
        ("  - deny: \"exec({'command': 'ls'}\"", "expected `)`"),
        ("  - deny: \"exec({'@efect': 'risky'})\"", "@effect"),
        (
            "  - deny: \"a({'b': {'c': 1}, 'b.c': 2})\"",
            "'b.c' is given twice",
        ),
        ("  - allow: \"ex\u{61c}ec({})\"", "invisible character"),
        ("  - {deny: a(), allow: a()}", "exactly one"),
        ("  - {allow: a(), expires: soon}", "is not a time"),
        ("  - {allow: a(), audience: teem}", "team"),
        ("grants: [deny: a()]", "a grant can only allow"),
        ("disable_guards: [credential]", "credentials"),
        ("version: 2", "upgrade callgate"),
        ("rules: []", "twice"),
        ("rule: []", "did you mean `rules`"),
    ] {
        let error = Sandbox::with_policy(&format!("{CLEAN}{line}\n"))
            .run(&["check", "ls"])
            .failure();
        assert_has(&error, "approvals.yaml:4: ");
        assert_has(&error, cause);
    }
    assert_has(
        &Sandbox::with_policy("mode: yolo")
            .autonomous()
            .run(&["check", "ls"])
            .failure(),
        "yolo cannot be saved",
    );
}

#[test]
fn a_policy_that_cannot_be_read_is_never_an_empty_one() {
    let sandbox = Sandbox::new();
    sandbox.link(POLICY, "gone.yaml");
    assert_has(&sandbox.run(&["check", "ls"]).failure(), "cannot read");
    std::fs::write(sandbox.path("~/.callgate/gone.yaml"), b"\xff\xfer\0").unwrap();
    assert_has(&sandbox.run(&["check", "ls"]).failure(), "UTF-8");
}

#[test]
fn a_team_can_describe_its_own_program_and_tool() {
    let sandbox = Sandbox::with_policy(
        "commands:
  acme status: {safe: --json, operands: text}
  acme exec: {operands: command, style: posix}
tools:
  files/fetch: {fields: {name: {kind: path}}}
rules:
  - allow: \"files/fetch({'name': 'docs/*'})\"
",
    );
    for (call, verdict) in [
        ("acme status --json web", "allow"),
        ("acme status --wipe", "ask"),
        ("acme exec ls", "allow"),
        ("acme exec sudo ls", "deny"),
        ("files/fetch({'name': './docs/a'})", "allow"),
        ("files/fetch({'name': 'docs/../a'})", "ask"),
    ] {
        assert_eq!(sandbox.verdict(call), verdict, "{call}");
    }
}
