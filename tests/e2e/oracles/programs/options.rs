//! Each option in a row that allows is one that its program has, and takes a value only if the program says so.
//!
//! A flag that the table gives a value hides the next word, as `-t` was hidden in `gh auth status -a -t`.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};
use std::process::Stdio;

use sayso_domain::strategies::{ListedCommand, listed_commands};

use super::machine::installed;
use crate::support::scratch::Scratch;

/// The options that the installed programs cannot confirm, with the reasons.
const EXCEPTIONS: &str = include_str!("option_exceptions.txt");

/// The programs that `.ci/install-programs` provides, and whose rows list options.
const CHECKED: &str = "base64 bfs cargo cat chmod chown cmake cmp column comm cp ctest curl cut date df \
    diff diff3 docker du env expand fdfind file find flock fmt fold gawk gh git glab go gofmt grep gzip \
    head helm hexdump hostname iconv install ionice join jq just kubectl ln ls make mkdir mkfifo mktemp mv \
    nice ninja nl nm od paste patch pgrep psql readlink realpath rg rm rmdir rsync ruff sed setsid shasum \
    shuf sort ss stat stdbuf strings tac tail tar tee timeout touch tree truncate ugrep uniq uv watch wc \
    wget xargs xz zstd";

const WANTS_VALUE: &[&str] = &[
    "given for",
    "no config key",
    "needs a",
    "expects a",
    "requires an argument",
    "requires a value",
    "needs an argument",
    "missing argument",
    "a value is required",
    "expected one argument",
    "argument missing",
    "requires parameter",
    "takes one parameter",
    "takes two parameters",
    "takes a parameter",
    "needs a value",
    "requires a",
    "requires 2",
];
const REFUSES_NAME: &[&str] = &[
    "wasn't expected",
    "option used in invalid context",
    "unknown argument",
    "invalid option",
    "unrecognized",
    "unknown option",
    "unknown flag",
    "unknown switch",
    "unknown shorthand",
    "unknown predicate",
    "unexpected argument",
    "is unknown",
    "not defined",
    "invalid argument",
    "bad option",
    "illegal option",
];

/// What a program makes of an option.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
enum Takes {
    Nothing,
    NextWord,
    /// It has no such option.
    Refusal,
}

struct Program<'a> {
    scratch: &'a Scratch,
    /// The folder of the programs that Debian does not have.
    further: &'a Path,
    path: PathBuf,
    subcommands: Vec<&'a str>,
}

impl Program<'_> {
    /// With no network, and nothing to write to but an empty `/tmp`.
    fn output(&self, option: &str) -> String {
        let root = &self.scratch.root;
        let mut bwrap = self.scratch.program(installed("bwrap"));
        bwrap.args([
            "--unshare-all",
            "--unshare-user",
            "--cap-drop",
            "ALL",
            "--die-with-parent",
            "--new-session",
        ]);
        bwrap.args(["--dev", "/dev", "--proc", "/proc", "--tmpfs", "/tmp"]);
        for folder in ["/usr", "/bin", "/lib", "/lib64", "/etc/alternatives"]
            .map(Path::new)
            .iter()
            .chain([&self.further, &self.path.ancestors().nth(2).unwrap()])
        {
            bwrap.arg("--ro-bind-try").args([folder, folder]);
        }
        bwrap.arg("--ro-bind").args([root, root]).args(["--", "/usr/bin/timeout", "-s", "KILL", "10"]);
        let output =
            bwrap.arg(&self.path).args(&self.subcommands).arg(option).stdin(Stdio::null()).output().unwrap();
        String::from_utf8_lossy(&[output.stderr, output.stdout].concat()).into_owned()
    }

    fn help(&self) -> String {
        self.output(match self.path.file_name().unwrap().to_str().unwrap() {
            "git" if !self.subcommands.is_empty() => "--help-all",
            _ => "--help",
        })
    }

    /// Its own parser says more than its help, when it is given the option with nothing after it.
    fn tries(&self, option: &str) -> Takes {
        let complaint = self.output(option).to_lowercase();
        let start: String = complaint.lines().filter(|line| !line.trim().is_empty()).take(3).collect();
        match () {
            () if WANTS_VALUE.iter().any(|text| start.contains(text)) => Takes::NextWord,
            () if REFUSES_NAME.iter().any(|text| start.contains(text)) => Takes::Refusal,
            () => Takes::Nothing,
        }
    }
}

