//! The flags that several commands share.

use std::path::PathBuf;

use clap::Args;
use clap::builder::{PossibleValuesParser, TypedValueParser};

use crate::agents::hosts::reply::Unmatched;
use crate::agents::install::command::HookFlags;
use crate::agents::intercept::Setup;
use crate::call::Location;
use crate::error::{Error, Result};
use crate::policy::time::parse_wait;
use crate::store::Store;
use crate::store::service::{Service, Settings};
use crate::verdict::{Audience, Mode};
use crate::world::view::CallView;

/// `--wait`
#[derive(Debug, Clone, Copy, Default, Args)]
pub struct Wait {
    /// Send a call that asks to `callgate inbox`, and wait this long for the answer: 90s, 10m, or 0
    #[arg(long = "wait", value_name = "TIME", value_parser = parse_wait)]
    pub seconds: Option<u64>,
}

// What `hook` takes, and `install` hands on to it.
#[derive(Debug, Default, Args)]
pub struct HookBehaviour {
    /// What to do with a call that no rule matches [default: auto]
    #[arg(long, value_enum)]
    pub unmatched: Option<Unmatched>,
    /// Give no opinion, and only record what the verdict would have been
    #[arg(long)]
    pub observe: bool,
    #[command(flatten)]
    pub wait: Wait,
}

// Which of a host's files `install` and `uninstall` are about.
#[derive(Args)]
pub struct Target {
    /// Use this project's settings, not the user's
    #[arg(long)]
    pub project: bool,
    /// Print the settings as they would be, and change nothing
    #[arg(long)]
    pub dry_run: bool,
}

impl Target {
    pub fn project(&self, shared: &Shared) -> Result<Option<PathBuf>> {
        if self.project {
            shared.project_root().map(Some)
        } else {
            Ok(None)
        }
    }
}

impl Shared {
    pub fn store(&self) -> Result<Store> {
        Store::locate(self.rules.as_deref())
    }

    /// The file that `--rules` names, as an absolute path.
    pub fn named_rules(&self) -> Result<Option<PathBuf>> {
        match self.rules {
            Some(_) => Ok(Some(self.store()?.rules)),
            None => Ok(None),
        }
    }

    pub fn mode(&self) -> Option<Mode> {
        if self.yolo {
            Some(Mode::Yolo)
        } else {
            self.approval
        }
    }

    pub fn settings(&self) -> Settings {
        Settings {
            mode: self.mode(),
            audience: self.audience.unwrap_or_default(),
            is_unattended: self.unattended,
            needs_file: self.rules.is_some(),
            ..Settings::default()
        }
    }

    pub fn service(&self) -> Result<Service> {
        Ok(Service::new(self.store()?, self.settings()))
    }

    /// For a command that may create the file which `--rules` names.
    pub fn service_for_editing(&self) -> Result<Service> {
        Ok(Service::new(
            self.store()?,
            Settings {
                needs_file: false,
                ..self.settings()
            },
        ))
    }

    /// `name` is the front end's name in the ledger.
    pub fn setup(&self, name: &'static str, wait: Wait) -> Setup {
        Setup {
            name,
            rules: self.rules.clone(),
            settings: self.settings(),
            location: self.location(),
            wait: wait.seconds,
            observes: false,
            records: true,
        }
    }

    pub fn hook_flags(&self, behaviour: &HookBehaviour) -> Result<HookFlags> {
        Ok(HookFlags {
            rules: self.named_rules()?,
            mode: self.mode(),
            audience: self.audience,
            unmatched: behaviour.unmatched,
            wait: behaviour.wait.seconds,
            is_unattended: self.unattended,
            observes: behaviour.observe,
        })
    }

    pub fn location(&self) -> Location {
        Location::in_folder(self.cwd.as_deref())
    }

    pub fn project_root(&self) -> Result<PathBuf> {
        match CallView::current(&self.location()).root() {
            Some(root) => Ok(root.to_owned()),
            None => Err(Error::new("the working directory is gone")),
        }
    }

    /// The user's file, or this project's, whether or not it exists.
    pub fn policy_file(&self, of_the_project: bool) -> Result<PathBuf> {
        let store = self.store()?;
        if of_the_project {
            store.project_file_to_write(&CallView::current(&self.location()))
        } else {
            Ok(store.rules)
        }
    }
}

#[derive(Debug, Clone, Default, Args)]
#[command(next_help_heading = "Shared options")]
pub struct Shared {
    /// The rule file [default: ~/.callgate/approvals.yaml]
    #[arg(long, global = true, value_name = "FILE")]
    pub rules: Option<PathBuf>,
    /// Use this mode in place of the file's
    #[arg(long, global = true, value_name = "MODE", ignore_case = true)]
    #[arg(value_parser = one_of::<Mode>(Mode::WORDS))]
    approval: Option<Mode>,
    /// Allow everything; needs ALLOW_AUTONOMOUS=true
    #[arg(long, global = true, conflicts_with = "approval")]
    yolo: bool,
    /// Who triggers the calls
    #[arg(long, global = true, ignore_case = true)]
    #[arg(value_parser = one_of::<Audience>(Audience::WORDS))]
    pub audience: Option<Audience>,
    /// Nobody can answer, so deny whatever would ask
    #[arg(long, global = true)]
    pub unattended: bool,
    /// The working directory for calls that name none
    #[arg(long, global = true, value_name = "DIR")]
    pub cwd: Option<PathBuf>,
}

pub fn one_of<T: std::str::FromStr<Err = Error> + Clone + Send + Sync + 'static>(
    words: &'static [&'static str],
) -> impl TypedValueParser<Value = T> {
    PossibleValuesParser::new(words).try_map(|word| word.parse::<T>())
}
