//! Git's gateway. Git runs inside the sandbox, and only its transport and its signing go through the keeper.
//!
//! The keeper passes no request on as it came. It checks what is asked, makes the request anew, and adds the user's
//! key or password, which never gets inside.

mod large_files;
mod outgoing;
mod packets;
mod server;
mod shim;
mod signer;
mod transport;
mod user;
mod web;

use std::collections::HashMap;
use std::io;
use std::net::{SocketAddr, TcpListener};
use std::os::fd::{AsFd, OwnedFd};
use std::os::unix::net::UnixListener;
use std::path::{Path, PathBuf};
use std::sync::{Arc, LazyLock, OnceLock};

use parking_lot::Mutex;
use rustix::event::{PollFd, PollFlags, poll};
use rustix::net::{AddressFamily, SocketAddrUnix, SocketType};
use sayso_authority::ports::IdSource;
use sayso_domain::plan::{Carriage, GitUse, Push, Remote, RemoteRights, Transfer};
pub(super) use shim::stand_in_for;

use self::large_files::Kept;
use self::shim::{Errand, Outcome, Request};
use self::transport::Streams;
use self::user::UserGit;
use super::channel::Channel;
use super::kernel::Kernel;
use super::layout::Link;
use super::linux::{HELPERS, OWN_PROGRAM};
use super::programs::{Programs, printed};
use super::provenance::Provenance;
use super::proxy::addresses_of;
use super::run::Run;
use super::watch::Watch;
use crate::RandomIds;

const BACKLOG: i32 = 64;

/// Serves one run, until it is dropped.
pub(super) struct Gateway {
    shims: Arc<UnixListener>,
}

impl Drop for Gateway {
    fn drop(&mut self) {
        // That ends the thread's wait. It cannot fail on a socket that listens.
        let _ = rustix::net::shutdown(&self.shims, rustix::net::Shutdown::Both);
    }
}

/// What all the requests of one run share.
struct Carrier {
    run: Arc<Run>,
    watch: Arc<Watch>,
    /// Other runs of the session can connect too, and only this one knows it.
    token: String,
    /// The address at which the run reaches the web.
    base: String,
    user: OnceLock<UserGit>,
    /// The header that logs in to each repository.
    logins: Mutex<HashMap<String, String>>,
    /// The addresses to which known remotes have moved.
    moved: Mutex<Vec<String>>,
    kept: Mutex<Vec<Kept>>,
}

/// A transfer that may go ahead.
struct Passage {
    /// The address, with its login, if the repository already had it.
    known: Option<String>,
    /// Otherwise, where the rules let its host lead.
    addresses: Option<Vec<SocketAddr>>,
}

impl Gateway {
    /// Listens in the run's network, and adds to its layout what sends git there.
    pub(super) fn open(
        run: &Arc<Run>,
        watch: &Arc<Watch>,
        kernel: &dyn Kernel,
        web: TcpListener,
    ) -> io::Result<Self> {
        let name = format!("sayso-git-{}", RandomIds.next_id());
        let socket = kernel.socket(AddressFamily::UNIX, SocketType::STREAM)?;
        rustix::net::bind(&socket, &SocketAddrUnix::new_abstract_name(name.as_bytes())?)?;
        rustix::net::listen(&socket, BACKLOG)?;
        let shims = Arc::new(UnixListener::from(socket));
        let (user, logins, moved, kept) = Default::default();
        let carrier = Arc::new(Carrier {
            run: Arc::clone(run),
            watch: Arc::clone(watch),
            token: RandomIds.next_id(),
            base: format!("http://{}", web.local_addr()?),
            user,
            logins,
            moved,
            kept,
        });
        carrier.direct_git(&name);
        let listening = Arc::clone(&shims);
        std::thread::Builder::new().spawn(move || carrier.accept(&listening, &web))?;
        Ok(Self { shims })
    }
}

impl Carrier {
    fn direct_git(&self, socket: &str) {
        let helper = |name: &str| format!("{HELPERS}/{name}");
        let mut links: HashMap<String, String> = HashMap::new();
        let mut variables = vec![
            (shim::GATEWAY.to_owned(), format!("{socket} {} {}", self.token, self.base)),
            ("GIT_SSH_COMMAND".to_owned(), helper(shim::SSH)),
            ("GIT_SSH_VARIANT".to_owned(), "ssh".to_owned()),
        ];
        let signers = ["gpg.program", "gpg.ssh.program", "gpg.x509.program"];
        let count = self.run.request.variables.get("GIT_CONFIG_COUNT");
        variables.extend(shim::settings_as_variables(
            count.map(String::as_str),
            &signers.map(|key| (key.to_owned(), helper(shim::SIGNER))),
        ));
        let mut own = vec![shim::SSH, shim::SIGNER];
        // Any other call's git reaches the web through the proxy, with no login.
        let programs = (self.run.needs.git != GitUse::None).then(|| self.run.programs());
        if let Some((programs, folder)) = programs.as_ref().and_then(|it| Some((it, helper_folder(it)?))) {
            let names = std::fs::read_dir(&folder).into_iter().flatten().flatten();
            let names = names.filter_map(|entry| entry.file_name().into_string().ok());
            links.extend(names.map(|name| (helper(&name), format!("{folder}/{name}"))));
            own.extend(shim::TRANSPORTS);
            own.extend(programs.find(shim::LARGE_FILES).map(|_| shim::LARGE_FILES));
            variables.extend([
                ("GIT_EXEC_PATH".to_owned(), HELPERS.to_owned()),
                (shim::REAL_HELPERS.to_owned(), folder),
            ]);
        }
        links.extend(own.into_iter().map(|name| (helper(name), OWN_PROGRAM.to_owned())));
        let mut layout = self.run.layout.lock();
        layout.links.extend(links.into_iter().map(|(path, target)| Link { path, target }));
        layout.variables.extend(variables);
    }

