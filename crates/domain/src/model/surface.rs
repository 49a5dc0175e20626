//! The names of the surfaces that are not tools.

use crate::text::pattern::{has_wildcard, pattern_matches};

/// Shell commands.
pub const BASH: &str = "bash";
/// MCP calls.
pub const MCP: &str = "mcp";
/// Skills.
pub const SKILL: &str = "skill";
/// Web fetches.
pub const WEBFETCH: &str = "webfetch";
/// Every file access, in both directions.
pub const PATH: &str = "path";
/// Reading any file.
pub const PATH_READ: &str = "path_read";
/// Writing any file.
pub const PATH_WRITE: &str = "path_write";
/// File accesses outside the project, in both directions.
pub const EXTERNAL: &str = "external_directory";
/// Reading outside the project.
pub const EXTERNAL_READ: &str = "external_directory_read";
/// Writing outside the project.
pub const EXTERNAL_WRITE: &str = "external_directory_write";
/// Parts of a command that cannot be read before it runs.
pub const UNREADABLE: &str = "unreadable";
/// What commands do, by the names of [`EffectKind`](crate::EffectKind).
pub const EFFECT: &str = "effect";
/// The hosts that downloads and confined commands reach, as `host` or `host:port`.
pub const NETWORK: &str = "network";
/// Starting a subagent, by its type.
pub const TASK: &str = "task";
/// Running code outside the sandbox. It meets no rule: the guard puts it to a person.
pub(crate) const LEAVING_SANDBOX: &str = "(sandbox)";
/// One more thing for a confined call, such as a variable. It meets no rule, and a person's yes can be remembered.
pub(crate) const SANDBOX_ACCESS: &str = "(sandbox access)";

/// Holds the built-in ask for `sudo` and its kin, so that yolo rewrites it like any other rule.
pub(crate) const PRIVILEGED: &str = "(privileged)";

/// The tools whose own patterns match a path.
pub(crate) const FILE_TOOLS: [&str; 6] = ["read", "write", "edit", "ls", "grep", "find"];

/// The four surfaces that have a direction.
pub const DIRECTIONAL: [&str; 4] = [PATH_READ, PATH_WRITE, EXTERNAL_READ, EXTERNAL_WRITE];

/// The general surface that a name such as `path_read` belongs to, even if its ending is misspelt.
pub fn family(surface: &str) -> Option<&'static str> {
    [PATH, EXTERNAL]
        .into_iter()
        .find(|general| surface.strip_prefix(general).is_some_and(|rest| rest.starts_with('_')))
}

/// Whether `surface` starts like a directional surface but matches none.
pub fn is_misspelt_direction(surface: &str) -> bool {
    family(surface).is_some() && !DIRECTIONAL.iter().any(|known| pattern_matches(surface, known))
}

/// Whether a rule written under `written` applies on `surface`.
///
/// A wildcard meant for tools, such as `*_read`, never reaches a directional surface by its ending.
pub(crate) fn applies(written: &str, surface: &str) -> bool {
    // Nearly every rule is on some other surface, which its first letter shows.
    if written.bytes().next() != surface.bytes().next() && !written.starts_with(['*', '?']) {
        return false;
    }
    // A wildcard meant for tools never waives what cannot be read, a change of user, an effect or a host.
    if matches!(surface, UNREADABLE | PRIVILEGED | EFFECT | NETWORK) {
        return written == surface;
    }
    match family(surface).filter(|_| DIRECTIONAL.contains(&surface)) {
        Some(general) if family(written).is_none() => pattern_matches(written, general),
        _ => written == surface || (has_wildcard(written) && pattern_matches(written, surface)),
    }
}

pub(crate) fn is_path_family(surface: &str) -> bool {
    surface == PATH || surface == EXTERNAL || DIRECTIONAL.contains(&surface)
}

/// Whether the patterns on `surface` are matched against something other than a path.
pub(crate) fn is_textual(surface: &str) -> bool {
    [BASH, MCP, SKILL, WEBFETCH, UNREADABLE, PRIVILEGED, EFFECT, NETWORK, TASK].contains(&surface)
}
