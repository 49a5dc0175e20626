//! Which keys an ask offers.

use sayso_authority::{DialogKeys, Lifetime};

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Choice {
    Once,
    Remember(Lifetime),
    Deny,
    DenyWithReason,
    Edit,
}

/// A key on offer.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) struct Binding {
    pub key: char,
    pub choice: Choice,
    /// Its name in the row of keys. The key that edits is named beside the patterns instead.
    pub label: Option<&'static str>,
    /// Ends "Press y again to".
    pub effect: &'static str,
}

pub(super) fn bindings(keys: DialogKeys, can_remember: bool, is_forwarded: bool) -> Vec<Binding> {
    use Choice::{Deny, DenyWithReason, Edit, Once, Remember};
    let all = [
        (keys.approve, Once, "once", "allow once"),
        (keys.approve_session, Remember(Lifetime::Session), "session", "allow for the session that asks"),
        ('w', Remember(Lifetime::WholeSession), "whole session", "allow for the session and its subagents"),
        ('p', Remember(Lifetime::Project), "project", "allow in this project from now on"),
        ('a', Remember(Lifetime::Always), "always", "allow everywhere from now on"),
        (keys.deny, Deny, "deny", "deny"),
        (keys.deny_with_reason, DenyWithReason, "reason", "deny with a reason"),
        ('e', Edit, "edit", "edit the pattern"),
    ];
    let offered = all.into_iter().filter(|(_, choice, ..)| match choice {
        Remember(Lifetime::WholeSession) => can_remember && is_forwarded,
        Remember(_) | Edit => can_remember,
        Once | Deny | DenyWithReason => true,
    });
    offered
        .map(|(key, choice, label, effect)| Binding {
            key,
            choice,
            label: (choice != Edit).then_some(label),
            effect,
        })
        .collect()
}

/// A line being typed.
#[derive(Debug, Default)]
pub(super) struct Field {
    pub before_cursor: String,
    pub after_cursor: String,
}

impl Field {
    pub(super) fn new(text: &str) -> Self {
        Self { before_cursor: text.to_owned(), after_cursor: String::new() }
    }

    pub(super) fn text(&self) -> String {
        format!("{}{}", self.before_cursor, self.after_cursor)
    }

    pub(super) fn press(&mut self, key: super::Key) {
        use super::Key;
        let (before, after) = (&mut self.before_cursor, &mut self.after_cursor);
        match key {
            Key::Char(char) | Key::Pasted(char) => before.push(char),
            Key::Backspace => drop(before.pop()),
            Key::Delete if !after.is_empty() => drop(after.remove(0)),
            Key::ClearLine => before.clear(),
            Key::Left => after.insert_str(0, &String::from_iter(before.pop())),
            Key::Right if !after.is_empty() => before.push(after.remove(0)),
            Key::Home => after.insert_str(0, &std::mem::take(before)),
            Key::End => before.push_str(&std::mem::take(after)),
            _ => {}
        }
    }
}
