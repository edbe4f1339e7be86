//! What the catalog makes of a command's arguments. It knows no shell, and touches no disk.

pub mod arg;
pub mod builtins;
pub mod effect;
pub mod files;
pub mod inner;
pub mod names;
pub mod options;
mod scripts;
pub mod verbs;

use arg::Arg;
use effect::Assessment;
use files::Named;
use inner::Inner;
use options::Options;

use crate::analysis::catalog::Catalog;
use crate::analysis::catalog::program::{Effect, Operand, Trait};
use crate::analysis::doubt::Doubt;
use crate::rule::does::Does;

/// Callers resolve the files and walk the inner commands.
pub struct Reading {
    pub options: Options,
    pub assessment: Assessment,
    pub files: Vec<Named>,
    pub inner: Vec<Inner>,
    pub doubt: Option<Doubt>,
}

pub fn read(args: &[Arg], catalog: &Catalog) -> Reading {
    let options = Options::read(args, catalog);
    let mut assessment = effect::assess(args, &options, catalog);
    if assessment.is_about {
        return Reading {
            doubt: doubt_about(args, &options),
            options,
            assessment,
            files: Vec::new(),
            inner: Vec::new(),
        };
    }
    let opened = inner::open(args, &options);
    if opened.runs_more {
        assessment.effect = assessment.effect.max(Effect::Ordinary);
        if assessment.does.is_only(Does::LOOKS) {
            let is_script = options.has(Trait::Shell) && options.rest().is_some();
            assessment.does = if is_script {
                Does::BUILDS
            } else {
                Does::UNKNOWN
            };
        }
    }
    let doubt = opened.doubt.or_else(|| doubt_about(args, &options));
    Reading {
        files: files::named(args, &options),
        inner: opened.inner,
        doubt,
        options,
        assessment,
    }
}

fn doubt_about(args: &[Arg], options: &Options) -> Option<Doubt> {
    let takes_files = options
        .operand_kinds()
        .is_some_and(|kinds| kinds.kinds().iter().any(|kind| kind.is_file()));
    let own_words = options.rest().map_or(args.len(), |(at, _)| at);
    let splits = args.iter().take(own_words).any(|arg| arg.splits);
    let wraps = options
        .rest()
        .is_some_and(|(_, kind)| kind != Operand::Script || options.has(Trait::Shell));
    if !args.first()?.is_known() {
        Some(Doubt::RunTime("the program"))
    } else if options.has(Trait::Unfollowed) {
        Some(Doubt::Unsupported("this builtin"))
    } else if options.entries.iter().any(|entry| entry.has(Trait::Chains))
        && args.iter().any(|arg| arg.text.ends_with(';'))
    {
        Some(Doubt::Unsupported("a chain of this program's commands"))
    } else if takes_files && splits {
        Some(Doubt::RunTime("a word that may name files"))
    } else if wraps
        && (splits
            || options.has_hidden_flags
            || options.flags.iter().any(|flag| flag.may_take_next()))
    {
        Some(Doubt::Unclear(
            "an unknown flag or a run-time word hides where the inner command starts",
        ))
    } else {
        None
    }
}
