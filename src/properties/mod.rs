//! Seeded property tests. They need the crate's insides: an unindexed list, and the analysis behind
//! `doctor`.

mod generate;
mod sandbox;

use std::cell::Cell;
use std::path::Path;
use std::sync::Arc;

use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed, TestRunner};

use crate::call::Location;
use crate::policy::file::Section;
use crate::policy::list::List;
use crate::policy::short;
use crate::rule::notation;
use crate::store::edit_check::check_edits;
use crate::store::save::rehearse;
use crate::workbench::impact::Impact;
use crate::workbench::repl::past::Past;
use crate::workbench::{diff, lint};
use crate::{Audience, Call, Gate, Rule, Verdict};

const HOME: &str = "/nowhere/me";

/// `property` returns how many things it could check, so that a run that checks too little fails.
fn check_property<S: Strategy>(cases: u32, values: S, property: impl Fn(S::Value) -> usize) {
    let number = |name, default| std::env::var(name).map_or(default, |text| text.parse().unwrap());
    let cases = cases * number("PROPERTY_FACTOR", 1);
    let seed = number("PROPERTY_SEED", 1);
    let config = Config {
        cases,
        rng_seed: RngSeed::Fixed(seed.into()),
        failure_persistence: None,
        max_shrink_iters: 40,
        ..Config::default()
    };
    let checked = Cell::new(0);
    let outcome = TestRunner::new(config).run(&values, |value| {
        checked.set(checked.get() + property(value));
        Ok(())
    });
    outcome.map_err(|failure| failure.to_string()).unwrap();
    assert!(
        checked.get() >= cases as usize / 2,
        "only {} checks in {cases} cases",
        checked.get()
    );
}

fn gate(text: &str) -> Gate {
    Gate::new(text.parse().unwrap()).with_home(HOME)
}

fn edited(
    text: &str,
    edit: impl FnOnce(&mut crate::store::document::Document) -> crate::error::Result<()>,
) -> Gate {
    gate(
        &rehearse(Path::new("approvals.yaml"), text, |_, document| {
            edit(document)
        })
        .unwrap()
        .new_text,
    )
}

#[test]
fn a_printed_rule_parses_to_itself() {
    let fields = prop::collection::btree_map("[a-z_.'\" é]{1,5}", generate::awkward_text(), 0..4);
    check_property(500, ("[a-zA-Z][a-z_*/-]{0,8}", fields), |(tool, fields)| {
        let rule = Rule::new(&tool, fields).unwrap();
        assert_eq!(rule.to_string().parse::<Rule>().unwrap(), rule);
        1
    });
}

#[test]
fn a_short_rule_is_an_ordinary_rule_and_a_saved_one_keeps_its_meaning() {
    let wrapped = (
        prop::sample::select(
            &[
                "§",
                "exec(§)",
                "read(§)",
                "write(§)",
                "http(§)",
                "Bash(§)",
                "exec({'command': '§'})",
                "write({'path': '§'})",
            ][..],
        ),
        generate::awkward_text(),
    );
    let texts = prop_oneof![
        generate::short_rule(),
        wrapped.prop_map(|(shape, text)| shape.replace('§', &text))
    ];
    let verdicts = prop::sample::select(&[Verdict::Allow, Verdict::Ask, Verdict::Deny][..]);
    check_property(1500, (texts, verdicts), |(text, verdict)| {
        let rules = Rule::read(&text, verdict).unwrap_or_default();
        for rule in &rules {
            let long: Rule = rule.long().parse().unwrap();
            assert_eq!(&long, rule, "{text}");
            for own in [rule, &long] {
                // A pasted deny of reads is saved as it was written, and denies writes too.
                let read = Rule::read(&short::text_of(own, verdict), verdict).unwrap();
                assert!(
                    read == std::slice::from_ref(rule) || read == rules,
                    "{text}"
                );
            }
        }
        rules.len()
    });
}

#[test]
fn text_in_the_long_form_means_the_same_under_every_verdict() {
    let fields = prop::collection::btree_map("[a-z_. ]{1,5}", generate::awkward_text(), 0..3);
    let shapes = prop::sample::select(&[("({", "})"), (" ( { ", " } ) "), ("(<", ">)")][..]);
    check_property(
        500,
        ("[a-zA-Z][a-z_*/-]{0,8}", fields, shapes),
        |(tool, fields, (open, close))| {
            let rule = Rule::new(&tool, fields).unwrap();
            let long = rule.long();
            let inside = long
                .strip_prefix(&format!("{tool}({{"))
                .unwrap()
                .strip_suffix("})")
                .unwrap();
            for verdict in [Verdict::Allow, Verdict::Deny] {
                assert_eq!(
                    Rule::read(&format!("{tool}{open}{inside}{close}"), verdict).unwrap(),
                    std::slice::from_ref(&rule)
                );
            }
            1
        },
    );
}

