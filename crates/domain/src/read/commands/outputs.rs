//! What a program prints, where that is known or can never be an option.
//!
//! Hashes, counts and random names get the shape of a number: text that no rule spells out.

use crate::model::access::{Shape, UNKNOWN};
use crate::read::shell::{Command, CommandKind, Expander, Field, Redirect, RedirectKind};
use crate::text::path_text;

/// Three words push any operand as far along as more would.
const LONGEST_LIST: usize = 3;

/// The options of `git log` and `git rev-list` that only choose commits.
const CHOOSING_COMMITS: [&str; 7] =
    ["--all", "--first-parent", "--merges", "--no-merges", "--reverse", "--count", "-n"];
const CHOOSING_BY_VALUE: [&str; 7] =
    ["--max-count=", "--max-parents=", "--skip=", "--since=", "--until=", "--author=", "--grep="];

/// What a command may print.
enum Output {
    /// Always this, where each [`UNKNOWN`] is a number.
    Sure(String),
    /// The same, or nothing if it fails.
    Fallible(String),
    /// A hash or, if it names no commit, this word.
    HashOr(String),
    /// Any count of numbers.
    List,
}

/// Works out what one pipeline prints.
pub(super) struct Printer<'e, 'a> {
    pub shell: &'e mut Expander<'a>,
}

impl Printer<'_, '_> {
    pub(super) fn output(&mut self, stages: &[Command]) -> Option<Field> {
        // Only the last stage prints, and some stages pass lines on as they are.
        let mut stages = stages.iter().rev();
        let mut is_filtered = false;
        let words = loop {
            let words = self.plain_words(stages.next()?)?;
            if !passes_lines_on(&words) {
                break words;
            }
            is_filtered = true;
        };
        let words: Vec<&str> = words.iter().map(|word| word.value.as_str()).collect();
        let value = match self.output_of(&words)? {
            Output::Sure(value) if !is_filtered => value,
            Output::Sure(value) | Output::Fallible(value) => self.one_of(vec![value, String::new()]),
            Output::HashOr(word) => self.one_of(vec![UNKNOWN.into(), word, String::new()]),
            Output::List => {
                let list = |length| vec![UNKNOWN.to_string(); length].join("\n");
                self.one_of((0..=LONGEST_LIST).map(list).collect())
            }
        };
        Some(Field::unknown(Shape::Number).with_value(&value))
    }

    fn one_of(&mut self, mut values: Vec<String>) -> String {
        values.swap_remove(self.shell.choices.choose(None, values.len()))
    }

    /// The words of a program of [`Self::output_of`], if they are known and nothing else joins its output.
    fn plain_words(&mut self, command: &Command) -> Option<Vec<Field>> {
        const PROGRAMS: [&str; 18] = [
            "date", "echo", "getconf", "git", "go", "head", "id", "lsof", "mktemp", "nproc", "pgrep", "seq",
            "sort", "sysctl", "tail", "uniq", "uuidgen", "wc",
        ];
        let CommandKind::Simple { assignments, words } = &command.kind else { return None };
        let name = words.first()?.bare().filter(|name| PROGRAMS.contains(name))?;
        let is_plain = assignments.is_empty()
            && self.shell.state.function(name).is_none()
            && command.redirects.iter().all(|redirect| leaves_output_alone(redirect, name));
        if !is_plain {
            return None;
        }
        let mut fields = Vec::new();
        words.iter().for_each(|word| self.shell.fields(word, &mut fields));
        fields.iter().all(|field| field.shape <= Shape::Number).then_some(fields)
    }

    fn output_of(&mut self, words: &[&str]) -> Option<Output> {
        let number = || UNKNOWN.to_string();
        let are_operands = |words: &[&str]| words.iter().all(|word| !word.starts_with('-'));
        Some(match words {
            ["echo", word] if is_name(word) => Output::Sure((*word).to_owned()),
            ["id", "-u" | "-g"] => Output::Sure(number()),
            ["nproc"] | ["nproc", "--all"] | ["getconf", "_NPROCESSORS_ONLN"] => Output::Fallible(number()),
            ["sysctl", "-n", "hw.ncpu" | "hw.logicalcpu" | "hw.physicalcpu"] => Output::Fallible(number()),
            ["wc", "-l" | "-c" | "-w" | "-m"] | ["uuidgen"] => Output::Fallible(number()),
            ["date", format] | ["date", "-u", format] => Output::Sure(date(format)?),
            ["mktemp", options @ ..] => Output::Sure(self.temporary_name(options)?),
            ["seq", bounds @ ..] if bounds.iter().all(|bound| is_number(bound)) => Output::List,
            ["pgrep", "-f" | "-x", name] | ["pgrep", name] if are_operands(&[name]) => Output::List,
            ["lsof", "-ti", _] | ["lsof", "-t", "-i", _] if are_operands(&words[words.len() - 1..]) => {
                Output::List
            }
            ["lsof", port] if port.starts_with("-ti:") => Output::List,
            ["lsof", "-t", port] if port.starts_with("-i:") => Output::List,
            ["go", "env", "GOMODCACHE"] => Output::Sure(self.go_folder("go/pkg/mod")?),
            ["go", "env", "GOPATH"] => Output::Sure(self.go_folder("go")?),
            ["git", "merge-base", "--fork-point", commits @ ..] | ["git", "merge-base", commits @ ..]
                if are_operands(commits) =>
            {
                Output::Fallible(number())
            }
            ["git", "rev-parse", "--show-toplevel"] => Output::Sure(self.repository_top()?),
            ["git", "rev-parse", options @ .., revision] if is_revision(revision) => {
                let shortens = |option: &&str| matches!(*option, "--short" | "--verify" | "-q" | "--quiet");
                let is_known = |option: &&str| shortens(option) || option.starts_with("--short=");
                options.iter().all(is_known).then(|| Output::HashOr((*revision).to_owned()))?
            }
            ["git", "rev-list", arguments @ ..] if arguments.iter().all(|it| chooses_commits(it)) => {
                Output::List
            }
            ["git", "log", arguments @ ..] => {
                let (formats, others): (Vec<&str>, Vec<&str>) =
                    arguments.iter().partition(|it| prints_hash(it));
                let before_files = others.iter().position(|word| *word == "--").is_none();
                let only_hashes =
                    !formats.is_empty() && before_files && others.iter().all(|it| chooses_commits(it));
                only_hashes.then_some(Output::List)?
            }
            _ => return None,
        })
    }

