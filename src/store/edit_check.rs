//! What must hold for an edit to any text. The fuzzer and a property test share it.

use std::path::Path;

use super::document::Document;
use super::save::rehearse;
use crate::error::Result;
use crate::policy::Policy;
use crate::policy::entry::Entry;
use crate::policy::file::Section;
use crate::policy::scope::Scope;
use crate::rule::Rule;
use crate::verdict::{Mode, Verdict};

fn listed(policy: &Policy) -> Vec<String> {
    policy
        .entries()
        .map(|entry| {
            format!(
                "{} {} {} {:?}",
                entry.verdict, entry.rule, entry.scope, entry.reason
            )
        })
        .collect()
}

/// Tries each kind of edit on `text`, and returns how many were made.
///
/// # Panics
/// If an edit that was not refused changes another entry, or drops a comment.
pub fn check_edits(text: &str) -> usize {
    let Ok(policy) = text
        .parse::<Policy>()
        .inspect_err(|error| drop(error.to_string()))
    else {
        return 0;
    };
    let new = [Entry::new(
        Verdict::Allow,
        Rule::whole_tool("new"),
        Scope::default(),
        &policy.catalog,
    )];
    let added = "allow new({}) anywhere None".to_owned();
    let comments = |text: &str| text.lines().filter(|line| line.starts_with('#')).count();

    let check = |edit: &dyn Fn(&mut Document) -> Result<()>, intend: &dyn Fn(&mut Vec<String>)| {
        let Ok(edit) = rehearse(Path::new("approvals.yaml"), text, |_, document| {
            edit(document)
        }) else {
            return 0;
        };
        let mut intended = listed(&policy);
        intend(&mut intended);
        assert_eq!(listed(&edit.after), intended, "{:?}", edit.texts);
        assert_eq!(comments(&edit.texts.1), comments(text), "{:?}", edit.texts);
        1
    };
    let mut made = check(&|file| file.insert(Section::Rules, 0, &new), &|list| {
        list.insert(0, added.clone())
    }) + check(
        &|file| file.insert(Section::Grants, usize::MAX, &new),
        &|list| list.push(added.clone()),
    ) + check(&|file| file.set_mode(Mode::Strict), &|_| ());
    if let Some(last) = policy.rules.entries.len().checked_sub(1) {
        made += check(&|file| file.remove(Section::Rules, &[last]), &|list| {
            drop(list.remove(last))
        }) + check(&|file| file.shift(Section::Rules, last, 0), &|list| {
            let moved = list.remove(last);
            list.insert(0, moved);
        });
    }
    made
}
