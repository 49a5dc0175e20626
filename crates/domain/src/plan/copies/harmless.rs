//! Which values are known to be harmless. Any other gets a placeholder, since a short word can be a password.

use super::edits::Edits;
use super::placeholder::{HOST, placeholder, placeholder_in_url};
use crate::model::destination::LOOPBACK_NAMES;
use crate::text::secrets::{Naming, secrets_in_value, words};

/// These are harmless under any name.
const SWITCHES: &str = "false no none null off on true yes";
/// These are harmless unless the name is a secret's.
const COMMON_WORDS: &str = "all always api array auto console critical daily database debug default dev \
    development disable disabled en error file graphql http https info json local localhost log memory \
    mysql never postgres postgresql prefer prod production public redis require single smtp sqlite sqlite3 \
    ssl stack staging stderr stdout sync test testing text tls trace utc utf-8 utf8 utf8mb4 v1 v2 v3 \
    verbose warn warning";
/// Under a name with one of these as its last word, ordinary words are harmless.
const DESCRIPTIONS: &str = "adapter algorithm backend branch bucket channel charset connection database db \
    dbname dialect dir directory disk driver encoding engine env environment file flags folder format lang \
    language level locale mailer mode model module name opts options path prefix profile protocol provider \
    pythonpath queue region root schema scheme sslmode stage store theme timezone title type tz user \
    username version zone";
/// Under a name with one of these, a number of any size is a measure.
const MEASURES: &str =
    "age bytes days expire expires expiry hours interval limit max minutes ms seconds size timeout ttl";
const UNITS: &str = "b d days g gb h hours k kb m mb min ms s w y";
/// Bundlers put the values of these names into the pages that they build.
const PUBLIC_PREFIXES: [&str; 8] =
    ["EXPO_PUBLIC_", "GATSBY_", "NEXT_PUBLIC_", "NUXT_PUBLIC_", "PUBLIC_", "REACT_APP_", "VITE_", "VUE_APP_"];
const SMALL_NUMBER: usize = 5;
const LARGEST_MEASURE: usize = 12;

/// Judges the values of one file.
#[derive(Clone, Copy)]
pub(in crate::plan) struct Values<'a> {
    /// Whether `$name` refers to a variable. Otherwise it may be a password that starts with a dollar sign.
    pub is_defined: &'a dyn Fn(&str) -> bool,
}

impl Values<'_> {
    /// `value`, with a placeholder for all of it or for each part of a URL that is not known to be harmless.
    pub(in crate::plan) fn shown(self, name: &str, value: &str) -> String {
        if self.is_harmless(name, value) {
            return value.to_owned();
        }
        let is_scheme = |scheme: &str| is_words(scheme) && !scheme.contains([' ', '/', '@']);
        match value.split_once("://").filter(|(scheme, _)| is_scheme(scheme)) {
            Some((scheme, rest)) => format!("{scheme}://{}", self.shown_address(name, scheme, rest)),
            None => placeholder(value),
        }
    }

    pub(in crate::plan) fn is_harmless(self, name: &str, value: &str) -> bool {
        if value.is_empty() || is_among(value, SWITCHES) || self.is_reference(name, value) {
            return true;
        }
        let last_word = words(name).last().unwrap_or_default();
        let is_measured = words(name).any(|word| is_among(word, MEASURES));
        if is_measured && Naming::of(last_word) == Naming::Plain && is_number(value, LARGEST_MEASURE) {
            return true;
        }
        if !secrets_in_value(name, value).is_empty() {
            return value.starts_with("file:") && Naming::of(name) == Naming::Address && is_words(value);
        }
        let is_public = PUBLIC_PREFIXES.iter().any(|prefix| name.starts_with(prefix));
        let is_described = is_among(last_word, DESCRIPTIONS) && !value.contains("://");
        let is_host = is_among(last_word, "addr address host hostname server");
        let is_below_reference = value
            .split_once('/')
            .is_some_and(|(start, path)| self.is_reference(name, start) && is_words(path));
        is_number(value, SMALL_NUMBER)
            || is_among(value, COMMON_WORDS)
            || is_below_reference
            || (is_public && !has_random_run(value))
            || (is_described && is_words(value))
            || self.is_local(value, is_host)
    }

    /// Whether all of `text` is one reference, such as `${PORT}` or `${PORT:-3000}`.
    pub(in crate::plan) fn is_reference(self, name: &str, text: &str) -> bool {
        let Some(reference) = text.strip_prefix('$') else { return false };
        let Some(braced) = reference.strip_prefix('{').and_then(|rest| rest.strip_suffix('}')) else {
            return (self.is_defined)(reference);
        };
        let (variable, default) = braced.split_once(":-").unwrap_or((braced.trim_end_matches('?'), ""));
        let variable = variable.strip_prefix("env.").unwrap_or(variable);
        let is_usual =
            variable.bytes().all(|it| it.is_ascii_uppercase() || it.is_ascii_digit() || it == b'_');
        let has_harmless_default =
            !default.contains('$') && [name, variable].iter().all(|name| self.is_harmless(name, default));
        ((self.is_defined)(variable) || (is_usual && is_words(variable))) && has_harmless_default
    }

    /// Whether `server` is this machine, perhaps with a port. A name without a dot is that of a container.
    fn is_local(self, server: &str, may_be_container: bool) -> bool {
        let is_port = |port: &str| is_number(port, SMALL_NUMBER) || self.is_reference("port", port);
        let with_port = server.match_indices(':').find(|(colon, _)| is_port(&server[colon + 1..]));
        let host = with_port.map_or(server, |(colon, _)| &server[..colon]);
        LOOPBACK_NAMES.contains(&host)
            || ["", "0.0.0.0", "host.docker.internal"].contains(&host)
            || self.is_reference("host", host)
            || (may_be_container && is_words(host) && !host.contains(['.', ':', ' ', '/', '@']))
    }

    /// What follows `://`. Of a server elsewhere nothing is shown, since even its name may be the secret.
    fn shown_address(self, name: &str, scheme: &str, address: &str) -> String {
        let is_secret = Naming::of(name) == Naming::Secret;
        let (login, place) = address.rsplit_once('@').map_or((None, address), |(a, b)| (Some(a), b));
        let (server, rest) = place.split_at(place.find(['/', '?', ';']).unwrap_or(place.len()));
        let is_web = scheme.ends_with("http") || scheme.ends_with("https");
        if !self.is_local(server, !is_secret || login.is_some()) {
            return HOST.to_owned();
        }
        let login = login.map_or_else(String::new, |login| match login.split_once(':') {
            Some((user, password)) if !is_web && (is_words(user) || self.is_reference("user", user)) => {
                format!("{user}:{}@", self.shown_part("password", password))
            }
            None if !is_web => format!("{}@", self.shown_part("user", login)),
            _ => format!("{}@", placeholder_in_url(login)),
        });
        let (path, options) = rest.split_at(rest.find(['?', ';']).unwrap_or(rest.len()));
        let path_name = if is_secret && is_web { "part" } else { "path" };
        let path: Vec<String> = path.split('/').map(|part| self.shown_part(path_name, part)).collect();
        format!("{login}{server}{}{}", path.join("/"), self.shown_options(options))
    }

    fn shown_options(self, options: &str) -> String {
        const SEPARATORS: [char; 3] = ['?', '&', ';'];
        let mut shown = String::new();
        let mut follows_secret = false;
        for (separator, option) in options.matches(SEPARATORS).zip(options.split(SEPARATORS).skip(1)) {
            // A password may hold a separator, and what follows it would pass for an option.
            match option.split_once('=').filter(|(name, _)| is_words(name)) {
                Some((name, value)) if !follows_secret || self.is_harmless(name, value) => {
                    follows_secret |= Naming::of(name) == Naming::Secret;
                    shown += &format!("{separator}{name}={}", self.shown_part(name, value));
                }
                _ if option.is_empty() => shown += separator,
                _ => {}
            }
        }
        shown
    }

    fn shown_part(self, name: &str, part: &str) -> String {
        if self.is_harmless(name, part) { part.to_owned() } else { placeholder_in_url(part) }
    }
}

