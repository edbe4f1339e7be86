//! `callgate check`

use std::io::Read;
use std::process::ExitCode;

use super::{Shared, output, prompt, render};
use crate::call::Call;
use crate::error::{Error, Result};
use crate::gate::decision::Decision;
use crate::limits;
use crate::offer::Offer;
use crate::service::Service;
use crate::store::lines::next_line;
use crate::verdict::{Reason, Verdict};

#[derive(clap::Args)]
pub struct Options {
    /// Rule notation, a JSON object or a shell line, as one argument; - reads standard input
    #[arg(required_unless_present = "batch", conflicts_with = "batch")]
    call: Option<String>,
    /// Print the decision as JSON
    #[arg(long)]
    json: bool,
    /// Answer each JSON line of standard input with one
    #[arg(long)]
    batch: bool,
    /// Where the verdict is ask, ask on the terminal, and exit 0 or 2
    #[arg(long, conflicts_with = "batch")]
    prompt: bool,
    /// The session whose grants count, for calls that name none
    #[arg(long, value_name = "ID")]
    session: Option<String>,
}

#[derive(serde::Serialize)]
struct Answer {
    #[serde(flatten)]
    decision: Decision,
    offers: Vec<Offer>,
}

pub fn run(options: &Options, shared: &Shared) -> Result<ExitCode> {
    let mut service = shared.service()?;
    service.base()?;
    let place = |call: Call| {
        Call { session: call.session.clone().or(options.session.clone()), ..call }.standing_in(shared.cwd.as_deref())
    };
    let Some(text) = &options.call else {
        while let Some(line) = next_line(&mut std::io::stdin().lock())? {
            // A blank line is no call, so it gets no answer.
            if !line.as_ref().is_ok_and(|line| line.trim().is_empty()) {
                let answer =
                    line.and_then(|line| Call::from_json(&line)).and_then(|call| judge(&mut service, &place(call)));
                say!(
                    "{}",
                    output::json(
                        &answer
                            .unwrap_or_else(|error| Answer { decision: Decision::failure(error), offers: Vec::new() })
                    )?
                );
            }
        }
        return Ok(ExitCode::SUCCESS);
    };
    let call = place(if text == "-" { read_input()?.parse()? } else { text.parse()? });
    let mut answer = judge(&mut service, &call)?;
    let must_ask = options.prompt && answer.decision.verdict == Verdict::Ask;
    if must_ask {
        let (verdict, reason, message) = prompt::ask(&call, &answer.decision, &answer.offers, &mut service)?;
        answer.decision = Decision { verdict, reason, message, ..answer.decision };
    }
    match (options.json, must_ask) {
        (true, _) => say!("{}", output::json(&answer)?),
        (false, true) => say!("{}: {}", answer.decision.verdict, crate::text::visible(&answer.decision.message)),
        (false, false) => say!("{}", render::with_offers(&answer.decision, &answer.offers)),
    }
    Ok(ExitCode::from(match (answer.decision.verdict, answer.decision.reason) {
        (_, Reason::Error) => 1,
        (Verdict::Allow, _) => 0,
        (Verdict::Deny, _) => 2,
        (Verdict::Ask, _) => 3,
    }))
}

fn judge(service: &mut Service, call: &Call) -> Result<Answer> {
    let gate = service.for_call(call)?;
    let decision = gate.decide(call);
    let offers = if decision.reason.yields_to_a_grant() || decision.reason == Reason::Unattended {
        gate.offers(call)
    } else {
        Vec::new()
    };
    Ok(Answer { decision, offers })
}

/// All of standard input, which is one call.
pub fn read_input() -> Result<String> {
    let mut bytes = Vec::with_capacity(4096);
    std::io::stdin().lock().take(limits::CALL_BYTES as u64 + 1).read_to_end(&mut bytes)?;
    crate::call::check_size(bytes.len())?;
    let text = String::from_utf8(bytes).map_err(|_| Error::new("the input is not UTF-8 text"))?;
    Ok(text.strip_prefix('\u{feff}').map(str::to_owned).unwrap_or(text))
}
