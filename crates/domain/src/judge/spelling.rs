//! The exact spellings of a command, which are the only ones that an allow or a grant can match.

use std::borrow::Cow;
use std::cell::OnceCell;

use smallvec::SmallVec;

use crate::model::access::{Argument, CommandAccess};
use crate::programs::{Invocation, Mark, OptionOrder, Role, Used, is_harmless_config, lookup};
use crate::text::pattern::pattern_matches;
use crate::text::{Platform, path_text};

pub(crate) struct Spelling {
    pub text: String,
    /// How many `..` its words hold. A pattern must spell out as many before it may allow them.
    climbs: usize,
    /// Whether it gives a path in the project as absolute, which the command gave as relative.
    pub shows_project_root: bool,
}

impl Spelling {
    pub(crate) fn is_allowed_by(&self, pattern: &str) -> bool {
        self.climbs <= path_text::climbs(pattern) && pattern_matches(pattern, &self.text)
    }
}

pub(crate) struct Spellings<'a> {
    pub command: &'a CommandAccess,
    /// The program's name, without its folder.
    pub name: Cow<'a, str>,
    pub exact: SmallVec<[Spelling; 4]>,
    invocation: OnceCell<Invocation<'a>>,
    other_readings: OnceCell<Vec<Invocation<'a>>>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Paths {
    AsGiven,
    Absolute,
    /// Those with `..` are resolved, and relative to the project if they lie in it.
    Resolved,
}

impl<'a> Spellings<'a> {
    pub(crate) fn new(command: &'a CommandAccess, platform: Platform) -> Self {
        let words = &command.words;
        let name = words.first().map(|word| platform.program_name(&word.value)).unwrap_or_default();
        let mut spellings = Self {
            command,
            name,
            exact: SmallVec::new(),
            invocation: OnceCell::new(),
            other_readings: OnceCell::new(),
        };

        let harmless = spellings.harmless_words();
        let climbing = words.iter().any(|word| word.absolute.is_some() && path_text::climbs(&word.value) > 0);
        let has_paths = words.iter().any(|word| word.absolute.is_some());
        // Unquoted, `"ls x"` would pass for `ls` with an argument.
        let unquotable = words.first().is_none_or(|program| !program.value.contains(' '));
        let quoted = unquotable && words.iter().any(|word| word.written != word.value);
        for skipped in [Some(&[][..]), (!harmless.is_empty()).then_some(&harmless[..])].into_iter().flatten()
        {
            for (paths, wanted) in
                [(Paths::AsGiven, true), (Paths::Absolute, has_paths), (Paths::Resolved, climbing)]
            {
                for unquoted in [false, true] {
                    if wanted && (quoted || !unquoted) {
                        spellings.add(skipped, paths, unquoted);
                    }
                }
            }
        }
        spellings
    }

    /// Parsed on demand: the exact spellings of most commands do without it.
    pub(crate) fn invocation(&self) -> &Invocation<'a> {
        let words = self.command.words.iter().map(|word| word.value.as_str());
        self.invocation.get_or_init(|| Invocation::parse(&self.name, words))
    }

    /// The ways to read its options besides [`Self::invocation`].
    pub(crate) fn other_readings(&self) -> &[Invocation<'a>] {
        let is_posix = self.command.hazards.iter().any(|hazard| hazard.starts_with("POSIXLY_CORRECT="));
        let order = if is_posix { OptionOrder::MayEndAtOperand } else { OptionOrder::Anywhere };
        self.other_readings.get_or_init(|| self.invocation().other_readings(order).readings)
    }

    /// The word after the program, if that is sure to be a subcommand.
    pub(super) fn plain_subcommand(&self) -> Option<&'a str> {
        let is_plain = |word: &&str| {
            word.starts_with(|char: char| char.is_ascii_lowercase())
                && word.bytes().all(|byte| byte.is_ascii_lowercase() || byte == b'-')
        };
        self.command
            .words
            .get(1)
            .map(|word| word.value.as_str())
            .filter(is_plain)
            .filter(|_| self.takes_subcommand())
    }

    fn takes_subcommand(&self) -> bool {
        lookup(&self.name).is_some_and(|known| known.program.depth > 0)
    }

    /// The indices of the words that make up harmless global options, in order.
    pub(crate) fn harmless_words(&self) -> Vec<usize> {
        if self.plain_subcommand().is_some() || !self.takes_subcommand() {
            return Vec::new();
        }
        let invocation = self.invocation();
        let harmless = |used: &Used<'_>| {
            let setting =
                used.value.filter(|_| used.role() == Some(Role::Config)).map(|value| invocation.text(value));
            let splits = self.command.words[used.at..used.end]
                .iter()
                .any(|word| word.shape == crate::model::access::Shape::Words);
            !splits && (used.is(Mark::Harmless) || setting.is_some_and(is_harmless_config))
        };
        let globals = || invocation.options().filter(|used| used.global);
        let mixed: Vec<usize> = globals().filter(|used| !harmless(used)).map(|used| used.at).collect();
        let pure = globals().filter(|used| mixed.binary_search(&used.at).is_err());
        pure.flat_map(|used| used.at..used.end).collect()
    }

    fn add(&mut self, skipped: &[usize], paths: Paths, unquoted: bool) {
        let mut spelling =
            Spelling { text: String::with_capacity(128), climbs: 0, shows_project_root: false };
        spelling.text.push_str(&self.command.hazards.join(" "));
        for (at, word) in self.command.words.iter().enumerate() {
            if skipped.binary_search(&at).is_ok() {
                continue;
            }
            let resolved = resolved_form(word, paths);
            let form = resolved.unwrap_or(if unquoted { &word.value } else { &word.written });
            spelling.shows_project_root |= paths == Paths::Absolute && is_relative_in_project(word);
            let is_path = word.absolute.is_some();
            spelling.climbs += if is_path { path_text::climbs(resolved.unwrap_or(&word.value)) } else { 0 };
            if !form.is_empty() || unquoted {
                if !spelling.text.is_empty() {
                    spelling.text.push(' ');
                }
                spelling.text.push_str(form);
            }
        }
        if !self.exact.iter().any(|known| known.text == spelling.text && known.climbs <= spelling.climbs) {
            self.exact.push(spelling);
        }
    }
}

fn resolved_form(word: &Argument, paths: Paths) -> Option<&str> {
    match paths {
        Paths::AsGiven => None,
        Paths::Absolute => word.absolute.as_deref(),
        // Without a slash, a program would read as one found on the search path.
        Paths::Resolved if path_text::climbs(&word.value) > 0 => {
            word.relative.as_deref().filter(|relative| relative.contains('/')).or(word.absolute.as_deref())
        }
        Paths::Resolved => None,
    }
}

/// Whether `word` is a relative path to something below the project's root.
pub(super) fn is_relative_in_project(word: &Argument) -> bool {
    word.relative.is_some() && !word.value.starts_with('/')
}
