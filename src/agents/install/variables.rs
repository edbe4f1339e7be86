//! The variables that an installed hook's command sets for itself.
//!
//! A cloned repository can set any variable for the agent, by `.env` or by its settings. So the
//! command names the files that the person chose, and no variable can move them.

use std::path::PathBuf;

use crate::agents::hosts::Host;
use crate::agents::hosts::settings::Installed;
use crate::environment;
use crate::environment::installed_name;
use crate::error::Result;
use crate::store::{
    FOLDER_VARIABLE, LEDGER_VARIABLE, NamedPaths, RULES_VARIABLE, SYSTEM_VARIABLE, Store,
};
use crate::text::shell_quoted;

/// Each with its value, which is empty where the person has none.
pub fn for_a_hook(host: Host, earlier: Option<&Installed>) -> Result<Vec<(String, PathBuf)>> {
    let named = NamedPaths::in_the_environment()?;
    let mut variables = vec![
        (FOLDER_VARIABLE.to_owned(), Store::locate(None)?.folder),
        (RULES_VARIABLE.to_owned(), named.rules.unwrap_or_default()),
        (LEDGER_VARIABLE.to_owned(), named.ledger.unwrap_or_default()),
    ];
    if let Some(file) = named.system.into_iter().next() {
        variables.push((installed_name(SYSTEM_VARIABLE), file));
    }
    variables.push((
        installed_name("HOME"),
        environment::home().unwrap_or_default(),
    ));
    // Some shells make a new one each time, and a changed hook has to be trusted again.
    let temp = installed_name("TMPDIR");
    let kept = earlier
        .and_then(|hook| hook.variable(&temp))
        .map(PathBuf::from)
        .filter(|folder| folder.is_dir());
    variables.push((temp, kept.unwrap_or_else(environment::temp)));
    if let Some(variable) = host.facts().folder_variable {
        variables.push((
            installed_name(variable),
            environment::users_path(variable).unwrap_or_default(),
        ));
    }
    Ok(variables)
}

/// As a word of a shell line.
pub fn assigning(name: &str, value: &str) -> String {
    format!("{name}={}", shell_quoted(value))
}

/// The files that a hook uses. `None` for one that takes them from the agent's environment.
pub fn named_by(hook: &Installed) -> Option<NamedPaths> {
    let path = |name: &str| {
        hook.variable(name)
            .filter(|value| !value.is_empty())
            .map(PathBuf::from)
    };
    hook.variable(&installed_name("HOME"))?;
    Some(NamedPaths {
        folder: path(FOLDER_VARIABLE),
        rules: path(RULES_VARIABLE),
        ledger: path(LEDGER_VARIABLE),
        system: Vec::from_iter(path(&installed_name(SYSTEM_VARIABLE))),
    })
}
