//! Calls and policies from a small vocabulary, so that rules often meet calls and one another.

use std::fmt::Debug;

use proptest::collection::vec;
use proptest::prelude::*;
use proptest::sample::select;
use serde_json::{Map, Value};

use crate::text::double_quoted;
use crate::{Call, Rule};

const STARTS: &[&str] = &[
    "git",
    "git push",
    "git push",
    "git status",
    "git -C src push",
    "/usr/bin/git push",
    "GIT push",
    "npm",
    "npm i",
    "npm install",
    "npm test",
    "npm run",
    "npm run x",
    "npm rum --silent x",
    "yarn x",
    "git push origin",
    "git add",
    "git add b",
    "CI=1 npm test",
    "A=1 npm test",
    "rm",
    "rm -rf",
    "cat",
    "mkdir",
    "acme",
    "acme deploy",
    "./acme deploy",
    "'acme' deploy",
    "npx acme",
    "timeout 5 acme",
    "uv run acme",
    "sudo acme",
    "curl",
    "NPM i",
    "npm -g install",
    "cargo +nightly",
    "cargo +nightly test",
    "tar xf",
    "tar -f x -x",
];
const WORDS: &[&str] = &[
    "x",
    "x",
    "origin",
    "deploy",
    "-f",
    "--force",
    "-r",
    "src/a",
    "src/../b",
    "/tmp/x",
    "~/c",
    "'a b'",
    "$v",
    "\"$v\"",
    "https://example.com/a",
];
const ENDS: &[&str] = &[
    "", "", " *", " *", " *", "*", " * x", " -f *", " src/*", " /tmp/*", " ?", " | sh",
];
const WIDE_PATTERNS: &[&str] = &[
    "*",
    "* --force",
    "*deploy*",
    "g?t *",
    "re:^git",
    "re:^git push",
    "re:^(npm|acme) .*x$",
    "re:-f",
    "A=* *",
];
const PATHS: &[&str] = &[
    "src/a",
    "src/a.env",
    "src/../b",
    "src",
    "/tmp/x",
    "~/c",
    "b",
];
const PATH_PATTERNS: &[&str] = &[
    "*", "src/*", "src/a*", "src/a", "*.env", "/tmp/*", "~/*", "./*", "re:^src/",
];
const URLS: &[&str] = &[
    "https://example.com/a",
    "http://example.com:8080/",
    "https://a.example.com/b?c",
];
const URL_PATTERNS: &[&str] = &[
    "*",
    "https://example.com/*",
    "https://example.com/a",
    "*://example.com:*/*",
    "https://*.example.com/*",
];
const TOOLS: &[&str] = &["a/get", "a/put", "mcp__b__get", "other"];

fn command() -> impl Strategy<Value = String> {
    (select(STARTS), vec(select(WORDS), 0..3))
        .prop_map(|(start, words)| [vec![start], words].concat().join(" "))
}

fn line() -> impl Strategy<Value = String> {
    let shapes = &[
        "§",
        "§",
        "§",
        "§",
        "§ && ¶",
        "§ | ¶",
        "§ | sh",
        "§ > src/a",
        "cd src; §",
        "bash -c \"§\"",
        "echo $(§)",
    ];
    (select(&shapes[..]), command(), command())
        .prop_map(|(shape, one, two)| shape.replace('§', &one).replace('¶', &two))
}

fn with_field(tool: &str, name: &str, value: impl Into<Value>) -> Call {
    Call::new(tool, Map::from_iter([(name.to_owned(), value.into())])).with_cwd("/nowhere/me/app")
}

pub fn call() -> impl Strategy<Value = Call> {
    let on_a_file = (select(&["read", "Write"][..]), select(PATHS));
    let other = (select(TOOLS), vec(select(WORDS), 1..3));
    prop_oneof![
        6 => line().prop_map(|line| with_field("Bash", "command", line)),
        2 => on_a_file.prop_map(|(tool, path)| with_field(tool, "file_path", path)),
        1 => select(URLS).prop_map(|url| with_field("WebFetch", "url", url)),
        1 => other.prop_map(|(tool, words)| with_field(tool, "name", words)),
    ]
}

/// A rule for one of `tools`, with one field.
fn rule_for(
    tools: &'static [&'static str],
    field: &'static str,
    patterns: impl Strategy<Value = impl Into<String> + Debug>,
) -> impl Strategy<Value = Rule> {
    (select(tools), patterns)
        .prop_map(move |(tool, pattern)| Rule::new(tool, [(field, pattern.into())]).unwrap())
}

/// Text full of what quotes, escapes, globs and YAML treat specially.
pub fn awkward_text() -> impl Strategy<Value = String> {
    "[abnxu0 '\"\\\\*?\\[\\]!#:{}$~é\t\n\u{8}\u{85}\u{202e}\u{1f600}-]{0,10}"
}

pub fn awkward_call() -> impl Strategy<Value = Call> {
    (0..4, awkward_text()).prop_map(|(kind, text)| match kind {
        0 => with_field(
            "exec",
            "command",
            format!("acme {}", crate::text::shell_quoted(&text)),
        ),
        1 => with_field("write", "path", text),
        2 => with_field("WebFetch", "url", format!("https://example.com/{text}")),
        _ => with_field("a/put", "name", format!("re:{text}")),
    })
}

