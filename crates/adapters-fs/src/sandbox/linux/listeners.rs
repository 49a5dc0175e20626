//! Asks the kernel which sockets listen in one network. `/proc/net/tcp` would walk every connection too.

use std::io;
use std::net::{IpAddr, Ipv4Addr, Ipv6Addr, SocketAddr};
use std::os::fd::OwnedFd;

use nix::libc::{
    AF_INET, AF_INET6, AF_UNIX, IPPROTO_TCP, NLM_F_DUMP, NLM_F_REQUEST, NLMSG_DONE, NLMSG_ERROR,
};
use rustix::net::{AddressFamily, RecvFlags, SendFlags, SocketFlags, SocketType, netlink};

use crate::sandbox::kernel::Listener;

// The layouts are those of sock_diag(7).
const SOCK_DIAG_BY_FAMILY: u16 = 20;
const HEADER: usize = 16;
const LISTENING: u32 = 1 << 10;
const INET_REQUEST: usize = 56;
const INET_ANSWER: usize = 72;
const INET_DIAG_SKV6ONLY: u16 = 11;
const UNIX_ANSWER: usize = 16;
const SHOW_NAME_AND_FILE: u32 = 0b11;
const UNIX_DIAG_NAME: u16 = 0;
const UNIX_DIAG_VFS: u16 = 1;

/// It answers for the network in which it was made.
pub(in crate::sandbox) struct Listeners(OwnedFd);

impl From<OwnedFd> for Listeners {
    fn from(socket: OwnedFd) -> Self {
        Self(socket)
    }
}

impl Listeners {
    /// A socket for asking about this process's own network.
    pub(in crate::sandbox) fn socket() -> io::Result<OwnedFd> {
        let protocol = Some(netlink::SOCK_DIAG);
        Ok(rustix::net::socket_with(AddressFamily::NETLINK, SocketType::RAW, SocketFlags::CLOEXEC, protocol)?)
    }

    pub(in crate::sandbox) fn tcp(&self) -> io::Result<Vec<Listener>> {
        let mut listeners = Vec::new();
        for family in [AF_INET, AF_INET6] {
            let mut request = [[family as u8, IPPROTO_TCP as u8, 0, 0], LISTENING.to_ne_bytes()].concat();
            request.resize(INET_REQUEST, 0);
            self.ask(&request, |answer| listeners.extend(tcp_listener(answer)))?;
        }
        Ok(listeners)
    }

    /// The path that each Unix socket was bound to, and the low half of that file's inode number.
    pub(super) fn unix(&self) -> io::Result<Vec<(Vec<u8>, u32)>> {
        let fields = [u32::MAX, 0, SHOW_NAME_AND_FILE, 0, 0].map(u32::to_ne_bytes).concat();
        let mut sockets = Vec::new();
        self.ask(&[&[AF_UNIX as u8, 0, 0, 0], fields.as_slice()].concat(), |answer| {
            let field = |kind| attribute(answer.get(UNIX_ANSWER..)?, kind);
            let path = field(UNIX_DIAG_NAME).and_then(|name| name.split(|byte| *byte == 0).next());
            let inode = field(UNIX_DIAG_VFS).and_then(|file| bytes_at(file, 0)).map(u32::from_ne_bytes);
            sockets.extend(path.map(Vec::from).zip(inode));
        })?;
        Ok(sockets)
    }

    fn ask(&self, request: &[u8], mut take: impl FnMut(&[u8])) -> io::Result<()> {
        let (length, flags) = ((HEADER + request.len()) as u32, (NLM_F_REQUEST | NLM_F_DUMP) as u16);
        let header =
            [&length.to_ne_bytes()[..], &SOCK_DIAG_BY_FAMILY.to_ne_bytes(), &flags.to_ne_bytes(), &[0; 8]];
        rustix::net::send(&self.0, &[&header.concat(), request].concat(), SendFlags::empty())?;
        let mut buffer = vec![0; 32 << 10];
        loop {
            let (received, _) = rustix::net::recv(&self.0, buffer.as_mut_slice(), RecvFlags::empty())?;
            let mut rest = &buffer[..received];
            while let Some((length, kind)) = bytes_at(rest, 0).zip(bytes_at(rest, 4)) {
                let length = u32::from_ne_bytes(length) as usize;
                let answer = rest.get(HEADER..length).ok_or(io::ErrorKind::InvalidData)?;
                match i32::from(u16::from_ne_bytes(kind)) {
                    NLMSG_DONE => return Ok(()),
                    NLMSG_ERROR => return Err(io::ErrorKind::Unsupported.into()),
                    _ => take(answer),
                }
                rest = rest.get(length.next_multiple_of(4)..).unwrap_or_default();
            }
        }
    }
}

fn tcp_listener(answer: &[u8]) -> Option<Listener> {
    let port = u16::from_be_bytes(bytes_at(answer, 4)?);
    let address: IpAddr = match i32::from(*answer.first()?) {
        AF_INET => Ipv4Addr::from(bytes_at::<4>(answer, 8)?).into(),
        _ => Ipv6Addr::from(bytes_at::<16>(answer, 8)?).to_canonical(),
    };
    Some(Listener {
        address: SocketAddr::new(address, port),
        is_only_ipv6: attribute(answer.get(INET_ANSWER..)?, INET_DIAG_SKV6ONLY) == Some(&[1]),
        inode: u32::from_ne_bytes(bytes_at(answer, INET_ANSWER - 4)?),
    })
}

fn attribute(mut attributes: &[u8], wanted: u16) -> Option<&[u8]> {
    loop {
        let length = usize::from(u16::from_ne_bytes(bytes_at(attributes, 0)?));
        let value = attributes.get(4..length)?;
        if u16::from_ne_bytes(bytes_at(attributes, 2)?) == wanted {
            return Some(value);
        }
        attributes = attributes.get(length.next_multiple_of(4)..)?;
    }
}

fn bytes_at<const LENGTH: usize>(bytes: &[u8], start: usize) -> Option<[u8; LENGTH]> {
    bytes.get(start..)?.first_chunk().copied()
}
