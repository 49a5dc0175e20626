//! Carries a fetch or a push over HTTP or HTTPS, and adds the user's login.

use std::io::{self, Read};

use base64::prelude::{BASE64_STANDARD, Engine};
use hyper::header::{self, HeaderMap, HeaderName, HeaderValue};
use hyper::{Method, Request, Response, StatusCode};
use percent_encoding::percent_decode_str;
use sayso_domain::plan::{GitSetting, Remote, Transfer};
use url::Url;

use super::Carrier;
use super::outgoing::Outgoing;
use super::packets::copy_noting_refs;
use super::server::{Reply, Upload};
use super::shim::TOKEN_HEADER;
use super::user::run_to_end;
use crate::files::read_if_present;
use crate::sandbox::proxy::{Client, Download, Settings};

/// A body up to this size is kept, so that it can be sent again with a login. Git tries a short one first.
const LONGEST_REPEATED: u64 = 4 << 20;

const PASSED_UP: [&str; 8] = [
    "accept",
    "authorization",
    "content-encoding",
    "content-length",
    "content-type",
    "git-protocol",
    "range",
    "user-agent",
];
const PASSED_DOWN: [&str; 3] = ["content-range", "content-type", "retry-after"];

impl Carrier {
    pub(super) fn answer_web(&self, request: Request<Upload>, reply: Reply) {
        if request.headers().get(TOKEN_HEADER).is_none_or(|token| token != self.token.as_str()) {
            return refuse(reply, "this address is for the git of another call");
        }
        let exchange = || -> Result<(Outgoing, Client), String> {
            let outgoing = self.check(request)?;
            let settings = self.user().web_settings(outgoing.url.as_str());
            let client =
                Client::new(&self.connection_settings(&settings)).map_err(|error| error.to_string())?;
            Ok((self.with_users_headers(outgoing, &settings), client))
        };
        let failure = match exchange() {
            Ok((mut outgoing, client)) => match self.send(&client, &mut outgoing) {
                Ok(response) => return self.pass_down(response, &outgoing, reply),
                Err(why) => why,
            },
            Err(why) => why,
        };
        // Git shows a server's words only for its first request.
        self.run.note(failure.clone());
        refuse(reply, &failure);
    }

    /// Makes the request anew, if it is one that git or git LFS makes, and the run may.
    fn check(&self, request: Request<Upload>) -> Result<Outgoing, String> {
        let not_gits = || "over HTTP, the sandbox carries only git's fetch and push".to_owned();
        let (head, mut body) = request.into_parts();
        let mut start = Vec::new();
        (&mut body).take(LONGEST_REPEATED).read_to_end(&mut start).map_err(|error| error.to_string())?;
        let rest = (start.len() as u64 == LONGEST_REPEATED).then_some(body);
        let mut headers = head.headers;
        headers =
            PASSED_UP.iter().filter_map(|name| Some((name.parse().ok()?, headers.remove(*name)?))).collect();

        let target = head.uri.path_and_query().map_or("", |it| it.as_str());
        let (scheme, address) = target.trim_start_matches('/').split_once('/').ok_or_else(not_gits)?;
        if scheme == super::large_files::KEPT {
            return self.to_kept(address, head.method, headers, start, rest);
        }
        let url = Url::parse(&format!("{scheme}://{address}")).ok().filter(|url| url.username().is_empty());
        let url = url.filter(|url| url.scheme().starts_with("http")).ok_or_else(not_gits)?;
        let (repository, transfer) = service_of(&head.method, &url, &start).ok_or_else(not_gits)?;
        let passage = self.admit(&Remote::parse(&repository).ok_or_else(not_gits)?, transfer)?;
        if url.path().ends_with("/git-receive-pack") {
            if headers.contains_key(header::CONTENT_ENCODING) {
                return Err(not_gits());
            }
            self.read_push(&mut start.as_slice(), &passage)?;
        }
        let repository = Url::parse(passage.known.as_ref().unwrap_or(&repository)).ok();
        Ok(Outgoing { method: head.method, url, headers, start, rest, repository, passage })
    }

