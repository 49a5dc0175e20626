//! Patterns for what two patterns both match.

use crate::text::pattern::{forms, literal_prefix, patterns_overlap};

const MOST_RESULTS: usize = 6;
const MOST_STEPS: usize = 20_000;

/// The most general patterns within both, shortest first. Filled with a fresh word, they match little else.
pub(super) fn unify(left: &str, right: &str) -> Vec<String> {
    let (left_start, right_start) = (literal_prefix(left), literal_prefix(right));
    let compatible = left_start.starts_with(right_start) || right_start.starts_with(left_start);
    if !compatible || !patterns_overlap(left, right) {
        return Vec::new();
    }
    let mut found = Vec::new();
    for left in forms(left) {
        for right in forms(right) {
            found.extend(merge(&left.chars().collect::<Vec<_>>(), &right.chars().collect::<Vec<_>>()));
        }
    }
    found.sort_by(|left, right| (left.len(), left).cmp(&(right.len(), right)));
    found.dedup();
    found.truncate(MOST_RESULTS);
    found
}

fn merge(left: &[char], right: &[char]) -> Vec<String> {
    let (mut found, mut open) = (Vec::new(), vec![(0, 0, String::new())]);
    for _ in 0..MOST_STEPS {
        let Some((at_left, at_right, text)) = open.pop() else { break };
        let mut step = |left_by: usize, right_by: usize, char: Option<char>| {
            let mut text = text.clone();
            text.extend(char.filter(|char| *char != '*' || !text.ends_with('*')));
            open.push((at_left + left_by, at_right + right_by, text));
        };
        match (left.get(at_left).copied(), right.get(at_right).copied()) {
            (None, None) => found.push(text),
            (Some('*'), Some('*')) => {
                step(1, 0, Some('*'));
                step(0, 1, Some('*'));
            }
            (Some('*'), other) => {
                step(1, 0, None);
                other.into_iter().for_each(|char| step(0, 1, Some(char)));
            }
            (other, Some('*')) => {
                step(0, 1, None);
                other.into_iter().for_each(|char| step(1, 0, Some(char)));
            }
            (Some('?'), Some(char)) | (Some(char), Some('?')) => step(1, 1, Some(char)),
            (Some(left), Some(right)) if left == right => step(1, 1, Some(left)),
            _ => {}
        }
    }
    found
}
