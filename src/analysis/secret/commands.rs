//! Secrets that their place in a command gives away. `rules/secrets.yaml` names the places.

use std::collections::HashSet;

use super::lexer::{Command, Word};
use super::names::{is_secret_name, is_secret_variable, may_be_quoted_value, may_be_value};
use super::places::SecretPlace;
use super::{Span, lexer, places, scripts, text};
use crate::analysis::catalog::table::{
    DESCRIBING_FLAGS, PRINTING_PROGRAMS, READING_VERBS, SETTING_VERBS, STDIN_PASSWORD_PROGRAMS,
    VALUE_FLAGS,
};
use crate::rule::words::{assignment, base_name, is_name};
use crate::text::{cut_at, up_to};

/// Lines inside words, as in `ssh host 'sh -c "..."'`.
const DEEPEST: usize = 4;

const WORD_ENDS: [char; 10] = [' ', '\t', '\n', ';', '&', '|', '<', '>', '(', ')'];

pub fn find(line: &str, depth: usize) -> Vec<Span> {
    let (mut commands, inner) = lexer::split(line);
    scripts::mark(&mut commands);
    find_in(&commands, &inner, depth)
}

/// As `find`, with what the line gives away as plain text, such as `echo password: x1`. Each of
/// those ends with the word in which it starts.
pub fn find_in_line(line: &str, depth: usize) -> Vec<Span> {
    let (mut commands, inner) = lexer::split(line);
    scripts::mark(&mut commands);
    let mut spans = find_in(&commands, &inner, depth);
    let mut literals = Vec::new();
    for word in commands.iter().flat_map(Command::all_words) {
        if !is_several_words_of_a_script(word) {
            literals.extend(word.written(0..word.text.len()));
        }
    }
    literals.sort_by_key(|literal| literal.start);
    for span in text::find_across_words(line) {
        let index = literals.partition_point(|literal| literal.end <= span.start);
        if let Some(literal) = literals
            .get(index)
            .filter(|literal| literal.contains(&span.start))
        {
            spans.push(span.start..span.end.min(literal.end));
        }
    }
    spans
}

fn is_several_words_of_a_script(word: &Word) -> bool {
    word.is_script && word.text.contains(WORD_ENDS)
}

/// `inner` holds the text of the commands' substitutions.
pub fn find_in(commands: &[Command], inner: &[Word], depth: usize) -> Vec<Span> {
    let mut found = Found::default();
    let mut previous = None;
    for command in commands {
        found.in_command(command, previous);
        previous = Some(command);
    }
    for command in commands {
        for word in command.all_words() {
            found.inside(word, depth);
        }
    }
    for word in inner {
        found.inside(word, depth);
    }
    found.spans
}

/// The secrets that have been found in one line so far.
#[derive(Default)]
struct Found<'w> {
    spans: Vec<Span>,
    /// Variables that stand where a secret belongs.
    variables: HashSet<&'w str>,
}

impl<'w> Found<'w> {
    fn in_command(&mut self, command: &'w Command, previous: Option<&'w Command>) {
        let program_reads_one = self.by_program(&command.words);
        self.by_names(&command.words);
        self.by_format(&command.words);
        if program_reads_one || has_a_flag_for_secret_input(&command.words) {
            for word in &command.input {
                self.hide(word, 0);
            }
            if command.is_piped
                && let Some(feeder) = previous
            {
                self.hide_output_of(feeder);
            }
        } else if command.outputs.iter().any(is_a_secrets_file) {
            self.hide_output_of(command);
        }
    }

    /// Looks at a word's own text, which may be an assignment, prose or another line.
    fn inside(&mut self, word: &'w Word, depth: usize) {
        if let Some((name, _)) = word.text.split_once('=')
            && self.variables.contains(name)
        {
            self.hide(word, name.len() + 1);
        }
        let spans = if depth < DEEPEST && is_several_words_of_a_script(word) {
            find_in_line(&word.text, depth + 1)
        } else if depth < DEEPEST && word.text.contains([' ', '\n']) {
            [text::find(&word.text), find(&word.text, depth + 1)].concat()
        } else {
            text::find(&word.text)
        };
        for span in spans {
            self.spans.extend(word.written(span));
        }
    }

    /// Hides the word from byte `from` on, unless that is only a placeholder.
    fn hide(&mut self, word: &'w Word, from: usize) {
        let mut value = word.text.get(from..).unwrap_or_default();
        if word.is_script {
            value = up_to(value, &WORD_ENDS);
        } else if word.is_quoted_from(from) && may_be_quoted_value(value) {
            self.spans.extend(word.written(from..word.text.len()));
            return;
        }
        if let Some(variable) = value.strip_prefix('$') {
            let name = variable.trim_matches(['{', '}']);
            if is_name(name) {
                self.variables.insert(name);
            }
        }
        // A password may start with a bracket, which in looser places would mark a pattern.
        if !value.starts_with("{{") && may_be_value(value.trim_start_matches(['[', '(', '|', '{']))
        {
            let length = value.find("$(").unwrap_or(value.len());
            self.spans.extend(word.written(from..from + length));
        }
    }

