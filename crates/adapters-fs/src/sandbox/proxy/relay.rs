//! Joins two connections, so that each end sees how the other ended.

use std::io::{self, IoSlice};
use std::os::fd::{AsFd, BorrowedFd};
use std::pin::Pin;
use std::sync::atomic::{AtomicBool, Ordering};
use std::task::{Context, Poll, ready};
use std::time::Duration;

use rustix::pipe::{PipeFlags, SpliceFlags};
use tokio::io::{AsyncRead, AsyncReadExt, AsyncWrite, AsyncWriteExt, Interest, ReadBuf};
use tokio::net::TcpStream;

/// Most connections idle, so a buffer starts small and grows only while reads fill it.
const SMALLEST_BUFFER: usize = 4 << 10;
pub(super) const LARGEST_BUFFER: usize = 64 << 10;
const LARGEST_SPLICE: usize = 1 << 20;

/// A connection, with or without TLS.
pub(super) trait Stream: AsyncRead + AsyncWrite + Send + Unpin + 'static {}

impl<T: AsyncRead + AsyncWrite + Send + Unpin + 'static> Stream for T {}

/// A TCP connection that is reset if it is dropped before it has been shut down.
///
/// So a failure in any layer above reaches the peer as one, and a cut download never looks whole.
pub(super) struct Socket {
    stream: TcpStream,
    is_shut_down: bool,
}

impl Socket {
    pub(super) fn new(stream: TcpStream) -> Self {
        // It fails only on a connection that has already ended.
        let _ = stream.set_nodelay(true);
        Self { stream, is_shut_down: false }
    }
}

impl Drop for Socket {
    fn drop(&mut self) {
        if !self.is_shut_down {
            let _ = rustix::net::sockopt::set_socket_linger(&self.stream, Some(Duration::ZERO));
        }
    }
}

impl AsyncRead for Socket {
    fn poll_read(
        mut self: Pin<&mut Self>,
        context: &mut Context<'_>,
        buffer: &mut ReadBuf<'_>,
    ) -> Poll<io::Result<()>> {
        Pin::new(&mut self.stream).poll_read(context, buffer)
    }
}

impl AsyncWrite for Socket {
    fn poll_write(
        mut self: Pin<&mut Self>,
        context: &mut Context<'_>,
        bytes: &[u8],
    ) -> Poll<io::Result<usize>> {
        Pin::new(&mut self.stream).poll_write(context, bytes)
    }

    fn poll_write_vectored(
        mut self: Pin<&mut Self>,
        context: &mut Context<'_>,
        slices: &[IoSlice<'_>],
    ) -> Poll<io::Result<usize>> {
        Pin::new(&mut self.stream).poll_write_vectored(context, slices)
    }

    fn is_write_vectored(&self) -> bool {
        true
    }

    fn poll_flush(mut self: Pin<&mut Self>, context: &mut Context<'_>) -> Poll<io::Result<()>> {
        Pin::new(&mut self.stream).poll_flush(context)
    }

    fn poll_shutdown(mut self: Pin<&mut Self>, context: &mut Context<'_>) -> Poll<io::Result<()>> {
        ready!(Pin::new(&mut self.stream).poll_shutdown(context))?;
        self.is_shut_down = true;
        Poll::Ready(Ok(()))
    }
}

/// Copies both ways until both have ended. A half-close is passed on as one, and so is a reset.
pub(super) async fn relay(client: impl Stream, server: impl Stream) -> io::Result<()> {
    let (from_client, to_client) = tokio::io::split(client);
    let (from_server, to_server) = tokio::io::split(server);
    let is_broken = AtomicBool::new(false);
    tokio::try_join!(pour(from_client, to_server, &is_broken), pour(from_server, to_client, &is_broken))?;
    Ok(())
}

async fn pour(
    mut from: impl AsyncRead + Unpin,
    mut to: impl AsyncWrite + Unpin,
    is_broken: &AtomicBool,
) -> io::Result<()> {
    let mut buffer = Vec::with_capacity(SMALLEST_BUFFER);
    while from.read_buf(&mut buffer).await? > 0 {
        // A server may answer and hang up during an upload. The other direction still carries that answer.
        if to.write_all(&buffer).await.is_err() || to.flush().await.is_err() {
            is_broken.store(true, Ordering::Relaxed);
            return Ok(());
        }
        let size = (buffer.len() * 2).next_power_of_two().clamp(SMALLEST_BUFFER, LARGEST_BUFFER);
        buffer.clear();
        buffer.shrink_to(size);
        buffer.reserve_exact(size);
    }
    // The kernel reports a reset once. If a write has met it, the read sees only an end.
    if is_broken.load(Ordering::Relaxed) {
        return Err(io::ErrorKind::ConnectionReset.into());
    }
    // If that end has gone, the other direction finds out.
    let _ = to.shutdown().await;
    Ok(())
}

/// As [`relay`], for two plain connections. The bytes stay in the kernel, which halves the work.
pub(super) async fn relay_in_kernel(mut client: Socket, mut server: Socket) -> io::Result<()> {
    let is_broken = AtomicBool::new(false);
    let (near, far) = (&client.stream, &server.stream);
    // Loopback has no congestion, and the pacing of BBR would only hold the bytes back.
    for stream in [near, far] {
        let _ = rustix::net::sockopt::set_tcp_congestion(stream, "reno");
    }
    (server.is_shut_down, client.is_shut_down) =
        tokio::try_join!(splice_all(near, far, &is_broken), splice_all(far, near, &is_broken))?;
    Ok(())
}

/// Says whether `to` has been shut down.
async fn splice_all(from: &TcpStream, to: &TcpStream, is_broken: &AtomicBool) -> io::Result<bool> {
    let splice = |from: BorrowedFd<'_>, to: BorrowedFd<'_>, most: usize| {
        rustix::pipe::splice(from, None, to, None, most, SpliceFlags::NONBLOCK).map_err(io::Error::from)
    };
    loop {
        from.readable().await?;
        // A user may have only so many pipes, so an idle connection holds none.
        let (outlet, inlet) = rustix::pipe::pipe_with(PipeFlags::CLOEXEC)?;
        // A small pipe only means more and shorter splices.
        let _ = rustix::pipe::fcntl_setpipe_size(&inlet, LARGEST_SPLICE);
        loop {
            let taken =
                from.try_io(Interest::READABLE, || splice(from.as_fd(), inlet.as_fd(), LARGEST_SPLICE));
            let mut left = match taken {
                Err(error) if error.kind() == io::ErrorKind::WouldBlock => break,
                Ok(0) if is_broken.load(Ordering::Relaxed) => {
                    return Err(io::ErrorKind::ConnectionReset.into());
                }
                Ok(0) => return Ok(rustix::net::shutdown(to, rustix::net::Shutdown::Write).is_ok()),
                taken => taken?,
            };
            while left > 0 {
                let given =
                    to.async_io(Interest::WRITABLE, || splice(outlet.as_fd(), to.as_fd(), left)).await;
                let Ok(given) = given else {
                    is_broken.store(true, Ordering::Relaxed);
                    return Ok(false);
                };
                left -= given;
            }
        }
    }
}
