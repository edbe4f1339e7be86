//! An agent that uses the user's own files: it records each decision, and saves what the person approves.
//!
//!     cargo run --example remember -- 'npm test'

use callgate::{Call, Error, Keep, Service, Verdict};

fn main() -> Result<(), Error> {
    let mut service = Service::for_user()?;
    for call in std::env::args().skip(1).map(Call::shell) {
        let decision = service.decide(&call);
        println!(
            "{} (recorded as {})",
            decision.verdict(),
            service.record("example", &call, &decision)?
        );
        for part in decision.parts() {
            println!("  {:5} {}: {}", part.verdict(), part.call(), part.why());
        }
        let offers = if decision.verdict() == Verdict::Ask {
            service.offers(&call)
        } else {
            Vec::new()
        };
        if let Some(offer) = offers.first() {
            println!("Allow {} from now on? [y/N]", offer.label());
            if std::io::stdin()
                .lines()
                .next()
                .transpose()?
                .is_some_and(|answer| answer == "y")
            {
                println!("{}", service.save(&call, offer, Keep::Anywhere)?);
            }
        }
    }
    Ok(())
}
