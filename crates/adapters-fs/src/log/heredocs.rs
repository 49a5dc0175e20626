//! Leaves the bodies of heredocs out of the log, since an agent writes whole files with them.
//!
//! It goes by the text, not by a parse, because a heredoc may stand in a quoted script or in a message's excerpt.

/// A comment, so that the command can still be replayed.
const IN_PLACE_OF_BODY: &str = "# …\n";

struct Delimiter<'a> {
    word: &'a str,
    /// Whether it could hardly be the operand of a shift, as in `a << b`.
    is_unmistakable: bool,
}

/// The delimiters of the heredocs that `line` opens.
fn delimiters(line: &str) -> impl Iterator<Item = Delimiter<'_>> {
    line.match_indices("<<").filter_map(|(at, _)| {
        let rest = &line[at + 2..];
        if rest.starts_with('<') || line[..at].ends_with('<') {
            return None;
        }
        let spaced = rest.strip_prefix('-').unwrap_or(rest).trim_start_matches([' ', '\t']);
        let bare = spaced.trim_start_matches(['\'', '"', '\\']);
        let is_quoted = spaced[..spaced.len() - bare.len()].contains(['\'', '"']);
        let ends = |char: char| "'\"\\\r\n".contains(char) || (!is_quoted && " \t;|&<>()".contains(char));
        let word = bare.split(ends).next().filter(|word| !word.is_empty())?;
        let is_capitals = word.contains(char::is_uppercase) && !word.contains(char::is_lowercase);
        let is_arithmetic = line[..at].contains("((") && bare[word.len()..].contains("))");
        Some(Delimiter { word, is_unmistakable: is_quoted || (is_capitals && !is_arithmetic) })
    })
}

/// Where in `text` the line starts that ends a heredoc.
fn end_of_body(text: &str, word: &str) -> Option<usize> {
    let starts = || std::iter::once(0).chain(text.match_indices('\n').map(|(at, _)| at + 1));
    let after_word = |start: usize| text[start..].trim_start_matches('\t').strip_prefix(word);
    let is_alone = |rest: &str| rest.is_empty() || rest.starts_with('\n') || rest.starts_with("\r\n");
    // The quote or the substitution around it may close on the same line.
    let is_closed = |rest: &str| rest.starts_with(['\'', '"', ')', '`']);
    let find = |test: &dyn Fn(&str) -> bool| starts().find(|start| after_word(*start).is_some_and(test));
    find(&is_alone).or_else(|| find(&is_closed))
}

/// `text` without the bodies of its heredocs, if it has any.
pub(super) fn without_bodies(text: &str) -> Option<String> {
    /// Each search for an end reads the rest of the text. After this many, the rest is left out.
    const MOST_SEARCHES: usize = 64;
    if !text.contains("<<") {
        return None;
    }
    let mut kept = String::new();
    let mut rest = text;
    let mut searches = 0;
    while let Some((line, after)) = rest.split_once('\n') {
        kept.extend([line, "\n"]);
        rest = after;
        let mut is_first = true;
        for Delimiter { word, is_unmistakable } in delimiters(line).take(MOST_SEARCHES + 1) {
            if !is_first {
                // The body of a line's next heredoc starts after the line that ended the last.
                let (end, after) = rest.split_at(rest.find('\n').map_or(rest.len(), |at| at + 1));
                kept.push_str(end);
                rest = after;
            }
            searches += 1;
            let end = if searches > MOST_SEARCHES { Some(rest.len()) } else { end_of_body(rest, word) };
            let Some(end) = end.or(is_unmistakable.then_some(rest.len())) else { continue };
            kept.push_str(if end == 0 { "" } else { IN_PLACE_OF_BODY });
            rest = &rest[end..];
            is_first = false;
        }
    }
    kept.push_str(rest);
    (kept != text).then_some(kept)
}
