//! Operations on paths that need no file system.

use smallvec::SmallVec;

use super::Platform;

pub(crate) fn join(platform: Platform, folder: &str, path: &str) -> String {
    let path = platform.normalise(path);
    if platform.is_absolute(&path) { path.into_owned() } else { child(folder, &path) }
}

pub(crate) fn child(folder: &str, name: &str) -> String {
    let mut path = String::with_capacity(folder.len() + 1 + name.len());
    path.push_str(folder.trim_end_matches('/'));
    path.push('/');
    path.push_str(name);
    path
}

/// The names between slashes. They are short, so a plain scan beats a searcher.
pub(crate) fn names(path: &str) -> impl Iterator<Item = &str> {
    let mut start = 0;
    path.as_bytes().split(|byte| *byte == b'/').map(move |name| {
        start += name.len() + 1;
        &path[start - name.len() - 1..start - 1]
    })
}

/// Whether `path` starts with a slash, is all known, and has no name that is empty, `.` or `..`.
pub(crate) fn is_plain(path: &str) -> bool {
    let bytes = path.as_bytes();
    let spoils = |at: usize| {
        matches!(bytes[at..], [0, ..] | [b'/'] | [b'/', b'/', ..] | [b'/', b'.'] | [b'/', b'.', b'/', ..])
            || matches!(bytes[at..], [b'/', b'.', b'.'] | [b'/', b'.', b'.', b'/', ..])
    };
    path.starts_with('/') && !bytes.iter().enumerate().any(|(at, byte)| *byte <= b'/' && spoils(at))
}

/// Folds `.`, `..` and doubled slashes. A `..` that climbs out of unknown text is kept.
pub(crate) fn fold_dots(platform: Platform, path: &str) -> String {
    if is_plain(path) {
        return path.to_owned();
    }
    let root = platform.split_root(path);
    let (drive, rest) = root.unwrap_or(("", path));
    let mut names: SmallVec<[&str; 16]> = SmallVec::new();
    for name in self::names(rest) {
        match (name, names.last()) {
            ("" | ".", _) => {}
            ("..", Some(last)) if *last != ".." && !last.contains(super::UNKNOWN) => {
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

/// The length of the whole names that both paths start with.
pub(crate) fn shared_length(left: &str, right: &str) -> usize {
    let same = left.bytes().zip(right.bytes()).take_while(|(left, right)| left == right).count();
    let ends_name = |path: &str| path.as_bytes().get(same).is_none_or(|byte| *byte == b'/');
    if ends_name(left) && ends_name(right) {
        return same;
    }
    left.as_bytes()[..same].iter().rposition(|byte| *byte == b'/').unwrap_or(0)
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

pub(crate) fn has_two_dots(text: &str) -> bool {
    text.as_bytes().array_windows().any(|pair| pair == b"..")
}

/// How many of the path's names are `..`.
pub(crate) fn climbs(path: &str) -> usize {
    if has_two_dots(path) { path.split(['/', ' ', '=']).filter(|name| *name == "..").count() } else { 0 }
}
