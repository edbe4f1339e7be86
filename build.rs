//! Indexes the YAML under `rules/`, so that a run decodes only the entries it needs.

#[path = "src/analysis/catalog/keys.rs"]
mod keys;
#[path = "src/rule/syntax.rs"]
mod syntax;

use std::collections::BTreeMap;
use std::error::Error;
use std::fmt::Write;
use std::path::{Path, PathBuf};

use serde_json::{Map, Value};

type Result<T> = std::result::Result<T, Box<dyn Error>>;

fn main() -> Result<()> {
    println!("cargo::rerun-if-changed=rules");
    let out = PathBuf::from(std::env::var("OUT_DIR")?);
    std::fs::write(
        out.join("catalog.rs"),
        commands()? + &tools()? + &lists()? + &names()? + &secrets()? + &cmdlets()?,
    )?;
    std::fs::write(
        out.join("rules.rs"),
        rules("DEFAULTS", "rules/defaults.yaml")?
            + &rules("GUARDS", "rules/guards.yaml")?
            + &rules("CAUTIONS", "rules/cautions.yaml")?,
    )?;
    link_the_unwinder_in();
    Ok(())
}

/// One shared library less takes a twentieth off a hook's time. Whoever chose flags or a linker is left to those.
fn link_the_unwinder_in() {
    let variable = |name| std::env::var(name).unwrap_or_default();
    let is_usual =
        variable("CARGO_ENCODED_RUSTFLAGS").is_empty() && variable("RUSTC_LINKER").is_empty();
    if is_usual
        && variable("TARGET") == variable("HOST")
        && variable("TARGET").ends_with("-linux-gnu")
    {
        println!(
            "cargo::rustc-link-arg-bins=-Wl,--whole-archive,-l:libgcc_eh.a,--no-whole-archive"
        );
    }
}

fn read(path: impl AsRef<Path>) -> Result<Map<String, Value>> {
    let path = path.as_ref();
    let fail = |cause: serde_yaml::Error| format!("{}: {cause}", path.display());
    let mut yaml: serde_yaml::Value =
        serde_yaml::from_str(&std::fs::read_to_string(path)?).map_err(fail)?;
    yaml.apply_merge().map_err(fail)?;
    Ok(serde_yaml::from_value(yaml).map_err(fail)?)
}

fn strings(value: Option<&Value>) -> Vec<&str> {
    match value {
        Some(Value::Array(items)) => items.iter().filter_map(Value::as_str).collect(),
        other => other.and_then(Value::as_str).into_iter().collect(),
    }
}

/// Collects entries as JSON, and the spellings that lead to each, into a `Table`.
#[derive(Default)]
struct TableBuilder {
    text: String,
    entries: Vec<[usize; 2]>,
    keys: BTreeMap<String, (String, usize)>,
}

impl TableBuilder {
    fn store(&mut self, text: &str) -> [usize; 2] {
        self.text.push_str(text);
        [self.text.len() - text.len(), self.text.len()]
    }

    fn add(&mut self, names: Vec<(String, String)>, entry: &Value) -> Result<()> {
        for (spelling, name) in names {
            if self
                .keys
                .insert(spelling.clone(), (name, self.entries.len()))
                .is_some()
            {
                return Err(format!("`{spelling}` is described twice").into());
            }
        }
        let span = self.store(&entry.to_string());
        self.entries.push(span);
        Ok(())
    }

    fn finish(mut self, name: &str) -> String {
        let keys = std::mem::take(&mut self.keys).into_iter();
        let keys: Vec<_> = keys
            .map(|(spelling, (name, entry))| (self.store(&spelling), self.store(&name), entry))
            .collect();
        format!(
            "pub static {name}: Table = Table {{ text: {:?}, keys: &{keys:?}, entries: &{:?} }};\n",
            self.text, self.entries
        )
    }
}

fn commands() -> Result<String> {
    let mut files = std::fs::read_dir("rules/commands")?
        .map(|file| Ok(file?.path()))
        .collect::<Result<Vec<_>>>()?;
    files.sort();
    let mut table = TableBuilder::default();
    let mut faults = Vec::new();
    for file in files {
        // A key that starts with `_` only holds YAML anchors.
        for (key, entry) in read(file)?.iter().filter(|(key, _)| !key.starts_with('_')) {
            let entry = if entry.is_string() {
                &serde_json::json!({"does": entry})
            } else {
                entry
            };
            table
                .add(keys::expand(key), entry)
                .map_err(|fault| faults.push(fault.to_string()))
                .ok();
        }
    }
    if faults.is_empty() {
        Ok(table.finish("COMMANDS"))
    } else {
        Err(faults.join("; ").into())
    }
}

