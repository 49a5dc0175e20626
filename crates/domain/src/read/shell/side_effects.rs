//! What expanding a word does besides yielding text: substitutions run, and arithmetic evaluates.

use super::context::Input;
use super::field::Field;
use super::secret_words::secrets_in;
use super::state::State;
use super::syntax::{Parameter, ParameterForm, Part, Placement, Word, is_name, parse_text};
use super::value::unknown_value;
use super::walker::Walker;
use crate::model::access::{Shape, Span};

impl Walker<'_> {
    pub(super) fn word_effects(&mut self, word: &Word, state: &mut State) {
        if let Some(subscript) = word.assigns.as_ref().and_then(|assignee| assignee.subscript.as_ref()) {
            self.arithmetic(subscript, word.span, state);
        }
        // As in `{fds[i]}>file`.
        if word.written.starts_with('{') && word.written.ends_with("]}") {
            self.deferred.note_evaluation();
        }
        self.reveal_if_traced(word, state);
        self.part_effects(&word.parts, word.span, state);
    }

    fn part_effects(&mut self, parts: &[Part], span: Span, state: &mut State) {
        for part in parts {
            match part {
                Part::Bare(_) | Part::Quoted(_) => {}
                Part::Substitution { script, .. } | Part::Process(script) => {
                    let earlier_outputs = self.searches.other_outputs;
                    self.nested(state.clone(), |walker, state| {
                        walker.context.writes_file = false;
                        walker.context.is_captured = true;
                        // What is written to `>(…)` is its input.
                        if matches!(part, Part::Process(_)) {
                            walker.context.input = Input::Pipe(None);
                        }
                        walker.script(script, state)
                    });
                    self.searches.keep_listings();
                    if let Part::Substitution { lists_names, .. } = part {
                        let outputs = std::mem::replace(&mut self.searches.other_outputs, earlier_outputs);
                        lists_names.set(outputs == earlier_outputs && !script.is_empty());
                    }
                }
                Part::Arithmetic(parts) => self.arithmetic(parts, span, state),
                Part::Array(elements) => {
                    elements.iter().for_each(|element| self.element_effects(element, state))
                }
                Part::Parameter(parameter) => self.parameter_effects(parameter, span, state),
            }
        }
    }

    /// The key of `[key]=value` is expanded, and then again as a subscript.
    fn element_effects(&mut self, element: &Word, state: &mut State) {
        self.word_effects(element, state);
        if let Some(key) = element.key() {
            if key.iter().any(|part| matches!(part, Part::Substitution { .. })) {
                self.unreadable(element.span, "a computed key, which bash expands twice");
            }
            self.each_choice(state, element.span, |walker, expander| {
                let key = expander.whole(key, false);
                walker.note_subscript(&Field::literal(format!("a[{}]", key.value)).placed(element.span));
            });
            self.deferred.note_evaluation();
        }
    }

    fn parameter_effects(&mut self, parameter: &Parameter, span: Span, state: &mut State) {
        self.arithmetic(&parameter.arithmetic, span, state);
        self.part_effects(&parameter.operand, span, state);
        for part in &parameter.operand {
            if let Part::Quoted(text) | Part::Bare(text) = part {
                self.note_subscript(&Field::literal(text).placed(span));
            }
        }
        if parameter.name.is_empty()
            || !matches!(
                parameter.form,
                ParameterForm::Plain | ParameterForm::Elements | ParameterForm::Default
            )
        {
            self.jumps.out_of_line.add(state);
        }
        if parameter.form == ParameterForm::Transformed && !parameter.selectors.is_empty() {
            // Its value is unknown either way, but a selector that is not followed makes it unreadable.
            self.each_choice(state, span, |_, expander| {
                let value = expander.variable(&parameter.name);
                expander.select(value, &parameter.selectors);
            });
        }
        match parameter.form {
            ParameterForm::AssignDefault => {
                let mut values = state.get(&parameter.name).map_or_else(Vec::new, |values| values.to_vec());
                self.each_choice(state, span, |_, expander| {
                    values.push(vec![expander.whole(&parameter.operand, true)])
                });
                values.iter().for_each(|value| self.read_value(&parameter.name, value, span, state));
                values.push(unknown_value());
                state.assign(&parameter.name, values, "");
            }
            // The operand of `${name:?message}` is printed.
            ParameterForm::Plain if !parameter.operand.is_empty() => {
                self.reveal(&Field { span, ..secrets_in(&parameter.operand, state) });
            }
            ParameterForm::Indirect => self.deferred.note_evaluation(),
            ParameterForm::Prompt => {
                self.unreadable(span, "a value that is expanded as a prompt");
                for value in
                    state.get(&parameter.name).cloned().iter().flat_map(|values| values.iter().flatten())
                {
                    self.evaluate_text(&value.value, span, state);
                }
            }
            _ => {}
        }
    }

    fn arithmetic(&mut self, parts: &[Part], span: Span, state: &mut State) {
        if parts.is_empty() {
            return;
        }
        self.jumps.out_of_line.add(state);
        self.part_effects(parts, span, state);
        let text = literal_text(parts);
        if parts.iter().any(|part| !matches!(part, Part::Bare(_) | Part::Quoted(_))) {
            self.deferred.note_evaluation();
            // Values that are harmless apart can form a subscript together.
            self.each_choice(state, span, |walker, expander| {
                walker.note_subscript(&Field { span, ..expander.whole(parts, false) })
            });
        }
        self.evaluate_arithmetic(&Field::literal(text).placed(span), state);
    }

    /// Accounts for text that bash evaluates as arithmetic, or as a name with a subscript.
    pub(super) fn evaluate_arithmetic(&mut self, text: &Field, state: &mut State) {
        self.note_subscript(text);
        if text.is_computed() {
            self.deferred.note_evaluation();
        }
        let assigns = text.value.contains('=') || text.value.contains("++") || text.value.contains("--");
        for name in text
            .value
            .split(|char: char| !char.is_ascii_alphanumeric() && char != '_')
            .filter(|name| is_name(name))
        {
            self.deferred.note_evaluation();
            if assigns && state.is_zsh() {
                self.zsh_assignment(name, text.span);
            }
            if assigns
                && (state.get(name).is_some() || state.is_search_path(name))
                && self.budget.spend(name.len() + 1024)
            {
                let mut widened = state.clone();
                widened.assign(name, vec![vec![Field::unknown(Shape::Number)]], "");
                *state = widened.merged(state);
            }
        }
    }

    /// As a command, `((i = 0))` is sure to run, so `i` is a number afterwards.
    pub(super) fn arithmetic_command(&mut self, expression: &Word, state: &mut State) {
        self.arithmetic(&expression.parts, expression.span, state);
        let text = literal_text(&expression.parts);
        if let Some((name, _)) =
            text.split_once('=').filter(|(name, rest)| is_name(name.trim()) && !rest.starts_with('='))
        {
            state.assign(name.trim(), vec![vec![Field::unknown(Shape::Number)]], "");
        }
    }

    /// Keeps text such as `a[$(cmd)]`, wherever it stands, since it may reach a variable by any route.
    pub(super) fn note_subscript(&mut self, field: &Field) {
        let text = &field.value;
        if !text.contains('[') || !(text.contains("$(") || text.contains('`')) {
            return;
        }
        if let Some(start) = active_subscript(text) {
            let end = text.rfind(']').filter(|&end| end > start).unwrap_or(text.len());
            let subscript = text.get(start..end).unwrap_or(text);
            self.deferred.add_subscript(subscript, field.span);
        }
    }

    /// Walks the substitutions in text that bash expands a second time.
    pub(super) fn evaluate_text(&mut self, text: &str, span: Span, state: &State) {
        self.nested(state.clone(), |walker, mut state| {
            walker.budget.spend(text.len());
            let parts = walker.accept(parse_text(
                text,
                Placement::Within(span),
                walker.budget.depth(),
                state.dialect,
            ));
            walker.part_effects(&parts, span, &mut state);
            state.into()
        });
    }
}

