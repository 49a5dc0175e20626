//! The agent hosts. Each has one folder, which implements [`Host`], and one line in [`HOSTS`].

mod claude;
mod codex;
mod copilot;
#[cfg(feature = "cli")]
pub(crate) mod coverage;
mod gemini;
#[cfg(feature = "cli")]
pub(crate) mod health;
#[cfg(feature = "cli")]
pub(crate) mod hook;
mod host;
mod opencode;
mod pi;
mod qwen;
#[cfg(feature = "cli")]
mod served;
mod user;

use sayso_adapters_fs::Environment;
use sayso_adapters_fs::policy::PolicyOptions;

#[cfg(feature = "cli")]
pub(crate) use claude::hook::Hook as ClaudeHook;
pub(crate) use host::Host;
#[cfg(feature = "cli")]
pub(crate) use served::ServedTools;
pub(crate) use user::User;

/// Every host, in the order in which `doctor` lists them.
pub(crate) const HOSTS: &[&dyn Host] = &[
    &pi::Pi,
    &claude::Claude,
    &codex::Codex,
    &gemini::Gemini,
    &copilot::Copilot,
    &qwen::Qwen,
    &opencode::OpenCode,
];

/// The host with this name on the command line.
#[cfg(feature = "cli")]
pub(crate) fn named(name: &str) -> Option<&'static dyn Host> {
    HOSTS.iter().copied().find(|host| host.name() == name)
}

/// Guards the files of every host, since an agent in one host can reach the settings of another.
pub(crate) fn guard_files(options: &mut PolicyOptions, environment: &Environment) {
    let user = options.folders.as_ref().map(|folders| User { folders, environment });
    for host in HOSTS {
        let guarded = host.guarded();
        options.guarded.extend(guarded.in_project.iter().map(Into::into));
        options.guarded.extend(host.managed_folder().map(Into::into));
        if let Some(user) = user {
            let folder = host.user_folder(user);
            options.guarded.extend(guarded.in_user_folder.iter().map(|name| folder.join(name)));
        }
    }
}
