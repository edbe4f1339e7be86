//! A pattern against a call's own input: scalars, lists and nested fields.

use serde_json::Value;

use super::Matcher;
use crate::rule::pattern::{Fit, Pattern};
use crate::rule::wildcard::HOLE;

const SAME: [[&str; 2]; 3] = [["true", "True"], ["false", "False"], ["null", "None"]];

impl Matcher<'_> {
    pub(super) fn input_fit(&self, name: &str, pattern: &Pattern, allows: bool) -> Fit {
        let fields = self
            .split
            .call
            .input
            .iter()
            .map(|(key, value)| (self.split.profile.field(key).0, value));
        self.among(fields, name, pattern, allows)
    }

    /// A key may hold dots itself, so `a.b` is looked for both as one key and as a path.
    fn among<'v>(
        &self,
        fields: impl Iterator<Item = (&'v str, &'v Value)>,
        name: &str,
        pattern: &Pattern,
        allows: bool,
    ) -> Fit {
        let fits = fields.filter_map(|(key, value)| {
            let rest = name.strip_prefix(key)?;
            let rest = if rest.is_empty() {
                rest
            } else {
                rest.strip_prefix('.')?
            };
            Some(self.value_fit(value, rest, pattern, allows))
        });
        if allows {
            Fit::every(fits)
        } else {
            Fit::any(fits)
        }
    }

    fn value_fit(&self, value: &Value, rest: &str, pattern: &Pattern, allows: bool) -> Fit {
        let inside = |value| self.value_fit(value, rest, pattern, allows);
        match value {
            Value::Array(items) if allows => Fit::every(items.iter().map(inside)),
            Value::Array(items) => Fit::any(items.iter().map(inside)),
            Value::Object(fields) if !rest.is_empty() => self.among(
                fields.iter().map(|(key, value)| (key.as_str(), value)),
                rest,
                pattern,
                allows,
            ),
            Value::Object(_) if allows => (pattern.as_str() == "*").into(),
            Value::Object(fields) => Fit::any(fields.values().map(inside)).max(self.text_fit(
                pattern,
                &value.to_string(),
                false,
            )),
            _ if !rest.is_empty() => Fit::No,
            Value::String(text) => self.scalar_fit(text, pattern, allows),
            Value::Number(number) => {
                let whole = number
                    .as_f64()
                    .filter(|float| number.is_f64() && float.fract() == 0.0)
                    .map(|float| format!("{float:.0}"));
                let as_float = (!number.is_f64() && pattern.as_str().ends_with(".0"))
                    .then(|| format!("{number}.0"));
                let spellings = [Some(number.to_string()), whole, as_float]
                    .into_iter()
                    .flatten();
                Fit::any(spellings.map(|text| self.scalar_fit(&text, pattern, allows)))
            }
            other => self.scalar_fit(&other.to_string(), pattern, allows),
        }
    }

    fn scalar_fit(&self, text: &str, pattern: &Pattern, allows: bool) -> Fit {
        match SAME.iter().find(|pair| pair.contains(&text)) {
            Some(pair) => Fit::any(pair.iter().map(|text| self.text_fit(pattern, text, allows))),
            // A NUL in a call's own text is a character like any other, not a hole.
            None if text.contains(HOLE) => {
                self.text_fit(pattern, &text.replace(HOLE, "\u{fffd}"), allows)
            }
            None => self.text_fit(pattern, text, allows),
        }
    }
}
