//! Finds the values in a tool's settings file. It accepts any text: what it cannot place is taken for a value.

use super::edits::span_of;
use super::harmless::has_random_run;

/// How a settings file is written.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(in crate::plan) enum Syntax {
    /// `key = value`, perhaps in sections.
    Ini,
    /// `key value`.
    Spaced,
    Toml,
    Yaml,
    Xml,
    /// A program, in which only the vocabulary of secrets finds any.
    Script,
}

/// One value of a file or a variable.
#[derive(Debug, Clone, Default)]
pub(in crate::plan) struct Setting<'a> {
    pub group: Group,
    pub key: &'a str,
    /// Without its quotes.
    pub value: &'a str,
    /// What is cut out of the file in order to remove it.
    pub whole: &'a str,
}

/// The table, the element or the mapping that holds a setting.
#[derive(Debug, Clone, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(in crate::plan) struct Group {
    /// Tells apart those of one name.
    pub start: usize,
    /// Its name, after those of the groups around it.
    pub path: Vec<String>,
}

impl Group {
    pub(in crate::plan) fn name(&self) -> &str {
        self.path.last().map_or("", String::as_str)
    }

    /// Only the innermost names are kept, so that deep nesting costs no more than a flat file.
    fn inside(&self, name: &str, start: usize) -> Self {
        const DEPTH: usize = 4;
        let mut path = self.path[self.path.len().saturating_sub(DEPTH)..].to_vec();
        path.push(unquoted(name).to_owned());
        Self { start, path }
    }
}

#[derive(Default)]
pub(in crate::plan) struct SettingsFile<'a> {
    pub settings: Vec<Setting<'a>>,
    pub comments: Vec<&'a str>,
}

/// A file that is read line by line.
struct Lines<'a> {
    text: &'a str,
    syntax: Syntax,
    file: SettingsFile<'a>,
    section: Group,
    /// In YAML, the mappings that are open, each with its indentation.
    parents: Vec<(usize, Group)>,
    /// The latest setting's, which a line without a key continues.
    key: &'a str,
}

impl<'a> SettingsFile<'a> {
    pub(in crate::plan) fn parse(text: &'a str, syntax: Syntax) -> Self {
        match syntax {
            Syntax::Xml => parse_xml(text),
            Syntax::Script => Self {
                settings: text.lines().map(|line| Setting { value: line, ..Setting::default() }).collect(),
                comments: text.lines().filter(|line| line.trim_start().starts_with("//")).collect(),
            },
            _ => {
                let (file, section) = (Self::default(), Group::default());
                let mut lines = Lines { text, syntax, file, section, parents: Vec::new(), key: "" };
                text.trim_start_matches('\u{feff}').lines().for_each(|line| lines.read(line));
                lines.file
            }
        }
    }
}

impl<'a> Lines<'a> {
    fn read(&mut self, whole: &'a str) {
        let (line, comment) = split_comment(whole, self.syntax);
        self.file.comments.extend(comment);
        let line = line.trim();
        let start = span_of(self.text, line).start;
        if line.is_empty() || line == "---" {
            return;
        }
        if self.syntax != Syntax::Yaml && line.starts_with('[') && line.ends_with(']') && !line.contains(',')
        {
            let path = line.trim_matches(['[', ']']).split('.').map(|name| unquoted(name).to_owned());
            self.section = Group { start, path: path.collect() };
            return;
        }
        let is_item = self.syntax == Syntax::Yaml && line.starts_with("- ");
        let (key, value) = self.split_key(if is_item { &line["- ".len()..] } else { line });
        self.key = key.unwrap_or(self.key);
        let mut setting = Setting { group: self.section.clone(), key: self.key, value, whole };
        if self.syntax == Syntax::Yaml {
            let indentation = span_of(whole, line).start + usize::from(is_item);
            self.parents.retain(|(open, _)| *open < indentation);
            setting.group = self.parents.last().map(|(_, group)| group.clone()).unwrap_or_default();
            if value.is_empty() {
                self.parents.push((indentation, setting.group.inside(self.key, start)));
            }
        } else if let Some((scope, key)) = self.key.rsplit_once(':') {
            // npm writes `//host/:_authToken` and `@scope:registry`.
            setting = Setting { group: Group::default().inside(scope, 0), key, ..setting };
        }
        if self.syntax == Syntax::Toml || (self.syntax == Syntax::Yaml && value.starts_with(['[', '{'])) {
            self.read_inline(setting);
        } else {
            self.file.settings.push(Setting { value: unquoted(value), ..setting });
        }
    }