fn literal_text(parts: &[Part]) -> String {
    parts
        .iter()
        .map(|part| if let Part::Bare(text) | Part::Quoted(text) = part { text } else { " " })
        .collect()
}

/// Where the first subscript that holds a substitution opens.
fn active_subscript(text: &str) -> Option<usize> {
    let bytes = text.as_bytes();
    let after_name =
        |at: usize| at > 0 && (bytes[at - 1].is_ascii_alphanumeric() || b"_(\0".contains(&bytes[at - 1]));
    let mut start = 0;
    let mut depth = 0_usize;
    let mut quote = None;
    let mut escaped = false;
    for (at, &byte) in bytes.iter().enumerate() {
        let is_literal = std::mem::take(&mut escaped);
        match byte {
            b'[' if depth == 0 && after_name(at) => (start, depth) = (at, 1),
            _ if depth == 0 => {}
            b'`' => return Some(start),
            b'$' if bytes.get(at + 1) == Some(&b'(') => return Some(start),
            _ if is_literal => {}
            b'\\' => escaped = quote != Some(b'\''),
            _ if quote.is_some() => quote = quote.filter(|&open| open != byte),
            b'\'' | b'"' => quote = Some(byte),
            b'[' | b'{' => depth += 1,
            b']' | b'}' => depth -= 1,
            _ => {}
        }
    }
    None
}
