//! The tables that `/rules` and `/approval` print.

use std::sync::Arc;

use indexmap::{IndexMap, IndexSet};

use crate::cli::output::{self, dim, table};
use crate::cli::render;
use crate::gate::Gate;
use crate::policy::entry::{Entry, Origin};
use crate::policy::file::Section;
use crate::text::{count, visible};
use crate::verdict::{Mode, Verdict};
use crate::workbench::description;
use crate::workbench::repl::numbered;

/// The person's own rules, and a line for each group of the others. With a filter, every rule that
/// holds that text.
pub fn rules(gate: &Gate, filter: &str) -> String {
    let own = numbered(gate);
    let mut lines = Vec::new();
    let mut last_heading = String::new();
    for (entry, number) in own
        .iter()
        .zip(1..)
        .filter(|(entry, _)| has_text(entry, filter))
    {
        let heading = heading_for(entry, gate);
        if heading != last_heading {
            lines.push(visible(&heading).into_owned());
            last_heading = heading;
        }
        lines.push(format!(
            "{number:3}  {}  {}",
            output::in_colour(entry.verdict, &format!("{:5}", entry.verdict)),
            entry.rule
        ));
        let mut about = description::of(entry, gate);
        if entry.scope != Default::default() {
            about += &format!("; {}", visible(&entry.scope.to_string()));
        }
        about.extend(
            entry
                .reason
                .as_deref()
                .map(|reason| format!("; because: {}", visible(reason.trim()))),
        );
        lines.push(format!("            {}", dim(&about)));
    }
    let mut others = gate.entries();
    others.retain(|entry| {
        !own.iter().any(|own| {
            Arc::ptr_eq(own, entry)
                || (entry.is_half_of_a_pasted_rule() && own.source() == entry.source())
        })
    });
    if filter.is_empty() {
        if own.is_empty() {
            lines.push("you have no rules of your own yet".to_owned());
        }
        lines.extend(folded(&others));
        lines.push(dim(
            "With some text after it, this command lists each rule that contains the text.",
        ));
        return lines.join("\n");
    }
    others.retain(|entry| has_text(entry, filter));
    let rows: Vec<_> = others
        .iter()
        .map(|entry| {
            vec![
                entry.verdict.to_string(),
                entry.rule.to_string(),
                source_and_scope(entry),
            ]
        })
        .collect();
    if !rows.is_empty() {
        lines.push(table("     ", &rows));
    }
    if lines.is_empty() {
        "no rule contains that text".to_owned()
    } else {
        lines.join("\n")
    }
}

fn has_text(entry: &Entry, filter: &str) -> bool {
    filter.is_empty()
        || format!(
            "{} {} {}",
            entry.verdict,
            entry.rule,
            source_and_scope(entry)
        )
        .to_lowercase()
        .contains(&filter.to_lowercase())
}

fn heading_for(entry: &Entry, gate: &Gate) -> String {
    match (&entry.origin, gate.project()) {
        (Origin::File { source, .. }, Some(project)) if gate.is_the_projects(entry) => {
            let is_in_effect =
                project.is_trusted || project.policy.entries().all(|entry| !entry.allows());
            format!(
                "the project's rules in {}{}:",
                source.name,
                if is_in_effect {
                    ""
                } else {
                    ", whose allows are not trusted"
                }
            )
        }
        (Origin::File { source, .. }, _) if entry.is_in(Section::Rules) => format!(
            "your rules in {}, of which the first match wins:",
            source.name
        ),
        (Origin::File { .. }, _) => "your saved approvals:".to_owned(),
        _ => "approvals for this session:".to_owned(),
    }
}

fn folded(entries: &[&Arc<Entry>]) -> Vec<String> {
    let mut files = IndexMap::<&str, usize>::new();
    let mut groups = IndexMap::<&str, IndexSet<&str>>::new();
    for entry in entries {
        match (&entry.origin, entry.verdict) {
            (Origin::File { source, .. }, _) => *files.entry(&source.name).or_default() += 1,
            (Origin::Default(id), Verdict::Allow) => {
                groups.entry("default allows").or_default().extend([*id])
            }
            (Origin::Default(id), _) => groups.entry("default denies").or_default().extend([*id]),
            (Origin::Caution(id), _) => groups.entry("cautions").or_default().extend([*id]),
            (Origin::Guard(id), _) => groups.entry("guards").or_default().extend([*id]),
            (Origin::Session, _) => {}
        }
    }
    let mut lines: Vec<_> = files
        .iter()
        .map(|(name, number)| format!("{}: {}", visible(name), count(*number, "rule")))
        .collect();
    lines.extend(
        groups
            .into_iter()
            .map(|(name, ids)| format!("{name}: {}", Vec::from_iter(ids).join(", "))),
    );
    lines
}

fn source_and_scope(entry: &Entry) -> String {
    format!(
        "{} {}",
        entry.source(),
        render::limits_of(entry)
            .trim_start_matches("anywhere")
            .trim_start()
    )
}

pub fn modes(current: Mode) -> String {
    let rows = [
        [
            "mode",
            "allow match",
            "ask match",
            "deny match",
            "unmatched",
        ],
        ["strict", "ask", "ask", "deny", "ask"],
        ["normal", "allow", "ask", "deny", "ask"],
        ["permissive", "allow", "ask", "deny", "allow"],
        ["yolo", "allow", "allow", "allow", "allow"],
    ];
    let marked = rows.map(|cells @ [mode, ..]| {
        let mark = if mode == current.as_str() { "›" } else { "" };
        let mut row = vec![mark.to_owned()];
        row.extend(cells.map(str::to_owned));
        row
    });
    table("", &marked)
}
