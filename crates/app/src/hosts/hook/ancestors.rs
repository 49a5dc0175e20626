//! The command lines of the processes above this hook, which tell what no payload does. Only Linux shows them.

/// The hook's shell, a host's runtime, the host itself, and a loader in front of it.
const ANCESTORS: usize = 4;

/// The words of each, the nearest first.
pub(crate) fn command_lines() -> impl Iterator<Item = Vec<String>> {
    let processes = std::iter::successors(parent_of("self"), |id| parent_of(id)).take(ANCESTORS);
    processes.filter_map(|id| {
        let line = std::fs::read(format!("/proc/{id}/cmdline")).ok()?;
        Some(String::from_utf8_lossy(&line).split('\0').map(str::to_owned).collect())
    })
}

fn parent_of(process: &str) -> Option<String> {
    let status = std::fs::read_to_string(format!("/proc/{process}/status")).ok()?;
    status.lines().find_map(|line| line.strip_prefix("PPid:")).map(|id| id.trim().to_owned())
}
