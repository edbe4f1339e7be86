//! A command's own classes, once its folder, its files and its variables are known.

use std::path::Path;

use super::changes::FileChanges;
use super::{Context, Stdin};
use crate::analysis::catalog::Catalog;
use crate::analysis::catalog::program::{FlagRole, Trait};
use crate::analysis::catalog::table::{CODE_SCHEMES, LOCAL_HOSTS, SCRIPT_FILES, TOOL_FOLDERS};
use crate::analysis::command::arg::Arg;
use crate::analysis::command::invocation::{Invocation, is_system_program};
use crate::analysis::command::options::Flag;
use crate::analysis::command::verbs;
use crate::analysis::command::weight::is_plain_setting;
use crate::analysis::part::command::Runs;
use crate::analysis::part::path::{PathValue, Reach, is_free};
use crate::analysis::part::url::UrlValue;
use crate::analysis::part::{Part, Value};
use crate::analysis::secret::{holds_secret, is_sensitive_variable};
use crate::rule::does::Does;
use crate::rule::wildcard::HOLE;
use crate::rule::{ToolName, wildcard};
use crate::text::{Cursor, up_to};
use crate::world::view::CallView;
use crate::world::zone::Zone;
use crate::world::{tidy, with_home};

/// Pieces of one word that are looked at as paths.
const MOST_PIECES: usize = 64;

/// A command, with all around it that bears on its classes.
pub struct Classifier<'a> {
    pub typed: &'a Invocation,
    /// The classes that its words alone give it.
    pub by_words: Does,
    /// False when something around the command keeps its entry from telling the whole story.
    pub is_as_catalogued: bool,
    /// True when its input is code that the line has downloaded.
    pub is_fed_a_download: bool,
    /// True when the shell prints the command, with its values filled in.
    pub is_traced: bool,
    pub has_found_processes: bool,
    pub runs: &'a Runs,
    /// The parts for the files and URLs that it names.
    pub operands: &'a [Part],
    /// The variables that the line has exported so far.
    pub exported: &'a [String],
    pub dir: Option<&'a Path>,
    pub context: &'a Context,
    pub view: &'a CallView,
    pub changes: &'a FileChanges,
    pub catalog: &'a Catalog,
}

