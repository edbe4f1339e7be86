//! A pattern against a path.

use std::borrow::Cow;
use std::path::{Path, PathBuf};
use std::rc::Rc;

use super::Matcher;
use crate::analysis::part::path::{Opens, PathValue, Reach};
use crate::analysis::part::search_filter::SearchFilter;
use crate::policy::entry::{Entry, Origin};
use crate::rule::condition::OPENS;
use crate::rule::pattern::{Fit, Pattern};
use crate::rule::wildcard::{
    Glob, HOLE, {self},
};
use crate::text::lower_case;
use crate::verdict::Verdict;
use crate::world::view::{CallView, DirEntry};
use crate::world::{tidy, with_home};

/// The usual file system of macOS ignores case. So may a mounted one anywhere, which the packaged rules allow for.
pub const IGNORES_CASE: bool = cfg!(target_os = "macos");

/// A glob whose literal start has been made absolute.
pub struct Anchored {
    /// With links resolved first, and then as written if that differs.
    globs: Vec<Glob>,
    /// The resolved folder or file that every match is in. `None` for a glob that matches anywhere.
    start: Option<PathBuf>,
    /// The glob after `start`.
    tail: String,
}

impl Anchored {
    pub fn new(glob: &str, base: Option<&Path>, view: &CallView) -> Self {
        let floating = |glob: String| Self {
            globs: vec![Glob::new(&glob)],
            start: None,
            tail: glob,
        };
        if glob.starts_with('*') {
            return floating(glob.to_owned());
        }
        let (literal, wild) = wildcard::literal_start(glob);
        let cut = if wild.is_empty() {
            literal.len()
        } else {
            literal.rfind('/').map_or(0, |slash| slash + 1)
        };
        let (folder, name) = literal.split_at_checked(cut).unwrap_or_default();
        let tail = wildcard::escape(name) + wild;
        let folder = with_home(Path::new(folder), view.home());
        let absolute = if folder.is_absolute() {
            Some(folder.clone())
        } else {
            base.or_else(|| view.root()).map(|base| base.join(&folder))
        };
        let Some(absolute) = absolute.filter(|_| !folder.starts_with("~")) else {
            // With no home or root to start from, no file is known to be inside, and any may be.
            return floating(format!("*/{}", glob.trim_start_matches("~/")));
        };
        let written = tidy(&absolute);
        let start = view.real(&absolute).unwrap_or_else(|| written.clone());
        let glob_from = |start: &Path| {
            let start = wildcard::escape(&start.to_string_lossy());
            Glob::new(if tail.is_empty() {
                start
            } else {
                format!("{}/{tail}", start.trim_end_matches('/'))
            })
        };
        let globs = [
            Some(glob_from(&start)),
            (written != start).then(|| glob_from(&written)),
        ];
        Self {
            globs: globs.into_iter().flatten().collect(),
            start: Some(start),
            tail,
        }
    }

    /// For an allow. `dir/*` does not cover `dir` here.
    pub fn holds_inside(&self, glob: &str, resolved: &str) -> bool {
        (self.start.is_some() || glob.starts_with('*'))
            && self
                .globs
                .first()
                .is_some_and(|glob| glob.matches(resolved))
    }

    /// For a deny or ask. `dir/*` also covers `dir`.
    pub fn sees(&self, spelling: &str, ignores_case: bool) -> bool {
        let fits = |glob: &Glob, path: &str| glob.matches(path) || covers_folder(glob, path);
        let folded = |glob: &Glob| match (lower_case(glob.as_str()), lower_case(spelling)) {
            (Cow::Owned(glob), path) => fits(&Glob::new(glob), &path),
            (Cow::Borrowed(_), Cow::Owned(path)) => fits(glob, &path),
            (Cow::Borrowed(_), Cow::Borrowed(_)) => false,
        };
        self.globs
            .iter()
            .any(|glob| fits(glob, spelling) || (ignores_case && folded(glob)))
    }

    pub fn is_above(&self, folder: &Path) -> bool {
        self.start
            .as_deref()
            .is_some_and(|start| start != folder && folder.starts_with(start))
    }

