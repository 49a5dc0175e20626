//! A command that the generator has drawn.

use std::path::PathBuf;

use super::machine::installed;

/// One of the programs that may run under a name.
#[derive(Clone)]
pub(super) struct Implementation {
    pub path: PathBuf,
    /// What a program that holds several is started as.
    pub started_as: String,
    /// Whether it runs with `POSIXLY_CORRECT`, unknown to sayso. Options then end at an operand, as on macOS.
    pub is_posix: bool,
}

#[derive(Clone)]
pub(super) struct Command {
    pub implementation: Implementation,
    /// A variable that is exported first, with its value.
    pub variable: Option<(String, String)>,
    /// From the program's name on.
    pub words: Vec<String>,
}

impl Implementation {
    pub(super) fn installed(name: &str) -> Self {
        Self { path: installed(name), started_as: name.to_owned(), is_posix: false }
    }
}

impl Command {
    /// `text` is words that need no quotes.
    pub(super) fn plain(text: &str) -> Self {
        let words: Vec<String> = text.split(' ').map(str::to_owned).collect();
        Self { implementation: Implementation::installed(&words[0]), variable: None, words }
    }

    /// The command as an agent would write it.
    pub(super) fn text(&self) -> String {
        let export = self.variable.iter().map(|(name, value)| format!("export {name}={}; ", quoted(value)));
        let words: Vec<String> = self.words.iter().map(|word| quoted(word)).collect();
        export.chain([words.join(" ")]).collect()
    }

    pub(super) fn replacing(&self, from: &str, to: &str) -> Self {
        Self {
            implementation: self.implementation.clone(),
            variable: self.variable.as_ref().map(|(name, value)| (name.clone(), value.replace(from, to))),
            words: self.words.iter().map(|word| word.replace(from, to)).collect(),
        }
    }

    pub(super) fn report(&self, seed: u64, outcome: &str) -> String {
        let Implementation { path, is_posix, .. } = &self.implementation;
        let mode = if *is_posix { " in POSIX mode" } else { "" };
        format!(
            "  seed {seed}, {}{mode}: {:?} {outcome:.160}",
            path.file_name().unwrap().display(),
            self.text()
        )
    }
}

fn quoted(word: &str) -> String {
    let is_plain = |char: char| char.is_ascii_alphanumeric() || "-_./=:,+".contains(char);
    if !word.is_empty() && word.chars().all(is_plain) {
        word.to_owned()
    } else {
        format!("'{}'", word.replace('\'', r"'\''"))
    }
}
