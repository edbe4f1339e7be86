//! What may be typed at a place in a policy file. Half-typed text is seldom YAML, so only lines and
//! indents are looked at.

use crate::analysis::catalog::Catalog;
use crate::policy::{compose, packaged};
use crate::verdict::{Audience, Learn, Mode, Verdict};
use crate::workbench::completion::{self, Completions};
use crate::workbench::draft::Owner;
use crate::world::view::CallView;

const ENTRY_KEYS: [&str; 7] = [
    "reason",
    "except",
    "keep_denies",
    "in",
    "repo",
    "audience",
    "expires",
];

pub fn at_the_end_of<'t>(
    lines: &'t [String],
    owner: Owner,
    catalog: &Catalog,
    view: &CallView,
) -> Completions<'t> {
    let Some((line, above)) = lines.split_last() else {
        return Completions::none();
    };
    let typed = line.trim_start_matches([' ', '-']);
    if typed.starts_with('#') {
        return Completions::none();
    }
    let has_a_dash = line.trim_start().starts_with('-');
    let (key, value) = match (key_and_value(typed), key_above(line, above)) {
        (Some(own), _) => own,
        (None, None) => return keys(typed, owner.keys()),
        (None, Some("rules" | "grants" | "tests")) if has_a_dash => {
            return keys(typed, Verdict::WORDS);
        }
        (None, Some(key)) if has_a_dash => (key, typed),
        (None, Some("rules" | "grants" | "tests" | "allow" | "ask" | "deny")) => {
            return keys(typed, &ENTRY_KEYS);
        }
        (None, Some(_)) => return Completions::none(),
    };
    let value = last_item(value);
    match key {
        "allow" | "ask" | "deny" | "except" => completion::in_rule(value, catalog, view),
        "mode" | "modes" => Completions::among(
            value,
            Mode::WORDS
                .iter()
                .copied()
                .filter(|mode| key == "modes" || *mode != "yolo"),
        ),
        "learn" => Completions::among(value, Learn::WORDS.iter().copied()),
        "audience" => Completions::among(value, Audience::WORDS.iter().copied()),
        "keep_denies" => Completions::among(value, ["true", "false"]),
        "disable_guards" => Completions::among(value, packaged::guard_ids()),
        "use" if compose::names_a_preset(value) => {
            Completions::among(value, compose::PRESETS.map(|(name, _)| name))
        }
        "in" | "repo" => completion::paths(value, view),
        _ => Completions::none(),
    }
}

fn keys<'t>(typed: &'t str, keys: &[&str]) -> Completions<'t> {
    Completions::among(typed, keys.iter().map(|key| format!("{key}: ")))
}

fn key_and_value(text: &str) -> Option<(&str, &str)> {
    let (key, value) = text
        .split_once(':')
        .filter(|(key, _)| crate::rule::words::is_name(key))?;
    Some((key, value.strip_prefix(' ')?.trim_start()))
}

/// The key under which `line` stands.
fn key_above<'a>(line: &str, above: &'a [String]) -> Option<&'a str> {
    // A dash may stand right under its key.
    let depth = |line: &str| line.len() - line.trim_start_matches([' ', '-']).len();
    let dash_depth = |line: &str| line.len() - line.trim_start().len();
    let own = if line.trim_start().starts_with('-') {
        dash_depth(line) + 1
    } else {
        depth(line)
    };
    let mut parents = above
        .iter()
        .rev()
        .filter(|other| !other.trim().is_empty() && !other.trim_start().starts_with('#'));
    let parent = parents.find(|other| depth(other) < own && other.contains(':'))?;
    parent.trim_start_matches([' ', '-']).split(':').next()
}

/// The item of a list in brackets that is being typed, without the quote that opens it.
fn last_item(value: &str) -> &str {
    let mut item = value;
    if let Some(list) = value.strip_prefix('[') {
        item = if list.matches('"').count() % 2 == 1 {
            list.rsplit('"').next()
        } else {
            list.rsplit(',').next()
        }
        .unwrap_or(list);
    }
    let item = item.trim_start();
    item.strip_prefix(['"', '\'']).unwrap_or(item)
}
