//! `callgate check`

use std::io::Read;
use std::process::ExitCode;

use super::doorkeeper::{Case, Doorkeeper};
use super::rpc::Fields;
use super::time::Wait;
use super::{Shared, output, prompt, render};
use crate::call::Call;
use crate::error::{Error, Result};
use crate::gate::decision::Decision;
use crate::gate::offer::Offer;
use crate::limits;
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
    /// Write each decision to the ledger
    #[arg(long)]
    record: bool,
    #[command(flatten)]
    wait: Wait,
}

#[derive(serde::Serialize)]
struct Answer<'a> {
    version: u32,
    #[serde(skip_serializing_if = "Option::is_none")]
    id: Option<&'a serde_json::value::RawValue>,
    #[serde(flatten)]
    decision: &'a Decision,
    offers: &'a [Offer],
}

pub fn run(options: &Options, shared: &Shared) -> Result<ExitCode> {
    let mut keeper = Doorkeeper {
        service: shared.service()?,
        host: "check",
        observes: false,
        wait: options.wait.seconds.unwrap_or(0),
        job: None,
    };
    keeper.service.base()?;
    let place = |call: Call| {
        Call {
            session: call.session.clone().or(options.session.clone()),
            ..call
        }
        .standing_in(shared.cwd.as_deref())
    };
    let record = |keeper: &Doorkeeper, case: &Case| {
        if let Some(Err(error)) = options
            .record
            .then(|| keeper.service.append(&keeper.draft(case)))
        {
            warn!("warning: {error}");
        }
    };
    let Some(text) = &options.call else {
        while let Some(line) = next_line(&mut std::io::stdin().lock())? {
            let fields = line
                .as_ref()
                .ok()
                .and_then(|line| Fields::parse(line).ok())
                .unwrap_or_default();
            let id = fields
                .0
                .iter()
                .find(|(name, _)| name == "id")
                .map(|(_, id)| *id);
            // A blank line is no call, so it gets no answer.
            if line.as_ref().is_ok_and(|line| line.trim().is_empty()) {
                continue;
            }
            let judged = line
                .as_ref()
                .map_err(Error::clone)
                .and_then(|line| Call::from_json(line))
                .and_then(|call| judge(&mut keeper, place(call)));
            let (case, offers) = judged.unwrap_or_else(|error| {
                (
                    Case::new(Call::new("", Default::default()), Decision::failure(error)),
                    Vec::new(),
                )
            });
            record(&keeper, &case);
            say!(
                "{}",
                output::json(&Answer {
                    version: output::VERSION,
                    id,
                    decision: &case.decision,
                    offers: &offers
                })?
            );
        }
        return Ok(ExitCode::SUCCESS);
    };
    let (mut case, offers) = judge(
        &mut keeper,
        place(if text == "-" {
            read_input()?.parse()?
        } else {
            text.parse()?
        }),
    )?;
    if options.prompt && case.decision.verdict == Verdict::Ask {
        let (verdict, reason, message) =
            prompt::ask(&case.call, &case.decision, &offers, &mut keeper.service)?;
        case.decision = Decision {
            verdict,
            reason,
            message,
            ..case.decision
        };
    }
    record(&keeper, &case);
    let decision = &case.decision;
    let was_put_to_a_person = matches!(decision.reason, Reason::Approved | Reason::Refused)
        || (options.prompt && decision.reason == Reason::Unattended && !shared.unattended);
    match (options.json, was_put_to_a_person) {
        (true, _) => {
            say!(
                "{}",
                output::json(&Answer {
                    version: output::VERSION,
                    id: None,
                    decision,
                    offers: &offers
                })?
            )
        }
        (false, true) => say!(
            "{}: {}",
            decision.verdict,
            crate::text::visible(&decision.message)
        ),
        (false, false) => say!("{}", render::with_offers(decision, &offers)),
    }
    Ok(ExitCode::from(match (decision.verdict, decision.reason) {
        (_, Reason::Error) => 1,
        (Verdict::Allow, _) => 0,
        (Verdict::Deny, _) => 2,
        (Verdict::Ask, _) => 3,
    }))
}

fn judge(keeper: &mut Doorkeeper, call: Call) -> Result<(Case, Vec<Offer>)> {
    let gate = keeper.service.for_call(&call)?;
    let decision = gate.decide(&call);
    let mut case = Case::new(call, decision);
    keeper.consult(&mut case, &|| false);
    let has_offers =
        case.decision.reason.yields_to_a_grant() || case.decision.reason == Reason::Unattended;
    let offers = if has_offers {
        gate.offers(&case.call)
    } else {
        Vec::new()
    };
    Ok((case, offers))
}

/// All of standard input, which is one call.
pub fn read_input() -> Result<String> {
    let mut bytes = Vec::with_capacity(4096);
    std::io::stdin()
        .lock()
        .take(limits::CALL_BYTES as u64 + 1)
        .read_to_end(&mut bytes)?;
    crate::call::check_size(bytes.len())?;
    let text = String::from_utf8(bytes).map_err(|_| Error::new("the input is not UTF-8 text"))?;
    Ok(text
        .strip_prefix('\u{feff}')
        .map(str::to_owned)
        .unwrap_or(text))
}
