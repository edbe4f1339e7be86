//! Rules for one call, from broad to exact.

use std::path::Path;

use crate::analysis::part::{Part, Role, Value};
use crate::analysis::secret::holds_secret;
use crate::call::Call;
use crate::gate::Gate;
use crate::gate::matching::Matcher;
use crate::gate::offer::Offer;
use crate::policy::entry::Entry;
use crate::policy::scope::Scope;
use crate::policy::short;
use crate::rule::pattern::Fit;
use crate::rule::{ToolName, notation};
use crate::text::{shell_line, with_tilde};
use crate::verdict::Verdict;

const MOST_PROPOSED: usize = 9;

/// One item of a numbered list.
#[derive(Clone)]
pub enum Choice {
    Offer(Offer),
    Rule(Proposal),
}

#[derive(Clone)]
pub struct Proposal {
    pub text: String,
    pub entry: Entry,
}

/// Each matches a part of the call, as the gate has confirmed.
pub fn for_call(verdict: Verdict, call: &Call, gate: &Gate) -> Vec<Proposal> {
    gate.matching(call, |matcher| {
        let mut proposals = Vec::<Proposal>::new();
        for part in parts_of_interest(verdict, gate, matcher) {
            for text in texts_for(part, verdict, matcher) {
                if let Some(proposal) = Proposal::read(&text, verdict, gate)
                    && matcher.fit_anywhere(&proposal.entry, part) == Fit::Yes
                    && proposals
                        .iter()
                        .all(|known| known.entry.rule != proposal.entry.rule)
                {
                    proposals.push(proposal);
                }
            }
        }
        proposals.truncate(MOST_PROPOSED);
        proposals
    })
}

impl Proposal {
    pub fn read(text: &str, verdict: Verdict, gate: &Gate) -> Option<Self> {
        let catalog = gate.catalog();
        // A command reads best without its bracket.
        let bare = text
            .strip_prefix("exec(")
            .and_then(|rest| rest.strip_suffix(')'))
            .filter(|line| !line.starts_with(['{', '<']));
        let read = |text: &str| {
            Some((
                text.to_owned(),
                short::read(text, verdict, catalog)
                    .ok()?
                    .into_iter()
                    .next()?,
            ))
        };
        let (text, rule) = bare.and_then(read).or_else(|| read(text))?;
        if holds_secret(&text) || text.contains(crate::text::is_hidden) {
            return None;
        }
        Some(Self {
            text,
            entry: Entry::new(verdict, rule, Scope::default(), catalog),
        })
    }
}

/// For an allow, those that do not pass yet. Otherwise what needed a rule comes before what passes
/// by default.
fn parts_of_interest<'m>(verdict: Verdict, gate: &Gate, matcher: &'m Matcher<'_>) -> Vec<&'m Part> {
    let mut parts: Vec<_> = matcher
        .split
        .parts
        .iter()
        .zip(gate.rule_on(matcher))
        .collect();
    parts.retain(|(part, _)| {
        matches!(part.role, Role::Needed | Role::Operand) && part.members().is_none()
    });
    parts.retain(|(part, _)| {
        part.command()
            .is_none_or(|command| !command.effects.is_transparent || command.runs.inner.is_empty())
    });
    if verdict == Verdict::Allow
        && parts
            .iter()
            .any(|(_, ruling)| ruling.verdict != Verdict::Allow)
    {
        parts.retain(|(_, ruling)| ruling.verdict != Verdict::Allow);
    }
    parts.sort_by_key(|(_, ruling)| ruling.verdict == Verdict::Allow);
    parts.into_iter().map(|(part, _)| part).collect()
}

fn texts_for(part: &Part, verdict: Verdict, matcher: &Matcher<'_>) -> Vec<String> {
    if part.command().is_some() {
        return for_a_command(part, verdict);
    }
    if let (Some(file), ToolName::Read | ToolName::Write) =
        (part.path().and_then(|path| path.known()), &part.tool)
    {
        return for_a_file(file, matcher)
            .iter()
            .map(|path| format!("{}({path})", part.tool))
            .collect();
    }
    let mut texts = Vec::new();
    for value in part.values() {
        if let Value::Url(url) = value {
            let port = url.port.map(|port| format!(":{port}")).unwrap_or_default();
            texts.extend([
                format!("http({}{port})", url.host),
                format!("http({}{})", url.origin(), url.path()),
            ]);
        }
    }
    if texts.is_empty() {
        texts.extend(
            part.tool
                .split_once('/')
                .map(|(server, _)| format!("{server}/*()")),
        );
        texts.push(format!("{}()", part.tool));
        let input = matcher
            .split
            .call
            .input
            .iter()
            .filter(|(name, _)| !matcher.split.described.is_volatile(name));
        texts.push(notation::print(
            &part.tool,
            input.map(|(name, value)| (name.as_str(), value)),
        ));
    }
    texts
}

/// The program, its subcommand, that with each flag, and all of its words.
fn for_a_command(part: &Part, verdict: Verdict) -> Vec<String> {
    let Some(typed) = part.command().map(|command| &command.typed) else {
        return Vec::new();
    };
    let words: Vec<_> = typed
        .args
        .iter()
        .take_while(|arg| arg.is_known())
        .map(|arg| arg.text.as_str())
        .collect();
    let Some(program) = words.first() else {
        return Vec::new();
    };
    let mut starts = vec![shell_line(&[program])];
    if typed.options.name.contains(' ') {
        starts.push(typed.options.name.clone());
    } else if let Some([_, next]) = words.get(..2).filter(|two| {
        two.iter()
            .all(|word| word.starts_with(char::is_alphabetic) && !word.contains(['.', '/']))
    }) {
        starts.push(shell_line(&[program, next]));
    }
    let command = starts.last().cloned().unwrap_or_default();
    if verdict != Verdict::Allow {
        starts.extend(
            words
                .iter()
                .filter(|word| word.starts_with('-') && word.len() > 1 && **word != "--")
                .take(2)
                .map(|flag| format!("{command} {}", shell_line(&[flag]))),
        );
    }
    let further = if verdict == Verdict::Allow { " *" } else { "" };
    let mut texts: Vec<_> = starts
        .iter()
        .map(|start| format!("exec({start}{further})"))
        .collect();
    // In a short rule, the call's own star would be a wildcard.
    if !words.iter().any(|word| word.contains('*')) {
        texts.push(format!("exec({})", shell_line(&words)));
    }
    texts
}

/// Its folder, and the file itself.
fn for_a_file(file: &Path, matcher: &Matcher<'_>) -> Vec<String> {
    let view = &matcher.split.view;
    let written = |path: &Path| match view.root().and_then(|root| path.strip_prefix(root).ok()) {
        Some(inside) if inside.as_os_str().is_empty() => ".".to_owned(),
        Some(inside) => format!("./{}", inside.display()),
        None => with_tilde(path, view.home()),
    };
    let mut paths = Vec::from_iter(
        file.parent()
            .filter(|folder| folder.parent().is_some())
            .map(|folder| written(folder) + "/"),
    );
    paths.push(written(file));
    paths.retain(|path| !path.contains(['*', '?', '{']));
    paths
}
