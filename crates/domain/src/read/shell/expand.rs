//! Word expansion. It is pure: the commands inside a word are walked before it is expanded.

use ecow::EcoString;

use super::braces::Token;
use super::choices::Choices;
use super::field::{Field, FieldBuilder, TextPosition, joined};
use super::secret_words::{mark_secret, secrets_in, secrets_of};
use super::state::{MAX_ALTERNATIVES, POSITIONAL, State};
use super::syntax::{Parameter, ParameterForm, Part, Word, is_name};
use super::value::{Value, array, bytes_in, elements, is_unknown, unknown_value};
use super::{Programs, braces};
use crate::files::Resolver;
use crate::model::access::{Shape, UNKNOWN};
use crate::model::limits::{MAX_WORK, OVER_MAX_EXPANSION, WORK_PER_WORD};
use crate::text::path_text;

const NUMERIC: [&str; 11] =
    ["#", "?", "$", "!", "RANDOM", "SECONDS", "LINENO", "UID", "EUID", "PPID", "BASHPID"];

fn may_expand(byte: u8) -> bool {
    matches!(byte, b'*' | b'?' | b'[' | b'{' | b'~' | b'(' | 0)
}

/// Expands words under one combination of choices.
pub(crate) struct Expander<'a> {
    pub state: State,
    /// The one folder that the shell is in, under these choices.
    pub cwd: String,
    /// Why some word could not be expanded.
    pub unreadable: Option<&'static str>,
    pub work: usize,
    pub programs: &'a dyn Programs,
    pub resolver: &'a Resolver<'a>,
    pub choices: &'a mut Choices,
}

impl<'a> Expander<'a> {
    pub(super) fn new(
        state: &State,
        programs: &'a dyn Programs,
        resolver: &'a Resolver<'a>,
        choices: &'a mut Choices,
    ) -> Self {
        let cwd = state
            .cwd
            .get(choices.choose(None, state.cwd.len()))
            .cloned()
            .unwrap_or_else(|| UNKNOWN.to_string());
        let mut state = state.clone();
        if state.cwd.len() > 1 {
            state.cwd = vec![cwd.clone()].into();
        }
        Self { state, cwd, unreadable: None, work: 0, programs, resolver, choices }
    }

