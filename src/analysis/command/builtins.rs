//! The arguments of the shells' builtins: the variables that they set, and what one shell or
//! another evaluates.

use super::arg::{Arg, texts};
use super::inner::is_unseen;
use crate::analysis::catalog::table::PLAIN_SHELL_OPTIONS;
use crate::analysis::doubt::Doubt;
use crate::rule::wildcard::HOLE;

/// Their `NAME=value` arguments are neither split nor globbed.
pub const DECLARERS: &[&str] = &["export", "declare", "typeset", "local", "readonly"];

/// The leading flags as one text, and the words after them.
pub fn flags_and_operands(words: &[Arg]) -> (String, &[Arg]) {
    let is_flag =
        |word: &&Arg| word.text.len() > 1 && word.text.starts_with(['-', '+']) && word.text != "--";
    let (flags, rest) = words.split_at(words.iter().take_while(is_flag).count());
    let operands = match rest {
        [dashes, operands @ ..] if dashes.text == "--" => operands,
        operands => operands,
    };
    (texts(flags).concat(), operands)
}

/// zsh takes any builtin's number for arithmetic, which assigns, and runs `$(...)` in a subscript.
pub fn doubt_about(builtin: &str, words: &[Arg]) -> Option<Doubt> {
    const NUMBER: Doubt = Doubt::Evaluates("a value that stands for a number");
    const OPTION: Doubt = Doubt::Unsupported("this shell option");
    let (flags, operands) = flags_and_operands(words);
    let has_only = |letters: &str| {
        flags
            .chars()
            .all(|c| "-+".contains(c) || letters.contains(c))
    };
    let is_about_globs = |option: &Arg| option.text.contains("glob") && option.is_known();
    let is_a_name = |word: &Arg| word.is_known() && !word.text.contains('=');
    let doubt = match builtin {
        "exit" | "return" | "shift" | "break" | "continue"
            if !words.iter().all(Arg::is_plain_number) =>
        {
            NUMBER
        }
        "printf" if !prints_plain_numbers(words) => NUMBER,
        "test" | "[" if pairs(words).any(|(first, next)| evaluates_in_test(&first.text, next)) => {
            NUMBER
        }
        "read" if !reads_plainly(words) => Doubt::ShellsDiffer("these flags of `read`"),
        "set" if !has_only("aeuxvfCEo") || !sets_plain_options(words) => OPTION,
        "shopt" if !has_only("suq") || !operands.iter().all(is_about_globs) => OPTION,
        "source" | "." if operands.first().is_some_and(is_unseen) => {
            Doubt::RunTime("the code that `source` runs")
        }
        "trap" | "eval" if !["", "-p", "-l"].contains(&flags.as_str()) => {
            Doubt::ShellsDiffer("code that starts like a flag")
        }
        "unset" if !has_only("vf") => Doubt::Unsupported("these flags of `unset`"),
        "alias" | "hash" if !has_only("r") || !operands.iter().all(is_a_name) => {
            Doubt::Unsupported("a new meaning for a command's name")
        }
        _ if builtin == "readonly" || (DECLARERS.contains(&builtin) && !has_only("xgpfF")) => {
            Doubt::Unsupported("a variable's attributes")
        }
        _ => return None,
    };
    Some(doubt)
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
    let mut is_an_options_name = false;
    for word in words.iter().take_while(|word| word.text != "--") {
        let letters = word.text.strip_prefix(['-', '+']);
        let is_plain = if is_an_options_name {
            PLAIN_SHELL_OPTIONS.contains(&word.text)
        } else if let Some(letters) = letters {
            let switches = letters.strip_suffix('o').unwrap_or(letters);
            switches.chars().all(|c| "aeuxvfCE".contains(c))
        } else {
            !word.may_be_flag()
        };
        if !is_plain {
            return false;
        }
        is_an_options_name = letters.is_some_and(|letters| letters.contains('o'));
    }
    true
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

/// False when `printf` may take a value for arithmetic.
fn prints_plain_numbers(words: &[Arg]) -> bool {
    let skipped = match words.first().map(|first| first.text.as_str()) {
        Some("-v") => 2,
        Some(first) if first == "--" || first.starts_with("-v") => 1,
        _ => 0,
    };
    let Some([format, values @ ..]) = words.get(skipped..) else {
        return true;
    };
    let text = format.text.replace("%%", "");
    let takes_text: Vec<_> = text.split('%').skip(1).map(specifier_takes_text).collect();
    let is_certain = format.is_known() && format.text != "--";
    if is_certain && format.glob.is_none() && !takes_text.contains(&false) {
        return true;
    }
    // Values are matched with specifiers by their place, unless the format or a value could shift
    // that.
    let is_in_step = is_certain
        && !text.contains(['*', '$'])
        && !format.text.contains("\\%")
        && words.iter().all(|word| !word.splits && word.glob.is_none());
    let mut specifiers = takes_text.iter().cycle();
    for value in values {
        let is_text = specifiers.next() == Some(&true) && is_in_step;
        if !is_text && !value.is_plain_number() {
            return false;
        }
    }
    !format.splits
}

/// `after` is what follows a `%`.
fn specifier_takes_text(after: &str) -> bool {
    let letter = after.trim_start_matches(|c: char| c.is_ascii_digit() || "-+ #.'".contains(c));
    letter.starts_with(['s', 'b', 'q', 'c'])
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
    let (mut names, rest) = names_in_flags(words, with_value, with_name);
    let has_dashes = rest.first().is_some_and(|word| word.text == "--");
    let operands = rest.get(usize::from(has_dashes)..).unwrap_or_default();
    match (builtin, operands.first()) {
        ("printf", Some(format))
            if (format.may_be_flag() && !has_dashes) || sets_a_count(&format.text) =>
        {
            names.push("")
        }
        ("printf" | "wait", _) => {}
        _ if words.iter().any(|word| word.splits) => names.push(""),
        ("getopts", _) => {
            if let Some(name) = operands.get(1) {
                names.push(&name.text);
            }
            names.push("OPTARG");
        }
        ("read", None) => names.push("REPLY"),
        (_, None) => names.push("MAPFILE"),
        _ => names.extend(texts(operands)),
    }
    Some(names)
}

/// The variables that the leading flags name, and the words after those flags. `with_value` and
/// `with_name` are the letters that take a plain value, and a variable's name.
fn names_in_flags<'w>(
    words: &'w [Arg],
    with_value: &str,
    with_name: &str,
) -> (Vec<&'w str>, &'w [Arg]) {
    let takes_something = |c| with_value.contains(c) || with_name.contains(c) || c == HOLE;
    let mut names = Vec::new();
    let mut rest = words;
    while let [flags, after @ ..] = rest
        && flags.text.starts_with('-')
        && flags.text != "--"
    {
        rest = after;
        let from_flag = flags.text.trim_start_matches(|c| !takes_something(c));
        let Some((flag, mut value)) = from_flag.split_at_checked(1) else {
            continue;
        };
        if value.is_empty()
            && let [next, after @ ..] = rest
        {
            value = &next.text;
            rest = after;
        }
        // What mapfile's -C names is code, and no name.
        if flag == "C" || flag.contains(HOLE) {
            names.push("");
        } else if with_name.contains(flag) {
            names.push(value);
        }
    }
    (names, rest)
}

/// `%n` assigns to the variable that its value names.
fn sets_a_count(format: &str) -> bool {
    let is_modifier = |c: char| c.is_ascii_digit() || "-+ #.'*$lhLjzt".contains(c);
    let format = format.replace("%%", "");
    format
        .split('%')
        .skip(1)
        .any(|after| after.trim_start_matches(is_modifier).starts_with('n'))
}
