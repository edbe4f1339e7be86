//! `callgate review`

mod refusals;

use std::io::{IsTerminal, Write};
use std::path::PathBuf;

use indexmap::IndexMap;
use refusals::Answers;

use super::{Shared, diff, log, output, render, saving};
use crate::call::Call;
use crate::error::{Error, Result};
use crate::gate::offer::Offer;
use crate::policy::entry::Entry;
use crate::policy::file::Section;
use crate::rule::Rule;
use crate::rule::condition::{DOES, EFFECT};
use crate::store::document::entry_lines;
use crate::store::ledger::Record;
use crate::store::save;
use crate::store::service::Service;
use crate::store::service::saving::{grants, narrowest};
use crate::text::{count, home_as_tilde, visible};
use crate::verdict::{Reason, Verdict};

/// Past this many groups, the rarest are dropped, so that memory stays bounded.
const MOST_GROUPS: usize = 8_000;
const EXAMPLES: usize = 3;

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

/// The calls that one offer covers, in one repository or folder.
struct Group {
    call: Call,
    offers: Vec<Offer>,
    count: usize,
    yeses: usize,
    examples: Vec<String>,
}

pub fn run(options: &Options, shared: &Shared) -> Result<()> {
    let mut service = shared.service()?;
    (service.settings.is_unattended, service.settings.needs_file) = (false, false);
    service.base()?;
    if options.last || options.id.is_some() {
        return review_one(options, &mut service);
    }
    let history = diff::history(options.history.as_deref(), shared)?;
    let (mut groups, mut prompts, mut answers) = (
        IndexMap::new(),
        0,
        Answers::read(&history, shared, &service)?,
    );
    diff::each_call(&history, shared, true, |call| {
        prompts += usize::from(add(&mut groups, call, &mut answers, &mut service))
    })?;
    answers.bar(
        groups.values().flat_map(|group| &group.offers),
        &mut service,
    )?;
    groups
        .values_mut()
        .for_each(|group| group.offers.retain(|offer| answers.may_propose(offer)));
    rank(&mut groups);
    if answers.refusals() > 0 {
        say!(
            "{}nothing is proposed that would cover the {} you refused",
            if options.print { "# " } else { "" },
            count(answers.refusals(), "call")
        );
    }
    if options.print {
        service = print(groups.into_values(), &mut service)?;
    } else {
        say!(
            "{} would ask today, in {}",
            count(prompts, "past call"),
            count(groups.len(), "group")
        );
        choose(groups.into_values(), &mut service)?;
    }
    let mut left = 0;
    diff::each_call(&history, shared, false, |call| {
        left += usize::from(service.decide(&call).verdict == Verdict::Ask)
    })?;
    say!(
        "{}{} would have been {left}",
        if options.print { "# " } else { "" },
        count(prompts, "prompt")
    );
    Ok(())
}

fn rank(groups: &mut IndexMap<String, Group>) {
    groups.retain(|_, group| !group.offers.is_empty());
    groups.sort_by(|_, left, _, right| (right.yeses, right.count).cmp(&(left.yeses, left.count)));
}

/// True when the call asks.
fn add(
    groups: &mut IndexMap<String, Group>,
    call: Call,
    answers: &mut Answers,
    service: &mut Service,
) -> bool {
    let Ok(gate) = service.for_call(&call) else {
        return false;
    };
    let decision = gate.decide(&call);
    let offers = if decision.reason.yields_to_a_grant() {
        gate.offers(&call)
    } else {
        Vec::new()
    };
    if let Some((first, yeses)) = offers
        .first()
        .and_then(|first| Some((first, answers.take_yeses(&call, service)?)))
    {
        let rules: Vec<_> = first.rules.iter().map(Rule::to_string).collect();
        let key = format!(
            "{rules:?}{:?}{}",
            first.repo.as_ref().or(first.folder.as_ref()),
            first.audience
        );
        let shown = render::call(&call);
        // A file's content decides nothing, and may be large.
        let lean = |mut call: Call| {
            let tool = gate
                .policy
                .catalog
                .tool(&gate.policy.catalog.tool_name(&call.tool))
                .unwrap_or_default();
            call.input.retain(|name, value| {
                !(tool.is_volatile(name) && value.as_str().is_some_and(|text| text.len() > 256))
            });
            call
        };
        let group = groups.entry(key).or_insert_with(|| Group {
            call: lean(call),
            offers,
            count: 0,
            yeses: 0,
            examples: Vec::new(),
        });
        group.count += 1;
        group.yeses += yeses;
        if group.examples.len() < EXAMPLES && !group.examples.contains(&shown) {
            group.examples.push(shown);
        }
    }
    if groups.len() > MOST_GROUPS {
        rank(groups);
        groups.truncate(MOST_GROUPS / 2);
    }
    decision.verdict == Verdict::Ask
}

