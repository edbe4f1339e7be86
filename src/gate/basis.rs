//! What an allow rests on.

use super::decision::Basis;
use super::ruling::Ruling;
use crate::analysis::part::{Part, Role};
use crate::analysis::split::Split;
use crate::policy::entry::Origin;
use crate::verdict::Reason;

pub fn of(split: &Split<'_>, rulings: &[Ruling]) -> Basis {
    let is_outside = |part: &Part| {
        let place = part.path().map_or(part.dir.as_deref(), |path| path.known());
        !place
            .zip(split.view.root())
            .is_some_and(|(place, root)| place.starts_with(root))
    };
    let (mut has_own, mut has_preset) = (false, false);
    for (part, ruling) in split
        .parts
        .iter()
        .zip(rulings)
        .filter(|(part, _)| part.role != Role::Mention && part.members().is_none())
    {
        let outer = part.parent.and_then(|parent| rulings.get(parent));
        let is_vouched = outer.is_some_and(|outer| {
            outer.reason == Reason::Permissive
                || outer
                    .finding
                    .permission()
                    .is_some_and(|entry| !entry.rule.has_only_conditions())
        });
        match ruling.finding.permission().map(|entry| &entry.origin) {
            Some(Origin::File { source, .. }) if source.is_preset => has_preset = true,
            Some(_) => has_own = true,
            None if matches!(ruling.reason, Reason::Permissive | Reason::Yolo) => has_own = true,
            None if !is_vouched
                && is_outside(part)
                && !part.command().is_some_and(|command| command.is_transparent) =>
            {
                return Basis::DefaultOutside;
            }
            None => {}
        }
    }
    if has_own && !has_preset {
        Basis::Person
    } else {
        Basis::Packaged
    }
}
