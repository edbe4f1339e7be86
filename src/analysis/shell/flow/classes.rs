//! A command's classes, once its folder, its files and its variables are known.

use std::path::Path;

use super::changes::FileChanges;
use super::{Context, Stdin};
use crate::analysis::catalog::Catalog;
use crate::analysis::catalog::program::{FlagRole, Operand, Trait};
use crate::analysis::catalog::table::{LOCAL_HOSTS, SCRIPT_FILES, TOOL_FOLDERS};
use crate::analysis::command::arg::Arg;
use crate::analysis::command::effect::is_plain_setting;
use crate::analysis::command::verbs;
use crate::analysis::part::command::{Command, is_harmless, is_system_program};
use crate::analysis::part::path::{PathValue, Reach, is_free};
use crate::analysis::part::url::UrlValue;
use crate::analysis::part::{Part, Value};
use crate::analysis::secret::is_secret_name;
use crate::rule::ToolName;
use crate::rule::does::Does;
use crate::rule::wildcard::HOLE;
use crate::world::view::CallView;
use crate::world::zone::Zone;
use crate::world::{tidy, with_home};

pub struct Classifier<'a> {
    pub command: &'a Command,
    /// The parts for the files and URLs that it names.
    pub operands: &'a [Part],
    pub dir: Option<&'a Path>,
    pub context: &'a Context,
    pub view: &'a CallView,
    pub changes: &'a FileChanges,
    pub catalog: &'a Catalog,
}

