//! Drawing the table.

use ratatui::Frame;
use ratatui::layout::{Constraint, Layout, Rect};
use ratatui::style::{Style, Stylize};
use ratatui::text::Line;
use ratatui::widgets::{Block, Borders, Paragraph, Row, Table, Wrap};

use super::browser::{Browser, Focus};
use crate::cli::time;
use crate::text::{clip, count, visible};

pub fn draw(frame: &mut Frame<'_>, browser: &mut Browser<'_>) {
    let heights = [
        Constraint::Length(1),
        Constraint::Fill(1),
        Constraint::Length(4),
        Constraint::Length(1),
    ];
    let [title, body, detail, footer] = Layout::vertical(heights).areas(frame.area());
    let rows: Vec<_> = browser.rows().into_iter().map(|(_, cells)| cells).collect();
    let mut heading = format!("Saved approvals: {}", count(browser.total(), "grant"));
    if !browser.filter.is_empty() {
        heading += &format!(", {} matching /{}", rows.len(), visible(&browser.filter));
    }
    frame.render_widget(Line::from(heading).bold(), title);
    if browser.total() == 0 {
        frame.render_widget("No saved approvals.", body);
    } else if rows.is_empty() {
        frame.render_widget("No grant matches the filter.", body);
    } else {
        browser.table.select(browser.table.selected().or(Some(0)));
        frame.render_stateful_widget(table(&rows, body), body, &mut browser.table);
    }
    frame.render_widget(selected_in_full(browser), detail);
    frame.render_widget(keys(browser), footer);
}

fn table(rows: &[[String; 6]], area: Rect) -> Table<'static> {
    let width = usize::from(area.width);
    let longest_tool = rows.iter().map(|[_, tool, ..]| tool.chars().count()).max();
    let tool = longest_tool.unwrap_or(0).clamp(4, (width / 6).max(4));
    // Two for the marker, eight each for audience, age and last use, and five gaps.
    let rest = width.saturating_sub(tool + 31);
    let scope = rest * 2 / 5;
    let widths = [8, tool, rest - scope, scope, 8, 8];
    let rows = rows.iter().map(|cells| {
        Row::new(
            cells
                .iter()
                .zip(widths)
                .map(|(cell, width)| clip(cell, width)),
        )
    });
    Table::new(rows, widths.map(|width| Constraint::Length(width as u16)))
        .header(Row::new(["Audience", "Tool", "Rule", "Scope", "Age", "Last use"]).underlined())
        .row_highlight_style(Style::new().reversed())
        .highlight_symbol("> ")
}

fn selected_in_full(browser: &Browser<'_>) -> Paragraph<'static> {
    let mut text = String::new();
    if let Some(grant) = browser.selected() {
        let expiry = time::expiry(&grant).unwrap_or_default();
        text = format!("{} {} {expiry}", grant.rule, visible(&grant.scope.place()));
    }
    Paragraph::new(text)
        .wrap(Wrap { trim: true })
        .block(Block::new().borders(Borders::TOP))
}

fn keys(browser: &Browser<'_>) -> Line<'static> {
    match browser.focus {
        Focus::Confirmation => {
            Line::from("Revoke this grant? y or Enter confirms, Esc cancels").bold()
        }
        Focus::Filter => Line::from(format!(
            "/{}▏  Enter keeps the filter, Esc clears it",
            visible(&browser.filter)
        )),
        Focus::Table if !browser.status.is_empty() => Line::from(browser.status.clone()).bold(),
        Focus::Table => Line::from("↑↓ move   / filter   R revoke   Esc cancel   q quit").dim(),
    }
}
