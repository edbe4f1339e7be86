//! Binding a cmdlet's arguments to its parameters, and writing them in the form that the catalog
//! describes.

use std::slice::Iter;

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

/// A cmdlet, and the values that each of its parameters gets.
pub struct Bound<'c> {
    cmdlet: &'c Cmdlet,
    given: Vec<(Parameter<'c>, Vec<Value>)>,
}

/// `None` when PowerShell might bind them otherwise, or refuse them.
pub fn bind<'c>(cmdlet: &'c Cmdlet, elements: &[Element]) -> Option<Bound<'c>> {
    let mut bound = Bound {
        cmdlet,
        given: Vec::new(),
    };
    let mut unnamed = Vec::new();
    let mut elements = elements.iter();
    while let Some(element) = elements.next() {
        match element {
            Element::Values(list) => {
                let first = list.values.first()?;
                if !first.is_quoted && first.text == "--" {
                    return None;
                }
                unnamed.push(list.values.clone());
            }
            Element::Parameter(name, attached) => {
                bound.bind_named(cmdlet.parameter(name)?, attached.as_deref(), &mut elements)?
            }
        }
    }
    bound.bind_by_position(unnamed)?;
    Some(bound)
}

impl<'c> Bound<'c> {
    /// `LiteralPath` stands in for the usual path.
    fn is(parameter: &Parameter<'_>, name: &str) -> bool {
        parameter.name == name
            || (parameter.name == "LiteralPath" && ["Path", "FilePath"].contains(&name))
    }

    /// `None` when the parameter is not given.
    fn values(&self, name: &str) -> Option<Vec<&str>> {
        let mut found = None::<Vec<&str>>;
        for (parameter, values) in &self.given {
            if Self::is(parameter, name) {
                found
                    .get_or_insert_default()
                    .extend(values.iter().map(|value| value.text.as_str()));
            }
        }
        found
    }

    pub fn lacks_a_path(&self) -> bool {
        self.cmdlet.operands.contains("Path")
            && self.values("Path").or(self.values("FilePath")).is_none()
    }

    /// The POSIX command that does the same, without its operands.
    pub fn like(&self) -> Vec<String> {
        let mut words = Vec::new();
        for word in self.cmdlet.like.split_whitespace() {
            match word.split_once('=') {
                None => words.push(word.to_owned()),
                Some((switch, flag)) if self.values(switch).is_some() => {
                    words.push(flag.to_owned())
                }
                Some(_) => {}
            }
        }
        words
    }

    /// Its arguments as flags and then operands.
    pub fn words(&self) -> Words {
        let mut words = Vec::new();
        for (parameter, values) in &self.given {
            let mut operand_names = self.cmdlet.operands.split([' ', '/', '^']);
            if !operand_names.any(|name| Self::is(parameter, name)) && !parameter.changes_nothing()
            {
                words.extend(as_flag(parameter, values)?);
            }
        }
        let mut operands = Vec::new();
        for name in self.cmdlet.operands.split_whitespace() {
            operands.extend(self.operands(name)?);
        }
        if operands
            .iter()
            .any(|word| word.raw.trim_start_matches('\'').starts_with('-'))
        {
            words.push(Word::literal("--"));
        }
        words.extend(operands);
        Ok(words)
    }

    /// `listed` is a parameter's name, or `Path/Name` for a name inside a path, or `Path^Name` for
    /// one beside it.
    fn operands(&self, listed: &str) -> Words {
        let Some((first, second)) = listed.split_once(['/', '^']) else {
            return self.plain_operands(listed);
        };
        let Some(names) = self.values(second) else {
            return self.plain_operands(first);
        };
        let name = names.join(",");
        let mut words = Vec::new();
        for path in self.values(first).unwrap_or(vec!["."]) {
            if name.starts_with(['/', '\\', '~']) {
                return Err(Doubt::Unsupported("a path in the place of a name"));
            }
            let path = path.replace('\\', "/");
            let folder = if listed.contains('^') {
                folder_of(&path)
            } else {
                &path
            };
            words.push(words::literal_path(&format!("{folder}/{name}"))?);
        }
        Ok(words)
    }

    fn plain_operands(&self, name: &str) -> Words {
        let given = self.values(name);
        if name == "Destination" && given.is_none() {
            return Ok(vec![Word::literal(".")]);
        }
        let values = given.unwrap_or_default();
        // A destination that holds a wildcard may be matched or made.
        let is_literal = name == "Destination"
            || self
                .given
                .iter()
                .any(|(parameter, _)| parameter.name == "LiteralPath");
        if PATHS.contains(&name) && is_literal {
            values.into_iter().map(words::literal_path).collect()
        } else if PATHS.contains(&name) {
            values.into_iter().map(words::path).collect()
        } else if name == "Pattern" {
            Ok(vec![Word::literal(&values.join(","))])
        } else {
            Ok(values.into_iter().map(Word::literal).collect())
        }
    }

    /// A parameter with no attached value takes the next of the `later` elements.
    fn bind_named(
        &mut self,
        parameter: Parameter<'c>,
        attached: Option<&[Value]>,
        later: &mut Iter<'_, Element>,
    ) -> Option<()> {
        let values = match (parameter.takes_value, attached) {
            (false, None) => Vec::new(),
            (false, Some([only])) if !only.is_quoted && only.text == "$true" => Vec::new(),
            (false, Some([only])) if !only.is_quoted && only.text == "$false" => return Some(()),
            (false, Some(_)) => return None,
            (true, Some(values)) if values.iter().any(|value| value.text.starts_with('$')) => {
                return None;
            }
            (true, Some(values)) => values.to_vec(),
            (true, None) => match later.next()? {
                Element::Values(list) => list.values.clone(),
                Element::Parameter(..) => return None,
            },
        };
        self.given.push((parameter, values));
        Some(())
    }

    fn bind_by_position(&mut self, unnamed: Vec<Vec<Value>>) -> Option<()> {
        let mut free: Vec<_> = self.cmdlet.parameters().collect();
        free.retain(|parameter| {
            parameter.position.is_some() && self.values(parameter.name).is_none()
        });
        free.sort_by_key(|parameter| parameter.position);
        // What prints its arguments takes any number of them.
        let repeating = free
            .last()
            .filter(|last| ["InputObject", "Object"].contains(&last.name));
        for (index, values) in unnamed.into_iter().enumerate() {
            self.given.push((*free.get(index).or(repeating)?, values));
        }
        Some(())
    }
}

fn as_flag(parameter: &Parameter<'_>, values: &[Value]) -> Words {
    let text = words::with_commas(values);
    let is_a_file = parameter.name.ends_with("File");
    let is_odd_path = (parameter.name == "Filter" && text.contains(['/', '\\']))
        || (is_a_file && values.len() > 1);
    if is_odd_path || parameter.name.ends_with("Variable") {
        return Err(Doubt::Unsupported("this use of a cmdlet's parameter"));
    }
    let mut words = vec![Word::literal(&format!(
        "-{}",
        parameter.name.to_lowercase()
    ))];
    if parameter.takes_value {
        words.push(if is_a_file {
            words::literal_path(&text)?
        } else {
            Word::literal(&text)
        });
    }
    Ok(words)
}

fn folder_of(path: &str) -> &str {
    path.trim_end_matches('/')
        .rsplit_once('/')
        .map_or(".", |(folder, _)| folder)
}
