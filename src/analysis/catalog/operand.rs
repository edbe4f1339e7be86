//! The kinds of a program's operands.

use serde::Deserialize;
use serde::de::value::StrDeserializer;

/// What a program does with one operand.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Operand {
    /// Harmless text.
    Text,
    /// Something that the entry does not describe.
    #[serde(alias = "none")]
    Other,
    /// Text that may name a file, as a Git revision may.
    Name,
    Read,
    /// A file or folder of which only names and sizes are read.
    List,
    /// Text that may name a file whose existence is tested.
    Probe,
    /// A word for the project's own code.
    Input,
    /// A task of the project, whose name hints at what it does.
    Task,
    /// A plain name. An address in its place is risky.
    Remote,
    /// The name of a setting. It is risky unless it is among the `safe_operands`.
    Key,
    /// The host, container or pod in which the rest runs.
    Place,
    /// A URL that is saved under its last name.
    Download,
    Write,
    /// Read and written.
    Edit,
    /// Read with everything under it.
    Copy,
    /// Read and removed with everything under it.
    Move,
    /// Where the operands before it are copied or moved to.
    Into,
    Url,
    /// A script in the entry's `language`.
    Inline,
    /// A file of code. The words after it are its own.
    Script,
    /// A command, with the words after it.
    Command,
    /// Assignments, and then a command.
    Environment,
    /// A shell line, with the words after it.
    Line,
}

/// Kinds in order. The last repeats, or the one that ends in `...`.
#[derive(Debug, Clone, Deserialize)]
#[serde(try_from = "String")]
pub struct Operands {
    kinds: Vec<Operand>,
    repeating: usize,
}

impl TryFrom<String> for Operands {
    type Error = serde::de::value::Error;

    fn try_from(text: String) -> Result<Self, Self::Error> {
        let mut kinds = Vec::new();
        let mut repeating = None;
        for word in text.split_whitespace() {
            if word.ends_with("...") {
                repeating.get_or_insert(kinds.len());
            }
            let name = StrDeserializer::<Self::Error>::new(word.trim_end_matches("..."));
            kinds.push(Operand::deserialize(name)?);
        }
        Ok(Self {
            repeating: repeating.unwrap_or(kinds.len().saturating_sub(1)),
            kinds,
        })
    }
}

impl Operands {
    /// The kind of the operand at `index`, of `total`.
    pub fn kind(&self, index: usize, total: usize) -> Operand {
        let from_end = total.saturating_sub(index);
        let is_trailing =
            index > self.repeating && from_end < self.kinds.len().saturating_sub(self.repeating);
        let at = if is_trailing {
            self.kinds.len() - from_end
        } else {
            index.min(self.repeating)
        };
        self.kinds.get(at).copied().unwrap_or(Operand::Other)
    }

    pub fn kinds(&self) -> &[Operand] {
        &self.kinds
    }
}

impl Operand {
    /// True when the words after it belong to it, flags included.
    pub fn takes_the_rest(self) -> bool {
        matches!(
            self,
            Self::Script | Self::Command | Self::Environment | Self::Line
        )
    }

    pub fn is_file(self) -> bool {
        matches!(
            self,
            Self::Read
                | Self::List
                | Self::Write
                | Self::Edit
                | Self::Copy
                | Self::Move
                | Self::Into
        )
    }
}
