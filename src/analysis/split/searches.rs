//! The files that a search tool reads.

use std::path::Path;
use std::rc::Rc;

use serde_json::Value as Json;

use super::{Split, items_of};
use crate::analysis::catalog::table::{LISTING_TOOLS, SUMMARY_MODES, TEXT_SEARCH_TOOLS};
use crate::analysis::catalog::tool::FieldKind;
use crate::analysis::part::path::{PathValue, Reach};
use crate::analysis::part::{Part, Role, Value};
use crate::analysis::search::filter::SearchFilter;
use crate::analysis::search::pattern::{Shown, Syntax, TextPattern};
use crate::rule::ToolName;
use crate::world::with_home;

/// Adds a read of each folder that the call searches.
pub fn add(split: &mut Split<'_>) {
    let mut reads = Vec::new();
    for part in split.parts.iter().filter(|part| part.is_own) {
        for (name, value) in &part.fields {
            if let Value::Path(folder) = value
                && split.described.kind_of(name) == FieldKind::SearchPath
            {
                reads.extend(reads_of(folder, split));
            }
        }
    }
    split.parts.extend(reads);
}

fn reads_of(folder: &PathValue, split: &Split<'_>) -> Vec<Part> {
    let globs = globs_of(split);
    let mut filter = SearchFilter::like_git();
    for glob in globs.iter().filter_map(|glob| glob.as_str()) {
        filter.add_glob(glob);
    }
    filter.way_to_exclude = Some("the glob '!{}'".to_owned());
    let filter = Rc::new(filter);
    let searched = |path: PathValue, role| {
        let path = PathValue {
            opens: folder.opens,
            filter: Some(filter.clone()),
            ..path.reaching(Reach::Search, &split.view)
        };
        Part::file(ToolName::Read, path, role, split.dir.as_deref())
    };
    let whole = searched(folder.clone(), Role::Watched);
    let mut reads = Vec::new();
    if let Some(path) = whole.path() {
        reads = Part::printed_secrets(path, &shown_by(split), split.dir.as_deref(), &split.view);
    }
    reads.insert(0, whole);
    // A glob can leave the folder, or pick out one file in it.
    for glob in globs {
        let steps = glob.as_str().unwrap_or_default().split_inclusive('/');
        let start: String = steps
            .take_while(|step| !step.contains(['*', '?', '[', '{']))
            .collect();
        let start = with_home(Path::new(&start), split.view.home());
        let path = PathValue::new(&start.to_string_lossy(), folder.known(), &split.view);
        reads.push(searched(path, Role::Mention));
    }
    reads
}

fn globs_of<'a>(split: &Split<'a>) -> Vec<&'a Json> {
    let searches_text = TEXT_SEARCH_TOOLS.contains(&split.call.tool.to_lowercase());
    let mut globs = Vec::new();
    for (name, given) in split.given(FieldKind::SearchGlob) {
        if name != "pattern" || !searches_text {
            globs.extend(items_of(given));
        }
    }
    globs
}

/// The hosts differ on letter case, so it is taken not to count.
fn shown_by(split: &Split<'_>) -> Shown {
    let tool = split.call.tool.to_lowercase();
    let text = |field: &str| split.call.input.get(field).and_then(Json::as_str);
    if LISTING_TOOLS.contains(&tool)
        || text("output_mode").is_some_and(|mode| SUMMARY_MODES.contains(mode))
    {
        return Shown::Nothing;
    }
    match text("pattern").or(text("query")) {
        Some(pattern) if TEXT_SEARCH_TOOLS.contains(&tool) => Shown::Matches(TextPattern {
            patterns: vec![pattern.to_owned()],
            syntax: Syntax::Extended,
            ignores_case: true,
        }),
        _ => Shown::Everything,
    }
}
