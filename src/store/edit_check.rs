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
use crate::verdict::Mode;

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
    let policy = match text.parse::<Policy>() {
        Ok(policy) => policy,
        Err(error) => {
            assert!(!error.to_string().is_empty());
            return 0;
        }
    };
    let before = listed(&policy);
    let new = [Entry::grant(
        Rule::whole_tool("new"),
        Scope::default(),
        &policy.catalog,
    )];
    let added = ["allow new({}) anywhere None".to_owned()];
    let mut made = check_edit(text, &[&added, &before], |file| {
        file.insert(Section::Rules, 0, &new)
    });
    made += check_edit(text, &[&before, &added], |file| {
        file.append(Section::Grants, &new)
    });
    made += check_edit(text, &[&before], |file| file.set_mode(Mode::Strict));
    let slots: Vec<_> = policy
        .rules
        .entries
        .iter()
        .filter_map(|entry| entry.slot())
        .collect();
    if let (Some(first), Some(last)) = (slots.first(), slots.last()) {
        let (rules, grants) = before.split_at(slots.len());
        let (earlier, moved) = rules.split_at(slots.partition_point(|slot| slot < last));
        made += check_edit(text, &[earlier, grants], |file| file.remove(&[*last]));
        made += check_edit(text, &[moved, earlier, grants], |file| {
            file.shift(*last, *first)
        });
    }
    made
}

/// 1 if the edit was made, and 0 if it was refused. `intended` holds the entries afterwards, in
/// pieces.
fn check_edit(
    text: &str,
    intended: &[&[String]],
    edit: impl FnOnce(&mut Document) -> Result<()>,
) -> usize {
    let Ok(edit) = rehearse(Path::new("approvals.yaml"), text, |_, document| {
        edit(document)
    }) else {
        return 0;
    };
    let comments = |text: &str| text.lines().filter(|line| line.starts_with('#')).count();
    assert_eq!(
        listed(&edit.after),
        intended.concat(),
        "{text:?} {:?}",
        edit.new_text
    );
    assert_eq!(
        comments(&edit.new_text),
        comments(text),
        "{text:?} {:?}",
        edit.new_text
    );
    1
}