    fn is_whole_folder(&self) -> bool {
        !self.tail.is_empty() && self.tail.bytes().all(|byte| byte == b'*')
    }
}

fn covers_folder(glob: &Glob, path: &str) -> bool {
    let text = glob.as_str();
    text.ends_with('*')
        && text.trim_end_matches('*').ends_with('/')
        && glob.matches(&format!("{path}/"))
}

fn is_inside(path: &Path, folder: &Path, ignores_case: bool) -> bool {
    let mut steps = path.iter();
    folder.iter().all(|wanted| {
        steps.next().is_some_and(|step| {
            step == wanted || (ignores_case && step.eq_ignore_ascii_case(wanted))
        })
    })
}

impl Matcher<'_> {
    pub(super) fn anchored(&self, glob: &str) -> Rc<Anchored> {
        if let Some(known) = self.anchored.borrow().get(glob) {
            return known.clone();
        }
        let anchored = Rc::new(Anchored::new(glob, None, &self.split.view));
        self.anchored
            .borrow_mut()
            .insert(glob.to_owned(), anchored.clone());
        anchored
    }

    fn relative_to_root<'p>(&self, path: &'p str) -> Option<&'p str> {
        Path::new(path)
            .strip_prefix(self.split.view.root()?)
            .ok()?
            .to_str()
    }

    pub(super) fn allows_path(&self, pattern: &Pattern, path: &PathValue) -> Fit {
        let holds = |resolved: &str| match pattern.glob() {
            Some(glob) => {
                let anchored = self.anchored(glob);
                let as_folder = || {
                    glob.trim_end_matches('*').ends_with('/')
                        && anchored.holds_inside(glob, &format!("{resolved}/"))
                };
                Fit::from(anchored.holds_inside(glob, resolved) || as_folder())
            }
            None => Fit::any(
                [Some(resolved), self.relative_to_root(resolved)]
                    .into_iter()
                    .flatten()
                    .map(|text| self.text_fit(pattern, text, true)),
            ),
        };
        match holds(&path.resolved) {
            Fit::Yes
                if path.reach != Reach::Itself
                    && self.split.view.is_dir(Path::new(&path.resolved)) =>
            {
                holds(&format!(
                    "{}/{}",
                    path.resolved,
                    if pattern.glob().is_some() { HOLE } else { '_' }
                ))
            }
            fit => fit,
        }
    }

    /// True when the pattern fits one of the path's own spellings.
    pub(super) fn sees_path(&self, glob: &str, path: &PathValue, ignores_case: bool) -> bool {
        let anchored = self.anchored(glob);
        path.absolute_spellings()
            .any(|spelling| anchored.sees(spelling, ignores_case))
            || wildcard::matches(glob, path.typed.trim_start_matches("./"))
    }

    pub(super) fn stops_path(&self, pattern: &Pattern, path: &PathValue, entry: &Entry) -> Fit {
        let origin = &entry.origin;
        // A guard's ask for a public file must not stand in front of its deny for the folder around it.
        let is_exception = matches!(origin, Origin::Guard(_))
            && entry.verdict == Verdict::Ask
            && path.opens == Opens::Content
            && entry.rule.pattern(OPENS).is_some();
        let is_packaged = matches!(origin, Origin::Default(_) | Origin::Guard(_));
        if path.opens == Opens::Existence && !is_packaged {
            return Fit::No;
        }
        let regex_sees = |text: &str| {
            Fit::any(
                [Some(text), self.relative_to_root(text)]
                    .into_iter()
                    .flatten()
                    .map(|text| self.text_fit(pattern, text, false)),
            )
        };
        let Some(glob) = pattern.glob() else {
            let itself = Fit::any(
                path.absolute_spellings()
                    .chain([path.typed.as_str()])
                    .map(regex_sees),
            );
            return if itself == Fit::Yes {
                itself
            } else {
                itself.max(self.any_under(path, regex_sees))
            };
        };
        let ignores_case = IGNORES_CASE || entry.id().is_some();
        if self.sees_path(glob, path, ignores_case) {
            return Fit::Yes;
        }
        let Some(folder) = path.known().filter(|_| {
            path.reach != Reach::Itself && !is_exception && !matches!(origin, Origin::Caution(_))
        }) else {
            return Fit::No;
        };
        let anchored = self.anchored(glob);
        let certainty = if path.reach == Reach::All {
            Fit::Yes
        } else {
            Fit::Maybe
        };
        match &anchored.start {
            Some(start)
                if !is_inside(start, folder, ignores_case)
                    && !is_inside(folder, start, ignores_case) =>
            {
                Fit::No
            }
            Some(start)
                if is_inside(start, folder, ignores_case)
                    && (is_packaged || anchored.is_whole_folder() || anchored.tail.is_empty()) =>
            {
                let passes_over = path.reach == Reach::Search
                    && (!is_packaged || path.opens == Opens::Names)
                    && !anchored.is_whole_folder()
                    && !self.split.view.is_dir(start);
                if passes_over {
                    Fit::maybe(self.is_searched(start, folder, path))
                } else {
                    certainty
                }
            }
            _ if is_packaged => {
                certainty.min(holds_guarded_name(folder, &anchored, &self.split.view).into())
            }
            _ => self.any_under(path, |file| anchored.sees(file, ignores_case).into()),
        }
    }

    /// True when a search of `folder` would open `file`.
    fn is_searched(&self, file: &Path, folder: &Path, search: &PathValue) -> bool {
        let steps = || file.ancestors().take_while(|step| *step != folder);
        let is_skipped = |filter: &Rc<SearchFilter>| {
            let skips = filter.skipping(folder);
            steps()
                .filter_map(|step| {
                    Some((step.parent()?, step.file_name()?.to_str()?, step != file))
                })
                .any(|(parent, name, is_dir)| skips(parent, name, is_dir))
        };
        search.opens == Opens::Content
            && self.split.view.exists(file)
            && !search.filter.as_ref().is_some_and(is_skipped)
    }

    /// Looks at the files that a search, copy, move or removal touches.
    fn any_under(&self, path: &PathValue, sees: impl Fn(&str) -> Fit) -> Fit {
        let is_opened = path.reach != Reach::Search || path.opens == Opens::Content;
        let Some(folder) = path
            .known()
            .filter(|_| path.reach != Reach::Itself && is_opened)
        else {
            return Fit::No;
        };
        let list = || {
            let skips = path.filter.as_ref().map(|filter| filter.skipping(folder));
            let is_skipped = |folder: &Path, entry: &DirEntry| {
                skips
                    .as_ref()
                    .zip(entry.name.to_str())
                    .is_some_and(|(skips, name)| skips(folder, name, entry.is_dir))
            };
            let files = self.split.view.pruned(folder, is_skipped, |_| true)?;
            Some(
                files
                    .iter()
                    .map(|file| file.to_string_lossy().into_owned())
                    .collect(),
            )
        };
        let files = self
            .descendants
            .borrow_mut()
            .entry(format!("{} {:?}", path.resolved, path.filter))
            .or_insert_with(list)
            .clone();
        let fit = files.map_or(Fit::Maybe, |files| {
            Fit::any(files.iter().map(|file| sees(file)))
        });
        if path.reach == Reach::All {
            fit
        } else {
            fit.min(Fit::Maybe)
        }
    }
}

/// For a guard such as `*/.git/hooks/*`: is `folder` a `.git`, or does it hold one that has hooks?
/// Guards never walk a tree, so removing a large one stays quick.
fn holds_guarded_name(folder: &Path, anchored: &Anchored, view: &CallView) -> bool {
    let name = wildcard::literal_start(anchored.tail.trim_start_matches("*/")).0;
    let name = Path::new(name.as_ref());
    let is_within = name
        .ancestors()
        .skip(1)
        .any(|start| !start.as_os_str().is_empty() && folder.ends_with(start));
    let first = name.components().next().map(|first| folder.join(first));
    anchored.tail.starts_with("*/") && (is_within || first.is_some_and(|first| view.exists(&first)))
}
