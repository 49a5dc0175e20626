//! Where a host finds its user's settings.

use std::path::{Path, PathBuf};

use sayso_adapters_fs::{Environment, Folders};

/// What places a user's files.
#[derive(Clone, Copy)]
pub(crate) struct User<'a> {
    pub folders: &'a Folders,
    /// For a host whose folder is not among `folders`.
    pub environment: &'a Environment,
}

impl User<'_> {
    /// The folder that `variable` names, or else `usual` in the home folder.
    pub(crate) fn folder(&self, variable: &str, usual: &str) -> PathBuf {
        let home = &self.folders.home;
        let Some(named) = self.environment.get(variable).map(Path::new) else { return home.join(usual) };
        let folder = named.strip_prefix("~").map_or_else(|_| named.to_owned(), |rest| home.join(rest));
        std::path::absolute(&folder).unwrap_or(folder)
    }
}
