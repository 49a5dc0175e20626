//! Sorts a command's words into options, subcommands and operands, by the program's row.

use ecow::EcoString;

use super::{Known, Mark, OptionSpec, Program, Role, Runs, Syntax, lookup};
use crate::access::UNKNOWN;

/// A word, or its end from a byte offset.
#[derive(Debug, Clone, Copy)]
pub(crate) struct WordRef {
    pub at: usize,
    pub offset: usize,
}

/// One use of an option.
#[derive(Debug)]
pub(crate) struct Used<'w> {
    pub at: usize,
    /// One past the last word that it takes.
    pub end: usize,
    /// The letter, or the long name without dashes.
    pub name: &'w str,
    pub long: bool,
    pub spec: Option<&'static OptionSpec>,
    pub value: Option<WordRef>,
    /// Whether it stands before the subcommand.
    pub global: bool,
}

impl Used<'_> {
    pub(crate) fn role(&self) -> Option<Role> {
        self.spec?.value
    }

    pub(crate) fn is(&self, mark: Mark) -> bool {
        self.spec.is_some_and(|spec| spec.mark == Some(mark))
    }
}

#[derive(Debug)]
pub(crate) enum Item<'w> {
    Option(Used<'w>),
    Subcommand(usize),
    Operand(usize),
}

pub(crate) struct Invocation<'w> {
    /// The row of the program itself.
    pub root: Option<&'static Known>,
    /// The row of its deepest subcommand that has one.
    pub known: Option<&'static Known>,
    pub items: Vec<Item<'w>>,
    /// The index of the first word that cannot be an option.
    pub options_end: usize,
    words: Vec<&'w str>,
    /// As `git/stash`, while more subcommand words are expected.
    lookup_name: Option<EcoString>,
    subcommands: usize,
}

impl<'w> Invocation<'w> {
    /// `words` starts with the program, whose name is `name`.
    pub(crate) fn parse(name: &str, words: impl IntoIterator<Item = &'w str>) -> Self {
        let root = lookup(name);
        let words: Vec<&str> = words.into_iter().collect();
        let mut invocation = Self {
            root,
            known: root,
            items: Vec::with_capacity(words.len().saturating_sub(1)),
            options_end: words.len(),
            words,
            lookup_name: root.filter(|known| known.program.depth > 0).map(|_| name.into()),
            subcommands: 0,
        };
        let mut at = 1;
        while at < invocation.words.len() {
            at = invocation.word(at);
        }
        invocation
    }

