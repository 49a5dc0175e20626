//! A word after expansion.

use ecow::{EcoString, EcoVec};
use smallvec::SmallVec;

use crate::model::access::{Argument, Direction, Shape, Span, UNKNOWN};

#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub(crate) struct Field {
    /// Without quotes, and with [`UNKNOWN`] for what is computed.
    pub value: EcoString,
    /// Shared, since a long script yields a field for each of its parts.
    pub written: EcoString,
    pub span: Span,
    pub shape: Shape,
    /// The glob, if the word has unquoted wildcards.
    pub glob: Option<String>,
    /// Whether its unknown parts could lead out of the folder that its known parts name.
    pub may_escape: bool,
    /// Whether it is one of the names that a search has listed. That holds only while it is wholly unknown.
    pub is_listed: bool,
    /// The variables with a secret's name that its unknown parts come from.
    pub secrets: EcoVec<EcoString>,
}

impl Field {
    pub(crate) fn literal(value: impl Into<EcoString>) -> Self {
        Self { value: value.into(), ..Self::default() }
    }

    pub(crate) fn unknown(shape: Shape) -> Self {
        Self { value: UNKNOWN.into(), shape, may_escape: shape > Shape::Number, ..Self::default() }
    }

    /// Unknown text that is made from `sources`, and so holds their secrets.
    pub(super) fn derived_from(sources: &[Self], shape: Shape) -> Self {
        let mut derived = Self::unknown(shape);
        sources.iter().for_each(|source| derived.add_secrets(&source.secrets));
        derived
    }

    /// A word that the command does not spell out, attributed to `span`.
    pub(crate) fn placed(self, span: Span) -> Self {
        Self { written: self.value.clone(), span, ..self }
    }

    pub(crate) fn is_computed(&self) -> bool {
        self.value.contains(UNKNOWN)
    }

    pub(crate) fn is_wholly_computed(&self) -> bool {
        self.shape > Shape::Number && !self.value.is_empty() && self.value.chars().all(|char| char == UNKNOWN)
    }

    /// Whether nothing bounds the files that it could name, when they are used in this way.
    ///
    /// Only reading is followed through a listing.
    pub(super) fn may_be_any_file(&self, direction: Direction) -> bool {
        let is_listed = self.is_listed && self.value == "\0" && direction == Direction::Read;
        self.may_escape && self.is_computed() && !is_listed
    }

    /// Whether it may be a name that another command has yielded.
    pub(crate) fn is_supplied(&self) -> bool {
        self.is_wholly_computed() || self.value.ends_with("/\0")
    }

    /// The same word with another value, such as its part after `=`.
    pub(crate) fn with_value(&self, value: &str) -> Self {
        let glob = self.glob.as_ref().filter(|_| value == self.value).cloned();
        let shape = if value.contains(UNKNOWN) || glob.is_some() { self.shape } else { Shape::Literal };
        Self {
            value: value.into(),
            written: self.written.clone(),
            span: self.span,
            shape,
            glob,
            may_escape: self.may_escape,
            is_listed: false,
            secrets: if value.contains(UNKNOWN) { self.secrets.clone() } else { EcoVec::new() },
        }
    }

    pub(super) fn add_secrets(&mut self, names: &[EcoString]) {
        const MOST_SECRETS: usize = 16;
        for name in names {
            if self.secrets.len() < MOST_SECRETS && !self.secrets.contains(name) {
                self.secrets.push(name.clone());
            }
        }
    }

    /// The word as a script sees it, where one number is as good as another.
    pub(crate) fn with_any_number(&self) -> Self {
        if self.shape == Shape::Number {
            self.with_value(&self.value.as_str().replace(UNKNOWN, "0"))
        } else {
            self.clone()
        }
    }

    /// The word with each of the `placeholders` replaced by `filler`.
    pub(crate) fn filled(&self, placeholders: &[&str], filler: &Self) -> Self {
        // Cutting first keeps a placeholder inside the filler from being replaced in turn.
        let mut pieces = vec![self.value.as_str()];
        for placeholder in placeholders.iter().filter(|placeholder| !placeholder.is_empty()) {
            pieces = pieces.into_iter().flat_map(|piece| piece.split(placeholder)).collect();
        }
        if pieces.len() == 1 {
            return self.clone();
        }
        Self {
            value: pieces.join(&filler.value).into(),
            shape: self.shape.max(filler.shape),
            glob: filler.glob.clone().filter(|_| pieces == ["", ""]),
            may_escape: self.may_escape || filler.may_escape,
            is_listed: filler.is_listed,
            ..self.clone()
        }
    }

    pub(crate) fn argument(&self) -> Argument {
        Argument {
            written: self.written.as_str().into(),
            value: self.value.as_str().into(),
            shape: self.shape,
            absolute: None,
            relative: None,
        }
    }
}

pub(crate) fn span_of(fields: &[Field]) -> Span {
    fields.iter().map(|field| field.span).reduce(Span::to).unwrap_or_default()
}

