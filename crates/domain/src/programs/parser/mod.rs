//! Reads a command's words in one way: by one grammar, and with one choice wherever the table leaves a doubt.

mod doubts;

use ecow::EcoString;

use super::grammar::{Forks, Grammar};
use super::{Invocation, Item, OptionSpec, Program, Role, Row, Runs, Syntax, Used, WordRef, lookup};
use crate::model::access::UNKNOWN;

pub(super) struct Parser<'w> {
    reading: Invocation<'w>,
    /// As `git/stash`, while more subcommand words are expected.
    lookup_name: Option<EcoString>,
    operand_count: usize,
    /// The last word that follows no option, and so cannot be the value of an unlisted one.
    last_sure_operand: usize,
}

/// An option as it stands in a word.
#[derive(Clone, Copy)]
struct Written<'w> {
    at: usize,
    name: &'w str,
    long: bool,
    /// The offset of a value in the same word.
    attached: Option<usize>,
}

impl<'w> Written<'w> {
    fn short(at: usize, name: &'w str) -> Self {
        Self { at, name, long: false, attached: None }
    }
}

impl<'w> Invocation<'w> {
    /// The usual reading: by the GNU grammar, and with every unlisted option as a flag.
    ///
    /// `words` starts with the program, whose name is `name`.
    pub(crate) fn parse(name: &str, words: impl IntoIterator<Item = &'w str>) -> Self {
        Parser::parse(name, words.into_iter().collect(), Grammar::Usual, Forks::default())
    }
}

