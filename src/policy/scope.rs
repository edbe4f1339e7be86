//! Where, for whom and until when an entry holds.

use std::fmt;
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use jiff::{SignedDuration, Span, SpanRelativeTo, Timestamp};

use crate::error::{Error, Result};
use crate::rule::pattern::Fit;
use crate::text::home_as_tilde;
use crate::verdict::{Audience, Verdict};
use crate::world::git;
use crate::world::view::CallView;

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

    /// Names the audience. An allow without one holds for personal only.
    pub fn for_audience(self, audience: Audience) -> Self {
        Self {
            audience: Some(audience),
            ..self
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

    pub(crate) fn holds_for(&self, verdict: Verdict, audience: Audience) -> bool {
        self.audience.map_or(
            verdict != Verdict::Allow || audience == Audience::Personal,
            |own| own == audience,
        )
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

    /// An allow needs every place inside. A deny or ask needs one, and may fit a place that is not known yet.
    #[deny(clippy::disallowed_methods)]
    pub(crate) fn fit(&self, verdict: Verdict, places: &[Option<&Path>], view: &CallView) -> Fit {
        let real = |path: &Path| view.real(&view.anchor(path)?);
        let contains = |place: &Path| {
            let in_folder = self
                .folder
                .as_deref()
                .is_none_or(|folder| real(folder).is_some_and(|folder| place.starts_with(folder)));
            in_folder
                && self.repo.as_deref().is_none_or(|repo| {
                    let Some(repo) = real(repo) else { return false };
                    let repo = if repo.ends_with(".git") {
                        repo.parent().unwrap_or(&repo).to_owned()
                    } else {
                        repo
                    };
                    let main = if view.exists(&repo.join(".git")) {
                        git::main_tree(&repo)
                    } else {
                        Some(repo.clone())
                    };
                    // A repository cloned inside this one is someone else's code: it gets the denies, not the allows.
                    git::main_tree(place) == main
                        || (verdict != Verdict::Allow && place.starts_with(&repo))
                })
        };
        match verdict {
            Verdict::Allow => places
                .iter()
                .all(|place| place.is_some_and(contains))
                .into(),
            _ => Fit::any(
                places
                    .iter()
                    .map(|place| place.map_or(Fit::Maybe, |place| contains(place).into())),
            ),
        }
    }

    /// True when this scope holds wherever `other` does.
    pub(crate) fn includes(&self, verdict: Verdict, other: &Self, other_verdict: Verdict) -> bool {
        let audiences = [Audience::Personal, Audience::Team, Audience::Public];
        audiences.into_iter().all(|audience| {
            self.holds_for(verdict, audience) || !other.holds_for(other_verdict, audience)
        }) && self
            .expires
            .is_none_or(|own| other.expires.is_some_and(|theirs| theirs <= own))
            && self.folder.as_ref().is_none_or(|own| {
                other.folder.as_ref().is_some_and(|theirs| {
                    from_home(theirs) == from_home(own)
                        || is_plainly_under(&from_home(theirs), &from_home(own))
                })
            })
            && self
                .repo
                .as_ref()
                .is_none_or(|own| other.repo.as_deref().map(from_home) == Some(from_home(own)))
    }

    /// The place alone: "anywhere", "in ~/app" or "in repo ~/app".
    pub(crate) fn place(&self) -> String {
        let folder = self
            .folder
            .as_deref()
            .map(|folder| format!("in {}", home_as_tilde(folder)));
        let repo = self
            .repo
            .as_deref()
            .map(|repo| format!("in repo {}", home_as_tilde(repo)));
        let places: Vec<_> = folder.into_iter().chain(repo).collect();
        if places.is_empty() {
            "anywhere".to_owned()
        } else {
            places.join(" ")
        }
    }
}

pub(crate) fn from_home(path: &Path) -> PathBuf {
    crate::world::with_home(path, crate::world::home().as_deref())
}

fn is_plainly_under(inner: &Path, outer: &Path) -> bool {
    matches!((inner.canonicalize(), outer.canonicalize()), (Ok(real), Ok(outer)) if inner.is_absolute() && real.starts_with(&outer))
}

impl fmt::Display for Scope {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let audience = self
            .audience
            .map(|audience| format!(" for {audience}"))
            .unwrap_or_default();
        let until = self
            .expires
            .map(|expires| format!(" until {expires:.0}"))
            .unwrap_or_default();
        out.pad(&format!("{}{audience}{until}", self.place()))
    }
}

/// A time with an offset, or a date or time in UTC.
pub(crate) fn parse_time(text: &str) -> Result<Timestamp> {
    let in_utc = || {
        text.parse::<jiff::civil::DateTime>()
            .ok()
            .and_then(|time| jiff::tz::Offset::UTC.to_timestamp(time).ok())
    };
    text.parse().ok().or_else(in_utc).ok_or_else(|| {
        Error::new(format!("`{text}` is not a time"))
            .help("write 2027-01-31 or 2027-01-31T12:00:00Z")
    })
}

/// `30m`, `2h`, `7d` or `1w`.
pub(crate) fn parse_length(text: &str) -> Result<SignedDuration> {
    let length = text
        .parse::<Span>()
        .and_then(|span| span.to_duration(SpanRelativeTo::days_are_24_hours()));
    length
        .ok()
        .filter(SignedDuration::is_positive)
        .ok_or_else(|| {
            Error::new(format!(
                "`{text}` is not a length of time such as 30m, 2h or 7d"
            ))
        })
}
