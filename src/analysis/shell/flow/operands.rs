//! The parts for the files and URLs that a command names, as they are on this disk.

use std::path::{Path, PathBuf};
use std::rc::Rc;

use super::changes::FileChanges;
use crate::analysis::catalog::program::{FlagRole, Listing, Operand, Trait};
use crate::analysis::command::arg::Arg;
use crate::analysis::command::files::{By, Named};
use crate::analysis::command::options::Options;
use crate::analysis::doubt::Doubt;
use crate::analysis::part::command::Command;
use crate::analysis::part::path::{Opens, PathValue, Reach, is_free, may_name_a_file};
use crate::analysis::part::search_filter::SearchFilter;
use crate::analysis::part::url::UrlValue;
use crate::analysis::part::{Part, Role, Value};
use crate::rule::ToolName;
use crate::rule::wildcard::HOLE;
use crate::rule::words::base_name;
use crate::world::view::CallView;
use crate::world::{git, with_home};

pub struct Operands<'a> {
    view: &'a CallView,
    changes: &'a FileChanges,
    dir: Option<&'a Path>,
    pub parts: Vec<Part>,
    /// Names that the command makes lead elsewhere.
    pub relinked: Vec<PathBuf>,
    /// The folders and files that it reads, for a command that lists them.
    read: Vec<Option<PathBuf>>,
}

impl<'a> Operands<'a> {
    /// It also fills in the command's own `files` and `urls`.
    pub fn of(
        command: &mut Command,
        named: &[Named],
        dir: Option<&'a Path>,
        view: &'a CallView,
        changes: &'a FileChanges,
    ) -> Self {
        let mut operands = Self {
            view,
            changes,
            dir,
            parts: Vec::new(),
            relinked: Vec::new(),
            read: Vec::new(),
        };
        let (options, mut sources) = (&command.options, Vec::new());
        for it @ Named { arg, kind, by } in named {
            let paths = match (kind, by) {
                (Operand::Url | Operand::Download, _) => {
                    let url = operands.add_url(arg, options);
                    operands.add_download(&url, *kind, options);
                    command.urls.extend(if let By::Operand(at) = by {
                        Some((*at, url))
                    } else {
                        None
                    });
                    continue;
                }
                (Operand::Other | Operand::Input, _) => operands.mention(&arg.text),
                (Operand::Probe, _) => operands.add_probe(arg),
                (_, By::Chance) if !dir.is_some_and(|dir| view.exists(&dir.join(&arg.text))) => {
                    continue;
                }
                (Operand::Name, _) => operands.add_name(arg),
                (Operand::Into, _) => operands.add_destination(arg, &sources, options),
                (_, By::Flag) => operands.add_flag_file(arg, *kind),
                _ if kind.is_file() => operands.add_file(it, options),
                _ => Vec::new(),
            };
            if let By::Operand(at) = by {
                command
                    .files
                    .extend(paths.into_iter().map(|path| (*at, path)));
                // A word that is no file may be what a link is to lead to.
                let is_source = kind.is_file()
                    || (matches!(kind, Operand::Other | Operand::Input)
                        && options.has(Trait::Links));
                sources.extend(is_source.then_some(it));
            }
        }
        operands
    }

    /// True when the command writes or fetches something.
    pub fn has_effects(&self) -> bool {
        self.parts.iter().any(|part| part.tool != ToolName::Read)
    }

    /// The folders under which lie the files that a listing command prints.
    pub fn listing(&self, command: &Command) -> Option<Vec<PathBuf>> {
        let kind = command
            .options
            .form(|form| form.lists)
            .or(command.options.entry()?.lists)?;
        let mut read: Vec<_> = self.read.iter().cloned().collect::<Option<_>>()?;
        if kind == Listing::Names
            && (read.is_empty() || read.iter().any(|path| self.view.is_dir(path)))
        {
            read.push(self.dir?.to_owned());
        }
        Some(read).filter(|read| kind != Listing::Text && !read.is_empty())
    }

    fn path(&self, typed: &str, reach: Reach) -> PathValue {
        self.changes
            .path(typed, self.dir, self.view)
            .reaching(reach, self.view)
    }