/// From a line such as `  -o, --output FILE   Write to FILE`.
fn in_help(help: &str, option: &str) -> Option<Takes> {
    let help = help.replace("[no-]", "").replace("(direct|inherit)", "mode");
    let lines = help.lines().map(str::trim).filter(|line| line.starts_with('-'));
    lines.map(|line| line.replace(",  ", ", ")).find_map(|line| {
        let synopsis = line.split("  ").next()?.split(['\t', ':']).next()?;
        let words: Vec<&str> = synopsis.split([' ', ',', '|']).filter(|word| !word.is_empty()).collect();
        words.iter().find(|word| word.split(['=', '[', '.']).next() == Some(option))?;
        let is_value = |word: &&str| {
            word.starts_with("[<")
                || !word.starts_with(['-', '['])
                || (word.contains('=') && !word.contains('['))
        };
        Some(if words.iter().any(is_value) { Takes::NextWord } else { Takes::Nothing })
    })
}

fn with_dashes(name: &str, program: &str) -> String {
    let has_one = name.len() == 1 || ["bfs", "find", "go", "gofmt"].contains(&program);
    format!("{}{name}", if has_one { "-" } else { "--" })
}

#[test]
#[ignore = "needs bubblewrap and the programs of .ci/install-programs"]
fn the_table_reads_each_option_as_its_program_does() {
    let further =
        PathBuf::from(std::env::var_os("SAYSO_PROGRAMS").expect("SAYSO_PROGRAMS: see .ci/install-programs"));
    let scratch = Scratch::new();
    scratch.program("git").args(["init", "-q"]).status().unwrap();
    let mut wrong = BTreeSet::new();
    let mut is_known: BTreeMap<(&str, &str), bool> = BTreeMap::new();
    let mut programs = BTreeSet::new();
    for ListedCommand { words, options, .. } in &listed_commands() {
        let (name, subcommands) = words.split_once(' ').unwrap_or((words, ""));
        let folders =
            [further.join("bin"), PathBuf::from("/usr/bin"), Path::new(env!("CARGO")).with_file_name("")];
        let found = folders.iter().map(|folder| folder.join(name)).find(|path| path.exists());
        let Some(path) =
            found.filter(|_| !options.is_empty() && CHECKED.split_whitespace().any(|it| it == name))
        else {
            continue;
        };
        let program = Program {
            scratch: &scratch,
            further: &further,
            path,
            subcommands: subcommands.split_whitespace().collect(),
        };
        let help = program.help();
        programs.insert(name.to_owned());
        for option in options {
            let row = option.row.split(' ').next().unwrap();
            let is_shared = !subcommands.is_empty() && !row.contains('/');
            let listed = if option.takes_next_word { Takes::NextWord } else { Takes::Nothing };
            for &own in option.names.iter().filter(|it| it.starts_with(char::is_alphanumeric)) {
                let spelled = with_dashes(own, name);
                let takes = match in_help(&help, &spelled) {
                    Some(takes) if takes == listed => takes,
                    // Most of a program's shared options belong to other subcommands.
                    None if is_shared => continue,
                    _ => program.tries(&spelled),
                };
                *is_known.entry((row, own)).or_default() |= takes != Takes::Refusal;
                if ![listed, Takes::Refusal].contains(&takes) && !is_excused(words, own) {
                    wrong.insert(format!("{words} {spelled} takes {takes:?}"));
                }
            }
        }
    }
    let unknown = is_known.iter().filter(|((row, name), is_known)| !**is_known && !is_excused(row, name));
    wrong.extend(unknown.map(|((row, name), _)| format!("{row} has no {name}")));
    let missing: Vec<&str> = CHECKED.split_whitespace().filter(|name| !programs.contains(*name)).collect();
    assert!(
        missing.is_empty() && wrong.is_empty(),
        "not installed: {missing:?}\n{}",
        Vec::from_iter(wrong).join("\n")
    );
}

/// `owner` is the first name of a row, or a command.
fn is_excused(owner: &str, option: &str) -> bool {
    let mut lines = EXCEPTIONS.lines().filter_map(|line| line.strip_prefix(owner)?.strip_prefix(": "));
    lines.any(|options| options.split(' ').any(|name| name == option || name == "*"))
}
