//! Drawing. It only reads.

use crate::app::{App, Prompt};
use crate::inspector::Inspector;
use crate::text::printable;
use kvo_core::prelude::*;
use ratatui::layout::Constraint::{Fill, Length};
use ratatui::prelude::*;
use ratatui::widgets::{Block, List, ListState, Paragraph, Wrap};

const LIST_KEYS: &str = "a add  e edit  d delete  space toggle  t toggle all  c clear done  J/K move";
const INSPECTOR_KEYS: &str = "↑↓ select  → open  ← back  e edit  g go to a key path";

pub fn draw(frame: &mut Frame, app: &App) {
    let [panes, message, footer] = frame.area().layout(&Layout::vertical([Fill(1), Length(1), Length(2)]));
    if app.inspecting {
        let [left, right] = panes.layout(&Layout::horizontal([Fill(2), Fill(3)]));
        draw_tasks(frame, left, app);
        draw_inspector(frame, right, &app.inspector);
    } else {
        draw_tasks(frame, panes, app);
    }
    frame.render_widget(printable(&app.view.message()).yellow(), message);
    match &app.prompt {
        Some(prompt) => draw_prompt(frame, footer, prompt),
        None => draw_keys(frame, footer, app),
    }
}

fn draw_tasks(frame: &mut Frame, area: Rect, app: &App) {
    let (list, visible, selected) = (app.view.list(), app.view.visible(), app.view.selected());
    let block = Block::bordered()
        .title(format!(" {} tasks ", app.view.filter().to_value()))
        .title_bottom(format!(" {} open, {} done ", list.remaining(), list.completed()));
    let row = visible.iter().position(|&index| Some(index) == selected);
    let lines = List::new(visible.into_iter().map(|index| app.rows.line(index)));
    draw_list(frame, area, lines.block(block), row);
}

fn draw_inspector(frame: &mut Frame, area: Rect, inspector: &Inspector) {
    let [top, bottom] = area.layout(&Layout::vertical([Fill(2), Fill(3)]));
    let entries =
        inspector.entries().into_iter().map(|(name, text)| format!("{name:<10} {}", printable(&text)));
    let place = if inspector.path.is_empty() { "the root" } else { &inspector.path };
    let block = Block::bordered().title(format!(" inspector: {} ", printable(place)));
    draw_list(frame, top, List::new(entries).block(block), Some(inspector.cursor()));
    let details: Text = inspector.details().iter().map(|line| printable(line)).collect();
    frame.render_widget(Paragraph::new(details).wrap(Wrap::default()).block(Block::bordered()), bottom);
}

fn draw_list(frame: &mut Frame, area: Rect, list: List, selected: Option<usize>) {
    let list = list.highlight_symbol("> ").highlight_style(Style::new().bold());
    frame.render_stateful_widget(list, area, &mut ListState::default().with_selected(selected));
}

fn draw_keys(frame: &mut Frame, area: Rect, app: &App) {
    let offer = |key: &'static str, possible| if possible { Span::raw(key) } else { key.dim() };
    let (own, others) = match app.inspecting {
        true => (INSPECTOR_KEYS, "tab close  q quit"),
        false => (LIST_KEYS, "f filter  tab inspector  q quit"),
    };
    let shared = offer("u undo  ", app.history.can_undo()) + offer("r redo  ", app.history.can_redo());
    frame.render_widget(Text::from(vec![own.into(), shared + Span::raw(others)]), area);
}

fn draw_prompt(frame: &mut Frame, area: Rect, Prompt { label, input, .. }: &Prompt) {
    let line = |text: &str| Line::from(printable(&format!("{label}: {text}")));
    let column = line(&input.value().chars().take(input.cursor()).collect::<String>()).width();
    let column = u16::try_from(column).unwrap_or(u16::MAX);
    let scroll = column.saturating_sub(area.width.saturating_sub(1));
    frame.render_widget(Paragraph::new(line(input.value())).scroll((0, scroll)), area);
    frame.set_cursor_position((area.x + (column - scroll), area.y));
}
