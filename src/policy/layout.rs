//! Where the keys and entries of a YAML file stand. It is worked out only when a line is to be
//! shown or edited.

use std::collections::HashMap;

use saphyr_parser::{Event, Marker, Parser};

use crate::diagnostic::{Position, Span};
use crate::error::{Error, Result};
use crate::limits;

/// The top-level keys of a file, in order.
#[derive(Debug, Default)]
pub struct Layout {
    pub sections: Vec<TopKey>,
    /// The file's size with its aliases expanded.
    pub bytes: usize,
}

/// A top-level key and its value.
#[derive(Debug)]
pub struct TopKey {
    pub key: String,
    pub at: Position,
    /// The keys and values of a mapping count as items in turn.
    pub items: Vec<Item>,
}

/// One entry of a section's list.
#[derive(Debug)]
pub struct Item {
    pub at: Position,
    pub last_line: usize,
    /// If it is only a word, as in `use`.
    pub word: Option<Scalar>,
    pub keys: Vec<Key>,
    awaits_a_value: bool,
}

/// One key of an entry, with its one value or its list.
#[derive(Debug)]
pub struct Key {
    pub name: Scalar,
    pub values: Vec<Scalar>,
}

/// A text, and where it stands with its quotes.
#[derive(Debug, Clone)]
pub struct Scalar {
    pub text: String,
    pub span: Span,
}

/// How large the file would be with its aliases expanded.
#[derive(Default)]
struct Size {
    total: usize,
    /// The anchor of each list and mapping that is open, and the total before it.
    open: Vec<(usize, usize)>,
    by_anchor: HashMap<usize, usize>,
}

fn position(marker: Marker) -> Position {
    Position {
        line: marker.line(),
        column: marker.col(),
    }
}

impl Item {
    pub fn values_of(&self, key: &str) -> &[Scalar] {
        match self.keys.iter().find(|own| own.name.text == key) {
            Some(key) => &key.values,
            None => &[],
        }
    }

    /// The texts under its `allow`, `ask` or `deny`.
    pub fn rules(&self) -> &[Scalar] {
        let mut lists = ["allow", "ask", "deny"]
            .into_iter()
            .map(|key| self.values_of(key));
        lists.find(|list| !list.is_empty()).unwrap_or_default()
    }

    /// `scalar` is `None` for the start of a list or a mapping.
    fn add(&mut self, scalar: Option<Scalar>, is_nested: bool) {
        if let Some(scalar) = &scalar {
            self.reach(scalar);
        }
        if is_nested || self.awaits_a_value {
            if let Some(key) = self.keys.last_mut() {
                key.values.extend(scalar);
            }
        } else if let Some(name) = scalar {
            self.keys.push(Key {
                name,
                values: Vec::new(),
            });
        }
        if !is_nested {
            self.awaits_a_value = !self.awaits_a_value;
        }
    }

    /// A block scalar ends at the start of a later line, and an empty one has no place of its own.
    fn reach(&mut self, scalar: &Scalar) {
        let Span { start, end } = scalar.span;
        let ends_on_its_line = end.column > self.at.column || end.line == start.line;
        if !scalar.text.is_empty() || start != end {
            let last_line = if ends_on_its_line {
                end.line
            } else {
                end.line - 1
            };
            self.last_line = self.last_line.max(last_line);
        }
    }
}

impl Size {
    fn count(&mut self, event: &Event<'_>) {
        match event {
            Event::SequenceStart(anchor, ..) | Event::MappingStart(anchor, ..) => {
                self.open.push((*anchor, self.total));
                self.total += 1;
            }
            Event::SequenceEnd | Event::MappingEnd => {
                if let Some((anchor, before)) = self.open.pop() {
                    self.by_anchor.insert(anchor, self.total - before);
                }
            }
            Event::Scalar(value, _, anchor, ..) => {
                self.total += value.len() + 1;
                self.by_anchor.insert(*anchor, value.len() + 1);
            }
            Event::Alias(anchor) => {
                self.total += self
                    .by_anchor
                    .get(anchor)
                    .copied()
                    .unwrap_or(limits::FILE_BYTES)
            }
            _ => {}
        }
    }
}

impl Layout {
    /// Fails on aliases that would expand past the size limit, or on deep nesting. It stops quietly
    /// at a syntax error.
    pub fn read(text: &str) -> Result<Self> {
        let mut layout = Self::default();
        let mut size = Size::default();
        let mut is_key = true;
        for step in Parser::new_from_str(text) {
            let (event, marks) = match step {
                Ok(step) => step,
                Err(cause) if cause.info().contains("recursion") => {
                    return Err(too_large(text, position(*cause.marker())));
                }
                Err(_) => break,
            };
            let depth = size.open.len();
            size.count(&event);
            let span = Span {
                start: position(marks.start),
                end: position(marks.end),
            };
            let scalar = match &event {
                Event::Scalar(value, ..) => Some(Scalar {
                    text: value.to_string(),
                    span,
                }),
                Event::Alias(_) => Some(Scalar {
                    text: String::new(),
                    span,
                }),
                Event::SequenceStart(..) | Event::MappingStart(..) => None,
                Event::SequenceEnd if depth > 3 => {
                    layout.close_list(span);
                    continue;
                }
                _ => continue,
            };
            layout.bytes = size.total;
            if size.total > limits::FILE_BYTES || depth > limits::NESTING {
                return Err(too_large(text, span.start));
            }
            match depth {
                0 => {}
                1 => {
                    if is_key {
                        layout.add_section(scalar, span.start);
                    }
                    is_key = !is_key;
                }
                2 => layout.add_item(scalar, span.start),
                _ => {
                    if let Some(item) = layout.last_item() {
                        item.add(scalar, depth > 3);
                    }
                }
            }
        }
        Ok(layout)
    }

    fn add_section(&mut self, key: Option<Scalar>, at: Position) {
        self.sections.push(TopKey {
            key: key.map(|key| key.text).unwrap_or_default(),
            at,
            items: Vec::new(),
        });
    }

    fn add_item(&mut self, word: Option<Scalar>, at: Position) {
        if let Some(section) = self.sections.last_mut() {
            section.items.push(Item {
                at,
                last_line: at.line,
                word,
                keys: Vec::new(),
                awaits_a_value: false,
            });
        }
    }

    /// A closing bracket may stand on a line of its own. A list with dashes ends with no text.
    fn close_list(&mut self, end: Span) {
        if let Some(item) = self.last_item()
            && end.start != end.end
        {
            item.last_line = item.last_line.max(end.start.line);
        }
    }

    fn last_item(&mut self) -> Option<&mut Item> {
        self.sections.last_mut()?.items.last_mut()
    }

    pub fn section(&self, key: &str) -> Option<&TopKey> {
        self.sections.iter().find(|section| section.key == key)
    }

    pub fn item(&self, section: &str, index: usize) -> Option<&Item> {
        self.section(section)?.items.get(index)
    }
}

fn too_large(text: &str, at: Position) -> Error {
    let megabytes = limits::FILE_BYTES >> 20;
    let message =
        format!("the file is nested too deep, or its aliases expand past {megabytes} MiB");
    Error::new(message).at(text, at.line, at.column)
}
