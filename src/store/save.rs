//! Saving to a policy file.

use std::path::Path;
use std::sync::Arc;

use jiff::Timestamp;

use super::atomic;
use super::document::Document;
use crate::error::Result;
use crate::policy::Policy;
use crate::policy::entry::Entry;
use crate::policy::file::Section;

/// A change to a policy file.
pub struct Edit<T> {
    pub old_text: String,
    pub new_text: String,
    pub after: Policy,
    pub outcome: T,
}

impl<T> Edit<T> {
    pub fn has_changed(&self) -> bool {
        self.old_text != self.new_text
    }
}

/// Applies `change` under the file's lock. A file that does not load, before or after, is left
/// untouched.
pub fn edit<T>(
    path: &Path,
    change: impl FnOnce(&Policy, &mut Document) -> Result<T>,
) -> Result<Edit<T>> {
    atomic::update(path, |text| {
        let edit = rehearse(path, text.unwrap_or_default(), change)?;
        let new_text = if edit.has_changed() {
            Some(edit.new_text.clone())
        } else {
            None
        };
        Ok((new_text, edit))
    })
}

/// Works out an edit without saving it.
pub fn rehearse<T>(
    path: &Path,
    text: &str,
    change: impl FnOnce(&Policy, &mut Document) -> Result<T>,
) -> Result<Edit<T>> {
    let before = Policy::read(text, Some(path))?.compiled()?;
    let mut document = Document::new(text);
    let outcome = change(&before, &mut document)?;
    let new_text = document.text();
    Ok(Edit {
        after: Policy::read(&new_text, Some(path))?,
        old_text: text.to_owned(),
        new_text,
        outcome,
    })
}

/// Appends the grants that the file does not have yet. The outcome is how many those were.
pub fn grant(path: &Path, grants: &[Entry]) -> Result<Edit<usize>> {
    edit(path, |policy, document| {
        let mut new = Vec::<Entry>::new();
        for grant in grants {
            let mut known = policy.grants.entries.iter().map(Arc::as_ref).chain(&new);
            if !known.any(|known| known.says_the_same(grant)) {
                new.push(Entry {
                    added: Some(Timestamp::now()),
                    ..grant.clone()
                });
            }
        }
        document.append(Section::Grants, &new)?;
        Ok(new.len())
    })
}
