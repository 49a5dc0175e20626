//! Opens a connection, finds out what its account may do, and then follows its state.

use std::sync::Arc;
use std::time::Duration;

use async_nats::{ConnectErrorKind, ConnectOptions, Event, ServerError, Subscriber};
use futures::StreamExt;
use tokio::sync::mpsc::{UnboundedReceiver, unbounded_channel};
use tokio::time::timeout;

use super::link::{Link, Warn};
use super::{Credentials, Error, Settings};

/// A connection that has died in silence is noticed after three of these.
const PING: Duration = Duration::from_secs(5);
const RETRY_STEP: Duration = Duration::from_millis(100);
const MOST_RETRY_STEPS: u32 = 10;
const PROBE_PATIENCE: Duration = Duration::from_secs(5);

pub(super) struct Connected {
    pub link: Arc<Link>,
    pub can_answer: bool,
}

pub(super) async fn connect(settings: &Settings, warn: Warn) -> Result<Connected, Error> {
    let (report, mut events) = unbounded_channel();
    let options = options(settings)?.event_callback(move |event| {
        // Nobody follows a connection that is closing.
        let _ = report.send(event);
        std::future::ready(())
    });
    let client = options.connect(settings.servers.clone()).await.map_err(|error| match error.kind() {
        ConnectErrorKind::AuthorizationViolation if settings.credentials.is_none() => Error::NoCredentials,
        ConnectErrorKind::AuthorizationViolation => Error::Unauthorized,
        ConnectErrorKind::Authentication => Error::BadCredentials,
        // The client passes these on only as text.
        _ if error.to_string().contains("UnknownIssuer") => Error::UnknownAuthority,
        _ if error.to_string().contains("not valid for name") => Error::OtherHostName,
        _ => unreachable(error),
    })?;
    let link = Arc::new(Link::new(client, settings.own_name(), warn));
    let mut replies = link.client.subscribe(link.reply_subject("*")).await.map_err(unreachable)?;
    let probing = timeout(PROBE_PATIENCE, can_answer(&link, &mut replies, &mut events));
    let can_answer = probing.await.map_err(|_| unreachable("it does not respond"))??;
    tokio::spawn(Arc::clone(&link).route(replies));
    tokio::spawn(follow(Arc::clone(&link), events));
    Ok(Connected { link, can_answer })
}

fn unreachable(cause: impl ToString) -> Error {
    Error::Unreachable(cause.to_string())
}

fn options(settings: &Settings) -> Result<ConnectOptions, Error> {
    let signed_in = settings.credentials.as_ref().map(Credentials::options).transpose()?;
    let mut options = signed_in
        .unwrap_or_default()
        .name(format!("sayso {}", settings.own_name()))
        .require_tls(settings.requires_tls())
        .ping_interval(PING)
        .reconnect_delay_callback(|attempts| {
            let failures = u32::try_from(attempts.saturating_sub(1)).unwrap_or(u32::MAX);
            RETRY_STEP * failures.min(MOST_RETRY_STEPS)
        });
    if let Some(roots) = &settings.root_certificates {
        options = options.add_root_certificates(roots.clone());
    }
    if let Some(identity) = &settings.identity {
        options = options.add_client_certificate(identity.certificate.clone(), identity.key.clone());
    }
    Ok(options)
}

/// Publishes where this connection is answered. The server either delivers that or says that it may not.
async fn can_answer(
    link: &Link,
    replies: &mut Subscriber,
    events: &mut UnboundedReceiver<Event>,
) -> Result<bool, Error> {
    link.client.publish(link.reply_subject("probe"), Vec::new().into()).await.map_err(unreachable)?;
    loop {
        let event = tokio::select! {
            Some(_) = replies.next() => return Ok(true),
            event = events.recv() => event.ok_or_else(|| unreachable("the connection closed"))?,
        };
        if let Event::ServerError(ServerError::Other(text)) = event {
            let is_about_probe = text.to_lowercase().contains("permissions violation for publish");
            return if is_about_probe { Ok(false) } else { Err(Error::Forbidden(text)) };
        }
    }
}

async fn follow(link: Arc<Link>, mut events: UnboundedReceiver<Event>) {
    let mut is_lost = false;
    let mut last_warning = String::new();
    while let Some(event) = events.recv().await {
        let warning = match event {
            Event::Disconnected => {
                is_lost = true;
                link.note_interruption();
                "the connection to NATS was lost, and is being tried again".to_owned()
            }
            Event::Connected if is_lost => {
                is_lost = false;
                link.note_interruption();
                "the connection to NATS is back".to_owned()
            }
            Event::Connected | Event::Draining => continue,
            Event::ClientError(_) if is_lost => continue,
            other => format!("NATS reports: {other}"),
        };
        // Each failed attempt to connect reports the same.
        if warning != last_warning {
            link.warn(&warning);
            last_warning = warning;
        }
    }
}
