//! Codex's sandbox, which a profile in its `config.toml` describes.

use std::path::{Path, PathBuf};

use toml_edit::{DocumentMut, InlineTable, Item, Table, value};

use super::trust;
use crate::agents::hosts::sandbox::{Limits, Sandbox};
use crate::agents::hosts::toml;
use crate::error::{Error, Result};
use crate::world::from_home;

const PROFILE: &str = "callgate";

pub struct InConfig;

impl Sandbox for InConfig {
    fn file(&self) -> Option<PathBuf> {
        trust::config_file()
    }

    fn needed_programs(&self) -> &'static [&'static str] {
        &[]
    }

    fn turn_on(&self, text: Option<&str>, path: &Path, limits: &Limits) -> Result<String> {
        let old = text.unwrap_or_default();
        let mut config = toml::document(old).map_err(|error| {
            error
                .in_file(Some(path))
                .help("the file was left as it is; mend it and try again")
        })?;
        if add_profile(&mut config, limits).is_none() {
            let message =
                "the sandbox's settings have an unexpected form, so the file was left as it is";
            return Err(Error::new(message).in_file(Some(path)));
        }
        Ok(toml::in_the_style_of(old, &config))
    }
}

/// `None` when a key that it needs is no table.
fn add_profile(config: &mut DocumentMut, limits: &Limits) -> Option<()> {
    let mut profile = Table::from_iter([("filesystem", Item::Table(files(limits)))]);
    profile.set_implicit(true);
    if !limits.domains.is_empty() {
        let domains =
            InlineTable::from_iter(limits.domains.iter().map(|host| (host.as_str(), "allow")));
        let network = Table::from_iter([("enabled", value(true)), ("domains", value(domains))]);
        profile.insert("network", Item::Table(network));
        let features = config.entry("features").or_insert(toml_edit::table());
        features
            .as_table_like_mut()?
            .insert("network_proxy", value(true));
    }
    let profiles = config
        .entry("permissions")
        .or_insert(toml_edit::table())
        .as_table_mut()?;
    profiles.set_implicit(true);
    profiles.insert(PROFILE, Item::Table(profile));
    config.remove("sandbox_mode");
    config.insert("default_permissions", value(PROFILE));
    Some(())
}

fn files(limits: &Limits) -> Table {
    let mut files = Table::from_iter([(":root", value("read")), ("/tmp", value("write"))]);
    files.insert(
        ":workspace_roots",
        value(InlineTable::from_iter([(".", "write")])),
    );
    for path in &limits.writable {
        files.insert(path, value("write"));
    }
    for path in &limits.unreadable {
        // Codex does not start if it would have to make a denied path, or one inside another.
        let mut outer = Path::new(path).ancestors().skip(1);
        let is_inside_another = outer.any(|folder| {
            limits
                .unreadable
                .contains(folder.to_string_lossy().as_ref())
        });
        if from_home(Path::new(path)).exists() && !is_inside_another {
            files.insert(path, value("deny"));
        }
    }
    files
}
