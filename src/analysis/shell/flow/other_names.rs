//! Gathering the other spellings of a command, for rules to match.

use super::branches::plain_pushes;
use super::cmdlets::posix_equivalent;
use crate::analysis::catalog::Catalog;
use crate::analysis::command::arg::Arg;
use crate::analysis::command::invocation::Invocation;
use crate::analysis::command::options::Options;
use crate::analysis::command::{effect, names};
use crate::analysis::part::command::OtherNames;
use crate::analysis::shell::syntax::tree::Spelling;
use crate::rule::does::Does;
use crate::world::Branch;

/// A command's other names, and the grave classes that the guessed ones would have.
pub fn of(
    typed: &Invocation,
    pushes: Option<&[Branch]>,
    spelling: Option<&Spelling>,
    catalog: &Catalog,
) -> (OtherNames, Does) {
    let mut equivalent = names::equivalents(&typed.args, &typed.options, catalog);
    let mut spellings = names::also_denied_as(&typed.args, &typed.options, catalog);
    let mut guessed = Does::empty();
    for args in &spellings {
        guessed |= effect::assess(args, &Options::read(args, catalog), catalog)
            .does
            .tightening();
    }
    if let Some(branches) = pushes {
        spellings.extend(plain_pushes(typed, branches));
    }
    if let Some(Spelling::Cmdlet { typed: words, .. }) = spelling {
        equivalent.push(words.iter().map(Arg::literal).collect());
    }
    spellings.extend_from_slice(&equivalent);
    if let Some(Spelling::Cmdlet { like, .. }) = spelling
        && !like.is_empty()
    {
        spellings.push(posix_equivalent(like, typed));
    }
    let also_denied_as = spellings
        .into_iter()
        .map(|args| respelt(typed, args, catalog))
        .collect();
    (
        OtherNames {
            equivalent,
            also_denied_as,
        },
        guessed,
    )
}

fn respelt(typed: &Invocation, args: Vec<Arg>, catalog: &Catalog) -> Invocation {
    let mut options = Options::read(&args, catalog);
    // The hole that stands for a branch is no flag.
    options.has_hidden_flags = typed.options.has_hidden_flags;
    Invocation {
        assignments: typed.assignments.clone(),
        args,
        label: None,
        options,
        case: typed.case,
    }
}
