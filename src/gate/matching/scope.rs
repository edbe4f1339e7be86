//! An entry's scope against where, when and for whom a part runs.

use std::path::{Path, PathBuf};

use super::Matcher;
use super::file_names::NameCase;
use crate::analysis::part::Part;
use crate::policy::entry::Entry;
use crate::policy::scope::Scope;
use crate::rule::pattern::{Fit, Side};

impl Matcher<'_> {
    /// An allow needs each of the part's paths inside its scope. A deny or ask needs one, and may
    /// match a path that is not known yet.
    pub fn scope_fit(&self, entry: &Entry, part: &Part) -> Fit {
        let scope = &entry.scope;
        if !scope.applies_to(entry.verdict, self.split.audience)
            || scope.has_expired_at(self.split.view.now)
        {
            return Fit::No;
        }
        if !scope.has_place() {
            return Fit::Yes;
        }
        let side = entry.side();
        side.combine(part.scoped_paths().into_iter().map(|path| match path {
            Some(path) => self.is_in_scope(path, scope, side).into(),
            None => side.unknown(),
        }))
    }

    fn is_in_scope(&self, path: &Path, scope: &Scope, side: Side) -> bool {
        if let Some(folder) = &scope.folder
            && !self
                .real(folder)
                .is_some_and(|folder| is_in_folder(path, &folder, side))
        {
            return false;
        }
        scope
            .repo
            .as_ref()
            .is_none_or(|repo| self.is_in_repository(path, repo, side))
    }

    fn is_in_repository(&self, path: &Path, named: &Path, side: Side) -> bool {
        let view = &self.split.view;
        let Some(mut folder) = self.real(named) else {
            return false;
        };
        if folder.ends_with(".git") {
            folder.pop();
        }
        // A repository cloned inside this one is someone else's code: it gets the denies, not the
        // allows.
        if side == Side::DenyOrAsk && is_in_folder(path, &folder, side) {
            return true;
        }
        let repository = if view.exists(&folder.join(".git")) {
            view.repository(&folder)
        } else {
            Some(folder)
        };
        view.repository(path) == repository
    }

    fn real(&self, written: &Path) -> Option<PathBuf> {
        self.split.view.real(&self.split.view.anchor(written)?)
    }
}

fn is_in_folder(path: &Path, folder: &Path, side: Side) -> bool {
    match side {
        Side::Allow => path.starts_with(folder),
        Side::DenyOrAsk => NameCase::Ignored.is_inside(path, folder),
    }
}
