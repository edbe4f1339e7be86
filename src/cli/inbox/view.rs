//! Drawing the inbox.

use std::mem;

use ratatui::Frame;
use ratatui::layout::{Constraint, Layout, Rect};
use ratatui::style::{Style, Stylize};
use ratatui::text::{Line, Span};
use ratatui::widgets::Paragraph;
use unicode_width::UnicodeWidthChar;

use super::list::{Row, WaitingList};
use crate::agents::inbox::wire::Ask;
use crate::text::{clip, count, home_as_tilde, unmistakable};
use crate::verdict::Keep;

const HOW_CALLS_COME: &str =
    "A call waits here when its hook has --wait: callgate install codex --wait 10m";

const ROWS: usize = 5;
const KEYS: &str = "y allow  n deny  m deny with message  1-9 save  s scope  j/k move  q quit";

pub fn draw(frame: &mut Frame<'_>, list: &mut WaitingList) {
    let heights = [
        Constraint::Length(1),
        Constraint::Length(ROWS as u16),
        Constraint::Length(1),
        Constraint::Fill(1),
        Constraint::Length(1),
        Constraint::Length(1),
    ];
    let [title, rows, rule, details, status, keys] = Layout::vertical(heights).areas(frame.area());
    let width = usize::from(details.width);
    let waiting = list.rows.iter().filter(|row| row.end.is_none()).count();
    let heading = format!("callgate inbox: {} waiting", count(waiting, "call"));
    frame.render_widget(Line::from(heading).bold(), title);
    frame.render_widget(page_of_rows(list, width), rows);
    frame.render_widget(Line::from("─".repeat(width)).dim(), rule);
    let below = draw_details(frame, details, list);
    frame.render_widget(Line::from(status_line(list, below, width)).yellow(), status);
    let hint = if list.typed.is_some() {
        "Enter denies  Esc goes back"
    } else {
        KEYS
    };
    frame.render_widget(Line::from(hint).dim(), keys);
}

fn page_of_rows(list: &WaitingList, width: usize) -> Paragraph<'static> {
    let mut lines = Vec::new();
    for (index, row) in list
        .rows
        .iter()
        .enumerate()
        .skip(list.chosen / ROWS * ROWS)
        .take(ROWS)
    {
        let mut line = if index == list.chosen {
            summary('>', row, width).reversed()
        } else {
            summary(' ', row, width)
        };
        if row.end.is_some() {
            line = line.dim();
        }
        lines.push(line);
    }
    Paragraph::new(lines)
}

/// Returns how many lines are below those that fit.
fn draw_details(frame: &mut Frame<'_>, area: Rect, list: &mut WaitingList) -> usize {
    let width = usize::from(area.width);
    let Some(row) = list.row() else {
        frame.render_widget(Line::from(HOW_CALLS_COME).dim(), area);
        return 0;
    };
    let mut lines = the_call(&row.ask, width);
    let end_of_the_call = lines.len();
    lines.extend(parts_and_offers(&row.ask, list.scope(), width));
    list.page = area.height.into();
    list.scroll = list.scroll.min(lines.len().saturating_sub(list.page));
    list.is_read |= list.scroll + list.page >= end_of_the_call;
    let below = lines.len().saturating_sub(list.scroll + list.page);
    frame.render_widget(Paragraph::new(lines.split_off(list.scroll)), area);
    below
}

fn status_line(list: &WaitingList, below: usize, width: usize) -> String {
    if let Some(typed) = &list.typed {
        let hidden = typed
            .chars()
            .count()
            .saturating_sub(width.saturating_sub(20));
        let tail: String = typed.chars().skip(hidden).collect();
        format!("tell the agent: {}▏", unmistakable(&tail))
    } else if !list.notice.is_empty() {
        unmistakable(&list.notice)
    } else if let Some((end, _)) = list.row().and_then(|row| row.end) {
        format!("this call has ended: {end}")
    } else if below > 0 {
        format!("{} below; Space shows more", count(below, "more line"))
    } else {
        String::new()
    }
}

fn summary(mark: char, row: &Row, width: usize) -> Line<'static> {
    let host = clip(&row.ask.host, 8);
    let folder = clip(row.ask.cwd.rsplit('/').next().unwrap_or_default(), 14);
    let end = row
        .end
        .map(|(end, _)| format!("({end}) "))
        .unwrap_or_default();
    let call = unmistakable(&clip(&row.ask.call, width));
    Line::from(clip(
        &format!("{mark} {host:8} {folder:14} {end}{call}"),
        width,
    ))
}

fn the_call(ask: &Ask, width: usize) -> Vec<Line<'static>> {
    let place = format!("{} in {}", ask.host, home_as_tilde(ask.cwd.as_ref()));
    let mut lines = wrap("", &place, Style::new().dim(), width);
    // The bar keeps a call's text from passing for the inbox's own.
    for line in ask.call.split('\n') {
        lines.extend(wrap("│ ", line, Style::new().bold(), width));
    }
    lines
}

fn parts_and_offers(ask: &Ask, scope: Option<Keep>, width: usize) -> Vec<Line<'static>> {
    let plain = Style::new();
    let mut lines = vec![Line::default()];
    for part in &ask.parts {
        let does = if part.does.is_empty() {
            String::new()
        } else {
            format!(" ({})", part.does.join(", "))
        };
        let text = format!("{}{does}: {}", clip(&part.call, 160), part.why);
        lines.extend(wrap(&format!("{:6}", part.verdict), &text, plain, width));
    }
    if ask.parts.is_empty() {
        lines.extend(wrap("", &ask.message, plain, width));
    }
    if let Some(scope) = scope {
        lines.push(Line::default());
        lines.push(Line::from(format!("save with the scope: {scope}")).dim());
    }
    for (offer, number) in ask.offers.iter().zip(1..) {
        lines.extend(wrap(&format!("{number}  "), &offer.label, plain, width));
        for rule in &offer.rules {
            lines.extend(wrap("   ", rule, plain.dim(), width));
        }
    }
    lines
}

/// Breaks anywhere, so that no blank is lost. `lead` starts the first line.
fn wrap(lead: &str, text: &str, style: Style, width: usize) -> Vec<Line<'static>> {
    let indent = lead.chars().count();
    let later_lead = if lead.starts_with('│') {
        "┆ ".to_owned()
    } else {
        " ".repeat(indent)
    };
    let mut lines = Vec::new();
    for piece in pieces(&unmistakable(text), width.saturating_sub(indent).max(2)) {
        let lead = if lines.is_empty() {
            lead.to_owned()
        } else {
            later_lead.clone()
        };
        lines.push(Line::from(vec![lead.into(), Span::styled(piece, style)]));
    }
    lines
}

/// Cuts a text into pieces that are at most `width` cells wide.
fn pieces(text: &str, width: usize) -> Vec<String> {
    let mut pieces = Vec::new();
    let mut piece = String::new();
    let mut used = 0;
    for c in text.chars() {
        let cells = c.width().unwrap_or(0);
        if used + cells > width {
            pieces.push(mem::take(&mut piece));
            used = 0;
        }
        piece.push(c);
        used += cells;
    }
    pieces.push(piece);
    pieces
}
