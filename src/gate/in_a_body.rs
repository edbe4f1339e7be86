//! What the lists say about a part of a script, a task or inline code. Only what is certain counts,
//! and it only tightens.

use std::sync::Arc;

use super::finding::{Finding, Inquiry};
use super::keys;
use super::layers::LayerKind;
use crate::analysis::catalog::program::Trait;
use crate::analysis::part::Role;
use crate::analysis::part::command::Command;
use crate::policy::entry::{Entry, Origin};
use crate::policy::keys::Key;
use crate::policy::packaged::{GATES_GUARD, SECRET_FILES};
use crate::rule::ToolName;
use crate::rule::condition::Condition;
use crate::rule::pattern::Fit;

impl<'a> Inquiry<'a> {
    pub(super) fn find_in_a_body(&self) -> Finding {
        let keys = keys::of_part(self.part, self.matcher.split, self.matcher.catalog);
        let ordered = self.layers.candidates_in(
            &[
                LayerKind::Rules,
                LayerKind::AllowRules,
                LayerKind::DefaultDenies,
            ],
            &keys,
        );
        let first = self.first_that_counts(ordered);
        let mut stops = Vec::from_iter(first);
        for layer in &self.layers.tightening {
            stops.extend(self.first_that_counts(layer.candidates(&keys)));
        }
        stops.retain(|entry| !entry.allows());
        if let Some(entry) = stops
            .iter()
            .filter(|entry| !entry.is_packaged())
            .max_by_key(|entry| entry.verdict)
        {
            return self.stopped_by(entry);
        }
        let is_overridden = |caution: &Entry| {
            first.is_some_and(|rule| {
                rule.allows() && (!rule.is_of_a_preset() || self.may_override(rule, caution))
            })
        };
        stops.extend(
            self.caution(&keys)
                .filter(|caution| !is_overridden(caution)),
        );
        stops.retain(|stop| !self.is_ordinary_work(stop) && !self.is_settled(stop, &keys));
        match stops
            .into_iter()
            .min_by_key(|stop| stop.id() != Some(GATES_GUARD))
        {
            Some(stop) => Finding::Matched(stop.clone()),
            None => Finding::Free,
        }
    }

    fn first_that_counts(&self, mut entries: Vec<&'a Arc<Entry>>) -> Option<&'a Arc<Entry>> {
        entries.retain(|entry| entry.allows() || !self.is_for_all_the_rest(entry));
        self.first_match(entries).certain
    }

    /// A stop such as `exec({})` below a list of allows is for what is unmatched, and that is
    /// ignored in a body.
    fn is_for_all_the_rest(&self, stop: &Entry) -> bool {
        let is_notable = self
            .part
            .command()
            .is_some_and(|command| !command.effects.does.tightening().is_empty());
        stop.rule
            .fields
            .iter()
            .all(|(field, pattern)| match Condition::named(field.name()) {
                Some(Condition::Does | Condition::Effect) => !is_notable,
                Some(_) => false,
                None => pattern.as_str() == "*",
            })
            && stop.scope.folder.is_none()
            && stop.scope.repo.is_none()
    }

    /// Removing what a build makes again, and loading a secret file without printing it.
    fn is_ordinary_work(&self, stop: &Entry) -> bool {
        if let Some(command) = self.part.command() {
            return !matches!(stop.origin, Origin::Guard(_)) && self.only_cleans_up(command);
        }
        let is_only_loaded = self.part.role == Role::Mention || self.part.is_captured;
        stop.id() == Some(SECRET_FILES) && self.part.tool == ToolName::Read && is_only_loaded
    }

    /// A path that is only known at run time is doubt, and that is ignored here too.
    fn only_cleans_up(&self, command: &Command) -> bool {
        let options = &command.typed.options;
        let removes = options
            .form(|form| form.removes)
            .unwrap_or(options.has(Trait::Removes));
        removes
            && command
                .files
                .iter()
                .all(|(_, path)| !path.is_known() || path.is_disposable(&self.matcher.split.view))
    }

    /// Only a grant that was offered for such a finding names the body. One for the whole shell
    /// answers every caution.
    fn is_settled(&self, stop: &Entry, keys: &[Key]) -> bool {
        if stop.id() == Some(GATES_GUARD) {
            return false;
        }
        let mut keys = keys.to_vec();
        keys.push(Key::tool("exec"));
        for grant in self
            .layers
            .candidates_in(&[LayerKind::Rules, LayerKind::Grants], &keys)
        {
            let is_for_a_body = grant.rule.condition(Condition::Inside).is_some()
                && self.matcher.fit(grant, self.part) == Fit::Yes;
            let is_for_everything = grant.tool == ToolName::Exec
                && grant.rule.fields.is_empty()
                && self.matcher.scope_fit(grant, self.part) == Fit::Yes;
            if grant.allows()
                && (is_for_a_body
                    || (is_for_everything && matches!(stop.origin, Origin::Caution(_))))
            {
                return true;
            }
        }
        false
    }
}
