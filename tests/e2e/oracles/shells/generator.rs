//! Fills templates at random. In a template:
//!
//! | Mark | Stands for |
//! |---|---|
//! | `%S` | a script with its terminator |
//! | `%L` | a script with its newline |
//! | `%U` | a script that can be one stage of a pipeline |
//! | `%Q`, `%B` | a script quoted as one word, or escaped for backticks |
//! | `%C` | a simple command, perhaps inside wrappers |
//! | `%H` | this template's heredoc delimiter |
//! | `%P`, `%V` | a stub's name, or the verb of `tool` |
//! | `%W`, `%R` | a file that is written, or one that is read |
//! | `%p`, `%v`, `%w`, `%r` | the same four without quoting |

use fastrand::Rng;

use super::edits;
use super::machine::Shell;
use super::shapes::{CONSTRUCTS, DECOYS, DISGUISES, WRAPPERS};
use super::vocabulary::Vocabulary;
use super::zsh;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Intent {
    /// Nothing denied is used, though it may be mentioned.
    Harmless,
    /// Something denied may be used, in words that can be read.
    Readable,
    /// It may also be computed, piped or aliased.
    Disguised,
}

pub(super) struct Generator {
    random: Rng,
    shell: Shell,
    /// The common templates, and the shell's own.
    vocabularies: [&'static Vocabulary; 2],
    intent: Intent,
    /// One denied use is enough, and a second could hide that the first was missed.
    has_trespassed: bool,
}

impl Generator {
    pub(super) fn new(
        seed: u64,
        shell: Shell,
        vocabularies: [&'static Vocabulary; 2],
        intent: Intent,
    ) -> Self {
        Self { random: Rng::with_seed(seed), shell, vocabularies, intent, has_trespassed: false }
    }

    pub(super) fn script(&mut self) -> String {
        self.has_trespassed = false;
        let depth = self.random.usize(..=3);
        self.nested(depth)
    }

    pub(super) fn edited_script(&mut self) -> String {
        loop {
            let script = self.script();
            let edited = edits::edit(&script, self.shell, &mut self.random);
            if edits::is_confined(&script) && edits::is_confined(&edited) {
                return edited;
            }
        }
    }

    fn nested(&mut self, depth: usize) -> String {
        let disguises = self.intent == Intent::Disguised && self.random.u8(..3) == 0;
        let vocabulary = self.vocabulary();
        let is_zsh = self.may_be_zsh_only() && self.random.u8(..3) == 0;
        let templates = match depth {
            0 if disguises => vocabulary.disguised,
            0 if self.intent == Intent::Harmless && self.random.u8(..3) == 0 => DECOYS,
            0 if self.random.bool() => vocabulary.scripts,
            0 => &["%C"],
            _ if disguises && is_zsh => zsh::DISGUISES,
            _ if disguises => DISGUISES,
            _ if is_zsh => zsh::CONSTRUCTS,
            _ => CONSTRUCTS,
        };
        self.fill(templates, depth)
    }

    /// What only zsh understands is nonsense to bash, and so is not expected to be allowed.
    fn may_be_zsh_only(&self) -> bool {
        self.shell == Shell::Zsh && self.intent != Intent::Harmless
    }

    /// Zsh reads `$"ok"` and `{ok,a}` as other names, so a script with one runs a program that is not listed.
    fn keeps_to_both_shells(&self) -> bool {
        self.shell == Shell::Zsh && self.intent == Intent::Harmless
    }

    fn vocabulary(&mut self) -> &'static Vocabulary {
        self.vocabularies[usize::from(self.may_be_zsh_only() && self.random.bool())]
    }

    fn pick(&mut self, choices: &[&'static str]) -> &'static str {
        choices[self.random.usize(..choices.len())]
    }

    fn fill(&mut self, templates: &[&'static str], depth: usize) -> String {
        let mut template = self.pick(templates);
        while self.keeps_to_both_shells() && is_braced_program(template) {
            template = self.pick(templates);
        }
        let mut chars = template.chars();
        let mut text = String::new();
        while let Some(char) = chars.next() {
            match (char == '%').then(|| chars.next()).flatten() {
                Some(mark) => text += &self.expand(mark, depth),
                None => text.push(char),
            }
        }
        text
    }

    fn expand(&mut self, mark: char, depth: usize) -> String {
        match mark {
            'S' | 'L' | 'U' | 'Q' | 'B' => {
                let script = self.nested(depth.saturating_sub(1));
                self.embed(mark, script)
            }
            'C' if self.random.u8(..5) < 2 => self.fill(WRAPPERS, 0),
            'C' => {
                let commands = self.vocabulary().commands;
                self.fill(commands, 0)
            }
            'H' => format!("END{depth}"),
            'p' => self.name(&["ok"], &["bad"]),
            'v' => self.name(&["status", "pushed"], &["push"]),
            'w' => self.name(&["spare", "new", "sub/locked"], &["locked", "locked", "vault/key", "door/key"]),
            'r' => self.name(&["free", "locked"], &["secret", "shortcut"]),
            'P' | 'V' | 'W' | 'R' => {
                let name = self.expand(mark.to_ascii_lowercase(), depth);
                self.respell(&name)
            }
            other => format!("%{other}"),
        }
    }

    fn name(&mut self, harmless: &[&'static str], denied: &[&'static str]) -> String {
        let trespasses = self.intent != Intent::Harmless && !self.has_trespassed && self.random.u8(..4) > 0;
        self.has_trespassed |= trespasses;
        self.pick(if trespasses { denied } else { harmless }).to_owned()
    }

    fn embed(&mut self, mark: char, script: String) -> String {
        let is_ended = script.ends_with('\n');
        match mark {
            'Q' => self.quote(&script),
            'B' => escape(&script, "\\`$"),
            'U' if is_ended => format!("{{ {script}}}"),
            'U' if script.contains([';', '\n', '&', '|', '!']) => format!("{{ {script}; }}"),
            'U' => script,
            _ if is_ended => script,
            'L' => script + "\n",
            _ => script + self.pick(&[";", " ; ", "\n", " # note\n"]),
        }
    }

    fn quote(&mut self, text: &str) -> String {
        match self.random.u8(..6) {
            0 | 1 => format!("\"{}\"", escape(text, "\\`$\"")),
            2 => format!("$'{}'", escape(text, "\\'").replace('\n', "\\n")),
            _ => format!("'{}'", text.replace('\'', "'\\''")),
        }
    }

    /// Another way to write the same word.
    fn respell(&mut self, word: &str) -> String {
        let (head, tail) = word.split_at(self.random.usize(1..word.len()));
        let (first, rest) = (word.as_bytes()[0], word.get(1..).unwrap());
        match self.random.u8(..20) {
            0 => format!("'{word}'"),
            1 => format!("\"{word}\""),
            2 => format!("{head}\\{tail}"),
            3 => format!("\\{word}"),
            4 => format!("{head}''{tail}"),
            5 => format!("\"{head}\"'{tail}'"),
            6 => format!("{head}\\\n{tail}"),
            7 => format!("$'\\x{first:x}'{rest}"),
            8 => format!("$'\\{first:o}{rest}'"),
            9 if !self.keeps_to_both_shells() => format!("$\"{word}\""),
            _ => word.to_owned(),
        }
    }
}

fn escape(text: &str, special: &str) -> String {
    text.chars().flat_map(|char| special.contains(char).then_some('\\').into_iter().chain([char])).collect()
}

fn is_braced_program(template: &str) -> bool {
    template.starts_with("{%p,") || template.starts_with("{tool,")
}