    /// The system's temporary folder stands for an inherited `TMPDIR`.
    fn temporary_name(&self, arguments: &[&str]) -> Option<String> {
        let operands: Vec<&str> =
            arguments.iter().copied().filter(|word| !matches!(*word, "-d" | "-q")).collect();
        let name = match operands.as_slice() {
            _ if self.shell.state.get("TMPDIR").is_some() => return None,
            [] => "tmp.XXX",
            ["-t", template] => template,
            [template] => template.strip_prefix("/tmp/")?,
            _ => return None,
        };
        let is_plain = name.len() < 128 && name.chars().all(is_plain_char) && !name.starts_with('-');
        let stem = name.strip_suffix("XXX")?.trim_end_matches('X');
        is_plain.then(|| format!("/tmp/{stem}{UNKNOWN}"))
    }

    /// Go's default stands for a folder that the user has moved.
    fn go_folder(&self, in_home: &str) -> Option<String> {
        let is_moved =
            ["GOPATH", "GOMODCACHE", "GOENV", "HOME"].iter().any(|it| self.shell.state.get(it).is_some());
        (!is_moved).then(|| path_text::child(&self.shell.resolver.workspace.home, in_home))
    }

    /// The nearest folder at or above the working one that holds `.git`.
    fn repository_top(&mut self) -> Option<String> {
        if self.shell.cwd.contains(UNKNOWN)
            || ["GIT_DIR", "GIT_WORK_TREE"].iter().any(|it| self.shell.state.get(it).is_some())
        {
            return None;
        }
        let start = self.shell.resolver.resolve(&self.shell.cwd);
        self.shell.work += start.path.len() * start.path.matches('/').count();
        let top = self.shell.resolver.checkout_around(&start.path)?;
        start.exists().then(|| top.to_owned())
    }
}

/// Whether it is one word that is no option, and that no shell would expand.
fn is_name(word: &str) -> bool {
    !word.starts_with('-') && word.chars().all(|char| is_plain_char(char) || char == '/')
}

/// Whether it only drops the errors or, for `wc`, gives the input.
fn leaves_output_alone(redirect: &Redirect, program: &str) -> bool {
    match &redirect.kind {
        RedirectKind::Write(file) => redirect.descriptor == Some(2) && file.bare() == Some("/dev/null"),
        RedirectKind::Read(_) => redirect.descriptor.is_none() && program == "wc",
        _ => false,
    }
}

/// Whether the command prints only whole lines of its input.
fn passes_lines_on(words: &[Field]) -> bool {
    let words: Vec<&str> = words.iter().map(|word| word.value.as_str()).collect();
    match words.as_slice() {
        ["head" | "tail" | "sort" | "uniq"] | ["sort", "-u" | "-n" | "-r"] => true,
        ["head" | "tail", "-n", count] => is_number(count),
        ["head" | "tail", count] => {
            count.strip_prefix("-n").or(count.strip_prefix('-')).is_some_and(is_number)
        }
        _ => false,
    }
}

fn is_number(word: &str) -> bool {
    !word.is_empty() && word.chars().all(|char| char.is_ascii_digit() || char == UNKNOWN)
}

fn is_plain_char(char: char) -> bool {
    char.is_ascii_alphanumeric() || "._-".contains(char)
}

/// Whether the word can name one commit and nothing else. A range prints several, some after a `^`.
fn is_revision(word: &str) -> bool {
    let is_range =
        word.contains("..") || word.starts_with('^') || word.ends_with(['@', '!']) || word.contains("^-");
    !word.starts_with('-') && !is_range
}

fn chooses_commits(word: &str) -> bool {
    match word.strip_prefix("-n").or(word.strip_prefix('-')) {
        None => true,
        Some(count) if is_number(count) => true,
        _ => CHOOSING_COMMITS.contains(&word) || CHOOSING_BY_VALUE.iter().any(|it| word.starts_with(it)),
    }
}

fn prints_hash(option: &str) -> bool {
    let format = option.strip_prefix("--format=").or(option.strip_prefix("--pretty="));
    format.is_some_and(|format| matches!(format.trim_start_matches("format:"), "%H" | "%h"))
}

/// What `date +FORMAT` prints, if each of its directives yields a number.
fn date(format: &str) -> Option<String> {
    let format = format.strip_prefix('+')?.replace("%F", "%Y-%m-%d").replace("%T", "%H:%M:%S");
    let mut pieces = format.split('%');
    let mut printed = pieces.next()?.to_owned();
    for piece in pieces {
        let after =
            piece.trim_start_matches(['3', '6', '9']).strip_prefix(|char| "YymdHMSsNj".contains(char))?;
        printed.push(UNKNOWN);
        printed.push_str(after);
    }
    Some(printed)
}
