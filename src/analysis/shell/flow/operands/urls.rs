//! The requests that a command makes, and the files that it saves them to.

use super::Lookup;
use crate::analysis::catalog::program::{FlagRole, Operand};
use crate::analysis::command::arg::Arg;
use crate::analysis::command::files::{By, Named};
use crate::analysis::doubt::Doubt;
use crate::analysis::part::path::Reach;
use crate::analysis::part::url::UrlValue;
use crate::analysis::part::{Part, Role, Value};
use crate::rule::ToolName;
use crate::rule::words::base_name;
use crate::text::up_to;

impl Lookup<'_> {
    pub(super) fn add_url(&mut self, named: &Named) {
        let url = UrlValue::new(&named.arg.text);
        let mut request = Part::new(
            ToolName::Http,
            "method",
            Value::Text(self.method()),
            Role::Operand,
            self.dir,
        );
        request
            .fields
            .push(("url".to_owned(), Value::Url(url.clone())));
        request.doubt = doubt_about(&named.arg, &url);
        self.found.parts.push(request);
        if let Some(file) = url.file() {
            self.add(
                ToolName::Read,
                self.path(&file, Reach::Itself),
                Role::Operand,
            );
        }
        if named.kind == Operand::Download {
            self.add_download(&url);
        }
        if let By::Operand(at) = named.by {
            self.found.urls.push((at, url));
        }
    }

    fn method(&self) -> String {
        match self.options.values(FlagRole::Method).last() {
            Some(method) => method.text.to_uppercase(),
            None if self.options.flag(FlagRole::Sends).is_some() => "POST".to_owned(),
            None => "GET".to_owned(),
        }
    }

    fn add_download(&mut self, url: &UrlValue) {
        let folder = self
            .options
            .values(FlagRole::Target)
            .last()
            .map_or(".", |folder| &folder.text);
        let name = match base_name(url.path()) {
            "" => "index.html",
            name => name,
        };
        let path = self.path(&format!("{folder}/{name}"), Reach::Itself);
        self.add(ToolName::Write, path, Role::Operand);
    }
}

fn doubt_about(arg: &Arg, url: &UrlValue) -> Option<Doubt> {
    if arg.is_known() && url.doubt.is_some() {
        return url.doubt.clone();
    }
    // curl expands braces and ranges in a URL itself.
    if up_to(&arg.text, &['?']).contains('{') {
        return Some(Doubt::Unclear("the URL stands for several"));
    }
    None
}
