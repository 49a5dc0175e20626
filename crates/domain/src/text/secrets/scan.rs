//! Finds the secrets in a command, a script or any other text, in one pass.

use std::ops::Range;

use super::names::{SecretOption, is_secret_name, is_token, secret_option};

/// How far past `echo` its reader is looked for.
const LONGEST_PIPED_SECRET: usize = 512;
/// What reads a secret from its standard input.
const SECRET_READERS: [&str; 5] = ["-stdin", "--with-token", "sudo -S", "chpasswd", "secret set"];
/// After these a name and its value stand apart: `aws configure set NAME VALUE`.
const SETTERS: [&str; 6] = ["set", "setenv", "setx", "config", "--global", "ENV"];

/// The places of the secrets in `text`, in order.
pub(super) fn secrets(text: &str) -> impl Iterator<Item = Range<usize>> {
    let mut scanner = Scanner { text, at: 0, quote: None, previous: "", option: None };
    std::iter::from_fn(move || scanner.next_secret())
}

struct Scanner<'a> {
    text: &'a str,
    at: usize,
    /// The quote that is open on this line. It tells a quote that ends a string from one that starts a value.
    quote: Option<u8>,
    previous: &'a str,
    /// The option that takes a secret in the present command.
    option: Option<SecretOption>,
}

fn is_name_char(char: char) -> bool {
    char.is_ascii_alphanumeric() || matches!(char, '_' | '-')
}

fn ends_word(char: char) -> bool {
    char.is_whitespace() || "\"'`;&|)<>".contains(char)
}

/// Whether `char` ends the value in `name: value`, which may have spaces.
fn ends_field(char: char) -> bool {
    "\"'`(\n,};&|>".contains(char)
}

impl<'a> Scanner<'a> {
    fn next_secret(&mut self) -> Option<Range<usize>> {
        loop {
            let start = self.at + self.text[self.at..].find(is_name_char)?;
            let end = self.until(start, |char| !is_name_char(char));
            self.advance(end);
            let word = &self.text[start..end];
            let secret = self.secret_at(word, start);
            self.previous = word;
            self.option = secret_option(word).or(self.option);
            let Some(secret) = secret else { continue };
            self.advance(secret.end.max(self.at));
            if !secret.is_empty() {
                return Some(secret);
            }
        }
    }

    fn advance(&mut self, to: usize) {
        let mut is_escaped = false;
        for &byte in &self.text.as_bytes()[self.at..to] {
            match byte {
                _ if is_escaped => {}
                b'"' | b'\'' if self.quote.is_none() => self.quote = Some(byte),
                b'"' | b'\'' if self.quote == Some(byte) => self.quote = None,
                b';' | b'|' | b'&' if self.quote.is_none() => self.option = None,
                b'\n' => {
                    self.quote = None;
                    self.option = None;
                }
                _ => {}
            }
            is_escaped = byte == b'\\' && !is_escaped;
        }
        self.at = to;
    }

    /// The secret that `word` is, holds or announces. The scanner stands at the word's end.
    fn secret_at(&mut self, word: &'a str, start: usize) -> Option<Range<usize>> {
        let rest = &self.text[self.at..];
        if is_token(word) {
            return Some(start..self.until(start, |char| !is_name_char(char) && char != '.'));
        }
        if rest.starts_with("://") {
            return self.in_url();
        }
        if let Some(option) = self.option
            && let Some(joined) = word.strip_prefix(option.spelling)
        {
            let is_apart = joined.is_empty() && rest.starts_with(' ');
            self.option = None;
            return match is_apart {
                true if option.may_be_apart => self.next_word(),
                true => None,
                false => Some(self.value(start + option.spelling.len())),
            };
        }
        if let Some(password) = self.after_user_option(word, start) {
            return Some(password);
        }
        match word {
            "PRIVATE" if rest.starts_with(" KEY-----") => self.private_key(),
            "Bearer" | "bearer" => self.next_word(),
            "BY" | "by" if self.previous.eq_ignore_ascii_case("identified") => self.next_word(),
            "echo" | "printf" => self.piped_secret(),
            "services" if self.text[..start].ends_with("hooks.slack.com/") => Some(self.value(self.at)),
            "--body" if self.option.is_some() => self.next_word(),
            _ if is_secret_name(word) => self.after_name(word, start),
            _ => None,
        }
    }

    /// The password in `scheme://user:password@host`.
    fn in_url(&self) -> Option<Range<usize>> {
        let start = self.at + "://".len();
        let end = self.until(start, |char| char.is_whitespace() || "/\"'`".contains(char));
        let user = &self.text[start..start + self.text[start..end].rfind('@')?];
        Some(self.literal(start + user.find(':')? + 1..start + user.len()))
    }

    /// The password in `-u user:password`, however the option is spelled.
    fn after_user_option(&self, word: &str, start: usize) -> Option<Range<usize>> {
        let option_length = match word {
            "--user" | "--proxy-user" => word.len(),
            _ if word.starts_with("--") => return None,
            // It may end a cluster, as in `-sSu`.
            _ => word.strip_prefix('-')?.find(['u', 'U'])? + "-u".len(),
        };
        let value = self.skip(start + option_length, &[' ', '=']);
        let user = self.skip(value, &['"', '\'']);
        let colon = self.until(user, |char| !is_name_char(char) && !".@$\\{}".contains(char));
        let is_user_id = colon > user && self.text[user..colon].bytes().all(|byte| byte.is_ascii_digit());
        if is_user_id || !self.text[colon..].starts_with(':') {
            return None;
        }
        match self.text[value..user].chars().next() {
            Some(quote) => Some(self.quoted(colon + 1, quote)),
            None => Some(self.value(colon + 1)),
        }
    }

