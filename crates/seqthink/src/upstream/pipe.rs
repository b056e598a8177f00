//! The transport to a child process. rmcp's own would read junk or a flood until the time is up.

use std::io;
use std::sync::Arc;
use std::time::Duration;

use rmcp::RoleClient;
use rmcp::model::{
    CallToolResult, ClientJsonRpcMessage, ClientRequest, JsonRpcMessage, RequestId,
    ServerJsonRpcMessage, ServerResult,
};
use rmcp::transport::Transport;
use seqthink_core::{secrets, text};
use serde::Deserialize;
use serde_json::Value;
use tokio::io::{AsyncBufReadExt, AsyncReadExt, AsyncWriteExt, BufReader};
use tokio::process::{ChildStdin, ChildStdout};
use tokio::sync::Mutex;
use tokio::time::{Instant, timeout_at};

use super::MESSAGE_BYTES;
use super::process::Process;
use crate::mcp::wire;

/// Many servers print a banner or a log line by mistake. That is forgiven if the answer follows.
const JUNK_GRACE: Duration = Duration::from_secs(2);
/// Lines since the last request or answer.
const FLOOD_LINES: usize = 100_000;

pub struct Pipe {
    input: Arc<Mutex<Option<ChildStdin>>>,
    output: BufReader<ChildStdout>,
    /// As far as it has been read.
    line: Vec<u8>,
    process: Arc<Process>,
    /// The tool calls that have no answer yet.
    calls: Vec<RequestId>,
    /// The first junk since a call was sent, and when its grace ends.
    junk: Option<(String, Instant)>,
    /// Lines and bytes since the last request or answer.
    unasked: (usize, usize),
}

impl Pipe {
    pub fn new(input: ChildStdin, output: ChildStdout, process: Arc<Process>) -> Self {
        Self {
            input: Arc::new(Mutex::new(Some(input))),
            output: BufReader::with_capacity(64 << 10, output),
            line: Vec::new(),
            process,
            calls: Vec::new(),
            junk: None,
            unasked: (0, 0),
        }
    }

    async fn next_message(&mut self) -> Result<Option<ServerJsonRpcMessage>, String> {
        loop {
            tokio::task::consume_budget().await;
            let room = (MESSAGE_BYTES + 1).saturating_sub(self.line.len());
            let mut output = (&mut self.output).take(room as u64);
            let reading = output.read_until(b'\n', &mut self.line);
            let read = match &self.junk {
                None => reading.await,
                Some((junk, deadline)) => timeout_at(*deadline, reading)
                    .await
                    .map_err(|_| format!("printed {junk:?}, which is junk and no MCP message"))?,
            };
            let line = std::mem::take(&mut self.line);
            if read.is_err() || line.is_empty() {
                return Ok(None);
            }
            if line.len() > MESSAGE_BYTES {
                let megabytes = MESSAGE_BYTES >> 20;
                return Err(format!("flooded its output with a line over {megabytes} MiB"));
            }
            self.unasked = (self.unasked.0 + 1, self.unasked.1 + line.len());
            if let Some(message) = self.read(&line) {
                return Ok(Some(message));
            }
            if self.unasked.0 > FLOOD_LINES || self.unasked.1 > MESSAGE_BYTES {
                return Err("flooded its output with lines that answer nothing".into());
            }
        }
    }

    /// `None` for junk, and for the notifications that nobody here listens to.
    fn read(&mut self, line: &[u8]) -> Option<ServerJsonRpcMessage> {
        let is_object = line.trim_ascii_end().ends_with(b"}");
        let message = is_object.then(|| wire::parse(line).ok()).flatten().unwrap_or_default();
        let method = message["method"].as_str();
        if message.get("id").is_none() && method.is_some_and(|it| !it.ends_with("/list_changed")) {
            return None;
        }
        let read = self.tool_result(&message).or_else(|| Deserialize::deserialize(&message).ok());
        match &read {
            Some(JsonRpcMessage::Response(response)) => self.settle(Some(&response.id)),
            Some(JsonRpcMessage::Error(error)) => self.settle(error.id.as_ref()),
            Some(JsonRpcMessage::Request(_) | JsonRpcMessage::Notification(_)) => {}
            None if self.junk.is_some()
                || self.calls.is_empty()
                || line.trim_ascii().is_empty() => {}
            None => {
                let mut junk = String::from_utf8_lossy(line).into_owned();
                secrets::mask(&mut junk);
                self.junk = Some((text::line(&junk, 200), Instant::now() + JUNK_GRACE));
            }
        }
        read
    }

    /// Typed directly, which is several times faster than trying each kind of result in turn.
    fn tool_result(&self, message: &Value) -> Option<ServerJsonRpcMessage> {
        let id =
            RequestId::deserialize(&message["id"]).ok().filter(|id| self.calls.contains(id))?;
        let result = CallToolResult::deserialize(message.get("result")?).ok()?;
        Some(ServerJsonRpcMessage::response(ServerResult::CallToolResult(result), id))
    }

    fn settle(&mut self, id: Option<&RequestId>) {
        self.calls.retain(|call| Some(call) != id);
        (self.junk, self.unasked) = (None, (0, 0));
    }
}

impl Transport<RoleClient> for Pipe {
    type Error = io::Error;

    fn send(
        &mut self,
        message: ClientJsonRpcMessage,
    ) -> impl Future<Output = io::Result<()>> + Send + 'static {
        match &message {
            JsonRpcMessage::Request(sent) => {
                self.unasked = (0, 0);
                if matches!(sent.request, ClientRequest::CallToolRequest(_)) {
                    self.calls.push(sent.id.clone());
                }
            }
            JsonRpcMessage::Notification(sent) => {
                if let rmcp::model::ClientNotification::CancelledNotification(it) =
                    &sent.notification
                {
                    self.calls.retain(|call| Some(call) != it.params.request_id.as_ref());
                }
            }
            JsonRpcMessage::Response(_) | JsonRpcMessage::Error(_) => {}
        }
        let (line, input) = (text::json(&message) + "\n", self.input.clone());
        async move {
            let mut input = input.lock().await;
            let input = input.as_mut().ok_or(io::ErrorKind::BrokenPipe)?;
            input.write_all(line.as_bytes()).await.and(input.flush().await)
        }
    }

    async fn receive(&mut self) -> Option<ServerJsonRpcMessage> {
        self.next_message().await.map_err(|fault| self.process.condemn(fault)).ok()?
    }

    async fn close(&mut self) -> io::Result<()> {
        self.input.lock().await.take();
        Ok(())
    }
}
