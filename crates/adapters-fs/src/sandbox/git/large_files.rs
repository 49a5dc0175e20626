//! Git LFS. Its servers answer with further addresses and the tokens for them, which the keeper keeps to itself.

use std::io::{self, Read};
use std::process::Command;

use hyper::Method;
use hyper::header::{AUTHORIZATION, HeaderMap};
use sayso_domain::plan::{Destination, Push, Transfer};
use serde_json::{Value, json};
use url::Url;

use super::outgoing::Outgoing;
use super::server::Upload;
use super::shim::Outcome;
use super::user::{outcome_of, run_to_end};
use super::{Carrier, Passage};
use crate::sandbox::proxy::addresses_of;

/// What the gateway's addresses for those start with.
pub(super) const KEPT: &str = "kept";
const LONGEST_ANSWER: u64 = 16 << 20;

/// An address that a server has named.
#[derive(Clone)]
pub(super) struct Kept {
    url: Url,
    headers: HeaderMap,
    /// The repository whose login it takes, if it brings none and is on that one's server.
    repository: Option<Url>,
    /// Whether that server is one of the repository's own remotes.
    known: Option<String>,
}

/// The start of the address of the server's interface, and what a request to it asks.
pub(super) fn service_of<'a>(method: &Method, address: &'a str, body: &[u8]) -> Option<(&'a str, Transfer)> {
    let before = |ending: &str| address.strip_suffix(ending);
    if let Some(api) = before("/objects/batch").filter(|_| method == Method::POST) {
        let is_download = serde_json::from_slice::<Value>(body).ok()?["operation"] == "download";
        return Some((api, if is_download { Transfer::Fetch } else { Transfer::Push }));
    }
    match *method {
        Method::GET => Some((before("/locks")?, Transfer::Fetch)),
        Method::POST => Some((before("/locks/verify")?, Transfer::Push)),
        _ => None,
    }
}

impl Carrier {
    /// Runs `git-lfs-authenticate` on the server.
    pub(super) fn log_in_for_large_files(
        &self,
        ssh: &mut Command,
        passage: &Passage,
    ) -> Result<Outcome, String> {
        let mut done = run_to_end(ssh, b"")?;
        let mut answer: Value = serde_json::from_slice(&std::mem::take(&mut done.stdout)).unwrap_or_default();
        if self.keep_action(&mut answer, None, passage).is_some() {
            done.stdout = answer.to_string().into_bytes();
        }
        Ok(outcome_of(done))
    }

    /// The answer to a batch, with the gateway's own addresses and no token.
    pub(super) fn keep_actions(&self, answer: impl Read, request: &Outgoing) -> io::Result<Vec<u8>> {
        let mut answer: Value = serde_json::from_reader(io::BufReader::new(answer.take(LONGEST_ANSWER)))?;
        for object in answer.get_mut("objects").and_then(Value::as_array_mut).into_iter().flatten() {
            let Some(object) = object.as_object_mut() else { continue };
            object.remove("_links");
            object.insert("authenticated".to_owned(), true.into());
            for action in object
                .get_mut("actions")
                .and_then(Value::as_object_mut)
                .into_iter()
                .flat_map(|it| it.values_mut())
            {
                self.keep_action(action, request.repository.as_ref(), &request.passage)
                    .ok_or(io::ErrorKind::InvalidData)?;
            }
        }
        Ok(answer.to_string().into_bytes())
    }

    fn keep_action(&self, action: &mut Value, repository: Option<&Url>, passage: &Passage) -> Option<()> {
        let url = Url::parse(action.get("href")?.as_str()?).ok()?;
        let named = action.get("header").and_then(Value::as_object).into_iter().flatten();
        let headers =
            named.filter_map(|(name, value)| Some((name.parse().ok()?, value.as_str()?.parse().ok()?)));
        *action = json!({ "href": self.keep_for(url, headers.collect(), repository, passage) });
        Some(())
    }

    /// The gateway's own address for `url`, to which `request` was sent on.
    pub(super) fn keep(&self, url: Url, headers: HeaderMap, request: &Outgoing) -> String {
        self.keep_for(url, headers, request.repository.as_ref(), &request.passage)
    }

    fn keep_for(&self, url: Url, headers: HeaderMap, repository: Option<&Url>, passage: &Passage) -> String {
        let takes_login =
            |repository: &&Url| repository.origin() == url.origin() && !headers.contains_key(AUTHORIZATION);
        let repository = repository.filter(takes_login).cloned();
        let mut kept = self.kept.lock();
        kept.push(Kept { url, headers, repository, known: passage.known.clone() });
        format!("{}/{KEPT}/{}", self.base, kept.len() - 1)
    }

    /// The request for `address`, which is the number of a kept one, and perhaps a service below it.
    pub(super) fn to_kept(
        &self,
        address: &str,
        method: Method,
        mut headers: HeaderMap,
        start: Vec<u8>,
        rest: Option<Upload>,
    ) -> Result<Outgoing, String> {
        let unknown = || "the sandbox knows no such address of git LFS".to_owned();
        let (number, below) = address.split_at(address.find('/').unwrap_or(address.len()));
        let kept = number.parse().ok().and_then(|number: usize| self.kept.lock().get(number).cloned());
        let Kept { mut url, headers: own, repository, known } = kept.ok_or_else(unknown)?;
        let transfer = match service_of(&method, below, &start) {
            Some(("", transfer)) => transfer,
            _ if !below.is_empty() => return Err(unknown()),
            _ if method == Method::GET => Transfer::Fetch,
            _ => Transfer::Push,
        };
        if transfer == Transfer::Push && (self.run.needs.push == Push::Never || !self.run.is_in_call()) {
            return Err(
                "the sandbox refused git LFS an upload, since this call was not allowed a push".to_owned()
            );
        }
        if !below.is_empty() {
            url.set_path(&format!("{}{below}", url.path().trim_end_matches('/')));
        }
        headers.extend(own);
        // Any other server could name an address of this machine or its network.
        let addresses = if known.is_some() { None } else { Some(self.admit_host(&url)?) };
        Ok(Outgoing { method, url, headers, start, rest, repository, passage: Passage { known, addresses } })
    }

    fn admit_host(&self, url: &Url) -> Result<Vec<std::net::SocketAddr>, String> {
        let destination =
            url.host_str().and_then(|host| Destination::parse(host, url.port_or_known_default()));
        let destination = destination.ok_or("git LFS was sent to an address with no host")?;
        self.run
            .job
            .gate
            .admit(&destination, &|| addresses_of(&destination))
            .map_err(|refusal| refusal.to_string())
    }
}
