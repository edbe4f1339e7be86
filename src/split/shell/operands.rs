//! The files and URLs that a command names.

use std::path::{Path, PathBuf};

use super::arg::Arg;
use super::command::Command;
use super::files::is_free;
use super::walk::Walker;
use crate::profile::program::{Class, Listing, Operand, Trait};
use crate::rule::wildcard::HOLE;
use crate::rule::words::base_name;
use crate::split::may_name_a_file;
use crate::split::part::{Part, Role, Value};
use crate::split::path::{PathValue, Reach};
use crate::split::site::with_home;
use crate::split::url::UrlValue;

/// Collects the parts for one command's operands.
pub struct Named<'w, 'a> {
    walker: &'w Walker<'a>,
    dir: Option<&'w Path>,
    is_recursive: bool,
    follows_links: bool,
    pub parts: Vec<Part>,
    /// Names that the command makes lead elsewhere.
    pub relinked: Vec<PathBuf>,
    /// The folders and files that it reads, for a command that lists them.
    read: Vec<Option<PathBuf>>,
}

impl<'w, 'a> Named<'w, 'a> {
    pub fn by(command: &mut Command, dir: Option<&'w Path>, walker: &'w Walker<'a>) -> Self {
        let options = &command.options;
        let is_recursive = options.flag(Class::Recursive).is_some()
            || options.entry().is_some_and(|entry| entry.recursive.has("always"));
        let follows_links =
            options.flag(Class::Follows).is_some() || options.entry().is_some_and(|entry| entry.follows.has("always"));
        let mut named = Self {
            walker,
            dir,
            is_recursive,
            follows_links,
            parts: Vec::new(),
            relinked: Vec::new(),
            read: Vec::new(),
        };
        named.add_flag_values(command);
        named.add_operands(command);
        named
    }

    /// True when the command writes or fetches something.
    pub fn has_effects(&self) -> bool {
        self.parts.iter().any(|part| part.tool != "read")
    }

    /// The folders under which lie the files that a listing command prints.
    pub fn listing(&self, command: &Command) -> Option<Vec<PathBuf>> {
        let options = &command.options;
        let read: Vec<_> = self
            .read
            .iter()
            .cloned()
            .collect::<Option<_>>()
            .filter(|read: &Vec<_>| !read.is_empty())
            .unwrap_or_default();
        match options.form(|form| form.lists).or(options.entry()?.lists)? {
            _ if self.read.contains(&None) => None,
            Listing::Names if read.is_empty() || read.iter().any(|path| path.is_dir()) => {
                Some([read, vec![self.dir?.to_owned()]].concat())
            }
            Listing::Paths | Listing::Names => Some(read).filter(|read| !read.is_empty()),
            Listing::Text => None,
        }
    }

    fn paths(&self, arg: &Arg, reach: Reach) -> Vec<PathValue> {
        if arg.under.is_empty() {
            let is_stream = arg.text == "-" || is_free(&arg.text);
            return (!is_stream).then(|| self.walker.path(&arg.text, self.dir).reaching(reach)).into_iter().collect();
        }
        arg.under.iter().map(|folder| self.walker.path(&folder.to_string_lossy(), None).reaching(Reach::Some)).collect()
    }

    fn add(&mut self, tool: &str, path: PathValue, role: Role) {
        self.parts.push(Part::file(tool, path, role, self.dir));
    }

    fn add_flag_values(&mut self, command: &Command) {
        for flag in &command.options.flags {
            let Some(value) = &flag.value else {
                // An unknown flag may have a path attached, as in `-i/path`.
                let attached = command
                    .args
                    .get(flag.span.start)
                    .filter(|_| flag.names.iter().any(|name| name == "-/" || name == "-~"));
                attached.and_then(|arg| arg.text.get(2..)).into_iter().for_each(|path| self.mention(path));
                continue;
            };
            for (class, tool, role) in [(Class::Reads, "read", Role::Operand), (Class::Writes, "write", Role::Needed)] {
                for path in if flag.is(class) { self.paths(value, Reach::Itself) } else { Vec::new() } {
                    self.add(tool, path, role);
                }
            }
            let is_opaque = !flag.is(Class::Code) && !flag.classes.iter().any(|class| class.is_harmless());
            let may_be_operand = flag.classes == [Class::Safe]
                && flag.span.len() > 1
                && command.options.is_late(flag)
                && command.options.operands.iter().any(|(_, kind)| kind.is_file())
                && !self.is_recursive;
            if flag.is(Class::Urls) {
                self.add_url(value, command);
            } else if is_opaque || may_be_operand {
                self.mention(&value.text);
            }
        }
    }

