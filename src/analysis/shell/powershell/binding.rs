//! Binding a cmdlet's arguments to its parameters, and writing them in the form that the catalog describes.

use super::reader::{Element, Value};
use super::words::{
    Words, {self},
};
use crate::analysis::catalog::cmdlet::{Cmdlet, Parameter};
use crate::analysis::doubt::Doubt;
use crate::analysis::shell::syntax::tree::Word;

const PATHS: [&str; 8] = [
    "Path",
    "LiteralPath",
    "FilePath",
    "Destination",
    "Name",
    "NewName",
    "OutFile",
    "InFile",
];

pub struct Bound<'c> {
    cmdlet: &'c Cmdlet,
    given: Vec<(Parameter<'c>, Vec<Value>)>,
}

/// `None` when PowerShell might bind them otherwise, or refuse them.
pub fn bind<'c>(cmdlet: &'c Cmdlet, elements: &[Element]) -> Option<Bound<'c>> {
    let (mut bound, mut unnamed, mut elements) = (
        Bound {
            cmdlet,
            given: Vec::new(),
        },
        Vec::new(),
        elements.iter(),
    );
    while let Some(element) = elements.next() {
        let (parameter, attached) = match element {
            Element::Values(values, _) => {
                unnamed.push(Some(values).filter(|values| {
                    values
                        .first()
                        .is_some_and(|first| first.is_quoted || first.text != "--")
                })?);
                continue;
            }
            Element::Parameter(name, attached) => (cmdlet.parameter(name)?, attached.as_deref()),
        };
        match (parameter.takes_value, attached) {
            (
                false,
                Some(
                    [
                        Value {
                            text,
                            is_quoted: false,
                        },
                    ],
                ),
            ) if text == "$false" => {}
            (
                false,
                Some(
                    [
                        Value {
                            text,
                            is_quoted: false,
                        },
                    ],
                ),
            ) if text == "$true" => bound.given.push((parameter, Vec::new())),
            (false, attached) => bound
                .given
                .push((parameter, attached.is_none().then(Vec::new)?)),
            (true, Some(values)) => bound.given.push((
                parameter,
                values
                    .iter()
                    .all(|value| !value.text.starts_with('$'))
                    .then(|| values.to_vec())?,
            )),
            (true, None) => bound.given.push((
                parameter,
                if let Element::Values(values, _) = elements.next()? {
                    values.clone()
                } else {
                    return None;
                },
            )),
        }
    }
    let mut places: Vec<_> = cmdlet
        .parameters()
        .filter(|it| it.position.is_some() && bound.values(it.name).is_none())
        .collect();
    places.sort_by_key(|place| place.position);
    // What prints its arguments takes any number of them.
    let spare = places
        .last()
        .filter(|last| ["InputObject", "Object"].contains(&last.name))
        .copied();
    let mut places = places.into_iter();
    for values in unnamed {
        bound.given.push((places.next().or(spare)?, values.clone()));
    }
    Some(bound)
}

impl Bound<'_> {
    /// `LiteralPath` stands in for the usual path.
    fn is(parameter: &Parameter<'_>, name: &str) -> bool {
        parameter.name == name
            || (parameter.name == "LiteralPath" && ["Path", "FilePath"].contains(&name))
    }

    fn values(&self, name: &str) -> Option<Vec<&str>> {
        let given = self
            .given
            .iter()
            .filter(|(parameter, _)| Self::is(parameter, name));
        given.clone().next().map(|_| {
            given
                .flat_map(|(_, values)| values)
                .map(|value| value.text.as_str())
                .collect()
        })
    }

    pub fn lacks_a_path(&self) -> bool {
        self.cmdlet.operands.contains("Path")
            && self.values("Path").or(self.values("FilePath")).is_none()
    }

    /// The POSIX command that does the same, without its operands.
    pub fn like(&self) -> Vec<String> {
        let word = |word: &'_ str| {
            word.split_once('=')
                .map_or(Some(word.to_owned()), |(switch, flag)| {
                    self.values(switch).map(|_| flag.to_owned())
                })
        };
        self.cmdlet
            .like
            .split_whitespace()
            .filter_map(word)
            .collect()
    }

    pub fn words(&self) -> Words {
        let is_operand = |parameter: &Parameter<'_>| {
            self.cmdlet
                .operands
                .split([' ', '/', '^'])
                .any(|name| Self::is(parameter, name))
        };
        let mut words = Vec::new();
        for (parameter, values) in self
            .given
            .iter()
            .filter(|(parameter, _)| !is_operand(parameter) && !parameter.changes_nothing())
        {
            let text = values
                .iter()
                .map(|value| value.text.as_str())
                .collect::<Vec<_>>()
                .join(",");
            let is_odd_path = (parameter.name == "Filter" && text.contains(['/', '\\']))
                || (parameter.name.ends_with("File") && values.len() > 1);
            if is_odd_path || parameter.name.ends_with("Variable") {
                return Err(Doubt::Unsupported("this use of a cmdlet's parameter"));
            }
            words.push(Word::literal(&format!(
                "-{}",
                parameter.name.to_lowercase()
            )));
            words.extend(
                parameter
                    .takes_value
                    .then(|| {
                        if parameter.name.ends_with("File") {
                            words::path(&text, true)
                        } else {
                            Ok(Word::literal(&text))
                        }
                    })
                    .transpose()?,
            );
        }
        let operands = self
            .cmdlet
            .operands
            .split_whitespace()
            .map(|name| self.operands(name))
            .collect::<Result<Vec<_>, _>>()?;
        let operands: Vec<_> = operands.into_iter().flatten().collect();
        words.extend(
            operands
                .iter()
                .any(|word| word.raw.trim_start_matches('\'').starts_with('-'))
                .then(|| Word::literal("--")),
        );
        words.extend(operands);
        Ok(words)
    }

    fn operands(&self, name: &str) -> Words {
        let is_literal = self
            .given
            .iter()
            .any(|(parameter, _)| parameter.name == "LiteralPath");
        let (first, second) = name
            .split_once(['/', '^'])
            .map_or((name, None), |(first, second)| (first, self.values(second)));
        let values = self.values(first);
        let Some(second) = second else {
            return match values {
                None if first == "Destination" => Ok(vec![Word::literal(".")]),
                // A destination that holds a wildcard may be matched or made.
                values if PATHS.contains(&first) => values
                    .into_iter()
                    .flatten()
                    .map(|path| words::path(path, is_literal || first == "Destination"))
                    .collect(),
                values if first == "Pattern" => {
                    Ok(vec![Word::literal(&values.unwrap_or_default().join(","))])
                }
                values => Ok(values.into_iter().flatten().map(Word::literal).collect()),
            };
        };
        let within = |path: &str| {
            let path = path.replace('\\', "/");
            let folder = if name.contains('^') {
                path.trim_end_matches('/')
                    .rsplit_once('/')
                    .map_or(".", |(folder, _)| folder)
            } else {
                &path
            };
            let name = second.join(",");
            if name.starts_with(['/', '\\', '~']) {
                Err(Doubt::Unsupported("a path in the place of a name"))
            } else {
                words::path(&format!("{folder}/{name}"), true)
            }
        };
        values
            .unwrap_or(vec!["."])
            .into_iter()
            .map(within)
            .collect()
    }
}
