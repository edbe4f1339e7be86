//! Seeded property tests. They need the crate's insides: an unindexed list, and the analysis behind `doctor`.

mod generate;

use std::cell::Cell;
use std::path::Path;
use std::sync::Arc;

use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed, TestRunner};

use crate::policy::file::Section;
use crate::policy::list::List;
use crate::rule::notation;
use crate::store::edit_check::check_edits;
use crate::store::save::rehearse;
use crate::workbench::lint;
use crate::{Call, Gate, Policy, Rule, Verdict};

const HOME: &str = "/nowhere/me";

/// `property` returns how many things it could check, so that a run that checks too little fails.
fn holds<S: Strategy>(cases: u32, values: S, property: impl Fn(S::Value) -> usize) {
    let number = |name, default| std::env::var(name).map_or(default, |text| text.parse().unwrap());
    let (cases, seed) = (
        cases * number("PROPERTY_FACTOR", 1),
        number("PROPERTY_SEED", 1),
    );
    let config = Config {
        cases,
        rng_seed: RngSeed::Fixed(seed.into()),
        failure_persistence: None,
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
        .texts
        .1,
    )
}

#[test]
fn a_printed_rule_parses_to_itself() {
    let fields = prop::collection::btree_map("[a-z_.'\" é]{1,5}", generate::awkward_text(), 0..4);
    holds(500, ("[a-zA-Z][a-z_*/-]{0,8}", fields), |(tool, fields)| {
        let rule = Rule::new(&tool, fields).unwrap();
        assert_eq!(rule.to_string().parse::<Rule>().unwrap(), rule);
        1
    });
}

#[test]
fn the_shortcut_for_usual_rules_agrees_with_the_grammar() {
    holds(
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
fn the_quick_reading_of_lists_agrees_with_yaml() {
    holds(
        300,
        prop::collection::vec(generate::nearly_plain_file(), 10),
        |texts| {
            texts
                .iter()
                .filter(|text| crate::policy::plain::check_against_yaml(text))
                .count()
        },
    );
}

#[test]
fn a_saved_offer_allows_its_call() {
    holds(
        400,
        prop_oneof![generate::call(), generate::awkward_call()],
        |call| {
            let empty = gate("");
            let check = |offer: &crate::Offer| {
                let grant = |rule: &Rule| {
                    crate::policy::entry::Entry::new(
                        Verdict::Allow,
                        rule.clone(),
                        offer.scope(),
                        &empty.policy.catalog,
                    )
                };
                let grants: Vec<_> = offer.rules().iter().map(grant).collect();
                let saved = edited("", |document| document.insert(Section::Grants, 0, &grants));
                assert_eq!(saved.decide(&call).verdict(), Verdict::Allow, "{offer:?}");
            };
            empty.offers(&call).iter().map(check).count()
        },
    );
}

#[test]
fn the_index_agrees_with_the_plain_walk() {
    holds(
        100,
        (
            generate::policy(30),
            prop::collection::vec(generate::call(), 25),
        ),
        |(text, calls)| {
            let indexed = gate(&text);
            let plain = |list: &List| Arc::new(List::unindexed(list.entries.clone()));
            let (rules, grants) = (plain(&indexed.policy.rules), plain(&indexed.policy.grants));
            let walked = Gate::new(Policy {
                rules,
                grants,
                ..indexed.policy.clone()
            })
            .with_home(HOME);
            let answer = |gate: &Gate, call| serde_json::to_string(&gate.decide(call)).unwrap();
            calls.iter().for_each(|call| {
                assert_eq!(answer(&indexed, call), answer(&walked, call), "{call}")
            });
            calls
                .iter()
                .filter(|call| answer(&indexed, call).contains("\"policy:"))
                .count()
        },
    );
}

#[test]
fn deleting_a_dead_rule_changes_no_verdict_and_examples_are_true() {
    holds(
        40,
        (
            generate::policy(12),
            prop::collection::vec(generate::call(), 40),
        ),
        |(text, mut calls)| {
            let whole = gate(&text);
            let findings = lint::examine(&whole, None);
            for example in findings
                .iter()
                .filter_map(|finding| finding.example.as_ref())
            {
                let printed: Call = serde_json::to_string(&example.call)
                    .unwrap()
                    .parse()
                    .unwrap();
                assert_eq!(
                    whole.decide(&printed).verdict(),
                    example.verdict,
                    "{printed}"
                );
                calls.push(printed);
            }
            let verdicts: Vec<_> = calls
                .iter()
                .map(|call| whole.decide(call).verdict())
                .collect();
            let dead = findings
                .iter()
                .filter(|it| it.is_fixable || matches!(it.code, "dead-rule" | "covered-grant"));
            let check = |finding: &lint::Problem| {
                let (section, index) = finding.slot.unwrap();
                let without = edited(&text, |document| document.remove(section, &[index]));
                for (call, verdict) in calls.iter().zip(&verdicts) {
                    assert_eq!(
                        without.decide(call).verdict(),
                        *verdict,
                        "{call}: {}",
                        finding.message
                    );
                }
            };
            dead.map(check).count()
        },
    );
}

#[test]
fn an_edit_changes_only_what_it_should() {
    holds(300, generate::untidy_file(), |text| check_edits(&text));
}
