//! Words: quoting, assignments and the places where operators lose their meaning.

use ecow::EcoString;

use super::parser::{Parser, ends_word};
use super::tree::{Assignee, Part, Parts, Word};
use super::zsh;

/// What a word may be, given where it stands.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Position {
    Command,
    /// An argument of `export` and its kin.
    Declaration,
    Argument,
    ArrayElement,
    /// The right side of `=~`.
    Regex,
}

pub(crate) fn is_name(text: &str) -> bool {
    !text.is_empty() && !text.starts_with(|c: char| c.is_ascii_digit()) && text.bytes().all(is_name_byte)
}

pub(super) fn is_name_byte(byte: u8) -> bool {
    byte.is_ascii_alphanumeric() || byte == b'_'
}

pub(super) fn push_text(parts: &mut Parts, text: &str, quoted: bool) {
    match (parts.last_mut(), quoted) {
        (Some(Part::Bare(last)), false) | (Some(Part::Quoted(last)), true) => last.push_str(text),
        (_, false) => parts.push(Part::Bare(text.into())),
        (_, true) => parts.push(Part::Quoted(text.into())),
    }
}

impl Parser<'_> {
    pub(super) fn at_word(&mut self) -> bool {
        match self.peek() {
            None => false,
            Some(b'}') => !self.closes_zsh_group(&[]),
            Some(b'<' | b'>') => self.sees("<(") || self.sees(">(") || self.number_glob_end().is_some(),
            Some(byte) => !ends_word(byte),
        }
    }

    pub(super) fn required_word(&mut self) -> Word {
        self.skip_blanks();
        if !self.at_word() {
            self.complain("a missing word");
        }
        let word = self.word(Position::Argument);
        self.skip_blanks();
        word
    }

    pub(super) fn take_while(&mut self, wanted: fn(u8) -> bool) -> EcoString {
        let mut text = EcoString::new();
        while let Some(byte) = self.peek().filter(|&byte| wanted(byte)) {
            text.push(char::from(byte));
            self.at += 1;
        }
        text
    }

    pub(super) fn name(&mut self) -> EcoString {
        if self.peek().is_some_and(|byte| byte.is_ascii_digit()) {
            return EcoString::new();
        }
        self.take_while(is_name_byte)
    }

    pub(super) fn word(&mut self, position: Position) -> Word {
        let start = self.at;
        let mut parts = Parts::new();
        let assigns = match position {
            Position::Command | Position::Declaration => self.assignee(position, &mut parts),
            Position::ArrayElement if self.eat("[") => {
                parts.push(Part::Arithmetic(self.bracketed()));
                None
            }
            _ => None,
        };
        if assigns.is_some() && self.eat("(") {
            parts.push(Part::Array(self.nested(Self::array_elements)));
            // To zsh, what follows the bracket is the next word.
            if self.is_zsh() {
                return self.finish_word(assigns, parts, start);
            }
        }
        self.unquoted(position, assigns.is_some(), &mut parts);
        self.finish_word(assigns, parts, start)
    }

    pub(super) fn finish_word(&mut self, assigns: Option<Box<Assignee>>, parts: Parts, start: usize) -> Word {
        let written = self.slice(start, self.at);
        let word = Word {
            assigns,
            parts,
            written: if written.contains('\n') { written.replace("\\\n", "").into() } else { written.into() },
            span: self.span(start, self.at),
        };
        self.may_differ_in_zsh |= zsh::may_read_otherwise(&word);
        self.count_word();
        word
    }

    /// Reads `name=` or `name[subscript]=`. What turns out to be neither is left in `parts`.
    fn assignee(&mut self, position: Position, parts: &mut Parts) -> Option<Box<Assignee>> {
        let name = self.name();
        if name.is_empty() {
            return None;
        }
        let subscript = (position == Position::Command && self.eat("[")).then(|| self.bracketed());
        let appends = self.eat("+=");
        if appends || self.eat("=") {
            return Some(Box::new(Assignee { name, subscript, appends }));
        }
        parts.push(Part::Bare(name));
        if let Some(subscript) = subscript {
            // As a program name this is a glob.
            push_text(parts, "?", false);
            parts.push(Part::Arithmetic(subscript));
        }
        None
    }

    fn array_elements(&mut self) -> Vec<Word> {
        let mut elements = Vec::new();
        self.skip_lines();
        while self.at_word() {
            elements.push(self.word(Position::ArrayElement));
            self.skip_lines();
        }
        if !self.eat(")") {
            self.complain("an unclosed array");
        }
        elements
    }

    fn unquoted(&mut self, position: Position, is_assignment: bool, parts: &mut Parts) {
        // Inside an extended glob or a regex group, blanks and operators are text.
        let mut groups = 0_usize;
        let mut group_start = 0;
        while let Some(byte) = self.peek() {
            match byte {
                b'<' | b'>' if self.process_substitution(parts) => {}
                b'<' if let Some(end) = self.number_glob_end() => {
                    self.at = end;
                    push_text(parts, "*", false);
                }
                b'}' if !is_assignment && groups == 0 && self.closes_zsh_group(parts) => return,
                b'(' if groups > 0 || position == Position::Regex || self.opens_glob(parts) => {
                    if groups == 0 {
                        group_start = self.at + 1;
                    }
                    groups += 1;
                    self.literal(parts, false);
                }
                b')' if groups > 0 => {
                    groups -= 1;
                    if groups == 0 && self.is_zsh() && position != Position::Regex {
                        self.check_glob_group(self.slice(group_start, self.at));
                    }
                    self.literal(parts, false);
                }
                _ if ends_word(byte) && groups == 0 && (byte != b'|' || position != Position::Regex) => {
                    return;
                }
                _ => self.unquoted_part(parts),
            }
        }
        if groups > 0 {
            self.complain("an unclosed parenthesis");
        }
    }

    fn opens_glob(&self, parts: &[Part]) -> bool {
        let defines_function = self.rest().trim_start_matches(['(', ' ', '\t']).starts_with(')');
        !defines_function
            && matches!(parts.last(), Some(Part::Bare(text)) if text.ends_with(['?', '*', '+', '@', '!']))
    }

    /// One quoted string, expansion or run of text, outside double quotes.
    pub(super) fn unquoted_part(&mut self, parts: &mut Parts) {
        match self.peek() {
            Some(b'\\') => {
                self.at += 1;
                match self.take_char() {
                    Some(escaped) => push_text(parts, escaped.encode_utf8(&mut [0; 4]), true),
                    // Zsh drops a backslash that ends the script.
                    None => push_text(parts, if self.is_zsh() { "" } else { "\\" }, true),
                }
            }
            Some(b'\'') => push_text(parts, self.single_quoted(), true),
            Some(b'"') => self.double_quoted(parts),
            Some(b'$') => self.dollar(parts, false),
            Some(b'`') => self.backticks(parts, false, false),
            Some(_) => self.literal(parts, false),
            None => {}
        }
    }

    /// Takes the next character and, if it is ordinary, the ordinary ones after it.
    pub(super) fn literal(&mut self, parts: &mut Parts, quoted: bool) {
        let start = self.at;
        let ordinary = |byte: u8| {
            (quoted || !ends_word(byte))
                && !matches!(byte, b'\\' | b'\'' | b'"' | b'$' | b'`' | b'[' | b']' | b'{' | b'}')
        };
        self.at += self.rest().bytes().take_while(|&byte| ordinary(byte)).count();
        if self.at == start {
            self.take_char();
        }
        push_text(parts, self.slice(start, self.at), quoted);
    }

    pub(super) fn process_substitution(&mut self, parts: &mut Parts) -> bool {
        let found = self.eat("<(") || self.eat(">(");
        if found {
            parts.push(Part::Process(self.substituted_script()));
        }
        found
    }
}

