//! The examples in the manual are true.

use crate::support::{Sandbox, assert_has};

#[test]
fn the_policies_in_the_manual_pass_their_own_tests() {
    for page in [
        include_str!("../../README.md"),
        include_str!("../../docs/policy.md"),
        include_str!("../../docs/rules.md"),
        include_str!("../../docs/catalog.md"),
    ] {
        let policy = page
            .split("```")
            .find_map(|block| block.strip_prefix("yaml\n"))
            .unwrap();
        assert_has(
            &Sandbox::with_policy(policy).run(&["doctor"]).ok(),
            " passed",
        );
    }
}

#[test]
fn the_recipes_pass_their_own_tests() {
    let recipes = include_str!("../../docs/recipes.md").split("\n## ");
    for recipe in recipes.filter(|recipe| recipe.contains("```yaml")) {
        let mut sandbox = Sandbox::new();
        sandbox.env.push((
            "CALLGATE_SYSTEM_RULES",
            sandbox.fill("{home}/etc/callgate/approvals.yaml"),
        ));
        for file in recipe
            .split("```")
            .filter_map(|block| block.strip_prefix("yaml\n"))
        {
            let name = file
                .lines()
                .next()
                .unwrap()
                .strip_prefix("# ")
                .unwrap_or(crate::support::POLICY);
            sandbox.write(&name.replace("/etc", "~/etc"), file);
        }
        assert_has(&sandbox.run(&["doctor"]).ok(), " passed");
    }
}

#[test]
fn the_examples_of_each_class_have_it() {
    let sandbox = Sandbox::new();
    let table = include_str!("../../docs/classes.md")
        .split("\n\n")
        .find(|block| block.starts_with("| Class"))
        .unwrap();
    for cells in table
        .lines()
        .skip(2)
        .map(|row| row.split('|').collect::<Vec<_>>())
    {
        for example in cells[3].split('`').skip(1).step_by(2) {
            assert_has(
                &sandbox.decide(example)["parts"][0]["does"].to_string(),
                cells[1].trim_matches([' ', '`']),
            );
        }
    }
}

#[test]
fn the_shell_lines_in_the_manual_get_the_verdicts_shown() {
    let sandbox = Sandbox::new();
    let rows = include_str!("../../docs/shell.md")
        .lines()
        .filter_map(|row| row.strip_prefix("| ")?.split_once(" | `"));
    let rows: Vec<_> = rows
        .filter(|(verdict, _)| ["allow", "ask", "deny"].contains(verdict))
        .collect();
    assert!(!rows.is_empty());
    for (verdict, rest) in rows {
        assert_eq!(
            sandbox.verdict(rest.split('`').next().unwrap()),
            verdict,
            "{rest}"
        );
    }
}
