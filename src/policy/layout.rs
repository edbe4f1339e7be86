//! Where the keys and entries of a YAML file stand. It is worked out only when a line is to be shown or edited.

use std::collections::HashMap;

use saphyr_parser::{Event, Parser};

use crate::error::{Error, Result};
use crate::limits;

/// A line from 1 and a column from 0.
pub type Position = (usize, usize);

#[derive(Debug, Default)]
pub struct Layout {
    pub sections: Vec<TopKey>,
}

/// A top-level key and its value.
#[derive(Debug, Default)]
pub struct TopKey {
    pub key: String,
    pub at: Position,
    /// Where its value starts and ends, if that is a scalar.
    pub scalar: Option<(Position, Position)>,
    pub items: Vec<Item>,
}

/// One entry of a section's list.
#[derive(Debug, Default)]
pub struct Item {
    pub at: Position,
    pub last_line: usize,
    /// Its keys and values in turn, each with where it starts.
    scalars: Vec<(String, Position)>,
}

impl Item {
    pub fn value_of(&self, key: &str) -> Option<Position> {
        self.scalars.chunks(2).find_map(|pair| {
            if let [(name, _), (_, at)] = pair {
                (name == key).then_some(*at)
            } else {
                None
            }
        })
    }
}

impl Layout {
    /// Fails on aliases that would expand past the size limit, or on deep nesting. It stops quietly at a syntax error.
    pub fn read(text: &str) -> Result<Self> {
        let (mut layout, mut is_key) = (Self::default(), true);
        let (mut open, mut sizes, mut size) = (Vec::new(), HashMap::new(), 0_usize);
        let too_large = |(line, column): Position| {
            let megabytes = limits::FILE_BYTES >> 20;
            Error::new(format!(
                "the file is nested too deep, or its aliases expand past {megabytes} MiB"
            ))
            .at(text, line, column)
        };
        for step in Parser::new_from_str(text) {
            let (event, span) = match step {
                Ok(step) => step,
                Err(cause) if cause.info().contains("recursion") => {
                    return Err(too_large((cause.marker().line(), cause.marker().col())));
                }
                Err(_) => break,
            };
            let (start, end) = (
                (span.start.line(), span.start.col()),
                (span.end.line(), span.end.col()),
            );
            let (depth, before) = (open.len(), size);
            let scalar = match event {
                Event::SequenceStart(anchor, ..) | Event::MappingStart(anchor, ..) => {
                    open.push((anchor, size));
                    size += 1;
                    None
                }
                Event::SequenceEnd | Event::MappingEnd => {
                    sizes.extend(open.pop().map(|(anchor, from)| (anchor, size - from)));
                    continue;
                }
                Event::Scalar(value, _, anchor, ..) => {
                    size += value.len() + 1;
                    sizes.insert(anchor, size - before);
                    Some(value.into_owned())
                }
                Event::Alias(anchor) => {
                    size += sizes.get(&anchor).copied().unwrap_or(limits::FILE_BYTES);
                    Some(String::new())
                }
                _ => continue,
            };
            if size > limits::FILE_BYTES || depth > limits::NESTING {
                return Err(too_large(start));
            }
            if depth == 1 && std::mem::replace(&mut is_key, false) {
                layout.sections.push(TopKey {
                    key: scalar.unwrap_or_default(),
                    at: start,
                    ..TopKey::default()
                });
                continue;
            }
            let Some(section) = layout.sections.last_mut().filter(|_| depth > 0) else {
                continue;
            };
            match depth {
                1 => (is_key, section.scalar) = (true, scalar.as_ref().map(|_| (start, end))),
                2 => section.items.push(Item {
                    at: start,
                    last_line: start.0,
                    scalars: Vec::new(),
                }),
                _ => {}
            }
            if let (Some(item), Some(scalar), 3..) = (section.items.last_mut(), scalar, depth) {
                // A block scalar ends at the start of a later line, and an empty one has no place of its own.
                let ends_on_line = end.1 > item.at.1 || end.0 == start.0;
                if !scalar.is_empty() || start != end {
                    item.last_line =
                        item.last_line
                            .max(if ends_on_line { end.0 } else { end.0 - 1 });
                }
                item.scalars.push((scalar, start));
            }
        }
        Ok(layout)
    }

    pub fn section(&self, key: &str) -> Option<&TopKey> {
        self.sections.iter().find(|section| section.key == key)
    }

    pub fn item(&self, section: &str, index: usize) -> Option<&Item> {
        self.section(section)?.items.get(index)
    }
}