    fn paths(&self, arg: &Arg, reach: Reach) -> Vec<PathValue> {
        if arg.under.is_empty() {
            let is_stream = arg.text == "-" || is_free(&arg.text);
            return (!is_stream)
                .then(|| self.path(&arg.text, reach))
                .into_iter()
                .collect();
        }
        arg.under
            .iter()
            .map(|folder| self.path(&folder.to_string_lossy(), Reach::Some))
            .collect()
    }

    fn add(&mut self, tool: ToolName, path: PathValue, role: Role) {
        self.parts.push(Part::file(tool, path, role, self.dir));
    }

    /// An allowed command may write its operands, but a file that a flag names needs cover of its own.
    fn add_flag_file(&mut self, arg: &Arg, kind: Operand) -> Vec<PathValue> {
        let (tool, role) = if kind == Operand::Write {
            (ToolName::Write, Role::Needed)
        } else {
            (ToolName::Read, Role::Operand)
        };
        let paths = self.paths(arg, Reach::Itself);
        paths
            .iter()
            .for_each(|path| self.add(tool.clone(), path.clone(), role));
        paths
    }

    fn add_file(&mut self, Named { arg, kind, by }: &Named, options: &Options) -> Vec<PathValue> {
        let reach = match kind {
            Operand::Move => Reach::All,
            _ if !options.is_recursive() => Reach::Itself,
            Operand::Read | Operand::List => Reach::Search,
            _ => Reach::All,
        };
        let in_temp = arg
            .text
            .strip_prefix("$TMPDIR/")
            .filter(|_| *by == By::Default);
        let paths = match in_temp {
            Some(name) => {
                vec![self.path(&self.view.world.temp.join(name).to_string_lossy(), reach)]
            }
            None => self.paths(arg, reach),
        };
        let opens = if *kind == Operand::List || options.form(|form| form.removes).is_some() {
            Opens::Names
        } else {
            Opens::Content
        };
        let filter = (reach == Reach::Search).then(|| Rc::new(filter(options)));
        for path in &paths {
            if *kind != Operand::Write {
                self.read.push(path.known().map(Path::to_owned));
                let opens = if *kind == Operand::Move {
                    Opens::Content
                } else {
                    opens
                };
                self.add_included(path, options);
                self.add(
                    ToolName::Read,
                    PathValue {
                        opens,
                        filter: filter.clone(),
                        ..path.clone()
                    },
                    if *by == By::Default {
                        Role::Background
                    } else {
                        Role::Operand
                    },
                );
                if options.follows_links() && path.reach != Reach::Itself {
                    self.add_followed_links(&PathValue {
                        opens,
                        ..path.clone()
                    });
                }
            }
            if matches!(kind, Operand::Write | Operand::Edit | Operand::Move) {
                self.add(ToolName::Write, path.clone(), Role::Operand);
            }
            // Moving or editing a link replaces the link itself.
            if let Some(link) = self
                .link_itself(path)
                .filter(|_| matches!(kind, Operand::Edit | Operand::Move))
            {
                self.add(
                    ToolName::Write,
                    PathValue {
                        resolved: link.to_string_lossy().into_owned(),
                        ..path.clone()
                    },
                    Role::Operand,
                );
            }
        }
        paths
    }

    /// `--include=.env` picks a file out by its name.
    fn add_included(&mut self, folder: &PathValue, options: &Options) {
        for glob in options
            .values(FlagRole::Includes)
            .filter(|glob| !glob.text.starts_with('!') && folder.reach != Reach::Itself)
        {
            let path = self.path(
                &format!(
                    "{}/{}",
                    folder.resolved,
                    base_name(&glob.text).trim_end_matches('*')
                ),
                Reach::Itself,
            );
            self.parts.push(Part {
                doubt: None,
                ..Part::file(ToolName::Read, path, Role::Mention, self.dir)
            });
        }
    }

    fn add_probe(&mut self, arg: &Arg) -> Vec<PathValue> {
        if arg.is_known() && arg.text.contains('/') {
            let path = PathValue {
                opens: Opens::Existence,
                ..self.path(&arg.text, Reach::Itself)
            };
            self.parts.push(Part {
                doubt: None,
                ..Part::file(ToolName::Read, path, Role::Background, self.dir)
            });
        }
        Vec::new()
    }

