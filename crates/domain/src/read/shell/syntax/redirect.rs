//! Redirects and heredocs.

use std::cell::OnceCell;
use std::rc::Rc;

use smallvec::smallvec;

use super::parser::{Dialect, Parser};
use super::tree::{Part, PendingDocument, Redirect, RedirectKind, Word};
use super::zsh;

type MakeRedirect = fn(Word) -> RedirectKind;

const OPERATORS: [(&str, MakeRedirect); 10] = [
    ("<<<", RedirectKind::HereString),
    ("<>", RedirectKind::ReadWrite),
    ("<&", RedirectKind::CopyInput),
    ("<", RedirectKind::Read),
    ("&>>", RedirectKind::Write),
    ("&>", RedirectKind::Write),
    (">>", RedirectKind::Write),
    (">|", RedirectKind::Write),
    (">&", RedirectKind::CopyOutput),
    (">", RedirectKind::Write),
];

/// Where `{name}>` allocates descriptors from.
const FIRST_NAMED_DESCRIPTOR: u32 = 10;

impl Parser<'_> {
    pub(super) fn redirect(&mut self) -> Option<Redirect> {
        let first = self.peek()?;
        if !(matches!(first, b'<' | b'>' | b'{' | b'0'..=b'9')
            || first == b'&' && self.dialect != Dialect::Posix)
        {
            return None;
        }
        let start = self.at;
        let descriptor = self.descriptor();
        let is_word = self.sees("<(")
            || self.sees(">(")
            || self.number_glob_end().is_some()
            || (self.at > start && (descriptor.is_none() || self.sees("&")));
        let kind = if is_word { None } else { self.redirect_kind() };
        if kind.is_none() {
            self.at = start;
        } else {
            self.may_differ_in_zsh |= first == b'{' || descriptor > Some(9) || first == b'0';
        }
        kind.map(|kind| Redirect { descriptor, kind })
    }

    fn descriptor(&mut self) -> Option<u32> {
        if self.eat("{") {
            let is_named = !self.name().is_empty() && self.eat("}");
            if self.is_zsh() {
                self.skip_blanks();
            }
            return is_named.then_some(FIRST_NAMED_DESCRIPTOR);
        }
        let digits = self.take_while(|byte| byte.is_ascii_digit());
        // To zsh and dash, a longer number is an argument.
        if self.dialect != Dialect::Bash && digits.len() > 1 {
            return None;
        }
        digits.parse::<i32>().ok().map(i32::unsigned_abs)
    }

    fn redirect_kind(&mut self) -> Option<RedirectKind> {
        self.may_differ_in_zsh |= self.sees("<") || self.sees(">&-");
        if !self.sees("<<<") && self.eat("<<") {
            return Some(self.document_start());
        }
        if self.is_zsh() && zsh::WRITE_OPERATORS.iter().any(|operator| self.eat(operator)) {
            return Some(RedirectKind::Write(self.required_word()));
        }
        let (operator, make) = OPERATORS.into_iter().find(|(operator, _)| self.eat(operator))?;
        self.skip_blanks();
        let start = self.at;
        // Bash ends the token at the dash of `>&-`, so `>&-rm` runs `rm`.
        if operator.ends_with('&') && !self.is_zsh() && self.eat("-") {
            return Some(make(self.finish_word(None, smallvec![Part::Bare("-".into())], start)));
        }
        Some(make(self.required_word()))
    }

    fn document_start(&mut self) -> RedirectKind {
        let strips_tabs = self.eat("-");
        let word = self.required_word();
        let mut delimiter = String::new();
        let mut quoted = false;
        for part in &word.parts {
            match part {
                Part::Bare(text) => delimiter.push_str(text),
                Part::Quoted(text) => {
                    delimiter.push_str(text);
                    quoted = true;
                }
                _ => self.complain("a heredoc delimiter with an expansion"),
            }
        }
        let body = Rc::new(OnceCell::new());
        self.pending.push(PendingDocument { delimiter, quoted, strips_tabs, body: Rc::clone(&body) });
        RedirectKind::HereDocument(body)
    }

    pub(super) fn read_documents(&mut self) {
        for document in std::mem::take(&mut self.pending) {
            let start = self.at;
            let (text, end) = self.document_text(&document);
            let parts = if document.quoted {
                smallvec![Part::Quoted(text.into())]
            } else {
                self.reparse(&text, start, end, |parser| parser.expanding_text())
            };
            document.body.get_or_init(|| Word { parts, span: self.span(start, end), ..Word::default() });
        }
    }

    /// The body, and the offset at which it ends.
    fn document_text(&mut self, document: &PendingDocument) -> (String, usize) {
        let mut body = String::new();
        while self.at < self.text.len() {
            let start = self.at;
            let whole = self.document_line(document.quoted);
            let line = if document.strips_tabs { whole.trim_start_matches('\t') } else { &whole };
            if line == document.delimiter || whole == document.delimiter {
                return (body, start);
            }
            // Inside `$( )`, bash also ends the body at `EOF)` and reads the rest of that line as code.
            if self.in_substitution
                && !self.is_zsh()
                && let Some(rest) = line.strip_prefix(&document.delimiter).filter(|rest| rest.contains(')'))
            {
                let resume = start + whole.len() - rest.len();
                if !self.text.is_char_boundary(resume) || !self.slice(resume, self.at).starts_with(rest) {
                    self.complain("a heredoc that ends on a continued line");
                    return (body, start);
                }
                self.at = resume;
                return (body, start);
            }
            body.push_str(line);
            body.push('\n');
        }
        (body, self.at)
    }

    fn document_line(&mut self, quoted: bool) -> String {
        let mut joined = String::new();
        loop {
            let rest = self.rest();
            let Some((line, _)) = rest.split_once('\n') else {
                self.at = self.text.len();
                return joined + rest;
            };
            self.at += line.len() + 1;
            let continues = !quoted && line.bytes().rev().take_while(|&byte| byte == b'\\').count() % 2 == 1;
            joined.push_str(line);
            if !continues {
                return joined;
            }
            joined.pop();
        }
    }
}
