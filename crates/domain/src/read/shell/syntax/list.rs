//! Lists, pipelines and simple commands.

use std::rc::Rc;

use super::parser::{Dialect, Parser};
use super::tree::{Chain, Command, CommandKind, Condition, Pipeline, Script, Word};
use super::word::Position;

const CLOSERS: [&str; 8] = ["}", "do", "done", "elif", "else", "esac", "fi", "then"];
const DECLARATIONS: [&str; 5] = ["declare", "export", "local", "readonly", "typeset"];

impl Parser<'_> {
    /// Parses to the end, stepping over what does not fit so that later commands are still seen.
    pub(super) fn whole_script(&mut self) -> Script {
        let mut script = self.list();
        while self.peek().is_some() {
            self.complain("a syntax error");
            match self.reserved().filter(|word| CLOSERS.contains(word)) {
                Some(closer) => drop(self.eat(closer)),
                None => drop(self.take_char()),
            }
            self.count_word();
            script.append(&mut self.list());
        }
        script
    }

    /// Parses commands up to a closing token, which is left for the caller.
    pub(super) fn list(&mut self) -> Script {
        let mut script = Script::new();
        loop {
            self.skip_lines();
            if self.at_list_end() {
                return script;
            }
            let mut chain = self.chain();
            self.skip_blanks();
            if self.sees(";;") || self.sees(";&") {
                script.push(chain);
                return script;
            }
            chain.background = self.eat("&");
            if chain.background && self.is_zsh() {
                self.eat("!");
            }
            if !(chain.background || self.eat(";") || self.sees("\n") || self.at_list_end()) {
                self.complain("a syntax error");
            }
            self.skip_blanks();
            chain.ends_line = self.sees("\n");
            script.push(chain);
        }
    }

    fn at_list_end(&mut self) -> bool {
        match self.peek() {
            None | Some(b')' | b';' | b'|') => true,
            Some(b'&') => !(self.dialect != Dialect::Posix && self.sees("&>")),
            Some(_) => self.reserved().is_some_and(|word| CLOSERS.contains(&word)),
        }
    }

    pub(super) fn chain(&mut self) -> Chain {
        let mut links = vec![(Condition::OnSuccess, self.pipeline())];
        loop {
            self.skip_blanks();
            let condition = if self.eat("&&") {
                Condition::OnSuccess
            } else if self.eat("||") {
                Condition::OnFailure
            } else {
                return Chain { links, background: false, ends_line: false };
            };
            self.skip_lines();
            links.push((condition, self.pipeline()));
        }
    }

    fn pipeline(&mut self) -> Pipeline {
        let mut pipeline = Pipeline { negated: false, timed: Vec::new(), stages: Vec::new() };
        let start = self.at;
        loop {
            self.skip_blanks();
            if self.eat_word("!") {
                pipeline.negated = !pipeline.negated;
                self.may_differ_in_zsh = true;
            } else if !self.time_keyword(&mut pipeline.timed) {
                break;
            }
        }
        if self.at > start && matches!(self.peek(), None | Some(b';' | b'\n')) {
            return pipeline;
        }
        loop {
            pipeline.stages.push(self.command());
            self.skip_blanks();
            if self.sees("||") || !self.eat("|") {
                return pipeline;
            }
            self.eat("&");
            self.skip_lines();
        }
    }

    /// With any option but `-p`, `time` is left to be read as the program of that name.
    fn time_keyword(&mut self, timed: &mut Vec<Word>) -> bool {
        if !self.sees_word("time") {
            return false;
        }
        let start = self.at;
        let before = timed.len();
        for word in ["time", "-p", "--"] {
            if self.sees_word(word) {
                timed.push(self.word(Position::Argument));
                self.skip_blanks();
            }
        }
        let is_keyword = !self.sees("-");
        if !is_keyword {
            self.at = start;
            timed.truncate(before);
        }
        is_keyword
    }

    pub(super) fn command(&mut self) -> Command {
        self.skip_blanks();
        let start = self.at;
        let Some(kind) = self.compound() else { return self.simple() };
        self.may_differ_in_zsh = true;
        let mut end = self.at;
        let mut redirects = Vec::new();
        self.skip_blanks();
        while let Some(redirect) = self.redirect() {
            redirects.push(redirect);
            end = self.at;
            self.skip_blanks();
        }
        Command { kind, redirects, span: self.span(start, end) }
    }

    fn simple(&mut self) -> Command {
        let start = self.at;
        let mut end = start;
        let mut assignments = Vec::new();
        let mut words: Vec<Word> = Vec::new();
        let mut redirects = Vec::new();
        loop {
            self.skip_blanks();
            let starts_zsh_command = self.is_zsh() && words.is_empty();
            if starts_zsh_command {
                self.check_zsh_command_start(!redirects.is_empty());
            }
            if let Some(redirect) = self.redirect() {
                redirects.push(redirect);
            } else if starts_zsh_command && self.eat_word("nocorrect") {
                self.count_word();
            } else if self.at_word() {
                let position = match words.first() {
                    None => Position::Command,
                    Some(name) if name.bare().is_some_and(|name| DECLARATIONS.contains(&name)) => {
                        Position::Declaration
                    }
                    Some(_) => Position::Argument,
                };
                let word = self.word(position);
                if words.is_empty() && word.assigns.is_some() {
                    assignments.push(word);
                } else {
                    words.push(word);
                }
            } else {
                break;
            }
            end = self.at;
        }
        if end == start {
            self.complain("a missing command");
            self.count_word();
        }
        let kind = match words.as_slice() {
            [name] if assignments.is_empty() && redirects.is_empty() && self.function_parentheses() => {
                self.function_body(name)
            }
            _ => CommandKind::Simple { assignments, words },
        };
        Command { kind, redirects, span: self.span(start, end) }
    }

    pub(super) fn function_parentheses(&mut self) -> bool {
        let start = self.at;
        if self.eat("(") {
            self.skip_blanks();
            if self.eat(")") {
                return true;
            }
        }
        self.at = start;
        false
    }

    pub(super) fn function_body(&mut self, name: &Word) -> CommandKind {
        self.skip_lines();
        let body = self.nested(|parser| Some(parser.command()));
        match (name.bare(), body) {
            (Some(name), Some(body)) if !matches!(body.kind, CommandKind::Simple { .. }) => {
                CommandKind::Function { name: name.to_owned(), body: Rc::new(body) }
            }
            (_, body) => {
                self.complain("a function that bash would not define");
                body.map_or(CommandKind::Group(Script::new()), |body| CommandKind::Coprocess(Box::new(body)))
            }
        }
    }
}
