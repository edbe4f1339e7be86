//! An agent loop with the gate inside it. It prints what it would run, and runs nothing.
//!
//!     cargo run --example embed

use std::error::Error;

use callgate::{Call, Gate, Offer, Verdict};

const POLICY: &str = r#"
rules:
  - deny: "exec({'command': 'git push --force *'})"
    reason: Use --force-with-lease.
"#;

fn main() -> Result<(), Box<dyn Error>> {
    // `Gate::for_user(".")` would load the user's and the project's files in place of this policy.
    let mut gate = Gate::new(POLICY.parse()?);

    for line in [
        "git status",
        "npm test -- auth",
        "npm test -- billing",
        "git push -f",
    ] {
        let call = Call::shell(line);
        let decision = gate.decide(&call);
        println!("{:5} {line}: {}", decision.verdict(), decision.message());
        if decision.verdict() == Verdict::Ask
            && let Some(offer) = choose(gate.offers(&call))?
        {
            offer
                .rules()
                .iter()
                .for_each(|rule| gate.grant(rule.clone(), offer.scope()));
        }
    }
    Ok(())
}

fn choose(offers: Vec<Offer>) -> std::io::Result<Option<Offer>> {
    for (number, offer) in (1..).zip(&offers) {
        println!("      {number}  {}", offer.label());
    }
    println!("      Type a number to allow that from now on, or Enter to refuse.");
    let mut answer = String::new();
    std::io::stdin().read_line(&mut answer)?;
    Ok((1..)
        .zip(offers)
        .find(|(number, _)| answer.trim().parse() == Ok(*number))
        .map(|(_, offer)| offer))
}
