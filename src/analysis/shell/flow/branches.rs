//! The branches that a line checks out and pushes to.

use std::path::Path;

use crate::analysis::catalog::program::Trait;
use crate::analysis::catalog::table::{ANY_BRANCH_FLAGS, TAGS_ONLY_FLAGS};
use crate::analysis::command::arg::Arg;
use crate::analysis::command::invocation::Invocation;
use crate::analysis::part::Checkout;
use crate::analysis::part::command::Command;
use crate::analysis::shell::state::{SWITCHES, State, Variable};
use crate::rule::does::Does;
use crate::world::view::CallView;
use crate::world::{Branch, PushSettings};

/// Branches of one push that each get a spelling of their own.
const MOST_BRANCHES: usize = 16;

/// The changes of branch in a line.
///
/// A switch outlives the subshell that makes it. So the walk counts them, and a state says which
/// one it is sure to come after.
#[derive(Default)]
pub struct Switches {
    count: usize,
    last: Checkout,
    is_sure: bool,
    /// The tags that the line has made so far.
    pub tags: Vec<String>,
}

impl Switches {
    pub fn enter(&mut self, state: &State) {
        let known = state.get(SWITCHES).and_then(Variable::text);
        self.is_sure = known == Some(&self.count.to_string());
    }

    pub fn checkout(&self) -> Checkout {
        if self.count == 0 || self.is_sure {
            self.last.clone()
        } else {
            Checkout::Unknown
        }
    }

    /// `after` is the state in which the command has succeeded.
    pub fn note(
        &mut self,
        command: &Command,
        dir: Option<&Path>,
        view: &CallView,
        after: &mut State,
    ) {
        let options = &command.typed.options;
        if options.has(Trait::Tags)
            && let Some((name, _)) = command.typed.operands().first()
        {
            self.tags.push(name.text.clone());
        }
        let moves_head = options
            .form(|form| form.moves_head)
            .unwrap_or(options.has(Trait::MovesHead));
        if options.has(Trait::Switches) {
            self.last = switched_to(command, dir, view).unwrap_or(Checkout::Unknown);
        } else if moves_head && !command.effects.own_does.is_only(Does::LOOKS) {
            self.last = Checkout::Unknown;
        } else {
            return;
        }
        self.count += 1;
        after.set(SWITCHES, Variable::Text(self.count.to_string().into()));
    }
}

fn switched_to(command: &Command, dir: Option<&Path>, view: &CallView) -> Option<Checkout> {
    if command.typed.names_a_repository() || !command.effects.own_does.is_only(Does::COMMITS) {
        return None;
    }
    let name = named_branch(&command.typed)?;
    let is_plain_name = name.is_known()
        && !name.text.contains(['@', '~', '^'])
        && !["-", "HEAD"].contains(&name.text.as_str());
    if !is_plain_name {
        return None;
    }
    Some(Checkout::Switched {
        work_tree: view.work_tree(dir?)?.to_owned(),
        branch: name.text.clone(),
    })
}

/// The value of `-c` or `-b`, or else the one operand.
fn named_branch(typed: &Invocation) -> Option<&Arg> {
    let options = &typed.options;
    for flag in &options.flags {
        if flag.span.start >= options.after_subcommands()
            && let Some(created) = &flag.value
        {
            return Some(created);
        }
    }
    match typed.operands().as_slice() {
        [(only, _)] if options.flags.iter().all(|flag| flag.is_named("-q")) => Some(only),
        _ => None,
    }
}

/// The branches that a push from `dir` would update.
pub fn pushed(
    typed: &Invocation,
    dir: Option<&Path>,
    checkout: &Checkout,
    view: &CallView,
) -> Vec<Branch> {
    let options = &typed.options;
    let is_redirected = typed.names_a_repository() || options.has_flag("-c");
    let push = match dir {
        Some(dir) if !is_redirected => Push {
            settings: view.push_settings(dir),
            current: checkout.branch_at(dir, view),
        },
        _ => Push {
            settings: None,
            current: Branch::Unknown,
        },
    };
    let mut branches = Vec::new();
    for (refspec, _) in typed.operands().into_iter().skip(1) {
        branches.push(push.destination(refspec, dir, view));
    }
    if options.may_be_misread() || options.has_flag_among(ANY_BRANCH_FLAGS) {
        branches.push(Branch::Unknown);
    } else if branches.is_empty() && !options.has_flag_among(TAGS_ONLY_FLAGS) {
        branches.push(push.without_a_refspec());
    }
    branches
}

/// What decides where a push goes, besides its words.
struct Push {
    /// `None` when they cannot be read.
    settings: Option<PushSettings>,
    current: Branch,
}

impl Push {
    fn destination(&self, refspec: &Arg, dir: Option<&Path>, view: &CallView) -> Branch {
        let name = refspec
            .text
            .rsplit(':')
            .next()
            .unwrap_or_default()
            .trim_start_matches('+');
        match name
            .trim_start_matches("refs/")
            .trim_start_matches("heads/")
        {
            _ if !refspec.is_known() || name.is_empty() || name.contains('*') => Branch::Unknown,
            "HEAD" | "@" => self.as_configured(self.current.clone()),
            name if refspec.text.contains(':') => Branch::Named(name.to_owned()),
            name => {
                self.as_configured(dir.map_or(Branch::Unknown, |dir| view.branch_named(name, dir)))
            }
        }
    }

    fn without_a_refspec(&self) -> Branch {
        if self
            .settings
            .as_ref()
            .is_some_and(PushSettings::pushes_only_the_current_branch)
        {
            self.as_configured(self.current.clone())
        } else {
            Branch::Unknown
        }
    }

    /// The settings may send a branch to one of another name.
    fn as_configured(&self, source: Branch) -> Branch {
        match (&self.settings, &source) {
            (Some(settings), Branch::Named(name)) if settings.keeps_the_name(name) => source,
            (Some(_), Branch::None) => source,
            _ => Branch::Unknown,
        }
    }
}

/// `git push origin HEAD:main` as `git push origin main`, for each branch.
pub fn plain_pushes(typed: &Invocation, branches: &[Branch]) -> Vec<Vec<Arg>> {
    let mut start = Vec::new();
    for (at, arg) in typed.args.iter().enumerate() {
        if typed
            .options
            .operands
            .iter()
            .all(|(operand, _)| *operand != at)
        {
            start.push(arg.clone());
        }
    }
    start.push(match typed.operands().first() {
        Some((remote, _)) => Arg::clone(remote),
        None => Arg::literal("origin"),
    });
    let mut pushes = Vec::new();
    for branch in branches.iter().take(MOST_BRANCHES) {
        let name = match branch {
            Branch::Named(name) => Arg::literal(name),
            Branch::Unknown => Arg {
                splits: false,
                ..Arg::unknown("…")
            },
            Branch::None => continue,
        };
        let mut words = start.clone();
        words.push(name);
        pushes.push(words);
    }
    pushes
}
