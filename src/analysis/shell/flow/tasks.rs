//! The bodies of tasks, in `package.json`, `deno.json` and `composer.json`.

use std::path::{Path, PathBuf};

use serde_json::Value;

use super::Walker;
use crate::analysis::catalog::program::{FlagRole, Operand, TaskFile, Trait};
use crate::analysis::catalog::table::EVERY_WORKSPACE_FLAGS;
use crate::analysis::command::arg::{Arg, shown};
use crate::analysis::command::invocation::Invocation;
use crate::analysis::part::found::Body;
use crate::analysis::search::secrets::is_filled_by_a_tool;
use crate::analysis::shell::dialect::Dialect;
use crate::analysis::shell::state::State;
use crate::limits;
use crate::rule::wildcard;
use crate::text::{json_items, most_open, shell_quoted};
use crate::world::walk::DirEntry;

/// How far below its root a workspace's packages are looked for.
const DEEPEST_PACKAGE: usize = 3;

/// A task that a command names, and the words that it hands on.
struct Wanted {
    name: String,
    arguments: String,
}

impl Walker<'_> {
    pub(super) fn read_tasks(&mut self, typed: &Invocation, dir: Option<&Path>, state: &State) {
        let (Some(kind), Some(dir)) = (typed.options.entry().and_then(|entry| entry.tasks_in), dir)
        else {
            return;
        };
        let wanted = wanted_by(typed);
        if wanted.is_empty() {
            return;
        }
        for file in self.task_files(kind, typed, dir) {
            let Some(json) = self.read_json(&file) else {
                continue;
            };
            let state = state
                .in_dir(file.parent().map(Path::to_owned))
                .for_child(Dialect::Bash);
            for (task, text) in wanted
                .iter()
                .flat_map(|wanted| bodies_in(&json, kind, wanted))
            {
                self.walk_text(
                    Body {
                        name: format!("{}#{task}", self.name_of(&file)),
                        text,
                    },
                    state.clone(),
                );
            }
        }
    }

    /// The folder of the package that a word such as `api` or `packages/api` picks.
    pub(super) fn workspace_named(&mut self, word: &str, dir: &Path) -> Option<PathBuf> {
        let file = self.packages(&[word], dir).into_iter().next()?;
        file.parent().map(Path::to_owned)
    }

    fn task_files(&mut self, kind: TaskFile, typed: &Invocation, dir: &Path) -> Vec<PathBuf> {
        let options = &typed.options;
        let mut picked: Vec<_> = options
            .values(FlagRole::Workspace)
            .map(|word| word.text.as_str())
            .collect();
        if picked.is_empty()
            && (options.has(Trait::EveryWorkspace) || options.has_flag_among(EVERY_WORKSPACE_FLAGS))
        {
            picked.push("*");
        }
        if !picked.is_empty() {
            return self.packages(&picked, dir);
        }
        let names: &[&str] = match kind {
            TaskFile::Package => &["package.json"],
            TaskFile::Deno => &["deno.json", "deno.jsonc", "package.json"],
            TaskFile::Composer => &["composer.json"],
        };
        for folder in dir.ancestors() {
            let files: Vec<_> = names
                .iter()
                .map(|name| folder.join(name))
                .filter(|file| self.view.is_file(file))
                .collect();
            if !files.is_empty() {
                return files;
            }
        }
        Vec::new()
    }

    /// The `package.json` of each package that one of the words picks, by its name or its folder.
    fn packages(&mut self, words: &[&str], dir: &Path) -> Vec<PathBuf> {
        let root = self.view.work_tree(dir).unwrap_or(dir);
        let skips = |folder: &Path, entry: &DirEntry| {
            let depth = folder
                .strip_prefix(root)
                .map_or(0, |below| below.iter().count());
            if entry.is_dir {
                is_filled_by_a_tool(entry) || depth >= DEEPEST_PACKAGE
            } else {
                entry.name != "package.json"
            }
        };
        let mut files = Vec::new();
        for (file, entry) in self.view.survey(root, skips).entries {
            let Some(folder) = file
                .parent()
                .filter(|folder| !entry.is_dir && *folder != root)
            else {
                continue;
            };
            let json = self.read_json(&file).unwrap_or_default();
            let name = json.get("name").and_then(Value::as_str).unwrap_or_default();
            if words.iter().any(|word| picks(word, name, folder, dir)) {
                files.push(file);
            }
        }
        files
    }

    fn read_json(&mut self, file: &Path) -> Option<Value> {
        let text = self.read_whole(file)?;
        if most_open(&text) > 4 * limits::VALUE_DEPTH {
            return None;
        }
        jsonc_parser::parse_to_serde_value(&text, &jsonc_parser::ParseOptions::default()).ok()
    }
}

