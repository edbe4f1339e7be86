//! Proving that a sed, awk, jq or SQLite script only reads. What cannot be followed is not proven.

use crate::analysis::catalog::program::Language;
use crate::analysis::catalog::table::{
    SQL_CHANGING_WORDS, SQLITE_LOOKING_COMMANDS, SQLITE_QUERIES, SQLITE_REACHING_OUT,
};
use crate::analysis::secret::is_sensitive_variable;
use crate::text::{Cursor, up_to};

pub fn only_reads(language: Language, script: &str) -> bool {
    match language {
        Language::Sed => sed(&mut Cursor::new(script)),
        Language::Awk => awk(script),
        Language::Jq => jq(script),
        Language::Yq => jq(script) && yq(script),
        Language::Sqlite => sqlite(script),
    }
}

/// True when the script looks at the whole environment, or at a secret in it.
pub fn prints_secrets(language: Language, script: &str) -> bool {
    let names: &[&str] = match language {
        Language::Awk => &["ENVIRON"],
        Language::Jq | Language::Yq => &["env", "$ENV", "strenv"],
        Language::Sed | Language::Sqlite => &[],
    };
    let is_in_a_name = |c: char| c.is_ascii_alphanumeric() || c == '_';
    for (at, name) in names.iter().flat_map(|name| script.match_indices(name)) {
        let (before, rest) = script.split_at(at);
        let mut after = Cursor::new(rest);
        after.eat(name);
        if before.ends_with(|c| is_in_a_name(c) || ".\"$".contains(c))
            || after.rest.starts_with(|c| is_in_a_name(c) || c == ':')
        {
            continue;
        }
        let picks_one = after.eat(".") || after.eat("[\"") || after.eat("(");
        if !picks_one || is_sensitive_variable(after.take_while(is_in_a_name)) {
            return true;
        }
    }
    false
}

/// A `;` inside a string only makes one more piece that has to start like a query.
fn sqlite(script: &str) -> bool {
    let script = script.to_lowercase();
    let (commands, statements): (Vec<_>, Vec<_>) = script
        .lines()
        .partition(|line| line.trim_start().starts_with('.'));
    let statements = statements.join("\n");
    let words: Vec<_> = statements
        .split(|c: char| !c.is_ascii_alphanumeric() && c != '_')
        .collect();
    let has_a_table_expression = words.contains(&"with");
    let reaches_out = |word: &&str| {
        SQLITE_REACHING_OUT.contains(word)
            || (has_a_table_expression && SQL_CHANGING_WORDS.contains(word))
    };
    let is_a_query = |statement: &str| {
        let start: Vec<_> = statement.split_whitespace().collect();
        start.is_empty() || SQLITE_QUERIES.contains(&start.join("-"))
    };
    // Inside a statement such a line is no command, and could hold anything.
    let is_mixed = !commands.is_empty() && commands.iter().any(|line| line.contains([';', '(']));
    !is_mixed
        && commands
            .iter()
            .all(|line| SQLITE_LOOKING_COMMANDS.contains(up_to(line.trim(), &[' '])))
        && !words.iter().any(reaches_out)
        && statements.split(';').all(is_a_query)
}

fn sed(script: &mut Cursor<'_>) -> bool {
    loop {
        script.take_while(|c| {
            c.is_ascii_whitespace() || c.is_ascii_digit() || ";{},$~+!".contains(c)
        });
        let Some(command) = script.next_char() else {
            return true;
        };
        if sed_command(command, script) != Some(true) {
            return false;
        }
    }
}

/// Reads the rest of a command or an address, and says whether it is harmless. `None` where it
/// cannot be read.
fn sed_command(command: char, script: &mut Cursor<'_>) -> Option<bool> {
    let is_at_its_end =
        |script: &Cursor<'_>| script.rest.is_empty() || script.rest.starts_with([';', '\n', '}']);
    match command {
        '/' | '\\' => {
            let delimiter = if command == '/' {
                command
            } else {
                script.next_char()?
            };
            skip_sed_text(script, delimiter, SedText::Regex)?;
            script.take_while(|c| "IM".contains(c));
            Some(true)
        }
        's' | 'y' => {
            let delimiter = script.next_char()?;
            let first = if command == 's' {
                SedText::Regex
            } else {
                SedText::Plain
            };
            skip_sed_text(script, delimiter, first)?;
            skip_sed_text(script, delimiter, SedText::Plain)?;
            script.take_while(|c| c.is_ascii_digit() || "gpiImM \t".contains(c));
            Some(is_at_its_end(script))
        }
        '#' => {
            script.take_while(|c| c != '\n');
            Some(true)
        }
        ':' | 'b' | 't' | 'T' => {
            script.take_while(|c| c == ' ');
            script.take_while(|c| c.is_ascii_alphanumeric() || c == '_');
            Some(is_at_its_end(script))
        }
        // `a\\` followed by a line is read differently by different seds.
        'a' | 'i' | 'c' if script.rest.trim_start().starts_with("\\\\") => None,
        'a' | 'i' | 'c' => {
            skip_past(script, '\n');
            Some(true)
        }
        _ => Some("pPdDnNgGhHxl=qQzF".contains(command)),
    }
}

/// In a regex, a delimiter between brackets does not end the text.
#[derive(PartialEq)]
enum SedText {
    Regex,
    Plain,
}

