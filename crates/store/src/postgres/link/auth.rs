//! `require_auth`: stops a log-in by a method that the URL does not allow, before any password is sent.

use std::io;
use std::pin::Pin;
use std::str::FromStr;
use std::task::{Context, Poll, ready};

use futures_util::future::BoxFuture;
use tokio::io::{AsyncRead, AsyncWrite, ReadBuf};
use tokio_postgres::tls::{ChannelBinding, TlsConnect, TlsStream};

/// libpq's names, with the code by which a server asks for each. `oauth` shares SCRAM's, and the
/// driver speaks only SCRAM.
const METHODS: [(&str, Option<u32>); 7] = [
    ("none", Some(0)),
    ("password", Some(3)),
    ("md5", Some(5)),
    ("gss", Some(7)),
    ("sspi", Some(9)),
    ("scram-sha-256", Some(10)),
    ("oauth", None),
];

/// For each of [`METHODS`], whether it is forbidden.
#[derive(Debug, Default, Clone, Copy, PartialEq, Eq)]
pub struct AuthRule([bool; METHODS.len()]);

impl FromStr for AuthRule {
    type Err = String;

    fn from_str(list: &str) -> Result<Self, String> {
        let is_negated = list.starts_with('!');
        let mut forbidden = [!is_negated; METHODS.len()];
        for item in list.split(',') {
            let name = if is_negated { item.strip_prefix('!') } else { Some(item) };
            let index =
                METHODS.iter().position(|&(known, _)| Some(known) == name).ok_or_else(|| {
                    let names = METHODS.map(|(name, _)| name).join(", ");
                    format!("require_auth lists some of {names}, with ! before all or before none")
                })?;
            forbidden[index] = is_negated;
        }
        Ok(Self(forbidden))
    }
}

impl AuthRule {
    /// Takes the first bytes that a server sends. The driver itself refuses any other opening than a
    /// request to log in, and any other method.
    fn check(self, opening: &[u8]) -> io::Result<()> {
        // `N` declines TLS.
        let message = opening.strip_prefix(b"N").unwrap_or(opening);
        let &[b'R', _, _, _, _, a, b, c, d, ..] = message else { return Ok(()) };
        let asked = Some(u32::from_be_bytes([a, b, c, d]));
        match METHODS
            .iter()
            .zip(self.0)
            .find(|&(&(_, code), is_forbidden)| is_forbidden && code == asked)
        {
            Some(((name, _), _)) => Err(io::Error::other(format!(
                "its log-in method is {name}, which require_auth does not allow"
            ))),
            None => Ok(()),
        }
    }
}

/// Holds a stream to a rule. Around a TLS connector, it holds the stream that this makes.
pub struct Guard<T> {
    inner: T,
    rule: AuthRule,
    opening: Vec<u8>,
}

impl<T> Guard<T> {
    const OPENING_BYTES: usize = 10;

    pub fn new(inner: T, rule: AuthRule) -> Self {
        Self { inner, rule, opening: Vec::new() }
    }
}

impl<T: AsyncRead + Unpin> AsyncRead for Guard<T> {
    fn poll_read(
        mut self: Pin<&mut Self>,
        context: &mut Context<'_>,
        buffer: &mut ReadBuf<'_>,
    ) -> Poll<io::Result<()>> {
        let (start, wanted) = (buffer.filled().len(), Self::OPENING_BYTES - self.opening.len());
        ready!(Pin::new(&mut self.inner).poll_read(context, buffer))?;
        self.opening.extend(buffer.filled()[start..].iter().take(wanted));
        Poll::Ready(self.rule.check(&self.opening).inspect_err(|_| buffer.set_filled(start)))
    }
}

impl<T: AsyncWrite + Unpin> AsyncWrite for Guard<T> {
    fn poll_write(
        mut self: Pin<&mut Self>,
        context: &mut Context<'_>,
        bytes: &[u8],
    ) -> Poll<io::Result<usize>> {
        Pin::new(&mut self.inner).poll_write(context, bytes)
    }

    fn poll_flush(mut self: Pin<&mut Self>, context: &mut Context<'_>) -> Poll<io::Result<()>> {
        Pin::new(&mut self.inner).poll_flush(context)
    }

    fn poll_shutdown(mut self: Pin<&mut Self>, context: &mut Context<'_>) -> Poll<io::Result<()>> {
        Pin::new(&mut self.inner).poll_shutdown(context)
    }
}

impl<T: TlsStream + Unpin> TlsStream for Guard<T> {
    fn channel_binding(&self) -> ChannelBinding {
        self.inner.channel_binding()
    }
}

impl<S, T: TlsConnect<S, Future: Send + 'static>> TlsConnect<S> for Guard<T> {
    type Stream = Guard<T::Stream>;
    type Error = T::Error;
    type Future = BoxFuture<'static, Result<Self::Stream, T::Error>>;

    fn connect(self, stream: S) -> Self::Future {
        let Self { inner, rule, .. } = self;
        let connecting = inner.connect(stream);
        Box::pin(async move { Ok(Guard::new(connecting.await?, rule)) })
    }
}
