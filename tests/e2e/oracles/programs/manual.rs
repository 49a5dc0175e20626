//! What a program says of itself: the options in its help, and the variables in its binary.

use std::path::{Path, PathBuf};

use super::command::{Command, Implementation};
use super::machine::Machine;

/// The help of these git commands leaves out the options for revisions and diffs.
const WALK_REVISIONS: [&str; 5] = ["log", "show", "diff", "blame", "stash"];
const REVISION_OPTIONS: &str = "-n N, --grep=X, --author=X, --since=X, --format=X, --date=X, --encoding=X, \
    --glob=X, --exclude=X, --default X, --diff-merges=X, --oneline, --graph, --all, --reverse, --no-index, \
    --end-of-options";
/// Options that wait for ever.
const WAITING: [&str; 4] = ["tail -f", "tail -F", "tail --follow", "tail --retry"];
/// Programs whose macOS version ends its options at the first operand, and otherwise agrees with GNU's.
const ORDERED_ON_MACOS: [&str; 7] = ["cat", "head", "tail", "cut", "nl", "uniq", "du"];

pub(super) struct Manual {
    /// The program and any subcommands.
    pub words: Vec<String>,
    pub implementation: Implementation,
    pub options: Vec<ListedOption>,
    pub variables: Vec<String>,
    /// The words that follow its own in a line of its help, as `drop` does in `git stash drop`.
    pub verbs: Vec<String>,
}

#[derive(PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct ListedOption {
    pub name: String,
    /// Whether the help shows a value for it. The generator does not always believe that.
    pub seems_to_take_value: bool,
}

impl Manual {
    /// One manual for each program that may run as `command`.
    pub(super) fn all_for(command: &str, machine: &Machine) -> Vec<Self> {
        let words: Vec<String> = command.split(' ').map(str::to_owned).collect();
        let read = |implementation| Self::read(&words, implementation, machine);
        implementations(&words[0]).into_iter().map(read).collect()
    }

    fn read(words: &[String], implementation: Implementation, machine: &Machine) -> Self {
        let output = |words: &[&str]| {
            let words = words.iter().map(|word| (*word).to_owned()).collect();
            machine.run(&Command { implementation: implementation.clone(), variable: None, words }).output
        };
        let own: Vec<&str> = words.iter().map(String::as_str).collect();
        let mut help = output(&[&own[..], &[help_option(own[0])]].concat());
        if own[0] == "git" && WALK_REVISIONS.contains(&own[1]) {
            help += &output(&["git", "diff", "--no-index", "-h"]);
            help += REVISION_OPTIONS;
        }
        let mut options = options_in(&help);
        options.retain(|option| !WAITING.contains(&format!("{} {}", own[0], option.name).as_str()));
        Self {
            words: words.to_vec(),
            verbs: verbs_in(&help, &own.join(" ")),
            options,
            variables: variables_in(&implementation.path),
            implementation,
        }
    }
}

fn help_option(program: &str) -> &'static str {
    match program {
        "git" | "lsof" | "xxd" => "-h",
        "ps" => "--help=all",
        "zip" => "-h2",
        "mawk" => "-Wusage",
        _ => "--help",
    }
}

fn verbs_in(help: &str, command: &str) -> Vec<String> {
    let after = help.split(command).skip(1).filter_map(|rest| rest.strip_prefix(' '));
    let word = |rest: &str| {
        let letters = rest.trim_start_matches(['[', '(']).chars();
        letters.take_while(|char| char.is_ascii_lowercase() || *char == '-').collect::<String>()
    };
    after.map(word).filter(|word| word.starts_with(|char: char| char.is_ascii_lowercase())).collect()
}

fn implementations(name: &str) -> Vec<Implementation> {
    let system = Implementation::installed;
    let mut all = vec![system(name)];
    let bundled_as = match name {
        "find" => Some("bfs"),
        "grep" => Some("ugrep"),
        "rg" => Some("rg"),
        _ => None,
    };
    if let Some(other) = bundled_as {
        all.extend((other != name).then(|| system(other)));
        all.extend(claude_code().map(|path| Implementation { path, ..system(other) }));
    }
    if ORDERED_ON_MACOS.contains(&name) {
        all.push(Implementation { is_posix: true, ..system(name) });
    }
    all
}

/// Its binary holds newer versions of bfs, ugrep and ripgrep, and acts as the one that it is started as.
fn claude_code() -> Option<PathBuf> {
    let packages = PathBuf::from(std::env::var_os("SAYSO_HOSTS")?).join("node_modules/@anthropic-ai");
    let architecture = if cfg!(target_arch = "aarch64") { "arm64" } else { "x64" };
    packages.join(format!("claude-code-linux-{architecture}/claude")).canonicalize().ok()
}

fn options_in(help: &str) -> Vec<ListedOption> {
    let help = help.replace("[no-]", "");
    let mut options = Vec::new();
    for (at, _) in help.match_indices('-') {
        let is_name_char = |char: char| char.is_ascii_alphanumeric() || char == '-';
        let after = help[at..].trim_start_matches(is_name_char);
        let name = &help[at..help.len() - after.len()];
        if help[..at].ends_with([' ', '\n', '[', '|']) && !name.ends_with('-') {
            let shows_value = after
                .strip_prefix(' ')
                .is_some_and(|next| next.starts_with(|char: char| char.is_ascii_uppercase() || char == '<'));
            let seems_to_take_value = shows_value || after.starts_with('=');
            options.push(ListedOption { name: name.to_owned(), seems_to_take_value });
        }
    }
    options.sort();
    options.dedup();
    options
}

/// The strings in a binary that could name a variable.
fn variables_in(program: &Path) -> Vec<String> {
    const LARGEST_BINARY: u64 = 16 << 20;
    let mut names = vec!["POSIXLY_CORRECT".to_owned()];
    if program.metadata().unwrap().len() <= LARGEST_BINARY {
        let is_name = |text: &&[u8]| {
            text.len() >= 5
                && text[..3].iter().all(u8::is_ascii_uppercase)
                && text.iter().all(|byte| byte.is_ascii_uppercase() || byte.is_ascii_digit() || *byte == b'_')
        };
        let binary = std::fs::read(program).unwrap();
        names.extend(
            binary.split(|byte| *byte == 0).filter(is_name).map(|name| name.escape_ascii().to_string()),
        );
    }
    names
}
