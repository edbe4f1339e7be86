//! Secrets in a call's fields.

use std::mem;

use serde_json::{Map, Value};

use super::lexer::{Command, Word};
use super::names::{is_secret_name, may_be_value, mentions_a_secret};
use super::{MASK, Span, commands, find, find_in_line, merge, replace};
use crate::analysis::catalog::table::{LABEL_FIELDS, LINE_FIELDS};
use crate::call::Call;
use crate::limits;

/// The secrets of one call, to be kept out of whatever is made from it.
#[derive(Default)]
pub struct Secrets(Vec<String>);

/// Masks the input of a call to `tool`.
pub fn mask_fields(tool: &str, fields: &mut Map<String, Value>) {
    Secrets::default().take_fields(fields, tool);
}

impl Secrets {
    const MOST: usize = 64;

    pub fn in_call(call: &Call) -> Self {
        let mut input = Map::new();
        for (name, value) in call.input.iter().take(Self::MOST) {
            input.insert(name.clone(), head_of(value));
        }
        let mut secrets = Self::default();
        secrets.take_fields(&mut input, &call.tool);
        secrets.0.retain(|secret| is_distinctive(secret));
        secrets.0.truncate(Self::MOST);
        secrets
    }

    pub fn is_in(&self, text: &str) -> bool {
        self.0.iter().any(|secret| text.contains(secret))
    }

    pub fn mask(&self, text: &str) -> String {
        let mut masked = super::mask(text).into_owned();
        for secret in &self.0 {
            masked = masked.replace(secret, MASK);
        }
        masked
    }

    /// `owner` is the tool or the field that holds these fields.
    fn take_fields(&mut self, fields: &mut Map<String, Value>, owner: &str) {
        let is_typed_into_a_secret = fields.iter().any(names_a_secret_input);
        let has_secret_values = is_typed_into_a_secret
            || owner.to_ascii_lowercase().contains("secret")
            || fields.iter().any(labels_a_secret);
        let program = match fields.get("command") {
            Some(Value::String(program)) if fields.values().any(Value::is_array) => program.clone(),
            _ => String::new(),
        };
        for (name, value) in fields {
            let is_a_value = name.to_ascii_lowercase().ends_with("value")
                || (is_typed_into_a_secret && name == "text");
            if is_secret_name(name)
                || holds_several_secrets(name, value)
                || (has_secret_values && is_a_value)
            {
                self.take_whole(value);
            } else {
                self.take_from(value, name, &program);
            }
        }
    }

    /// Masks all that a secret field holds.
    fn take_whole(&mut self, value: &mut Value) {
        match value {
            Value::Object(fields) => {
                for value in fields.values_mut() {
                    self.take_whole(value);
                }
            }
            Value::Array(items) => {
                for item in items {
                    self.take_whole(item);
                }
            }
            Value::Number(number) => {
                self.0.push(number.to_string());
                *value = MASK.into();
            }
            Value::String(text) if may_be_value(text) || text.starts_with(['{', '[', '(', '<']) => {
                self.0.push(mem::replace(text, MASK.to_owned()))
            }
            Value::String(text) => self.take_spans(&find(text), text),
            _ => {}
        }
    }

    /// Masks the secrets inside an ordinary field. A list of texts may be the arguments of
    /// `program`.
    fn take_from(&mut self, value: &mut Value, name: &str, program: &str) {
        match value {
            Value::Object(fields) => self.take_fields(fields, name),
            Value::Array(items) => {
                for item in items.iter_mut().filter(|item| !item.is_string()) {
                    self.take_from(item, name, "");
                }
                if items.iter().any(Value::is_string) {
                    self.take_argv(items, program);
                }
            }
            Value::String(line)
                if LINE_FIELDS.contains(&name.to_ascii_lowercase())
                    && !line.starts_with("*** ") =>
            {
                self.take_spans(&find_in_line(line), line)
            }
            Value::String(text) => self.take_spans(&find(text), text),
            _ => {}
        }
    }

    fn take_spans(&mut self, spans: &[Span], text: &mut String) {
        if spans.is_empty() {
            return;
        }
        for span in spans {
            self.0.extend(text.get(span.clone()).map(str::to_owned));
        }
        *text = replace(text, spans).into_owned();
    }

    /// The items are read as the words of one command, each at a place of its own.
    fn take_argv(&mut self, items: &mut [Value], program: &str) {
        let texts: Vec<String> = items.iter().map(as_argument).collect();
        let mut command = Command::default();
        let mut end = 0;
        if !program.is_empty() {
            command.words.push(Word::plain(program, 0));
            end = program.len() + 1;
        }
        for text in &texts {
            command.words.push(Word::plain(text, end));
            end += text.len() + 1;
        }
        let mut commands = [command];
        super::scripts::mark(&mut commands);
        let mut spans = commands::find_in(&commands, &[], 0);
        merge(&mut spans);
        for (item, mut text) in items.iter_mut().zip(texts).rev() {
            let start = end - text.len() - 1;
            let own = spans.split_off(spans.partition_point(|span| span.start < start));
            let own: Vec<_> = own
                .iter()
                .map(|span| span.start - start..span.end - start)
                .collect();
            if !own.is_empty() {
                self.take_spans(&own, &mut text);
                *item = text.into();
            }
            end = start;
        }
    }
}

/// The rest of a long text, such as a file's content, reaches no message and no offer.
fn head_of(value: &Value) -> Value {
    match value {
        Value::String(text) => text
            .get(..text.floor_char_boundary(limits::PATTERN_BYTES))
            .into(),
        other => other.clone(),
    }
}

/// A plain short word, as in `TOKEN=test`, is all over harmless text.
fn is_distinctive(secret: &str) -> bool {
    secret.len() >= 10 || (secret.len() >= 4 && !secret.chars().all(|c| c.is_ascii_lowercase()))
}

/// True for the first field of `{"name": "API_KEY", "value": ...}`.
fn labels_a_secret((name, value): (&String, &Value)) -> bool {
    let name = name.to_ascii_lowercase();
    (name.ends_with("name") || name.ends_with("key")) && value.as_str().is_some_and(is_secret_name)
}

/// True for the first field of `{"selector": "#password", "value": ...}`.
fn names_a_secret_input((name, value): (&String, &Value)) -> bool {
    LABEL_FIELDS.contains(&name.to_ascii_lowercase())
        && value.as_str().is_some_and(mentions_a_secret)
}

/// True for `api_keys: [...]`, but not for `tokens: 100`.
fn holds_several_secrets(name: &str, value: &Value) -> bool {
    let is_a_count = value.is_number()
        || value
            .as_str()
            .is_some_and(|text| text.parse::<u64>().is_ok());
    !is_a_count && name.strip_suffix(['s', 'S']).is_some_and(is_secret_name)
}

fn as_argument(item: &Value) -> String {
    match item {
        Value::String(text) => text.clone(),
        Value::Number(number) => number.to_string(),
        _ => String::new(),
    }
}
