//! Joins the registries that one tool's settings name with their credentials.

use std::collections::BTreeMap;

use percent_encoding::percent_decode_str;
use url::Url;

use super::role::{Role, bundler_host, letters};
use super::row::Tool;
use crate::plan::copies::{Group, Setting, is_placeholder};
use crate::plan::network::Credential;

/// Who can have written a setting.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(in crate::plan) enum Author {
    /// A confined program too.
    Project,
    User,
}

pub(in crate::plan) struct Found {
    /// Without a user or a password.
    pub url: Url,
    pub author: Author,
    pub credential: Option<Credential>,
    /// Whether the credential is written out beside the address, so that whoever wrote that knew it.
    pub is_written_beside: bool,
}

/// The settings of one group that concern a registry.
#[derive(Default)]
struct Record {
    name: String,
    urls: Vec<Url>,
    /// npm and Yarn name a group by its registry's address, without the scheme.
    address: Option<String>,
    token: Option<String>,
    user: Option<String>,
    password: Option<String>,
    encoded_password: Option<String>,
    login: Option<Credential>,
    has_reference: bool,
}

pub(in crate::plan) struct Registries<'a> {
    tool: &'a Tool,
    variables: &'a BTreeMap<String, String>,
    records: Vec<(Author, Record)>,
}

impl<'a> Registries<'a> {
    pub(in crate::plan) fn new(tool: &'a Tool, variables: &'a BTreeMap<String, String>) -> Self {
        Self { tool, variables, records: Vec::new() }
    }

    /// Adds the settings of one file.
    pub(in crate::plan) fn add(&mut self, settings: &[Setting<'_>], author: Author) {
        let mut records: BTreeMap<Group, Record> = BTreeMap::new();
        for setting in settings {
            let role = Role::of(setting);
            if matches!(role, Role::Other | Role::Proxy | Role::Roots | Role::Cache) {
                continue;
            }
            let group = match bundler_host(setting.key) {
                Some(host) => Group { start: 0, path: vec![format!("//{host}")] },
                None => setting.group.clone(),
            };
            let record = records.entry(group).or_insert_with_key(Record::for_group);
            record.take(role, setting.key, expanded(setting.value, self.variables), setting.value);
        }
        self.records.extend(records.into_values().map(|record| (author, record)));
    }

    pub(in crate::plan) fn found(&self) -> Vec<Found> {
        let mut found = Vec::new();
        for (author, record) in &self.records {
            let own = record.credential(self.tool);
            let named_alike =
                self.records.iter().filter(|(_, it)| !it.name.is_empty() && it.name == record.name);
            let elsewhere = named_alike.filter(|(_, it)| it.urls.is_empty());
            let elsewhere = elsewhere.filter_map(|(_, it)| it.credential(self.tool)).next_back();
            for url in record.urls.iter().cloned().chain(self.url_of_address(record)) {
                let beside = login_in(&url).or_else(|| own.clone());
                let is_written_beside = beside.is_some() && !record.has_reference;
                let credential = beside.or_else(|| elsewhere.clone());
                found.push(Found { url: without_login(url), author: *author, credential, is_written_beside });
            }
        }
        found
    }

    /// A credential goes in the clear only to a registry that is named with `http`.
    fn url_of_address(&self, record: &Record) -> Option<Url> {
        let plain = Url::parse(&format!("http:{}", record.address.as_ref()?)).ok()?;
        let mut named =
            self.records.iter().flat_map(|(author, it)| it.urls.iter().map(move |url| (author, url)));
        let own_author = self.records.iter().find(|(_, it)| std::ptr::eq(it, record))?.0;
        match named.any(|(author, url)| *author >= own_author && url.origin() == plain.origin()) {
            true => Some(plain),
            false => Url::parse(&format!("https:{}", record.address.as_ref()?)).ok(),
        }
    }
}

impl Record {
    fn for_group(group: &Group) -> Self {
        let name = group.name().trim_start_matches("https:").trim_start_matches("http:");
        match name.starts_with("//") {
            true => Self { address: Some(name.to_owned()), ..Self::default() },
            false => Self { name: letters(name), ..Self::default() },
        }
    }

