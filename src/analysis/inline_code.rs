//! Searching an interpreter's code, by the word lists in `rules/code.yaml`. This proves nothing
//! harmless: it only finds reasons to ask.

use super::catalog::table::{
    ENVIRONMENT_VIEWS, ENVIRONMENT_WORDS, LOADING_WORDS, MAYBE_REMOVING_CALLS, PRINTING_WORDS,
    REMOVING_CALLS, SCRATCH_WORDS, SHELL_CALLS, WRITING_WORDS, Words,
};
use super::secret::is_sensitive_variable;
use crate::text::Cursor;

/// Something that the code seems to do.
#[derive(Debug, PartialEq)]
pub enum Find {
    /// It removes a tree. `None` is a path that the code works out.
    Removes(Option<String>),
    PrintsTheEnvironment,
    /// A string that may be a path, and whether its line writes.
    Names(String, bool),
    RunsLine(String),
    RunsWords(Vec<String>),
}

/// How many characters of a call's arguments are looked at.
const LONGEST_CALL: usize = 400;

pub fn search(code: &str, runs_backticks: bool) -> Vec<Find> {
    let mut finds = Vec::new();
    let makes_its_own_folder = mentions(code, SCRATCH_WORDS);
    for arguments in calls(code, REMOVING_CALLS) {
        finds.extend(removal(arguments, makes_its_own_folder));
    }
    for arguments in calls(code, MAYBE_REMOVING_CALLS) {
        let start: String = arguments
            .chars()
            .take(LONGEST_CALL)
            .take_while(|c| !";\n".contains(*c))
            .collect();
        if start.contains("recursive") {
            finds.extend(removal(arguments, makes_its_own_folder));
        }
    }
    for arguments in calls(code, SHELL_CALLS) {
        match leading_strings(arguments).as_slice() {
            [] => {}
            [line] => finds.push(Find::RunsLine(line.clone())),
            words => finds.push(Find::RunsWords(words.to_vec())),
        }
    }
    for line in code
        .lines()
        .filter(|line| !line.trim_start().starts_with('#') && !line.trim_start().starts_with("//"))
    {
        search_line(line, runs_backticks, &mut finds);
    }
    finds
}

fn search_line(line: &str, runs_backticks: bool, finds: &mut Vec<Find>) {
    if prints_the_environment(line) {
        finds.push(Find::PrintsTheEnvironment);
    }
    let only_loads = mentions(line, LOADING_WORDS) && !mentions(line, PRINTING_WORDS);
    let writes = mentions(line, WRITING_WORDS);
    let mut rest = Cursor::new(line);
    loop {
        rest.take_while(|c| !"'\"`".contains(c));
        let is_a_command = runs_backticks && rest.peek() == Some('`');
        match string(&mut rest) {
            None => return,
            Some(text) if is_a_command => finds.push(Find::RunsLine(text)),
            Some(text) if !only_loads => finds.push(Find::Names(text, writes)),
            Some(_) => {}
        }
    }
}

fn mentions(text: &str, words: Words) -> bool {
    words.iter().any(|word| text.contains(word))
}

/// What follows each use of one of `names` that is no part of a longer name.
fn uses(code: &str, names: Words) -> Vec<&str> {
    let is_in_a_name = |c: char| c.is_alphanumeric() || c == '_';
    let mut found = Vec::new();
    for (at, name) in names.iter().flat_map(|name| code.match_indices(name)) {
        let (before, rest) = code.split_at(at);
        let after = rest.split_at(name.len()).1;
        let is_joined_in_front = before.ends_with(is_in_a_name) && name.starts_with(is_in_a_name);
        if !is_joined_in_front && !after.starts_with(is_in_a_name) {
            found.push(after);
        }
    }
    found
}

/// The arguments of each call of one of `names`. Ruby and Perl need no brackets before a string.
fn calls(code: &str, names: Words) -> Vec<&str> {
    let mut found = Vec::new();
    for after in uses(code, names) {
        if let Some(arguments) = after.strip_prefix('(') {
            found.push(arguments);
        } else if after.starts_with(" '") || after.starts_with(" \"") {
            found.push(after);
        }
    }
    found
}

fn removal(arguments: &str, makes_its_own_folder: bool) -> Option<Find> {
    let mut rest = Cursor::new(arguments.trim_start());
    let path = string(&mut rest)
        .filter(|path| !path.contains('{') && !rest.rest.trim_start().starts_with(['+', '.', '%']));
    if path.is_none() && makes_its_own_folder {
        None
    } else {
        Some(Find::Removes(path))
    }
}

/// The strings of `"git", ["push"], ...`, up to the first thing that is none.
fn leading_strings(arguments: &str) -> Vec<String> {
    let mut strings = Vec::new();
    let mut rest = Cursor::new(arguments);
    loop {
        rest.take_while(|c| c.is_whitespace() || ",[]".contains(c));
        // Python's `f"..."` and `r"..."`.
        if rest.rest.starts_with(['f', 'r'])
            && rest.rest.chars().nth(1).is_some_and(|c| "'\"".contains(c))
        {
            rest.next_char();
        }
        match string(&mut rest) {
            Some(text) => strings.push(text),
            None => return strings,
        }
    }
}

/// Reads a string, if one starts here and ends on its line.
fn string(code: &mut Cursor<'_>) -> Option<String> {
    let quote = code.peek().filter(|c| "'\"`".contains(*c))?;
    code.next_char();
    let mut text = String::new();
    loop {
        match code.next_char()? {
            '\n' => return None,
            '\\' => text.push(code.next_char()?),
            c if c == quote => return Some(text),
            c => text.push(c),
        }
    }
}

/// True for the whole environment, or one secret in it, on a line that prints or loops.
fn prints_the_environment(line: &str) -> bool {
    let prints = mentions(line, PRINTING_WORDS);
    for after in uses(line, ENVIRONMENT_WORDS) {
        let mut rest = Cursor::new(after);
        let is_one_or_a_method =
            !rest.take_while(|c| ".[{('\"".contains(c)).is_empty() && !after.starts_with("()");
        let mut name = rest.take_while(|c| c.is_alphanumeric() || c == '_');
        if matches!(name, "get" | "fetch") {
            rest.take_while(|c| "('\"".contains(c));
            name = rest.take_while(|c| c.is_alphanumeric() || c == '_');
        }
        let is_whole =
            ENVIRONMENT_VIEWS.contains(name) || (!is_one_or_a_method && !is_only_tested(line));
        if (prints && is_sensitive_variable(name))
            || (is_whole && (prints || line.contains("for ") || line.trim().len() < 16))
        {
            return true;
        }
    }
    false
}

/// True for `"A" in os.environ`.
fn is_only_tested(line: &str) -> bool {
    line.contains("' in ") || line.contains("\" in ")
}
