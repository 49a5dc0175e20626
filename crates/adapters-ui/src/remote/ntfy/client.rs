//! The requests that the relay makes of an ntfy server.

use std::io::{BufRead, BufReader};
use std::sync::Arc;
use std::time::Duration;

use serde_json::Value;
use ureq::http::Response;
use ureq::tls::TlsConfig;
use ureq::{Agent, Body, RequestBuilder};

use super::random::cryptography;
use super::{Error, Settings};

/// An ask that cannot be published is refused within two seconds.
const PUBLISH_TIMEOUT: Duration = Duration::from_millis(1800);
const REQUEST_TIMEOUT: Duration = Duration::from_secs(10);
/// The server writes to a quiet subscription every 45 seconds.
const LONGEST_SILENCE: Duration = Duration::from_secs(100);

/// Whose rights a request is made with.
#[derive(Clone, Copy)]
pub(super) enum Caller {
    Relay,
    /// A phone's button sends no credentials either.
    Anyone,
}

pub(super) struct Client {
    agent: Agent,
    pub settings: Settings,
}

impl Client {
    pub(super) fn new(settings: &Settings) -> Result<Self, Error> {
        settings.validate()?;
        let ring = Arc::new(cryptography());
        let config = Agent::config_builder()
            .tls_config(TlsConfig::builder().unversioned_rustls_crypto_provider(ring).build())
            .http_status_as_error(false)
            // An ask goes to the server that the user named, and no other.
            .max_redirects(0)
            // A connection kept over a restart of the server would fail the next ask.
            .max_idle_connections(0)
            .timeout_global(Some(REQUEST_TIMEOUT))
            .build();
        Ok(Self { agent: config.new_agent(), settings: settings.clone() })
    }

    pub(super) fn check_read(&self, caller: Caller, topic: &str) -> Result<(), Error> {
        let request = self.signed(caller, self.agent.get(self.settings.url(&format!("{topic}/auth"))));
        self.accepted(request.call(), caller, "read", topic).map(drop)
    }

    /// Publishes `message`, which is in ntfy's JSON form but for its topic.
    pub(super) fn publish(&self, caller: Caller, topic: &str, mut message: Value) -> Result<(), Error> {
        message["topic"] = topic.into();
        let request = self.signed(caller, self.agent.post(self.settings.url("")));
        let request = request.config().timeout_global(Some(PUBLISH_TIMEOUT)).build();
        self.accepted(request.send(message.to_string()), caller, "write to", topic).map(drop)
    }

    pub(super) fn withdraw(&self, sequence: &str) -> Result<(), Error> {
        let topic = &self.settings.topic;
        let request = self.agent.delete(self.settings.url(&format!("{topic}/{sequence}")));
        self.accepted(self.signed(Caller::Relay, request).call(), Caller::Relay, "write to", topic).map(drop)
    }

    /// The events of the answers' topic, one a line. `since` is a message's id or a time.
    pub(super) fn follow(&self, since: Option<&str>) -> Result<Box<dyn BufRead + Send>, Error> {
        let topic = self.settings.answers_topic();
        let request = self
            .signed(Caller::Relay, self.agent.get(self.settings.url(&format!("{topic}/json"))))
            .query_pairs(since.map(|since| ("since", since)))
            .config()
            .timeout_global(None)
            .timeout_connect(Some(REQUEST_TIMEOUT))
            .timeout_per_read(Some(LONGEST_SILENCE))
            .build();
        let response = self.accepted(request.call(), Caller::Relay, "read", &topic)?;
        Ok(Box::new(BufReader::new(response.into_body().into_reader())))
    }

    fn token_of(&self, caller: Caller) -> Option<&str> {
        match caller {
            Caller::Relay => self.settings.token.as_deref(),
            Caller::Anyone => None,
        }
    }

    fn signed<B>(&self, caller: Caller, request: RequestBuilder<B>) -> RequestBuilder<B> {
        match self.token_of(caller) {
            Some(token) => request.header("Authorization", format!("Bearer {token}")),
            None => request,
        }
    }

    fn accepted(
        &self,
        sent: Result<Response<Body>, ureq::Error>,
        caller: Caller,
        action: &'static str,
        topic: &str,
    ) -> Result<Response<Body>, Error> {
        let response = sent.map_err(|error| Error::Unreachable(error.to_string()))?;
        let has_token = self.token_of(caller).is_some();
        let who = if has_token { "this token" } else { "a caller without a token" };
        match response.status().as_u16() {
            200 => Ok(response),
            401 if has_token => Err(Error::UnknownToken),
            401 | 403 => Err(Error::Forbidden { who, action, topic: topic.to_owned() }),
            404 => Err(Error::NotFound),
            429 => Err(Error::RateLimited),
            status => Err(Error::Status(status)),
        }
    }
}
