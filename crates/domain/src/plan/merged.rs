//! Tells the result of a merge from text that a script wrote.

use std::collections::BTreeSet;

/// Whether `result` is one of `versions`, or what git makes of two of them, conflict marks and all.
///
/// A merge adds no line that neither side has, and drops none that both have. Line endings do not count.
pub fn is_merged_from(result: &str, versions: &[String]) -> bool {
    if versions.iter().any(|version| version.lines().eq(result.lines())) {
        return true;
    }
    let sides: Vec<BTreeSet<&str>> = versions.iter().map(|version| version.lines().collect()).collect();
    let mut lines: BTreeSet<&str> = BTreeSet::new();
    let mut is_in_base = false;
    for line in result.lines() {
        if line == "=======" || ["<<<<<<< ", "||||||| ", ">>>>>>> "].iter().any(|it| line.starts_with(it)) {
            is_in_base = line.starts_with('|');
        } else if !is_in_base {
            lines.insert(line);
        } else if !sides.iter().any(|side| side.contains(line)) {
            return false;
        }
    }
    let explains = |ours: &BTreeSet<&str>, theirs: &BTreeSet<&str>| {
        ours != theirs
            && lines.iter().all(|line| ours.contains(line) || theirs.contains(line))
            && ours.intersection(theirs).all(|line| lines.contains(line))
    };
    sides.iter().enumerate().any(|(at, ours)| sides[..at].iter().any(|theirs| explains(ours, theirs)))
}
