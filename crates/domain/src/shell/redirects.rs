//! Redirects: the files that they open, and the input that they give.

use std::rc::Rc;

use super::field::Field;
use super::state::State;
use super::syntax::{Redirect, RedirectKind, Word};
use super::walker::{Input, Walker};
use crate::access::{Direction, Reach, Shape};
use crate::path::{Usage, is_stream};

impl Walker<'_> {
    /// Judges the redirects, and leaves the context as the command will find it.
    pub(super) fn redirects(&mut self, redirects: &[Redirect], state: &mut State) {
        for redirect in redirects {
            let input = match &redirect.kind {
                RedirectKind::Read(word) => Some(self.file_redirect(word, Direction::Read, false, state)),
                RedirectKind::ReadWrite(word) => {
                    Some(self.file_redirect(word, Direction::Both, false, state))
                }
                RedirectKind::Write(word) | RedirectKind::CopyOutput(word) => {
                    let copies = matches!(redirect.kind, RedirectKind::CopyOutput(_));
                    self.file_redirect(word, Direction::Write, copies, state);
                    (redirect.descriptor == Some(0)).then_some(Input::Pipe(None))
                }
                RedirectKind::CopyInput(word) => {
                    self.word_effects(word, state);
                    Some(Input::Pipe(None))
                }
                RedirectKind::HereString(word) => Some(self.text_redirect(word, true, state)),
                RedirectKind::HereDocument(body) => Some(
                    body.get()
                        .map_or(Input::Text(Rc::default()), |body| self.text_redirect(body, false, state)),
                ),
            };
            match (input, redirect.descriptor) {
                (Some(input), None | Some(0)) => self.context.input = input,
                // Another descriptor can be copied to the input, or named as a script.
                (Some(Input::Text(text)), _) if matches!(self.context.input, Input::Inherited) => {
                    self.context.input = Input::Pipe(Some(text))
                }
                _ => {}
            }
        }
    }

    fn file_redirect(&mut self, word: &Word, direction: Direction, copies: bool, state: &mut State) -> Input {
        self.word_effects(word, state);
        let mut input = Input::File;
        self.each_choice(state, word.span, |walker, expander| {
            let mut targets = Vec::new();
            expander.fields(word, &mut targets);
            for target in &targets {
                let is_number = target.value.trim_end_matches('-').bytes().all(|byte| byte.is_ascii_digit());
                if is_stream(&target.value) || (copies && (is_number || target.shape == Shape::Number)) {
                    input = if target.value == "/dev/null" { Input::File } else { Input::Pipe(None) };
                    continue;
                }
                if target.is_computed() || target.value.starts_with("/dev/") {
                    input = Input::Pipe(None);
                }
                walker.context.writes_file |= direction.writes();
                let usage = Usage { may_stray: direction.writes(), ..Usage::new(direction, Reach::Entry) };
                walker.path(target, usage, &expander.cwd, expander.state.glob);
            }
        });
        input
    }

    fn text_redirect(&mut self, word: &Word, tilde: bool, state: &mut State) -> Input {
        self.word_effects(word, state);
        let mut texts: Vec<Field> = Vec::new();
        self.each_choice(state, word.span, |_, expander| {
            let text = Field { span: word.span, glob: None, ..expander.whole(&word.parts, tilde) };
            if texts.len() < 2 && !texts.contains(&text) {
                texts.push(text);
            }
        });
        texts.iter().for_each(|text| self.note_latent(text));
        match (texts.pop(), texts.is_empty()) {
            (Some(only), true) => Input::Text(Rc::new(only)),
            (last, _) => Input::Pipe(last.map(Rc::new)),
        }
    }
}
