//! Word expansion. It is pure: the commands inside a word are walked before it is expanded.

use ecow::EcoString;

use super::braces::{self, Token};
use super::choices::Choices;
use super::field::{Field, FieldBuilder, joined};
use super::state::{MAX_ALTERNATIVES, POSITIONAL, State};
use super::syntax::{CommandKind, Parameter, ParameterForm, Part, RedirectKind, Script, Word, is_name};
use super::value::{Value, array, bytes_in, elements, is_unknown, unknown_value};
use crate::access::{Shape, UNKNOWN};
use crate::limits::{MAX_WORK, WORK_PER_WORD};
use crate::path::text;

const NUMERIC: [&str; 11] =
    ["#", "?", "$", "!", "RANDOM", "SECONDS", "LINENO", "UID", "EUID", "PPID", "BASHPID"];

fn may_expand(byte: u8) -> bool {
    matches!(byte, b'*' | b'?' | b'[' | b'{' | b'~' | b'(' | 0)
}

/// Expands words under one combination of choices.
pub(super) struct Expander<'a> {
    pub state: State,
    /// The one folder that the shell is in, under these choices.
    pub cwd: String,
    /// Whether some word stood for too many words.
    pub overflowed: bool,
    pub work: usize,
    home: &'a str,
    choices: &'a mut Choices,
}

impl<'a> Expander<'a> {
    pub(super) fn new(state: &State, home: &'a str, choices: &'a mut Choices) -> Self {
        let cwd = state
            .cwd
            .get(choices.choose(None, state.cwd.len()))
            .cloned()
            .unwrap_or_else(|| UNKNOWN.to_string());
        let mut state = state.clone();
        if state.cwd.len() > 1 {
            state.cwd = vec![cwd.clone()].into();
        }
        Self { state, cwd, overflowed: false, work: 0, home, choices }
    }

    pub(super) fn fields(&mut self, word: &Word, fields: &mut Vec<Field>) {
        let start = fields.len();
        match (word.bare(), &word.assigns) {
            _ if self.work > MAX_WORK => {}
            (Some(text), _) if !text.bytes().any(may_expand) => fields.push(Field::literal(text)),
            (_, None)
                if let [Part::Quoted(text)] = word.parts.as_slice()
                    && !text.contains(UNKNOWN) =>
            {
                self.work += text.len();
                fields.push(Field::literal(text.clone()));
            }
            (_, Some(assignee)) => {
                let value = self.whole(&word.parts, true);
                let operator = if assignee.appends { "+=" } else { "=" };
                fields.push(Field {
                    glob: None,
                    ..value.with_value(&[&assignee.name, operator, &value.value].concat())
                });
            }
            _ => match braces::expand(&word.parts, &mut self.work) {
                Some(words) => {
                    for tokens in &words {
                        self.work += tokens.len();
                        if self.work > MAX_WORK {
                            break;
                        }
                        let mut builder = FieldBuilder::default();
                        self.tokens(tokens, &mut builder, false);
                        fields.extend(builder.finish());
                    }
                }
                None => {
                    self.overflowed = true;
                    fields.push(Field::unknown(Shape::Words));
                }
            },
        }
        let has_glob = fields[start..].iter().any(|field| field.glob.is_some());
        if has_glob && self.state.glob.may_vanish && self.choices.choose(Some("(no match)"), 2) == 1 {
            let kept: Vec<Field> = fields.drain(start..).filter(|field| field.glob.is_none()).collect();
            fields.extend(kept);
        }
        for field in &mut fields[start..] {
            field.span = word.span;
            self.work += WORK_PER_WORD;
        }
        if let Some(first) = fields.get_mut(start) {
            first.written = word.written.clone();
            self.work += word.written.len();
        }
    }

    /// Expands without splitting or globbing, as for an assignment or a heredoc.
    pub(super) fn whole(&mut self, parts: &[Part], tilde: bool) -> Field {
        let mut builder = FieldBuilder::default();
        for (at, part) in parts.iter().enumerate() {
            match part {
                Part::Bare(text) if at == 0 && tilde => {
                    let rest = self.tilde(text, parts.len() == 1, &mut builder);
                    self.text(rest, &mut builder, true);
                }
                Part::Bare(text) => self.text(text, &mut builder, true),
                other => self.part(other, &mut builder, true),
            }
        }
        let fields = builder.finish();
        if fields.is_empty() { Field::default() } else { joined(&fields) }
    }

    /// The value that an assignment gives.
    pub(super) fn assigned(&mut self, word: &Word) -> Value {
        let Some(assignee) = word.assigns.as_ref().filter(|assignee| assignee.subscript.is_none()) else {
            return unknown_value();
        };
        let mut value = if assignee.appends { self.variable(&assignee.name) } else { Value::new() };
        match word.parts.as_slice() {
            [Part::Array(elements)] if elements.iter().any(|element| element.key().is_some()) => {
                return unknown_value();
            }
            [Part::Array(elements)] => elements.iter().for_each(|element| self.fields(element, &mut value)),
            parts => {
                let new = self.whole(parts, true);
                let mut builder = FieldBuilder::default();
                value.first().into_iter().chain([&new]).for_each(|field| builder.expansion(field, true));
                // Without a subscript, only an array's first element is assigned.
                let is_array =
                    self.state.get(&assignee.name).is_some_and(|all| all.iter().any(|it| it.len() > 1));
                if is_array && !assignee.appends {
                    value = self.variable(&assignee.name);
                }
                value.splice(..value.len().min(1), builder.finish());
            }
        }
        array(&value)
    }

