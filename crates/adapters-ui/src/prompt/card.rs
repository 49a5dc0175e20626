//! One ask on screen, from the first key to the answer. The dialog and the inbox both show this.

use ratatui::buffer::Buffer;
use ratatui::layout::Rect;
use ratatui::style::Modifier;
use ratatui::text::{Line, Span};
use sayso_authority::{Answer, Ask, Preferences, Remember};
use sayso_domain::{Grant, printable};

use super::content::count;
use super::input::Key;
use super::keys::{Binding, Choice, Field, bindings};
use super::pane::Pane;
use super::text::{BOLD, DIM, PLAIN, Row, WARNING, clip, draw_rows, hints, width_of, wrap};

enum Mode {
    Choosing,
    Confirming(Binding),
    GivingReason(Field),
    Editing { grant: usize, field: Field },
}

pub(crate) struct Card {
    pub ask: Ask,
    /// What a remembered answer would record, with the person's edits.
    grants: Vec<Grant>,
    bindings: Vec<Binding>,
    double_press: bool,
    mode: Mode,
    pane: Pane,
}

impl Card {
    pub(crate) fn new(ask: &Ask, preferences: &Preferences) -> Self {
        let grants = if ask.person_only { Vec::new() } else { ask.grants.clone() };
        Self {
            ask: ask.clone(),
            bindings: bindings(preferences.dialog_keys, !grants.is_empty(), ask.is_forwarded()),
            grants,
            double_press: preferences.double_press,
            mode: Mode::Choosing,
            pane: Pane::default(),
        }
    }

    /// Whether `key` means something here, and so nothing to the list around it.
    pub(crate) fn uses(&self, key: Key) -> bool {
        match self.mode {
            Mode::GivingReason(_) | Mode::Editing { .. } => true,
            Mode::Confirming(Binding { choice: Choice::DenyWithReason, .. }) => matches!(key, Key::Char(_)),
            _ => self.binding(key).is_some(),
        }
    }

    fn binding(&self, key: Key) -> Option<Binding> {
        self.bindings.iter().copied().find(|binding| Key::Char(binding.key) == key)
    }

    /// Forgets the first press of two.
    pub(crate) fn disarm(&mut self) {
        self.mode = Mode::Choosing;
    }

    pub(crate) fn press(&mut self, key: Key) -> Option<Answer> {
        match (std::mem::replace(&mut self.mode, Mode::Choosing), key) {
            (_, Key::Escape) => {}
            (Mode::GivingReason(field), Key::Enter) => {
                let reason = field.text().trim().to_owned();
                return Some(Answer::Deny((!reason.is_empty()).then_some(reason)));
            }
            (Mode::GivingReason(mut field), _) => {
                field.press(key);
                self.mode = Mode::GivingReason(field);
            }
            (Mode::Editing { grant, field }, Key::Enter) if !field.text().trim().is_empty() => {
                self.grants[grant] = self.ask.grants[grant].edited(&field.text());
                self.pane.invalidate();
                self.edit(grant + 1);
            }
            (Mode::Editing { grant, mut field }, _) => {
                field.press(key);
                self.mode = Mode::Editing { grant, field };
            }
            (Mode::Confirming(binding), _) if Key::Char(binding.key) == key => {
                return self.choose(binding.choice);
            }
            // Someone who starts on the reason at once must not have its letters taken for answers.
            (
                Mode::Confirming(Binding { choice: Choice::DenyWithReason, .. }),
                Key::Char(char) | Key::Pasted(char),
            ) => {
                self.mode = Mode::GivingReason(Field::new(&char.to_string()));
            }
            _ => match self.binding(key) {
                Some(binding) if self.needs_confirming(binding.choice) => {
                    if let Choice::Remember(_) = binding.choice {
                        self.pane.show_grants();
                    }
                    self.mode = Mode::Confirming(binding);
                }
                Some(binding) => return self.choose(binding.choice),
                None => self.pane.scroll(key),
            },
        }
        None
    }

    fn unseen_parts_allowed_by(&self, choice: Choice) -> usize {
        if matches!(choice, Choice::Once | Choice::Remember(_)) { self.pane.unseen_parts() } else { 0 }
    }

