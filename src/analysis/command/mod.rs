//! What the catalog makes of a command's arguments. It knows no shell, and touches no disk.

pub mod arg;
pub mod builtins;
pub mod effect;
pub mod files;
pub mod inner;
pub mod invocation;
pub mod names;
pub mod options;
mod scripts;
pub mod searches;
mod signals;
pub mod verbs;
pub mod weight;

use arg::Arg;
use effect::Assessment;
use files::Named;
use inner::Inner;
use options::Options;

use crate::analysis::catalog::Catalog;
use crate::analysis::catalog::program::{Effect, Operand, Trait};
use crate::analysis::doubt::Doubt;
use crate::rule::does::Does;

/// What the catalog says about one command. The shell's walk then finds the files on disk, and
/// follows the inner commands.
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
    let doubt = doubt_about(args, &options);
    if assessment.only_prints_help {
        return Reading {
            options,
            assessment,
            files: Vec::new(),
            inner: Vec::new(),
            doubt,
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
    Reading {
        files: files::named(args, &options),
        inner: opened.inner,
        doubt: opened.doubt.or(doubt),
        options,
        assessment,
    }
}

fn doubt_about(args: &[Arg], options: &Options) -> Option<Doubt> {
    if !args.first()?.is_known() {
        return Some(Doubt::RunTime("the program"));
    }
    if options.has_in_this_form(Trait::Unfollowed) {
        return Some(Doubt::Unsupported("this command"));
    }
    if options.any_entry_has(Trait::Chains) && args.iter().any(|arg| arg.text.ends_with(';')) {
        return Some(Doubt::Unsupported("a chain of this program's commands"));
    }
    let own_words = options.rest().map_or(args.len(), |(at, _)| at);
    let may_split = args.iter().take(own_words).any(|arg| arg.splits);
    if may_split && options.operand_kinds().iter().any(|kind| kind.is_file()) {
        return Some(Doubt::RunTime("a word that may name files"));
    }
    let wraps_a_command = options
        .rest()
        .is_some_and(|(_, kind)| kind != Operand::Script || options.has(Trait::Shell));
    if wraps_a_command && (may_split || options.may_be_misread()) {
        return Some(Doubt::Unclear(
            "an unknown flag or a run-time word hides where the inner command starts",
        ));
    }
    None
}
