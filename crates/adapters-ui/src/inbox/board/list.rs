//! How the inbox looks.

use ratatui::buffer::Buffer;
use ratatui::layout::Rect;
use ratatui::style::{Modifier, Style};
use ratatui::text::{Line, Span};
use sayso_authority::Ask;

use super::{Board, Waiting};
use crate::prompt::{BOLD, DIM, WARNING, clip, draw_rows, folder_name, hints, pad, wrap};

pub(super) fn draw(board: &mut Board, buffer: &mut Buffer, listening: bool) {
    let width = usize::from(buffer.area.width);
    let mut rows = vec![heading(board, width)];
    rows.extend(list(board, usize::from(buffer.area.height / 6).max(3), width));
    if let Some(warning) = &board.warning {
        rows.extend(wrap("! ", &format!("{} (Esc hides this)", clip(warning, width * 3)), WARNING, width));
    }
    let status = board.status.as_ref().map(|status| format!("─ {} ", clip(status, width.saturating_sub(4))));
    rows.push(Line::styled(status.unwrap_or_default() + &"─".repeat(width), DIM));
    let area: Rect = draw_rows(&rows, buffer.area, buffer);
    match board.chosen {
        Some(at) => board.rows[at].card.draw(area, buffer, listening),
        None => {
            let text =
                if board.rows.is_empty() { "Nothing is waiting." } else { "Press ↓ to choose an ask." };
            draw_rows(&wrap("", text, Style::new(), width), area, buffer);
        }
    }
}

fn heading(board: &Board, width: usize) -> Line<'static> {
    let kept = board.rows.iter().filter(|row| row.kept.is_some()).count();
    let position = match board.chosen {
        Some(at) if board.rows.len() > 1 => format!("{} of {}", at + 1, board.rows.len()),
        _ if kept > 0 => format!("{} waiting, {kept} kept", board.rows.len() - kept),
        _ => format!("{} waiting", board.rows.len()),
    };
    let keys = [("↑↓".to_owned(), "choose"), ("q".to_owned(), "quit")];
    let keys = hints(&keys[usize::from(board.rows.len() < 2)..], usize::MAX).remove(0);
    let room = width.saturating_sub(keys.width() + 1);
    let title = clip(&board.title, room.saturating_sub(position.len() + 2));
    let left = Span::styled(pad(&format!("{title}: {position}"), room) + " ", BOLD);
    Line::from_iter(std::iter::once(left).chain(keys.spans))
}

/// At most `height` rows, with the chosen one among them.
fn list(board: &Board, height: usize, width: usize) -> Vec<Line<'static>> {
    let first = (board.chosen.unwrap_or(0) + 1).saturating_sub(height);
    let shown = || board.rows.iter().enumerate().skip(first).take(height);
    let column = |text: fn(&Ask) -> String| {
        shown().map(|(_, row)| Span::raw(clip(&text(&row.card.ask), width / 5)).width()).max().unwrap_or(0)
    };
    let agents = column(agent);
    let projects = column(project);
    let line = |(at, row): (usize, &Waiting)| {
        let (mark, style) = match board.chosen == Some(at) {
            true => ('>', BOLD.add_modifier(Modifier::REVERSED)),
            false => (' ', Style::new()),
        };
        let ask = &row.card.ask;
        let who = format!("{}  {}", pad(&agent(ask), agents), pad(&project(ask), projects));
        let kept = match row.kept {
            Some(times @ 2..) => format!("(kept, {times} times) "),
            Some(_) => "(kept) ".to_owned(),
            None => String::new(),
        };
        Line::styled(pad(&format!("{mark} {who}  {kept}{}", gist(ask, width)), width), style)
    };
    shown().map(line).collect()
}

fn agent(ask: &Ask) -> String {
    let requester = &ask.requester;
    match (&requester.host, &requester.agent) {
        (Some(host), Some(agent)) => format!("{host}/{agent}"),
        (Some(name), None) | (None, Some(name)) => name.clone(),
        (None, None) => requester.session.clone(),
    }
}

fn project(ask: &Ask) -> String {
    let folder = folder_name(&ask.requester.root);
    ask.requester.branch.as_ref().map_or_else(|| folder.to_owned(), |branch| format!("{folder}@{branch}"))
}

/// The call on one row. The start of a script says little, so its asking part stands for it.
fn gist(ask: &Ask, width: usize) -> String {
    let lines = ask.subject.lines().count();
    match ask.parts.first() {
        Some(part) if ask.is_command && lines > 1 => {
            format!("({lines} lines) {}", clip(&part.subject, width))
        }
        _ if ask.is_command => clip(&ask.subject, width),
        _ => {
            let inside =
                ask.subject.strip_prefix(&ask.requester.root).and_then(|rest| rest.strip_prefix('/'));
            let inside = inside.filter(|_| !ask.requester.root.is_empty());
            format!("{} {}", clip(&ask.tool, width), clip(inside.unwrap_or(&ask.subject), width))
        }
    }
}
