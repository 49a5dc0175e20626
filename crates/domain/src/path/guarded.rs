//! Whether a write reaches one of the workspace's guarded files.

use super::{Resolver, text};
use crate::access::Reach;

pub(super) fn is_guarded(resolver: &Resolver<'_>, spellings: &[&str; 2], reach: Reach) -> bool {
    let (workspace, platform) = (resolver.workspace, resolver.platform());
    let holds = |folder: &str, path: &str| text::below(platform, path, folder).is_some();
    let is_top = |path: &str| {
        [&workspace.root, &workspace.home]
            .iter()
            .any(|top| holds(path, top) || holds(path, &resolver.resolve(top).path))
    };
    // `part` is `path`, or for a relative entry its end.
    let touches = |path: &str, part: &str, guarded: &str| {
        holds(guarded, part) || (reach != Reach::Creation && holds(part, guarded) && !is_top(path))
    };
    let linked = resolver.guarded_elsewhere.get_or_init(|| real_places(resolver));
    let distinct = &spellings[..if spellings[0] == spellings[1] { 1 } else { 2 }];
    distinct.iter().any(|path| {
        let folded = platform.fold(path);
        let slashes = folded.bytes().enumerate().filter(|(_, byte)| *byte == b'/');
        let ends: Vec<&str> = slashes.filter_map(|(at, _)| folded.get(at + 1..)).collect();
        workspace.guarded.iter().chain(linked).any(|guarded| match platform.is_absolute(guarded) {
            true => touches(path, path, &platform.normalise(guarded)),
            false => ends
                .iter()
                .any(|end| end.bytes().next() == guarded.bytes().next() && touches(path, end, guarded)),
        })
    })
}

/// Where the guarded files really are, for those that a link or `..` leads away from.
fn real_places(resolver: &Resolver<'_>) -> Vec<String> {
    let (mut places, mut absolute, mut missing) = (Vec::new(), String::new(), String::new());
    for guarded in &resolver.workspace.guarded {
        absolute.clear();
        if !resolver.platform().is_absolute(guarded) {
            absolute.extend([resolver.root().trim_end_matches('/'), "/"]);
        }
        absolute.push_str(&resolver.platform().normalise(guarded));
        // Neighbours in the list often lie below one folder that does not exist.
        if !missing.is_empty() && absolute.starts_with(&missing) && text::is_folded(&absolute) {
            continue;
        }
        match resolver.direct_part(&absolute) {
            Some(length) => missing = [&absolute[..length], "/"].concat(),
            None => places.push(resolver.resolve(&absolute).path.clone()),
        }
        if missing.len() > absolute.len() {
            missing.clear();
        }
    }
    places
}
