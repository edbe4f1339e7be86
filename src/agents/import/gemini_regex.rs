//! Gemini CLI's regexes, which are matched on a call's arguments as JSON text.

use super::collected::Translated;
use super::origin::RuleFields;
use crate::text::Cursor;
use crate::verdict::Verdict;

pub const OVER_JSON: &str =
    "it is a pattern for JSON text, which no rule here can match alike; write it again by hand";

/// For an `argsPattern` that names only the command.
pub fn of_arguments(regex: &str, verdict: Verdict) -> Translated<RuleFields> {
    let regex = regex.replace("\\\"", "\"");
    let mut rest = Cursor::new(&regex);
    let names_the_command = rest.eat("\"command\"") && {
        rest.eat("\\s*");
        rest.eat(":")
    };
    rest.eat("\\s*");
    if names_the_command && (rest.rest.is_empty() || rest.eat("\"")) {
        of_command(rest.rest, verdict)
    } else {
        Err(OVER_JSON.to_owned())
    }
}

/// For a `commandRegex`, which starts just inside the command's opening quote.
pub fn of_command(regex: &str, verdict: Verdict) -> Translated<RuleFields> {
    if regex.is_empty() {
        return Ok(Vec::new());
    }
    let regex = regex.replace("\\\"", "\"");
    let (body, end) = match regex.strip_suffix('"') {
        Some(body) => (body, "$"),
        None => (regex.as_str(), ""),
    };
    // In JSON text a quote or a backslash of the command has a backslash before it.
    if body.replace("[^\"]", "").contains('"') || body.contains("\\\\") {
        return Err(OVER_JSON.to_owned());
    }
    let pattern = if verdict == Verdict::Allow {
        format!("re:^(?:{body}{end})")
    } else {
        // There, a choice after an outermost `|` matches anywhere.
        format!("re:^{}{end}", body.replace("[^\"]", "(?s:.)"))
    };
    Ok(vec![("command", pattern)])
}
