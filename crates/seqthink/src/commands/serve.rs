//! `seqthink serve`: MCP over Streamable HTTP.

use std::net::{SocketAddr, ToSocketAddrs};
use std::num::NonZeroU32;
use std::time::Duration;

use anyhow::{Context, Result, anyhow, ensure};
use futures::FutureExt;
use seqthink_app::{Backend, Location};
use tokio::net::TcpListener;
use tracing::level_filters::LevelFilter;

use crate::http::{self, Authenticator, Endpoint, Grant, HostAllowlist};
use crate::mcp::Toolbox;
use seqthink_app::operations::{CheckStore, CurrentProject};
use seqthink_app::settings::Settings;
use seqthink_app::tokens::TokenLookup;

/// Inside the ten seconds that container engines wait before they kill.
const STOP_TIME: Duration = Duration::from_secs(8);

#[derive(clap::Args)]
pub struct Args {
    /// The address and port to listen on. A port alone is on loopback, and port 0 is any free one
    #[arg(long, env = "SEQTHINK_LISTEN", value_name = "ADDR", default_value = "127.0.0.1:8377")]
    #[arg(value_parser = address)]
    listen: SocketAddr,

    /// Serve this project to everyone on this machine, with no token. Loopback only
    #[arg(long)]
    no_auth: bool,

    /// A name that clients or a proxy reach this server by. Repeat it, or separate names by commas
    #[arg(long, env = "SEQTHINK_ALLOW_HOST", value_name = "NAME", value_delimiter = ',')]
    allow_host: Vec<String>,

    /// An Origin, other than the server's own, that requests may carry
    #[arg(long, env = "SEQTHINK_ALLOW_ORIGIN", value_name = "URL", value_delimiter = ',')]
    allow_origin: Vec<String>,

    /// Requests a second that one token may send to this replica
    #[arg(long, env = "SEQTHINK_RATE_LIMIT", value_name = "N", default_value = "20000")]
    rate_limit: NonZeroU32,

    /// Connections to PostgreSQL for tool calls. Hooks and commands take up to as many, and token
    /// checks one
    #[arg(long, env = "SEQTHINK_CONNECTIONS", value_name = "N", default_value_t = 4)]
    #[arg(value_parser = clap::value_parser!(u8).range(1..))]
    connections: u8,

    /// What to log: info (every request), warn (refusals), error (store failures) or off
    #[arg(long, env = "SEQTHINK_LOG", value_name = "LEVEL", default_value = "info")]
    log: LevelFilter,
}

pub fn run(args: Args, settings: &Settings) -> Result<()> {
    let location = settings.store()?;
    check(&args, settings, &location)?;
    let allowlist = HostAllowlist {
        listening_on: args.listen.ip(),
        hosts: each(&args.allow_host, http::host_name)?,
        origins: each(&args.allow_origin, http::origin)?,
    };
    let tools = Toolbox { dialect: settings.dialect()?.unwrap_or_default(), ..Toolbox::default() };
    // A wrong path or password is better refused now than at each request.
    Backend::direct(location.clone()).run(CheckStore)?;
    let open_project = match args.no_auth {
        true => Some(Backend::open(settings)?.run(CurrentProject)?.label),
        false => None,
    };

    let _log = http::log::start(args.log)?;
    if settings.upstream()?.is_some() || settings.zerodb() {
        tracing::warn!("upstream and zerodb in the config file do not apply to serve");
    }
    let runtime = tokio::runtime::Builder::new_multi_thread().enable_all().build()?;
    let result = runtime.block_on(async {
        let stop = http::stop_signal()?.inspect(|()| tracing::info!("stopping")).shared();
        let listener = TcpListener::bind(args.listen).await;
        let listener = listener.with_context(|| format!("cannot listen on {}", args.listen))?;
        let backend = Backend::direct(location.clone())
            .with_model_of(settings)
            .for_many_clients(args.connections.into())?;
        let (tokens, token_thread) = TokenLookup::start(location.clone())?;
        tracing::info!(
            url = format!("http://{}/mcp", listener.local_addr()?),
            store = %location,
            open_project,
            version = env!("CARGO_PKG_VERSION"),
            "listening"
        );
        let open = args.no_auth.then(|| Grant::open(backend.clone(), settings));
        let authenticator = Authenticator::new(backend.clone(), tokens, open, args.rate_limit);
        let router = Endpoint::new(allowlist, authenticator, tools).into_router();
        let served = async {
            http::serve(listener, router, stop.clone()).await;
            let _ = tokio::task::spawn_blocking(|| token_thread.join()).await;
            backend.close().await;
        };
        tokio::select! {
            () = served => tracing::info!("stopped"),
            () = stop.clone().then(|()| tokio::time::sleep(STOP_TIME)) => {
                tracing::warn!("stopped with requests unanswered");
            }
        }
        Ok(())
    });
    runtime.shutdown_background();
    result
}

fn check(args: &Args, settings: &Settings, location: &Location) -> Result<()> {
    ensure!(
        !matches!(location, Location::Remote(_)),
        "serve needs a store of its own, and {location} is another server; give --store a file or \
         PostgreSQL"
    );
    ensure!(
        !args.no_auth || args.listen.ip().is_loopback(),
        "--no-auth is for a loopback address only, and {} is not one; leave it out and run \
         `seqthink token create`",
        args.listen
    );
    ensure!(
        args.no_auth || *location != Location::Memory,
        "a memory store holds no tokens; add --no-auth, or use a file or PostgreSQL"
    );
    ensure!(
        settings.flags.upstream.is_none() || settings.upstream()?.is_none(),
        "serve takes no --upstream: every client could run those tools with the server's rights"
    );
    ensure!(
        settings.flags.zerodb.and_then(|it| it.0) != Some(true),
        "serve takes no --zerodb: every project's conclusions would meet in one ZeroDB account"
    );
    Ok(())
}

/// A list in a variable may be empty, or have spaces after its commas.
fn each<T>(values: &[String], read: fn(&str) -> Result<T, String>) -> Result<Vec<T>> {
    let given = values.iter().map(|value| value.trim()).filter(|value| !value.is_empty());
    given.map(|value| read(value).map_err(|why| anyhow!(why))).collect()
}

fn address(text: &str) -> Result<SocketAddr, String> {
    if let Ok(port) = text.parse() {
        return Ok(SocketAddr::from(([127, 0, 0, 1], port)));
    }
    // `localhost` is often ::1 first, which many clients never try.
    let found = text.to_socket_addrs().ok().and_then(|all| all.min_by_key(SocketAddr::is_ipv6));
    found.ok_or_else(|| "give an address and a port, such as 127.0.0.1:8377 or 0.0.0.0:8377".into())
}