    fn add_operands(&mut self, command: &mut Command) {
        let (mut files, mut urls, mut sources) = (Vec::new(), Vec::new(), Vec::new());
        for (at, kind) in command.options.operands.iter().copied() {
            let Some(arg) = command.args.get(at) else { continue };
            match kind {
                Operand::Other => {
                    // It may be what a link is to lead to.
                    sources.extend(command.options.has(Trait::Links).then_some((arg, kind)));
                    self.mention(&arg.text);
                }
                Operand::Script => command.args.iter().skip(at).for_each(|word| self.mention(&word.text)),
                Operand::Name => self.add_name(arg),
                Operand::Url => urls.push((at, self.add_url(arg, command))),
                Operand::Into => {
                    files.extend(self.add_destination(arg, &sources, command).into_iter().map(|path| (at, path)))
                }
                kind if kind.is_file() => {
                    sources.push((arg, kind));
                    files.extend(self.add_file(arg, kind).into_iter().map(|path| (at, path)));
                }
                _ => {}
            }
        }
        let kinds = command.options.operand_kinds().map_or(&[][..], |kinds| kinds.kinds());
        let implicit = command.options.entry().and_then(|entry| entry.implicit.as_ref());
        let implicit =
            implicit.map(|path| Arg::literal(path.replace("$TMPDIR", &std::env::temp_dir().to_string_lossy())));
        if let Some(target) = command.options.values(Class::Target).last() {
            files.extend(
                self.add_destination(target, &sources, command).into_iter().map(|path| (command.args.len(), path)),
            );
        } else if let (Some(implicit), Some(Operand::Into), [_]) =
            (&implicit, kinds.last(), command.options.operands.as_slice())
        {
            self.add_destination(implicit, &sources, command);
        } else if let (Some(implicit), Some(kind), []) = (&implicit, kinds.last(), sources.as_slice()) {
            // grep reads standard input unless it is recursive; ls reads the folder either way.
            if self.is_recursive || kinds.len() == 1 {
                let first = self.parts.len();
                self.add_file(implicit, *kind);
                self.parts
                    .iter_mut()
                    .skip(first)
                    .filter(|part| part.tool == "read")
                    .for_each(|part| part.role = Role::Background);
            }
        }
        (command.files, command.urls) = (files, urls);
    }

    fn add_file(&mut self, arg: &Arg, kind: Operand) -> Vec<PathValue> {
        let reach = match kind {
            Operand::Move => Reach::All,
            _ if !self.is_recursive => Reach::Itself,
            Operand::Read => Reach::Search,
            _ => Reach::All,
        };
        let paths = self.paths(arg, reach);
        for path in &paths {
            if kind != Operand::Write {
                self.read.push(path.known().map(Path::to_owned));
                self.add("read", path.clone(), Role::Operand);
                self.add_followed_links(path);
            }
            if matches!(kind, Operand::Write | Operand::Edit | Operand::Move) {
                self.add("write", path.clone(), Role::Operand);
            }
            // Moving or editing a link replaces the link itself.
            if let Some(link) = self.link_itself(path).filter(|_| matches!(kind, Operand::Edit | Operand::Move)) {
                self.add(
                    "write",
                    PathValue { resolved: link.to_string_lossy().into_owned(), ..path.clone() },
                    Role::Operand,
                );
            }
        }
        paths
    }

    /// A link under a folder can take a recursive read anywhere.
    fn add_followed_links(&mut self, path: &PathValue) {
        let Some(folder) = path.known().filter(|_| self.follows_links && path.reach != Reach::Itself) else { return };
        let Some(links) = self.walker.site.links_out_of(folder) else {
            let doubt = "it follows links, and the folder is too large to check them".to_owned();
            self.parts.last_mut().into_iter().for_each(|part| part.doubt = Some(doubt.clone()));
            return;
        };
        for link in links {
            let target = self.walker.path(&link.to_string_lossy(), None).reaching(path.reach);
            self.read.push(target.known().map(Path::to_owned));
            self.add("read", target, Role::Background);
        }
    }

    fn link_itself(&self, path: &PathValue) -> Option<PathBuf> {
        let typed = self.dir.filter(|_| !path.aliases.is_empty())?.join(&path.typed);
        Some(self.walker.site.real(typed.parent()?)?.join(typed.file_name()?)).filter(|link| link.is_symlink())
    }

