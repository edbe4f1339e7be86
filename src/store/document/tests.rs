//! The exact text that each edit leaves.

use super::*;
use crate::analysis::catalog::Catalog;
use crate::policy::file::Slot;
use crate::policy::scope::Scope;
use crate::verdict::Mode;

const NEW: &str = "- allow: \"new({})\"";

fn with_new(text: &str, index: usize) -> Result<String> {
    let entry = Entry::new(
        Verdict::Allow,
        "new()".parse()?,
        Scope::default(),
        &Catalog::default(),
    );
    let mut document = Document::new(text);
    document
        .insert(Section::Rules, index, &[entry])
        .map(|()| document.text())
}

#[test]
fn an_entry_is_added_in_the_style_of_the_file() {
    for (before, after) in [
        ("", "rules:\n  §\n"),
        ("{}\n", "rules:\n  §\n"),
        ("# only a comment", "# only a comment\nrules:\n  §\n"),
        (
            "rules: []  # none\nmode: strict\n",
            "rules:  # none\n  §\nmode: strict\n",
        ),
        ("rules: null", "rules:\n  §\n"),
        (
            "rules:\n  # - deny: x\n\n# next\n",
            "rules:\n  # - deny: x\n  §\n\n# next\n",
        ),
        (
            "rules:\n- deny: a()\n  reason: b\ntests: []\n",
            "rules:\n- deny: a()\n  reason: b\n§\ntests: []\n",
        ),
        (
            "\u{feff}rules:\r\n    - deny: a() # é\r\n",
            "\u{feff}rules:\r\n    - deny: a() # é\r\n    §\r\n",
        ),
        (
            "rules:\n  - deny: a()\n    reason: |\n      b\n      c\nmode: strict\n",
            "rules:\n  - deny: a()\n    reason: |\n      b\n      c\n  §\nmode: strict\n",
        ),
        (
            "rules:\n  - deny: a()\n    reason:\n# end\nmode: strict\n",
            "rules:\n  - deny: a()\n    reason:\n  §\n# end\nmode: strict\n",
        ),
        (
            "---\nmode: strict\n...\n",
            "---\nmode: strict\nrules:\n  §\n...\n",
        ),
        (
            "rules:\n  - {deny: a()}\n",
            "rules:\n  - {deny: a()}\n  §\n",
        ),
    ] {
        assert_eq!(
            with_new(before, usize::MAX).unwrap(),
            after.replace('§', NEW),
            "{before:?}"
        );
    }
}

#[test]
fn a_list_in_brackets_is_refused() {
    assert!(
        with_new("rules: [{deny: a()}]\n", 0)
            .unwrap_err()
            .message()
            .starts_with("cannot edit `rules`")
    );
}

#[test]
fn moving_and_removing_keep_comments() {
    let mut document = Document::new(
        "rules:\n  # one\n  - deny: a()\n    reason: r\n  - ask: b() # two\n  - allow: c()",
    );
    document.shift(slot(0, 0), slot(2, 0)).unwrap();
    assert_eq!(
        document.text(),
        "rules:\n  - ask: b() # two\n  - allow: c()\n  # one\n  - deny: a()\n    reason: r\n"
    );
    document.remove(&[slot(1, 0), slot(2, 0)]).unwrap();
    document.set_mode(Mode::Strict).unwrap();
    assert_eq!(
        document.text(),
        "rules:\n  - ask: b() # two\n  # one\nmode: strict\n"
    );
}

fn slot(index: usize, item: usize) -> Slot {
    Slot {
        section: Section::Rules,
        index,
        item,
    }
}

#[test]
fn each_rule_of_a_list_can_be_removed_alone() {
    for (before, item, after) in [
        ("[a, \"é b\", c]  # why\n", 1, "[a, c]  # why\n"),
        ("[a, b]\n    reason: r\n", 1, "[a]\n    reason: r\n"),
        ("[a,\n      b]\n", 0, "[b]\n"),
        ("[\n      a,\n      b,\n    ]\n", 1, "[\n      a,\n    ]\n"),
        (
            "\n      - a  # one\n      # two\n      - b\n",
            0,
            "\n      # two\n      - b\n",
        ),
    ] {
        let mut document = Document::new(&format!("rules:\n  - deny: {before}"));
        document.remove(&[slot(0, item)]).unwrap();
        assert_eq!(document.text(), format!("rules:\n  - deny: {after}"));
        document = Document::new(&format!("rules:\n  - deny: {before}mode: strict\n"));
        document
            .remove(&[slot(0, 0), slot(0, 1), slot(0, 2)])
            .unwrap();
        assert_eq!(
            document.text().replace("      # two\n", ""),
            "rules:\nmode: strict\n"
        );
    }
}

#[test]
fn a_move_splits_a_list_and_keeps_its_other_keys() {
    let mut document = Document::new("rules:\n  - deny: [a, b, c]\n    reason: r\n  - allow: d\n");
    document.shift(slot(1, 0), slot(0, 1)).unwrap();
    assert_eq!(
        document.text(),
        "rules:\n  - deny: [a]\n    reason: r\n  - allow: d\n  - deny: [b, c]\n    reason: r\n"
    );
    document.shift(slot(2, 1), slot(0, 0)).unwrap();
    assert!(
        document
            .text()
            .starts_with("rules:\n  - deny: [c]\n    reason: r\n  - deny: [a]\n")
    );
}