impl Classifier<'_> {
    /// `is_as_catalogued` is false when something around the command keeps its entry from telling the whole story.
    pub fn classes(&self, is_as_catalogued: bool) -> Does {
        let command = self.command;
        let own_code = self.as_project_code();
        let mut does = own_code.unwrap_or(command.own_does) | self.of_files() | self.of_input();
        let is_vouched = (own_code.is_some()
            || (is_as_catalogued && self.is_the_catalogued_program()))
            && !self.runs_fetched_code()
            && self.has_plain_variables(does);
        // Plain `unknown`, so that a grant for it does not also cover the forms that the catalog does not vouch for.
        if does.has(Does::BUILDS) && !self.view.is_remote && !self.stays_in_the_project() {
            does = does.without(Does::BUILDS.when(is_vouched && !does.has(Does::UNKNOWN)))
                | Does::UNKNOWN;
        }
        does |= Does::UNKNOWN.when(!is_vouched && does.has(Does::EVERYDAY));
        does.tidied()
    }

    fn path(&self, typed: &str) -> PathValue {
        self.changes.path(typed, self.dir, self.view)
    }

    fn zone(&self, typed: &str) -> Zone {
        self.path(typed)
            .known()
            .map_or(Zone::Other, |path| self.view.zone(path))
    }

    fn program(&self) -> &str {
        self.command
            .args
            .first()
            .map_or("", |program| &program.text)
    }

    /// True in `.venv/bin` and its kin, whose programs are often links that lead out of the project.
    pub fn is_in_a_tool_folder(&self) -> bool {
        let Some(((folder, _), dir)) = self.program().rsplit_once('/').zip(self.dir) else {
            return false;
        };
        let written = tidy(&dir.join(folder));
        TOOL_FOLDERS.contains(&written.to_string_lossy()) && self.zone(folder) == Zone::Project
    }

    fn is_the_catalogued_program(&self) -> bool {
        is_system_program(self.program()) || self.is_in_a_tool_folder() || self.is_wrapper_script()
    }

    /// `./gradlew` or `bin/rails`: the project's own copy of a catalogued build tool.
    fn is_wrapper_script(&self) -> bool {
        let is_tool = self
            .command
            .options
            .entries
            .iter()
            .any(|entry| entry.does.is_some_and(|does| does.has(Does::BUILDS)));
        is_tool && (self.view.is_remote || self.zone(self.program()) == Zone::Project)
    }

    /// For a script or module of the project, whatever the catalog says of a program of that name.
    fn as_project_code(&self) -> Option<Does> {
        let (command, program) = (self.command, self.program());
        let is_own = if is_system_program(program) {
            self.context.is_launched
                && command.options.entries.is_empty()
                && self.is_module(program)
        } else {
            !self.is_the_catalogued_program() && self.zone(program) == Zone::Project
        };
        is_own
            .then(|| Does::BUILDS | command.own_does.tightening() | verbs::of_script(&command.args))
    }

    fn is_module(&self, name: &str) -> bool {
        let path = name.replace('.', "/");
        let exists = |start: &str, end: &str| {
            self.dir
                .is_some_and(|dir| self.view.exists(&dir.join(format!("{start}{path}{end}"))))
        };
        SCRIPT_FILES.contains(name)
            || ["", "src/"]
                .iter()
                .any(|start| exists(start, ".py") || exists(start, "/__main__.py"))
    }

    fn script(&self) -> Option<&Arg> {
        let options = &self.command.options;
        let (at, _) = options
            .rest()
            .filter(|(_, kind)| *kind == Operand::Script && !options.has_flag("-c"))?;
        self.command.args.get(at)
    }

    pub fn runs_fetched_code(&self) -> bool {
        let program = Some(self.program())
            .filter(|program| program.contains('/') || self.context.is_launched);
        let mut code = program
            .into_iter()
            .chain(self.script().map(|script| script.text.as_str()));
        self.command.is_fetched
            || (self.changes.has_fetched()
                && code.any(|file| self.changes.is_fetched(&self.path(file))))
    }

    /// A reading tool is vouched for with the harmless variables alone, and a build with any plain one.
    fn has_plain_variables(&self, does: Does) -> bool {
        let is_plain = |word: &Arg| {
            is_harmless(word)
                || (does.has(Does::BUILDS) && is_plain_setting(&word.text, self.catalog))
        };
        self.command.inner_start.is_some() || self.command.assignments.iter().all(is_plain)
    }

    fn stays_in_the_project(&self) -> bool {
        let command = self.command;
        let mut words = command
            .args
            .iter()
            .take(command.inner_start.unwrap_or(usize::MAX))
            .skip(1)
            .chain(&command.assignments);
        self.zone(".") == Zone::Project
            && self
                .script()
                .is_none_or(|script| self.zone(&script.text) == Zone::Project)
            && command
                .options
                .values(FlagRole::Loads)
                .all(|code| self.zone(&code.text) == Zone::Project)
            && words.all(|word| is_harmless(word) || self.stays_near(word))
    }

    /// False for a word that may name another machine, or a path outside the project and the temporary folders.
    fn stays_near(&self, word: &Arg) -> bool {
        if !word.under.is_empty() {
            return word
                .under
                .iter()
                .all(|folder| self.view.zone(folder) == Zone::Project);
        }
        let is_near = |piece: &str| {
            // A short flag may have its value attached.
            let piece = if piece.starts_with('-') {
                piece.trim_start_matches('-').get(1..).unwrap_or_default()
            } else {
                piece
            };
            let path = with_home(Path::new(piece), self.view.home());
            let path = path.to_string_lossy();
            let is_far = path.starts_with('/') || path.contains("..");
            // `/health` and `//pkg` are more often a pattern than a file.
            let is_a_file = || {
                let top = Path::new(&*path)
                    .ancestors()
                    .filter(|top| top.parent().is_some())
                    .last();
                !path.starts_with('/') || top.is_none_or(|top| self.view.exists(top))
            };
            let is_link = || {
                self.dir
                    .is_some_and(|dir| self.view.is_link(&dir.join(&*path)))
            };
            is_free(&path)
                || !(is_far || is_link())
                || !is_a_file()
                || self.zone(&format!("{path}/_")) != Zone::Other
        };
        let is_local = |url: &str| LOCAL_HOSTS.contains(&UrlValue::new(url).host);
        let (urls, paths): (Vec<_>, Vec<_>) = word
            .text
            .split([' ', '\n', '=', ','])
            .partition(|piece| piece.contains("://"));
        (word.is_known() || word.is_number)
            && urls.into_iter().all(is_local)
            && paths
                .into_iter()
                .flat_map(|piece| piece.split([':', '@']))
                .filter(|piece| !piece.contains(HOLE))
                .take(64)
                .all(is_near)
    }

    /// What it writes, fetches, removes or reverts.
    fn of_files(&self) -> Does {
        let (command, options) = (self.command, &self.command.options);
        let written = || {
            self.operands
                .iter()
                .filter(|part| part.tool == ToolName::Write)
                .filter_map(Part::path)
        };
        let request = |part: &Part| match part.values().next() {
            Some(Value::Text(method)) if matches!(method.as_str(), "GET" | "HEAD") => Does::QUERIES,
            Some(Value::Text(method)) if method == "DELETE" => Does::DESTROYS,
            _ => Does::SHARES,
        };
        let requests: Does = self
            .operands
            .iter()
            .filter(|part| part.tool == ToolName::Http)
            .map(request)
            .sum();
        let is_many = options.is_recursive()
            || command
                .args
                .iter()
                .any(|arg| arg.glob.is_some() || !arg.is_known());
        let loses = |path: &PathValue| {
            (is_many || path.reach != Reach::Itself) && !path.is_disposable(self.view)
        };
        let removes = options
            .form(|form| form.removes)
            .unwrap_or(options.has(Trait::Removes));
        let exists = |(arg, _): (&Arg, _)| {
            self.dir
                .is_some_and(|dir| self.view.exists(&dir.join(&arg.text)))
        };
        let reverts = options.has(Trait::Reverts) && options.given(&command.args).any(exists);
        requests
            | Does::EDITS.when(written().next().is_some() && command.own_does.has(Does::LOOKS))
            | Does::DESTROYS.when(reverts || (removes && written().any(loses)))
    }

    /// Statements that it is fed, and secrets that it is handed to print.
    fn of_input(&self) -> Does {
        let options = &self.command.options;
        let holds_secret = |word: &Arg| {
            let mut variables = word
                .raw
                .split("$(")
                .next()
                .unwrap_or_default()
                .split('$')
                .skip(1)
                .map(|rest| rest.trim_start_matches('{'));
            !word.is_known()
                && variables.any(|rest| {
                    let after =
                        rest.trim_start_matches(|c: char| c.is_ascii_alphanumeric() || c == '_');
                    !after.starts_with(":+")
                        && !after.starts_with('+')
                        && rest.strip_suffix(after).is_some_and(is_secret_name)
                })
        };
        match &self.context.stdin {
            Stdin::Text(text) | Stdin::Printed(text) if options.has(Trait::Database) => {
                verbs::of_statements(text)
            }
            Stdin::Unknown | Stdin::Listing(_) if options.has(Trait::UploadsInput) => Does::EXPOSES,
            _ => Does::EXPOSES.when(
                options.has(Trait::Prints)
                    && !self.context.is_forked
                    && self.command.args.iter().any(holds_secret),
            ),
        }
    }
}