/// A filter that the gate does not follow, such as `api...`, may pick any package.
fn picks(word: &str, name: &str, folder: &Path, dir: &Path) -> bool {
    word.contains("...")
        || word.contains(['!', '[', '{', wildcard::HOLE])
        || wildcard::matches(word, name)
        || name.rsplit('/').next() == Some(word)
        || folder.starts_with(crate::world::tidy(&dir.join(word.trim_end_matches('*'))))
}

fn wanted_by(typed: &Invocation) -> Vec<Wanted> {
    let options = &typed.options;
    let after = |start: usize| {
        let words: Vec<&Arg> = typed
            .args
            .iter()
            .skip(start)
            .filter(|word| word.text != "--")
            .collect();
        shown(words)
    };
    let alone = |word: &Arg| Wanted {
        name: word.text.clone(),
        arguments: String::new(),
    };
    if let Some(flag) = options.flag(FlagRole::Task) {
        return Vec::from_iter(flag.value.as_ref().map(|name| Wanted {
            arguments: after(flag.span.end),
            ..alone(name)
        }));
    }
    match (options.operand_kinds(), options.operands.first()) {
        ([Operand::Task], _) => typed
            .operands()
            .into_iter()
            .map(|(word, _)| alone(word))
            .collect(),
        // In `npm test`, the subcommand names the task.
        ([Operand::Input], _) => {
            let name = options
                .name
                .rsplit(' ')
                .next()
                .unwrap_or_default()
                .to_owned();
            vec![Wanted {
                name,
                arguments: after(options.after_subcommands()),
            }]
        }
        ([] | [Operand::Task, ..], Some((at, _))) => {
            Vec::from_iter(typed.args.get(*at).map(|name| Wanted {
                arguments: after(at + 1),
                ..alone(name)
            }))
        }
        _ => Vec::new(),
    }
}

/// The name and the text of each task that would run. `run-s` takes globs for names.
fn bodies_in(json: &Value, kind: TaskFile, wanted: &Wanted) -> Vec<(String, String)> {
    let mut bodies = Vec::new();
    let key = if kind == TaskFile::Deno && json.get("tasks").is_some() {
        "tasks"
    } else {
        "scripts"
    };
    let Some(tasks) = json.get(key).and_then(Value::as_object) else {
        return bodies;
    };
    for (name, task) in tasks {
        let is_named = |name: &str| {
            name == wanted.name
                || (wanted.name.contains('*') && wildcard::matches(&wanted.name, name))
        };
        let beside = name.strip_prefix("pre").or(name.strip_prefix("post"));
        if is_named(name) {
            bodies.push((
                name.clone(),
                format!("{} {}", text_of(task, kind), wanted.arguments),
            ));
        } else if kind != TaskFile::Composer && beside.is_some_and(is_named) {
            bodies.push((name.clone(), text_of(task, kind)));
        }
    }
    bodies
}

/// A task is a line, a list of lines, or in `deno.json` an object that may name other tasks.
fn text_of(task: &Value, kind: TaskFile) -> String {
    let mut lines = Vec::new();
    for other in task
        .get("dependencies")
        .map_or(&[][..], json_items)
        .iter()
        .filter_map(Value::as_str)
    {
        lines.push(format!("deno task {}", shell_quoted(other)));
    }
    for line in json_items(task.get("command").unwrap_or(task))
        .iter()
        .filter_map(Value::as_str)
    {
        lines.push(
            match line
                .strip_prefix('@')
                .filter(|_| kind == TaskFile::Composer)
            {
                Some(command)
                    if command.starts_with("php ") || command.starts_with("composer ") =>
                {
                    command.to_owned()
                }
                Some(other) => format!("composer run {other}"),
                None => line.to_owned(),
            },
        );
    }
    lines.join("\n")
}
