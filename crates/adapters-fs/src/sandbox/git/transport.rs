//! Carries a fetch or a push over SSH, or to a repository on this machine that the run cannot see.

use std::fs::File;
use std::io::{self, Write};
use std::os::fd::{AsFd, BorrowedFd, OwnedFd};
use std::os::unix::process::CommandExt;
use std::path::Path;
use std::process::{Command, Stdio};

use rustix::event::{PollFd, PollFlags, poll};
use rustix::process::{Pid, PidfdFlags, Signal};
use sayso_domain::plan::{Remote, Transfer};

use super::packets::copy_noting_refs;
use super::shim::Outcome;
use super::{Carrier, Passage};
use crate::sandbox::layout::Shows;
use crate::sandbox::programs::printed;

const VERSION_2: &str = "version=2";

/// The three streams of a shim, and its connection, which closes when it ends.
pub(super) struct Streams<'a> {
    pub own: [OwnedFd; 3],
    pub shim: BorrowedFd<'a>,
}

/// Waits for the leader of `group`. If the shim goes first, nobody wants the transfer, and a stalled one would stay.
fn end_with(shim: BorrowedFd<'_>, group: Pid) -> io::Result<()> {
    let leader = rustix::process::pidfd_open(group, PidfdFlags::empty())?;
    let mut waiting = [leader.as_fd(), shim].map(|it| PollFd::from_borrowed_fd(it, PollFlags::IN));
    rustix::io::retry_on_intr(|| poll(&mut waiting, None))?;
    if waiting[0].revents().is_empty() {
        rustix::process::kill_process_group(group, Signal::TERM)?;
    }
    Ok(())
}

fn transfer_of(service: &str) -> Option<Transfer> {
    match service {
        "git-upload-pack" | "download" => Some(Transfer::Fetch),
        "git-receive-pack" | "upload" => Some(Transfer::Push),
        _ => None,
    }
}

/// The path of a repository, if no shell on the other side can take it for more.
fn plain_path(quoted: &str) -> Option<&str> {
    let path = quoted.strip_prefix('\'').and_then(|it| it.strip_suffix('\'')).unwrap_or(quoted);
    (!path.contains(|it: char| it.is_control() || "'\\!".contains(it))).then_some(path)
}

impl Carrier {
    pub(super) fn carry_ssh(
        &self,
        host: &str,
        port: Option<u16>,
        command: &str,
        protocol: Option<String>,
        streams: Streams<'_>,
    ) -> Result<Outcome, String> {
        let not_gits = || "over SSH, the sandbox carries only git's fetch and push".to_owned();
        let (service, rest) = command.split_once(' ').ok_or_else(not_gits)?;
        let (quoted, operation) = match service {
            "git-lfs-authenticate" => rest.rsplit_once(' ').ok_or_else(not_gits)?,
            "git-upload-pack" | "git-receive-pack" => (rest, service),
            _ => return Err(not_gits()),
        };
        let (path, transfer) = plain_path(quoted).zip(transfer_of(operation)).ok_or_else(not_gits)?;
        let passage = self.admit(&Remote::ssh(host, port, path).ok_or_else(not_gits)?, transfer)?;
        let mut ssh = self.ssh()?;
        if protocol.as_deref() == Some(VERSION_2) {
            ssh.args(["-o", "SendEnv=GIT_PROTOCOL"]).env("GIT_PROTOCOL", VERSION_2);
        }
        ssh.args(port.iter().flat_map(|port| ["-p".to_owned(), port.to_string()])).arg(host);
        if service == operation {
            self.relay(ssh.arg(format!("{service} '{path}'")), transfer, &passage, streams)
        } else {
            self.log_in_for_large_files(ssh.arg(format!("{service} '{path}' {operation}")), &passage)
        }
    }

