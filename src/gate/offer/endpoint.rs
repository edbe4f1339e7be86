//! An offer for calls to one endpoint of an API, such as every comment on the issues of one
//! repository.

use super::choice::{Choice, Width};
use crate::analysis::catalog::program::Trait;
use crate::analysis::catalog::table::FREE_TEXT_FIELDS;
use crate::analysis::command::arg::{Arg, shown};
use crate::analysis::part::command::Command;
use crate::rule::Rule;
use crate::rule::condition::Condition;
use crate::rule::does::Does;
use crate::rule::pattern::Pattern;

/// The rest of one word as a command is shown: plain characters, escaped ones and quoted stretches.
const REST_OF_THE_WORD: &str = r"(?:[^\s'\\]|\\.|'[^']*')*";

/// The numbers in the endpoint are free, and so is the text of a body or a title. All else stays as
/// it is.
pub fn choice(command: &Command) -> Option<Choice> {
    let typed = &command.typed;
    let does = command.effects.does;
    let [(endpoint, _)] = typed.options.operands.as_slice() else {
        return None;
    };
    let is_plain = typed
        .args
        .iter()
        .all(|arg| arg.is_known() && !arg.text.contains("=@"))
        && typed.assignments.is_empty();
    let only_shares = does.contains(Does::SHARES) && does.is_only(Does::SHARES | Does::UNKNOWN);
    if !typed.options.has(Trait::CallsApi)
        || !only_shares
        || !is_plain
        || typed.options.has_flag("--input")
    {
        return None;
    }
    let mut words = Vec::new();
    for (at, arg) in typed.args.iter().enumerate() {
        let is_raw = typed.options.flags.iter().any(|flag| {
            flag.is_named("--raw-field") && flag.span == (at.saturating_sub(1)..at + 1)
        });
        words.push(match arg.text.split_once('=') {
            _ if at == *endpoint => with_any_numbers(arg),
            Some((field, _)) if is_raw && FREE_TEXT_FIELDS.contains(field) => {
                format!("{field}={REST_OF_THE_WORD}")
            }
            _ => escaped(arg),
        });
    }
    let rule = Rule::command(format!("re:^{}$", words.join(" ")))
        .ok()?
        .with(Condition::Does, Pattern::any_word(&does.names()));
    Some(Choice {
        label: format!("any such call to {}", typed.args.get(*endpoint)?.text),
        rule,
        width: Width::Broad,
    })
}

fn escaped(arg: &Arg) -> String {
    fancy_regex::escape(&shown([&Arg::literal(&arg.text)])).into_owned()
}

fn with_any_numbers(endpoint: &Arg) -> String {
    let escaped = escaped(endpoint);
    let is_a_number =
        |step: &str| !step.is_empty() && step.bytes().all(|byte| byte.is_ascii_digit());
    // The first steps name the repository, and a name may be all digits.
    let steps: Vec<_> = escaped
        .split('/')
        .enumerate()
        .map(|(at, step)| {
            if at > 2 && is_a_number(step) {
                "[0-9]+"
            } else {
                step
            }
        })
        .collect();
    steps.join("/")
}
