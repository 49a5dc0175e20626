//! The syntax that zsh reads in its own way.
//!
//! What bash rejects is unreadable already, so only what bash accepts with another meaning is here.

use super::parser::{Dialect, Parser, ends_word};
use super::tree::{CommandKind, Parameter, ParameterForm, Part, Parts, Selector, Word};

pub(super) const WRITE_OPERATORS: [&str; 12] =
    [">>&|", ">>&!", ">>&", "&>>|", "&>>!", "&>|", "&>!", ">&|", ">&!", ">>|", ">>!", ">!"];

const FLAG: &str = "a flag of zsh in an expansion";
/// The modifiers that are one letter.
const MODIFIERS: &[u8] = b"aAcehlPqQrtu";
/// How far the text of a substitution is followed.
const LONGEST_SUBSTITUTION: usize = 256;

impl Parser<'_> {
    pub(super) fn is_zsh(&self) -> bool {
        self.dialect == Dialect::Zsh
    }

    /// A compound command that starts with a word which is no keyword to bash there.
    pub(super) fn zsh_compound(&mut self) -> Option<CommandKind> {
        let read: fn(&mut Self) -> CommandKind = if self.eat("{") {
            |parser| CommandKind::Group(parser.brace_group())
        } else if self.eat_word("repeat") {
            Self::repeat
        } else if self.eat_word("coproc") {
            |parser| CommandKind::Coprocess(Box::new(parser.command()))
        } else if !self.sees("time -") && self.eat_word("time") {
            |parser| CommandKind::Group(vec![parser.chain()])
        } else {
            return None;
        };
        self.count_word();
        Some(self.nested(|parser| Some(read(parser))).unwrap_or(CommandKind::Group(Vec::new())))
    }

    fn repeat(&mut self) -> CommandKind {
        let header = self.required_word();
        self.eat(";");
        self.skip_lines();
        let body = if self.sees_word("do") { self.loop_body() } else { vec![self.chain()] };
        CommandKind::ArithmeticFor { header, body }
    }

    /// Whether the next character closes a group, after a word that has `parts` so far, as in `{ls}`.
    pub(super) fn closes_zsh_group(&self, parts: &[Part]) -> bool {
        let count = |brace: char| -> usize {
            let bare = parts.iter().map(|part| if let Part::Bare(text) = part { text } else { "" });
            bare.map(|text| text.matches(brace).count()).sum()
        };
        self.is_zsh() && self.open_groups > 0 && self.sees_word("}") && count('{') <= count('}')
    }

    /// Where a glob for numbers, such as `<1-9>`, ends if one starts here.
    pub(super) fn number_glob_end(&self) -> Option<usize> {
        if !self.is_zsh() {
            return None;
        }
        let is_digit = |char: char| char.is_ascii_digit();
        let low = self.rest().strip_prefix('<')?.trim_start_matches(is_digit);
        let after = low.strip_prefix('-')?.trim_start_matches(is_digit).strip_prefix('>')?;
        Some(self.text.len() - after.len())
    }

    /// Parentheses in a glob can hold qualifiers, which run code or change the names that it yields.
    pub(super) fn check_glob_group(&mut self, inside: &str) {
        let is_alternation = inside.contains('|') && !inside.contains(|char| "$`'\"\\/#(~".contains(char));
        let only_selects = inside.chars().all(|char| char.is_ascii_digit() || ".[]-".contains(char));
        if !is_alternation && !only_selects {
            self.complain("a glob qualifier of zsh");
        }
    }

    /// Reads what follows a `$` and is no expansion to bash, and says whether there was any.
    pub(super) fn zsh_flags(&mut self, parts: &mut Parts, quoted: bool) -> bool {
        let starts_name = |byte: u8| byte.is_ascii_alphanumeric() || b"_@*".contains(&byte);
        let name_follows = self.byte_from(self.at + 1).is_some_and(|(byte, _)| starts_name(byte));
        if name_follows && (self.eat("#") || self.eat("+")) {
            let mut parameter = self.unbraced(quoted);
            parameter.form = ParameterForm::Length;
            parts.push(Part::Parameter(parameter));
            return true;
        }
        if self.take_while(|byte| b"=^~".contains(&byte)).is_empty() {
            return false;
        }
        // With no name after them, the flags expand to nothing.
        if self.peek().is_some_and(|byte| starts_name(byte) || !byte.is_ascii() || b"#+-?!$".contains(&byte))
        {
            self.complain(FLAG);
            parts.push(Part::Parameter(self.unbraced(quoted)));
        } else if matches!(self.peek(), Some(b':' | b'[')) {
            // That nothing still takes a modifier or a subscript.
            self.complain(FLAG);
        }
        true
    }

    /// Flags and nested expansions stand where bash wants a name.
    pub(super) fn check_zsh_name(&mut self, name: &str) {
        if name.is_empty() {
            self.complain(FLAG);
        }
    }

    /// Reads the subscripts and modifiers after `$name`.
    pub(super) fn zsh_suffixes(&mut self, parameter: &mut Parameter) {
        let takes_subscript = !parameter.name.starts_with(|char: char| char.is_ascii_digit());
        while takes_subscript && self.sees("[") && self.rest().contains(']') {
            self.eat("[");
            let mut subscript = self.bracketed();
            match subscript.as_slice() {
                [Part::Bare(all)] if all == "@" => parameter.form = ParameterForm::Elements,
                [Part::Bare(all)] if all == "*" => {}
                parts => parameter.selectors.push(range(parts).unwrap_or(Selector::AnyElement)),
            }
            parameter.arithmetic.append(&mut subscript);
            self.count_word();
        }
        self.modifiers(parameter);
    }

    /// Reads a run of modifiers, such as `:t:r`.
    pub(super) fn modifiers(&mut self, parameter: &mut Parameter) {
        loop {
            let start = self.at;
            let Some(selector) = self.eat(":").then(|| self.modifier(parameter.quoted)).flatten() else {
                self.at = start;
                return;
            };
            parameter.selectors.push(selector);
            self.count_word();
        }
    }

    fn modifier(&mut self, quoted: bool) -> Option<Selector> {
        let prefixes = self.take_while(|byte| b"gfw".contains(&byte));
        let letter = self.peek()?;
        self.at += usize::from(letter.is_ascii());
        let selector = match letter {
            b's' => self.substitution(!prefixes.is_empty(), quoted)?,
            b'&' | b'F' | b'W' => {
                self.at -= 1;
                Selector::Unknown
            }
            _ if MODIFIERS.contains(&letter) => Selector::Modifier(char::from(letter)),
            _ => return None,
        };
        Some(if prefixes.contains(['f', 'w']) { Selector::Unknown } else { selector })
    }

    /// Reads `/old/new/`, with any delimiter. In `$commit:src/main.rs` zsh finds none, and gives up.
    fn substitution(&mut self, everywhere: bool, quoted: bool) -> Option<Selector> {
        let text = rest_of_word(self.rest(), quoted);
        if text.len() >= LONGEST_SUBSTITUTION || text.contains(['\'', '\\']) {
            self.complain("a substitution that zsh expands twice");
        }
        let is_literal = |char: char| !"$`\"'\\&}".contains(char) && !char.is_whitespace();
        let (literal, after) = text.split_at(text.find(|char| !is_literal(char)).unwrap_or(text.len()));
        let ends_plainly = matches!(after, "" | "\"") || after.starts_with('}');
        let Some(delimiter) = literal.chars().next() else { return Some(Selector::Unknown) };
        let pieces: Vec<&str> = literal.splitn(4, delimiter).skip(1).collect();
        let (old, new, left_over) = match pieces[..] {
            [old, new, left_over] => (old, new, left_over),
            [old, new] if ends_plainly => (old, new, ""),
            [_] if ends_plainly => return None,
            _ => return Some(Selector::Unknown),
        };
        self.at += literal.len() - left_over.len();
        if old.is_empty() {
            return Some(Selector::Unknown);
        }
        Some(Selector::Substitute { old: old.into(), new: new.into(), everywhere })
    }

    /// Reads the operations of `${name:...}` that bash takes for an offset.
    pub(super) fn zsh_operation(&mut self, parameter: &mut Parameter) {
        let assigns_element = !parameter.arithmetic.is_empty() && (self.sees("=") || self.sees(":="));
        if assigns_element || self.sees("::=") {
            self.complain("an assignment of zsh in an expansion");
        }
        let start = self.at;
        self.modifiers(parameter);
        let is_unfinished = self.at > start && !self.sees("}");
        if is_unfinished
            || self.sees("[")
            || [":#", ":|", ":*", ":^", ":/"].iter().any(|operator| self.sees(operator))
        {
            parameter.selectors.push(Selector::Unknown);
        }
    }

    /// Zsh lets redirects stand before a compound command, and assigns with `1=a` and `é=a`.
    pub(super) fn check_zsh_command_start(&mut self, after_redirect: bool) {
        if after_redirect && (self.sees("{") || self.reserved().is_some_and(|word| word != "}")) {
            self.complain("a redirect before a compound command");
        }
        let word = rest_of_word(self.rest(), false).replace("\\\n", "");
        let name = word.split(['=', '+', '[']).next().unwrap_or_default();
        let is_name = name.chars().all(|char| char.is_alphanumeric() || char == '_');
        let is_unusual = !name.is_ascii() || name.starts_with(|char: char| char.is_ascii_digit());
        if is_name && is_unusual && (word.contains('=') || word.len() >= LONGEST_SUBSTITUTION / 2) {
            self.complain("an assignment that only zsh makes");
        }
    }
}

