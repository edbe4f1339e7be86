//! The examples in the manual are true.

use crate::sandbox::{Sandbox, assert_has};

#[test]
fn the_policies_in_the_manual_pass_their_own_tests() {
    for page in [include_str!("../../docs/rules.md"), include_str!("../../docs/catalog.md")] {
        let policy = page.split("```").find_map(|block| block.strip_prefix("yaml\n")).unwrap();
        assert_has(&Sandbox::with_policy(policy).run(&["doctor"]).ok(), " passed");
    }
}

#[test]
fn the_shell_lines_in_the_manual_get_the_verdicts_shown() {
    let sandbox = Sandbox::new();
    let rows = include_str!("../../docs/shell.md").lines().filter_map(|row| row.strip_prefix("| ")?.split_once(" | `"));
    let rows: Vec<_> = rows.filter(|(verdict, _)| ["allow", "ask", "deny"].contains(verdict)).collect();
    assert!(!rows.is_empty());
    for (verdict, rest) in rows {
        assert_eq!(sandbox.verdict(rest.split('`').next().unwrap()), verdict, "{rest}");
    }
}
