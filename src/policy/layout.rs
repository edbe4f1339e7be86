//! Where the keys and entries of a YAML file stand. It is worked out only when a line is to be
//! shown or edited.

use std::collections::HashMap;

use saphyr_parser::{Event, Marker, Parser};

use crate::error::{Error, Result};
use crate::limits;

/// A place in a file.
#[derive(Debug, Clone, Copy, Default, PartialEq)]
pub struct Position {
    /// From 1.
    pub line: usize,
    /// From 0.
    pub column: usize,
}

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
    /// Its keys and values in turn, each with where it starts.
    scalars: Vec<(String, Position)>,
}

/// How large the file would be with its aliases expanded.
#[derive(Default)]
struct Size {
    total: usize,
    /// The anchor of each list and mapping that is open, and the total before it.
    open: Vec<(usize, usize)>,
    by_anchor: HashMap<usize, usize>,
}

impl From<Marker> for Position {
    fn from(marker: Marker) -> Self {
        Self {
            line: marker.line(),
            column: marker.col(),
        }
    }
}

impl Item {
    pub fn value_of(&self, key: &str) -> Option<Position> {
        for pair in self.scalars.chunks(2) {
            if let [(name, _), (_, at)] = pair
                && name == key
            {
                return Some(*at);
            }
        }
        None
    }

    fn add_scalar(&mut self, text: &str, start: Position, end: Position) {
        // A block scalar ends at the start of a later line, and an empty one has no place of its
        // own.
        let ends_on_its_line = end.column > self.at.column || end.line == start.line;
        if !text.is_empty() || start != end {
            let last_line = if ends_on_its_line {
                end.line
            } else {
                end.line - 1
            };
            self.last_line = self.last_line.max(last_line);
        }
        self.scalars.push((text.to_owned(), start));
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
            let (event, span) = match step {
                Ok(step) => step,
                Err(cause) if cause.info().contains("recursion") => {
                    return Err(too_large(text, (*cause.marker()).into()));
                }
                Err(_) => break,
            };
            let depth = size.open.len();
            size.count(&event);
            let scalar = match &event {
                Event::Scalar(value, ..) => Some(value.as_ref()),
                Event::Alias(_) => Some(""),
                Event::SequenceStart(..) | Event::MappingStart(..) => None,
                _ => continue,
            };
            let start = span.start.into();
            layout.bytes = size.total;
            if size.total > limits::FILE_BYTES || depth > limits::NESTING {
                return Err(too_large(text, start));
            }
            match (depth, scalar) {
                (1, _) => {
                    if is_key {
                        layout.add_section(scalar.unwrap_or_default(), start);
                    }
                    is_key = !is_key;
                }
                (2, _) => layout.add_item(start),
                (3.., Some(scalar)) => {
                    if let Some(item) = layout.last_item() {
                        item.add_scalar(scalar, start, span.end.into());
                    }
                }
                _ => {}
            }
        }
        Ok(layout)
    }

    fn add_section(&mut self, key: &str, at: Position) {
        self.sections.push(TopKey {
            key: key.to_owned(),
            at,
            items: Vec::new(),
        });
    }

    fn add_item(&mut self, at: Position) {
        if let Some(section) = self.sections.last_mut() {
            section.items.push(Item {
                at,
                last_line: at.line,
                scalars: Vec::new(),
            });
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
