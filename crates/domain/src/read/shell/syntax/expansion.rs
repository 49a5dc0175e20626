//! Everything that starts with `$` or a backtick.

use ecow::EcoString;

use super::ansi_c;
use super::parser::{Dialect, Parser};
use super::tree::{Parameter, ParameterForm, Part, Parts, Script};
use super::word::{is_name_byte, push_text};
use super::zsh;

/// How the text between a pair of brackets is read.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Quoting {
    /// Single quotes protect what they hold.
    Normal,
    /// Single quotes hide the closing bracket, but what they hold is still expanded.
    Expanding,
}

impl Parser<'_> {
    pub(super) fn dollar(&mut self, parts: &mut Parts, quoted: bool) {
        self.may_differ_in_zsh = true;
        self.at += 1;
        let bash_quotes = !quoted && self.dialect != Dialect::Posix;
        let part = match self.peek() {
            Some(b'\'') if bash_quotes => return push_text(parts, &self.ansi_c_quoted(), true),
            Some(b'"') if bash_quotes && !self.is_zsh() => return self.double_quoted(parts),
            Some(b'(') => self.double_parentheses().map(Part::Arithmetic).unwrap_or_else(|| {
                self.eat("(");
                Part::Substitution { script: self.substituted_script(), quoted, lists_names: false.into() }
            }),
            Some(b'[') if self.dialect != Dialect::Posix => {
                self.at += 1;
                Part::Arithmetic(self.bracketed())
            }
            Some(b'{') => {
                self.at += 1;
                self.nested(|parser| Some(parser.braced(quoted))).unwrap_or(Part::Quoted(EcoString::new()))
            }
            _ if self.is_zsh() && self.zsh_flags(parts, quoted) => return self.count_word(),
            _ => {
                let parameter = self.unbraced(quoted);
                if parameter.name.is_empty() {
                    return push_text(parts, "$", true);
                }
                Part::Parameter(parameter)
            }
        };
        self.count_word();
        parts.push(part);
    }

    /// A parameter without braces, after its `$`. Its name is empty if there is none.
    pub(super) fn unbraced(&mut self, quoted: bool) -> Box<Parameter> {
        let mut parameter = plain(self.parameter_name(false), quoted);
        if !self.is_zsh() {
            // Brace expansion comes first, and could lengthen the name.
            if !quoted && self.sees("{") {
                parameter.form = ParameterForm::Transformed;
            }
            return parameter;
        }
        let rest = self.rest();
        let more_letters = &rest[..rest.find(|char: char| !char.is_alphanumeric()).unwrap_or(rest.len())];
        if !more_letters.is_ascii()
            && parameter.name.chars().all(|char| char.is_alphanumeric() || char == '_')
        {
            parameter.name.push_str(more_letters);
            self.at += more_letters.len();
        }
        if !parameter.name.is_empty() {
            self.zsh_suffixes(&mut parameter);
        }
        parameter
    }

    fn parameter_name(&mut self, braced: bool) -> EcoString {
        match self.peek() {
            Some(b'0'..=b'9') if braced || self.is_zsh() => self.take_while(|byte| byte.is_ascii_digit()),
            Some(byte @ (b'0'..=b'9' | b'@' | b'*' | b'#' | b'?' | b'-' | b'$' | b'!')) => {
                self.at += 1;
                char::from(byte).into()
            }
            _ => self.name(),
        }
    }

    fn ansi_c_quoted(&mut self) -> String {
        self.at += 1;
        let start = self.at;
        loop {
            match self.take_char() {
                Some('\'') => {
                    let text = self.slice(start, self.at - 1);
                    if self.is_zsh() && ansi_c::differs_in_zsh(text) {
                        self.complain("an escape that shells read differently");
                    }
                    return ansi_c::decode(text);
                }
                Some('\\') => drop(self.take_char()),
                Some(_) => {}
                None => {
                    self.complain("an unclosed quote");
                    return String::new();
                }
            }
        }
    }

    /// The commands of `$(` or `<(`, through the closing parenthesis.
    pub(super) fn substituted_script(&mut self) -> Script {
        self.may_differ_in_zsh = true;
        let outer_documents = std::mem::take(&mut self.pending);
        let was_inside = std::mem::replace(&mut self.in_substitution, true);
        let counts_brackets = self.sees("(");
        let first = self.at;
        let script = self.nested(Self::list);
        if counts_brackets && may_upset_count(self.text.get(first..self.at).unwrap_or_default()) {
            self.complain("a substitution whose end shells find differently");
        }
        if !self.pending.is_empty() {
            self.complain("a heredoc that outlasts its substitution");
        }
        if !self.eat(")") {
            self.complain("an unclosed substitution");
        }
        self.pending = outer_documents;
        self.in_substitution = was_inside;
        script
    }

    pub(super) fn backticks(&mut self, parts: &mut Parts, quoted: bool, in_double_quotes: bool) {
        self.may_differ_in_zsh = true;
        self.at += 1;
        let start = self.at;
        let mut text = String::new();
        let end = loop {
            self.peek();
            match self.take_char() {
                Some('`') => break self.at - 1,
                Some('\\') => match self.take_char() {
                    Some(escaped @ ('$' | '`' | '\\')) => text.push(escaped),
                    Some('"') if in_double_quotes => text.push('"'),
                    other => text.extend(['\\'].into_iter().chain(other)),
                },
                Some(other) => text.push(other),
                None => {
                    self.complain("an unclosed backtick");
                    break self.at;
                }
            }
        };
        let script = self.nested(|parser| parser.reparse(&text, start, end, |inner| inner.whole_script()));
        self.count_word();
        parts.push(Part::Substitution { script, quoted, lists_names: false.into() });
    }

    /// Reads `((...))`, or nothing if the parentheses turn out to be two subshells.
    pub(super) fn double_parentheses(&mut self) -> Option<Vec<Part>> {
        let start = self.at;
        let problem = self.problem;
        if self.not_arithmetic.contains(&start) || !self.eat("((") {
            return None;
        }
        let parts = self.nested(|parser| parser.enclosed(Some(b'('), b')', Quoting::Expanding));
        if self.eat(")") || self.stopped() {
            // Across a continued line, bash joins two parentheses and zsh may not.
            let written = self.text.get(start..self.at).unwrap_or_default();
            if written.starts_with("(\\\n") || written.ends_with("\\\n)") {
                self.complain("double parentheses that shells read differently");
            }
            return Some(parts);
        }
        self.not_arithmetic.insert(start);
        let length = self.at - start;
        self.at = start;
        self.problem = problem;
        self.count_rereading(length);
        None
    }

    /// A subscript, after its `[`.
    pub(super) fn bracketed(&mut self) -> Vec<Part> {
        self.nested(|parser| parser.enclosed(Some(b'['), b']', Quoting::Expanding))
    }

    fn enclosed(&mut self, opener: Option<u8>, closer: u8, quoting: Quoting) -> Vec<Part> {
        let mut parts = Parts::new();
        let mut open = 0_usize;
        // The text outside nested substitutions, which keep their quotes.
        let mut own_text = String::new();
        loop {
            let piece_start = self.at;
            match self.peek() {
                None => {
                    self.complain("an unclosed expansion");
                    return parts.into_vec();
                }
                Some(byte) if byte == closer && open == 0 => {
                    if joins_across_quotes(&own_text) {
                        self.complain("an expansion that bash joins across quotes");
                    }
                    self.at += 1;
                    return parts.into_vec();
                }
                Some(byte) if byte == closer || Some(byte) == opener => {
                    open = if byte == closer { open - 1 } else { open + 1 };
                    self.literal(&mut parts, false);
                }
                Some(b'<' | b'>') if closer == b'}' && self.process_substitution(&mut parts) => {}
                Some(b'\'') if quoting == Quoting::Expanding => self.expanding_quotes(closer, &mut parts),
                Some(b'$') if quoting == Quoting::Expanding && self.sees("$'") => {
                    let start = self.at;
                    self.eat("$");
                    self.peek();
                    let text = self.ansi_c_quoted();
                    parts.append(&mut self.reparse(&text, start, self.at, |inner| inner.expanding_text()));
                }
                Some(b'$') if quoting == Quoting::Expanding => self.dollar(&mut parts, true),
                Some(_) => self.unquoted_part(&mut parts),
            }
            if quoting == Quoting::Expanding {
                let piece = self.text.get(piece_start..self.at).unwrap_or_default();
                own_text.push_str(if piece.starts_with("$(") { " " } else { piece });
            }
        }
    }

    /// The rest of a `${...}`. Outside double quotes, zsh pairs the braces in it.
    fn operand(&mut self, quoted: bool, quoting: Quoting) -> Vec<Part> {
        self.enclosed((self.is_zsh() && !quoted).then_some(b'{'), b'}', quoting)
    }

    fn expanding_quotes(&mut self, closer: u8, parts: &mut Parts) {
        let start = self.at + 1;
        let text = self.single_quoted();
        if closer == b'}' && text.contains('}') {
            self.complain("quotes that shells read differently");
        }
        push_text(parts, "'", true);
        parts.append(&mut self.reparse(text, start, start + text.len(), |inner| inner.expanding_text()));
        push_text(parts, "'", true);
    }

    /// A parameter expansion, after its `${`.
    fn braced(&mut self, quoted: bool) -> Part {
        if matches!(self.peek(), Some(b' ' | b'\t' | b'\n' | b'|')) {
            self.complain("a substitution that runs in the current shell");
            self.eat("|");
            let script = self.list();
            self.eat("}");
            return Part::Substitution { script, quoted, lists_names: false.into() };
        }
        let length = !self.sees("#}") && self.eat("#");
        let indirect = !self.sees("!}") && self.eat("!");
        // In `${$(cmd)}` the dollar starts a substitution; it is not the name.
        let name =
            if self.sees("$(") || self.sees("${") { EcoString::new() } else { self.parameter_name(true) };
        if self.is_zsh() {
            self.check_zsh_name(&name);
        }
        let mut parameter = plain(name, quoted);
        if self.eat("[@]") || (!quoted && self.eat("[*]")) {
            parameter.form = ParameterForm::Elements;
        } else if self.eat("[") {
            parameter.arithmetic = self.bracketed();
            parameter.form = match parameter.arithmetic.as_slice() {
                subscript
                    if self.is_zsh()
                        && let Some(range) = zsh::range(subscript) =>
                {
                    parameter.selectors.push(range);
                    parameter.form
                }
                [Part::Bare(index)] => {
                    index.parse().map_or(ParameterForm::Transformed, ParameterForm::Element)
                }
                _ => ParameterForm::Transformed,
            };
            if parameter.arithmetic.iter().any(|part| matches!(part, Part::Bare(text) if text.contains('}')))
            {
                self.complain("an unclosed subscript");
            }
        }
        self.parameter_operation(&mut parameter);
        if length {
            parameter.form = ParameterForm::Length;
        } else if indirect && parameter.form != ParameterForm::Prompt {
            parameter.form = ParameterForm::Indirect;
        }
        Part::Parameter(parameter)
    }

    fn parameter_operation(&mut self, parameter: &mut Parameter) {
        if self.is_zsh() {
            self.zsh_operation(parameter);
        }
        if self.eat("}") {
            return;
        }
        let colon = self.eat(":");
        let form = match self.peek() {
            Some(b'-') => ParameterForm::Default,
            Some(b'=') => ParameterForm::AssignDefault,
            Some(b'+') => ParameterForm::Alternative,
            Some(b'?') => ParameterForm::Plain,
            _ if colon => {
                parameter.arithmetic.append(&mut self.operand(parameter.quoted, Quoting::Expanding));
                parameter.form = ParameterForm::Transformed;
                return;
            }
            _ => {
                parameter.form =
                    if self.sees("@P") { ParameterForm::Prompt } else { ParameterForm::Transformed };
                let expands = self.is_zsh() && parameter.quoted;
                parameter.operand = self
                    .operand(parameter.quoted, if expands { Quoting::Expanding } else { Quoting::Normal });
                return;
            }
        };
        self.at += 1;
        let quoting = if parameter.quoted { Quoting::Expanding } else { Quoting::Normal };
        parameter.operand = self.operand(parameter.quoted, quoting);
        let has_group = |part: &Part| matches!(part, Part::Bare(text) if text.contains('('));
        if self.is_zsh() && !parameter.quoted && parameter.operand.iter().any(has_group) {
            self.complain("a glob qualifier of zsh");
        }
        parameter.form =
            if parameter.form == ParameterForm::Plain { form } else { ParameterForm::Transformed };
    }
}

