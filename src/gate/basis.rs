//! Who allowed a call. A host's own protection, such as Codex's sandbox, is left only for the
//! user's own rule, never for a default.

use super::ruling::Ruling;
use crate::analysis::part::{Part, Role};
use crate::analysis::split::Split;
use crate::policy::entry::Origin;
use crate::verdict::Reason;

/// The least personal of the things that allowed a call's parts.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Basis {
    /// Only a default allows some part that lies outside the project.
    DefaultOutside,
    /// A preset, or nothing but defaults.
    Packaged,
    /// A rule, a grant, a mode or an answer.
    Person,
}

pub fn of(split: &Split<'_>, rulings: &[Ruling]) -> Basis {
    let mut by_a_person = false;
    let mut by_a_preset = false;
    for (part, ruling) in split.parts.iter().zip(rulings) {
        if part.role == Role::Mention || part.members().is_some() || part.found.is_some() {
            continue;
        }
        match ruling.finding.persons_allow().map(|entry| &entry.origin) {
            Some(Origin::File { source, .. }) if source.preset.is_some() => by_a_preset = true,
            Some(_) => by_a_person = true,
            None if matches!(ruling.reason, Reason::Permissive | Reason::Yolo) => {
                by_a_person = true
            }
            None if is_outside(part, split) && !is_allowed_with_another(part, rulings) => {
                return Basis::DefaultOutside;
            }
            None => {}
        }
    }
    if by_a_person && !by_a_preset {
        Basis::Person
    } else {
        Basis::Packaged
    }
}

fn is_outside(part: &Part, split: &Split<'_>) -> bool {
    match (part.acts_at(), split.view.root()) {
        (Some(path), Some(root)) => !path.starts_with(root),
        _ => true,
    }
}

/// True for a command that leaves all to its other parts, and for a part whose command a person
/// allowed.
fn is_allowed_with_another(part: &Part, rulings: &[Ruling]) -> bool {
    if part
        .command()
        .is_some_and(|command| command.effects.is_transparent)
    {
        return true;
    }
    let Some(outer) = part.parent.and_then(|parent| rulings.get(parent)) else {
        return false;
    };
    outer.reason == Reason::Permissive || outer.finding.allow_by_name().is_some()
}