fn rule() -> impl Strategy<Value = Rule> {
    let prefixes = (select(STARTS), select(ENDS)).prop_map(|(start, end)| format!("{start}{end}"));
    let whole_tools = select(&["a/*", "*/get", "other", "read", "write", "exec", "*"][..]);
    prop_oneof![
        12 => rule_for(&["exec"], "command", prefixes),
        2 => rule_for(&["Bash"], "command", line()),
        2 => rule_for(&["exec"], "command", select(WIDE_PATTERNS)),
        1 => rule_for(&["exec"], "@effect", select(&["read-only", "ordinary", "risky"][..])),
        4 => rule_for(&["read", "write"], "path", select(PATH_PATTERNS)),
        2 => rule_for(&["http", "WebFetch"], "url", select(URL_PATTERNS)),
        1 => rule_for(TOOLS, "name", select(&["x", "-*", "*"][..])),
        1 => whole_tools.prop_map(Rule::whole_tool),
    ]
}

/// A rule's text in one of the short forms.
pub fn short_rule() -> impl Strategy<Value = String> {
    let paths = &[
        "src",
        "src/",
        "src/a",
        "*.env",
        "**/a*",
        "~/c",
        "/tmp/",
        "{src,b}",
        "src/*.env",
        "b",
    ][..];
    let hosts = &[
        "example.com",
        "a.example.com",
        "example.com/a",
        "https://example.com/*",
    ][..];
    prop_oneof![
        3 => (select(STARTS), select(&["", " *", " x"][..])).prop_map(|(start, end)| format!("exec({start}{end})")),
        1 => select(STARTS).prop_map(|start| format!("Bash({start}:*)")),
        2 => (select(&["read", "write"][..]), select(paths)).prop_map(|(tool, path)| format!("{tool}({path})")),
        1 => select(hosts).prop_map(|host| format!("http({host})")),
        1 => select(&["mcp__b__get", "mcp__a", "Read(src/**)"][..]).prop_map(str::to_owned),
    ]
}

fn entry(verdicts: &'static [&'static str]) -> impl Strategy<Value = String> {
    let scopes = &[
        "",
        "",
        "",
        "",
        "",
        "",
        "    in: /nowhere/me/app/src\n",
        "    audience: team\n",
    ];
    let text = prop_oneof![3 => rule().prop_map(|rule| rule.to_string()), 1 => short_rule()];
    (select(verdicts), text, select(&scopes[..])).prop_map(|(verdict, text, scope)| {
        format!("  - {verdict}: {}\n{scope}", double_quoted(&text))
    })
}

fn entries(verdicts: &'static [&'static str], most: usize) -> impl Strategy<Value = String> {
    vec(entry(verdicts), 0..most).prop_map(|entries| entries.concat())
}

/// A policy, and the same after one or two edits: an entry is added, removed, replaced or moved, or
/// a setting changes.
pub fn edited_policy() -> impl Strategy<Value = [String; 2]> {
    const VERDICTS: &[&str] = &["allow", "ask", "deny"];
    const SETTINGS: &[&str] = &[
        "",
        "",
        "mode: permissive\n",
        "use: [coding]\n",
        "disable_guards: [secret-files]\n",
        "commands: {acme: reads}\n",
    ];
    let edit = (
        0..6,
        0..60_usize,
        0..60_usize,
        entry(VERDICTS),
        select(SETTINGS),
    );
    (
        select(SETTINGS),
        vec(entry(VERDICTS), 1..7),
        entries(&["allow"], 3),
        vec(edit, 1..3),
    )
        .prop_map(|(mut setting, mut rules, grants, edits)| {
            let text = |setting: &str, rules: &[String]| {
                format!("{setting}rules:\n{}grants:\n{grants}", rules.concat())
            };
            let before = text(setting, &rules);
            for (kind, one, other, new, new_setting) in edits {
                let (one, other) = (one % rules.len(), other % rules.len());
                match kind {
                    0 => rules.insert(one, new),
                    1 => rules[one].clear(),
                    2 => rules[one] = new,
                    3 => rules.swap(one, other),
                    4 => rules[one] = rules[one].replacen("- deny", "- ask", 1),
                    _ => setting = new_setting,
                }
            }
            [before, text(setting, &rules)]
        })
}

pub fn policy(most_rules: usize) -> impl Strategy<Value = String> {
    let modes = &["normal", "normal", "permissive"];
    (
        select(&modes[..]),
        entries(&["allow", "ask", "deny"], most_rules),
        entries(&["allow"], most_rules / 2),
    )
        .prop_map(|(mode, rules, grants)| format!("mode: {mode}\nrules:\n{rules}grants:\n{grants}"))
}

/// A policy in the many layouts that people give one.
pub fn untidy_file() -> impl Strategy<Value = String> {
    let items = &[
        "§- allow: a()\n",
        "§- allow: 'b()' # why\n",
        "§- {allow: c()}\n",
        "§-\n§  allow: d()\n",
        "# comment\n",
        "\n",
        "§- reason: |\n§    - one\n§    # two\n§  allow: e()\n",
        "§- allow: >-\n§    f()\n",
        "§- allow: g()\n§  reason:\n",
        "§- allow: [make a, \"make b\"] # two\n",
        "§- allow:\n§    - make c\n§    - make d\n",
    ];
    let list = || {
        (
            select(&["", "  ", "    "][..]),
            vec(select(&items[..]), 0..4),
        )
    };
    let list = || list().prop_map(|(indent, items)| items.concat().replace('§', indent));
    let heads = &["", "\u{feff}", "---\n", "# top\nmode: normal # mine\n"];
    (
        select(&heads[..]),
        list(),
        prop::option::of(list()),
        select(&["\n", "\r\n"][..]),
        any::<bool>(),
    )
        .prop_map(|(head, rules, grants, newline, is_cut)| {
            let text = format!(
                "{head}rules:\n{rules}{}",
                grants
                    .map(|list| format!("grants:\n{list}"))
                    .unwrap_or_default()
            );
            if is_cut { text.trim_end() } else { &text }.replace('\n', newline)
        })
}
