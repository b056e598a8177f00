//! `seqthink view`.

use std::io::{self, IsTerminal};
use std::net::{Ipv4Addr, TcpListener};

use anyhow::{Context, Result};
use seqthink_app::{Backend, Location, terminal};

use seqthink_app::operations::CurrentProject;
use seqthink_app::settings::Settings;
use seqthink_view::web;

/// Each may hold a connection to the store.
const READING_THREADS: usize = 4;

#[derive(clap::Args)]
pub struct Args {
    /// The port to use on 127.0.0.1 [default: any free one]
    #[arg(long)]
    port: Option<u16>,
    /// Only print the address, and start no browser
    #[arg(long)]
    no_open: bool,
}

pub fn run(args: Args, settings: &Settings) -> Result<()> {
    let mut backend = Backend::open(settings)?;
    backend.author = settings.agent().unwrap_or("user".into());
    // A store that cannot be opened is better refused here than on every page.
    let project = backend.run(CurrentProject)?;
    if settings.store()? == Location::Memory {
        anstream::eprintln!("A memory store belongs to one process, so this one stays empty.");
    }
    let port = args.port.unwrap_or(0);
    let listener = TcpListener::bind((Ipv4Addr::LOCALHOST, port))
        .with_context(|| format!("cannot listen on port {port}; choose another with --port"))?;
    listener.set_nonblocking(true)?;
    let guard = web::Guard::new().context("cannot make a key")?;
    let origin = format!("http://{}", listener.local_addr()?);
    terminal::print(&format!("{origin}/{}/", guard.key))?;
    if io::stdin().is_terminal() && io::stdout().is_terminal() {
        anstream::eprintln!(
            "Whoever has this address can read the store and withdraw findings. Press Ctrl-C to stop."
        );
        if !args.no_open {
            let address = format!("{origin}/{}", guard.one_time_key);
            // A browser in the terminal blocks until it is closed. With none, the address will do.
            std::thread::spawn(move || webbrowser::open(&address));
        }
    }
    let router = web::router(web::Site::new(backend, project), guard);
    let mut runtime = tokio::runtime::Builder::new_current_thread();
    let runtime = runtime.enable_all().max_blocking_threads(READING_THREADS).build()?;
    let serve = async { axum::serve(tokio::net::TcpListener::from_std(listener)?, router).await };
    Ok(runtime.block_on(serve)?)
}
