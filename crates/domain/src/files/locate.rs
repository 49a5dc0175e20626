//! Turns a path as a call gives it into a [`PathAccess`].

use super::{Entry, Resolver, copies, credentials};
use crate::model::access::{Certainty, Direction, PathAccess, Reach, UNKNOWN};
use crate::model::settings::Settings;
use crate::text::path_text;
use crate::text::pattern::{expand_home, has_wildcard, pattern_matches};

const STREAMS: [&str; 8] = ["null", "stdin", "stdout", "stderr", "tty", "zero", "random", "urandom"];

/// How a path is used.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) struct Usage {
    pub direction: Direction,
    pub reach: Reach,
    pub certainty: Certainty,
    /// Whether unknown text in it could put a write anywhere.
    pub may_stray: bool,
    /// Whether a redirect opens it.
    pub by_redirect: bool,
}

impl Usage {
    pub(crate) const fn new(direction: Direction, reach: Reach) -> Self {
        Self { direction, reach, certainty: Certainty::Sure, may_stray: false, by_redirect: false }
    }
}

/// Whether `path` is a device or a descriptor, which holds no file's content.
pub(crate) fn is_stream(path: &str) -> bool {
    let descriptor = path.strip_prefix("/dev/fd/").or_else(|| path.strip_prefix("/proc/self/fd/"));
    descriptor.is_some_and(|number| number.bytes().all(|byte| byte.is_ascii_digit() || byte == 0))
        || path.strip_prefix("/dev/").is_some_and(|device| STREAMS.contains(&device))
}

/// The access, and what is there: [`Entry::Unknown`] if the path cannot be resolved.
pub(crate) fn locate(
    resolver: &Resolver<'_>,
    settings: &Settings,
    cwd: &str,
    path: &str,
    usage: Usage,
) -> (PathAccess, Entry) {
    let platform = resolver.platform();
    let joined =
        if path.starts_with(UNKNOWN) { path.to_owned() } else { path_text::join(platform, cwd, path) };
    // The probe would answer for its own process, not for the one that runs the call.
    let joined = match ["/proc/self/cwd", "/proc/thread-self/cwd"]
        .iter()
        .find_map(|own| path_text::below(platform, &joined, own))
    {
        Some(rest) => path_text::child(cwd, rest),
        None => joined,
    };
    let name = path_text::file_name(&joined);
    let (resolved, entry) =
        if usage.reach == Reach::Removal && !joined.ends_with('/') && !matches!(name, "." | "..") {
            // Removing or moving a link leaves its target alone.
            let folder = resolver.resolve(path_text::parent(&joined));
            let path =
                if folder.path.is_empty() { name.to_owned() } else { path_text::child(&folder.path, name) };
            (path, if folder.entry == Entry::Unknown { Entry::Unknown } else { Entry::File })
        } else {
            let resolved = resolver.resolve(&joined);
            (resolved.path.clone(), resolved.entry.clone())
        };

    let computed = joined.contains(UNKNOWN);
    let climbs_blindly = computed && (path_text::climbs(path) > 0 || path_text::climbs(&resolved) > 0);
    let inside = path_text::below(platform, &resolved, resolver.root());
    let strays = climbs_blindly || (computed && (usage.may_stray || settings.strict_paths == Some(true)));
    let outside = strays || (inside.is_none() && platform.is_absolute(&resolved));
    let lexical = if resolved == joined { joined } else { path_text::fold_dots(platform, &joined) };
    let counts_as_write =
        usage.by_redirect && usage.direction.writes() && settings.redirects_as_writes == Some(true);
    let changes_guarded = usage.direction.writes()
        && !computed
        && resolver.guards().cover(resolver, &[&resolved, &lexical], usage.reach);
    let mut access = PathAccess {
        relative: inside.filter(|rest| !rest.is_empty()).map(str::to_owned),
        written: written_spellings(resolver, path, &lexical, &resolved),
        direction: usage.direction,
        reach: usage.reach,
        certainty: usage.certainty,
        outside,
        infrastructure: outside
            && !strays
            && usage.direction == Direction::Read
            && is_infrastructure(resolver, settings, &resolved),
        guarded: changes_guarded || credentials::are_reached(resolver, &resolved, usage.reach),
        tool: counts_as_write.then(|| "write".to_owned()),
        omission: None,
        computed_by: None,
        is_from_template: false,
        checkout: None,
        resolved,
    };
    if outside && !computed && !access.infrastructure && usage.direction == Direction::Read {
        access.checkout = resolver.checkout_around(&access.resolved).map(str::to_owned);
    }
    if let Some(counterpart) = copies::counterpart(resolver.workspace, &access.resolved) {
        if access.written.is_empty() {
            access.written.push(lexical);
        }
        access.written.extend(path_text::below(platform, &counterpart, resolver.root()).map(str::to_owned));
        access.written.push(counterpart);
    }
    if climbs_blindly {
        // No allow may vouch for where this ends up.
        let resolved = std::mem::replace(&mut access.resolved, UNKNOWN.to_string());
        access.written.extend([resolved].into_iter().chain(access.relative.take()));
    }
    (access, entry)
}