    fn home(&self) -> &'a str {
        &self.resolver.workspace.home
    }

    pub(super) fn is_exhausted(&self) -> bool {
        self.work > MAX_WORK
    }

    pub(crate) fn fields(&mut self, word: &Word, fields: &mut Vec<Field>) {
        let start = fields.len();
        match (word.bare(), &word.assigns) {
            _ if self.is_exhausted() => {}
            (Some(text), _) if !text.bytes().any(may_expand) && !text.starts_with('=') => {
                fields.push(Field::literal(text))
            }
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
                        if self.is_exhausted() {
                            break;
                        }
                        let mut builder = FieldBuilder::default();
                        self.tokens(tokens, &mut builder, false);
                        // Zsh keeps the empty word of `{,a}`.
                        if tokens.is_empty() && words.len() > 1 && self.state.is_zsh() {
                            builder.quoted("");
                        }
                        fields.extend(builder.finish());
                    }
                }
                None => {
                    self.unreadable = Some(OVER_MAX_EXPANSION);
                    fields.push(Field::unknown(Shape::Words));
                }
            },
        }
        let has_bare = |wanted: &str| {
            word.parts.iter().any(|part| matches!(part, Part::Bare(text) if text.contains(wanted)))
        };
        if self.state.is_zsh() && has_bare("{") && has_bare("}") {
            fields[start..].iter_mut().for_each(|field| self.zsh_range(field));
        }
        if self.state.is_zsh() && has_bare("***/") {
            self.unreadable = Some("a glob that follows links to any depth");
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
                Part::Bare(text) if tilde => {
                    let position = TextPosition { starts_word: at == 0, ends_word: at + 1 == parts.len() };
                    let rest = self.word_start(text, position, &mut builder);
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
        let Some(assignee) = &word.assigns else { return unknown_value() };
        let is_whole_array =
            assignee.subscript.is_none() && matches!(word.parts.as_slice(), [Part::Array(_)]);
        if self.state.is_zsh() && !is_whole_array {
            return self.zsh_assigned(assignee, &word.parts);
        }
        if assignee.subscript.is_some() {
            return unknown_value();
        }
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
        let position = TextPosition { starts_word: true, ends_word: leading == tokens.len() };
        let rest = self.word_start(start, position, builder);
        self.text(rest, builder, quoted);
        for (at, token) in tokens.iter().enumerate().skip(leading) {
            match token {
                Token::Bare(text) => {
                    let position = TextPosition { starts_word: false, ends_word: at + 1 == tokens.len() };
                    let rest = self.word_start(text, position, builder);
                    self.text(rest, builder, quoted);
                }
                Token::Other(part) => self.part(part, builder, quoted),
            }
        }
    }

    /// Adds text of the script itself, which holds unknown parts only if the script was computed.
    fn text(&mut self, text: &str, builder: &mut FieldBuilder, quoted: bool) {
        self.work += text.len();
        match text {
            _ if self.is_exhausted() => {}
            _ if text.contains(UNKNOWN) => {
                builder.expansion(&Field { value: text.into(), ..Field::unknown(Shape::Word) }, true)
            }
            "" => {}
            _ if quoted => builder.quoted(text),
            _ => builder.bare(text),
        }
    }

    /// Expands what is special at the start of a word, and returns the rest of `text`.
    fn word_start<'t>(
        &mut self,
        text: &'t str,
        position: TextPosition,
        builder: &mut FieldBuilder,
    ) -> &'t str {
        let rest = if self.state.is_zsh() { self.zsh_word_start(text, position, builder) } else { text };
        if position.starts_word { self.tilde(rest, position.ends_word, builder) } else { rest }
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
            // In zsh, any variable that holds a path names a folder.
            _ if self.state.is_zsh()
                && (self.state.get(user).is_some() || user.starts_with(char::is_uppercase)) =>
            {
                self.variable(user)
            }
            "root" => vec![Field::literal("/root")],
            _ if user.starts_with(|char: char| char.is_ascii_alphabetic() || char == '_') => {
                let homes =
                    Some(path_text::parent(self.home())).filter(|homes| homes.len() > 1).unwrap_or("/home");
                vec![Field::literal(path_text::child(homes, user))]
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
            Part::Substitution { script, quoted: own, lists_names } => {
                let unknown = || Field { is_listed: lists_names.get(), ..Field::unknown(Shape::Word) };
                let output = self.known_output(script).unwrap_or_else(unknown);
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

    pub(super) fn result(&mut self, field: &Field, builder: &mut FieldBuilder, quoted: bool) {
        let splits = if quoted { 1 } else { field.value.split_ascii_whitespace().count() };
        self.work += field.value.len() + splits * WORK_PER_WORD / 2;
        // With its own separators, a script can split a value anywhere.
        let splits_anywhere =
            !quoted && self.state.get("IFS").is_some() && self.choices.choose(Some("(separators)"), 2) == 1;
        if splits_anywhere || self.is_exhausted() {
            builder.unknown_words(field)
        } else {
            builder.expansion(field, quoted)
        }
    }

    fn parameter(&mut self, parameter: &Parameter, builder: &mut FieldBuilder, quoted: bool) {
        let name = parameter.name.as_str();
        let value = match parameter.form {
            ParameterForm::Length => vec![Field::unknown(Shape::Number)],
            // The array may be sparse or associative, so its literal element is only one reading.
            ParameterForm::Element(index) => {
                let elements = self.variable(name);
                match elements.get(index) {
                    Some(element) if !self.choices.prefers_unknown() => vec![element.clone()],
                    _ => vec![Field::derived_from(&elements, Shape::Word)],
                }
            }
            ParameterForm::Indirect => {
                let values = self.state.get(name).into_iter().flat_map(|values| values.iter().flatten());
                let named: Vec<Field> = values.map(|named| secrets_of(&named.value, &self.state)).collect();
                vec![Field::derived_from(&named, Shape::Word)]
            }
            ParameterForm::Prompt | ParameterForm::Transformed => {
                let sources = [secrets_of(name, &self.state), secrets_in(&parameter.operand, &self.state)];
                vec![Field::derived_from(&sources, Shape::Word)]
            }
            _ => {
                let whole = self.variable(name);
                self.select(whole, &parameter.selectors)
            }
        };
        match parameter.form {
            ParameterForm::Elements if self.state.is_zsh() && !quoted => {
                self.zsh_value(&value, builder, false)
            }
            ParameterForm::Elements => {
                for (at, element) in value.iter().enumerate() {
                    if at > 0 {
                        builder.end_field();
                    }
                    if element.shape == Shape::Words {
                        builder.unknown_words(element)
                    } else {
                        self.result(element, builder, quoted)
                    }
                }
            }
            ParameterForm::Default | ParameterForm::AssignDefault | ParameterForm::Alternative => {
                // Whether an empty value counts as set depends on a colon, so both readings are taken.
                let has_text = |field: &Field| field.value.chars().any(|char| char != UNKNOWN);
                let is_set = value.first().is_some_and(has_text) || self.choices.prefers_unknown();
                if is_set == (parameter.form == ParameterForm::Alternative) {
                    self.operand(&parameter.operand, builder, quoted);
                } else if is_set {
                    self.value(&value, builder, quoted);
                } else if quoted {
                    builder.quoted("");
                }
            }
            _ => self.value(&value, builder, quoted),
        }
    }

    /// Adds what `$name` stands for. In bash that is only the first element of an array.
    fn value(&mut self, value: &[Field], builder: &mut FieldBuilder, quoted: bool) {
        if self.state.is_zsh() {
            self.zsh_value(value, builder, quoted);
        } else {
            self.result(value.first().unwrap_or(&Field::default()), builder, quoted);
        }
    }

    fn operand(&mut self, parts: &[Part], builder: &mut FieldBuilder, quoted: bool) {
        for (at, part) in parts.iter().enumerate() {
            match part {
                Part::Bare(text) if !quoted => {
                    let position = TextPosition { starts_word: at == 0, ends_word: at + 1 == parts.len() };
                    let rest = self.word_start(text, position, builder);
                    if self.state.is_zsh() {
                        // Zsh expands the braces in it too.
                        if rest.contains(',')
                            && parts.iter().any(|it| matches!(it, Part::Bare(text) if text.contains('{')))
                        {
                            self.unreadable = Some("braces that only zsh expands");
                        }
                        self.text(rest, builder, false);
                    } else {
                        self.result(&Field::literal(rest), builder, false);
                    }
                }
                other => self.part(other, builder, quoted),
            }
        }
    }

    pub(crate) fn variable(&mut self, name: &str) -> Value {
        let mut value = self.unmarked_variable(name);
        mark_secret(name, &mut value, &self.state);
        value
    }

    fn unmarked_variable(&mut self, name: &str) -> Value {
        if let Some(position) = name.parse::<usize>().ok().filter(|position| *position > 0) {
            let all = self.variable(POSITIONAL);
            let follows_many =
                all.iter().take(position - 1).any(|field| matches!(field.shape, Shape::Words | Shape::Glob));
            let own = all.get(position - 1).cloned().unwrap_or_default();
            // A word that may split is either all there, or in some part that is not known.
            let is_cut =
                own.shape == Shape::Words && (own.is_wholly_computed() || self.choices.prefers_unknown());
            return vec![if follows_many || is_cut { Field::derived_from(&all, Shape::Words) } else { own }];
        }
        if self.state.is_zsh() && matches!(name, "argv" | "*") {
            return self.variable(POSITIONAL);
        }
        if self.state.is_zsh()
            && is_set_by_zsh(name)
            && self.state.get(name).is_some()
            && self.choices.prefers_unknown()
        {
            return unknown_value();
        }
        if name == "*" {
            let all = self.variable(POSITIONAL);
            return Vec::from_iter((!all.is_empty()).then(|| Field::derived_from(&all, Shape::Words)));
        }
        let known = self.state.get(name).cloned().unwrap_or_default();
        match known.get(self.alternative(name, &known)) {
            Some(value) if !value.is_empty() => {
                self.work += bytes_in(value);
                if self.is_exhausted() { unknown_value() } else { elements(value).to_vec() }
            }
            None if !known.is_empty() => unknown_value(),
            _ if name == "HOME" && !self.home().is_empty() => vec![Field::literal(self.home())],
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

    pub(crate) fn folder(&self) -> Field {
        let base = if self.cwd.contains(UNKNOWN) { Field::unknown(Shape::Word) } else { Field::default() };
        Field { value: self.cwd.as_str().into(), ..base }
    }
}

/// Whether zsh gives the variable values of its own, whatever a script has assigned.
fn is_set_by_zsh(name: &str) -> bool {
    ["MATCH", "MBEGIN", "MEND", "match", "mbegin", "mend", "reply", "pipestatus"].contains(&name)
}
