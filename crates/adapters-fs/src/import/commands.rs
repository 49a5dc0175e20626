//! Patterns for a command's whole text. Here each simple command is matched by itself, without its redirects.

use sayso_domain::Action;
use sayso_domain::surface::{BASH, PATH_READ, PATH_WRITE};

use super::draft::Draft;

const APART: &str = "each command is matched by itself, without its redirects";

/// Adds the rules that stand for `pattern`. `written` is how the source spells it.
pub(super) fn add(written: &str, pattern: &str, action: Action, draft: &mut Draft) {
    let pattern = pattern.trim();
    let operators = operators(pattern);
    let Some(&first) = operators.first() else { return draft.add(BASH, &single_spaced(pattern), action) };
    if action == Action::Allow {
        return draft.give_up(written, action, &[], APART);
    }
    let is_pipeline = operators.iter().all(|&at| pattern[at..].starts_with('|')) && !pattern.contains("||");
    if is_pipeline {
        let stages: Vec<String> = split_at(pattern, &operators).into_iter().map(single_spaced).collect();
        let stages: Vec<&str> = stages.iter().map(|it| if it.is_empty() { "*" } else { it }).collect();
        return draft.add(BASH, &stages.join(" | "), action);
    }
    let program = pattern[..first].trim_end_matches(|char: char| char.is_ascii_digit()).trim();
    let names_program = !program.trim_matches(['*', ' ']).is_empty();
    if let Some((surface, target)) = redirect(&pattern[first..]) {
        if names_program {
            draft.omit(written, format!("{APART}, so it holds for every use of \"{target}\""));
        }
        return draft.add(surface, target, action);
    }
    if names_program {
        let program = format!("{} *", single_spaced(program).trim_end_matches(" *"));
        draft.omit(written, format!("{APART}, so \"{program}\" asks"));
        draft.add(BASH, &program, Action::Ask);
    } else if pattern[first..].trim_matches(['>', '*', ' ', '&']).is_empty() && pattern.contains('>') {
        draft.omit(written, format!("{APART}, so every write asks"));
        draft.rules.insert(0, sayso_domain::Rule::new(PATH_WRITE, "*", Action::Ask));
    } else {
        draft.give_up(written, action, &[BASH], APART);
    }
}

/// The places of the shell's operators outside quotes.
fn operators(pattern: &str) -> Vec<usize> {
    let mut found = Vec::new();
    let mut quote = None;
    let mut chars = pattern.char_indices();
    while let Some((at, char)) = chars.next() {
        match (quote, char) {
            (None | Some('"'), '\\') => drop(chars.next()),
            (None, '"' | '\'') => quote = Some(char),
            (None, '|' | ';' | '&' | '>' | '<' | '\n') => found.push(at),
            _ if quote == Some(char) => quote = None,
            _ => {}
        }
    }
    found
}

fn split_at<'a>(pattern: &'a str, operators: &[usize]) -> Vec<&'a str> {
    let starts = std::iter::once(0).chain(operators.iter().map(|at| at + 1));
    let ends = operators.iter().copied().chain([pattern.len()]);
    starts.zip(ends).map(|(start, end)| &pattern[start..end]).collect()
}

fn single_spaced(pattern: &str) -> String {
    if pattern.contains(['"', '\'']) {
        return pattern.trim().to_owned();
    }
    pattern.split_whitespace().collect::<Vec<_>>().join(" ")
}

/// The surface and the file of a lone redirect, such as `> /dev/*`, if it names one.
fn redirect(text: &str) -> Option<(&'static str, &str)> {
    let text = text.strip_prefix('&').unwrap_or(text);
    let surface = match text.chars().next()? {
        '>' => PATH_WRITE,
        '<' if !text.starts_with("<<") => PATH_READ,
        _ => return None,
    };
    let target = text.trim_start_matches(['>', '<']).trim();
    let target = target.strip_suffix(" *").unwrap_or(target);
    // In `>* /etc/*` and `>*/etc/*`, the star stands for a space or a second `>`.
    let bare = target.trim_start_matches('*').trim_start();
    let target = if bare.starts_with(['/', '~']) { bare } else { target };
    let is_file =
        !target.trim_matches('*').is_empty() && !target.contains([' ', '|', ';', '&', '>', '<', '(']);
    is_file.then_some((surface, target))
}