    fn after_name(&mut self, name: &str, start: usize) -> Option<Range<usize>> {
        let closed = self.skip(self.at, &['"', '\'', '\\', ']']);
        let operator = self.skip(closed, &[' ', '\t']);
        let after = &self.text[operator..];
        if after.starts_with('>') && self.text[..start].ends_with('<') {
            return Some(self.literal(operator + 1..self.until(operator + 1, |char| "<\n".contains(char))));
        }
        let ends_string = closed == self.at + 1 && self.quote == Some(self.text.as_bytes()[self.at]);
        if name.starts_with('-') && ends_string && after.starts_with(',') {
            return self.next_item(operator + 1);
        }
        let operators = ["==", "::", ":=", "?=", "=>", "=", ":", "<<<"];
        let Some(sign) = operators.into_iter().find(|sign| after.starts_with(sign)) else {
            let is_sql = name.eq_ignore_ascii_case("password")
                && after.starts_with('\'')
                && (name == "PASSWORD" || self.previous.eq_ignore_ascii_case("with"));
            let stands_apart = name.starts_with('-') || SETTERS.contains(&self.previous) || is_sql;
            return if stands_apart { self.next_word() } else { None };
        };
        let end = operator + sign.len();
        let value = self.skip(end, &[' ', '\t']);
        let is_quoted = self.text[value..].starts_with(['"', '\'', '\\']);
        let is_header = self.quote.is_some() && closed == self.at;
        self.advance(closed);
        match sign {
            "==" | "::" => None,
            // `TOKEN= make` sets it to nothing.
            "=" if operator == closed && value > end && !is_quoted => None,
            ":" if is_quoted => Some(self.value(value)),
            ":" if is_header => Some(self.quoted(value, self.quote?.into())),
            ":" => Some(self.literal(value..self.until(value, ends_field))),
            _ => Some(self.value(value)),
        }
    }

    /// The value in a list of arguments, as in `["--token", "value"]`.
    fn next_item(&self, after_comma: usize) -> Option<Range<usize>> {
        let start = self.skip(after_comma, &[' ', '\t', '\r', '\n']);
        let quote = self.text[start..].chars().next().filter(|char| matches!(char, '"' | '\''))?;
        let is_option = self.text[start + 1..].starts_with('-');
        (!is_option).then(|| self.quoted(start + 1, quote))
    }

    fn private_key(&self) -> Option<Range<usize>> {
        if self.text[..self.at].rsplit('-').next()?.starts_with("END") {
            return None;
        }
        let start = self.at + " KEY-----".len();
        let is_encoded = |char: char| char.is_ascii_alphanumeric() || "+/=\\\r\n".contains(char);
        Some(start..self.until(start, |char| !is_encoded(char)))
    }

    /// The secret in `echo SECRET | docker login --password-stdin`.
    fn piped_secret(&self) -> Option<Range<usize>> {
        let ahead = &self.text[self.at..self.text.floor_char_boundary(self.at + LONGEST_PIPED_SECRET)];
        let (printed, reader) = ahead.split(['\n', ';']).next()?.split_once('|')?;
        if printed.contains("&&") || !SECRET_READERS.iter().any(|sign| reader.contains(sign)) {
            return None;
        }
        let format = [" -n ", " %s ", " '%s' "].into_iter().find(|format| printed.starts_with(format));
        Some(self.value(self.skip(self.at + format.map_or(0, str::len), &[' '])))
    }

    fn next_word(&self) -> Option<Range<usize>> {
        let start = self.skip(self.at, &[' ', '\t']);
        if start == self.at || self.text[start..].starts_with('-') {
            return None;
        }
        Some(self.value(start))
    }

    /// The word or the quoted string at `start`.
    fn value(&self, start: usize) -> Range<usize> {
        match self.text.as_bytes()[start..] {
            [b'\\', quote @ (b'"' | b'\''), ..] => self
                .literal(start + 2..self.until(start + 2, |char| char == '\\' || char == char::from(quote))),
            // It ends the string around the name, as in `"token="abc`.
            [quote, ..] if self.quote == Some(quote) => {
                self.literal(start + 1..self.until(start + 1, ends_word))
            }
            [quote @ (b'"' | b'\''), ..] => self.quoted(start + 1, quote.into()),
            _ => self.literal(start..self.until(start, ends_word)),
        }
    }

    /// From `start` to the closing `quote`, or to the end of the line.
    fn quoted(&self, start: usize, quote: char) -> Range<usize> {
        let mut is_escaped = false;
        let end = self.until(start, |char| {
            let ends = char == '\n' || (char == quote && !is_escaped);
            is_escaped = char == '\\' && quote == '"' && !is_escaped;
            ends
        });
        if quote == '\'' { start..end } else { self.literal(start..end) }
    }

    /// The part of `range` that the shell does not compute. Masking must never hide a command.
    fn literal(&self, range: Range<usize>) -> Range<usize> {
        let text = &self.text[range.clone()];
        let end = [text.find("$("), text.find('`')].into_iter().flatten().min().unwrap_or(text.len());
        let text = text[..end].trim_end();
        let last_word = text.rsplit(' ').next().unwrap_or(text);
        let is_variable = last_word
            .strip_prefix('$')
            .is_some_and(|name| name.trim_matches(['{', '}']).chars().all(is_name_char));
        let end = range.start + text.len();
        if is_variable { end..end } else { range.start..end }
    }

    fn until(&self, start: usize, ends: impl FnMut(char) -> bool) -> usize {
        self.text[start..].find(ends).map_or(self.text.len(), |length| start + length)
    }

    fn skip(&self, start: usize, chars: &[char]) -> usize {
        self.until(start, |char| !chars.contains(&char))
    }
}