    fn add_download(&mut self, url: &UrlValue, kind: Operand, options: &Options) {
        let name = base_name(url.rest.split('?').next().unwrap_or_default());
        let folder = options
            .values(FlagRole::Target)
            .last()
            .map_or(".", |folder| &folder.text);
        if kind == Operand::Download {
            let path = self.path(
                &format!(
                    "{folder}/{}",
                    if name.is_empty() { "index.html" } else { name }
                ),
                Reach::Itself,
            );
            self.add(ToolName::Write, path, Role::Operand);
        }
    }

    /// A link under a folder can take a recursive read anywhere.
    fn add_followed_links(&mut self, path: &PathValue) {
        let Some(folder) = path.known() else { return };
        let Some(links) = self.view.links_out_of(folder, |_, _| false) else {
            let doubt =
                Doubt::Unclear("it follows links, and the folder is too large to check them");
            return self
                .parts
                .last_mut()
                .into_iter()
                .for_each(|part| part.doubt = Some(doubt.clone()));
        };
        for link in links {
            let target = PathValue {
                opens: path.opens,
                ..self.path(&link.to_string_lossy(), path.reach)
            };
            self.read.push(target.known().map(Path::to_owned));
            self.add(ToolName::Read, target, Role::Background);
        }
    }

    fn link_itself(&self, path: &PathValue) -> Option<PathBuf> {
        let typed = self
            .dir
            .filter(|_| !path.aliases.is_empty())?
            .join(&path.typed);
        Some(self.view.real(typed.parent()?)?.join(typed.file_name()?))
            .filter(|link| self.view.is_link(link))
    }

    /// Sources land inside a folder, or take the place of anything else.
    fn add_destination(
        &mut self,
        arg: &Arg,
        sources: &[&Named],
        options: &Options,
    ) -> Vec<PathValue> {
        let destinations = self.paths(arg, Reach::Itself);
        for destination in &destinations {
            let on_disk = Path::new(&destination.resolved);
            let is_folder = self.view.is_dir(on_disk) && !options.has_flag("-T");
            let is_inside =
                is_folder || sources.len() > 1 || options.flag(FlagRole::Target).is_some();
            for Named {
                arg: source, kind, ..
            } in sources
            {
                let is_tree = (options.is_recursive() || *kind == Operand::Move)
                    && !self
                        .dir
                        .is_some_and(|dir| self.view.is_file(&dir.join(&source.text)));
                let reach = if is_tree || !source.under.is_empty() {
                    Reach::All
                } else {
                    Reach::Itself
                };
                let name = if source.under.is_empty() {
                    base_name(source.text.trim_end_matches('/'))
                } else {
                    "."
                };
                let inside = self.path(&format!("{}/{name}", destination.typed), reach);
                let replaced = destination
                    .clone()
                    .reaching(destination.reach_or(reach), self.view);
                let (main, other) = if is_inside {
                    (inside, replaced)
                } else {
                    (replaced, inside)
                };
                // The line may yet make the folder, and BSD cp pours `dir/` straight into it.
                if (!is_inside && !self.view.is_file(on_disk))
                    || (is_tree && *kind == Operand::Copy && source.text.ends_with('/'))
                {
                    self.add(ToolName::Write, other, Role::Background);
                }
                if options.has(Trait::Links) || self.may_copy_a_link(source, options.is_recursive())
                {
                    self.relinked.extend(
                        main.known()
                            .map(Path::to_owned)
                            .into_iter()
                            .chain(self.link_itself(&main)),
                    );
                }
                self.add(ToolName::Write, main, Role::Operand);
            }
        }
        destinations
    }

    /// The copy of a link is a link, and leads wherever that did.
    fn may_copy_a_link(&self, source: &Arg, is_recursive: bool) -> bool {
        let Some(source) = self.dir.map(|dir| dir.join(&source.text)) else {
            return is_recursive;
        };
        let holds_link = || {
            self.view
                .real(&source)
                .is_none_or(|real| self.changes.relinks_under(&real))
                || self
                    .view
                    .links_under(&source)
                    .is_none_or(|links| !links.is_empty())
        };
        self.view.is_link(&source) || (is_recursive && holds_link())
    }

