//! Whether Codex will run a hook. It keeps a hash of each hook that the person has trusted, under
//! the hook's place in its file.

use std::path::{Path, PathBuf};

use serde_json::{Value, json};

use crate::agents::hosts::protocol::{Obstacle, TrustMark};
use crate::agents::hosts::transcript::text_at;
use crate::agents::hosts::{Host, jsonc, settings, toml};
use crate::store::digest;
use crate::text::json_items;
use crate::world::view::CallView;

pub fn config_file() -> Option<PathBuf> {
    Some(Host::Codex.user_folder()?.join("config.toml"))
}

/// One hook for `PreToolUse`, and what Codex has stored about its place.
struct Listed {
    is_ours: bool,
    content: String,
    state: Value,
}

fn listed_in(hooks_file: &Path, config: &Value) -> Vec<Listed> {
    let settings = jsonc::peek(hooks_file);
    let names = [
        hooks_file.to_owned(),
        hooks_file.canonicalize().unwrap_or_default(),
    ];
    let mut listed = Vec::new();
    let groups = settings
        .pointer("/hooks/PreToolUse")
        .map_or(&[][..], json_items);
    for (row, group) in groups.iter().enumerate() {
        for (column, hook) in group
            .get("hooks")
            .map_or(&[][..], json_items)
            .iter()
            .enumerate()
        {
            let state_under = |name: &PathBuf| {
                config
                    .pointer("/hooks/state")?
                    .get(format!("{}:pre_tool_use:{row}:{column}", name.display()))
            };
            listed.push(Listed {
                is_ours: settings::is_ours(hook),
                content: digest(&json!([group.get("matcher"), hook]).to_string()),
                state: names
                    .iter()
                    .find_map(state_under)
                    .cloned()
                    .unwrap_or_default(),
            });
        }
    }
    listed
}

pub fn marks(hooks_file: &Path) -> Vec<TrustMark> {
    let mut marks = Vec::new();
    let Some(file) = config_file() else {
        return marks;
    };
    for hook in listed_in(hooks_file, &toml::peek(&file)) {
        if let Some(hash) = text_at(&hook.state, "/trusted_hash") {
            marks.push(TrustMark {
                file: file.clone(),
                mark: format!("{} {hash}", hooks_file.display()),
                content: hook.content,
                is_ours: hook.is_ours,
            });
        }
    }
    marks
}

pub fn obstacles(hooks_file: &Path, project: Option<&Path>) -> Vec<Obstacle> {
    let mut obstacles = Vec::new();
    let Some(users_file) = config_file() else {
        return obstacles;
    };
    let config = toml::peek(&users_file);
    let mut add = |file: &Path, message: &str, help| {
        obstacles.push(Obstacle {
            file: file.to_owned(),
            message: message.to_owned(),
            help,
        })
    };
    for hook in listed_in(hooks_file, &config)
        .iter()
        .filter(|hook| hook.is_ours)
    {
        if hook.state.get("enabled") == Some(&Value::Bool(false)) {
            add(
                &users_file,
                "`enabled = false` switches codex's hook off",
                "remove that setting",
            );
        } else if hook.state.get("trusted_hash").is_none() {
            add(
                &users_file,
                "codex has not been told to trust the hook, so `codex exec` skips it",
                "start `codex` once, and trust the hook",
            );
        }
    }
    let projects_file = project.map(|root| root.join(".codex/config.toml"));
    for file in [&users_file].into_iter().chain(&projects_file) {
        if switches_hooks_off(&toml::peek(file)) {
            add(
                file,
                "`features.hooks = false` switches codex's hooks off",
                "remove that setting",
            );
        }
    }
    if let Some(root) = project
        && users_file.parent() != hooks_file.parent()
        && !trusts_the_project(root, &config)
    {
        add(
            &users_file,
            "codex does not trust this project, so the project's hook does not run",
            "start `codex` here, and trust the project",
        );
    }
    obstacles
}

fn switches_hooks_off(config: &Value) -> bool {
    let profile = text_at(config, "/profile").and_then(|name| config.get("profiles")?.get(name));
    let switch = |table: &Value| {
        table
            .pointer("/features/hooks")
            .or(table.pointer("/features/codex_hooks"))?
            .as_bool()
    };
    profile.and_then(switch).or_else(|| switch(config)) == Some(false)
}

fn trusts_the_project(root: &Path, config: &Value) -> bool {
    let repository = CallView::here().repository(root);
    let level = |folder: &Path| {
        text_at(
            config.get("projects")?.get(folder.to_str()?)?,
            "/trust_level",
        )
    };
    level(root).or_else(|| level(&repository?)) == Some("trusted")
}
