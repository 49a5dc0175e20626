//! Tells the result of a merge from text that a script wrote.

use std::collections::{BTreeMap, BTreeSet};

/// Whether `result` is one of `versions`, or what git makes of two of them, conflict marks and all.
///
/// A merge adds no line that neither side has, drops none that both have, and keeps each side's order.
/// Line endings do not count.
pub fn is_merged_from(result: &str, versions: &[String]) -> bool {
    if versions.iter().any(|version| version.lines().eq(result.lines())) {
        return true;
    }
    let sides: Vec<Side<'_>> = versions.iter().map(|version| Side::of(version)).collect();
    let Some(lines) = without_marks(result, &sides) else { return false };
    let present: BTreeSet<&str> = lines.iter().copied().collect();
    let explains = |ours: &Side<'_>, theirs: &Side<'_>| {
        ours != theirs
            && present.iter().all(|line| ours.has(line) || theirs.has(line))
            && ours.0.keys().all(|line| !theirs.has(line) || present.contains(line))
            && keeps_order(&lines, ours, theirs)
    };
    sides.iter().enumerate().any(|(at, ours)| sides[..at].iter().any(|theirs| explains(ours, theirs)))
}

/// Each line of one version, with the numbers at which it stands.
#[derive(PartialEq, Eq)]
struct Side<'a>(BTreeMap<&'a str, Vec<usize>>);

impl<'a> Side<'a> {
    fn of(text: &'a str) -> Self {
        let mut numbers: BTreeMap<&str, Vec<usize>> = BTreeMap::new();
        for (number, line) in text.lines().enumerate() {
            numbers.entry(line).or_default().push(number);
        }
        Self(numbers)
    }

    fn has(&self, line: &str) -> bool {
        self.0.contains_key(line)
    }

    /// How many lines are used up once `line` is found after the first `used`.
    fn past(&self, line: &str, used: usize) -> Option<usize> {
        let numbers = self.0.get(line)?;
        numbers.get(numbers.partition_point(|number| *number < used)).map(|number| number + 1)
    }
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Within {
    Agreement,
    Ours,
    Base,
    Theirs,
}

/// The lines of both sides. It is `None` unless each conflict is marked as git marks one.
fn without_marks<'a>(result: &'a str, sides: &[Side<'_>]) -> Option<Vec<&'a str>> {
    let mut lines = Vec::new();
    let mut within = Within::Agreement;
    for line in result.lines() {
        match within {
            Within::Agreement if line.starts_with("<<<<<<< ") => within = Within::Ours,
            Within::Ours if line.starts_with("||||||| ") => within = Within::Base,
            Within::Ours | Within::Base if line == "=======" => within = Within::Theirs,
            Within::Theirs if line.starts_with(">>>>>>> ") => within = Within::Agreement,
            Within::Base if sides.iter().any(|side| side.has(line)) => {}
            Within::Base => return None,
            _ => lines.push(line),
        }
    }
    (within == Within::Agreement).then_some(lines)
}

/// Whether `lines` can be picked from the two sides while reading each of them once, from the top.
fn keeps_order(lines: &[&str], ours: &Side<'_>, theirs: &Side<'_>) -> bool {
    // How far each side has been read, for every way of picking that no other way beats.
    let mut ways: Vec<(usize, usize)> = vec![(0, 0)];
    for line in lines {
        let steps = |&(left, right): &(usize, usize)| {
            [ours.past(line, left).map(|it| (it, right)), theirs.past(line, right).map(|it| (left, it))]
        };
        ways = ways.iter().flat_map(steps).flatten().collect();
        ways.sort_unstable();
        ways.dedup_by(|later, earlier| later.1 >= earlier.1);
    }
    !ways.is_empty()
}