#[test]
fn diff_reports_every_edit_that_loosens_a_call() {
    let cases = (
        generate::edited_policy(),
        prop::collection::vec(generate::call(), 60),
    );
    let here = Location::in_folder(Some(Path::new("/nowhere/me/app")));
    let found_harmless = Cell::new(0);
    check_property(150, cases, |(texts, calls)| {
        let [old, new] = texts.each_ref().map(|text| gate(text));
        let found = diff::loosenings(&old, &new, &here);
        for proof in found
            .iter()
            .filter_map(|difference| difference.proof.as_ref())
        {
            let call = proof.call.clone().standing_in(&here);
            assert!(new.decide(&call).verdict() < old.decide(&call).verdict());
        }
        if found.is_empty() {
            found_harmless.set(found_harmless.get() + 1);
            for call in calls
                .iter()
                .flat_map(|call| [call.clone(), call.clone().with_audience(Audience::Team)])
            {
                assert!(
                    new.decide(&call).verdict() >= old.decide(&call).verdict(),
                    "{call}\n{}",
                    texts.join("---\n")
                );
            }
        }
        1
    });
    assert!(
        found_harmless.get() > 25,
        "only {} edits were found harmless",
        found_harmless.get()
    );
}

#[test]
fn the_shortcut_for_usual_rules_agrees_with_the_grammar() {
    check_property(
        300,
        prop::collection::vec(("[a-c_.@ ]{0,2}", generate::awkward_text()), 20),
        |samples| {
            let check = |(name, pattern): &(String, String)| {
                let text = format!("a{name}({{'{name}': '{pattern}'}})");
                let (tool, field, pattern) = notation::usual_form(&text)?;
                let fields = [(field.to_owned(), pattern.into())].into_iter().collect();
                assert_eq!(notation::parse(&text).unwrap(), (tool.to_owned(), fields));
                Some(())
            };
            samples.iter().filter_map(check).count()
        },
    );
}

#[test]
fn a_saved_offer_allows_its_call() {
    let calls = prop_oneof![generate::call(), generate::awkward_call()];
    check_property(400, calls, |call| {
        let empty = gate("");
        let offers = empty.offers(&call);
        for offer in &offers {
            let grants = offer.grants(empty.catalog());
            let saved = edited("", |document| document.append(Section::Grants, &grants));
            assert_eq!(saved.decide(&call).verdict(), Verdict::Allow, "{offer:?}");
        }
        offers.len()
    });
}

#[test]
fn the_index_agrees_with_the_plain_walk() {
    let cases = (
        generate::policy(30),
        prop::collection::vec(generate::call(), 25),
    );
    check_property(100, cases, |(text, calls)| {
        let indexed = gate(&text);
        let mut policy = indexed.policy().clone();
        policy.rules = Arc::new(List::unindexed(policy.rules.entries.clone()));
        policy.grants = Arc::new(List::unindexed(policy.grants.entries.clone()));
        let walked = Gate::new(policy).with_home(HOME);
        let mut decided_by_a_rule = 0;
        for call in &calls {
            let answer = serde_json::to_string(&indexed.decide(call)).unwrap();
            assert_eq!(
                answer,
                serde_json::to_string(&walked.decide(call)).unwrap(),
                "{call}"
            );
            if answer.contains("\"policy:") {
                decided_by_a_rule += 1;
            }
        }
        decided_by_a_rule
    });
}

#[test]
fn deleting_a_dead_rule_changes_no_verdict_and_examples_are_true() {
    let cases = (
        generate::policy(12),
        prop::collection::vec(generate::call(), 40),
    );
    check_property(40, cases, |(text, mut calls)| {
        let whole = gate(&text);
        let mut problems = lint::examine(&whole, &Location::default());
        for example in problems
            .iter()
            .filter_map(|problem| problem.example.as_ref())
        {
            let printed: Call = example.call.to_string().parse().unwrap();
            assert_eq!(
                whole.decide(&printed).verdict().as_str(),
                example.verdict,
                "{printed}"
            );
            calls.push(printed);
        }
        let verdicts: Vec<_> = calls
            .iter()
            .map(|call| whole.decide(call).verdict())
            .collect();
        problems.retain(|it| it.is_removable || matches!(it.code, "dead-rule" | "covered-grant"));
        for problem in &problems {
            let slot = whole
                .policy()
                .entries()
                .find(|entry| entry.span() == problem.span())
                .unwrap()
                .slot()
                .unwrap();
            let without = edited(&text, |document| document.remove(&[slot]));
            for (call, verdict) in calls.iter().zip(&verdicts) {
                assert_eq!(
                    without.decide(call).verdict(),
                    *verdict,
                    "{call}: {}",
                    problem.message
                );
            }
        }
        problems.len()
    });
}

#[test]
fn an_edit_changes_only_what_it_should() {
    check_property(300, generate::untidy_file(), |text| check_edits(&text));
}

#[test]
fn the_quick_report_of_an_edit_equals_a_full_replay() {
    let calls = prop::collection::vec(generate::call(), 50);
    check_property(40, (generate::edited_policy(), calls), |(texts, calls)| {
        let gates = texts.map(|text| gate(&text));
        let here = Location::in_folder(Some(&Path::new(HOME).join("app")));
        let mut full = Impact::default();
        for call in &calls {
            full.add(&call.clone().standing_in(&here), &gates[0], &gates[1]);
        }
        let mut past = Past::default();
        past.replace(calls);
        let quick = past.replay(&here, |_| Some(gates.clone())).unwrap();
        let full = full.sorted();
        assert_eq!(format!("{quick:?}"), format!("{full:?}"));
        full.groups.values().map(|calls| calls.count).sum()
    });
}