/// Joins words with spaces, as `eval` does.
pub(crate) fn joined(fields: &[Field]) -> Field {
    if let [only] = fields {
        return only.clone();
    }
    let values: Vec<&str> = fields.iter().map(|field| field.value.as_str()).collect();
    let shape = fields.iter().map(|field| field.shape).max().unwrap_or_default();
    let may_escape = fields.iter().any(|field| field.may_escape);
    let mut whole = Field {
        value: values.join(" ").into(),
        span: span_of(fields),
        shape,
        may_escape,
        ..Field::default()
    };
    fields.iter().for_each(|field| whole.add_secrets(&field.secrets));
    whole
}

/// The fields of one word, which is nearly always one.
type Fields = SmallVec<[Field; 1]>;

fn is_glob_syntax(char: char) -> bool {
    matches!(char, '*' | '?' | '[' | ']' | '\\' | '(' | ')')
}

/// What can be expanded now. Unknown text in the last name may be empty, which says something only if
/// more than wildcards is left, and `"$name".*` does not turn into every hidden file.
fn known_glob(glob: String) -> Option<String> {
    let Some(first) = glob.find(UNKNOWN) else { return Some(glob) };
    let name = glob.rsplit('/').next().unwrap_or_default();
    let turns_hidden = name.starts_with(UNKNOWN) && name.trim_start_matches(UNKNOWN).starts_with('.');
    let is_telling = !glob[first..].contains('/')
        && !turns_hidden
        && name.contains(|char| !matches!(char, UNKNOWN | '*' | '?' | '.'));
    is_telling.then(|| glob.replace(UNKNOWN, ""))
}

/// Collects the fields of one word.
#[derive(Default)]
pub(super) struct FieldBuilder {
    done: Fields,
    current: Option<Field>,
    /// The start of the current field as a glob. Few fields are globs, so the rest is escaped only on demand.
    escaped: String,
    /// How many bytes of the current field `escaped` stands for.
    escaped_up_to: usize,
    has_wildcard: bool,
    in_bracket: bool,
}

impl FieldBuilder {
    pub(super) fn quoted(&mut self, text: &str) {
        self.current.get_or_insert_default().value.push_str(text);
    }

    /// The text of the field that is being built.
    pub(super) fn current_text(&self) -> &str {
        self.current.as_ref().map_or("", |field| &field.value)
    }

    /// Adds text whose form as a glob the caller adds to `escaped`.
    fn live(&mut self, text: &str) {
        let value = &mut self.current.get_or_insert_default().value;
        for char in value[self.escaped_up_to..].chars() {
            self.escaped.extend(is_glob_syntax(char).then_some('\\'));
            self.escaped.push(char);
        }
        value.push_str(text);
        self.escaped_up_to = value.len();
    }

    pub(crate) fn bare(&mut self, text: &str) {
        if !text.contains(is_glob_syntax) {
            return self.quoted(text);
        }
        self.live(text);
        for char in text.chars() {
            let extended = char == '(' && self.escaped.ends_with(['+', '@', '!']);
            self.has_wildcard |= matches!(char, '*' | '?') || extended || (char == ']' && self.in_bracket);
            self.in_bracket |= char == '[';
            self.escaped.push(char);
        }
    }

    /// Adds the result of an expansion. Unquoted, it splits at blanks and its wildcards are live.
    pub(super) fn expansion(&mut self, field: &Field, quoted: bool) {
        if let Some(glob) = &field.glob {
            self.live(&field.value);
            self.escaped.push_str(glob);
            self.has_wildcard = true;
            return self.note(field, quoted);
        }
        if quoted {
            self.quoted(&field.value);
            return self.note(field, quoted);
        }
        for (at, piece) in field.value.split([' ', '\t', '\n']).enumerate() {
            if at > 0 {
                self.end_field();
            }
            if !piece.is_empty() {
                self.bare(piece);
            }
            if piece.contains(UNKNOWN) {
                self.note(field, quoted);
            }
        }
    }

    fn note(&mut self, field: &Field, quoted: bool) {
        if let Some(current) = self.current.as_mut().filter(|_| field.is_computed()) {
            let splits = !quoted && field.shape >= Shape::Word;
            current.shape =
                current.shape.max(if splits { Shape::Words } else { field.shape.min(Shape::Word) });
            current.may_escape |= field.may_escape;
            current.is_listed = field.is_listed;
            current.add_secrets(&field.secrets);
        }
    }

    /// Adds any number of unknown words that come from `source`, as `"$@"` does.
    pub(super) fn unknown_words(&mut self, source: &Field) {
        self.expansion(&Field::derived_from(std::slice::from_ref(source), Shape::Words), false);
    }

    pub(super) fn end_field(&mut self) {
        let glob = self.has_wildcard.then(|| {
            self.live("");
            self.escaped.clone()
        });
        self.escaped.clear();
        self.escaped_up_to = 0;
        self.has_wildcard = false;
        self.in_bracket = false;
        if let Some(mut field) = self.current.take() {
            field.shape = field.shape.max(if glob.is_some() { Shape::Glob } else { Shape::Literal });
            self.done.push(Field { glob: glob.and_then(known_glob), ..field });
        }
    }

    pub(super) fn finish(mut self) -> Fields {
        self.end_field();
        self.done
    }
}

/// Where a piece of unquoted text stands in its word.
#[derive(Clone, Copy)]
pub(super) struct TextPosition {
    pub starts_word: bool,
    pub ends_word: bool,
}
