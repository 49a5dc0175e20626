//! Tells how a search can leave refused files out.

use crate::text::path_text;

/// The way in which a program is told to leave a file out.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Omission {
    /// It has none.
    Impossible,
    /// This text, and then the name.
    Option(&'static str),
    Grep,
    Ripgrep,
    Pathspec,
    /// As `Pathspec`, for a command that takes revisions too.
    PathspecAfterDashes,
    Find,
    Tar,
    Zip,
    /// Another program does the same and has one.
    Copy,
    /// The `glob` argument of the `grep` tool.
    GlobArgument,
}

/// A file or a whole folder that is to be left out.
pub(super) struct Omitted<'a> {
    /// From the working folder.
    pub path: &'a str,
    pub is_folder: bool,
}

impl Omission {
    /// What to do, as in "add `--exclude=.env`".
    pub(super) fn advice(self, omitted: &[Omitted<'_>]) -> Option<String> {
        let mut words = Vec::new();
        for one in omitted {
            let word = self.word(one)?;
            if !words.contains(&word) {
                words.push(word);
            }
        }
        let options = words.join(" ");
        Some(match self {
            Self::GlobArgument if words.len() == 1 => format!("set `glob` to `!{options}`"),
            Self::GlobArgument => format!("set `glob` to `!{{{}}}`", words.join(",")),
            Self::Copy => format!("copy with `rsync -a {options}`"),
            Self::PathspecAfterDashes => format!("add `{options}` after `--`"),
            Self::Tar => format!("add `{options}` before the files"),
            Self::Find => format!("add `{options}` before the action of `find`"),
            _ => format!("add `{options}`"),
        })
    }

    fn word(self, omitted: &Omitted<'_>) -> Option<String> {
        let path = literal_glob(omitted.path);
        let name = path_text::file_name(&path);
        Some(match self {
            Self::Impossible => return None,
            Self::Option(start) => format!("{start}{}", quoted(name)),
            Self::Grep if omitted.is_folder => format!("--exclude-dir={}", quoted(name)),
            Self::Grep | Self::Tar | Self::Copy => format!("--exclude={}", quoted(name)),
            Self::Ripgrep => format!("-g {}", quoted(&format!("!{name}"))),
            Self::Pathspec | Self::PathspecAfterDashes => quoted(&format!(":!{path}")),
            Self::Find if omitted.is_folder => format!("! -path {}", quoted(&format!("*/{name}/*"))),
            Self::Find => format!("! -name {}", quoted(name)),
            Self::Zip if omitted.is_folder => format!("-x {}", quoted(&format!("{path}/*"))),
            Self::Zip => format!("-x {}", quoted(&path)),
            Self::GlobArgument => name.to_owned(),
        })
    }
}

/// A glob that matches `path`. Programs escape in different ways, so `?` stands for what is special.
fn literal_glob(path: &str) -> String {
    path.replace(['*', '[', '\\', '(', '{', '}', ',', ' ', '\''], "?")
}

fn quoted(word: &str) -> String {
    let is_plain = word.chars().all(|char| char.is_alphanumeric() || "._-/+@".contains(char));
    if is_plain { word.to_owned() } else { format!("'{word}'") }
}
