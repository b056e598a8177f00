//! Accepts connections until told to stop, and then lets the requests in flight finish.

use std::io;
use std::pin::pin;
use std::time::Duration;

use axum::Router;
use axum::http::Request;
use axum::serve::Listener;
use hyper::server::conn::http1;
use hyper::service::{Service, service_fn};
use hyper_util::rt::{TokioIo, TokioTimer};
use hyper_util::service::TowerToHyperService;
use tokio::net::TcpListener;
use tokio::sync::watch;

/// How long a connection may wait for a request's headers; `axum::serve` would wait for ever. It is
/// longer than proxies keep an idle connection, so that they close first.
const IDLE_TIME: Duration = Duration::from_secs(120);

/// Ends when `stop` has, and every connection has closed.
pub async fn serve(mut listener: TcpListener, router: Router, stop: impl Future<Output = ()>) {
    #[cfg(unix)]
    allow_many_sockets();
    let (stopping, mut stop) = (watch::Sender::new(()), pin!(stop));
    loop {
        let (socket, peer) = tokio::select! {
            accepted = Listener::accept(&mut listener) => accepted,
            () = &mut stop => break,
        };
        let _ = socket.set_nodelay(true);
        let router = TowerToHyperService::new(router.clone());
        let service = service_fn(move |mut request: Request<_>| {
            request.extensions_mut().insert(peer);
            router.call(request)
        });
        let connection = http1::Builder::new()
            .timer(TokioTimer::new())
            .header_read_timeout(IDLE_TIME)
            .serve_connection(TokioIo::new(socket), service);
        let mut stopping = stopping.subscribe();
        tokio::spawn(async move {
            let mut connection = pin!(connection);
            tokio::select! {
                _ = &mut connection => return,
                _ = stopping.changed() => connection.as_mut().graceful_shutdown(),
            }
            let _ = connection.await;
        });
    }
    drop(listener);
    stopping.send_replace(());
    stopping.closed().await;
}

/// A process starts with room for as few as 256 open files, and each client takes one.
#[cfg(unix)]
fn allow_many_sockets() {
    use rustix::process::{Resource, getrlimit, setrlimit};

    let mut limit = getrlimit(Resource::Nofile);
    // macOS reports no maximum, and may refuse more than this.
    limit.current = limit.current.map(|now| now.max(limit.maximum.unwrap_or(10_240)));
    let _ = setrlimit(Resource::Nofile, limit);
}

/// Ends at Ctrl-C or SIGTERM, which are caught from this call on.
#[cfg(unix)]
pub fn stop_signal() -> io::Result<impl Future<Output = ()>> {
    use tokio::signal::unix::{SignalKind, signal};

    let mut interrupt = signal(SignalKind::interrupt())?;
    let mut terminate = signal(SignalKind::terminate())?;
    Ok(async move {
        tokio::select! {
            _ = interrupt.recv() => {}
            _ = terminate.recv() => {}
        }
    })
}

#[cfg(windows)]
pub fn stop_signal() -> io::Result<impl Future<Output = ()>> {
    let mut interrupt = tokio::signal::windows::ctrl_c()?;
    Ok(async move {
        interrupt.recv().await;
    })
}
