//! The arguments that one word is becoming.

use super::{Expansion, Field};
use crate::analysis::command::arg::Arg;
use crate::analysis::shell::state::Variable;
use crate::rule::wildcard::{
    HOLE, {self},
};

/// Collects text, and cuts it into arguments wherever the shell would split it.
#[derive(Default)]
pub struct Fields {
    done: Vec<Field>,
    /// `None` until the field counts, even if it is empty.
    open: Option<Open>,
    is_whole: bool,
    is_computed: bool,
}

/// The argument that is being collected.
#[derive(Default)]
struct Open {
    text: String,
    /// `text` as a glob, with what was quoted escaped.
    glob: String,
    /// True after an unquoted `[` in this step of a path.
    is_in_class: bool,
    splits: bool,
    has_text_hole: bool,
    has_a_job: bool,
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

    pub fn end(&mut self) {
        let Some(open) = self.open.take() else {
            return;
        };
        let is_number = open.text.contains(HOLE) && !open.has_text_hole;
        let arg = Arg {
            is_own_job: open.has_a_job && open.text.len() == 1,
            text: open.text,
            is_number,
            splits: open.splits,
            ..Arg::default()
        };
        self.done.push((arg, open.glob));
    }

    pub fn finish(mut self) -> Vec<Field> {
        for (arg, _) in &mut self.done {
            arg.is_computed = self.is_computed;
        }
        self.done
    }

    /// Adds text in which wildcards are live.
    pub fn push_bare(&mut self, text: &str) {
        let open = self.open.get_or_insert_default();
        open.text.push_str(text);
        if self.is_whole {
            return;
        }
        open.glob.push_str(text);
        if let Some(last) = text.chars().rfind(|c| "[/".contains(*c)) {
            open.is_in_class = last == '[';
        }
    }

    pub fn push_quoted(&mut self, text: &str) {
        let open = self.open.get_or_insert_default();
        open.text.push_str(text);
        if self.is_whole {
            return;
        }
        if open.is_in_class && text.contains(['!', '^', '[', ']', '*', '?', '-']) {
            // Escaping has no form for a quoted character inside a class.
            open.glob.push(HOLE);
        } else {
            open.glob.push_str(&wildcard::escape(text));
        }
    }

    /// Adds unknown text that stays within one argument.
    pub fn push_hole(&mut self) {
        self.push_quoted("\0");
        self.open.get_or_insert_default().has_text_hole = true;
        self.is_computed = true;
    }

    fn push_job(&mut self) {
        self.push_quoted("\0");
        self.open.get_or_insert_default().has_a_job = true;
    }

    /// Adds unknown text that may become several arguments.
    pub fn push_unknown_words(&mut self) {
        self.push_hole();
        self.open.get_or_insert_default().splits |= !self.is_whole;
    }

    pub fn push_quoted_value(&mut self, expansion: &Expansion) {
        self.is_computed |= expansion.is_computed;
        match &expansion.value {
            Variable::Text(text) => {
                self.push_quoted(text);
                self.open.get_or_insert_default().has_text_hole |= text.contains(HOLE);
            }
            Variable::Number => self.push_quoted("\0"),
            Variable::Job => self.push_job(),
            Variable::Unknown => self.push_hole(),
        }
    }

    pub fn push_split_value(&mut self, expansion: &Expansion) {
        self.is_computed |= expansion.is_computed;
        match &expansion.value {
            Variable::Text(text) if !text.contains([HOLE, '\\']) => {
                for (index, field) in text.split([' ', '\t', '\n']).enumerate() {
                    if index > 0 {
                        self.end();
                    }
                    if !field.is_empty() {
                        self.push_bare(field);
                    }
                }
            }
            Variable::Number => self.push_quoted("\0"),
            Variable::Job => self.push_job(),
            _ => self.push_unknown_words(),
        }
    }
}
