//! `callgate review`

use std::collections::HashSet;
use std::io;
use std::io::IsTerminal;
use std::path::PathBuf;

use super::flags::Shared;
use super::pick::pick;
use super::{history, output, render};
use crate::agents::history::History;
use crate::call::Call;
use crate::error::{Error, Result};
use crate::gate::offer::Offer;
use crate::gate::{Gate, describe};
use crate::policy::entry::Entry;
use crate::store::document::entry_lines;
use crate::store::service::Service;
use crate::store::service::saving::default_scope;
use crate::text::{count, cut_at, visible};
use crate::verdict::Verdict;
use crate::workbench::review::answers::Answers;
use crate::workbench::review::{Group, Review};
use crate::workbench::{edits, review};

const MOST_CAUSES: usize = 5;

#[derive(clap::Args)]
pub struct Options {
    /// One call from the ledger, by the id that `callgate log` or a hook's message gives
    id: Option<String>,
    /// The last call that asked
    #[arg(long, conflicts_with = "id")]
    last: bool,
    /// Print the grants as YAML, and save nothing
    #[arg(long)]
    print: bool,
    /// The ledger, Claude Code transcripts, or calls in `check --batch` form [default: the ledger]
    #[arg(long, value_name = "PATH")]
    history: Option<PathBuf>,
}

impl Options {
    /// With `--print`, the output is YAML, in which all else is a comment.
    fn remark(&self, text: &str) -> Result<()> {
        for line in text.lines() {
            say!("{}{line}", if self.print { "# " } else { "" });
        }
        Ok(())
    }
}

pub fn run(options: &Options, shared: &Shared) -> Result<()> {
    let mut service = shared.service_for_editing()?;
    service.set_unattended(false);
    service.base()?;
    if options.last || options.id.is_some() {
        return review_one(options, &mut service);
    }
    let past = history::find(options.history.as_deref(), shared)?;
    service.begin_a_pass();
    let answers = read_answers(&past, shared, &service)?;
    if answers.refusals() > 0 {
        let refused = count(answers.refusals(), "call");
        options.remark(&format!(
            "nothing is proposed that would allow the {refused} you refused"
        ))?;
    }
    let mut review = Review::new(answers);
    let tally = history::each_call(&past, shared, |call| review.add(&call, &mut service))?;
    history::warn_of_skipped_lines(&tally);
    let prompts = review.prompts;
    let causes = review.other_causes();
    let groups = review.finish(&mut service)?;
    options.remark(&overview(prompts, &groups, causes))?;
    if options.print {
        let grants = print(&groups, &mut service)?;
        service = review::with_grants(&mut service, grants)?;
    } else {
        choose(&groups, &mut service)?;
    }
    let mut left = 0;
    history::each_call(&past, shared, |call| {
        if service.decide(&call).verdict == Verdict::Ask {
            left += 1;
        }
    })?;
    options.remark(&format!(
        "{} would have been {left}",
        count(prompts, "prompt")
    ))
}

/// Accounts for every call that would ask.
fn overview(prompts: usize, groups: &[Group], causes: Vec<(String, usize)>) -> String {
    let grouped: usize = groups.iter().map(|group| group.count).sum();
    let mut text = format!("{} would ask today", count(prompts, "past call"));
    if grouped == prompts {
        return format!("{text}, in {}", count(groups.len(), "group"));
    }
    text += &format!(
        "\n{grouped:6} in {} that a grant would allow",
        count(groups.len(), "group")
    );
    let mut rest = prompts.saturating_sub(grouped);
    for (cause, times) in causes.into_iter().take(MOST_CAUSES) {
        text += &format!("\n{times:6} because of: {}", visible(&cause));
        rest = rest.saturating_sub(times);
    }
    if rest > 0 {
        text += &format!("\n{rest:6} that you refused, or that have a rarer cause");
    }
    text
}

fn read_answers(past: &History, shared: &Shared, service: &Service) -> Result<Answers> {
    let mut answers = Answers::default();
    past.each_with_answers(|call, answer, _| {
        if let Some(answer) = answer {
            answers.add(call.standing_in(&shared.location()), answer, service);
        }
    })?;
    Ok(answers)
}

