//! The files and commands that a `sed` or `awk` script names.

use crate::access::UNKNOWN;

#[derive(Debug, PartialEq, Eq)]
pub(crate) enum Effect<'a> {
    Reads(&'a str),
    Writes(&'a str),
    /// With the command, unless it comes from the data.
    Runs(Option<&'a str>),
    /// Text that looks like a command, in a script that is not parsed.
    MayRun(&'a str),
    /// Something that could not be followed, which may write anywhere.
    Unknown,
}

pub(crate) fn sed_effects(script: &str) -> Vec<Effect<'_>> {
    let mut effects = Vec::from_iter(script.contains(UNKNOWN).then_some(Effect::Unknown));
    if sed_commands(script, &mut effects).is_none() {
        effects.push(Effect::Unknown);
    }
    effects
}

/// `None` at anything that is not a command known here.
fn sed_commands<'a>(mut rest: &'a str, effects: &mut Vec<Effect<'a>>) -> Option<()> {
    let line = |text: &'a str| text.split_once('\n').unwrap_or((text, ""));
    loop {
        rest = rest.trim_start_matches(|char: char| {
            char.is_whitespace() || char.is_ascii_digit() || ";{}!,$~+IM\0".contains(char)
        });
        let mut chars = rest.chars();
        let Some(command) = chars.next() else { return Some(()) };
        rest = chars.as_str();
        rest = match command {
            '/' => delimited(rest, '/', true)?,
            '\\' => chars.next().and_then(|delimiter| delimited(chars.as_str(), delimiter, true))?,
            's' | 'y' => {
                let delimiter = chars.next()?;
                let flags =
                    delimited(delimited(chars.as_str(), delimiter, command == 's')?, delimiter, false)?;
                let after =
                    flags.trim_start_matches(|char: char| char.is_ascii_digit() || "gpiImMe ".contains(char));
                effects.extend(
                    flags.get(..flags.len() - after.len())?.contains('e').then_some(Effect::Runs(None)),
                );
                after
            }
            'r' | 'R' | 'w' | 'W' | 'e' => {
                let (argument, after) = line(rest);
                effects.push(match (command, argument.trim_start()) {
                    ('e', command) => Effect::Runs(Some(command).filter(|command| !command.is_empty())),
                    ('r' | 'R', file) => Effect::Reads(file),
                    (_, file) => Effect::Writes(file),
                });
                after
            }
            'a' | 'i' | 'c' => {
                let mut text = line(rest);
                while text.0.ends_with('\\') {
                    text = line(text.1);
                }
                text.1
            }
            '#' => line(rest).1,
            ':' | 'b' | 't' | 'T' | 'v' => {
                rest.trim_start_matches(' ').trim_start_matches(|char: char| !";\n} ".contains(char))
            }
            _ if "=dDgGhHlnNpPqQxzF".contains(command) => rest,
            _ => return None,
        };
    }
}

/// The text after the next unescaped `delimiter`.
fn delimited(text: &str, delimiter: char, is_regex: bool) -> Option<&str> {
    let mut chars = text.chars();
    loop {
        match chars.next()? {
            found if found == delimiter => return Some(chars.as_str()),
            '\\' => drop(chars.next()),
            '[' if is_regex => {
                chars = after_bracket(chars.as_str())?.chars();
            }
            _ => {}
        }
    }
}

/// The text after a bracket expression, whose `[` has been read.
fn after_bracket(set: &str) -> Option<&str> {
    let set = set.strip_prefix('^').unwrap_or(set);
    let mut rest = set.strip_prefix(']').unwrap_or(set);
    loop {
        rest = rest.get(rest.find(['[', ']'])?..)?;
        rest = match rest.get(..2) {
            Some("[:") => rest.get(2..)?.split_once(":]")?.1,
            Some("[.") => rest.get(2..)?.split_once(".]")?.1,
            Some("[=") => rest.get(2..)?.split_once("=]")?.1,
            _ if rest.starts_with(']') => return rest.get(1..),
            _ => rest.get(1..)?,
        };
    }
}

/// An awk program is not parsed. This finds the marks of one that does more than print.
pub(crate) fn awk_effects(script: &str) -> Vec<Effect<'_>> {
    let printed =
        script.split("print").skip(1).map(|rest| rest.split([';', '}', '\n']).next().unwrap_or(rest));
    let redirects: Vec<&str> =
        printed.filter_map(|statement| statement.rsplit_once('>')).map(|(_, target)| target.trim()).collect();
    // In `> prefix "name"`, the prefix may be empty.
    let files = redirects.iter().filter_map(|target| {
        let (before, file) = target.strip_suffix('"')?.split_once('"')?;
        (!file.contains('"') && (before.is_empty() || !file.starts_with('/'))).then_some(file)
    });
    let pipes = script.contains("| \"")
        || script.contains("|\"")
        || (script.contains('|') && script.contains("getline"));
    let does_more = !redirects.is_empty()
        || pipes
        || script.contains("system")
        || script.contains("@load")
        || script.contains("@include");
    let commands = script.split("system(\"").skip(1).filter_map(|rest| Some(rest.split_once("\")")?.0));
    let commands = commands.filter(|command| !command.contains(['"', '\\'])).map(Effect::MayRun);
    files.map(Effect::Writes).chain(commands).chain(does_more.then_some(Effect::Unknown)).collect()
}
