//! What a command's flags say about the files that it walks through.

use super::arg::Arg;
use super::options::{Flag, Options};
use crate::analysis::catalog::program::{FlagRole, Operand, Style, Trait};
use crate::analysis::catalog::table::{
    ACTING_FLAGS, ANY_CASE_SEARCHES, BASIC_SEARCHES, EVERY_LINE_FLAGS, EXTENDED_PATTERN_FLAGS,
    FILE_EXCLUDING_FLAGS, FILE_TYPE_FLAGS, FIXED_PATTERN_FLAGS, FOLDER_EXCLUDING_FLAGS,
    HIDDEN_ONLY_FLAGS, LISTING_MATCHES_FLAGS, TYPE_CHANGING_FLAGS, UNFOLLOWED_TESTS,
};
use crate::analysis::search::filter::SearchFilter;
use crate::analysis::search::pattern::{Shown, Syntax, TextPattern};

pub fn filter(args: &[Arg], options: &Options) -> SearchFilter {
    let mut filter = SearchFilter {
        way_to_exclude: way_to_exclude(options),
        ..SearchFilter::default()
    };
    if options.has_hidden_flags {
        return filter;
    }
    let mut unhiding = options
        .flags
        .iter()
        .filter(|flag| flag.is(FlagRole::Unhides));
    filter.skips_hidden = options.has(Trait::SkipsHidden) && unhiding.clone().next().is_none();
    filter.skips_ignored =
        options.has(Trait::SkipsIgnored) && unhiding.all(|flag| flag.is_among(HIDDEN_ONLY_FLAGS));
    for flag in &options.flags {
        add_exclusion(flag, &mut filter);
    }
    for glob in includes(options) {
        filter.add_glob(&glob.text);
    }
    if options.has(Trait::FileTypes) {
        filter
            .includes
            .extend(globs_of_types(options).unwrap_or_default());
    }
    if let Some(depth) = options.values(FlagRole::Depth).last() {
        filter.deepest = depth.text.parse().ok();
    }
    if options.has_flag_among(LISTING_MATCHES_FLAGS) {
        filter.only_matching = pattern(args, options);
    }
    filter
}

/// What it prints of a file that it reads.
pub fn shown(args: &[Arg], options: &Options) -> Shown {
    if options.has_in_this_form(Trait::Summarises) {
        return Shown::Nothing;
    }
    pattern(args, options).map_or(Shown::Everything, Shown::Matches)
}

fn add_exclusion(flag: &Flag, filter: &mut SearchFilter) {
    if !flag.is(FlagRole::Excludes) {
        return;
    }
    let Some(glob) = &flag.value else {
        return;
    };
    if flag.is_among(FOLDER_EXCLUDING_FLAGS) {
        filter
            .excludes
            .push(format!("{}/", glob.text.trim_end_matches('/')));
    } else if flag.is_among(FILE_EXCLUDING_FLAGS) {
        filter.excluded_files.push(glob.text.clone());
    } else {
        filter.excludes.push(glob.text.clone());
    }
}

/// In `find`, a test only holds for the actions after it, and only if no `-o` offers another way.
fn includes(options: &Options) -> Vec<&Arg> {
    let mut globs = Vec::new();
    let is_an_expression = options
        .entry()
        .is_some_and(|entry| entry.style == Style::Words);
    if is_an_expression && options.has_flag_among(UNFOLLOWED_TESTS) {
        return globs;
    }
    for flag in &options.flags {
        if is_an_expression && flag.is_among(ACTING_FLAGS) {
            break;
        }
        if flag.is(FlagRole::Includes) {
            globs.extend(&flag.value);
        }
    }
    globs
}

/// `None` when a type is not known, or may have been changed.
fn globs_of_types(options: &Options) -> Option<Vec<String>> {
    let mut flags = options
        .flags
        .iter()
        .filter(|flag| flag.is_among(FILE_TYPE_FLAGS))
        .peekable();
    if flags.peek().is_none() || options.has_flag_among(TYPE_CHANGING_FLAGS) {
        return None;
    }
    let types = ignore::types::TypesBuilder::new()
        .add_defaults()
        .definitions();
    let mut globs = Vec::new();
    for flag in flags {
        let name = &flag.value.as_ref()?.text;
        globs.extend_from_slice(types.iter().find(|known| known.name() == name)?.globs());
    }
    Some(globs)
}

fn way_to_exclude(options: &Options) -> Option<String> {
    let entry = options.entry()?;
    if let Some(flag) = entry.excludes.flags().next() {
        return Some(format!("{} '{{}}'", flag.spellings().next()?));
    }
    let flag = entry.includes.flags().next()?.spellings().next()?;
    Some(if entry.style == Style::Words {
        format!("{flag} with a glob that '{{}}' does not match")
    } else {
        format!("{flag} '!{{}}'")
    })
}

/// `None` when any line may be printed.
fn pattern(args: &[Arg], options: &Options) -> Option<TextPattern> {
    if !options.has(Trait::Searches)
        || options.may_be_misread()
        || options.has_flag_among(EVERY_LINE_FLAGS)
    {
        return None;
    }
    let operands = options
        .given(args)
        .filter(|(_, kind)| *kind == Operand::Text)
        .map(|(arg, _)| arg);
    let patterns: Vec<_> = options
        .values(FlagRole::Instead)
        .chain(operands)
        .map(|arg| arg.text.clone())
        .collect();
    let syntax = if options.has_flag_among(EXTENDED_PATTERN_FLAGS) {
        Syntax::Extended
    } else if options.has_flag_among(FIXED_PATTERN_FLAGS) {
        Syntax::Fixed
    } else if BASIC_SEARCHES.contains(&options.name) {
        Syntax::Basic
    } else {
        Syntax::Extended
    };
    let ignores_case =
        options.has_flag_among(ANY_CASE_SEARCHES) || ANY_CASE_SEARCHES.contains(&options.name);
    Some(TextPattern {
        patterns,
        syntax,
        ignores_case,
    })
}
