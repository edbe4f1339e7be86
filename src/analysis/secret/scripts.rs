//! Words that a shell will read as a line of their own, such as the one after `bash -c`.

use super::lexer::{Command, Word};
use crate::analysis::catalog::table::{LINE_RUNNERS, SHELLS};
use crate::rule::words::base_name;

/// Words of a command among which a shell is looked for.
const FARTHEST_SHELL: usize = 64;

pub fn mark(commands: &mut [Command]) {
    let mut is_piped_into_a_shell = false;
    for command in commands.iter_mut().rev() {
        let runs_its_input = mark_arguments(&mut command.words);
        if runs_its_input || is_piped_into_a_shell {
            for word in &mut command.input {
                word.is_script = true;
            }
        }
        if is_piped_into_a_shell {
            for word in command.words.iter_mut().skip(1) {
                word.is_script = true;
            }
        }
        is_piped_into_a_shell = command.is_piped && runs_its_input;
    }
}

/// Returns true for a shell that is given no line, and so may read one.
fn mark_arguments(words: &mut [Word]) -> bool {
    let mut has_a_shell = false;
    let mut has_a_line_runner = false;
    let mut is_next_a_line = false;
    let mut is_given_a_line = false;
    for (index, word) in words.iter_mut().enumerate() {
        if has_a_line_runner || (is_next_a_line && !word.is_flag()) {
            word.is_script = true;
            is_given_a_line |= is_next_a_line;
            is_next_a_line = false;
        }
        is_next_a_line |= has_a_shell && announces_a_line(&word.text);
        if index < FARTHEST_SHELL {
            let name = base_name(&word.text).trim_end_matches(".exe");
            has_a_shell |= SHELLS.contains(name);
            has_a_line_runner |= LINE_RUNNERS.contains(name);
        }
    }
    (has_a_shell || has_a_line_runner) && !is_given_a_line
}

/// True for `-c`, `-lc` and `-Command`.
fn announces_a_line(word: &str) -> bool {
    let Some(flag) = word.strip_prefix('-') else {
        return false;
    };
    let is_a_cluster = flag.len() <= 4 && !flag.starts_with('-') && flag.contains('c');
    is_a_cluster || flag.trim_start_matches('-').eq_ignore_ascii_case("command")
}