/// The spellings that differ from the resolved ones, or none if there is no other way to see this path.
fn written_spellings(resolver: &Resolver<'_>, path: &str, lexical: &str, resolved: &str) -> Vec<String> {
    let (workspace, platform) = (resolver.workspace, resolver.platform());
    let relative = [&workspace.root, resolver.root()]
        .into_iter()
        .find_map(|root| path_text::below(platform, lexical, root));
    let plain = path.trim_start_matches("./").trim_end_matches('/');
    if lexical == resolved && (plain == lexical || Some(plain) == relative) && !path.contains(UNKNOWN) {
        return Vec::new();
    }
    let mut spellings = vec![lexical.to_owned(), platform.normalise(plain).into_owned()];
    spellings.extend(relative.map(str::to_owned));
    if let Some((_, tail)) = path.rsplit_once(UNKNOWN) {
        // The unknown text may be empty, the project or the home folder.
        let without: Vec<String> = spellings.iter().map(|it| it.replace(UNKNOWN, "")).collect();
        spellings.extend(without.into_iter().filter(|it| !it.is_empty() && !it.ends_with('/')));
        if let Some(tail) = tail.strip_prefix('/').filter(|_| path.starts_with(UNKNOWN)) {
            spellings.extend([tail.to_owned(), path_text::child(&workspace.home, tail)]);
            let above_root = workspace.checkout.as_ref().filter(|checkout| **checkout != workspace.root);
            spellings.extend(above_root.map(|checkout| path_text::child(checkout, tail)));
        }
    }
    spellings.retain(|it| !it.is_empty());
    spellings.dedup();
    spellings
}

fn is_infrastructure(resolver: &Resolver<'_>, settings: &Settings, path: &str) -> bool {
    let (workspace, platform) = (resolver.workspace, resolver.platform());
    let holds = |folder: &str| {
        if resolver.is_direct(folder) {
            return path_text::below(platform, path, folder).is_some();
        }
        let folder = resolver.named_folder(folder);
        !folder.is_planted && path_text::below(platform, path, &folder.real.path).is_some()
    };
    let configured = settings.infrastructure_paths.iter().flatten().any(|entry| {
        let entry = expand_home(entry, &workspace.home).unwrap_or_else(|| entry.clone());
        if has_wildcard(&entry) {
            pattern_matches(&platform.fold(&entry), &platform.fold(path))
        } else {
            holds(&path_text::join(platform, &workspace.root, &entry))
        }
    });
    let is_log = path.contains("/pi-permission-system/logs");
    !is_log && (configured || workspace.infrastructure.iter().any(|folder| holds(folder)))
}
