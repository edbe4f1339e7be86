//! Whose file a rule comes from, and what the formats have in common.

use std::path::{Path, PathBuf};

use super::collected::{Carried, Import, Translation};
use crate::agents::hosts::Host;
use crate::policy::scope::Scope;
use crate::rule::Rule;
use crate::rule::pattern::Pattern;
use crate::text::shell_line;
use crate::verdict::Verdict;
use crate::world::view::CallView;

/// The fields of one rule, each with its pattern.
pub type RuleFields = Vec<(&'static str, String)>;

/// Where the imported file lies.
pub struct SourceFile {
    /// The project that the file belongs to, if it is not the user's.
    pub project: Option<PathBuf>,
    pub folder: PathBuf,
    /// True where an allow for a folder's name also applies to what lies under it.
    pub allows_below: bool,
}

impl SourceFile {
    /// A project's file lies in the host's folder there, or one further down.
    pub fn new(host: Host, path: &Path, import: &mut Import) -> Self {
        let folder = path.parent().unwrap_or(path);
        let own = folder
            .ancestors()
            .take(2)
            .find(|folder| folder.ends_with(host.facts().project_folder));
        Self::under(own.and_then(Path::parent), host, path, import)
    }

    /// For a file that belongs to the project at `root`, unless it is the user's.
    pub fn under(root: Option<&Path>, host: Host, path: &Path, import: &mut Import) -> Self {
        let folder = path.parent().unwrap_or(path).to_owned();
        let project = match root {
            Some(root) if !is_the_users(&folder, host) => root.canonicalize().ok(),
            _ => None,
        };
        if project.is_some() {
            import.note("a project's allows apply only to commands and files inside that project");
        }
        Self {
            project,
            folder,
            allows_below: false,
        }
    }

    /// A rule for each choice of fields.
    pub fn carry(
        &self,
        verdict: Verdict,
        tool: &str,
        choices: Vec<RuleFields>,
        import: &mut Import,
    ) -> Translation {
        let names_a_path = choices.iter().flatten().any(|(name, _)| *name == "path");
        if self.project.is_some() && verdict != Verdict::Allow && !names_a_path {
            import.note(
                "the project's denies and asks will hold in every project; \
                 move them to its .callgate/approvals.yaml to limit them",
            );
        }
        let scope = self.scope(verdict);
        let mut rules = Vec::new();
        for fields in choices {
            let rule = Rule::new(tool, fields).map_err(|error| error.message().to_owned())?;
            rules.push(Carried::new(verdict, rule, scope.clone()));
        }
        Ok(rules)
    }

    fn scope(&self, verdict: Verdict) -> Scope {
        match &self.project {
            Some(root) if verdict == Verdict::Allow => match CallView::here().repository(root) {
                Some(repo) => Scope::default().in_repo(repo),
                None => Scope::default().in_folder(root),
            },
            _ => Scope::default(),
        }
    }
}

fn is_the_users(folder: &Path, host: Host) -> bool {
    match (
        folder.canonicalize(),
        host.user_folder().map(|own| own.canonicalize()),
    ) {
        (Ok(folder), Some(Ok(users))) => folder.starts_with(users),
        _ => false,
    }
}

/// One rule, with one field.
pub fn one_field(name: &'static str, pattern: String) -> Vec<RuleFields> {
    vec![vec![(name, pattern)]]
}

/// One rule, for every call to the tool.
pub fn no_fields() -> Vec<RuleFields> {
    vec![Vec::new()]
}

/// The pattern for a command that starts with these words.
pub fn prefix(words: &[&str]) -> RuleFields {
    vec![("command", Pattern::escape(&shell_line(words)) + " *")]
}

/// For fetching pages from a host. An allow is for GET alone.
pub fn fetch(host: Option<&str>, verdict: Verdict) -> RuleFields {
    let mut fields = Vec::new();
    if verdict == Verdict::Allow {
        fields.push(("method", "GET".to_owned()));
    }
    if let Some(host) = host
        && host != "*"
    {
        let any_port = if host.contains(':') { "" } else { ":*" };
        fields.push(("url", format!("*://{host}{any_port}/*")));
    }
    fields
}

pub fn with_reason(outcome: Translation, reason: Option<&str>) -> Translation {
    let mut rules = outcome?;
    for carried in rules
        .iter_mut()
        .filter(|carried| carried.verdict != Verdict::Allow)
    {
        carried.reason = reason.map(str::to_owned);
    }
    Ok(rules)
}