impl<'w> Parser<'w> {
    pub(super) fn parse(name: &str, words: Vec<&'w str>, grammar: Grammar, forks: Forks) -> Invocation<'w> {
        let root = lookup(name);
        let is_sure_operand = |&at: &usize| !is_option(words[at]) && !is_option(words[at - 1]);
        let mut parser = Self {
            lookup_name: root.filter(|row| row.program.depth > 0).map(|_| name.into()),
            operand_count: 0,
            last_sure_operand: (1..words.len()).rfind(is_sure_operand).unwrap_or(0),
            reading: Invocation {
                root,
                known: root,
                items: Vec::with_capacity(words.len().saturating_sub(1)),
                options_end: words.len(),
                name: name.into(),
                words,
                subcommand_count: 0,
                grammar,
                forks,
            },
        };
        let mut at = 1;
        while at < parser.reading.words.len() {
            at = parser.word(at);
        }
        parser.reading
    }

    fn program_is(&self, test: impl FnOnce(&Program) -> bool) -> bool {
        self.reading.program().is_some_and(test)
    }

    fn syntax(&self) -> Syntax {
        let Some(program) = self.reading.program() else { return Syntax::Gnu };
        match self.reading.grammar {
            Grammar::Usual => program.syntax,
            Grammar::Posix => Syntax::Ordered,
            Grammar::Dialect(at) => program.dialects.get(at).map_or(program.syntax, |dialect| dialect.syntax),
        }
    }

    /// Reads the word at `at`, and returns the index of the next one to read.
    fn word(&mut self, at: usize) -> usize {
        let word = self.reading.words[at];
        let syntax = self.syntax();
        let is_shell = self.program_is(|program| program.runs == Runs::Shell);
        let is_find = syntax == Syntax::SingleDash && self.program_is(|program| program.runs == Runs::Finder);
        let before_subcommand = self.lookup_name.is_some() && self.reading.subcommand_count == 0;
        match word.as_bytes() {
            _ if at >= self.reading.options_end => self.operand(at),
            _ if syntax == Syntax::MostlyOrdered && !self.may_be_option_here(word) => self.operand(at),
            // It ends nothing before a subcommand, nor before the expression of `find`.
            b"--" if before_subcommand || is_find => at + 1,
            b"--" => {
                self.reading.options_end = at + 1;
                at + 1
            }
            _ if syntax == Syntax::Keyed && word.contains('=') => self.long(at, 0),
            [b'-', b'-', ..] => self.long(at, 2),
            [b'-', _, ..] if syntax == Syntax::SingleDash => self.long(at, 1),
            // Bash also takes its long options with one dash.
            [b'-', _, _, ..] if is_shell && self.spec(&word[1..]).is_some() => self.long(at, 1),
            [b'-', _, ..] if self.takes_as_pattern(word) => self.operand(at),
            [b'-', _, ..] => self.cluster(at, 1),
            [b'+', _, ..] if is_shell => self.cluster(at, 1),
            [b'+', _, ..] if self.reading.subcommand_count == 0 && self.spec("+").is_some() => {
                self.option(Written { at, name: "+", long: true, attached: Some(1) }, at + 1)
            }
            [_, ..] if syntax == Syntax::Bundled && at == 1 && !word.contains(UNKNOWN) => self.cluster(at, 0),
            b"-" if self.spec("-").is_some() => self.option(Written::short(at, "-"), at + 1),
            _ if self.subcommand(at) => at + 1,
            _ => {
                if syntax == Syntax::Ordered {
                    self.reading.options_end = at;
                }
                self.operand(at)
            }
        }
    }

    fn may_be_option_here(&self, word: &str) -> bool {
        let letter = word.strip_prefix('-').and_then(|letters| letters.get(..1));
        self.operand_count == 0 || letter.is_some_and(|letter| self.dialect_spec(letter).is_some())
    }

    fn operand(&mut self, at: usize) -> usize {
        let prefix = self.reading.program().and_then(|program| program.option_prefix(self.reading.words[at]));
        if let Some((_, name)) = prefix {
            self.record(Written { at, name, long: true, attached: None }, self.spec(name), at + 1, 0);
        }
        self.operand_count += 1;
        self.reading.items.push(Item::Operand(at));
        at + 1
    }

    fn subcommand(&mut self, at: usize) -> bool {
        let word = self.reading.words[at];
        let Some(mut name) = self.lookup_name.take() else { return false };
        if word.starts_with(['.', '~']) || word.contains(['/', '=', ' ', UNKNOWN]) {
            return false;
        }
        name.extend(["/", word]);
        let row = lookup(&name);
        // A wrapper runs any word that is not one of its own subcommands.
        if row.is_none() && self.program_is(Program::is_wrapper) {
            return false;
        }
        self.reading.known = row.or(self.reading.known);
        self.reading.subcommand_count += 1;
        self.lookup_name = self.reading.lacks_subcommand().then_some(name);
        self.reading.items.push(Item::Subcommand(at));
        true
    }

    fn long(&mut self, at: usize, dashes: usize) -> usize {
        let body = self.reading.text(WordRef { at, offset: dashes });
        let name = body.split('=').next().unwrap_or(body);
        let attached = (name.len() < body.len()).then_some(dashes + name.len() + 1);
        self.option(Written { at, name, long: true, attached }, at + 1)
    }

    fn cluster(&mut self, at: usize, dashes: usize) -> usize {
        let body = self.reading.text(WordRef { at, offset: dashes });
        if body.bytes().all(|byte| byte.is_ascii_digit()) && self.spec("#").is_some() {
            return self.option(Written::short(at, "#"), at + 1);
        }
        let values_attach = dashes > 0
            && self.syntax() != Syntax::Detached
            && !self.program_is(|program| program.runs == Runs::Shell);
        let mut next = at + 1;
        for (offset, letter) in body.char_indices() {
            let after = offset + letter.len_utf8();
            let written = Written::short(at, &body[offset..after]);
            let spec = self.spec(written.name);
            let takes_value = spec.is_some_and(|spec| spec.value.is_some());
            let has_rest = values_attach && after < body.len();
            // Repeating a flag adds nothing, and would let one word make millions of items.
            if !takes_value && body[..offset].contains(letter) {
                continue;
            }
            if has_rest && (takes_value || (spec.is_none() && self.takes_as_value(&body[after..]))) {
                return self.option(Written { attached: Some(dashes + after), ..written }, next);
            }
            next = if has_rest { self.record(written, spec, next, 0) } else { self.option(written, next) };
            if spec.is_none() && !letter.is_ascii_alphanumeric() {
                break;
            }
        }
        next
    }

    /// Reads an option whose value, if it has none attached, starts at the word `next`.
    fn option(&mut self, written: Written<'w>, next: usize) -> usize {
        let mut spec = self.spec(written.name);
        if spec.is_none() && written.long && self.reading.words[written.at].starts_with("--") {
            spec = self.abbreviated(written.name);
        }
        let count = match spec.filter(|spec| !spec.attached_only).and_then(|spec| spec.value) {
            Some(Role::Command) => self.command_length(next),
            Some(Role::NamedText | Role::NamedFile | Role::WriteFormatted) => 2,
            _ if written.attached.is_some() => 0,
            Some(_) => usize::from(!self.loses_value(next)),
            None => usize::from(spec.is_none() && self.unlisted_takes(next)),
        };
        self.record(written, spec, next, count)
    }

    /// Records an option that takes `count` words from `next` on, and returns the index after them.
    fn record(
        &mut self,
        written: Written<'w>,
        spec: Option<&'static OptionSpec>,
        next: usize,
        count: usize,
    ) -> usize {
        let Written { at, name, long, attached } = written;
        let end = (next + count).min(self.reading.words.len());
        let separate = (end > next).then_some(WordRef { at: next, offset: 0 });
        let value = attached.map(|offset| WordRef { at, offset }).or(separate);
        let takes_subcommand = self.reading.root.is_some_and(|root| root.program.depth > 0);
        let global = takes_subcommand && self.reading.subcommand_count == 0;
        self.reading.items.push(Item::Option(Used { at, end, name, long, spec, value, global }));
        if !long && let Some(parts) = self.reading.program().and_then(|program| program.parts_of(name)) {
            for letter in 0..parts.len() {
                let name = &parts[letter..=letter];
                self.record(Written::short(at, name), self.spec(name), next, 0);
            }
        }
        end
    }

    /// The words of a command such as that of `-exec`, with its terminator.
    fn command_length(&self, start: usize) -> usize {
        let words = self.reading.words.get(start..).unwrap_or_default();
        let ends =
            |&at: &usize| words[at] == ";" || (words[at] == "+" && at > 0 && words[at - 1].contains("{}"));
        (0..words.len()).find(ends).map_or(words.len(), |at| at + 1)
    }

    /// The rows whose options hold at this point, the subcommand's first.
    fn rows(&self) -> impl Iterator<Item = &'static Row> + use<> {
        let Invocation { root, known, subcommand_count, .. } = self.reading;
        let own = known.filter(|known| root.is_none_or(|root| !std::ptr::eq(*known, root)));
        let root = root.filter(|root| subcommand_count == 0 || root.program.shares_options);
        own.into_iter().chain(root)
    }

    /// The option with exactly this name.
    fn spec(&self, name: &str) -> Option<&'static OptionSpec> {
        self.dialect_spec(name).or_else(|| self.rows().find_map(|row| row.option(name)))
    }

    fn dialect_spec(&self, name: &str) -> Option<&'static OptionSpec> {
        match self.reading.grammar {
            Grammar::Dialect(at) => self.reading.known.and_then(|row| row.dialect_option(at, name)),
            Grammar::Usual | Grammar::Posix => None,
        }
    }

    /// The options whose names start with `start`, if the program accepts abbreviations.
    fn completions(&self, start: &str) -> impl Iterator<Item = &'static OptionSpec> {
        let abbreviates = self.reading.root.is_some_and(|root| root.program.abbreviates);
        let completes =
            move |spec: &&OptionSpec| spec.names().any(|name| name.len() > 1 && name.starts_with(start));
        self.rows().take_while(move |_| abbreviates).flat_map(Row::options).filter(completes)
    }
}

fn is_option(word: &str) -> bool {
    word.len() > 1 && word.starts_with('-')
}
