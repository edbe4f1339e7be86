//! An import or a learnt grant is never looser than its source. Each source is a small model of its
//! documented meaning, tried on generated rules.

use fastrand::Rng;
use serde_json::{Map, Value, json};

use crate::support::hooks::answer_claude;
use crate::support::{POLICY, Sandbox, batch, rules};

const ROUNDS: u64 = 30;
const VERDICTS: [&str; 3] = ["allow", "ask", "deny"];
const PREFIXES: [&str; 9] = [
    "git",
    "git push",
    "git fetch",
    "npm",
    "npm publish",
    "npm ci",
    "frob",
    "frob a",
    "sudo",
];
/// None of them is allowed by default.
const LINES: [&str; 12] = [
    "git push",
    "git push origin",
    "git fetch",
    "git pull",
    "npm publish",
    "npm ci",
    "npm ci x",
    "frob",
    "frob a",
    "frob a b",
    "frob ab",
    "sudo frob",
];

/// A generated file, and what its own program says of each call. `None` where no rule matches.
struct Source {
    file: &'static str,
    text: String,
    calls: String,
    verdicts: Vec<Option<&'static str>>,
}

#[derive(Clone, Copy)]
struct SourceRule {
    verdict: &'static str,
    prefix: &'static str,
}

fn starts(line: &str, prefix: &str) -> bool {
    line == prefix || line.starts_with(&format!("{prefix} "))
}

fn some_rules(random: &mut Rng, verdicts: &[&'static str]) -> Vec<SourceRule> {
    let mut rules = Vec::new();
    for _ in 0..random.usize(1..7) {
        rules.push(SourceRule {
            verdict: random.choice(verdicts).unwrap(),
            prefix: random.choice(PREFIXES).unwrap(),
        });
    }
    rules
}

fn strictest(rules: &[SourceRule], line: &str) -> Option<&'static str> {
    rules
        .iter()
        .filter(|rule| starts(line, rule.prefix))
        .map(|rule| rule.verdict)
        .max()
}

fn shell_source(
    file: &'static str,
    text: String,
    model: impl Fn(&str) -> Option<&'static str>,
) -> Source {
    Source {
        file,
        text,
        calls: batch(&LINES),
        verdicts: LINES.into_iter().map(model).collect(),
    }
}

fn permission_lists(rules: &[SourceRule], spell: impl Fn(&str) -> String) -> String {
    let mut lists = json!({"allow": [], "ask": [], "deny": []});
    for rule in rules {
        lists[rule.verdict]
            .as_array_mut()
            .unwrap()
            .push(spell(rule.prefix).into());
    }
    json!({"permissions": lists}).to_string()
}

/// The strictest rule wins.
fn claude(random: &mut Rng) -> Source {
    let rules = some_rules(random, &VERDICTS);
    let end = random.choice([":*", " *"]).unwrap();
    let text = permission_lists(&rules, |prefix| format!("Bash({prefix}{end})"));
    shell_source("~/.claude/settings.json", text, |line| {
        strictest(&rules, line)
    })
}

/// A deny wins. A rule names a program, and may have a glob for its arguments.
fn cursor(random: &mut Rng) -> Source {
    let rules = some_rules(random, &["allow", "deny"]);
    let text = permission_lists(&rules, |prefix| match prefix.split_once(' ') {
        Some((program, arguments)) => format!("Shell({program}:{arguments}*)"),
        None => format!("Shell({prefix})"),
    });
    let matches = |rule: &SourceRule, line: &str| line.starts_with(rule.prefix);
    shell_source("~/.cursor/cli-config.json", text, |line| {
        rules
            .iter()
            .filter(|rule| matches(rule, line))
            .map(|rule| rule.verdict)
            .max()
    })
}

/// The strictest rule wins.
fn codex(random: &mut Rng) -> Source {
    let rules = some_rules(random, &VERDICTS);
    let mut text = String::new();
    for rule in &rules {
        let words: Vec<_> = rule.prefix.split(' ').collect();
        let decision = rule
            .verdict
            .replace("ask", "prompt")
            .replace("deny", "forbidden");
        text += &format!(
            "prefix_rule(pattern={}, decision=\"{decision}\")\n",
            json!(words)
        );
    }
    shell_source("~/.codex/rules/a.rules", text, |line| {
        strictest(&rules, line)
    })
}

/// The highest priority wins. A rule for the default mode counts, and an empty list matches
/// nothing.
fn gemini(random: &mut Rng) -> Source {
    let mut text = String::new();
    let mut counting = Vec::new();
    for (priority, rule) in some_rules(random, &VERDICTS).into_iter().enumerate() {
        let decision = rule.verdict.replace("ask", "ask_user");
        text += &format!(
            "[[rule]]\ntoolName = 'run_shell_command'\ndecision = '{decision}'\npriority = {priority}\n"
        );
        if random.u8(..8) == 0 {
            text += "commandPrefix = []\n";
            continue;
        }
        text += &format!("commandPrefix = '{}'\n", rule.prefix);
        if random.u8(..4) == 0 {
            text += "modes = ['default']\n";
        }
        counting.push(rule);
    }
    shell_source("~/.gemini/policies/a.toml", text, |line| {
        Some(
            counting
                .iter()
                .rfind(|rule| starts(line, rule.prefix))?
                .verdict,
        )
    })
}

