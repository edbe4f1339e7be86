//! A pattern against a call's own input: scalars, lists and nested fields.

use serde_json::{Number, Value};

use super::Matcher;
use crate::rule::pattern::{Fit, Pattern, Side};
use crate::rule::wildcard::HOLE;
use crate::text::json_as_text;

/// As JSON and as Python write them.
const TWO_SPELLINGS: [[&str; 2]; 3] = [["true", "True"], ["false", "False"], ["null", "None"]];

impl Matcher<'_> {
    pub(super) fn input_fit(&self, name: &str, pattern: &Pattern, side: Side) -> Fit {
        let input = self.split.call.input.iter();
        let fields = input.map(|(key, value)| (self.split.described.field(key).0, value));
        self.among(fields, name, pattern, side)
    }

    /// A key may hold dots itself, so `a.b` is looked for both as one key and as a path.
    fn among<'v>(
        &self,
        fields: impl Iterator<Item = (&'v str, &'v Value)>,
        name: &str,
        pattern: &Pattern,
        side: Side,
    ) -> Fit {
        let mut fits = Vec::new();
        for (key, value) in fields {
            if name == key {
                fits.push(self.value_fit(value, "", pattern, side));
            } else if let Some(rest) = name
                .strip_prefix(key)
                .and_then(|rest| rest.strip_prefix('.'))
            {
                fits.push(self.value_fit(value, rest, pattern, side));
            }
        }
        side.combine(fits)
    }

    /// `rest` is the part of the field's name that is still to be looked for inside `value`.
    fn value_fit(&self, value: &Value, rest: &str, pattern: &Pattern, side: Side) -> Fit {
        let inside = |value| self.value_fit(value, rest, pattern, side);
        match value {
            Value::Array(items) => side.combine(items.iter().map(inside)),
            Value::Object(fields) if !rest.is_empty() => {
                let fields = fields.iter().map(|(key, value)| (key.as_str(), value));
                self.among(fields, rest, pattern, side)
            }
            Value::Object(_) if side == Side::Allow => (pattern.as_str() == "*").into(),
            Value::Object(fields) => {
                let as_json = self.text_fit(pattern, &value.to_string(), side);
                as_json.max(Fit::any(fields.values().map(inside)))
            }
            _ if !rest.is_empty() => Fit::No,
            Value::Number(number) => {
                self.any_text_fit(pattern, &spellings_of(number, pattern), side)
            }
            other => self.scalar_fit(&json_as_text(other), pattern, side),
        }
    }

    fn scalar_fit(&self, text: &str, pattern: &Pattern, side: Side) -> Fit {
        match TWO_SPELLINGS.iter().find(|pair| pair.contains(&text)) {
            Some(pair) => self.any_text_fit(pattern, pair, side),
            // A NUL in a call's own text is a character like any other, not a hole.
            None => self.text_fit(pattern, &text.replace(HOLE, "\u{fffd}"), side),
        }
    }
}

/// `2` and `2.0` are the same number.
fn spellings_of(number: &Number, pattern: &Pattern) -> Vec<String> {
    let mut spellings = vec![number.to_string()];
    if !number.is_f64() {
        if pattern.as_str().ends_with(".0") {
            spellings.push(format!("{number}.0"));
        }
    } else if let Some(float) = number.as_f64()
        && float.fract() == 0.0
    {
        spellings.push(format!("{float:.0}"));
    }
    spellings
}
