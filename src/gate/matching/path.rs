//! A pattern against a path.

use std::path::Path;
use std::sync::Arc;

use super::Matcher;
use super::anchored::Anchored;
use super::anchors::AnchoredGlobs;
use super::file_names::{NameCase, without_firmlink};
use crate::analysis::part::path::{Opens, PathValue, Reach};
use crate::policy::entry::{Entry, Origin};
use crate::rule::condition::Condition;
use crate::rule::pattern::{Fit, Pattern, Side};
use crate::rule::wildcard::HOLE;
use crate::rule::{ToolName, wildcard};
use crate::verdict::Verdict;
use crate::world::view::CallView;

impl Matcher<'_> {
    pub(in crate::gate) fn anchored(&self, glob: &str) -> Arc<Anchored> {
        self.anchored_globs().get(glob, &self.split.view)
    }

    pub(super) fn anchored_globs(&self) -> &AnchoredGlobs {
        self.anchored.get_or_init(|| match self.shared_anchors {
            Some(anchors) => anchors.seen_from(&self.split.view),
            None => Arc::default(),
        })
    }

    /// A regex sees a path whole, and from the project's root on.
    fn regex_fit(&self, regex: &Pattern, path: &str, side: Side) -> Fit {
        let root = self.split.view.root();
        match root.and_then(|root| Path::new(path).strip_prefix(root).ok()?.to_str()) {
            Some(relative) => self.any_text_fit(regex, &[path, relative], side),
            None => self.text_fit(regex, path, side),
        }
    }

    /// Where a whole folder is touched, the pattern must also match whatever is in it.
    pub(super) fn allows_path(&self, pattern: &Pattern, path: &PathValue) -> Fit {
        let itself = self.allows_resolved(pattern, &path.resolved);
        if itself != Fit::Yes
            || path.reach == Reach::Itself
            || !self.split.view.is_dir(Path::new(&path.resolved))
        {
            return itself;
        }
        let any_name = if pattern.glob().is_some() { HOLE } else { '_' };
        self.allows_resolved(pattern, &format!("{}/{any_name}", path.resolved))
    }

    fn allows_resolved(&self, pattern: &Pattern, resolved: &str) -> Fit {
        let Some(glob) = pattern.glob() else {
            return self.regex_fit(pattern, resolved, Side::Allow);
        };
        let anchored = self.anchored(glob);
        let is_for_a_folder = glob.trim_end_matches('*').ends_with('/');
        Fit::from(
            anchored.allows(glob, resolved)
                || (is_for_a_folder && anchored.allows(glob, &format!("{resolved}/"))),
        )
    }

    /// True when the glob matches one of the path's own spellings.
    pub(super) fn stops_a_spelling(&self, glob: &str, path: &PathValue, case: NameCase) -> bool {
        let anchored = self.anchored(glob);
        path.absolute_spellings()
            .any(|spelling| anchored.stops(spelling, case))
            || wildcard::matches(glob, path.typed.trim_start_matches("./"))
    }

    pub(super) fn stops_path(&self, pattern: &Pattern, path: &PathValue, entry: &Entry) -> Fit {
        if path.opens == Opens::Existence && !is_guard_or_default(entry) {
            return Fit::No;
        }
        let Some(glob) = pattern.glob() else {
            return self.regex_stops_path(pattern, path);
        };
        // A path that ends in a slash includes what the folder holds.
        if glob.ends_with('/') {
            return self.stops_path(&Pattern::from_glob(format!("{glob}*")), path, entry);
        }
        if self.stops_a_spelling(glob, path, case_for(entry)) {
            return Fit::Yes;
        }
        match path.known() {
            Some(folder) if path.reach != Reach::Itself && looks_into_folders(entry, path) => {
                let anchored = self.anchored(glob);
                // A guard with a star in its middle is for /proc, which holds no plain files to
                // look at.
                let is_worth_a_walk = !is_guard_or_default(entry)
                    || anchored.is_whole_folder()
                    || !anchored.tail.contains('/');
                if entry.tool != ToolName::Write && path.reach != Reach::All && is_worth_a_walk {
                    self.search_fit(path, pattern, &anchored, case_for(entry))
                } else {
                    self.stops_something_under(folder, path, pattern, &anchored, entry)
                }
            }
            _ => Fit::No,
        }
    }

    fn regex_stops_path(&self, regex: &Pattern, path: &PathValue) -> Fit {
        let fit = |text: &str| {
            let folded = NameCase::USUAL.fold(without_firmlink(text));
            let as_it_is = self.regex_fit(regex, text, Side::DenyOrAsk);
            if folded == text {
                as_it_is
            } else {
                as_it_is.max(self.regex_fit(regex, &folded, Side::DenyOrAsk))
            }
        };
        let itself = Fit::any(
            path.absolute_spellings()
                .chain([path.typed.as_str()])
                .map(fit),
        );
        let only_lists = path.reach == Reach::Search && path.opens != Opens::Content;
        match path.known() {
            Some(folder) if itself != Fit::Yes && path.reach != Reach::Itself && !only_lists => {
                itself.max(self.any_file_under(path, folder, regex, fit))
            }
            _ => itself,
        }
    }

    /// For a folder that is copied, moved or removed.
    fn stops_something_under(
        &self,
        folder: &Path,
        path: &PathValue,
        pattern: &Pattern,
        anchored: &Anchored,
        entry: &Entry,
    ) -> Fit {
        let case = case_for(entry);
        if let Some(start) = &anchored.start {
            let is_in_the_folder = case.is_inside(start, folder);
            if !is_in_the_folder && !case.is_inside(folder, start) {
                return Fit::No;
            }
            let stops_all_there = is_guard_or_default(entry)
                || anchored.is_whole_folder()
                || anchored.tail.is_empty();
            if is_in_the_folder && stops_all_there {
                let only_lists = path.reach == Reach::Search && path.opens != Opens::Content;
                return if only_lists && !self.split.view.is_dir(start) {
                    Fit::No
                } else {
                    certainty(path)
                };
            }
        }
        if is_guard_or_default(entry) {
            return certainty(path)
                .min(has_a_guarded_name(folder, anchored, &self.split.view).into());
        }
        self.any_file_under(path, folder, pattern, |file| {
            anchored.stops(file, case).into()
        })
    }
}