impl<'a> Parser<'a> {
    pub(super) fn single_quoted(&mut self) -> &'a str {
        self.at += 1;
        let rest = self.rest();
        let Some((text, _)) = rest.split_once('\'') else {
            self.complain("an unclosed quote");
            return "";
        };
        self.at += text.len() + 1;
        text
    }

    pub(super) fn double_quoted(&mut self, parts: &mut Parts) {
        self.at += 1;
        let before = parts.len();
        while !self.eat("\"") {
            if self.peek().is_none() {
                self.complain("an unclosed quote");
                break;
            }
            self.quoted_part(parts, true);
        }
        if parts.len() == before {
            push_text(parts, "", true);
        }
    }

    pub(super) fn expanding_text(&mut self) -> Parts {
        let mut parts = Parts::new();
        while self.peek().is_some() {
            self.quoted_part(&mut parts, false);
        }
        parts
    }

    /// One expansion or run of text, inside double quotes or a heredoc.
    pub(super) fn quoted_part(&mut self, parts: &mut Parts, in_double_quotes: bool) {
        match self.peek() {
            Some(b'\\') => {
                self.at += 1;
                let escapes = |c: char| matches!(c, '$' | '`' | '\\') || (c == '"' && in_double_quotes);
                if !self.rest().starts_with(escapes) {
                    push_text(parts, "\\", true);
                }
                if let Some(escaped) = self.take_char() {
                    push_text(parts, escaped.encode_utf8(&mut [0; 4]), true);
                }
            }
            Some(b'$') => self.dollar(parts, true),
            Some(b'`') => self.backticks(parts, true, in_double_quotes),
            Some(_) => self.literal(parts, true),
            None => {}
        }
    }
}
