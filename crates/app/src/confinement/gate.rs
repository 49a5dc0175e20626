//! Puts the proxy's questions to a session, so that they are judged, asked and logged like any call.

use std::collections::HashMap;
use std::net::SocketAddr;
use std::sync::{Arc, LazyLock, OnceLock};

use parking_lot::Mutex;
use sayso_adapters_fs::sandbox::HostGate;
use sayso_authority::{Outcome, Resolution, Session};
use sayso_domain::Action;
use sayso_domain::plan::{Destination, Network, Refusal};

use crate::builder::BuildError;

type Build = Box<dyn FnOnce() -> Result<Session, BuildError> + Send>;

pub(crate) struct SessionGate {
    /// Most runs never use the proxy, and so need none.
    session: LazyLock<Result<Session, BuildError>, Build>,
    /// A program opens many connections to one host, and a person is asked once in a run.
    outcomes: Mutex<HashMap<Destination, Arc<Mutex<Option<Outcome>>>>>,
    /// The hosts that the call names, and that a person has let it reach.
    approved: Vec<String>,
    /// What the first plan of the run says.
    pub(super) network: OnceLock<Network>,
}

impl SessionGate {
    pub(crate) fn new(build: impl FnOnce() -> Result<Session, BuildError> + Send + 'static) -> Self {
        Self {
            session: LazyLock::new(Box::new(build)),
            outcomes: Mutex::default(),
            approved: Vec::new(),
            network: OnceLock::new(),
        }
    }

    pub(super) fn with_approved(self, hosts: &[String]) -> Self {
        Self { approved: hosts.to_vec(), ..self }
    }

    fn is_approved(&self, session: &Session, destination: &Destination) -> bool {
        let is_named = |host: &String| {
            Destination::parse(host, Some(destination.port()))
                .is_some_and(|it| it.is_same_server(destination))
        };
        self.approved.iter().any(is_named)
            && session.service().check(&destination.call()).action() != Action::Deny
    }

    fn outcome(&self, session: &Session, destination: &Destination) -> Outcome {
        let slot = Arc::clone(self.outcomes.lock().entry(destination.clone()).or_default());
        let mut slot = slot.lock();
        let call = destination.call();
        // A server may run for days, and must meet the policy and the grants as they are by then.
        let verdict = session.service().check(&call).action();
        let stands = |earlier: &Outcome| earlier.decision().action() == verdict;
        let outcome = slot.take().filter(stands).unwrap_or_else(|| session.gate_blocking(&call));
        slot.insert(outcome).clone()
    }
}

impl HostGate for SessionGate {
    fn record_published(&self, port: u16) {
        self.session.iter().for_each(|session| session.port_published(port));
    }

    fn admit(
        &self,
        destination: &Destination,
        resolve: &dyn Fn() -> Vec<SocketAddr>,
    ) -> Result<Vec<SocketAddr>, Refusal> {
        let session = self.session.as_ref().map_err(|error| destination.refusal(error.to_string()))?;
        let policy = &session.service().policy().policy;
        if let Some(answer) = self.network.get().and_then(|it| it.admit(destination, policy, resolve)) {
            return answer;
        }
        if self.is_approved(session, destination) {
            return destination.usable_addresses(resolve(), policy, true);
        }
        let outcome = self.outcome(session, destination);
        if !outcome.is_allowed() {
            return Err(destination.refusal(why_refused(&outcome, destination)));
        }
        let by_person = matches!(
            outcome.resolution(),
            Resolution::Approved | Resolution::ApprovedWithGrant | Resolution::Granted
        );
        destination.usable_addresses(resolve(), &session.service().policy().policy, by_person)
    }
}

fn why_refused(outcome: &Outcome, destination: &Destination) -> String {
    let mut why = outcome.reason();
    if let Some(line) = destination.asking_line().filter(|_| outcome.is_kept()) {
        why += &format!(". To ask the user, send the command again with `{line}` as its first line");
    }
    if let Some(ask) = outcome.ask().filter(|_| outcome.is_kept()) {
        why += &format!(
            ". To allow it, the user can run in their own terminal: sayso approve {} --for project",
            ask.id
        );
    }
    why
}
