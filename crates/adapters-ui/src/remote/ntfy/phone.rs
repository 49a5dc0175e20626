//! A phone as a prompter.

use std::convert::Infallible;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, mpsc};
use std::thread::JoinHandle;

use async_trait::async_trait;
use futures::channel::oneshot;
use parking_lot::Mutex;
use sayso_authority::ports::{PortError, Prompter};
use sayso_authority::{Answer, Ask, Lifetime, Preferences};
use serde_json::Value;

use super::client::{Caller, Client};
use super::notice::Notice;
use super::shared::Shared;
use super::tickets::{Choice, Tickets};
use super::{Audience, Error, Settings, answers, check_access};

/// Puts asks to whoever reads an ntfy topic.
pub struct Phone {
    shared: Arc<Shared>,
    audience: Audience,
    /// One thread for each notification that is not yet withdrawn.
    showing: Mutex<Vec<JoinHandle<()>>>,
}

impl Phone {
    /// Checks who can approve, as [`check_access`] does, and starts to listen for answers.
    pub fn connect(settings: &Settings, warn: impl Fn(&str) + Send + Sync + 'static) -> Result<Self, Error> {
        let audience = check_access(settings)?;
        let shared = Arc::new(Shared {
            client: Client::new(settings)?,
            tickets: Tickets::default(),
            warn: Box::new(warn),
            closed: AtomicBool::new(false),
            last_turn: Mutex::default(),
        });
        answers::follow(Arc::clone(&shared))?;
        Ok(Self { shared, audience, showing: Mutex::default() })
    }

    /// Who can approve.
    pub fn audience(&self) -> Audience {
        self.audience
    }

    /// Stops listening, and waits until every prompt has ended and its notification is withdrawn.
    pub fn close(&self) {
        self.shared.closed.store(true, Ordering::Relaxed);
        let showing = std::mem::take(&mut *self.showing.lock());
        for thread in showing {
            // A thread that failed has nothing left to wait for.
            let _ = thread.join();
        }
    }

    /// Publishes a notification, which stays until the result is dropped.
    async fn show(&self, sequence: String, message: Value) -> Result<mpsc::Sender<Infallible>, PortError> {
        let (shown, ended) = mpsc::channel();
        let (report, published) = oneshot::channel();
        let shared = Arc::clone(&self.shared);
        let thread = std::thread::Builder::new().spawn(move || {
            let result = shared.client.publish(Caller::Relay, &shared.client.settings.topic, message);
            // A request that timed out may still have arrived.
            let may_be_shown = matches!(result, Ok(()) | Err(Error::Unreachable(_)));
            // The ask may have ended already.
            let _ = report.send(result);
            let Err(mpsc::RecvError) = ended.recv();
            if may_be_shown {
                shared.withdraw(&sequence);
            }
        });
        self.showing.lock().retain(|thread| !thread.is_finished());
        self.showing.lock().push(thread.map_err(PortError::new)?);
        if let Err(error) = published.await.map_err(PortError::new)? {
            self.warn(&format!("an ask could not be sent: {error}"));
            // The agent reads this, and must not learn the topic's name.
            return Err(PortError::new("the ntfy server did not take the ask"));
        }
        Ok(shown)
    }
}

impl Drop for Phone {
    fn drop(&mut self) {
        self.shared.closed.store(true, Ordering::Relaxed);
    }
}

#[async_trait]
impl Prompter for Phone {
    async fn prompt(&self, ask: &Ask, _preferences: &Preferences) -> Result<Answer, PortError> {
        let settings = &self.shared.client.settings;
        if ask.person_only && !settings.include_guarded {
            return Err(PortError::new("a guarded or locked ask is answered on this machine only"));
        }
        let answers_url = settings.url(&settings.answers_topic());
        let notice = Notice::of(ask, self.audience, &answers_url);
        let mut issued = self.shared.tickets.issue(&notice.choices).map_err(PortError::new)?;
        let message = notice.to_json(&issued.sequence, &issued.buttons, &answers_url);
        let _shown = self.show(issued.sequence.clone(), message).await?;
        Ok(match (&mut issued.chosen).await.map_err(PortError::new)? {
            Choice::Once => Answer::Once,
            Choice::Session => ask.remember(Lifetime::Session, &[]),
            Choice::Deny => Answer::Deny(None),
        })
    }

    fn warn(&self, message: &str) {
        self.shared.warn(message);
    }

    fn shows_many(&self) -> bool {
        true
    }

    /// The server does not say which reader pressed a button.
    fn answered_by(&self, _ask: &Ask) -> Option<String> {
        Some("ntfy".to_owned())
    }
}
