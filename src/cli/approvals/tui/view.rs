//! Drawing the table.

use ratatui::Frame;
use ratatui::layout::{Constraint, Layout};
use ratatui::style::{Style, Stylize};
use ratatui::text::Line;
use ratatui::widgets::{Block, Borders, Paragraph, Row, Table, Wrap};

use super::browser::{Browser, Focus};
use crate::cli::approvals::grant;
use crate::text::{clip, count, visible};

pub fn draw(frame: &mut Frame<'_>, browser: &mut Browser<'_>) {
    let [title, body, detail, footer] = Layout::vertical([
        Constraint::Length(1),
        Constraint::Fill(1),
        Constraint::Length(4),
        Constraint::Length(1),
    ])
    .areas(frame.area());
    let rows: Vec<_> = browser.rows().into_iter().map(|(_, cells)| cells).collect();
    let shown = if browser.filter.is_empty() {
        String::new()
    } else {
        format!(", {} matching /{}", rows.len(), visible(&browser.filter))
    };
    frame.render_widget(
        Line::from(format!(
            "Saved approvals: {}{shown}",
            count(browser.total(), "grant")
        ))
        .bold(),
        title,
    );

    if rows.is_empty() {
        frame.render_widget(
            Line::from(if browser.total() == 0 {
                "No saved approvals."
            } else {
                "No grant matches the filter."
            }),
            body,
        );
    } else {
        let tool = rows
            .iter()
            .map(|[_, tool, ..]| tool.chars().count())
            .max()
            .unwrap_or(0)
            .clamp(4, usize::from(body.width / 6).max(4));
        // Two for the marker, eight each for audience, age and last use, and five gaps.
        let rest = usize::from(body.width).saturating_sub(tool + 31);
        let widths = [8, tool, rest - rest * 2 / 5, rest * 2 / 5, 8, 8];
        let rows = rows.iter().map(|cells| {
            Row::new(
                cells
                    .iter()
                    .zip(widths)
                    .map(|(cell, width)| clip(cell, width)),
            )
        });
        let table = Table::new(rows, widths.map(|width| Constraint::Length(width as u16)))
            .header(Row::new(["Audience", "Tool", "Rule", "Scope", "Age", "Last use"]).underlined())
            .row_highlight_style(Style::new().reversed())
            .highlight_symbol("> ");
        browser.table.select(browser.table.selected().or(Some(0)));
        frame.render_stateful_widget(table, body, &mut browser.table);
    }

    let whole = browser.selected().map(|entry| {
        format!(
            "{} {} {}",
            entry.rule,
            visible(&entry.scope.place()),
            grant::expiry(&entry).unwrap_or_default()
        )
    });
    frame.render_widget(
        Paragraph::new(whole.unwrap_or_default())
            .wrap(Wrap { trim: true })
            .block(Block::new().borders(Borders::TOP)),
        detail,
    );
    let keys = match browser.focus {
        Focus::Confirmation => {
            Line::from("Revoke this grant? y or Enter confirms, Esc cancels").bold()
        }
        Focus::Filter => Line::from(format!(
            "/{}▏  Enter keeps the filter, Esc clears it",
            visible(&browser.filter)
        )),
        Focus::Table if !browser.status.is_empty() => Line::from(browser.status.clone()).bold(),
        Focus::Table => Line::from("↑↓ move   / filter   R revoke   Esc cancel   q quit").dim(),
    };
    frame.render_widget(keys, footer);
}
