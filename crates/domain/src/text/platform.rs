//! How a file system compares names.

use std::borrow::Cow;

use unicode_normalization::UnicodeNormalization;

/// The rules of a platform's usual file system.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[non_exhaustive]
pub enum Platform {
    /// Names are compared exactly.
    Linux,
    /// Case and Unicode composition are ignored.
    MacOs,
    /// Case is ignored, a backslash separates, and paths start with a drive.
    Windows,
}

impl Platform {
    /// The platform that this program was built for.
    pub(crate) const CURRENT: Self = if cfg!(windows) {
        Self::Windows
    } else if cfg!(target_os = "macos") {
        Self::MacOs
    } else {
        Self::Linux
    };

    /// The form in which two spellings of one path are equal.
    pub(crate) fn fold(self, text: &str) -> Cow<'_, str> {
        match self {
            Self::Linux => Cow::Borrowed(text),
            Self::MacOs => Cow::Owned(text.nfc().flat_map(char::to_lowercase).collect()),
            Self::Windows => Cow::Owned(text.replace('\\', "/").to_lowercase()),
        }
    }

    /// The path with `/` as its separator and, on Windows, a drive mount such as `/c/x` as `c:/x`.
    pub(crate) fn normalise(self, path: &str) -> Cow<'_, str> {
        if self != Self::Windows {
            return Cow::Borrowed(path);
        }
        let path = path.replace('\\', "/");
        let path = path.strip_prefix("//?/").unwrap_or(&path);
        let mounted = ["/cygdrive/", "/mnt/", "/"].into_iter().find_map(|mount| {
            let rest = path.strip_prefix(mount)?;
            let (drive, rest) = rest.split_once('/').unwrap_or((rest, ""));
            (drive.len() == 1 && drive.starts_with(|c: char| c.is_ascii_alphabetic()))
                .then(|| format!("{drive}:/{rest}"))
        });
        Cow::Owned(mounted.unwrap_or_else(|| path.to_owned()))
    }

    /// The drive, which is empty off Windows, and the rest of an absolute path.
    pub(crate) fn split_root(self, path: &str) -> Option<(&str, &str)> {
        match path.as_bytes() {
            [b'/', ..] => Some(("", path)),
            [drive, b':', ..] if self == Self::Windows && drive.is_ascii_alphabetic() => {
                path.split_at_checked(2)
            }
            _ => None,
        }
    }

    pub(crate) fn is_absolute(self, path: &str) -> bool {
        self.split_root(path).is_some()
    }

    /// The name by which the platform finds the program that `word` runs.
    pub(crate) fn program_name(self, word: &str) -> Cow<'_, str> {
        match self.fold(word) {
            Cow::Borrowed(word) => Cow::Borrowed(last_name(word)),
            Cow::Owned(word) => Cow::Owned(last_name(&word).trim_end_matches(".exe").to_owned()),
        }
    }
}

fn last_name(path: &str) -> &str {
    path.trim_end_matches('/').rsplit('/').next().unwrap_or_default()
}
