//! What calls changed in a project, and what an undo does about it.

mod diff;
mod list;
mod plan;
mod progress;

pub use diff::{Side, render_diff};
pub use list::render_change;
pub use plan::{render_left, render_steps};
pub use progress::Progress;
use sayso_domain::changes::{GitPath, GitRole, State, TreePath};

/// A path as a person knows it: a folder with its slash, and a branch by its name.
fn label(path: &TreePath, states: [&State; 2]) -> String {
    match GitPath::of(path) {
        Some(git) => git.description(),
        None if states.iter().all(|state| state.is_folder() || **state == State::Absent) => {
            format!("{path}/")
        }
        None => path.to_string(),
    }
}

/// Whether it is one of git's objects or logs, which are counted and not listed.
fn is_archive(path: &TreePath) -> bool {
    GitPath::of(path).is_some_and(|git| git.role == GitRole::Archive)
}

/// The first `limit` of `lines`, and how many more there are.
fn at_most(limit: usize, indent: &str, lines: impl Iterator<Item = String>) -> String {
    let mut lines = lines.fuse();
    let mut text: String = lines.by_ref().take(limit).map(|line| format!("{indent}{line}\n")).collect();
    if let more @ 1.. = lines.count() {
        text += &format!("{indent}and {more} more\n");
    }
    text
}