    /// The user's own `ssh`, as git would start it.
    fn ssh(&self) -> Result<Command, String> {
        let user = self.user();
        let line = user.variable("GIT_SSH_COMMAND").or_else(|| user.setting("core.sshcommand"));
        let program = user.variable("GIT_SSH").unwrap_or("ssh");
        user.check_command(line.unwrap_or(program), &|path| self.is_writable(path))?;
        let Some(line) = line else { return Ok(user.programs.command(program)) };
        let mut shell = user.programs.command("sh");
        shell.args(["-c", &format!("{line} \"$@\""), "ssh"]);
        Ok(shell)
    }

    pub(super) fn carry_local(
        &self,
        service: &str,
        path: &str,
        protocol: Option<String>,
        streams: Streams<'_>,
    ) -> Result<Outcome, String> {
        let transfer =
            transfer_of(service).filter(|_| service.starts_with("git-")).ok_or("no such service")?;
        let real = [path.to_owned(), format!("{path}.git")]
            .into_iter()
            .find_map(|it| Path::new(&it).canonicalize().ok());
        let Some(real) = real.filter(|real| !self.is_writable(real)) else { return Ok(Outcome::DoItInside) };
        let is_shown = *self.run.layout.lock().shows(&real) == Shows::ReadOnly;
        if is_shown && transfer == Transfer::Fetch {
            self.note_refs_of(&real);
            return Ok(Outcome::DoItInside);
        }
        let passage = self.admit(&Remote::local(&real.to_string_lossy()), transfer)?;
        // Its hooks are the user's, and the settings of this project are none of their business.
        let mut git = self.run.programs().command("git");
        git.arg(service.trim_start_matches("git-")).arg(passage.known.as_deref().map_or(&*real, Path::new));
        git.envs(protocol.filter(|it| it == VERSION_2).map(|version| ("GIT_PROTOCOL", version)));
        self.relay(&mut git, transfer, &passage, streams)
    }

    /// No confined call can change the repository at `path`, so none has made its commits.
    fn note_refs_of(&self, path: &Path) {
        let listed = printed(
            self.run.programs().command("git").args(["upload-pack", "--advertise-refs"]).arg(path),
            b"",
        );
        // Without them, the protected files of a clone are not vouched for.
        let _ = copy_noting_refs(listed.as_deref().unwrap_or_default(), io::sink(), &self.run);
    }

    fn relay(
        &self,
        command: &mut Command,
        transfer: Transfer,
        passage: &Passage,
        Streams { own: [input, output, errors], shim }: Streams<'_>,
    ) -> Result<Outcome, String> {
        let failed = |error: io::Error| format!("cannot reach the remote: {error}");
        command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(errors).process_group(0);
        let mut child = command.spawn().map_err(failed)?;
        let group = Pid::from_child(&child);
        command.stderr(Stdio::null());
        let (mut to_remote, from_remote) = child.stdin.take().zip(child.stdout.take()).ok_or("no pipes")?;
        let mut input = File::from(input);
        let checked = std::thread::scope(|scope| {
            let receive = || copy_noting_refs(from_remote, File::from(output), &self.run);
            std::thread::Builder::new().spawn_scoped(scope, receive).map_err(failed)?;
            std::thread::Builder::new().spawn_scoped(scope, || end_with(shim, group)).map_err(failed)?;
            let commands = match transfer {
                Transfer::Push => self.read_push(&mut input, passage),
                Transfer::Fetch => Ok(Vec::new()),
            };
            // Git keeps its end open until the shim has gone, so nothing waits for this thread.
            let send = move |commands: Vec<u8>| {
                std::thread::Builder::new().spawn(move || {
                    to_remote.write_all(&commands).and_then(|()| io::copy(&mut input, &mut to_remote))
                })
            };
            commands.and_then(|commands| send(commands).map(drop).map_err(failed))
        });
        let status = child.wait().map_err(failed)?.code().and_then(|code| u8::try_from(code).ok());
        checked.map(|()| Outcome::Done {
            status: status.unwrap_or(u8::MAX),
            output: Vec::new(),
            errors: Vec::new(),
        })
    }
}
