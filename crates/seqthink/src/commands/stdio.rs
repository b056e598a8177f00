//! `seqthink` with no command: the MCP server on standard input and output.

use std::io::IsTerminal;
use std::sync::Arc;

use anyhow::Result;
use rmcp::ServiceExt;
use rmcp::service::ServerInitializeError;

use crate::mcp::{LocalSession, Server, StdioTransport, Toolbox, VolatileWarning};
use seqthink_app::settings::Settings;
use seqthink_upstream as upstream;

pub fn run(settings: Settings, options: &upstream::Options) -> Result<()> {
    // A store that is spelled wrongly is better refused now than at each step.
    let warning = VolatileWarning::for_store(&settings.store()?);
    let tools = Arc::new(Toolbox::load(&settings, options)?);
    if std::io::stdin().is_terminal() {
        anstream::eprintln!(
            "seqthink is waiting for an MCP client on standard input. See seqthink --help."
        );
    }
    // On one thread, rmcp's tasks start in the order that their requests arrived.
    let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build()?;
    let result = runtime.block_on(async {
        if let Some(zerodb) = &tools.zerodb {
            zerodb.start(&settings);
        }
        let (transport, outbox) = StdioTransport::new();
        let server = Server::new(LocalSession::new(settings, tools.clone()), tools.clone());
        match server.with_warning(warning).serve(transport).await {
            Ok(running) => _ = running.waiting().await?,
            Err(ServerInitializeError::ConnectionClosed(_)) => {}
            Err(error) => {
                outbox.drained().await?;
                return Err(error.into());
            }
        }
        if let Some(upstream) = &tools.upstream {
            upstream.shut_down().await;
        }
        Ok(outbox.drained().await?)
    });
    // A blocking read of standard input cannot be cancelled, so nothing waits for it.
    runtime.shutdown_background();
    result
}