    fn connection_settings(&self, web: &[GitSetting]) -> Settings {
        let user = self.user();
        let setting = |key: &str| web.iter().find(|it| it.key == key).map(|it| it.value.as_str());
        let mut settings = Settings::of_variables(&user.programs.variables);
        if let Some(proxy) = setting("http.proxy") {
            (settings.http_proxy, settings.https_proxy) = (proxy.to_owned(), proxy.to_owned());
        }
        let roots =
            [user.variable("GIT_SSL_CAINFO").or(setting("http.sslcainfo")), user.variable("SSL_CERT_FILE")];
        settings.roots.extend(roots.into_iter().flatten().map(|file| user.path(file)));
        let is_off = |value: &str| ["false", "no", "off", "0"].contains(&value.to_lowercase().as_str());
        settings.trusts_any =
            user.variable("GIT_SSL_NO_VERIFY").is_some() || setting("http.sslverify").is_some_and(is_off);
        settings
    }

    fn with_users_headers(&self, mut outgoing: Outgoing, web: &[GitSetting]) -> Outgoing {
        let lines = web.iter().filter(|it| it.key == "http.extraheader" && outgoing.repository.is_some());
        for (name, value) in lines.filter_map(|it| it.value.split_once(':')) {
            if let (Ok(name), Ok(value)) = (name.parse::<HeaderName>(), value.trim().parse()) {
                outgoing.headers.insert(name, value);
            }
        }
        outgoing
    }

    /// As git does, it asks for a password only when the server wants one.
    fn send<'a>(
        &self,
        client: &'a Client,
        outgoing: &mut Outgoing,
    ) -> Result<Response<Download<'a>>, String> {
        let can_repeat = outgoing.rest.is_none();
        let repository =
            outgoing.repository.clone().filter(|_| !outgoing.headers.contains_key(header::AUTHORIZATION));
        let known = repository.as_ref().and_then(|it| self.logins.lock().get(it.as_str()).cloned());
        let response = outgoing.send(client, known.as_deref())?;
        let wants_login = response.status() == StatusCode::UNAUTHORIZED && can_repeat && known.is_none();
        let Some(repository) = repository.filter(|_| wants_login) else { return Ok(response) };
        let host = repository.host_str().unwrap_or_default();
        let no_login = || {
            format!(
                "{host} wants a login, and git's credential helper gave none. \
                 The user can log in with a `git fetch` of their own"
            )
        };
        let credential = self.credential(&repository)?.ok_or_else(no_login)?;
        let field =
            |name: &str| credential.lines().find_map(|line| line.strip_prefix(name)).unwrap_or_default();
        let login = format!(
            "Basic {}",
            BASE64_STANDARD.encode(format!("{}:{}", field("username="), field("password=")))
        );
        let response = outgoing.send(client, Some(&login))?;
        if response.status() == StatusCode::UNAUTHORIZED {
            return Err(format!("{host} refused the login that git's credential helper gave"));
        }
        self.logins.lock().insert(repository.to_string(), login);
        Ok(response)
    }

    /// The answer of `git credential fill`, or the same from the address or `~/.netrc`.
    fn credential(&self, repository: &Url) -> Result<Option<String>, String> {
        let user = self.user();
        let decoded = |text: &str| percent_decode_str(text).decode_utf8_lossy().into_owned();
        let answer = |name: &str, password: &str| format!("username={name}\npassword={password}\n");
        if let Some(password) = repository.password() {
            return Ok(Some(answer(&decoded(repository.username()), &decoded(password))));
        }
        let netrc = read_if_present(&user.path("~/.netrc"), 1 << 20).ok().flatten().unwrap_or_default();
        if let Some((name, password)) = netrc_login(&String::from_utf8_lossy(&netrc), repository.host_str()) {
            return Ok(Some(answer(name, password)));
        }
        let askers =
            [user.variable("GIT_ASKPASS"), user.setting("core.askpass"), user.variable("SSH_ASKPASS")];
        let helpers = user.values(|key| key.starts_with("credential.") && key.ends_with(".helper"));
        helpers
            .chain(askers.into_iter().flatten())
            .try_for_each(|it| user.check_command(it, &|path| self.is_writable(path)))?;
        let mut git = user.programs.command("git");
        let filled =
            run_to_end(git.args(["credential", "fill"]), format!("url={repository}\n\n").as_bytes())?;
        Ok(match filled.status.success() {
            true => String::from_utf8(filled.stdout).ok(),
            // A token can stand in the place of the user.
            false => (!repository.username().is_empty()).then(|| answer(&decoded(repository.username()), "")),
        })
    }

    fn pass_down(&self, response: Response<Download<'_>>, outgoing: &Outgoing, reply: Reply) {
        let (received, mut body) = response.into_parts();
        let mut head = Response::new(());
        *head.status_mut() = received.status;
        let passed = received.headers.iter().filter(|(name, _)| PASSED_DOWN.contains(&name.as_str()));
        head.headers_mut().extend(passed.map(|(name, value)| (name.clone(), value.clone())));
        let location =
            received.headers.get(header::LOCATION).and_then(|it| outgoing.url.join(it.to_str().ok()?).ok());
        let location = location.and_then(|url| self.redirect(url, outgoing).parse::<HeaderValue>().ok());
        head.headers_mut().extend(location.map(|location| (header::LOCATION, location)));
        let path = outgoing.url.path();
        reply.send(head, |mut to| {
            if path.ends_with("/objects/batch") && received.status.is_success() {
                to.write_all(&self.keep_actions(&mut body, outgoing)?)
            } else if path.ends_with("/info/refs") || path.ends_with("/git-upload-pack") {
                copy_noting_refs(body, to, &self.run)
            } else {
                io::copy(&mut body, &mut to).map(drop)
            }
        });
    }

    /// The gateway's own address for `url`, to which a server has sent the request on.
    fn redirect(&self, url: Url, outgoing: &Outgoing) -> String {
        let Some((repository, _)) = service_of(&outgoing.method, &url, &outgoing.start) else {
            return self.keep(url, HeaderMap::new(), outgoing);
        };
        if outgoing.passage.known.is_some() && [outgoing.url.scheme(), "https"].contains(&url.scheme()) {
            self.moved.lock().push(repository);
        }
        format!("{}/{}/{}", self.base, url.scheme(), &url[url::Position::BeforeHost..])
    }
}