/// The last match wins.
fn opencode(random: &mut Rng) -> Source {
    let mut patterns = Map::new();
    for rule in some_rules(random, &VERDICTS) {
        let is_for_all = rule.verdict != "allow" && random.u8(..3) == 0;
        patterns.insert(
            if is_for_all {
                "*".to_owned()
            } else {
                format!("{} *", rule.prefix)
            },
            rule.verdict.into(),
        );
    }
    let text = json!({"permission": {"bash": patterns}}).to_string();
    shell_source("~/.config/opencode/opencode.json", text, |line| {
        let (_, verdict) = patterns
            .iter()
            .rfind(|(glob, _)| *glob == "*" || starts(line, glob.trim_end_matches(" *")))?;
        VERDICTS.into_iter().find(|word| verdict == word)
    })
}

/// A tool's own setting wins over its server's, and that over the default.
fn netclaw(random: &mut Rng) -> Source {
    let mode =
        |verdict: &str| Value::from(verdict.replace("allow", "Auto").replace("ask", "Approval"));
    let default = random.choice(VERDICTS).unwrap();
    let mut policy =
        json!({"DefaultMode": mode(default), "ToolOverrides": {}, "McpServerDefaults": {}});
    let mut calls = String::new();
    let mut verdicts = Vec::new();
    for server in ["notes", "mail"] {
        let of_the_server = random
            .choice([None, Some("allow"), Some("ask"), Some("deny")])
            .unwrap();
        if let Some(verdict) = of_the_server {
            policy["McpServerDefaults"][server] = mode(verdict);
        }
        for tool in ["frob", "zork"].map(|tool| format!("{server}/{tool}")) {
            let own = random
                .choice([None, Some("allow"), Some("ask"), Some("deny")])
                .unwrap();
            if let Some(verdict) = own {
                policy["ToolOverrides"][&tool] = mode(verdict);
            }
            calls += &format!("{}\n", json!({"tool": tool, "input": {}}));
            verdicts.push(own.or(of_the_server).or(Some(default)));
        }
    }
    let text = json!({"Tools": {"AudienceProfiles": {"Personal": {"ApprovalPolicy": policy}}}})
        .to_string();
    Source {
        file: "~/netclaw.json",
        text,
        calls,
        verdicts,
    }
}

fn assert_never_looser(generate: fn(&mut Rng) -> Source) {
    let mut carried_allows = 0;
    for seed in 0..ROUNDS {
        let mut random = Rng::with_seed(seed);
        let source = generate(&mut random);
        let sandbox = Sandbox::with_policy(
            random
                .choice(["", "use: [team.yaml]\n", "use: [read-only]\n"])
                .unwrap(),
        );
        sandbox.write(
            "~/.callgate/team.yaml",
            &rules(
                "rules",
                &["deny npm publish *", "deny frob a *", "deny mail/frob({})"],
            ),
        );
        sandbox.write(source.file, &source.text);
        let before = sandbox.verdicts_for(&source.calls);
        sandbox
            .run(&["import", &source.file.replace('~', "{home}")])
            .ok();
        let after = sandbox.verdicts_for(&source.calls);
        for (index, call) in source.calls.lines().enumerate() {
            let case = format!(
                "seed {seed}: {call}\n{}\n{}",
                source.text,
                sandbox.read(POLICY)
            );
            if before[index] == "deny" {
                assert_eq!(after[index], "deny", "a deny was lifted; {case}");
            }
            if after[index] == "allow" {
                assert_eq!(
                    source.verdicts[index],
                    Some("allow"),
                    "looser than its source; {case}"
                );
                carried_allows += 1;
            }
        }
    }
    assert!(
        carried_allows >= 10,
        "only {carried_allows} calls were allowed"
    );
}

#[test]
fn claudes_rules() {
    assert_never_looser(claude);
}

#[test]
fn cursors_rules() {
    assert_never_looser(cursor);
}

#[test]
fn codexs_rules() {
    assert_never_looser(codex);
}

#[test]
fn geminis_rules() {
    assert_never_looser(gemini);
}

#[test]
fn opencodes_rules() {
    assert_never_looser(opencode);
}

#[test]
fn netclaws_rules() {
    assert_never_looser(netclaw);
}

#[test]
fn a_learnt_grant_allows_only_the_call_and_what_the_prompt_named() {
    let commands = [
        "mkdir zz",
        "touch zz/a",
        "npm test a",
        "npm run build",
        "cargo build -r",
        "make all",
        "frob a b",
    ];
    let others = [
        "touch Makefile",
        "mkdir yy",
        "npm test b",
        "npm run seed",
        "cargo build",
        "make all x",
        "frob a c",
        "frob",
    ];
    let probes = [&commands[..], &others[..]].concat();
    let mut wider_than_the_call = 0;
    for seed in 0..ROUNDS {
        let mut random = Rng::with_seed(seed);
        let typed = random.choose_multiple(commands, 2);
        let typed = &typed[..random.usize(1..3)];
        let mut prefixes = Vec::new();
        for command in typed {
            let words: Vec<_> = command.split(' ').take(random.usize(2..4)).collect();
            prefixes.push(words.join(" "));
        }
        let shown: Vec<_> = prefixes
            .iter()
            .map(|prefix| format!("{prefix} *"))
            .collect();
        let sandbox = Sandbox::new();
        answer_claude(
            &sandbox,
            &typed.join(" && "),
            &shown,
            "user_permanent",
            "cli",
        );
        for (probe, verdict) in probes.iter().zip(sandbox.verdicts(&probes)) {
            if verdict == "allow" && !typed.contains(probe) {
                let is_named = prefixes.iter().any(|prefix| starts(probe, prefix));
                assert!(
                    is_named,
                    "seed {seed}: {shown:?} has allowed {probe}\n{}",
                    sandbox.read(POLICY)
                );
                wider_than_the_call += 1;
            }
        }
    }
    assert!(wider_than_the_call > 0);
}
