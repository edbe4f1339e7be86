//! `callgate hook`. Every host lets a call through when its hook fails, so every failure before a call must block.

mod approval;
mod learning;
mod waiting;

use std::ffi::OsString;
use std::io::Write;
use std::process::ExitCode;
use std::sync::atomic::{AtomicBool, AtomicU64, Ordering};
use std::time::Duration;

use clap::ValueEnum;
use serde_json::{Value, json};

use super::Shared;
use super::doorkeeper::{Case, Doorkeeper};
use super::time::Wait;
use crate::agents::hosts::payload::{
    Event, Request, {self},
};
use crate::agents::hosts::{Host, reply};
use crate::call::Call;
use crate::error::{Error, Result};
use crate::gate::decision::Decision;
use crate::store::ledger::Record;
use crate::verdict::Verdict;

/// With a message on standard error, this exit code blocks in every host.
pub const BLOCK: u8 = 2;
const DEADLINE_SECONDS: u64 = 5;

#[derive(Debug, Clone, Copy, PartialEq, Eq, ValueEnum)]
pub enum Unmatched {
    /// Leave it to the host's own modes, settings and prompt
    Host,
    /// Force a prompt
    Ask,
}

#[derive(Debug, Default, clap::Args)]
pub struct Behaviour {
    /// What to do with a call that no rule matches [default: host]
    #[arg(long, value_enum)]
    pub unmatched: Option<Unmatched>,
    /// Give no opinion, and only record what the verdict would have been
    #[arg(long)]
    pub observe: bool,
    #[command(flatten)]
    pub wait: Wait,
}

#[derive(Debug, clap::Args)]
pub struct Options {
    /// The agent [default: told from the payload]
    host: Option<Host>,
    #[command(flatten)]
    behaviour: Behaviour,
    /// Block the call if there is no verdict after this many seconds
    #[arg(long, value_name = "SECONDS", default_value_t = DEADLINE_SECONDS)]
    deadline: u64,
}

impl Options {
    /// For `callgate hook HOST` with no flags.
    pub fn plain(arguments: &[OsString]) -> Option<Self> {
        let [_, command, host] = arguments else {
            return None;
        };
        let host = Host::ALL
            .into_iter()
            .find(|known| command == "hook" && host == known.name())?;
        Some(Self {
            host: Some(host),
            behaviour: Behaviour::default(),
            deadline: DEADLINE_SECONDS,
        })
    }
}

/// Set once the reply is out, or where no call is at stake. From then on, nothing that goes wrong blocks.
static IS_SETTLED: AtomicBool = AtomicBool::new(false);
/// Seconds of waiting for a person, which do not count against the deadline.
static GRACE: AtomicU64 = AtomicU64::new(0);

pub fn run(options: &Options, shared: Shared) -> ExitCode {
    let observes = options.behaviour.observe;
    let give_up = move |cause: &dyn std::fmt::Display| {
        if observes || IS_SETTLED.load(Ordering::SeqCst) {
            return 0;
        }
        warn!("callgate blocked this call, because it could not judge it: {cause}");
        BLOCK
    };
    let seconds = options.deadline;
    let watchdog = std::thread::Builder::new()
        .stack_size(64 << 10)
        .spawn(move || {
            std::thread::sleep(Duration::from_secs(seconds));
            std::thread::sleep(Duration::from_secs(GRACE.load(Ordering::SeqCst)));
            std::process::exit(
                give_up(&format!(
                    "there was no verdict within the deadline of {seconds} seconds"
                ))
                .into(),
            );
        });
    let outcome = watchdog.map_err(Error::from).and_then(|_| {
        std::panic::catch_unwind(|| answer(options, shared))
            .unwrap_or_else(|_| Err(Error::new("callgate panicked")))
    });
    ExitCode::from(outcome.map_or_else(|error| give_up(&error), |()| 0))
}

fn answer(
    Options {
        host, behaviour, ..
    }: &Options,
    shared: Shared,
) -> Result<()> {
    let request = super::check::read_input().and_then(|text| payload::read(&text, *host));
    IS_SETTLED.store(
        request.as_ref().is_ok_and(|request| !request.event.gates()),
        Ordering::SeqCst,
    );
    let (cwd, host) = (
        shared.cwd.clone(),
        request.as_ref().map(|request| request.host).ok().or(*host),
    );
    let mut keeper = Doorkeeper::new(
        shared,
        host.map_or("unknown", |host| host.name()),
        behaviour.observe,
        behaviour.wait,
    )?;
    keeper.service.settings.is_lazy = true;
    let mut request = request.map_err(|error| {
        let error = Error::new(format!("the payload cannot be read: {}", error.message()));
        let case = Case::new(Call::new("", Default::default()), Decision::failure(&error));
        keeper.record(&case, &keeper.draft(&case), !keeper.observes);
        error
    })?;
    request.call = request.call.standing_in(cwd.as_deref());
    let news = learning::settle(&mut keeper, &request);
    if request.event.gates() {
        gate(&mut keeper, &request, behaviour, news)?;
    } else {
        let said = request
            .host
            .approval_command(&request.payload, request.event)
            .map(|(words, is_typed)| {
                approval::run(&mut keeper.service, &request.call, &words, is_typed)
                    .unwrap_or_else(|error| format!("callgate: {error}"))
            });
        send(
            said.map(|said| request.host.in_place_of_a_turn(&said)),
            news,
        )?;
    }
    // The process is about to end, and freeing a large policy takes a while.
    std::mem::forget(keeper);
    Ok(())
}

fn gate(
    keeper: &mut Doorkeeper,
    request: &Request,
    behaviour: &Behaviour,
    news: Option<String>,
) -> Result<()> {
    let asks_when_unmatched = waiting::prepare(keeper, request, behaviour.wait)
        || behaviour.unmatched == Some(Unmatched::Ask);
    let decision = keeper.service.decide_by(&request.call, |gate| {
        request.host.decide(gate, &request.payload, &request.call)
    });
    let mut case = Case::new(request.call.clone(), decision);
    GRACE.store(
        if keeper.would_wait(&case) {
            keeper.wait
        } else {
            0
        },
        Ordering::SeqCst,
    );
    waiting::consult(keeper, request, &mut case);

    let answer = reply::answer(request, &case.decision, asks_when_unmatched, &case.id)
        .filter(|_| !keeper.observes);
    send(reply::render(request.host, request.event, &answer), news)?;
    let told = answer.map(|(verdict, _)| verdict);
    let record = Record {
        repeated: request.event == Event::PermissionRequest,
        ..keeper.draft(&case)
    };
    keeper.record(&case, &record, told == Some(Verdict::Deny));
    if matches!(told, None | Some(Verdict::Ask))
        && !record.repeated
        && !keeper.service.settings.is_unattended
    {
        learning::expect_answer(keeper, request, record)?;
    }
    Ok(())
}

/// `news` is for the person.
fn send(reply: Option<Value>, news: Option<String>) -> Result<()> {
    let mut reply = reply.or(news.as_ref().map(|_| json!({})));
    if let Some((reply, news)) = reply.as_mut().and_then(Value::as_object_mut).zip(news) {
        reply.entry("systemMessage").or_insert(news.into());
    }
    let line = reply.map(|reply| format!("{reply}\n")).unwrap_or_default();
    std::io::stdout()
        .write_all(line.as_bytes())
        .map_err(|cause| Error::new(format!("cannot reply: {cause}")))?;
    IS_SETTLED.store(true, Ordering::SeqCst);
    Ok(())
}
