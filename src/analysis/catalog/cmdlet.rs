//! How PowerShell reads a cmdlet's arguments. `rules/cmdlets.yaml` explains the fields.

use serde::Deserialize;

use super::table::CMDLETS;
use crate::text::{cut_at, up_to};

/// Those that every cmdlet has. Only the first three are harmless.
const COMMON: &str = "ErrorAction|ea= WarningAction|wa= Verbose|vb Debug|db \
    InformationAction|infa= ProgressAction|proga= ErrorVariable|ev= WarningVariable|wv= \
    InformationVariable|iv= OutVariable|ov= OutBuffer|ob= PipelineVariable|pv=";

/// One entry of `rules/cmdlets.yaml`.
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

/// What a cmdlet may safely be handed through a pipe.
#[derive(Debug, Clone, Copy, PartialEq, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Piped {
    Text,
    Any,
}

/// What a cmdlet hands to the next one in a pipeline.
#[derive(Debug, Clone, Copy, Default, PartialEq, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Prints {
    #[default]
    Text,
    Items,
    Input,
}

/// One parameter of a cmdlet, read from a word such as `Path|LP=0`.
#[derive(Debug, Clone, Copy)]
pub struct Parameter<'c> {
    pub name: &'c str,
    spellings: &'c str,
    pub takes_value: bool,
    pub position: Option<u8>,
}

impl<'c> Parameter<'c> {
    fn all_in(list: &'c str) -> impl Iterator<Item = Self> {
        list.split_whitespace().map(Self::parse)
    }

    fn parse(word: &'c str) -> Self {
        let (spellings, position) = cut_at(word, '=');
        Self {
            name: up_to(spellings, &['|']),
            spellings,
            takes_value: position.is_some(),
            position: position.and_then(|position| position.parse().ok()),
        }
    }

    fn is_named(&self, typed: &str) -> bool {
        self.spellings
            .split('|')
            .any(|name| name.eq_ignore_ascii_case(typed))
    }

    fn starts_with(&self, typed: &str) -> bool {
        let mut starts = self
            .spellings
            .split('|')
            .filter_map(|name| name.get(..typed.len()));
        starts.any(|start| start.eq_ignore_ascii_case(typed))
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
        let (name, entry) = CMDLETS.find(spelling)?;
        Some((name, CMDLETS.decode(entry).ok()?))
    }

    pub fn is_described(&self) -> bool {
        self.parameters.is_some()
    }

    pub fn parameters(&self) -> impl Iterator<Item = Parameter<'_>> {
        Parameter::all_in(self.parameters.as_deref().unwrap_or_default())
    }

    /// A whole name wins over a shortened one, and the cmdlet's own over the common ones.
    pub fn parameter(&self, typed: &str) -> Option<Parameter<'_>> {
        let mut all = self.parameters().chain(Parameter::all_in(COMMON));
        if let Some(named) = all.find(|parameter| parameter.is_named(typed)) {
            return Some(named);
        }
        let mut begun: Vec<_> = self
            .parameters()
            .filter(|own| own.starts_with(typed))
            .collect();
        if begun.is_empty() {
            begun.extend(Parameter::all_in(COMMON).filter(|common| common.starts_with(typed)));
        }
        match begun.as_slice() {
            [only] => Some(*only),
            _ => None,
        }
    }
}