    fn split_key(&self, line: &'a str) -> (Option<&'a str>, &'a str) {
        let split = match self.syntax {
            Syntax::Yaml => {
                line.split_once(": ").or_else(|| line.strip_suffix(':').map(|key| (key, &line[line.len()..])))
            }
            Syntax::Spaced => line.split_once(' '),
            Syntax::Ini => line.split_once('=').or_else(|| line.split_once(": ")),
            _ => line.split_once('='),
        };
        let is_key = |key: &str| {
            let is_address = key.contains("://") && self.syntax != Syntax::Yaml;
            !is_address && !key.starts_with('{') && (key.contains("//") || !has_random_run(key))
        };
        match split.filter(|(key, _)| is_key(key)) {
            Some((key, value)) => (Some(unquoted(key)), value.trim()),
            None => (None, line),
        }
    }

    /// Each value in a list or an inline table.
    fn read_inline(&mut self, mut setting: Setting<'a>) {
        let (mut rest, mut outer_key) = (setting.value, setting.key);
        let outer = setting.group.clone();
        while let Some(first) = rest.chars().next() {
            if first == '{' {
                outer_key = if setting.group == outer { setting.key } else { outer_key };
                setting.group = outer.inside(outer_key, span_of(self.text, rest).start);
            }
            if first.is_whitespace() || "[]{},=:".contains(first) {
                rest = &rest[first.len_utf8()..];
                continue;
            }
            let (word, after) = rest.split_at(word_length(rest, first));
            if after.trim_start().starts_with("= ") || after.starts_with(": ") || after.starts_with("=\"") {
                setting.key = unquoted(word);
            } else {
                self.file.settings.push(Setting { value: unquoted(word), ..setting.clone() });
            }
            rest = after;
        }
    }
}

fn word_length(text: &str, first: char) -> usize {
    if !['"', '\''].contains(&first) {
        let ends = |(at, char): &(usize, char)| {
            let rest = &text[*at..];
            char.is_whitespace()
                || "]},\"".contains(*char)
                || rest.starts_with(": ")
                || rest.starts_with("=\"")
        };
        return text.char_indices().skip(1).find(ends).map_or(text.len(), |(at, _)| at);
    }
    let mut is_escaped = false;
    let closing = text[1..].find(|char| {
        let closes = char == first && !is_escaped;
        is_escaped = char == '\\' && first == '"' && !is_escaped;
        closes
    });
    closing.map_or(text.len(), |at| at + 2)
}

fn split_comment(line: &str, syntax: Syntax) -> (&str, Option<&str>) {
    let mut quote = None;
    let mut previous = ' ';
    for (at, char) in line.char_indices() {
        let is_mark = char == '#' || (char == ';' && syntax == Syntax::Ini);
        match quote {
            None if is_mark && (previous.is_whitespace() || syntax == Syntax::Toml) => {
                return (&line[..at], Some(&line[at..]));
            }
            None if ['"', '\''].contains(&char) && !previous.is_alphanumeric() => quote = Some(char),
            Some(open) if char == open && previous != '\\' => quote = None,
            _ => {}
        }
        previous = if char == '\u{feff}' { ' ' } else { char };
    }
    (line, None)
}

fn unquoted(text: &str) -> &str {
    let text = text.trim();
    ['"', '\''].iter().find_map(|quote| text.strip_prefix(*quote)?.strip_suffix(*quote)).unwrap_or(text)
}

/// Each element's text is a value. Maven's files have no attributes but those of their outermost element.
fn parse_xml(text: &str) -> SettingsFile<'_> {
    let mut file = SettingsFile::default();
    let mut open: Vec<(&str, Group)> = Vec::new();
    let mut rest = text.trim_start_matches('\u{feff}');
    while !rest.is_empty() {
        let through = |end: &str| rest.find(end).map_or(rest.len(), |at| at + end.len());
        let (token, after) = rest.split_at(match rest {
            _ if rest.starts_with("<!--") => through("-->"),
            _ if rest.starts_with("<![CDATA[") => through("]]>"),
            _ if rest.starts_with('<') => through(">"),
            _ => rest.find('<').unwrap_or(rest.len()),
        });
        rest = after;
        let data = token.strip_prefix("<![CDATA[").map(|data| data.trim_end_matches("]]>"));
        if token.starts_with("<!--") {
            file.comments.push(token);
        } else if let Some(value) = data.or_else(|| (!token.starts_with('<')).then(|| token.trim())) {
            let group = open.iter().rev().nth(1).map(|(_, group)| group.clone()).unwrap_or_default();
            let key = open.last().map_or("", |(name, _)| name);
            file.settings.extend((!value.is_empty()).then_some(Setting { group, key, value, whole: value }));
        } else if token.starts_with("</") {
            let Some((_, element)) = open.pop() else { continue };
            let inside = file.settings.iter_mut().rev().take_while(|setting| setting.group == element);
            inside.for_each(|setting| setting.whole = &text[element.start..span_of(text, token).end]);
        } else if !token.ends_with("/>") && !token.starts_with("<?") && !token.starts_with("<!") {
            let name =
                token[1..].split(|char: char| char.is_whitespace() || char == '>').next().unwrap_or("");
            let around = open.last().map(|(_, group)| group.clone()).unwrap_or_default();
            open.push((name, around.inside(name, span_of(text, token).start)));
        }
    }
    file
}
