//! The private parsers, for the fuzzer.

use std::path::Path;

use crate::agents::hosts::Host;
use crate::agents::import::Import;
use crate::analysis::search::pattern::{Syntax, TextPattern};
use crate::analysis::{inline_code, secret};
use crate::policy::Policy;

/// No parser panics on `text`, and a host's file that takes the hook gives it up again.
pub fn check_parsers(text: &str) {
    secret::mask(text);
    inline_code::search(text, text.len().is_multiple_of(2));
    for syntax in [Syntax::Basic, Syntax::Extended, Syntax::Fixed] {
        let pattern = TextPattern {
            patterns: vec![text.to_owned()],
            syntax,
            ignores_case: true,
        };
        pattern.may_match("NAME=value");
    }
    if let Ok(mut fields) = serde_json::from_str(text) {
        secret::mask_fields("a", &mut fields);
    }
    if let Ok(fields) = crate::agents::mcp::rpc::Fields::parse(text) {
        fields.with("id", None);
    }
    crate::agents::hosts::HookEvent::read(text, None).ok();
    for name in [
        ".claude/settings.json",
        ".cursor/cli.json",
        "a.rules",
        "a.toml",
        "opencode.json",
    ] {
        Import::read(text, &Path::new("/nowhere").join(name), &Policy::default()).ok();
    }
    let hook = crate::agents::hosts::protocol::Hook {
        command: "callgate hook".to_owned(),
        blocks: true,
        wait: 0,
    };
    let path = Path::new("a.json");
    if let Ok(installed) = Host::Gemini.with_hook(Some(text), path, &hook) {
        assert!(
            crate::agents::install::uninstall::without_callgate(
                path,
                Some(&installed),
                &Default::default()
            )
            .is_ok()
        );
    }
}
