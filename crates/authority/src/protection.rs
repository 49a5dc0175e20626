//! Which files only a person may let an agent change, and which are free to read.

/// A project's policy files, weakest first.
pub const PROJECT_POLICIES: [&str; 2] =
    [".pi/extensions/pi-permission-system/config.json", ".sayso/config.json"];
/// The folders of a project's agent files, weakest first.
pub const PROJECT_AGENTS: [&str; 2] = [".pi/agents", ".sayso/agents"];

/// A folder whose location the machine or the user's environment decides.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[non_exhaustive]
pub enum Place {
    /// The administrator's policies.
    Administrator,
    /// The user's policies.
    Config,
    /// Grants, trust, the mailbox and the log.
    State,
    /// Pi's agent folder.
    Pi,
    /// Pi's mailbox.
    PiMailbox,
}

/// Names below each place. An empty name is the place itself.
type Table = &'static [(Place, &'static [&'static str])];

/// A file inside a guarded folder is listed too if it is often a link, so that its target is guarded.
const GUARDED: Table = &[
    (Place::Administrator, &[""]),
    (Place::Config, &["", "config.json"]),
    (Place::State, &[""]),
    (Place::PiMailbox, &[""]),
    (
        Place::Pi,
        &["extensions/pi-permission-system/config.json", "extensions/pi-permission-system", "agents"],
    ),
];

const FREE_TO_READ: Table = &[(
    Place::Pi,
    &[
        "agents",
        "extensions",
        "git",
        "npm",
        "prompts",
        "skills",
        "themes",
        "settings.json",
        "SYSTEM.md",
        "APPEND_SYSTEM.md",
        "AGENTS.md",
    ],
)];

/// Where hosts make worktrees inside a checkout.
const WORKTREE_FOLDERS: &[&str] = &[".claude/worktrees/*", ".gemini/worktrees/*"];

/// What decides a policy. A relative entry holds in every project. Each host adds its own settings to these.
pub fn guarded(locate: &dyn Fn(Place) -> Option<String>) -> Vec<String> {
    let in_projects = [&PROJECT_POLICIES[..], &PROJECT_AGENTS].concat();
    in_projects.into_iter().map(str::to_owned).chain(paths(GUARDED, locate)).collect()
}

/// What a host needs to read, although it lies outside the project.
pub fn free_to_read(locate: &dyn Fn(Place) -> Option<String>) -> Vec<String> {
    paths(FREE_TO_READ, locate)
}

/// The copies that hosts make of the checkout at `top`, as [`Workspace::copies`](sayso_domain::Workspace) lists them.
pub fn worktree_folders(top: &str) -> impl Iterator<Item = String> {
    WORKTREE_FOLDERS.iter().map(move |name| below(top, name))
}

fn paths(table: Table, locate: &dyn Fn(Place) -> Option<String>) -> Vec<String> {
    let mut paths = Vec::new();
    for (place, names) in table {
        if let Some(folder) = locate(*place) {
            paths.extend(names.iter().map(|name| below(&folder, name)));
        }
    }
    paths
}

fn below(folder: &str, name: &str) -> String {
    if name.is_empty() { folder.to_owned() } else { [folder.trim_end_matches('/'), name].join("/") }
}
