//! The settings of Git that decide where a push goes. They are read only for a push.

use std::path::{Path, PathBuf};

use gix_config::file::{Metadata, includes, init};
use gix_config::{File, Source};

use super::{Branch, Discovery, GitFolders};
use crate::input::read_bytes;
use crate::world::view::CallView;

/// Where Git itself keeps the system's settings, on Linux and with each usual build for macOS.
const SYSTEM_FILES: [&str; 5] = [
    "/Library/Developer/CommandLineTools/usr/share/git-core/gitconfig",
    "/Applications/Xcode.app/Contents/Developer/usr/share/git-core/gitconfig",
    "/opt/homebrew/etc/gitconfig",
    "/usr/local/etc/gitconfig",
    "/etc/gitconfig",
];

/// What Git's configuration says about a push that names no destination branch.
pub struct PushSettings(File);

impl PushSettings {
    /// True when `git push` with no refspec updates only the branch of the current one's name.
    pub fn pushes_only_the_current_branch(&self) -> bool {
        self.default_mode() != "matching"
    }

    /// True when `git push origin NAME` updates the remote's branch of that same name.
    pub fn keeps_the_name(&self, branch: &str) -> bool {
        if self.has_a_remote_that_redirects() {
            return false;
        }
        if !matches!(self.default_mode().as_str(), "upstream" | "tracking") {
            return true;
        }
        let own_name = format!("refs/heads/{branch}");
        let upstreams = self
            .0
            .strings(format!("branch.{branch}.merge").as_str())
            .unwrap_or_default();
        !upstreams.is_empty() && upstreams.iter().all(|upstream| *upstream == own_name)
    }

    /// The remote of a `git push` that names none.
    pub fn usual_remote(&self, branch: &Branch) -> Option<String> {
        let branch = match branch {
            Branch::Named(name) => name.as_str(),
            Branch::None => "",
            Branch::Unknown => return None,
        };
        let keys = [
            format!("branch.{branch}.pushRemote"),
            "remote.pushDefault".to_owned(),
            format!("branch.{branch}.remote"),
        ];
        let named = keys.iter().find_map(|key| self.0.string(key.as_str()));
        Some(named.map_or("origin".to_owned(), |name| name.to_string()))
    }

    pub(super) fn ignore_file(&self) -> Option<PathBuf> {
        Some(self.0.string("core.excludesFile")?.to_string().into())
    }

    fn default_mode(&self) -> String {
        self.0
            .string("push.default")
            .unwrap_or_default()
            .to_string()
            .to_lowercase()
    }

    fn has_a_remote_that_redirects(&self) -> bool {
        let Some(remotes) = self.0.sections_by_name("remote") else {
            return false;
        };
        for remote in remotes {
            let name = remote.header().subsection_name();
            let is_mirror = self.0.boolean_by("remote", name, "mirror");
            if remote.contains_value_name("push") || !matches!(is_mirror, Ok(None | Some(false))) {
                return true;
            }
        }
        false
    }
}

impl CallView {
    /// The settings that hold in `folder`. `None` if some of them cannot be read.
    pub fn push_settings(&self, folder: &Path) -> Option<PushSettings> {
        let folders = match self.discover(folder) {
            Discovery::Found(folders) => Some(folders),
            Discovery::Nothing => None,
            Discovery::Unknown => return None,
        };
        let mut config = File::new(Metadata::api());
        for path in self.config_files(folders.as_ref()) {
            self.append_file(&mut config, path)?;
        }
        self.append_variables(&mut config)?;
        self.follow_includes(&mut config, folders.as_ref())?;
        Some(PushSettings(config))
    }

