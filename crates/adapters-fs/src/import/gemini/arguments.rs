//! Gemini's regular expressions over the JSON of a call's arguments, as wildcard patterns.

use regex_syntax::ParserBuilder;
use regex_syntax::hir::{Class, Hir, HirKind, Look, Repetition};
use sayso_domain::Action;
use sayso_domain::surface::{BASH, WEBFETCH};

use crate::import::commands;
use crate::import::draft::{Draft, READERS, WRITERS};

const MOST_PATTERNS: usize = 200;
/// In the JSON, a quote ends the argument.
const END: char = '"';
const COMMAND: &str = r#""command":""#;
const PATHS: [&str; 2] = [r#""file_path":""#, r#""dir_path":""#];
const NO_PATTERN: &str = "no pattern here matches what this regular expression does";

/// Adds `commandRegex`, which starts where the command does.
pub(super) fn add_command(written: &str, regex: &str, action: Action, draft: &mut Draft) {
    add_any(written, &format!("{COMMAND}(?:{regex})"), &[BASH], action, draft);
}

/// Adds `argsPattern` for the tools on `surfaces`.
pub(super) fn add_any(written: &str, regex: &str, surfaces: &[&str], action: Action, draft: &mut Draft) {
    let mut translation = Translation::default();
    let parsed = ParserBuilder::new().unicode(false).utf8(false).build().parse(&regex.replace(r"\\0", ""));
    let texts = parsed.ok().and_then(|parsed| translation.of(&parsed));
    let Some(texts) = texts.filter(|_| action != Action::Allow || !translation.is_wider) else {
        return draft.give_up(written, action, surfaces, NO_PATTERN);
    };
    if translation.is_wider {
        draft.omit(written, format!("{NO_PATTERN}, so a wider one stands for it"));
    }
    for (text, surface) in texts.iter().flat_map(|text| surfaces.iter().map(move |surface| (text, *surface)))
    {
        let is_file_tool = READERS.contains(&surface) || WRITERS.contains(&surface);
        let named =
            |keys: &[&str]| keys.iter().find_map(|key| text.trim_start_matches(['*', '{']).strip_prefix(key));
        let command = named(&[COMMAND]);
        let path = named(&PATHS);
        match (command, path) {
            (Some(command), _) if surface == BASH => add_commands(written, command, action, draft),
            (_, Some(path)) if is_file_tool => draft.add(surface, &pattern(path), action),
            // The tool has no such argument, unless it is an MCP tool.
            (Some(_), _) | (_, Some(_)) if surface == BASH || is_file_tool => {}
            // It may match in any argument, and rules here see the main one.
            _ if action != Action::Allow && !text.contains("\":") && surface == BASH => {
                add_commands(written, &format!("*{}", text.trim_start_matches(END)), action, draft);
            }
            _ if action != Action::Allow
                && !text.contains("\":")
                && (is_file_tool || surface == WEBFETCH) =>
            {
                draft.omit(written, "it is matched against the path or the URL, and no other argument");
                draft.add(surface, &pattern(&format!("*{}", text.trim_start_matches(END))), action);
            }
            _ => {
                draft.give_up(written, action, &[surface], "rules here do not match a tool's other arguments")
            }
        }
    }
}

fn add_commands(written: &str, text: &str, action: Action, draft: &mut Draft) {
    let pattern = pattern(text);
    // Here a final ` *` is optional, and would also allow the bare program.
    let pattern = match pattern.strip_suffix(" *") {
        Some(start) if action == Action::Allow => format!("{start} ?*"),
        _ => pattern,
    };
    commands::add(written, &pattern, action, draft);
}

/// The pattern for an argument that starts with `text`.
fn pattern(text: &str) -> String {
    let mut pattern = text.split_once(END).map_or_else(|| format!("{text}*"), |(whole, _)| whole.to_owned());
    while pattern.contains("**") {
        pattern = pattern.replace("**", "*");
    }
    pattern
}

#[derive(Default)]
struct Translation {
    /// Whether the patterns match something that the expression does not.
    is_wider: bool,
}

impl Translation {
    /// Patterns that together match all that `hir` does. `None` if there would be too many.
    fn of(&mut self, hir: &Hir) -> Option<Vec<String>> {
        let texts = match hir.kind() {
            HirKind::Empty => vec![String::new()],
            HirKind::Literal(literal) => {
                let text = String::from_utf8_lossy(&literal.0).replace('\0', "");
                // A backslash belongs to an escape in the JSON.
                self.is_wider |= text.contains(['*', '?', '\\']);
                vec![text.replace("\\\"", "?").replace('\\', "*")]
            }
            HirKind::Class(class) => self.of_class(class),
            // Gemini never matches these, since the JSON goes on. A refusal was still meant.
            HirKind::Look(Look::End) => self.wider(&["\""]),
            HirKind::Look(_) => self.wider(&[""]),
            HirKind::Capture(capture) => self.of(&capture.sub)?,
            HirKind::Repetition(repetition) => self.of_repetition(repetition)?,
            HirKind::Alternation(choices) => {
                choices.iter().map(|choice| self.of(choice)).collect::<Option<Vec<_>>>()?.concat()
            }
            HirKind::Concat(parts) => self.of_sequence(parts)?,
        };
        (texts.len() <= MOST_PATTERNS).then_some(texts)
    }

    fn of_sequence(&mut self, parts: &[Hir]) -> Option<Vec<String>> {
        let mut texts = vec![String::new()];
        for (at, part) in parts.iter().enumerate() {
            let is_final_boundary = at + 1 == parts.len() && *part.kind() == HirKind::Look(Look::WordAscii);
            let endings =
                if is_final_boundary { owned(&["\"", " ", "-", ".", "/", ":", "="]) } else { self.of(part)? };
            if texts.len() * endings.len() > MOST_PATTERNS {
                return None;
            }
            texts =
                texts.iter().flat_map(|text| endings.iter().map(move |end| format!("{text}{end}"))).collect();
        }
        Some(texts)
    }

    fn of_class(&mut self, class: &Class) -> Vec<String> {
        let Class::Bytes(class) = class else { return self.wider(&["?"]) };
        let bytes = class.iter().flat_map(|range| range.start()..=range.end());
        // JSON escapes the control characters.
        let members: Vec<char> = bytes.map(char::from).filter(|char| !char.is_ascii_control()).collect();
        let has_all = |chars: std::ops::RangeInclusive<char>| {
            chars.filter(|it| *it != END).all(|it| members.contains(&it))
        };
        if has_all(' '..='~') {
            owned(&["?"])
        } else if members.len() <= 4 && members.iter().all(|char| char.is_ascii() && !"*?\\".contains(*char))
        {
            members.iter().map(char::to_string).collect()
        } else {
            self.wider(&["?"])
        }
    }

    fn of_repetition(&mut self, repetition: &Repetition) -> Option<Vec<String>> {
        let once = self.of(&repetition.sub)?;
        let is = |text: &str| once == [text];
        Some(match (repetition.min, repetition.max) {
            (0, Some(1)) => [vec![String::new()], once].concat(),
            (0, None) if is("?") => owned(&["*"]),
            (1, None) if is("?") => owned(&["?*"]),
            // Commands are matched single-spaced.
            (0, None) if is(" ") => owned(&["", " "]),
            (1, None) if is(" ") => once,
            _ => self.wider(&["*"]),
        })
    }

    fn wider(&mut self, texts: &[&str]) -> Vec<String> {
        self.is_wider = true;
        owned(texts)
    }
}

fn owned(texts: &[&str]) -> Vec<String> {
    texts.iter().map(|text| (*text).to_owned()).collect()
}
