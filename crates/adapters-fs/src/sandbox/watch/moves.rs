//! A folder that git moves takes its protected files along, and that gives them no new power.

use std::path::{Path, PathBuf};

use sayso_domain::changes::Verb;

use super::paths::relative;
use crate::preserved::Preserved;

/// The protected files whose folders are gone, each by its name from there, such as `.vscode/tasks.json`.
#[derive(Default)]
pub(super) struct Departed {
    files: Vec<(PathBuf, Vec<u8>)>,
    /// Nothing moves to these folders, or to one above them, since a host reads its files from there.
    in_use: Vec<String>,
}

impl Departed {
    pub(super) fn new(in_use: Vec<String>) -> Self {
        Self { files: Vec::new(), in_use }
    }

    /// Notes the files of `copy`, which was made of the protected `path`, if the folder around them is gone.
    pub(super) fn note(&mut self, path: &Path, copy: &Preserved) {
        if !has_lost_its_folder(path) {
            return;
        }
        for (file, _) in Preserved::absent(Path::new("/"), relative(path)).differences(copy) {
            let absolute = Path::new("/").join(&file);
            if let Some(((_, name), content)) = split(&absolute).zip(copy.content(&file)) {
                self.files.push((name.to_owned(), content.to_vec()));
            }
        }
    }

    /// Whether a move explains the change to `file`, which now has `content`.
    pub(super) fn explains(&self, file: &Path, verb: Verb, content: Option<&[u8]>) -> bool {
        let Some((folder, name)) = split(file) else { return false };
        let is_in_use = self.in_use.iter().any(|it| Path::new(it).starts_with(folder));
        let has_departed = |content: &[u8]| self.files.iter().any(|it| it.0 == name && it.1 == content);
        match verb {
            Verb::Added => !is_in_use && content.is_some_and(has_departed),
            _ => !self.files.is_empty() && is_gone(folder),
        }
    }
}

fn has_lost_its_folder(path: &Path) -> bool {
    split(path).is_some_and(|(folder, _)| is_gone(folder))
}

fn is_gone(path: &Path) -> bool {
    std::fs::symlink_metadata(path).is_err()
}

/// The folder in which a program would look for the file, and the name that it would look for.
fn split(file: &Path) -> Option<(&Path, &Path)> {
    let is_hidden = |path: &&Path| path.file_name().is_some_and(|it| it.as_encoded_bytes().starts_with(b"."));
    let folder = file.ancestors().take(3).find(is_hidden).unwrap_or(file).parent()?;
    Some((folder, file.strip_prefix(folder).ok()?))
}
