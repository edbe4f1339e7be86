//! What an interpreter's inline code seems to do, as parts of a body.

use std::path::Path;

use super::{Context, Stdin, Walker};
use crate::analysis::catalog::program::{Effect, FlagRole, Language, Operand, Trait};
use crate::analysis::catalog::table::BACKTICK_LANGUAGES;
use crate::analysis::command::arg::Arg;
use crate::analysis::command::invocation::Invocation;
use crate::analysis::inline_code::{Find, search};
use crate::analysis::part::command::Command;
use crate::analysis::part::found::Body;
use crate::analysis::part::path::{is_free, may_name_a_file};
use crate::analysis::part::{Part, Role};
use crate::analysis::shell::dialect::Dialect;
use crate::analysis::shell::state::State;
use crate::rule::ToolName;
use crate::rule::does::Does;
use crate::world::with_home;

impl Walker<'_> {
    /// `input` is its standard input, if that is code.
    pub(super) fn search_inline_code(
        &mut self,
        typed: &Invocation,
        input: Option<&Stdin>,
        state: &State,
    ) {
        let code = code_of(typed, input);
        if code.is_empty() {
            return;
        }
        self.budget.spend_bytes(code.len());
        let finds = search(&code, BACKTICK_LANGUAGES.contains(&typed.options.name));
        let state = state.for_child(Dialect::Sh);
        self.walk_body(
            Body {
                name: "inline code".to_owned(),
                text: code,
            },
            |walker, context| {
                for find in finds {
                    if !walker.is_exhausted() {
                        walker.add_find(find, state.clone(), context);
                    }
                }
            },
        );
    }

    fn add_find(&mut self, find: Find, state: State, context: &Context) {
        let words = match find {
            Find::Removes(Some(path)) => {
                vec!["rm".to_owned(), "-r".to_owned(), self.without_tilde(&path)]
            }
            Find::PrintsTheEnvironment => vec!["env".to_owned()],
            Find::RunsWords(words) => words,
            Find::Removes(None) => {
                let mut removal =
                    Command::labelled("a recursive removal".to_owned(), Effect::Risky);
                removal.effects.does = Does::DESTROYS;
                removal.effects.own_does = Does::DESTROYS;
                return self.add_command(removal, &state, context);
            }
            Find::RunsLine(line) => {
                self.line(&line, state, context);
                return;
            }
            Find::Names(text, writes) => {
                return self.add_named_file(&self.without_tilde(&text), writes, &state);
            }
        };
        self.run(
            Vec::new(),
            words.into_iter().map(Arg::literal).collect(),
            state,
            context,
        );
    }

    fn add_named_file(&mut self, name: &str, writes: bool, state: &State) {
        let dir = self.real_dir(state);
        // `/` and `.` are far more often separators.
        if !name.contains(char::is_alphanumeric)
            || is_free(name)
            || !may_name_a_file(name, dir.as_deref(), self.view)
        {
            return;
        }
        let path = self.changes.path(name, dir.as_deref(), self.view);
        let tool = if writes {
            ToolName::Write
        } else {
            ToolName::Read
        };
        self.add(Part::possible_file(
            tool,
            path,
            Role::Background,
            dir.as_deref(),
        ));
    }

    fn without_tilde(&self, path: &str) -> String {
        with_home(Path::new(path), self.view.home())
            .to_string_lossy()
            .into_owned()
    }
}

fn code_of(typed: &Invocation, input: Option<&Stdin>) -> String {
    let options = &typed.options;
    let mut pieces = Vec::new();
    if options.has(Trait::Database) {
        return String::new();
    }
    if options.has(Trait::Interactive) {
        pieces.extend(
            options
                .values(FlagRole::Code)
                .map(|code| code.text.as_str()),
        );
    }
    let is_awk = options
        .entry()
        .is_some_and(|entry| entry.language == Some(Language::Awk));
    for (operand, kind) in typed.operands() {
        if options.has(Trait::Evaluates)
            || (is_awk && kind == Operand::Inline && operand.text.contains("system"))
        {
            pieces.push(&operand.text);
        }
    }
    if let Some(Stdin::Text(text) | Stdin::Printed(text)) = input {
        pieces.push(text);
    }
    pieces.join("\n")
}