impl Classifier<'_> {
    pub fn classes(&self) -> Does {
        let as_project_code = self.as_project_code();
        let mut does = as_project_code.unwrap_or(self.by_words)
            | self.of_requests()
            | self.of_files()
            | self.of_input()
            | self.of_variables()
            | self.of_targets();
        let is_known_program = as_project_code.is_some()
            || (self.is_as_catalogued && self.is_the_catalogued_program());
        let is_understood =
            is_known_program && !self.runs_fetched_code() && self.has_plain_variables(does);
        if does.contains(Does::BUILDS) && !self.view.is_remote && !self.stays_in_the_project() {
            // Plain `unknown`, so that a grant for it does not also match the forms that are not
            // understood.
            if is_understood && !does.contains(Does::UNKNOWN) {
                does -= Does::BUILDS;
            }
            does |= Does::UNKNOWN;
        }
        if !is_understood && does.intersects(Does::EVERYDAY) {
            does |= Does::UNKNOWN;
        }
        does.without_implied()
    }

    fn path(&self, typed: &str) -> PathValue {
        self.changes.path(typed, self.dir, self.view)
    }

    fn zone(&self, typed: &str) -> Zone {
        self.path(typed)
            .known()
            .map_or(Zone::Other, |path| self.view.zone(path))
    }

    fn is_in_the_project(&self, typed: &str) -> bool {
        self.zone(typed) == Zone::Project
    }

    /// True in `.venv/bin` and its kin, whose programs are often links that lead out of the
    /// project.
    pub fn is_in_a_tool_folder(&self) -> bool {
        let (Some((folder, _)), Some(dir)) = (self.typed.program_path().rsplit_once('/'), self.dir)
        else {
            return false;
        };
        let written = tidy(&dir.join(folder));
        TOOL_FOLDERS.contains(&written.to_string_lossy()) && self.is_in_the_project(folder)
    }

    fn is_the_catalogued_program(&self) -> bool {
        is_system_program(self.typed.program_path())
            || self.is_in_a_tool_folder()
            || self.is_wrapper_script()
    }

    /// `./gradlew` or `bin/rails`: the project's own copy of a catalogued build tool.
    fn is_wrapper_script(&self) -> bool {
        let mut classes = self
            .typed
            .options
            .entries
            .iter()
            .filter_map(|entry| entry.does);
        classes.any(|does| does.contains(Does::BUILDS))
            && (self.view.is_remote || self.is_in_the_project(self.typed.program_path()))
    }

    /// For a script or module of the project, whatever the catalog says of a program of that name.
    fn as_project_code(&self) -> Option<Does> {
        let program = self.typed.program_path();
        let is_the_projects = if is_system_program(program) {
            self.context.is_launched
                && self.typed.options.entries.is_empty()
                && self.is_module(program)
        } else {
            !self.is_the_catalogued_program() && self.is_in_the_project(program)
        };
        if !is_the_projects {
            return None;
        }
        Some(Does::BUILDS | self.by_words.tightening() | verbs::of_script(&self.typed.args))
    }

    fn is_module(&self, name: &str) -> bool {
        let path = name.replace('.', "/");
        let files = [
            format!("{path}.py"),
            format!("{path}/__main__.py"),
            format!("src/{path}.py"),
            format!("src/{path}/__main__.py"),
        ];
        SCRIPT_FILES.contains(name) || files.iter().any(|file| self.view.exists_in(self.dir, file))
    }

    fn script(&self) -> Option<&Arg> {
        self.typed.args.get(self.typed.options.script_file()?)
    }

    pub fn runs_fetched_code(&self) -> bool {
        let is_fetched =
            |file: &str| self.changes.has_fetched() && self.changes.is_fetched(&self.path(file));
        let program = self.typed.program_path();
        let is_a_file = program.contains('/') || self.context.is_launched;
        self.is_fed_a_download
            || (is_a_file && is_fetched(program))
            || self.script().is_some_and(|script| is_fetched(&script.text))
    }

    /// A reading tool may be given only the harmless variables, and a build any plain one.
    fn has_plain_variables(&self, does: Does) -> bool {
        // A wrapper hands them on, and they count there.
        if self.runs.inner_start.is_some() {
            return true;
        }
        let mut notable = self.typed.notable_assignments().into_iter();
        notable
            .all(|word| does.contains(Does::BUILDS) && is_plain_setting(&word.text, self.catalog))
    }

    fn stays_in_the_project(&self) -> bool {
        let typed = self.typed;
        let mut code = self
            .script()
            .into_iter()
            .chain(typed.options.values(FlagRole::Loads));
        let own_words = typed
            .args
            .iter()
            .take(self.runs.inner_start.unwrap_or(usize::MAX));
        let mut words = own_words.skip(1).chain(&typed.assignments);
        self.is_in_the_project(".")
            && code.all(|file| self.is_in_the_project(&file.text))
            && words.all(|word| word.is_harmless_assignment() || self.stays_near(word))
    }

    /// False for a word that may name another machine, or a path outside the project and the
    /// temporary folders.
    fn stays_near(&self, word: &Arg) -> bool {
        if !word.under.is_empty() {
            return word
                .under
                .iter()
                .all(|folder| self.view.zone(folder) == Zone::Project);
        }
        if !word.is_known() && !word.is_number {
            return false;
        }
        let mut paths = Vec::new();
        for piece in word.text.split([' ', '\n', '=', ',']) {
            if !piece.contains("://") {
                paths.extend(piece.split([':', '@']).filter(|path| !path.contains(HOLE)));
            } else if !LOCAL_HOSTS.contains(&UrlValue::new(piece).host) {
                return false;
            }
        }
        paths
            .iter()
            .take(MOST_PIECES)
            .all(|path| self.is_near(path))
    }

    fn is_near(&self, mut piece: &str) -> bool {
        // A short flag may have its value attached.
        if piece.starts_with('-') {
            piece = piece.trim_start_matches('-').get(1..).unwrap_or_default();
        }
        let path = with_home(Path::new(piece), self.view.home());
        let text = path.to_string_lossy();
        let may_leave = path.is_absolute()
            || text.contains("..")
            || self
                .dir
                .is_some_and(|dir| self.view.is_link(&dir.join(&path)));
        is_free(&text)
            || !may_leave
            || self.is_more_likely_a_pattern(&path)
            || self.zone(&format!("{text}/_")) != Zone::Other
    }

    /// `/health` and `//pkg` start with a folder that is not there.
    fn is_more_likely_a_pattern(&self, path: &Path) -> bool {
        let top = path
            .ancestors()
            .filter(|folder| folder.parent().is_some())
            .last();
        path.is_absolute() && top.is_some_and(|top| !self.view.exists(top))
    }

    fn of_requests(&self) -> Does {
        let mut does = Does::empty();
        for request in self
            .operands
            .iter()
            .filter(|part| part.tool == ToolName::Http)
        {
            does |= match request.values().next() {
                Some(Value::Text(method)) if method == "GET" || method == "HEAD" => Does::QUERIES,
                Some(Value::Text(method)) if method == "DELETE" => Does::DESTROYS,
                _ => Does::SHARES,
            };
        }
        does
    }

    /// What it writes, removes or reverts.
    fn of_files(&self) -> Does {
        let writes = self
            .operands
            .iter()
            .filter(|part| part.tool == ToolName::Write);
        let written: Vec<_> = writes.filter_map(Part::path).collect();
        let mut does = Does::empty();
        if !written.is_empty() && self.by_words.intersects(Does::LOOKS) {
            does |= Does::EDITS;
        }
        if self.reverts_a_file() || self.removes_much(&written) {
            does |= Does::DESTROYS;
        }
        does
    }

    fn reverts_a_file(&self) -> bool {
        self.typed.options.has(Trait::Reverts)
            && self
                .typed
                .operands()
                .iter()
                .any(|(arg, _)| self.view.exists_in(self.dir, &arg.text))
    }

    /// True when it removes a tree or a glob's matches, and no build would make them again.
    fn removes_much(&self, written: &[&PathValue]) -> bool {
        let options = &self.typed.options;
        if !options
            .form(|form| form.removes)
            .unwrap_or(options.has(Trait::Removes))
        {
            return false;
        }
        let is_many = options.is_recursive()
            || self
                .typed
                .args
                .iter()
                .any(|arg| arg.glob.is_some() || !arg.is_known());
        if self
            .typed
            .args
            .iter()
            .any(|arg| self.is_all_of_a_temporary_folder(arg))
        {
            return true;
        }
        written
            .iter()
            .any(|path| (is_many || path.reach != Reach::Itself) && !path.is_disposable(self.view))
    }

    /// `/tmp/*` holds other programs' files, just as `/tmp` does.
    fn is_all_of_a_temporary_folder(&self, word: &Arg) -> bool {
        let Some(glob) = &word.glob else { return false };
        let glob = glob.trim_end_matches('/');
        let (folder, name) = glob.rsplit_once('/').unwrap_or((".", glob));
        !name.contains(char::is_alphanumeric)
            && self
                .path(folder)
                .known()
                .is_some_and(|folder| self.view.temp_folders().iter().any(|temp| temp == folder))
    }

    /// Statements that it is fed, input that it sends away, and secrets that it is handed to print.
    fn of_input(&self) -> Does {
        let options = &self.typed.options;
        let prints_to_the_agent = options.has(Trait::Prints) && !self.context.is_forked;
        match &self.context.stdin {
            Stdin::Text(text) | Stdin::Printed(text) if options.has(Trait::Database) => {
                verbs::of_statements(text)
            }
            Stdin::Unknown | Stdin::Listing(_) if options.has(Trait::UploadsInput) => Does::EXPOSES,
            _ if (prints_to_the_agent || self.is_traced)
                && self
                    .typed
                    .args
                    .iter()
                    .chain(&self.typed.assignments)
                    .any(expands_a_secret) =>
            {
                Does::EXPOSES
            }
            _ => Does::empty(),
        }
    }

    /// What a variable that it is given, or that the line has exported, makes of it.
    fn of_variables(&self) -> Does {
        let mut does = Does::empty();
        for (class, globs) in self
            .typed
            .options
            .entries
            .iter()
            .flat_map(|entry| &entry.variables)
        {
            let given = self
                .typed
                .assignments
                .iter()
                .map(|word| up_to(&word.text, &['=']));
            let mut names = given.chain(self.exported.iter().map(String::as_str));
            if names.any(|name| globs.words().any(|glob| wildcard::matches(glob, name))) {
                does |= *class;
            }
        }
        does
    }

    /// What follows from the code, processes or database that it is pointed at.
    fn of_targets(&self) -> Does {
        let options = &self.typed.options;
        let launched = match self.runs.inner_start {
            Some(at) if options.has(Trait::Launches) => self.typed.args.get(at),
            _ => None,
        };
        let is_unknown = |arg: &Arg| !arg.is_known() && !arg.is_own_job;
        let is_elsewhere = |part: &Part| {
            part.acts_at()
                .is_none_or(|path| self.view.zone(path) == Zone::Other)
        };
        if self
            .script()
            .or(launched)
            .is_some_and(|code| has_a_scheme(&code.text))
        {
            Does::INSTALLS
        } else if options.has(Trait::Signals)
            && self.by_words != Does::READS
            && self.has_found_processes
            && self.typed.args.iter().any(is_unknown)
        {
            Does::ADMINISTERS
        } else if options.has(Trait::Database)
            && self.by_words.is_only(Does::LOOKS)
            && self.operands.iter().any(is_elsewhere)
        {
            Does::UNKNOWN
        } else {
            Does::empty()
        }
    }

    /// True when each flag that is not harmless is a method that adds or changes, or literal data.
    pub fn only_posts_locally(&self) -> bool {
        let typed = self.typed;
        let urls: Vec<_> = self.operands.iter().filter_map(Part::url).collect();
        let is_plain = |flag: &Flag| match &flag.value {
            _ if flag
                .roles
                .iter()
                .any(|role| matches!(role, FlagRole::Adds(_))) =>
            {
                false
            }
            Some(method) if flag.is(FlagRole::Method) => {
                ["POST", "PUT", "PATCH"].contains(&method.text.as_str())
            }
            Some(data) if flag.is(FlagRole::Sends) => !data.text.starts_with('@'),
            _ => flag.is_listed && flag.roles.iter().all(|role| role.is_harmless()),
        };
        !urls.is_empty()
            && urls
                .iter()
                .all(|url| LOCAL_HOSTS.contains(&url.host) && url.doubt.is_none())
            && self.of_requests() == Does::SHARES
            && self.is_as_catalogued
            && is_system_program(typed.program_path())
            && typed.notable_assignments().is_empty()
            && typed.args.iter().all(Arg::is_known)
            && typed.options.flags.iter().all(is_plain)
            && !holds_secret(&typed.bare())
    }
}

/// True for `$API_KEY`, but not for `${API_KEY:+set}`, which only tells whether there is one.
fn expands_a_secret(word: &Arg) -> bool {
    if word.is_known() {
        return false;
    }
    let before_commands = word.raw.split("$(").next().unwrap_or_default();
    for variable in before_commands.split('$').skip(1) {
        let mut rest = Cursor::new(variable.trim_start_matches('{'));
        let name = rest.take_while(|c| c.is_ascii_alphanumeric() || c == '_');
        if is_sensitive_variable(name) && !rest.eat(":+") && !rest.eat("+") {
            return true;
        }
    }
    false
}

/// True for `https://...` and `npm:cowsay`, which are never paths.
fn has_a_scheme(word: &str) -> bool {
    word.split_once(':')
        .is_some_and(|(scheme, _)| CODE_SCHEMES.contains(scheme))
}
