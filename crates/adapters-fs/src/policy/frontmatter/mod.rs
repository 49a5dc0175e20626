//! The `permission` block of an agent file.
//!
//! These files are often not YAML: `*: ask` would be an alias, and other fields hold free text. So the
//! block is found and read by indentation, as Pi users know it. A near miss never drops a deny in silence.

mod block;
mod line;

use sayso_domain::{Rule, closest};

use super::document::{Document, Member, Value};
use super::permission::{self, Keep};
use line::Line;

const KEY: &str = "permission";

/// Adds the file's rules. It has none if it has no `permission` block.
pub(super) fn read(document: &mut Document<'_>, rules: &mut Vec<Rule>) {
    let lines = line::lines(document.text);
    let (frontmatter, body) = split(&lines);
    let margin = frontmatter.first().map_or(0, |line| line.indent);
    let mut has_block = false;
    for field in frontmatter.chunk_by(|_, next| next.continues(margin)) {
        if field[0].key() != Some(KEY) {
            other_field(field, margin, document, rules);
            continue;
        }
        let Some(member) = block::read(field, document) else { continue };
        if has_block {
            document.error(&member.key_range, "duplicate key `permission`", "keep one of the two");
        }
        permission::read(&member.node, Keep::denies_if(has_block), document, rules);
        has_block = true;
    }
    if !has_block {
        misplaced_block(body, document, rules);
    }
}

/// The lines between the opening `---` and the closing one, and those after it.
fn split<'l, 't>(lines: &'l [Line<'t>]) -> (Vec<Line<'t>>, &'l [Line<'t>]) {
    let Some((_, rest)) = lines.split_first().filter(|(first, _)| first.text == "---") else {
        return (Vec::new(), lines);
    };
    let end = rest.iter().position(|line| line.indent == 0 && matches!(line.text, "---" | "..."));
    let (inside, body) = rest.split_at(end.unwrap_or(rest.len()));
    (inside.iter().copied().filter(|line| !line.is_comment()).collect(), body)
}

/// Another field is none of our business, unless it holds rules.
fn other_field(field: &[Line<'_>], margin: usize, document: &mut Document<'_>, rules: &mut Vec<Rule>) {
    if field[0].opens_free_text() {
        return;
    }
    let mut rest = field;
    while let Some(line) = rest.first() {
        let mut length = 1;
        if resembles_key(line) {
            length = block::length(rest);
            let fault = match line.key() {
                Some(key) if line.indent <= margin => format!("`{key}` is not `{KEY}`"),
                _ => "this block is indented under another field".to_owned(),
            };
            let fix = "write `permission:` at the start of the line";
            near_miss(&rest[..length], &fault, fix, document, rules);
        } else if line.denies() && line.key() != Some("description") {
            let fix = "indent it under `permission:`";
            document.error(&line.range(), "this deny is outside the `permission` block", fix);
        }
        rest = &rest[length..];
    }
}

/// Looks for a block that was meant as frontmatter, as when a title stands above it.
fn misplaced_block(body: &[Line<'_>], document: &mut Document<'_>, rules: &mut Vec<Rule>) {
    let mut is_example = false;
    for (at, line) in body.iter().enumerate() {
        if line.text.starts_with("```") || line.text.starts_with("~~~") {
            // A file that opens with a fence was pasted whole from a page.
            is_example = !is_example && at > 0;
        } else if !is_example && resembles_key(line) {
            let rest: Vec<Line<'_>> = body[at..].iter().copied().filter(|line| !line.is_comment()).collect();
            let fault = "this block is not in the frontmatter";
            let fix = "start the file with `---`, then the block, then `---`";
            if near_miss(&rest[..block::length(&rest)], fault, fix, document, rules) {
                return;
            }
        } else if !is_example && line.text.starts_with("[permission") {
            let fix = "write `permission:` and its rules between two lines of `---`";
            return document.error(&line.range(), "an agent file's rules are not written in TOML", fix);
        }
    }
}

fn resembles_key(line: &Line<'_>) -> bool {
    line.key().is_some_and(|key| closest(key, [KEY]).is_some())
}

/// Keeps the denies of a block that is not quite the `permission` block. Returns whether it held rules.
fn near_miss(
    lines: &[Line<'_>],
    fault: &str,
    fix: &str,
    document: &mut Document<'_>,
    rules: &mut Vec<Rule>,
) -> bool {
    if !lines.iter().any(Line::holds_action) {
        return false;
    }
    let message = format!("{fault}, so only its denies count");
    // An ask that is dropped would let the call run.
    if lines.iter().any(Line::asks) {
        document.error(&lines[0].range(), message, fix);
    } else {
        document.warn(&lines[0].range(), message, fix);
    }
    if let Some(Member { node, .. }) = block::read(lines, document)
        && (matches!(node.value, Value::Map(_)) || lines.iter().any(Line::denies))
    {
        permission::read(&node, Keep::Denies, document, rules);
    }
    true
}