    fn tokens(&mut self, tokens: &[Token<'_>], builder: &mut FieldBuilder, quoted: bool) {
        let leading = tokens.iter().take_while(|token| matches!(token, Token::Bare(_))).count();
        let bare = tokens
            .iter()
            .map_while(|token| if let Token::Bare(text) = token { Some(text.as_ref()) } else { None });
        let start: EcoString = bare.collect();
        // Bash also expands the tilde of an argument that looks like an assignment, as in `of=~/x`.
        let name_length =
            start.split_once('=').filter(|(name, _)| is_name(name)).map_or(0, |(name, _)| name.len() + 1);
        let (name, start) = start.split_at(name_length);
        self.text(name, builder, quoted);
        let rest = self.tilde(start, leading == tokens.len(), builder);
        self.text(rest, builder, quoted);
        for token in &tokens[leading..] {
            match token {
                Token::Bare(text) => self.text(text, builder, quoted),
                Token::Other(part) => self.part(part, builder, quoted),
            }
        }
    }

    /// Adds text of the script itself, which holds unknown parts only if the script was computed.
    fn text(&mut self, text: &str, builder: &mut FieldBuilder, quoted: bool) {
        self.work += text.len();
        match text {
            _ if self.work > MAX_WORK => {}
            _ if text.contains(UNKNOWN) => {
                builder.expansion(&Field { value: text.into(), ..Field::unknown(Shape::Word) }, true)
            }
            "" => {}
            _ if quoted => builder.quoted(text),
            _ => builder.bare(text),
        }
    }

    /// Expands a leading tilde, and returns the rest.
    fn tilde<'t>(&mut self, text: &'t str, ends_word: bool, builder: &mut FieldBuilder) -> &'t str {
        let Some(after) = text.strip_prefix('~').filter(|after| ends_word || after.contains('/')) else {
            return text;
        };
        let (user, rest) = after.split_at(after.find('/').unwrap_or(after.len()));
        let folder = match user {
            "" => self.variable("HOME"),
            "+" => self.variable("PWD"),
            "-" => self.variable("OLDPWD"),
            "root" => vec![Field::literal("/root")],
            _ if user.starts_with(|char: char| char.is_ascii_alphabetic() || char == '_') => {
                let homes = Some(text::parent(self.home)).filter(|homes| homes.len() > 1).unwrap_or("/home");
                vec![Field::literal(text::child(homes, user))]
            }
            _ => unknown_value(),
        };
        folder.iter().take(1).for_each(|folder| builder.expansion(folder, true));
        rest
    }

    fn part(&mut self, part: &Part, builder: &mut FieldBuilder, quoted: bool) {
        match part {
            Part::Bare(text) => self.text(text, builder, quoted),
            Part::Quoted(text) if text.is_empty() => builder.quoted(""),
            Part::Quoted(text) => self.text(text, builder, true),
            Part::Parameter(parameter) => self.parameter(parameter, builder, quoted || parameter.quoted),
            Part::Substitution { script, quoted: own } => {
                let output = self.known_output(script).unwrap_or_else(|| Field::unknown(Shape::Word));
                self.result(&output, builder, quoted || *own);
            }
            Part::Process(_) => {
                builder.quoted("/dev/fd/");
                builder.expansion(&Field::unknown(Shape::Number), true);
            }
            Part::Arithmetic(_) => builder.expansion(&Field::unknown(Shape::Number), true),
            Part::Array(_) => builder.expansion(&Field::unknown(Shape::Word), true),
        }
    }

    fn result(&mut self, field: &Field, builder: &mut FieldBuilder, quoted: bool) {
        let splits = if quoted { 1 } else { field.value.split_ascii_whitespace().count() };
        self.work += field.value.len() + splits * WORK_PER_WORD / 2;
        // With its own separators, a script can split a value anywhere.
        let splits_anywhere =
            !quoted && self.state.get("IFS").is_some() && self.choices.choose(Some("(separators)"), 2) == 1;
        if splits_anywhere || self.work > MAX_WORK {
            builder.unknown_words()
        } else {
            builder.expansion(field, quoted)
        }
    }

    fn parameter(&mut self, parameter: &Parameter, builder: &mut FieldBuilder, quoted: bool) {
        let name = parameter.name.as_str();
        let value = match parameter.form {
            ParameterForm::Length => vec![Field::unknown(Shape::Number)],
            // The array may be sparse or associative, so its literal element is only one reading.
            ParameterForm::Element(index) => match self.variable(name).into_iter().nth(index) {
                Some(element) if !self.choices.prefers_unknown() => vec![element],
                _ => vec![Field::unknown(Shape::Word)],
            },
            ParameterForm::Indirect | ParameterForm::Prompt | ParameterForm::Transformed => {
                vec![Field::unknown(Shape::Word)]
            }
            _ => self.variable(name),
        };
        let first = value.first().cloned().unwrap_or_default();
        match parameter.form {
            ParameterForm::Elements => {
                for (at, element) in value.iter().enumerate() {
                    if at > 0 {
                        builder.end_field();
                    }
                    if element.shape == Shape::Words {
                        builder.unknown_words()
                    } else {
                        self.result(element, builder, quoted)
                    }
                }
            }
            ParameterForm::Default | ParameterForm::AssignDefault | ParameterForm::Alternative => {
                // Whether an empty value counts as set depends on a colon, so both readings are taken.
                let is_set =
                    first.value.chars().any(|char| char != UNKNOWN) || self.choices.prefers_unknown();
                if is_set == (parameter.form == ParameterForm::Alternative) {
                    self.operand(&parameter.operand, builder, quoted);
                } else if is_set {
                    self.result(&first, builder, quoted);
                } else if quoted {
                    builder.quoted("");
                }
            }
            _ => self.result(&first, builder, quoted),
        }
    }

    fn operand(&mut self, parts: &[Part], builder: &mut FieldBuilder, quoted: bool) {
        for (at, part) in parts.iter().enumerate() {
            match part {
                Part::Bare(text) if !quoted => {
                    let rest = if at == 0 { self.tilde(text, parts.len() == 1, builder) } else { text };
                    self.result(&Field::literal(rest), builder, false);
                }
                other => self.part(other, builder, quoted),
            }
        }
    }

    pub(super) fn variable(&mut self, name: &str) -> Value {
        if let Some(position) = name.parse::<usize>().ok().filter(|position| *position > 0) {
            let all = self.variable(POSITIONAL);
            let follows_many =
                all.iter().take(position - 1).any(|field| matches!(field.shape, Shape::Words | Shape::Glob));
            let own = all.get(position - 1).cloned().unwrap_or_default();
            // A word that may split is either all there, or in some part that is not known.
            let is_cut =
                own.shape == Shape::Words && (own.is_wholly_computed() || self.choices.prefers_unknown());
            return if follows_many || is_cut { unknown_value() } else { vec![own] };
        }
        if name == "*" {
            return self.variable(POSITIONAL).iter().map(|_| Field::unknown(Shape::Words)).take(1).collect();
        }
        let known = self.state.get(name).cloned().unwrap_or_default();
        match known.get(self.alternative(name, &known)) {
            Some(value) if !value.is_empty() => {
                self.work += bytes_in(value);
                if self.work > MAX_WORK { unknown_value() } else { elements(value).to_vec() }
            }
            None if !known.is_empty() => unknown_value(),
            _ if name == "HOME" && !self.home.is_empty() => vec![Field::literal(self.home)],
            _ if name == "PWD" => vec![self.folder()],
            _ if NUMERIC.contains(&name) => vec![Field::unknown(Shape::Number)],
            _ => unknown_value(),
        }
    }

    /// The index of the value that the variable has. One past the end stands for a change that was not seen.
    fn alternative(&mut self, name: &str, known: &[Value]) -> usize {
        let count = known.len() + usize::from(self.state.changes_unseen && !known.is_empty());
        if !(2..=MAX_ALTERNATIVES).contains(&count) || !self.choices.are_many() {
            return self.choices.choose(Some(name), count);
        }
        let is_vague = |at: &usize| known.get(*at).is_none_or(|value| value.is_empty() || is_unknown(value));
        let (unknown, literal): (Vec<usize>, Vec<usize>) = (0..count).partition(is_vague);
        let takes_unknown = literal.is_empty() || (!unknown.is_empty() && self.choices.prefers_unknown());
        if takes_unknown {
            unknown[unknown.len() - 1]
        } else {
            literal[self.choices.choose(Some(name), literal.len())]
        }
    }

    fn folder(&self) -> Field {
        let base = if self.cwd.contains(UNKNOWN) { Field::unknown(Shape::Word) } else { Field::default() };
        Field { value: self.cwd.as_str().into(), ..base }
    }

    /// What `$(pwd)` or `$(cat <<EOF ...)` prints. Agents pass most messages through the second.
    fn known_output(&mut self, script: &Script) -> Option<Field> {
        let [chain] = script.as_slice() else { return None };
        let [(_, pipeline)] = chain.links.as_slice() else { return None };
        let [command] = pipeline.stages.as_slice() else { return None };
        let CommandKind::Simple { assignments, words } = &command.kind else { return None };
        let [word] = words.as_slice() else { return None };
        let name =
            word.bare().filter(|name| assignments.is_empty() && self.state.function(name).is_none())?;
        match (name, command.redirects.as_slice()) {
            _ if !self.state.hazards().is_empty() => None,
            ("pwd", []) => Some(self.folder()),
            ("cat", [redirect]) if redirect.descriptor.is_none() => {
                let RedirectKind::HereDocument(body) = &redirect.kind else { return None };
                let text = self.whole(&body.get()?.parts, false);
                Some(text.with_value(text.value.trim_end_matches('\n')))
            }
            _ => None,
        }
    }
}
