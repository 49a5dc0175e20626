//! Adds a private registry's credential: for that server alone, and for downloads alone.

use std::io;

use base64::prelude::{BASE64_STANDARD, Engine};
use http_body_util::{BodyExt, Limited};
use hyper::body::Incoming;
use hyper::header::{
    AUTHORIZATION, CONTENT_ENCODING, CONTENT_LENGTH, HeaderName, HeaderValue, TRANSFER_ENCODING, UPGRADE,
};
use hyper::{Method, Request, Response, Uri};
use sayso_domain::plan::{Destination, is_placeholder};

use super::Login;
use super::outbound::{Body, Origin, bare_host, body_of, passed_on};

/// A registry may keep its packages' files apart from its index.
const PACKAGE_ENDINGS: [&str; 10] =
    [".conda", ".crate", ".gem", ".metadata", ".tar.bz2", ".tar.gz", ".tgz", ".whl", ".zip", "/download"];
/// Some servers take the method from one of these.
const METHOD_HEADERS: [&str; 3] = ["x-http-method", "x-http-method-override", "x-method-override"];
const LONGEST_ERROR: usize = 64 << 10;

struct Registry {
    origin: Origin,
    /// It ends in a slash.
    path: String,
    authorization: HeaderValue,
}

/// Those with the longest paths come first.
pub(super) struct Logins(Vec<Registry>);

impl Logins {
    pub(super) fn new(logins: &[Login]) -> io::Result<Self> {
        let read = |login: &Login| {
            let uri: Uri = login.url.parse().ok()?;
            let path = format!("{}/", uri.path().trim_end_matches('/'));
            Some(Registry {
                origin: Origin::of(&uri)?,
                path,
                authorization: login.authorization.parse().ok()?,
            })
        };
        let invalid = |login: &Login| io::Error::other(format!("the login for {} cannot be sent", login.url));
        let registries = logins.iter().map(|login| read(login).ok_or_else(|| invalid(login)));
        let mut registries = registries.collect::<io::Result<Vec<_>>>()?;
        registries.sort_by_key(|registry| std::cmp::Reverse(registry.path.len()));
        Ok(Self(registries))
    }

    pub(super) fn hosts_with_tls(&self) -> Vec<String> {
        self.0.iter().filter(|it| it.origin.has_tls).map(|it| bare_host(&it.origin.destination)).collect()
    }

    /// The registry with a login that listens at `destination`.
    pub(super) fn origin_at(&self, destination: &Destination) -> Option<Origin> {
        let mut origins = self.0.iter().map(|registry| &registry.origin);
        origins.find(|origin| origin.destination.is_same_server(destination)).cloned()
    }

    pub(super) fn are_for(&self, origin: &Origin) -> bool {
        self.at(origin).next().is_some()
    }

    /// Adds the credential if `request` is a download from a registry, and returns it.
    pub(super) fn add_to<B>(&self, request: &mut Request<B>, origin: &Origin) -> Option<&HeaderValue> {
        let path = request.uri().path();
        let is_package = PACKAGE_ENDINGS.iter().any(|ending| path.ends_with(ending));
        let below = self.at(origin).find(|registry| format!("{path}/").starts_with(&registry.path));
        let registry = below.or_else(|| self.at(origin).next().filter(|_| is_package));
        let Some(registry) = registry.filter(|_| is_download(request)) else {
            // A server may take a request without a login, and never one with a wrong login.
            if request.headers().get(AUTHORIZATION).is_some_and(holds_placeholder) {
                request.headers_mut().remove(AUTHORIZATION);
            }
            return None;
        };
        request.headers_mut().insert(AUTHORIZATION, registry.authorization.clone());
        Some(&registry.authorization)
    }

    fn at(&self, origin: &Origin) -> impl Iterator<Item = &Registry> {
        let Origin { destination, has_tls } = origin.clone();
        let is_it = move |it: &Origin| it.has_tls == has_tls && it.destination.is_same_server(&destination);
        self.0.iter().filter(move |registry| is_it(&registry.origin))
    }
}

fn holds_placeholder(credential: &HeaderValue) -> bool {
    forms_of(credential).iter().any(|form| std::str::from_utf8(form).is_ok_and(is_placeholder))
}

fn is_download<B>(request: &Request<B>) -> bool {
    let has = |name: &str| request.headers().contains_key(name);
    let path = percent_encoding::percent_decode_str(request.uri().path()).decode_utf8_lossy();
    // A server would resolve these, and so serve a path that was not checked.
    let leaves_its_folder = path.contains([';', '\\', '%']) || path.split('/').any(|name| name == "..");
    matches!(*request.method(), Method::GET | Method::HEAD)
        && !leaves_its_folder
        && !METHOD_HEADERS.into_iter().any(has)
        && !has(UPGRADE.as_str())
        && !request.uri().query().is_some_and(|query| query.contains("_method="))
}

/// `response` without the credential, which a server may repeat in a header or an error message.
pub(super) async fn without_echo(response: Response<Incoming>, credential: &HeaderValue) -> Response<Body> {
    let secrets = forms_of(credential);
    let repeats = |text: &[u8]| secrets.iter().any(|secret| memchr::memmem::find(text, secret).is_some());
    let (mut head, body) = response.into_parts();
    let echoes = head.headers.iter().filter(|(_, value)| repeats(value.as_bytes()));
    for name in echoes.map(|(name, _)| name.clone()).collect::<Vec<HeaderName>>() {
        head.headers.remove(name);
    }
    if !head.status.is_client_error() && !head.status.is_server_error() {
        return Response::from_parts(head, passed_on(body));
    }
    let is_plain = head.headers.remove(CONTENT_ENCODING).is_none();
    let message = Limited::new(body, LONGEST_ERROR).collect().await.map(|body| body.to_bytes());
    let message = message.ok().filter(|message| is_plain && !repeats(message));
    head.headers.remove(CONTENT_LENGTH);
    head.headers.remove(TRANSFER_ENCODING);
    Response::from_parts(head, body_of(message.unwrap_or_default()))
}

/// The token as it is sent, and the password that a Basic login holds.
fn forms_of(credential: &HeaderValue) -> Vec<Vec<u8>> {
    /// A shorter one would be found by chance.
    const SHORTEST: usize = 6;
    let token = credential.as_bytes().rsplit(|byte| *byte == b' ').next().unwrap_or_default();
    let login = BASE64_STANDARD.decode(token).unwrap_or_default();
    let password = login.splitn(2, |byte| *byte == b':').filter(|part| !part.is_empty()).last();
    [Some(token), password].into_iter().flatten().filter(|it| it.len() >= SHORTEST).map(Vec::from).collect()
}

pub(super) fn withheld(registry: &Destination, asked: &str) -> String {
    format!(
        "{registry} wants a login for `{asked:.100}`, and the sandbox adds yours to downloads alone. \
         Ask for the variable or the file that holds it"
    )
}

pub(super) fn untrusted(registry: &Destination, error: &io::Error) -> String {
    format!(
        "a program did not accept the certificate with which the sandbox adds your login for {registry} \
         ({error}). Point it at the file that SSL_CERT_FILE names"
    )
}