fn review_one(options: &Options, service: &mut Service) -> Result<()> {
    let call = recorded_call(options, service)?;
    let gate = service.gate_at(&call.location)?;
    let offers = gate.offers(&call);
    if offers.is_empty() {
        options.remark(&describe::in_short(&call))?;
        options.remark(&render::decision(&gate.decide(&call)))?;
        return options
            .remark("there is nothing to grant: a grant only allows what no rule matches");
    }
    let groups = [Group::of_one(call, offers)];
    if options.print {
        print(&groups, service)?;
        return Ok(());
    }
    choose(&groups, service)
}

fn recorded_call(options: &Options, service: &Service) -> Result<Call> {
    let mut found = None;
    history::each_record(
        options.history.as_ref().unwrap_or(&service.store().ledger),
        |record| {
            review::pick_record(&mut found, record, options.id.as_deref());
            Ok(())
        },
    )?;
    let missing = match (found, &options.id) {
        (Some(record), _) if record.truncated => {
            return Err(
                Error::new("that call was too long for the ledger to keep whole")
                    .help("write a rule for it by hand"),
            );
        }
        (Some(record), _) => return Ok(record.to_call()),
        (None, Some(id)) => format!("the ledger has no call `{id}`"),
        (None, None) => "no call in the ledger has asked".to_owned(),
    };
    Err(Error::new(missing).help("`callgate log` lists the calls with their ids"))
}

/// Prints each group's proposal, and returns the grants.
fn print(groups: &[Group], service: &mut Service) -> Result<Vec<Entry>> {
    let mut all = Vec::new();
    let mut printed = HashSet::new();
    say!("grants:");
    for group in groups {
        let mut grants = group.proposal(service)?;
        grants.retain(|grant| printed.insert(grant.meaning()));
        if grants.is_empty() {
            continue;
        }
        let example = group.examples.first().map_or("", String::as_str);
        say!("  # {}, such as: {example}", count(group.count, "call"));
        for line in grants.iter().flat_map(entry_lines) {
            say!("  {line}");
        }
        all.extend(grants);
    }
    Ok(all)
}

/// Puts each group to the person.
fn choose(groups: &[Group], service: &mut Service) -> Result<()> {
    for group in groups {
        let gate = service.gate_at(&group.call.location)?;
        // An earlier choice may have settled it.
        if !gate.decide(&group.call).reason.yields_to_a_grant() {
            continue;
        }
        show(group, &gate)?;
        loop {
            let Some(answer) = read_answer()? else {
                return Ok(());
            };
            match act(&answer, group, service) {
                Ok(outcome) => {
                    say!("{outcome}");
                    break;
                }
                Err(error) => say!("{error}"),
            }
        }
    }
    Ok(())
}

fn show(group: &Group, gate: &Gate) -> Result<()> {
    let Some(first) = group.offers.first() else {
        return Ok(());
    };
    let mut heading = count(group.count, "call");
    if group.yeses > 0 {
        heading += &format!(", {} approved", group.yeses);
    }
    if let Some(place) = first.repo.as_ref().or(first.folder.as_ref()) {
        heading += &format!(" in {}", render::path(place));
    }
    say!("\n{heading}\n    {}", group.examples.join("\n    "));
    say!("{}", render::offers(&group.offers));
    let default = default_scope(first, gate, &group.call);
    let keys = format!(
        "N [session|here|repo|anywhere] saves ({default} if left out); \
         d [N] denies; Enter skips; q quits"
    );
    say!("{}", output::dim(&keys));
    Ok(())
}

/// `None` to quit.
fn read_answer() -> Result<Option<String>> {
    if io::stdin().is_terminal() {
        output::write_to_stdout("review › ")?;
    }
    Ok(output::read_answer()?.filter(|answer| answer != "q" && answer != "quit"))
}

fn act(answer: &str, group: &Group, service: &mut Service) -> Result<String> {
    match cut_at(answer, ' ') {
        ("" | "s" | "skip", _) => Ok("skipped".to_owned()),
        ("d" | "deny", number) => deny(pick(number.unwrap_or("1"), &group.offers)?.offer, service),
        _ => {
            let picked = pick(answer, &group.offers)?;
            Ok(service
                .save_offer(&group.call, picked.offer, &picked.request())?
                .message)
        }
    }
}

fn deny(offer: &Offer, service: &Service) -> Result<String> {
    let mut lines = Vec::new();
    for rule in &offer.rules {
        let edit = edits::deny_offered(rule, &service.store().rules)?;
        if let Some(entry) = edit.after.rules.entries.get(edit.outcome.index) {
            lines.push(format!("denied {} at {}", entry.rule, entry.source()));
        }
    }
    Ok(lines.join("\n"))
}