/// After `$((`, bash finds the end by counting brackets. A `case`, a heredoc or a comment may hold an odd one.
fn may_upset_count(script: &str) -> bool {
    let joined = script.replace("\\\n", "");
    let mut comments = joined.lines().filter_map(|line| Some(line.split_once('#')?.1));
    joined.contains("case")
        || joined.replace("<<<", "").contains("<<")
        || comments.any(|comment| comment.contains(['(', ')', '\'', '"', '`']))
}

/// Bash drops the inner quotes of `"${a:-"$"(cmd)}"`, and backslashes within them, before it expands the rest.
fn joins_across_quotes(operand: &str) -> bool {
    let is_of_name = |char: char| u8::try_from(char).is_ok_and(is_name_byte);
    operand.replace("\\\n", "").split('$').skip(1).any(|after_dollar| {
        let after_name = after_dollar.trim_start_matches(is_of_name);
        let has_name = after_name.len() < after_dollar.len();
        let joined = after_name.trim_start_matches(['"', '\\']);
        let goes_on = joined.starts_with(is_of_name) || (!has_name && joined.starts_with(['(', '{', '[']));
        joined.len() < after_name.len() && goes_on
    })
}

fn plain(name: EcoString, quoted: bool) -> Box<Parameter> {
    let form = match name.as_str() {
        "@" => ParameterForm::Elements,
        "*" if !quoted => ParameterForm::Elements,
        _ => ParameterForm::Plain,
    };
    Box::new(Parameter {
        name,
        quoted,
        form,
        operand: Vec::new(),
        arithmetic: Vec::new(),
        selectors: Vec::new(),
    })
}
