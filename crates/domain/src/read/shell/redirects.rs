//! Redirects: the files that they open, and the input that they give.

use std::ops::Range;
use std::rc::Rc;

use super::context::Input;
use super::descriptors::may_name_descriptor;
use super::field::Field;
use super::open_files::OpenFile;
use super::state::State;
use super::syntax::{Redirect, RedirectKind, Word};
use super::walker::Walker;
use crate::files::{Usage, is_stream};
use crate::model::access::{Direction, NamedAccess, Reach, Shape, Target, UNKNOWN};
use crate::model::effect::EffectKind;

impl Walker<'_> {
    /// Judges the redirects, and leaves the context as the command will find it.
    ///
    /// Returns the part of the open files that they added.
    pub(crate) fn redirects(&mut self, redirects: &[Redirect], state: &mut State) -> Range<usize> {
        let first = self.open_files.count();
        for redirect in redirects {
            let input = match &redirect.kind {
                RedirectKind::Read(word) => Some(self.file_redirect(redirect, word, Direction::Read, state)),
                RedirectKind::ReadWrite(word) => {
                    Some(self.file_redirect(redirect, word, Direction::Both, state))
                }
                RedirectKind::Write(word) | RedirectKind::CopyOutput(word) => {
                    self.file_redirect(redirect, word, Direction::Write, state);
                    (redirect.descriptor == Some(0)).then_some(Input::Pipe(None))
                }
                RedirectKind::CopyInput(word) => {
                    self.word_effects(word, state);
                    let unknown = UNKNOWN.to_string();
                    self.copy_descriptor(redirect.descriptor.unwrap_or(0), word.bare().unwrap_or(&unknown));
                    Some(Input::Pipe(None))
                }
                RedirectKind::HereString(word) => Some(self.text_redirect(word, true, state)),
                RedirectKind::HereDocument(body) => Some(
                    body.get()
                        .map_or(Input::Text(Rc::default()), |body| self.text_redirect(body, false, state)),
                ),
            };
            if let (Some(input), None | Some(0)) = (&input, redirect.descriptor) {
                self.context.is_fed = matches!(input, Input::Text(_));
            }
            let has_input = self.context.is_own_input;
            self.context.is_own_input |= input.is_some();
            match (input, redirect.descriptor) {
                // Zsh joins a second input to the first.
                (Some(input), None | Some(0)) if state.is_zsh() && has_input => {
                    self.context.input = Input::Pipe(input.into_text());
                }
                (Some(input), None | Some(0)) => self.context.input = input,
                // Another descriptor can be copied to the input, or named as a script.
                (Some(Input::Text(text)), _) if matches!(self.context.input, Input::Inherited) => {
                    self.context.input = Input::Pipe(Some(text))
                }
                _ => {}
            }
        }
        first..self.open_files.count()
    }

    fn file_redirect(
        &mut self,
        redirect: &Redirect,
        word: &Word,
        direction: Direction,
        state: &mut State,
    ) -> Input {
        self.word_effects(word, state);
        let copies = matches!(redirect.kind, RedirectKind::CopyOutput(_));
        let descriptor = redirect.descriptor.unwrap_or(u32::from(direction == Direction::Write));
        let usage =
            Usage { may_stray: direction.writes(), by_redirect: true, ..Usage::new(direction, Reach::Entry) };
        let mut input = Input::File;
        self.each_choice(state, word.span, |walker, expander| {
            let mut targets = Vec::new();
            expander.fields(word, &mut targets);
            for target in targets {
                let is_digit = |char: char| char.is_ascii_digit() || char == UNKNOWN;
                let is_number =
                    target.shape <= Shape::Number && target.value.trim_end_matches('-').chars().all(is_digit);
                // For bash, only the standard output can go to a file this way. Any other takes a number, or fails.
                let must_be_number = copies && descriptor != 1 && target.is_computed();
                walker.may_differ_in_zsh |= must_be_number;
                if copies && (is_number || (must_be_number && !expander.state.is_zsh())) {
                    walker.copy_descriptor(descriptor, &target.value);
                    continue;
                }
                if copies && target.value.contains([UNKNOWN, '$', '`', '\'', '"', '\\', '(', '{', '~']) {
                    walker.unreadable(target.span, "a redirect that bash expands twice");
                    walker.evaluate_text(&target.value, target.span, &expander.state);
                }
                let is_device = target.value.starts_with("/dev/") || may_name_descriptor(&target.value);
                if target.value != "/dev/null" && (is_device || target.is_computed()) {
                    input = Input::Pipe(None);
                }
                walker.path(&target, usage, &expander.cwd, expander.state.glob);
                if !is_stream(&target.value) {
                    if direction.writes() {
                        walker.context.writes_file = true;
                        walker.push(
                            Target::Named(NamedAccess::effect(EffectKind::Edit, &target.value)),
                            target.span,
                        );
                    }
                    walker.open_files.open(OpenFile {
                        descriptor,
                        file: Rc::new(target),
                        cwd: expander.cwd.as_str().into(),
                    });
                }
            }
        });
        input
    }

    fn text_redirect(&mut self, word: &Word, tilde: bool, state: &mut State) -> Input {
        self.word_effects(word, state);
        let mut texts: Vec<Field> = Vec::new();
        self.each_choice(state, word.span, |walker, expander| {
            let mut text = Field { span: word.span, glob: None, ..expander.whole(&word.parts, tilde) };
            // The shell adds a newline, which a backslash before it takes away with itself.
            if text.value.ends_with('\\') {
                text.value.push('\n');
            }
            walker.reveal(&text);
            if texts.len() < 2 && !texts.contains(&text) {
                texts.push(text);
            }
        });
        texts.iter().for_each(|text| self.note_subscript(text));
        match (texts.pop(), texts.is_empty()) {
            (Some(only), true) => Input::Text(Rc::new(only)),
            (last, _) => Input::Pipe(last.map(Rc::new)),
        }
    }
}

pub(super) fn may_fail(redirect: &Redirect) -> bool {
    match &redirect.kind {
        RedirectKind::HereString(_) | RedirectKind::HereDocument(_) => false,
        RedirectKind::CopyInput(word) | RedirectKind::CopyOutput(word) => {
            !matches!(word.bare(), Some("1" | "2" | "-"))
        }
        RedirectKind::Read(word) | RedirectKind::Write(word) | RedirectKind::ReadWrite(word) => {
            word.bare() != Some("/dev/null")
        }
    }
}
