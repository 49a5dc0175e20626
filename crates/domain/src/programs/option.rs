//! The notation for a program's options.

use super::Role;
use crate::access::Direction;

/// What an option changes about the rest of the command.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Mark {
    /// It gives the pattern or script, so no operand does.
    Gives,
    /// The file operands are changed.
    Edits,
    /// The file operands are only read.
    Reads,
    /// The program searches folders.
    Recurses,
    /// The archive is made, from the operands.
    Archives,
    /// The archive is unpacked.
    Extracts,
    /// The program puts new files in the working folder.
    Fills,
    /// The program changes the files in the working folder.
    Changes,
    /// The program leaves the working folder alone after all.
    Spares,
    /// The destination is the result itself, and not a folder to put it in.
    Replaces,
    /// An allow holds with or without this global option.
    Harmless,
    /// The wrapper runs no command.
    Idle,
    /// The wrapper starts a shell if it has no command.
    Shell,
    /// The command is run as it is, not through a shell.
    Direct,
    /// The shell's first operand is a script.
    Script,
    /// The shell reads its script from its input.
    Input,
    /// `xargs` appends its words even after a placeholder was set.
    Batches,
    /// The command runs in the folder of each result.
    Beside,
}

const MARKS: [(&str, Mark); 18] = [
    ("gives", Mark::Gives),
    ("edits", Mark::Edits),
    ("reads", Mark::Reads),
    ("recurses", Mark::Recurses),
    ("archives", Mark::Archives),
    ("extracts", Mark::Extracts),
    ("fills", Mark::Fills),
    ("changes", Mark::Changes),
    ("spares", Mark::Spares),
    ("replaces", Mark::Replaces),
    ("harmless", Mark::Harmless),
    ("idle", Mark::Idle),
    ("shell", Mark::Shell),
    ("direct", Mark::Direct),
    ("script", Mark::Script),
    ("input", Mark::Input),
    ("batches", Mark::Batches),
    ("beside", Mark::Beside),
];

const ROLES: [(&str, Role); 21] = [
    ("", Role::Text),
    ("pattern", Role::Pattern),
    ("read", Role::Read),
    ("search", Role::Search),
    ("write", Role::Write),
    ("write-formatted", Role::WriteFormatted),
    ("change", Role::Change),
    ("into", Role::Into),
    ("fill", Role::Fill),
    ("folder", Role::Folder),
    ("archive", Role::Archive),
    ("maybe", Role::Maybe(Direction::Read)),
    ("url", Role::Url),
    ("data", Role::Data),
    ("script", Role::Script),
    ("command", Role::Command),
    ("placeholder", Role::Placeholder),
    ("split", Role::Split),
    ("config", Role::Config),
    ("named-text", Role::NamedText),
    ("named-file", Role::NamedFile),
];

/// One option, written `names[=[?]role][!mark]`, as in `o|output=write` or `i|in-place=?!edits`.
///
/// A name of one letter is short, and `#` stands for `-123`. `=` alone takes text. `=?` takes a value
/// only when it is attached.
#[derive(Debug)]
pub(crate) struct OptionSpec {
    names: &'static str,
    pub value: Option<Role>,
    pub attached_only: bool,
    pub mark: Option<Mark>,
    #[cfg(test)]
    pub well_formed: bool,
}

impl OptionSpec {
    pub(super) fn parse(text: &'static str) -> Self {
        let (text, mark_word) = text.split_once('!').map_or((text, None), |(text, mark)| (text, Some(mark)));
        let (names, role_word) =
            text.split_once('=').map_or((text, None), |(names, role)| (names, Some(role)));
        let value = role_word.and_then(|word| named(&ROLES, word.trim_start_matches('?')));
        let mark = mark_word.and_then(|word| named(&MARKS, word));
        Self {
            names,
            value,
            attached_only: role_word.is_some_and(|word| word.starts_with('?')),
            mark,
            #[cfg(test)]
            well_formed: value.is_some() == role_word.is_some() && mark.is_some() == mark_word.is_some(),
        }
    }

    pub(crate) fn names(&self) -> impl Iterator<Item = &'static str> + use<> {
        self.names.split('|')
    }

    pub(crate) fn is_named(&self, name: &str) -> bool {
        self.names().any(|own| own == name)
    }
}

fn named<T: Copy>(table: &[(&str, T)], word: &str) -> Option<T> {
    table.iter().find(|(name, _)| *name == word).map(|(_, value)| *value)
}