    pub(crate) fn program(&self) -> Option<&'static Program> {
        self.known.map(|known| known.program)
    }

    pub(crate) fn options(&self) -> impl Iterator<Item = &Used<'w>> {
        self.items.iter().filter_map(|item| if let Item::Option(used) = item { Some(used) } else { None })
    }

    pub(crate) fn operands(&self) -> impl Iterator<Item = usize> {
        self.items.iter().filter_map(|item| if let Item::Operand(at) = item { Some(*at) } else { None })
    }

    pub(crate) fn subcommands(&self) -> impl Iterator<Item = usize> {
        self.items.iter().filter_map(|item| if let Item::Subcommand(at) = item { Some(*at) } else { None })
    }

    pub(crate) fn has(&self, mark: Mark) -> bool {
        self.options().any(|used| used.is(mark))
    }

    /// Whether the program takes a subcommand and none was given.
    pub(crate) fn lacks_subcommand(&self) -> bool {
        self.subcommands < self.program().map_or(0, |program| program.depth)
    }

    pub(crate) fn text(&self, word: WordRef) -> &'w str {
        self.words.get(word.at).and_then(|text| text.get(word.offset..)).unwrap_or_default()
    }

    /// The scripts of `sed` or `awk`.
    pub(crate) fn inline_scripts(&self) -> impl Iterator<Item = WordRef> {
        let given =
            self.options().filter(|used| used.role() == Some(Role::Pattern)).filter_map(|used| used.value);
        let first = self.operands().next().filter(|_| !self.has(Mark::Gives));
        given.chain(first.into_iter().chain(self.script_after_suffix()).map(|at| WordRef { at, offset: 0 }))
    }

    /// The word that BSD's `sed -i '' SCRIPT FILE` takes as its script, and GNU's as a file.
    pub(crate) fn script_after_suffix(&self) -> Option<usize> {
        self.program().filter(|program| program.runs == Runs::Sed && !self.has(Mark::Gives))?;
        let mut operands = self.operands();
        let (suffix, script, _file) = (operands.next()?, operands.next()?, operands.next()?);
        let takes_suffix =
            |used: &Used<'_>| used.is(Mark::Edits) && used.value.is_none() && used.end == suffix;
        (self.words[suffix].is_empty() && self.options().any(takes_suffix)).then_some(script)
    }

    /// Reads the word at `at`, and returns the index of the next one to read.
    fn word(&mut self, at: usize) -> usize {
        let word = self.words[at];
        let syntax = self.program().map_or(Syntax::Gnu, |program| program.syntax);
        let is_shell = self.program().is_some_and(|program| program.runs == Runs::Shell);
        let is_find = syntax == Syntax::SingleDash
            && self.program().is_some_and(|program| program.runs == Runs::Finder);
        match word.as_bytes() {
            _ if at >= self.options_end => self.operand(at),
            // It ends nothing before a subcommand, nor before the expression of `find`.
            b"--" if (self.lookup_name.is_some() && self.subcommands == 0) || is_find => at + 1,
            b"--" => {
                self.options_end = at + 1;
                at + 1
            }
            _ if syntax == Syntax::Keyed && word.contains('=') => self.long(at, 0),
            [b'-', b'-', ..] => self.long(at, 2),
            [b'-', _, ..] if syntax == Syntax::SingleDash => self.long(at, 1),
            // Bash also takes its long options with one dash.
            [b'-', _, _, ..] if is_shell && self.spec(word.trim_start_matches('-'), false).is_some() => {
                self.long(at, 1)
            }
            [b'-', _, ..] => self.cluster(at, 1),
            [b'+', _, ..] if is_shell => self.cluster(at, 1),
            [b'+', _, ..] if self.subcommands == 0 && self.spec("+", false).is_some() => {
                self.option(at, "+", true, Some(1), at + 1)
            }
            [_, ..] if syntax == Syntax::Bundled && at == 1 && !word.contains(UNKNOWN) => self.cluster(at, 0),
            b"-" if self.spec("-", false).is_some() => self.option(at, "-", false, None, at + 1),
            _ if self.subcommand(at) => at + 1,
            _ => {
                if syntax == Syntax::Ordered {
                    self.options_end = at;
                }
                self.operand(at)
            }
        }
    }

    fn operand(&mut self, at: usize) -> usize {
        self.items.push(Item::Operand(at));
        at + 1
    }

    fn subcommand(&mut self, at: usize) -> bool {
        let word = self.words[at];
        let plausible = || !word.starts_with(['.', '~']) && !word.contains(['/', '=', ' ', UNKNOWN]);
        let Some(mut name) = self.lookup_name.take().filter(|_| plausible()) else { return false };
        name.extend(["/", word]);
        self.known = lookup(&name).or(self.known);
        self.subcommands += 1;
        self.lookup_name = self.lacks_subcommand().then_some(name);
        self.items.push(Item::Subcommand(at));
        true
    }

    fn spec(&self, name: &str, abbreviable: bool) -> Option<&'static OptionSpec> {
        let root = self.root.filter(|root| self.subcommands == 0 || root.program.shares_options);
        let own = self.known.filter(|known| self.root.is_none_or(|root| !std::ptr::eq(*known, root)));
        let rows = || own.into_iter().chain(root);
        let exact = rows().find_map(|row| row.option(name));
        if exact.is_some() || !abbreviable {
            return exact;
        }
        let mut longer = rows()
            .flat_map(Known::options)
            .filter(|spec| spec.names().any(|long| long.len() > 1 && long.starts_with(name)));
        longer.next().filter(|_| longer.next().is_none())
    }

    fn long(&mut self, at: usize, dashes: usize) -> usize {
        let body = self.text(WordRef { at, offset: dashes });
        let (name, attached) =
            body.split_once('=').map_or((body, None), |(name, _)| (name, Some(dashes + name.len() + 1)));
        self.option(at, name, true, attached, at + 1)
    }

    fn cluster(&mut self, at: usize, dashes: usize) -> usize {
        let body = self.text(WordRef { at, offset: dashes });
        if body.bytes().all(|byte| byte.is_ascii_digit()) && self.spec("#", false).is_some() {
            return self.option(at, "#", false, None, at + 1);
        }
        // In a bundle and in a shell's cluster, each value is a later word.
        let attaches = dashes > 0 && self.program().is_none_or(|program| program.runs != Runs::Shell);
        let mut next = at + 1;
        for (offset, letter) in body.char_indices() {
            let after = offset + letter.len_utf8();
            let name = body.get(offset..after).unwrap_or_default();
            let takes_value = self.spec(name, false).is_some_and(|spec| spec.value.is_some());
            if attaches && takes_value && after < body.len() {
                return self.option(at, name, false, Some(dashes + after), next);
            }
            // Repeating a flag adds nothing, and would let one word make millions of items.
            if takes_value || !body.get(..offset).is_some_and(|earlier| earlier.contains(letter)) {
                next = self.option(at, name, false, None, next);
            }
            if !letter.is_ascii_alphanumeric() {
                break;
            }
        }
        next
    }

    /// Records an option whose value, if it has none attached, is the word at `next`.
    fn option(
        &mut self,
        at: usize,
        name: &'w str,
        long: bool,
        attached: Option<usize>,
        next: usize,
    ) -> usize {
        let abbreviable = long && self.words[at].starts_with("--");
        let spec = self.spec(name, abbreviable);
        let count = match spec.filter(|spec| !spec.attached_only).and_then(|spec| spec.value) {
            None => 0,
            Some(Role::Command) => self.command_length(next),
            Some(Role::NamedText | Role::NamedFile | Role::WriteFormatted) => 2,
            Some(_) => usize::from(attached.is_none()),
        };
        let end = (next + count).min(self.words.len());
        let value = attached
            .map(|offset| WordRef { at, offset })
            .or((end > next).then_some(WordRef { at: next, offset: 0 }));
        let global = self.subcommands == 0 && self.root.is_some_and(|root| root.program.depth > 0);
        self.items.push(Item::Option(Used { at, end, name, long, spec, value, global }));
        let parts =
            self.program().and_then(|program| program.parts_of(name)).filter(|_| !long).unwrap_or_default();
        for letter in 0..parts.len() {
            self.option(at, &parts[letter..=letter], false, None, next);
        }
        end
    }

    /// The words of a command such as that of `-exec`, with its terminator.
    fn command_length(&self, start: usize) -> usize {
        let words = self.words.get(start..).unwrap_or_default();
        let ends =
            |&at: &usize| words[at] == ";" || (words[at] == "+" && at > 0 && words[at - 1].contains("{}"));
        (0..words.len()).find(ends).map_or(words.len(), |at| at + 1)
    }
}
