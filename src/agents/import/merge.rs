//! Where imported entries go in the user's file.

use std::collections::HashSet;

use super::collected::Import;
use crate::error::Result;
use crate::policy::Policy;
use crate::policy::entry::Entry;
use crate::policy::file::Section;
use crate::store::document::Document;
use crate::verdict::Verdict;

impl Import {
    /// Adds the entries that `policy` lacks, and returns them.
    ///
    /// Leading denies go first. The other rules go after the user's last deny, so that they loosen
    /// none.
    pub fn merge(&self, policy: &Policy, document: &mut Document) -> Result<Vec<Entry>> {
        let mut known = HashSet::new();
        for entry in policy.entries() {
            known.insert((entry.is_in(Section::Grants), entry.meaning()));
        }
        let mut first = Vec::new();
        let mut later = Vec::new();
        let mut grants = Vec::new();
        let mut is_leading = true;
        for (section, entry) in &self.entries {
            let is_a_grant = *section == Section::Grants;
            is_leading &= is_a_grant || entry.verdict == Verdict::Deny;
            if !known.insert((is_a_grant, entry.meaning())) {
                continue;
            }
            if is_a_grant {
                grants.push(entry.clone());
            } else if is_leading {
                first.push(entry.clone());
            } else {
                later.push(entry.clone());
            }
        }
        let last_deny = policy
            .rules
            .entries
            .iter()
            .rposition(|entry| entry.verdict == Verdict::Deny);
        document.insert(Section::Rules, last_deny.map_or(0, |last| last + 1), &later)?;
        document.insert(Section::Rules, 0, &first)?;
        document.append(Section::Grants, &grants)?;
        Ok([first, later, grants].concat())
    }
}
