//! Every line gets a verdict, and each of its offers makes it pass. Lines are judged, never run.
#![no_main]

use std::sync::LazyLock;

use callgate::{Call, Gate, Reason, Verdict};

const POLICY: &str = r#"
rules:
  - deny: "exec({'command': 'git push --force *'})"
  - ask: "exec({'command': 'curl * | sh'})"
  - deny: "read({'path': '*.env'})"
  - allow: "exec({'command': 'rm -rf /tmp/*'})"
"#;

static GATE: LazyLock<Gate> =
    LazyLock::new(|| Gate::new(POLICY.parse().unwrap()).with_home("/nowhere"));

libfuzzer_sys::fuzz_target!(|line: &str| {
    let tool = if line.len().is_multiple_of(2) {
        "Bash"
    } else {
        "PowerShell"
    };
    let call = Call::new(tool, Call::shell(line).input().clone()).with_cwd("/nowhere/app");
    assert_ne!(GATE.decide(&call).reason(), Reason::Error);
    for offer in GATE.offers(&call) {
        let mut gate = GATE.clone();
        offer
            .rules()
            .iter()
            .for_each(|rule| gate.grant(rule.to_string().parse().unwrap(), offer.scope()));
        assert_eq!(gate.decide(&call).verdict(), Verdict::Allow);
    }
});
