//! The branches that a line checks out and pushes to.

use std::path::Path;
use std::rc::Rc;

use crate::analysis::catalog::program::Trait;
use crate::analysis::command::arg::Arg;
use crate::analysis::part::command::Command;
use crate::analysis::part::{Part, Switch};
use crate::analysis::shell::state::{SWITCHES, State, Variable};
use crate::rule::does::Does;
use crate::world::git::{
    Branch, {self},
};
use crate::world::view::CallView;

/// A switch outlives the subshell that makes it, so the walk counts them, and a state says which one it is sure of.
#[derive(Default)]
pub struct Switches {
    count: usize,
    last: Rc<Switch>,
    is_sure: bool,
}

impl Switches {
    pub fn enter(&mut self, state: &State) {
        self.is_sure = state
            .get(SWITCHES)
            .and_then(Variable::text)
            .and_then(|count| count.parse().ok())
            == Some(self.count);
    }

    pub fn current(&self) -> Option<Rc<Switch>> {
        (self.count > 0).then(|| {
            if self.is_sure {
                self.last.clone()
            } else {
                Rc::default()
            }
        })
    }

    /// `after` is the state in which the command has succeeded.
    pub fn note(&mut self, command: &Command, dir: Option<&Path>, after: &mut State) {
        let options = &command.options;
        let moves_head = options
            .form(|form| form.moves_head)
            .unwrap_or(options.has(Trait::MovesHead));
        if options.has(Trait::Switches) || (moves_head && !command.own_does.is_only(Does::LOOKS)) {
            let tree = dir
                .and_then(git::work_tree)
                .filter(|_| options.has(Trait::Switches) && !command.names_a_repository());
            self.last = Rc::new(tree.map(Path::to_owned).zip(target(command)));
            self.count += 1;
            after.set(SWITCHES, Variable::Text(self.count.to_string().into()));
        }
    }
}

/// The value of `-c` or `-b`, or else the one operand.
fn target(command: &Command) -> Option<String> {
    let options = &command.options;
    let mut operands = options.given(&command.args).map(|(arg, _)| arg);
    let only = operands.next().filter(|_| {
        operands.next().is_none()
            && options
                .flags
                .iter()
                .all(|flag| flag.names.contains(&"-q".to_owned()))
    });
    let created = options
        .flags
        .iter()
        .filter(|flag| flag.span.start >= options.after_subcommands())
        .find_map(|flag| flag.value.as_ref());
    let name = created
        .or(only)
        .filter(|_| command.own_does.is_only(Does::COMMITS))?;
    (name.is_known()
        && !name.text.contains(['@', '~', '^'])
        && !["-", "HEAD"].contains(&name.text.as_str()))
    .then(|| name.text.clone())
}

/// The branches that a push would update.
pub fn pushed(command: &Command, part: &Part, view: &CallView) -> Vec<Branch> {
    let options = &command.options;
    let is_plain = part
        .dir
        .as_deref()
        .is_some_and(|dir| git::pushes_plainly(dir, view.home()))
        && !command.names_a_repository()
        && !options.has_flag("-c");
    let current = || {
        if is_plain {
            part.branch()
        } else {
            Branch::Unknown
        }
    };
    let destination = |refspec: &Arg| {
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
            "HEAD" | "@" => current(),
            _ if !is_plain && !refspec.text.contains(':') => Branch::Unknown,
            name => Branch::Named(name.to_owned()),
        }
    };
    let mut branches: Vec<_> = options
        .given(&command.args)
        .skip(1)
        .map(|(refspec, _)| destination(refspec))
        .collect();
    let may_shift = options.flags.iter().any(|flag| flag.may_take_next());
    if options.has_hidden_flags
        || may_shift
        || ["--all", "--mirror", "--repo"]
            .iter()
            .any(|flag| options.has_flag(flag))
    {
        branches.push(Branch::Unknown);
    } else if branches.is_empty() && !options.has_flag("--tags") {
        branches.push(current());
    }
    branches
}

/// `git push origin HEAD:main` as `git push origin main`, for each branch.
pub fn plain_pushes(command: &Command) -> Vec<Vec<Arg>> {
    let options = &command.options;
    let is_operand = |at: &usize| options.operands.iter().any(|(own, _)| own == at);
    let flags = || {
        (0..command.args.len())
            .filter(|at| !is_operand(at))
            .filter_map(|at| command.args.get(at).cloned())
    };
    let remote = options
        .given(&command.args)
        .next()
        .map_or_else(|| Arg::literal("origin"), |(remote, _)| remote.clone());
    let name = |branch: &Branch| match branch {
        Branch::Named(name) => Some(Arg::literal(name)),
        Branch::Unknown => Some(Arg {
            splits: false,
            ..Arg::unknown("…")
        }),
        Branch::None => None,
    };
    let branches = command
        .pushes
        .iter()
        .flatten()
        .take(MOST_BRANCHES)
        .filter_map(name);
    branches
        .map(|branch| flags().chain([remote.clone(), branch]).collect())
        .collect()
}

const MOST_BRANCHES: usize = 16;
