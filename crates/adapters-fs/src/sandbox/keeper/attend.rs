//! The keeper's side of one run, from its request until its last process has ended.

use std::io;
use std::net::{Ipv4Addr, SocketAddr};
use std::os::fd::{AsFd, BorrowedFd, OwnedFd};
use std::sync::Arc;
use std::time::Duration;

use super::Keeper;
use super::messages::{Ending, Orders, Reply};
use super::ports::listen;
use crate::sandbox::channel::Channel;
use crate::sandbox::error::During;
use crate::sandbox::git::Gateway;
use crate::sandbox::kernel::Cell;
use crate::sandbox::proxy::{Proxy, Serving, Settings};
use crate::sandbox::run::Run;
use crate::sandbox::{RunRequest, SandboxError};

const PROXY_VARIABLES: [&str; 6] =
    ["ALL_PROXY", "HTTPS_PROXY", "HTTP_PROXY", "all_proxy", "http_proxy", "https_proxy"];
const LOOPBACK: &str = "localhost,127.0.0.1,::1,0.0.0.0";
const ANY_PORT: SocketAddr = SocketAddr::new(std::net::IpAddr::V4(Ipv4Addr::LOCALHOST), 0);
const LOOK_FOR_LEFTOVERS: Duration = Duration::from_millis(200);

/// What the keeper serves to one run. It all ends when this is dropped.
struct Services {
    proxy: Proxy,
    _serving: Serving,
    _gateway: Option<Gateway>,
}

impl Keeper {
    pub(super) fn attend(&self, front: &Channel, request: RunRequest) -> io::Result<()> {
        // If the namespaces have gone, the caller gets no answer, and starts another keeper.
        let entrance = self.kernel.entrance()?;
        let run = match self.source.job(&request).and_then(|job| self.watch.admit(request, &job)) {
            Ok(run) => run,
            Err(error) => return front.send(&Reply::<()>::Err(error.to_string()), &[]),
        };
        if let Some(lock) = self.watch.journal_lock() {
            // Without one, the next keeper makes the last check.
            let _ = self.heir.lock().appoint(&self.scope, self.kernel.downfall(), lock);
        }
        let followed = match self.open_services(&run) {
            Ok(services) => self.follow(front, &run, &services, entrance),
            Err(error) => front.send(&Reply::<()>::Err(error.to_string()), &[]),
        };
        self.watch.end(&run);
        self.ports.close_if(|| self.watch.is_idle());
        followed
    }

    fn open_services(&self, run: &Arc<Run>) -> Result<Services, SandboxError> {
        let settings = Settings::of_variables(&run.request.variables);
        let proxy = Proxy::new(Arc::clone(&run.job.gate), &settings).during("make the proxy")?;
        let listener = listen(&*self.kernel, ANY_PORT).during("listen for the proxy")?;
        let address = format!("http://{}", listener.local_addr().during("find the proxy's port")?);
        let serving = proxy.serve(listener).during("start the proxy")?;
        let gateway = (!run.is_harmless())
            .then(|| Gateway::open(run, &self.watch, &*self.kernel, listen(&*self.kernel, ANY_PORT)?));
        let gateway = gateway.transpose().during("start git's gateway")?;

        let mut layout = run.layout.lock();
        self.ports.forward(&layout.forwarded_ports, &*self.kernel, &proxy);
        let fixed = [("NO_PROXY", LOOPBACK), ("no_proxy", LOOPBACK), ("SAYSO_SANDBOX", "1")];
        let variables = PROXY_VARIABLES.map(|name| (name, address.as_str())).into_iter().chain(fixed);
        layout.variables.extend(variables.map(|(name, value)| (name.to_owned(), value.to_owned())));
        Ok(Services { proxy, _serving: serving, _gateway: gateway })
    }

    /// Returns when nothing of the run is left, or its front has gone.
    fn follow(
        &self,
        front: &Channel,
        run: &Arc<Run>,
        services: &Services,
        entrance: Vec<OwnedFd>,
    ) -> io::Result<()> {
        let orders = Orders { layout: run.layout.lock().clone() };
        front.send(&Reply::Ok(orders), &entrance.iter().map(AsFd::as_fd).collect::<Vec<BorrowedFd<'_>>>())?;
        drop(entrance);
        let cell = front.receive::<()>()?.and_then(|entered| Cell::from_descriptors(entered.descriptors));
        let Some(cell) = cell else { return Ok(()) };
        let started = self.watch.start_run(run, cell).map_err(|error| error.to_string());
        front.send(&started, &[])?;
        if started.is_err() || front.receive::<()>()?.is_none() {
            return Ok(());
        }

        let has_leftovers = self.watch.finish_call(run);
        let notes = [services.proxy.take_notes(), self.watch.take_notes(run)].concat();
        // The front has no further part, so its end no longer ends the run.
        let _ = front.send(&Ending { notes, fails: run.has_failed() }, &[]);
        while has_leftovers && run.cell.get().is_some_and(|cell| self.kernel.is_occupied(cell)) {
            std::thread::sleep(LOOK_FOR_LEFTOVERS);
        }
        Ok(())
    }
}
