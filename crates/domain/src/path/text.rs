//! Operations on paths that need no file system.

use super::Platform;

pub(crate) fn join(platform: Platform, folder: &str, path: &str) -> String {
    let path = platform.normalise(path);
    if platform.is_absolute(&path) { path.into_owned() } else { child(folder, &path) }
}

pub(crate) fn child(folder: &str, name: &str) -> String {
    [folder.trim_end_matches('/'), "/", name].concat()
}

/// The names between slashes. They are short, so a plain scan beats a searcher.
pub(super) fn names(path: &str) -> impl Iterator<Item = &str> {
    let mut start = 0;
    path.as_bytes().split(|byte| *byte == b'/').map(move |name| {
        start += name.len() + 1;
        &path[start - name.len() - 1..start - 1]
    })
}

/// Whether no name after the first is empty, `.` or `..`.
pub(super) fn is_folded(path: &str) -> bool {
    path.as_bytes().split(|byte| *byte == b'/').skip(1).all(|name| !matches!(name, b"" | b"." | b".."))
}

/// Folds `.`, `..` and doubled slashes. A path that starts with unknown text keeps the `..` that climb out of it.
pub(crate) fn fold_dots(platform: Platform, path: &str) -> String {
    let root = platform.split_root(path);
    if path.starts_with('/') && is_folded(path) {
        return path.to_owned();
    }
    let (drive, rest) = root.unwrap_or(("", path));
    let mut names: Vec<&str> = Vec::new();
    for name in self::names(rest) {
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
    let folder = if folder.ends_with('/') { folder.trim_end_matches('/') } else { folder };
    if platform == Platform::Linux {
        let (start, rest) = path.split_at_checked(folder.len())?;
        return if rest.is_empty() { Some(rest) } else { rest.strip_prefix('/') }.filter(|_| start == folder);
    }
    let depth = folder.split('/').count();
    let mut names = path.splitn(depth + 1, '/');
    let same = folder
        .split('/')
        .all(|wanted| names.next().is_some_and(|name| platform.fold(name) == platform.fold(wanted)));
    same.then(|| names.next().unwrap_or(""))
}

pub(crate) fn file_name(path: &str) -> &str {
    let path = path.trim_end_matches('/');
    path.bytes().rposition(|byte| byte == b'/').map_or(path, |slash| &path[slash + 1..])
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
