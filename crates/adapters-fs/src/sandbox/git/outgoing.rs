//! One HTTP request, as the keeper sends it for git.

use std::io::{Cursor, Read};

use hyper::header::{self, HeaderMap, HeaderValue};
use hyper::{Method, Request, Response};
use url::Url;

use super::Passage;
use super::server::Upload;
use crate::sandbox::proxy::{Client, Download};

pub(super) struct Outgoing {
    pub method: Method,
    pub url: Url,
    pub headers: HeaderMap,
    /// The start of the body.
    pub start: Vec<u8>,
    /// The rest of it, if it is too long to keep.
    pub rest: Option<Upload>,
    /// The repository whose login it may be given, with any user that the settings name.
    pub repository: Option<Url>,
    pub passage: Passage,
}

impl Outgoing {
    pub(super) fn send<'a>(
        &mut self,
        client: &'a Client,
        login: Option<&str>,
    ) -> Result<Response<Download<'a>>, String> {
        let start = Cursor::new(self.start.clone());
        let mut headers = self.headers.clone();
        let body: Option<Box<dyn Read + Send>> = match self.rest.take() {
            Some(rest) => Some(Box::new(start.chain(rest))),
            None if self.method == Method::GET => None,
            None => {
                headers.insert(header::CONTENT_LENGTH, self.start.len().into());
                Some(Box::new(start))
            }
        };
        headers.extend(
            login.and_then(|login| Some((header::AUTHORIZATION, login.parse::<HeaderValue>().ok()?))),
        );
        let failed = |error: &dyn std::fmt::Display| {
            format!("cannot reach {}: {error}", self.url.host_str().unwrap_or_default())
        };
        let mut request = Request::builder()
            .method(&self.method)
            .uri(self.url.as_str())
            .body(body)
            .map_err(|it| failed(&it))?;
        *request.headers_mut() = headers;
        client.send(request, self.passage.addresses.as_deref()).map_err(|error| failed(&error))
    }
}
