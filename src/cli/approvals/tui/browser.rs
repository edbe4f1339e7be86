//! The table's state, and what each key does to it.

use std::collections::HashMap;
use std::sync::Arc;

use crossterm::event::{KeyCode, KeyEvent, KeyModifiers};
use jiff::Timestamp;
use ratatui::widgets::TableState;

use crate::cli::approvals::grant;
use crate::cli::{log, time};
use crate::error::Result;
use crate::policy::entry::Entry;
use crate::store::Store;
use crate::text::visible;
use crate::verdict::Audience;

const PAGE: u16 = 10;

#[derive(PartialEq, Eq)]
pub enum Focus {
    Table,
    Filter,
    Confirmation,
}

pub struct Browser<'s> {
    store: &'s Store,
    grants: Vec<Arc<Entry>>,
    last_use: HashMap<(Audience, String), Timestamp>,
    pub table: TableState,
    pub filter: String,
    pub focus: Focus,
    pub status: String,
    pub is_done: bool,
}

impl<'s> Browser<'s> {
    pub fn new(store: &'s Store) -> Result<Self> {
        let mut last_use = HashMap::new();
        log::each_record(&store.ledger, |record| {
            last_use.extend(
                record
                    .used
                    .into_iter()
                    .map(|rule| ((record.audience, rule), record.time)),
            );
            Ok(())
        })?;
        let table = TableState::new().with_selected(0);
        let mut browser = Self {
            store,
            grants: Vec::new(),
            last_use,
            table,
            filter: String::new(),
            focus: Focus::Table,
            status: String::new(),
            is_done: false,
        };
        browser.load()?;
        Ok(browser)
    }

    fn load(&mut self) -> Result<()> {
        self.grants.clone_from(&self.store.policy()?.grants.entries);
        self.grants
            .sort_by_key(|entry| (grant::audience(entry), entry.tool.clone()));
        Ok(())
    }

    pub fn total(&self) -> usize {
        self.grants.len()
    }

    /// Audience, tool, rule, scope, age and last use.
    fn cells(&self, entry: &Entry) -> [String; 6] {
        let (audience, subject) = (grant::audience(entry), grant::subject(entry));
        let rule = if entry.rule.fields.is_empty() {
            "any call"
        } else {
            subject
                .strip_prefix(&format!("{} ", entry.tool))
                .filter(|_| entry.command().is_none())
                .unwrap_or(&subject)
        };
        let when = |time: Option<Timestamp>, otherwise: &str| {
            time.map_or(otherwise.to_owned(), time::relative)
        };
        let used = self
            .last_use
            .get(&(audience, entry.rule.to_string()))
            .copied();
        let place = visible(entry.scope.place().trim_start_matches("in ")).into_owned();
        [
            audience.to_string(),
            visible(&entry.tool).into_owned(),
            rule.to_owned(),
            place,
            when(entry.added, "-"),
            when(used, "never"),
        ]
    }

    /// The grants that pass the filter.
    pub fn rows(&self) -> Vec<(&Arc<Entry>, [String; 6])> {
        let filter = self.filter.to_lowercase();
        let rows = self.grants.iter().map(|entry| (entry, self.cells(entry)));
        rows.filter(|(_, cells)| {
            cells
                .iter()
                .take(4)
                .any(|cell| cell.to_lowercase().contains(&filter))
        })
        .collect()
    }

    pub fn selected(&self) -> Option<Arc<Entry>> {
        let rows = self.rows();
        rows.get(self.table.selected().unwrap_or(0))
            .or(rows.last())
            .map(|(entry, _)| Arc::clone(entry))
    }

    pub fn press(&mut self, key: KeyEvent) {
        self.status.clear();
        match (&self.focus, key.code) {
            (_, KeyCode::Char('q' | 'c')) if key.modifiers.contains(KeyModifiers::CONTROL) => {
                self.is_done = true
            }
            (Focus::Confirmation, KeyCode::Char('y' | 'Y') | KeyCode::Enter) => {
                self.status = self
                    .revoke()
                    .unwrap_or_else(|error| visible(error.message()).into_owned());
                self.focus = Focus::Table;
            }
            (Focus::Confirmation, KeyCode::Char('q')) => self.is_done = true,
            (Focus::Confirmation, _) | (Focus::Filter, KeyCode::Enter) => self.focus = Focus::Table,
            (_, KeyCode::Esc) => (self.focus, self.filter) = (Focus::Table, String::new()),
            (Focus::Filter, KeyCode::Backspace) => drop(self.filter.pop()),
            (Focus::Filter, KeyCode::Char(c)) => {
                self.filter.push(c);
                self.table.select_first();
            }
            (_, KeyCode::Up | KeyCode::Char('k')) => self.table.select_previous(),
            (_, KeyCode::Down | KeyCode::Char('j')) => self.table.select_next(),
            (_, KeyCode::PageUp) => self.table.scroll_up_by(PAGE),
            (_, KeyCode::PageDown) => self.table.scroll_down_by(PAGE),
            (_, KeyCode::Home) => self.table.select_first(),
            (_, KeyCode::End) => self.table.select_last(),
            (_, KeyCode::Char('/')) => self.focus = Focus::Filter,
            (_, KeyCode::Char('r' | 'R') | KeyCode::Delete) if self.selected().is_some() => {
                self.focus = Focus::Confirmation
            }
            (_, KeyCode::Char('q')) => self.is_done = true,
            _ => {}
        }
    }

    /// The file may have changed since it was shown, so the grant is found by what it says.
    fn revoke(&mut self) -> Result<String> {
        let Some(chosen) = self.selected() else {
            return Ok(String::new());
        };
        let removed = grant::remove(self.store, |policy| {
            Ok(policy
                .grants
                .entries
                .iter()
                .filter(|entry| entry.says_the_same(&chosen))
                .cloned()
                .collect())
        })?;
        self.load()?;
        Ok(format!(
            "{} {}",
            if removed.is_empty() {
                "Already gone:"
            } else {
                "Revoked"
            },
            grant::label(&chosen)
        ))
    }
}