    fn hide_output_of(&mut self, command: &'w Command) {
        if let [program, arguments @ ..] = command.words.as_slice()
            && PRINTING_PROGRAMS.contains(&program.text)
        {
            for word in arguments.iter().filter(|word| !word.is_flag()) {
                self.hide(word, 0);
            }
        }
        for word in &command.input {
            self.hide(word, 0);
        }
        // PowerShell pipes a text by itself.
        if let [text] = command.words.as_slice()
            && text.is_quoted_from(0)
        {
            self.hide(text, 0);
        }
    }

    /// For `printf 'TOKEN=%s' x`.
    fn by_format(&mut self, words: &'w [Word]) {
        let [program, format, values @ ..] = words else {
            return;
        };
        if program.text != "printf" {
            return;
        }
        let format = format.text.replace("%%", "").replace("\\n", " ");
        let mut labels = format.split('%');
        labels.next_back();
        for (label, value) in labels.zip(values) {
            let name = label
                .trim_end_matches([' ', '"', '\''])
                .strip_suffix(['=', ':'])
                .unwrap_or_default();
            let name = name
                .trim_end_matches([' ', '"'])
                .rsplit([' ', '\n', '"', '&', ';', ','])
                .next();
            if name.is_some_and(is_secret_name) {
                self.hide(value, 0);
            }
        }
    }

    /// What flags, assignments and settings say by their names.
    fn by_names(&mut self, words: &'w [Word]) {
        let mut is_setting = false;
        let mut has_named_one = false;
        for (index, word) in words.iter().enumerate() {
            let (name, attached) = cut_at(&word.text, '=');
            let variable = name.strip_suffix('+').unwrap_or(name);
            let is_secret = is_a_secrets_key(name)
                || (attached.is_some() && is_name(variable) && is_secret_variable(variable))
                || (has_named_one && VALUE_FLAGS.contains(name));
            if is_secret && let Some(value) = attached {
                // An argument with several statements is a script that starts with an assignment.
                let is_only_a_value = index == 0
                    || word.is_flag()
                    || !word.is_quoted_from(0) && word.is_quoted_from(name.len() + 1);
                if is_only_a_value || !value.contains([';', '&', '\n']) {
                    self.hide(word, name.len() + 1);
                }
            } else if is_secret
                && (word.is_flag() || is_setting)
                && let Some(next) = words.get(index + 1)
            {
                let only_describes = next.text.contains('=') && DESCRIBING_FLAGS.contains(name);
                if !next.is_flag() && !only_describes {
                    self.hide(next, 0);
                }
            }
            is_setting |= index < 5 && SETTING_VERBS.contains(name);
            is_setting &= !READING_VERBS.contains(name);
            has_named_one |= is_secret || attached.is_some_and(is_secret_name);
        }
    }

    /// What is listed for the program. True when it reads a secret from standard input.
    fn by_program(&mut self, words: &'w [Word]) -> bool {
        let assignments = words
            .iter()
            .take_while(|word| assignment(&word.text).is_some())
            .count();
        let (_, words) = words.split_at(assignments);
        let mut reads_a_secret = false;
        for start in places::program_starts(words) {
            let Some([program, arguments @ ..]) = words.get(start..) else {
                continue;
            };
            for (places, after_subcommand) in places::listed_for(program, arguments) {
                for place in places.split_whitespace() {
                    reads_a_secret |= place == "<";
                    self.at_place(&SecretPlace::parse(place), arguments, after_subcommand);
                }
            }
        }
        reads_a_secret
    }

    fn at_place(
        &mut self,
        place: &SecretPlace<'_>,
        arguments: &'w [Word],
        after_subcommand: &'w [Word],
    ) {
        for (word, from) in place.values(arguments, after_subcommand) {
            let value = word.text.get(from..).unwrap_or_default();
            // `curl -u TOKEN:` has its secret first.
            if place.mark == Some(':')
                && let Some(user) = value.strip_suffix(':')
                && may_be_value(user)
            {
                self.spans.extend(word.written(from..from + user.len()));
            } else if (may_be_value(value) || value.starts_with(['$', '{']))
                && let Some(start) = place.start_in(value)
            {
                self.hide(word, from + start);
            }
        }
    }
}

fn is_a_secrets_key(name: &str) -> bool {
    let is_plain = name
        .chars()
        .all(|c| c.is_ascii_alphanumeric() || "_-.:/".contains(c));
    is_plain && !name.contains("::") && is_secret_name(base_name(name))
}

/// True for `token` or `.password.txt`, but not for `token.rs`.
fn is_a_secrets_file(file: &Word) -> bool {
    let name = base_name(&file.text);
    let has_extension = name
        .trim_start_matches('.')
        .trim_end_matches(".txt")
        .contains('.');
    is_secret_name(name.trim_end_matches(".txt")) && !has_extension
}

/// Such as `--password-stdin`, `--with-token` and the `-S` of sudo.
fn has_a_flag_for_secret_input(words: &[Word]) -> bool {
    let takes_dash_s = words
        .first()
        .is_some_and(|program| STDIN_PASSWORD_PROGRAMS.contains(&program.text));
    for (index, word) in words.iter().enumerate().filter(|(_, word)| word.is_flag()) {
        let flag = up_to(&word.text, &['=']);
        let subject = flag
            .strip_suffix("-stdin")
            .or(flag.strip_suffix("-fd"))
            .or(flag.strip_prefix("--with-"));
        if subject.is_some_and(is_secret_name) || (takes_dash_s && index < 3 && flag == "-S") {
            return true;
        }
    }
    false
}