/// `value` with a placeholder for each secret that the vocabulary knows, unless it `is_reference`.
pub(in crate::plan) fn without_secrets(
    name: &str,
    value: &str,
    is_reference: &dyn Fn(&str) -> bool,
) -> String {
    let mut edits = Edits::default();
    for secret in secrets_in_value(name, value) {
        let text = &value[secret.clone()];
        if is_reference(text) || is_among(text, SWITCHES) {
            continue;
        }
        // A whole URL keeps its form, and a part of one takes no marks that would change it.
        let shown = match Naming::of(name) {
            _ if secret.len() < value.len() => placeholder_in_url(text),
            Naming::Plain => placeholder(text),
            _ => Values { is_defined: &|_| false }.shown(name, text),
        };
        edits.replace(secret, shown);
    }
    edits.applied_to(value)
}

fn is_among(word: &str, list: &str) -> bool {
    list.split_ascii_whitespace().any(|known| known.eq_ignore_ascii_case(word))
}

/// A number such as `8080`, `-1`, `0.25` or `15m`.
fn is_number(text: &str, most_digits: usize) -> bool {
    let number = text.trim_end_matches(|char: char| char.is_ascii_alphabetic());
    let unit = &text[number.len()..];
    let digits = number.strip_prefix('-').unwrap_or(number).replacen('.', "", 1);
    (1..=most_digits).contains(&digits.len())
        && digits.bytes().all(|byte| byte.is_ascii_digit())
        && (unit.is_empty() || is_among(unit, UNITS))
}

/// Whether `text` is ordinary words, such as `My Shop`, `eu-west-1` or `./data/shop.db`.
pub(in crate::plan) fn is_words(text: &str) -> bool {
    const SHORT: usize = 4;
    const LONGEST: usize = 20;
    let is_word = |run: &str| {
        let letters = run.trim_end_matches(|char: char| char.is_ascii_digit());
        let is_name = letters.chars().all(char::is_alphabetic) && !changes_case_often(letters);
        run.len() <= SHORT || (run.len() <= LONGEST && run.len() - letters.len() <= SHORT && is_name)
    };
    text.split([' ', '-', '_', '.', '/', ':', '+', ',', '~'])
        .all(|run| run.chars().all(char::is_alphanumeric) && is_word(run))
}

/// Whether `text` holds something that looks drawn at random, as a token does.
pub(in crate::plan) fn has_random_run(text: &str) -> bool {
    const SHORTEST: usize = 12;
    const LONGEST_NAME: usize = 32;
    let mut runs = text.split(|char: char| !char.is_ascii_alphanumeric()).filter(|run| run.len() >= SHORTEST);
    runs.any(|run| {
        let has_inner_digit = run.trim_end_matches(|it: char| it.is_ascii_digit()).contains(char::is_numeric);
        has_inner_digit || changes_case_often(run) || run.len() > LONGEST_NAME
    })
}

fn changes_case_often(run: &str) -> bool {
    const LETTERS_IN_A_WORD: usize = 4;
    let has_both_cases = run.contains(char::is_lowercase) && run.contains(char::is_uppercase);
    has_both_cases
        && run.chars().skip(1).filter(|char| char.is_uppercase()).count() * LETTERS_IN_A_WORD > run.len()
}
