//! The arguments that one word is becoming.

use super::{Expansion, Field};
use crate::analysis::command::arg::Arg;
use crate::analysis::shell::state::Variable;
use crate::rule::wildcard::{
    HOLE, {self},
};

#[derive(Default)]
pub struct Fields {
    done: Vec<Field>,
    /// `None` until the field counts, even if it is empty.
    open: Option<Open>,
    is_whole: bool,
    is_computed: bool,
}

#[derive(Default)]
struct Open {
    text: String,
    /// `text` as a glob, with what was quoted escaped.
    glob: String,
    /// True after an unquoted `[` in this step of a path.
    is_in_class: bool,
    splits: bool,
    has_text_hole: bool,
}

impl Fields {
    pub fn whole() -> Self {
        Self {
            is_whole: true,
            ..Self::default()
        }
    }

    pub fn is_whole(&self) -> bool {
        self.is_whole
    }

    pub fn is_in_class(&self) -> bool {
        self.open.as_ref().is_some_and(|open| open.is_in_class)
    }

    pub fn push(&mut self, text: &str, is_quoted: bool) {
        let open = self.open.get_or_insert_default();
        open.text.push_str(text);
        if self.is_whole {
        } else if !is_quoted {
            open.glob.push_str(text);
            open.is_in_class = text
                .rfind(['[', '/'])
                .map_or(open.is_in_class, |at| text.get(at..=at) == Some("["));
        } else if open.is_in_class && text.contains(['!', '^', '[', ']', '*', '?', '-']) {
            // Escaping has no form for a quoted character inside a class.
            open.glob.push(HOLE);
        } else {
            open.glob.push_str(&wildcard::escape(text));
        }
    }

    pub fn push_unknown(&mut self, splits: bool) {
        self.push("\0", true);
        let open = self.open.get_or_insert_default();
        (open.has_text_hole, open.splits) = (true, open.splits || (splits && !self.is_whole));
        self.is_computed = true;
    }

    pub fn push_value(&mut self, expansion: &Expansion, is_quoted: bool) {
        self.is_computed |= expansion.is_computed;
        match &expansion.value {
            Variable::Text(text) if is_quoted => {
                self.push(text, true);
                self.open.get_or_insert_default().has_text_hole |= text.contains(HOLE);
            }
            Variable::Text(text) if !text.contains([HOLE, '\\']) => {
                for (index, field) in text.split([' ', '\t', '\n']).enumerate() {
                    if index > 0 {
                        self.end();
                    }
                    if !field.is_empty() {
                        self.push(field, false);
                    }
                }
            }
            Variable::Number => self.push("\0", true),
            _ => self.push_unknown(!is_quoted),
        }
    }

    pub fn end(&mut self) {
        if let Some(Open {
            text,
            glob,
            splits,
            has_text_hole,
            ..
        }) = self.open.take()
        {
            let is_number = text.contains(HOLE) && !has_text_hole;
            self.done.push((
                Arg {
                    text,
                    is_number,
                    splits,
                    ..Arg::default()
                },
                glob,
            ));
        }
    }

    pub fn finish(mut self) -> Vec<Field> {
        self.done
            .iter_mut()
            .for_each(|(arg, _)| arg.is_computed = self.is_computed);
        self.done
    }
}
