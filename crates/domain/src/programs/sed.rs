//! Reads a `sed` script as far as is needed to find the files and commands that it names.
//!
//! What matters is where each command ends. A script that sed would refuse may be accepted here.

use super::ScriptAction;
use crate::model::access::UNKNOWN;

const BLANKS: [char; 2] = [' ', '\t'];
/// BSD sed reads a longer line in pieces, and takes each piece as a line.
const LONGEST_BSD_LINE: usize = 2047;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Sed {
    Gnu,
    Bsd,
}

impl Sed {
    pub(super) fn actions(self, script: &str) -> Vec<ScriptAction<'_>> {
        let mut actions = Vec::new();
        let was_followed = self.commands(script, &mut actions).is_some();
        let is_unknown = match self {
            Self::Gnu => !was_followed || script.contains(UNKNOWN),
            // It refuses much that GNU sed accepts, and then has done no more than was found.
            Self::Bsd => {
                script.contains(UNKNOWN) || script.lines().any(|line| line.len() >= LONGEST_BSD_LINE)
            }
        };
        actions.extend(is_unknown.then_some(ScriptAction::Unknown));
        actions
    }

    /// `None` at anything that is not a command.
    fn commands<'a>(self, mut rest: &'a str, actions: &mut Vec<ScriptAction<'a>>) -> Option<()> {
        loop {
            rest = rest.trim_start_matches(is_between_commands);
            let Some((command, after)) = first_char(rest) else { return Some(()) };
            rest = match command {
                'e' | 'R' | 'W' | 'T' | 'v' | 'Q' | 'z' | 'F' if self == Self::Bsd => return None,
                '/' => after_regex(after, '/')?,
                '\\' => first_char(after).and_then(|(delimiter, regex)| after_regex(regex, delimiter))?,
                's' => self.substitution(after, actions)?,
                'y' => self.after_transliteration(after)?,
                'r' | 'R' | 'w' | 'W' => {
                    let (file, after) = first_line(after.trim_start_matches(BLANKS));
                    let reads = matches!(command, 'r' | 'R');
                    actions.push(if reads { ScriptAction::Reads(file) } else { ScriptAction::Writes(file) });
                    after
                }
                'e' => {
                    let (script, after) = text_argument(after);
                    actions.push(ScriptAction::Runs(Some(script).filter(|script| !script.is_empty())));
                    // Sed replaces escapes before the shell sees the text.
                    actions.extend(script.contains('\\').then_some(ScriptAction::Runs(None)));
                    after
                }
                'a' | 'i' | 'c' => after_text(after),
                '#' => after_line(after),
                ':' | 'b' | 't' | 'T' | 'v' => self.after_label(after),
                _ if "=dDgGhHlnNpPqQxzF".contains(command) => after,
                _ => return None,
            };
        }
    }

    /// Reads what follows `s`, up to any `w` flag, which is then read as the command of that name.
    fn substitution<'a>(self, text: &'a str, actions: &mut Vec<ScriptAction<'a>>) -> Option<&'a str> {
        let (delimiter, regex) = first_char(text)?;
        let flags = after_delimiter(after_regex(regex, delimiter)?, delimiter)?;
        let after =
            flags.trim_start_matches(|char: char| char.is_ascii_digit() || "gpiImMe \t".contains(char));
        if flags[..flags.len() - after.len()].contains('e') {
            if self == Self::Bsd {
                return None;
            }
            actions.push(ScriptAction::Runs(None));
        }
        Some(after)
    }

    fn after_transliteration(self, text: &str) -> Option<&str> {
        let (delimiter, from) = first_char(text)?;
        let after_part = if self == Self::Bsd { after_regex } else { after_delimiter };
        after_part(from, delimiter)
            .and_then(|to| after_part(to, delimiter))
            // Newer BSD seds see no bracket expression here either.
            .or_else(|| after_delimiter(after_delimiter(from, delimiter)?, delimiter))
    }

    fn after_label(self, text: &str) -> &str {
        match self {
            Self::Gnu => {
                text.trim_start_matches(BLANKS).trim_start_matches(|char| !";\n}# \t".contains(char))
            }
            Self::Bsd => after_line(text),
        }
    }
}

/// Separators, and the parts of an address other than a regular expression.
fn is_between_commands(char: char) -> bool {
    char.is_whitespace() || char.is_ascii_digit() || char == UNKNOWN || ";{}!,$~+IM".contains(char)
}

fn first_char(text: &str) -> Option<(char, &str)> {
    let mut chars = text.chars();
    Some((chars.next()?, chars.as_str()))
}

fn first_line(text: &str) -> (&str, &str) {
    text.split_once('\n').unwrap_or((text, ""))
}

fn after_line(text: &str) -> &str {
    let (_, after) = first_line(text);
    after
}

fn after_text(text: &str) -> &str {
    let (_, after) = text_argument(text);
    after
}

/// The text of `a`, `i`, `c` or `e`, which ends at a line break that is not escaped, and what follows it.
fn text_argument(text: &str) -> (&str, &str) {
    let text = text.trim_start_matches(BLANKS);
    let after = after_delimiter(text, '\n').unwrap_or_default();
    (text[..text.len() - after.len()].trim_end_matches('\n'), after)
}

/// The text after the next `delimiter` that is not escaped.
fn after_delimiter(text: &str, delimiter: char) -> Option<&str> {
    let mut chars = text.chars();
    loop {
        match chars.next()? {
            found if found == delimiter => return Some(chars.as_str()),
            '\\' => drop(chars.next()),
            _ => {}
        }
    }
}

/// As [`after_delimiter`], where a delimiter in a bracket expression does not count.
fn after_regex(text: &str, delimiter: char) -> Option<&str> {
    let mut chars = text.chars();
    loop {
        match chars.next()? {
            found if found == delimiter => return Some(chars.as_str()),
            '\\' => drop(chars.next()),
            '[' => chars = after_bracket(chars.as_str())?.chars(),
            _ => {}
        }
    }
}

/// Where the reader is inside a bracket expression. A class is `[:name:]`, `[.name.]` or `[=name=]`.
#[derive(Clone, Copy)]
enum InBracket {
    Plain,
    MayOpenClass,
    Class(char),
    MayCloseClass(char),
}

/// The text after a bracket expression, whose `[` has been read.
fn after_bracket(set: &str) -> Option<&str> {
    use InBracket::{Class, MayCloseClass, MayOpenClass, Plain};

    let set = set.strip_prefix('^').unwrap_or(set);
    let mut chars = set.strip_prefix(']').unwrap_or(set).chars();
    let mut place = Plain;
    loop {
        place = match (place, chars.next()?) {
            (Plain | MayOpenClass, ']') => return Some(chars.as_str()),
            (Plain | MayOpenClass, '[') => MayOpenClass,
            (MayOpenClass, mark @ (':' | '.' | '=')) => Class(mark),
            (Plain | MayOpenClass, _) | (MayCloseClass(_), ']') => Plain,
            (Class(mark), found) if found == mark => MayCloseClass(mark),
            (MayCloseClass(mark), '[') => MayCloseClass(mark),
            (Class(mark) | MayCloseClass(mark), _) => Class(mark),
        };
    }
}
