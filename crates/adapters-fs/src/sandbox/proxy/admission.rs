//! Puts destinations to the gate, which may wait for a person, without holding up other connections.

use std::collections::HashMap;
use std::net::{Ipv4Addr, Ipv6Addr, SocketAddr, ToSocketAddrs};
use std::sync::Arc;
use std::time::Instant;

use parking_lot::Mutex;
use sayso_domain::plan::{Destination, Refusal};

use crate::sandbox::HostGate;

type Admission = Result<Vec<SocketAddr>, Refusal>;
type LatestAnswer = tokio::sync::Mutex<Option<(Instant, Admission)>>;

pub(super) struct Admissions {
    gate: Arc<dyn HostGate>,
    latest: Mutex<HashMap<Destination, Arc<LatestAnswer>>>,
}

impl Admissions {
    pub(super) fn new(gate: Arc<dyn HostGate>) -> Self {
        Self { gate, latest: Mutex::default() }
    }

    /// The connections that wait for one destination share one answer, and so one thread.
    pub(super) async fn admit(&self, destination: &Destination) -> Admission {
        let asked_at = Instant::now();
        let latest = Arc::clone(self.latest.lock().entry(destination.clone()).or_default());
        let mut latest = latest.lock().await;
        if let Some((_, answer)) = latest.as_ref().filter(|(answered_at, _)| *answered_at > asked_at) {
            return answer.clone();
        }
        let (gate, asked) = (Arc::clone(&self.gate), destination.clone());
        let answer = tokio::task::spawn_blocking(move || gate.admit(&asked, &|| addresses_of(&asked))).await;
        let answer = answer.unwrap_or_else(|error| Err(destination.refusal(error.to_string())));
        *latest = Some((Instant::now(), answer.clone()));
        answer
    }
}

/// Looks the name up, and blocks meanwhile.
pub(in crate::sandbox) fn addresses_of(destination: &Destination) -> Vec<SocketAddr> {
    let port = destination.port();
    match destination.address() {
        Some(address) => vec![SocketAddr::new(address, port)],
        None if destination.is_loopback() => {
            vec![(Ipv4Addr::LOCALHOST, port).into(), (Ipv6Addr::LOCALHOST, port).into()]
        }
        None => (destination.host(), port).to_socket_addrs().into_iter().flatten().collect(),
    }
}
