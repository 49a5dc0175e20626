//! The keeper's side of one run, from its request until its last process has ended.

use std::io;
use std::os::fd::{AsFd, BorrowedFd};
use std::sync::Arc;
use std::time::Duration;

use super::Keeper;
use super::messages::{Ending, Orders, Reply};
use super::network::open_proxy;
use crate::sandbox::channel::Channel;
use crate::sandbox::error::During;
use crate::sandbox::git::Gateway;
use crate::sandbox::kernel::Cell;
use crate::sandbox::proxy::{Proxy, Serving};
use crate::sandbox::run::Run;
use crate::sandbox::{RunRequest, SandboxError};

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
        front.send(&Reply::Ok(()), &entrance.iter().map(AsFd::as_fd).collect::<Vec<BorrowedFd<'_>>>())?;
        drop(entrance);
        let run = match self.source.job(&request).and_then(|job| self.watch.admit(request, &job)) {
            Ok(run) => run,
            Err(error) => return front.send(&Reply::<()>::Err(error.to_string()), &[]),
        };
        if let Some(lock) = self.watch.journal_lock() {
            // Without one, the next keeper makes the last check.
            let _ = self.heir.lock().appoint(&self.scope, self.kernel.downfall(), lock);
        }
        let followed = match self.open_services(&run) {
            Ok(services) => self.follow(front, &run, &services),
            Err(error) => front.send(&Reply::<()>::Err(error.to_string()), &[]),
        };
        self.watch.end(&run);
        self.ports.leave(&run);
        followed
    }

    fn open_services(&self, run: &Arc<Run>) -> Result<Services, SandboxError> {
        for folder in &run.terms.missing_folders {
            // The tool that needs it then says that it cannot write there.
            let _ = std::fs::create_dir_all(folder);
        }
        run.terms.notes.iter().cloned().for_each(|note| run.note(note));
        let (proxy, serving) = open_proxy(run, &self.ports).during("start the proxy")?;
        let gateway = (!run.is_harmless())
            .then(|| Gateway::open(run, &self.watch, &*self.kernel, self.ports.listen_inside()?));
        let gateway = gateway.transpose().during("start git's gateway")?;

        run.layout.lock().variables.push(("SAYSO_SANDBOX".to_owned(), "1".to_owned()));
        Ok(Services { proxy, _serving: serving, _gateway: gateway })
    }

    /// Returns when nothing of the run is left, or its front has gone.
    fn follow(&self, front: &Channel, run: &Arc<Run>, services: &Services) -> io::Result<()> {
        let orders = Orders { layout: run.layout.lock().clone() };
        front.send(&Reply::Ok(orders), &[])?;
        self.ports.join(run, &services.proxy);
        let cell = front.receive::<()>()?.and_then(|entered| Cell::from_descriptors(entered.descriptors));
        let Some(cell) = cell else { return Ok(()) };
        let started = self.watch.start_run(run, cell).map_err(|error| error.to_string());
        front.send(&started, &[])?;
        if started.is_err() || front.receive::<()>()?.is_none() {
            return Ok(());
        }

        let has_leftovers = self.watch.finish_call(run);
        if has_leftovers {
            self.ports.update();
        }
        let notes = [services.proxy.take_notes(), self.watch.take_notes(run)].concat();
        // The front has no further part, so its end no longer ends the run.
        let _ = front.send(&Ending { notes, fails: run.has_failed() }, &[]);
        // Whoever holds the run's mounts last has to take them down, and nobody waits for the keeper.
        let _ = front.receive::<()>();
        while has_leftovers && run.cell.get().is_some_and(|cell| self.kernel.is_occupied(cell)) {
            std::thread::sleep(LOOK_FOR_LEFTOVERS);
        }
        Ok(())
    }
}