    fn take(&mut self, role: Role, key: &str, value: String, written: &str) {
        self.has_reference |= value != written;
        let value = Some(value).filter(|value| !value.is_empty());
        match role {
            Role::Registry => self.urls.extend(value.iter().flat_map(|value| urls_in(value))),
            Role::Name => self.name = letters(written),
            Role::Token => self.token = value.filter(|token| is_printable(token)),
            Role::User => self.user = value,
            // npm keeps it in base64.
            Role::Password if key == "_password" => self.encoded_password = value,
            Role::Password => self.password = value,
            _ => self.login = value.map(|login| whole_login(login, role)),
        }
    }

    fn credential(&self, tool: &Tool) -> Option<Credential> {
        let user = self.user.clone().unwrap_or_default();
        let token =
            self.token.as_ref().map(|token| Credential::Header(format!("{}{token}", tool.token_scheme)));
        let plain = self.password.as_ref().map(|password| Credential::Login(format!("{user}:{password}")));
        let encoded =
            self.encoded_password.clone().map(|password| Credential::EncodedPassword(user, password));
        token.or_else(|| self.login.clone()).or(plain).or(encoded)
    }
}

/// Without a colon, npm's is in base64, and Bundler's is a token in the user's place.
fn whole_login(login: String, role: Role) -> Credential {
    match login.contains(':') {
        true => Credential::Login(login),
        false if role == Role::Login && is_printable(&login) => Credential::Header(format!("Basic {login}")),
        false => Credential::Login(login + ":"),
    }
}

fn is_printable(text: &str) -> bool {
    text.chars().all(|char| (' '..='~').contains(&char))
}

/// The web addresses in a value such as `sparse+https://a/,direct`.
fn urls_in(value: &str) -> impl Iterator<Item = Url> {
    let words = value.split([' ', ',', '|']);
    words.filter_map(|word| Url::parse(&word[word.find("https://").or_else(|| word.find("http://"))?..]).ok())
}

/// Whether `text` has an address with a login in it, or with a token in conda's way.
pub(in crate::plan) fn has_address_with_login(text: &str) -> bool {
    let words = text.split(['"', '\n']).filter(|word| word.contains('@') || word.contains("/t/"));
    words.flat_map(urls_in).any(|url| {
        let token = url.path().strip_prefix("/t/").and_then(|rest| rest.split('/').next());
        let login = url.password().unwrap_or(url.username());
        token.into_iter().chain([login]).any(|secret| !secret.is_empty() && !is_placeholder(secret))
    })
}

fn login_in(url: &Url) -> Option<Credential> {
    let login = format!("{}:{}", url.username(), url.password().unwrap_or_default());
    (login != ":").then(|| Credential::Login(percent_decode_str(&login).decode_utf8_lossy().into_owned()))
}

fn without_login(mut url: Url) -> Url {
    // Both fail only for an address without a host.
    let _ = (url.set_username(""), url.set_password(None));
    url
}

/// `value` with `${NAME}`, `${NAME:-default}`, `${env.NAME}` and a lone `$NAME` filled in.
fn expanded(value: &str, variables: &BTreeMap<String, String>) -> String {
    if let Some(lone) = value.strip_prefix('$').and_then(|name| variables.get(name)) {
        return lone.clone();
    }
    let mut pieces = value.split("${");
    let mut expanded = pieces.next().unwrap_or_default().to_owned();
    for piece in pieces {
        let (reference, rest) = piece.split_once('}').unwrap_or((piece, ""));
        let (name, default) = reference.split_once('-').unwrap_or((reference, ""));
        let name = name.trim_start_matches("env.").trim_end_matches([':', '?']);
        expanded.extend([variables.get(name).map_or(default, String::as_str), rest]);
    }
    expanded
}

/// The login for `host` in the text of a `.netrc`.
pub(in crate::plan) fn netrc_login(netrc: &str, host: &str) -> Option<Credential> {
    let words: Vec<&str> = netrc.split_whitespace().collect();
    let mut entries = words.split(|word| ["machine", "default"].contains(word));
    let entry = entries.find(|entry| entry.first() == Some(&host))?;
    let field = |name: &str| entry[1..].chunks_exact(2).find(|pair| pair[0] == name).map(|pair| pair[1]);
    Some(Credential::Login(format!(
        "{}:{}",
        field("login").unwrap_or_default(),
        field("password")?.trim_matches('"')
    )))
}
