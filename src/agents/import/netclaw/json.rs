//! What netclaw's two files have in common.

use serde_json::Value;

use crate::agents::import::collected::Import;
use crate::rule::{Rule, ToolName};

/// netclaw's configuration keys ignore case.
pub fn get<'a>(object: &'a Value, key: &str) -> Option<&'a Value> {
    entries(Some(object))
        .find(|(own, _)| own.eq_ignore_ascii_case(key))
        .map(|(_, value)| value)
}

/// Anything but an object has none.
pub fn entries(object: Option<&Value>) -> impl Iterator<Item = (&String, &Value)> {
    object.and_then(Value::as_object).into_iter().flatten()
}

pub fn whole_tool(spelling: &str, import: &mut Import) -> Rule {
    let name = import.tool_name(spelling);
    if name == ToolName::Write {
        import.note(format!(
            "{spelling} becomes `write`, which stands for every way of writing a file"
        ));
    }
    // `web_fetch` keeps its own name, which limits an allow to GET.
    Rule::whole_tool(if name == ToolName::Http {
        spelling
    } else {
        &name
    })
}
