//! The classes of an MCP tool's call, guessed from its name and from a few of its fields.

use serde_json::Value;

use super::catalog::table::{
    ACTION_FIELDS, CHANGING_ACTIONS, LOOKING_NAMES, READING_ACTIONS, RELEASING_TOOLS,
    SEARCHING_TOOLS, SQL_CHANGING_WORDS, SQL_STARTS, STATEMENT_FIELDS,
};
use super::command::verbs::{of_statements, of_verb, pieces};
use crate::call::Call;
use crate::rule::does::Does;
use crate::rule::words::base_name;
use crate::text::json_items;

/// A guess can only add to what is unknown.
pub fn of_call(call: &Call) -> Does {
    let name = base_name(&call.tool)
        .rsplit("__")
        .next()
        .unwrap_or(&call.tool);
    let mut does = Does::UNKNOWN | of_name(name);
    for (field, value) in &call.input {
        for text in json_items(value).iter().filter_map(Value::as_str) {
            if ACTION_FIELDS.contains(field) {
                does |= of_action(text);
            } else if STATEMENT_FIELDS.contains(field) && !SEARCHING_TOOLS.contains(&pieces(name)) {
                does |= of_sql(text);
            }
        }
    }
    does
}

/// False when the call has an `action`, and that is not known to read.
pub fn has_no_changing_action(call: &Call) -> bool {
    match call.input.get("action") {
        None | Some(Value::Null) => true,
        Some(action) => action.as_str().is_some_and(|action| {
            LOOKING_NAMES.contains(&pieces(action)) || READING_ACTIONS.contains(&pieces(action))
        }),
    }
}

fn of_name(name: &str) -> Does {
    let pieces = pieces(name);
    let mut does = of_verb(name);
    if RELEASING_TOOLS.contains(&pieces)
        && !LOOKING_NAMES.contains(&pieces)
        && !READING_ACTIONS.contains(&pieces)
    {
        does |= Does::RELEASES;
    }
    does
}

fn of_action(action: &str) -> Does {
    let does = of_name(action);
    if does.is_empty() && CHANGING_ACTIONS.contains(&pieces(action)) {
        Does::SHARES
    } else {
        does
    }
}

/// Prose such as "how to drop a table" does not start as a statement does.
fn of_sql(text: &str) -> Does {
    let mut does = Does::empty();
    let lower_case = text.to_lowercase();
    let code: Vec<_> = lower_case
        .lines()
        .filter(|line| !line.trim_start().starts_with("--"))
        .collect();
    for statement in code.join("\n").split(';') {
        let statement = statement.trim_start();
        let statement = statement
            .strip_prefix("/*")
            .and_then(|rest| rest.split_once("*/"))
            .map_or(statement, |(_, rest)| rest);
        let first = statement
            .split(|c: char| !c.is_ascii_alphabetic())
            .find(|word| !word.is_empty())
            .unwrap_or_default();
        if SQL_STARTS.contains(first) || SQL_CHANGING_WORDS.contains(first) {
            does |= of_statements(statement);
        }
        if SQL_CHANGING_WORDS.contains(first) && does.is_empty() {
            does |= Does::SHARES;
        }
    }
    does
}
