//! The files that a shell glob names.

use super::{Entry, Resolver};
use crate::model::limits::{MAX_EXPANSION, MAX_WORK};
use crate::text::glob::{GlobOptions, NameGlob};
use crate::text::path_text;

/// The paths that `glob` can name from `cwd`, spelled as bash would, or `None` if there are too many.
///
/// A literal name after the last wildcard need not exist, since an earlier command may create it.
/// The cost of the search is added to `work`.
pub(crate) fn expand_glob(
    resolver: &Resolver<'_>,
    cwd: &str,
    glob: &str,
    options: GlobOptions,
    work: &mut usize,
) -> Option<Vec<String>> {
    let resolve = |path: &str| resolver.resolve(&path_text::join(resolver.platform(), cwd, path));
    // Each ends with a slash, or is empty.
    let mut prefixes = vec![String::new()];
    let mut names = glob.split('/').peekable();
    while let Some(name) = names.next() {
        let separator = if names.peek().is_some() { "/" } else { "" };
        let name_glob = NameGlob::new(name);
        let literal = name_glob.literal();
        if let Some(literal) = literal {
            *work += prefixes.len() * (literal.len() + 1);
            if *work > MAX_WORK {
                return None;
            }
            prefixes.iter_mut().for_each(|prefix| prefix.extend([&literal, separator]));
            continue;
        }
        let recurses = options.recurses && name == "**";
        let options = GlobOptions { matches_hidden: options.matches_hidden || name.contains('('), ..options };
        let mut found = if recurses && separator == "/" { prefixes.clone() } else { Vec::new() };
        while let Some(prefix) = prefixes.pop() {
            let entries = resolver.list(&resolve(&prefix).path);
            *work += cwd.len() + prefix.len() + entries.len() * (8 + name_glob.length() / 8);
            if *work > MAX_WORK {
                return None;
            }
            for entry in entries.iter().filter(|entry| name_glob.matches(entry, options)) {
                let path = [prefix.as_str(), entry].concat();
                let folder = (recurses || separator == "/")
                    .then(|| resolve(&path))
                    .filter(|it| it.entry == Entry::Folder);
                if recurses
                    && folder.as_ref().is_some_and(|it| it.links.len() == resolve(&prefix).links.len())
                {
                    prefixes.push(format!("{path}/"));
                }
                if separator.is_empty() || folder.is_some() {
                    found.push(path + separator);
                }
            }
            if found.len() > MAX_EXPANSION {
                return None;
            }
        }
        prefixes = found;
    }
    Some(prefixes)
}
