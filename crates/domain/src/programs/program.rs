//! The shape of a row in the program table.

use crate::model::access::Direction;

/// What an operand, or an option's value, is to its program.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Role {
    /// Not a file.
    Text,
    /// A pattern or an inline script, unless an option has given one.
    Pattern,
    /// A file that is read, or a folder that is listed.
    Read,
    /// A file that is read, or a folder whose contents are.
    Search,
    Write,
    /// A folder that is made.
    Create,
    /// A file that is read and written.
    Change,
    /// A file or a whole folder that is read and written.
    ChangeAll,
    /// A file that is read and written if it exists, and otherwise text.
    ChangeExisting,
    Remove,
    Move,
    /// Where copies go: a new name, or a folder that receives them.
    Destination,
    /// An option's folder that receives the copies, so that no operand is the destination.
    Into,
    /// A folder that is filled.
    Fill,
    /// The folder that the program works in.
    Folder,
    /// An archive, which is read unless an option says that it is made.
    Archive,
    /// A file only if it exists or a rule names it: it may also be a revision or a package.
    Maybe(Direction),
    /// Nothing is known about it.
    Unknown,
    /// A URL, which names a file only with the `file:` scheme.
    Url,
    /// Text, or the content of a file given as `@file`.
    Data,
    /// A shell script that is run.
    Script,
    /// The following words, up to `;`, are a command that is run.
    Command,
    /// The text that `xargs` replaces.
    Placeholder,
    /// A command line that `env` splits.
    Split,
    /// `key=value`, where some keys hold a command.
    Config,
    /// A file that is written, and then some text.
    WriteFormatted,
    /// A name and then some text.
    NamedText,
    /// A name and then a file that is read.
    NamedFile,
    /// Files that are read, separated by colons.
    ReadList,
    /// A file that lists the files to read, or `-` if the input does.
    NameList,
    /// A glob that chooses the files of a search.
    Glob,
    /// As `Glob`, in any letter case.
    AnyCaseGlob,
    /// A regular expression that chooses the files of a search.
    Regex,
    /// A file extension that chooses the files of a search.
    Extension,
    /// Lines and then a file that is read, as in `1,5:file`.
    LineRange,
    /// A suffix for backups, or with a `*` their whole name.
    BackupName,
    /// Scripts that are run, as in `pdf:script,doc:script`.
    LabelledScripts,
    /// What a container is given of this machine, as in `./data:/data` or `source=./data,target=/data`.
    Mount,
}

/// How a program takes its options.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Syntax {
    /// Options may follow operands.
    Gnu,
    /// The first operand ends the options.
    Ordered,
    /// `-name` is one long option.
    SingleDash,
    /// As `Gnu`, and the first word may be a cluster without its dash.
    Bundled,
    /// Options are `name=value`.
    Keyed,
    /// As `Gnu`, and each value of a cluster is a later word.
    Detached,
    /// As `Ordered`, but the dialect's own options may still follow an operand.
    MostlyOrdered,
}

/// Another program that goes by a row's name, and reads some of the same words in another way.
///
/// An option that only it has goes in the row's own list, since the others refuse that option.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Dialect {
    pub syntax: Syntax,
    /// The options that it takes differently.
    pub options: &'static str,
}

pub(super) const fn dialect(syntax: Syntax, options: &'static str) -> Dialect {
    Dialect { syntax, options }
}

/// The program of macOS and the BSDs, whose options end at the first operand.
pub(super) const fn bsd(options: &'static str) -> Dialect {
    dialect(Syntax::Ordered, options)
}

/// For a row whose BSD program differs in nothing else.
pub(super) const BSD: &[Dialect] = &[bsd("")];

/// What a program does with its operands, besides using them as files.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Runs {
    Nothing,
    /// Those after the leading ones are a command.
    Operands,
    /// As `Operands`, after any `NAME=value`.
    WithEnvironment,
    /// As `Operands`, in the calling shell.
    InShell,
    /// They are joined into a shell script.
    Joined,
    /// They are a command, to which it adds words from its input.
    Supplied,
    /// They are a script template, and the lists that fill it.
    Parallel,
    /// It is a shell.
    Shell,
    /// It starts a shell, unless an option gives it a script.
    Login,
    /// They say where to search, and an option may run a command on each result.
    Finder,
    /// Each may be a shell script.
    EachAsScript,
    Sed,
    Awk,
    /// The first is a filter of `jq` or `yq`.
    Filter,
}

/// How a program that runs a command is judged.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Wrapping {
    /// It and its command each need a rule.
    Both,
    /// Only its command needs a rule.
    Transparent,
    /// Its command needs a rule, and so does it, by name.
    Privileged,
    /// It needs a rule, and its command only meets the rules that name it.
    Launcher,
}

