//! Messages, with descriptors, between the processes of the sandbox.

use std::io::{self, IoSlice, IoSliceMut, Read, Write};
use std::mem::MaybeUninit;
use std::os::fd::{AsFd, BorrowedFd, OwnedFd};
use std::os::linux::net::SocketAddrExt;
use std::os::unix::net::{SocketAddr, UnixStream};
use std::process::{Child, Command};

use rustix::net::{
    RecvAncillaryBuffer, RecvAncillaryMessage, RecvFlags, SendAncillaryBuffer, SendAncillaryMessage,
    SendFlags,
};
use serde::Serialize;
use serde::de::DeserializeOwned;

const MAX_DESCRIPTORS: usize = 8;
/// A confined program can send messages too.
const LONGEST_MESSAGE: usize = 64 << 20;
const SPACE: usize = rustix::cmsg_space!(ScmRights(MAX_DESCRIPTORS));

pub(super) struct Channel {
    stream: UnixStream,
}

pub(super) struct Received<T> {
    pub message: T,
    pub descriptors: std::vec::IntoIter<OwnedFd>,
}

impl Channel {
    /// Starts `command` with the other end as its standard input, the one descriptor that safe code can inherit.
    pub(super) fn to_child(mut command: Command) -> io::Result<(Self, Child)> {
        let (stream, other_end) = UnixStream::pair()?;
        let child = command.stdin(OwnedFd::from(other_end)).spawn()?;
        Ok((Self { stream }, child))
    }

    pub(super) fn to_parent() -> io::Result<Self> {
        Ok(Self { stream: io::stdin().as_fd().try_clone_to_owned()?.into() })
    }

    /// Any user can connect to an abstract socket, or take a name that has become free.
    pub(super) fn to_same_user(stream: UnixStream) -> io::Result<Self> {
        let is_same_user = rustix::net::sockopt::socket_peercred(&stream)?.uid == rustix::process::geteuid();
        if is_same_user { Ok(Self { stream }) } else { Err(io::ErrorKind::PermissionDenied.into()) }
    }

    /// Connects to the abstract socket `name`.
    pub(super) fn connect(name: &str) -> io::Result<Self> {
        Self::to_same_user(UnixStream::connect_addr(&SocketAddr::from_abstract_name(name)?)?)
    }

    /// Sends `request`, and takes the reply.
    pub(super) fn exchange<T: DeserializeOwned>(&self, request: &impl Serialize) -> io::Result<Received<T>> {
        self.send(request, &[])?;
        self.receive()?.ok_or_else(|| io::ErrorKind::BrokenPipe.into())
    }

    pub(super) fn send(&self, message: &impl Serialize, descriptors: &[BorrowedFd<'_>]) -> io::Result<()> {
        let body = serde_json::to_vec(message)?;
        let mut space = [MaybeUninit::uninit(); SPACE];
        let mut control = SendAncillaryBuffer::new(&mut space);
        if !descriptors.is_empty() && !control.push(SendAncillaryMessage::ScmRights(descriptors)) {
            return Err(io::Error::other("too many descriptors"));
        }
        let length = body.len().to_le_bytes();
        let parts = [IoSlice::new(&length), IoSlice::new(&body)];
        let sent = rustix::net::sendmsg(&self.stream, &parts, &mut control, SendFlags::NOSIGNAL)?;
        (&self.stream).write_all(&body[sent.saturating_sub(length.len())..])
    }

    /// The next message, or `None` if the other process has gone.
    pub(super) fn receive<T: DeserializeOwned>(&self) -> io::Result<Option<Received<T>>> {
        let mut length = 0usize.to_le_bytes();
        let mut space = [MaybeUninit::uninit(); SPACE];
        let mut control = RecvAncillaryBuffer::new(&mut space);
        let flags = RecvFlags::CMSG_CLOEXEC | RecvFlags::WAITALL;
        let receive =
            || rustix::net::recvmsg(&self.stream, &mut [IoSliceMut::new(&mut length)], &mut control, flags);
        match rustix::io::retry_on_intr(receive) {
            Ok(received) if received.bytes == length.len() => {}
            Ok(_) | Err(rustix::io::Errno::CONNRESET) => return Ok(None),
            Err(error) => return Err(error.into()),
        }
        let mut descriptors = Vec::new();
        for message in control.drain() {
            if let RecvAncillaryMessage::ScmRights(passed) = message {
                descriptors.extend(passed);
            }
        }
        let mut body = Vec::new();
        (&self.stream)
            .take(usize::from_le_bytes(length).min(LONGEST_MESSAGE) as u64)
            .read_to_end(&mut body)?;
        Ok(Some(Received { message: serde_json::from_slice(&body)?, descriptors: descriptors.into_iter() }))
    }
}

impl From<UnixStream> for Channel {
    fn from(stream: UnixStream) -> Self {
        Self { stream }
    }
}

impl AsFd for Channel {
    fn as_fd(&self) -> BorrowedFd<'_> {
        self.stream.as_fd()
    }
}
