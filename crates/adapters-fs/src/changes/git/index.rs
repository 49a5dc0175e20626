//! Git's index, as far as it says what is staged.

use super::Hash;

const HEADER: usize = 12;
/// An entry starts with ten numbers from `stat`. The seventh is the mode.
const STAT: usize = 40;
const MODE: std::ops::Range<usize> = 24..28;

/// Where each entry starts, and where the last one ends.
fn entries(index: &[u8], hash: Hash) -> Option<(Vec<usize>, usize)> {
    let number = |at: usize| index.get(at..)?.first_chunk().copied().map(u32::from_be_bytes);
    let version = number(4).filter(|version| index.starts_with(b"DIRC") && (2..=4).contains(version))?;
    let mut starts = Vec::new();
    let mut end = HEADER;
    for _ in 0..number(8)? {
        let start = end;
        let flags = start + STAT + hash.length();
        let is_extended = index.get(flags)? & 0x40 != 0;
        let mut name = flags + if is_extended { 4 } else { 2 };
        if version == 4 {
            // A number of varying length says how much of the name before this one is dropped.
            name += index.get(name..)?.iter().position(|byte| byte & 0x80 == 0)? + 1;
        }
        end = name + index.get(name..)?.iter().position(|byte| *byte == 0)? + 1;
        if version < 4 {
            end = start + (end - start).next_multiple_of(8);
        }
        starts.push(start);
    }
    (end + hash.length() <= index.len()).then_some((starts, end))
}

/// The names of the objects that are staged. A submodule's commit lies in another repository, and is left out.
pub(in crate::changes) fn staged(index: &[u8], hash: Hash) -> impl Iterator<Item = &[u8]> {
    const SUBMODULE: [u8; 4] = 0o160_000_u32.to_be_bytes();
    let (starts, _) = entries(index, hash).unwrap_or_default();
    let entries = starts.into_iter().map(|start| &index[start..]).filter(|entry| entry[MODE] != SUBMODULE);
    entries.map(move |entry| &entry[STAT..STAT + hash.length()])
}

/// Calls `visit` with the path of each entry.
pub(in crate::changes) fn each_name(index: &[u8], hash: Hash, mut visit: impl FnMut(&[u8])) {
    let (starts, _) = entries(index, hash).unwrap_or_default();
    let mut name = Vec::new();
    for flags in starts.into_iter().map(|start| start + STAT + hash.length()) {
        let mut bytes = index[flags + if index[flags] & 0x40 == 0 { 2 } else { 4 }..].iter().copied();
        let mut dropped = if index[7] == 4 { 0 } else { name.len() };
        while index[7] == 4
            && let Some(byte) = bytes.next()
        {
            dropped = dropped.wrapping_shl(7) | usize::from(byte & 0x7f);
            if byte & 0x80 == 0 {
                break;
            }
            dropped = dropped.wrapping_add(1);
        }
        name.truncate(name.len().saturating_sub(dropped));
        name.extend(bytes.take_while(|byte| *byte != 0));
        visit(&name);
    }
}

/// Clears what `git status` rewrites without staging anything, so that the same staging gives the same bytes.
///
/// The result is a valid index, like one from `git read-tree`. One that cannot be read stays as it is.
pub(in crate::changes) fn forget_stamps(index: &mut Vec<u8>, hash: Hash) -> Option<()> {
    let (starts, end) = entries(index, hash)?;
    let mut needed = Vec::new();
    let mut extensions = &index[end..index.len() - hash.length()];
    while !extensions.is_empty() {
        let size = u32::from_be_bytes(*extensions.get(4..)?.first_chunk()?) as usize;
        let extension = extensions.split_off(..size.checked_add(8)?)?;
        // One whose name starts with a capital is a cache.
        if !extension[0].is_ascii_uppercase() {
            needed.extend_from_slice(extension);
        }
    }
    for start in starts {
        index[start..start + MODE.start].fill(0);
        index[start + MODE.end..start + STAT].fill(0);
    }
    index.truncate(end);
    index.append(&mut needed);
    index.extend(hash.of([index, b""]));
    Some(())
}
