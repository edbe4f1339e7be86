//! The table's state, and what each key does to it.

use std::collections::HashMap;
use std::sync::Arc;

use crossterm::event::{KeyCode, KeyEvent, KeyModifiers};
use jiff::Timestamp;
use ratatui::widgets::TableState;

use crate::agents::own_allows;
use crate::call::Location;
use crate::cli::{history, time};
use crate::error::Result;
use crate::policy::entry::Entry;
use crate::store::grants;
use crate::store::service::Service;
use crate::text::visible;
use crate::verdict::Audience;

const PAGE: u16 = 10;

/// What the keys act on.
#[derive(PartialEq, Eq)]
pub enum Focus {
    Table,
    Filter,
    Confirmation,
}

/// The saved grants, and where the person stands among them.
pub struct Browser<'s> {
    service: &'s Service,
    grants: Vec<Arc<Entry>>,
    last_use: HashMap<(Audience, String), Timestamp>,
    pub table: TableState,
    pub filter: String,
    pub focus: Focus,
    pub status: String,
    pub is_done: bool,
}

impl<'s> Browser<'s> {
    pub fn new(service: &'s Service) -> Result<Self> {
        let mut last_use = HashMap::new();
        history::each_record(&service.store().ledger, |record| {
            for rule in record.used {
                last_use.insert((record.audience, rule), record.time);
            }
            Ok(())
        })?;
        let mut browser = Self {
            service,
            grants: Vec::new(),
            last_use,
            table: TableState::new().with_selected(0),
            filter: String::new(),
            focus: Focus::Table,
            status: String::new(),
            is_done: false,
        };
        browser.load()?;
        Ok(browser)
    }

    fn load(&mut self) -> Result<()> {
        self.grants
            .clone_from(&self.service.saved_grants(None)?.grants.entries);
        self.grants
            .sort_by_key(|entry| (grants::audience(entry), entry.tool.clone()));
        Ok(())
    }

    pub fn total(&self) -> usize {
        self.grants.len()
    }

    /// Audience, tool, rule, scope, age and last use.
    fn cells(&self, entry: &Entry) -> [String; 6] {
        let audience = grants::audience(entry);
        let used = self.last_use.get(&(audience, entry.rule.to_string()));
        [
            audience.to_string(),
            visible(&entry.tool).into_owned(),
            without_the_tool(entry),
            visible(entry.scope.place().trim_start_matches("in ")).into_owned(),
            entry.added.map_or("-".to_owned(), time::relative),
            used.copied().map_or("never".to_owned(), time::relative),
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
            (_, KeyCode::Esc) => {
                self.focus = Focus::Table;
                self.filter.clear();
            }
            (Focus::Filter, KeyCode::Backspace) => {
                self.filter.pop();
            }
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
        let outcome = if self.service.revoke_entry(&chosen)? {
            "Revoked"
        } else {
            "Already gone:"
        };
        self.load()?;
        let mut said = vec![format!("{outcome} {}", grants::label(&chosen))];
        said.extend(own_allows::after_revoking(
            &[Entry::clone(&chosen).into()],
            self.service,
            &Location::default(),
        ));
        Ok(said.join("; "))
    }
}

/// The tool has a column of its own.
fn without_the_tool(grant: &Entry) -> String {
    if grant.rule.fields.is_empty() {
        return "any call".to_owned();
    }
    let subject = grants::subject(grant);
    match subject.strip_prefix(&format!("{} ", grant.tool)) {
        Some(fields) if grant.command().is_none() => fields.to_owned(),
        _ => subject,
    }
}
