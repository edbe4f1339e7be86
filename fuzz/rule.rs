//! Whatever parses as a rule prints as text that parses to the same rule, and matching it never fails.
#![no_main]

use callgate::{Call, Gate, Policy, Reason, Rule, Scope};

libfuzzer_sys::fuzz_target!(|text: &str| {
    let Ok(rule) = text
        .parse::<Rule>()
        .inspect_err(|error| drop(error.to_string()))
    else {
        return;
    };
    assert_eq!(rule.to_string().parse::<Rule>().ok().as_ref(), Some(&rule));

    let mut gate = Gate::new(Policy::default()).with_home("/nowhere");
    gate.grant(rule, Scope::default());
    if let Ok(call) = text.parse::<Call>() {
        assert_ne!(
            gate.decide(&call.with_cwd("/nowhere/app")).reason(),
            Reason::Error
        );
    }
});
