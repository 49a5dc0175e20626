//! One HTTP request at a time, for code that blocks.

use std::io::{self, Read};
use std::net::SocketAddr;

use http_body_util::{BodyExt, StreamBody};
use hyper::body::{Buf, Bytes, Frame, Incoming};
use hyper::{Request, Response};
use tokio::runtime::Runtime;

use super::Settings;
use super::outbound::{Body, Origin, Outbound, body_of, look_up};
use super::relay::LARGEST_BUFFER;

/// Sends requests as the proxy does: through the user's own proxy, and trusting the user's certificates.
///
/// It asks no gate, adds no login and follows no redirect.
pub struct Client {
    outbound: Outbound,
    runtime: Runtime,
}

/// The body of a response, as it arrives. A body that is cut short ends in an error.
pub struct Download<'a> {
    runtime: &'a Runtime,
    body: Incoming,
    unread: Bytes,
}

impl Client {
    /// A client with the proxy and the certificates of `settings`.
    pub fn new(settings: &Settings) -> io::Result<Self> {
        let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build()?;
        Ok(Self { outbound: Outbound::new(settings), runtime })
    }

    /// Sends `request`, whose URI is absolute. Its body is sent in chunks unless it has a `Content-Length`.
    ///
    /// With `admitted` addresses, its host is not looked up again.
    pub fn send(
        &self,
        request: Request<Option<Box<dyn Read + Send>>>,
        admitted: Option<&[SocketAddr]>,
    ) -> io::Result<Response<Download<'_>>> {
        let origin = Origin::of(request.uri()).ok_or_else(|| io::Error::other("not an HTTP address"))?;
        let response = self.runtime.block_on(async {
            let addresses = match admitted {
                Some(addresses) => addresses.to_vec(),
                None => look_up(&origin.destination).await?,
            };
            let mut connection = self.outbound.open(&origin, &addresses).await?;
            connection.send(request.map(|body| body.map_or_else(|| body_of(""), streamed))).await
        })?;
        Ok(response.map(|body| Download { runtime: &self.runtime, body, unread: Bytes::new() }))
    }
}

fn streamed(source: Box<dyn Read + Send>) -> Body {
    let chunks = futures::stream::try_unfold(source, |mut source| async {
        let read_chunk = move || {
            let mut chunk = vec![0; LARGEST_BUFFER];
            let length = source.read(&mut chunk)?;
            chunk.truncate(length);
            Ok((length > 0).then(|| (Frame::data(chunk.into()), source)))
        };
        tokio::task::spawn_blocking(read_chunk).await?
    });
    StreamBody::new(chunks).boxed_unsync()
}

impl Read for Download<'_> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        while self.unread.is_empty() {
            let Some(frame) = self.runtime.block_on(self.body.frame()) else { return Ok(0) };
            self.unread = frame.map_err(io::Error::other)?.into_data().unwrap_or_default();
        }
        (&mut self.unread).reader().read(buffer)
    }
}
