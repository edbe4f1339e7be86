//! What a command does in all: it does whatever the commands that it runs do.

use crate::analysis::catalog::program::{Effect, Trait};
use crate::analysis::command::effect::Assessment;
use crate::analysis::command::invocation::{Invocation, is_system_program};
use crate::analysis::part::command::{Command, Effects};
use crate::analysis::place::Place;
use crate::rule::does::Does;

/// A command whose own classes are known, with the commands that it runs.
pub struct WithInner<'a> {
    pub typed: &'a Invocation,
    pub assessment: &'a Assessment,
    pub own_does: Does,
    pub is_fetched: bool,
    pub writes_or_fetches: bool,
    pub fetches_its_command: bool,
    /// True when it does nothing but send literal text to a port of this machine.
    pub only_posts_locally: bool,
    pub inner: &'a [&'a Command],
    pub place: &'a Place,
}

impl WithInner<'_> {
    pub fn effects(&self) -> Effects {
        let own_does = self.corrected_classes();
        let mut own = own_does;
        // From inside another place, the way onward needs an allow of its own.
        if self.opens_a_place() && self.place.is_remote() {
            own |= Does::UNKNOWN;
        }
        let mut does = own;
        for inner in self.inner {
            does |= inner.effects.does;
        }
        let (effect, is_effect_a_guess) = self.riskiest_effect(own);
        Effects {
            effect,
            is_effect_a_guess,
            does: does.without_implied(),
            own_does,
            may_do: self.assessment.may_do,
            has_unknowns: self.assessment.has_unknowns,
            is_transparent: self.is_transparent(own),
            is_fetched: self.is_fetched,
            is_fork_bomb: false,
        }
    }

    /// `npx` installs a tool that the project lacks, and `./ls` is the project's code and not `ls`.
    fn corrected_classes(&self) -> Does {
        if self.fetches_its_command {
            (self.own_does | Does::INSTALLS).without_implied()
        } else if !self.is_system_program() && self.own_does.is_only(Does::LOOKS) {
            Does::BUILDS
        } else {
            self.own_does
        }
    }

    fn is_system_program(&self) -> bool {
        is_system_program(self.typed.program_path())
    }

    fn opens_a_place(&self) -> bool {
        self.typed
            .options
            .entry()
            .is_some_and(|entry| entry.place.is_some())
    }

    /// Harmless but for its files, URLs and inner commands.
    fn is_harmless(&self, own: Does) -> bool {
        self.assessment.effect == Effect::ReadOnly
            && self.is_system_program()
            && own.is_only(Does::LOOKS | Does::EDITS)
    }

    fn is_transparent(&self, own: Does) -> bool {
        let wraps = !self.inner.is_empty();
        let launches_a_tool = self.typed.options.has(Trait::Launches)
            && matches!(self.inner, [tool] if tool.effects.does == Does::BUILDS);
        (self.is_harmless(own) && (self.writes_or_fetches || wraps))
            || (self.opens_a_place() && own.is_only(Does::LOOKS) && wraps)
            || (launches_a_tool && own == Does::BUILDS)
            || self.only_posts_locally
    }

    /// A command is only read-only if it writes and fetches nothing.
    fn own_effect(&self, own: Does) -> Effect {
        if own.contains(Does::DESTROYS) && self.typed.options.has(Trait::Reverts) {
            Effect::Risky
        } else if self.is_harmless(own) && !self.writes_or_fetches && !own.contains(Does::EDITS) {
            Effect::ReadOnly
        } else {
            self.assessment.effect.max(Effect::Ordinary)
        }
    }

    /// Its own or an inner command's, and whether that is only a guess.
    fn riskiest_effect(&self, own: Does) -> (Effect, bool) {
        let own_effect = self.own_effect(own);
        let inner = self.inner.iter().map(|inner| &inner.effects);
        match inner.max_by_key(|effects| (effects.effect, !effects.is_effect_a_guess)) {
            Some(riskiest) if riskiest.effect > own_effect => {
                (riskiest.effect, riskiest.is_effect_a_guess)
            }
            _ => (own_effect, self.assessment.is_guess),
        }
    }
}