    /// Sources land inside a folder, or take the place of anything else.
    fn add_destination(&mut self, arg: &Arg, sources: &[(&Arg, Operand)], command: &Command) -> Vec<PathValue> {
        let destinations = self.paths(arg, Reach::Itself);
        for destination in &destinations {
            let on_disk = Path::new(&destination.resolved);
            let is_folder = on_disk.is_dir() && !command.options.has_flag("-T");
            let is_inside = is_folder || sources.len() > 1 || command.options.flag(Class::Target).is_some();
            for (source, kind) in sources {
                let is_tree = (self.is_recursive || *kind == Operand::Move)
                    && !self.dir.is_some_and(|dir| dir.join(&source.text).is_file());
                let reach = if is_tree || !source.under.is_empty() { Reach::All } else { Reach::Itself };
                let name = if source.under.is_empty() { base_name(source.text.trim_end_matches('/')) } else { "." };
                let inside = self.walker.path(&format!("{}/{name}", destination.typed), self.dir).reaching(reach);
                let replaced = destination.clone().reaching(destination.reach_or(reach));
                let (main, other) = if is_inside { (inside, replaced) } else { (replaced, inside) };
                // The line may yet make the folder, and BSD cp pours `dir/` straight into it.
                if (!is_inside && !on_disk.is_file())
                    || (is_tree && *kind == Operand::Copy && source.text.ends_with('/'))
                {
                    self.add("write", other, Role::Background);
                }
                if command.options.has(Trait::Links) || self.may_copy_a_link(source) {
                    self.relinked.extend(main.known().map(Path::to_owned).into_iter().chain(self.link_itself(&main)));
                }
                self.add("write", main, Role::Operand);
            }
        }
        destinations
    }

    /// The copy of a link is a link, and leads wherever that did.
    fn may_copy_a_link(&self, source: &Arg) -> bool {
        let Some(source) = self.dir.map(|dir| dir.join(&source.text)) else { return self.is_recursive };
        let is_linked_by_line = |real: PathBuf| self.walker.relinked.iter().any(|(name, _)| name.starts_with(&real));
        let site = self.walker.site;
        let holds_link = || {
            site.real(&source).is_none_or(is_linked_by_line)
                || site.links_under(&source).is_none_or(|links| !links.is_empty())
        };
        source.is_symlink() || (self.is_recursive && holds_link())
    }

    /// A revision or a path; `rev:path` reads the path as well.
    fn add_name(&mut self, arg: &Arg) {
        let after_colon = arg.text.rsplit_once(':').map(|(_, path)| path).filter(|path| !path.is_empty());
        let exists = |name: &str| self.dir.is_some_and(|dir| dir.join(name).symlink_metadata().is_ok());
        let name = after_colon.or(Some(arg.text.as_str()).filter(|name| name.starts_with(['/', '.']) || exists(name)));
        let name = if arg.under.is_empty() {
            name.filter(|name| !name.contains(HOLE)).map(Arg::literal)
        } else {
            Some(arg.clone())
        };
        for path in name.map(|name| self.paths(&name, Reach::Search)).unwrap_or_default() {
            self.add("read", path, Role::Background);
        }
    }

    fn add_url(&mut self, arg: &Arg, command: &Command) -> UrlValue {
        let url = UrlValue::new(&arg.text);
        let options = &command.options;
        let sent = if options.flag(Class::Sends).is_some() { "POST" } else { "GET" };
        let method = options.values(Class::Method).last().map_or(sent.to_owned(), |method| method.text.to_uppercase());
        let mut part = Part::new("http", "url", Value::Url(url.clone()), Role::Operand, self.dir);
        part.fields.insert(0, ("method".to_owned(), Value::Text(method)));
        // curl expands braces and ranges in a URL itself.
        let expands = arg.text.split('?').next().is_some_and(|start| start.contains('{'));
        part.doubt =
            url.doubt.filter(|_| arg.is_known()).or(expands.then_some("the URL stands for several")).map(str::to_owned);
        self.parts.push(part);
        if let Some(file) = url.file() {
            self.add("read", self.walker.path(&file, self.dir), Role::Operand);
        }
        url
    }

    /// A path may hide behind `name=`, `@` or `:`.
    fn mention(&mut self, word: &str) {
        if word.len() > crate::limits::PATH_BYTES || (word.contains("://") && !word.contains("file://")) {
            return;
        }
        let pieces = word.split(['=', '@', ':', ',']).take(8).filter(|piece| piece.len() < word.len());
        for name in [word].into_iter().chain(pieces) {
            let name = with_home(Path::new(name), self.walker.site.home.as_deref());
            let name = name.to_string_lossy();
            if may_name_a_file(&name, self.dir) && !is_free(&name) {
                self.parts.push(Part {
                    doubt: None,
                    ..Part::file("read", self.walker.path(&name, self.dir), Role::Mention, self.dir)
                });
            }
        }
    }
}
