//! Compound commands: groups, conditions, loops, tests and definitions.

use super::parser::{Dialect, Parser};
use super::tree::{CommandKind, Script, Word};
use super::word::Position;

impl Parser<'_> {
    pub(super) fn compound(&mut self) -> Option<CommandKind> {
        if self.peek() == Some(b'(') {
            return Some(self.parenthesised());
        }
        if self.is_zsh()
            && let Some(kind) = self.zsh_compound()
        {
            return Some(kind);
        }
        let keyword = self.reserved()?;
        let read: fn(&mut Self) -> CommandKind = match keyword {
            "{" => |parser| CommandKind::Group(parser.brace_group()),
            "[[" => Self::test,
            "if" => Self::conditional,
            "while" | "until" => {
                |parser| CommandKind::While { condition: parser.list(), body: parser.loop_body() }
            }
            "for" | "select" => Self::for_loop,
            "case" => Self::case,
            "function" => Self::function,
            "coproc" => Self::coprocess,
            "time" => return None,
            _ => {
                self.complain("a misplaced keyword");
                self.eat(keyword);
                self.count_word();
                return Some(CommandKind::Group(Script::new()));
            }
        };
        self.eat(keyword);
        self.count_word();
        Some(self.nested(|parser| Some(read(parser))).unwrap_or(CommandKind::Group(Script::new())))
    }

    fn parenthesised(&mut self) -> CommandKind {
        self.count_word();
        if self.dialect != Dialect::Posix
            && let Some(expression) = self.arithmetic_word()
        {
            return CommandKind::Arithmetic(expression);
        }
        self.eat("(");
        let script = self.nested(Self::list);
        if !self.eat(")") {
            self.complain("an unclosed parenthesis");
        }
        CommandKind::Subshell(script)
    }

    fn arithmetic_word(&mut self) -> Option<Word> {
        let start = self.at;
        let parts = self.double_parentheses()?;
        Some(self.finish_word(None, parts.into(), start))
    }

    pub(super) fn list_until(&mut self, closer: &str) -> Script {
        let script = self.list();
        self.expect_word(closer, "an unfinished compound command");
        script
    }

    /// The commands of a group, after its `{`.
    pub(super) fn brace_group(&mut self) -> Script {
        self.open_groups += 1;
        let script = self.list_until("}");
        self.open_groups -= 1;
        script
    }

    fn conditional(&mut self) -> CommandKind {
        let mut branches = vec![(self.list_until("then"), self.list())];
        while self.eat_word("elif") {
            self.count_word();
            branches.push((self.list_until("then"), self.list()));
        }
        let otherwise = if self.eat_word("else") { self.list() } else { Script::new() };
        self.expect_word("fi", "an `if` without `fi`");
        CommandKind::If { branches, otherwise }
    }

    pub(super) fn loop_body(&mut self) -> Script {
        self.skip_lines();
        if self.eat_word("{") {
            return self.brace_group();
        }
        self.expect_word("do", "a loop without `do`");
        self.list_until("done")
    }

    fn for_loop(&mut self) -> CommandKind {
        self.skip_blanks();
        if let Some(header) = self.arithmetic_word() {
            self.skip_blanks();
            self.eat(";");
            return CommandKind::ArithmeticFor { header, body: self.loop_body() };
        }
        let name = self.required_word().written;
        self.skip_lines();
        let words = self.eat_word("in").then(|| {
            let mut words = Vec::new();
            self.skip_blanks();
            while self.at_word() {
                words.push(self.word(Position::Argument));
                self.skip_blanks();
            }
            words
        });
        self.eat(";");
        CommandKind::For { name, words, body: self.loop_body() }
    }

    fn case(&mut self) -> CommandKind {
        let subject = self.required_word();
        self.skip_lines();
        self.expect_word("in", "a `case` without `in`");
        let mut arms = Vec::new();
        loop {
            self.skip_lines();
            if self.eat_word("esac") {
                break;
            }
            self.eat("(");
            let mut patterns = vec![self.required_word()];
            while self.eat("|") {
                patterns.push(self.required_word());
            }
            if !self.eat(")") {
                self.complain("a `case` pattern without `)`");
            }
            arms.push((patterns, self.list()));
            if !(self.eat(";;&") || self.eat(";;") || self.eat(";&")) {
                self.expect_word("esac", "a `case` without `esac`");
                break;
            }
        }
        CommandKind::Case { subject, arms }
    }

    fn function(&mut self) -> CommandKind {
        let name = self.required_word();
        self.function_parentheses();
        self.function_body(&name)
    }

    fn coprocess(&mut self) -> CommandKind {
        self.skip_blanks();
        let start = self.at;
        if self.reserved().is_none() {
            // A name counts only before a compound command.
            self.name();
            let after_name = self.at;
            self.skip_blanks();
            let compound_follows = self.sees("(") || self.reserved().is_some_and(|word| word != "time");
            if !compound_follows || (self.at == after_name && !self.sees("(")) {
                self.at = start;
            }
        }
        CommandKind::Coprocess(Box::new(self.command()))
    }

    fn test(&mut self) -> CommandKind {
        let mut words: Vec<Word> = Vec::new();
        loop {
            self.skip_lines();
            let after_match = words.last().and_then(Word::bare) == Some("=~");
            if self.eat_word("]]") {
                break;
            } else if after_match && (self.at_word() || self.sees("(") || self.sees("|")) {
                words.push(self.word(Position::Regex));
            } else if self.at_word() {
                words.push(self.word(Position::Argument));
            } else if !["&&", "||", "(", ")", "<", ">"].iter().any(|operator| self.eat(operator)) {
                self.complain("a `[[` without `]]`");
                break;
            }
        }
        CommandKind::Test(words)
    }
}
