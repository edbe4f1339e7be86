//! Whose file a rule comes from, and what the formats have in common.

use std::path::{Path, PathBuf};

use super::{Carried, Import, Outcome};
use crate::agents::hosts::Host;
use crate::policy::scope::Scope;
use crate::rule::pattern::Pattern;
use crate::rule::{Rule, wildcard};
use crate::text::shell_quoted;
use crate::verdict::Verdict;
use crate::world::git;

pub type Fields = Vec<(&'static str, String)>;
pub type Translated<T> = Result<T, String>;

pub struct SourceFile {
    /// The project that the file belongs to, if it is not the user's.
    pub project: Option<PathBuf>,
    pub folder: PathBuf,
    /// True where an allow for a folder's name also holds for what lies under it.
    pub covers_below: bool,
}

impl SourceFile {
    pub fn new(host: Host, path: &Path, import: &mut Import) -> Self {
        let folder = path.parent().unwrap_or(path).to_owned();
        let users = host.user_folder().and_then(|own| own.canonicalize().ok());
        let is_users = users
            .zip(folder.canonicalize().ok())
            .is_some_and(|(users, folder)| folder.starts_with(users));
        let own = folder
            .ancestors()
            .take(2)
            .find(|folder| folder.ends_with(format!(".{}", host.name())));
        let root = own
            .and_then(Path::parent)
            .or(git::work_tree(&folder).filter(|_| host == Host::Opencode));
        let project = root
            .filter(|_| !is_users)
            .and_then(|root| root.canonicalize().ok());
        if project.is_some() {
            import.note(
                "a project's allows hold only for commands and files inside that project"
                    .to_owned(),
            );
        }
        Self {
            project,
            folder,
            covers_below: host == Host::Claude,
        }
    }

    /// A rule for each choice of fields.
    pub fn carry(
        &self,
        verdict: Verdict,
        tool: &str,
        choices: Vec<Fields>,
        import: &mut Import,
    ) -> Outcome {
        let scope = match &self.project {
            Some(root) if verdict == Verdict::Allow => git::main_tree(root).map_or_else(
                || Scope::default().in_folder(root),
                |repo| Scope::default().in_repo(repo),
            ),
            Some(_) if !choices.iter().flatten().any(|(name, _)| *name == "path") => {
                import.note("the project's denies and asks will hold in every project; move them to its .callgate/approvals.yaml to limit them".to_owned());
                Scope::default()
            }
            _ => Scope::default(),
        };
        let carry = |fields| {
            Rule::new(tool, fields)
                .map(|rule| Carried::new(verdict, rule, scope.clone()))
                .map_err(|error| error.message().to_owned())
        };
        choices.into_iter().map(carry).collect()
    }
}

pub fn one(name: &'static str, pattern: String) -> Vec<Fields> {
    vec![vec![(name, pattern)]]
}

/// For a format in which only `*` is a wildcard.
pub fn starred(text: &str) -> String {
    let mut pieces = text.split('*');
    let first = Pattern::escape(pieces.next().unwrap_or_default());
    [first]
        .into_iter()
        .chain(pieces.map(wildcard::escape))
        .collect::<Vec<_>>()
        .join("*")
}

/// The pattern for a command that starts with these words.
pub fn prefix<'w>(words: impl Iterator<Item = &'w str>) -> Fields {
    vec![(
        "command",
        Pattern::escape(&words.map(shell_quoted).collect::<Vec<_>>().join(" ")) + " *",
    )]
}

pub fn fetch(host: Option<&str>, allows: bool) -> Fields {
    let url = host.filter(|host| *host != "*").map(|host| {
        (
            "url",
            format!("*://{host}{}/*", if host.contains(':') { "" } else { ":*" }),
        )
    });
    allows
        .then(|| ("method", "GET".to_owned()))
        .into_iter()
        .chain(url)
        .collect()
}

pub fn with_reason(outcome: Outcome, reason: Option<&str>) -> Outcome {
    let explain = |carried: Carried| Carried {
        reason: reason
            .filter(|_| carried.verdict != Verdict::Allow)
            .map(str::to_owned),
        ..carried
    };
    outcome.map(|rules| rules.into_iter().map(explain).collect())
}
