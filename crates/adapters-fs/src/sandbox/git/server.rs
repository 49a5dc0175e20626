//! The HTTP server that git talks to. Each request is answered on a thread that may block.

use std::io::{self, Read, Write};
use std::sync::Arc;

use futures::stream::poll_fn;
use http_body_util::{BodyExt, StreamBody};
use hyper::body::{Buf, Bytes, Frame, Incoming};
use hyper::server::conn::http1;
use hyper::service::service_fn;
use hyper::{Request, Response};
use hyper_util::rt::TokioIo;
use tokio::runtime::Handle;
use tokio::sync::{mpsc, oneshot};

use super::Carrier;

const CHUNKS_IN_FLIGHT: usize = 4;

pub(super) fn serve(carrier: Arc<Carrier>, client: std::net::TcpStream) -> io::Result<()> {
    let answer = move |request: Request<Incoming>| {
        let carrier = Arc::clone(&carrier);
        async move {
            let (head, head_given) = oneshot::channel();
            let (body, mut chunks) = mpsc::channel(CHUNKS_IN_FLIGHT);
            let request =
                request.map(|body| Upload { runtime: Handle::current(), body, unread: Bytes::new() });
            std::thread::Builder::new().spawn(move || carrier.answer_web(request, Reply { head, body }))?;
            let head: Response<()> = head_given.await.map_err(io::Error::other)?;
            io::Result::Ok(head.map(|()| StreamBody::new(poll_fn(move |context| chunks.poll_recv(context)))))
        }
    };
    client.set_nonblocking(true)?;
    client.set_nodelay(true)?;
    tokio::runtime::Builder::new_current_thread().enable_io().build()?.block_on(async {
        let client = TokioIo::new(tokio::net::TcpStream::from_std(client)?);
        http1::Builder::new().serve_connection(client, service_fn(answer)).await.map_err(io::Error::other)
    })
}

/// The body of a request, as it arrives.
pub(super) struct Upload {
    runtime: Handle,
    body: Incoming,
    unread: Bytes,
}

impl Read for Upload {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        while self.unread.is_empty() {
            let Some(frame) = self.runtime.block_on(self.body.frame()) else { return Ok(0) };
            self.unread = frame.map_err(io::Error::other)?.into_data().unwrap_or_default();
        }
        (&mut self.unread).reader().read(buffer)
    }
}

/// The way to answer one request.
pub(super) struct Reply {
    head: oneshot::Sender<Response<()>>,
    body: Chunks,
}

type Chunks = mpsc::Sender<io::Result<Frame<Bytes>>>;

impl Reply {
    /// Sends `head`, and then what `write_body` writes. If that fails, git sees a body that is cut short.
    pub(super) fn send(self, head: Response<()>, write_body: impl FnOnce(&mut dyn Write) -> io::Result<()>) {
        if self.head.send(head).is_ok()
            && let Err(error) = write_body(&mut BodyWriter(&self.body))
        {
            // Git may have gone.
            let _ = self.body.blocking_send(Err(error));
        }
    }
}

struct BodyWriter<'a>(&'a Chunks);

impl Write for BodyWriter<'_> {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        let sent = self.0.blocking_send(Ok(Frame::data(Bytes::copy_from_slice(bytes))));
        sent.map(|()| bytes.len()).map_err(|_| io::ErrorKind::BrokenPipe.into())
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}
