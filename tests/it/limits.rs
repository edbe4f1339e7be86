//! Input past a limit gets a refusal, and never a crash or an allow.

use serde_json::json;

use crate::support::{Sandbox, assert_has, rules};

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
fn the_limits_hold_for_a_file_with_all_that_it_uses() {
    let sandbox = Sandbox::with_policy("use: [a.yaml, b.yaml, c.yaml]\n");
    for name in ["a", "b", "c"] {
        sandbox.write(
            &format!("~/.callgate/{name}.yaml"),
            &format!("# {name}{}\n", "x".repeat(3 << 20)),
        );
    }
    assert!(sandbox.run(&["check", "ls"]).failure().contains("limit"));
}

#[test]
fn values_may_not_nest_past_their_limit() {
    for (depth, verdict) in [(60, "allow"), (70, "deny")] {
        let call = format!(
            r#"{{"tool": "read", "input": {{"path": "a", "x": {}{}}}}}"#,
            "[".repeat(depth),
            "]".repeat(depth)
        );
        assert_eq!(Sandbox::new().verdicts_for(&call), [verdict]);
    }
}

#[test]
fn a_body_past_a_limit_asks_since_the_rest_may_hold_a_deny() {
    let sandbox = Sandbox::with_policy(&format!(
        "use: [coding]\n{}",
        rules("rules", &["deny git push *"])
    ));
    sandbox.write(
        "large.sh",
        &format!("{}git push\n", "# filler\n".repeat(200_000)),
    );
    for depth in 0..12 {
        sandbox.write(&format!("s{depth}.sh"), &format!("sh s{}.sh\n", depth + 1));
    }
    sandbox.write("s12.sh", "git push\n");
    for line in ["sh large.sh", "sh s0.sh"] {
        let decision = sandbox.decide(line);
        assert_eq!(decision["verdict"], "ask", "{line}");
        assert_has(decision["message"].as_str().unwrap(), "limit");
    }
    assert_eq!(sandbox.decide("sh s9.sh")["verdict"], "deny");
}

#[test]
fn a_search_past_its_limit_asks_only_if_a_stop_could_lie_in_the_rest() {
    let sandbox = Sandbox::with_policy("");
    for number in 0..51_000 {
        sandbox.write(&format!("many/{number}"), "");
    }
    assert_eq!(sandbox.decide("grep -r x .")["verdict"], "allow");
    sandbox.write(
        crate::support::POLICY,
        "rules:\n  - deny: \"read({'path': '*.csv'})\"\n",
    );
    assert_eq!(sandbox.decide("grep -r x .")["verdict"], "ask");
}
