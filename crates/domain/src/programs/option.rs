//! The notation for a program's options.

use super::Role;
use crate::model::access::Direction;

/// What an option changes about the rest of the command.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Mark {
    /// It gives the pattern or script, so no operand does.
    GivesPattern,
    /// The file operands are changed.
    EditsOperands,
    /// The file operands are only read.
    OnlyReads,
    /// The program searches folders.
    Recurses,
    /// The archive is made, from the operands.
    CreatesArchive,
    /// The archive is unpacked.
    ExtractsArchive,
    /// The program puts new files in the working folder.
    FillsFolder,
    /// The program changes the files in the working folder.
    ChangesFolder,
    /// The program leaves the working folder alone after all.
    LeavesFolderAlone,
    /// The destination is the result itself, and not a folder to put it in.
    NamesResult,
    /// An allow holds with or without this global option.
    Harmless,
    /// The wrapper runs no command.
    RunsNothing,
    /// The wrapper starts a shell if it has no command.
    StartsShell,
    /// The command is run as it is, not through a shell.
    BypassesShell,
    /// The shell's first operand is a script.
    ScriptIsOperand,
    /// The shell reads its script from its input.
    ScriptIsInput,
    /// `xargs` appends its words even after a placeholder was set.
    AppendsWords,
    /// The command runs in the folder of each result.
    RunsBesideResult,
    /// The program prints the names of files, and not what they hold.
    ListsNames,
    /// The program prints what files hold, and not only their names.
    ShowsContent,
    /// The program neither reads nor changes the files that its operands name.
    LeavesFilesAlone,
}

const MARKS: &[(&str, Mark)] = &[
    ("gives-pattern", Mark::GivesPattern),
    ("edits", Mark::EditsOperands),
    ("only-reads", Mark::OnlyReads),
    ("recurses", Mark::Recurses),
    ("creates-archive", Mark::CreatesArchive),
    ("extracts", Mark::ExtractsArchive),
    ("fills-folder", Mark::FillsFolder),
    ("changes-folder", Mark::ChangesFolder),
    ("leaves-folder", Mark::LeavesFolderAlone),
    ("names-result", Mark::NamesResult),
    ("harmless", Mark::Harmless),
    ("runs-nothing", Mark::RunsNothing),
    ("starts-shell", Mark::StartsShell),
    ("bypasses-shell", Mark::BypassesShell),
    ("script-is-operand", Mark::ScriptIsOperand),
    ("script-is-input", Mark::ScriptIsInput),
    ("appends-words", Mark::AppendsWords),
    ("beside-result", Mark::RunsBesideResult),
    ("lists-names", Mark::ListsNames),
    ("shows-content", Mark::ShowsContent),
    ("leaves-files", Mark::LeavesFilesAlone),
];

const ROLES: &[(&str, Role)] = &[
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
    ("read-list", Role::ReadList),
    ("name-list", Role::NameList),
    ("glob", Role::Glob),
    ("any-case-glob", Role::AnyCaseGlob),
    ("regex", Role::Regex),
    ("extension", Role::Extension),
    ("line-range", Role::LineRange),
    ("backup-name", Role::BackupName),
    ("labelled-scripts", Role::LabelledScripts),
    ("mount", Role::Mount),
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
        let (text, mark_word) = split_off(text, b'!');
        let (names, role_word) = split_off(text, b'=');
        let value = role_word.and_then(|word| named(ROLES, word.trim_start_matches('?')));
        let mark = mark_word.and_then(|word| named(MARKS, word));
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

    /// Whether other words of the command mean something else with it than without it.
    pub(super) fn affects_other_words(&self, has_attached_value: bool) -> bool {
        let takes_next_word = self.value.is_some() && !self.attached_only && !has_attached_value;
        let moves_operands = matches!(self.value, Some(Role::Folder | Role::Into | Role::Fill));
        takes_next_word || moves_operands || self.mark.is_some_and(|mark| mark != Mark::Harmless)
    }
}

/// The text before `separator`, and the text after it if there is one.
fn split_off(text: &str, separator: u8) -> (&str, Option<&str>) {
    match text.bytes().position(|byte| byte == separator) {
        Some(at) => (&text[..at], Some(&text[at + 1..])),
        None => (text, None),
    }
}

fn named<T: Copy>(table: &[(&str, T)], word: &str) -> Option<T> {
    table.iter().find(|(name, _)| *name == word).map(|(_, value)| *value)
}