/// Whether the unquoted text of a word could mean more to zsh: an assignment, a glob, a brace or a named folder.
pub(super) fn may_read_otherwise(word: &Word) -> bool {
    let is_option = word.written.starts_with('-');
    let starts_plainly = word.written.starts_with(|char: char| char.is_ascii_alphanumeric());
    let may_differ = |(at, part): (usize, &Part)| {
        let Part::Bare(text) = part else { return false };
        let after_home = text.strip_prefix("~/").filter(|_| at == 0).unwrap_or(text);
        text.contains(['{', '(', '#', '!'])
            || text.contains("**")
            || text == "coproc"
            || (!is_option && text.contains('='))
            || (!starts_plainly && after_home.contains('~'))
    };
    word.assigns.is_some() || word.parts.iter().enumerate().any(may_differ)
}

/// The subscript `2` or `2,-1`.
pub(super) fn range(subscript: &[Part]) -> Option<Selector> {
    let [Part::Bare(text)] = subscript else { return None };
    let (first, last) = text.split_once(',').unwrap_or((text, text));
    Some(Selector::Range { first: first.trim().parse().ok()?, last: last.trim().parse().ok()? })
}

/// The start of `text` up to the end of its word or line, or the first few hundred bytes of that.
fn rest_of_word(text: &str, mut quoted: bool) -> &str {
    let mut previous = ' ';
    let end = text.char_indices().find(|&(at, char)| {
        let is_escaped = std::mem::replace(&mut previous, char) == '\\';
        quoted ^= char == '"';
        let ends = char == '\n' || (!quoted && u8::try_from(char).is_ok_and(ends_word));
        at >= LONGEST_SUBSTITUTION || (ends && !is_escaped)
    });
    &text[..end.map_or(text.len(), |(at, _)| at)]
}
