//! Operations on paths that need no file system.

use super::Platform;

pub(crate) fn join(platform: Platform, folder: &str, path: &str) -> String {
    let path = platform.normalise(path);
    if platform.is_absolute(&path) { path.into_owned() } else { child(folder, &path) }
}

pub(crate) fn child(folder: &str, name: &str) -> String {
    [folder.trim_end_matches('/'), "/", name].concat()
}

/// Folds `.`, `..` and doubled slashes. A path that starts with unknown text keeps the `..` that climb out of it.
pub(crate) fn fold_dots(platform: Platform, path: &str) -> String {
    let root = platform.split_root(path);
    let (drive, rest) = root.unwrap_or(("", path));
    let mut names: Vec<&str> = Vec::new();
    for name in rest.split('/') {
        match (name, names.last()) {
            ("" | ".", _) => {}
            ("..", Some(last)) if *last != ".." && !last.contains(crate::access::UNKNOWN) => {
                names.pop();
            }
            ("..", None) if root.is_some() => {}
            _ => names.push(name),
        }
    }
    [drive, if root.is_some() { "/" } else { "" }, &names.join("/")].concat()
}

/// The part of `path` below `folder`, which is empty if they are the same.
pub(crate) fn below<'a>(platform: Platform, path: &'a str, folder: &str) -> Option<&'a str> {
    let folder = folder.trim_end_matches('/');
    if platform == Platform::Linux {
        let rest = path.strip_prefix(folder)?;
        return if rest.is_empty() { Some(rest) } else { rest.strip_prefix('/') };
    }
    let depth = folder.split('/').count();
    let mut names = path.splitn(depth + 1, '/');
    let same = folder
        .split('/')
        .all(|wanted| names.next().is_some_and(|name| platform.fold(name) == platform.fold(wanted)));
    same.then(|| names.next().unwrap_or(""))
}

pub(crate) fn file_name(path: &str) -> &str {
    path.trim_end_matches('/').rsplit('/').next().unwrap_or(path)
}

pub(crate) fn parent(path: &str) -> &str {
    match path.trim_end_matches('/').rsplit_once('/') {
        Some(("", _)) => "/",
        Some((parent, _)) => parent,
        None => "",
    }
}

/// How many of the path's names are `..`.
pub(crate) fn climbs(path: &str) -> usize {
    if path.contains("..") { path.split(['/', ' ', '=']).filter(|name| *name == "..").count() } else { 0 }
}