fn tools() -> Result<String> {
    let mut table = TableBuilder::default();
    for (name, entry) in &read("rules/tools.yaml")? {
        let implying = entry
            .get("implies")
            .and_then(Value::as_object)
            .into_iter()
            .flat_map(Map::keys)
            .map(String::as_str);
        let spellings = strings(entry.get("aliases"))
            .into_iter()
            .chain(implying)
            .chain([name.as_str()]);
        table.add(
            spellings
                .map(|spelling| (spelling.to_lowercase(), name.clone()))
                .collect(),
            entry,
        )?;
    }
    Ok(table.finish("TOOLS"))
}

fn lists() -> Result<String> {
    let mut code = String::new();
    for (name, words) in read("rules/lists.yaml")?
        .iter()
        .chain(&read("rules/verbs.yaml")?)
    {
        writeln!(
            code,
            "pub const {}: Words = Words({:?});",
            name.to_uppercase(),
            strings(Some(words)).join(" ")
        )?;
    }
    Ok(code)
}

fn cmdlets() -> Result<String> {
    let mut table = TableBuilder::default();
    for (key, entry) in &read("rules/cmdlets.yaml")? {
        let mut names = keys::expand(&key.to_lowercase());
        let name = names
            .first()
            .map(|(_, name)| name.clone())
            .unwrap_or_default();
        names.extend(
            strings(entry.get("programs"))
                .iter()
                .flat_map(|names| names.split(' '))
                .map(|alias| (alias.to_owned(), name.clone())),
        );
        table.add(names, entry)?;
    }
    Ok(table.finish("CMDLETS"))
}

fn secrets() -> Result<String> {
    let (mut file, mut table) = (read("rules/secrets.yaml")?, TableBuilder::default());
    for (key, places) in file
        .remove("programs")
        .as_ref()
        .and_then(Value::as_object)
        .into_iter()
        .flatten()
    {
        table.add(keys::expand(key), places)?;
    }
    let mut code = table.finish("SECRET_PLACES");
    for (name, words) in file {
        writeln!(
            code,
            "pub const {}: Words = Words({:?});",
            name.to_uppercase(),
            strings(Some(&words)).join(" ")
        )?;
    }
    Ok(code)
}

fn names() -> Result<String> {
    let mut code = String::new();
    for (name, groups) in &read("rules/names.yaml")? {
        writeln!(
            code,
            "pub const {}: &str = {:?};",
            name.to_uppercase(),
            strings(Some(groups)).join("\n")
        )?;
    }
    Ok(code)
}

fn rules(name: &str, path: &str) -> Result<String> {
    let mut code = format!("static {name}: &[Packaged] = &[\n");
    for entry in read(path)?
        .get("rules")
        .and_then(Value::as_array)
        .ok_or("no `rules` list")?
    {
        let text = |key| entry.get(key).and_then(Value::as_str);
        let (id, reason, audience) = (
            text("id").ok_or("a packaged rule needs an id")?,
            text("reason"),
            text("audience"),
        );
        for verdict in ["Allow", "Ask", "Deny"] {
            for rule in strings(entry.get(verdict.to_lowercase())) {
                for (tool, fields) in single_rules(rule, entry)? {
                    write!(
                        code,
                        "Packaged {{ id: {id:?}, verdict: Verdict::{verdict}, tool: {tool:?}, fields: &{fields:?}, "
                    )?;
                    writeln!(code, "reason: {reason:?}, audience: {audience:?} }},")?;
                }
            }
        }
    }
    Ok(code + "];\n")
}

type Fields = Vec<(String, String)>;

/// A rule for each choice of its lists. The pattern `$name` stands for the words under the entry's key `name`.
fn single_rules(rule: &str, entry: &Value) -> Result<Vec<(String, Fields)>> {
    let (tool, fields) = syntax::parse(rule)
        .map_err(|fault| format!("{rule}: {} at {}", fault.message, fault.offset))?;
    let mut rules = vec![Fields::new()];
    for (name, value) in &fields {
        let named = value
            .as_str()
            .and_then(|text| entry.get(text.strip_prefix('$')?));
        let globs: Vec<_> = match named {
            Some(words) => strings(Some(words))
                .into_iter()
                .flat_map(str::split_whitespace)
                .collect(),
            None if value.is_boolean() => vec!["true"],
            None => strings(Some(value)),
        };
        let with = |start: &Fields, glob: &str| {
            [start.clone(), vec![(name.clone(), glob.to_owned())]].concat()
        };
        rules = rules
            .iter()
            .flat_map(|start| globs.iter().map(move |glob| with(start, glob)))
            .collect();
    }
    Ok(rules
        .into_iter()
        .map(|fields| (tool.clone(), fields))
        .collect())
}
