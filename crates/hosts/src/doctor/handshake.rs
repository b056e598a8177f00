//! Starts a server as a host would, and asks for its tools. This opens no store.

use std::io::{Read, Seek};
use std::time::Duration;

use anyhow::{Context, Result, anyhow, bail, ensure};
use rmcp::ServiceExt;
use rmcp::transport::TokioChildProcess;
use seqthink_core::dialect::Tool;
use seqthink_core::{secrets, text};

use crate::config::launch::Launch;

const STDERR_CHARS: usize = 400;

#[derive(Clone)]
pub struct ServerInfo {
    pub version: String,
    pub step_tool: String,
}

pub async fn handshake(launch: &Launch, timeout: Duration) -> Result<ServerInfo> {
    let mut command = tokio::process::Command::new(&launch.program);
    command.args(&launch.args).envs(&launch.env).kill_on_drop(true);
    let mut log = tempfile::tempfile()?;
    let (server, _) = TokioChildProcess::builder(command).stderr(log.try_clone()?).spawn()?;
    let Ok(outcome) = tokio::time::timeout(timeout, ask_for_tools(server)).await else {
        bail!("no answer in {} s", timeout.as_secs());
    };
    outcome.map_err(|error| {
        // The server's own error message says more than a closed pipe does.
        let mut said = String::new();
        let _ = log.rewind().and_then(|()| log.take(64 << 10).read_to_string(&mut said));
        secrets::mask(&mut said);
        if said.trim().is_empty() { error } else { anyhow!(text::line(&said, STDERR_CHARS)) }
    })
}

async fn ask_for_tools(server: TokioChildProcess) -> Result<ServerInfo> {
    let client = ().serve(server).await.map_err(|_| anyhow!("it ended without a handshake"))?;
    let tools = client.list_all_tools().await?;
    let who =
        client.peer_info().and_then(|it| it.server_info.clone()).context("it gave no name")?;
    client.cancel().await?;
    ensure!(who.name == "seqthink", "it is {:?}, and not seqthink", who.name);
    let mut names = tools.into_iter().map(|tool| tool.name.into_owned());
    let step_tool = names.find(|name| matches!(Tool::named(name), Some(Tool::Step(_))));
    Ok(ServerInfo { version: who.version, step_tool: step_tool.context("it lists no step tool")? })
}
