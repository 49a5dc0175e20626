//! The variables that choose a user's policy and state.
//!
//! A project can put variables into a host's environment, as Gemini CLI does with `.gemini/.env`. So the
//! user's hook sets these itself, to what they were when `init` ran.

use std::path::{Path, PathBuf};

use anyhow::{Context as _, Result, bail, ensure};
use sayso_adapters_fs::{Environment, Folders};

use super::{real_path, same_file};

/// A variable that moves a folder.
struct Mover {
    name: &'static str,
    /// Where the folder is without it, below the home folder.
    usual: &'static str,
    /// The value that it has, given the folders that were found.
    value: fn(&Folders) -> Option<&Path>,
    /// What sayso reads below it.
    holds: &'static str,
}

const MOVERS: [Mover; 3] = [
    Mover {
        name: "XDG_CONFIG_HOME",
        usual: ".config",
        value: |folders| folders.config.parent(),
        holds: "sayso/config.json",
    },
    Mover {
        name: "XDG_STATE_HOME",
        usual: ".local/state",
        value: |folders| folders.state.parent(),
        holds: "sayso",
    },
    Mover {
        name: "PI_CODING_AGENT_DIR",
        usual: ".pi/agent",
        value: |folders| Some(&folders.pi),
        holds: "extensions/pi-permission-system/config.json",
    },
];

impl Mover {
    fn moved_to<'a>(&self, folders: &'a Folders) -> Option<&'a Path> {
        (self.value)(folders).filter(|value| *value != folders.home.join(self.usual))
    }
}

/// Names and values. An empty value stands for an unset variable.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub(crate) struct Pins(Vec<(String, String)>);

impl Pins {
    pub(crate) fn of(folders: &Folders) -> Self {
        let text = |path: &Path| path.to_string_lossy().into_owned();
        let moved =
            MOVERS.iter().map(|mover| (mover.name, mover.moved_to(folders).map(text).unwrap_or_default()));
        let all = [("HOME", text(&folders.home))].into_iter().chain(moved);
        Self(all.map(|(name, value)| (name.to_owned(), value)).collect())
    }

    /// Reads `NAME=VALUE` words. `None` if one is anything else.
    pub(super) fn parse(words: &[String]) -> Option<Self> {
        let pin = |word: &String| {
            let (name, value) = word.split_once('=')?;
            let is_ours = name == "HOME" || MOVERS.iter().any(|mover| mover.name == name);
            is_ours.then(|| (name.to_owned(), value.to_owned()))
        };
        words.iter().map(pin).collect::<Option<_>>().map(Self)
    }

    pub(super) fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub(super) fn iter(&self) -> impl Iterator<Item = &(String, String)> {
        self.0.iter()
    }
}

/// Fails unless a hook can be sure that its environment leads to the user's own files.
///
/// This protects the hooks that set no variables: a project's, an administrator's, and those written by hand.
pub(crate) fn ensure_own_folders(environment: &Environment, project: &Path) -> Result<()> {
    let folders = Folders::discover(environment)
        .context("HOME is not set to an absolute path, so the policy cannot be found")?;
    let home = &folders.home;
    ensure!(
        home.is_dir() || folders.global_policy().exists(),
        "the home folder {} does not exist, so the policy cannot be found",
        home.display()
    );
    let has_policy =
        |folders: &Folders| folders.global_policy().exists() || folders.pi_global_policy().exists();
    for mover in &MOVERS {
        let Some(moved) = mover.moved_to(&folders) else { continue };
        let chosen: PathBuf = moved.join(mover.holds);
        let usual = home.join(mover.usual).join(mover.holds);
        if same_file(&chosen, &usual) {
            continue;
        }
        let hides_policy = usual.is_file() && !chosen.exists() && !has_policy(&folders);
        // Someone may work on the folder that holds their own settings, but then has no others.
        let has_own = usual.exists() || home.join(".config/sayso").exists();
        let is_projects = real_path(&chosen).starts_with(project) && !real_path(home).starts_with(project);
        if hides_policy || (is_projects && has_own && chosen.exists()) {
            bail!(
                "{} names {}, in place of {}; unset it, or remove the one that is not yours",
                mover.name,
                chosen.display(),
                usual.display()
            );
        }
    }
    Ok(())
}
