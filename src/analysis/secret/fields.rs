//! Secrets in a call's fields.

use serde_json::{Map, Value};

use super::lexer::{Command, Word};
use super::names::{is_secret_name, may_be_value};
use super::{MASK, Span, commands, find, merge, replace};
use crate::call::Call;
use crate::limits;

/// The secrets of one call, to be kept out of whatever is made from it.
#[derive(Default)]
pub struct Hidden(Vec<String>);

/// Masks the input of a call to `tool`.
pub fn mask_fields(tool: &str, fields: &mut Map<String, Value>) {
    Hidden::default().take_fields(fields, tool);
}

impl Hidden {
    const MOST: usize = 64;

    pub fn in_call(call: &Call) -> Self {
        let mut hidden = Self::default();
        // The rest of a long text, such as a file's content, reaches no message and no offer.
        let head = |value: &Value| {
            value.as_str().map_or_else(
                || value.clone(),
                |text| {
                    text.get(..text.floor_char_boundary(limits::PATTERN_BYTES))
                        .into()
                },
            )
        };
        hidden.take_fields(
            &mut call
                .input
                .iter()
                .take(Self::MOST)
                .map(|(name, value)| (name.clone(), head(value)))
                .collect(),
            &call.tool,
        );
        // A plain short word, as in `TOKEN=test`, is all over harmless text.
        hidden.0.retain(|secret| {
            secret.len() >= 10
                || (secret.len() >= 4 && !secret.chars().all(|c| c.is_ascii_lowercase()))
        });
        hidden.0.truncate(Self::MOST);
        hidden
    }

    pub fn is_in(&self, text: &str) -> bool {
        self.0.iter().any(|secret| text.contains(secret))
    }

    pub fn mask(&self, text: &str) -> String {
        self.0
            .iter()
            .fold(super::mask(text).into_owned(), |text, secret| {
                text.replace(secret, MASK)
            })
    }

    fn take_fields(&mut self, fields: &mut Map<String, Value>, owner: &str) {
        let is_label = |(name, value): (&String, &Value)| {
            ["name", "key"]
                .iter()
                .any(|end| name.to_ascii_lowercase().ends_with(end))
                && value.as_str().is_some_and(is_secret_name)
        };
        let holds_a_pair = fields
            .keys()
            .any(|name| name.to_ascii_lowercase().ends_with("value"))
            && (owner.to_ascii_lowercase().contains("secret") || fields.iter().any(is_label));
        let program = fields
            .get("command")
            .and_then(Value::as_str)
            .filter(|_| fields.values().any(Value::is_array))
            .unwrap_or_default()
            .to_owned();
        for (name, value) in fields {
            let is_secret = is_secret_name(name)
                || name == "secrets"
                || (holds_a_pair && name.to_ascii_lowercase().ends_with("value"));
            self.take(value, name, is_secret, &program);
        }
    }

    fn take(&mut self, value: &mut Value, name: &str, is_secret: bool, program: &str) {
        match value {
            Value::Object(fields) if is_secret => fields
                .values_mut()
                .for_each(|value| self.take(value, name, true, "")),
            Value::Object(fields) => self.take_fields(fields, name),
            Value::Array(items) if !is_secret && items.iter().all(Value::is_string) => {
                self.take_argv(items, program)
            }
            Value::Array(items) => items
                .iter_mut()
                .for_each(|item| self.take(item, name, is_secret, "")),
            Value::Number(number) if is_secret => {
                self.0.push(number.to_string());
                *value = MASK.into();
            }
            Value::String(text)
                if is_secret && (may_be_value(text) || text.starts_with(['{', '[', '(', '<'])) =>
            {
                self.0.push(std::mem::replace(text, MASK.to_owned()))
            }
            Value::String(text) => self.take_spans(&find(text), text),
            _ => {}
        }
    }

    fn take_spans(&mut self, spans: &[Span], text: &mut String) {
        if !spans.is_empty() {
            self.0.extend(
                spans
                    .iter()
                    .filter_map(|span| text.get(span.clone()))
                    .map(str::to_owned),
            );
            *text = replace(text, spans).into_owned();
        }
    }

    /// The items are read as the words of one command, each at a place of its own.
    fn take_argv(&mut self, items: &mut [Value], program: &str) {
        let (mut words, mut end) = (Vec::new(), 0);
        for text in Some(program)
            .filter(|program| !program.is_empty())
            .into_iter()
            .chain(items.iter().filter_map(Value::as_str))
        {
            words.push(Word::plain(text, end));
            end += text.len() + 1;
        }
        let mut spans = commands::find_in(
            &[Command {
                words,
                ..Command::default()
            }],
            &[],
            0,
        );
        merge(&mut spans);
        for text in items.iter_mut().rev().filter_map(|item| {
            if let Value::String(text) = item {
                Some(text)
            } else {
                None
            }
        }) {
            end -= text.len() + 1;
            let own = spans.split_off(spans.partition_point(|span| span.start < end));
            self.take_spans(
                &own.into_iter()
                    .map(|span| span.start - end..span.end - end)
                    .collect::<Vec<_>>(),
                text,
            );
        }
    }
}