/// What a program does to the working folder when it is given no other.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum WorkingFolder {
    Unused,
    Searched,
    /// Its files are changed. In the project's root that is the command itself, which its own rule judges.
    Changed,
    /// New files are put there.
    Filled,
}

/// Why a grant or a suggested rule for a program must stay exact.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Risk {
    None,
    Interpreter,
    Destructive,
}

/// Whether a program has to run outside the sandbox.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Outside {
    /// It works on the session's own files and processes, whatever its effects.
    Never,
    /// Only where it publishes or changes the machine, which takes credentials or the machine's own rights.
    ByEffect,
    /// It works through a daemon, a key, the desktop or another process.
    Always,
}

/// Whose options say how far a program goes below a folder that it is given, and what it leaves out.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Descends {
    Grep,
    Ugrep,
    Ripgrep,
    Ag,
    Ack,
    Fd,
    Find,
    Ls,
    Git,
    Cp,
    Scp,
    Rsync,
    Tar,
    Zip,
    Diff,
}

/// What a program does with the files that it is said to read.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub(crate) enum FileUse {
    #[default]
    Opened,
    /// It may print their names.
    Listed,
    Tested,
}

/// Something that a program does with its words or its input, which few others do.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Quirk {
    /// It expands `{a,b}` and `[a-z]` in a URL, and in the name of a file to upload.
    ExpandsGlobs,
    /// It reads `\056env` as `.env`.
    UndoesEscapes,
    /// Its filter may follow a verb, as in `yq eval FILTER`.
    FilterMayFollowVerb,
    /// It saves its input in a file, where a later command can find it.
    SavesInput,
    /// Its first operand is a repository, which may be a folder on this machine.
    TakesRepository,
    /// It runs the SQL on its input.
    ReadsSql,
    /// It runs the commands on its input, which are those of a database without SQL.
    ReadsOwnCommands,
    /// It empties the folder that a variable such as `CARGO_TARGET_DIR` names.
    EmptiesItsFolder,
}

#[derive(Debug, Clone, Copy)]
pub(crate) struct Program {
    /// Separated by spaces. A subcommand is written `git/push`.
    pub names: &'static str,
    /// In the notation of [`OptionSpec`](super::OptionSpec).
    pub options: &'static str,
    /// In the notation of [`notation`](super::notation).
    pub effects: &'static str,
    pub leading: &'static [Role],
    pub rest: Role,
    /// The role of the last operand, if there are several.
    pub last: Option<Role>,
    pub syntax: Syntax,
    pub runs: Runs,
    pub wrapping: Wrapping,
    pub risk: Risk,
    /// How many words after the program's name choose the subcommand.
    pub depth: usize,
    /// Whether its options still hold after a subcommand.
    pub shares_options: bool,
    /// Whether it changes the folder that it works in, whatever its operands.
    pub mutates: bool,
    pub working_folder: WorkingFolder,
    /// Whether a source that ends in a slash stands for what the folder holds.
    pub slash_means_contents: bool,
    /// Short options that stand for several others.
    pub compounds: &'static [(&'static str, &'static str)],
    /// Prefixes of an operand, each with the long option that it stands for.
    pub option_prefixes: &'static [(char, &'static str)],
    pub dialects: &'static [Dialect],
    /// Whether the start of a long option's name stands for the whole.
    pub abbreviates: bool,
    /// Whether it picks some options out first, even from where they would be the value of another.
    pub reads_in_passes: bool,
    /// Whether its options that write or run something are refused at run time, even if computed.
    pub is_guarded: bool,
    pub outside: Outside,
    /// If it works outside the sandbox: the programs that it looks for on `PATH`, beyond the usual ones.
    pub starts: &'static str,
    /// Whether it works on a repository, and takes pathspecs and revisions.
    pub is_git: bool,
    pub descends: Option<Descends>,
    pub file_use: FileUse,
    pub quirk: Option<Quirk>,
    /// If it is a filter: the options with which it still prints only whole lines of its input.
    pub passes_lines: Option<&'static str>,
}

pub(super) const fn program(names: &'static str, rest: Role) -> Program {
    Program {
        names,
        options: "",
        effects: "",
        leading: &[],
        rest,
        last: None,
        syntax: Syntax::Gnu,
        runs: Runs::Nothing,
        wrapping: Wrapping::Both,
        risk: Risk::None,
        depth: 0,
        shares_options: false,
        mutates: false,
        working_folder: WorkingFolder::Unused,
        slash_means_contents: false,
        compounds: &[],
        option_prefixes: &[],
        dialects: &[],
        abbreviates: true,
        reads_in_passes: false,
        is_guarded: false,
        outside: Outside::ByEffect,
        starts: "",
        is_git: false,
        descends: None,
        file_use: FileUse::Opened,
        quirk: None,
        passes_lines: None,
    }
}

