//! The real machine, as planning sees it.

use std::collections::BTreeMap;

use sayso_domain::plan::Machine;

use crate::environment::Folders;
use crate::files::path_text;

/// This process's variables.
pub fn variables() -> BTreeMap<String, String> {
    let lossy = |text: std::ffi::OsString| text.to_string_lossy().into_owned();
    std::env::vars_os().map(|(name, value)| (lossy(name), lossy(value))).collect()
}

/// A machine with these variables, on which the user's folders that are sayso's own are private.
pub fn machine(variables: BTreeMap<String, String>, folders: Option<&Folders>) -> Machine {
    let mut machine = Machine::default();
    #[cfg(all(feature = "sandbox", target_os = "linux"))]
    machine.git_syntax.replace(std::sync::Arc::new(super::programs::RealGit::new(&variables)));
    machine.variables = variables;
    if let Some(folders) = folders {
        machine.private =
            [&folders.config, &folders.state, &folders.pi_mailbox].map(|it| path_text(it)).into();
    }
    machine
}
