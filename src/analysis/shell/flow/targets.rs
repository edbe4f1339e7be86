//! Where a command that shares sends things: a remote, or a repository.

use std::path::Path;

use crate::analysis::catalog::program::Trait;
use crate::analysis::catalog::table::{REPOSITORY_FLAGS, TAG_FLAGS};
use crate::analysis::command::arg::Arg;
use crate::analysis::command::invocation::Invocation;
use crate::analysis::part::Checkout;
use crate::analysis::part::url::UrlValue;
use crate::rule::wildcard::HOLE;
use crate::world::view::CallView;

/// The target of a command that names no repository.
const THIS_REPOSITORY: &str = "this repository";

/// A command, and what tells where it shares.
pub struct Sharing<'a> {
    pub typed: &'a Invocation,
    pub dir: Option<&'a Path>,
    pub checkout: &'a Checkout,
    /// The tags that the line has made.
    pub new_tags: &'a [String],
    pub view: &'a CallView,
}

impl Sharing<'_> {
    /// Empty for a program whose target the gate does not know.
    pub fn targets(&self) -> Vec<String> {
        let options = &self.typed.options;
        if options.has(Trait::Pushes) {
            vec![self.remote().unwrap_or(HOLE.into())]
        } else if options.any_entry_has(Trait::Forge) {
            self.repositories()
        } else {
            Vec::new()
        }
    }

    /// `origin`, or `origin tags` for a push that sends a tag.
    fn remote(&self) -> Option<String> {
        let operands = self.typed.operands();
        let remote = match operands.first() {
            _ if self.typed.options.may_be_misread() => return None,
            Some((remote, _)) => remote.text.clone(),
            None => self
                .view
                .push_settings(self.dir?)?
                .usual_remote(&self.checkout.branch_at(self.dir?, self.view))?,
        };
        let mut refspecs = operands.iter().skip(1).map(|(refspec, _)| *refspec);
        if self.typed.options.has_flag_among(TAG_FLAGS)
            || refspecs.any(|refspec| self.is_a_tag(refspec))
        {
            return Some(format!("{remote} tags"));
        }
        Some(remote)
    }

    fn is_a_tag(&self, refspec: &Arg) -> bool {
        refspec.text.split(':').any(|name| {
            name == "tag"
                || name.trim_start_matches("refs/").starts_with("tags/")
                || self.new_tags.iter().any(|tag| tag == name)
                || self
                    .dir
                    .is_some_and(|dir| !name.contains(HOLE) && self.view.has_tag(name, dir))
        })
    }

    fn repositories(&self) -> Vec<String> {
        let options = &self.typed.options;
        let mut named = Vec::new();
        for flag in options
            .flags
            .iter()
            .filter(|flag| flag.is_among(REPOSITORY_FLAGS))
        {
            named.extend(flag.value.as_ref().map(|value| value.text.to_lowercase()));
        }
        for (operand, _) in self.typed.operands() {
            if operand.text.contains("://") {
                named.push(repository_at(&UrlValue::new(&operand.text)));
            } else if let Some((repository, _)) = operand.text.split_once('#')
                && repository.contains('/')
            {
                named.push(repository.to_lowercase());
            } else if operand.may_be_flag() {
                named.push(HOLE.into());
            }
        }
        if named.is_empty() {
            named.push(THIS_REPOSITORY.to_owned());
        }
        named
    }
}

/// `https://github.com/acme/app/pull/3` is `acme/app`, as `--repo` spells it.
fn repository_at(url: &UrlValue) -> String {
    let names: Vec<_> = url.path().split('/').skip(1).take(2).collect();
    let repository = names.join("/").to_lowercase();
    if url.host == "github.com" {
        repository
    } else {
        format!("{}/{repository}", url.host)
    }
}