    fn needs_confirming(&self, choice: Choice) -> bool {
        (self.double_press && choice != Choice::Edit) || self.unseen_parts_allowed_by(choice) > 0
    }

    fn choose(&mut self, choice: Choice) -> Option<Answer> {
        match choice {
            Choice::Once => return Some(Answer::Once),
            Choice::Remember(lifetime) => {
                return Some(Answer::Remember(Remember::new(lifetime, self.grants.clone())));
            }
            Choice::Deny => return Some(Answer::Deny(None)),
            Choice::DenyWithReason => self.mode = Mode::GivingReason(Field::default()),
            Choice::Edit => self.edit(0),
        }
        None
    }

    fn edit(&mut self, grant: usize) {
        if let Some(Grant { pattern, .. }) = self.grants.get(grant) {
            self.mode = Mode::Editing { grant, field: Field::new(pattern) };
        }
    }

    /// The keys are shown only while they are `listening`.
    pub(crate) fn draw(&mut self, area: Rect, buffer: &mut Buffer, listening: bool) {
        let width = usize::from(area.width);
        let offered: Vec<_> =
            self.bindings.iter().filter_map(|it| Some((it.key.to_string(), it.label?))).collect();
        let offered = hints(&offered, width);
        let least_rows = offered.len();
        let footer = self.question(width).unwrap_or(offered);
        let footer_rows =
            u16::try_from(footer.len().max(least_rows) + 1).unwrap_or(u16::MAX).min(area.height);
        let body = Rect { height: area.height - footer_rows, ..area };
        let y = self.pane.draw(&self.ask, &self.grants, body, buffer);
        let rule = match self.pane.overflow() {
            Some(more) => Line::styled(format!("{:─<width$}", format!("─ {more} (j/k) ")), WARNING),
            None => Line::styled("─".repeat(width), DIM),
        };
        let below = draw_rows([&rule], Rect { y, height: footer_rows, ..area }, buffer);
        if listening {
            draw_rows(&footer, below, buffer);
        }
    }

    /// What stands in place of the keys, once one has been pressed.
    fn question(&self, width: usize) -> Option<Vec<Row>> {
        let typing = |title: &str, field: &Field, enter: &str| {
            let mut rows = wrap("", title, BOLD, width);
            rows.push(field_row(field, width));
            rows.extend(hints(
                &[("Enter".into(), enter), ("Esc".into(), "back"), ("Ctrl-U".into(), "clear")],
                width,
            ));
            rows
        };
        Some(match &self.mode {
            Mode::Choosing => return None,
            Mode::Confirming(Binding { key, effect, choice, .. }) => {
                let caveat = match self.unseen_parts_allowed_by(*choice) {
                    0 => String::new(),
                    unseen => format!(", with {} not yet seen", count(unseen, "asking part")),
                };
                wrap("", &format!("Press {key} again to {effect}{caveat}."), WARNING, width)
            }
            Mode::GivingReason(field) => typing("Reason, for the agent:", field, "deny"),
            Mode::Editing { grant, field } => {
                let (surface, all) = (&self.grants[*grant].surface, self.grants.len());
                typing(&format!("Pattern {} of {all}, on {surface}:", grant + 1), field, "keep")
            }
        })
    }
}

/// The part of `field` around its cursor.
fn field_row(field: &Field, width: usize) -> Row {
    let (before, after) = (printable(&field.before_cursor), printable(&field.after_cursor));
    let mut room = width.saturating_sub(6);
    let mut shown = before.char_indices().rev().take_while(|&(at, char)| {
        room.checked_sub(width_of(&before[at..at + char.len_utf8()])).map(|left| room = left).is_some()
    });
    let start = shown.by_ref().last().map_or(before.len(), |(at, _)| at);
    let mut after = after.chars();
    Line::from_iter([
        Span::raw(format!("{}{}", if start == 0 { "> " } else { ">…" }, &before[start..])),
        Span::styled(after.next().unwrap_or(' ').to_string(), PLAIN.add_modifier(Modifier::REVERSED)),
        Span::raw(clip(after.as_str(), room + 2)),
    ])
}