/// Moves past the closing delimiter.
fn skip_sed_text(script: &mut Cursor<'_>, delimiter: char, kind: SedText) -> Option<()> {
    if !delimiter.is_ascii_punctuation() || "\\[]".contains(delimiter) {
        return None;
    }
    loop {
        match script.next_char()? {
            c if c == delimiter => return Some(()),
            '\\' => {
                script.next_char()?;
            }
            '[' if kind == SedText::Regex => skip_brackets(script)?,
            _ => {}
        }
    }
}

fn skip_brackets(script: &mut Cursor<'_>) -> Option<()> {
    script.eat("^");
    script.eat("]");
    while !script.eat("]") {
        if script.eat("[:") {
            script.take_while(|c| c.is_ascii_lowercase());
            if !script.eat(":]") {
                return None;
            }
        } else if script.eat("[.") || script.eat("[=") {
            return None;
        } else {
            script.next_char()?;
        }
    }
    Some(())
}

/// Moves past the next `end` that has no backslash before it.
fn skip_past(script: &mut Cursor<'_>, end: char) {
    while let Some(c) = script.next_char()
        && c != end
    {
        if c == '\\' {
            script.next_char();
        }
    }
}

fn awk(script: &str) -> bool {
    const REACHING_OUT: [&str; 10] = [
        "system",
        "getline",
        "ENVIRON",
        "ARGV",
        "ARGC",
        "SYMTAB",
        "extension",
        "@",
        "\\\n",
        "\\\r",
    ];
    const MOST_PRINTS: usize = 256;
    if REACHING_OUT.iter().any(|word| script.contains(word))
        || script.matches("print").count() > MOST_PRINTS
    {
        return false;
    }
    // Each `print` is followed alone, so a quote misread elsewhere cannot hide its redirect.
    !script
        .match_indices("print")
        .any(|(at, _)| may_redirect(script.get(at..).unwrap_or_default()))
}

fn may_redirect(statement: &str) -> bool {
    let mut statement = Cursor::new(statement);
    while let Some(c) = statement.next_char() {
        match c {
            '>' | '|' => return true,
            ';' | '}' => return false,
            // A regex or a comment may hold a false end.
            '/' | '#' => return statement.rest.contains(['>', '|']),
            '"' => skip_past(&mut statement, '"'),
            _ => {}
        }
    }
    false
}

/// Names such as `env` and paths such as `.a.b`.
fn jq_words(script: &str) -> impl Iterator<Item = &str> {
    script.split(|c: char| !c.is_ascii_alphanumeric() && c != '_' && c != '.')
}

/// jq and its kin cannot write, but they can print the environment and read other files.
fn jq(script: &str) -> bool {
    const REACHING_OUT: [&str; 9] = [
        "env",
        "ENV",
        "strenv",
        "envsubst",
        "import",
        "include",
        "eval",
        "system",
        "modulemeta",
    ];
    for word in jq_words(script) {
        let name = up_to(word, &['.']);
        if REACHING_OUT.contains(&name) || name.starts_with("load") || name.ends_with("load") {
            return false;
        }
    }
    true
}

/// yq needs no gap between operators, and runs the content of a `.yq` file.
fn yq(script: &str) -> bool {
    for word in jq_words(script) {
        let is_after_a_number = word.starts_with(|c: char| c.is_ascii_digit());
        let operator = if is_after_a_number {
            word
        } else {
            up_to(word, &['.'])
        };
        if ["env", "load", "eval", "system"]
            .iter()
            .any(|name| operator.contains(name))
        {
            return false;
        }
    }
    !script.ends_with(".yq")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_harmless_script_has_a_twin_that_is_not_proven() {
        for (language, harmless, twin) in [
            (Language::Sed, "10,40p", "10,40w out"),
            (Language::Sed, "s/e/w/g", "s/a/b/ge"),
            (Language::Sed, "s/[^/]*//;$!d", "s/[^/]*//w out"),
            (Language::Sed, r"/a\/w/,/b/{p;q}", "/a/{p;e ls\n}"),
            (Language::Sed, ":a;N;ba", ":a;r /etc/passwd"),
            (Language::Sed, "1a write; e", "1a text\nw out"),
            (
                Language::Awk,
                "$3 > 5 || /a|b/ {print $1}",
                "{print $1 > \"out\"}",
            ),
            (
                Language::Awk,
                "{print \"a>b|c\"}",
                "{print \"};\" | \"sh\"}",
            ),
            (Language::Awk, "{print $1/2}", "{print /;/ > \"out\"}"),
            (Language::Awk, "END{print NR}", "BEGIN{system(\"ls\")}"),
            (Language::Jq, ".a.env | .payload", "env.HOME"),
            (
                Language::Sqlite,
                "select a from t; pragma table_info(t)",
                "select 1; pragma user_version=2",
            ),
            (
                Language::Sqlite,
                "with a as (select 1) select * from a",
                "with a as (select 1) delete from t",
            ),
            (Language::Sqlite, ".schema t", ".schema t\n.shell ls"),
            (
                Language::Sqlite,
                "select 'a'",
                "select \"writefile\"('a', 'b')",
            ),
            (Language::Jq, "\"\\(.name)\"", "\"\\($ENV.A)\""),
        ] {
            assert!(only_reads(language, harmless), "{harmless}");
            assert!(!only_reads(language, twin), "{twin}");
        }
    }
}
