//! The files that a search tool reads.

use std::path::Path;
use std::rc::Rc;

use serde_json::Value as Json;

use super::{Split, items_of};
use crate::analysis::catalog::table::TEXT_SEARCH_TOOLS;
use crate::analysis::catalog::tool::FieldKind;
use crate::analysis::part::path::{PathValue, Reach};
use crate::analysis::part::search_filter::SearchFilter;
use crate::analysis::part::{Part, Role, Value};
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
    let filter = Rc::new(filter);
    let searched = |path: PathValue, role| {
        let path = PathValue {
            opens: folder.opens,
            filter: Some(filter.clone()),
            ..path.reaching(Reach::Search, &split.view)
        };
        Part::file(ToolName::Read, path, role, split.dir.as_deref())
    };
    let mut reads = vec![searched(folder.clone(), Role::Watched)];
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
