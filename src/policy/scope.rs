//! Where, for whom and until when an entry applies.

use std::fmt;
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use jiff::Timestamp;

use crate::text::home_as_tilde;
use crate::verdict::{Audience, Verdict};
use crate::world::from_home;

/// The limits on a rule or grant. The default has none: anywhere, and for ever.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct Scope {
    pub(crate) folder: Option<PathBuf>,
    pub(crate) repo: Option<PathBuf>,
    pub(crate) audience: Option<Audience>,
    pub(crate) expires: Option<Timestamp>,
}

impl Scope {
    /// Limits it to a folder and all under it.
    pub fn in_folder(self, folder: impl Into<PathBuf>) -> Self {
        Self {
            folder: Some(folder.into()),
            ..self
        }
    }

    /// Limits it to a Git repository and its worktrees.
    pub fn in_repo(self, repo: impl Into<PathBuf>) -> Self {
        Self {
            repo: Some(repo.into()),
            ..self
        }
    }

    /// Names the audience. An allow without one is for personal only.
    pub fn for_audience(self, audience: Audience) -> Self {
        Self {
            audience: Some(audience),
            ..self
        }
    }

    /// For a grant that `audience` has asked for. Personal goes without saying.
    pub(crate) fn of_grant_for(audience: Audience) -> Self {
        if audience == Audience::Personal {
            Self::default()
        } else {
            Self::default().for_audience(audience)
        }
    }

    /// Ends it at `time`.
    pub fn until(self, time: SystemTime) -> Self {
        let farthest = if time > SystemTime::UNIX_EPOCH {
            Timestamp::MAX
        } else {
            Timestamp::MIN
        };
        Self {
            expires: Some(Timestamp::try_from(time).unwrap_or(farthest)),
            ..self
        }
    }

    pub(crate) fn applies_to(&self, verdict: Verdict, audience: Audience) -> bool {
        match self.audience {
            Some(own) => own == audience,
            None => verdict != Verdict::Allow || audience == Audience::Personal,
        }
    }

    pub(crate) fn has_expired(&self) -> bool {
        self.has_expired_at(Timestamp::now())
    }

    pub(crate) fn has_expired_at(&self, now: Timestamp) -> bool {
        self.expires.is_some_and(|expires| expires <= now)
    }

    pub(crate) fn has_place(&self) -> bool {
        self.folder.is_some() || self.repo.is_some()
    }

    /// True when this scope applies wherever and whenever `other` does.
    pub(crate) fn includes(&self, verdict: Verdict, other: &Self, other_verdict: Verdict) -> bool {
        let misses = |audience| {
            other.applies_to(other_verdict, audience) && !self.applies_to(verdict, audience)
        };
        let ends_sooner = match (self.expires, other.expires) {
            (Some(own), Some(theirs)) => own < theirs,
            (own, _) => own.is_some(),
        };
        let misses_an_audience = [Audience::Personal, Audience::Team, Audience::Public]
            .into_iter()
            .any(misses);
        !misses_an_audience && !ends_sooner && self.includes_the_place_of(other)
    }

    fn includes_the_place_of(&self, other: &Self) -> bool {
        let absolute = |path: &Option<PathBuf>| path.as_deref().map(from_home);
        let has_its_folder = match (absolute(&self.folder), absolute(&other.folder)) {
            (Some(own), Some(theirs)) => own == theirs || is_plainly_under(&theirs, &own),
            (own, _) => own.is_none(),
        };
        has_its_folder && (self.repo.is_none() || absolute(&self.repo) == absolute(&other.repo))
    }

    /// The place alone: "anywhere", "in ~/app" or "in repo ~/app".
    pub(crate) fn place(&self) -> String {
        let mut places = Vec::new();
        if let Some(folder) = &self.folder {
            places.push(format!("in {}", home_as_tilde(folder)));
        }
        if let Some(repo) = &self.repo {
            places.push(format!("in repo {}", home_as_tilde(repo)));
        }
        if places.is_empty() {
            "anywhere".to_owned()
        } else {
            places.join(" ")
        }
    }
}

fn is_plainly_under(inner: &Path, outer: &Path) -> bool {
    match (inner.canonicalize(), outer.canonicalize()) {
        (Ok(real), Ok(outer)) => inner.is_absolute() && real.starts_with(outer),
        _ => false,
    }
}

impl fmt::Display for Scope {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut text = self.place();
        if let Some(audience) = self.audience {
            text += &format!(" for {audience}");
        }
        if let Some(expires) = self.expires {
            text += &format!(" until {expires:.0}");
        }
        out.pad(&text)
    }
}
