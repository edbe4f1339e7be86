//! Whatever reads as a rule, in any form, is saved as text that reads as the same rule, and matching it never fails.
#![no_main]

use callgate::{Call, Gate, Policy, Reason, Rule, Scope, Verdict};

libfuzzer_sys::fuzz_target!(|text: &str| {
    for verdict in [Verdict::Allow, Verdict::Deny] {
        let rules = Rule::read(text, verdict).inspect_err(|error| drop(error.to_string()));
        for rule in rules.unwrap_or_default() {
            assert_eq!(rule.long().parse::<Rule>().ok().as_ref(), Some(&rule));

            let mut gate = Gate::new(Policy::default()).with_home("/nowhere");
            gate.grant(rule, Scope::default());
            if let Ok(call) = text.parse::<Call>() {
                assert_ne!(
                    gate.decide(&call.with_cwd("/nowhere/app")).reason(),
                    Reason::Error
                );
            }
        }
    }
});
