//! The keys, other than rules, by which one policy may let more through than another.

use std::collections::BTreeMap;

use serde_yaml::Value;

use super::{Kind, Suspect};
use crate::call::Call;
use crate::gate::Gate;
use crate::policy::Policy;
use crate::workbench::lint::Probes;

pub fn suspects<'a>(first: &'a Gate, second: &'a Gate) -> Vec<Suspect<'a>> {
    let (old, new) = (first.policy(), second.policy());
    let suspect = |kind, subject: &str| Suspect {
        kind,
        subject: subject.to_owned(),
        pairs: Vec::new(),
        calls: Vec::new(),
    };
    let mut suspects = Vec::new();
    if second.mode() > first.mode() {
        let calls = Probes::get().samples.iter().map(Call::shell).collect();
        suspects.push(Suspect {
            calls,
            ..suspect(
                Kind::Setting(first.mode().to_string(), second.mode().to_string()),
                "the mode",
            )
        });
    }
    if new.learn > old.learn {
        let kind = Kind::Setting(old.learn.to_string(), new.learn.to_string());
        suspects.push(suspect(kind, "`learn`"));
    }
    for id in new
        .disabled_guards
        .iter()
        .filter(|id| !old.disabled_guards.contains(id))
    {
        let entries = first
            .entries()
            .into_iter()
            .filter(|entry| entry.id() == Some(id) && !entry.allows());
        let pairs = entries
            .take(8)
            .map(|entry| (entry.as_ref(), entry.as_ref()))
            .collect();
        suspects.push(Suspect {
            pairs,
            ..suspect(Kind::InTheSecond, &format!("`{id}` under `disable_guards`"))
        });
    }
    let (before, after) = (descriptions(old), descriptions(new));
    let mut names: Vec<_> = before
        .keys()
        .chain(after.keys())
        .filter(|name| before.get(*name) != after.get(*name))
        .collect();
    names.sort();
    names.dedup();
    for name in names {
        let calls = vec![
            Call::shell(name),
            Call::shell(format!("{name} x")),
            Call::new(name, Default::default()),
        ];
        suspects.push(Suspect {
            calls,
            ..suspect(Kind::Redescribed, &format!("`{name}`"))
        });
    }

    suspects
}

/// What the policy's files say under `commands` and `tools`, by name. Two keys may name one
/// program, so their order counts.
fn descriptions(policy: &Policy) -> BTreeMap<String, Vec<(usize, Value)>> {
    let mut all = BTreeMap::<_, Vec<_>>::new();
    if !policy.catalog.has_additions() {
        return all;
    }
    let mut number = 0;
    for source in [&policy.source].into_iter().chain(policy.used.iter()) {
        let file: Value = serde_yaml::from_str(&source.text).unwrap_or_default();
        for section in ["commands", "tools"] {
            for (name, description) in file
                .get(section)
                .and_then(Value::as_mapping)
                .into_iter()
                .flatten()
            {
                all.entry(name.as_str().unwrap_or(section).to_owned())
                    .or_default()
                    .push((number, description.clone()));
                number += 1;
            }
        }
    }
    all
}