    /// A revision or a path; `rev:path` reads the path as well.
    fn add_name(&mut self, arg: &Arg) -> Vec<PathValue> {
        let after_colon = arg
            .text
            .rsplit_once(':')
            .map(|(_, path)| path)
            .filter(|path| !path.is_empty());
        let exists = |name: &str| {
            self.dir
                .is_some_and(|dir| self.view.exists(&dir.join(name)))
        };
        let name =
            after_colon
                .or(Some(arg.text.as_str())
                    .filter(|name| name.starts_with(['/', '.']) || exists(name)));
        let name = if arg.under.is_empty() {
            name.filter(|name| !name.contains(HOLE)).map(Arg::literal)
        } else {
            Some(arg.clone())
        };
        for path in name
            .map(|name| self.paths(&name, Reach::Search))
            .unwrap_or_default()
        {
            self.add(
                ToolName::Read,
                PathValue {
                    filter: Some(Rc::new(SearchFilter {
                        skips_ignored: true,
                        ..SearchFilter::default()
                    })),
                    ..path
                },
                Role::Background,
            );
        }
        // After a colon or `:(magic)`, Git starts at the repository's root.
        let rooted = after_colon.filter(|name| !name.contains(HOLE)).map(|name| {
            name.rsplit(')')
                .next()
                .unwrap_or(name)
                .trim_start_matches('/')
        });
        if let Some((root, name)) = self.dir.and_then(git::work_tree).zip(rooted) {
            self.add(
                ToolName::Read,
                self.path(&root.join(name).to_string_lossy(), Reach::Search),
                Role::Background,
            );
        }
        Vec::new()
    }

    fn add_url(&mut self, arg: &Arg, options: &Options) -> UrlValue {
        let url = UrlValue::new(&arg.text);
        let sent = if options.flag(FlagRole::Sends).is_some() {
            "POST"
        } else {
            "GET"
        };
        let method = options
            .values(FlagRole::Method)
            .last()
            .map_or(sent.to_owned(), |method| method.text.to_uppercase());
        let mut part = Part::new(
            ToolName::Http,
            "url",
            Value::Url(url.clone()),
            Role::Operand,
            self.dir,
        );
        part.fields
            .insert(0, ("method".to_owned(), Value::Text(method)));
        // curl expands braces and ranges in a URL itself.
        let expands = arg
            .text
            .split('?')
            .next()
            .is_some_and(|start| start.contains('{'));
        part.doubt = url
            .doubt
            .clone()
            .filter(|_| arg.is_known())
            .or(expands.then_some(Doubt::Unclear("the URL stands for several")));
        self.parts.push(part);
        if let Some(file) = url.file() {
            self.add(
                ToolName::Read,
                self.path(&file, Reach::Itself),
                Role::Operand,
            );
        }
        url
    }

    /// A path may hide behind `name=`, `@` or `:`.
    fn mention(&mut self, word: &str) -> Vec<PathValue> {
        let is_url = word.contains("://") && !word.contains("file://");
        let pieces = word
            .split(['=', '@', ':', ',', ';', '<'])
            .take(8)
            .filter(|piece| piece.len() < word.len());
        for name in [word]
            .into_iter()
            .chain(pieces)
            .filter(|_| !is_url && word.len() <= crate::limits::PATH_BYTES)
        {
            let name = with_home(Path::new(name), self.view.home());
            let name = name.to_string_lossy();
            if may_name_a_file(&name, self.dir, self.view) && !is_free(&name) {
                self.parts.push(Part {
                    doubt: None,
                    ..Part::file(
                        ToolName::Read,
                        self.path(&name, Reach::Itself),
                        Role::Mention,
                        self.dir,
                    )
                });
            }
        }
        Vec::new()
    }
}

fn filter(options: &Options) -> SearchFilter {
    let is_plain = options.flag(FlagRole::Unhides).is_none() && !options.has_hidden_flags;
    let filter = SearchFilter {
        skips_hidden: is_plain && options.has(Trait::SkipsHidden),
        skips_ignored: is_plain && options.has(Trait::SkipsIgnored),
        excludes: options
            .values(FlagRole::Excludes)
            .map(|glob| glob.text.clone())
            .collect(),
        includes: Vec::new(),
    };
    filter.filtered(
        options
            .values(FlagRole::Includes)
            .map(|glob| glob.text.as_str()),
    )
}