    fn accept(self: Arc<Self>, shims: &UnixListener, web: &TcpListener) -> io::Result<()> {
        loop {
            let mut waiting =
                [shims.as_fd(), web.as_fd()].map(|it| PollFd::from_borrowed_fd(it, PollFlags::IN));
            rustix::io::retry_on_intr(|| poll(&mut waiting, None))?;
            let carrier = Arc::clone(&self);
            // Without a thread the connection is closed, and git sees that.
            let _ = if waiting[0].revents().is_empty() {
                let (client, _) = web.accept()?;
                std::thread::Builder::new().spawn(move || server::serve(carrier, client))
            } else {
                let (shim, _) = shims.accept()?;
                std::thread::Builder::new().spawn(move || carrier.answer(&shim.into()))
            };
        }
    }

    fn answer(&self, shim: &Channel) -> io::Result<()> {
        let Some(request) = shim.receive::<Request>()?.filter(|it| it.message.token == self.token) else {
            return Ok(());
        };
        let streams = <[OwnedFd; 3]>::try_from(request.descriptors.collect::<Vec<_>>());
        let streams = streams.map(|own| Streams { own, shim: shim.as_fd() });
        let done = match (request.message.errand, streams) {
            (Errand::Ssh { host, port, command, protocol }, Ok(streams)) => {
                self.carry_ssh(&host, port, &command, protocol, streams)
            }
            (Errand::Local { service, path, protocol }, Ok(streams)) => {
                self.carry_local(&service, &path, protocol, streams)
            }
            (Errand::Sign { key, text }, _) => self.sign(key.as_deref(), &text),
            (Errand::Verify { signature, text }, _) => self.verify(&signature, &text),
            _ => Err("the request is not whole".to_owned()),
        };
        shim.send(&done.unwrap_or_else(Outcome::Refused), &[])
    }

    fn user(&self) -> &UserGit {
        self.user.get_or_init(|| UserGit::new(&self.run, &|path| self.watch.is_writable(path)))
    }

    /// Whether the run may do `transfer` with `remote`. The error is what the model is told.
    fn admit(&self, remote: &Remote, transfer: Transfer) -> Result<Passage, String> {
        let state = self.watch.state();
        let records = self.run.terms.checkouts.iter().map(|checkout| Provenance::of(state, &checkout.common));
        let records = records.collect::<io::Result<Vec<Provenance>>>().map_err(|error| error.to_string())?;
        let is_users =
            |written: &String| !records.iter().any(|record| record.added_remotes.contains(written));
        // A folder that the run cannot see is the user's, or was named to the user, and no rule could allow it.
        let is_local = |address: &String| address.starts_with('/') && transfer == Transfer::Push;
        let remotes =
            self.run.terms.remotes.iter().filter(|(written, address)| is_users(written) || is_local(address));
        let rights = RemoteRights {
            known: remotes
                .map(|(_, address)| address.clone())
                .chain(self.moved.lock().iter().cloned())
                .collect(),
            git: self.run.needs.git,
            // What a call leaves running has no share in its push.
            push: if self.run.is_in_call() { self.run.needs.push } else { Push::Never },
        };
        match rights
            .carriage(remote, transfer)
            .map_err(|why| format!("the sandbox refused git's request: {why}"))?
        {
            Carriage::Known(address) => Ok(Passage { known: Some(address), addresses: None }),
            Carriage::ByRule(destination) => {
                let admitted = self.run.job.gate.admit(&destination, &|| addresses_of(&destination));
                Ok(Passage { known: None, addresses: Some(admitted.map_err(|refusal| refusal.to_string())?) })
            }
        }
    }

    fn is_writable(&self, path: &Path) -> bool {
        self.watch.is_writable(path)
    }
}

/// Where the user's git keeps its own helper programs.
fn helper_folder(programs: &Programs) -> Option<String> {
    static BY_PROGRAM: LazyLock<Mutex<HashMap<PathBuf, String>>> = LazyLock::new(Mutex::default);
    let git = std::fs::canonicalize(programs.find("git")?).ok()?;
    if let Some(folder) = BY_PROGRAM.lock().get(&git) {
        return Some(folder.clone());
    }
    let folder = String::from_utf8(printed(programs.command("git").arg("--exec-path"), b"")?).ok()?;
    Some(BY_PROGRAM.lock().entry(git).or_insert(folder.trim_end().to_owned()).clone())
}