fn is_guard_or_default(entry: &Entry) -> bool {
    matches!(entry.origin, Origin::Default(_) | Origin::Guard(_))
}

fn case_for(entry: &Entry) -> NameCase {
    if entry.is_packaged() {
        NameCase::Ignored
    } else {
        NameCase::USUAL
    }
}

/// How sure it is that a file under the folder is touched.
fn certainty(folder: &PathValue) -> Fit {
    if folder.reach == Reach::All {
        Fit::Yes
    } else {
        Fit::Maybe
    }
}

/// A caution is only about the very file. So is a guard's ask for a public file, which must not
/// come before its deny for the folder around it.
fn looks_into_folders(entry: &Entry, path: &PathValue) -> bool {
    match entry.origin {
        Origin::Caution(_) => false,
        Origin::Guard(_) if entry.verdict == Verdict::Ask && path.opens == Opens::Content => {
            entry.rule.condition(Condition::Opens).is_none()
        }
        _ => true,
    }
}

/// For a guard such as `*/.git/hooks/*`: is `folder` a `.git`, or does it hold one? Guards never
/// walk a tree, so removing a large one stays quick.
fn has_a_guarded_name(folder: &Path, anchored: &Anchored, view: &CallView) -> bool {
    if !anchored.tail.starts_with("*/") {
        return false;
    }
    let (name, _) = wildcard::literal_start(anchored.tail.trim_start_matches("*/"));
    let name = Path::new(name.as_ref());
    let mut starts = name
        .ancestors()
        .skip(1)
        .filter(|start| !start.as_os_str().is_empty());
    starts.any(|start| folder.ends_with(start))
        || name
            .iter()
            .next()
            .is_some_and(|first| view.exists(&folder.join(first)))
}
