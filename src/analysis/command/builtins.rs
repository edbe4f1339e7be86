//! The arguments of the shells' builtins: the variables that they set, and what one shell or another evaluates.

use super::arg::Arg;
use super::inner::is_unseen;
use crate::analysis::catalog::table::PLAIN_SHELL_OPTIONS;
use crate::analysis::doubt::Doubt;
use crate::rule::wildcard::HOLE;

/// Their `NAME=value` arguments are neither split nor globbed.
pub const DECLARERS: &[&str] = &["export", "declare", "typeset", "local", "readonly"];

/// The leading flags as one text, and the words after them.
pub fn flags_and_operands(words: &[Arg]) -> (String, &[Arg]) {
    let count = words
        .iter()
        .take_while(|word| {
            word.text.len() > 1 && word.text.starts_with(['-', '+']) && word.text != "--"
        })
        .count();
    let (flags, rest) = words.split_at(count);
    let operands = rest
        .split_first()
        .filter(|(first, _)| first.text == "--")
        .map_or(rest, |(_, operands)| operands);
    (
        flags.iter().map(|flag| flag.text.as_str()).collect(),
        operands,
    )
}

/// zsh takes any builtin's number for arithmetic, which assigns, and runs `$(...)` in a subscript.
pub fn doubt_about(builtin: &str, words: &[Arg]) -> Option<Doubt> {
    let (flags, operands) = flags_and_operands(words);
    let has_only = |letters: &str| {
        flags
            .chars()
            .all(|c| "-+".contains(c) || letters.contains(c))
    };
    let number = Doubt::Evaluates("a value that stands for a number");
    let (is_plain, doubt) = match builtin {
        "exit" | "return" | "shift" | "break" | "continue" => {
            (words.iter().all(Arg::is_plain_number), number)
        }
        "printf" => (prints_plain_numbers(words), number),
        "test" | "[" => (
            !pairs(words).any(|(operator, next)| evaluates_in_test(&operator.text, next)),
            number,
        ),
        "read" => (
            reads_plainly(words),
            Doubt::ShellsDiffer("these flags of `read`"),
        ),
        "set" => (
            has_only("aeuxvfCEo") && sets_plain_options(words),
            Doubt::Unsupported("this shell option"),
        ),
        "shopt" => {
            let is_about_globs = |option: &Arg| option.text.contains("glob") && option.is_known();
            (
                operands.iter().all(is_about_globs) && has_only("suq"),
                Doubt::Unsupported("this shell option"),
            )
        }
        "source" | "." => (
            !operands.first().is_some_and(is_unseen),
            Doubt::RunTime("the code that `source` runs"),
        ),
        "trap" | "eval" => (
            ["", "-p", "-l"].contains(&flags.as_str()),
            Doubt::ShellsDiffer("code that starts like a flag"),
        ),
        "unset" => (has_only("vf"), Doubt::Unsupported("these flags of `unset`")),
        "alias" | "hash" => (
            has_only("r")
                && operands
                    .iter()
                    .all(|name| name.is_known() && !name.text.contains('=')),
            Doubt::Unsupported("a new meaning for a command's name"),
        ),
        _ if DECLARERS.contains(&builtin) => (
            builtin != "readonly" && has_only("xgpfF"),
            Doubt::Unsupported("a variable's attributes"),
        ),
        _ => return None,
    };
    (!is_plain).then_some(doubt)
}

fn pairs(words: &[Arg]) -> impl Iterator<Item = (&Arg, &Arg)> {
    words.iter().zip(words.iter().skip(1))
}

/// `test -v 'a[$(cmd)]'` runs `cmd`.
fn evaluates_in_test(operator: &str, next: &Arg) -> bool {
    match operator {
        "-v" | "-R" => next.text.contains('[') || !(next.is_known() || next.is_number),
        "-t" => !next.is_plain_number(),
        _ => false,
    }
}

/// False when a run-time word may be the operator that evaluates the next.
pub fn is_plain_test(words: &[Arg]) -> bool {
    let may_evaluate =
        |(operator, next): (&Arg, &Arg)| operator.may_be_flag() && evaluates_in_test("-v", next);
    !words.iter().any(|word| word.splits) && !pairs(words).any(may_evaluate)
}

fn sets_plain_options(words: &[Arg]) -> bool {
    let own = words
        .split(|word| word.text == "--")
        .next()
        .unwrap_or_default();
    let names_option = |flag: &Arg| flag.text.starts_with(['-', '+']) && flag.text.contains('o');
    let is_option = |at: usize| {
        at.checked_sub(1)
            .and_then(|before| own.get(before))
            .is_some_and(names_option)
    };
    own.iter()
        .enumerate()
        .all(|(at, word)| match word.text.strip_prefix(['-', '+']) {
            _ if is_option(at) => PLAIN_SHELL_OPTIONS.contains(&word.text),
            Some(letters) => letters
                .strip_suffix('o')
                .unwrap_or(letters)
                .chars()
                .all(|c| "aeuxvfCE".contains(c)),
            None => !word.may_be_flag(),
        })
}