    /// In Git's order, in which a later file overrides an earlier one.
    fn config_files(&self, folders: Option<&GitFolders>) -> Vec<PathBuf> {
        let mut files = Vec::new();
        if !self.is_switched_on("GIT_CONFIG_NOSYSTEM") {
            match (self.world.variable)("GIT_CONFIG_SYSTEM") {
                Some(file) => files.push(file.into()),
                None => files.extend(SYSTEM_FILES.map(PathBuf::from)),
            }
        }
        if let Some(file) = (self.world.variable)("GIT_CONFIG_GLOBAL") {
            files.push(file.into());
        } else {
            if let Some(folder) = self.world.path_in("XDG_CONFIG_HOME") {
                files.push(folder.join("git/config"));
            } else if let Some(home) = self.home() {
                files.push(home.join(".config/git/config"));
            }
            if let Some(home) = self.home() {
                files.push(home.join(".gitconfig"));
            }
        }
        if let Some(folders) = folders {
            files.push(folders.common.join("config"));
            if has_worktree_config(folders) {
                files.push(folders.own.join("config.worktree"));
            }
        }
        files
    }

    fn is_switched_on(&self, variable: &str) -> bool {
        let value = (self.world.variable)(variable).unwrap_or_default();
        ["1", "true", "yes", "on"]
            .iter()
            .any(|yes| value.eq_ignore_ascii_case(yes))
    }

    fn append_file(&self, config: &mut File, path: PathBuf) -> Option<()> {
        self.spend_git_file()?;
        let is_missing = path.try_exists().is_ok_and(|exists| !exists);
        if is_missing || path == Path::new("/dev/null") {
            return Some(());
        }
        config.append(parse(path)?).ok()?;
        Some(())
    }

    /// The settings in `GIT_CONFIG_KEY_n` and `GIT_CONFIG_VALUE_n`.
    fn append_variables(&self, config: &mut File) -> Option<()> {
        // Git hands its `-c` flags down in this one, in a form of its own.
        if self.world.path_in("GIT_CONFIG_PARAMETERS").is_some() {
            return None;
        }
        let Some(count) = self.world.path_in("GIT_CONFIG_COUNT") else {
            return Some(());
        };
        let variable = |name: String| (self.world.variable)(&name)?.into_string().ok();
        for number in 0..count.to_str()?.parse::<usize>().ok()? {
            let key = variable(format!("GIT_CONFIG_KEY_{number}"))?;
            let value = variable(format!("GIT_CONFIG_VALUE_{number}"))?;
            let mut setting = File::new(Metadata::from(Source::Env));
            setting.set_raw_value(key.as_str(), value.as_str()).ok()?;
            config.append(setting).ok()?;
        }
        Some(())
    }

    /// Reads the files that `include` and `includeIf` name.
    fn follow_includes(&self, config: &mut File, folders: Option<&GitFolders>) -> Option<()> {
        let head = match folders.map(|folders| self.checked_out(folders)) {
            Some(Branch::Named(name)) => Some(format!("refs/heads/{name}")),
            Some(Branch::Unknown) => return None,
            Some(Branch::None) | None => None,
        };
        let mut conditions = includes::conditional::Context::default();
        if let Some(folders) = folders {
            conditions.git_dir = Some(&folders.own);
        }
        if let Some(head) = &head {
            conditions.branch_name = Some(head.as_str().try_into().ok()?);
        }
        let paths = gix_config::path::interpolate::Context {
            home_dir: self.home(),
            ..Default::default()
        };
        let mut includes = includes::Options::follow(paths, conditions);
        // Outside a repository no `includeIf "gitdir:..."` holds, which is no fault.
        includes.err_on_interpolation_failure = folders.is_some();
        includes.err_on_missing_config_path = folders.is_some();
        config
            .resolve_includes(init::Options {
                includes,
                ..Default::default()
            })
            .ok()
    }
}

/// Git reads `config.worktree` only where the repository's own file says so.
fn has_worktree_config(folders: &GitFolders) -> bool {
    if !folders.own.join("config.worktree").exists() {
        return false;
    }
    let Some(shared) = parse(folders.common.join("config")) else {
        return true;
    };
    !matches!(
        shared.boolean("extensions.worktreeConfig"),
        Ok(None | Some(false))
    )
}

fn parse(path: PathBuf) -> Option<File> {
    if !path.is_file() {
        return None;
    }
    let bytes = read_bytes(&path).ok()??;
    let origin = Metadata::from(Source::Local).at(path);
    File::from_bytes_no_includes(&bytes, origin, init::Options::default()).ok()
}
