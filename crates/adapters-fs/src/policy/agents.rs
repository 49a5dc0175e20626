//! Which agents have a file.

use std::collections::BTreeSet;
use std::path::PathBuf;

use sayso_authority::protection::PROJECT_AGENTS;

use super::loader::PolicyLoader;
use crate::inputs::Inputs;

impl PolicyLoader {
    /// The agents for which the user or the project has a file.
    pub fn agents(&self) -> BTreeSet<String> {
        let own = self.options().folders.iter().flat_map(|folders| [&folders.pi, &folders.config]);
        let mut folders: Vec<PathBuf> = own.map(|folder| folder.join("agents")).collect();
        for folder in self.project_folders() {
            folders.extend(PROJECT_AGENTS.map(|name| folder.join(name)));
        }
        let mut inputs = Inputs::default();
        let files = folders.iter().flat_map(|folder| inputs.list(folder, "md")).flatten();
        files.filter_map(|file| Some(file.file_stem()?.to_str()?.to_owned())).collect()
    }
}
