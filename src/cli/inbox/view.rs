//! Drawing the inbox.

use ratatui::Frame;
use ratatui::layout::{Constraint, Layout};
use ratatui::style::{Style, Stylize};
use ratatui::text::{Line, Span};
use ratatui::widgets::Paragraph;

use super::list::{Row, WaitingList};
use crate::agents::inbox::wire::Ask;
use crate::text::{clip, count, home_as_tilde, unmistakable};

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
    frame.render_widget(
        Line::from(format!(
            "callgate inbox: {} waiting",
            count(waiting, "call")
        ))
        .bold(),
        title,
    );
    let shown = list
        .rows
        .iter()
        .enumerate()
        .skip(list.chosen / ROWS * ROWS)
        .take(ROWS);
    frame.render_widget(
        Paragraph::new(
            shown
                .map(|(index, row)| summary(row, index == list.chosen, width))
                .collect::<Vec<_>>(),
        ),
        rows,
    );
    frame.render_widget(Line::from("─".repeat(width)).dim(), rule);

    let (lines, call_end) = list.row().map_or_else(
        || (vec![Line::from("A call waits here when its hook has --wait: callgate install codex --wait 10m").dim()], 0),
        |row| describe(&row.ask, list, width),
    );
    list.page = details.height.into();
    list.scroll = list.scroll.min(lines.len().saturating_sub(list.page));
    list.is_read |= list.scroll + list.page >= call_end;
    let below = lines.len().saturating_sub(list.scroll + list.page);
    frame.render_widget(
        Paragraph::new(
            lines
                .into_iter()
                .skip(list.scroll)
                .take(list.page)
                .collect::<Vec<_>>(),
        ),
        details,
    );

    let said = match (&list.typed, list.row().and_then(|row| row.end)) {
        (Some(typed), _) => {
            let tail: String = typed
                .chars()
                .skip(
                    typed
                        .chars()
                        .count()
                        .saturating_sub(width.saturating_sub(20)),
                )
                .collect();
            format!("tell the agent: {}▏", unmistakable(&tail))
        }
        _ if !list.notice.is_empty() => unmistakable(&list.notice),
        (_, Some((end, _))) => format!("this call has ended: {end}"),
        _ if below > 0 => format!("{} below; Space shows more", count(below, "more line")),
        _ => String::new(),
    };
    frame.render_widget(Line::from(said).yellow(), status);
    frame.render_widget(
        Line::from(if list.typed.is_some() {
            "Enter denies  Esc goes back"
        } else {
            KEYS
        })
        .dim(),
        keys,
    );
}

fn summary(row: &Row, is_chosen: bool, width: usize) -> Line<'static> {
    let folder = clip(row.ask.cwd.rsplit('/').next().unwrap_or_default(), 14);
    let end = row
        .end
        .map(|(end, _)| format!("({end}) "))
        .unwrap_or_default();
    let call = unmistakable(&clip(&row.ask.call, width));
    let line = Line::from(clip(
        &format!(
            "{} {:8} {folder:14} {end}{call}",
            if is_chosen { '>' } else { ' ' },
            clip(&row.ask.host, 8)
        ),
        width,
    ));
    let line = if is_chosen { line.reversed() } else { line };
    if row.end.is_some() { line.dim() } else { line }
}

/// The lines, and how many of them hold the call.
fn describe(ask: &Ask, list: &WaitingList, width: usize) -> (Vec<Line<'static>>, usize) {
    let plain = Style::new();
    let mut lines = wrap(
        "",
        &format!("{} in {}", ask.host, home_as_tilde(ask.cwd.as_ref())),
        plain.dim(),
        width,
    );
    // The bar keeps a call's text from passing for the inbox's own.
    lines.extend(
        ask.call
            .split('\n')
            .flat_map(|line| wrap("│ ", line, plain.bold(), width)),
    );
    let call_end = lines.len();
    lines.push(Line::default());
    for part in &ask.parts {
        let does = if part.does.is_empty() {
            String::new()
        } else {
            format!(" ({})", part.does.join(", "))
        };
        lines.extend(wrap(
            &format!("{:6}", part.verdict),
            &format!("{}{does}: {}", clip(&part.call, 160), part.why),
            plain,
            width,
        ));
    }
    if ask.parts.is_empty() {
        lines.extend(wrap("", &ask.message, plain, width));
    }
    lines.extend(list.scope().into_iter().flat_map(|scope| {
        [
            Line::default(),
            Line::from(format!("save with the scope: {scope}")).dim(),
        ]
    }));
    for (offer, number) in ask.offers.iter().zip(1..) {
        lines.extend(wrap(&format!("{number}  "), &offer.label, plain, width));
        lines.extend(
            offer
                .rules
                .iter()
                .flat_map(|rule| wrap("   ", rule, plain.dim(), width)),
        );
    }
    (lines, call_end)
}

/// Breaks anywhere, so that no blank is lost. `lead` starts the first line.
fn wrap(lead: &str, text: &str, style: Style, width: usize) -> Vec<Line<'static>> {
    let indent = lead.chars().count();
    let (mut pieces, mut piece, mut used) = (Vec::new(), String::new(), 0);
    for c in unmistakable(text).chars() {
        let cells = Span::raw(&*c.encode_utf8(&mut [0; 4])).width();
        if used + cells > width.saturating_sub(indent).max(2) {
            pieces.push(std::mem::take(&mut piece));
            used = 0;
        }
        piece.push(c);
        used += cells;
    }
    let leads =
        std::iter::once(lead.to_owned()).chain(std::iter::repeat(if lead.starts_with('│') {
            "┆ ".to_owned()
        } else {
            " ".repeat(indent)
        }));
    leads
        .zip(pieces.into_iter().chain([piece]))
        .map(|(lead, piece)| Line::from(vec![lead.into(), Span::styled(piece, style)]))
        .collect()
}
