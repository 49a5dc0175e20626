//! Finds the secrets in a command, a script or any other text, in one pass.

use std::ops::Range;

use super::names::Naming;
use super::options::{SecretOption, secret_option};
use super::shapes::{is_token, is_wordlike};

/// How far past `echo` its reader is looked for.
const LONGEST_PIPED_SECRET: usize = 512;
/// How far past a URL's scheme the end of its password is looked for.
const LONGEST_LOGIN: usize = 4096;
/// What reads a secret from its standard input.
const SECRET_READERS: [&str; 5] = ["-stdin", "--with-token", "sudo -S", "chpasswd", "secret set"];
/// After these a name and its value stand apart: `aws configure set NAME VALUE`.
const SETTERS: [&str; 6] = ["set", "setenv", "setx", "config", "--global", "ENV"];
const CONTINUATION: &str = "\\\n";
/// The ways to write an apostrophe between single quotes.
const QUOTED_APOSTROPHES: [&str; 2] = [r"'\''", r#"'"'"'"#];

/// The places of the secrets in `text`, in order.
pub(super) fn secrets(text: &str) -> impl Iterator<Item = Range<usize>> {
    let mut scanner = Scanner { text, at: 0, quote: None, previous: "", option: None };
    std::iter::from_fn(move || scanner.next_secret())
}

/// `secret` without the marks that only quote its characters.
pub(super) fn as_the_shell_reads(secret: &str) -> String {
    let joined = secret.replace(CONTINUATION, "");
    let written = QUOTED_APOSTROPHES.iter().fold(joined, |text, it| text.replace(it, "'"));
    written.split(r"\\").map(|piece| piece.replace('\\', "")).collect::<Vec<_>>().join(r"\")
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

/// What stands before the `@` in a URL, of which `ahead` starts after `://`.
fn login_of<'a>(scheme: &str, ahead: &'a str) -> Option<&'a str> {
    let address = ahead.split(|char: char| char.is_whitespace() || "\"'`".contains(char)).next()?;
    let authority = address.split('/').next()?;
    if let Some(at) = authority.rfind('@') {
        return Some(&address[..at]);
    }
    // A password may hold a slash. But a web address may have a port, and then an `@` in its path.
    let (user, after_colon) = authority.split_once(':')?;
    let is_web = ["http", "https", "ws", "wss"].contains(&scheme);
    let is_port = after_colon.starts_with(['$', '{']) || after_colon.bytes().all(|it| it.is_ascii_digit());
    let at = address.find('@').filter(|at| !address[..*at].contains("://"))?;
    let host_end = address[at..].find('/').map_or(address.len(), |length| at + length);
    let is_host = user.starts_with('[') || (is_web && is_port);
    (!is_host).then_some(&address[..address[..host_end].rfind('@')?])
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
            return self.in_url(word);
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
            "webhooks" if self.text[..start].ends_with("discord.com/api/") => Some(self.value(self.at)),
            _ => match Naming::of(word) {
                Naming::Plain => None,
                naming => self.after_name(word, start).filter(|it| naming.covers(&self.text[it.clone()])),
            },
        }
    }

    /// The password in `scheme://user:password@host`, or the token in `scheme://token@host`.
    fn in_url(&self, scheme: &str) -> Option<Range<usize>> {
        let start = self.at + "://".len();
        let ahead = &self.text[start..self.text.floor_char_boundary(start + LONGEST_LOGIN)];
        let login = login_of(scheme, ahead)?;
        let (user, password) = login.split_once(':').unwrap_or((login, ""));
        let end = start + login.len();
        // Some services take the token as the user, and then no password or a fixed one.
        let is_stand_in = ["", "X", "x", "x-oauth-basic", "api_token"].contains(&password);
        if is_token(user) || (is_stand_in && !is_wordlike(user) && !scheme.ends_with("ssh")) {
            return Some(self.literal(start..end));
        }
        (!password.is_empty()).then(|| self.literal(end - password.len()..end))
    }

    /// The password in `-u user:password`, however the option is spelled.
    fn after_user_option(&self, word: &str, start: usize) -> Option<Range<usize>> {
        let option_length = match word {
            "--user" | "--proxy-user" => word.len(),
            _ if word.starts_with("--") => return None,
            // It may end a cluster, as in `-sSu`.
            _ => word.strip_prefix('-')?.find(['u', 'U'])? + "-u".len(),
        };
        let value = self.past_blanks(self.skip(start + option_length, &['=']));
        let value = value + usize::from(self.text[value..].starts_with("$'"));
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
        let value = self.past_blanks(end);
        let is_quoted = self.text[value..].starts_with(['"', '\'', '\\']);
        let is_apart = value > self.past_continuations(end);
        let is_header = self.quote.is_some() && closed == self.at;
        self.advance(closed);
        match sign {
            "==" | "::" => None,
            // `TOKEN= make` sets it to nothing.
            "=" if operator == closed && is_apart && !is_quoted => None,
            // The fields of a record have names of their own.
            ":" if self.text[value..].starts_with("{\"") => None,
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
        let line = ahead.replace(CONTINUATION, "  ");
        let (printed, reader) = line.split(['\n', ';']).next()?.split_once('|')?;
        if printed.contains("&&") || !SECRET_READERS.iter().any(|sign| reader.contains(sign)) {
            return None;
        }
        let format = [" -n ", " %s ", " '%s' "].into_iter().find(|format| printed.starts_with(format));
        Some(self.value(self.past_blanks(self.at + format.map_or(0, str::len))))
    }

    fn next_word(&self) -> Option<Range<usize>> {
        let start = self.past_blanks(self.at);
        if start == self.at || self.text[start..].starts_with('-') {
            return None;
        }
        Some(self.value(start))
    }

    /// The word or the quoted string at `start`.
    fn value(&self, start: usize) -> Range<usize> {
        let start = self.past_continuations(start);
        match self.text.as_bytes()[start..] {
            [b'\\', quote @ (b'"' | b'\''), ..] => self
                .literal(start + 2..self.until(start + 2, |char| char == '\\' || char == char::from(quote))),
            // It ends the string around the name, as in `"token="abc`.
            [quote, ..] if self.quote == Some(quote) => self.word(start + 1),
            [quote @ (b'"' | b'\''), ..] => self.quoted(start + 1, quote.into()),
            [b'$', b'\'', ..] if self.quote != Some(b'\'') => start + 2..self.closing(start + 2, '\''),
            [b'$', b'"', ..] if self.quote != Some(b'"') => self.quoted(start + 2, '"'),
            _ => self.word(start),
        }
    }

    /// From `start` to the end of the word, which a backslash carries past a space or the end of a line.
    fn word(&self, start: usize) -> Range<usize> {
        let mut is_escaped = false;
        let end = self.until(start, |char| {
            let ends = ends_word(char) && (!is_escaped || "\"'`".contains(char));
            is_escaped = char == '\\' && !is_escaped;
            ends
        });
        self.literal(start..start + self.text[start..end].trim_end_matches(CONTINUATION).len())
    }

    /// From `start` to the closing `quote`, or to the end of the line.
    fn quoted(&self, start: usize, quote: char) -> Range<usize> {
        if quote != '\'' {
            return self.literal(start..self.closing(start, quote));
        }
        let mut end = start;
        loop {
            end = self.until(end, |char| "'\n".contains(char));
            match QUOTED_APOSTROPHES.iter().find(|it| self.text[end..].starts_with(**it)) {
                Some(apostrophe) => end += apostrophe.len(),
                None => return start..end,
            }
        }
    }

    /// The next `quote` or end of a line that no backslash escapes.
    fn closing(&self, start: usize, quote: char) -> usize {
        let mut is_escaped = false;
        self.until(start, |char| {
            let ends = (char == '\n' || char == quote) && !is_escaped;
            is_escaped = char == '\\' && !is_escaped;
            ends
        })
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

    /// Past spaces, also on a continued line.
    fn past_blanks(&self, start: usize) -> usize {
        let mut at = start;
        loop {
            let next = self.past_continuations(self.skip(at, &[' ', '\t']));
            if next == at {
                return at;
            }
            at = next;
        }
    }

    fn past_continuations(&self, start: usize) -> usize {
        self.text.len() - self.text[start..].trim_start_matches(CONTINUATION).len()
    }

    fn skip(&self, start: usize, chars: &[char]) -> usize {
        self.until(start, |char| !chars.contains(&char))
    }
}