/// The flags that mean the same to both shells, or take a plain number.
fn reads_plainly(words: &[Arg]) -> bool {
    let mut rest = words.iter();
    while let Some(letters) = rest.next().and_then(|word| word.text.strip_prefix('-')) {
        let is_plain = match letters.trim_start_matches(['r', 's']) {
            "" | "-" | "a" => true,
            "d" => rest.next().is_some_and(|delimiter| !delimiter.splits),
            "t" | "u" | "n" => rest.next().is_some_and(Arg::is_plain_number),
            // zsh reads from a coprocess then, and fails before it sets anything.
            "p" => rest
                .next()
                .is_some_and(|prompt| prompt.is_known() && !prompt.text.starts_with('-')),
            _ => false,
        };
        if !is_plain {
            return false;
        }
    }
    true
}

fn prints_plain_numbers(words: &[Arg]) -> bool {
    let skipped = words.first().map_or(0, |first| match first.text.as_str() {
        "-v" => 2,
        text => usize::from(text == "--" || text.starts_with("-v")),
    });
    let Some((format, values)) = words.get(skipped..).and_then(<[_]>::split_first) else {
        return true;
    };
    let text = format.text.replace("%%", "");
    let specifiers = text
        .split('%')
        .skip(1)
        .map(|rest| rest.trim_start_matches(|c: char| c.is_ascii_digit() || "-+ #.'".contains(c)));
    let takes_text: Vec<_> = specifiers
        .map(|rest| rest.starts_with(['s', 'b', 'q', 'c']))
        .collect();
    if format.is_known()
        && format.glob.is_none()
        && format.text != "--"
        && takes_text.iter().all(|is_text| *is_text)
    {
        return true;
    }
    // Values are matched with specifiers by their place, unless the format or a value could shift that.
    let is_in_step = format.is_known()
        && !text.contains(['*', '$'])
        && !format.text.contains("\\%")
        && format.text != "--"
        && words.iter().all(|word| !word.splits && word.glob.is_none());
    !format.splits
        && values.iter().enumerate().all(|(at, value)| {
            value.is_plain_number()
                || (is_in_step && takes_text.get(at % takes_text.len().max(1)) == Some(&true))
        })
}

/// The variables that a builtin sets. An empty name stands for one that cannot be told.
pub fn assigned_names<'w>(builtin: &str, words: &'w [Arg]) -> Option<Vec<&'w str>> {
    let (with_value, with_name) = match builtin {
        "read" => ("dinNptu", "a"),
        "mapfile" | "readarray" => ("dnOsuc", "C"),
        "printf" => ("", "v"),
        "wait" => ("", "p"),
        "getopts" | "unset" => ("", ""),
        _ => return None,
    };
    let (mut names, mut rest) = (Vec::new(), words.iter().peekable());
    while let Some(flags) = rest.next_if(|word| word.text.starts_with('-') && word.text != "--") {
        let Some(at) = flags
            .text
            .find(|c| with_value.contains(c) || with_name.contains(c) || c == HOLE)
        else {
            continue;
        };
        let (flag, attached) = flags
            .text
            .get(at..)
            .and_then(|rest| rest.split_at_checked(1))
            .unwrap_or_default();
        let value = if attached.is_empty() {
            rest.next().map_or("", |value| value.text.as_str())
        } else {
            attached
        };
        if !with_value.contains(flag) {
            // What mapfile's -C names is code, and no name.
            names.push(if flag == "C" || flag == "\0" {
                ""
            } else {
                value
            });
        }
    }
    let has_dashes = rest.next_if(|word| word.text == "--").is_some();
    let operands: Vec<_> = rest.collect();
    match (builtin, operands.first()) {
        ("printf", Some(format))
            if (format.may_be_flag() && !has_dashes) || sets_a_count(&format.text) =>
        {
            names.push("")
        }
        ("printf" | "wait", _) => {}
        _ if words.iter().any(|word| word.splits) => names.push(""),
        ("getopts", _) => names.extend(
            operands
                .get(1)
                .map(|name| name.text.as_str())
                .into_iter()
                .chain(["OPTARG"]),
        ),
        ("read", None) => names.push("REPLY"),
        (_, None) => names.push("MAPFILE"),
        _ => names.extend(operands.iter().map(|name| name.text.as_str())),
    }
    Some(names)
}

/// `%n` assigns to the variable that its value names.
fn sets_a_count(format: &str) -> bool {
    format.replace("%%", "").split('%').skip(1).any(|rest| {
        rest.trim_start_matches(|c: char| c.is_ascii_digit() || "-+ #.'*$lhLjzt".contains(c))
            .starts_with('n')
    })
}