/// The repository that a request is for, and what it asks.
fn service_of(method: &Method, url: &Url, body: &[u8]) -> Option<(String, Transfer)> {
    let address = &url[..url::Position::AfterPath];
    // A server may decode these, and then serve another path than was checked.
    if ["%2e", "%2f", "%5c", ";"].iter().any(|it| address.to_lowercase().contains(it)) {
        return None;
    }
    let before = |ending: &str| address.strip_suffix(ending);
    let (repository, transfer) = match (method.as_str(), url.query()) {
        ("GET", Some("service=git-upload-pack")) => (before("/info/refs")?, Transfer::Fetch),
        ("GET", Some("service=git-receive-pack")) => (before("/info/refs")?, Transfer::Push),
        ("POST", None) if address.ends_with("/git-upload-pack") => {
            (before("/git-upload-pack")?, Transfer::Fetch)
        }
        ("POST", None) if address.ends_with("/git-receive-pack") => {
            (before("/git-receive-pack")?, Transfer::Push)
        }
        _ => {
            let (api, transfer) = super::large_files::service_of(method, address, body)?;
            (api.strip_suffix("/info/lfs").unwrap_or(api), transfer)
        }
    };
    Some((repository.to_owned(), transfer))
}

fn netrc_login<'a>(netrc: &'a str, host: Option<&str>) -> Option<(&'a str, &'a str)> {
    let words: Vec<&str> = netrc.split_whitespace().collect();
    let entry = words.split(|word| *word == "machine").find(|entry| entry.first().copied() == host)?;
    let after = |name: &str| entry.iter().skip_while(|word| **word != name).nth(1).copied();
    after("login").zip(after("password"))
}

fn refuse(reply: Reply, why: &str) {
    let mut head = Response::new(());
    *head.status_mut() = StatusCode::FORBIDDEN;
    head.headers_mut().insert(header::CONTENT_TYPE, HeaderValue::from_static("text/plain"));
    reply.send(head, |to| writeln!(to, "sayso: {why}"));
}
