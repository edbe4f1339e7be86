//! Proving that a sed, awk or jq script only reads. What cannot be followed is not proven.

use crate::analysis::catalog::program::Language;
use crate::text::Cursor;

pub fn only_reads(language: Language, script: &str) -> bool {
    match language {
        Language::Sed => sed(&mut Cursor::new(script)).is_some(),
        Language::Awk => awk(script),
        Language::Jq => jq(script),
        Language::Yq => jq(script) && yq(script),
    }
}

fn sed(script: &mut Cursor<'_>) -> Option<()> {
    loop {
        script.take_while(|c| {
            c.is_ascii_whitespace() || c.is_ascii_digit() || ";{},$~+!".contains(c)
        });
        match script.next_char() {
            None => return Some(()),
            Some(c @ ('/' | '\\')) => {
                let delimiter = if c == '/' { c } else { script.next_char()? };
                sed_text(script, delimiter, true)?;
                script.take_while(|c| "IM".contains(c));
            }
            Some(c @ ('s' | 'y')) => {
                let delimiter = script.next_char()?;
                sed_text(script, delimiter, c == 's')?;
                sed_text(script, delimiter, false)?;
                script.take_while(|c| c.is_ascii_digit() || "gpiImM \t".contains(c));
                (script.rest.is_empty() || script.rest.starts_with([';', '\n', '}']))
                    .then_some(())?;
            }
            Some('#') => drop(script.take_while(|c| c != '\n')),
            Some(':' | 'b' | 't' | 'T') => {
                script.take_while(|c| c == ' ');
                script.take_while(|c| c.is_ascii_alphanumeric() || c == '_');
                (script.rest.is_empty() || script.rest.starts_with([';', '\n', '}']))
                    .then_some(())?;
            }
            Some('a' | 'i' | 'c') => {
                // `a\\` followed by a line is read differently by different seds.
                (!script.rest.trim_start().starts_with("\\\\")).then_some(())?;
                while let Some(c) = script.next_char().filter(|c| *c != '\n') {
                    if c == '\\' {
                        script.next_char();
                    }
                }
            }
            Some(c) if "pPdDnNgGhHxl=qQzF".contains(c) => {}
            Some(_) => return None,
        }
    }
}

/// Reads a regex or a replacement, through its closing delimiter.
fn sed_text(script: &mut Cursor<'_>, delimiter: char, is_regex: bool) -> Option<()> {
    (delimiter.is_ascii_punctuation() && !"\\[]".contains(delimiter)).then_some(())?;
    loop {
        match script.next_char()? {
            c if c == delimiter => return Some(()),
            '\\' => drop(script.next_char()?),
            '[' if is_regex => {
                script.eat("^");
                script.eat("]");
                while !script.eat("]") {
                    if script.eat("[:") {
                        script.take_while(|c| c.is_ascii_lowercase());
                        script.eat(":]").then_some(())?;
                    } else {
                        (!script.rest.starts_with("[.") && !script.rest.starts_with("[="))
                            .then_some(())?;
                        script.next_char()?;
                    }
                }
            }
            _ => {}
        }
    }
}

fn awk(script: &str) -> bool {
    let reaches_out = [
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
    // Each `print` is followed alone, so a quote misread elsewhere cannot hide its redirect.
    let prints = script
        .match_indices("print")
        .map(|(at, _)| script.get(at..).unwrap_or_default());
    !reaches_out.iter().any(|word| script.contains(word))
        && prints.clone().count() <= 256
        && !prints.into_iter().any(may_redirect)
}

fn may_redirect(statement: &str) -> bool {
    let mut chars = statement.chars();
    while let Some(c) = chars.next() {
        match c {
            '>' | '|' => return true,
            ';' | '}' => return false,
            // A regex or a comment may hold a false end.
            '/' | '#' => return chars.as_str().contains(['>', '|']),
            '"' => {
                while let Some(c) = chars.next().filter(|c| *c != '"') {
                    if c == '\\' {
                        chars.next();
                    }
                }
            }
            _ => {}
        }
    }
    false
}

/// jq and its kin cannot write, but they can print the environment and read other files.
fn jq(script: &str) -> bool {
    let reaches_out = |word: &str| {
        [
            "env",
            "ENV",
            "strenv",
            "envsubst",
            "import",
            "include",
            "eval",
            "system",
            "modulemeta",
        ]
        .contains(&word)
            || word.starts_with("load")
            || word.ends_with("load")
    };
    let words = script.split(|c: char| !c.is_ascii_alphanumeric() && c != '_' && c != '.');
    !words
        .filter_map(|path| path.split('.').next())
        .any(reaches_out)
}

/// yq needs no gap between operators, and runs the content of a `.yq` file.
fn yq(script: &str) -> bool {
    let words = script.split(|c: char| !c.is_ascii_alphanumeric() && c != '_' && c != '.');
    let operators = words.filter_map(|word| {
        if word.starts_with(|c: char| c.is_ascii_digit()) {
            Some(word)
        } else {
            word.split('.').next()
        }
    });
    !script.ends_with(".yq")
        && !operators.into_iter().any(|word| {
            ["env", "load", "eval", "system"]
                .iter()
                .any(|name| word.contains(name))
        })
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
            (Language::Jq, "\"\\(.name)\"", "\"\\($ENV.A)\""),
        ] {
            assert!(only_reads(language, harmless), "{harmless}");
            assert!(!only_reads(language, twin), "{twin}");
        }
    }
}
