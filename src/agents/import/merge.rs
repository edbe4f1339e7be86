//! Where imported entries go in the user's file.

use std::collections::HashSet;

use super::collected::Import;
use crate::error::Result;
use crate::policy::Policy;
use crate::policy::entry::Entry;
use crate::policy::file::Section;
use crate::store::document::Document;

impl Import {
    /// Adds the entries that `policy` lacks, and returns them.
    pub fn merge(&self, policy: &Policy, document: &mut Document) -> Result<Vec<Entry>> {
        let mut known: HashSet<_> = policy.entries().map(|entry| entry.meaning()).collect();
        let new = self
            .entries
            .iter()
            .filter(|entry| known.insert(entry.meaning()));
        let (grants, stops): (Vec<_>, Vec<_>) = new.cloned().partition(Entry::allows);
        document.insert(Section::Rules, 0, &stops)?;
        document.append(Section::Grants, &grants)?;
        Ok([stops, grants].concat())
    }
}
