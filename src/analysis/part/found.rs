//! How the gate came upon a part that the call does not name.

use std::rc::Rc;

/// Such a part only ever tightens a verdict.
#[derive(Debug, Clone)]
pub enum Found {
    InBody(Rc<Body>),
    /// A secret file whose lines a search would print.
    BySearch,
    /// A secret file that Git would start to track.
    ByStaging,
}

/// Code that a command runs: a task, a shell script, or an interpreter's inline code.
#[derive(Debug)]
pub struct Body {
    /// As `@inside` spells it: `package.json#build`, `scripts/test.sh` or `inline code`.
    pub name: String,
    pub text: String,
}

impl Body {
    /// Its name, with the first line that holds one of `texts` if it has several lines.
    pub fn place_of(&self, texts: &[&str]) -> String {
        if self.text.trim().contains('\n') {
            for text in texts.iter().filter(|text| !text.is_empty()) {
                let holds_it =
                    |line: &str| !line.trim_start().starts_with('#') && line.contains(text);
                if let Some(index) = self.text.lines().position(holds_it) {
                    return format!("{}, line {}", self.name, index + 1);
                }
            }
        }
        self.name.clone()
    }
}
