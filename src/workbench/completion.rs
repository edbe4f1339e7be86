//! What may follow in a rule or a call that is being typed, for the REPL and the language server.

use std::path::Path;

use crate::analysis::catalog::Catalog;
use crate::rule::condition::Condition;
use crate::world::view::CallView;

/// The word that is being typed at the end of a text, and what it could become.
pub struct Completions<'t> {
    pub word: &'t str,
    pub choices: Vec<String>,
}

/// A folder with more entries than this is not listed to its end.
const MOST_PATHS: usize = 500;

impl<'t> Completions<'t> {
    pub fn among(word: &'t str, choices: impl IntoIterator<Item = impl Into<String>>) -> Self {
        let mut choices: Vec<String> = choices
            .into_iter()
            .map(Into::into)
            .filter(|choice: &String| choice.starts_with(word))
            .collect();
        choices.sort();
        choices.dedup();
        Self { word, choices }
    }

    pub fn none() -> Self {
        Self {
            word: "",
            choices: Vec::new(),
        }
    }
}

pub fn in_rule<'t>(text: &'t str, catalog: &Catalog, view: &CallView) -> Completions<'t> {
    let Some((tool, inside)) = text.split_once('(').filter(|(tool, _)| !tool.contains(' ')) else {
        return in_command(text, true, catalog, view);
    };
    if inside.trim_start().starts_with(['{', '<']) {
        return in_long_form(tool, inside, catalog, view);
    }
    match catalog.tool_name(tool).as_str() {
        "exec" => in_command(inside, false, catalog, view),
        "read" | "write" => paths(inside, view),
        _ => Completions::none(),
    }
}

fn in_command<'t>(
    line: &'t str,
    may_be_a_tool: bool,
    catalog: &Catalog,
    view: &CallView,
) -> Completions<'t> {
    let command = line
        .rsplit(['|', '&', ';'])
        .next()
        .unwrap_or(line)
        .trim_start();
    let (start, word) = command.rsplit_once(' ').unwrap_or(("", command));
    if word.contains(['/', '~']) || word.starts_with('.') {
        return paths(word, view);
    }
    let mut choices: Vec<_> = catalog
        .commands_under(catalog.command_name(start.trim()))
        .into_iter()
        .map(str::to_owned)
        .collect();
    if start.is_empty() && may_be_a_tool {
        let tools = catalog
            .tool_spellings()
            .filter(|name| catalog.tool_name(name).as_str() == *name);
        let tools: Vec<_> = tools.collect();
        choices.retain(|program| !tools.contains(&program.as_str()));
        choices.extend(tools.iter().map(|name| format!("{name}(")));
    }
    let found = Completions::among(word, choices);
    if found.choices.is_empty() && !start.is_empty() {
        paths(word, view)
    } else {
        found
    }
}

fn in_long_form<'t>(
    tool: &str,
    inside: &'t str,
    catalog: &Catalog,
    view: &CallView,
) -> Completions<'t> {
    // Between quotes, every second piece is a text.
    let pieces: Vec<_> = inside.split(['\'', '"']).collect();
    let [.., before, word] = pieces.as_slice() else {
        return Completions::none();
    };
    if pieces.len() % 2 == 1 {
        return Completions::none();
    }
    let described = catalog.tool_or_default(tool);
    let is_in_a_list = inside.rfind('[') > inside.rfind(']');
    if before.trim_end().ends_with(['{', ',', '<']) && !is_in_a_list {
        let quote = if inside
            .strip_suffix(*word)
            .is_some_and(|start| start.ends_with('"'))
        {
            '"'
        } else {
            '\''
        };
        let fields = described
            .fields
            .keys()
            .chain(&described.breadth)
            .map(String::as_str);
        let conditions = Condition::ALL
            .into_iter()
            .filter(|condition| *condition != Condition::ForkBomb)
            .map(|condition| condition.name() as &str);
        return Completions::among(
            word,
            fields
                .chain(conditions)
                .map(|name| format!("{name}{quote}: {quote}")),
        );
    }
    let field = pieces.windows(2).rev().find_map(|pair| match pair {
        [name, after] if after.trim_start().starts_with(':') => Some(*name),
        _ => None,
    });
    match (
        field.and_then(Condition::named),
        field.map(|name| described.field(name).0),
    ) {
        (Some(condition), _) => Completions::among(
            word,
            condition
                .values()
                .iter()
                .map(|value| value.trim_end_matches(char::is_uppercase)),
        ),
        (_, Some("command")) => in_command(word, false, catalog, view),
        (_, Some("path")) => paths(word, view),
        _ => Completions::none(),
    }
}

pub fn paths<'t>(word: &'t str, view: &CallView) -> Completions<'t> {
    let (folder, _) = word.split_at(word.rfind('/').map_or(0, |slash| slash + 1));
    let absolute = view
        .cwd
        .clone()
        .unwrap_or_default()
        .join(crate::world::with_home(Path::new(folder), view.home()));
    let entries = view.list(&absolute).unwrap_or_default().into_iter();
    let names = entries.filter_map(|entry| {
        Some(format!(
            "{folder}{}{}",
            entry.name.to_str()?,
            if entry.is_dir { "/" } else { "" }
        ))
    });
    Completions::among(
        word,
        names
            .filter(|name| name.starts_with(word) && !name.contains(crate::text::is_hidden))
            .take(MOST_PATHS),
    )
}
