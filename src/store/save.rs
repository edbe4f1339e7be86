//! Saving to a policy file.

use std::path::Path;

use jiff::Timestamp;

use super::atomic;
use super::document::Document;
use crate::error::Result;
use crate::policy::Policy;
use crate::policy::entry::Entry;
use crate::policy::file::Section;
use crate::policy::scope::Scope;
use crate::rule::Rule;
use crate::verdict::Verdict;

/// A change to a policy file.
pub struct Edit<T> {
    /// The file's whole text before and after.
    pub texts: (String, String),
    pub after: Policy,
    pub outcome: T,
}

/// Applies `change` under the file's lock. A file that does not load, before or after, is left untouched.
pub fn edit<T>(
    path: &Path,
    change: impl FnOnce(&Policy, &mut Document) -> Result<T>,
) -> Result<Edit<T>> {
    atomic::update(path, |text| {
        let edit = rehearse(path, text.unwrap_or_default(), change)?;
        Ok((
            (edit.texts.0 != edit.texts.1).then(|| edit.texts.1.clone()),
            edit,
        ))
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
    let texts = (text.to_owned(), document.text());
    Ok(Edit {
        after: Policy::read(&texts.1, Some(path))?,
        texts,
        outcome,
    })
}

/// Appends the grants that the file does not have yet. The outcome is how many that were.
pub fn grant(path: &Path, grants: &[(Rule, Scope)], reason: Option<&str>) -> Result<Edit<usize>> {
    edit(path, |policy, document| {
        let mut new = Vec::<Entry>::new();
        for (rule, scope) in grants {
            let entry = Entry {
                added: Some(Timestamp::now()),
                reason: reason.map(str::to_owned),
                ..Entry::new(Verdict::Allow, rule.clone(), scope.clone(), &policy.catalog)
            };
            if !policy
                .grants
                .entries
                .iter()
                .map(|known| &**known)
                .chain(&new)
                .any(|known| known.says_the_same(&entry))
            {
                new.push(entry);
            }
        }
        document.insert(Section::Grants, usize::MAX, &new)?;
        Ok(new.len())
    })
}
