//! Indexes the YAML under `rules/`, so that a run decodes only the entries it needs.

#[path = "src/analysis/catalog/keys.rs"]
mod keys;
#[path = "src/rule/syntax.rs"]
#[allow(dead_code, reason = "the build reads only the long form")]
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
    let catalog = [
        commands()?,
        tools()?,
        lists()?,
        names()?,
        secrets()?,
        cmdlets()?,
    ];
    std::fs::write(out.join("catalog.rs"), catalog.concat())?;
    let packaged = [
        rules("DEFAULTS", "rules/defaults.yaml")?,
        rules("GUARDS", "rules/guards.yaml")?,
        rules("CAUTIONS", "rules/cautions.yaml")?,
    ];
    std::fs::write(out.join("rules.rs"), packaged.concat())?;
    Ok(())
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
        let mut keys = Vec::new();
        for (spelling, (name, entry)) in std::mem::take(&mut self.keys) {
            keys.push((self.store(&spelling), self.store(&name), entry));
        }
        let Self { text, entries, .. } = self;
        let table = format!("Table {{ text: {text:?}, keys: &{keys:?}, entries: &{entries:?} }}");
        format!("pub static {name}: Table = {table};\n")
    }
}

fn commands() -> Result<String> {
    let mut files = Vec::new();
    for file in std::fs::read_dir("rules/commands")? {
        files.push(file?.path());
    }
    files.sort();
    let mut table = TableBuilder::default();
    for file in files {
        for (key, mut entry) in read(file)? {
            // A key that starts with `_` only holds YAML anchors.
            if key.starts_with('_') {
                continue;
            }
            if entry.is_string() {
                entry = serde_json::json!({"does": entry});
            }
            table.add(keys::expand(&key), &entry)?;
        }
    }
    Ok(table.finish("COMMANDS"))
}

fn tools() -> Result<String> {
    let mut table = TableBuilder::default();
    for (name, entry) in &read("rules/tools.yaml")? {
        let mut spellings = strings(entry.get("aliases"));
        if let Some(Value::Object(implying)) = entry.get("implies") {
            spellings.extend(implying.keys().map(String::as_str));
        }
        spellings.push(name);
        let names = spellings
            .iter()
            .map(|spelling| (spelling.to_lowercase(), name.clone()));
        table.add(names.collect(), entry)?;
    }
    Ok(table.finish("TOOLS"))
}

fn lists() -> Result<String> {
    let mut code = secret_files()?;
    for name in ["lists", "verbs", "flags", "code", "sandbox"] {
        code += &word_lists(&read(format!("rules/{name}.yaml"))?)?;
    }
    Ok(code)
}

/// The names under the caution `secret-files`, which a walk of folders looks for.
fn secret_files() -> Result<String> {
    let cautions = read("rules/cautions.yaml")?;
    let entries = cautions
        .get("rules")
        .and_then(Value::as_array)
        .ok_or("no `rules` list")?;
    let names = entries
        .iter()
        .find_map(|entry| entry.get("secret"))
        .ok_or("no caution lists secret files")?;
    word_lists(&Map::from_iter([(
        "secret_files".to_owned(),
        names.clone(),
    )]))
}

/// A constant for each key of `file`.
fn word_lists(file: &Map<String, Value>) -> Result<String> {
    let mut code = String::new();
    for (name, words) in file {
        let words = strings(Some(words)).join(" ");
        writeln!(
            code,
            "pub const {}: Words = Words({words:?});",
            name.to_uppercase()
        )?;
    }
    Ok(code)
}

fn cmdlets() -> Result<String> {
    let mut table = TableBuilder::default();
    for (key, entry) in &read("rules/cmdlets.yaml")? {
        let mut names = keys::expand(&key.to_lowercase());
        let (_, name) = names.first().cloned().unwrap_or_default();
        for alias in strings(entry.get("programs")).join(" ").split_whitespace() {
            names.push((alias.to_owned(), name.clone()));
        }
        table.add(names, entry)?;
    }
    Ok(table.finish("CMDLETS"))
}

fn secrets() -> Result<String> {
    let mut file = read("rules/secrets.yaml")?;
    let mut table = TableBuilder::default();
    if let Some(Value::Object(programs)) = file.remove("programs") {
        for (key, places) in &programs {
            table.add(keys::expand(key), places)?;
        }
    }
    Ok(table.finish("SECRET_PLACES") + &word_lists(&file)?)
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
    let mut rules = vec![(tool, Fields::new())];
    for (name, value) in &fields {
        let mut longer = Vec::new();
        for (tool, earlier) in &rules {
            for glob in choices(value, entry) {
                let mut fields = earlier.clone();
                fields.push((name.clone(), glob.clone()));
                longer.push((tool.clone(), fields));
            }
        }
        rules = longer;
    }
    Ok(rules)
}

fn choices(pattern: &Value, entry: &Value) -> Vec<String> {
    if let Some(text) = pattern.as_str()
        && let Some(key) = text.strip_prefix('$')
        && entry.get(key).is_some()
    {
        return strings(entry.get(key))
            .into_iter()
            .flat_map(words)
            .collect();
    }
    if pattern.is_boolean() {
        vec!["true".to_owned()]
    } else {
        strings(Some(pattern))
            .into_iter()
            .map(str::to_owned)
            .collect()
    }
}

/// A backslash keeps the space after it inside a word.
fn words(text: &str) -> Vec<String> {
    text.replace("\\ ", "\0")
        .split_whitespace()
        .map(|word| word.replace('\0', " "))
        .collect()
}
