//! How PowerShell reads a cmdlet's arguments. `rules/cmdlets.yaml` explains the fields.

use serde::Deserialize;

use super::table::CMDLETS;

/// Those that every cmdlet has. Only the first three are harmless.
const COMMON: &str = "ErrorAction|ea= WarningAction|wa= Verbose|vb Debug|db InformationAction|infa= ProgressAction|proga= \
ErrorVariable|ev= WarningVariable|wv= InformationVariable|iv= OutVariable|ov= OutBuffer|ob= PipelineVariable|pv=";

#[derive(Debug, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Cmdlet {
    parameters: Option<String>,
    pub operands: String,
    pub programs: String,
    pub like: String,
    pub piped: Option<Piped>,
    pub prints: Prints,
}

#[derive(Debug, Clone, Copy, PartialEq, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Piped {
    Text,
    Any,
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Prints {
    #[default]
    Text,
    Items,
    Input,
}

#[derive(Debug, Clone, Copy)]
pub struct Parameter<'c> {
    pub name: &'c str,
    spellings: &'c str,
    pub takes_value: bool,
    pub position: Option<u8>,
}

impl<'c> Parameter<'c> {
    fn all_in(list: &'c str) -> impl Iterator<Item = Self> {
        list.split_whitespace().map(|word| {
            let (spellings, position) = word
                .split_once('=')
                .map_or((word, None), |(spellings, position)| {
                    (spellings, Some(position))
                });
            let name = spellings.split('|').next().unwrap_or(spellings);
            Self {
                name,
                spellings,
                takes_value: position.is_some(),
                position: position.and_then(|position| position.parse().ok()),
            }
        })
    }

    pub fn changes_nothing(&self) -> bool {
        Self::all_in(COMMON)
            .take(3)
            .any(|common| common.name == self.name)
    }
}

impl Cmdlet {
    /// Its own name, in lower case, for any of its spellings.
    pub fn find(spelling: &str) -> Option<(&'static str, Self)> {
        CMDLETS
            .find(spelling)
            .and_then(|(name, entry)| Some((name, CMDLETS.decode(entry).ok()?)))
    }

    pub fn is_described(&self) -> bool {
        self.parameters.is_some()
    }

    pub fn parameters(&self) -> impl Iterator<Item = Parameter<'_>> {
        Parameter::all_in(self.parameters.as_deref().unwrap_or_default())
    }

    /// A whole name wins over a shortened one, and the cmdlet's own over the common ones.
    pub fn parameter(&self, typed: &str) -> Option<Parameter<'_>> {
        let is_named = |it: &Parameter<'_>| {
            it.spellings
                .split('|')
                .any(|name| name.eq_ignore_ascii_case(typed))
        };
        let is_begun = |it: &Parameter<'_>| {
            it.spellings.split('|').any(|name| {
                name.get(..typed.len())
                    .is_some_and(|start| start.eq_ignore_ascii_case(typed))
            })
        };
        self.parameters()
            .chain(Parameter::all_in(COMMON))
            .find(is_named)
            .or_else(|| {
                let own: Vec<_> = self.parameters().filter(is_begun).collect();
                let begun = if own.is_empty() {
                    Parameter::all_in(COMMON).filter(is_begun).collect()
                } else {
                    own
                };
                begun.first().copied().filter(|_| begun.len() == 1)
            })
    }
}
