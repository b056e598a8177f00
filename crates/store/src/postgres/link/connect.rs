//! Finds a server that suits the URL, and logs in. The driver could open the socket, but would not
//! then let `require_auth` see the log-in, and knows only some kinds of session.

use std::hash::{BuildHasher, RandomState};
use std::io;
use std::pin::pin;

use futures_util::FutureExt;
use futures_util::future::{BoxFuture, Either, select};
use socket2::{SockRef, TcpKeepalive};
use tokio::io::{AsyncRead, AsyncWrite};
use tokio::net::TcpStream;
use tokio_postgres::config::{Host, LoadBalanceHosts};
use tokio_postgres::tls::MakeTlsConnect;
use tokio_postgres::{Client, Config, Error};
use tokio_postgres_rustls::MakeRustlsConnect;

use super::auth::Guard;
use crate::postgres::url::{Server, SessionKind};
use crate::postgres::{Fault, PostgresUrl};

/// Reads and writes the socket for as long as it is polled.
pub type Socket = BoxFuture<'static, Result<(), Error>>;

trait Stream: AsyncRead + AsyncWrite + Unpin + Send {}

impl<T: AsyncRead + AsyncWrite + Unpin + Send> Stream for T {}

pub async fn connect(url: &PostgresUrl) -> Result<(Client, Socket), Fault> {
    let (mut tls, mut servers) = (url.tls.connector()?, Vec::from_iter(&url.servers));
    if url.config.get_load_balance_hosts() == LoadBalanceHosts::Random {
        let random = RandomState::new();
        servers.sort_by_key(|&server| random.hash_one(std::ptr::from_ref(server)));
    }
    let (timeout, mut last_fault) = (url.connect_timeout(), Fault::Closed);
    for &kind in url.session_kinds {
        for server in &servers {
            match tokio::time::timeout(timeout, log_in(url, server, kind, &mut tls)).await {
                Ok(Ok(connected)) => return Ok(connected),
                Ok(Err(fault)) => last_fault = fault,
                Err(_) => last_fault = Fault::Silent(timeout),
            }
        }
    }
    Err(last_fault)
}

async fn log_in(
    url: &PostgresUrl,
    server: &Server,
    kind: SessionKind,
    tls: &mut MakeRustlsConnect,
) -> Result<(Client, Socket), Fault> {
    #[cfg_attr(not(unix), expect(unused_mut))]
    let mut config = Config::clone(&url.config);
    let (stream, name): (io::Result<Box<dyn Stream>>, &str) = match &server.host {
        Host::Tcp(name) => (open(&config, name, server).await.map(|it| Box::new(it) as _), name),
        #[cfg(unix)]
        Host::Unix(folder) => {
            config.ssl_mode(tokio_postgres::config::SslMode::Disable);
            let path = folder.join(format!(".s.PGSQL.{}", server.port));
            (tokio::net::UnixStream::connect(path).await.map(|it| Box::new(it) as _), "")
        }
    };
    let stream = Guard::new(stream.map_err(Fault::Unreachable)?, url.auth);
    let tls = MakeTlsConnect::<Guard<Box<dyn Stream>>>::make_tls_connect(tls, name);
    let tls = Guard::new(tls.map_err(io::Error::other)?, url.auth);
    let (client, socket) = config.connect_raw(stream, tls).await?;
    let mut socket = socket.boxed();
    match select(pin!(is_of_kind(&client, kind)), &mut socket).await {
        Either::Left((Ok(true), _)) => {}
        Either::Left((Ok(false), _)) => return Err(Fault::WrongKind),
        Either::Left((Err(error), _)) | Either::Right((Err(error), _)) => return Err(error.into()),
        Either::Right((Ok(()), _)) => return Err(Fault::Closed),
    }
    Ok((client, socket))
}

async fn open(config: &Config, name: &str, server: &Server) -> io::Result<TcpStream> {
    let stream = match server.address {
        Some(address) => TcpStream::connect((address, server.port)).await?,
        None => TcpStream::connect((name, server.port)).await?,
    };
    stream.set_nodelay(true)?;
    let socket = SockRef::from(&stream);
    #[cfg(target_os = "linux")]
    if let Some(&timeout) = config.get_tcp_user_timeout() {
        socket.set_tcp_user_timeout(Some(timeout))?;
    }
    if config.get_keepalives() {
        let mut keepalive = TcpKeepalive::new().with_time(config.get_keepalives_idle());
        if let Some(interval) = config.get_keepalives_interval() {
            keepalive = keepalive.with_interval(interval);
        }
        if let Some(count) = config.get_keepalives_retries().filter(|&count| count > 0) {
            keepalive = keepalive.with_retries(count);
        }
        socket.set_tcp_keepalive(&keepalive)?;
    }
    Ok(stream)
}

async fn is_of_kind(client: &Client, kind: SessionKind) -> Result<bool, Error> {
    let question = match kind {
        SessionKind::Any => return Ok(true),
        SessionKind::Primary => "SELECT NOT pg_is_in_recovery()",
        SessionKind::Standby => "SELECT pg_is_in_recovery()",
        SessionKind::ReadWrite => "SELECT current_setting('transaction_read_only') = 'off'",
        SessionKind::ReadOnly => "SELECT current_setting('transaction_read_only') = 'on'",
    };
    client.query_typed(question, &[]).await?.first().map_or(Ok(false), |row| row.try_get(0))
}
