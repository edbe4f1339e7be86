//! `callgate check`

use std::io;
use std::process::ExitCode;

use batch::Batch;

use super::flags::{Shared, Wait};
use super::{output, render};
use crate::agents::intercept::question::Question;
use crate::agents::intercept::{Asks, FrontEnd, Interceptor, JudgedCall, Request};
use crate::call::Call;
use crate::error::Result;
use crate::input::read_call;
use crate::store::service::Service;
use crate::text::visible;
use crate::verdict::{Reason, Verdict};

mod batch;

mod json;

mod prompt;

/// `check`, as the front end of its one call.
struct Single<'a> {
    options: &'a Options,
    was_prompted: bool,
}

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
    /// Trace how each part met the rules, with near misses
    #[arg(long, conflicts_with_all = ["batch", "json", "prompt"])]
    why: bool,
    /// Judge shell commands as if they ran inside a sandbox that follows the policy
    #[arg(long)]
    confined: bool,
    /// Write each decision to the ledger
    #[arg(long)]
    record: bool,
    /// With --batch, also take requests to save an offer and to record a person's answer
    #[arg(long, requires = "batch")]
    can_save: bool,
    #[command(flatten)]
    wait: Wait,
}

pub fn run(options: &Options, shared: &Shared) -> Result<ExitCode> {
    let mut setup = shared.setup("check", options.wait);
    setup.location.session.clone_from(&options.session);
    setup.records = options.record;
    setup.settings.is_confined = options.confined;
    let mut interceptor = Interceptor::new(setup)?;
    interceptor.service().base()?;
    let call: Call = match options.call.as_deref() {
        Some("-") => read_call(io::stdin().lock())?.parse()?,
        Some(text) => text.parse()?,
        None => {
            Batch {
                interceptor,
                can_save: options.can_save,
            }
            .serve()?;
            return Ok(ExitCode::SUCCESS);
        }
    };
    // For a person at a terminal, a file that does not load is an error with its line.
    let location = call.location.clone().or(interceptor.location());
    interceptor.service().gate_at(&location)?;
    let handled = interceptor.handle(
        Request::new(call),
        &mut Single {
            options,
            was_prompted: false,
        },
    )?;
    if let Some(fault) = handled.ledger_fault {
        warn!("warning: {fault}");
    }
    Ok(ExitCode::from(
        match (handled.decision.verdict, handled.decision.reason) {
            (_, Reason::Error) => 1,
            (Verdict::Allow, _) => 0,
            (Verdict::Deny, _) => 2,
            (Verdict::Ask, _) => 3,
        },
    ))
}

impl FrontEnd for Single<'_> {
    fn asks(&self) -> Asks {
        if self.options.prompt {
            Asks::Prompted
        } else {
            Asks::PassedOn
        }
    }

    fn ask(&mut self, question: &mut Question<'_>) -> Result<()> {
        question.ask_the_inbox(|| false);
        if self.options.prompt && question.decision().verdict == Verdict::Ask {
            self.was_prompted = true;
            prompt::ask(question)?;
        }
        Ok(())
    }

    fn reply(&mut self, judged: &JudgedCall, service: &mut Service) -> Result<()> {
        let decision = &judged.decision;
        let offers = json::offers_for(judged, service);
        if self.options.json {
            say!(
                "{}",
                json::answer(None, judged, &offers, json::ForAClient::default())?
            );
        } else if self.options.why {
            say!(
                "{}",
                output::wrapped(&super::why::trace(
                    &service.gate_at(&judged.call.location)?,
                    &judged.call
                ))
            );
        } else if self.was_prompted || matches!(decision.reason, Reason::Approved | Reason::Refused)
        {
            say!("{}: {}", decision.verdict, visible(&decision.message));
        } else {
            say!("{}", render::with_offers(decision, &offers));
        }
        Ok(())
    }
}