fn review_one(options: &Options, service: &mut Service) -> Result<()> {
    let mut found = None;
    log::each_record(
        options.history.as_ref().unwrap_or(&service.store.ledger),
        |record: Record| {
            let has_asked = record.verdict == Verdict::Ask || record.reason == Reason::Unattended;
            // `--last` passes over a call that has been refused since.
            found.take_if(|last: &mut Record| {
                options.last && last.id == record.id && record.reason == Reason::Refused
            });
            found = Some(record)
                .filter(|record| options.id.as_ref().map_or(has_asked, |id| record.id == *id))
                .or(found.take());
            Ok(())
        },
    )?;
    let missing = options
        .id
        .as_ref()
        .map_or("no call in the ledger has asked".to_owned(), |id| {
            format!("the ledger has no call `{id}`")
        });
    let record = found
        .ok_or_else(|| Error::new(missing).help("`callgate log` lists the calls with their ids"))?;
    if record.truncated {
        return Err(
            Error::new("that call was too long for the ledger to keep whole")
                .help("write a rule for it by hand"),
        );
    }
    let call = record.to_call();
    let gate = service.for_call(&call)?;
    let offers = gate.offers(&call);
    if offers.is_empty() {
        let explained = format!(
            "{}\n{}\nthere is nothing to grant: a grant only covers what no rule matches",
            render::call(&call),
            render::decision(&gate.decide(&call))
        );
        say!(
            "{}",
            if options.print {
                explained
                    .lines()
                    .map(|line| format!("# {line}"))
                    .collect::<Vec<_>>()
                    .join("\n")
            } else {
                explained
            }
        );
        return Ok(());
    }
    let group = std::iter::once(Group {
        examples: vec![render::call(&call)],
        call,
        offers,
        count: 1,
        yeses: 0,
    });
    if options.print {
        print(group, service).map(drop)
    } else {
        choose(group, service)
    }
}

/// Prints each group's broadest offer at its narrowest scope. Returns the service as they would be with them.
fn print(groups: impl Iterator<Item = Group>, service: &mut Service) -> Result<Service> {
    let (base, mut entries, mut printed) = (
        service.base()?,
        Vec::new(),
        std::collections::HashSet::new(),
    );
    say!("grants:");
    for group in groups {
        let Some(offer) = group.offers.first() else {
            continue;
        };
        let Ok(grants) = grants(
            offer,
            narrowest(offer),
            &service.for_call(&group.call)?,
            &group.call,
        ) else {
            continue;
        };
        let new = grants
            .into_iter()
            .map(|(rule, scope)| Entry::new(Verdict::Allow, rule, scope, &base.policy.catalog));
        let new: Vec<_> = new
            .filter(|entry| printed.insert(entry_lines(entry)))
            .collect();
        if !new.is_empty() {
            say!(
                "  # {}, such as: {}",
                count(group.count, "call"),
                group.examples.first().map_or("", String::as_str)
            );
            say!(
                "  {}",
                new.iter()
                    .flat_map(entry_lines)
                    .collect::<Vec<_>>()
                    .join("\n  ")
            );
            entries.extend(new);
        }
    }
    let all = base
        .policy
        .grants
        .entries
        .iter()
        .cloned()
        .chain(entries.into_iter().map(std::sync::Arc::new));
    let grants = crate::policy::list::List::new(all.collect(), &base.policy.catalog).into();
    Ok(service.with_policy(crate::policy::Policy {
        grants,
        ..base.policy
    }))
}

fn choose(groups: impl Iterator<Item = Group>, service: &mut Service) -> Result<()> {
    for group in groups {
        // An earlier choice may have settled it.
        let gate = service.for_call(&group.call)?;
        let offers = &group.offers;
        let Some(first) = offers
            .first()
            .filter(|_| gate.decide(&group.call).reason.yields_to_a_grant())
        else {
            continue;
        };
        let place = first
            .repo
            .as_ref()
            .or(first.folder.as_ref())
            .map(|place| format!(" in {}", visible(&home_as_tilde(place))));
        say!(
            "\n{}{}{}\n    {}\n{}",
            count(group.count, "call"),
            if group.yeses > 0 {
                format!(", {} approved", group.yeses)
            } else {
                String::new()
            },
            place.unwrap_or_default(),
            group.examples.join("\n    "),
            render::offers(offers)
        );
        let default = narrowest(first);
        say!(
            "{}",
            output::dim(&format!(
                "N [session|here|repo|anywhere] saves ({default} if left out); d [N] denies; Enter skips; q quits"
            ))
        );
        loop {
            let Some(answer) = read_answer()? else {
                return Ok(());
            };
            match act(&answer, offers, &group.call, service) {
                Ok(outcome) => break say!("{outcome}"),
                Err(error) => say!("{error}"),
            }
        }
    }
    Ok(())
}

/// `None` to quit.
fn read_answer() -> Result<Option<String>> {
    if std::io::stdin().is_terminal() {
        write!(std::io::stdout(), "review › ").and_then(|()| std::io::stdout().flush())?;
    }
    let mut line = String::new();
    let has_line = std::io::stdin().read_line(&mut line)? > 0;
    Ok(Some(line.trim().to_lowercase())
        .filter(|answer| has_line && answer != "q" && answer != "quit"))
}

fn act(answer: &str, offers: &[Offer], call: &Call, service: &mut Service) -> Result<String> {
    match answer.split_once(' ').unwrap_or((answer, "1")) {
        ("" | "s" | "skip", _) => Ok("skipped".to_owned()),
        ("d" | "deny", number) => {
            let mut lines = Vec::new();
            for rule in &saving::pick(number, offers)?.0.rules {
                // Whoever denies the ordinary form means the risky ones too.
                let rule = Rule {
                    fields: rule
                        .fields
                        .iter()
                        .filter(|(name, _)| name != EFFECT && name != DOES)
                        .cloned()
                        .collect(),
                    ..rule.clone()
                };
                let save::Edit {
                    after,
                    outcome: (index, _),
                    ..
                } = saving::write_rule(
                    Verdict::Deny,
                    &rule,
                    Default::default(),
                    &service.store.rules,
                )?;
                lines.push(format!(
                    "denied {rule} at {}:{}",
                    after.source.name(),
                    after
                        .source
                        .line_of(Section::Rules.key(), index)
                        .unwrap_or_default()
                ));
            }
            Ok(lines.join("\n"))
        }
        _ => {
            let (offer, place) = saving::pick(answer, offers)?;
            service.save(call, offer, place.unwrap_or(narrowest(offer)))
        }
    }
}
