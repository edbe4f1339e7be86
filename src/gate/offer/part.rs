//! Gathering the choices for a part, whatever its kind.

use super::choice::{Choice, Width};
use super::{endpoint, prefix, tool};
use crate::analysis::part::Part;
use crate::analysis::part::command::Command;
use crate::analysis::part::found::Body;
use crate::analysis::part::path::Opens;
use crate::gate::exact::{exact_command, is_fit_to_save};
use crate::gate::matching::Matcher;
use crate::rule::condition::Condition;
use crate::rule::does::Does;
use crate::rule::pattern::Pattern;
use crate::rule::{Field, Rule};
use crate::verdict::Reason;

/// Broadest first. What a caution asks about gets its narrowest choice alone.
pub fn choices_for(part: &Part, reason: Reason, matcher: &Matcher<'_>) -> Vec<Choice> {
    let mut choices = match part.command() {
        Some(command) => for_command(command, part, matcher),
        None => tool::choices(part, matcher.split),
    };
    let has_an_exact_one = choices.iter().any(|choice| choice.width != Width::Broad);
    if reason == Reason::Caution && (has_an_exact_one || !part.tool.is_mcp()) {
        choices.retain(|choice| choice.width != Width::Broad);
    }
    if let Some(body) = part.body() {
        choices = inside(body, choices, part);
    }
    if part.path().is_some_and(|path| path.opens == Opens::Staged) {
        for choice in &mut choices {
            choice.label = "staging this file".to_owned();
            choice.rule = choice
                .rule
                .clone()
                .with(Condition::Opens, Pattern::from_glob("staged"));
        }
    }
    if part.place.is_remote() {
        let place = part.place.to_string();
        for choice in &mut choices {
            choice.label += &format!(" on {place}");
            choice.rule = choice
                .rule
                .clone()
                .with(Condition::On, Pattern::from_glob(Pattern::escape(&place)));
        }
    }
    choices.retain(|choice| is_fit_to_save(&choice.rule));
    choices
}

/// Each choice, for this body alone. A command with a run-time word has no exact rule, so there it
/// is the class.
fn inside(body: &Body, mut choices: Vec<Choice>, part: &Part) -> Vec<Choice> {
    if choices.is_empty()
        && let Some(command) = part.command()
    {
        let does = command.effects.does | command.effects.may_do;
        let rule = Rule::whole_tool("exec").with(Condition::Does, Pattern::any_word(&does.names()));
        choices.push(Choice {
            label: format!("any command that {does}"),
            rule,
            width: Width::Broad,
        });
    }
    for choice in &mut choices {
        choice.label += &format!(" in {}", body.name);
        choice.rule = choice.rule.clone().with(
            Condition::Inside,
            Pattern::from_glob(Pattern::escape(&body.name)),
        );
    }
    choices
}

fn for_command(command: &Command, part: &Part, matcher: &Matcher<'_>) -> Vec<Choice> {
    let mut choices = Vec::new();
    if part.place.is_remote() && command.effects.does.is_only(Does::LOOKS) {
        let rule =
            Rule::whole_tool("exec").with(Condition::Does, Pattern::any_word(&Does::LOOKS.names()));
        choices.push(Choice {
            label: "looking around".to_owned(),
            rule,
            width: Width::Broad,
        });
    } else {
        choices
            .extend(endpoint::choice(command).or_else(|| prefix::choice(command, part, matcher)));
    }
    if let Some(rule) = exact_command(command, matcher.split.view.home()) {
        choices.push(Choice {
            label: "this command".to_owned(),
            rule,
            width: Width::ThisCommand,
        });
    }
    for choice in &mut choices {
        rename_for_its_tool(&mut choice.rule, part);
    }
    choices
}

/// A tool other than `exec` may run shell lines too, under a field of its own.
fn rename_for_its_tool(rule: &mut Rule, part: &Part) {
    rule.tool = part.tool.to_string();
    if let (Some((Field::Input(name), _)), Some((own, _))) =
        (rule.fields.first_mut(), part.fields.first())
    {
        name.clone_from(own);
    }
}