impl Program {
    pub(super) const fn options(self, options: &'static str) -> Self {
        Self { options, ..self }
    }

    pub(super) const fn effects(self, effects: &'static str) -> Self {
        Self { effects, ..self }
    }

    pub(super) const fn leading(self, leading: &'static [Role]) -> Self {
        Self { leading, ..self }
    }

    pub(super) const fn last(self, role: Role) -> Self {
        Self { last: Some(role), ..self }
    }

    pub(super) const fn syntax(self, syntax: Syntax) -> Self {
        Self { syntax, ..self }
    }

    pub(super) const fn runs(self, runs: Runs) -> Self {
        Self { runs, ..self }
    }

    pub(super) const fn wraps(self, runs: Runs, wrapping: Wrapping) -> Self {
        Self { runs, wrapping, syntax: Syntax::Ordered, ..self }
    }

    pub(super) const fn destructive(self) -> Self {
        Self { risk: Risk::Destructive, mutates: true, ..self }
    }

    pub(super) const fn interpreter(self) -> Self {
        Self { risk: Risk::Interpreter, mutates: true, ..self }
    }

    pub(super) const fn depth(self, depth: usize) -> Self {
        Self { depth, ..self }
    }

    pub(super) const fn shares_options(self) -> Self {
        Self { shares_options: true, ..self }
    }

    pub(super) const fn mutates(self) -> Self {
        Self { mutates: true, ..self }
    }

    pub(super) const fn working_folder(self, working_folder: WorkingFolder) -> Self {
        Self { working_folder, ..self }
    }

    pub(super) const fn slash_means_contents(self) -> Self {
        Self { slash_means_contents: true, ..self }
    }

    pub(super) const fn compounds(self, compounds: &'static [(&'static str, &'static str)]) -> Self {
        Self { compounds, ..self }
    }

    pub(super) const fn option_prefixes(self, option_prefixes: &'static [(char, &'static str)]) -> Self {
        Self { option_prefixes, ..self }
    }

    pub(super) const fn dialects(self, dialects: &'static [Dialect]) -> Self {
        Self { dialects, ..self }
    }

    /// It accepts no abbreviation of a long option.
    pub(super) const fn whole_names(self) -> Self {
        Self { abbreviates: false, ..self }
    }

    pub(super) const fn reads_in_passes(self) -> Self {
        Self { reads_in_passes: true, ..self }
    }

    pub(super) const fn guarded(self) -> Self {
        Self { is_guarded: true, ..self }
    }

    pub(super) const fn outside(self, outside: Outside) -> Self {
        Self { outside, ..self }
    }

    pub(super) const fn starts(self, starts: &'static str) -> Self {
        Self { starts, ..self }
    }

    pub(super) const fn git(self) -> Self {
        Self { is_git: true, ..self }
    }

    pub(super) const fn descends(self, descends: Descends) -> Self {
        Self { descends: Some(descends), ..self }
    }

    pub(super) const fn file_use(self, file_use: FileUse) -> Self {
        Self { file_use, ..self }
    }

    pub(super) const fn quirk(self, quirk: Quirk) -> Self {
        Self { quirk: Some(quirk), ..self }
    }

    pub(super) const fn passes_lines(self, options: &'static str) -> Self {
        Self { passes_lines: Some(options), ..self }
    }

    /// The prefix of `operand` that stands for an option, and that option's name.
    pub(super) fn option_prefix(&self, operand: &str) -> Option<(char, &'static str)> {
        self.option_prefixes
            .iter()
            .copied()
            .find(|(prefix, _)| operand.len() > 1 && operand.starts_with(*prefix))
    }

    /// The letters that the short option `name` stands for, if it is a compound.
    pub(crate) fn parts_of(&self, name: &str) -> Option<&'static str> {
        self.compounds.iter().find(|(own, _)| *own == name).map(|(_, parts)| *parts)
    }

    /// Whether it can run a command that its caller chooses through its operands.
    pub(crate) fn is_wrapper(&self) -> bool {
        !matches!(
            self.runs,
            Runs::Nothing | Runs::Finder | Runs::EachAsScript | Runs::Sed | Runs::Awk | Runs::Filter
        )
    }

    /// Whether it changes nothing in the folder that it works in.
    pub(crate) fn only_reads(&self) -> bool {
        !self.mutates
            && self.last.is_none()
            && matches!(self.rest, Role::Text | Role::Read | Role::Search | Role::Maybe(Direction::Read))
    }
}
