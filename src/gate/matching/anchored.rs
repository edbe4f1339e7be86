//! A glob for paths, with its literal start made absolute.

use std::path::{Path, PathBuf};
use std::sync::OnceLock;

use super::file_names::{NameCase, without_firmlink};
use crate::rule::wildcard;
use crate::rule::wildcard::Glob;
use crate::world::view::CallView;
use crate::world::{tidy, with_home};

/// `src/*.rs` in a project at `/app` is the start `/app/src` and the tail `*.rs`.
pub struct Anchored {
    /// With links resolved first, and then as written if that differs.
    globs: Vec<Glob>,
    /// Those globs, folded for each of the two `NameCase`s when that is first needed.
    folded: [OnceLock<Vec<Glob>>; 2],
    /// The resolved folder or file that every match is in. `None` for a glob that matches anywhere.
    pub start: Option<PathBuf>,
    /// The glob after `start`.
    pub tail: String,
    /// For a glob at any depth: the project's root, whose own names do not count.
    passed_over: Option<PathBuf>,
}

impl Anchored {
    /// A relative glob starts at `base`, or else at the project's root.
    pub fn new(glob: &str, base: Option<&Path>, view: &CallView) -> Self {
        if let Some(rest) = glob.strip_prefix(wildcard::ANY_DEPTH) {
            return Self {
                passed_over: view.root().map(Path::to_owned),
                ..Self::anywhere(format!("*/{rest}"))
            };
        }
        if glob.starts_with('*') {
            return Self::anywhere(glob.to_owned());
        }
        let (folder, tail) = split_off_folder(glob);
        let Some(absolute) = absolute(&folder, base, view) else {
            // With no home or root to start from, no file is known to be inside, and any may be.
            return Self::anywhere(format!("*/{}", glob.trim_start_matches("~/")));
        };
        let written = tidy(&absolute);
        let start = view.real(&absolute).unwrap_or_else(|| written.clone());
        let mut globs = vec![joined(&start, &tail)];
        if written != start {
            globs.push(joined(&written, &tail));
        }
        Self {
            globs,
            folded: Default::default(),
            start: Some(start),
            tail,
            passed_over: None,
        }
    }

    fn anywhere(glob: String) -> Self {
        Self {
            globs: vec![Glob::new(&glob)],
            folded: Default::default(),
            start: None,
            tail: glob,
            passed_over: None,
        }
    }

    /// For an allow, where `dir/*` does not match `dir`. `written` is the glob as the rule has it.
    pub fn allows(&self, written: &str, resolved: &str) -> bool {
        let is_placed = self.start.is_some() || written.starts_with('*');
        is_placed
            && self
                .globs
                .first()
                .is_some_and(|glob| matches_with_stars_in_names(glob, resolved))
    }

    /// For a deny or ask, where `dir/*` also matches `dir`.
    pub fn stops(&self, spelling: &str, case: NameCase) -> bool {
        let below = self
            .passed_over
            .as_deref()
            .map(|root| below_shared_folders(spelling, root));
        let spelling = below.as_deref().unwrap_or(spelling);
        let path = without_firmlink(spelling);
        let folded = case.fold(path);
        if self
            .globs
            .iter()
            .any(|glob| matches_or_is_its_folder(glob, spelling))
        {
            return true;
        }
        // Where folding changes neither, that comparison has been made.
        self.folded_globs(case)
            .iter()
            .zip(&self.globs)
            .any(|(glob, unfolded)| {
                (folded != spelling || glob.as_str() != unfolded.as_str())
                    && matches_or_is_its_folder(glob, &folded)
            })
    }

    fn folded_globs(&self, case: NameCase) -> &[Glob] {
        let [if_it_counts, if_it_is_ignored] = &self.folded;
        let known = if case == NameCase::Counts {
            if_it_counts
        } else {
            if_it_is_ignored
        };
        known.get_or_init(|| {
            self.globs
                .iter()
                .map(|glob| Glob::new(case.fold(without_firmlink(glob.as_str()))))
                .collect()
        })
    }

    pub fn texts(&self) -> impl Iterator<Item = &str> {
        self.globs.iter().map(Glob::as_str)
    }

    pub fn is_above(&self, folder: &Path) -> bool {
        self.start
            .as_deref()
            .is_some_and(|start| start != folder && folder.starts_with(start))
    }

    pub fn is_whole_folder(&self) -> bool {
        !self.tail.is_empty() && self.tail.bytes().all(|byte| byte == b'*')
    }
}

/// The literal folder in which a glob starts, and the glob from there on.
fn split_off_folder(glob: &str) -> (PathBuf, String) {
    let (literal, wild) = wildcard::literal_start(glob);
    if wild.is_empty() {
        return (PathBuf::from(literal.as_ref()), String::new());
    }
    let (folder, name) = literal.split_at(literal.rfind('/').map_or(0, |slash| slash + 1));
    (PathBuf::from(folder), wildcard::escape(name) + wild)
}

fn absolute(folder: &Path, base: Option<&Path>, view: &CallView) -> Option<PathBuf> {
    let folder = with_home(folder, view.home());
    if folder.starts_with("~") {
        None
    } else if folder.is_absolute() {
        Some(folder)
    } else {
        Some(base.or_else(|| view.root())?.join(folder))
    }
}

fn joined(start: &Path, tail: &str) -> Glob {
    let start = wildcard::escape(&start.to_string_lossy());
    if tail.is_empty() {
        Glob::new(start)
    } else {
        Glob::new(format!("{}/{tail}", start.trim_end_matches('/')))
    }
}

/// What is left of `path` without the folders that it shares with `root`, from a slash on.
fn below_shared_folders(path: &str, root: &Path) -> String {
    let shared = root
        .ancestors()
        .find_map(|folder| Path::new(path).strip_prefix(folder).ok());
    format!("/{}", shared.unwrap_or(Path::new(path)).to_string_lossy())
}

fn matches_with_stars_in_names(glob: &Glob, path: &str) -> bool {
    if !glob.as_str().contains(wildcard::STAR_IN_A_NAME) {
        return glob.matches(path);
    }
    let pieces: Vec<_> = glob
        .as_str()
        .split(wildcard::STAR_IN_A_NAME)
        .map(wildcard::as_regex)
        .collect();
    let regex = format!("(?s)^{}$", pieces.join("[^/]*"));
    !path.contains(wildcard::HOLE)
        && fancy_regex::Regex::new(&regex).is_ok_and(|regex| regex.is_match(path).unwrap_or(false))
}

fn matches_or_is_its_folder(glob: &Glob, path: &str) -> bool {
    let text = glob.as_str();
    let is_for_a_folder = text.ends_with('*') && text.trim_end_matches('*').ends_with('/');
    if glob.matches(path) {
        return true;
    }
    // Comparing the starts first saves building a text for most globs.
    let may_be_its_folder =
        is_for_a_folder && (text.starts_with(path) || path.starts_with(glob.literal_start()));
    may_be_its_folder && glob.matches(&format!("{path}/"))
}
