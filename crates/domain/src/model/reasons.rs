//! Words the reasons for a verdict so that each is given once.

/// The reason for a part that meets only the fallback which nobody has set.
pub const NO_RULE: &str = "no rule covers it";

/// One line from pairs of a subject and its reason. Subjects that share a reason stand together before it.
///
/// That no rule covers a subject is said only if nothing else is said of it. An empty subject is left out.
pub fn reasons_in_one_line(parts: &[(String, String)]) -> String {
    let has_other_reason = |subject: &str| parts.iter().any(|(it, why)| it == subject && why != NO_RULE);
    let mut reasons: Vec<(&str, Vec<&str>)> = Vec::new();
    for (subject, why) in parts.iter().filter(|(subject, why)| why != NO_RULE || !has_other_reason(subject)) {
        match reasons.iter_mut().find(|(known, _)| known == why) {
            Some((_, subjects)) if subjects.contains(&subject.as_str()) => {}
            Some((_, subjects)) => subjects.push(subject),
            None => reasons.push((why, vec![subject])),
        }
    }
    let clause = |group: &[(&str, Vec<&str>)]| {
        let whys = Vec::from_iter(group.iter().map(|(why, _)| *why)).join("; ");
        let subjects = group[0].1.join(", ");
        if subjects.is_empty() { whys } else { format!("{subjects}: {whys}") }
    };
    Vec::from_iter(reasons.chunk_by(|one, next| one.1 == next.1).map(clause)).join("; ")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_reason_is_given_once() {
        let cases: [(&[(&str, &str)], &str); 6] = [
            (&[("a", "pushes"), ("b", "pushes"), ("a", "pushes")], "a, b: pushes"),
            (&[("a", "pushes"), ("a", "destroys")], "a: pushes; destroys"),
            (&[("a", "pushes"), ("b", "deletes"), ("c", "pushes")], "a, c: pushes; b: deletes"),
            (&[("a", NO_RULE), ("a", "pushes")], "a: pushes"),
            (&[("a", NO_RULE), ("b", "pushes")], "a: no rule covers it; b: pushes"),
            (&[("", "too long")], "too long"),
        ];
        for (parts, line) in cases {
            let owned = parts.iter().map(|(subject, why)| (subject.to_string(), why.to_string()));
            assert_eq!(reasons_in_one_line(&Vec::from_iter(owned)), line);
        }
    }
}
